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
    /// The oldest version of Salt's sign-in protocol that the master takes, if it has a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum_auth_version: Option<u32>,
}

impl MinionSettings {
    pub const ZEROMQ: &str = "zeromq";

    /// What is wrong with a minion of this version, if anything.
    pub fn salt_warning(&self, version: &str) -> Option<String> {
        let masters = self.salt_version.as_deref()?;
        let own = version_numbers(version);
        // Version 3 of the protocol came with these two releases.
        let lacks_version_3 = own < vec![3006, 12] || (vec![3007]..vec![3007, 4]).contains(&own);
        let fault = if own.is_empty() {
            return None;
        } else if own > version_numbers(masters) {
            "is newer than the master's, which Salt does not support"
        } else if lacks_version_3 && self.minimum_auth_version >= Some(3) {
            "is too old to sign in to the master"
        } else {
            return None;
        };
        Some(format!("Salt {version} {fault}: install {masters}"))
    }
}

/// The leading numbers of a version such as `3008.7+12.gabc`, to compare.
pub fn version_numbers(version: &str) -> Vec<u32> {
    let parts = version.split(|c: char| !c.is_ascii_digit());
    parts.map_while(|part| part.parse().ok()).take(2).collect()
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
            minimum_auth_version: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minion_that_is_newer_or_cannot_sign_in_is_told_so() {
        for (own, minimum_auth_version, said) in [
            ("3007.17", Some(3), None),
            ("3007.17+3.gabc", Some(3), None),
            ("3007.9", Some(3), None),
            ("3006.12", Some(3), None),
            ("3007.18", Some(3), Some("newer")),
            ("3008.0", None, Some("newer")),
            ("3007.3", Some(3), Some("too old")),
            ("3006.9", Some(3), Some("too old")),
            ("3006.9", Some(0), None),
            ("3006.9", None, None),
            ("unknown", Some(3), None),
        ] {
            let master = MinionSettings {
                salt_version: Some("3007.17".to_owned()),
                minimum_auth_version,
                ..MinionSettings::default()
            };
            let warning = master.salt_warning(own);
            assert_eq!(warning.is_some(), said.is_some(), "{own}");
            assert!(warning.unwrap_or_default().contains(said.unwrap_or("")));
        }
    }
}
