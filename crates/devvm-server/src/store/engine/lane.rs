//! Readers come in three lanes, each with connections of its own. So a report or a chore can never
//! take the connection that a join needs.

use std::time::Duration;

/// For any one wait of a request. It is less than a client waits, so that the client gets our
/// error and not its own time-out.
pub(in crate::store) const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::store) enum Lane {
    /// A few rows, found by an index.
    Requests,
    Chores,
    /// Searches and lists, which may read whole tables.
    Reports,
}

impl Lane {
    pub const ALL: [Self; 3] = [Self::Requests, Self::Chores, Self::Reports];

    pub fn connections(self) -> usize {
        match self {
            Self::Requests => 3,
            Self::Chores | Self::Reports => 1,
        }
    }

    /// How long one statement may take.
    pub fn deadline(self) -> Duration {
        match self {
            Self::Requests | Self::Chores => PATIENCE,
            Self::Reports => Duration::from_secs(60),
        }
    }
}

/// The most rows that one query of a long list returns.
pub const PAGE: usize = 1000;
