//! The logins that this host has logged out of. With a shared key, nothing else ties the next login
//! to their removed VMs, whose history the fleet page would lose.

use devvm_local::Result;
use devvm_local::record::Record;
use devvm_protocol::{Digest, GroupName};
use serde::{Deserialize, Serialize};

use crate::login::session::Session;
use crate::state::home::Home;

const FILE: &str = "ended-logins.json";

#[derive(Default, Serialize, Deserialize)]
struct EndedLogins {
    logins: Vec<EndedLogin>,
}

#[derive(Serialize, Deserialize)]
struct EndedLogin {
    server_id: Digest,
    group: GroupName,
    /// Of its token.
    digest: Digest,
}

impl Record for EndedLogins {
    const VERSION: u32 = 1;
}

/// The caller holds the lock on logins.
pub fn add(home: &Home, ended: &Session) -> Result<()> {
    let mut all = EndedLogins::load(&home.path(FILE))?.unwrap_or_default();
    all.logins.push(EndedLogin {
        server_id: ended.login.membership.server_id,
        group: ended.login.membership.group.clone(),
        digest: ended.token.digest(),
    });
    all.save(&home.path(FILE))
}

/// Has a new login inherit from those of its group. The caller holds the lock on logins.
pub fn pass_on(home: &Home, heir: &Session) -> Result<()> {
    let Some(mut all) = EndedLogins::load(&home.path(FILE))? else {
        return Ok(());
    };
    let membership = &heir.login.membership;
    all.logins.retain(|ended| {
        if (ended.server_id, &ended.group) != (membership.server_id, &membership.group) {
            return true;
        }
        let answer = heir.client.inherit(&heir.token, ended.digest);
        answer.is_err_and(|error| error.is_outage())
    });
    all.save(&home.path(FILE))
}
