//! The server's folder, and what lies where in it.

use std::fs;
use std::path::{Path, PathBuf};

use devvm_local::{Context, Failure, Result, agent_binary, file};
use devvm_protocol::Arch;

pub const DATABASE: &str = "devvm.db";
/// From the folder of this program.
const PACKAGED_AGENTS: &str = "../lib/devvm/agents";

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes it, unless it is there and empty.
    pub fn create(&self, otherwise: &str) -> Result<()> {
        self.check_is_unused(otherwise)
            .and_then(|()| file::make_folder(&self.0, 0o700))
    }

    pub fn check_is_unused(&self, otherwise: &str) -> Result<()> {
        let path = self.0.display();
        let entries =
            file::if_present(fs::read_dir(&self.0)).context(format_args!("cannot use {path}"))?;
        match entries.and_then(|mut entries| entries.next()) {
            Some(_) => Err(
                Failure::new(format_args!("{path} already exists and is not empty"))
                    .hint(otherwise),
            ),
            None => Ok(()),
        }
    }

    /// After a failure to fill it. It was empty, so all that is in it is ours.
    pub fn empty(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }

    pub fn settings(&self) -> PathBuf {
        self.0.join("server.toml")
    }

    pub fn ca_certificate(&self) -> PathBuf {
        self.0.join("ca.pem")
    }

    pub fn ca_key(&self) -> PathBuf {
        self.0.join("ca.key")
    }

    /// The key and certificate of the CA that is to replace that one.
    pub fn next_ca(&self) -> PathBuf {
        self.0.join("next-ca.key")
    }

    pub fn locks(&self) -> PathBuf {
        self.0.join("locks")
    }

    /// Held for as long as a server runs.
    pub fn serving_lock(&self) -> PathBuf {
        self.locks().join("serving")
    }

    pub fn is_served(&self) -> Result<bool> {
        Ok(file::try_lock(&self.serving_lock())?.is_none())
    }

    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    /// The operator's own, or else the one that came in the server's package and is upgraded with
    /// it.
    pub fn agent(&self, arch: &Arch) -> PathBuf {
        let beneath = |folder: PathBuf| folder.join(arch.as_str()).join(agent_binary::NAME);
        let packaged = std::env::current_exe()
            .ok()
            .and_then(|program| Some(beneath(program.parent()?.join(PACKAGED_AGENTS))));
        let own = beneath(self.agents());
        packaged
            .filter(|packaged| packaged.exists() && !own.exists())
            .unwrap_or(own)
    }
}
