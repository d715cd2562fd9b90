//! Choosing the way to the master.

use std::sync::Arc;

use devvm_local::Result;

use super::api::SaltApi;
use super::backend::Backend;
use super::files::Files;
use super::learned::LearnedFile;
use crate::settings::{self, Folder};

pub fn open(salt: &settings::Salt, folder: &Folder) -> Result<Arc<dyn Backend>> {
    let learned = LearnedFile::new(folder);
    Ok(match &salt.api {
        Some(api) => Arc::new(SaltApi::new(api, learned)?),
        None => Arc::new(Files::new(salt, learned)),
    })
}
