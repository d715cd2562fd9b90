//! The form of the agent's files in minion.d.

use devvm_local::yaml;
use serde_json::Value;

const HEADER: &str = "# Written by devvm-agent, which undoes changes to it. Use another file.\n";

/// The text of a file for minion.d.
pub fn settings_file<'a>(settings: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let mut text = HEADER.to_owned();
    for (name, value) in settings {
        text += &format!("{name}: {}\n", yaml::value(&value));
    }
    text
}
