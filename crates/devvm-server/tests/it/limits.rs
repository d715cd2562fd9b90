//! Each limit just under and ten times over, with the programs' memory and time capped.
//!
//! The limits that take many seconds to reach are in /tests/test_limits.py.

use std::fs;

use serde_json::json;

use crate::harness::sample::{enrolment, rsa_public_key, token, with};
use crate::harness::{Answer, Database, Program, World, in_parallel};

/// Threads' stacks count as data too. Few files are allowed until the program asks for more.
const CAPPED: &[&str] = &[
    "prlimit",
    "--data=402653184",
    "--cpu=120",
    "--nofile=256:1024",
];
const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The server must still be healthy after `scenario`.
fn on_a_capped_server(group_line: &str, scenario: impl FnOnce(&World)) {
    let world = World::with_stopped_server(&Database::Sqlite);
    world.server.edit("hook = false", group_line);
    let _serving = world.server.serve_as_program(CAPPED);
    scenario(&world);
    world.server.get("/healthz").send().ok();
}

fn padded(text: &str, size: usize) -> String {
    text.to_owned() + &" ".repeat(size - text.len())
}

#[test]
fn a_body() {
    on_a_capped_server("", |World { server, .. }| {
        let log_in = || server.post("/v1/logins").bearer(&server.key);
        log_in()
            .body(padded(r#"{"owner": "dev"}"#, 16 * KIB))
            .send()
            .ok();
        for size in [16 * KIB + 1, 160 * KIB] {
            // It is refused unread: none of it is ever sent.
            let answer = log_in().header("Content-Length", &size.to_string()).send();
            answer.problem(413, "body_too_large", &["16 KiB"]);
        }
        let chunk = format!("{:x}\r\n{}", 160 * KIB, padded("", 16 * KIB + 1));
        let answer = log_in()
            .header("Transfer-Encoding", "chunked")
            .unframed_body(chunk)
            .send();
        answer.problem(413, "body_too_large", &["16 KiB"]);
    });
}

#[test]
fn failed_authentications() {
    on_a_capped_server("", |World { server, .. }| {
        let guess = |_| server.get("/v1/vms").bearer(&token("login")).send();
        let answers: Vec<_> = (0..300).map(guess).collect();
        assert!(answers[..30].iter().all(|answer| answer.status == 401));
        let limited: Vec<_> = answers
            .iter()
            .filter(|answer| answer.status != 401)
            .collect();
        limited[0].problem(429, "too_many_failures", &["30 bad credentials a minute"]);
        assert!(limited.len() > 200);
        server.get("/v1/group").bearer(&server.key).send().ok();
    });
}

#[test]
fn a_public_key() {
    on_a_capped_server("", |World { server, master, .. }| {
        let enrol = |bits| {
            server.enrol(
                &server.key,
                &with(enrolment(), "public_key", &rsa_public_key(bits)),
            )
        };
        for bits in [2048, 8192] {
            enrol(bits).ok();
        }
        for bits in [204, 2047, 8193, 81920] {
            enrol(bits).problem(422, "invalid_public_key", &["2048 to 8192 bits"]);
        }
        assert_eq!(master.keys().len(), 2);
    });
}

#[test]
fn a_name() {
    on_a_capped_server("", |World { server, .. }| {
        let login = server.log_in(&server.key);
        for (path, credential, field) in [
            ("/v1/logins", &server.key, "owner"),
            ("/v1/vms", &server.key, "owner"),
            ("/v1/tickets", &login, "project"),
            ("/v1/tickets", &login, "name"),
        ] {
            let mut body = enrolment();
            body["machine_token"] = json!(token("machine"));
            let send = |name: &str| {
                server
                    .post(path)
                    .bearer(credential)
                    .json(&with(body.clone(), field, name))
                    .send()
            };
            send(&"é".repeat(128)).ok();
            send(&"é".repeat(1280)).problem(422, "invalid_request", &[field, "limit is 256"]);
            send("a\u{85}b").problem(422, "invalid_request", &[field, "control character"]);
        }
    });
}

#[test]
fn a_settings_file_and_standard_input() {
    on_a_capped_server("", |world| {
        let (server, host) = (&world.server, world.developer());
        let ticket = host.ticket("m1");
        let settings = fs::read_to_string(server.settings_path()).unwrap();
        let join = |launcher: &[&str]| {
            let agent = Program::launched_by(launcher, "devvm-agent");
            agent.args(&["join", "--root"]).arg(world.path("guest"))
        };
        for size in [MIB, 10 * MIB] {
            host.write_project(padded(&format!("server = \"{}\"\n", server.url), size));
            fs::write(server.settings_path(), padded(&settings, size)).unwrap();
            for program in [
                join(CAPPED).stdin(padded(&ticket, size)),
                host.command_launched_by(CAPPED, &["up", "--machine", "m2"]),
                Program::launched_by(CAPPED, "devvm-server").args(&["key", "list"]),
            ] {
                let output = program.env("DEVVM_SERVER_DIR", &server.folder).run();
                if size == MIB {
                    output.ok()
                } else {
                    output.refused(&["limit of 1 MiB"])
                };
            }
        }
        let endless = [CAPPED, &["sh", "-c", "\"$@\" </dev/zero", "sh"]].concat();
        join(&endless).run().refused(&["limit of 1 MiB"]);
    });
}

#[test]
fn the_vms_of_an_owner_and_of_a_group() {
    on_a_capped_server("vms_per_group = 25", |World { server, master, .. }| {
        // Ten clients at once. Returns the refusals.
        let attempt = |credential: &str, count: usize| {
            let client = |_| -> Vec<Answer> {
                (0..count / 10)
                    .map(|_| server.enrol(credential, &enrolment()))
                    .collect()
            };
            let answers = in_parallel(10, client).into_iter().flatten();
            answers
                .filter(|answer| answer.status != 200)
                .collect::<Vec<_>>()
        };

        let refusals = attempt(&server.log_in(&server.key), 200);
        assert_eq!(refusals.len(), 180);
        for refusal in refusals {
            refusal.problem(
                409,
                "quota_exceeded",
                &["limit of 20", "stalest is linux-dev-vm-"],
            );
        }
        let refusals = attempt(&server.key, 230);
        assert_eq!((refusals.len(), master.keys().len()), (225, 25));
        for refusal in refusals {
            refusal.problem(409, "quota_exceeded", &["limit of 25"]);
        }
    });
}
