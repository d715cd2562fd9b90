//! A request for a new AES key: the file `.dfn` in the master's cache. While one lies there, Salt makes
//! no other, so one that is ignored ends all rotations on that master.

use std::path::PathBuf;

use devvm_local::{Failure, Result};
use jiff::SignedDuration;
use serde::Deserialize;

use super::options::MasterOptions;

/// Salt 3006 deletes a request with any other mode, and makes no new key.
pub const REQUEST_MODE: u32 = 0o400;
/// Ten times the default of the master's `loop_interval`.
pub const ROTATION_LIMIT: SignedDuration = SignedDuration::from_mins(10);

pub enum Rotation {
    /// The master has `rotate_aes_key: False`, or its cache's folder is not known.
    Impossible,
    NotRequested,
    /// The master has yet to read a request, be it ours or `salt-key`'s.
    Requested(RotationRequest),
    /// The master will not act on the request that it has.
    Ignored(RotationRequest),
}

#[derive(Deserialize)]
pub struct RotationRequest {
    pub path: PathBuf,
    /// The file's contents.
    pub master_id: String,
    pub mode: u32,
    pub age_seconds: u64,
}

impl Rotation {
    pub fn of(request: Option<RotationRequest>, options: Option<&MasterOptions>) -> Self {
        let Some(request) = request else {
            return Self::NotRequested;
        };
        let id = &request.master_id;
        match request.has_right_mode() && options.is_none_or(|it| it.heeds_rotation_request(id)) {
            true => Self::Requested(request),
            false => Self::Ignored(request),
        }
    }

    pub fn check_is_not_stuck(&self) -> Result<()> {
        let (request, cause) = match self {
            Self::Ignored(it) if it.has_right_mode() => {
                let id = &it.master_id;
                let cause = format!("the request is for {id:?}, which is not the master's id");
                (it, cause)
            }
            Self::Ignored(it) => (it, format!("the request's mode is not {REQUEST_MODE:04o}")),
            Self::Requested(it) if it.age_seconds > ROTATION_LIMIT.as_secs().unsigned_abs() => {
                let minutes = it.age_seconds / 60;
                (it, format!("it has waited for {minutes} minutes"))
            }
            _ => return Ok(()),
        };
        let what = "the master ignores a request for a new AES key, so removed VMs still get jobs";
        Err(Failure::new(what).cause(cause).hint(format_args!(
            "remove {} on the master, and restart salt-master, which makes a new key",
            request.path.display()
        )))
    }
}

impl RotationRequest {
    fn has_right_mode(&self) -> bool {
        self.mode == REQUEST_MODE
    }
}
