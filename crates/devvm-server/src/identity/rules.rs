//! Matching an identity against `admins`, and a group's `admit`, `leads` and `viewers`. This is done
//! at every use, so a reload takes a right away at once.

use std::collections::BTreeSet;

use devvm_local::settings::quote;
use devvm_protocol::people::Role;
use devvm_protocol::{Code, GroupName, Label};

use crate::model::{
    Claims, GroupAccess, LoginOrigin, LoginRecord, PersonId, Policy, Refusal, Result,
};
use crate::settings::{Group, Oidc, ProviderName, Rule, RuleList, Settings};

/// Someone whose credential has passed its check, and who has a login or is about to get one.
#[derive(Clone, Copy)]
pub struct Identity<'a> {
    pub origin: &'a LoginOrigin,
    pub name: &'a Label,
    pub person_id: Option<&'a PersonId>,
    /// What their provider says, if the person signs in. This login may have come another way.
    pub claims_of_person: Option<&'a Claims>,
    /// Whether they came with a key that an admin made. That admin may have kept it, so it never
    /// carries a role, not even one that its person gets later.
    pub by_admin: bool,
}

/// What an identity may do with a login to one group.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rights {
    pub may_enrol: bool,
    pub role: Role,
    pub is_admin: bool,
}

impl<'a> From<&'a LoginRecord> for Identity<'a> {
    fn from(login: &'a LoginRecord) -> Self {
        Self {
            origin: &login.origin,
            name: &login.owner,
            person_id: login.person_id.as_ref(),
            claims_of_person: login.sign_in.as_ref().map(|it| &it.claims),
            by_admin: login.by_admin,
        }
    }
}

impl Rights {
    pub const NONE: Self = Self {
        may_enrol: false,
        role: Role::Developer,
        is_admin: false,
    };

    pub fn sees_whole_group(&self) -> bool {
        matches!(self.role, Role::Viewer | Role::Lead)
    }
}

impl<'a> Identity<'a> {
    /// For someone who comes without a service key.
    pub(super) fn new(
        origin: &'a LoginOrigin,
        name: &'a Label,
        person_id: Option<&'a PersonId>,
    ) -> Self {
        Self {
            origin,
            name,
            person_id,
            claims_of_person: person_id.and(origin.claims()),
            by_admin: false,
        }
    }

    pub(super) fn rights(self, name: &GroupName, settings: &Settings) -> Rights {
        let provider = self.origin.provider(settings);
        let fits_any = |rules: &[Rule]| {
            !self.by_admin && rules.iter().any(|rule| self.fits(rule, provider, settings))
        };
        let group = settings.groups.get(name);
        let is_in = |list: fn(&Group) -> &[Rule]| group.is_some_and(|group| fits_any(list(group)));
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
        Rights {
            may_enrol,
            role,
            is_admin: self.person_id.is_some() && fits_any(&settings.admins),
        }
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
        // An admin needs a login, though no group need admit them.
        let for_admin = groups
            .first()
            .filter(|name| self.rights(name, &settings).is_admin)
            .cloned();
        groups.retain(|name| {
            let rights = self.rights(name, &settings);
            rights.may_enrol || rights.sees_whole_group()
        });
        match groups.as_slice() {
            [] => for_admin
                .ok_or_else(|| self.not_admitted(Code::NotMapped, only.as_ref(), &settings)),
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
        let Some(((provider, its_settings), claims)) =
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
        let seen = claims.describe(&settings.claims_in_rules(provider));
        let rules = settings.rules().filter(|it| {
            it.rule.provider() == Some(provider)
                && matches!(it.list, RuleList::Admit(its) if group.is_none_or(|wanted| wanted == its))
        });
        let paths: BTreeSet<_> = rules.flat_map(|it| it.rule.claim_names()).collect();
        let dead_ends = paths
            .iter()
            .filter_map(|path| claims.why_nothing_fits(path, its_settings));
        let dead_ends: String = dead_ends.take(3).map(|why| format!("{why}; ")).collect();
        Refusal::new(
            code,
            format_args!(
                "no rule admits {name} to {which}; {dead_ends}the provider {provider} says: {seen}"
            ),
            format_args!(
                "the operator can add this line to server.toml, or its rule to the list there, under [groups.{table}]: {line}"
            ),
        )
    }

    fn fits(
        &self,
        rule: &Rule,
        provider: Option<(&ProviderName, &Oidc)>,
        settings: &Settings,
    ) -> bool {
        let provider = provider.filter(|(name, _)| rule.provider() == Some(name));
        match (rule, provider.zip(self.origin.claims())) {
            (Rule::Person(wanted), _) => {
                let names = [
                    self.person_id.map(PersonId::as_str),
                    self.lasting_name(settings),
                ];
                names
                    .into_iter()
                    .flatten()
                    .any(|name| is_same_name(name, wanted))
            }
            (Rule::Claims(_, wanted), Some(((_, provider), claims))) => wanted
                .iter()
                .all(|(path, value)| claims.fits(path, value, provider)),
            (Rule::Anyone(_), Some(_)) => true,
            (Rule::Claims(..) | Rule::Anyone(_), None) => false,
        }
    }

    /// The name by which a rule may know them, if nobody else could have chosen it too.
    fn lasting_name(&self, settings: &Settings) -> Option<&str> {
        match self.claims_of_person {
            // Their shown name follows what they type at the provider.
            Some(claims) => claims.verified_name(settings),
            None => self.person_id.map(|_| self.name.as_str()),
        }
    }
}

/// Letter case does not count in a person's name or id.
pub(super) fn is_same_name(name: &str, other: &Label) -> bool {
    name.to_lowercase() == other.as_str().to_lowercase()
}

fn several_groups(who: &Label, groups: &[GroupName]) -> Refusal {
    let names = GroupName::join(groups, ", ");
    Refusal::new(
        Code::InvalidRequest,
        format_args!("several groups admit {who}: {names}"),
        "choose one with --group, or `group` in devvm.toml",
    )
}
