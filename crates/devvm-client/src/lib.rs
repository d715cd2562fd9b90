//! How the three devvm programs reach a server, a master or AWS: the one HTTP client, whom it
//! trusts, and the doctors' search for the link that is broken.

pub mod aws;
pub mod doctor;
pub mod http;
pub mod master;
mod server;

pub use http::Proxy;
pub use server::{Bearer, Client, Error, Fault, SaltToken, iam, trust};
