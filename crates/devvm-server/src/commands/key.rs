//! `devvm-server key`, which can also import a key.

use devvm_client::admin::{Format, key};
use devvm_local::{Failure, Result, input, terminal};
use devvm_protocol::admin::NewKey;
use devvm_protocol::{GroupName, ServiceKey};

use super::administration::LocalAdministration;
use crate::app::Registry;

#[derive(clap::Args)]
pub struct Import {
    /// Take an existing key of the webhook recipe from standard input
    #[arg(long, conflicts_with = "person")]
    import: bool,
}

pub fn run(
    local: &LocalAdministration,
    command: key::Command<Import>,
    format: Format,
) -> Result<()> {
    match command {
        key::Command::Add { terms, more } if more.import => import(local, &terms.into(), format),
        other => key::run(local, other, format),
    }
}

fn import(local: &LocalAdministration, terms: &NewKey, format: Format) -> Result<()> {
    let added = local.store_key(read_key(local.registry)?, terms)?;
    let (id, groups) = (&added.listed.id, GroupName::in_words(&added.listed.groups));
    terminal::note(format_args!("Imported service key {id} of {groups}."));
    advise_on_import(local.registry, &added.key);
    match format.json {
        true => terminal::json(&added.listed),
        false => Ok(()),
    }
}

fn read_key(registry: &Registry) -> Result<ServiceKey> {
    let key = input::service_key(&input::read_stdin()?, "standard input").map_err(|failure| {
        failure.hint("a key of the recipe has 8 to 256 visible ASCII characters")
    })?;
    if key
        .server()
        .is_some_and(|pin| !registry.authorities().is_ours(pin))
    {
        return Err(
            Failure::new("that key is another devvm server's, and carries its pin")
                .hint("leave out --import, for a key of this server"),
        );
    }
    Ok(key)
}

fn advise_on_import(registry: &Registry, key: &ServiceKey) {
    if registry.settings().tls.is_none() {
        let pin = registry.authorities().signing.pin();
        terminal::note(format_args!(
            "To log in with it, devvm.toml needs: pin = \"{pin}\""
        ));
    }
    if key.expose().len() < 32 {
        Failure::new("that key is short enough to be guessed")
            .hint("replace it soon")
            .warn();
    }
}
