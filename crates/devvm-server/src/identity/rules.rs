//! Matching an identity against a group's `admit`, `leads` and `viewers`. This is done at every use,
//! so a reload takes a right away at once.

use devvm_local::settings::quote;
use devvm_protocol::people::Role;
use devvm_protocol::{Code, GroupName, Label};

use crate::model::{GroupAccess, LoginOrigin, LoginRecord, PersonId, Policy, Refusal, Result};
use crate::settings::{Group, ProviderName, Rule, Settings};

/// Someone whose credential has passed its check, and who has a login or is about to get one.
#[derive(Clone, Copy)]
pub struct Identity<'a> {
    pub origin: &'a LoginOrigin,
    pub name: &'a Label,
    pub person_id: Option<&'a PersonId>,
}

/// What an identity may do in one group.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rights {
    pub may_enrol: bool,
    pub role: Role,
}

impl<'a> From<&'a LoginRecord> for Identity<'a> {
    fn from(login: &'a LoginRecord) -> Self {
        Self {
            origin: &login.origin,
            name: &login.owner,
            person_id: login.person_id.as_ref(),
        }
    }
}

impl Rights {
    pub const NONE: Self = Self {
        may_enrol: false,
        role: Role::Developer,
    };

    pub fn sees_whole_group(&self) -> bool {
        matches!(self.role, Role::Viewer | Role::Lead)
    }
}

impl Identity<'_> {
    pub(super) fn rights(self, name: &GroupName, settings: &Settings) -> Rights {
        let provider = self.origin.provider(settings).map(|(name, _)| name);
        let group = settings.groups.get(name);
        let is_in = |list: fn(&Group) -> &[Rule]| {
            group.is_some_and(|group| list(group).iter().any(|rule| self.fits(rule, provider)))
        };
        let may_enrol = match self.origin.access_to(name, settings) {
            GroupAccess::Granted => true,
            GroupAccess::ByRules => is_in(|group| &group.admit),
            GroupAccess::Denied(_) => return Rights::NONE,
        };
        let role = if is_in(|group| &group.leads) {
            Role::Lead
        } else if is_in(|group| &group.viewers) {
            Role::Viewer
        } else {
            Role::Developer
        };
        Rights { may_enrol, role }
    }

    /// The group that someone from an identity provider logs in to.
    pub(super) fn choose_group(
        self,
        wanted: Option<&GroupName>,
        policy: &Policy,
    ) -> Result<GroupName> {
        let settings = policy.settings();
        let mut groups: Vec<_> = match wanted {
            Some(name) => policy.group(name).map(|_| vec![name.clone()])?,
            None => settings.groups.keys().cloned().collect(),
        };
        let only = groups.first().filter(|_| groups.len() == 1).cloned();
        groups.retain(|name| self.rights(name, &settings) != Rights::NONE);
        match groups.as_slice() {
            [] => Err(self.not_admitted(Code::NotMapped, only.as_ref(), &settings)),
            [name] => Ok(name.clone()),
            several => Err(several_groups(self.name, several)),
        }
    }

    /// Shows the claims that the server saw, and the line that would admit them.
    pub(super) fn not_admitted(
        self,
        code: Code,
        group: Option<&GroupName>,
        settings: &Settings,
    ) -> Refusal {
        let name = self.name;
        let Some(((provider, _), claims)) =
            self.origin.provider(settings).zip(self.origin.claims())
        else {
            let detail =
                format!("this server no longer has the identity provider that vouched for {name}");
            return Refusal::new(code, detail, "ask the server's operator how to log in now");
        };
        let (claim, value) = claims.lasting_id();
        let line = format!(
            "admit = [{{ oidc = \"{provider}\", claims = {{ {claim} = {} }} }}]",
            quote(value)
        );
        let (which, table) = match group {
            Some(group) => (format!("group {group}"), group.as_str()),
            None => ("any group".to_owned(), "GROUP"),
        };
        // A long list of claims is cut off, so those that rules go by come first.
        let seen = claims.describe(&claims_in_rules(settings));
        Refusal::new(
            code,
            format_args!("no rule admits {name} to {which}; the provider {provider} says: {seen}"),
            format_args!(
                "the operator can add this line to server.toml, or its rule to the list there, under [groups.{table}]: {line}"
            ),
        )
    }

    fn fits(&self, rule: &Rule, own_provider: Option<&ProviderName>) -> bool {
        match (rule, self.origin.claims()) {
            (Rule::Person(wanted), _) => {
                let wanted = wanted.as_str().to_lowercase();
                let person_name = self.person_id.map(|_| self.name.as_str());
                let names = [
                    self.person_id.map(PersonId::as_str),
                    self.origin.lasting_name(person_name),
                ];
                names
                    .into_iter()
                    .flatten()
                    .any(|name| name.to_lowercase() == wanted)
            }
            (Rule::Claims(provider, wanted), Some(claims)) => {
                own_provider == Some(provider)
                    && wanted.iter().all(|(name, value)| claims.has(name, value))
            }
            (Rule::Claims(..), None) => false,
        }
    }
}

fn several_groups(who: &Label, groups: &[GroupName]) -> Refusal {
    let names: Vec<_> = groups.iter().map(GroupName::as_str).collect();
    Refusal::new(
        Code::InvalidRequest,
        format_args!("several groups admit {who}: {}", names.join(", ")),
        "choose one with --group, or `group` in devvm.toml",
    )
}

fn claims_in_rules(settings: &Settings) -> Vec<&str> {
    let mut names = Vec::new();
    for rule in settings.groups.values().flat_map(Group::rules) {
        if let Rule::Claims(_, claims) = rule {
            names.extend(claims.keys().map(String::as_str));
        }
    }
    names
}
