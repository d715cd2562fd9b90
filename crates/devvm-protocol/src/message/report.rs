//! What a guest says of itself. A report is the guest's own word, and decides no access.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Label, VmId};

/// `POST /v1/vm/report`. A report never holds a state's comment or changes, which may be secret.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    pub agent_version: Option<Label>,
    /// Absent if Salt is not installed, or has not run yet.
    pub salt_version: Option<Label>,
    /// Present if that version does not suit the master's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub salt_warning: Option<Label>,
    /// Such as `Debian GNU/Linux 12 (bookworm)`.
    pub system: Option<Label>,
    /// Absent if the agent cannot tell.
    pub minion_running: Option<bool>,
    /// Whether the minion has a live connection to a master. Absent if the agent cannot tell.
    pub minion_connected: Option<bool>,
    /// Present if a minion that runs would refuse a highstate before it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<Obstacle>,
    /// Whether the guest is shutting down in good order.
    #[serde(default)]
    pub halted: bool,
    /// Absent if no highstate has run since the guest joined.
    pub highstate: Option<Highstate>,
    /// Whether its developer has applied states or pillar of their own since the master's last
    /// highstate. Such a run is never `highstate`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_states: bool,
    /// What the guest's clock showed as it sent this. The server corrects the highstate's time by
    /// that, and does not keep it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_at: Option<Timestamp>,
    /// When the server first got these contents. The server ignores what a guest puts here.
    pub received_at: Option<Timestamp>,
}

/// Why a minion takes no jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    /// Salt writes a file for each job before it runs it.
    DiskFull,
    Blackout,
    /// One that only a newer program knows.
    #[serde(other)]
    Other,
}

impl Obstacle {
    pub fn cause(self) -> &'static str {
        match self {
            Self::DiskFull => "the disk that holds Salt's cache is full or read-only",
            Self::Blackout => "its pillar or grains have `minion_blackout`",
            Self::Other => "only a newer devvm can say why",
        }
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::DiskFull => "make room on the VM's disk, or mend the disk",
            Self::Blackout => "turn that setting off, and run saltutil.refresh_pillar on the VM",
            Self::Other => "run `sudo devvm-agent status` in the VM",
        }
    }
}

/// How the last highstate of the master's states ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Highstate {
    /// When the highstate ended, by the clock of whoever gives this report.
    pub at: Timestamp,
    /// Tells this run from the next, whatever the clocks do.
    pub run: Option<Label>,
    pub outcome: HighstateOutcome,
    /// The environments that its states came from, between commas.
    pub saltenv: Option<Label>,
    pub pillarenv: Option<Label>,
    /// The number of states that passed, with those that changed something.
    pub passed: u32,
    pub changed: u32,
    pub failed: u32,
    /// The first five states that failed by themselves, and not because one that they need had.
    #[serde(default)]
    pub failed_ids: Vec<Label>,
    /// The first five grains that a state changed in vain, since the VM's owner has chosen their value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overridden_grains: Vec<Label>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HighstateOutcome {
    Passed,
    /// The states or the top file have an error, so nothing ran.
    NotCompiled,
    /// The master could not render the pillar, so nothing ran.
    PillarFailed,
    /// The top file gives this minion no states.
    NoStates,
    /// The master does not have the saltenv, so nothing ran.
    UnknownSaltenv,
    /// The master has no pillar for this minion in the pillarenv, so nothing ran.
    UnknownPillarenv,
    /// Somebody has run `state.disable highstate`, so nothing ran.
    Disabled,
    /// The minion's settings, grains or pillar have `test: True`, so nothing was changed.
    TestMode,
    /// Salt stopped with an error of its own, such as a master that no longer answers.
    Crashed,
    /// The run began and left no result, as after a kill, on a full disk, or when it hangs.
    Unfinished,
    /// Some states failed. This also stands for an outcome that only a newer program knows.
    #[serde(other)]
    Failed,
}

