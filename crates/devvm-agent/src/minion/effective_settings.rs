//! The settings that the minion really gets, once Salt has merged ours with the box's.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use devvm_local::{Context, Failure, Result};
use devvm_protocol::message::version_numbers;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::salt_call::SaltCall;
use super::settings::Settings;
use crate::system::paths;

/// Settings that change a setting of ours without naming it.
const INDIRECT: [&str; 2] = ["default_include", "root_dir"];
const OTHERS_OF_INTEREST: [&str; 11] = [
    "grains",
    "user",
    "include",
    "cachedir",
    "extension_modules",
    "startup_states",
    "random_startup_delay",
    "source_address",
    "source_interface_name",
    "source_publish_port",
    "log_file",
];

#[derive(Serialize, Deserialize)]
pub struct EffectiveSettings {
    pub salt_version: String,
    settings: Map<String, Value>,
    /// In the order in which Salt reads them.
    files: Vec<SettingsFile>,
    /// How long Salt took to answer, which shows how slow this guest is.
    #[serde(default)]
    pub took: Duration,
}

#[derive(Serialize, Deserialize)]
struct SettingsFile {
    path: PathBuf,
    settings: Map<String, Value>,
    error: Option<String>,
}

impl EffectiveSettings {
    /// Asks Salt's own loader. That runs with none of the box's settings, and calls no master.
    pub fn resolve(salt_call: &SaltCall, needed: &Settings) -> Result<Self> {
        let scratch = SaltCall::new_config_dir()?;
        let folder = scratch.path();
        let config = json!({
            "id": "devvm",
            "root_dir": folder,
            "file_roots": {},
            "pillar_roots": {},
        });
        fs::write(folder.join("minion"), config.to_string())?;

        let mut args = vec!["--local", "--skip-grains", "devvm.resolve"];
        args.extend(needed.iter().map(|(name, _)| *name));
        args.extend(INDIRECT);
        args.extend(OTHERS_OF_INTEREST);
        let started = Instant::now();
        let resolved = salt_call.ask(folder, &args);
        let resolved: Self = resolved.context("Salt cannot read the minion's settings")?;
        Ok(Self {
            took: started.elapsed(),
            ..resolved
        })
    }

    /// Null if the setting is not set.
    pub fn get(&self, name: &str) -> &Value {
        self.settings.get(name).unwrap_or(&Value::Null)
    }

    pub fn is_on(&self, name: &str) -> bool {
        !is_off(self.get(name))
    }

    /// The user that the minion runs as, unless that is root.
    pub fn user(&self) -> Option<&str> {
        self.get("user").as_str().filter(|user| *user != "root")
    }

    /// The folders that both the daemon and `salt-call` make when they start.
    pub fn cache_folders(&self) -> Vec<PathBuf> {
        let folder = |name| self.get(name).as_str().map(PathBuf::from);
        let running_jobs = folder("cachedir").map(|cache| cache.join("proc"));
        let folders = [
            folder("cachedir"),
            running_jobs,
            folder("extension_modules"),
        ];
        folders.into_iter().flatten().collect()
    }

