//! Discovery strings: which EC2 instances or ECS tasks to look for, as Consul's settings say it.

mod pairs;

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

use self::pairs::{mention, quote};
use crate::text::closest;
use crate::{Invalid, Region};

const LIMIT: usize = 8192;
const TAG: &str = "tag:";
const SECRETS: [&str; 3] = ["access_key_id", "secret_access_key", "session_token"];
const OTHER_KEYS: [&str; 11] = [
    "provider",
    "region",
    "tag_key",
    "tag_value",
    "addr_type",
    "service",
    "ecs_cluster",
    "ecs_family",
    "endpoint",
    "profile",
    "port",
];
const CHOICES: [(&str, &[&str]); 3] = [
    ("provider", &["aws"]),
    ("service", &["ec2", "ecs"]),
    ("addr_type", &["private_v4", "public_v4", "public_v6"]),
];

/// A checked discovery string. `Display` and `Debug` mask its secrets; serde writes them in the
/// clear.
#[derive(Clone, PartialEq, Eq)]
pub struct Discovery(BTreeMap<String, String>);

impl Discovery {
    /// Whether `text` is meant as one, and not as a URL or a host.
    pub fn is_meant_by(text: &str) -> bool {
        text.split_once('=')
            .is_some_and(|(before, _)| !before.contains("://"))
    }

    pub fn port(&self) -> Option<u16> {
        self.get("port")?.parse().ok()
    }

    /// The tags that must all match. A value may hold the wildcards `*` and `?`.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        let more = self
            .0
            .iter()
            .filter_map(|(key, value)| Some((key.strip_prefix(TAG)?, &**value)));
        self.get("tag_key")
            .zip(self.get("tag_value"))
            .into_iter()
            .chain(more)
    }

    pub fn expose(&self) -> String {
        self.spell(&[])
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    fn spell(&self, masked: &[&str]) -> String {
        let rest = self
            .0
            .iter()
            .filter(|(key, _)| *key != "provider")
            .map(|(key, value)| {
                let value = if masked.contains(&key.as_str()) {
                    "***"
                } else {
                    value
                };
                format!(" {}={}", quote(key), quote(value))
            });
        format!("provider=aws{}", rest.collect::<String>())
    }

    fn check(&self) -> Result<(), Invalid> {
        let has = |key| self.0.contains_key(key);
        let is_ecs = self.get("service") == Some("ecs");
        for (key, needs) in [
            ("tag_key", "tag_value"),
            ("tag_value", "tag_key"),
            ("access_key_id", "secret_access_key"),
            ("secret_access_key", "access_key_id"),
            ("session_token", "access_key_id"),
        ] {
            if has(key) && !has(needs) {
                return Err(invalid!(
                    "the discovery string has `{key}`, and so needs `{needs}`"
                ));
            }
        }
        let fault = if !has("provider") {
            "needs provider=aws"
        } else if !is_ecs && (has("ecs_cluster") || has("ecs_family")) {
            "names an ECS cluster or family, and so needs service=ecs"
        } else if is_ecs
            && self
                .get("addr_type")
                .is_some_and(|kind| kind != "private_v4")
        {
            "asks ECS for a public address, and a task has only private_v4"
        } else if self.tags().next().is_none() && !has("ecs_family") {
            "needs `tag_key` and `tag_value`, or tag:KEY=VALUE"
        } else if has("profile") && has("access_key_id") {
            "has both `profile` and `access_key_id`, of which only one can sign"
        } else if self
            .get("port")
            .is_some_and(|port| port.parse::<NonZeroU16>().is_err())
        {
            "has a `port` that is no number from 1 to 65535"
        } else if self
            .get("region")
            .is_some_and(|region| region.parse::<Region>().is_err())
        {
            "has a `region` that is not like us-east-1"
        } else if self
            .get("endpoint")
            .is_some_and(|url| parse_endpoint(url).is_none())
        {
            "has an `endpoint` that is not like https://ec2.us-east-1.amazonaws.com"
        } else {
            return Ok(());
        };
        Err(invalid!("the discovery string {fault}"))
    }
}

impl FromStr for Discovery {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.len() > LIMIT {
            return Err(invalid!(
                "the discovery string is over the limit of {LIMIT} bytes"
            ));
        }
        let text = text.trim_start_matches('\u{feff}').trim();
        // As it was pasted from a shell's line or a settings file.
        let unwrapped = ['"', '\''].into_iter().find_map(|mark| {
            text.strip_prefix(mark)?
                .strip_suffix(mark)
                .filter(|inner| !inner.contains(mark))
        });
        let mut settings = BTreeMap::new();
        for (key, value) in pairs::parse(unwrapped.unwrap_or(text))? {
            let key = known_key(&key)?;
            let value = known_value(&key, value)?;
            if settings.insert(key.clone(), value).is_some() {
                return Err(invalid!(
                    "the discovery string has {} twice; for several tags, write tag:KEY=VALUE for each",
                    mention(&key)
                ));
            }
        }
        // Templates leave a key empty for its default. A tag's value can really be empty.
        settings
            .retain(|key, value| !value.is_empty() || key == "tag_value" || key.starts_with(TAG));
        let discovery = Self(settings);
        discovery.check().map(|()| discovery)
    }
}

