//! Ephemeral groups, whose machines vanish without a word, as those of CI jobs do.
//!
//! Many leases that end together are normal there. So a silent VM is removed at once, with no cap.

use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, VmId};
use jiff::SignedDuration;

use super::leases::Leases;
use crate::audit::{Action, AuditEntry};
use crate::model::{Actor, Cause, Result};
use crate::settings::Group;
use crate::store::{LeaseClock, PAGE, Reader, Writer};

/// In one transaction.
const AT_ONCE: usize = 50;

impl Leases {
    /// Ends up to a page of VMs, and of logins. The next turn takes the next page.
    pub(in crate::vms) async fn tidy_ephemeral(
        &self,
        actor: &Actor,
        name: &GroupName,
        group: &Group,
        clock: LeaseClock,
    ) -> Result<()> {
        let since = clock.reading - group.lease.0;
        for _ in 0..PAGE / AT_ONCE {
            // Most of the time nothing is due, which takes no write lock to see.
            let mut reader = self.store.read().await?;
            let has_vms = !silent_vms(&mut reader, name, since).await?.is_empty();
            let has_logins = !reader.idle_logins(name, since, 1).await?.is_empty();
            drop(reader);
            if !has_vms && !has_logins {
                break;
            }
            let mut writer = self.store.write().await?;
            let removed = self
                .remove_silent(&mut writer, actor, name, group, since)
                .await?;
            self.end_idle_logins(&mut writer, actor, name, since)
                .await?;
            writer.commit_batch().await?;
            self.transitions.apply_all(actor, &removed).await?;
        }
        Ok(())
    }

    async fn remove_silent(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        name: &GroupName,
        group: &Group,
        since: SignedDuration,
    ) -> Result<Vec<VmId>> {
        let sentence = format!(
            "its lease of {} ran out, and its group is ephemeral",
            group.lease
        );
        let reason = Cause::Vanished.worded(sentence);
        let ids = silent_vms(writer, name, since).await?;
        if !ids.is_empty() {
            for record in writer.vms_by_id(&ids).await? {
                self.transitions
                    .mark_removed(writer, actor, &record, &reason)
                    .await?;
            }
        }
        Ok(ids)
    }

    async fn end_idle_logins(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        name: &GroupName,
        since: SignedDuration,
    ) -> Result<()> {
        let now = self.clock.now();
        for login in writer.idle_logins(name, since, AT_ONCE).await? {
            // Such a person need never have a VM. A job's login ends whatever its role.
            if login.person_id.is_some() && self.logins.is_lead_or_viewer(&login) {
                self.transitions.note_use(writer, name, &login.id).await?;
                continue;
            }
            writer.end_idle_login(&login.id, now).await?;
            AuditEntry::of_login(Action::LogOut, &login)
                .record(writer, actor, now)
                .await?;
        }
        Ok(())
    }
}

async fn silent_vms(
    reader: &mut Reader,
    name: &GroupName,
    since: SignedDuration,
) -> Result<Vec<VmId>> {
    let mut ids = reader
        .silent_vms(name, VmState::Active, since, AT_ONCE)
        .await?;
    ids.extend(
        reader
            .silent_vms(name, VmState::Lapsed, since, AT_ONCE)
            .await?,
    );
    Ok(ids)
}
