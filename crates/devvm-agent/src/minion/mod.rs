//! The Salt minion: its settings and keys, its service, and whether it works.

pub mod daemon;
mod effective_settings;
pub mod enrolment;
pub mod files;
pub mod grains;
mod installed;
mod ping;
pub mod precedence;
mod salt_call;
pub mod service;
mod settings;
pub mod sign_in;
pub mod yaml;

pub use self::installed::Minion;
pub use self::salt_call::SaltCall;
