//! The Salt minion: its settings and keys, its service, and whether it works.

pub mod bootstrap;
mod checked_settings;
pub mod daemon;
mod effective_settings;
pub mod enrolment;
pub mod files;
pub mod grains;
mod installed;
pub mod jobs;
pub mod ping;
pub mod precedence;
mod salt_call;
pub mod service;
mod settings;
pub mod sign_in;
pub mod yaml;

pub use self::daemon::Daemon;
pub use self::installed::Minion;
pub use self::jobs::Jobs;
pub use self::salt_call::SaltCall;
pub(crate) use self::salt_call::python;
