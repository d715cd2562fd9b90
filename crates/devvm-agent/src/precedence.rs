//! Keeping our settings in force after the company's states have cleaned minion.d.
//!
//! Such states spare _devvm.conf and delete zz-devvm.conf. Mostly that does no harm, and the file
//! is left deleted. But their own files sort after _devvm.conf, and may override it. Salt reads
//! what /etc/salt/minion includes after all of minion.d, so then we add a line there.

use std::path::Path;

use devvm_local::Result;
use devvm_local::file::{self, Draft};

use crate::effective_settings::EffectiveSettings;
use crate::guest::Guest;
use crate::identity::Enrolled;
use crate::minion_files::{self, WINNING_SETTINGS};
use crate::minion_settings;
use crate::salt_call::SaltCall;

const MAIN_FILE: &str = "etc/salt/minion";
const INCLUDE: &[u8] = b"\ninclude: minion.d/_devvm.conf # Added by devvm-agent.\n";

pub fn was_cleaned(guest: &Guest) -> bool {
    !guest.path(WINNING_SETTINGS).exists()
}

/// Mends what a cleaning has broken. Fails if the minion would still get a wrong setting.
pub fn ensure(
    guest: &Guest,
    enrolled: &Enrolled,
    salt_call: &SaltCall,
) -> Result<EffectiveSettings> {
    let needed = minion_settings::needed(enrolled);
    let resolve = || EffectiveSettings::resolve(salt_call, &needed);
    let mut effective = resolve()?;
    if was_cleaned(guest) && effective.check(&needed).is_err() {
        let main_file = guest.path(MAIN_FILE);
        // YAML allows the key only once.
        if !effective.is_set_in(&main_file, "include") {
            add_include(&main_file)?;
            effective = resolve()?;
        }
        if effective.check(&needed).is_err() {
            remove_include(guest)?;
            minion_files::write(guest, enrolled)?;
            effective = resolve()?;
        }
    }
    effective.check(&needed)?;
    Ok(effective)
}

fn add_include(path: &Path) -> Result<()> {
    let mut text = file::read(path)?.unwrap_or_default();
    text.extend(INCLUDE);
    Draft::in_place_of(path).replace(text)
}

pub fn remove_include(guest: &Guest) -> Result<()> {
    let path = guest.path(MAIN_FILE);
    let mut text = file::read(&path)?.unwrap_or_default();
    let Some(start) = text.windows(INCLUDE.len()).position(|part| part == INCLUDE) else {
        return Ok(());
    };
    let is_at_the_end = start + INCLUDE.len() == text.len();
    let replacement: &[u8] = if is_at_the_end { b"" } else { b"\n" };
    text.splice(start..start + INCLUDE.len(), replacement.iter().copied());
    Draft::in_place_of(&path).replace(text)
}
