//! The one client of a devvm server or a salt-api, and what it needs on first contact: whom to
//! trust, and the proof of an AWS identity.

mod admin_routes;
mod client;
mod connection;
mod error;
mod failover;
pub mod iam;
mod routes;
mod salt_api;
pub mod trust;

pub use admin_routes::{Administration, RemoteAdministration};
pub use client::Client;
pub use error::{Error, Fault};
pub use routes::Bearer;
pub use salt_api::SaltToken;
