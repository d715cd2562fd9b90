//! What this host keeps on its disk.

pub mod back_off;
pub mod ended_logins;
pub mod home;
pub mod home_pointer;
pub mod joined_by;
#[cfg_attr(not(feature = "keyring"), path = "no_keyring.rs")]
pub mod keyring;
pub mod logins;
pub mod machine_record;
pub mod project;
pub mod target;
pub mod vagrant_folder;
