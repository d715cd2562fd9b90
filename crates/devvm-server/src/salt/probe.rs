//! Asking Salt for its own paths and ports.
//!
//! This runs Salt's loader in Salt's Python. `salt-run` would write to the master's job cache, and
//! fails on a 3008 master that has never been started.

use std::path::{Path, PathBuf};

use devvm_local::{Failure, Result};
use serde::Deserialize;

use super::python;

const NAMES: &str = "id pki_dir cachedir ret_port publish_port rotate_aes_key preserve_minion_cache \
                     auto_accept open_mode key_cache cluster_id cluster_pki_dir keys.cache_driver";

#[derive(Deserialize)]
pub struct MasterOptions {
    pub id: String,
    pki_dir: PathBuf,
    pub cachedir: PathBuf,
    pub ret_port: u16,
    pub publish_port: u16,
    pub rotate_aes_key: bool,
    pub preserve_minion_cache: bool,
    auto_accept: bool,
    open_mode: bool,
    key_cache: Option<String>,
    cluster_id: Option<String>,
    cluster_pki_dir: Option<PathBuf>,
    #[serde(rename = "keys.cache_driver")]
    key_driver: Option<String>,
}

impl MasterOptions {
    pub fn ask(config_dir: &Path) -> Result<Self> {
        let options: Self = python::run(
            include_str!("probe.py"),
            config_dir,
            NAMES.split_whitespace(),
        )?;
        match options.key_driver.as_deref() {
            None | Some("localfs_key") => Ok(options),
            Some(driver) => Err(Failure::new(format_args!(
                "the master's {driver} driver ignores key files"
            ))
            .hint("reach this master through salt-api, with --salt-api")),
        }
    }

    /// The folder that holds `minions/`, and the name of the key in it that minions see.
    pub fn key_store(&self) -> (&Path, &'static str) {
        match (&self.cluster_id, &self.cluster_pki_dir) {
            (Some(_), Some(shared)) => (shared, "cluster.pub"),
            _ => (&self.pki_dir, "master.pub"),
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = &'static str> {
        [
            (
                self.auto_accept,
                "the master has auto_accept on, so a removed VM gets back in",
            ),
            (
                self.open_mode,
                "the master has open_mode on, so it accepts any key",
            ),
            (
                self.key_cache.as_deref() == Some("sched"),
                "the master has `key_cache: sched`, so jobs miss a new VM for up to a minute",
            ),
        ]
        .into_iter()
        .filter_map(|(applies, warning)| applies.then_some(warning))
    }
}
