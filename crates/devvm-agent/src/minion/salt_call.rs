//! Running the guest's `salt-call` with settings of our own, in a temporary folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use devvm_local::{Context, Failure, Result, process, terminal};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::system::paths;

/// Salt gives up by itself on a master that is silent. So this is only for a guest that is very
/// slow, as under emulation on a busy host.
const TIMEOUT: Duration = Duration::from_secs(600);
const REPORT_EVERY: Duration = Duration::from_secs(40);
/// This starts the line on which questions.py prints its answer.
const ANSWER: &str = "devvm-answer ";

/// The name and the text of a file in this crate's folder `python`.
macro_rules! python {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/python/", $name)),
        )
    };
}
pub(crate) use python;

pub struct SaltCall(PathBuf);

impl SaltCall {
    /// `None` if Salt is not installed.
    pub fn find() -> Option<Self> {
        let on_path = which::which("salt-call");
        let found =
            on_path.or_else(|_| which::which_in("salt-call", Some(paths::SALT_SEARCH_PATH), "/"));
        found.ok().map(Self)
    }

    pub fn require() -> Result<Self> {
        Self::find().ok_or_else(|| {
            Failure::new("Salt is not installed")
                .hint("`highstate: true` in the Vagrantfile installs it, as does `devvm attach --highstate`")
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A folder for `ask`.
    pub fn new_config_dir() -> Result<TempDir> {
        let (_, questions) = python!("questions.py");
        Self::new_module_dir("modules", &[("devvm.py", questions)])
    }

    /// A folder for `--module-dirs`, with these modules of one kind. `salt-call` may read it after
    /// it has changed to the minion's user.
    pub fn new_module_dir(kind: &str, modules: &[(&str, &str)]) -> Result<TempDir> {
        let make = || {
            let readable = Permissions::from_mode(0o755);
            let folder = tempfile::Builder::new().permissions(readable).tempdir()?;
            let inner = folder.path().join(kind);
            fs::create_dir(&inner)?;
            let mut files = modules.iter().copied().chain([python!("_devvm_states.py")]);
            let written = files.try_for_each(|(name, text)| fs::write(inner.join(name), text));
            written.map(|()| folder)
        };
        make().context(format_args!(
            "cannot write in {}",
            std::env::temp_dir().display()
        ))
    }

    /// Runs the function of questions.py that `args` name, and returns its answer.
    pub fn ask<T: DeserializeOwned>(&self, config_dir: &Path, args: &[&str]) -> Result<T> {
        let mut command = Command::new(&self.0);
        command.arg("--config-dir").arg(config_dir);
        command.arg("--module-dirs").arg(config_dir);
        command.arg("--out=quiet").args(args);
        let output = reporting_slowness(|| process::output(&mut command, TIMEOUT))?;
        let answer = output
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix(ANSWER));
        let printed = || Failure::new(format_args!("salt-call printed only {:?}", output.trim()));
        serde_json::from_str(answer.ok_or_else(printed)?).map_err(Failure::new)
    }
}

fn reporting_slowness<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let (working, ended) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        while ended.recv_timeout(REPORT_EVERY) == Err(RecvTimeoutError::Timeout) {
            terminal::note(format_args!(
                "This guest or its master is slow: salt-call is still at work after {} s.",
                started.elapsed().as_secs()
            ));
        }
    });
    let result = work();
    drop(working);
    result
}
