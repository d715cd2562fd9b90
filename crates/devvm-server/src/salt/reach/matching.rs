//! Which of a group's VMs a match in top.sls admits, given that a guest chooses its 16 hex digits,
//! its grains and the pillar that is used for matching.
//!
//! The id patterns of a match become automata, which are run together over all of a group's
//! ids at once.

use std::collections::{BTreeMap, BTreeSet};

use devvm_protocol::{Prefix, VmId};
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, Input, MatchKind};

use crate::salt::top::Condition;
use crate::settings::Group;

const SIZE_LIMIT: usize = 10 << 20;
const MOST_STATES: usize = 100_000;

#[derive(Debug, PartialEq)]
pub enum Matches {
    Always,
    Never,
    /// Not every VM gets it, but a guest can by these means.
    Winnable(String),
    Unknown(String),
}

/// The least and the most that a condition can come to, as the guest chooses.
#[derive(Clone, Copy)]
pub struct Range {
    pub surely: bool,
    pub possibly: bool,
}

/// A match, with its id patterns compiled.
pub struct Match<'a> {
    condition: &'a Condition,
    patterns: BTreeMap<&'a str, dense::DFA<Vec<u32>>>,
    /// What the target tests that a guest can choose.
    chosen: BTreeSet<&'a str>,
    /// Why a part of it cannot be analysed.
    unknown: Option<String>,
}

impl<'a> Match<'a> {
    pub fn new(condition: &'a Condition) -> Self {
        let mut patterns = BTreeMap::new();
        let mut chosen = BTreeSet::new();
        let mut unknown = None;
        for atom in atoms(condition) {
            match atom {
                Condition::Id(regex) => match compile(regex) {
                    Some(automaton) => drop(patterns.insert(regex.as_str(), automaton)),
                    None => {
                        unknown =
                            Some("its pattern looks around, refers back or is too large".to_owned())
                    }
                },
                Condition::Chosen(what) => drop(chosen.insert(what.as_str())),
                Condition::Unknown(why) => unknown = Some(why.clone()),
                _ => {}
            }
        }
        Self {
            condition,
            patterns,
            chosen,
            unknown,
        }
    }

    /// Whether only ids that start with `prefix` can fit it.
    pub fn is_only_for(&self, prefix: &Prefix) -> bool {
        self.confines(self.condition, prefix)
    }

    fn confines(&self, condition: &Condition, prefix: &Prefix) -> bool {
        match condition {
            Condition::Id(regex) => (self.patterns.get(regex.as_str()))
                .is_some_and(|automaton| starts_only_with(automaton, prefix)),
            Condition::All(parts) => parts.iter().any(|part| self.confines(part, prefix)),
            Condition::Any(parts) => parts.iter().all(|part| self.confines(part, prefix)),
            Condition::Not(_) | Condition::Chosen(_) | Condition::Unknown(_) => false,
        }
    }

    /// Whether this VM fits it by its id alone; and whether it can, by its grains or pillar.
    pub fn admits(&self, id: &VmId) -> Range {
        let input = Input::new(id.as_str()).anchored(Anchored::Yes);
        let fits =
            |automaton: &dense::DFA<_>| matches!(automaton.try_search_fwd(&input), Ok(Some(_)));
        let fits = self.patterns.iter().map(|(regex, it)| (*regex, fits(it)));
        evaluate(self.condition, &fits.collect())
    }

