//! The copy of a backup's registry that is made fit to serve, and then takes the old one's place.

use std::path::PathBuf;

use devvm_local::{Context, Failure, file};
use devvm_protocol::VmId;
use jiff::Timestamp;

use super::OnMaster;
use super::backup::Backup;
use crate::authority::Ca;
use crate::blocking::blocking;
use crate::folder::{DATABASE, Folder, copy_sqlite};
use crate::registry::Result;
use crate::registry::access::{Operator, Proof};
use crate::registry::audit::{Action, Entry};
use crate::registry::lifecycle::lapse_at;
use crate::salt;
use crate::settings::{Database, Settings};
use crate::store::{self, AuthorityRecord, Cause, Merged, PAGE, Store, Writer};

pub struct Draft {
    store: Store,
    folder: PathBuf,
}

impl Draft {
    /// Refuses a backup whose database is damaged.
    pub async fn of(
        backup: &Backup,
        own: &Folder,
        settings: &Settings,
    ) -> devvm_local::Result<Self> {
        file::make_folder(&own.replaced(), 0o700)?;
        let folder = own.replaced().join("draft");
        file::remove_folder(&folder)?;
        copy_sqlite(backup.database(), &folder)?;
        let path = folder.join(DATABASE);
        let open = async {
            let store = Store::open(&Database::Sqlite(path), settings.salt.name.as_str()).await?;
            store.check_is_whole().await.map(|()| store)
        };
        let store = open.await.map_err(|failure| {
            let backup = backup.folder().path().display();
            let failure = failure.within(format_args!("cannot use a copy of the backup {backup}"));
            failure.hint("nothing was changed; try another backup, or a newer devvm-server")
        })?;
        Ok(Self { store, folder })
    }

    /// A backup notes its own time as its master's last heartbeat.
    pub async fn made_at(&self) -> Result<Option<Timestamp>> {
        let masters = self.store.read().await?.masters().await?;
        Ok(masters.iter().map(|master| master.seen_at).max())
    }

    /// `live` is a copy of the registry that is being replaced.
    pub async fn merge(&self, live: PathBuf, settings: &Settings) -> devvm_local::Result<Merged> {
        let own = self.folder.join(DATABASE);
        let now = Timestamp::now();
        let kept_since = now - settings.audit_retention.0;
        let merge = move || store::merge(&own, &live, now, kept_since).map_err(Failure::new);
        let merged = blocking(merge).await;
        merged.context("cannot carry over what has changed since the backup")
    }

    /// Such a VM was most likely removed after the backup. If it stayed active, the server would take
    /// its key for lost, and `vm restore` would put it back.
    pub async fn lapse_what_the_master_lacks(
        &self,
        own: &Folder,
        settings: &Settings,
        operator: &Operator,
    ) -> Result<OnMaster> {
        let (salt, own) = (settings.salt.clone(), own.clone());
        let survey = match blocking(move || salt::open(&salt, &own)?.survey()).await {
            Ok(survey) if survey.is_new => return Ok(OnMaster::IsNew),
            Ok(survey) => survey,
            Err(failure) => return Ok(OnMaster::CannotBeAsked(failure)),
        };
        let mut ids = self.store.read_for_report().await?.active_ids().await?;
        ids.retain(|id| !survey.accepted.contains(id));
        for page in ids.chunks(PAGE) {
            self.lapse(page, operator).await?;
        }
        Ok(OnMaster::Lacks(ids.len()))
    }

    async fn lapse(&self, ids: &[VmId], operator: &Operator) -> Result<()> {
        let reason =
            Cause::KeyDeleted.worded("its key was off the master when a backup was restored");
        let mut writer = self.store.write().await?;
        for id in ids {
            lapse_at(&mut writer, operator.actor(), id, &reason, Timestamp::now()).await?;
        }
        Ok(writer.commit().await?)
    }

    /// Returns the CAs that are in force.
    pub async fn finish(
        &self,
        own: &Folder,
        backup: &Backup,
        operator: &Operator,
    ) -> devvm_local::Result<AuthorityRecord> {
        let in_folder = AuthorityRecord {
            next_pin: Ca::read_next(own)?.map(|next| next.pin()),
            ..AuthorityRecord::settled(Ca::read(own)?.pin())
        };
        let entry = Entry::new(Action::RestoreBackup).detail(backup.folder().path().display());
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
        Ok(store.await?)
    }

    pub async fn put_in_place(self, settings: &Settings) -> devvm_local::Result<()> {
        let target = Store::create(&settings.database, settings.salt.name.as_str()).await?;
        let replaced = self.replace(&target).await;
        target.close().await;
        self.store.close().await;
        replaced?;
        file::remove_folder(&self.folder)
    }

    async fn replace(&self, target: &Store) -> Result<()> {
        let mut writer = target.write().await?;
        writer.delete_everything().await?;
        self.store.snapshot().await?.copy_into(&mut writer).await?;
        Ok(writer.commit().await?)
    }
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
