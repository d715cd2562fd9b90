//! A guest's own token, and whether its VM may still renew.

use std::sync::Arc;

use devvm_local::terminal::minute;
use devvm_protocol::{Code, VmToken};

use super::login_state::{LoginState, revoked, unmapped};
use super::proofs::EnrolledVm;
use super::rules::Identity;
use super::validity::Validity;
use crate::model::{Actor, Credential, KeyRecord, Policy, Refusal, Result};
use crate::store::{Reader, Store};

#[derive(Clone)]
pub struct VmTokens {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
}

impl VmTokens {
    pub async fn authenticate(&self, caller: &Actor, token: &VmToken) -> Result<EnrolledVm> {
        let Some(record) = self.store.read().await?.vm_by_token(token.digest()).await? else {
            return Err(Refusal::new(
                Code::UnknownVmToken,
                "this server has no record of this VM",
                "run `vagrant up` or `devvm-agent join` to enrol it",
            ));
        };
        Ok(EnrolledVm {
            actor: caller.known_as(&record.vm),
            record,
        })
    }

    /// Tells a guest why its VM cannot renew.
    pub(crate) async fn check_may_renew(
        &self,
        reader: &mut Reader,
        credential: &Credential,
    ) -> Result<()> {
        let settings = self.policy.settings();
        if Validity::read(reader, credential, &settings).await? == Validity::Valid {
            return Ok(());
        }
        let login = match credential {
            Credential::Login(id) => reader.existing_login(id).await?,
            Credential::Key(id) => {
                let key = reader.existing_key(id).await?;
                return key.revoked_at.map_or(Ok(()), |_| Err(key_revoked(&key)));
            }
            Credential::None => return Ok(()),
        };
        match LoginState::of(&login, &settings) {
            LoginState::Revoked => Err(revoked(reader, &login).await?),
            LoginState::Unmapped => Err(unmapped(&login)),
            // A suspended person's VMs renew until their grace is over, and then lapse.
            _ if login.person_id.is_some() => Ok(()),
            _ => Err(Identity::from(&login).not_admitted(
                Code::LoginRevoked,
                Some(&login.group),
                &settings,
            )),
        }
    }
}

fn key_revoked(KeyRecord { id, revoked_at, .. }: &KeyRecord) -> Refusal {
    let when = revoked_at.map(minute).unwrap_or_default();
    Refusal::new(
        Code::KeyRevoked,
        format_args!("the service key {id} that this VM joined with was revoked on {when}"),
        "run `devvm-agent join` with a current service key",
    )
}
