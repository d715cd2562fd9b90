//! What the operator should know, as far as the database and the certificates can tell. `doctor` stops
//! at the first of these, and the fleet page shows them all.

use devvm_local::Failure;
use devvm_local::doctor::Link;
use devvm_protocol::GroupName;
use devvm_protocol::message::VmState;
use jiff::SignedDuration;

use super::{Registry, Result};
use crate::authority;
use crate::clock::minute;
use crate::store::{KeyLife, MasterRecord};

const CERTIFICATE_NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Registry {
    /// In the order of the links.
    pub async fn warnings(&self) -> Result<Vec<(Link, Failure)>> {
        let settings = self.settings();
        let mut found = Vec::new();
        let certificate = settings
            .tls
            .as_ref()
            .map(|tls| authority::check_operators(tls, self.now() + CERTIFICATE_NOTICE));
        found.extend(
            certificate.and_then(|checked| checked.err()).map(|why| (Link::Certificate, why)),
        );

        for group in self.shut_groups().await? {
            let failure =
                Failure::new(format_args!("group {group} has no service key or login in force"));
            found.push((
                Link::Credential,
                failure.hint(format_args!("run `devvm-server key add {group}`")),
            ));
        }
        for (group, waiting) in self.lapses_held_back().await? {
            let failure = Failure::new(format_args!(
                "{waiting} VMs of group {group} are past their lease, and the cap on lapses holds them back"
            ));
            let hint =
                "check that guests can reach this server; if they are really gone, just wait";
            found.push((Link::Record, failure.hint(hint)));
        }
        for (group, state, count) in self.group_sizes().await? {
            if count > 0 && state != VmState::Removed && !settings.groups.contains_key(&group) {
                let failure = Failure::new(format_args!(
                    "{count} {state} VMs are in group {group}, which server.toml no longer has, so no lease will end them"
                ));
                found.push((
                    Link::Record,
                    failure.hint("put the group back, or remove its VMs with `vm remove`"),
                ));
            }
        }
        for master in self.masters().await? {
            found.extend(self.trouble_of(&master).map(|failure| (Link::Key, failure)));
        }
        Ok(found)
    }

    pub async fn group_sizes(&self) -> Result<Vec<(GroupName, VmState, u32)>> {
        Ok(self.store.read().await?.group_sizes().await?)
    }

    fn trouble_of(&self, master: &MasterRecord) -> Option<Failure> {
        let MasterRecord { name, seen_at, owed, lost, .. } = master;
        if *name != self.settings().salt.name.as_str() && !self.is_served(master) {
            let since = minute(*seen_at);
            return Some(
                Failure::new(format_args!(
                    "the master {name} has had no server since {since}, and is {owed} VMs behind"
                ))
                .hint(format_args!(
                    "start it; if it is gone for good, run `devvm-server master forget {name}`"
                )),
            );
        }
        (*lost > 0).then(|| {
            Failure::new(format_args!("the master {name} has lost the keys of {lost} active VMs"))
                .hint("if it was rebuilt, run `devvm-server vm restore` beside it; if they are to go, `vm remove`")
        })
    }

    /// Those in which nobody at all can get a ticket or join.
    async fn shut_groups(&self) -> Result<Vec<GroupName>> {
        let mut tx = self.store.read().await?;
        let (keys, with_logins) = (tx.keys().await?, tx.groups_with_logins().await?);
        let has_key = |name| {
            keys.iter().any(|key| key.group == name && key.life(self.now()) == KeyLife::Active)
        };
        let mut groups = self.settings().groups.clone();
        groups.retain(|name, group| {
            group.aws_identities.is_empty() && !has_key(name.clone()) && !with_logins.contains(name)
        });
        Ok(groups.into_keys().collect())
    }
}
