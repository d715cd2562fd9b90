//! What the server needs of a master, whichever way it is reached.

use std::collections::HashSet;
use std::time::SystemTime;

use devvm_local::Result;
use devvm_protocol::{Digest, MinionSettings, PublicKey, VmId};

use super::keys::{KeyFiles, KeyListing, KeyStatus};
use super::learned::Learned;
use super::options::MasterOptions;
use super::pillar::Facts;
use super::rotation::Rotation;

/// A way to the master. Every method blocks, and is safe to repeat.
pub trait Backend: Send + Sync {
    /// Checks that a key written now would take effect, and returns what is known of the master.
    fn check(&self) -> Result<MasterInfo>;

    /// Asks Salt itself, which takes a second or so.
    fn ask_for_options(&self) -> Result<MasterOptions>;

    /// When the master last started, and so may have changed its settings. `None` if `check`
    /// follows them by itself, or if it cannot be told.
    fn started_at(&self) -> Option<SystemTime>;

    /// The bootstrap script that comes with the master's Salt.
    fn bootstrap_script(&self) -> Result<String>;

    fn key_files(&self, id: &VmId) -> Result<KeyFiles>;

    /// Makes the master accept `key`, unless the id is rejected or another key is accepted under
    /// it. Returns how things stand afterwards.
    fn accept(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus>;

    /// `accept` for each of them.
    fn accept_all(&self, keys: &[(&VmId, &PublicKey)]) -> Result<Vec<KeyStatus>> {
        keys.iter().map(|(id, key)| self.accept(id, key)).collect()
    }

    /// How many VMs bulk work may take on at once. A join may have to wait for them all.
    fn batch_size(&self) -> usize {
        1
    }

    /// Removes `key`, and only that, with its minion's cache and pillar. A rejection stays.
    ///
    /// The master's file of the minion's session key is deleted only if the removal is `for_good`.
    /// Each of Salt 3006's workers also keeps that key in memory. If the id came back after a
    /// deletion, they would disagree on it for up to a day.
    fn withdraw(&self, id: &VmId, key: &PublicKey, for_good: bool) -> Result<()>;

    fn write_pillar(&self, id: &VmId, facts: &Facts) -> Result<()>;

    /// These two list the master's keys, so no request calls them.
    fn pending(&self) -> Result<HashSet<VmId>>;
    fn list_keys(&self) -> Result<KeyListing>;

    /// Shows `visit` each accepted id, and need not hold them all. Returns `KeyListing::is_new`.
    fn visit_accepted(&self, visit: &mut dyn FnMut(VmId) -> Result<()>) -> Result<bool> {
        let listing = self.list_keys()?;
        listing.accepted.into_iter().try_for_each(visit)?;
        Ok(listing.is_new)
    }

    /// Where a request for a new AES key stands.
    fn rotation(&self) -> Result<Rotation>;

    /// Makes such a request, in the place of any other.
    fn ask_for_rotation(&self) -> Result<()>;

    /// Something that changes when the AES key does, and only then. `None` if it cannot be seen.
    fn aes_mark(&self) -> Result<Option<Digest>>;
}

#[derive(Clone)]
pub struct MasterInfo {
    pub public_key: PublicKey,
    pub signing_key: Option<PublicKey>,
    /// Absent until Salt has been asked.
    pub learned: Option<Learned>,
}

impl MasterInfo {
    pub fn minion_settings(&self) -> Option<MinionSettings> {
        let options = &self.learned.as_ref()?.options;
        Some(options.minion_settings(self.signing_key.clone()))
    }
}
