//! What a program tells people on standard error. Text from elsewhere is escaped, so that it cannot
//! control the terminal.
//!
//! The Vagrant plugin runs `devvm`, which runs the agent. Such a caller sets [`AS_JSON`], and gets
//! each message as one line of JSON, so that it need not take sentences apart.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

/// The name of an environment variable. Any value turns JSON on.
pub const AS_JSON: &str = "DEVVM_JSON_MESSAGES";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// A line that the next message takes the place of. Only the Vagrant plugin is sent these.
    Progress,
    Note,
    Warning,
    Error,
}

#[derive(Serialize, Deserialize)]
pub struct Message {
    pub level: Level,
    pub what: String,
    #[serde(default)]
    pub causes: Vec<String>,
    pub hint: Option<String>,
}

impl Message {
    pub fn new(level: Level, what: impl Display) -> Self {
        Self {
            level,
            what: what.to_string(),
            causes: Vec::new(),
            hint: None,
        }
    }

    pub fn print(&self) {
        self.print_as(self.render());
    }

    fn print_as(&self, mut text: String) {
        if std::env::var_os(AS_JSON).is_some() {
            let masked = |text: &String| devvm_protocol::redact(text);
            let line = serde_json::json!({
                "level": self.level,
                "what": masked(&self.what),
                "causes": self.causes.iter().map(masked).collect::<Vec<_>>(),
                "hint": self.hint.as_ref().map(masked),
                "rendered": text,
            });
            text = line.to_string();
        }
        // There is nowhere left to report a failure to write to standard error.
        let _ = writeln!(io::stderr(), "{text}");
    }

    fn render(&self) -> String {
        let label = match self.level {
            Level::Progress | Level::Note => "",
            Level::Warning => "warning: ",
            Level::Error => "error: ",
        };
        let mut lines = vec![format!("{label}{}", self.what)];
        let causes = self.causes.iter().flat_map(|cause| cause.lines());
        // An indented line goes on with the cause above it.
        lines.extend(causes.map(|line| match line.starts_with("  ") {
            true => format!("       {line}"),
            false => format!("  cause: {line}"),
        }));
        lines.extend(self.hint.iter().map(|hint| format!("  hint: {hint}")));
        let lines: Vec<_> = lines.iter().map(sanitize).collect();
        lines.join("\n")
    }
}

pub fn note(text: impl Display) {
    Message::new(Level::Note, text).print();
}

/// `text` is the argument parser's, and has its own label.
pub(crate) fn usage_error(text: &str) {
    let message = Message::new(Level::Error, text);
    let lines: Vec<_> = text.lines().map(sanitize).collect();
    message.print_as(lines.join("\n"));
}

/// Masks credentials, and spells out what would move the cursor or reorder a line.
pub fn sanitize(text: impl Display) -> String {
    let reorders = |c| matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::new();
    for c in devvm_protocol::redact(&text.to_string()).chars() {
        if c.is_control() || reorders(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_steer_the_terminal() {
        assert_eq!(
            sanitize("é\x1b[2J\r\u{9b}\u{202e}x"),
            r"é\u{1b}[2J\r\u{9b}\u{202e}x"
        );
    }
}
