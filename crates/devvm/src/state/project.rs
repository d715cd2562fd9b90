//! devvm.toml: which server and group a project's machines join.

use std::path::{Path, PathBuf};

use devvm_client::Client;
use devvm_client::aws;
use devvm_client::trust;
use devvm_local::{Result, settings};
use devvm_protocol::{Address, Digest, Endpoint, GroupName, Host, Prefix, ServerUrl, ServiceKey};
use serde::Deserialize;

use super::joined_by::JoinedBy;
use super::machine_record::MachineRecord;

pub const FILE: &str = "devvm.toml";
pub const VERSION: u32 = 1;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    #[serde(default, rename = "version")]
    _version: u32,
    pub server: Option<Address>,
    pub group: Option<GroupName>,
    pub guest_server: Option<Address>,
    pub pin: Option<Digest>,
    pub ca_file: Option<PathBuf>,
    pub service_key: Option<ServiceKey>,
    #[serde(default, deserialize_with = "settings::choice")]
    pub protocol: Protocol,
    #[serde(default, deserialize_with = "settings::choice")]
    pub login: LoginBy,
    /// For single sign-on, where the server has several identity providers.
    pub provider: Option<String>,
    /// The rest are for the webhook, which tells a guest nothing.
    pub prefix: Option<Prefix>,
    pub master: Option<Host>,
    pub master_port: Option<u16>,
    pub publish_port: Option<u16>,
    pub master_key_file: Option<PathBuf>,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    #[default]
    Devvm,
    Webhook,
}

/// How to log in where the command line does not say.
#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoginBy {
    #[default]
    ServiceKey,
    Aws,
    Sso,
}

/// The options that choose a login, which win over devvm.toml.
#[derive(Default, clap::Args)]
pub struct ServerOptions {
    /// The server: URLs such as https://salt.example.com:9999, between commas, or a discovery
    /// string
    #[arg(long, value_name = "URL", env = "DEVVM_SERVER", hide_env_values = true)]
    pub server: Option<Address>,
    /// The group, such as linux-dev-vm
    #[arg(long)]
    pub group: Option<GroupName>,
}

impl Project {
    /// The file in `start`, by default the working folder, or in the nearest folder above it.
    pub fn find(start: Option<&Path>, options: ServerOptions) -> Result<Self> {
        let start = std::path::absolute(start.unwrap_or(".".as_ref()))?;
        let mut project = Self::default();
        if let Some(folder) = start.ancestors().find(|folder| folder.join(FILE).is_file()) {
            project = settings::read(&folder.join(FILE), VERSION)?;
            for path in project
                .ca_file
                .iter_mut()
                .chain(&mut project.master_key_file)
            {
                *path = folder.join(&path);
            }
        }
        project.server = options.server.or(project.server);
        project.group = options.group.or(project.group);
        Ok(project)
    }

    /// For a command that has only a machine's record to go by.
    pub fn of_record(record: &MachineRecord) -> Self {
        Self {
            server: Some(record.endpoint.address.clone()),
            group: Some(record.group.clone()),
            protocol: match record.joined_by {
                JoinedBy::Login(_) => Protocol::Devvm,
                JoinedBy::Webhook(_) => Protocol::Webhook,
            },
            ..Self::default()
        }
    }

    /// Whom to trust where no service key says.
    pub fn endpoint(&self, server: &Address) -> Result<Endpoint> {
        Ok(Endpoint::new(
            server.clone(),
            trust::given(self.pin, self.ca_file.as_deref())?,
        ))
    }
}

/// A project's folder in the one spelling that records use.
pub fn folder(path: &Path) -> Result<PathBuf> {
    Ok(devvm_local::path::real(path).or_else(|_| std::path::absolute(path))?)
}

/// The URLs of `address`. Searches AWS, if `address` is a discovery string.
pub fn urls(address: &Address) -> Result<Vec<ServerUrl>> {
    let Address::Discovered(discovery) = address else {
        return Ok(address.listed().to_vec());
    };
    let found = aws::block_on(aws::discover(
        discovery,
        aws::Retries::noted(Client::TIMEOUT),
    ))?;
    Ok(found
        .iter()
        .map(|found| discovery.url_at(found.address))
        .collect())
}
