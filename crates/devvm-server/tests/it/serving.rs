//! The running server as its operator and a stranger meet it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::Value;

use crate::harness::sample::{credentials_in, enrolment, payload, with};
use crate::harness::{Answer, Program, World, files, wait_until};

#[test]
fn the_operator_lists_and_removes_vms_with_the_server_down() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let (host, guest) = (world.developer(), world.guest("guest"));
    let vm = guest.join(host.ticket("m1"));
    server.stop();
    let list = Program::new("devvm-server").args(&["vm", "list"]);
    assert!(
        list.env("DEVVM_SERVER_DIR", &server.folder)
            .run()
            .text()
            .contains(&vm)
    );
    for command in [&["vm", "list"][..], &["audit"]] {
        let mistyped = server.command(command).args(&["--group", "linux-dev-wm"]);
        mistyped.run().refused(&["did you mean linux-dev-vm"]);
    }
    server.run(&["vm", "remove", &vm]).ok();
    assert!(master.keys().is_empty());
    assert!(
        server
            .run(&["vm", "list", "--json", "--group", "linux-dev-vm"])
            .rows()
            .is_empty()
    );
    assert_eq!(server.all_vms()[&vm]["cause"], "the operator removed it");

    // The removal still waits for its new AES key.
    server.start();
    wait_until(|| master.rotation_request().exists());
    assert_eq!(files::mode(&master.rotation_request()), 0o400);
    assert_ne!(guest.join(host.ticket("m1")), vm);
}

#[test]
fn sigterm_lets_a_request_finish_and_exits_0() {
    let World { server, master, .. } = &World::new();
    let mut serving = server.serve_as_program(&[]);
    let body = enrolment().to_string();
    let request = server
        .post("/v1/vms")
        .bearer(&server.key)
        .header("Expect", "100-continue");
    let mut connection = request
        .header("Content-Length", &body.len().to_string())
        .start();
    let mut go_on = [0; 25];
    connection.read_exact(&mut go_on).unwrap();
    assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");

    serving.signal(Signal::TERM);
    wait_until(|| server.log().contains("stopping"));
    connection.write_all(body.as_bytes()).unwrap();
    Answer::read(connection).ok();
    assert_eq!(serving.wait(), 0);
    assert_eq!(master.keys().len(), 1);
}

#[test]
fn a_refusals_request_id_is_in_the_log() {
    let World { server, .. } = &World::new();
    let answer = server.get("/v1/vms").send();
    answer.problem(401, "bad_credential", &[]);
    let log = server.log();
    let lines: Vec<_> = log
        .lines()
        .filter(|it| it.contains(&answer.field("request_id")))
        .collect();
    assert_eq!(lines.len(), 1);
    assert!(lines[0].contains("GET /v1/vms") && lines[0].contains("no credential"));
    server
        .get("/v1/nonesuch")
        .send()
        .problem(404, "no_such_route", &[]);
    server
        .request("PUT", "/v1/vms")
        .send()
        .problem(405, "wrong_method", &[]);
}

#[test]
fn a_body_has_a_limit_and_is_json() {
    let World { server, .. } = &World::new();
    let log_in = || server.post("/v1/logins").bearer(&server.key);
    log_in()
        .body("{")
        .send()
        .problem(422, "invalid_request", &["not JSON"]);
    let body = r#"{"owner": "dev", "from_a_newer_client": 1}"#;
    log_in().body(format!("{body:<16384}")).send().ok();
    let never_sent = server.post("/v1/logins").header("Content-Length", "16385");
    assert_eq!(never_sent.send().status, 413);
}

#[test]
fn a_client_that_sends_nothing_is_closed() {
    let World { server, .. } = &World::new();
    let mut before_tls = TcpStream::connect(server.port.address).unwrap();
    before_tls
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    let mut after_tls = server.get("/healthz").connect();
    after_tls.write_all(b"GET /healthz HTTP/1.1\r\n").unwrap();

    assert_eq!(before_tls.read_to_end(&mut Vec::new()).unwrap(), 0);
    match after_tls.read_to_end(&mut Vec::new()) {
        Ok(length) => assert_eq!(length, 0),
        // It was closed without TLS's own goodbye.
        Err(error) => assert_eq!(error.kind(), std::io::ErrorKind::UnexpectedEof),
    }
}

#[test]
fn no_credential_is_stored_or_logged_by_the_server() {
    let world = World::new();
    let (server, host, guest) = (&world.server, world.developer(), world.guest("guest"));
    let ticket = host.ticket("m1");
    guest.join(&ticket);
    let on_clients =
        files::text_beneath(&host.state) + &fs::read_to_string(&guest.identity).unwrap();
    let inside_ticket: Value = serde_json::from_slice(&payload(&ticket)[1..]).unwrap();
    let mut secrets = credentials_in(&on_clients);
    secrets.extend([
        server.key.clone(),
        inside_ticket["pass"].as_str().unwrap().to_owned(),
    ]);
    let kinds: BTreeSet<_> = secrets
        .iter()
        .map(|text| text.split('_').nth(1).unwrap())
        .collect();
    assert_eq!(kinds, ["key", "login", "machine", "pass", "vm"].into());

    server
        .delete(&format!("/v1/vms/{}", server.key))
        .bearer(&server.key)
        .send();
    server.enrol(&server.key, &with(enrolment(), "id", &server.key));
    host.destroy("m1");

    let private_key = fs::read_to_string(guest.pki_dir.join("minion.pem")).unwrap();
    secrets.push(private_key.lines().nth(10).unwrap().to_owned());
    // Closing a SQLite file in the server's own process would drop the server's locks on it.
    let copy = world.path("copy");
    Program::other("cp")
        .arg("-R")
        .arg(&server.folder)
        .arg(&copy)
        .run()
        .ok();
    let on_server = files::text_beneath(&copy) + &server.log();
    secrets.retain(|secret| on_server.contains(&secret[secret.len() - 40..]));
    assert_eq!(secrets, [""; 0]);
}

#[test]
fn a_busy_port_is_named() {
    let World { server, .. } = &World::new();
    server
        .run(&["serve"])
        .refused(&[&format!("cannot listen on {}", server.port.address)]);
}
