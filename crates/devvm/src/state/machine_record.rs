//! This host's record of each machine, kept outside `.vagrant`, which Vagrant wipes when a VM is
//! deleted behind its back.

use std::path::{Path, PathBuf};

use devvm_local::record::Record;
use devvm_local::{Context, Failure, Result, file};
use devvm_protocol::message::Membership;
use devvm_protocol::{Digest, Endpoint, GroupName, Label, MachineToken, Prefix, ServiceKey, VmId};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::back_off::BackOff;
use super::home::Home;
use super::joined_by::JoinedBy;
use super::logins::Login;
use super::run_folder::RunFolder;
use super::target::Attachment;
use super::vagrant_folder::VagrantFolder;

/// Machines that exist, by their provider's id.
const LIVE: &str = "machines";
/// Machines that are gone, by their token's digest, until the server has been told.
const DESTROYED: &str = "destroyed";

#[derive(Clone, Serialize, Deserialize)]
pub struct MachineRecord {
    /// The provider's id of the machine.
    pub reference: String,
    pub token: MachineToken,
    pub endpoint: Endpoint,
    pub server_id: Digest,
    pub group: GroupName,
    pub prefix: Prefix,
    #[serde(flatten)]
    pub joined_by: JoinedBy,
    pub owner: Label,
    pub project: Option<PathBuf>,
    pub name: Option<Label>,
    /// Whether a ticket was ever handed out, so that the guest may be enrolled.
    pub ticketed: bool,
    /// Whether `up` has left its mark in the project's `.vagrant`.
    pub marked: bool,
    /// Each folder in which Vagrant had the machine at the last `up`. A copied project makes a
    /// second one.
    #[serde(default)]
    pub vagrant_folders: Vec<VagrantFolder>,
    /// Present if `devvm attach` enrolled the machine.
    pub attached: Option<Attachment>,
    /// What the server calls the same machine by another home's record, which we cannot read.
    pub replaces: Option<Digest>,
    pub vm: Option<VmId>,
    /// A webhook that the machine joined by earlier, whose master may be another.
    pub former: Option<FormerWebhook>,
    pub created_at: Timestamp,
    /// The failed tries to tell the server that the machine was destroyed.
    #[serde(default)]
    pub failed_tries: BackOff,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FormerWebhook {
    pub endpoint: Endpoint,
    pub key: ServiceKey,
    pub id: VmId,
}

/// Where a machine joins, and as whose.
pub struct Destination<'a> {
    pub endpoint: &'a Endpoint,
    pub membership: &'a Membership,
    pub joined_by: JoinedBy,
    pub owner: &'a Label,
}

impl<'a> From<&'a Login> for Destination<'a> {
    fn from(
        Login {
            endpoint,
            membership,
            id,
            owner,
            ..
        }: &'a Login,
    ) -> Self {
        Self {
            endpoint,
            membership,
            joined_by: JoinedBy::Login(id.clone()),
            owner,
        }
    }
}

impl Record for MachineRecord {
    const VERSION: u32 = 1;
}

impl MachineRecord {
    fn generate(reference: &str, destination: &Destination) -> Self {
        Self {
            reference: reference.to_owned(),
            token: MachineToken::generate(),
            endpoint: destination.endpoint.clone(),
            server_id: destination.membership.server_id,
            group: destination.membership.group.clone(),
            prefix: destination.membership.prefix.clone(),
            joined_by: destination.joined_by.clone(),
            owner: destination.owner.clone(),
            project: None,
            name: None,
            ticketed: false,
            marked: false,
            vagrant_folders: Vec::new(),
            attached: None,
            replaces: None,
            vm: None,
            former: None,
            created_at: Timestamp::now(),
            failed_tries: BackOff::default(),
        }
    }

    pub fn find(home: &Home, reference: &str) -> Result<Option<Self>> {
        Self::load(&live_path(home, reference))
    }

    pub fn all(home: &Home) -> Result<Vec<Self>> {
        load_folder(&home.path(LIVE))
    }

    /// The machines whose destruction the server has yet to hear of.
    pub fn destroyed(home: &Home) -> Result<Vec<Self>> {
        load_folder(&home.path(DESTROYED))
    }

