//! Reaching one of Vagrant's machines by `ssh` alone, which spares the seconds that Vagrant takes to
//! start.

use std::path::{Path, PathBuf};
use std::process::Command;

use devvm_local::{Result, file, process};
use serde::{Deserialize, Serialize};

use crate::state::RunFolder;
use crate::tools::machine::Machine;

const FILE: &str = "ssh.json";
const KNOWN_HOSTS: &str = "known_hosts";
/// The guest's name in that file.
const ALIAS: &str = "devvm-guest";

/// What Vagrant has used at the machine's last join. The address may be another machine's by now,
/// so `ssh` insists on the host keys that the guest had then.
#[derive(Serialize, Deserialize)]
pub struct DirectSsh {
    host: String,
    port: u16,
    user: String,
    keys: Vec<PathBuf>,
    #[serde(skip)]
    known_hosts: PathBuf,
}

impl DirectSsh {
    /// `way` is absent for a machine that takes more than a key to reach.
    pub fn store(way: Option<&Self>, host_keys: &[String], folder: &RunFolder) -> Result<()> {
        let Some(way) = way.filter(|_| !host_keys.is_empty()) else {
            return file::remove(&folder.path(FILE));
        };
        let keys = host_keys
            .iter()
            .filter(|key| !key.contains(char::is_control));
        let lines: String = keys.map(|key| format!("{ALIAS} {key}\n")).collect();
        folder.write(KNOWN_HOSTS, &lines)?;
        folder.save(FILE, way)
    }

    pub fn load(folder: &RunFolder) -> Option<Self> {
        let known_hosts = folder.path(KNOWN_HOSTS);
        Some(Self {
            known_hosts,
            ..folder.load(FILE)?
        })
    }
}

impl Machine for DirectSsh {
    /// Only Vagrant knows.
    fn is_running(&self) -> bool {
        true
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = process::command("ssh");
        // Vagrant's own connection does not read the user's settings either.
        command.args(["-T", "-Fnone", "-oBatchMode=yes", "-oConnectTimeout=3"]);
        command.args(["-oIdentitiesOnly=yes", "-oServerAliveInterval=30"]);
        // The default exchange of some versions takes a quarter of a second.
        command.arg("-oKexAlgorithms=^curve25519-sha256");
        command.args(["-oStrictHostKeyChecking=yes", "-oUpdateHostKeys=no"]);
        command.arg(format!("-oHostKeyAlias={ALIAS}"));
        command.arg(file_option("UserKnownHostsFile", &self.known_hosts));
        command.args(self.keys.iter().map(|key| file_option("IdentityFile", key)));
        command.args(["-l", &self.user, "-p", &self.port.to_string()]);
        command.args(["--", &self.host]).args(words);
        command
    }
}

/// `ssh` splits such a value at spaces, and expands what follows a %.
fn file_option(name: &str, path: &Path) -> String {
    let path = path.to_string_lossy().replace('%', "%%");
    format!(
        "-o{name}=\"{}\"",
        path.replace('\\', "\\\\").replace('"', "\\\"")
    )
}
