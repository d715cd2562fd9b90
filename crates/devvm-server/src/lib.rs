//! The registration server. `http` parses and renders, `registry` holds the rules, `store` the SQL,
//! `salt` the master's key store, and `oidc` the calls to identity providers.
//!
//! This is a library so that the tests can run a server inside their own process, on a clock that
//! they move. It is no interface for other programs, and may change in any release.

mod agents;
mod authority;
mod blocking;
mod chores;
pub mod clock;
pub mod commands;
pub mod folder;
pub mod http;
pub mod log;
pub mod master_watch;
mod oidc;
mod rate_limit;
mod reach;
pub mod registry;
mod reloads;
pub mod salt;
pub mod server;
mod settings;
pub mod setup;
pub mod store;
