//! How the database can fail.

pub type Result<T> = std::result::Result<T, Error>;

/// `Display` gives the database's own words, which may name tables, users and hosts. They are for
/// the operator. A caller over the network gets the `summary`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its file or its server cannot be reached.
    #[error("{0}")]
    Unreachable(std::io::Error),
    #[error("{0}")]
    DiskFull(String),
    #[error("it did not answer in time")]
    TimedOut,
    #[error("it has no record of a {0} that another record refers to")]
    Missing(&'static str),
    #[error("{0}")]
    Other(String),
}

const SQLITE_FULL: &str = "13";
const POSTGRES_DISK_FULL: &str = "53100";

impl Error {
    pub fn summary(&self) -> String {
        match self {
            Self::Unreachable(_) | Self::TimedOut => self.to_string(),
            Self::DiskFull(_) => "its disk is full".to_owned(),
            Self::Missing(_) | Self::Other(_) => "it could not carry out a query".to_owned(),
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Io(error) => Self::Unreachable(error),
            sqlx::Error::PoolTimedOut => Self::TimedOut,
            sqlx::Error::Database(error) => {
                // `to_string` would add a line number of PostgreSQL's source.
                let message = error.message().to_owned();
                match error.code().as_deref() {
                    Some(SQLITE_FULL | POSTGRES_DISK_FULL) => Self::DiskFull(message),
                    _ => Self::Other(message),
                }
            }
            other => Self::Other(other.to_string()),
        }
    }
}
