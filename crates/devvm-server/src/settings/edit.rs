//! Changing server.toml for the operator, with its comments kept.

use devvm_local::file::{self, Draft};
use devvm_local::settings::quote;
use devvm_local::{Failure, Result, input};
use devvm_protocol::{GroupName, Prefix};
use toml_edit::{DocumentMut, Item};

use super::file::Settings;
use super::folder::Folder;

/// Marks a line that is to go.
const MARK: &str = " # removed by devvm-server";

pub fn read(folder: &Folder) -> Result<String> {
    input::read_file(&folder.settings())
}

/// Refuses a text that could not be loaded.
pub fn check(folder: &Folder, text: &str) -> Result<()> {
    Settings::from_text(text, folder).map(drop)
}

/// Only the owner of server.toml may read it, since it may hold a password.
pub fn write(folder: &Folder, text: &str) -> Result<()> {
    Draft::new(&folder.settings(), file::PRIVATE).replace(text)
}

/// For a change that adds no secret. The file keeps its mode, and a link to it stays a link.
pub fn rewrite(folder: &Folder, text: &str) -> Result<()> {
    Draft::in_place_of(&folder.settings().canonicalize()?).replace(text)
}

pub fn with_database(text: &str, url: &str) -> Result<String> {
    let mut document = parse(text)?;
    document["database"] = toml_edit::value(url);
    Ok(document.to_string())
}

/// The group's table goes after the comments at the end of the file, since those belong to the
/// table before.
pub fn with_group(text: &str, name: &GroupName, prefix: &Prefix) -> String {
    let key = toml_edit::Key::new(name.as_str());
    let table = format!("\n\n[groups.{key}]\nprefix = {}\n", quote(prefix));
    text.trim_end().to_owned() + &with_line_ends_of(text, &table)
}

pub fn without_group(text: &str, name: &GroupName) -> Result<String> {
    let mut document = parse(text)?;
    let groups = &mut document["groups"];
    let is_last = groups.as_table_like().is_some_and(|all| all.len() == 1);
    match groups.get_mut(name.as_str()) {
        // The comments above a table's header may be about the table before. toml_edit would drop
        // them with the table, so the table is emptied, and its header is taken out of the text.
        Some(Item::Table(table)) if !table.is_dotted() => {
            table.clear();
            table.decor_mut().set_suffix(MARK);
        }
        _ => drop(
            groups
                .as_table_like_mut()
                .and_then(|all| all.remove(name.as_str())),
        ),
    }
    let marked = document.to_string();
    let mut kept: String = marked
        .split_inclusive('\n')
        .filter(|line| !line.contains(MARK))
        .collect();
    if is_last && !parse(&kept)?.contains_key("groups") {
        kept += "\n[groups]\n";
    }
    Ok(with_line_ends_of(text, &kept))
}

fn with_line_ends_of(original: &str, text: &str) -> String {
    let line_end = if original.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    text.lines().flat_map(|line| [line, line_end]).collect()
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse()
        .map_err(|_| Failure::new("server.toml has just changed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(text: &str, name: &str) -> String {
        without_group(text, &name.parse().unwrap()).unwrap()
    }

    #[test]
    fn a_group_goes_with_its_own_lines_and_no_others() {
        let before = "[groups.a]\nprefix = \"a-\" # ours\n# hook = true\n";
        let group =
            "[groups.b]\n# Its own.\nprefix = \"b-\"\n[[groups.b.leads]]\nperson = \"bob\"\n";
        let after = "\n# About c.\n[groups.c]\nprefix = \"c-\"\n# The end.\n";
        let text = format!("{before}{group}{after}");
        assert_eq!(without(&text, "b"), format!("{before}{after}"));
    }

    #[test]
    fn a_group_goes_however_it_is_written() {
        for text in [
            "[groups]\na = { prefix = \"a-\" }\nb = { prefix = \"b-\" }\n",
            "[groups]\na.prefix = \"a-\"\nb.prefix = \"b-\"\n",
            "groups = { a = { prefix = \"a-\" }, b = { prefix = \"b-\" } }\n",
            "[groups.a]\r\nprefix = \"a-\"\r\n[ groups . \"b\" ] # b\r\nprefix = \"b-\"\r\n",
        ] {
            let names = |text: &str| {
                let table: toml::Table = text.parse().unwrap();
                table["groups"]
                    .as_table()
                    .unwrap()
                    .keys()
                    .cloned()
                    .collect::<Vec<_>>()
            };
            let only_a = without(text, "b");
            assert_eq!(names(&only_a), ["a"], "{text}");
            assert!(names(&without(&only_a, "a")).is_empty(), "{text}");
        }
    }
}
