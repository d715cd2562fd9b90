//! Adding a VM, and changing one.

use devvm_protocol::message::VmState;
use devvm_protocol::{Digest, LoginId, PublicKey, VmId};

use crate::model::{LoginRecord, Ownership, Reason, VmRecord};
use crate::store::engine::{Result, Writer, query, text};

impl Writer {
    /// Adds to the size of the VM's group in its present state.
    async fn count_vm(&mut self, id: &VmId, more: i64) -> Result<()> {
        let upsert = query(
            "INSERT INTO group_sizes SELECT group_name, state, $2 FROM vms WHERE id = $1
             ON CONFLICT (group_name, state) DO UPDATE SET vms = group_sizes.vms + $2",
        );
        upsert
            .bind(id.as_str())
            .bind(more)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Has these VMs' health worked out again. Give at most a page.
    pub(super) async fn recheck(&mut self, ids: &[VmId]) -> Result<()> {
        if !ids.is_empty() {
            query("UPDATE vms SET recheck_at = 0 WHERE recheck_at IS DISTINCT FROM 0 AND id IN ")
                .then_list(ids.iter().map(VmId::as_str))
                .execute(self.connection())
                .await?;
        }
        Ok(())
    }

    pub async fn insert_vm(&mut self, new: &VmRecord) -> Result<()> {
        query(
            "INSERT INTO vms (id, group_name, state, public_key, token_digest, machine_id,
                              login_id, key_id, owner, created_at, seen_at, person_id)
             VALUES ($1, $2, 'active', $3, $4, $5, $6, $7, $8, $9, 0, $10)",
        )
        .bind(new.vm.id.as_str())
        .bind(new.vm.group.as_str())
        .bind(new.public_key.as_str())
        .bind(text(new.token))
        .bind(text(new.vm.machine_id))
        .bind(text(new.credential.login_id()))
        .bind(text(new.credential.key_id()))
        .bind(new.vm.owner.as_str())
        .bind(new.vm.created_at.as_millisecond())
        .bind(text(new.person_id.as_ref()))
        .execute(self.connection())
        .await?;
        self.count_vm(&new.vm.id, 1).await
    }

    pub async fn set_active(&mut self, id: &VmId) -> Result<()> {
        self.set_state(id, VmState::Active, None).await
    }

    /// Makes the VM lapsed or removed, whichever the cause leads to.
    pub async fn set_inactive(&mut self, id: &VmId, reason: &Reason) -> Result<()> {
        self.set_state(id, reason.cause.state(), Some(reason)).await
    }

    async fn set_state(
        &mut self,
        id: &VmId,
        state: VmState,
        reason: Option<&Reason>,
    ) -> Result<()> {
        self.count_vm(id, -1).await?;
        query(
            "UPDATE vms SET state = $2, cause_code = $3, cause = $4, recheck_at = 0 WHERE id = $1",
        )
        .bind(id.as_str())
        .bind(state.to_string())
        .bind(text(reason.map(|reason| reason.cause.code())))
        .bind(text(reason.map(|reason| &reason.sentence)))
        .execute(self.connection())
        .await?;
        self.count_vm(id, 1).await
    }

    pub async fn set_ownership(&mut self, id: &VmId, ownership: &Ownership) -> Result<()> {
        query(
            "UPDATE vms SET login_id = $2, key_id = $3, owner = $4, person_id = $5, recheck_at = 0
             WHERE id = $1",
        )
        .bind(id.as_str())
        .bind(text(ownership.credential.login_id()))
        .bind(text(ownership.credential.key_id()))
        .bind(ownership.owner.as_str())
        .bind(text(ownership.person_id.as_ref()))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Gives another login those of `ended`'s VMs that are removed, and are no person's.
    pub async fn pass_on_removed_vms(&mut self, ended: &LoginId, heir: &LoginRecord) -> Result<()> {
        query(
            "UPDATE vms SET login_id = $2, owner = $3, person_id = $4
             WHERE login_id = $1 AND state = 'removed' AND person_id IS NULL",
        )
        .bind(ended.as_str())
        .bind(heir.id.as_str())
        .bind(heir.owner.as_str())
        .bind(text(heir.person_id.as_ref()))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn set_public_key(&mut self, id: &VmId, key: &PublicKey) -> Result<()> {
        let update = query("UPDATE vms SET public_key = $2 WHERE id = $1");
        update
            .bind(id.as_str())
            .bind(key.as_str())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn set_token(&mut self, id: &VmId, token: Digest) -> Result<()> {
        let update = query("UPDATE vms SET token_digest = $2, recheck_at = 0 WHERE id = $1");
        update
            .bind(id.as_str())
            .bind(token.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn set_machine(&mut self, id: &VmId, machine: Digest) -> Result<()> {
        let update = query("UPDATE vms SET machine_id = $2 WHERE id = $1").bind(id.as_str());
        update
            .bind(machine.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
