//! The copy of a backup's registry that is made fit to serve, and then takes the old one's place.

use std::path::{Path, PathBuf};

use devvm_local::{Context, Failure, file};
use devvm_protocol::VmId;
use jiff::Timestamp;

use super::files::FilesToRestore;
use super::folder::Backup;
use super::old_registry::OldRegistry;
use crate::audit::{Action, AuditEntry};
use crate::blocking::blocking;
use crate::model::{Cause, Operator, Refusal, Result};
use crate::salt;
use crate::settings::{DATABASE, Database, Folder, RESTORING, Settings, copy_sqlite, sqlite_files};
use crate::store::{self, AuthorityRecord, MasterKeys, Merged, Store, Writer};
use crate::vms::lapse_at;

/// In one transaction, whose journal is in memory.
const LAPSES_AT_ONCE: usize = 100;

/// Of the master's keys that have no record, a warning names this many.
pub const MOST_NAMED: usize = 20;

/// What the master's keys tell of the time after the backup.
pub enum OnMaster {
    Compared {
        /// The VMs that the backup has active, and whose keys are gone. They lapse.
        lacks: usize,
        /// The keys that it has no record of, and the first few of them.
        unknown: (usize, Vec<VmId>),
    },
    IsNew,
    CannotBeAsked(Failure),
}

pub struct NewRegistry {
    store: Store,
    place: Place,
    /// The server's database.
    target: Database,
    master: String,
}

/// The new registry's folder, which goes when this is dropped.
struct Place(PathBuf);

impl Drop for Place {
    fn drop(&mut self) {
        // The next restore removes whatever stays.
        let _ = file::remove_folder(&self.0);
    }
}

impl NewRegistry {
    /// Refuses a backup whose database is damaged.
    pub async fn of(
        backup: &Backup,
        own: &Folder,
        settings: &Settings,
    ) -> devvm_local::Result<Self> {
        let mut target = settings.database.clone();
        let place = Place(match &mut target {
            // On the disk of the file that it is to replace.
            Database::Sqlite(path) => {
                *path = file::if_present(path.canonicalize())?.unwrap_or(path.clone());
                path.with_file_name(RESTORING)
            }
            Database::Postgres(_) => own.path().join(RESTORING),
        });
        file::remove_folder(&place.0)?;
        copy_sqlite(backup.database(), &place.0)?;
        let master = settings.salt.name.as_str().to_owned();
        let open = async {
            let store = Store::open(&Database::Sqlite(place.0.join(DATABASE)), &master).await?;
            store.check_is_whole().await.map(|()| store)
        };
        let store = open.await.map_err(|failure| {
            let backup = backup.folder().path().display();
            let failure = failure.within(format_args!("cannot use a copy of the backup {backup}"));
            failure.hint("if the disk has room, try another backup, or a newer devvm-server")
        })?;
        Ok(Self {
            store,
            place,
            target,
            master,
        })
    }

    fn path(&self) -> PathBuf {
        self.place.0.join(DATABASE)
    }

    /// A backup notes its own time as its master's last heartbeat.
    pub async fn made_at(&self) -> Result<Option<Timestamp>> {
        let masters = self.store.read().await?.masters().await?;
        Ok(masters.iter().map(|master| master.seen_at).max())
    }

    /// `live` is a copy of the registry that is being replaced.
    pub async fn merge(&self, live: PathBuf, settings: &Settings) -> devvm_local::Result<Merged> {
        let own = self.path();
        let now = Timestamp::now();
        let kept_since = now - settings.audit_retention.0;
        let merge = move || store::merge(&own, &live, now, kept_since).map_err(failure);
        let merged = blocking(merge).await;
        merged.context("cannot carry over what has changed since the backup")
    }

    /// A VM whose key the master lacks was most likely removed after the backup. If it stayed active, the
    /// server would take its key for lost, and `vm restore` would put it back. So it lapses.
    pub async fn compare_with_master(
        &self,
        own: &Folder,
        settings: Settings,
        operator: &Operator,
    ) -> devvm_local::Result<OnMaster> {
        let (path, own) = (self.path(), own.clone());
        let mut found = blocking(move || list_keys(&path, &own, &settings)).await?;
        if let OnMaster::Compared { lacks, .. } = &mut found {
            *lacks = self.lapse_what_the_master_lacks(operator).await?;
        }
        let path = self.path();
        blocking(move || MasterKeys::forget(&path).map_err(failure)).await?;
        Ok(found)
    }

