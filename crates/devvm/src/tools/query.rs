//! Asking a tool's program a question.

use std::time::Duration;

use devvm_local::{Result, process};

/// Enough for a tool that is on this host, or near it.
pub const TIMEOUT: Duration = Duration::from_secs(20);

/// What the program prints for these arguments.
pub fn run(program: &str, words: &[&str]) -> Result<String> {
    let output = process::output(process::command(program).args(words), TIMEOUT)?;
    Ok(output.trim().to_owned())
}
