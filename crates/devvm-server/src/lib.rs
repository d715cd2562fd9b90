//! The registration server. docs/architecture.md says what each folder is for.
//!
//! This is a library so that the tests can run a server inside their own process, on a clock that
//! they move. It is no interface for other programs, and may change in any release.

mod admin;
pub mod app;
mod audit;
pub mod backup;
mod blocking;
mod ca;
pub mod clock;
pub mod commands;
mod fleet;
pub mod http;
pub mod identity;
pub mod log;
pub mod masters;
pub mod model;
mod rate_limit;
pub mod salt;
pub mod server;
pub mod settings;
pub mod store;
mod vms;
