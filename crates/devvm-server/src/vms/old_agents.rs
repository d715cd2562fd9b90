//! Agents of devvm 0.1, which set up every minion with Salt's defaults. A refusal is the only
//! message that the server can get such an agent to show.

use devvm_protocol::message::{EnrolRequest, Enrolment};
use devvm_protocol::{Code, VmId};

use super::lifecycle::Lifecycle;
use crate::identity::{Admission, EnrolledVm};
use crate::model::{Refusal, Result};

impl Lifecycle {
    pub async fn enrol_old_agent(
        &self,
        admission: &Admission,
        request: &EnrolRequest,
    ) -> Result<Enrolment> {
        self.check_old_agent_will_do(&request.id).await?;
        let enrolled = self.enrol(admission, request).await?;
        self.forget_report(&request.id).await?;
        Ok(enrolled)
    }

    /// It renews before it refuses, so that the VM does not lapse while it waits for its upgrade.
    pub async fn renew_old_agent(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        let renewed = self.renew(guest).await?;
        let id = &renewed.vm.id;
        self.forget_report(id).await?;
        self.check_old_agent_will_do(id).await?;
        Ok(renewed)
    }

    /// Fails if this master would shut out the minion of an old agent.
    ///
    /// A VM passes if the master has become no stricter since it first joined. Its box has the
    /// right settings of its own, or it would never have worked.
    async fn check_old_agent_will_do(&self, id: &VmId) -> Result<()> {
        let Some(learned) = self.reconciler.learned().await? else {
            return Ok(());
        };
        let settings = learned.options.against_default_minions();
        if settings.is_empty() {
            return Ok(());
        }
        if let Some(known) = self.store.read().await?.vm(id).await?
            && (learned.stricter_since).is_none_or(|since| since < known.vm.created_at)
        {
            return Ok(());
        }
        let detail = format!(
            "this devvm-agent is too old to set up a minion for a master with {}",
            settings.join(", ")
        );
        let hint = "upgrade devvm-agent; under Vagrant, upgrade devvm and run `vagrant provision`";
        Err(Refusal::new(Code::AgentTooOld, detail, hint).about(id))
    }
}
