//! What the tests stand on: a real server in a scratch folder, and the real programs to call it.

pub mod certificate;
mod database;
pub mod files;
pub mod fleet;
mod guest;
mod help;
mod host;
mod http;
mod log;
mod master;
pub mod pgbouncer;
mod port;
pub mod postgres;
mod program;
pub mod provider;
pub mod relay;
pub mod sample;
mod server;
pub mod sign_in;
pub mod switch;
mod wait;
mod world;

pub use database::{Database, on_each_database, report_missing};
pub use guest::Guest;
pub use help::{Entry, Help};
pub use host::Host;
pub use http::{Answer, Request};
pub use master::Master;
pub use port::Port;
pub use program::{Output, Program};
pub use server::Server;
pub use wait::{in_parallel, wait_for, wait_until};
pub use world::World;
