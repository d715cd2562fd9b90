//! Results go to standard output, and progress and notes to standard error. Text from elsewhere is
//! escaped, so that it cannot control the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::ProgressBar;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

pub use crate::message::{harmless, note};
use crate::{Context, Failure, Listing, Result};

/// Prints a result as it is. A reader that has gone, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    print_part(format_args!("{text}\n"))
}

pub(crate) fn print_part(text: impl Display) -> Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a line of results that may hold text from elsewhere.
pub fn say(text: impl Display) -> Result<()> {
    print(harmless(text))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    print(pretty_json(value)?)
}

pub(crate) fn pretty_json(value: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string_pretty(value).map_err(io::Error::from);
    text.context("cannot write JSON")
}

pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    Listing::new(header, false).add_rows(rows)
}

/// A table's cell for a value that may be absent.
pub fn or_dash(value: Option<impl Display>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}

pub fn yes_or_no(is_so: bool) -> String {
    if is_so { "yes" } else { "no" }.to_owned()
}

/// Such as `1 VM` or `3 VMs`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A name, marked unless someone has vouched for it.
pub fn name(name: impl Display, is_verified: bool) -> String {
    let mark = if is_verified { "" } else { " (unverified)" };
    format!("{name}{mark}")
}

/// The time since `moment` in its largest unit, such as `3d`.
pub fn age(moment: Timestamp) -> String {
    span(Timestamp::now().duration_since(moment))
}

pub fn span(length: SignedDuration) -> String {
    let seconds = length.as_secs().max(0).unsigned_abs();
    format!(
        "{:#}",
        indicatif::HumanDuration(Duration::from_secs(seconds))
    )
}

/// Does `work` under a spinner on a terminal, and after a plain line elsewhere.
pub fn step<T>(what: impl Display, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        note(what);
        return work();
    }
    let spinner = ProgressBar::new_spinner().with_message(harmless(what));
    spinner.enable_steady_tick(Duration::from_millis(80));
    let result = work();
    spinner.finish_and_clear();
    result
}

/// Whether a person is there to answer a question.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The options of a command that shows its plan before it acts.
#[derive(clap::Args)]
pub struct Consent {
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
}

impl Consent {
    pub fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    /// Whether `is_given` would ask a person, or only wants the plan shown.
    pub fn wants_plan(&self) -> bool {
        self.dry_run || (!self.yes && is_attended())
    }

    /// Asks unless an option has answered. Without a terminal, having to ask is an error.
    pub fn is_given(&self, question: &str) -> Result<bool> {
        if self.dry_run || self.yes {
            return Ok(self.yes);
        }
        if !is_attended() {
            return Err(
                Failure::new("changed nothing, since there is no terminal to ask on")
                    .hint("give --yes to go ahead, or --dry-run to only see the plan"),
            );
        }
        let question = dialoguer::Confirm::new().with_prompt(question);
        question
            .default(false)
            .wait_for_newline(true)
            .interact()
            .map_err(Failure::new)
    }
}
