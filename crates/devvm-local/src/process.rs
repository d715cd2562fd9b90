//! Running another program, with a deadline.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::{Context, Failure, Result};

/// The standard output of `command`. If it fails, the end of its output is the cause.
pub fn output(command: &mut Command, limit: Duration) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    // Files and not pipes: a daemon that the command leaves behind would hold a pipe open.
    let run = |command: &mut Command| -> std::io::Result<_> {
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        command
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let mut child = command.spawn()?;
        let status = child.wait_timeout(limit)?;
        if status.is_none() {
            child.kill()?;
            child.wait()?;
        }
        Ok((status, text(stdout)?, text(stderr)?))
    };
    let (status, stdout, stderr) = run(command).context(format_args!("cannot run {name}"))?;
    let failure = match status {
        Some(status) if status.success() => return Ok(stdout),
        Some(status) => Failure::new(format_args!("{name} failed ({status})")),
        None => Failure::new(format_args!("{name} did not finish within {limit:?}")),
    };
    let lines: Vec<_> = stdout
        .lines()
        .chain(stderr.lines())
        .filter(|l| !l.is_empty())
        .collect();
    Err(lines[lines.len().saturating_sub(5)..]
        .iter()
        .fold(failure, Failure::cause))
}

fn text(mut file: std::fs::File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
