//! What a developer chooses for one machine's minion: its grains and its environments.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::{excerpt, unwrap_paste};
use crate::{Invalid, Label};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MinionChoices {
    pub grains: BTreeMap<String, Grain>,
    pub saltenv: Option<Environment>,
    pub pillarenv: Option<Environment>,
}

/// A grain's value is always text, so that `1.10` or `no` is never read as anything else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Grain {
    Text(String),
    List(Vec<String>),
}

text_type! {
    /// The name of an environment of states or of pillar, such as a Git branch.
    Environment
}

impl FromStr for Environment {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let name: Label = unwrap_paste(text).parse()?;
        if name.as_str().contains(char::is_whitespace) {
            return Err(invalid!("the environment {} holds a space", excerpt(text)));
        }
        Ok(Self(name.to_string()))
    }
}
