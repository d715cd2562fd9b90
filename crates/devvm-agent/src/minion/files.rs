//! The minion's settings and keys. What a box brought along is set aside, not lost.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Result, process, terminal};
use devvm_protocol::{Digest, PrivateKey};

use super::effective_settings::EffectiveSettings;
use super::settings;
use crate::identity::Enrolled;
use crate::system::Guest;
use crate::system::paths::{
    self, LASTING_SETTINGS, MASTER_KEY, MINION_ID, PKI_DIR, PRIVATE_KEY, PUBLIC_KEY, SIGNING_KEY,
    WINNING_SETTINGS,
};

/// A file that the agent writes, with the contents that it should have.
struct ManagedFile {
    name: &'static str,
    contents: String,
}

impl ManagedFile {
    fn is_settings(&self) -> bool {
        [LASTING_SETTINGS, WINNING_SETTINGS].contains(&self.name)
    }

    /// Whether the minion may be misled by what is in the file. Mending any other difference would
    /// only start a fight with the state that made it.
    fn is_stale(&self, guest: &Guest) -> Result<bool> {
        Ok(match (self.name, file::read(&guest.path(self.name))?) {
            (MINION_ID, _) | (WINNING_SETTINGS, None) => false,
            (_, None) => true,
            (_, Some(found)) => found.trim_ascii() != self.contents.trim().as_bytes(),
        })
    }
}

fn wanted(enrolled: &Enrolled) -> Vec<ManagedFile> {
    let identity = &enrolled.identity;
    let settings = settings::text(enrolled);
    let with_grains = settings::text_with_grains(enrolled);
    let mut files = vec![
        (PRIVATE_KEY, identity.key.expose()),
        // The minion does not derive its public key, and hangs without it.
        (PUBLIC_KEY, identity.key.public().as_str()),
        (MINION_ID, identity.id.as_str()),
    ];
    if let Some(key) = &enrolled.master.public_key {
        files.push((MASTER_KEY, key.as_str()));
    }
    if let Some(shared) = &enrolled.minion_settings
        && let Some(key) = &shared.signing_key
    {
        files.push((SIGNING_KEY, key.as_str()));
    }
    // The file that must not be missing comes last, so that a retry writes all that is left.
    files.push((WINNING_SETTINGS, &with_grains));
    files.push((LASTING_SETTINGS, &settings));
    let to_wanted = |(name, contents): (&'static str, &str)| ManagedFile {
        name,
        contents: contents.to_owned(),
    };
    files.into_iter().map(to_wanted).collect()
}

pub fn digests(enrolled: &Enrolled) -> Vec<Digest> {
    let files = wanted(enrolled).into_iter();
    files.map(|file| Digest::of(file.contents)).collect()
}

/// The first file that is not as it should be.
pub fn first_stale(guest: &Guest, enrolled: &Enrolled) -> Result<Option<PathBuf>> {
    first_stale_of(guest, wanted(enrolled))
}

/// Like `first_stale`, but for `status`. A stored guest may lack `_devvm.conf` and have only
/// zz-devvm.conf, with fewer settings. Its minion works, and the next renewal writes both.
pub fn first_damaged(guest: &Guest, enrolled: &Enrolled) -> Result<Option<PathBuf>> {
    let mut files = wanted(enrolled);
    if !guest.path(LASTING_SETTINGS).exists() && guest.path(WINNING_SETTINGS).exists() {
        files.retain(|file| !file.is_settings());
    }
    first_stale_of(guest, files)
}

fn first_stale_of(guest: &Guest, files: Vec<ManagedFile>) -> Result<Option<PathBuf>> {
    for file in files {
        if file.is_stale(guest)? {
            return Ok(Some(guest.path(file.name)));
        }
    }
    Ok(None)
}

