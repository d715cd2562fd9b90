//! The operating system's keyring, with a deadline: a locked one may never answer.

use std::sync::mpsc;
use std::time::Duration;

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::{LoginId, LoginToken};
use keyring::Entry;

/// A keyring that asks nobody answers sooner than this.
const USUAL_TIME: Duration = Duration::from_secs(1);

/// A desktop's keyring asks for its password by itself, as macOS's does after each upgrade of
/// devvm.
pub fn may_open_a_dialog() -> bool {
    let is_set = |name| devvm_local::input::variable(name).is_some();
    cfg!(target_os = "macos") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub fn store(id: &LoginId, token: &LoginToken, timeout: Duration) -> Result<()> {
    let token = token.clone();
    call(id, timeout, move |entry| entry.set_password(token.expose()))
}

pub fn fetch(id: &LoginId, timeout: Duration) -> Result<LoginToken> {
    Ok(call(id, timeout, |entry| entry.get_password())?.parse()?)
}

pub fn delete(id: &LoginId, timeout: Duration) -> Result<()> {
    call(id, timeout, |entry| entry.delete_credential())
}

fn call<T: Send + 'static>(
    id: &LoginId,
    timeout: Duration,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    let name = format!("login {id}");
    let (sender, receiver) = mpsc::channel();
    // If the keyring hangs, the thread ends with the process.
    std::thread::spawn(move || sender.send(Entry::new("devvm", &name).and_then(work)));
    let mut answer = receiver.recv_timeout(timeout.min(USUAL_TIME));
    if answer.is_err() {
        if may_open_a_dialog() {
            terminal::note(
                "Waiting for the keyring, which may have opened a dialog on your screen.",
            );
        }
        answer = receiver.recv_timeout(timeout.saturating_sub(USUAL_TIME));
    }
    match answer {
        Ok(Err(keyring::Error::NoDefaultStore)) => Err(Failure::new("this session has no keyring")),
        Ok(answer) => answer.map_err(|error| Failure::new("the keyring refused").cause(error)),
        Err(_) => Err(Failure::new(format_args!(
            "the keyring did not answer within {timeout:.1?}"
        ))),
    }
}
