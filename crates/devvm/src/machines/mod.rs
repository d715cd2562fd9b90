//! A machine's life on this host: its ticket, its join, finding it again, and its removal.

pub mod applying;
mod attach_conflicts;
pub mod attached;
mod authorization;
pub mod choice;
mod focus;
pub mod guest_checks;
pub mod housekeeping;
mod inventory;
pub mod joining;
pub mod packaging;
pub mod predecessors;
pub mod removal_queue;
pub mod ticket;

pub use self::attach_conflicts::AttachRequest;
pub use self::authorization::MachineSpec;
pub use self::focus::Focus;
pub use self::inventory::{Inventory, Presence, Row};
pub use self::ticket::TicketOptions;