impl fmt::Display for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(&SECRETS))
    }
}

impl fmt::Debug for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

serde_as_text!([] Discovery, expose);

/// An AWS service's address, with https understood.
pub fn parse_endpoint(text: &str) -> Option<url::Url> {
    let scheme = if text.contains("://") { "" } else { "https://" };
    let url = url::Url::parse(&format!("{scheme}{}", text.trim())).ok()?;
    (["http", "https"].contains(&url.scheme()) && !text.contains(['@', '?', '#'])).then_some(url)
}

fn known_key(key: &str) -> Result<String, Invalid> {
    let lower = key.to_ascii_lowercase();
    let all = OTHER_KEYS.into_iter().chain(SECRETS);
    if lower.starts_with(TAG) && key.len() > TAG.len() {
        return Ok(format!("{TAG}{}", &key[TAG.len()..]));
    }
    if all.clone().any(|known| known == lower) {
        return Ok(lower);
    }
    let advice = match closest(key, all.clone()) {
        Some(close) => format!("did you mean `{close}`?"),
        None => format!(
            "the keys are {} and tag:KEY",
            all.collect::<Vec<_>>().join(", ")
        ),
    };
    Err(invalid!(
        "the discovery string has {}, which is unknown; {advice}",
        mention(key)
    ))
}

fn known_value(key: &str, value: String) -> Result<String, Invalid> {
    let lower = value.to_ascii_lowercase();
    let choices = CHOICES
        .iter()
        .find(|(name, _)| *name == key)
        .map(|(_, choices)| *choices);
    match choices {
        None if key == "region" => Ok(lower),
        None => Ok(value),
        Some(choices) if lower.is_empty() || choices.contains(&lower.as_str()) => Ok(lower),
        Some(choices) => {
            let advice = closest(&value, choices.iter().copied())
                .map(|close| format!("; did you mean {key}={close}?"));
            Err(invalid!(
                "`{key}` must be {}{}",
                choices.join(" or "),
                advice.unwrap_or_default()
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SECRET: &str = "wJalrXUtnFEMI/K7MDENG+bPxRfiCY3XAMPLEKEY";

    #[test]
    fn a_pasted_string_is_the_clean_one() {
        let clean: Discovery = "provider=aws tag:Role=Salt region=eu-west-1"
            .parse()
            .unwrap();
        for text in [
            "\u{feff}Provider=AWS\r\n\tTAG:Role = Salt region=EU-West-1\r\n",
            "\"provider=aws tag:Role=Salt region=eu-west-1\"",
            "provider=aws \"tag:Role\"=\"Salt\" region=eu-west-1 addr_type=\"\" endpoint=\"\"",
        ] {
            assert_eq!(text.parse().as_ref(), Ok(&clean), "{text}");
        }
    }

    #[test]
    fn what_go_discover_passes_over_in_silence_is_an_error() {
        for (more, why) in [
            ("tag_kye=a", "did you mean `tag_key`?"),
            ("tag_key=a", "needs `tag_value`"),
            (
                "tag:a=b addr_type=public_ipv4",
                "did you mean addr_type=public_v4?",
            ),
            ("tag:a=b service=esc", "must be ec2 or ecs"),
            ("tag:a=b ecs_family=web", "service=ecs"),
            ("tag:a=b tag:a=c", "twice"),
            ("tag:a=b port=0", "port"),
            ("tag:a=b region=evil.test/", "region"),
            ("", "needs `tag_key`"),
        ] {
            let error = format!("provider=aws {more}")
                .parse::<Discovery>()
                .unwrap_err()
                .0;
            assert!(error.contains(why), "{more}: {error}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn no_slip_shows_the_secret(
            key in "secret_access_key|secret_acess_key|session_token|addr_type|region|port|",
            before in "[ =\"\\\\']{0,3}",
            after in "[ =\"\\\\']{0,3}(profile=x)?",
        ) {
            let text = format!("provider=aws tag:a=b access_key_id=k {key}{before}{SECRET}{after}");
            let shown = format!("{:?}", text.parse::<Discovery>());
            prop_assert!(!shown.contains(&SECRET[4..12]), "{}", shown);
        }

        #[test]
        fn what_is_stored_reads_back_the_same(
            text in r#"provider=aws( (tag:\PC{1,4}|tag_key|tag_value|profile)=("[^"\\\n]{0,6}"|\PC{1,6})){1,4}"#
        ) {
            if let Ok(discovery) = text.parse::<Discovery>() {
                prop_assert_eq!(discovery.expose().parse(), Ok(discovery));
            }
        }
    }
}
