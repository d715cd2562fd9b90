//! A program that is too old gets one refusal, which says to upgrade it.

use crate::harness::sample::enrolment;

use crate::harness::Request;
use crate::harness::World;

use serde_json::json;

use crate::harness::certificate::Certificate;
use crate::harness::relay::Relay;
use crate::harness::sample::RECIPE_KEY;
use crate::harness::{Guest, Host, Port};

#[test]
fn both_programs_refuse_it_and_say_to_upgrade() {
    let scratch = tempfile::tempdir().unwrap();
    let certificate = Certificate::new(&scratch.path().join("pki"), "Acme Corp CA", 30);
    let host = Host::new(scratch.path().join("host"));
    let guest = Guest::new(scratch.path().join("guest"));
    let problem = json!({ "status": 404, "code": "no_such_route", "detail": "no such route" });

    let too_old = ["too old", "upgrade devvm-server"];
    for (status, body, words) in [
        ("200 OK", "{}", too_old),
        ("404 Not Found", &problem.to_string(), too_old),
        ("403 Forbidden", "a proxy's page", ["HTTP 403", "no proxy"]),
    ] {
        let port = Port::reserve();
        let head = format!("{status}\r\nX-Request-Id: 0123456789abcdef");
        let _server = Relay::answering_over_tls(&port, &certificate, &head, body);
        for program in [host.command(&["login"]), guest.command(&["join"])] {
            let program = program.args(&["--server", &port.url(), "--ca-file"]);
            let refusal = program.arg(&certificate.ca).stdin(RECIPE_KEY).run();
            refusal.refused(&words);
        }
    }
}

#[test]
fn the_server_refuses_an_old_program_whatever_it_asks_and_changes_nothing() {
    let World { server, master, .. } = &World::new();
    let (login, vm) = (server.log_in(&server.key), enrolment());
    server.enrol(&login, &vm).ok();
    let token = vm["vm_token"].as_str().unwrap();
    let as_program = |name, request: Request| request.header("User-Agent", name).send();

    master.unchanged_by(|| {
        for request in [
            server.get("/v1/vms").bearer(&login),
            server.post("/v1/vms").bearer(&login).json(&enrolment()),
            server.post("/v1/vm/renew").bearer(token),
            server.delete("/v1/vm").bearer(token),
        ] {
            let words = ["devvm 0.1.0", "too old"];
            let answer = as_program("devvm/0.1.0", request);
            assert!(answer.body.contains("upgrade it to 0.2.0"), "{answer:?}");
            answer.problem(409, "agent_too_old", &words);
        }
    });
    for name in ["devvm/0.2.0", "devvm/1.0.0", "curl/0.1.0"] {
        as_program(name, server.post("/v1/vm/renew").bearer(token)).ok();
    }
}
