//! Keeping our settings in force after the company's states have cleaned minion.d.
//!
//! Such states spare _devvm.conf and delete zz-devvm.conf. Mostly that does no harm, and the file
//! is left deleted. But their own files sort after _devvm.conf, and may override it. Salt reads
//! what /etc/salt/minion includes after all of minion.d, so then we add a line there.

use std::fs;
use std::path::Path;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use serde_json::json;

use super::effective_settings::EffectiveSettings;
use super::salt_call::SaltCall;
use super::{checked_settings, files, grains, settings};
use crate::identity::Enrolled;
use crate::system::{Guest, paths};

const INCLUDE: &[u8] = b"\ninclude: minion.d/_devvm.conf # Added by devvm-agent.\n";

fn was_cleaned(guest: &Guest) -> bool {
    !guest.path(paths::WINNING_SETTINGS).exists()
}

/// Whether what others do to the settings may call for `ensure`.
pub fn needs_watching(guest: &Guest, enrolled: &Enrolled) -> bool {
    was_cleaned(guest) || enrolled.has_chosen_grains()
}

/// Whether any settings may have `user`. This quick look spares most starts of the minion the
/// second that Salt takes to tell.
pub fn may_name_a_user(guest: &Guest) -> bool {
    let entries = guest.path(paths::SETTINGS_FOLDER).read_dir();
    let others = entries.into_iter().flatten().flatten();
    let mut candidates = others
        .map(|entry| entry.path())
        .chain([guest.path(paths::MAIN_SETTINGS)]);
    let names_one = |line: &str| !line.trim_start().starts_with('#') && line.contains("user:");
    candidates.any(|path| fs::read_to_string(path).is_ok_and(|text| text.lines().any(names_one)))
}

/// Settings with which the minion can work.
pub struct CheckedSettings {
    pub effective: EffectiveSettings,
    pub was_mended: bool,
    pub has_new_grains: bool,
}

/// Mends the minion's settings where that is possible. Fails if the minion would still get a wrong
/// setting.
pub fn ensure(guest: &Guest, enrolled: &Enrolled, salt_call: &SaltCall) -> Result<CheckedSettings> {
    let needed = settings::needed(enrolled);
    let resolve = || checked_settings::get(guest, salt_call, &needed);
    let is_wrong = |effective: &EffectiveSettings| effective.check(&needed).is_err();
    let mut effective = resolve()?;
    let was_wrong = is_wrong(&effective);
    // YAML allows a key only once, and somebody may have added an `include` after ours.
    if was_wrong && remove_include(guest)? {
        effective = resolve()?;
    }
    if is_wrong(&effective) && (was_cleaned(guest) || has_merged_masters(&effective, enrolled)) {
        let main_file = guest.path(paths::MAIN_SETTINGS);
        if effective.value_in(&main_file, "include").is_none() {
            add_include(&main_file)?;
            effective = resolve()?;
        }
        if is_wrong(&effective) {
            remove_include(guest)?;
            files::write(guest, enrolled)?;
            effective = resolve()?;
        }
    }
    effective.check(&needed)?;
    let has_new_grains = grains::keep(guest, enrolled, &effective)?;
    if let Some(user) = effective.user() {
        files::give_to_minion_user(guest, user)?;
    }
    Ok(CheckedSettings {
        effective,
        was_mended: was_wrong,
        has_new_grains,
    })
}

/// Within minion.d Salt joins lists, so there our list of masters cannot replace the box's.
fn has_merged_masters(effective: &EffectiveSettings, enrolled: &Enrolled) -> bool {
    let ours = &enrolled.master.addresses;
    let found = effective.get("master");
    ours.len() > 1 && found.is_array() && *found != json!(ours)
}

fn add_include(path: &Path) -> Result<()> {
    let mut text = file::read(path)?.unwrap_or_default();
    text.extend(INCLUDE);
    Draft::in_place_of(path).replace(text)
}

/// Returns whether the line was there.
pub fn remove_include(guest: &Guest) -> Result<bool> {
    let path = guest.path(paths::MAIN_SETTINGS);
    let mut text = file::read(&path)?.unwrap_or_default();
    let Some(start) = text.windows(INCLUDE.len()).position(|part| part == INCLUDE) else {
        return Ok(false);
    };
    text.drain(start..start + INCLUDE.len());
    let has_joined_two_lines = (1..text.len()).contains(&start) && text[start - 1] != b'\n';
    if has_joined_two_lines {
        text.insert(start, b'\n');
    }
    Draft::in_place_of(&path).replace(text)?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_line_comes_out_without_a_trace() {
        for (before, later, wanted) in [
            ("", "", ""),
            ("a: 1", "", "a: 1"),
            ("a: 1", "b: 2\n", "a: 1\nb: 2\n"),
            ("a: 1\n", "b: 2\n", "a: 1\nb: 2\n"),
        ] {
            let root = tempfile::tempdir().unwrap();
            let guest = Guest::new(Some(root.path().to_owned())).unwrap();
            let path = guest.path(paths::MAIN_SETTINGS);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(
                &path,
                [before.as_bytes(), INCLUDE, later.as_bytes()].concat(),
            )
            .unwrap();
            assert!(remove_include(&guest).unwrap());
            assert_eq!(fs::read_to_string(&path).unwrap(), wanted);
        }
    }
}
