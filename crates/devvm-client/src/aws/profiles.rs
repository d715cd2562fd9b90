//! The AWS profile in use. aws-config would pass over a misspelt one in silence.

use std::borrow::Cow;

use aws_config::profile::{Profile, ProfileSet};
use aws_runtime::env_config::property::PropertiesKey;
use devvm_local::{Failure, Result};
use devvm_protocol::closest;

use super::environment::variable;
use crate::http::root_cause;

pub(super) struct Profiles {
    all: ProfileSet,
    pub chosen: ChosenBy,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChosenBy {
    Name,
    Variable(&'static str),
    Default,
}

impl Profiles {
    pub async fn load(name: Option<&str>) -> Result<Self> {
        let by_variable = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]
            .into_iter()
            .find_map(|it| Some((variable(it)?, ChosenBy::Variable(it))));
        let (name, chosen) = match name {
            Some(name) => (name.to_owned(), ChosenBy::Name),
            None => by_variable.unwrap_or(("default".to_owned(), ChosenBy::Default)),
        };
        let (fs, env, files) = Default::default();
        let all =
            aws_config::profile::load(&fs, &env, &files, Some(Cow::Owned(name.clone()))).await;
        let all = all.map_err(|error| {
            // The parser's later lines quote the file, which holds secrets.
            Failure::new("cannot read the AWS profiles")
                .hint("mend that line")
                .cause(root_cause(&error).lines().next().unwrap_or_default())
        })?;
        if chosen != ChosenBy::Default && all.get_profile(&name).is_none() {
            let hint = match closest(&name, all.profiles()) {
                Some(close) => format!("did you mean {close}?"),
                None => "`aws configure list-profiles` shows the profiles".to_owned(),
            };
            let by = match chosen {
                ChosenBy::Variable(variable) => format!(", which {variable} names"),
                _ => String::new(),
            };
            return Err(
                Failure::new(format_args!("there is no AWS profile {name}{by}")).hint(hint),
            );
        }
        Ok(Self { all, chosen })
    }

    pub fn name(&self) -> &str {
        self.all.selected_profile()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all.get(key)
    }

    /// A switch such as `use_fips_endpoint`. Its variable, `AWS_USE_FIPS_ENDPOINT`, wins.
    pub fn is_on(&self, key: &str) -> bool {
        let by_variable = variable(&format!("AWS_{}", key.to_ascii_uppercase()));
        let value = by_variable.as_deref().or(self.get(key));
        value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// From the `services` section that the profile names.
    pub fn endpoint_of(&self, service: &str) -> Option<&str> {
        let key = PropertiesKey::builder()
            .section_key("services")
            .section_name(self.get("services")?)
            .property_name(service)
            .sub_property_name("endpoint_url");
        self.all
            .other_sections()
            .get(&key.build().ok()?)
            .map(String::as_str)
    }

    /// The profile to give to `aws sso login`.
    pub fn signing_in(&self) -> Option<&str> {
        self.first_with("sso_session")
            .or(self.first_with("sso_start_url"))
    }

    /// The profile whose session is from `aws login`, which only the aws CLI can use.
    pub fn logged_in_by_cli(&self) -> Option<&str> {
        self.first_with("login_session")
    }

    /// Whether the profile says where its credentials come from. If that fails, no other source is
    /// tried, since it would be another identity.
    pub fn names_a_source(&self) -> bool {
        self.signing_in()
            .or(self.logged_in_by_cli())
            .or(self.get("role_arn"))
            .is_some()
    }

    /// This profile, or one that its role is assumed from.
    fn first_with(&self, key: &str) -> Option<&str> {
        let source = |profile: &&Profile| self.all.get_profile(profile.get("source_profile")?);
        std::iter::successors(self.all.get_profile(self.name()), source)
            .take(self.all.profiles().count())
            .find(|profile| profile.get(key).is_some())
            .map(Profile::name)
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
