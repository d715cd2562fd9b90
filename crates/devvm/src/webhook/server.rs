//! A webhook in the place of a devvm server: its master, and the service key for it.

use std::time::Duration;

use devvm_client::Client;
use devvm_local::{Context, Failure, Result, input, terminal};
use devvm_protocol::message::{Master, Membership};
use devvm_protocol::{Address, Digest, Endpoint, Label, ServiceKey};

use crate::login::{lookup, service_key};
use crate::state::{Home, Login, Project, Protocol, WebhookKey, project};

/// One group of one webhook, as devvm.toml describes it.
pub struct Webhook {
    pub endpoint: Endpoint,
    pub membership: Membership,
}

impl Webhook {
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

    /// Checks only that the webhook answers, since its answer is the same for any key.
    pub fn check(&self, timeout: Duration) -> Result<()> {
        Ok(Client::new(&self.endpoint, timeout)?.ping()?)
    }

    pub fn stored_key(&self, home: &Home) -> Result<Option<WebhookKey>> {
        Ok(WebhookKey::all(
            home,
            Some(&self.endpoint.address),
            Some(&self.membership.group),
        )?
        .pop())
    }

    /// The key from the environment or devvm.toml, else the stored one, else one from the terminal.
    pub fn key(&self, home: &Home, project: &Project) -> Result<WebhookKey> {
        let _lock = Login::lock(home)?;
        let stored = self.stored_key(home)?;
        let key = match (service_key::configured(project)?, &stored) {
            (Some(key), _) => key,
            (None, Some(stored)) => return Ok(stored.clone()),
            (None, None) if terminal::is_interactive() => {
                service_key::prompt(&self.endpoint.address, Some(&self.membership.group), Ok)?
            }
            (None, None) => return Err(lookup::not_logged_in_to(home, project)),
        };
        self.store_key(home, key, stored.map(|stored| stored.owner))
    }

    /// The caller holds the lock on logins.
    pub fn store_key(
        &self,
        home: &Home,
        key: ServiceKey,
        owner: Option<Label>,
    ) -> Result<WebhookKey> {
        let server = self.endpoint.address.clone();
        let group = self.membership.group.clone();
        let new = WebhookKey {
            owner: owner.map_or_else(service_key::user_name, Ok)?,
            server,
            group,
            key,
        };
        new.store(home).map(|()| new)
    }
}
