//! What runs by itself in a guest with systemd: the renewal's timer, the reports, and the check
//! for a clone.

use std::path::Path;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::message::renewal_interval;

use super::paths::{REPORT_DUE, UNIT_FOLDER};
use super::program;
use super::systemd::{has_systemd, systemctl};

const TIMER: &str = "devvm-renew.timer";
const SERVICE: &str = "devvm-renew.service";
const WATCH: &str = "devvm-report.path";
const REPORT: &str = "devvm-report.service";
const HALT: &str = "devvm-halt.service";
const GUARD: &str = "salt-minion.service.d/devvm.conf";
/// systemd's own links for the enabled units. They are made last, so they show that all else was
/// done.
const ENABLED: [&str; 3] = [
    "timers.target.wants/devvm-renew.timer",
    "paths.target.wants/devvm-report.path",
    "multi-user.target.wants/devvm-halt.service",
];

/// Changes nothing, and runs nothing, where all is in place. Without a lease there is only the
/// check for a clone.
pub fn install(lease_seconds: Option<u64>) -> Result<()> {
    let renew_every = lease_seconds.map(renewal_interval);
    let installed = program::install().and_then(|agent| match has_systemd() {
        true => write_units(agent, renew_every),
        false => Ok(()),
    });
    installed.context("cannot schedule the renewal of this VM's lease")
}

pub fn remove() -> Result<()> {
    for name in [TIMER, WATCH, HALT] {
        if has_systemd() && Path::new(UNIT_FOLDER).join(name).exists() {
            systemctl(&["disable", "--now", name])?;
        }
    }
    for name in ENABLED
        .into_iter()
        .chain([TIMER, SERVICE, WATCH, REPORT, HALT, GUARD])
    {
        file::remove(&Path::new(UNIT_FOLDER).join(name))?;
    }
    // This fails if the box has files of its own there.
    let _ = std::fs::remove_dir(Path::new(UNIT_FOLDER).join("salt-minion.service.d"));
    if has_systemd() {
        systemctl(&["daemon-reload"])?;
    }
    Ok(())
}

/// `None` without systemd.
pub fn timer_is_running() -> Option<bool> {
    has_systemd().then(|| systemctl(&["is-active", TIMER]).is_ok())
}

pub fn tell_what_to_schedule(lease_seconds: u64) {
    let minutes = (renewal_interval(lease_seconds) / 60).max(1);
    let when = if minutes < 60 {
        format!("*/{minutes} * * * *")
    } else {
        "@hourly".to_owned()
    };
    let agent = program::path();
    Failure::new("this guest has no systemd, so nothing renews its lease, and it will lapse")
        .hint(format_args!(
            "add this line to root's crontab: {when} {agent} renew"
        ))
        .warn();
}

fn write_units(agent: &str, renew_every: Option<u64>) -> Result<()> {
    let folder = Path::new(UNIT_FOLDER);
    let enabled = ENABLED.map(|link| folder.join(link));
    let mut units = vec![(GUARD, around_the_minion(agent))];
    match renew_every {
        Some(seconds) => {
            units.extend(renewal(agent, seconds));
            units.extend(reporting(agent));
        }
        None if folder.join(TIMER).exists() => remove()?,
        None => {}
    }

    file::make_folder(&folder.join("salt-minion.service.d"), 0o755)?;
    let mut changed = false;
    for (name, text) in units {
        let path = folder.join(name);
        if !file::holds(&path, &text)? {
            enabled.iter().try_for_each(|link| file::remove(link))?;
            Draft::new(&path, file::PUBLIC).replace(text)?;
            changed = true;
        }
    }
    let must_start = renew_every.is_some() && !enabled.iter().all(|link| link.exists());
    if changed || must_start {
        systemctl(&["daemon-reload"])?;
    }
    if must_start {
        systemctl(&["restart", TIMER, WATCH])?;
        systemctl(&["start", "--no-block", HALT])?;
        systemctl(&["enable", TIMER, WATCH, HALT])?;
    }
    Ok(())
}

fn around_the_minion(agent: &str) -> String {
    format!(
        "[Service]\n\
         # A copy of this VM must not sign in with its key.\n\
         ExecStartPre=+{agent} guard\n\
         # The server hears of each stop.\n\
         ExecStopPost=-+/bin/touch {REPORT_DUE}\n"
    )
}

/// The flag is taken down before the report is made, so whatever happens meanwhile gets another.
/// The report waits for a minion that is starting, and its pause lets one cover a restart.
fn reporting(agent: &str) -> [(&'static str, String); 3] {
    let service = format!(
        "[Unit]\nDescription=Tell devvm how this VM is doing\nStartLimitIntervalSec=0\n\
         Wants=network-online.target\nAfter=network-online.target salt-minion.service\n\n\
         [Service]\nType=oneshot\nExecStartPre=/bin/sleep 1\nExecStartPre=/bin/rm -f {REPORT_DUE}\n\
         ExecStart=-{agent} mend\n"
    );
    let watch = format!(
        "[Unit]\nDescription=Tell devvm how this VM is doing\n\n\
         [Path]\nPathExists={REPORT_DUE}\n\n[Install]\nWantedBy=paths.target\n"
    );
    // systemd stops units in the reverse order, so this one goes before the minion and the network.
    let halt = format!(
        "[Unit]\nDescription=Tell devvm when this VM halts\n\
         After=network.target network-online.target nss-lookup.target salt-minion.service\n\n\
         [Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=/bin/true\n\
         ExecStop=-{agent} report --if-halting\nTimeoutStopSec=5\n\n\
         [Install]\nWantedBy=multi-user.target\n"
    );
    [(REPORT, service), (WATCH, watch), (HALT, halt)]
}

fn renewal(agent: &str, seconds: u64) -> [(&'static str, String); 2] {
    let service = format!(
        "[Unit]\nDescription=Renew this VM's devvm lease\n\
         Wants=network-online.target\nAfter=network-online.target\n\n\
         [Service]\nType=oneshot\nExecStart={agent} renew\n"
    );
    let timer = format!(
        "[Unit]\nDescription=Renew this VM's devvm lease\n\n\
         [Timer]\nOnActiveSec={first}\nOnUnitActiveSec={seconds}\nRandomizedDelaySec={spread}\n\
         AccuracySec=1\n\n[Install]\nWantedBy=timers.target\n",
        first = seconds.min(60),
        spread = seconds / 20,
    );
    [(SERVICE, service), (TIMER, timer)]
}
