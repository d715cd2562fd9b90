//! What a login may do with a VM, by the rights that it had when it was checked.

use devvm_local::terminal;
use devvm_protocol::Code;
use devvm_protocol::people::{Person, Role};
use jiff::Timestamp;

use super::proofs::{Developer, Visitor};
use super::rules::Rights;
use super::standing::check_vouched_for;
use crate::model::{Admin, LoginRecord, Refusal, Result, VmRecord};
use crate::settings::Settings;

impl Developer {
    pub fn person(&self) -> Person {
        let Rights {
            may_enrol,
            role,
            is_admin,
        } = self.rights;
        Person {
            name: self.login.owner.clone(),
            verified: self.login.is_verified(),
            role,
            may_enrol,
            admin: is_admin,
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
        Err(self.lacks_role_in_group("a lead or a viewer", "viewers"))
    }

    /// Refuses anyone whom `admins` does not name.
    pub fn as_admin(&self, settings: &Settings, now: Timestamp) -> Result<Admin> {
        if !self.rights.is_admin {
            return Err(self.lacks_role("an admin", "admins", "above its first table"));
        }
        let LoginRecord { owner, sign_in, .. } = &self.login;
        check_vouched_for(owner, "act as an admin", sign_in.as_deref(), settings, now)?;
        Ok(Admin::with_login(&self.actor, &self.login))
    }

    fn lacks_role_in_group(&self, role: &str, list: &str) -> Refusal {
        let group = &self.login.group;
        self.lacks_role(
            &format!("{role} of group {group}"),
            list,
            &format!("under [groups.{group}]"),
        )
    }

    /// `list` is the setting that would give the role, and `place` is where in server.toml it goes.
    fn lacks_role(&self, role: &str, list: &str, place: &str) -> Refusal {
        let hint = match &self.login.person_id {
            Some(_) if self.login.by_admin => {
                "a key that an admin made carries no role; sign in with --sso, or ask the operator for a personal key".to_owned()
            }
            Some(id) => format!(
                "the operator can add this line to server.toml, or its rule to the list there, {place}: {list} = [{{ person = \"{id}\" }}]"
            ),
            None => {
                "only a verified person can be one; sign in with --sso, or ask the operator for a personal key".to_owned()
            }
        };
        let owner = terminal::name(&self.login.owner, self.login.is_verified());
        Refusal::new(
            Code::NotAllowed,
            format_args!("{owner} is not {role}"),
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
                Err(developer.lacks_role_in_group("a lead", "leads"))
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
