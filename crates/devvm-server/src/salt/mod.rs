//! The Salt master beside this server, reached through its files alone.

mod cache;
mod key_store;
pub mod probe;

pub use cache::Cache;
pub use key_store::{KeyStore, Standing};
