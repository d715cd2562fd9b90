//! What a login may do with a VM, by the rights that it had when it was checked.

use devvm_local::terminal;
use devvm_protocol::Code;
use devvm_protocol::people::{Person, Role};

use super::proofs::{Developer, Visitor};
use super::rules::Rights;
use crate::model::{LoginRecord, Refusal, Result, VmRecord};

impl Developer {
    pub fn person(&self) -> Person {
        let Rights { may_enrol, role } = self.rights;
        Person {
            name: self.login.owner.clone(),
            verified: self.login.is_verified(),
            role,
            may_enrol,
        }
    }

    pub(crate) fn may_enrol(&self) -> bool {
        self.rights.may_enrol
    }

    pub(crate) fn owns(&self, record: &VmRecord) -> bool {
        record.vm.group == self.login.group && record.owner_id() == Some(self.login.owner_id())
    }

    pub(crate) fn sees_whole_group(&self) -> bool {
        self.rights.sees_whole_group()
    }

    pub(crate) fn sees(&self, record: &VmRecord) -> bool {
        self.owns(record) || (self.sees_whole_group() && record.vm.group == self.login.group)
    }

    pub(crate) fn leads(&self, record: &VmRecord) -> bool {
        self.rights.role == Role::Lead && record.vm.group == self.login.group
    }

    pub(crate) fn check_sees_whole_group(&self) -> Result<()> {
        if self.sees_whole_group() {
            return Ok(());
        }
        Err(self.lacks_role("a lead or a viewer", "viewers"))
    }

    /// `list` is the setting that would give the role.
    fn lacks_role(&self, role: &str, list: &str) -> Refusal {
        let LoginRecord {
            owner,
            group,
            person_id,
            ..
        } = &self.login;
        let hint = match person_id {
            Some(id) => format!(
                "the operator can add this line to server.toml, or its rule to the list there, under [groups.{group}]: {list} = [{{ person = \"{id}\" }}]"
            ),
            None => {
                "only a verified person can be one; sign in with --sso, or ask the operator for a personal key".to_owned()
            }
        };
        let owner = terminal::name(owner, self.login.is_verified());
        Refusal::new(
            Code::NotAllowed,
            format_args!("{owner} is not {role} of group {group}"),
            hint,
        )
    }
}

impl Visitor {
    pub fn sees_audit_trail(&self) -> bool {
        match self {
            Self::Operator(_) => true,
            Self::Developer(developer) => developer.sees_whole_group(),
        }
    }

    /// Someone else's VM is as one that does not exist.
    pub(crate) fn check_sees(&self, record: &VmRecord) -> Result<()> {
        match self {
            Self::Developer(developer) if !developer.sees(record) => {
                Err(Refusal::unknown_vm(&record.vm.id))
            }
            _ => Ok(()),
        }
    }

    /// Only a lead and the operator may remove or restore a VM in the page.
    pub(crate) fn check_may_act_on(&self, record: &VmRecord) -> Result<()> {
        self.check_sees(record)?;
        match self {
            Self::Developer(developer) if !developer.leads(record) => {
                Err(developer.lacks_role("a lead", "leads"))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn not_your_vm(record: &VmRecord) -> Refusal {
    Refusal::new(
        Code::NotYourVm,
        format_args!("{} is someone else's VM", record.vm.id),
        "`devvm list` shows yours; its owner, a lead of its group or the server's operator can remove this one",
    )
}
