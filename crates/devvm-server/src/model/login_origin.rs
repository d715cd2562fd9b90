//! The kinds of login. All that differs between them is in this file, but for checking the
//! credential itself, which each kind's module in `identity::kinds` does.

use devvm_protocol::{Arn, GroupName, KeyId};

use super::claims::Claims;
use crate::settings::{Oidc, ProviderName, Purpose, Settings};

const KEY: &str = "key";

/// What was shown to get a login.
#[derive(Debug, Clone)]
pub enum LoginOrigin {
    Key(KeyId),
    /// With who STS said that the caller was.
    Aws(Arn),
    /// With the claims of the CI job's token.
    IdToken(Claims),
    /// With what the provider last said about the person.
    Sso(Claims),
}

/// What a login's origin alone says of its right to have VMs in a group.
pub enum GroupAccess {
    Granted,
    /// The group's `admit` decides.
    ByRules,
    /// Whoever vouched for the login is no longer trusted.
    Denied(Suspension),
}

/// Why a login's VMs are to lapse.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Suspension {
    ByProvider,
    /// The sign-in is older than `sign_in_lasts`.
    Expired,
    /// An admin made the key, for someone who has since signed in.
    KeyOfAdmin,
    NoProvider,
    NoRule,
    NotListed,
}

impl Suspension {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::ByProvider => "the identity provider ended their sign-in",
            Self::Expired => "their sign-in is older than `sign_in_lasts`",
            Self::KeyOfAdmin => {
                "they have signed in, so the key that an admin made no longer counts"
            }
            Self::NoProvider => "no provider in server.toml has their `issuer` and `client_id`",
            Self::NoRule => "no rule in their group's `admit` fits their claims",
            Self::NotListed => "their group's `aws_identities` does not list them",
        }
    }
}

/// Whether someone has vouched for an owner's name. Only a shared key leaves the name to whoever
/// types it. `login_kind` is that of the owner's login, if they have one.
pub fn is_verified(is_a_person: bool, login_kind: Option<&str>) -> bool {
    is_a_person || login_kind.is_some_and(|kind| kind != KEY)
}

impl LoginOrigin {
    /// The column `kind`. These words are stored, so they never change. `from_stored` reads them.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Key(_) => KEY,
            Self::Aws(_) => "aws",
            Self::IdToken(_) => "id_token",
            Self::Sso(_) => "sso",
        }
    }

    /// The column `subject`. A key's id has a column of its own, and a person's claims a table.
    pub fn subject(&self) -> Option<String> {
        match self {
            Self::Aws(arn) => Some(arn.to_string()),
            Self::IdToken(claims) => Some(claims.to_string()),
            Self::Key(_) | Self::Sso(_) => None,
        }
    }

    /// `text` is whichever of the key's id, the `subject` and the person's claims was stored.
    pub fn from_stored(kind: &str, text: &str) -> Option<Self> {
        Some(match kind {
            KEY => Self::Key(text.parse().ok()?),
            "aws" => Self::Aws(text.parse().ok()?),
            "id_token" => Self::IdToken(text.parse().ok()?),
            "sso" => Self::Sso(text.parse().ok()?),
            _ => return None,
        })
    }

    pub fn access_to(&self, group: &GroupName, settings: &Settings) -> GroupAccess {
        match self {
            Self::Key(_) => GroupAccess::Granted,
            Self::Aws(arn) if settings.lists(group, arn) => GroupAccess::Granted,
            Self::Aws(_) => GroupAccess::Denied(Suspension::NotListed),
            Self::IdToken(_) | Self::Sso(_) => match self.provider(settings) {
                Some(_) => GroupAccess::ByRules,
                None => GroupAccess::Denied(Suspension::NoProvider),
            },
        }
    }

    /// The table of server.toml that vouches for the login. It is found by the issuer and the
    /// audience, so the table can be renamed.
    pub fn provider<'a>(&self, settings: &'a Settings) -> Option<(&'a ProviderName, &'a Oidc)> {
        match self {
            Self::IdToken(claims) => claims.provider(settings, Purpose::Jobs),
            Self::Sso(claims) => claims.provider(settings, Purpose::People),
            Self::Key(_) | Self::Aws(_) => None,
        }
    }

    /// Whether the server goes on asking a provider about the login's person. Losing its rights
    /// then only suspends the login. Any other login ends.
    pub fn is_rechecked(&self) -> bool {
        match self {
            Self::Sso(_) => true,
            Self::Key(_) | Self::Aws(_) | Self::IdToken(_) => false,
        }
    }

    pub fn claims(&self) -> Option<&Claims> {
        match self {
            Self::IdToken(claims) | Self::Sso(claims) => Some(claims),
            Self::Key(_) | Self::Aws(_) => None,
        }
    }

    pub fn key_id(&self) -> Option<&KeyId> {
        match self {
            Self::Key(id) => Some(id),
            _ => None,
        }
    }

    pub fn aws_arn(&self) -> Option<&Arn> {
        match self {
            Self::Aws(arn) => Some(arn),
            _ => None,
        }
    }

    /// How `person list` names the origin of a login that has no person.
    pub fn way_in(&self) -> &'static str {
        match self {
            Self::Key(_) => "shared_key",
            other => other.kind(),
        }
    }

    /// For the developer whose login was revoked.
    pub fn how_to_log_in_again(&self) -> &'static str {
        match self {
            Self::Sso(_) => "run `devvm login --sso`; your VMs will still be yours",
            Self::Key(_) | Self::Aws(_) | Self::IdToken(_) => {
                "ask the server's operator for a current service key, then run `devvm login`"
            }
        }
    }

    /// For the operator who has revoked the login: what still lets its owner in.
    pub fn way_back_in(&self) -> String {
        match self {
            Self::Key(id) => {
                format!("Whoever has service key {id} can log in again, until you retire it.")
            }
            Self::Aws(_) => {
                "They can log in again, for as long as `aws_identities` lists them.".to_owned()
            }
            Self::IdToken(_) => {
                "Another job can log in, for as long as a rule admits it.".to_owned()
            }
            Self::Sso(_) => "They can sign in again; `person remove` stops that.".to_owned(),
        }
    }
}
