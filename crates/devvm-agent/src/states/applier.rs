//! One run of states, from waiting for its turn to noting what it has left.

use std::time::{Duration, Instant};

use devvm_client::doctor::{Broken, Doctor};
use devvm_client::{Client, master};
use devvm_local::file::{self, Draft};
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::apply::{ApplyRequest, Event, Place};
use devvm_protocol::state_run::StateRun;
use serde_json::json;

use super::host::{check_is_wanted, tell_host};
use super::overlay::Overlay;
use super::own_pillar;
use super::salt_process::SaltProcess;
use crate::identity::IdentityFile;
use crate::minion::{Jobs, Minion, files};
use crate::report::{self, hooks};
use crate::system::{Guest, paths};

const HEARTBEAT: Duration = Duration::from_secs(1);

pub struct Applier<'a> {
    pub guest: &'a Guest,
    pub stored: &'a IdentityFile,
    pub request: &'a ApplyRequest,
    /// Absent with `--root`.
    pub minion: Option<&'a Minion<'a>>,
}

impl Applier<'_> {
    /// `signed_in` is the process by which a join has just proved the enrolment. Gives `None` if
    /// the guest does not have the files that the overlay's update starts from.
    pub fn apply(&self, signed_in: Option<SaltProcess>) -> Result<Option<StateRun>> {
        let Self { guest, request, .. } = *self;
        // Another run may change the grains and the pillar that such a process has already read.
        let signed_in = signed_in.filter(|_| Jobs::StateRuns.first(guest).is_none());
        let lock = guest.path(paths::APPLY_LOCK);
        let _lock = match file::try_lock(&lock)? {
            Some(lock) => lock,
            None => terminal::step("Waiting for another `devvm apply`", || file::lock(&lock))?,
        };
        Jobs::StateRuns.wait(guest)?;
        check_is_wanted(guest, request.run)?;

        let started = Instant::now();
        let overlay = Overlay::of(guest)?;
        if let Some(update) = &request.overlay {
            if !overlay.can_take(update)? {
                return Ok(None);
            }
            overlay.update(update)?;
            if let Some(user) = self.minion.and_then(Minion::user) {
                files::give_to(user, std::slice::from_ref(&overlay.folder))?;
            }
        }
        let salt = signed_in.map_or_else(|| self.sign_in(), Ok)?;
        let before = hooks::last_highstate(guest);
        let mut run = self.run(salt, &overlay)?;
        run.seconds = started.elapsed().as_secs_f64();
        if request.states.is_empty() && !request.test && !request.is_own() {
            run.highstate = hooks::last_highstate(guest).filter(|now| before.as_ref() != Some(now));
        }
        Ok(Some(run))
    }

    fn sign_in(&self) -> Result<SaltProcess> {
        let enrolled = self.stored.require_enrolled()?;
        master::reach(&enrolled.master)?;
        SaltProcess::sign_in(self.guest, self.minion, self.request).map_err(|failure| {
            let hint = "`devvm doctor` checks each step of the way";
            self.servers_reason().unwrap_or(failure.hint(hint))
        })
    }

    /// Why the master does not accept this guest's key, if the server knows.
    fn servers_reason(&self) -> Option<Failure> {
        let identity = &self.stored.require_enrolled().ok()?.identity;
        let client = self.stored.client_with(identity, Client::SHORT_TIMEOUT);
        let answer = client.ok()?.enrolment(&identity.token).ok()?;
        let mut doctor = Doctor::default();
        let checked = doctor.vm_is_active(&answer);
        let Broken(_, failure) = checked
            .and_then(|()| doctor.key_is_accepted(&answer))
            .err()?;
        Some(failure)
    }

    fn run(&self, salt: SaltProcess, overlay: &Overlay) -> Result<StateRun> {
        let Self { guest, request, .. } = *self;
        let for_salt = json!({
            "states": request.states,
            "test": request.test,
            "is_own": request.is_own(),
            "overlay": request.overlay.as_ref().map(|_| &overlay.folder),
            "pillar": own_pillar::read(guest)?,
            "pillar_files": request.pillar_files,
        });
        let leaves_own_states = request.is_own() && !request.test;
        let mut progress = Progress::new();
        let run = salt.apply(&for_salt, |event| {
            // Before the first state, so that this also stands after a kill.
            if leaves_own_states && event.is_some() && !progress.has_begun {
                self.note_own_states(&StateRun::default())?;
            }
            check_is_wanted(guest, request.run)?;
            progress.pass_on(event)
        })?;
        if leaves_own_states && guest.path(paths::OWN_STATES).exists() {
            self.note_own_states(&run)?;
        }
        Ok(run)
    }

    fn note_own_states(&self, run: &StateRun) -> Result<()> {
        let path = self.guest.path(paths::OWN_STATES);
        let is_news = !path.exists();
        Draft::new(&path, file::PRIVATE).replace(json!(run.only_failures()).to_string())?;
        if is_news {
            report::send_or_warn(self.guest, self.stored);
        }
        Ok(())
    }
}

/// Passes Salt's events on to the host, with a heartbeat in between.
struct Progress {
    has_begun: bool,
    running: Option<(Place, Instant)>,
    told_at: Instant,
}

impl Progress {
    fn new() -> Self {
        Self {
            has_begun: false,
            running: None,
            told_at: Instant::now(),
        }
    }

    fn pass_on(&mut self, event: Option<Event>) -> Result<()> {
        let event = match event {
            Some(event) => {
                self.has_begun = true;
                self.running = match &event {
                    Event::Running { at, .. } => Some((at.clone(), Instant::now())),
                    _ => None,
                };
                event
            }
            None if self.told_at.elapsed() < HEARTBEAT => return Ok(()),
            None => (self.running.clone()).map_or(Event::Alive {}, |(at, since)| Event::Running {
                at,
                seconds: since.elapsed().as_secs(),
            }),
        };
        self.told_at = Instant::now();
        tell_host(&event)
    }
}
