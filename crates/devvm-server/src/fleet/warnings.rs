//! What the operator should know, as far as the database and the certificates can tell. `doctor`
//! stops at the first of these, and the fleet page shows them all.

use std::collections::BTreeSet;

use devvm_client::doctor::Link;
use devvm_local::terminal::minute;
use devvm_local::{Failure, terminal};
use devvm_protocol::Label;
use devvm_protocol::message::VmState;
use jiff::SignedDuration;

use super::monitoring::{MOST_NAMED, Totals};
use super::service::Fleet;
use crate::blocking::blocking;
use crate::ca;
use crate::identity::Validity;
use crate::masters::MasterStatus;
use crate::model::{LoginRecord, Operator, Result, Suspension};
use crate::store::{GroupSize, MasterRecord, UncheckedPeople};

const CERTIFICATE_NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Fleet {
    /// In the order of the doctor's links.
    pub async fn warnings(&self, _: &Operator) -> Result<Vec<(Link, Failure)>> {
        let totals = self.totals().await?;
        let by_link = [
            (
                Link::Certificate,
                Vec::from_iter(self.certificate_warning().await),
            ),
            (Link::Credential, self.groups_with_no_way_in().await?),
            (Link::Credential, Vec::from_iter(unchecked_people(&totals))),
            (Link::Credential, self.suspensions_by_settings().await?),
            (Link::Record, self.leases_that_do_not_end(&totals)),
            (
                Link::Key,
                totals
                    .masters
                    .iter()
                    .filter_map(|it| self.master_warning(it))
                    .collect(),
            ),
            (
                Link::Rotation,
                totals.masters.iter().filter_map(no_rotation).collect(),
            ),
        ];
        let mut warnings = Vec::new();
        for (link, failures) in by_link {
            warnings.extend(failures.into_iter().map(|failure| (link, failure)));
        }
        Ok(warnings)
    }

    async fn certificate_warning(&self) -> Option<Failure> {
        let settings = self.policy.settings();
        let soon = self.clock.now() + CERTIFICATE_NOTICE;
        let check = move || match &settings.tls {
            Some(tls) => ca::check_operators(tls, soon),
            None => Ok(()),
        };
        blocking(check).await.err()
    }

    async fn groups_with_no_way_in(&self) -> Result<Vec<Failure>> {
        let mut reader = self.store.read_for_chore().await?;
        let mut warnings = Vec::new();
        for (name, group) in &self.policy.settings().groups {
            let has_key = reader.has_active_key(name, self.clock.now()).await?;
            let needs_no_key = !group.aws_identities.is_empty() || !group.admit.is_empty();
            if !has_key && !needs_no_key && !reader.has_login_by_key(name).await? {
                let what = format!("group {name} has no service key or login in force");
                let hint = format!("run `devvm-server key add {name}`");
                warnings.push(Failure::new(what).hint(hint));
            }
        }
        Ok(warnings)
    }

    /// One person may have changed teams. Several at once point to a typo in server.toml.
    async fn suspensions_by_settings(&self) -> Result<Vec<Failure>> {
        let mut reader = self.store.read_for_chore().await?;
        let logins = reader.suspended_logins().await?;
        let settings = self.policy.settings();

        let mut warnings = Vec::new();
        for cause in [
            Suspension::NoProvider,
            Suspension::NoRule,
            Suspension::NotListed,
        ] {
            let has_cause = |login: &&LoginRecord| {
                Validity::of(*login, &settings) == Validity::Suspended(cause)
            };
            let affected = logins.iter().filter(has_cause);
            let people: BTreeSet<_> = affected
                .map(|it| (&it.owner, it.owner_id().id().to_owned()))
                .collect();
            if people.len() > 1 {
                let what = format!(
                    "{} people are suspended, and their VMs lapse after the grace ({}): {}",
                    people.len(),
                    some_names(people.iter().map(|(name, _)| *name), people.len()),
                    cause.sentence()
                );
                let hint = "if that is not meant, mend server.toml and send the server SIGHUP";
                warnings.push(Failure::new(what).hint(hint));
            }
        }
        Ok(warnings)
    }

    fn leases_that_do_not_end(&self, totals: &Totals) -> Vec<Failure> {
        let mut warnings = Vec::new();
        for (group, count) in totals
            .lapses_held_back
            .iter()
            .filter(|(_, count)| *count > 0)
        {
            let what = format!(
                "{count} VMs of group {group} are due to lapse, and the cap on lapses holds them back"
            );
            let hint = "check that guests can reach this server, and `person list` for suspensions; if all is as it should be, just wait";
            warnings.push(Failure::new(what).hint(hint));
        }
        let groups = &self.policy.settings().groups;
        for GroupSize {
            group,
            state,
            count,
        } in &totals.group_sizes
        {
            if *count > 0 && *state != VmState::Removed && !groups.contains_key(group) {
                let what = format!(
                    "{count} {state} VMs are in group {group}, which server.toml no longer has, \
                     so no lease will end them"
                );
                let hint = format!(
                    "put the group back, or remove its VMs with `vm remove` or `group remove {group}`"
                );
                warnings.push(Failure::new(what).hint(hint));
            }
        }
        warnings
    }

    fn master_warning(&self, status: &MasterStatus) -> Option<Failure> {
        let MasterRecord {
            name,
            seen_at,
            owed,
            lost,
            ..
        } = &status.master;
        let is_ours = *name == self.policy.settings().salt.name.as_str();
        if !is_ours && !status.served {
            let since = minute(*seen_at);
            let what = format!(
                "the master {name} has had no server since {since}, and is {owed} VMs behind"
            );
            let hint = format!(
                "start it; if it is gone for good, run `devvm-server master forget {name}`"
            );
            return Some(Failure::new(what).hint(hint));
        }
        if *lost > 0 {
            let what = format!("the master {name} has lost the keys of {lost} active VMs");
            let hint = "if it was rebuilt, run `devvm-server vm restore` beside it; \
                        if they are to go, `vm remove`";
            return Some(Failure::new(what).hint(hint));
        }
        None
    }
}

fn no_rotation(status: &MasterStatus) -> Option<Failure> {
    let name = &status.master.name;
    let since = (status.master.awaited_since).filter(|_| status.rotation_is_overdue)?;
    let what = format!(
        "the master {name} has not made the new AES key that it was asked for on {}, so removed VMs \
         still get jobs",
        minute(since)
    );
    Some(Failure::new(what).hint("check that salt-master runs; its restart makes a new key too"))
}

fn unchecked_people(totals: &Totals) -> Option<Failure> {
    let UncheckedPeople {
        count,
        names,
        trouble,
    } = &totals.unchecked_people;
    let sign_ins = terminal::count(*count as usize, "sign-in");
    let names = some_names(names, *count as usize);
    let what = format!("{sign_ins} cannot be checked, so a leaver would not be noticed ({names})");
    let hint = "check the provider, and [oidc] in server.toml; after `grace` these people enrol no new VM, \
                and after `sign_in_lasts` they are suspended";
    Some(Failure::new(what).cause(trouble.as_ref()?).hint(hint))
}

/// The first few of `all` names.
fn some_names<'a>(names: impl IntoIterator<Item = &'a Label>, all: usize) -> String {
    let named: Vec<_> = names
        .into_iter()
        .take(MOST_NAMED)
        .map(Label::as_str)
        .collect();
    match all - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