    /// Over all ids that a new VM of the group can have.
    pub fn judge(&self, group: &Group) -> Matches {
        let Self {
            condition,
            patterns,
            chosen,
            unknown,
        } = self;
        let Some(kinds) = kinds_of_id(&patterns.values().collect::<Vec<_>>(), group) else {
            return Matches::Unknown("its patterns are too intricate".to_owned());
        };
        let outcomes: Vec<_> = kinds
            .into_iter()
            .map(|(fits, id)| {
                (
                    evaluate(condition, &patterns.keys().copied().zip(fits).collect()),
                    id,
                )
            })
            .collect();

        let best = outcomes
            .iter()
            .find(|(range, _)| range.surely)
            .or(outcomes.iter().find(|(range, _)| range.possibly));
        let Some((range, id)) = best else {
            return Matches::Never;
        };
        let with_id = format!("by choosing an id such as {id}");
        let what = chosen.iter().copied().collect::<Vec<_>>().join(" and ");
        match unknown {
            _ if outcomes.iter().all(|(range, _)| range.surely) => Matches::Always,
            _ if range.surely => Matches::Winnable(with_id),
            Some(why) if what.is_empty() => Matches::Unknown(why.clone()),
            _ if outcomes.iter().all(|(range, _)| range.possibly) => {
                Matches::Winnable(format!("by choosing its own {what}"))
            }
            _ => Matches::Winnable(format!("{with_id}, and its own {what}")),
        }
    }
}

fn atoms(condition: &Condition) -> Vec<&Condition> {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(atoms).collect(),
        Condition::Not(part) => atoms(part),
        atom => vec![atom],
    }
}

fn evaluate(condition: &Condition, fits: &BTreeMap<&str, bool>) -> Range {
    let each = |parts: &[Condition]| {
        parts
            .iter()
            .map(|part| evaluate(part, fits))
            .collect::<Vec<_>>()
    };
    match condition {
        Condition::Id(regex) if fits.contains_key(regex.as_str()) => Range {
            surely: fits[regex.as_str()],
            possibly: fits[regex.as_str()],
        },
        Condition::Id(_) | Condition::Chosen(_) | Condition::Unknown(_) => Range {
            surely: false,
            possibly: true,
        },
        Condition::Not(part) => {
            let Range { surely, possibly } = evaluate(part, fits);
            Range {
                surely: !possibly,
                possibly: !surely,
            }
        }
        Condition::All(parts) => {
            let parts = each(parts);
            Range {
                surely: parts.iter().all(|r| r.surely),
                possibly: parts.iter().all(|r| r.possibly),
            }
        }
        Condition::Any(parts) => {
            let parts = each(parts);
            Range {
                surely: parts.iter().any(|r| r.surely),
                possibly: parts.iter().any(|r| r.possibly),
            }
        }
    }
}

/// Matches a whole id exactly when Python's `re.match` would match its start.
fn compile(regex: &str) -> Option<dense::DFA<Vec<u32>>> {
    let config = dense::Config::new()
        .start_kind(StartKind::Anchored)
        .match_kind(MatchKind::All)
        .dfa_size_limit(Some(SIZE_LIMIT))
        .determinize_size_limit(Some(SIZE_LIMIT));
    let mut builder = dense::Builder::new();
    builder
        .configure(config)
        .syntax(syntax::Config::new().unicode(false).utf8(false));
    builder.build(&format!("(?:{regex})(?s:.*)")).ok()
}

fn starts_only_with(automaton: &dense::DFA<Vec<u32>>, prefix: &Prefix) -> bool {
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let Ok(mut state) = automaton.start_state(&anchored) else {
        return false;
    };
    prefix.as_str().bytes().all(|wanted| {
        let leads_on = |byte| !automaton.is_dead_state(automaton.next_state(state, byte));
        let is_only_way = !(0..=u8::MAX).filter(|byte| *byte != wanted).any(leads_on);
        state = automaton.next_state(state, wanted);
        is_only_way
    })
}

