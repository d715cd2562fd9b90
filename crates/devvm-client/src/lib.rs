//! How the three devvm programs reach a server, a master or AWS: the one HTTP client, whom it
//! trusts, the doctors' search for the link that is broken, and the commands that manage people.

pub mod admin;
pub mod aws;
pub mod doctor;
pub mod http;
pub mod master;
mod server;

pub use http::Proxy;
pub use server::{
    Administration, Bearer, Client, Error, Fault, RemoteAdministration, SaltToken, iam, trust,
};