    /// Whether a file beyond /etc/salt/minion and minion.d may count, now or once it exists.
    pub fn may_read_other_files(&self) -> bool {
        let sets = |name, usual: &str| self.last_file_with(name, |value| value != usual).is_some();
        sets("include", "minion.d/_devvm.conf") || sets("default_include", "minion.d/*.conf")
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// The value that one file gives a setting.
    pub fn value_in(&self, path: &Path, name: &str) -> Option<&Value> {
        let file = self.files.iter().find(|file| file.path == path)?;
        file.settings.get(name)
    }

    /// Fails with each setting that is not as needed, and the file that is to blame.
    pub fn check(&self, needed: &Settings) -> Result<()> {
        if let Some(error) = self.files.iter().find_map(|file| file.error.as_ref()) {
            let failure = Failure::new("the minion cannot start with its settings").cause(error);
            return Err(failure.hint("mend or remove that file"));
        }
        let version = version_numbers(&self.salt_version);
        for (name, is_used, since) in [
            ("transport", self.get("transport") == "ws", "3007"),
            (
                "symmetric_algorithm",
                self.is_on("symmetric_algorithm"),
                "3008.7",
            ),
        ] {
            if is_used && version < version_numbers(since) {
                let value = self.get(name).as_str().unwrap_or_default();
                let what =
                    format!("this guest's Salt is too old for the master's `{name}: {value}`");
                return Err(Failure::new(what)
                    .cause(format_args!("it is {}", self.salt_version))
                    .hint(format_args!("install Salt {since} or later in the box")));
            }
        }
        let conflicts = self.conflicts(needed);
        if conflicts.is_empty() {
            return Ok(());
        }
        let failure = Failure::new("the box overrides settings that the minion needs");
        Err(conflicts.iter().fold(failure, Failure::cause).hint(
            "take them out, or move them to a file in minion.d that sorts before zz-devvm.conf",
        ))
    }

    fn conflicts(&self, needed: &Settings) -> Vec<String> {
        let ours = Path::new(paths::LASTING_SETTINGS);
        let mut blamed = Vec::new();
        let mut unexplained = Vec::new();
        for (name, wanted) in needed {
            let found = self.get(name);
            if means_the_same(found, wanted) {
                continue;
            }
            match self.last_file_with(name, |value| !means_the_same(value, wanted)) {
                Some((path, value)) if path != ours => blamed.push(format!(
                    "{} has `{name}: {value}`, and devvm needs {wanted}",
                    path.display()
                )),
                _ => unexplained.push(format!("`{name}` is {found}, and devvm needs {wanted}")),
            }
        }
        if !unexplained.is_empty() {
            for name in INDIRECT {
                if let Some((path, value)) = self.last_file_with(name, |_| true) {
                    blamed.push(format!("{} has `{name}: {value}`", path.display()));
                }
            }
        }
        // What is unexplained follows from the rest, as a wrong `id` does from `append_domain`.
        if blamed.is_empty() {
            unexplained
        } else {
            blamed
        }
    }

    fn last_file_with(&self, name: &str, fits: impl Fn(&Value) -> bool) -> Option<(&Path, &Value)> {
        self.files.iter().rev().find_map(|file| {
            let value = file.settings.get(name).filter(|value| fits(value))?;
            Some((file.path.as_path(), value))
        })
    }
}

fn means_the_same(found: &Value, wanted: &Value) -> bool {
    let is_quoted_number = wanted.is_number() && found.as_str() == Some(&wanted.to_string());
    found == wanted || is_quoted_number || (is_off(found) && is_off(wanted))
}

fn is_off(value: &Value) -> bool {
    value.is_null() || value == false || value == "" || value == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(settings: Value, files: Value) -> Result<(), String> {
        let answer = json!({ "salt_version": "3006.30", "settings": settings, "files": files });
        let effective: EffectiveSettings = serde_json::from_value(answer).unwrap();
        let needed = vec![
            ("id", json!("vm")),
            ("append_domain", json!("")),
            ("master_port", json!(4506)),
        ];
        effective
            .check(&needed)
            .map_err(|failure| failure.to_string())
    }

    #[test]
    fn another_spelling_of_a_value_is_no_conflict() {
        let settings = json!({ "id": "vm", "append_domain": null, "master_port": "4506" });
        assert_eq!(check(settings, json!([])), Ok(()));
    }

    #[test]
    fn only_the_cause_is_named_and_with_the_last_file_that_has_it() {
        let settings = json!({ "id": "vm.b", "append_domain": "b", "master_port": 4506 });
        let files = json!([
            { "path": "/a.conf", "settings": { "append_domain": "a" } },
            { "path": "/zzz.conf", "settings": { "append_domain": "b" } },
        ]);
        let why = check(settings, files).unwrap_err();
        assert!(
            why.ends_with(r#"needs: /zzz.conf has `append_domain: "b"`, and devvm needs """#),
            "{why}"
        );
    }

    #[test]
    fn a_setting_that_keeps_our_files_from_being_read_is_named() {
        let files = json!([{ "path": "/minion", "settings": { "default_include": "x/*" } }]);
        let why = check(json!({ "id": "box" }), files).unwrap_err();
        assert!(
            why.contains(r#"/minion has `default_include: "x/*"`"#),
            "{why}"
        );
    }

    #[test]
    fn a_transport_that_this_salt_lacks_is_named() {
        let why = check(json!({ "transport": "ws" }), json!([])).unwrap_err();
        assert!(why.contains("too old") && why.contains("3006.30"), "{why}");
    }
}
