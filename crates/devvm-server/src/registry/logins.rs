//! Trading a service key for a login of one's own, and ending it.

use devvm_protocol::message::{LoginGrant, LoginRequest, Vm};
use devvm_protocol::{Code, GroupName, Label, LoginId, LoginToken};

use super::audit::Subject;
use super::{KeyHolder, Owner, Refusal, Registry, Result};
use crate::store::{LoginOrigin, LoginRecord, Writer};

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
        let mut tx = self.store.write().await?;
        self.use_key(&mut tx, holder, true).await?;
        self.grant_login(tx, &key.group, request.owner, LoginOrigin::Key(key.id.clone())).await
    }

    /// Commits `tx`, with a login by a key or by an AWS identity.
    pub(super) async fn grant_login(
        &self,
        mut tx: Writer,
        group: &GroupName,
        owner: Label,
        origin: LoginOrigin,
    ) -> Result<LoginGrant> {
        let (membership, token) = (self.membership(group)?, LoginToken::draw());
        let login = LoginRecord {
            id: LoginId::of(&token),
            origin,
            group: group.clone(),
            owner,
            created_at: self.clock.now(),
            logged_out_at: None,
            revoked_at: None,
        };
        tx.insert_login(token.digest(), &login).await?;
        self.note(&mut tx, "log_in", Subject::Login(&login), None).await?;
        tx.commit().await?;
        Ok(LoginGrant { token, membership, owner: login.owner })
    }

    /// Its VMs stay as they are, for a later login to take over.
    pub async fn log_out(&self, owner: &Owner) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.log_out(&owner.login().id, self.clock.now()).await?;
        self.note(&mut tx, "log_out", Subject::Login(owner.login()), None).await?;
        Ok(tx.commit().await?)
    }

    /// Each with the number of its VMs.
    pub async fn logins(&self) -> Result<Vec<(LoginRecord, u32)>> {
        Ok(self.store.read().await?.logins().await?)
    }

    /// Also ends its VMs' renewals. Returns the login and those VMs.
    pub async fn revoke_login(&self, id: &LoginId) -> Result<(LoginRecord, Vec<Vm>)> {
        let mut tx = self.store.write().await?;
        let login = tx.login(id).await?.ok_or_else(|| {
            let detail = format!("no login has the id \"{id}\"");
            Refusal::new(Code::UnknownLogin, detail, "`devvm-server login list` shows the ids")
        })?;
        tx.revoke_login(&login.id, self.clock.now()).await?;
        self.note(&mut tx, "revoke_login", Subject::Login(&login), None).await?;
        let vms = tx.vms_of_login(&login.id).await?;
        tx.commit().await?;
        Ok((login, vms))
    }
}
