//! A server that does not announce itself is too old, and both clients say so.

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
