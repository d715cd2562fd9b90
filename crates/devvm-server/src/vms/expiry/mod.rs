//! TODO

mod ephemeral;
mod leases;
