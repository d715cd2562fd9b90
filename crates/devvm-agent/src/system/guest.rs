//! The system that the agent acts on: the running one, or only the files beneath `--root`.

use std::fs::File;
use std::path::PathBuf;

use devvm_local::{Failure, Result, file};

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

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.as_deref().unwrap_or("/".as_ref()).join(relative)
    }

    pub fn state_folder(&self) -> PathBuf {
        self.path("var/lib/devvm")
    }

    /// Keeps other agents out until it is dropped.
    pub fn lock(&self) -> Result<File> {
        file::make_folder(&self.state_folder(), 0o700)?;
        file::lock(&self.state_folder().join("lock"))
    }

    /// The same, or `None` if another agent is at work.
    pub fn try_lock(&self) -> Result<Option<File>> {
        file::make_folder(&self.state_folder(), 0o700)?;
        file::try_lock(&self.state_folder().join("lock"))
    }

    /// Keeps other agents from sending a report until it is dropped.
    pub fn lock_reports(&self) -> Result<File> {
        file::lock(&self.reports_lock_path())
    }

    pub fn is_reporting(&self) -> Result<bool> {
        Ok(file::try_lock(&self.reports_lock_path())?.is_none())
    }

    pub fn reports_lock_path(&self) -> PathBuf {
        self.state_folder().join("report.lock")
    }

    /// What the hypervisor calls this machine: the EC2 instance id, the DMI UUID or Xen's.
    pub fn hardware_id(&self) -> Option<String> {
        let read = |name| {
            let text = std::fs::read_to_string(name)
                .ok()
                .filter(|_| self.is_live())?;
            Some(text.trim().to_ascii_lowercase()).filter(|text| !text.is_empty())
        };
        read("/sys/class/dmi/id/board_asset_tag")
            .filter(|tag| tag.starts_with("i-"))
            .or_else(|| read("/sys/class/dmi/id/product_uuid"))
            .or_else(|| read("/sys/hypervisor/uuid"))
    }
}
