//! How a run of states has ended, in Salt's own words. Those may be secret, so they go only to the
//! VM's developer.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::report::Highstate;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StateRun {
    /// In the order in which they ran.
    pub states: Vec<State>,
    /// Why no state has run.
    pub errors: Vec<RunError>,
    /// Whether Salt only said what it would change.
    pub test: bool,
    /// The developer's own files that Salt has asked for.
    pub own_files: Vec<String>,
    pub seconds: f64,
    /// What the VM's report now says, if this was a highstate of the master's states.
    pub highstate: Option<Highstate>,
    /// All that `salt-call` has printed.
    pub output: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    pub id: String,
    /// Such as `pkg.installed`.
    pub function: String,
    /// Its path among the states.
    pub file: Option<String>,
    /// Absent if the state would change something, in a test.
    pub result: Option<bool>,
    /// Whether Salt has left the state out because one that it needs has failed.
    #[serde(default)]
    pub only_followed: bool,
    pub comment: String,
    pub changes: Value,
    pub seconds: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RunError {
    pub file: Option<String>,
    pub text: String,
}

impl StateRun {
    pub fn failed(&self) -> impl Iterator<Item = &State> {
        self.states.iter().filter(|state| state.has_failed())
    }

    /// The states that have failed by themselves.
    pub fn first_causes(&self) -> impl Iterator<Item = &State> {
        self.failed().filter(|state| !state.only_followed)
    }

    /// Keeps only what tells why the run has failed.
    pub fn only_failures(&self) -> Self {
        Self {
            states: self.failed().cloned().collect(),
            errors: self.errors.clone(),
            ..Self::default()
        }
    }
}

impl State {
    pub fn has_failed(&self) -> bool {
        self.result == Some(false)
    }

    /// Or would have, in a test.
    pub fn has_changed(&self) -> bool {
        let has_changes = self.changes.as_object().is_none_or(|all| !all.is_empty());
        self.result
            .is_none_or(|has_passed| has_passed && has_changes)
    }
}
