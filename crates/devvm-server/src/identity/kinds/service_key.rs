//! Logging in with a service key, shared or personal.

use std::sync::Arc;

use devvm_protocol::Code;
use devvm_protocol::message::{LoginGrant, LoginRequest};

use crate::identity::keys::Keys;
use crate::identity::logins::Logins;
use crate::identity::proofs::{Authenticated, ValidKey};
use crate::identity::rules::Identity;
use crate::model::{KeyRecord, LoginOrigin, Policy, Refusal, Result};
use crate::store::Store;

pub struct KeyLogins {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) keys: Keys,
    pub(in crate::identity) logins: Logins,
}

impl KeyLogins {
    pub async fn log_in(&self, key: &ValidKey, request: LoginRequest) -> Result<LoginGrant> {
        let KeyRecord {
            id,
            group,
            person,
            person_id,
            ..
        } = key.record();
        if let Some(wanted) = request.group.filter(|wanted| wanted != group) {
            self.policy.group(&wanted)?;
            return Err(Refusal::new(
                Code::WrongGroup,
                format_args!("that service key is for group {group}, not {wanted}"),
                format_args!("use the service key of group {wanted}"),
            ));
        }
        let identity = Identity {
            origin: &LoginOrigin::Key(id.clone()),
            name: person.as_ref().unwrap_or(&request.owner),
            person_id: person_id.as_ref(),
        };
        let mut writer = self.store.write().await?;
        self.keys.count_use(&mut writer, key).await?;
        let grant = self
            .logins
            .grant(&mut writer, key.actor(), group, identity)
            .await?;
        writer.commit().await?;
        Ok(grant)
    }
}
