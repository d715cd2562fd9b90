//! The logins that this host has logged out of. With a shared key, nothing else ties the next login
//! to their removed VMs, whose history the fleet page would lose.

use devvm_local::Result;
use devvm_local::record::Record;
use devvm_protocol::message::Membership;
use devvm_protocol::{Digest, GroupName, LoginToken};
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::logins::Login;

const FILE: &str = "ended-logins.json";

#[derive(Default, Serialize, Deserialize)]
struct EndedLogins {
    logins: Vec<EndedLogin>,
}

#[derive(Serialize, Deserialize)]
struct EndedLogin {
    server_id: Digest,
    group: GroupName,
    /// The digest of the login's token.
    digest: Digest,
}

impl Record for EndedLogins {
    const VERSION: u32 = 1;
}

/// The caller holds the lock on logins.
pub fn add(home: &Home, ended: &Login, token: &LoginToken) -> Result<()> {
    let mut all = EndedLogins::load(&home.path(FILE))?.unwrap_or_default();
    all.logins.push(EndedLogin {
        server_id: ended.membership.server_id,
        group: ended.membership.group.clone(),
        digest: token.digest(),
    });
    all.save(&home.path(FILE))
}

/// Gives `hand_over` the digest of each ended login of this group, and forgets those for which it
/// returns true. The caller holds the lock on logins.
pub fn drain(home: &Home, group: &Membership, hand_over: impl Fn(Digest) -> bool) -> Result<()> {
    let Some(mut all) = EndedLogins::load(&home.path(FILE))? else {
        return Ok(());
    };
    all.logins.retain(|ended| {
        let is_of_group = (ended.server_id, &ended.group) == (group.server_id, &group.group);
        !(is_of_group && hand_over(ended.digest))
    });
    all.save(&home.path(FILE))
}
