//! The back end for a master on this host: its key folders, its cache and our pillar files.

use std::collections::HashSet;
use std::path::PathBuf;

use devvm_local::Result;
use devvm_protocol::{PublicKey, VmId};

use super::cache::Cache;
use super::key_store::KeyStore;
use super::{Backend, Facts, KeyStatus, Keys, Survey, pillar};
use crate::settings;

pub struct Files {
    keys: KeyStore,
    cache: Option<Cache>,
    pillar_dir: Option<PathBuf>,
}

impl Files {
    pub fn new(salt: &settings::Salt) -> Self {
        Self {
            keys: KeyStore::new(salt),
            cache: Cache::new(salt),
            pillar_dir: salt.pillar_dir.clone(),
        }
    }
}

impl Backend for Files {
    fn check(&self) -> Result<PublicKey> {
        self.keys.check()
    }

    fn look(&self, id: &VmId) -> Result<Keys> {
        self.keys.look(id)
    }

    fn accept(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        self.keys.accept(id, key)
    }

    fn withdraw(&self, id: &VmId, key: &PublicKey, for_good: bool) -> Result<()> {
        self.keys.withdraw(id, key)?;
        self.pillar_dir
            .iter()
            .try_for_each(|folder| pillar::remove(folder, id))?;
        match &self.cache {
            Some(cache) if self.keys.look(id)?.accepted.is_none() => cache.purge(id, for_good),
            _ => Ok(()),
        }
    }

    fn write_pillar(&self, id: &VmId, facts: &Facts) -> Result<()> {
        self.pillar_dir
            .iter()
            .try_for_each(|folder| pillar::write(folder, id, facts))
    }

    fn pending(&self) -> Result<HashSet<VmId>> {
        self.keys.pending()
    }

    fn survey(&self) -> Result<Survey> {
        self.keys.survey()
    }

    fn rotate(&self, ask: bool) -> Result<bool> {
        match &self.cache {
            Some(cache) if cache.rotation_is_pending()? => Ok(true),
            Some(cache) if ask => cache.ask_for_rotation().map(|()| true),
            Some(_) => Ok(false),
            None => Ok(true),
        }
    }

    fn check_rotation(&self) -> Result<bool> {
        self.cache
            .as_ref()
            .map_or(Ok(false), |cache| cache.check().map(|()| true))
    }
}
