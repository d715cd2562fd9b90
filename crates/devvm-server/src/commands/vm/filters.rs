//! The options by which `vm list` and `vm remove` choose VMs.

use std::collections::BTreeSet;

use devvm_local::Result;
use devvm_protocol::health::Health;
use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, KeyId, Label, LoginId, VmId};

use crate::fleet::Selection;
use crate::settings::Period;
use crate::store::{HEALTHS, States};

#[derive(clap::Args)]
pub struct Filters {
    /// Only this group's
    #[arg(long)]
    group: Option<GroupName>,
    /// Only this person's, by name or id; with a key's id, those that joined directly with it
    #[arg(long, value_name = "NAME")]
    owner: Option<Label>,
    /// Only those that depend on this service key: by a direct join, or by a login made with it
    #[arg(long, value_name = "ID")]
    key: Option<KeyId>,
    /// Only this login's
    #[arg(long, value_name = "ID")]
    login: Option<LoginId>,
    /// Only those in this state
    #[arg(long, ignore_case = true)]
    state: Option<State>,
    /// Only those whose agent has been silent for this long, such as 14d, and imported ones that were never seen
    #[arg(long, value_name = "LENGTH")]
    unseen: Option<Period>,
    /// Only those whose health is not ok, offline or unknown
    #[arg(long)]
    unwell: bool,
    /// Only those with this health, such as not_connected
    #[arg(long, value_name = "VALUE", value_parser = health)]
    health: Option<Health>,
    /// Only those whose last highstate failed in the state with this id, even if they are offline
    #[arg(long, value_name = "STATE")]
    failing: Option<Label>,
    /// Only those whose last highstate took states from this environment
    #[arg(long, value_name = "NAME")]
    saltenv: Option<Label>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    Active,
    Lapsed,
    Removed,
}

impl Filters {
    /// `otherwise` holds where no state is given.
    pub fn into_selection(self, otherwise: States) -> Selection {
        let states = match self.state {
            Some(State::Active) => States::Only(VmState::Active),
            Some(State::Lapsed) => States::Only(VmState::Lapsed),
            Some(State::Removed) => States::Only(VmState::Removed),
            None => otherwise,
        };
        Selection {
            group: self.group,
            owner: self.owner,
            key: self.key,
            login: self.login,
            states,
            unseen: self.unseen,
            unwell: self.unwell,
            health: self.health,
            failing: self.failing,
            saltenv: self.saltenv,
        }
    }
}

/// Also takes a health as the page spells it, with a space.
fn health(text: &str) -> Result<Health, String> {
    let wanted = text.trim().to_lowercase().replace([' ', '-'], "_");
    let found = HEALTHS.into_iter().find(|it| it.to_string() == wanted);
    found.ok_or_else(|| {
        format!(
            "give one of {}",
            HEALTHS.map(|it| it.to_string()).join(", ")
        )
    })
}

/// Each id once, in order.
pub(super) fn parse_ids(pasted: &[String]) -> Result<Vec<VmId>> {
    let ids = pasted.iter().map(|id| VmId::from_pasted(id));
    Ok(Vec::from_iter(ids.collect::<Result<BTreeSet<_>, _>>()?))
}
