//! A minion's first message to its master, which the agent can send before any minion runs.

use devvm_client::master;
use devvm_local::Result;
use devvm_protocol::message::Master;
use devvm_protocol::{PublicKey, VmId};

use crate::identity::Enrolled;

/// Signs in before the minion does. Salt makes an id's session key at its first sign-in. If the
/// minion and `salt-call` both sign in at that moment, two workers of Salt 3006 can each make a
/// key. They then refuse some of the minion's requests for up to a day.
pub fn before_the_minion(enrolled: &Enrolled) {
    let identity = &enrolled.identity;
    // A master that does not answer is reported by the steps that follow.
    let _ = attempt(&enrolled.master, &identity.id, identity.key.public());
}

/// Whether the master accepts the key. A key that is new to the master is pending now.
pub fn attempt(master: &Master, id: &VmId, key: &PublicKey) -> Result<bool> {
    let host = master::reach(master)?.as_str();
    Ok(master::sign_in(host, master.port, id.as_str(), key.as_str())?.is_some())
}
