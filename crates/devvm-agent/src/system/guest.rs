//! The system that the agent acts on: the running one, or only the files beneath `--root`.

use std::fs::File;
use std::path::PathBuf;

use devvm_local::{Failure, Result, file};
use devvm_protocol::Label;

use super::paths;

pub struct Guest {
    root: Option<PathBuf>,
}

impl Guest {
    pub fn new(root: Option<PathBuf>) -> Result<Self> {
        if root.is_none() && !rustix::process::geteuid().is_root() {
            return Err(
                Failure::new("devvm-agent needs root, since it keeps the minion's key")
                    .hint("run it with sudo"),
            );
        }
        Ok(Self { root })
    }

    /// Whether the hostname, the services and the hardware are ours to touch.
    pub fn is_live(&self) -> bool {
        self.root.is_none()
    }

    /// Where this guest has one of `paths`.
    pub fn path(&self, path: &str) -> PathBuf {
        let relative = path.trim_start_matches('/');
        self.root.as_deref().unwrap_or("/".as_ref()).join(relative)
    }

    /// Keeps other agents out until the lock is dropped.
    pub fn lock(&self) -> Result<File> {
        file::make_folder(&self.path(paths::STATE_FOLDER), 0o700)?;
        file::lock(&self.path(paths::LOCK))
    }

    /// Like `lock`, but `None` if another agent is at work.
    pub fn try_lock(&self) -> Result<Option<File>> {
        file::make_folder(&self.path(paths::STATE_FOLDER), 0o700)?;
        file::try_lock(&self.path(paths::LOCK))
    }

    /// Keeps other agents from sending a report until the lock is dropped.
    pub fn lock_reports(&self) -> Result<File> {
        file::lock(&self.path(paths::REPORT_LOCK))
    }

    pub fn is_reporting(&self) -> Result<bool> {
        Ok(file::try_lock(&self.path(paths::REPORT_LOCK))?.is_none())
    }

    /// Such as `Debian GNU/Linux 12 (bookworm)`.
    pub fn system_name(&self) -> Option<Label> {
        let text = std::fs::read_to_string(self.path(paths::OS_RELEASE)).ok()?;
        let mut lines = text.lines();
        let quoted = lines.find_map(|line| line.strip_prefix("PRETTY_NAME="))?;
        quoted.trim().trim_matches(['"', '\'']).parse().ok()
    }

    /// The public keys of its SSH server, each as its type and its value.
    pub fn ssh_host_keys(&self) -> Vec<String> {
        let read = |kind| {
            let path = self
                .path(paths::SSH_FOLDER)
                .join(format!("ssh_host_{kind}_key.pub"));
            let text = std::fs::read_to_string(path).ok()?;
            Some(Vec::from_iter(text.split_whitespace().take(2)).join(" "))
        };
        ["ed25519", "ecdsa", "rsa"]
            .into_iter()
            .filter_map(read)
            .collect()
    }

    /// What the hypervisor calls this machine: the EC2 instance id, the DMI UUID or Xen's.
    pub fn hardware_id(&self) -> Option<String> {
        let read = |name| {
            let text = std::fs::read_to_string(name)
                .ok()
                .filter(|_| self.is_live())?;
            Some(text.trim().to_ascii_lowercase()).filter(|text| !text.is_empty())
        };
        read(paths::BOARD_ASSET_TAG)
            .filter(|tag| tag.starts_with("i-"))
            .or_else(|| read(paths::DMI_UUID))
            .or_else(|| read(paths::XEN_UUID))
    }
}
