//! The master's own settings, as Salt resolves them, and what follows from them for minions.
//!
//! Salt has some 170 options that both a master and a minion know. Nearly all are private to each
//! side, such as paths and logging. Those that the two must agree on are all here.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use devvm_local::{Failure, Result};
use devvm_protocol::{MinionSettings, PublicKey};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const TRANSPORTS: [&str; 3] = [MinionSettings::ZEROMQ, "tcp", "ws"];
const FILE_CACHE: &str = "localfs";

/// Salt's default algorithms use SHA-1, which FIPS forbids.
const DEFAULT_SIGNING: &str = "PKCS1v15-SHA1";
const DEFAULT_SYMMETRIC: &str = "aes-192-cbc-hmac-sha256";
const FIPS_SIGNING: &str = "PKCS1v15-SHA224";
const FIPS_ENCRYPTION: &str = "OAEP-SHA224";

/// Both probe.py and the runner give these, under Salt's names. What a version of Salt lacks is
/// null or false.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MasterOptions {
    pub salt_version: Option<String>,
    /// Salt's own Python package, on the master's host.
    pub salt_folder: Option<PathBuf>,
    pub id: String,
    interface: Option<String>,
    pub ret_port: u16,
    pub publish_port: u16,
    /// The master writes it at each start.
    pub pidfile: Option<PathBuf>,

    pub pki_dir: PathBuf,
    cluster_id: Option<String>,
    cluster_pki_dir: Option<PathBuf>,
    #[serde(rename = "keys.cache_driver")]
    key_driver: Option<String>,
    key_cache: Option<String>,
    auto_accept: bool,
    open_mode: bool,

    pub cachedir: PathBuf,
    cache: Option<String>,
    #[serde(rename = "pillar.cache_driver")]
    pillar_cache: Option<String>,
    pub preserve_minion_cache: bool,
    pub rotate_aes_key: bool,

    transport: Option<String>,
    /// Only whether the master's `ssl` is set.
    ssl: bool,
    zmq_filtering: bool,
    master_sign_pubkey: bool,
    master_sign_key_name: Option<String>,
    sign_pub_messages: bool,
    require_minion_sign_messages: bool,
    /// Also true if the system's OpenSSL is in FIPS mode.
    fips_mode: bool,
    publish_signing_algorithm: Option<String>,
    signing_algorithm: Option<String>,
    symmetric_algorithm: Option<String>,
    key_type: Option<String>,
    minimum_auth_version: Option<u32>,
}

impl MasterOptions {
    /// The folder that holds `minions/`, and the name of the key in it that minions see.
    pub fn key_store(&self) -> (&Path, &'static str) {
        match (&self.cluster_id, &self.cluster_pki_dir) {
            (Some(_), Some(shared)) => (shared, "cluster.pub"),
            _ => (&self.pki_dir, "master.pub"),
        }
    }

    pub fn started_at(&self) -> Option<SystemTime> {
        self.pidfile.as_ref()?.metadata().ok()?.modified().ok()
    }

    /// Where the master is reached from its own host, if it speaks ZeroMQ.
    pub fn zeromq_address(&self) -> Option<&str> {
        let address = match self.interface.as_deref() {
            None | Some("0.0.0.0") => "127.0.0.1",
            Some("::") => "::1",
            Some(one) => one,
        };
        (self.transport() == MinionSettings::ZEROMQ).then_some(address)
    }

    /// The public half of the key with which the master signs its own, if it does that.
    pub fn signing_key_file(&self) -> Option<PathBuf> {
        let name = self.master_sign_key_name.as_ref()?;
        (self.master_sign_pubkey).then(|| self.pki_dir.join(format!("{name}.pub")))
    }

    pub fn minion_settings(&self, signing_key: Option<PublicKey>) -> MinionSettings {
        MinionSettings {
            transport: self.transport().to_owned(),
            tls: self.uses_tls(),
            master_signs_its_key: self.master_sign_pubkey,
            signing_key,
            master_signs_jobs: self.sign_pub_messages,
            minion_must_sign: self.require_minion_sign_messages,
            zmq_filtering: self.zmq_filtering,
            encryption_algorithm: self.avoids_sha1().then(|| FIPS_ENCRYPTION.to_owned()),
            signing_algorithm: self.minions_signing_algorithm().map(str::to_owned),
            symmetric_algorithm: self.own_symmetric_algorithm().map(str::to_owned),
            salt_version: self.salt_version.clone(),
            minimum_auth_version: self.minimum_auth_version,
        }
    }

