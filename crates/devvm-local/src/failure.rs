//! The one error that people see: what failed, why, and what to do.

use std::fmt;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};

use crate::message::{self, Level, Message};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    what: String,
    causes: Vec<String>,
    hint: Option<String>,
}

impl Failure {
    pub fn new(what: impl fmt::Display) -> Self {
        Self {
            what: what.to_string(),
            causes: Vec::new(),
            hint: None,
        }
    }

    pub fn cause(mut self, cause: impl fmt::Display) -> Self {
        self.causes.push(cause.to_string());
        self
    }

    /// Adds the last few lines of a program's output as causes.
    pub fn with_last_lines(self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut lines = Vec::from_iter(lines);
        lines.retain(|line| !line.as_ref().trim().is_empty());
        let last_lines = &lines[lines.len().saturating_sub(6)..];
        (last_lines.iter()).fold(self, |failure, line| failure.cause(line.as_ref().trim()))
    }

    pub fn hint(mut self, hint: impl fmt::Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    pub fn next_step(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// Makes this failure the cause of a wider one.
    pub fn within(mut self, what: impl fmt::Display) -> Self {
        self.causes
            .insert(0, std::mem::replace(&mut self.what, what.to_string()));
        self
    }

    /// Starts its first line with `prefix`, such as the name of one machine among several.
    pub fn with_prefix(mut self, prefix: &str) -> Self {
        self.what.insert_str(0, prefix);
        self
    }

    /// Tells of it as an error, for a command that has more to do or to tell.
    pub fn report(&self) {
        self.print(Level::Error);
    }

    /// Tells of a failure that the command survives.
    pub fn warn(&self) {
        self.print(Level::Warning);
    }

    fn print(&self, level: Level) {
        let Self { what, causes, hint } = self.clone();
        let message = Message {
            level,
            what,
            causes,
            hint,
        };
        message.print();
    }
}

/// Another program's error becomes this program's own.
impl From<Message> for Failure {
    fn from(message: Message) -> Self {
        Self {
            what: message.what,
            causes: message.causes,
            hint: message.hint,
        }
    }
}

/// One line without the hint, for logs.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;
        self.causes
            .iter()
            .try_for_each(|cause| write!(f, ": {cause}"))
    }
}

impl From<devvm_protocol::Invalid> for Failure {
    fn from(error: devvm_protocol::Invalid) -> Self {
        Self::new(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded => Self::new(error).hint("free some space and try again"),
            PermissionDenied if cfg!(windows) => Self::new(error)
                .hint("close any program that has it open, or run this as its owner"),
            PermissionDenied if !is_root() => {
                Self::new(error).hint("run this as its owner, or as root")
            }
            _ => Self::new(error),
        }
    }
}

fn is_root() -> bool {
    #[cfg(target_os = "linux")]
    return rustix::process::geteuid().is_root();
    #[cfg(not(target_os = "linux"))]
    false
}

/// Says what was being done when an error came.
pub trait Context<T> {
    fn context(self, what: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Failure>> Context<T> for Result<T, E> {
    fn context(self, what: impl fmt::Display) -> Result<T> {
        self.map_err(|error| error.into().within(what))
    }
}

/// A program's `main`: exit 0 on success, 1 on failure and 2 on wrong usage.
pub fn run<Args: clap::Parser>(program: impl FnOnce(Args) -> Result<()>) -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(mut usage) if usage.use_stderr() => {
            // Clap quotes a stray argument, which may be a key, or a discovery string with secrets.
            for kind in [
                ContextKind::InvalidValue,
                ContextKind::InvalidArg,
                ContextKind::InvalidSubcommand,
            ] {
                if let Some(ContextValue::String(text)) = usage.get(kind)
                    && let Some((start, _)) = text.split_once('=')
                {
                    let shown =
                        format!("{}=…", start.split_whitespace().next().unwrap_or_default());
                    usage.insert(kind, ContextValue::String(shown));
                }
            }
            message::usage_error(&usage.to_string());
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    match program(args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            ExitCode::FAILURE
        }
    }
}
