//! Storing an enrolment, and noting what that leaves to do to the minion.

use devvm_local::{Result, file};
use devvm_protocol::message::{Enrolment, Master};
use devvm_protocol::{MinionChoices, MinionSettings};

use super::files;
use crate::identity::{Enrolled, Identity, IdentityFile, JoinedBy, NextStep};
use crate::system::{Guest, paths};

/// Stores a server's answer to a join or a renewal.
pub fn store_from_server(
    guest: &Guest,
    stored: &mut IdentityFile,
    identity: Identity,
    answer: Enrolment,
) -> Result<()> {
    let Enrolment {
        master,
        lease_seconds,
        minion_settings,
        ..
    } = answer;
    let joined_by = JoinedBy::Server { lease_seconds };
    store(guest, stored, identity, master, minion_settings, joined_by)
}

/// Stores an enrolment. If that changes the minion's files, the next step is a restart.
pub fn store(
    guest: &Guest,
    stored: &mut IdentityFile,
    identity: Identity,
    master: Master,
    minion_settings: Option<MinionSettings>,
    joined_by: JoinedBy,
) -> Result<()> {
    let mut now = Enrolled {
        identity,
        master,
        minion_settings,
        choices: MinionChoices::default(),
        joined_by,
        next_step: NextStep::Restart,
        superseded: Vec::new(),
    };
    if let Some(before) = &stored.enrolled {
        if before.identity.id == now.identity.id && before.master.is_same_as(&now.master) {
            // Each server names its own master first, which is no reason to restart a minion.
            now.master.addresses.clone_from(&before.master.addresses);
            // Nor is a server that has yet to learn the master's settings.
            if now.minion_settings.is_none() {
                now.minion_settings.clone_from(&before.minion_settings);
            }
        }
        if before.identity.id != now.identity.id {
            // The guest is a copy, or was removed, so the highstate was another VM's.
            for path in [
                paths::LAST_HIGHSTATE,
                paths::UNFINISHED_HIGHSTATE,
                paths::FAILURES,
                paths::OWN_STATES,
            ] {
                file::remove(&guest.path(path))?;
            }
            file::remove_folder(&guest.path(paths::OVERLAY))?;
        }
        now.choices.clone_from(&before.choices);
        now.superseded.clone_from(&before.superseded);
        let files_before = files::digests(before);
        if files_before == files::digests(&now) {
            now.next_step = before.next_step;
        } else {
            now.superseded.extend(files_before);
        }
    }
    stored.enrolled = Some(now);
    stored.write(guest)
}
