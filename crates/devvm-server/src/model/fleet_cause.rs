//! One thing that is wrong with a VM, by which a fleet's VMs are counted and chosen.

use std::fmt;
use std::str::FromStr;

use devvm_protocol::Label;
use devvm_protocol::health::Health;
use devvm_protocol::report::HighstateOutcome;
use serde_json::json;

/// Its text, such as `state:install-nginx`, is stored and stands in the page's links.
#[derive(Debug, Clone, PartialEq)]
pub enum FleetCause {
    /// The state with this id failed by itself.
    State(Label),
    /// The highstate failed, and no state is to blame.
    Highstate(HighstateOutcome),
    Health(Health),
}

impl FleetCause {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::State(_) => "state",
            Self::Highstate(_) => "highstate",
            Self::Health(_) => "health",
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::State(id) => id.to_string(),
            Self::Highstate(outcome) => outcome.to_string(),
            Self::Health(health) => health.to_string(),
        }
    }

    pub fn in_words(&self) -> String {
        use HighstateOutcome::*;
        let words = match self {
            Self::State(id) => return format!("state {id} failed"),
            Self::Highstate(Passed | Failed) => "the highstate failed",
            Self::Highstate(NotCompiled) => "the states did not compile",
            Self::Highstate(PillarFailed) => "the pillar did not render",
            Self::Highstate(NoStates) => "the top file gives no states",
            Self::Highstate(UnknownSaltenv) => "the saltenv is unknown",
            Self::Highstate(UnknownPillarenv) => "the pillarenv is unknown",
            Self::Highstate(Disabled) => "the highstate is turned off",
            Self::Highstate(TestMode) => "the highstate was only a test",
            Self::Highstate(Crashed) => "Salt stopped with an error",
            Self::Highstate(Unfinished) => "the highstate left no result",
            Self::Health(Health::CutOff) => "login or key no longer in force",
            Self::Health(Health::KeyLost) => "key not on a master",
            Self::Health(Health::MinionDown) => "minion down",
            Self::Health(Health::NotConnected) => "minion not connected",
            Self::Health(Health::NotConfigured) => "no highstate has run",
            Self::Health(other) => return other.to_string(),
        };
        words.to_owned()
    }
}

impl fmt::Display for FleetCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.kind(), self.name())
    }
}

impl FromStr for FleetCause {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let cause = match text.split_once(':') {
            Some(("state", id)) => id.parse().ok().map(Self::State),
            Some(("highstate", it)) => serde_json::from_value(json!(it)).ok().map(Self::Highstate),
            Some(("health", it)) => serde_json::from_value(json!(it)).ok().map(Self::Health),
            _ => None,
        };
        // An unknown outcome or health is read as a known one, whose name is another.
        (cause.filter(|cause| cause.to_string() == text)).ok_or("it names no cause")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_states_id_comes_back_whole(id in "[!-~é][ -~é]{0,20}[!-~]") {
            let cause = FleetCause::State(id.parse().unwrap());
            prop_assert_eq!(cause.to_string().parse(), Ok(cause));
        }
    }

    #[test]
    fn only_a_known_outcome_or_health_is_a_cause() {
        let pillar = FleetCause::Highstate(HighstateOutcome::PillarFailed);
        assert_eq!("highstate:pillar_failed".parse(), Ok(pillar));
        for text in ["highstate:x", "health:x", "state:", "nginx"] {
            assert!(text.parse::<FleetCause>().is_err(), "{text}");
        }
    }
}
