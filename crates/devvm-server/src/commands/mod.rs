//! The command line. Each command is one file that parses, calls and prints.

mod init;
mod key;
mod serve;
mod vm;

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
use devvm_local::Result;

use crate::clock::Clock;
use crate::folder::Folder;
use crate::registry::Registry;

/// Registers developer VMs with the Salt master beside it.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    /// The server's folder
    #[arg(long, global = true, env = "DEVVM_SERVER_DIR")]
    dir: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make the server's folder, and print the first group's service key
    Init(init::Args),
    /// Run the server until SIGTERM
    Serve,
    /// Manage the groups' service keys
    #[command(subcommand)]
    Key(key::Command),
    /// See and remove VMs
    #[command(subcommand)]
    Vm(vm::Command),
}

pub fn run(cli: Cli) -> Result<()> {
    // Clap cannot require an option that may stand both before and after a subcommand.
    let folder = Folder::new(cli.dir.unwrap_or_else(|| {
        let message = "give the server's folder as --dir DIR, or in DEVVM_SERVER_DIR";
        Cli::command().error(ErrorKind::MissingRequiredArgument, message).exit()
    }));
    // The work is small and waits on the disk, so more threads would only cost memory.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    runtime.block_on(async {
        match cli.command {
            Command::Init(args) => init::run(&folder, args).await,
            Command::Serve => with_registry(&folder, serve::run).await,
            Command::Key(command) => {
                with_registry(&folder, async |r| key::run(r, command).await).await
            }
            Command::Vm(command) => {
                with_registry(&folder, async |r| vm::run(r, command).await).await
            }
        }
    })
}

async fn with_registry<T>(
    folder: &Folder,
    work: impl AsyncFnOnce(&std::sync::Arc<Registry>) -> Result<T>,
) -> Result<T> {
    let registry = Registry::open(folder, Clock::default()).await?.into();
    let outcome = work(&registry).await;
    registry.close().await;
    outcome
}
