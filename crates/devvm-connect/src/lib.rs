//! What the three devvm programs do alike in reaching a server or a master: choose whom to trust,
//! prove an AWS identity, try the master's ports, sign in to it, and find the link that is broken.
//!
//! This crate is a part of those programs and no interface of its own.

pub mod doctor;
pub mod iam;
pub mod master_ports;
pub mod sign_in;
pub mod trust;
