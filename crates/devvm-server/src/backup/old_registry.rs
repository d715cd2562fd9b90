//! The registry that a restore replaces. A copy of it is kept, whatever state it is in.

use std::path::PathBuf;

use devvm_local::{Failure, Result, file};
use jiff::Timestamp;

use super::copy::{LastEvent, check_no_other_server_runs, copy_registry};
use crate::settings::{DATABASE, Database, Folder, Settings, copy_sqlite};
use crate::store::{FoundRegistry, Store};

pub struct OldRegistry {
    /// Where the copy is until `keep`.
    draft: PathBuf,
    /// How far the registry had got when it was copied, or how it shows that it is lost.
    found: Result<LastEvent>,
}

impl OldRegistry {
    pub async fn copy(folder: &Folder, settings: &Settings) -> Result<Self> {
        let found = Store::find(&settings.database, settings.salt.name.as_str()).await?;
        let mut old_registry = Self {
            draft: folder.replaced().join("draft"),
            found: Ok(LastEvent::default()),
        };
        file::make_folder(&folder.replaced(), 0o700)?;
        file::remove_folder(&old_registry.draft)?;
        match found {
            FoundRegistry::Whole(store) => {
                let copied = old_registry.copy_rows(&store, settings).await;
                store.close().await;
                old_registry.found = Ok(copied?);
            }
            FoundRegistry::Lost(why) => {
                if let Database::Sqlite(path) = &settings.database {
                    copy_sqlite(path, &old_registry.draft)?;
                }
                old_registry.found = Err(why);
            }
        }
        Ok(old_registry)
    }

    async fn copy_rows(&self, store: &Store, settings: &Settings) -> Result<LastEvent> {
        check_no_other_server_runs(store, settings, Timestamp::now()).await?;
        file::make_folder(&self.draft, 0o700)?;
        let target = Database::Sqlite(self.draft.join(DATABASE));
        copy_registry(store, settings, &target, async |_| Ok(())).await
    }

    /// A SQLite file, or how it shows that the registry is lost.
    pub fn whole_copy(&self) -> Result<PathBuf, Failure> {
        self.found.clone().map(|_| self.draft.join(DATABASE))
    }

    /// `None` if it is lost.
    pub fn copied_at(&self) -> Option<LastEvent> {
        self.found.as_ref().ok().copied()
    }

    /// Gives the copy its lasting name, if there was anything to copy.
    pub fn keep(&self) -> Result<Option<PathBuf>> {
        if !self.draft.exists() {
            return Ok(None);
        }
        let moment = Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S%.3f");
        let place = self.draft.with_file_name(moment.to_string());
        file::rename(&self.draft, &place).map(|()| Some(place))
    }
}

impl Drop for OldRegistry {
    fn drop(&mut self) {
        // The next restore removes whatever stays. `replaced` itself goes only if it is empty.
        let _ = file::remove_folder(&self.draft);
        let _ = self.draft.parent().map(std::fs::remove_dir);
    }
}
