//! The server's folder, and what lies where in it.

use std::path::{Path, PathBuf};

use devvm_local::agent_binary;
use devvm_protocol::Arch;

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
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

    pub fn locks(&self) -> PathBuf {
        self.0.join("locks")
    }

    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    pub fn agent(&self, arch: &Arch) -> PathBuf {
        self.agents().join(arch.as_str()).join(agent_binary::NAME)
    }
}
