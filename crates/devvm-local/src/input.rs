//! Text that a person saved or piped in.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use devvm_protocol::ServiceKey;

use crate::{Context, Failure, Result};

const LIMIT: u64 = 1 << 20;
pub const SERVICE_KEY_VARIABLE: &str = "DEVVM_SERVICE_KEY";

pub fn read_file(path: &Path) -> Result<String> {
    let text = File::open(path).map_err(Failure::from).and_then(read);
    text.context(format_args!("cannot read {}", path.display()))
}

pub fn read_stdin() -> Result<String> {
    read(io::stdin()).context("cannot read standard input")
}

pub fn service_key_from_environment() -> Result<Option<ServiceKey>> {
    let text = std::env::var_os(SERVICE_KEY_VARIABLE).filter(|text| !text.is_empty());
    text.map(|text| service_key(&text.to_string_lossy(), SERVICE_KEY_VARIABLE))
        .transpose()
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
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
