//! A restore: preparing it, and carrying it out.

use std::fs::File;
use std::path::PathBuf;

use devvm_local::{Context, Failure, Result, file};
use jiff::Timestamp;

use super::files::FilesToRestore;
use super::folder::Backup;
use super::new_registry::{NewRegistry, OnMaster};
use super::old_registry::OldRegistry;
use crate::model::Operator;
use crate::settings::{Folder, RegistryLock, Settings, edit, reloads};
use crate::store::{AuthorityRecord, Merged};

/// A restore that is ready. Dropped, it leaves nothing behind.
pub struct Restore {
    pub plan: RestorePlan,
    new_registry: NewRegistry,
    files: FilesToRestore,
    old_registry: OldRegistry,
    _locks: (File, RegistryLock),
}

/// What a restore will come to.
pub struct RestorePlan {
    pub made_at: Option<Timestamp>,
    /// Whether the folder's own server.toml stays, and its own CA.
    pub keeps_settings: bool,
    pub keeps_ca: bool,
    /// The CAs that will be in force.
    pub authority: AuthorityRecord,
    /// What the registry knows of the time after the backup, or how it shows that it is lost.
    pub since: std::result::Result<Merged, Failure>,
    /// Absent if the registry knows all that the master could tell.
    pub master: Option<OnMaster>,
}

pub async fn prepare(folder: &Folder, backup: Folder) -> Result<Restore> {
    let backup = Backup::open(backup, folder)?;
    file::make_folder(folder.path(), 0o700)?;
    let registry_lock = folder.share_registry()?;
    let serving_lock = folder.take_from_servers()?;
    registry_lock.exclude_others()?;

    let settings = settings_that_name_the_registry(folder, &backup)?;
    let old_registry = OldRegistry::copy(folder, &settings)
        .await
        .context("cannot read the registry that is to be replaced, so nothing was changed")?;
    let work = async {
        let new_registry = NewRegistry::of(&backup, folder, &settings).await?;
        let made_at = new_registry.made_at().await?;
        let since = match old_registry.whole_copy() {
            Ok(copy) => Ok(new_registry.merge(copy, &settings).await?),
            Err(why) => Err(why),
        };
        let merged = since.as_ref().ok();
        let has_later_ca_step = merged.is_some_and(|it| it.backup_has_later_ca_step);
        let files = FilesToRestore::choose(backup, folder, made_at, has_later_ca_step)?;

        let operator = Operator::at_the_command_line();
        let mut master = None;
        if merged.is_none_or(|it| it.backup_is_ahead) {
            let settings = files.settings()?;
            let compare = new_registry.compare_with_master(folder, settings, &operator);
            master = Some(compare.await?);
        }
        let plan = RestorePlan {
            made_at,
            keeps_settings: files.keeps_settings(),
            keeps_ca: files.keeps_ca(),
            authority: new_registry.finish(&files, &operator).await?,
            since,
            master,
        };
        Result::<_>::Ok((plan, new_registry, files))
    };
    let (plan, new_registry, files) = work.await.context("nothing was changed")?;
    Ok(Restore {
        plan,
        new_registry,
        files,
        old_registry,
        _locks: (serving_lock, registry_lock),
    })
}

impl Restore {
    /// Returns the folder that has what was in the database before, if anything was.
    pub async fn carry_out(&self) -> Result<Option<PathBuf>> {
        let work = async {
            self.files.put_back()?;
            let kept = self.old_registry.keep()?;
            self.new_registry.replace(&self.old_registry).await?;
            Result::<_>::Ok(kept)
        };
        work.await.context("the restore did not end; run it again")
    }
}

/// Without a server.toml of the folder's own, the registry is looked for where a backup has it.
fn settings_that_name_the_registry(folder: &Folder, backup: &Backup) -> Result<Settings> {
    if folder.settings().try_exists()? {
        return Settings::load(folder);
    }
    if let Some(database) = reloads::last_unusual_database(folder)? {
        return Err(Failure::new(format_args!(
            "this folder has no server.toml, and its server last used the database {database}"
        ))
        .hint("put server.toml back; or copy the backup's here, and set `database` in it"));
    }
    Settings::from_text(&edit::read(backup.folder())?, folder)
}
