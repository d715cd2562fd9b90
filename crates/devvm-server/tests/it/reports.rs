//! A guest's report is untrusted: bounded, kept as the latest only, and text wherever it is shown.

use serde_json::{Value, json};

use crate::harness::sample::{enrolment, report, with};
use crate::harness::{Server, World, on_each_database};

fn enrolled(server: &Server, credential: &str) -> (Value, String) {
    let vm = enrolment();
    server.enrol(credential, &vm).ok();
    let id = vm["id"].as_str().unwrap().to_owned();
    (vm, id)
}

fn renew(server: &Server, vm: &Value) {
    let token = vm["vm_token"].as_str().unwrap();
    server.post("/v1/vm/renew").bearer(token).send().ok();
}

#[test]
fn only_the_latest_is_kept_and_it_goes_with_its_vm() {
    on_each_database(|database| {
        let World { server, .. } = &World::on(database);
        let (vm, id) = enrolled(server, &server.key);
        let seen = server.vms()[&id]["seen_at"].clone();
        server.report(&vm, &report(&[])).ok();

        let mut latest = report(&["a", "b", "c", "d", "e", "f", "g"]);
        latest["received_at"] = "1999-01-01T00:00:00Z".into();
        latest["highstate"]["comment"] = "hunter2".into();
        server.report(&vm, &latest).ok();
        let listed = &server.vms()[&id];
        assert_eq!(
            listed["report"]["highstate"]["failed_ids"],
            json!(["a", "b", "c", "d", "e"])
        );
        assert_eq!(
            listed["reason"],
            "its last highstate failed in 7 of 16 states: a, b, c, d, e, and more"
        );
        assert_eq!(listed["seen_at"], seen);
        let stored = database.text(server, "SELECT body FROM reports");
        assert!(
            !stored.contains("hunter2") && !stored.contains("1999-"),
            "{stored}"
        );
        assert_eq!(database.count(server, "reports"), 1);

        server.run(&["vm", "remove", &id]).ok();
        server.report(&vm, &latest).problem(410, "vm_removed", &[]);
        assert_eq!(database.count(server, "reports"), 0);
    });
}

#[test]
fn neither_a_bad_report_nor_a_flood_costs_a_vm_its_renewal() {
    let World { server, .. } = &World::new();
    let (vm, id) = enrolled(server, &server.key);
    let (neighbour, _) = enrolled(server, &server.key);
    server.report(&vm, &report(&["kept"])).ok();
    for (field, text) in [
        ("system", "\u{1b}[2J"),
        ("system", &"x".repeat(300)),
        ("salt_version", "a\0b"),
        ("minion_running", "yes"),
    ] {
        let answer = server.report(&vm, &with(report(&[]), field, text));
        answer.problem(422, "invalid_request", &[field]);
    }
    let huge = with(report(&[]), "padding", &"x".repeat(20_000));
    server
        .report(&vm, &huge)
        .problem(413, "body_too_large", &[]);
    assert_eq!(server.vms()[&id]["health"], "highstate_failed");

    let mut answers = (0..200).map(|n| server.report(&vm, &report(&[&n.to_string()])));
    let refused = answers.find(|answer| answer.status != 200).unwrap();
    refused.problem(429, "too_many_reports", &[&id]);
    renew(server, &vm);
    server.report(&neighbour, &report(&[])).ok();
}

#[test]
fn its_texts_stay_text_in_the_page_and_in_a_terminal() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let text = "<img src=x>`rm -rf`\"&\u{2066}";
    let hostile = with(with(report(&[text]), "system", text), "salt_version", text);
    let vm = enrolment();
    server.enrol(&host.token(), &vm).ok();
    let id = vm["id"].as_str().unwrap();
    server.report(&vm, &hostile).ok();

    let cookie = server.sign_in(&host.run(&["open"]).text());
    for path in ["/".to_owned(), format!("/vms/{id}")] {
        let html = server.page(&cookie, &path).ok().body;
        assert!(html.contains("&lt;img src=x&gt;`rm -rf`"), "{html}");
        assert!(!html.contains("<img") && !html.contains("<code>rm"));
    }
    for shown in [
        host.run(&["list"]),
        host.run(&["show", id]),
        server.run(&["vm", "list"]),
    ] {
        let all = shown.out + &shown.err;
        assert!(
            all.contains("<img src=x>") && !all.contains('\u{2066}'),
            "{all}"
        );
    }
}