impl fmt::Display for HighstateOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What helps after a highstate that has not passed.
pub enum NextStep {
    /// Running this function of Salt's on the minion. `aim` is such as "to see why".
    Run {
        aim: &'static str,
        function: &'static str,
    },
    Other(&'static str),
}

/// How a VM's owner runs one of Salt's functions. Only `devvm apply` brings the Vagrantfile's
/// `pillar`, and it needs the host that has the machine.
pub fn owners_command(function: &str, id: &VmId, has_host: bool) -> String {
    match function {
        "state.apply" if has_host => format!("`devvm apply --machine {id}`"),
        _ => format!("`sudo salt-call {function}` in the VM"),
    }
}

impl HighstateOutcome {
    pub fn next_step(self) -> NextStep {
        let (aim, function) = match self {
            Self::PillarFailed => {
                return NextStep::Other("the master's log says what is wrong with the pillar");
            }
            Self::UnknownPillarenv => {
                return NextStep::Other(
                    "mend or remove `pillarenv` in the Vagrantfile, or --pillarenv",
                );
            }
            Self::UnknownSaltenv => ("to list the master's environments", "cp.envs"),
            Self::NoStates => ("to see why", "state.show_top"),
            Self::Disabled => ("to turn it on again", "state.enable highstate"),
            Self::TestMode => ("to apply the states", "state.apply test=False"),
            _ => ("to see why", "state.apply"),
        };
        NextStep::Run { aim, function }
    }
}

impl Highstate {
    pub const MOST_IDS: usize = 5;
    /// The `summary` of a run in Salt's test mode.
    pub const ONLY_A_TEST: &str =
        "applied nothing: the minion's settings, grains or pillar have `test: True`";

    pub fn has_passed(&self) -> bool {
        self.outcome == HighstateOutcome::Passed
    }

    /// What follows "the highstate" in a sentence, such as "passed: 12 states, 3 changed".
    pub fn summary(&self) -> String {
        use HighstateOutcome::*;
        let total = self.passed.saturating_add(self.failed);
        let states = if total == 1 { "state" } else { "states" };
        let name = |env: &Option<Label>| env.as_ref().map_or(String::new(), Label::to_string);
        let verdict = match self.outcome {
            Passed => format!("passed: {total} {states}, {} changed", self.changed),
            Failed => {
                let ids = self.listed_ids();
                format!("failed in {} of {total} {states}{ids}", self.failed)
            }
            NotCompiled => "failed: its states did not compile".to_owned(),
            PillarFailed => "failed: its pillar did not render".to_owned(),
            NoStates => "failed: the top file gives this VM no states".to_owned(),
            UnknownSaltenv => format!("failed: the master has no saltenv {}", name(&self.saltenv)),
            UnknownPillarenv => format!(
                "failed: the master has no pillarenv {}, or no pillar for this VM in it",
                name(&self.pillarenv)
            ),
            Disabled => "applied nothing: `state.disable highstate` has turned it off".to_owned(),
            TestMode => Self::ONLY_A_TEST.to_owned(),
            Crashed => "failed: Salt stopped with an error".to_owned(),
            Unfinished => {
                "left no result: it was cut short, hangs, or could not write one".to_owned()
            }
        };
        match self.grains_warning() {
            Some(warning) => format!("{verdict}; {warning}"),
            None => verdict,
        }
    }

    pub fn grains_warning(&self) -> Option<String> {
        (!self.overridden_grains.is_empty()).then(|| {
            format!(
                "a state's change to the grain {} has no effect, since `grains:` or --grain sets it",
                joined(&self.overridden_grains)
            )
        })
    }

    fn listed_ids(&self) -> String {
        let ids = &self.failed_ids;
        let is_cut = ids.len() >= Self::MOST_IDS && self.failed as usize > ids.len();
        match ids.as_slice() {
            [] => String::new(),
            _ if is_cut => format!(": {}, and more", joined(ids)),
            _ => format!(": {}", joined(ids)),
        }
    }
}

fn joined(labels: &[Label]) -> String {
    let texts: Vec<_> = labels.iter().map(Label::as_str).collect();
    texts.join(", ")
}
