//! The tables of server.toml, and reading and checking the file.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use devvm_local::{Failure, Result, input, settings};
use devvm_protocol::message::Mirror;
use devvm_protocol::{Arn, Digest, GroupName, Period, Prefix, Principal, Region, ServerUrl};
use jiff::SignedDuration;
use serde::Deserialize;

use super::folder::Folder;
use super::oidc::Oidc;
use super::provider_name::ProviderName;
use super::rules::Rule;
use super::values::{Database, MasterName, Masters, Origin, Sockets, yes};

pub const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(default, rename = "version")]
    _version: u32,
    pub url: ServerUrl,
    /// Where else this server is reached: an address that it is leaving, or is about to move to.
    #[serde(default)]
    pub other_urls: Vec<ServerUrl>,
    pub listen: Sockets,
    pub metrics_listen: Option<SocketAddr>,
    pub database: Database,
    #[serde(default = "days::<365>")]
    pub audit_retention: Period,
    /// Who may manage people with `devvm admin`.
    #[serde(default)]
    pub admins: Vec<Rule>,
    pub tls: Option<Tls>,
    pub aws: Option<Aws>,
    #[serde(default)]
    pub oidc: BTreeMap<ProviderName, Oidc>,
    pub salt: Salt,
    pub groups: BTreeMap<GroupName, Group>,
    /// All that the file says, without its comments and layout.
    #[serde(skip)]
    values: String,
}

/// An operator's own certificate.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tls {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Salt {
    /// What the registry calls this master.
    #[serde(default)]
    pub name: MasterName,
    pub masters: Masters,
    /// How often a discovery string in `masters` is looked up again.
    #[serde(default = "minutes::<1>")]
    pub discover_every: Period,
    #[serde(default = "number::<4506>")]
    pub ret_port: u16,
    #[serde(default = "number::<4505>")]
    pub publish_port: u16,
    /// One of these two says how the master is reached.
    pub pki_dir: Option<PathBuf>,
    pub api: Option<Api>,
    /// The master's settings folder.
    pub config_dir: Option<PathBuf>,
    pub pillar_dir: Option<PathBuf>,
    /// The key that minions are to expect, if it is not `pki_dir/master.pub`.
    pub public_key: Option<PathBuf>,
    /// Without this setting, the master's own.
    pub cachedir: Option<PathBuf>,
    /// This id serves only until Salt has been asked for the master's own.
    pub master_id: Option<String>,
    #[serde(default)]
    pub preserve_minion_cache: bool,
    #[serde(default = "yes")]
    pub rotate_aes_key: bool,
    #[serde(default = "minutes::<5>")]
    pub rotate_every: Period,
    /// Where guests get Salt's packages, if not from Salt's own repository.
    pub mirror: Option<Mirror>,
    /// What installs Salt in guests, if not the script that comes with the master.
    pub bootstrap_script: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aws {
    pub sts_endpoint: Option<Origin>,
    /// The region of that endpoint, since STS takes only what is signed for its own region.
    pub sts_region: Option<Region>,
}

/// A salt-api with our runner behind it.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Api {
    pub url: ServerUrl,
    pub user: String,
    pub password_file: PathBuf,
    pub eauth: String,
    pub pin: Option<Digest>,
    pub ca_file: Option<PathBuf>,
    #[serde(default)]
    pub pillar: bool,
    #[serde(default = "minutes::<1>")]
    pub poll_every: Period,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub prefix: Prefix,
    #[serde(default = "days::<30>")]
    pub lease: Period,
    #[serde(default = "count::<20>")]
    pub vms_per_owner: u32,
    #[serde(default = "count::<100_000>")]
    pub vms_per_group: u32,
    /// For machines that vanish: a VM is removed when its lease ends, and so is an idle login.
    #[serde(default)]
    pub ephemeral: bool,
    #[serde(default)]
    pub hook: bool,
    #[serde(default)]
    pub aws_identities: Vec<Principal>,
    /// Who may enrol VMs by an identity provider.
    #[serde(default)]
    pub admit: Vec<Rule>,
    #[serde(default)]
    pub leads: Vec<Rule>,
    #[serde(default)]
    pub viewers: Vec<Rule>,
}

impl Salt {
    pub fn config_dir(&self) -> &Path {
        self.config_dir.as_deref().unwrap_or("/etc/salt".as_ref())
    }