    /// The machine's record for this destination, stored before it is returned. A record for
    /// another server or group is queued for removal, since one machine has one id.
    pub fn ensure(home: &Home, reference: &str, destination: &Destination) -> Result<Self> {
        let _lock = home.lock(LIVE)?;
        let mut record = Self::generate(reference, destination);
        match Self::find(home, reference)? {
            Some(old) if (old.server_id, &old.group) == (record.server_id, &record.group) => {
                return Ok(old);
            }
            // A move to, from or between webhooks most likely leads to the same master. So the VM
            // keeps its id.
            Some(old)
                if old.prefix == record.prefix
                    && (old.joined_by.is_webhook() || record.joined_by.is_webhook()) =>
            {
                let Self {
                    token,
                    project,
                    name,
                    marked,
                    vagrant_folders,
                    attached,
                    vm,
                    created_at,
                    endpoint,
                    ..
                } = old;
                let former = match (old.joined_by, vm.clone()) {
                    (JoinedBy::Webhook(key), Some(id)) => Some(FormerWebhook { endpoint, key, id }),
                    _ => None,
                };
                record = Self {
                    token,
                    project,
                    name,
                    marked,
                    vagrant_folders,
                    attached,
                    vm,
                    created_at,
                    former,
                    ..record
                };
            }
            Some(elsewhere) => elsewhere.move_to_queue(home)?,
            None => {}
        }
        home.subfolder(LIVE)?;
        record.save(&live_path(home, reference)).map(|()| record)
    }

    /// Stores a copy of another home's record, unless this home has one of its own.
    pub fn adopt(&self, home: &Home) -> Result<()> {
        let _lock = home.lock(LIVE)?;
        if Self::find(home, &self.reference)?.is_some() {
            return Ok(());
        }
        home.subfolder(LIVE)?;
        self.save(&live_path(home, &self.reference))
    }

    /// Changes the stored record, unless the machine has been destroyed meanwhile.
    pub fn update(&self, home: &Home, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = home.lock(LIVE)?;
        let Some(mut stored) = self.stored(home)? else {
            return Ok(());
        };
        change(&mut stored);
        stored.save(&live_path(home, &self.reference))
    }

    /// Notes the id that the machine's guest has joined under.
    pub fn set_vm(&self, home: &Home, id: &VmId) -> Result<()> {
        if self.vm.as_ref() == Some(id) {
            return Ok(());
        }
        self.update(home, |record| record.vm = Some(id.clone()))
    }

    /// Notes that the machine is gone, in one step that cannot half happen.
    pub fn mark_destroyed(&self, home: &Home) -> Result<()> {
        let _lock = home.lock(LIVE)?;
        self.stored(home)?
            .map_or(Ok(()), |stored| stored.move_to_queue(home))
    }

    /// Drops the record of a destroyed machine, once the server knows.
    pub fn forget(&self, home: &Home) -> Result<()> {
        let _lock = home.lock(LIVE)?;
        file::remove(&self.queued_path(home))
    }

    /// Notes that the server could not be told, unless another command has told it meanwhile.
    pub fn count_failure(&self, home: &Home) -> Result<()> {
        let _lock = home.lock(LIVE)?;
        let path = self.queued_path(home);
        let Some(mut queued) = Self::load(&path)? else {
            return Ok(());
        };
        queued.failed_tries.add_failure(Timestamp::now());
        queued.save(&path)
    }

    pub fn belongs_with(&self, login: &Login) -> bool {
        (self.server_id, &self.group) == (login.membership.server_id, &login.membership.group)
    }

    pub fn follow(&mut self, login: &Login) {
        self.joined_by = JoinedBy::Login(login.id.clone());
        self.owner = login.owner.clone();
        self.endpoint = login.endpoint.clone();
    }

    /// What the server calls this machine.
    pub fn id(&self) -> Digest {
        self.token.digest()
    }

    pub fn short_name(&self) -> &str {
        self.name.as_ref().map_or(&self.reference, Label::as_str)
    }

    /// Whether the folder is the machine's project, or beneath it.
    pub fn has_in_project(&self, folder: &Path) -> bool {
        (self.project.as_ref()).is_some_and(|project| folder.starts_with(project))
    }

    /// Such as "web in /home/me/shop" or "web (docker:web)".
    pub fn description(&self) -> String {
        let name = self.short_name();
        match (&self.attached, &self.project) {
            (Some(attached), _) => format!("{name} ({})", attached.target.public_name()),
            (None, Some(project)) => format!("{name} in {}", project.display()),
            (None, None) => name.to_owned(),
        }
    }

