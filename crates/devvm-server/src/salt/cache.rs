//! The master's cache folder: what `salt-key -d` does there, besides unlinking a key.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::VmId;
use rustix::fs::{Access, access};

use super::options::MasterOptions;
use super::rotation::{REQUEST_MODE, RotationRequest};
use crate::settings;

pub struct Cache {
    folder: PathBuf,
    master_id: String,
    preserve: bool,
}

impl Cache {
    /// `None` if it is not known where the cache is and whose it is. The id changes with the master's
    /// host name, so the one in server.toml serves only until Salt has been asked.
    pub fn new(salt: &settings::Salt, master: Option<&MasterOptions>) -> Option<Self> {
        Some(Self {
            folder: (salt.cachedir.as_ref().or(master.map(|it| &it.cachedir))?).clone(),
            master_id: (master.map(|it| &it.id).or(salt.master_id.as_ref())?).clone(),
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
        Draft::new(&self.request(), REQUEST_MODE).replace(&self.master_id)
    }

    /// The ids of the minions that have signed in.
    pub fn sessions(&self) -> impl Iterator<Item = String> {
        let entries = std::fs::read_dir(self.folder.join("sessions"));
        let entries = entries.into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok())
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
            mode: metadata.mode() & 0o7777,
            age_seconds: metadata.modified()?.elapsed().unwrap_or_default().as_secs(),
            path,
        }))
    }

    fn request(&self) -> PathBuf {
        self.folder.join(".dfn")
    }
}
