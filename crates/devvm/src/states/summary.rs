//! Saying in a few lines how a run has ended.

use std::collections::BTreeSet;
use std::path::PathBuf;

use devvm_local::terminal::count;
use devvm_local::{Failure, Result};
use devvm_protocol::apply::ApplyRequest;
use devvm_protocol::report::{Highstate, HighstateOutcome, NextStep};
use devvm_protocol::state_run::{State, StateRun};
use serde_json::Value;

use super::progress::duration;
use crate::state::RunFolder;

const MOST_CAUSES: usize = 5;
const MOST_NAMES: usize = 4;
/// Of a longer text, these many lines of its start and of its end are shown.
const FIRST_LINES: usize = 4;
const LAST_LINES: usize = 8;
const LONGEST_LINE: usize = 300;

pub struct Summary<'a> {
    run: &'a StateRun,
    request: &'a ApplyRequest,
    /// Where Salt's whole output is, unless that could not be written.
    pub log: Option<PathBuf>,
}

impl<'a> Summary<'a> {
    /// Keeps Salt's whole output in `folder`.
    pub fn new(run: &'a StateRun, request: &'a ApplyRequest, folder: &RunFolder) -> Self {
        let log = folder.write("salt.log", &run.output);
        let log = log.inspect_err(Failure::warn).ok();
        Self { run, request, log }
    }

    /// The last line of a run that has passed, or why it has not.
    pub fn verdict(&self) -> Result<String> {
        let subject = self.subject();
        let StateRun { states, .. } = self.run;
        let (total, time) = (count(states.len(), "state"), duration(self.run.seconds));
        let failed = self.run.failed().count();
        let recorded = self.run.highstate.as_ref().filter(|it| !it.has_passed());
        let how = match recorded {
            Some(highstate) if highstate.outcome != HighstateOutcome::Failed => highstate.summary(),
            _ if self.run.test && !self.request.test => Highstate::ONLY_A_TEST.to_owned(),
            _ if !self.run.errors.is_empty() => "failed before any state ran".to_owned(),
            _ if failed > 0 || recorded.is_some() => {
                format!("failed in {failed} of {total}, in {time}")
            }
            _ => {
                let changed = states.iter().filter(|state| state.has_changed()).count();
                let verb = if self.request.test {
                    "would change"
                } else {
                    "changed"
                };
                return Ok(format!(
                    "The {subject} passed: {total}, {changed} {verb}, in {time}"
                ));
            }
        };
        let failure = Failure::new(format_args!("the {subject} {how}"));
        let failure = first_causes(self.run).iter().fold(failure, Failure::cause);
        Err(
            match (recorded.map(|it| it.outcome.next_step()), &self.log) {
                (Some(NextStep::Other(step)), _) => failure.hint(step),
                (_, Some(log)) => {
                    failure.hint(format_args!("Salt's whole output is in {}", log.display()))
                }
                _ => failure,
            },
        )
    }

    fn subject(&self) -> String {
        let names: Vec<_> = self.request.states.iter().map(|it| it.as_str()).collect();
        match (names.is_empty(), self.request.test) {
            (true, false) => "highstate".to_owned(),
            (true, true) => "test of the highstate".to_owned(),
            (false, false) => format!("run of {}", listed(&names)),
            (false, true) => format!("test of {}", listed(&names)),
        }
    }

    pub fn warning(&self) -> Option<Failure> {
        if self.request.overlay.is_some() && self.run.own_files.is_empty() {
            let hint = "give the folder that holds them as /srv/salt does on a master, which for \
                        the state `nginx` is the one above nginx/";
            return Some(Failure::new("Salt has used no file of --states").hint(hint));
        }
        self.run
            .highstate
            .as_ref()?
            .grains_warning()
            .map(Failure::new)
    }

    /// Which of the states came from the developer's folders.
    pub fn own_states(&self) -> Option<String> {
        let own: BTreeSet<_> = self.run.own_files.iter().map(String::as_str).collect();
        let is_own = |state: &&State| state.file.as_deref().is_some_and(|file| own.contains(file));
        let states = self.run.states.iter().filter(is_own).count();
        // Without a state of their own, the folders may still have a template or a map.jinja.
        let named = own
            .iter()
            .filter(|file| states == 0 || file.ends_with(".sls"));
        let named: Vec<_> = named.copied().collect();
        let others = match own.len() - named.len() {
            0 => String::new(),
            others => format!(", and {}", count(others, "other file")),
        };
        let total = count(self.run.states.len(), "state");
        (!self.run.states.is_empty() && !own.is_empty()).then(|| {
            format!(
                "From your folder: {states} of {total} ({}{others})",
                listed(&named)
            )
        })
    }

