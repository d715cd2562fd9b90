//! Which of a backup's other files go into the server's folder.
//!
//! A file that the folder has is mostly newer than the backup's, and stays: its CA may have replaced one
//! that has leaked, and its server.toml may no longer have a group or a rule. But it gives way if it is
//! itself from an older backup.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use devvm_local::record::Record;
use devvm_local::{Result, file};
use devvm_protocol::Digest;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::folder::Backup;
use crate::ca::Ca;
use crate::settings::{Database, Folder, Settings, edit};
use crate::store::AuthorityRecord;

pub struct FilesToRestore {
    backup: Backup,
    own: Folder,
    made_at: Option<Timestamp>,
    /// The files to put back, by their paths within the folder, without the CA's. server.toml is
    /// last, if it is among them.
    wanted: Vec<PathBuf>,
    keeps_ca: bool,
}

/// What restores have put into this folder: each file's digest, and the time of its backup.
#[derive(Default, Serialize, Deserialize)]
struct PutBack {
    files: BTreeMap<String, (Digest, Option<Timestamp>)>,
}

impl Record for PutBack {
    const VERSION: u32 = 1;
}

impl FilesToRestore {
    pub fn choose(
        backup: Backup,
        own: &Folder,
        made_at: Option<Timestamp>,
        has_later_ca_step: bool,
    ) -> Result<Self> {
        let earlier = PutBack::load(&record_path(own))?.unwrap_or_default();
        let mut names =
            (backup.folder()).other_files(&Database::Sqlite(backup.database().into()))?;
        names.push(settings_name());
        let of_ca = [own.ca_certificate(), own.ca_key(), own.next_ca()];
        let mut wanted = Vec::new();
        for name in names {
            let path = own.path().join(&name);
            let is_wanted = match (digest(&path)?, earlier.files.get(&*name.to_string_lossy())) {
                (None, _) => true,
                (Some(now), Some((then, its_time))) => now == *then && *its_time < made_at,
                (Some(_), None) => false,
            };
            wanted.extend((is_wanted && !of_ca.contains(&path)).then_some(name));
        }
        let keeps_ca = own.has_whole_ca() && {
            let (ours, theirs) = (Ca::read(own)?, backup.ca());
            !theirs.is_newer_than(&ours) && (ours.is_newer_than(theirs) || !has_later_ca_step)
        };
        Ok(Self {
            backup,
            own: own.clone(),
            made_at,
            wanted,
            keeps_ca,
        })
    }

    pub fn backup(&self) -> &Backup {
        &self.backup
    }

    pub fn keeps_settings(&self) -> bool {
        !self.wanted.contains(&settings_name())
    }

    pub fn keeps_ca(&self) -> bool {
        self.keeps_ca
    }

    /// The settings that will be in force. A file that they name, and that is yet to be put back,
    /// is read in the backup.
    pub fn settings(&self) -> Result<Settings> {
        let source = match self.keeps_settings() {
            true => &self.own,
            false => self.backup.folder(),
        };
        let mut settings = Settings::from_text(&edit::read(source)?, &self.own)?;
        let of_api = (settings.salt.api.iter_mut())
            .flat_map(|api| api.ca_file.iter_mut().chain([&mut api.password_file]));
        for path in of_api {
            if let Some(name) = (self.wanted.iter()).find(|it| self.own.path().join(it) == *path) {
                *path = self.backup.folder().path().join(name);
            }
        }
        Ok(settings)
    }

    /// The CAs that the folder will have.
    pub fn authority(&self) -> Result<AuthorityRecord> {
        let source = match self.keeps_ca {
            true => &self.own,
            false => self.backup.folder(),
        };
        Ok(AuthorityRecord {
            next_pin: Ca::read_next(source)?.map(|next| next.pin()),
            ..AuthorityRecord::settled(Ca::read(source)?.pin())
        })
    }

    pub fn put_back(&self) -> Result<()> {
        let (backup, own) = (self.backup.folder(), &self.own);
        if !self.keeps_ca {
            match Ca::read_next(backup)? {
                Some(next) => next.write_as_next(own)?,
                None => file::remove(&own.next_ca())?,
            }
            self.backup.ca().write(own)?;
        }
        let mut record = PutBack::load(&record_path(own))?.unwrap_or_default();
        for name in &self.wanted {
            backup.copy_file_to(own, name)?;
            let entry = digest(&own.path().join(name))?.map(|it| (it, self.made_at));
            (record.files).extend(entry.map(|it| (name.to_string_lossy().into_owned(), it)));
            record.save(&record_path(own))?;
        }
        Ok(())
    }
}

fn settings_name() -> PathBuf {
    Folder::new(PathBuf::new()).settings()
}

fn record_path(folder: &Folder) -> PathBuf {
    folder.locks().join("restored.json")
}

fn digest(path: &Path) -> Result<Option<Digest>> {
    Ok(file::read(path)?.map(Digest::of))
}
