//! Running another program, with a deadline.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use crate::{Context, Failure, Result};

/// How long to wait for more output before asking whether the program has ended.
const QUIET: Duration = Duration::from_millis(100);

/// A program that has ended, or was killed at its deadline.
pub struct Ended {
    pub stdout: String,
    pub stderr: String,
    name: String,
    limit: Duration,
    /// Absent if the program was killed.
    status: Option<ExitStatus>,
}

/// A command for `program`, which is found as a shell would find it.
pub fn command(program: &str) -> Command {
    Command::new(find(program, &std::env::current_dir().unwrap_or_default()))
}

/// Like `command`, but to run in `folder`.
pub fn command_in(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(find(program, folder));
    command.current_dir(folder);
    command
}

/// On Windows, `Command` looks only for NAME.exe, and many tools are installed as NAME.cmd.
fn find(program: &str, folder: &Path) -> PathBuf {
    if cfg!(windows)
        && let Ok(found) = which::which_in(program, std::env::var_os("PATH"), folder)
    {
        return found;
    }
    program.into()
}

/// The standard output of `command`. If it fails, the end of its output is the cause.
pub fn output(command: &mut Command, limit: Duration) -> Result<String> {
    run(command, Vec::new(), limit)?.into_output()
}

/// Fails only if the program cannot be started.
pub fn run(command: &mut Command, input: Vec<u8>, limit: Duration) -> Result<Ended> {
    let name = command.get_program().to_string_lossy().into_owned();
    let attempt = || -> std::io::Result<_> {
        // Files and not pipes: a daemon that the command leaves behind would hold a pipe open.
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        command
            .stdin(Stdio::piped())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        let mut child = command.spawn()?;
        feed(&mut child, input);
        Ok((wait(child, limit)?, text(stdout)?, text(stderr)?))
    };
    let (status, stdout, stderr) = attempt().context(format_args!("cannot run {name}"))?;
    Ok(Ended {
        stdout,
        stderr,
        name,
        limit,
        status,
    })
}

/// Like `run`, and gives `on_line` each line of standard output as it comes. The program writes to
/// pipes, which is all that a snap's `docker` or `lxc` may write to.
pub fn watch(
    command: &mut Command,
    input: Vec<u8>,
    limit: Duration,
    on_line: &mut dyn FnMut(&str),
) -> Result<Ended> {
    let name = command.get_program().to_string_lossy().into_owned();
    let deadline = Instant::now() + limit;
    let (mut stdout, mut stderr) = (String::new(), String::new());
    let attempt = || -> std::io::Result<_> {
        let mut running = Running::start(command)?;
        running.feed(input);
        while Instant::now() < deadline {
            match running.listen()? {
                Heard::Out(line) => {
                    on_line(&line);
                    stdout += &(line + "\n");
                }
                Heard::Err(line) => stderr += &(line + "\n"),
                Heard::Nothing => {}
                Heard::End => break,
            }
        }
        wait(
            running.child,
            deadline.saturating_duration_since(Instant::now()),
        )
    };
    let status = attempt().context(format_args!("cannot run {name}"))?;
    Ok(Ended {
        stdout,
        stderr,
        name,
        limit,
        status,
    })
}

/// A program whose output is read line by line, while it runs.
pub struct Running {
    pub child: Child,
    lines: mpsc::Receiver<Heard>,
    has_ended: bool,
}

pub enum Heard {
    Out(String),
    Err(String),
    /// The program has been quiet for a moment.
    Nothing,
    End,
}

impl Running {
    pub fn start(command: &mut Command) -> std::io::Result<Self> {
        command.stdin(Stdio::piped());
        let mut child = (command.stdout(Stdio::piped()).stderr(Stdio::piped())).spawn()?;
        let (sender, lines) = mpsc::channel();
        send_lines(child.stdout.take(), Heard::Out, sender.clone());
        send_lines(child.stderr.take(), Heard::Err, sender);
        Ok(Self {
            child,
            lines,
            has_ended: false,
        })
    }

    /// Gives the program its whole standard input.
    pub fn feed(&mut self, input: Vec<u8>) {
        feed(&mut self.child, input);
    }

    pub fn listen(&mut self) -> std::io::Result<Heard> {
        match self.lines.recv_timeout(QUIET) {
            Ok(line) => Ok(line),
            // The pipes may outlive the program, as when ssh leaves a shared connection behind.
            Err(RecvTimeoutError::Timeout) if !self.has_ended => {
                self.has_ended = self.child.try_wait()?.is_some();
                Ok(Heard::Nothing)
            }
            Err(_) => Ok(Heard::End),
        }
    }
}

fn send_lines(
    pipe: Option<impl Read + Send + 'static>,
    kind: fn(String) -> Heard,
    to: mpsc::Sender<Heard>,
) {
    let lines = BufReader::new(pipe.expect("it is piped")).split(b'\n');
    std::thread::spawn(move || {
        let mut lines = lines.map_while(Result::ok);
        lines.try_for_each(|line| to.send(kind(String::from_utf8_lossy(&line).into_owned())))
    });
}

/// A program that stops reading says why by its status.
fn feed(child: &mut Child, input: Vec<u8>) {
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        std::thread::spawn(move || stdin.write_all(&input));
    }
}

/// `None` if the program had to be killed.
fn wait(mut child: Child, limit: Duration) -> std::io::Result<Option<ExitStatus>> {
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(status)
}

impl Ended {
    pub fn has_succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// The program's standard output, if it succeeded.
    pub fn into_output(self) -> Result<String> {
        let Self { name, limit, .. } = &self;
        let failure = match self.status {
            Some(status) if status.success() => return Ok(self.stdout),
            Some(status) => Failure::new(format_args!("{name} failed ({status})")),
            None => Failure::new(format_args!("{name} did not finish within {limit:?}")),
        };
        Err(failure.with_last_lines(self.stdout.lines().chain(self.stderr.lines())))
    }
}

fn text(mut file: std::fs::File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
