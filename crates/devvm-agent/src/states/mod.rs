//! Applying states for the VM's developer, in a join or for `devvm apply`.

mod applier;
mod host;
mod overlay;
pub mod own_pillar;
mod salt_process;

pub use self::applier::Applier;
pub use self::host::{stop, tell_host};
pub use self::salt_process::SaltProcess;
