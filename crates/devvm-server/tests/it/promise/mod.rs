//! The real programs still have all that promised.txt lists. They are free to have more.

mod json_output;
mod list;
mod routes;

use std::fs;

use self::list::Words;
use crate::harness::{Help, Host, Program};

#[test]
fn commands_and_flags() {
    list::check("commands", |command, _| {
        let mut words = Words::new();
        for entry in Help::of(command)?.parameters {
            words.extend(entry.name.split(' ').map(str::to_owned));
            let variable = entry.text.split("[env: ").nth(1);
            words.extend(variable.and_then(|rest| Some(rest.split(['=', ']']).next()?.to_owned())));
        }
        Some(words)
    });
}

/// No key takes 1.5. So a program always refuses the file, and says whether it knows the key.
#[test]
fn settings() {
    let scratch = tempfile::tempdir().unwrap();
    let host = Host::new(scratch.path().to_owned());
    list::check("settings", |subject, keys| {
        let (file, table) = subject.split_once(' ').unwrap_or((subject, ""));
        let is_known = |key: &str| {
            fs::write(host.folder.join(file), format!("{table}\n{key} = 1.5\n")).unwrap();
            let reader = match file {
                "devvm.toml" => host.command(&["up", "--machine", "any"]),
                _ => Program::new("devvm-server")
                    .args(&["key", "list", "--dir"])
                    .arg(&host.folder),
            };
            let refusal = reader.run().refused(&[file, "has a mistake"]);
            !refusal.err.contains("unknown field")
        };
        assert!(!is_known("nonesuch"), "{subject} takes any key");
        Some(keys.iter().filter(|key| is_known(key)).cloned().collect())
    });
}
