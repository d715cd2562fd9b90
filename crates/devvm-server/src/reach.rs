//! Which of a group's VMs a match in top.sls admits, given that a guest chooses its 16 hex digits,
//! its grains and the pillar that is used for matching.
//!
//! The id patterns of a match become automata, which are run together over all 16^16 ids at once.

use std::collections::{BTreeMap, BTreeSet};

use devvm_protocol::Prefix;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use crate::salt::top::Condition;

const SIZE_LIMIT: usize = 10 << 20;
const MOST_STATES: usize = 100_000;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Always,
    Never,
    /// Not every VM gets it, but a guest can by these means.
    Winnable(String),
    Unknown(String),
}

/// The least and the most that a condition can come to, as the guest chooses.
#[derive(Clone, Copy)]
struct Range {
    surely: bool,
    possibly: bool,
}

pub fn judge(condition: &Condition, prefix: &Prefix) -> Verdict {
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
    let Some(kinds) = kinds_of_id(&patterns.values().collect::<Vec<_>>(), prefix) else {
        return Verdict::Unknown("its patterns are too intricate".to_owned());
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
        return Verdict::Never;
    };
    let with_id = format!("by choosing an id such as {id}");
    let what = chosen.into_iter().collect::<Vec<_>>().join(" and ");
    match unknown {
        _ if outcomes.iter().all(|(range, _)| range.surely) => Verdict::Always,
        _ if range.surely => Verdict::Winnable(with_id),
        Some(why) if what.is_empty() => Verdict::Unknown(why),
        _ if outcomes.iter().all(|(range, _)| range.possibly) => {
            Verdict::Winnable(format!("by choosing its own {what}"))
        }
        _ => Verdict::Winnable(format!("{with_id}, and its own {what}")),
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

/// Every combination of these patterns that some id of the group fits, each with such an id.
fn kinds_of_id(
    automata: &[&dense::DFA<Vec<u32>>],
    prefix: &Prefix,
) -> Option<BTreeMap<Vec<bool>, String>> {
    let anchored = start::Config::new().anchored(Anchored::Yes);
    let start = automata
        .iter()
        .map(|it| it.start_state(&anchored).ok())
        .collect::<Option<Vec<_>>>()?;
    let mut reached = BTreeMap::from([(start, String::new())]);
    let positions = prefix
        .as_str()
        .as_bytes()
        .chunks(1)
        .chain([&b"0123456789abcdef"[..]; 16]);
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

    fn verdict(condition: Value) -> Verdict {
        judge(
            &serde_json::from_value(condition).unwrap(),
            &"dev-".parse().unwrap(),
        )
    }

    #[test]
    fn a_pattern_is_judged_over_every_id_of_the_group() {
        assert_eq!(
            verdict(json!({"id": r"dev-[0-9a-f]{16}\z"})),
            Verdict::Always
        );
        assert_eq!(verdict(json!({"id": "de"})), Verdict::Always);
        for never in [".*web", ".*a{17}", "db", r"dev-\z"] {
            assert_eq!(verdict(json!({"id": never})), Verdict::Never, "{never}");
        }
        let only = "by choosing an id such as dev-aaaaaaaaaaaaaaaa".to_owned();
        assert_eq!(verdict(json!({"id": ".*a{16}"})), Verdict::Winnable(only));
    }

    #[test]
    fn patterns_of_one_match_must_fit_the_same_id() {
        let starts_a = json!({"id": "dev-a"});
        let starts_b = json!({"id": "dev-b"});
        assert_eq!(
            verdict(json!({"all": [starts_a, starts_b]})),
            Verdict::Never
        );
        assert_eq!(
            verdict(json!({"any": [starts_a, {"not": starts_a}]})),
            Verdict::Always
        );
    }

    #[test]
    fn what_cannot_be_analysed_matters_only_where_the_id_leaves_it_open() {
        let ahead = json!({"id": "(?!prod)"});
        assert!(matches!(verdict(ahead.clone()), Verdict::Unknown(_)));
        assert_eq!(
            verdict(json!({"all": [{"id": "prod-"}, ahead, {"chosen": "grains"}]})),
            Verdict::Never
        );
    }
}
