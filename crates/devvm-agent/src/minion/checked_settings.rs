//! Keeping Salt's answer on the minion's settings. Salt takes most of a second to give it, which
//! would be most of the time of a join that has nothing to do.

use std::path::PathBuf;

use devvm_local::Result;
use devvm_local::record::Record;
use devvm_protocol::Digest;
use serde::{Deserialize, Serialize};

use super::effective_settings::EffectiveSettings;
use super::salt_call::SaltCall;
use super::settings::Settings;
use crate::system::{Guest, paths};

/// The daemon writes this file in minion.d at each start. It holds only `schedule`.
const SCHEDULE: &str = "_schedule.conf";

#[derive(Serialize, Deserialize)]
struct StoredAnswer {
    /// Of all that the answer depends on.
    inputs: Digest,
    effective: EffectiveSettings,
}

impl Record for StoredAnswer {
    const VERSION: u32 = 1;
}

/// Asks Salt, unless nothing has changed since its last answer.
pub fn get(guest: &Guest, salt_call: &SaltCall, needed: &Settings) -> Result<EffectiveSettings> {
    let inputs = inputs(guest, salt_call, needed);
    let last_started = std::fs::read_to_string(guest.path(paths::SALT_VERSION)).ok();
    if let Some(StoredAnswer { effective, .. }) = load(guest).filter(|it| it.inputs == inputs)
        && last_started.is_none_or(|version| version == effective.salt_version)
        && !effective.may_read_other_files()
    {
        return Ok(effective);
    }
    let effective = EffectiveSettings::resolve(salt_call, needed)?;
    let checked = StoredAnswer { inputs, effective };
    // If this cannot be written, Salt is asked again the next time.
    let _ = checked.save(&guest.path(paths::CHECKED_SETTINGS));
    Ok(checked.effective)
}

/// The minion's `cachedir` when Salt was last asked, or else Salt's default.
pub fn cachedir(guest: &Guest) -> PathBuf {
    let own = load(guest).and_then(|it| it.effective.get("cachedir").as_str().map(PathBuf::from));
    own.unwrap_or_else(|| guest.path(paths::MINION_CACHE))
}

fn load(guest: &Guest) -> Option<StoredAnswer> {
    StoredAnswer::load(&guest.path(paths::CHECKED_SETTINGS)).ok()?
}

fn inputs(guest: &Guest, salt_call: &SaltCall, needed: &Settings) -> Digest {
    let entries = guest.path(paths::SETTINGS_FOLDER).read_dir();
    let mut files: Vec<_> = (entries.into_iter().flatten().flatten())
        .map(|entry| entry.path())
        .filter(|path| !path.ends_with(SCHEDULE))
        .chain([guest.path(paths::MAIN_SETTINGS)])
        .map(|path| (std::fs::read(&path).ok().map(Digest::of), path))
        .collect();
    files.sort_by(|(_, a), (_, b)| a.cmp(b));
    let installed_at = salt_call
        .path()
        .metadata()
        .and_then(|it| it.modified())
        .ok();
    let version = env!("CARGO_PKG_VERSION");
    Digest::of(format!(
        "{:?}",
        (files, needed, salt_call.path(), installed_at, version)
    ))
}
