//! The rules that turn on time or on many VMs, on each database. These tests call the registry
//! directly and run its chores by hand, so nothing happens that they did not ask for.

mod bulk;
mod drift;
mod knocks;
mod leases;
mod rotation;
mod scene;
mod tickets;
mod trim;