    fn stored(&self, home: &Home) -> Result<Option<Self>> {
        Ok(Self::find(home, &self.reference)?.filter(|stored| stored.id() == self.id()))
    }

    fn move_to_queue(&self, home: &Home) -> Result<()> {
        home.subfolder(DESTROYED)?;
        file::rename(&live_path(home, &self.reference), &self.queued_path(home))?;
        // Salt's output may hold secrets. But a failure here must not keep the key on the master.
        let _ = RunFolder::of(home, self.id())
            .remove()
            .inspect_err(Failure::warn);
        Ok(())
    }

    fn queued_path(&self, home: &Home) -> PathBuf {
        home.path(DESTROYED).join(format!("{}.json", self.id()))
    }
}

/// Named by a digest, since a provider's id may be any text, even a path.
fn live_path(home: &Home, reference: &str) -> PathBuf {
    home.path(LIVE)
        .join(format!("{}.json", Digest::of(reference)))
}

/// One damaged record is reported, and does not hide the others.
fn load_folder(folder: &Path) -> Result<Vec<MachineRecord>> {
    let entries = file::if_present(std::fs::read_dir(folder))
        .context(format_args!("cannot list {}", folder.display()))?;
    let paths = entries
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut records: Vec<_> = paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        })
        .filter_map(|path| {
            MachineRecord::load(&path)
                .inspect_err(|failure| failure.warn())
                .ok()?
        })
        .collect();
    records.sort_by_key(|record| record.created_at);
    Ok(records)
}

#[cfg(test)]
pub mod tests {
    use devvm_protocol::{Address, Trust};

    use super::*;

    pub fn by_login() -> JoinedBy {
        JoinedBy::Login("0123456789ab".parse().unwrap())
    }

    /// Brings up the machine "m1" in the group "dev" of the server with this name.
    pub fn up(home: &Home, server: &str, joined_by: JoinedBy) -> MachineRecord {
        let membership = Membership {
            server_id: Digest::of(server),
            group: "dev".parse().unwrap(),
            prefix: "dev-".parse().unwrap(),
        };
        let destination = Destination {
            endpoint: &Endpoint::new(server.parse::<Address>().unwrap(), Trust::Platform),
            membership: &membership,
            joined_by,
            owner: &"dev".parse().unwrap(),
        };
        MachineRecord::ensure(home, "m1", &destination).unwrap()
    }

    fn queued(home: &Home) -> Vec<Digest> {
        MachineRecord::destroyed(home)
            .unwrap()
            .iter()
            .map(MachineRecord::id)
            .collect()
    }

    #[test]
    fn a_machine_keeps_its_token_until_it_moves_to_another_server() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().to_owned());
        let first = up(&home, "one.test", by_login());
        assert_eq!(up(&home, "one.test", by_login()).id(), first.id());
        assert_eq!(queued(&home), []);

        assert_ne!(up(&home, "two.test", by_login()).id(), first.id());
        assert_eq!(queued(&home), [first.id()]);
    }

    #[test]
    fn a_move_from_a_webhook_keeps_the_vm_and_remembers_the_webhook() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().to_owned());
        let id: VmId = "dev-0123456789abcdef".parse().unwrap();
        let before = up(
            &home,
            "hook.test",
            JoinedBy::Webhook("a-recipe-key".parse().unwrap()),
        );
        before
            .update(&home, |record| record.vm = Some(id.clone()))
            .unwrap();

        let after = up(&home, "server.test", by_login());
        assert!(!after.joined_by.is_webhook());
        assert_eq!(after.id(), before.id());
        assert_eq!(after.vm.as_ref(), Some(&id));
        assert_eq!(after.former.unwrap().id, id);
        assert_eq!(queued(&home), []);
    }

    #[test]
    fn a_late_update_does_not_bring_a_destroyed_machine_back() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path().to_owned());
        let record = up(&home, "one.test", by_login());
        record.mark_destroyed(&home).unwrap();
        record
            .update(&home, |record| record.ticketed = true)
            .unwrap();
        assert!(MachineRecord::all(&home).unwrap().is_empty());
        assert_eq!(queued(&home), [record.id()]);
    }
}
