//! Proving that the master really accepts this guest.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use devvm_local::{Failure, Result, process};

const PING_LIMIT: Duration = Duration::from_secs(90);

/// The minion's own settings, and then some that make `salt-call` give up where it would wait for
/// ever. They are for the proof alone: the daemon should keep trying.
const INCLUDES: &str =
    "default_include: /etc/salt/minion\ninclude: [/etc/salt/minion.d/*.conf, impatient]\n";
const IMPATIENT: &str = "auth_tries: 1\nauth_timeout: 30\nacceptance_wait_time: 1\n\
    rejected_retry: true\nretry_dns: 0\nenable_fqdns_grains: false\nenable_gpu_grains: false\n";

/// Where `salt-call` is, if Salt is installed. `sudo` often leaves /usr/local/bin off the PATH.
pub fn salt_call() -> Option<PathBuf> {
    let usual = "/usr/bin:/usr/local/bin:/opt/saltstack/salt";
    which::which("salt-call")
        .or_else(|_| which::which_in("salt-call", Some(usual), "/"))
        .ok()
}

/// A real `test.ping`, which signs in to the master with the minion's key.
pub fn ping(salt_call: &std::path::Path) -> Result<()> {
    let settings = tempfile::tempdir()?;
    std::fs::write(settings.path().join("minion"), INCLUDES)?;
    std::fs::write(settings.path().join("impatient"), IMPATIENT)?;
    let mut command = Command::new(salt_call);
    command
        .arg("--config-dir")
        .arg(settings.path())
        .args(["--out=json", "test.ping"]);
    let answered = process::output(&mut command, PING_LIMIT).and_then(|output| {
        match serde_json::from_str::<serde_json::Value>(&output) {
            Ok(answer) if answer["local"] == true => Ok(()),
            _ => Err(Failure::new(format_args!(
                "salt-call printed {:?}",
                output.trim()
            ))),
        }
    });
    answered.map_err(|failure| {
        failure.within("the Salt master did not answer test.ping").hint(
            "check that no file in /etc/salt/minion.d sorts after zz-devvm.conf and overrides it, \
             and that this Salt is not newer than the master's",
        )
    })
}