    pub fn gives_pillar(&self) -> bool {
        self.api
            .as_ref()
            .map_or(self.pillar_dir.is_some(), |api| api.pillar)
    }
}

impl Settings {
    /// `url`, and then the others.
    pub fn urls(&self) -> impl Iterator<Item = &ServerUrl> {
        std::iter::once(&self.url).chain(&self.other_urls)
    }

    /// Whether the group's `aws_identities` admit this identity.
    pub fn lists(&self, group: &GroupName, arn: &Arn) -> bool {
        let mut principals = self
            .groups
            .get(group)
            .into_iter()
            .flat_map(|it| &it.aws_identities);
        principals.any(|principal| principal.admits(arn))
    }

    /// Reads and checks the file. Relative paths in it start at the server's folder.
    pub fn load(folder: &Folder) -> Result<Self> {
        Self::check_exists(folder)?;
        Self::from_text(&input::read_file(&folder.settings())?, folder)
    }

    pub fn check_exists(folder: &Folder) -> Result<()> {
        let path = folder.settings();
        if path.try_exists().is_ok_and(|exists| !exists) {
            return Err(Failure::new(format_args!("there is no {}", path.display()))
                .hint("give the folder that `devvm-server init` made as --dir"));
        }
        Ok(())
    }

    /// The same for two files only if they say the same.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.values)
    }

    /// The settings as they would be if `folder` had this text.
    pub fn from_text(text: &str, folder: &Folder) -> Result<Self> {
        let path = folder.settings();
        let mut settings: Self = settings::from_text(text, &path, VERSION)?;
        settings.values = settings::from_text::<toml::Table>(text, &path, VERSION)?.to_string();
        let invalid = format!("{} cannot be used", path.display());
        settings
            .check()
            .map_err(|failure| failure.within(invalid))?;

        let Self {
            database,
            tls,
            oidc,
            salt,
            ..
        } = &mut settings;
        let Salt {
            pki_dir,
            public_key,
            cachedir,
            config_dir,
            pillar_dir,
            bootstrap_script,
            api,
            ..
        } = salt;
        *database = database.beneath(folder.path());
        let mut paths = Vec::new();
        paths.extend(
            [
                pki_dir,
                public_key,
                cachedir,
                config_dir,
                pillar_dir,
                bootstrap_script,
            ]
            .into_iter()
            .flatten(),
        );
        paths.extend(
            tls.iter_mut()
                .flat_map(|tls| [&mut tls.certificate, &mut tls.key]),
        );
        paths.extend(
            api.iter_mut()
                .flat_map(|api| api.ca_file.iter_mut().chain([&mut api.password_file])),
        );
        paths.extend(oidc.values_mut().flat_map(Oidc::paths));
        for path in paths {
            *path = folder.path().join(&path);
        }
        Ok(settings)
    }

    fn check(&self) -> Result<()> {
        if self.salt.masters.0.is_empty() {
            return Err(Failure::new("`masters` is empty")
                .hint("list the address by which guests reach the Salt master"));
        }
        let Salt {
            pki_dir,
            api,
            pillar_dir,
            ..
        } = &self.salt;
        if pki_dir.is_some() == api.is_some() {
            return Err(Failure::new("[salt] needs either `pki_dir` or [salt.api]")
                .hint("give `pki_dir` beside the master, and [salt.api] away from it"));
        }
        if api.is_some() && pillar_dir.is_some() {
            return Err(
                Failure::new("`pillar_dir` is for a server beside its master")
                    .hint("set `pillar = true` in [salt.api], and `pillar_dir` on the master"),
            );
        }
        for (name, group) in &self.groups {
            let mut earlier = self.groups.range(..name);
            if let Some((other, _)) = earlier.find(|(_, g)| g.prefix.overlaps(&group.prefix)) {
                return Err(Failure::new(format_args!(
                    "the prefixes of the groups {other} and {name} overlap, so one glob in top.sls \
                     would match both"
                ))
                .hint("choose prefixes of which neither starts with the other"));
            }
        }
        self.check_providers_and_rules()
    }
}

fn number<const N: u16>() -> u16 {
    N
}

fn count<const N: u32>() -> u32 {
    N
}

fn minutes<const N: i64>() -> Period {
    Period(SignedDuration::from_mins(N))
}

fn days<const N: i64>() -> Period {
    Period(SignedDuration::from_hours(24 * N))
}