    /// What a test says that each state would change.
    pub fn changes(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for state in self
            .run
            .states
            .iter()
            .filter(|it| self.request.test && it.has_changed())
        {
            lines.push(title(state));
            let changes = state.changes.as_object().filter(|all| !all.is_empty());
            let described = |(name, value): (&String, &Value)| match value {
                Value::String(diff) if name == "diff" => diff.clone(),
                Value::String(text) => format!("{name}: {text}"),
                value => format!("{name}: {value}"),
            };
            let texts = changes.map_or(vec![state.comment.clone()], |all| {
                all.iter().map(described).collect()
            });
            lines.extend(texts.iter().flat_map(|text| text.lines()).map(indented));
        }
        lines
    }
}

/// Each is a line, and beneath that Salt's own words.
pub fn first_causes(run: &StateRun) -> Vec<String> {
    let errors = run.errors.iter().map(|error| match &error.file {
        Some(file) => with_words(file, &error.text),
        None => {
            let (first, rest) = error.text.split_once('\n').unwrap_or((&error.text, ""));
            with_words(first, rest)
        }
    });
    let states = run.first_causes().map(|state| {
        // A command's comment says only that it was run.
        let printed = |name: &str| state.changes[name].as_str().filter(|text| !text.is_empty());
        let output = printed("stderr").or_else(|| printed("stdout"));
        let words = format!("{}\n{}", state.comment, output.unwrap_or_default());
        with_words(&title(state), &words)
    });
    let mut causes: Vec<_> = errors.chain(states).collect();
    if let more @ 1.. = causes.len().saturating_sub(MOST_CAUSES) {
        causes.truncate(MOST_CAUSES);
        causes.push(format!("and {more} more"));
    }
    if let followers @ 1.. = run.failed().filter(|state| state.only_followed).count() {
        causes.push(format!(
            "{} failed only as a result",
            count(followers, "other state")
        ));
    }
    causes
}

fn title(state: &State) -> String {
    let place = (state.file.as_ref()).map_or(String::new(), |file| format!(", in {file}"));
    // A line break would let an id pass for a line of ours.
    format!("{} {}{place}", state.function, state.id).replace('\n', "\\n")
}

fn with_words(title: &str, words: &str) -> String {
    let is_filler = |line: &&str| ["", "---", "[...]"].contains(&line.trim());
    let mut lines: Vec<_> = words.lines().filter(|line| !is_filler(line)).collect();
    if lines.len() > FIRST_LINES + LAST_LINES {
        lines.splice(FIRST_LINES..lines.len() - LAST_LINES, ["..."]);
    }
    let lines = lines
        .iter()
        .map(|line| indented(&format!("{line:.LONGEST_LINE$}")));
    Vec::from_iter([format!("{title:.LONGEST_LINE$}")].into_iter().chain(lines)).join("\n")
}

fn indented(line: &str) -> String {
    format!("  {}", line.replace('\t', "    "))
}

fn listed(names: &[&str]) -> String {
    match names.len().saturating_sub(MOST_NAMES) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..MOST_NAMES].join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn state(id: &str, result: Value, comment: &str) -> Value {
        json!({ "id": id, "function": "cmd.run", "file": "a.sls", "result": result,
            "only_followed": id == "follower", "comment": comment, "changes": {}, "seconds": 0.1 })
    }

    fn verdict(run: Value, test: bool) -> Result<String, String> {
        let run = serde_json::from_value(run).unwrap();
        let request = ApplyRequest {
            test,
            ..ApplyRequest::default()
        };
        let summary = Summary {
            run: &run,
            request: &request,
            log: None,
        };
        summary.verdict().map_err(|failure| failure.to_string())
    }

    #[test]
    fn a_run_that_only_pretends_passes_only_as_a_test() {
        let run = json!({ "states": [state("a", json!(null), "")], "test": true, "seconds": 68 });
        assert_eq!(
            verdict(run.clone(), true).unwrap(),
            "The test of the highstate passed: 1 state, 1 would change, in 1m 08s"
        );
        assert!(verdict(run, false).unwrap_err().contains("applied nothing"));
    }

    #[test]
    fn any_failure_fits_on_a_screen() {
        let long = format!("{}\n{}the end", "x".repeat(9999), "more\n".repeat(500));
        let causes = (0..40).map(|n| state(&format!("s{n}"), json!(false), &long));
        let followers = (0..300).map(|_| state("follower", json!(false), ""));
        let run = json!({ "states": Vec::from_iter(causes.chain(followers)) });
        let said = verdict(run, false).unwrap_err();
        assert!(
            said.starts_with("the highstate failed in 340 of 340 states"),
            "{said}"
        );
        assert!(said.ends_with("the end: and 35 more: 300 other states failed only as a result"));
        assert!(said.lines().count() < 70 && said.len() < 3000, "{said}");
    }
}
