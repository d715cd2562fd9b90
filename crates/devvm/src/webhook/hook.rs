//! A master that has only the webhook recipe. It has no logins, so this host keeps the service key
//! itself, in a private file: a destroy needs it, and must not wait for a keyring.

use std::time::Duration;

use devvm_client::Client;
use devvm_local::record::Record;
use devvm_local::{Context, Failure, Result, input, terminal};
use devvm_protocol::message::{HookAction, HookRequest, Master, Membership};
use devvm_protocol::{Address, Digest, Endpoint, GroupName, Label, ServiceKey, VmId};
use serde::{Deserialize, Serialize};

use crate::login::key_prompt;
use crate::login::method as login_method;
use crate::login::session;
use crate::state::home::Home;
use crate::state::logins::Login;
use crate::state::project::{self, Project, Protocol};

const FILE: &str = "webhook-keys.json";

/// One group of one webhook, as devvm.toml describes it.
pub struct Hook {
    pub endpoint: Endpoint,
    pub membership: Membership,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptKey {
    pub server: Address,
    pub group: GroupName,
    pub owner: Label,
    pub key: ServiceKey,
}

#[derive(Default, Serialize, Deserialize)]
struct KeptKeys {
    keys: Vec<KeptKey>,
}

impl Record for KeptKeys {
    const VERSION: u32 = 1;
}

impl Hook {
    /// `None` unless the project has `protocol = "webhook"`.
    pub fn of(project: &Project) -> Result<Option<Self>> {
        if project.protocol != Protocol::Webhook {
            return Ok(None);
        }
        let (Some(url), Some(group)) = (project.server.clone(), project.group.clone()) else {
            return Err(
                Failure::new("the webhook cannot be asked for its address or group")
                    .hint("set `server` and `group` in devvm.toml"),
            );
        };
        let prefix = project
            .prefix
            .clone()
            .map_or_else(|| format!("{group}-").parse(), Ok)?;
        let membership = Membership {
            server_id: Digest::of(url.to_string()),
            group,
            prefix,
        };
        Ok(Some(Self {
            endpoint: project.endpoint(&url)?,
            membership,
        }))
    }

    /// Unless devvm.toml says otherwise, the master is where the guest finds salt-api.
    pub fn master(&self, project: &Project, guest_server: Option<&Address>) -> Result<Master> {
        let addresses = match &project.master {
            Some(host) => vec![host.clone()],
            None => {
                let api = guest_server.unwrap_or(&self.endpoint.address);
                project::urls(api)?.iter().map(|url| url.host()).collect()
            }
        };
        let read = |path: &std::path::PathBuf| {
            input::read_file(path)?
                .parse()
                .context(format_args!("cannot use {}", path.display()))
        };
        Ok(Master {
            addresses,
            port: project.master_port.unwrap_or(4506),
            publish_port: project.publish_port.unwrap_or(4505),
            public_key: project.master_key_file.as_ref().map(read).transpose()?,
        })
    }

    /// That is all that can be checked: the webhook answers the same to any key.
    pub fn check(&self, patience: Duration) -> Result<()> {
        Ok(Client::new(&self.endpoint, patience)?.ping()?)
    }

    pub fn kept_key(&self, home: &Home) -> Result<Option<KeptKey>> {
        Ok(KeptKey::all(
            home,
            Some(&self.endpoint.address),
            Some(&self.membership.group),
        )?
        .pop())
    }

    /// The key at hand, else the one that is kept, else one from the terminal.
    pub fn key(&self, home: &Home, project: &Project) -> Result<KeptKey> {
        let _lock = Login::lock(home)?;
        let kept = self.kept_key(home)?;
        let key = match (login_method::key_at_hand(project)?, &kept) {
            (Some(key), _) => key,
            (None, Some(kept)) => return Ok(kept.clone()),
            (None, None) if terminal::is_interactive() => {
                key_prompt::ask(&self.endpoint.address, Some(&self.membership.group), Ok)?
            }
            (None, None) => return Err(session::not_logged_in_to(home, project)),
        };
        self.keep(home, key, kept.map(|kept| kept.owner))
    }

    /// The caller holds the lock.
    pub fn keep(&self, home: &Home, key: ServiceKey, owner: Option<Label>) -> Result<KeptKey> {
        let server = self.endpoint.address.clone();
        let group = self.membership.group.clone();
        let new = KeptKey {
            owner: owner.map_or_else(login_method::own_name, Ok)?,
            server,
            group,
            key,
        };
        let mut keys = KeptKey::all(home, None, None)?;
        keys.retain(|old| !old.is_for(Some(&new.server), Some(&new.group)));
        keys.push(new.clone());
        KeptKeys { keys }.save(&home.path(FILE)).map(|()| new)
    }
}

impl KeptKey {
    pub fn all(
        home: &Home,
        server: Option<&Address>,
        group: Option<&GroupName>,
    ) -> Result<Vec<Self>> {
        let mut keys = KeptKeys::load(&home.path(FILE))?.unwrap_or_default().keys;
        keys.retain(|kept| kept.is_for(server, group));
        Ok(keys)
    }

    /// Returns those that it dropped. The caller holds the lock.
    pub fn forget(
        home: &Home,
        server: Option<&Address>,
        group: Option<&GroupName>,
    ) -> Result<Vec<Self>> {
        let (dropped, keys): (Vec<_>, _) = Self::all(home, None, None)?
            .into_iter()
            .partition(|kept| kept.is_for(server, group));
        if !dropped.is_empty() {
            KeptKeys { keys }.save(&home.path(FILE))?;
        }
        Ok(dropped)
    }

    fn is_for(&self, server: Option<&Address>, group: Option<&GroupName>) -> bool {
        server.is_none_or(|url| url.overlaps(&self.server))
            && group.is_none_or(|name| *name == self.group)
    }
}

pub fn unregistration(id: &VmId, key: &ServiceKey) -> HookRequest {
    HookRequest {
        id: id.clone(),
        key: key.clone(),
        action: HookAction::Unregister,
    }
}
