//! A request for a new AES key that the master has yet to act on. While one lies there, Salt makes
//! no other, so one that is ignored ends all rotations on that master.

use std::path::PathBuf;

use devvm_local::{Failure, Result};
use serde::Deserialize;

use super::MasterOptions;

/// Ten times the default of the master's `loop_interval`.
const LONGEST_WAIT_SECONDS: u64 = 600;

#[derive(Deserialize)]
pub struct RotationRequest {
    pub path: PathBuf,
    /// The file's contents.
    pub master_id: String,
    pub age_seconds: u64,
}

impl RotationRequest {
    pub fn check_is_not_stuck(&self, options: Option<&MasterOptions>) -> Result<()> {
        let id = &self.master_id;
        let cause = if options.is_some_and(|options| !options.heeds_rotation_request(id)) {
            format!("the request is for {id:?}, which is not the master's id")
        } else if self.age_seconds > LONGEST_WAIT_SECONDS {
            format!("it has waited for {} minutes", self.age_seconds / 60)
        } else {
            return Ok(());
        };
        let what = "the master ignores a request for a new AES key, so removed VMs still get jobs";
        Err(Failure::new(what).cause(cause).hint(format_args!(
            "check that salt-master runs and that any `master_id` in server.toml is its id, then \
             remove {} on the master",
            self.path.display()
        )))
    }
}
