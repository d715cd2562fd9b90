//! Listing logins.

use devvm_protocol::admin::{ListedLogin, Page};

use super::service::{AdminServices, parse_after};
use crate::model::{Admin, LoginRecord, Result};
use crate::store::PAGE;

impl AdminServices {
    /// With `all`, also the ones that have ended and have no VM.
    pub async fn logins(
        &self,
        admin: &Admin,
        all: bool,
        after: Option<&str>,
    ) -> Result<Page<ListedLogin>> {
        let Page { items, next } = self.login_records(admin, all, after).await?;
        let listed = |(login, vms): (LoginRecord, u32)| ListedLogin {
            state: self.identity.logins.state(&login).as_str().to_owned(),
            key_id: login.origin.key_id().cloned(),
            aws_arn: login.origin.aws_arn().cloned(),
            verified: login.is_verified(),
            person_id: login.person_id.map(|id| id.to_string()),
            id: login.id,
            group: login.group,
            owner: login.owner,
            computer: login.computer,
            created_at: login.created_at,
            logged_out_at: login.logged_out_at,
            revoked_at: login.revoked_at,
            vms,
        };
        let items = items.into_iter().map(listed).collect();
        Ok(Page { items, next })
    }

    /// Each login comes with the number of its VMs.
    pub(super) async fn login_records(
        &self,
        admin: &Admin,
        all: bool,
        after: Option<&str>,
    ) -> Result<Page<(LoginRecord, u32)>> {
        let logins = &self.identity.logins;
        let last = match after {
            Some(id) => Some(logins.get(admin, &parse_after(id)?).await?),
            None => None,
        };
        let mut items = logins.list(admin, last.as_ref()).await?;
        let next = items.get(PAGE - 1).map(|(last, _)| last.id.to_string());
        items.retain(|(login, vms)| all || logins.state(login).is_listed(*vms));
        Ok(Page { items, next })
    }
}
