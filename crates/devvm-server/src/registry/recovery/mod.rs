//! Putting a backup in the registry's place.
//!
//! All the work is done on a copy of the backup, the draft. One transaction then puts the draft in
//! the server's database, so a restore that is killed can simply be run again.

mod backup;
mod draft;
mod predecessor;

use std::path::PathBuf;

use devvm_local::{Failure, Result};
use jiff::Timestamp;

use self::backup::Backup;
use self::draft::Draft;
use self::predecessor::Predecessor;
use super::access::Operator;
use crate::folder::Folder;
use crate::settings::Settings;
use crate::store::{AuthorityRecord, Merged};

pub struct Restored {
    pub made_at: Option<Timestamp>,
    /// Whether the folder had a server.toml, which then stays.
    pub kept_settings: bool,
    /// Whether it had a CA, which stays too.
    pub kept_ca: bool,
    /// The CAs that are in force now.
    pub authority: AuthorityRecord,
    /// The folder that has what was in the database before, if anything was.
    pub replaced: Option<PathBuf>,
    pub since: SinceBackup,
}

/// What is known of the time after the backup.
pub enum SinceBackup {
    Known(Merged),
    /// The registry that was replaced could not be read.
    Unknown {
        why: Failure,
        master: OnMaster,
    },
}

/// What the master's keys have told in that case.
pub enum OnMaster {
    /// It lacks the keys of this many VMs that the backup has active. They have lapsed.
    Lacks(usize),
    IsNew,
    CannotBeAsked(Failure),
}

pub async fn restore(folder: &Folder, backup: Folder) -> Result<Restored> {
    let operator = Operator::at_the_command_line();
    let backup = Backup::open(backup, folder)?;
    devvm_local::file::make_folder(folder.path(), 0o700)?;
    devvm_local::file::make_folder(&folder.locks(), 0o755)?;
    let _serving = folder.take_from_servers()?;

    let kept_ca = folder.ca_certificate().exists() || folder.ca_key().exists();
    let kept_settings = folder.settings().exists();
    let settings = Settings::load(if kept_settings {
        folder
    } else {
        backup.folder()
    })?;
    let draft = Draft::of(&backup, folder, &settings).await?;
    let made_at = draft.made_at().await?;
    backup.put_back_missing_files(folder)?;

    let settings = Settings::load(folder)?;
    let predecessor = Predecessor::set_aside(folder, &settings, &operator).await?;
    let since = match predecessor.copy {
        Ok(copy) => SinceBackup::Known(draft.merge(copy, &settings).await?),
        Err(why) => {
            let master = draft
                .lapse_what_the_master_lacks(folder, &settings, &operator)
                .await?;
            SinceBackup::Unknown { why, master }
        }
    };
    let authority = draft.finish(folder, &backup, &operator).await?;
    draft.put_in_place(&settings).await?;
    Ok(Restored {
        made_at,
        kept_settings,
        kept_ca,
        authority,
        replaced: predecessor.place,
        since,
    })
}
