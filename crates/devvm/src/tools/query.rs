//! Asking a tool's program a question.

use std::process::Command;
use std::time::Duration;

use devvm_local::{Result, process};

/// Enough for a tool that is on this host, or near it.
pub const TIMEOUT: Duration = Duration::from_secs(20);
/// For an answer that a list can do without.
pub const SHORT_TIMEOUT: Duration = Duration::from_secs(3);

/// What the program prints for these arguments.
pub fn run(program: &str, words: &[&str]) -> Result<String> {
    output(process::command(program).args(words), TIMEOUT)
}

pub fn output(command: &mut Command, timeout: Duration) -> Result<String> {
    let ended = process::watch(command, Vec::new(), timeout, &mut |_| ())?;
    Ok(ended.into_output()?.trim().to_owned())
}
