//! Asking a Salt on this host for the master's settings.
//!
//! This runs Salt's loader in Salt's Python. `salt-run` would write to the master's job cache, and
//! fails on a 3008 master that has never been started.

use std::path::{Path, PathBuf};

use devvm_local::{Context, Failure, Result};
use serde::{Deserialize, Serialize};

use super::options::MasterOptions;
use super::python;

/// Salt's answer, with the folder that it is about.
#[derive(Serialize, Deserialize)]
pub struct Probe {
    pub config_dir: PathBuf,
    pub options: MasterOptions,
}

impl Probe {
    pub fn run(config_dir: &Path) -> Result<Self> {
        Ok(Self {
            config_dir: config_dir.to_owned(),
            options: python::run(include_str!("probe.py"), &[], config_dir, [])?,
        })
    }

    /// For a master that is set up already, where a folder without settings is the wrong folder.
    pub fn run_again(config_dir: &Path) -> Result<Self> {
        if !has_settings(config_dir)? {
            let what = format!("{} holds no master's settings", config_dir.display());
            return Err(Failure::new(what).hint("check `config_dir` in server.toml"));
        }
        Self::run(config_dir)
    }
}

fn has_settings(config_dir: &Path) -> Result<bool> {
    let exists = |name| config_dir.join(name).try_exists();
    let found = exists("master").and_then(|found| Ok(found || exists("master.d")?));
    found.context(format_args!("cannot read {}", config_dir.display()))
}

#[cfg(test)]
mod tests {
    /// The words of a Python constant in triple quotes.
    fn names<'a>(source: &'a str, constant: &str) -> Vec<&'a str> {
        let (_, rest) = source.split_once(&format!("{constant} = \"\"\"")).unwrap();
        let (text, _) = rest.split_once("\"\"\"").unwrap();
        text.split_whitespace().collect()
    }

    #[test]
    fn the_probe_and_the_runner_tell_the_same_settings() {
        let probe = include_str!("probe.py");
        let runner = include_str!("../../../../examples/salt-api/runners/devvm.py");
        for constant in ["VALUES", "SWITCHES"] {
            assert_eq!(names(probe, constant), names(runner, constant));
        }
    }
}
