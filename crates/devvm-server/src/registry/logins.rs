//! Trading a service key for a login of one's own, and ending it.

use devvm_protocol::message::{LoginGrant, LoginRequest};
use devvm_protocol::{Code, LoginToken};

use super::{KeyHolder, Owner, Refusal, Registry, Result};
use crate::store::LoginRecord;

impl Registry {
    pub async fn log_in(&self, holder: &KeyHolder, request: LoginRequest) -> Result<LoginGrant> {
        let key = holder.key();
        if let Some(wanted) = request.group.filter(|wanted| *wanted != key.group) {
            self.group(&wanted)?;
            return Err(Refusal::new(
                Code::WrongGroup,
                format_args!("that service key is for group {}, not {wanted}", key.group),
                format_args!("use the service key of group {wanted}"),
            ));
        }
        let membership = self.membership(&key.group)?;
        let token = LoginToken::draw();
        let login = LoginRecord {
            id: token.digest().short(),
            key_id: key.id.clone(),
            group: key.group.clone(),
            owner: request.owner,
            created_at: self.clock.now(),
            logged_out_at: None,
            revoked_at: None,
        };
        let mut tx = self.store.write().await?;
        self.use_key(&mut tx, holder).await?;
        tx.insert_login(token.digest(), &login).await?;
        tx.commit().await?;
        Ok(LoginGrant { token, membership })
    }

    /// Its VMs stay as they are, for a later login to take over.
    pub async fn log_out(&self, owner: &Owner) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.log_out(&owner.login().id, self.clock.now()).await?;
        Ok(tx.commit().await?)
    }
}
