//! The commands' main outputs, word for word, beside the files in snapshots/.
//!
//! After a change that is meant, run `INSTA_UPDATE=always cargo test snapshots` and read the diff.

use regex_lite::Regex;

use crate::harness::sample::{key_id, new_id, public_key};
use crate::harness::{Guest, Host, Output, World};

/// What differs from run to run, and a stand-in that is as wide wherever a table needs that.
const MASKS: [(&str, &str); 12] = [
    (r"operator: \S+ +", "operator: [user]                      "),
    (r"devvm_([a-z]+)_[a-z2-7]{20,}", "[$1]"),
    (r"\b[0-9a-f]{64}\b", "[digest]"),
    (r"vm-[0-9a-f]{16}\b", "vm-[..............]"),
    (r"\b[0-9a-f]{16}\b", "[request]"),
    (r"\b[0-9a-f]{12}\b", "[..........]"),
    (r#""\d{4}-\d\d-\d\dT[0-9:.]+Z""#, "\"[time]\""),
    (r"\d{4}-\d\d-\d\dT[0-9:]{8}Z", "[.......time.......]"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d UTC", "[......minute......]"),
    (r"\b\d{5}\b", "[...]"),
    (r"(?m)\b\d+s$", "Ns"),
    (r"\b(?:\ds |\d\ds\b)", "Ns "),
];

/// Commands with their exit status and output, as a person would see them.
struct Transcript<'a> {
    world: &'a World,
    text: String,
}

impl<'a> Transcript<'a> {
    fn new(world: &'a World) -> Self {
        Self {
            world,
            text: String::new(),
        }
    }

    fn host(&mut self, host: &Host, line: &str, stdin: &str) -> String {
        self.add("devvm", line, host.command(&words(line)).stdin(stdin).run())
    }

    fn guest(&mut self, guest: &Guest, line: &str, stdin: &str) -> String {
        self.add(
            "devvm-agent",
            line,
            guest.command(&words(line)).stdin(stdin).run(),
        )
    }

    fn server(&mut self, line: &str) -> String {
        self.add("devvm-server", line, self.world.server.run(&words(line)))
    }

    /// Returns the command's result.
    fn add(&mut self, program: &str, line: &str, output: Output) -> String {
        self.text += &format!("$ {program} {line}\n[exit {}]\n", output.status);
        for (name, text) in [("stdout", &output.out), ("stderr", &output.err)] {
            if !text.is_empty() {
                self.text += &format!("--- {name}\n{text}");
            }
        }
        self.text += "\n";
        output.out.trim().to_owned()
    }

    fn masked(self) -> String {
        let host_name = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let scratch = self.world.path("").canonicalize().unwrap();
        let mut text = self.text.replace(scratch.to_str().unwrap(), "[scratch]");
        text = text.replace(&format!("{host_name}:[scratch]"), "[host]:[scratch]");
        for (pattern, mask) in MASKS {
            text = Regex::new(pattern)
                .unwrap()
                .replace_all(&text, mask)
                .into_owned();
        }
        text
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
fn a_developers_commands() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("host"));
    let mut seen = Transcript::new(&world);
    seen.host(&host, "list", "");
    seen.host(&host, &format!("init --server {}", server.url), "");
    seen.host(&host, "up --machine m1", "");
    seen.host(&host, "login --name dev --computer laptop", &server.key);
    let ticket = seen.host(&host, "up --machine m1 --project /srv/api --name web", "");
    world.guest("guest").join(ticket);
    for line in [
        "whoami",
        "whoami --json",
        "list",
        "list --json",
        "doctor",
        "open",
        "prune",
    ] {
        seen.host(&host, line, "");
    }
    seen.host(&host, "destroy --machine m1", "");
    seen.host(&host, "destroy nonesuch", "");
    seen.host(&host, "discover provider=aws tag_kye=role", "");
    seen.host(&host, "logout", "");
    insta::assert_snapshot!(seen.masked());
}

#[test]
fn a_guests_commands() {
    let world = World::new();
    let guest = world.guest("guest");
    let ticket = world.developer().ticket("m1");
    let mut seen = Transcript::new(&world);
    seen.guest(&guest, "status", "");
    seen.guest(&guest, "join", &ticket);
    seen.guest(&guest, "join --json", &ticket);
    for line in ["status", "status --json", "renew", "leave"] {
        seen.guest(&guest, line, "");
    }
    seen.guest(
        &guest,
        &format!("join --server {}", world.server.url),
        &world.server.key,
    );
    seen.guest(&guest, "seal", "");
    insta::assert_snapshot!(seen.masked());
}

#[test]
fn an_operators_commands() {
    let world = World::new();
    let host = world.developer();
    let ticket = host.ticket_with("m1", &["--project", "/srv/api", "--name", "web"]);
    let vm = world.guest("guest").join(ticket);
    let mut seen = Transcript::new(&world);
    for list in ["vm list", "login list", "key list"] {
        seen.server(list);
        seen.server(&format!("{list} --json"));
    }
    seen.server("master list --json");
    seen.server("doctor");
    seen.server("open");
    let key = seen.server("key add linux-dev-vm --expires 7d --uses 3");
    seen.server(&format!("key retire {}", key_id(&key)));
    seen.server(&format!("login revoke {}", host.login_id()));
    seen.server(&format!("key revoke {}", key_id(&world.server.key)));
    seen.server(&format!("vm restore {vm}"));
    seen.server(&format!("vm remove {vm}"));
    world.master.put_key("minions", &new_id(), &public_key());
    seen.server("vm import --yes");
    seen.server("audit");
    seen.server("audit --limit 1 --json");
    seen.server("master forget main");
    seen.server(&format!("backup {}", world.path("backup").display()));
    seen.server("database move --to sqlite://other.db");
    insta::assert_snapshot!(seen.masked());
}
