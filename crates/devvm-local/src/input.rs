//! Text that a person saved or piped in.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use devvm_protocol::{IdToken, ServiceKey};

use crate::{Context, Failure, Result};

const LIMIT: u64 = 1 << 20;
const SERVICE_KEY_VARIABLE: &str = "DEVVM_SERVICE_KEY";
const ID_TOKEN_VARIABLE: &str = "DEVVM_ID_TOKEN";

pub fn read_file(path: &Path) -> Result<String> {
    let text = File::open(path).map_err(Failure::from).and_then(read);
    text.context(format_args!("cannot read {}", path.display()))
}

pub fn read_stdin() -> Result<String> {
    read(io::stdin()).context("cannot read standard input")
}

pub fn service_key_from_environment() -> Result<Option<ServiceKey>> {
    let text = variable(SERVICE_KEY_VARIABLE);
    text.map(|text| service_key(&text, SERVICE_KEY_VARIABLE))
        .transpose()
}

/// A service key in the environment wins, so with one this gives `None`.
pub fn id_token_from_environment() -> Result<Option<IdToken>> {
    let text = variable(ID_TOKEN_VARIABLE).filter(|_| variable(SERVICE_KEY_VARIABLE).is_none());
    text.map(|text| text.parse()).transpose().map_err(|error| {
        Failure::new(format_args!("cannot use the token in {ID_TOKEN_VARIABLE}"))
            .cause(error)
            .hint("set it to the job's whole ID token, and nothing else")
    })
}

/// `None` if the variable is not set, or empty.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

pub fn service_key(text: &str, source: &str) -> Result<ServiceKey> {
    text.parse().map_err(|error| {
        Failure::new(format_args!("cannot use the service key from {source}"))
            .cause(error)
            .hint("copy the whole key again, as the server's operator gave it to you")
    })
}

fn read(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    if source.take(LIMIT + 1).read_to_end(&mut bytes)? as u64 > LIMIT {
        return Err(Failure::new("it is larger than the limit of 1 MiB")
            .hint("check that it is the right input"));
    }
    // This also follows a byte-order mark, such as the one for UTF-16 that PowerShell writes.
    let (text, encoding, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors {
        let what = format!("it is not valid {}", encoding.name());
        return Err(Failure::new(what).hint("save it as UTF-8"));
    }
    Ok(text.into_owned())
}
