//! The Salt minion: its settings and keys, its service, and whether it works.

pub mod daemon;
pub mod effective_settings;
pub mod files;
pub mod grains;
pub mod installed;
pub mod ping;
pub mod precedence;
pub mod salt_call;
pub mod service;
pub mod settings;
pub mod sign_in;
pub mod yaml;
