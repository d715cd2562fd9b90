//! How the three devvm programs reach a server, a master or AWS: the one HTTP client, whom it
//! trusts, and the doctors' search for the link that is broken.

pub mod aws;
pub mod doctor;
mod http;
pub mod iam;
pub mod master_ports;
pub mod sign_in;
pub mod trust;

pub use http::{Bearer, Client, Error, Fault, Proxy, SaltToken, outside_client};
