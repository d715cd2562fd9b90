//! The rules that turn on time, with a clock that the test moves. The database and the key folders
//! are real; no Salt process reads them.

mod drift;
mod leases;
mod rotation;
mod tickets;
mod world;
