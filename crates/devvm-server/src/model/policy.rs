//! The settings in force, which a reload replaces for all parts of the server at once.

use std::sync::Arc;

use devvm_protocol::{Code, GroupName, VmId};
use tokio::sync::watch;

use super::refusal::{Refusal, Result};
use super::service_key::KeyRecord;
use crate::settings::{Group, Settings};

#[derive(Clone)]
pub(crate) struct Policy {
    settings: watch::Sender<Arc<Settings>>,
}

impl Policy {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings: watch::Sender::new(settings.into()),
        }
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub fn replace_settings(&self, settings: Settings) {
        self.settings.send_replace(settings.into());
    }

    pub fn group(&self, name: &GroupName) -> Result<Group> {
        let settings = self.settings();
        if let Some(group) = settings.groups.get(name) {
            return Ok(group.clone());
        }
        let names = settings.groups.keys().map(GroupName::as_str);
        let opening = match devvm_protocol::closest(name.as_str(), names) {
            Some(close) => format!("did you mean {close}? If not, the operator can add"),
            None => "the operator can add".to_owned(),
        };
        Err(Refusal::new(
            Code::UnknownGroup,
            format_args!("this server has no group {name}"),
            format_args!(
                "{opening} [groups.{name}] and its `prefix` to server.toml, and send SIGHUP"
            ),
        ))
    }

    /// Of a key's groups, the one that `id` belongs to, or else the first.
    pub fn group_of_key<'a>(&self, key: &'a KeyRecord, id: &VmId) -> &'a GroupName {
        let settings = self.settings();
        let has_the_id = |name: &&GroupName| {
            settings
                .groups
                .get(*name)
                .is_some_and(|it| it.prefix == id.prefix())
        };
        key.groups().find(has_the_id).unwrap_or(&key.group)
    }

    /// The group, if `id` is one of its ids.
    pub fn group_with_id(&self, name: &GroupName, id: &VmId) -> Result<Group> {
        let group = self.group(name)?;
        if id.prefix() == group.prefix {
            return Ok(group);
        }
        Err(Refusal::new(
            Code::IdOutsideGroup,
            format_args!("{id} is not an id of group {name}"),
            format_args!("that group's ids are {} and 16 hex digits", group.prefix),
        ))
    }
}
