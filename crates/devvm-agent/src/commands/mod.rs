//! The command line. Each command is one file that parses, calls and prints.

mod join;
mod leave;
mod status;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use devvm_local::Result;

use crate::guest::Guest;

/// Enrols this guest with its Salt master.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    /// Write beneath DIR, and leave the hostname, services, hardware id and proof alone
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Enrol, with a ticket on standard input or with --server and a service key
    Join(join::Args),
    /// Show who this guest is, and whether the server agrees
    Status(status::Args),
    /// Give up this guest's id, and take its key off the master
    Leave,
}

pub fn run(cli: Cli) -> Result<()> {
    let guest = Guest::new(cli.root)?;
    match cli.command {
        Command::Join(args) => join::run(&guest, args),
        Command::Status(args) => status::run(&guest, &args),
        Command::Leave => leave::run(&guest),
    }
}
