//! What a login may do in its group. It follows from server.toml at every use, so a reload takes a
//! right away at once.

use devvm_local::terminal;
use devvm_protocol::Code;
use devvm_protocol::people::{Person, Role};

use super::{Access, Owner, Visitor};
use crate::registry::{Refusal, Result};
use crate::settings::Rule;
use crate::store::{LoginRecord, VmRecord};

impl Access {
    pub(super) fn role(&self, login: &LoginRecord) -> Role {
        let settings = self.policy.settings();
        let is_in = |rules: &[Rule]| rules.iter().any(|rule| fits(rule, login));
        match settings.groups.get(&login.group) {
            Some(group) if is_in(&group.leads) => Role::Lead,
            Some(group) if is_in(&group.viewers) => Role::Viewer,
            _ => Role::Developer,
        }
    }
}

/// A login that is no person's never fits, whatever its name.
fn fits(rule: &Rule, login: &LoginRecord) -> bool {
    let wanted = rule.person.as_str().to_lowercase();
    login
        .person_id
        .as_ref()
        .is_some_and(|id| wanted == id.as_str() || wanted == login.owner.as_str().to_lowercase())
}

impl Owner {
    pub fn person(&self) -> Person {
        Person::new(
            self.login.owner.clone(),
            self.login.is_verified(),
            self.role,
        )
    }

    pub(in crate::registry) fn owns(&self, record: &VmRecord) -> bool {
        record.vm.group == self.login.group && record.holder() == Some(self.login.holder())
    }

    pub(in crate::registry) fn sees_whole_group(&self) -> bool {
        matches!(self.role, Role::Viewer | Role::Lead)
    }

    pub(in crate::registry) fn sees(&self, record: &VmRecord) -> bool {
        self.owns(record) || (self.sees_whole_group() && record.vm.group == self.login.group)
    }

    pub(in crate::registry) fn leads(&self, record: &VmRecord) -> bool {
        self.role == Role::Lead && record.vm.group == self.login.group
    }

    pub(in crate::registry) fn check_sees_whole_group(&self) -> Result<()> {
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
                "the operator can add this to server.toml, under [groups.{group}]: {list} = [{{ person = \"{id}\" }}]"
            ),
            None => {
                "only a verified person can be one; ask the operator for a personal key".to_owned()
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
    /// Someone else's VM is as one that does not exist.
    pub(in crate::registry) fn check_sees(&self, record: &VmRecord) -> Result<()> {
        match self {
            Self::Developer(owner) if !owner.sees(record) => {
                Err(Refusal::unknown_vm(&record.vm.id))
            }
            _ => Ok(()),
        }
    }

    /// Only a lead and the operator may remove or restore a VM in the page.
    pub(in crate::registry) fn check_may_act_on(&self, record: &VmRecord) -> Result<()> {
        self.check_sees(record)?;
        match self {
            Self::Developer(owner) if !owner.leads(record) => {
                Err(owner.lacks_role("a lead", "leads"))
            }
            _ => Ok(()),
        }
    }
}

pub(in crate::registry) fn not_your_vm(record: &VmRecord) -> Refusal {
    Refusal::new(
        Code::NotYourVm,
        format_args!("{} is someone else's VM", record.vm.id),
        "`devvm list` shows yours; its owner, a lead of its group or the server's operator can remove this one",
    )
}
