//! The command line. Each command is one file that parses, calls and prints.

mod admin;
mod apply;
mod attach;
mod causes;
mod destroy;
mod detach;
mod discover;
mod doctor;
mod init;
mod list;
mod login;
mod logout;
mod open;
mod plugin;
mod prune;
mod show;
mod up;
mod whoami;

use clap::{CommandFactory, Parser, Subcommand};
use devvm_local::Result;
use devvm_local::manual::Manual;

use crate::machines::housekeeping;
use crate::state::{Home, ServerOptions};

/// Developer VMs that the Salt master trusts from `vagrant up` to `vagrant destroy`.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write devvm.toml and the Vagrant plugin, and show the lines for the Vagrantfile
    Init(ServerOptions),
    /// Log in with a service key, from a prompt, standard input or DEVVM_SERVICE_KEY; or with --sso,
    /// --aws or DEVVM_ID_TOKEN
    Login(login::Args),
    /// End your logins; your VMs keep running
    Logout(ServerOptions),
    /// Show your logins; with --aws, who AWS and the server take you for
    Whoami(whoami::Args),
    /// Print the ticket with which a machine's guest enrols
    Up(up::Args),
    /// Take a VM's key off the master
    Destroy(destroy::Args),
    /// Enrol a machine that Vagrant did not make, by SSH, Docker, LXD or any command
    Attach(attach::Args),
    /// Take an attached machine's key off the master, and devvm's files out of it
    Detach(detach::Args),
    /// Apply the master's states to this project's VMs, or try your own on top of them
    Apply(apply::Args),
    /// Show your VMs
    List(list::Args),
    /// Show one VM whole: its health, its report and its history
    Show(show::Args),
    /// Show what is wrong with your VMs, or a lead's groups, in one line for each cause
    Causes(causes::Args),
    /// Remove the VMs whose machines are provably gone
    Prune(prune::Args),
    /// Check each link from here to the master, and say how to mend the first broken one
    Doctor(doctor::Args),
    /// Print the addresses of the EC2 instances or ECS tasks that a discovery string matches
    Discover(discover::Args),
    /// Show your VMs in a browser
    Open(open::Args),
    /// Manage personal keys, people and logins, if `admins` in server.toml names you
    Admin(admin::Args),
    #[command(flatten)]
    Manual(Manual),
    /// What the Vagrant plugin calls
    #[command(subcommand, hide = true)]
    Plugin(plugin::Command),
}

pub fn run(Cli { command }: Cli) -> Result<()> {
    let home = || {
        let home = Home::find()?;
        housekeeping::run(&home);
        Result::<_>::Ok(home)
    };
    match command {
        Command::Init(options) => init::run(&home()?, options),
        Command::Login(args) => login::run(&home()?, args),
        Command::Logout(options) => logout::run(&home()?, options),
        Command::Whoami(args) => whoami::run(&home()?, args),
        Command::List(args) => list::run(&home()?, &args),
        Command::Show(args) => show::run(&home()?, &args),
        Command::Causes(args) => causes::run(&home()?, &args),
        Command::Open(args) => open::run(&home()?, args),
        Command::Admin(args) => admin::run(&home()?, args),
        Command::Prune(args) => prune::run(&home()?, &args),
        Command::Doctor(args) => doctor::run(&home()?, args),
        // These commands have deadlines of their own, and fit the housekeeping into them.
        Command::Up(args) => up::run(&Home::find()?, args),
        Command::Destroy(args) => destroy::run(&Home::find()?, args),
        Command::Attach(args) => attach::run(&Home::find()?, args),
        Command::Detach(args) => detach::run(&Home::find()?, &args),
        // It needs no server, and so never waits for one.
        Command::Apply(args) => apply::run(&Home::find()?, &args),
        Command::Plugin(command) => plugin::run(command),
        Command::Discover(args) => discover::run(&args),
        Command::Manual(command) => command.run(Cli::command()),
    }
}
