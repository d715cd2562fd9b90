//! Asking Salt for its own paths and ports.
//!
//! This runs Salt's loader in Salt's Python. `salt-run` would write to the master's job cache, and
//! fails on a 3008 master that has never been started.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use devvm_local::{Context, Failure, Result, file, process};
use serde::Deserialize;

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
        if !config_dir.is_dir() {
            return Err(Failure::new(format_args!("{} is not a folder", config_dir.display()))
                .hint("give the folder that holds the master's settings as --salt-config"));
        }
        let mut command = Command::new(python()?);
        // From the root, so that no `salt` folder in the working folder is imported.
        command.current_dir("/").args(["-c", include_str!("probe.py")]);
        command.arg(std::path::absolute(config_dir)?.join("master")).args(NAMES.split_whitespace());
        let output = process::output(&mut command, Duration::from_secs(120))?;
        let options: Self = serde_json::from_str(output.lines().last().unwrap_or_default())
            .map_err(Failure::new)
            .context("cannot understand Salt's answer")?;
        match options.key_driver.as_deref() {
            None | Some("localfs_key") => Ok(options),
            Some(driver) => {
                Err(Failure::new(format_args!("the master's {driver} driver ignores key files"))
                    .hint("set `keys.cache_driver: localfs_key` on the master"))
            }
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
            (self.auto_accept, "the master has auto_accept on, so a removed VM gets back in"),
            (self.open_mode, "the master has open_mode on, so it accepts any key"),
            (
                self.key_cache.as_deref() == Some("sched"),
                "the master has `key_cache: sched`, so jobs miss a new VM for up to a minute",
            ),
        ]
        .into_iter()
        .filter_map(|(applies, warning)| applies.then_some(warning))
    }
}

/// The interpreter of `salt-master`: from its first line, or beside it where that line is a shell's,
/// as in Salt's own packages and in a virtual environment with a long path.
fn python() -> Result<PathBuf> {
    let program = which::which("salt-master").map_err(|_| {
        Failure::new("salt-master is not on the PATH")
            .hint("run this on the Salt master's host, with Salt's programs on the PATH")
    })?;
    let program = program.canonicalize()?;
    let script = file::read(&program)?.unwrap_or_default();
    let script = String::from_utf8_lossy(&script);
    let first_line = script.lines().next().and_then(|line| line.strip_prefix("#!"));
    let named = first_line.unwrap_or_default().split_whitespace().find(|w| w.contains("python"));
    let beside = ["bin/python3", "python3"].map(|name| program.with_file_name(name));
    let found = named.map(PathBuf::from).or_else(|| beside.into_iter().find(|path| path.is_file()));
    found.ok_or_else(|| {
        Failure::new(format_args!("cannot tell which Python runs {}", program.display()))
            .hint("put the folder of Salt's own programs first on the PATH")
    })
}
