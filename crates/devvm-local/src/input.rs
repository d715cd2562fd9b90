//! Text that a person saved or piped in.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use devvm_protocol::{IdToken, ServiceKey};

use crate::{Context, Failure, Result, terminal};

const LIMIT: u64 = 1 << 20;
/// What is piped in comes sooner than this, unless someone must first unlock it.
const USUAL_WAIT: Duration = Duration::from_secs(2);
const SERVICE_KEY_VARIABLE: &str = "DEVVM_SERVICE_KEY";
const ID_TOKEN_VARIABLE: &str = "DEVVM_ID_TOKEN";

pub fn read_file(path: &Path) -> Result<String> {
    let text = File::open(path).map_err(Failure::from).and_then(read);
    text.context(format_args!("cannot read {}", path.display()))
}

/// Says that it waits, if standard input does not end soon.
pub fn read_stdin() -> Result<String> {
    let reading = start_reading_stdin();
    reading.recv_timeout(USUAL_WAIT).unwrap_or_else(|_| {
        terminal::note("Waiting for standard input to end.");
        reading.recv().expect("the thread sends its result")
    })
}

/// Standard input as JSON, for what another of our programs sends. That may be large.
pub fn json_from_stdin<T: serde::de::DeserializeOwned>() -> Result<T> {
    let parsed = serde_json::from_reader(io::stdin().lock()).map_err(Failure::new);
    parsed.context("cannot read standard input")
}

/// `None` if standard input does not end soon, as where an IDE leaves it open.
pub fn read_stdin_if_ready() -> Result<Option<String>> {
    start_reading_stdin()
        .recv_timeout(USUAL_WAIT)
        .ok()
        .transpose()
}

fn start_reading_stdin() -> mpsc::Receiver<Result<String>> {
    let (sender, receiver) = mpsc::channel();
    let work = move || sender.send(read(io::stdin()).context("cannot read standard input"));
    std::thread::spawn(move || work().is_ok());
    receiver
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
