//! The database. All SQL is here, a file to a table, as methods of `Reader` and `Writer`. The same
//! queries serve SQLite and PostgreSQL.

mod authority;
mod cause;
mod challenges;
mod connect;
mod copy;
mod error;
mod events;
mod groups;
mod handles;
mod health;
mod holds;
mod lane;
mod leases;
mod leftovers;
mod login_record;
mod logins;
mod machines;
mod masters;
mod merge;
mod migrations;
mod page_tokens;
mod persons;
mod pin_checks;
mod placements;
mod postgres;
mod query;
mod reports;
mod rotation;
mod row;
mod scope;
mod search;
mod service_keys;
mod sign_ins;
mod somebody;
mod sqlite;
mod tickets;
mod turnover;
mod vm_changes;
mod vm_filter;
mod vm_record;
mod vms;

use self::query::query;
use self::row::{Row, Value, text};

pub use authority::AuthorityRecord;
pub use cause::{Cause, Reason};
pub use connect::Store;
pub use error::{Error, Result};
pub use events::{Event, EventFilter};
pub use groups::GroupMembers;
pub use handles::{Reader, Writer};
pub use health::{Examined, HEALTHS, HealthRule, Tally};
pub use leases::LeaseClock;
pub use leftovers::Leftovers;
pub use login_record::{LoginOrigin, LoginRecord};
pub use machines::MachineRecord;
pub use masters::{MasterRecord, ServerRecord};
pub use merge::{Merged, merge};
pub use page_tokens::{PageUser, Stage};
pub use persons::{PersonId, PersonKind, PersonRecord};
pub use pin_checks::{PinHolder, Readiness};
pub use placements::WrittenKey;
pub use scope::Scope;
pub use search::{HealthChoice, PAGE_SIZE, Search, Show, Sort};
pub use service_keys::{Dependants, KeyLife, KeyRecord};
pub use sign_ins::SignIn;
pub use somebody::Somebody;
pub use tickets::TicketRecord;
pub use turnover::Turnover;
pub use vm_filter::{OwnerFilter, States, VmFilter};
pub use vm_record::{Holder, Ownership, Sponsor, VmRecord};
pub use vms::GroupSize;

/// The most rows that one query of a long list returns.
pub const PAGE: usize = 1000;
