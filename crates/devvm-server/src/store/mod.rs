//! The database. All SQL is here, a file to a table, as methods of `Reader` and `Writer`. The same
//! queries serve SQLite and PostgreSQL.

mod copy;
mod engine;
pub mod lease_clock;
mod search;
mod tables;

pub use self::copy::{MasterKeys, Merged, merge};
pub use self::engine::{Error, Found, Reader, Result, Store, Writer, empty_the_log};
pub use self::lease_clock::Ticker;
pub use self::search::{
    Examined, HEALTHS, HealthChoice, HealthRule, OwnerFilter, PAGE_SIZE, Scope, Search, Show, Sort,
    States, Tally, Turnover, VmFilter,
};
pub use self::tables::{
    AuthorityRecord, Ending, Event, EventFilter, GroupMembers, GroupSize, KeyLife, KeyRecord,
    LeaseClock, Leftovers, MachineRecord, MasterRecord, PageUser, PersonId, PersonKind,
    PersonRecord, PinHolder, Readiness, RotationBacklog, ServerRecord, SignIn, Stage, TicketRecord,
    WrittenKey,
};

/// The most rows that one query of a long list returns.
pub const PAGE: usize = 1000;
