//! The system that the agent acts on: the running one, or only the files beneath `--root`.

use std::fs::File;
use std::path::PathBuf;

use devvm_local::{Failure, Result, file};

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
