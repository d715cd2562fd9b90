//! The installed minion of a running guest, from checked settings to a connected daemon.

use std::path::Path;
use std::time::Duration;

use devvm_client::master;
use devvm_local::{Failure, Result, terminal};

use super::effective_settings::EffectiveSettings;
use super::salt_call::SaltCall;
use super::service::MinionService;
use super::{daemon, files, ping, precedence, settings, sign_in};
use crate::identity::Enrolled;
use crate::system::Guest;

const LONGEST_STARTUP_STATES: Duration = Duration::from_secs(30 * 60);

pub struct Minion<'a> {
    pub service: Option<MinionService>,
    /// Whether the settings were wrong until `prepare`.
    pub was_mended: bool,
    /// Whether `prepare` has changed the grains.
    pub has_new_grains: bool,
    enrolled: &'a Enrolled,
    salt_call: SaltCall,
    effective: EffectiveSettings,
}

impl<'a> Minion<'a> {
    /// Fails if the minion would not get the settings that it needs, and that cannot be mended.
    pub fn prepare(guest: &Guest, enrolled: &'a Enrolled, salt_call: SaltCall) -> Result<Self> {
        Self::prepare_beside(guest, enrolled, salt_call, || Ok(()))
    }

    /// Like `prepare`, and does `other_work` while Salt takes its time to answer.
    pub fn prepare_beside(
        guest: &Guest,
        enrolled: &'a Enrolled,
        salt_call: SaltCall,
        other_work: impl FnOnce() -> Result<()> + Send,
    ) -> Result<Self> {
        let checked = std::thread::scope(|scope| {
            let other_work = scope.spawn(other_work);
            let checked = terminal::step("Checking the minion's settings", || {
                precedence::ensure(guest, enrolled, &salt_call)
            });
            other_work.join().expect("it does not panic").and(checked)
        })?;
        Ok(Self {
            was_mended: checked.was_mended,
            has_new_grains: checked.has_new_grains,
            ..Self::new(enrolled, salt_call, checked.effective)
        })
    }

    /// Like `prepare`, but changes nothing.
    pub fn inspect(enrolled: &'a Enrolled, salt_call: SaltCall) -> Result<Self> {
        let needed = settings::needed(enrolled);
        let effective = EffectiveSettings::resolve(&salt_call, &needed)?;
        effective.check(&needed)?;
        Ok(Self::new(enrolled, salt_call, effective))
    }

    fn new(enrolled: &'a Enrolled, salt_call: SaltCall, effective: EffectiveSettings) -> Self {
        Self {
            service: MinionService::find(),
            was_mended: false,
            has_new_grains: false,
            enrolled,
            salt_call,
            effective,
        }
    }

    pub fn is_running(&self) -> bool {
        self.service
            .map_or_else(daemon::is_running, MinionService::is_running)
    }

    pub fn restart(&self, service: MinionService) -> Result<()> {
        files::make_cache_folders(&self.effective)?;
        service.restart()
    }

    /// Also readies the minion's folders for `salt-call`, which would make them as root.
    pub fn stop(&self) -> Result<()> {
        files::make_cache_folders(&self.effective)?;
        self.service.map_or(Ok(()), MinionService::stop)
    }

    pub fn is_connected(&self) -> bool {
        daemon::is_connected(self.enrolled.master.publish_port)
    }

    /// Gives a daemon that has just started, as at a boot, the time to connect.
    pub fn connects_soon(&self) -> bool {
        self.is_running() && daemon::wait_until(self.timeout(10), || self.is_connected())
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
        ping::run(&self.salt_call, &self.effective, self.enrolled)
    }

    /// Fails unless the master's ports are open and `check` passes, which is to call `ping`.
    pub fn prove(&self, check: impl FnOnce() -> Result<()>) -> Result<()> {
        terminal::step("Proving it with test.ping", || {
            master::reach(&self.enrolled.master)?;
            check()
        })
    }

    /// Call this only once `test.ping` has passed.
    pub fn wait_until_connected(&self) -> Result<()> {
        let timeout = self.timeout(30);
        if daemon::wait_until(timeout, || self.is_connected()) {
            return Ok(());
        }
        let cause = if self.is_running() {
            let port = self.enrolled.master.publish_port;
            let seconds = timeout.as_secs();
            format!("after {seconds} s it has no connection to the master's port {port}")
        } else {
            "it has stopped".to_owned()
        };
        Err(
            Failure::new("salt-call works, but the minion's daemon is not connected")
                .cause(cause)
                .hint("`journalctl -u salt-minion` or /var/log/salt/minion says why"),
        )
    }

    /// Salt applies one set of states at a time. So Vagrant's `:salt` would fail during the run
    /// that the daemon's start has set off.
    pub fn wait_for_startup_states(&self) {
        if !self.effective.is_on("startup_states") {
            return;
        }
        let cachedir = Path::new(self.effective.get("cachedir").as_str().unwrap_or_default());
        let is_busy = || daemon::is_applying_states(cachedir);
        terminal::step("Waiting for the minion's startup_states", || {
            if daemon::wait_until(self.timeout(2), is_busy) {
                daemon::wait_until(LONGEST_STARTUP_STATES, || !is_busy());
            }
        });
    }

    /// A time-out of so many seconds on a quick guest, and more on a slow one.
    fn timeout(&self, seconds: u64) -> Duration {
        let delay = self.effective.get("random_startup_delay").as_u64();
        Duration::from_secs(seconds + delay.unwrap_or(0)) + self.effective.took * 8
    }
}
