//! What the server needs of a master, whichever way it is reached.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::SystemTime;

use devvm_local::Result;
use devvm_protocol::message::KeyState;
use devvm_protocol::{Digest, MinionSettings, PublicKey, VmId};
use serde::Deserialize;

use super::api::SaltApi;
use super::files;
use super::learned::{Learned, LearnedFile};
use super::options::MasterOptions;
use super::pillar::Facts;
use super::rotation::Rotation;
use crate::settings::{self, Folder};

/// A way to the master. Every method blocks, and is safe to repeat.
pub trait Backend: Send + Sync {
    /// Checks that a key written now would take effect, and returns what is known of the master.
    fn check(&self) -> Result<MasterInfo>;

    /// Asks Salt itself, which takes a second or so.
    fn ask_for_options(&self) -> Result<MasterOptions>;

    /// When the master last started, and so may have changed its settings. `None` if `check`
    /// follows them by itself, or if it cannot be told.
    fn started_at(&self) -> Option<SystemTime>;

    fn look(&self, id: &VmId) -> Result<Keys>;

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
    fn survey(&self) -> Result<Survey>;

    /// Shows `visit` each accepted id, and need not hold them all. Returns `Survey::is_new`.
    fn visit_accepted(&self, visit: &mut dyn FnMut(VmId) -> Result<()>) -> Result<bool> {
        let survey = self.survey()?;
        survey.accepted.into_iter().try_for_each(visit)?;
        Ok(survey.is_new)
    }

    /// Where a request for a new AES key stands.
    fn rotation(&self) -> Result<Rotation>;

    /// Makes such a request, in the place of any other.
    fn ask_for_rotation(&self) -> Result<()>;

    /// Something that changes when the AES key does, and only then. `None` if it cannot be seen.
    fn aes_mark(&self) -> Result<Option<Digest>>;
}

pub fn open(salt: &settings::Salt, folder: &Folder) -> Result<Arc<dyn Backend>> {
    let learned = LearnedFile::new(folder);
    Ok(match &salt.api {
        Some(api) => Arc::new(SaltApi::new(api, learned)?),
        None => Arc::new(files::Files::new(salt, learned)),
    })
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

/// The texts that the master holds under one id.
#[derive(Default, Deserialize)]
pub struct Keys {
    pub accepted: Option<String>,
    pub pending: Option<String>,
    pub rejected: Option<String>,
    pub denied: Option<String>,
}

/// What the master holds under an id, compared with one key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyStatus {
    Absent,
    Accepted,
    /// Accepted, but on Salt 3008 a pending key of the same id wins.
    Shadowed,
    AnotherIsPending,
    AnotherIsAccepted,
    /// By `salt-key -r`, which wins over an accepted key.
    Rejected,
}

/// All that the master holds, by id alone. Ids of another form than ours are left out.
#[derive(Deserialize)]
pub struct Survey {
    pub accepted: HashSet<VmId>,
    pub rejected: HashSet<VmId>,
    /// Whether this store shows no trace of us, as after it was rebuilt.
    #[serde(default)]
    pub is_new: bool,
}

impl KeyStatus {
    /// Whether this key is among the accepted, even if a pending one is in its way.
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Accepted | Self::Shadowed)
    }
}

impl From<KeyStatus> for KeyState {
    fn from(status: KeyStatus) -> Self {
        match status {
            KeyStatus::Accepted | KeyStatus::Shadowed => Self::Accepted,
            KeyStatus::Absent | KeyStatus::AnotherIsPending => Self::Missing,
            KeyStatus::AnotherIsAccepted => Self::Replaced,
            KeyStatus::Rejected => Self::Rejected,
        }
    }
}

impl Keys {
    pub fn status(&self, key: &PublicKey) -> KeyStatus {
        let accepted = self.accepted.as_ref().map(|text| is_same(text, key));
        // The master may be in the middle of writing a pending key.
        let may_be_it = |text: &String| is_same(text, key) || key.as_str().starts_with(text);
        match (
            &self.rejected,
            accepted,
            self.pending.as_ref().map(may_be_it),
        ) {
            (Some(_), _, _) => KeyStatus::Rejected,
            (_, Some(false), _) => KeyStatus::AnotherIsAccepted,
            (_, Some(true), None) => KeyStatus::Accepted,
            (_, Some(true), Some(_)) => KeyStatus::Shadowed,
            (_, None, Some(false)) => KeyStatus::AnotherIsPending,
            (_, None, _) => KeyStatus::Absent,
        }
    }
}

/// A key that a minion sent. It must be in our own form, or we could not write it back as the
/// minion sends it.
pub fn parse_key(text: &str) -> Option<PublicKey> {
    text.parse().ok().filter(|key| is_same(text, key))
}

/// Line by line, as Salt compares: it forgives CRLF, and no other wrapping.
pub(super) fn is_same(text: &str, key: &PublicKey) -> bool {
    text.trim().lines().eq(key.as_str().lines())
}
