//! The installed minion of a running guest, from checked settings to a connected daemon.

use std::cell::Cell;
use std::process::Command;
use std::time::Duration;

use devvm_client::master;
use devvm_local::{Failure, Result, process, terminal};

use super::daemon::Daemon;
use super::effective_settings::EffectiveSettings;
use super::jobs::Jobs;
use super::salt_call::SaltCall;
use super::service::MinionService;
use super::{checked_settings, files, ping, precedence, settings, sign_in};
use crate::identity::Enrolled;
use crate::system::{Guest, wait};

pub struct Minion<'a> {
    pub service: Option<MinionService>,
    /// Whether the settings were wrong until `prepare`.
    pub was_mended: bool,
    /// Whether `prepare` has changed the grains.
    pub has_new_grains: bool,
    /// Whether `ping` has found a schedule that applies states at the daemon's start.
    schedules_states: Cell<bool>,
    guest: &'a Guest,
    enrolled: &'a Enrolled,
    salt_call: SaltCall,
    effective: EffectiveSettings,
}

impl<'a> Minion<'a> {
    /// Fails if the minion would not get the settings that it needs, and that cannot be mended.
    pub fn prepare(guest: &'a Guest, enrolled: &'a Enrolled, salt_call: SaltCall) -> Result<Self> {
        let checked = precedence::ensure(guest, enrolled, &salt_call)?;
        Ok(Self {
            was_mended: checked.was_mended,
            has_new_grains: checked.has_new_grains,
            ..Self::new(guest, enrolled, salt_call, checked.effective)
        })
    }

    /// Like `prepare`, and does `other_work` while Salt takes its time to answer.
    pub fn prepare_beside(
        guest: &'a Guest,
        enrolled: &'a Enrolled,
        salt_call: SaltCall,
        other_work: impl FnOnce() -> Result<()> + Send,
    ) -> Result<Self> {
        std::thread::scope(|scope| {
            let other_work = scope.spawn(other_work);
            let minion = terminal::step("Checking the minion's settings", || {
                Self::prepare(guest, enrolled, salt_call)
            });
            other_work.join().expect("it does not panic").and(minion)
        })
    }

    /// Like `prepare`, but changes nothing.
    pub fn inspect(guest: &'a Guest, enrolled: &'a Enrolled, salt_call: SaltCall) -> Result<Self> {
        let needed = settings::needed(enrolled);
        let effective = checked_settings::get(guest, &salt_call, &needed)?;
        effective.check(&needed)?;
        Ok(Self::new(guest, enrolled, salt_call, effective))
    }

    fn new(
        guest: &'a Guest,
        enrolled: &'a Enrolled,
        salt_call: SaltCall,
        effective: EffectiveSettings,
    ) -> Self {
        Self {
            service: MinionService::find(),
            was_mended: false,
            has_new_grains: false,
            schedules_states: Cell::new(false),
            guest,
            enrolled,
            salt_call,
            effective,
        }
    }

    pub fn is_running(&self) -> bool {
        self.daemon().is_some() || self.service.is_some_and(MinionService::is_active)
    }

    /// Waits for Salt's running jobs first.
    pub fn restart(&self, service: MinionService) -> Result<()> {
        Jobs::All.wait(self.guest)?;
        files::make_cache_folders(&self.effective)?;
        terminal::step("Restarting the minion", || service.restart())
            .map_err(|failure| self.with_last_words(failure))
    }

    /// Waits like `restart`. Also readies the minion's folders for `salt-call`, which would make
    /// them as root.
    pub fn stop(&self) -> Result<()> {
        Jobs::All.wait(self.guest)?;
        files::make_cache_folders(&self.effective)?;
        self.service.map_or(Ok(()), MinionService::stop)
    }

    pub fn is_connected(&self) -> bool {
        self.daemon().is_some_and(|daemon| daemon.is_connected())
    }

    /// Gives a daemon the time to connect, as after a boot. ZeroMQ pauses for up to 11 s between tries.
    pub fn connects_soon(&self) -> bool {
        self.is_running() && self.connects_within(self.timeout(12))
    }

