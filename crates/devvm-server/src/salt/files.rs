//! The back end for a master on this host: its key folders, its cache and our pillar files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use devvm_local::{Context, Result, input};
use devvm_protocol::{PublicKey, VmId};

use super::cache::Cache;
use super::key_store::KeyStore;
use super::probe::Probe;
use super::{
    Backend, Facts, KeyStatus, Keys, LearnedFile, MasterInfo, MasterOptions, Rotation, Survey,
    pillar,
};
use crate::settings;

pub struct Files {
    keys: KeyStore,
    cache: Option<Cache>,
    pillar_dir: Option<PathBuf>,
    config_dir: PathBuf,
    learned: LearnedFile,
}

impl Files {
    pub fn new(salt: &settings::Salt, learned: LearnedFile) -> Self {
        Self {
            keys: KeyStore::new(salt),
            cache: Cache::new(salt),
            pillar_dir: salt.pillar_dir.clone(),
            config_dir: salt.config_dir().to_owned(),
            learned,
        }
    }
}

impl Backend for Files {
    fn check(&self) -> Result<MasterInfo> {
        let public_key = self.keys.check()?;
        let learned = self.learned.read()?;
        // A master with `master_use_pubkey_signature` may keep its signing key elsewhere.
        let signing_key = (learned.as_ref())
            .and_then(|learned| learned.options.signing_key_file())
            .filter(|path| path.exists());
        Ok(MasterInfo {
            public_key,
            signing_key: signing_key.as_deref().map(read_key).transpose()?,
            learned,
        })
    }

    fn ask_for_options(&self) -> Result<MasterOptions> {
        Ok(Probe::run_again(&self.config_dir)?.options)
    }

    fn started_at(&self) -> Option<SystemTime> {
        let pidfile = self.learned.read().ok()??.options.pidfile?;
        pidfile.metadata().ok()?.modified().ok()
    }

    fn look(&self, id: &VmId) -> Result<Keys> {
        self.keys.look(id)
    }

    fn accept(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        Ok(self.accept_all(&[(id, key)])?[0])
    }

    fn accept_all(&self, keys: &[(&VmId, &PublicKey)]) -> Result<Vec<KeyStatus>> {
        self.keys.accept_all(keys)
    }

    fn batch_size(&self) -> usize {
        50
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

    fn check_rotation(&self) -> Result<Rotation> {
        let Some(cache) = &self.cache else {
            return Ok(Rotation::NotSetUp);
        };
        cache.check_can_write()?;
        if let Some(request) = cache.rotation_request()? {
            let options = self.learned.read()?.map(|learned| learned.options);
            request.check_is_not_stuck(options.as_ref())?;
        }
        Ok(Rotation::Works)
    }
}

fn read_key(path: &Path) -> Result<PublicKey> {
    let key = input::read_file(path)?.parse();
    key.context(format_args!("cannot use {}", path.display()))
}
