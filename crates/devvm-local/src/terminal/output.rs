//! Printing results, and showing progress.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::ProgressBar;
use serde::Serialize;

use crate::message::{note, sanitize};
use crate::{Context, Result};

/// Prints a result as it is. A reader that has gone, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    print_part(format_args!("{text}\n"))
}

/// The same without a line break.
pub fn print_part(text: impl Display) -> Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a line of results that may hold text from elsewhere.
pub fn say(text: impl Display) -> Result<()> {
    print(sanitize(text))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    print(pretty_json(value)?)
}

pub(crate) fn pretty_json(value: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string_pretty(value).map_err(io::Error::from);
    text.context("cannot write JSON")
}

/// Does `work` under a spinner on a terminal, and after a plain line elsewhere.
pub fn step<T>(what: impl Display, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        note(what);
        return work();
    }
    let spinner = ProgressBar::new_spinner().with_message(sanitize(what));
    spinner.enable_steady_tick(Duration::from_millis(80));
    let result = work();
    spinner.finish_and_clear();
    result
}
