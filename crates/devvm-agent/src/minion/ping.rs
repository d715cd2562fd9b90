//! Proving that the master really accepts this guest.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use devvm_local::{Failure, Result};
use serde::Deserialize;
use serde_json::json;

use super::effective_settings::EffectiveSettings;
use super::salt_call::SaltCall;
use crate::identity::Enrolled;
use crate::system::paths;

/// Settings that make `salt-call` give up where it would wait for ever. They are for this ping
/// alone: the daemon should keep trying.
const NO_RETRIES: &str = "auth_tries: 1\nauth_timeout: 30\nacceptance_wait_time: 1\n\
    rejected_retry: true\nretry_dns: 0\nwhitelist_modules: null\n";

/// What questions.py's `prove` answers.
#[derive(Deserialize)]
pub struct Ping {
    passed: bool,
    /// Whether a schedule applies states as soon as the daemon has started.
    pub starts_states: bool,
}

/// A real `test.ping`, which signs in to the master with the minion's key.
pub fn run(
    salt_call: &SaltCall,
    effective: &EffectiveSettings,
    enrolled: &Enrolled,
) -> Result<Ping> {
    let scratch = SaltCall::new_config_dir()?;
    write_settings(scratch.path(), effective)?;
    let failure = match salt_call.ask(scratch.path(), &["devvm.prove", "test.ping"]) {
        Ok(ping @ Ping { passed: true, .. }) => return Ok(ping),
        Ok(_) => Failure::new("test.ping returned false"),
        Err(failure) => failure,
    };
    Err(explain(failure, &effective.salt_version, enrolled))
}

fn write_settings(folder: &Path, effective: &EffectiveSettings) -> Result<()> {
    let main_file = Path::new(paths::MAIN_SETTINGS);
    let mut includes: Vec<_> = effective
        .paths()
        .filter(|path| *path != main_file)
        .collect();
    includes.extend([Path::new("no_retries"), Path::new("our_master")]);
    let config = json!({ "default_include": main_file, "include": includes });
    fs::write(folder.join("minion"), config.to_string())?;
    // Salt joins the lists of all these files, so the box's masters would be called too. A null in
    // between keeps the daemon's list apart from them.
    fs::write(
        folder.join("no_retries"),
        format!("{NO_RETRIES}master: null\n"),
    )?;
    let master = json!({ "master": effective.get("master") });
    fs::write(folder.join("our_master"), master.to_string())?;
    // Salt looks for static grains beside its settings, and the master keeps whatever it is sent.
    Ok(symlink(paths::STATIC_GRAINS, folder.join("grains"))?)
}

/// Whether Salt says here that the master does not accept the minion's key.
pub fn is_refusal(salts_words: &str) -> bool {
    salts_words.contains("public key for this node") || salts_words.contains("rejected")
}

/// By now the minion's settings are known to be ours, and the master's ports to be open.
fn explain(failure: Failure, own_version: &str, enrolled: &Enrolled) -> Failure {
    let shared = enrolled.minion_settings.as_ref();
    let salts_words = failure.to_string().to_lowercase();
    let hint = if is_refusal(&salts_words) {
        "the master does not accept this guest's key; `devvm-agent status` says why".to_owned()
    } else if salts_words.contains("did not finish") {
        "see what `sudo salt-call --log-level=debug test.ping` waits for".to_owned()
    } else if let Some(warning) = enrolled.salt_warning(own_version) {
        warning
    } else if shared.is_none() {
        "devvm was not told the master's settings, so the box must have its `transport` and signing settings".to_owned()
    } else {
        "`sudo salt-call --log-level=debug test.ping` shows more; `devvm-server doctor` compares the minions' settings with the master's".to_owned()
    };
    failure.within("test.ping did not pass").hint(hint)
}
