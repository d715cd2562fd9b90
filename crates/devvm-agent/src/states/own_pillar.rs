//! The Vagrantfile's `pillar`. The guest keeps it, so that `devvm apply` need not start Vagrant.

use devvm_local::record::Record;
use devvm_local::{Result, file};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::system::{Guest, paths};

#[derive(Serialize, Deserialize)]
struct Stored {
    pillar: Map<String, Value>,
}

impl Record for Stored {
    const VERSION: u32 = 1;
}

pub fn store(guest: &Guest, pillar: Map<String, Value>) -> Result<()> {
    let path = guest.path(paths::OWN_PILLAR);
    match pillar.is_empty() {
        true => file::remove(&path),
        false => Stored { pillar }.save(&path),
    }
}

pub fn read(guest: &Guest) -> Result<Map<String, Value>> {
    let stored = Stored::load(&guest.path(paths::OWN_PILLAR))?;
    Ok(stored.map(|stored| stored.pillar).unwrap_or_default())
}
