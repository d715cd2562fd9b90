//! The registry that a restore replaces. A copy of it is kept, whatever state it is in.

use std::path::PathBuf;

use devvm_local::{Failure, Result, file};
use jiff::Timestamp;

use super::copy::{self, Moment};
use crate::settings::{DATABASE, Database, Folder, Settings, copy_sqlite};
use crate::store::{Found, Store};

pub struct Predecessor {
    /// Where the copy is until `keep`.
    draft: PathBuf,
    /// When it was copied, or how it shows that it is lost.
    found: Result<Moment>,
}

impl Predecessor {
    pub async fn copy(folder: &Folder, settings: &Settings) -> Result<Self> {
        let found = Store::find(&settings.database, settings.salt.name.as_str()).await?;
        let mut predecessor = Self {
            draft: folder.replaced().join("draft"),
            found: Ok(Moment::default()),
        };
        file::make_folder(&folder.replaced(), 0o700)?;
        file::remove_folder(&predecessor.draft)?;
        match found {
            Found::Whole(store) => {
                let copied = predecessor.copy_rows(&store, settings).await;
                store.close().await;
                predecessor.found = Ok(copied?);
            }
            Found::Lost(why) => {
                if let Database::Sqlite(path) = &settings.database {
                    copy_sqlite(path, &predecessor.draft)?;
                }
                predecessor.found = Err(why);
            }
        }
        Ok(predecessor)
    }

    async fn copy_rows(&self, store: &Store, settings: &Settings) -> Result<Moment> {
        copy::check_no_other_server_runs(store, settings, Timestamp::now()).await?;
        file::make_folder(&self.draft, 0o700)?;
        let target = Database::Sqlite(self.draft.join(DATABASE));
        copy::copy(store, settings, &target, async |_| Ok(())).await
    }

    /// A SQLite file, or how it shows that the registry is lost.
    pub fn whole_copy(&self) -> Result<PathBuf, Failure> {
        self.found.clone().map(|_| self.draft.join(DATABASE))
    }

    /// `None` if it is lost.
    pub fn copied_at(&self) -> Option<Moment> {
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

impl Drop for Predecessor {
    fn drop(&mut self) {
        // The next restore removes whatever stays. `replaced` itself goes only if it is empty.
        let _ = file::remove_folder(&self.draft);
        let _ = self.draft.parent().map(std::fs::remove_dir);
    }
}