/// Every combination of these patterns that some id of the group fits, each with such an id.
fn kinds_of_id(
    automata: &[&dense::DFA<Vec<u32>>],
    group: &Group,
) -> Option<BTreeMap<Vec<bool>, String>> {
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let start = automata
        .iter()
        .map(|it| it.start_state(&anchored).ok())
        .collect::<Option<Vec<_>>>()?;
    let mut reached = BTreeMap::from([(start, String::new())]);
    let digits = VmId::shape().map(|shaped| match group.hook {
        true => b"0123456789abcdef",
        false => shaped,
    });
    let positions = group.prefix.as_str().as_bytes().chunks(1);
    let positions: Vec<&[u8]> = positions.chain(Vec::from_iter(digits)).collect();
    for choices in positions {
        let mut next = BTreeMap::new();
        for (states, id) in &reached {
            for byte in choices {
                let after = automata
                    .iter()
                    .zip(states)
                    .map(|(it, state)| it.next_state(*state, *byte));
                next.entry(after.collect::<Vec<_>>())
                    .or_insert_with(|| format!("{id}{}", char::from(*byte)));
            }
        }
        reached = Some(next).filter(|next| next.len() <= MOST_STATES)?;
    }
    let fits = |states: Vec<_>| {
        automata
            .iter()
            .zip(states)
            .map(|(it, state)| it.is_match_state(it.next_eoi_state(state)))
            .collect()
    };
    Some(
        reached
            .into_iter()
            .map(|(states, id)| (fits(states), id))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// In a group with the hook, whose ids have any hex digits.
    fn judge(condition: Value) -> Matches {
        judge_in(condition, true)
    }

    fn judge_in(condition: Value, hook: bool) -> Matches {
        let group = serde_json::from_value(json!({ "prefix": "dev-", "hook": hook })).unwrap();
        Match::new(&serde_json::from_value(condition).unwrap()).judge(&group)
    }

    #[test]
    fn without_the_hook_no_id_spells_a_word() {
        for word in [".*db", ".*ca", ".*01", ".*fe"] {
            assert_eq!(judge_in(json!({"id": word}), false), Matches::Never);
            assert!(matches!(judge(json!({"id": word})), Matches::Winnable(_)));
        }
        let left = judge_in(json!({"id": ".*e2e"}), false);
        assert!(matches!(left, Matches::Winnable(_)));
    }

    #[test]
    fn a_match_is_the_groups_only_if_no_other_id_can_fit_it() {
        let is_ours = |condition: Value| {
            let condition = serde_json::from_value(condition).unwrap();
            Match::new(&condition).is_only_for(&"dev-".parse().unwrap())
        };
        let (ours, grains) = (json!({"id": r"dev-.*\z"}), json!({"chosen": "grains"}));
        assert!(is_ours(json!({"all": [ours, grains]})));
        assert!(is_ours(json!({"any": [ours, {"id": r"dev-1a\z"}]})));
        assert!(!is_ours(json!({"any": [ours, grains]})));
        assert!(!is_ours(json!({"not": ours})));
        for wider in ["dev", "dev-|prod-", ".*dev-", "de.-"] {
            assert!(!is_ours(json!({"id": wider})), "{wider}");
        }
    }

    #[test]
    fn a_pattern_is_judged_over_every_id_of_the_group() {
        assert_eq!(judge(json!({"id": r"dev-[0-9a-f]{16}\z"})), Matches::Always);
        assert_eq!(judge(json!({"id": "de"})), Matches::Always);
        for never in [".*web", ".*a{17}", "db", r"dev-\z"] {
            assert_eq!(judge(json!({"id": never})), Matches::Never, "{never}");
        }
        let only = "by choosing an id such as dev-aaaaaaaaaaaaaaaa".to_owned();
        assert_eq!(judge(json!({"id": ".*a{16}"})), Matches::Winnable(only));
    }

    #[test]
    fn patterns_of_one_match_must_fit_the_same_id() {
        let starts_a = json!({"id": "dev-a"});
        let starts_b = json!({"id": "dev-b"});
        assert_eq!(judge(json!({"all": [starts_a, starts_b]})), Matches::Never);
        assert_eq!(
            judge(json!({"any": [starts_a, {"not": starts_a}]})),
            Matches::Always
        );
    }

    #[test]
    fn what_cannot_be_analysed_matters_only_where_the_id_leaves_it_open() {
        let ahead = json!({"id": "(?!prod)"});
        assert!(matches!(judge(ahead.clone()), Matches::Unknown(_)));
        assert_eq!(
            judge(json!({"all": [{"id": "prod-"}, ahead, {"chosen": "grains"}]})),
            Matches::Never
        );
    }
}
