//! Running the three real programs, and checking what they print.

use super::files;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::Value;
use wait_timeout::ChildExt;

use super::sample::credentials_in;
use super::wait::LIMIT;

/// The folder of the three programs. `cargo test` builds a package's program only for that package's
/// own integration tests, so a run of this package alone could meet one that is out of date.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_BIN_EXE_devvm-server"))
        .parent()
        .unwrap();
    let changed_at = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    for program in ["devvm", "devvm-agent"] {
        let crates = [program, "devvm-client", "devvm-local", "devvm-protocol"];
        let sources = crates.map(|name| files::in_repository(&format!("crates/{name}/src")));
        let newest = sources
            .iter()
            .flat_map(|it| files::beneath(it).into_keys())
            .filter(|it| is_compiled(it))
            .map(|it| changed_at(&it))
            .max();
        assert!(
            changed_at(&folder.join(program)) >= newest.flatten(),
            "{program} is out of date; run `cargo test` for the whole workspace, or `cargo build` first"
        );
    }
    folder.to_owned()
});

/// Only a build without the keyring has no_keyring.rs.
fn is_compiled(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "rs") && !path.ends_with("no_keyring.rs")
}

/// A command that is ready to run.
pub struct Program {
    command: Command,
    stdin: Vec<u8>,
}

impl Program {
    /// One of `devvm`, `devvm-agent` and `devvm-server`.
    pub fn new(name: &str) -> Self {
        Self::launched_by(&[], name)
    }

    pub fn path_of(name: &str) -> PathBuf {
        PROGRAMS.join(name)
    }

    /// `new`, started through a command such as `prlimit`.
    pub fn launched_by(launcher: &[&str], name: &str) -> Self {
        let path = Self::path_of(name);
        match launcher {
            [] => Self::other(path),
            [first, rest @ ..] => Self::other(first).args(rest).arg(path),
        }
    }

    /// Any program, with nothing that could lead it to the machine's own devvm, keyring or AWS.
    pub fn other(path: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new(path);
        command.env_clear().current_dir("/");
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", "/nonexistent");
        command.env("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent");
        command.env("AWS_EC2_METADATA_DISABLED", "true");
        // With this, the C library's resolver fails without sending a query.
        command.env("RES_OPTIONS", "attempts:0");
        Self {
            command,
            stdin: Vec::new(),
        }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn in_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        self.stdin = input.as_ref().to_vec();
        self
    }

    #[track_caller]
    pub fn run(mut self) -> Output {
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        stdin.write_all(&self.stdin).unwrap();
        stdin.rewind().unwrap();
        self.command.stdin(stdin);
        self.command.stdout(stdout.try_clone().unwrap());
        self.command.stderr(stderr.try_clone().unwrap());

        let mut running = Running(self.command.spawn().unwrap());
        let status = running.wait();
        Output {
            status,
            out: read_all(stdout),
            err: read_all(stderr),
        }
    }

    /// Starts it, with its standard error going to `log`.
    pub fn spawn(mut self, log: File) -> Running {
        self.command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log);
        Running(self.command.spawn().unwrap())
    }
}

/// A program that is killed when this is dropped.
pub struct Running(Child);

impl Running {
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }

    /// Returns its exit status.
    #[track_caller]
    pub fn wait(&mut self) -> i32 {
        let status = self
            .0
            .wait_timeout(LIMIT)
            .unwrap()
            .expect("the program did not end");
        status
            .code()
            .unwrap_or_else(|| panic!("the program ended by {status}"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn read_all(mut file: File) -> String {
    let mut text = String::new();
    file.rewind().unwrap();
    file.read_to_string(&mut text).unwrap();
    text
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{self:#?}");
        self
    }

    /// The result of a command that succeeded, without the line's end.
    #[track_caller]
    pub fn text(self) -> String {
        self.ok().out.trim().to_owned()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    /// The rows of a JSON list.
    #[track_caller]
    pub fn rows(self) -> Vec<Value> {
        serde_json::from_value(self.json()).unwrap()
    }

    /// It succeeded, and said this on standard error.
    #[track_caller]
    pub fn notes(self, words: &str) -> Self {
        assert!(self.err.contains(words), "no {words:?} in {self:#?}");
        self.ok()
    }

    /// Exit 1, no result, and a message with these words and a next step.
    #[track_caller]
    pub fn refused(self, words: &[&str]) -> Self {
        assert_eq!((self.status, self.out.as_str()), (1, ""), "{self:#?}");
        for word in ["error: ", "hint: "].iter().chain(words) {
            assert!(self.err.contains(word), "no {word:?} in {}", self.err);
        }
        self
    }

    /// A doctor's JSON ends at this link, and says how to mend it. Returns the links before it.
    #[track_caller]
    pub fn broken_at(self, link: &str, words: &[&str]) -> Vec<String> {
        let report: Value = serde_json::from_str(&self.out).unwrap();
        let (last, before) = report["checks"].as_array().unwrap().split_last().unwrap();
        assert_eq!(
            (self.status, &report["ok"]),
            (1, &false.into()),
            "{}",
            self.out
        );
        assert!(last["link"] == link && last["ok"] == false, "{}", self.out);
        assert!(
            before.iter().all(|check| check["ok"] != false),
            "{}",
            self.out
        );
        assert!(credentials_in(&format!("{}{}", self.out, self.err)).is_empty());

        let hint = last["hint"].as_str().unwrap();
        let message = format!("{} {hint}", last["detail"].as_str().unwrap());
        assert!(!hint.is_empty());
        for word in words {
            assert!(message.contains(word), "no {word:?} in {message}");
        }
        before
            .iter()
            .map(|check| check["link"].as_str().unwrap().to_owned())
            .collect()
    }
}
