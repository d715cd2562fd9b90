//! The command line. Each command is one file that parses, calls and prints.

mod administration;
mod audit;
mod backup;
mod ca;
mod database;
mod doctor;
mod ending;
mod group;
mod init;
mod key;
mod master;
mod open;
mod reach;
mod restore;
mod serve;
mod vm;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use devvm_client::admin::{self, Format};
use devvm_local::Result;
use devvm_local::manual::Manual;

use self::administration::LocalAdministration;
use crate::app::Registry;
use crate::clock::Clock;
use crate::model::Operator;
use crate::settings::Folder;

/// Registers developer VMs with the Salt master beside it.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    /// The server's folder
    #[arg(
        long,
        global = true,
        env = "DEVVM_SERVER_DIR",
        default_value = "/var/lib/devvm-server"
    )]
    dir: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make the server's folder, and print the first group's service key
    Init(Box<init::Args>),
    /// Run the server until SIGTERM; SIGHUP reloads server.toml
    Serve(serve::Args),
    /// See, add and remove groups
    #[command(subcommand)]
    Group(group::Command),
    /// Manage the groups' service keys
    Key(administration::Args<admin::key::Command<key::Import>>),
    /// See, remove, restore and import VMs
    #[command(subcommand)]
    Vm(vm::Command),
    /// See people, shut one out, and let one back
    Person(administration::Args<admin::person::Command>),
    /// See and revoke developers' logins
    Login(administration::Args<admin::login::Command>),
    /// Show who did what, and what was refused
    Audit(audit::Args),
    /// Show what a holder of a group's key can get from top.sls; exit 1 if that is others' pillar
    Reach(reach::Args),
    /// Find the first thing that is broken, and say how to mend it
    Doctor(doctor::Args),
    /// Print a link that signs you in to the fleet page, to see all VMs
    Open,
    /// Copy the settings, the CA and the registry as of one moment, while the server runs
    Backup(backup::Args),
    /// Put a backup in the registry's place. What was revoked or removed since stays so
    Restore(restore::Args),
    /// Replace the CA, without touching developers or VMs
    #[command(subcommand)]
    Ca(ca::Command),
    /// Move the registry between SQLite and PostgreSQL
    #[command(subcommand)]
    Database(database::Command),
    /// See and forget the masters that share this registry, and learn their settings
    #[command(subcommand)]
    Master(master::Command),
    #[command(flatten)]
    Manual(Manual),
}

pub fn run(cli: Cli) -> Result<()> {
    let folder = Folder::new(cli.dir);
    // The work is small and waits on the disk, so more threads would only cost memory.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(dispatch(&folder, cli.command));
    // A plain drop would wait for a chore's call to AWS or salt-api, which may be getting no answer.
    runtime.shutdown_background();
    outcome
}

async fn dispatch(folder: &Folder, command: Command) -> Result<()> {
    match command {
        Command::Init(args) => init::run(folder, *args).await,
        Command::Serve(args) => serve::run(folder, &args).await,
        Command::Doctor(args) => doctor::run(folder, &args).await,
        Command::Restore(args) => restore::run(folder, args).await,
        Command::Reach(args) => reach::run(folder, &args).await,
        Command::Manual(command) => command.run(Cli::command()),
        Command::Open => as_operator(folder, open::run, ()).await,
        Command::Audit(args) => as_operator(folder, audit::run, args).await,
        Command::Backup(args) => as_operator(folder, backup::run, args).await,
        Command::Ca(args) => as_operator(folder, ca::run, args).await,
        Command::Database(args) => as_operator(folder, database::run, args).await,
        Command::Group(args) => as_operator(folder, group::run, args).await,
        Command::Key(args) => administer(folder, args, key::run).await,
        Command::Login(args) => {
            administer(folder, args, |local, it, format| {
                admin::login::run(local, it, format)
            })
            .await
        }
        Command::Person(args) => {
            administer(folder, args, |local, it, format| {
                admin::person::run(local, it, format)
            })
            .await
        }
        Command::Master(master::Command::Describe { salt_config }) => master::describe(salt_config),
        Command::Master(master::Command::OnRegistry(args)) => {
            as_operator(folder, master::run, args).await
        }
        Command::Vm(args) => as_operator(folder, vm::run, args).await,
    }
}

async fn administer<C: Subcommand>(
    folder: &Folder,
    args: administration::Args<C>,
    run: impl FnOnce(&LocalAdministration, C, Format) -> Result<()>,
) -> Result<()> {
    let run = async |registry: &Registry, operator, ()| {
        let operator = &operator;
        run(
            &LocalAdministration { registry, operator },
            args.command,
            args.format,
        )
    };
    as_operator(folder, run, ()).await
}

async fn as_operator<Args>(
    folder: &Folder,
    run: impl AsyncFnOnce(&Registry, Operator, Args) -> Result<()>,
    args: Args,
) -> Result<()> {
    let (registry, operator) = Registry::open_as_operator(folder, Clock::default()).await?;
    let outcome = run(&registry, operator, args).await;
    registry.close().await;
    outcome
}
