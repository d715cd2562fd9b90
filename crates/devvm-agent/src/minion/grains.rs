//! Keeping the grains that a developer has chosen in force, and the box's own beside them.
//!
//! The chosen grains are in zz-devvm.conf, which is not enough, for two reasons. States that clean
//! minion.d delete that file. And any `grains` in minion.d hide all those of /etc/salt/minion. So a
//! file that such states spare has both.

use std::path::Path;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use serde_json::{Map, Value, json};

use super::effective_settings::EffectiveSettings;
use super::yaml;
use crate::identity::Enrolled;
use crate::system::Guest;
use crate::system::paths::{GRAINS_SETTINGS, MAIN_SETTINGS, WINNING_SETTINGS};

/// Writes the file, or removes it if no grain is chosen. Returns whether that changed anything.
pub fn keep(guest: &Guest, enrolled: &Enrolled, effective: &EffectiveSettings) -> Result<bool> {
    let path = guest.path(GRAINS_SETTINGS);
    let wanted = enrolled.has_chosen_grains().then(|| {
        let mut grains = hidden_by_ours(guest, effective).unwrap_or_default();
        for (name, value) in &enrolled.choices.grains {
            grains.insert(name.clone(), json!(value));
        }
        yaml::settings_file([("grains", Value::Object(grains))]).into_bytes()
    });
    if file::read(&path)? == wanted {
        return Ok(false);
    }
    match wanted {
        Some(text) => Draft::new(&path, file::PUBLIC).replace(text)?,
        None => remove(guest)?,
    }
    Ok(true)
}

pub fn remove(guest: &Guest) -> Result<()> {
    file::remove(&guest.path(GRAINS_SETTINGS))
}

fn hidden_by_ours(guest: &Guest, effective: &EffectiveSettings) -> Option<Map<String, Value>> {
    let known = [MAIN_SETTINGS, GRAINS_SETTINGS, WINNING_SETTINGS].map(|name| guest.path(name));
    let has_others = |path: &Path| {
        !known.iter().any(|it| it == path) && effective.value_in(path, "grains").is_some()
    };
    // The box itself has hidden the grains of /etc/salt/minion then.
    if effective.paths().any(has_others) {
        return None;
    }
    let grains = effective.value_in(&guest.path(MAIN_SETTINGS), "grains")?;
    grains.as_object().cloned()
}
