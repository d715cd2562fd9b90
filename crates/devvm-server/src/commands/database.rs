//! `devvm-server database`

use devvm_local::{Failure, Result, file, input, terminal};

use crate::registry::Registry;
use crate::registry::access::Operator;
use crate::settings::{self, Database};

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
    let is_shared = registry.settings().database.is_shared();
    let serving = file::try_lock(&folder.serving_lock())?;
    if serving.is_none()
        || (is_shared
            && registry
                .reports
                .masters(&operator)
                .await?
                .iter()
                .any(|master| master.served))
    {
        return Err(Failure::new(
            "a server is using the database, and what it writes would be left behind",
        )
        .hint("stop it, and run this again"));
    }
    let target = target.beneath(folder.path());
    registry.copy_into(&operator, &target).await?;
    settings::write_with_database(folder, folder, to.trim())?;
    terminal::note(format_args!(
        "Moved the registry to {target}. {} was left as it is.",
        registry.settings().database
    ));
    Ok(())
}
