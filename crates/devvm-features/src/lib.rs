//! This crate has no code. Cargo gives a dependency only the features that the packages in one
//! command ask for, so building the programs one by one would compile most dependencies again for
//! each. Every program depends on this crate, whose manifest asks for all that any of them uses.
