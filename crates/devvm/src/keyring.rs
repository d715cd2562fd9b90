//! The operating system's keyring, with a deadline: a locked one may never answer.

use std::sync::mpsc;
use std::time::Duration;

use devvm_local::{Failure, Result};
use devvm_protocol::{LoginId, LoginToken};
use keyring::Entry;

pub fn store(id: &LoginId, token: &LoginToken, patience: Duration) -> Result<()> {
    let token = token.clone();
    call(id, patience, move |entry| {
        entry.set_password(token.expose())
    })
}

pub fn fetch(id: &LoginId, patience: Duration) -> Result<LoginToken> {
    Ok(call(id, patience, |entry| entry.get_password())?.parse()?)
}

pub fn delete(id: &LoginId, patience: Duration) -> Result<()> {
    call(id, patience, |entry| entry.delete_credential())
}

fn call<T: Send + 'static>(
    id: &LoginId,
    patience: Duration,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let name = format!("login {id}");
    let (sender, receiver) = mpsc::channel();
    // If it hangs, the thread ends with the process.
    std::thread::spawn(move || sender.send(Entry::new("devvm", &name).and_then(work)));
    match receiver.recv_timeout(patience) {
        Ok(Err(keyring::Error::NoDefaultStore)) => Err(Failure::new("this session has no keyring")),
        Ok(answer) => answer.map_err(|error| Failure::new("the keyring refused").cause(error)),
        Err(_) => Err(Failure::new(format_args!(
            "the keyring did not answer within {patience:.1?}"
        ))),
    }
}
