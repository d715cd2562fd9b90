//! The database. All SQL is here, as methods of `Reader` and `Writer`. The same queries serve SQLite
//! and PostgreSQL.

mod copy;
mod engine;
pub mod lease_clock;
mod search;
mod tables;

pub use self::copy::{MasterKeys, Merged, merge};
pub use self::engine::{Error, FoundRegistry, PAGE, Reader, Result, Store, Writer, empty_the_log};
pub use self::lease_clock::Ticker;
pub use self::search::{
    HEALTHS, HealthChoice, HealthRule, OwnerFilter, PAGE_SIZE, Search, Show, Sort, States,
    Turnover, VmCount, VmFilter, VmHealth,
};
pub use self::tables::{
    AuthorityRecord, ClientWithoutPin, Ending, Event, EventFilter, GroupMembers, GroupSize,
    HealthChange, HealthHistories, LeaseClock, MasterRecord, PageTokenKind, PageUser, Readiness,
    RotationBacklog, Scope, ServerRecord, SignIn, StaleRows, TicketRecord, UncheckedPeople,
    VmCause, WrittenKey,
};
