//! Choosing whom to trust on first contact with a server.

use std::path::Path;

use devvm_local::{Failure, Result, input};
use devvm_protocol::{Address, Digest, Endpoint, ServiceKey, Trust};

use super::{Client, Error, Fault};

/// The key's own pin comes first, then a given pin, a given CA file and the platform's store.
pub fn for_key(
    server: &Address,
    key: &ServiceKey,
    pin: Option<Digest>,
    ca_file: Option<&Path>,
) -> Result<Endpoint> {
    if let (Some(in_key), Some(given)) = (key.pin(), pin)
        && in_key != given
    {
        check_has_both(server, in_key, given)?;
    }
    let trust = given(key.pin().or(pin), ca_file)?;
    Ok(Endpoint::new(server.clone(), trust))
}

/// One server has two pins while its CA is being replaced.
fn check_has_both(server: &Address, in_key: Digest, given: Digest) -> Result<()> {
    for pin in [in_key, given] {
        let endpoint = Endpoint::new(server.clone(), Trust::Pin(pin));
        match Client::new(&endpoint, Client::TIMEOUT)?.health() {
            Err(error) if matches!(error.fault, Fault::NotPinned { .. }) => {
                let cause = "it carries another pin than `pin` in devvm.toml";
                let failure = another_servers_key().cause(cause);
                if pin == in_key {
                    return Err(failure);
                }
                return Err(failure.hint(format_args!(
                    "the server at that address has the key's pin; if it is the right one, set `pin = \"{in_key}\"`"
                )));
            }
            Err(error) if error.problem().is_none() => return Err(error.into()),
            _ => {}
        }
    }
    Ok(())
}

pub fn given(pin: Option<Digest>, ca_file: Option<&Path>) -> Result<Trust> {
    Ok(match (pin, ca_file) {
        (Some(pin), _) => Trust::Pin(pin),
        (None, Some(path)) => Trust::Roots(input::read_file(path)?),
        (None, None) => Trust::Platform,
    })
}

/// Explains a failed call on a service key. The key is never sent to a server that lacks its pin.
pub fn explain(error: Error) -> Failure {
    match error {
        _ if error.is_untrusted_own_ca() => Failure::new(
            "the service key is not one that devvm made for this server, so it carries no pin",
        )
        .hint(
            "copy the whole key again; for an imported key, set `pin` in devvm.toml or give --pin",
        ),
        _ if error.is_another_server() => another_servers_key().cause(error),
        _ => error.into(),
    }
}

/// Explains a failed call whose credential carries no pin.
pub fn explain_without_key(error: Error) -> Failure {
    if error.is_untrusted_own_ca() {
        return Failure::new("the server has its own CA, and no pin was given")
            .hint("ask its operator for the pin: for `pin` in devvm.toml, or --pin");
    }
    error.into()
}

fn another_servers_key() -> Failure {
    Failure::new("the service key was made by another devvm server")
        .hint("check the server's address, or ask its operator for a key of its own; a key or `pin` from before its CA was replaced needs replacing too")
}