    async fn lapse_what_the_master_lacks(&self, operator: &Operator) -> Result<usize> {
        let reason =
            Cause::KeyDeleted.worded("its key was off the master when a backup was restored");
        let (mut lapsed, mut last): (_, Option<VmId>) = (0, None);
        loop {
            let mut writer = self.store.write().await?;
            let mut ids = writer.off_master(last.as_ref(), LAPSES_AT_ONCE).await?;
            if ids.is_empty() {
                return Ok(lapsed);
            }
            for id in &ids {
                lapse_at(&mut writer, operator.actor(), id, &reason, Timestamp::now()).await?;
            }
            writer.commit().await?;
            lapsed += ids.len();
            last = ids.pop();
        }
    }

    /// Returns the CAs that will be in force.
    pub async fn finish(
        &self,
        files: &FilesToRestore,
        operator: &Operator,
    ) -> devvm_local::Result<AuthorityRecord> {
        let in_folder = files.authority()?;
        let backup = files.backup().folder().path();
        let entry = AuditEntry::new(Action::RestoreBackup).detail(backup.display());
        let store = async {
            let mut writer = self.store.write().await?;
            let authority = follow_folder(&mut writer, in_folder).await?;
            writer.delete_what_is_short_lived().await?;
            writer.forget_locations().await?;
            entry
                .record(&mut writer, operator.actor(), Timestamp::now())
                .await?;
            writer.commit().await?;
            Result::<_>::Ok(authority)
        };
        let authority = store.await?;
        let path = self.path();
        blocking(move || store::empty_the_log(&path).map_err(failure)).await?;
        Ok(authority)
    }

    pub async fn replace(&self, old_registry: &OldRegistry) -> devvm_local::Result<()> {
        let Database::Sqlite(path) = self.target.clone() else {
            let target = Store::create(&self.target, &self.master).await?;
            let replaced = self.replace_rows(&target, old_registry).await;
            target.close().await;
            return Ok(replaced?);
        };
        self.store.close().await;
        let (own, is_whole) = (self.path(), old_registry.copied_at().is_some());
        blocking(move || {
            if is_whole {
                store::empty_the_log(&path).map_err(failure)?;
            }
            // SQLite would take the old log for the new file's. A damaged file goes before its log, since
            // without that it might seem whole.
            let old = sqlite_files(&path);
            (old[usize::from(is_whole)..].iter()).try_for_each(|path| file::remove(path))?;
            file::rename(&own, &path)
        })
        .await
    }

    async fn replace_rows(&self, target: &Store, old_registry: &OldRegistry) -> Result<()> {
        let mut writer = target.write().await?;
        let copied_at = old_registry.copied_at().unwrap_or_default();
        copied_at.check_is_latest(&mut writer).await?;
        writer.delete_everything().await?;
        self.store.snapshot().await?.copy_into(&mut writer).await?;
        Ok(writer.commit().await?)
    }
}

/// Leaves `MasterKeys` in the new registry. This blocks.
fn list_keys(registry: &Path, own: &Folder, settings: &Settings) -> devvm_local::Result<OnMaster> {
    let keys = MasterKeys::begin(registry).map_err(failure)?;
    // A failure of the new registry must not pass for one of the master.
    let mut stored = Ok(());
    let mut store = |id| {
        stored = stored.clone().and_then(|()| keys.add(&id));
        Ok(())
    };
    let is_new = salt::open(&settings.salt, own).and_then(|it| it.visit_accepted(&mut store));
    stored.map_err(failure)?;
    let prefixes = Vec::from_iter(settings.groups.values().map(|it| it.prefix.clone()));
    let found = match is_new {
        Err(why) => OnMaster::CannotBeAsked(why),
        Ok(true) => OnMaster::IsNew,
        Ok(false) => OnMaster::Compared {
            lacks: 0,
            unknown: (keys.without_record(&prefixes, MOST_NAMED)).map_err(failure)?,
        },
    };
    keys.finish().map_err(failure)?;
    Ok(found)
}

fn failure(error: store::Error) -> Failure {
    Refusal::from(error).into()
}

/// The folder's CAs are the ones that clients know, whatever the backup says.
async fn follow_folder(writer: &mut Writer, in_folder: AuthorityRecord) -> Result<AuthorityRecord> {
    match writer.authority().await? {
        Some(stored) if (stored.pin, stored.next_pin) == (in_folder.pin, in_folder.next_pin) => {
            return Ok(stored);
        }
        None if in_folder.next_pin.is_none() => {}
        _ => {
            writer.save_authority(&in_folder).await?;
            writer.forget_readiness().await?;
        }
    }
    Ok(in_folder)
}
