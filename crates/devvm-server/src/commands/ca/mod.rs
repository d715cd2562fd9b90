//! `devvm-server ca`

mod status;

use std::time::{Duration, Instant};

use devvm_local::terminal::{self, Consent};
use devvm_local::{Failure, Result};

pub use self::status::summary;
use crate::app::Registry;
use crate::ca::{self, Stage};
use crate::model::Operator;

/// A running server looks once a second.
const WAIT_FOR_SERVERS: Duration = Duration::from_secs(8);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make the next CA. Clients learn its pin from now on
    Prepare,
    /// Show who has yet to learn the next CA's pin
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Serve under the next CA. New keys carry its pin, and the old pin still works
    Switch,
    /// Forget the old CA. This cannot be taken back
    Finish(Consent),
    /// Take back `switch`, or else `prepare`
    Undo(Consent),
    /// Print a certificate that browsers can safely trust: it is good only for this server's names
    ForBrowsers,
}

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    let ca_rotation = &registry.ca_rotation;
    match command {
        Command::Status { json } => return status::run(registry, &operator, json).await,
        Command::ForBrowsers => {
            let pem = ca::for_browsers(&registry.authorities(), &registry.settings())?;
            return terminal::print(pem.trim_end());
        }
        Command::Prepare => ca_rotation.prepare(&operator).await?,
        Command::Switch => ca_rotation.switch(&operator).await?,
        Command::Finish(consent) => finish(registry, &operator, &consent).await?,
        Command::Undo(consent) => undo(registry, &operator, &consent).await?,
    }
    wait_for_servers(registry).await?;
    terminal::note(summary(&ca_rotation.state().await?));
    Ok(())
}

async fn finish(registry: &Registry, operator: &Operator, consent: &Consent) -> Result<()> {
    match Stage::of(&registry.ca_rotation.state().await?) {
        Stage::Settled => return Ok(()),
        Stage::Prepared => {
            return Err(
                Failure::new("the old CA still signs").hint("run `devvm-server ca switch` first")
            );
        }
        Stage::Switched => {}
    }
    let cuts_anyone_off = status::print_old_ca_users(registry, operator).await?;
    let must_ask = cuts_anyone_off || consent.is_dry_run();
    if must_ask && !consent.confirm("Forget the old CA all the same?")? {
        return Ok(());
    }
    registry.ca_rotation.finish(operator).await?;
    terminal::note(
        "Forgot the old CA. Make a new backup, and check that each group has a new key.",
    );
    Ok(())
}

async fn undo(registry: &Registry, operator: &Operator, consent: &Consent) -> Result<()> {
    let record = registry.ca_rotation.state().await?;
    let cuts_off = Stage::of(&record) == Stage::Prepared && record.was_switched;
    if cuts_off {
        terminal::note(
            "This forgets the next CA, which has signed. That retires the keys with its pin.",
        );
    }
    if (cuts_off || consent.is_dry_run()) && !consent.confirm("Forget the next CA all the same?")? {
        return Ok(());
    }
    registry.ca_rotation.undo(operator).await
}

/// So that a step is in force when its command ends. A server that is stopped follows at its start.
async fn wait_for_servers(registry: &Registry) -> Result<()> {
    let mut running = registry.other_running_masters().await?;
    if registry.folder().is_served()? {
        running.push(registry.settings().salt.name.as_str().to_owned());
    } else {
        let pins = registry.authorities().pins();
        registry.ca_rotation.check_in(&pins).await?;
    }
    let started = Instant::now();
    loop {
        let mut behind = registry.ca_rotation.masters_behind().await?;
        behind.retain(|name| running.contains(name));
        if behind.is_empty() {
            return Ok(());
        }
        if started.elapsed() > WAIT_FOR_SERVERS {
            let names = behind.join(" and ");
            Failure::new(format_args!(
                "the server of the master {names} has yet to follow"
            ))
            .hint("if it is stopped, it follows when it starts; if not, see its log")
            .warn();
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
