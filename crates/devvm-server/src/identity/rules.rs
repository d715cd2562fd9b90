//! Matching someone against a group's `admit`, `leads` and `viewers`. This is done at every use, so
//! a reload takes a right away at once.

use devvm_local::settings::quote;
use devvm_protocol::people::Role;
use devvm_protocol::{Code, GroupName, Label};

use super::access::Access;
use crate::model::{Claims, LoginOrigin, LoginRecord, Refusal, Result};
use crate::settings::{Group, Oidc, ProviderName, Purpose, Rule, Settings};
use crate::store::PersonId;

/// Someone who has a login, or is about to get one.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub origin: &'a LoginOrigin,
    pub name: &'a Label,
    pub person_id: Option<&'a PersonId>,
}

/// In one group.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rights {
    pub may_enrol: bool,
    pub role: Role,
}

impl Rights {
    pub const NONE: Self = Self {
        may_enrol: false,
        role: Role::Developer,
    };
}

impl<'a> From<&'a LoginRecord> for Candidate<'a> {
    fn from(login: &'a LoginRecord) -> Self {
        Self {
            origin: &login.origin,
            name: &login.owner,
            person_id: login.person_id.as_ref(),
        }
    }
}

impl Rights {
    pub fn sees_whole_group(&self) -> bool {
        matches!(self.role, Role::Viewer | Role::Lead)
    }
}

impl Access {
    pub(super) fn rights(&self, who: Candidate, name: &GroupName) -> Rights {
        let settings = self.policy.settings();
        let provider = provider_of(&settings, who.origin).map(|(name, _)| name);
        let group = settings.groups.get(name);
        let is_in = |list: fn(&Group) -> &[Rule]| {
            group.is_some_and(|group| list(group).iter().any(|rule| who.fits(rule, provider)))
        };
        let may_enrol = match who.origin {
            LoginOrigin::Key(_) => true,
            LoginOrigin::Aws(arn) if self.policy.lists(name, arn) => true,
            LoginOrigin::IdToken(_) | LoginOrigin::Sso { .. } if provider.is_some() => {
                is_in(|group| &group.admit)
            }
            // Whoever vouched for them is no longer trusted.
            _ => return Rights::NONE,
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
    pub(super) fn group_for(
        &self,
        who: Candidate,
        wanted: Option<&GroupName>,
    ) -> Result<GroupName> {
        let mut groups: Vec<_> = match wanted {
            Some(name) => self.policy.group(name).map(|_| vec![name.clone()])?,
            None => self.policy.settings().groups.keys().cloned().collect(),
        };
        let only = groups.first().filter(|_| groups.len() == 1).cloned();
        groups.retain(|name| self.rights(who, name) != Rights::NONE);
        match groups.as_slice() {
            [] => Err(self.not_admitted(Code::NotMapped, who, only.as_ref())),
            [name] => Ok(name.clone()),
            several => Err(several_groups(who.name, several)),
        }
    }

    /// Shows the claims that the server saw, and the line that would admit them.
    pub(super) fn not_admitted(
        &self,
        code: Code,
        who: Candidate,
        group: Option<&GroupName>,
    ) -> Refusal {
        let settings = self.policy.settings();
        let name = who.name;
        let Some(((provider, _), claims)) =
            provider_of(&settings, who.origin).zip(who.origin.claims())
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
        let seen = claims.describe(&claims_in_rules(&settings));
        Refusal::new(
            code,
            format_args!("no rule admits {name} to {which}; the provider {provider} says: {seen}"),
            format_args!(
                "the operator can add this line to server.toml, or its rule to the list there, under [groups.{table}]: {line}"
            ),
        )
    }
}

impl Candidate<'_> {
    fn fits(&self, rule: &Rule, own_provider: Option<&ProviderName>) -> bool {
        match (rule, self.origin.claims()) {
            (Rule::Person(wanted), _) => {
                let wanted = wanted.as_str().to_lowercase();
                let names = [self.person_id.map(PersonId::as_str), self.lasting_name()];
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

    /// Their name, unless someone else could have chosen it too.
    fn lasting_name(&self) -> Option<&str> {
        match self.origin {
            LoginOrigin::Key(_) | LoginOrigin::Aws(_) => self.person_id.map(|_| self.name.as_str()),
            LoginOrigin::Sso { claims, .. } => claims.verified_email(),
            LoginOrigin::IdToken(_) => None,
        }
    }
}

/// It goes by the issuer and the audience, so a provider's table can be renamed.
pub(super) fn provider_of<'a>(
    settings: &'a Settings,
    origin: &LoginOrigin,
) -> Option<(&'a ProviderName, &'a Oidc)> {
    match origin {
        LoginOrigin::IdToken(claims) => provider_with(settings, Purpose::Jobs, claims),
        LoginOrigin::Sso { claims, .. } => provider_with(settings, Purpose::People, claims),
        LoginOrigin::Key(_) | LoginOrigin::Aws(_) => None,
    }
}

pub(super) fn provider_with<'a>(
    settings: &'a Settings,
    purpose: Purpose,
    claims: &Claims,
) -> Option<(&'a ProviderName, &'a Oidc)> {
    let mut providers = settings.providers_for(purpose);
    providers
        .find(|(_, it)| it.issuer.as_str() == claims.issuer() && claims.has("aud", it.audience()))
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
