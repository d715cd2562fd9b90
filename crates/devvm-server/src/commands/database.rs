//! `devvm-server database`

use devvm_local::{Failure, Result, input, terminal};

use crate::app::Registry;
use crate::model::Operator;
use crate::settings::{Database, edit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Copy the registry into an empty database, and point server.toml at it. Stop the server first
    Move {
        /// Such as postgres://devvm@db.example.com/devvm; or -, to read one with a password from
        /// standard input
        #[arg(long, value_name = "URL")]
        to: String,
    },
}

pub async fn run(
    registry: &Registry,
    operator: Operator,
    Command::Move { to }: Command,
) -> Result<()> {
    let folder = registry.folder();
    let to = if to == "-" { input::read_stdin()? } else { to };
    let target =
        Database::try_from(to.clone()).map_err(|why| Failure::new(why).hint("mend --to"))?;
    let _serving = folder.take_from_servers()?;
    let target = target.beneath(folder.path());
    let settings = edit::with_database(&edit::read(folder)?, to.trim())?;
    registry.move_to(&operator, &target).await?;
    edit::write(folder, &settings).map_err(|failure| {
        let failure = failure.within(format_args!("the registry is in {target} now"));
        failure.hint("set `database` in server.toml to that")
    })?;
    terminal::note(format_args!(
        "Moved the registry to {target}. {} is no longer used.",
        registry.settings().database
    ));
    Ok(())
}
