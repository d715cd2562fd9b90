//! The master's cache folder: what `salt-key -d` does there, besides unlinking a key.

use std::path::PathBuf;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::VmId;
use rustix::fs::{Access, access};

use super::rotation_request::RotationRequest;
use crate::settings;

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
    /// only with exactly this mode and, from 3007 on, exactly its id inside.
    pub fn ask_for_rotation(&self) -> Result<()> {
        Draft::new(&self.request(), 0o400)
            .create(&self.master_id)
            .map(drop)
    }

    /// Whether the master has yet to act on a request, be it ours or `salt-key`'s.
    pub fn rotation_is_pending(&self) -> Result<bool> {
        Ok(file::read(&self.request())?.is_some_and(|id| id == self.master_id.as_bytes()))
    }

    pub fn check_can_write(&self) -> Result<()> {
        let folder = self.folder.display();
        access(self.folder.join("."), Access::WRITE_OK).map_err(|error| {
            Failure::new(format_args!(
                "the master's cache {folder} cannot be written"
            ))
            .cause(std::io::Error::from(error))
            .hint("check `cachedir` in server.toml, and who owns that folder")
        })
    }

    pub fn rotation_request(&self) -> Result<Option<RotationRequest>> {
        let path = self.request();
        let (Some(contents), Ok(metadata)) = (file::read(&path)?, path.metadata()) else {
            return Ok(None);
        };
        Ok(Some(RotationRequest {
            master_id: String::from_utf8_lossy(&contents).into_owned(),
            age_seconds: metadata.modified()?.elapsed().unwrap_or_default().as_secs(),
            path,
        }))
    }

    fn request(&self) -> PathBuf {
        self.folder.join(".dfn")
    }
}