    fn connects_within(&self, timeout: Duration) -> bool {
        let mut daemon = None;
        wait::until(timeout, || {
            daemon = daemon
                .take()
                .filter(Daemon::is_alive)
                .or_else(|| self.daemon());
            daemon.as_ref().is_some_and(Daemon::is_connected)
        })
    }

    fn daemon(&self) -> Option<Daemon> {
        Daemon::find(self.guest, self.enrolled)
    }

    /// See `sign_in::before_the_minion`. The agent speaks only ZeroMQ itself.
    pub fn sign_in_first(&self) {
        if self.enrolled.uses_zeromq() {
            sign_in::before_the_minion(self.enrolled);
        } else if master::reach(&self.enrolled.master).is_ok() {
            // The proof reports a failure.
            let _ = self.ping();
        }
    }

    pub fn ping(&self) -> Result<()> {
        let ping = ping::run(&self.salt_call, &self.effective, self.enrolled)?;
        self.schedules_states.set(ping.starts_states);
        Ok(())
    }

    /// For a proof that has not come by `ping`.
    pub fn set_schedules_states(&self, is_so: bool) {
        self.schedules_states.set(is_so);
    }

    /// Absent if the minion runs as root.
    pub fn user(&self) -> Option<&str> {
        self.effective.user()
    }

    /// Present if this version of Salt does not suit the master's.
    pub fn version_warning(&self) -> Option<Failure> {
        let warning = self.enrolled.salt_warning(&self.effective.salt_version)?;
        let hint = "with `highstate: true`, a box without Salt gets the master's version";
        Some(Failure::new(format_args!("this guest's {warning}")).hint(hint))
    }

    /// Fails unless the master's ports are open and `check` passes, which is to sign in.
    pub fn prove(&self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        terminal::step("Signing in to the master", || {
            master::reach(&self.enrolled.master)?;
            check()
        })
    }

    /// Call this only once `test.ping` has passed.
    pub fn wait_until_connected(&self) -> Result<()> {
        let timeout = self.timeout(30);
        if self.connects_within(timeout) {
            return Ok(());
        }
        let cause = if self.is_running() {
            let port = self.enrolled.master.publish_port;
            let seconds = timeout.as_secs();
            format!("after {seconds} s it has no connection to the master's port {port}")
        } else {
            "it has stopped".to_owned()
        };
        let what = "salt-call works, but the minion's daemon is not connected";
        let mut failure = Failure::new(what).cause(cause);
        for name in [
            "source_address",
            "source_interface_name",
            "source_publish_port",
        ] {
            if self.effective.is_on(name) {
                let value = self.effective.get(name);
                failure = failure.cause(format_args!("its settings have `{name}: {value}`"));
            }
        }
        let hint = "`journalctl -u salt-minion` or /var/log/salt/minion has its whole log";
        Err(self.with_last_words(failure).hint(hint))
    }

    fn with_last_words(&self, failure: Failure) -> Failure {
        let from_file = || {
            let path = self.effective.get("log_file").as_str()?;
            process::output(
                Command::new("tail").args(["-n3", "--", path]),
                self.timeout(5),
            )
            .ok()
        };
        let words = self
            .service
            .and_then(MinionService::last_words)
            .or_else(from_file);
        let words = words.unwrap_or_default();
        (words.lines()).fold(failure, |failure, line| {
            failure.cause(format_args!("its log: {line}"))
        })
    }

    /// For a daemon that has just been started and pinged: whether states have begun with it.
    pub fn has_begun_states(&self) -> bool {
        let is_busy = || Jobs::StateRuns.first(self.guest).is_some();
        let is_expected = self.effective.is_on("startup_states") || self.schedules_states.get();
        is_expected && wait::until(self.timeout(2), is_busy)
    }

    /// A time-out of so many seconds on a quick guest, and more on a slow one.
    pub fn timeout(&self, seconds: u64) -> Duration {
        let delay = self.effective.get("random_startup_delay").as_u64();
        Duration::from_secs(seconds + delay.unwrap_or(0)) + self.effective.took * 8
    }
}
