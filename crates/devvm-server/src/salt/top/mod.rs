//! The master's top files, of states and of pillar.

use std::path::Path;

use devvm_local::Result;
use devvm_protocol::VmId;
use serde::Deserialize;

use super::python;

#[derive(Deserialize)]
pub struct Tops {
    pub states: Top,
    pub pillar: Top,
    /// Other sources of states or pillar, which no top file shows.
    pub unread: Vec<String>,
}

#[derive(Deserialize)]
pub struct Top {
    pub entries: Vec<Entry>,
    /// The files that may render otherwise for another VM.
    pub templates: Vec<String>,
    /// Those of them that read what a guest chooses.
    pub steered: Vec<String>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub env: String,
    pub target: String,
    pub names: Vec<String>,
    pub condition: Condition,
    /// Such as "pillarenv prod", if only a guest that sets that gets this entry.
    pub choice: Option<String>,
    /// For states: the environment whose top file has it.
    pub file_env: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// A regular expression that matches at the start of the id.
    Id(String),
    /// A test of the guest's `grains` or `pillar`.
    Chosen(String),
    /// Why the entry cannot be analysed.
    Unknown(String),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
}

const MODULES: [(&str, &str); 3] = [
    ("targets", include_str!("targets.py")),
    ("states", include_str!("states.py")),
    ("pillar", include_str!("pillar.py")),
];

impl Tops {
    /// Pillar's are rendered for `id`, and left out without one.
    pub fn read(config_dir: &Path, id: Option<&VmId>) -> Result<Self> {
        let id = id.map(VmId::as_str);
        python::run(include_str!("main.py"), &MODULES, config_dir, id)
    }
}
