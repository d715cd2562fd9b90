//! What this host has on its disk: logins, machine records, and the project's settings.

mod back_off;
pub mod ended_logins;
mod home;
mod home_pointer;
mod joined_by;
#[cfg_attr(not(feature = "keyring"), path = "no_keyring.rs")]
pub mod keyring;
mod logins;
mod machine_record;
pub mod project;
mod run_folder;
mod target;
mod vagrant_folder;
mod webhook_keys;

pub use self::home::Home;
pub use self::home_pointer::HomePointer;
pub use self::joined_by::JoinedBy;
pub use self::logins::Login;
#[cfg(test)]
pub use self::machine_record::tests;
pub use self::machine_record::{Destination, FormerWebhook, MachineRecord};
pub use self::project::{LoginBy, Project, Protocol, ServerOptions};
pub use self::run_folder::RunFolder;
pub use self::target::{AnyCommand, Attachment, Docker, Lxd, MachineId, Ssh, Target};
pub use self::vagrant_folder::VagrantFolder;
pub use self::webhook_keys::WebhookKey;
