//! The master's cache folder: what `salt-key -d` does there, besides unlinking a key.

use std::path::PathBuf;
use std::time::Duration;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::VmId;
use rustix::fs::{Access, access};

use crate::settings;

/// Ten times the default of the master's `loop_interval`.
const LONGEST_ROTATION: Duration = Duration::from_secs(600);

pub struct Cache {
    folder: PathBuf,
    master_id: String,
    preserve: bool,
}

impl Cache {
    /// `None` if the settings do not say where the cache is and whose it is.
    pub fn new(salt: &settings::Salt) -> Option<Self> {
        Some(Self {
            folder: salt.cachedir.clone()?,
            master_id: salt.master_id.clone()?,
            preserve: salt.preserve_minion_cache,
        })
    }

    /// Forgets a minion's grains, pillar and mine, in the layouts of Salt 3006 and 3008.
    pub fn purge(&self, id: &VmId, session_too: bool) -> Result<()> {
        let mut files = Vec::from_iter(session_too.then(|| format!("sessions/{id}")));
        if !self.preserve {
            file::remove_folder(&self.folder.join("minions").join(id.as_str()))?;
            files.extend(["grains", "pillar", "mine"].map(|bank| format!("{bank}/{id}.p")));
        }
        files
            .iter()
            .map(|name| self.folder.join(name))
            .try_for_each(|path| {
                let removed = file::if_present(std::fs::remove_file(&path)).map(drop);
                removed.context(format_args!("cannot remove {}", path.display()))
            })
    }

    /// Asks for a new AES key, which the master makes within its `loop_interval`. It heeds the file
    /// only with exactly this mode and, from 3008 on, exactly its id inside.
    pub fn ask_for_rotation(&self) -> Result<()> {
        Draft::new(&self.request(), 0o400)
            .create(&self.master_id)
            .map(drop)
    }

    /// Whether the master has yet to act on a request, be it ours or `salt-key`'s.
    pub fn rotation_is_pending(&self) -> Result<bool> {
        Ok(file::read(&self.request())?.is_some_and(|id| id == self.master_id.as_bytes()))
    }

    /// Fails if a request for a rotation has lain unread, and so blocks the others.
    pub fn check(&self) -> Result<()> {
        let folder = self.folder.display();
        let request = self.request();
        access(self.folder.join("."), Access::WRITE_OK).map_err(|error| {
            Failure::new(format_args!(
                "the master's cache {folder} cannot be written"
            ))
            .cause(std::io::Error::from(error))
            .hint("check `cachedir` in server.toml, and who owns that folder")
        })?;
        let age = request
            .metadata()
            .ok()
            .and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age > LONGEST_ROTATION) {
            return Err(Failure::new(
                "the master ignores a request for a new AES key, so removed VMs still get jobs",
            )
            .hint(format_args!(
                "check that salt-master runs and that `master_id` in server.toml is its id, \
                     then remove {}",
                request.display()
            )));
        }
        Ok(())
    }

    fn request(&self) -> PathBuf {
        self.folder.join(".dfn")
    }
}
