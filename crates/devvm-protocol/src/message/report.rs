//! What a guest says of itself. A report is the guest's own word, and decides no access.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Label;

/// `POST /v1/vm/report`. A report never holds a state's comment or changes, which may be secret.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Report {
    pub agent_version: Option<Label>,
    /// Absent if Salt is not installed, or has not run yet.
    pub salt_version: Option<Label>,
    /// Such as `Debian GNU/Linux 12 (bookworm)`.
    pub system: Option<Label>,
    /// Absent if the agent cannot tell.
    pub minion_running: Option<bool>,
    /// Absent if no highstate has run since the guest joined.
    pub highstate: Option<Highstate>,
    /// When the server first got these contents. The server ignores what a guest puts here.
    pub received_at: Option<Timestamp>,
}

/// How the last highstate ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Highstate {
    /// When the highstate ended, by the guest's clock.
    pub at: Timestamp,
    pub outcome: HighstateOutcome,
    /// The environments that its states came from, between commas.
    pub saltenv: Option<Label>,
    pub pillarenv: Option<Label>,
    /// The number of states that passed, with those that changed something.
    pub passed: u32,
    pub changed: u32,
    pub failed: u32,
    /// The first five states that failed, in the order in which they ran.
    #[serde(default)]
    pub failed_ids: Vec<Label>,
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
    /// Salt stopped with an error of its own, such as a master that no longer answers.
    Crashed,
    /// Some states failed. This also stands for an outcome that only a newer program knows.
    #[serde(other)]
    Failed,
}

impl Highstate {
    pub const MOST_IDS: usize = 5;

    pub fn has_passed(&self) -> bool {
        self.outcome == HighstateOutcome::Passed
    }

    /// What follows "the highstate" in a sentence, such as "passed: 12 states, 3 changed".
    pub fn summary(&self) -> String {
        let total = self.passed.saturating_add(self.failed);
        let states = if total == 1 { "state" } else { "states" };
        match self.outcome {
            HighstateOutcome::Passed => {
                format!("passed: {total} {states}, {} changed", self.changed)
            }
            HighstateOutcome::NotCompiled => "failed: its states did not compile".to_owned(),
            HighstateOutcome::PillarFailed => "failed: its pillar did not render".to_owned(),
            HighstateOutcome::NoStates => "failed: the top file gives this VM no states".to_owned(),
            HighstateOutcome::Crashed => "failed: Salt stopped with an error".to_owned(),
            HighstateOutcome::Failed => format!(
                "failed in {} of {total} {states}{}",
                self.failed,
                self.listed_ids()
            ),
        }
    }

    fn listed_ids(&self) -> String {
        let ids: Vec<_> = self.failed_ids.iter().map(Label::as_str).collect();
        let is_cut = ids.len() >= Self::MOST_IDS && self.failed as usize > ids.len();
        match ids.as_slice() {
            [] => String::new(),
            _ if is_cut => format!(": {}, and more", ids.join(", ")),
            _ => format!(": {}", ids.join(", ")),
        }
    }
}
