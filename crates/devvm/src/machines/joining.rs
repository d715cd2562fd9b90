//! Having a machine's guest join with its ticket, and following the highstate that may come with it.

use devvm_local::Result;
use devvm_protocol::Ticket;
use devvm_protocol::apply::{ApplyRequest, Event, Joined};
use devvm_protocol::state_run::StateRun;

use crate::guest::{AgentSource, Guest, JoinOptions, JoinResult, Said};
use crate::state::{Home, MachineRecord, RunFolder};
use crate::states::{Progress, Screen, Summary};

pub struct Join<'a> {
    pub guest: &'a Guest,
    pub agents: AgentSource<'a>,
    pub record: &'a MachineRecord,
    pub screen: Screen,
}

impl Join<'_> {
    /// Calls `announce` once the guest has joined, which is before any state runs.
    pub fn run(
        &self,
        ticket: &Ticket,
        options: &JoinOptions,
        announce: impl Fn(&Joined),
    ) -> Result<JoinResult> {
        let note_id = |joined: &Joined| {
            if let Err(failure) = self.record.set_vm(self.agents.home, &joined.id) {
                failure.warn();
            }
            announce(joined);
        };
        let mut progress = Progress::new(&self.screen, "");
        let result = self
            .guest
            .join(&self.agents, ticket, options, &mut |said| match said {
                Said::Event(Event::Joined(joined)) => note_id(&joined),
                said => progress.show(said),
            })?;
        if result.run.is_none() {
            note_id(&result.joined);
        }
        Ok(result)
    }
}

/// The last line of a join's highstate that has passed, or why it has not.
pub fn verdict(home: &Home, record: &MachineRecord, run: &StateRun) -> Result<String> {
    let request = ApplyRequest::default();
    let summary = Summary::new(run, &request, &RunFolder::of(home, record.id()));
    if let Some(warning) = summary.warning() {
        warning.warn();
    }
    summary.verdict()
}