    /// The settings that decide `minion_settings`, by Salt's names.
    pub fn shared_with_minions(&self) -> [(&'static str, Value); 11] {
        [
            ("transport", json!(self.transport())),
            ("ssl", json!(self.ssl)),
            ("zmq_filtering", json!(self.zmq_filtering)),
            ("master_sign_pubkey", json!(self.master_sign_pubkey)),
            ("master_sign_key_name", json!(self.master_sign_key_name)),
            ("sign_pub_messages", json!(self.sign_pub_messages)),
            (
                "require_minion_sign_messages",
                json!(self.require_minion_sign_messages),
            ),
            ("fips_mode", json!(self.fips_mode)),
            (
                "publish_signing_algorithm",
                json!(self.publish_signing_algorithm),
            ),
            ("signing_algorithm", json!(self.signing_algorithm)),
            ("symmetric_algorithm", json!(self.own_symmetric_algorithm())),
        ]
    }

    /// The settings that shut out a minion with Salt's defaults.
    pub fn beyond_default_minions(&self) -> Vec<String> {
        let mut names = Vec::new();
        if self.transport() != MinionSettings::ZEROMQ {
            names.push(format!("transport: {}", self.transport()));
        }
        for (is_on, name) in [
            (self.master_sign_pubkey, "master_sign_pubkey"),
            (
                self.require_minion_sign_messages,
                "require_minion_sign_messages",
            ),
            (self.fips_mode, "fips_mode"),
            (
                self.own_symmetric_algorithm().is_some(),
                "symmetric_algorithm",
            ),
        ] {
            if is_on {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// Whether a request for a new AES key must hold the master's id. Salt 3006 does not look.
    fn compares_ids(&self) -> bool {
        (self.salt_version.as_deref()).is_some_and(|version| version >= "3007")
    }

    /// Whether the master would act on a request with this id. In a cluster it may be a peer's.
    pub fn heeds_rotation_request(&self, id: &str) -> bool {
        let may_be_a_peers = self.cluster_id.is_some() && !id.is_empty();
        !self.compares_ids() || may_be_a_peers || id == self.id
    }

    /// Fails if devvm cannot set up a minion for this master.
    pub fn check_is_supported(&self) -> Result<()> {
        let transport = self.transport();
        if !TRANSPORTS.contains(&transport) {
            let what = format!("devvm does not know the master's `transport: {transport}`");
            let hint = format!("use one of {}", TRANSPORTS.join(", "));
            return Err(Failure::new(what).hint(hint));
        }
        if let Some(kind) = self.key_type.as_deref().filter(|kind| *kind != "rsa") {
            let what = format!("devvm does not support the master's `key_type: {kind}`");
            return Err(Failure::new(what).hint("give dev VMs a master with `key_type: rsa`"));
        }
        if self.uses_tls() {
            return Err(
                Failure::new("devvm does not support the master's `ssl` setting")
                    .cause("each minion would need a certificate, and devvm issues none")
                    .hint("give dev VMs a master without `ssl`"),
            );
        }
        Ok(())
    }

    /// Fails if writing a key file would have no effect.
    pub fn check_reads_key_files(&self) -> Result<()> {
        match self.key_driver.as_deref() {
            None | Some("localfs_key") => Ok(()),
            Some(driver) => {
                let what = format!("the master's {driver} driver ignores key files");
                Err(Failure::new(what).hint("reach this master through salt-api, with --salt-api"))
            }
        }
    }

    /// What works worse with this master. `by_files` is whether the server works on its files.
    pub fn warnings(&self, by_files: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.auto_accept {
            warnings.push("the master has auto_accept on, so a removed VM gets back in".into());
        }
        if self.open_mode {
            warnings.push("the master has open_mode on, so it accepts any key".into());
        }
        if self.key_cache.as_deref() == Some("sched") {
            warnings.push(
                "the master has `key_cache: sched`, so jobs miss a new VM for up to a minute"
                    .into(),
            );
        }
        // Salt reads this setting for each signed return, and has no default for it on a master.
        let has_algorithms = self.publish_signing_algorithm.is_some();
        if self.require_minion_sign_messages && has_algorithms && self.signing_algorithm.is_none() {
            warnings.push(format!(
                "the master has require_minion_sign_messages without `signing_algorithm`, so \
                 Salt may fail on every minion's returns; set that to {}",
                self.default_signing_algorithm()
            ));
        }
        for (name, driver, contents) in [
            ("cache", &self.cache, "grains and mine"),
            ("pillar.cache_driver", &self.pillar_cache, "pillar"),
        ] {
            let driver = driver.as_deref().unwrap_or(FILE_CACHE);
            if by_files && driver != FILE_CACHE && !self.preserve_minion_cache {
                warnings.push(format!(
                    "the master has `{name}: {driver}`, so a removed VM's {contents} will stay \
                     there; only a server that works through salt-api can purge that cache"
                ));
            }
        }
        warnings
    }

    fn transport(&self) -> &str {
        self.transport.as_deref().unwrap_or(MinionSettings::ZEROMQ)
    }

    /// ZeroMQ ignores `ssl`.
    fn uses_tls(&self) -> bool {
        self.ssl && self.transport() != MinionSettings::ZEROMQ
    }

    /// `None` for Salt's default, which a minion of any version has.
    fn own_symmetric_algorithm(&self) -> Option<&str> {
        (self.symmetric_algorithm.as_deref()).filter(|name| *name != DEFAULT_SYMMETRIC)
    }

    fn avoids_sha1(&self) -> bool {
        self.fips_mode || self.publish_signing_algorithm.as_deref() == Some(FIPS_SIGNING)
    }

    fn default_signing_algorithm(&self) -> &'static str {
        if self.fips_mode {
            FIPS_SIGNING
        } else {
            DEFAULT_SIGNING
        }
    }

    /// A master answers a sign-in with whichever algorithm the minion asks for. But it checks a
    /// minion's own signatures only by its `signing_algorithm`.
    fn minions_signing_algorithm(&self) -> Option<&str> {
        if self.require_minion_sign_messages {
            let default = self.default_signing_algorithm();
            return Some(self.signing_algorithm.as_deref().unwrap_or(default));
        }
        self.avoids_sha1().then_some(FIPS_SIGNING)
    }
}
