//! What a host asks of a guest that is to apply states, and what the guest tells meanwhile. None of
//! it goes to the server.

use std::collections::BTreeMap;
use std::str::FromStr;

use data_encoding::BASE64;
use serde::{Deserialize, Serialize};

use super::state_run::State;
use crate::text::{excerpt, unwrap_paste};
use crate::{Digest, Invalid, VmId};

/// The standard input of `devvm-agent apply`. That prints a `StateRun`, or null if it needs all of
/// the overlay's files.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ApplyRequest {
    /// The name by which the host can stop this run.
    pub run: Option<Digest>,
    /// The machine that the host takes the guest for.
    pub machine: Option<Digest>,
    /// Empty for a highstate.
    pub states: Vec<StateName>,
    pub test: bool,
    /// Merged over the master's pillar, in this order.
    pub pillar_files: Vec<PillarFile>,
    pub overlay: Option<OverlayUpdate>,
}

impl ApplyRequest {
    /// Whether the developer's files take part, so that the run says nothing of the master's states.
    pub fn is_own(&self) -> bool {
        self.overlay.is_some() || !self.pillar_files.is_empty()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PillarFile {
    pub name: String,
    pub text: String,
}

/// How the guest's copy of the developer's files is to change.
#[derive(Clone, Serialize, Deserialize)]
pub struct OverlayUpdate {
    /// The version that the guest must have. Without one, it starts from nothing.
    pub from: Option<Digest>,
    pub to: Digest,
    pub changed: BTreeMap<OverlayPath, OverlayFile>,
    pub removed: Vec<OverlayPath>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OverlayFile {
    base64: String,
    pub is_program: bool,
}

impl OverlayFile {
    pub fn new(content: &[u8], is_program: bool) -> Self {
        let base64 = BASE64.encode(content);
        Self { base64, is_program }
    }

    pub fn content(&self) -> Result<Vec<u8>, Invalid> {
        let content = BASE64.decode(self.base64.as_bytes());
        content.map_err(|error| invalid!("a file was damaged on its way: {error}"))
    }
}

text_type! {
    /// A file's path in a tree of states, which cannot lead out of that tree.
    OverlayPath
}

impl FromStr for OverlayPath {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.split('/').any(|part| ["", ".", ".."].contains(&part)) {
            return Err(invalid!("{} is no path in a folder", excerpt(text)));
        }
        Ok(Self(text.to_owned()))
    }
}

text_type! {
    /// The name of an SLS, such as `nginx.config`, or a pattern of such names.
    StateName
}

/// Also takes the SLS's file, such as `nginx/config.sls`, as a shell completes it.
impl FromStr for StateName {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let path = unwrap_paste(text).replace('\\', "/");
        let path = path.trim_start_matches("./").trim_end_matches('/');
        // A state may well be called `nginx.sls`, but far more often that is a file.
        let name = (path.strip_suffix("/init.sls")).or_else(|| path.strip_suffix(".sls"));
        let name = name.unwrap_or(path).replace('/', ".");
        let fits = |c: char| c.is_alphanumeric() || "_-.*?+@".contains(c);
        if name.is_empty() || name.starts_with(['-', '.']) || !name.chars().all(fits) {
            return Err(invalid!(
                "{} is no state's name, such as nginx.config",
                excerpt(text)
            ));
        }
        Ok(Self(name))
    }
}

/// One line of the agent's standard error, among its messages.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The join is over, and the highstate follows.
    Joined(Joined),
    /// Sent when a state starts, and every second while it runs.
    Running {
        at: Place,
        #[serde(default)]
        seconds: u64,
    },
    /// `state` is absent for a parallel one, whose result comes only with the whole run's.
    Ended { at: Place, state: Option<State> },
    /// Sent every second while no state runs. By that the agent notices a host that has gone.
    Alive {},
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Joined {
    pub id: VmId,
    /// Whether the server answered.
    pub confirmed: bool,
    /// Absent without Salt, or with `--root`.
    pub connected: Option<bool>,
    /// By these the host knows the guest, when it connects without Vagrant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ssh_host_keys: Vec<String>,
}

/// Which state of a run is meant.
#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub number: u64,
    pub total: u64,
    /// Its function and its id.
    pub label: String,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_states_file_stands_for_its_name() {
        for (text, name) in [
            ("nginx.config", "nginx.config"),
            ("./nginx/config.sls", "nginx.config"),
            ("nginx\\init.sls\r", "nginx"),
            ("nginx/", "nginx"),
            ("1.10", "1.10"),
        ] {
            assert_eq!(text.parse::<StateName>().unwrap().as_str(), name);
        }
        for text in ["", "test=True", "--local", "a b", "a,b", "../a", "/a"] {
            assert!(text.parse::<StateName>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::text::seeded())]

        #[test]
        fn a_path_stays_in_its_folder(text in "(a|/|\\.|\\.\\.|é){0,8}") {
            if text.parse::<OverlayPath>().is_ok() {
                let mut parts = std::path::Path::new(&text).components();
                prop_assert!(parts.all(|part| matches!(part, std::path::Component::Normal(_))));
            }
        }

        #[test]
        fn a_states_name_is_never_an_option_or_a_keyword(text in "(-|=|\\./|\\.sls|a|\\PC){0,8}") {
            if let Ok(name) = text.parse::<StateName>() {
                prop_assert!(!name.as_str().starts_with('-') && !name.as_str().contains(['=', ',']));
            }
        }
    }
}
