//! A guest's own token, and whether its VM may still renew.

use devvm_protocol::{Code, VmToken};

use super::access::Access;
use super::proofs::EnrolledVm;
use crate::clock::minute;
use crate::model::{Actor, Refusal, Result, Sponsor};
use crate::store::{self, Reader};

impl Access {
    pub async fn enrolled_vm(&self, caller: &Actor, token: &VmToken) -> Result<EnrolledVm> {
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

    /// Whether a VM of this sponsor has lost its key or is bound to, however well it runs.
    pub(crate) async fn is_cut_off(&self, reader: &mut Reader, sponsor: &Sponsor) -> Result<bool> {
        Ok(match sponsor {
            Sponsor::Login(id) => {
                let login = reader.login(id).await?;
                login.is_some_and(|login| !self.can_sponsor(&login))
            }
            Sponsor::Key(id) => reader
                .key(id)
                .await?
                .is_some_and(|key| key.revoked_at.is_some()),
            Sponsor::Nobody => false,
        })
    }

    /// A VM outlives its owner's logout and its key's retirement, but not the revocation of either.
    pub(crate) async fn check_sponsor(&self, reader: &mut Reader, sponsor: &Sponsor) -> Result<()> {
        match sponsor {
            Sponsor::Login(id) => {
                let login = reader.existing_login(id).await?;
                self.check_not_revoked(reader, &login).await?;
                // A suspended person's VMs renew until their grace is over, and then lapse.
                if login.person_id.is_some() || self.can_sponsor(&login) {
                    return Ok(());
                }
                Err(self.not_admitted(Code::LoginRevoked, (&login).into(), Some(&login.group)))
            }
            Sponsor::Key(id) => {
                let key = reader
                    .key(id)
                    .await?
                    .ok_or(store::Error::Missing("service key"))?;
                let Some(when) = key.revoked_at.map(minute) else {
                    return Ok(());
                };
                Err(Refusal::new(
                    Code::KeyRevoked,
                    format_args!(
                        "the service key {id} that this VM joined with was revoked on {when}"
                    ),
                    "run `devvm-agent join` with a current service key",
                ))
            }
            Sponsor::Nobody => Ok(()),
        }
    }
}
