//! The credentials that sign calls to AWS, and where they came from.

use aws_credential_types::Credentials;

pub(super) struct Signer {
    pub credentials: Credentials,
    pub source: Source,
    /// The source, as messages name it.
    pub description: String,
}

/// Where credentials come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    DiscoveryString,
    Environment,
    Profile,
    WebIdentity,
    ContainerRole,
    InstanceRole,
}

impl Signer {
    /// AWS may quote a request back, with its session token.
    pub fn mask(&self, text: &str) -> String {
        let credentials = &self.credentials;
        let secrets = [credentials.access_key_id(), credentials.secret_access_key()];
        // A stand-in such as `test` is no secret, and masking it would garble the words around it.
        let secrets = secrets
            .into_iter()
            .chain(credentials.session_token())
            .filter(|s| s.len() >= 8);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}
