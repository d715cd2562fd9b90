//! The back end for a master on this host: its key folders, its cache and our pillar files.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use devvm_client::master::sign_in;
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{Digest, PublicKey, VmId};

use super::backend::{Backend, MasterInfo};
use super::cache::Cache;
use super::key_store::KeyStore;
use super::keys::{KeyFiles, KeyListing, KeyStatus};
use super::learned::LearnedFile;
use super::options::MasterOptions;
use super::pillar::{self, Facts};
use super::probe::Probe;
use super::rotation::Rotation;
use crate::settings;

pub struct Files {
    keys: KeyStore,
    salt: settings::Salt,
    learned: LearnedFile,
}

impl Files {
    pub fn new(salt: &settings::Salt, learned: LearnedFile) -> Self {
        Self {
            keys: KeyStore::new(salt),
            salt: salt.clone(),
            learned,
        }
    }

    fn options(&self) -> Result<Option<MasterOptions>> {
        Ok(self.learned.read()?.map(|learned| learned.options))
    }

    fn cache(&self) -> Result<Option<Cache>> {
        Ok(Cache::new(&self.salt, self.options()?.as_ref()))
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
        Ok(Probe::run_again(self.salt.config_dir())?.options)
    }

    fn started_at(&self) -> Option<SystemTime> {
        self.options().ok()??.started_at()
    }

    fn bootstrap_script(&self) -> Result<String> {
        let folder = self.options()?.and_then(|options| options.salt_folder);
        let folder =
            folder.ok_or_else(|| Failure::new("Salt has not said where it is installed"))?;
        input::read_file(&folder.join("cloud/deploy/bootstrap-salt.sh"))
    }

    fn key_files(&self, id: &VmId) -> Result<KeyFiles> {
        self.keys.key_files(id)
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
        (self.salt.pillar_dir)
            .iter()
            .try_for_each(|folder| pillar::remove(folder, id))?;
        match self.cache()? {
            Some(cache) if self.keys.key_files(id)?.accepted.is_none() => cache.purge(id, for_good),
            _ => Ok(()),
        }
    }

    fn write_pillar(&self, id: &VmId, facts: &Facts) -> Result<()> {
        (self.salt.pillar_dir)
            .iter()
            .try_for_each(|folder| pillar::write(folder, id, facts))
    }

    fn pending(&self) -> Result<HashSet<VmId>> {
        self.keys.pending()
    }

    fn list_keys(&self) -> Result<KeyListing> {
        self.keys.list_keys()
    }

    fn visit_accepted(&self, visit: &mut dyn FnMut(VmId) -> Result<()>) -> Result<bool> {
        self.keys.visit_accepted(visit)
    }

    fn rotation(&self) -> Result<Rotation> {
        let options = self.options()?;
        let Some(cache) = Cache::new(&self.salt, options.as_ref()) else {
            return Ok(Rotation::Impossible);
        };
        cache.check_can_write()?;
        Ok(Rotation::of(cache.rotation_request()?, options.as_ref()))
    }

    fn ask_for_rotation(&self) -> Result<()> {
        self.cache()?.map_or(Ok(()), |it| it.ask_for_rotation())
    }

    /// The master answers each sign-in with its signature of the AES key, and a sign-in takes only an
    /// accepted minion's public key. That minion must have a session already: two first sign-ins at once
    /// can give it two.
    fn aes_mark(&self) -> Result<Option<Digest>> {
        let Some(options) = self.options()? else {
            return Ok(None);
        };
        let cache = Cache::new(&self.salt, Some(&options));
        let (Some(address), Some(cache)) = (options.zeromq_address(), cache) else {
            return Ok(None);
        };
        for minion in cache.sessions() {
            if let Some(key) = self.keys.key_in_good_standing(&minion)? {
                let session = sign_in(address, self.salt.ret_port, &minion, &key)?;
                let refused = || Failure::new(format_args!("the master refuses {minion}"));
                return Ok(Some(session.ok_or_else(refused)?.aes_mark));
            }
        }
        Ok(None)
    }
}

fn read_key(path: &Path) -> Result<PublicKey> {
    let key = input::read_file(path)?.parse();
    key.context(format_args!("cannot use {}", path.display()))
}
