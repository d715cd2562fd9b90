//! Starting and stopping the minion, under systemd, OpenRC or a classic init.

use std::path::Path;
use std::process::Command;

use devvm_local::{Context, Failure, Result, process, terminal};

use crate::system::paths;
use crate::system::systemd::{SERVICE_TIMEOUT, has_systemd, systemctl};

const NAME: &str = "salt-minion";

/// For each init without units: its tool, and the arguments that turn a service on and off at boot.
const BOOT_TOOLS: [(&str, [&str; 3], [&str; 3]); 3] = [
    (
        "rc-update",
        ["add", NAME, "default"],
        ["del", NAME, "default"],
    ),
    (
        "update-rc.d",
        ["-f", NAME, "defaults"],
        ["-f", NAME, "remove"],
    ),
    (
        "chkconfig",
        ["--level=2345", NAME, "on"],
        ["--level=2345", NAME, "off"],
    ),
];

#[derive(Clone, Copy)]
pub enum MinionService {
    Unit,
    Script,
}

impl MinionService {
    pub fn find() -> Option<Self> {
        if has_systemd() && load_state().is_some_and(|state| state != "not-found") {
            return Some(Self::Unit);
        }
        Path::new(paths::MINION_INIT_SCRIPT)
            .exists()
            .then_some(Self::Script)
    }

    /// Only systemd can tell.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Unit) && systemctl(&["is-active", NAME]).is_ok()
    }

    pub fn enable(self) -> Result<()> {
        match self {
            Self::Unit => systemctl(&["enable", NAME])
                .map(drop)
                .context("cannot enable the minion"),
            Self::Script => {
                if let Err(failure) = set_script_at_boot(true) {
                    failure
                        .within("the minion may not start at the next boot")
                        .hint("have this guest's init start salt-minion")
                        .warn();
                }
                Ok(())
            }
        }
    }

    pub fn restart(self) -> Result<()> {
        let restarted = self.control("restart").or_else(|failure| match self {
            // systemd refuses to start a unit that has hit its start limit.
            Self::Unit => systemctl(&["reset-failed", NAME]).and_then(|_| self.control("restart")),
            Self::Script => Err(failure),
        });
        restarted.context("cannot restart the minion")
    }

    /// Also keeps the minion from starting at boot, when it would try the master under a stale
    /// name.
    pub fn disable_and_stop(self) -> Result<()> {
        match self {
            Self::Unit if is_masked() => {}
            Self::Unit => drop(systemctl(&["disable", NAME])?),
            // This fails if the service was never turned on.
            Self::Script => drop(set_script_at_boot(false)),
        }
        self.stop()
    }

    pub fn stop(self) -> Result<()> {
        self.control("stop").context("cannot stop the minion")
    }

    /// The last lines that the minion has written to the journal.
    pub fn last_words(self) -> Option<String> {
        let mut journal = Command::new("journalctl");
        journal.arg(format!("_SYSTEMD_UNIT={NAME}.service"));
        journal.args(["--boot", "--lines=3", "--output=cat", "--quiet"]);
        let read = || process::output(&mut journal, SERVICE_TIMEOUT).ok();
        matches!(self, Self::Unit).then(read).flatten()
    }

    fn control(self, action: &str) -> Result<()> {
        match self {
            Self::Unit => systemctl(&[action, NAME]).map(drop),
            Self::Script => process::output(
                Command::new(paths::MINION_INIT_SCRIPT).arg(action),
                SERVICE_TIMEOUT,
            )
            .map(drop),
        }
    }
}

pub fn is_masked() -> bool {
    has_systemd() && load_state().is_some_and(|state| state == "masked")
}

/// A box may mask the unit, so that its minion stays down until it has a master.
pub fn unmask() -> Result<()> {
    if is_masked() {
        terminal::note("Unmasking salt-minion.");
        systemctl(&["unmask", NAME])?;
        systemctl(&["unmask", "--runtime", NAME])?;
    }
    Ok(())
}

fn load_state() -> Option<String> {
    let line = systemctl(&["show", "--property=LoadState", NAME]).ok()?;
    Some(line.trim().strip_prefix("LoadState=")?.to_owned())
}

fn set_script_at_boot(is_on: bool) -> Result<()> {
    for (tool, on, off) in BOOT_TOOLS {
        if let Ok(tool) = which::which_in(tool, Some(paths::INIT_TOOL_SEARCH_PATH), "/") {
            let args = if is_on { on } else { off };
            return process::output(Command::new(tool).args(args), SERVICE_TIMEOUT).map(drop);
        }
    }
    Err(Failure::new(
        "this guest has no rc-update, update-rc.d or chkconfig",
    ))
}
