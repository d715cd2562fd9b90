//! How the database can fail.

use devvm_protocol::Code;
use rusqlite::ErrorCode;

use crate::model::{Refusal, TRY_AGAIN};

pub type Result<T> = std::result::Result<T, Error>;

/// `Display` gives the database's own words, which may name tables, users and hosts. They are for
/// the operator. A caller over the network gets the `summary`.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The database's file or server cannot be reached.
    #[error("{0}")]
    Unreachable(String),
    /// No TLS connection, or none that the URL lets us trust.
    #[error("{0}")]
    Tls(String),
    /// The database does not take the user or the password.
    #[error("{0}")]
    Denied(String),
    #[error("it takes no writes, as a standby does")]
    ReadOnly,
    /// A pooler hands our session to others between transactions.
    #[error("{0}")]
    SessionLost(String),
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is empty, and holds no registry")]
    NoRegistry,
    #[error("its registry was moved to {0}, so what it holds is out of date")]
    Moved(String),
    #[error("{0}")]
    DiskFull(String),
    #[error("it did not answer in time")]
    TimedOut,
    #[error("it has no record of a {0} that another record refers to")]
    Missing(&'static str),
    #[error("{0}")]
    Other(String),
}

impl Error {
    pub fn summary(&self) -> &'static str {
        match self {
            Self::Unreachable(_) | Self::Tls(_) | Self::Denied(_) => "it cannot be reached",
            Self::ReadOnly => "it takes no writes",
            Self::Damaged(_) | Self::NoRegistry => "it is damaged",
            Self::Moved(_) => "it was moved",
            Self::DiskFull(_) => "its disk is full",
            Self::TimedOut => "it did not answer in time",
            Self::SessionLost(_) | Self::Missing(_) | Self::Other(_) => {
                "it could not carry out a query"
            }
        }
    }

    /// For the operator, where the kind of error alone tells what to do.
    pub fn next_step(&self) -> Option<&'static str> {
        Some(match self {
            Self::Tls(_) => {
                "check `sslmode` and `sslrootcert` in the URL, and PostgreSQL's certificate"
            }
            Self::Denied(_) => "check the URL's user and password, and pg_hba.conf",
            Self::ReadOnly => "point the URL at the primary, or promote this standby",
            Self::SessionLost(_) => "if it is behind PgBouncer, set `pool_mode = session`",
            Self::Damaged(_) => "restore it from a backup, with `devvm-server restore`",
            Self::NoRegistry => {
                "check `database` in server.toml, or restore it from a backup; only `init`, \
                 `restore` and `database move` make a registry"
            }
            Self::Moved(_) => {
                "set `database` in server.toml to the new one; or, to restore or move a registry \
                 to this place, clear it first"
            }
            Self::DiskFull(_) => "make room on its disk",
            _ => return None,
        })
    }
}

impl From<tokio::time::error::Elapsed> for Error {
    fn from(_: tokio::time::error::Elapsed) -> Self {
        Self::TimedOut
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // sqlx passes a failed handshake on as an I/O error.
        match error.get_ref() {
            Some(inner) if inner.is::<rustls::Error>() => Self::Tls(error.to_string()),
            _ => Self::Unreachable(error.to_string()),
        }
    }
}

impl From<deadpool::managed::PoolError<Self>> for Error {
    fn from(error: deadpool::managed::PoolError<Self>) -> Self {
        match error {
            deadpool::managed::PoolError::Backend(error) => error,
            other => Self::Other(other.to_string()),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let message = error.to_string();
        match error.sqlite_error_code() {
            Some(ErrorCode::CannotOpen) => Self::Unreachable(message),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(message),
            Some(ErrorCode::DiskFull) => Self::DiskFull(message),
            Some(ErrorCode::DatabaseBusy | ErrorCode::OperationInterrupted) => Self::TimedOut,
            _ => Self::Other(message),
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let error = match error {
            sqlx::Error::Io(error) => return error.into(),
            sqlx::Error::Tls(error) => return Self::Tls(error.to_string()),
            sqlx::Error::Database(error) => error,
            other => return Self::Other(other.to_string()),
        };
        // `to_string` would add a line number of PostgreSQL's source.
        let message = error.message().to_owned();
        // These codes are in the appendix "PostgreSQL Error Codes" of its manual.
        match error.code().as_deref() {
            Some("57P01" | "57P02" | "57P03") => Self::Unreachable(message),
            Some("28000" | "28P01") => Self::Denied(message),
            Some("25006") => Self::ReadOnly,
            Some("26000" | "42P05") => Self::SessionLost(message),
            Some("XX001" | "XX002") => Self::Damaged(message),
            Some("53100") => Self::DiskFull(message),
            Some("55P03" | "57014") => Self::TimedOut,
            _ => Self::Other(message),
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let summary = error.summary();
        let hint = match error.next_step() {
            Some(mend) => format!("{TRY_AGAIN}{mend}"),
            None => "try again once the server's operator has checked it, and its disk".to_owned(),
        };
        let refusal = Self::new(
            Code::DatabaseFailed,
            format_args!("the server's database failed: {summary}"),
            hint,
        );
        match error {
            Error::TimedOut => refusal,
            with_more_to_say => refusal.because(with_more_to_say),
        }
    }
}
