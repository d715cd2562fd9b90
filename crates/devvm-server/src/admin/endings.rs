//! Revoking a key or a login, and removing a person: what that would do, and doing it.

use devvm_local::terminal::{self, count};
use devvm_protocol::admin::{Ended, Plan, Target};
use devvm_protocol::{KeyId, Label};

use super::direct_joins;
use super::service::{AdminServices, shown_to};
use crate::identity::{LoginState, Profile};
use crate::masters::Rotating;
use crate::model::{Admin, LoginRecord, Result};
use crate::store::VmFilter;
use crate::vms::EndedVms;

impl AdminServices {
    pub async fn plan(&self, admin: &Admin, target: &Target) -> Result<Plan> {
        let mut filter = VmFilter::default();
        let what = match target {
            Target::Person(name) => return self.plan_removal(admin, name).await,
            Target::Key(id) => {
                filter.key = Some(id.clone());
                self.describe_key(admin, id).await?
            }
            Target::Login(id) => {
                filter.login = Some(id.clone());
                describe_login(&self.identity.logins.get(admin, id).await?)
            }
        };
        let vms = shown_to(admin, self.fleet.pages(admin, filter).all().await?);
        let note = format!(
            "This revokes {what}, and takes {} off the master until their owners log in and join again.",
            count(vms.len(), "VM")
        );
        Ok(Plan {
            target: target.clone(),
            what,
            vms,
            notes: vec![note],
        })
    }

    pub async fn end(&self, admin: &Admin, target: &Target) -> Result<Ended> {
        let mut way_back_in = None;
        let (done, ended) = match target {
            Target::Key(id) => {
                let what = self.describe_key(admin, id).await?;
                (
                    format!("Revoked {what}"),
                    self.endings.revoke_key(admin, id).await?,
                )
            }
            Target::Login(id) => {
                let login = self.identity.logins.get(admin, id).await?;
                way_back_in = Some(login.origin.way_back_in());
                (
                    format!("Revoked {}", describe_login(&login)),
                    self.endings.revoke_login(admin, id).await?,
                )
            }
            Target::Person(name) => {
                let owner = self.find(admin, name).await?;
                let name = terminal::name(owner.name(), owner.is_verified());
                (
                    format!("Removed {name}"),
                    self.endings.remove_person(admin, &owner).await?,
                )
            }
        };
        let counted = match target {
            Target::Person(_) => "VMs removed",
            Target::Key(_) | Target::Login(_) => "VMs taken off the master",
        };
        let outcome = self.see_through(admin, &ended, counted).await;
        let mut outcome = outcome.map_err(|refusal| refusal.after_recording(&done))?;
        outcome
            .notes
            .splice(..0, [format!("{done}.")].into_iter().chain(way_back_in));
        Ok(outcome)
    }

    /// Succeeds only once no master accepts the VMs' keys, and this one has been asked to cut them off
    /// from jobs. In the notes, `counted` stands before their number.
    pub async fn see_through(
        &self,
        admin: &Admin,
        ended: &EndedVms,
        counted: &str,
    ) -> Result<Ended> {
        let ids = ended.ids();
        let dropped = self.endings.see_through(admin, ended).await;
        // Also if another master is behind.
        let rotating = self.reconciler.rotate_if_due().await;
        dropped.map_err(|refusal| {
            let vms = count(ids.len(), "VM");
            refusal.after_recording(format_args!(
                "the end of {vms} is on record, but not yet on every master"
            ))
        })?;
        let rotating = match ids {
            [] => Rotating::NotNeeded,
            _ => rotating.map_err(|refusal| {
                refusal.after_recording(
                    "their keys are off the master, but they can still read its jobs",
                )
            })?,
        };
        let mut notes = vec![format!("{counted}: {}.", ids.len())];
        notes.extend(match rotating {
            Rotating::Asked => Some("The master has been asked for a new AES key, which cuts them off from jobs.".to_owned()),
            Rotating::Later => Some("Within a minute the server asks the master for a new AES key, which cuts them off from jobs.".to_owned()),
            Rotating::NotNeeded | Rotating::Never => None,
        });
        Ok(Ended {
            vm_ids: ids.to_vec(),
            notes,
            can_read_jobs: rotating == Rotating::Never,
        })
    }

    async fn plan_removal(&self, admin: &Admin, name: &Label) -> Result<Plan> {
        let owner = self.find(admin, name).await?;
        let what = terminal::name(owner.name(), owner.is_verified());
        let keys = self.identity.people.keys_of(admin, &owner).await?;
        let Profile {
            mut logins, vms, ..
        } = self.identity.people.profile(admin, owner.clone()).await?;
        let vms = shown_to(admin, self.fleet.named_vms(admin, &vms).await?);
        logins.retain(|(_, state)| !matches!(state, LoginState::Revoked | LoginState::LoggedOut));
        let mut notes = vec![format!(
            "This revokes {} and {} of {what}, and removes {}.",
            count(logins.len(), "login"),
            count(keys.len(), "personal key"),
            count(vms.len(), "VM"),
        )];

        // Any of these may be this person's. Those with the same typed name come first.
        let mut direct = self.fleet.direct_joins(admin, None).await?;
        direct.sort_by_key(|vm| {
            !vm.owner
                .as_str()
                .eq_ignore_ascii_case(owner.name().as_str())
        });
        notes.extend(direct_joins::notes(&direct, "a shared key"));
        notes.extend(self.ways_back(admin, &owner).await?);

        let id = owner.owner_id().id().parse().expect("an id is hex");
        Ok(Plan {
            target: Target::Person(id),
            what,
            vms,
            notes,
        })
    }

    async fn describe_key(&self, admin: &Admin, id: &KeyId) -> Result<String> {
        let (key, logins) = self.identity.keys.get(admin, id).await?;
        Ok(format!(
            "key {id} of {}, with {}",
            key.groups_in_words(),
            count(logins as usize, "login")
        ))
    }
}

fn describe_login(login: &LoginRecord) -> String {
    let owner = terminal::name(&login.owner, login.is_verified());
    let computer = login.computer.as_ref().map(|name| format!(" on {name}"));
    format!(
        "login {} of {owner}{}",
        login.id,
        computer.unwrap_or_default()
    )
}
