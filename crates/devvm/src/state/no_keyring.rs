//! Takes the place of keyring.rs in a build without the feature `keyring`.

use std::time::Duration;

use devvm_local::{Failure, Result};
use devvm_protocol::{LoginId, LoginToken};

const WHY: &str = "this devvm was built without keyring support";

pub fn store(_: &LoginId, _: &LoginToken, _: Duration) -> Result<()> {
    Err(Failure::new(WHY))
}

pub fn fetch(_: &LoginId, _: Duration) -> Result<LoginToken> {
    Err(Failure::new(WHY))
}

pub fn delete(_: &LoginId, _: Duration) -> Result<()> {
    Err(Failure::new(WHY))
}

pub fn may_open_a_dialog() -> bool {
    false
}
