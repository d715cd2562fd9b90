//! What the three devvm programs do alike on their own machine, each in one way: report errors,
//! write files, read settings, run other programs and talk to the terminal.
//!
//! This crate is a part of those programs and no interface of its own.

pub mod agent_binary;
pub mod cause_table;
pub mod choices;
mod failure;
pub mod file;
pub mod input;
pub mod manual;
pub mod message;
pub mod path;
pub mod process;
pub mod record;
pub mod settings;
pub mod terminal;
pub mod vm_details;
pub mod vm_table;
pub mod yaml;

pub use failure::{Context, Failure, Result, run};
pub use terminal::Listing;
