//! The server's folder, and the policy in its server.toml. State lives in the database.

pub mod edit;
mod file;
mod folder;
mod issuer;
mod oidc;
mod provider_name;
mod providers;
pub mod reloads;
mod rule_safety;
mod rules;
mod values;

pub use devvm_protocol::Period;

pub use self::file::{Api, Group, Salt, Settings, Tls, VERSION};
pub use self::folder::{
    DATABASE, Folder, RESTORING, RegistryLock, copy_sqlite, sqlite_files, still_in_use,
};
pub use self::oidc::{GRACE, Oidc, Purpose};
pub use self::provider_name::ProviderName;
pub use self::rules::{PlacedRule, Rule, RuleList};
pub use self::values::{Database, MasterAddress, MasterName};
