//! docs/commands.md is the three programs' `--help`, as Markdown.

use std::fs;

use regex_lite::{Captures, Regex};

use crate::harness::{Entry, Help};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");
const REWRITE: &str = "DEVVM_WRITE_COMMANDS=1 cargo test command_reference";
const INTRODUCTION: &str = "\
This is the `--help` of the three programs: [devvm](#devvm) on a developer's host,
[devvm-server](#devvm-server) beside the Salt master, and [devvm-agent](#devvm-agent) in a guest.

Results go to standard output, and notes to standard error. The exit status is 0 for success, 1 for
failure and 2 for wrong usage. Nothing prompts without a terminal. A program's own options work with
each of its commands.";

#[test]
fn the_committed_page_is_current() {
    let mut page =
        format!("# Commands\n\n<!-- Generated. To rewrite it: {REWRITE} -->\n\n{INTRODUCTION}\n");
    for program in ["devvm", "devvm-server", "devvm-agent"] {
        let help = Help::of(program).unwrap();
        page += &section("##", &help, &[]);
        page += &sections_below(&help, &help.parameters);
    }
    if std::env::var_os("DEVVM_WRITE_COMMANDS").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    let is_current = fs::read_to_string(PATH).unwrap() == page;
    assert!(is_current, "docs/commands.md is stale; run: {REWRITE}");
}

fn sections_below(parent: &Help, global: &[Entry]) -> String {
    let mut text = String::new();
    for Entry { name, .. } in &parent.subcommands {
        let help = Help::of(&format!("{} {name}", parent.command)).unwrap();
        text += &section("###", &help, global);
        text += &sections_below(&help, global);
    }
    text
}

fn section(heading: &str, help: &Help, global: &[Entry]) -> String {
    let Help { command, usage, .. } = help;
    let about = markdown(help.about.trim_end_matches('.'));
    let mut text = format!("\n{heading} {command}\n\n{about}.\n");
    if help.subcommands.is_empty() {
        text += &format!("\n```text\n{usage}\n```\n");
    }
    let subcommands = help.subcommands.iter().map(|Entry { name, text }| {
        let anchor = format!("{command} {name}").replace(' ', "-");
        [format!("[{name}](#{anchor})"), markdown(text)]
    });
    text += &table(["command", "what it does"], subcommands);

    let is_worth_a_row = |entry: &&Entry| {
        !entry.text.is_empty() && !entry.name.ends_with("--help") && !global.contains(entry)
    };
    let parameters = help.parameters.iter().filter(is_worth_a_row);
    let parameters = parameters.map(|entry| [format!("`{}`", entry.name), markdown(&entry.text)]);
    text + &table(["option", "meaning"], parameters)
}

/// Without rows, there is no table.
fn table(header: [&str; 2], rows: impl Iterator<Item = [String; 2]>) -> String {
    let line = |cells: [String; 2]| cells.map(|cell| cell.replace('|', "\\|")).join(" | ");
    let rows: String = rows.map(|cells| format!("| {} |\n", line(cells))).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("\n| {} |\n| --- | --- |\n{rows}", header.join(" | "))
}

/// Sets options, variables and URLs as code, and turns clap's `[default: x]` into `(default: x)`.
fn markdown(help: &str) -> String {
    let notes = Regex::new(r"\[((?:default|env|possible values)\b[^\]]*?)=?\]").unwrap();
    let code = r"`[^`]*`|--[a-z][a-z-]*|DEVVM_[A-Z_]+|[a-z]+://[^\s,]+|[^\s,]*[\[<*][^\s,]*";
    let as_code = |found: &Captures| format!("`{}`", found[0].trim_matches('`'));
    let help = notes.replace_all(help, "($1)");
    Regex::new(code).unwrap().replace_all(&help, as_code).into()
}
