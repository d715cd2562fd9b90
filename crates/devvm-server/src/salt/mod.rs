//! The Salt master, reached through its files or through salt-api.

mod api;
mod authors;
mod backend;
mod cache;
pub mod differences;
mod files;
mod key_store;
mod keys;
mod learned;
mod open;
mod options;
mod pillar;
mod probe;
mod python;
pub mod reach;
mod rotation;
mod top;

pub use self::api::{MasterDescription, SaltApi};
pub use self::backend::Backend;
pub use self::keys::{KeyFiles, KeyListing, KeyStatus, parse_key};
pub use self::learned::{Learned, LearnedFile};
pub use self::open::open;
pub use self::options::MasterOptions;
pub use self::pillar::Facts;
pub use self::probe::Probe;
pub use self::reach::Reach;
pub use self::rotation::{ROTATION_LIMIT, Rotation};
