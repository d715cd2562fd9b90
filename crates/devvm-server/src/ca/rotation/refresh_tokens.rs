//! People's refresh tokens are sealed under a CA's key, and must outlive that CA.

use std::time::{Duration, Instant};

use crate::ca::authorities::Authorities;
use crate::ca::sealing::Sealer;
use crate::model::Result;
use crate::store::{Store, Writer};

/// Longer than a provider may take over a refresh.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
const PAUSE: Duration = Duration::from_millis(200);
const TOKENS_AT_ONCE: usize = 200;

/// Seals all refresh tokens under the signing CA. Returns a transaction in which none is left under
/// the other.
///
/// This waits for a token that a server is refreshing. That server would take a changed token for a
/// new sign-in's, and drop the provider's answer.
pub(super) async fn seal_anew(store: &Store, authorities: &Authorities) -> Result<Writer> {
    let any = Sealer::of(authorities);
    let signing = Sealer::new(authorities.signing.secret());
    let started = Instant::now();
    loop {
        let mut writer = store.write().await?;
        let mut done = 0;
        let mut is_any_left = false;
        for mut sign_in in writer.sign_ins_with_tokens().await? {
            let id = sign_in.person_id.as_str();
            let sealed = sign_in.refresh_token.as_deref().unwrap_or_default();
            let (None, Some(token)) = (signing.open(id, sealed), any.open(id, sealed)) else {
                continue;
            };
            let is_in_use = sign_in.refreshing_on.is_some() && started.elapsed() < LONGEST_WAIT;
            if is_in_use || done == TOKENS_AT_ONCE {
                is_any_left = true;
                continue;
            }
            sign_in.refresh_token = Some(signing.seal(id, &token));
            writer.save_sign_in(&sign_in).await?;
            done += 1;
        }
        if !is_any_left {
            return Ok(writer);
        }
        writer.commit().await?;
        tokio::time::sleep(PAUSE).await;
    }
}
