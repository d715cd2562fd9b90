//! The AWS profile in use. aws-config would pass over a misspelt one in silence.

use std::borrow::Cow;

use aws_config::profile::{Profile, ProfileSet};

use super::error::root_cause;
use super::{Error, Result, variable};
use crate::text::closest;

pub(super) struct Profiles {
    all: ProfileSet,
    pub chosen: ChosenBy,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChosenBy {
    Name,
    Variable,
    Default,
}

impl Profiles {
    pub async fn load(name: Option<&str>) -> Result<Self> {
        let (name, chosen) = match (name, variable("AWS_PROFILE")) {
            (Some(name), _) => (name.to_owned(), ChosenBy::Name),
            (None, Some(name)) => (name, ChosenBy::Variable),
            (None, None) => ("default".to_owned(), ChosenBy::Default),
        };
        let (fs, env, files) = Default::default();
        let all =
            aws_config::profile::load(&fs, &env, &files, Some(Cow::Owned(name.clone()))).await;
        let all = all.map_err(|error| {
            // The parser's later lines quote the file, which holds secrets.
            Error::new("cannot read the AWS profiles", "mend that line")
                .cause(root_cause(&error).lines().next().unwrap_or_default())
        })?;
        if chosen != ChosenBy::Default && all.get_profile(&name).is_none() {
            let hint = match closest(&name, all.profiles()) {
                Some(close) => format!("did you mean {close}?"),
                None => "`aws configure list-profiles` shows the profiles".to_owned(),
            };
            let by = if chosen == ChosenBy::Variable {
                ", which AWS_PROFILE names"
            } else {
                ""
            };
            return Err(Error::new(
                format_args!("there is no AWS profile {name}{by}"),
                hint,
            ));
        }
        Ok(Self { all, chosen })
    }

    pub fn name(&self) -> &str {
        self.all.selected_profile()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all.get(key)
    }

    /// The profile to give to `aws sso login`: this one, or the one that its role is assumed from.
    pub fn signing_in(&self) -> Option<&str> {
        let source = |profile: &&Profile| self.all.get_profile(profile.get("source_profile")?);
        std::iter::successors(self.all.get_profile(self.name()), source)
            .take(self.all.profiles().count())
            .find(|profile| {
                profile
                    .get("sso_session")
                    .or(profile.get("sso_start_url"))
                    .is_some()
            })
            .map(Profile::name)
    }

    /// Whether the profile says where its credentials come from. If that fails, no other source is
    /// tried, since it would be another identity.
    pub fn names_a_source(&self) -> bool {
        self.signing_in().is_some() || self.get("role_arn").or(self.get("login_session")).is_some()
    }

    pub fn describe(&self) -> String {
        let how = [
            ("role_arn", ", which assumes a role"),
            ("sso_account_id", ", by IAM Identity Center"),
            ("credential_process", ", by its credential_process"),
        ];
        let how = how
            .iter()
            .find(|(key, _)| self.get(key).is_some())
            .map_or("", |(_, how)| how);
        format!("profile {}{how}", self.name())
    }
}
