//! The command line. Each command is one file that parses, calls and prints.

mod apply;
mod guard;
mod join;
mod leave;
mod machines;
mod mend;
mod renew;
mod report;
mod seal;
mod status;
mod tags;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use devvm_local::Result;
use devvm_local::manual::Manual;

use crate::identity::IdentityFile;
use crate::system::Guest;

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
    /// Enrol with a ticket on standard input, with --server and a service key, or with --aws
    Join(Box<join::Args>),
    /// Check each link from this guest to its master, and say how to mend the first broken one
    Status(status::Args),
    /// Give up this guest's id, and take its key off the master
    Leave(leave::Args),
    /// Renew this VM's lease, and follow any change of master
    Renew,
    /// Tell the server how the minion and its last highstate are doing
    Report(report::Args),
    /// Wipe this guest's identity before `vagrant package`, without telling the server
    Seal(seal::Args),
    /// Print this EC2 instance's tags
    Tags(tags::Args),
    /// Fail if this guest is a copy, and mend the minion's files; systemd runs this before the minion
    #[command(hide = true)]
    Guard,
    /// Report, and restart a minion that is stuck without a connection; the hooks in Salt ask for this
    #[command(hide = true)]
    Mend,
    /// Print, as JSON, the machines whose identity this guest holds; `devvm attach` asks this
    #[command(hide = true)]
    Machines,
    /// Apply states as the JSON on standard input says; `devvm apply` asks for this
    #[command(hide = true)]
    Apply(apply::Args),
    #[command(flatten)]
    Manual(Manual),
}

pub fn run(cli: Cli) -> Result<()> {
    let joined_guest = || {
        let guest = Guest::new(cli.root.clone())?;
        // The command itself reports an identity that cannot be read.
        IdentityFile::read(&guest)
            .unwrap_or_default()
            .environment
            .adopt();
        Result::<_>::Ok(guest)
    };
    match cli.command {
        Command::Manual(command) => command.run(Cli::command()),
        Command::Tags(args) => tags::run(&args),
        Command::Join(args) => join::run(&Guest::new(cli.root)?, *args),
        Command::Status(args) => status::run(&joined_guest()?, &args),
        Command::Leave(args) => leave::run(&joined_guest()?, &args),
        Command::Renew => renew::run(&joined_guest()?),
        Command::Report(args) => report::run(&joined_guest()?, &args),
        Command::Seal(args) => seal::run(&joined_guest()?, &args),
        Command::Apply(args) => apply::run(&joined_guest()?, &args),
        Command::Machines => machines::run(&joined_guest()?),
        Command::Mend => mend::run(&joined_guest()?),
        Command::Guard => guard::run(&joined_guest()?),
    }
}
