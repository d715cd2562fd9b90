//! Finding out, with nobody there to sign in, whether a provider would work.

use devvm_protocol::sso::CALLBACK_PORT;

use super::error::{Error, Result};
use super::flows::BrowserSecrets;
use super::provider::Provider;

impl Provider {
    /// Whether the provider's keys can be had.
    pub async fn check_keys(&self) -> Result<()> {
        self.load_keys().await.map(drop)
    }

    /// Fails if the provider refuses our client, and returns false if its answer does not tell.
    ///
    /// This redeems a code that is made up. All but Entra look at the client before the code.
    pub async fn check_client(&self) -> Result<bool> {
        let secrets = BrowserSecrets::draw(self.redirect_uri(CALLBACK_PORT));
        let Err(error) = self.redeem_code(&secrets, &secrets.nonce).await else {
            return Ok(false);
        };
        let (code, description, status) = match &error {
            Error::Refused {
                code,
                description,
                status,
            } => (code.as_str(), description.as_deref(), *status),
            Error::BadAnswer(_) => return Ok(false),
            _ => return Err(error),
        };
        match (code, description) {
            // These are about the code: in the standard's words, in Glewlwyd's and in Gitea's.
            ("invalid_grant" | "invalid_code", _)
            | ("unauthorized_client", Some("client is not authorized")) => {
                Ok(!self.document().await?.is_entras())
            }
            _ if error.names_the_client() || matches!(status, 401 | 403) => Err(error),
            _ => Ok(false),
        }
    }
}
