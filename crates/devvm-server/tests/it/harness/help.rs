//! A command's `--help`, taken apart.

use super::Program;

pub struct Help {
    /// Such as `devvm-server key add`.
    pub command: String,
    /// The text before the usage.
    pub about: String,
    pub usage: String,
    pub subcommands: Vec<Entry>,
    /// The arguments, and then the options.
    pub parameters: Vec<Entry>,
}

/// A name and what the help says of it, such as `--pin <PIN>` and "The server's pin".
#[derive(PartialEq)]
pub struct Entry {
    pub name: String,
    pub text: String,
}

impl Help {
    /// `None` if the program has no such command.
    pub fn of(command: &str) -> Option<Self> {
        let words: Vec<_> = command.split(' ').collect();
        let output = Program::new(words[0]).args(&words[1..]).arg("--help").run();
        let (about, rest) = output.out.split_once("Usage: ")?;
        let (usage, sections) = rest.split_once("\n\n")?;
        // Otherwise the last word was taken as an argument of another command.
        usage.strip_prefix(command)?;
        let mut help = Self {
            command: command.to_owned(),
            about: about.trim().to_owned(),
            usage: usage.replace("\n       ", "\n"),
            subcommands: Vec::new(),
            parameters: Vec::new(),
        };
        let mut entries = &mut help.parameters;
        for line in sections.lines().filter(|line| !line.trim().is_empty()) {
            let text = line.trim();
            match line.len() - line.trim_start().len() {
                0 if text == "Commands:" => entries = &mut help.subcommands,
                0 if text.ends_with(':') => entries = &mut help.parameters,
                0 => help.about += &format!("\n\n{text}"),
                // A long option without a short one is indented by six spaces.
                1..=6 => {
                    let (name, text) = text.split_once("  ").unwrap_or((text, ""));
                    let [name, text] = [name, text.trim()].map(str::to_owned);
                    entries.push(Entry { name, text });
                }
                _ => {
                    let entry = entries.last_mut().unwrap();
                    entry.text = format!("{} {text}", entry.text).trim().to_owned();
                }
            }
        }
        help.subcommands.retain(|entry| entry.name != "help");
        Some(help)
    }
}