pub fn write(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    file::make_folder(&guest.path(PKI_DIR), 0o700)?;
    file::make_folder(&guest.path(paths::SETTINGS_FOLDER), 0o755)?;
    for wanted in wanted(enrolled) {
        let path = guest.path(wanted.name);
        let is_private_key = wanted.name == PRIVATE_KEY;
        match file::read(&path)? {
            Some(found) if found == wanted.contents.as_bytes() => continue,
            Some(found) if wanted.is_settings() || says_the_same(&found, &wanted.contents) => {}
            found => {
                if found.is_some_and(|found| !enrolled.superseded.contains(&Digest::of(found))) {
                    set_aside(&path)?;
                }
                // We have no key of the master to write. The one in the guest came with another
                // identity, and may be another master's.
                if is_private_key
                    && enrolled.master.public_key.is_none()
                    && guest.path(MASTER_KEY).exists()
                {
                    set_aside(&guest.path(MASTER_KEY))?;
                }
            }
        }
        let mode = if is_private_key { 0o400 } else { file::PUBLIC };
        Draft::new(&path, mode).replace(wanted.contents)?;
    }
    Ok(())
}

/// Gives the minion's folders to its user, where that is not root. Salt gives that user the key
/// folder but not the keys, and the log but not its folder. Without that folder the daemon
/// connects, and every job dies. The hooks must be installed.
pub fn give_to_minion_user(guest: &Guest, user: &str) -> Result<()> {
    let logs = guest.path(paths::SALT_LOGS);
    file::make_folder(&logs, 0o750)?;
    give_to(
        user,
        &[guest.path(PKI_DIR), logs, guest.path(paths::HOOK_RESULTS)],
    )
}

/// The daemon and `salt-call` start together, and one of them exits if both make the same folder.
pub fn make_cache_folders(effective: &EffectiveSettings) -> Result<()> {
    let mut missing = effective.cache_folders();
    missing.retain(|folder| !folder.exists());
    for folder in &missing {
        file::make_folder(folder, 0o755)?;
    }
    match effective.user() {
        Some(user) if !missing.is_empty() => give_to(user, &missing),
        _ => Ok(()),
    }
}

pub fn give_to(user: &str, folders: &[PathBuf]) -> Result<()> {
    let mut chown = Command::new("chown");
    chown.args(["-R", "--", user]).args(folders);
    let done = process::output(&mut chown, Duration::from_secs(60));
    done.map(drop).context(format_args!(
        "cannot give the minion's files to its `user: {user}`"
    ))
}

/// Removes our files, and puts back what the box had.
pub fn remove(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    for wanted in wanted(enrolled) {
        let path = guest.path(wanted.name);
        let is_ours = |found: Vec<u8>| {
            wanted.is_settings()
                || says_the_same(&found, &wanted.contents)
                || enrolled.superseded.contains(&Digest::of(found))
        };
        if file::read(&path)?.is_none_or(is_ours) {
            file::remove(&path)?;
            if aside(&path, 1).exists() {
                file::rename(&aside(&path, 1), &path)?;
            }
        }
    }
    Ok(())
}

/// Whether a file differs only in its form, as a key that we inherited may. Such a file is
/// overwritten, because setting it aside would leave a second copy of the private key.
fn says_the_same(found: &[u8], wanted: &str) -> bool {
    let found = String::from_utf8_lossy(found);
    found.trim() == wanted.trim()
        || found
            .parse::<PrivateKey>()
            .is_ok_and(|key| key.expose() == wanted)
}

fn set_aside(path: &Path) -> Result<()> {
    let spare = (1..)
        .map(|n| aside(path, n))
        .find(|spare| !spare.exists())
        .expect("some number is free");
    file::rename(path, &spare)?;
    terminal::note(format_args!(
        "Set the earlier file aside as {}.",
        spare.display()
    ));
    Ok(())
}

fn aside(path: &Path, number: u32) -> PathBuf {
    match number {
        1 => path.with_added_extension("before-devvm"),
        _ => path.with_added_extension(format!("before-devvm.{number}")),
    }
}
