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
        match self.redeem_code(&secrets, &secrets.nonce).await {
            Ok(_) | Err(Error::BadAnswer(_)) => Ok(false),
            Err(error) if is_about_the_code(&error) => Ok(!self.document().await?.is_entras()),
            Err(error) => Err(error),
        }
    }
}

fn is_about_the_code(error: &Error) -> bool {
    let Error::Refused {
        code,
        description,
        status,
    } = error
    else {
        return false;
    };
    match code.as_str() {
        "invalid_grant" => true,
        "invalid_client" | "access_denied" => false,
        // Gitea has this one code for both, and these words for a code that it does not know.
        "unauthorized_client" => description.as_deref() == Some("client is not authorized"),
        _ => *status != 401,
    }
}
