//! The ticket: all that a guest needs to enrol, as one word on its standard input.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::message::Master;
use crate::text::redact::TICKET;
use crate::{Digest, Endpoint, GroupName, Invalid, MinionChoices, Pass, Prefix, ServiceKey, VmId};

/// The payload is this version byte, then JSON. Fields may be added without raising it.
const VERSION: u8 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ticket {
    /// The server, at the address by which the guest reaches it.
    pub endpoint: Endpoint,
    /// The pin of the server's CA, which names the server under any address.
    pub server_id: Digest,
    pub group: GroupName,
    pub prefix: Prefix,
    /// The digest of the machine's token. A guest that enrolled as another machine is a clone.
    pub machine: Digest,
    /// Absent when the host could not ask the server. The ticket then serves only a guest that is
    /// already enrolled.
    pub pass: Option<Pass>,
    /// Whether the machine's VM is active already, so that its guest need not wait for the server.
    pub active: bool,
    /// Whether the machine was just made from its box. An id and key in it are then the box's, and
    /// not its own to keep.
    pub fresh: bool,
    /// In place of a pass, for a master that has only the webhook recipe.
    pub hook: Option<HookTicket>,
    /// The first tickets that were stored lack these.
    #[serde(default)]
    pub options: MachineOptions,
}

/// All that a devvm server would have told the guest, and the service key itself.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HookTicket {
    pub key: ServiceKey,
    /// The host generates the id, so that it can unregister a guest that is halted.
    pub id: VmId,
    /// Whether an earlier ticket had this id, so that the master may hold another key under it.
    pub reissued: bool,
    pub master: Master,
}

/// What a host tells a guest besides where to join.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MachineOptions {
    /// Whether the guest keeps its hostname. If not, the id becomes the hostname.
    pub keep_hostname: bool,
    /// An earlier `machine` of this very machine. A guest that enrolled as that is no clone, and
    /// gives up the id that it had.
    pub replaces: Option<Digest>,
    pub minion: MinionChoices,
    /// With this, the guest then installs Salt if need be, and runs the highstate. It is the name
    /// by which the host can stop that run.
    pub highstate: Option<Digest>,
    /// What the guest merges over the master's pillar whenever devvm applies states.
    pub pillar: serde_json::Map<String, serde_json::Value>,
}

impl Ticket {
    pub fn expose(&self) -> String {
        let mut payload = vec![VERSION];
        serde_json::to_writer(&mut payload, self).expect("a ticket is plain data");
        TICKET.encode(&payload)
    }
}

impl FromStr for Ticket {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match TICKET.decode(text)?.as_slice() {
            [VERSION, json @ ..] => serde_json::from_slice(json).ok(),
            _ => None,
        }
        .ok_or_else(|| TICKET.too_new())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Trust;

    proptest! {
           #![proptest_config(crate::text::seeded())]

           #[test]
           fn a_damaged_ticket_is_refused_or_is_the_same_ticket(at: prop::sample::Index, slip in "[a-zA-Z2-7 é\n]{0,2}") {
               let whole = Ticket {
                   endpoint: Endpoint::new("a:1,b:2".parse::<crate::Address>().unwrap(), Trust::Platform),
                   server_id: Digest::of("ca"),
                   group: "dev".parse().unwrap(),
                   prefix: "dev-".parse().unwrap(),
                   machine: Digest::of("machine"),
                   pass: None,
                   active: true,
                   fresh: false,
                   hook: None,
    options: MachineOptions::default(),
               }
               .expose();
               let mut text = whole.clone();
               let at = at.index(whole.len());
               text.replace_range(at..=at, &slip);
               prop_assert!(text.parse::<Ticket>().ok().is_none_or(|ticket| ticket.expose() == whole));
           }
       }
}
