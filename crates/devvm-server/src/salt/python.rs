//! Running a script in Salt's own Python, so that Salt itself reads the master's settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use devvm_local::{Context, Failure, Result, file, process};
use serde::de::DeserializeOwned;

use super::authors;

const LIMIT: Duration = Duration::from_secs(120);

/// The script gets the master's settings file and then `args`, and leaves its result in `answer`.
/// It can import `modules`, which are names with their source.
pub fn run<'a, T: DeserializeOwned>(
    script: &str,
    modules: &[(&str, &str)],
    config_dir: &Path,
    args: impl IntoIterator<Item = &'a str>,
) -> Result<T> {
    if !config_dir.is_dir() {
        return Err(
            Failure::new(format_args!("{} is not a folder", config_dir.display()))
                .hint("give the folder that holds the master's settings as --salt-config"),
        );
    }
    let (python, config_dir) = (interpreter()?, config_dir.canonicalize()?);
    let mut command = Command::new(&python);
    authors::run_as_least_trusted(&mut command, &python, &config_dir)?;
    // From the root, so that no `salt` folder in the working folder is imported.
    command
        .current_dir("/")
        .args(["-c", include_str!("start.py")]);
    command.arg(config_dir.join("master")).args(args);
    let sources = BTreeMap::from_iter(modules.iter().copied().chain([("__main__", script)]));
    let sources = serde_json::to_vec(&sources).map_err(Failure::new)?;
    let output = process::run(&mut command, sources, LIMIT)?.into_output()?;
    let answer = serde_json::from_str(&output);
    answer
        .map_err(Failure::new)
        .context("cannot understand Salt's answer")
}

/// The interpreter of `salt-master`: from its first line, or beside it where that line is a
/// shell's, as in Salt's own packages and in a virtual environment with a long path.
fn interpreter() -> Result<PathBuf> {
    let program = which::which("salt-master").map_err(|_| {
        Failure::new("salt-master is not on the PATH")
            .hint("run this on the Salt master's host, with Salt's programs on the PATH")
    })?;
    let program = program.canonicalize()?;
    let script = file::read(&program)?.unwrap_or_default();
    let script = String::from_utf8_lossy(&script);
    let first_line = script
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("#!"));
    let named = first_line
        .unwrap_or_default()
        .split_whitespace()
        .find(|w| w.contains("python"));
    let beside = ["bin/python3", "python3"].map(|name| program.with_file_name(name));
    let found = named
        .map(PathBuf::from)
        .or_else(|| beside.into_iter().find(|path| path.is_file()));
    found.ok_or_else(|| {
        Failure::new(format_args!(
            "cannot tell which Python runs {}",
            program.display()
        ))
        .hint("put the folder of Salt's own programs first on the PATH")
    })
}
