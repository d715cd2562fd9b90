//! Settings files: TOML that people write, so a typo gets its line and a suggestion.

use std::path::Path;

use devvm_protocol::closest;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

use crate::{Failure, Result, input};

/// Reads a file whose optional key `version` may be at most `known`.
pub fn read<T: DeserializeOwned>(path: &Path, known: u32) -> Result<T> {
    from_text(&input::read_file(path)?, path, known)
}

/// Like `read`, for the `text` that such a file has, or is about to get.
pub fn from_text<T: DeserializeOwned>(text: &str, path: &Path, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Head {
        version: Option<u32>,
    }
    check_version(path, parse::<Head>(text, path)?.version.unwrap_or(1), known)?;
    parse(text, path)
}

fn parse<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        // The error's own rendering quotes the line, which may hold a service key.
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        Failure::new(format_args!(
            "{} has a mistake on line {line}",
            path.display()
        ))
        .cause(error.message())
        .hint(match suggestion(error.message()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => match text
                .lines()
                .nth(line - 1)
                .and_then(|line| line.chars().find(is_lookalike))
            {
                Some(c) => format!(
                    "it holds U+{:04X}, where a plain space, quote or line end belongs",
                    u32::from(c)
                ),
                None => "mend that line and try again".to_owned(),
            },
        })
    })
}

/// For a choice such as `protocol = "Webhook"`, whose letter case and spaces do not count.
pub fn choice<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    T::deserialize(
        String::deserialize(from)?
            .trim()
            .to_lowercase()
            .into_deserializer(),
    )
}

/// Writes `text` as a TOML string.
pub fn quote(text: impl ToString) -> String {
    toml::Value::String(text.to_string()).to_string()
}

/// Refuses a file in a format that this program does not know.
pub(crate) fn check_version(path: &Path, found: u32, known: u32) -> Result<()> {
    if found <= known {
        return Ok(());
    }
    Err(Failure::new(format_args!(
        "{} is in the format of a newer devvm",
        path.display()
    ))
    .cause(format_args!(
        "it has version {found}, and this program knows up to {known}"
    ))
    .hint("upgrade this program; the file was left as it is"))
}

/// Reads serde's "unknown field `typed`, expected one of `a`, `b`".
fn suggestion(message: &str) -> Option<&str> {
    let mut names = message
        .strip_prefix("unknown ")?
        .split('`')
        .skip(1)
        .step_by(2);
    closest(names.next()?, names)
}

/// Finds characters that come with text pasted from a web page or a word processor, and that look
/// like ordinary ones in an editor.
fn is_lookalike(c: &char) -> bool {
    (c.is_whitespace() && !c.is_ascii()) || "\r\u{200b}“”‘’".contains(*c)
}
