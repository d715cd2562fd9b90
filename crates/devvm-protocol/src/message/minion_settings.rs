//! What a minion must have in common with its master.

use serde::{Deserialize, Serialize};

use crate::PublicKey;

/// The default is what a master with Salt's own defaults needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct MinionSettings {
    /// `zeromq`, `tcp` or `ws`.
    pub transport: String,
    /// Whether the transport runs over TLS. devvm has no certificates to give for that.
    pub tls: bool,
    /// Whether the master signs its public key. A minion must then verify that, and otherwise must
    /// not.
    pub master_signs_its_key: bool,
    /// The public half of the master's signing key, if the master has that.
    pub signing_key: Option<PublicKey>,
    /// Whether the master signs its jobs. If not, a minion must not demand signatures.
    pub master_signs_jobs: bool,
    pub minion_must_sign: bool,
    pub zmq_filtering: bool,
    /// Absent if the master takes any.
    pub encryption_algorithm: Option<String>,
    /// Absent if the master takes any.
    pub signing_algorithm: Option<String>,
    /// Absent if the master has Salt's default.
    pub symmetric_algorithm: Option<String>,
    /// The master's version. Salt does not support a minion that is newer.
    pub salt_version: Option<String>,
}

impl MinionSettings {
    pub const ZEROMQ: &str = "zeromq";
}

impl Default for MinionSettings {
    fn default() -> Self {
        Self {
            transport: Self::ZEROMQ.to_owned(),
            tls: false,
            master_signs_its_key: false,
            signing_key: None,
            master_signs_jobs: true,
            minion_must_sign: false,
            zmq_filtering: false,
            encryption_algorithm: None,
            signing_algorithm: None,
            symmetric_algorithm: None,
            salt_version: None,
        }
    }
}
