//! The audit trail: who did what, and what was refused.

use serde_json::{Value, json};

use crate::harness::sample::{
    RECIPE_KEY, column, credentials_in, enrolment, id_with_prefix, key_id, new_id, public_key, with,
};
use crate::harness::{World, on_each_database, wait_until};

#[test]
fn the_audit_trail_tells_who_did_what_and_what_was_refused() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host, other) = (&world.server, world.developer(), world.host("other"));
        let vm = world.guest("guest").join(host.ticket("m1"));
        other.log_in_with(server, &server.key, "other");
        let refusal = other.run(&["destroy", &vm]).err;
        host.destroy("m1");
        server.add_group("linux-qa-vm");
        let text = |event: &Value, field: &str| event[field].as_str().unwrap().to_owned();

        let events = server.audit(&["--vm", &vm.to_uppercase()]);
        let [enrolled, denied, removed] = <[Value; 3]>::try_from(events).unwrap();
        assert_eq!(enrolled["action"], "enrol");
        assert_eq!(enrolled["actor"], format!("login {}", host.login_id()));
        assert_eq!(enrolled["owner"], "dev");
        assert_eq!(enrolled["address"], "127.0.0.1");
        assert!(server.log().contains(&text(&enrolled, "request_id")));
        assert_eq!(denied["refusal"], "not_your_vm");
        assert_eq!(denied["owner"], "other");
        assert!(refusal.contains(&text(&denied, "request_id")));
        assert_eq!(removed["action"], "remove");
        assert_eq!(removed["detail"], "its machine was destroyed");
        assert!(text(&removed, "actor").starts_with("machine "));

        assert_eq!(server.audit(&["--refused"]), std::slice::from_ref(&denied));
        let own = server.audit(&["--owner", "DEV"]);
        assert_eq!(column(&own, "action"), ["log_in", "enrol", "remove"]);
        let added = server.audit(&["--group", "linux-qa-vm"]);
        assert_eq!(column(&added, "action"), ["add_key"]);
        assert_eq!(column(&added, "actor"), ["operator"]);
        assert_eq!(server.audit(&["--limit", "1"]), added);
        let (since, until) = (text(&denied, "at"), text(&added[0], "at"));
        assert_eq!(
            server.audit(&["--since", &since, "--until", &until]),
            [denied, removed]
        );

        let all = server.audit(&[]);
        assert_eq!(server.audit(&["--since", "1h"]), all);
        assert_eq!(server.audit(&["--since", "2020-01-01"]), all);
        assert_ne!(server.audit(&["--until", "1h"]), all);
        assert_eq!(server.run(&["audit", "--since", "01/02/2026"]).status, 2);
        let table = server.run(&["audit"]).text();
        assert!(table.contains("refused DELETE") && credentials_in(&table).is_empty());
    });
}

#[test]
fn a_flood_of_bad_credentials_does_not_flood_the_audit_trail() {
    let World { server, .. } = &World::new();
    let statuses = (0..80).map(|_| server.get("/v1/vms").bearer("guess").send().status);
    let unlimited = statuses.filter(|status| *status == 401).count();
    server.get("/nonesuch").send();
    assert_eq!(server.audit(&["--refused"]).len(), unlimited);
    assert!(unlimited < 80);
}

#[test]
fn a_refusal_at_any_depth_is_put_down_to_its_caller() {
    let World { server, .. } = &World::new();
    let by_key = format!("key {}", key_id(&server.key));
    let last_refusal = || {
        let event = server.audit(&["--refused", "--limit", "1"]).remove(0);
        assert_eq!(event["address"], "127.0.0.1");
        json!([
            event["refusal"],
            event["actor"],
            event["group"],
            event["vm"]
        ])
    };

    // Before the credential is known, while the body is read, and in the rules.
    server.enrol("guess", &enrolment());
    assert_eq!(
        last_refusal(),
        json!(["bad_credential", "unknown", null, null])
    );
    server.enrol(&server.key, &json!({}));
    assert_eq!(
        last_refusal(),
        json!(["invalid_request", by_key, "linux-dev-vm", null])
    );
    let foreign = id_with_prefix("prod-");
    server.enrol(&server.key, &with(enrolment(), "id", &foreign));
    assert_eq!(
        last_refusal(),
        json!(["id_outside_group", by_key, "linux-dev-vm", foreign])
    );

    // Credentials that the server knows, and no longer takes.
    let login = server.log_in(&server.key);
    let body = enrolment();
    server.enrol(&login, &body).ok();
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    server.enrol(&server.key, &enrolment());
    assert_eq!(
        last_refusal(),
        json!(["key_revoked", by_key, "linux-dev-vm", null])
    );
    server.get("/v1/vms").bearer(&login).send();
    let by_login = format!("login {}", key_id(&login));
    assert_eq!(
        last_refusal(),
        json!(["login_revoked", by_login, "linux-dev-vm", null])
    );
    server
        .post("/v1/vm/renew")
        .bearer(body["vm_token"].as_str().unwrap())
        .send();
    assert_eq!(
        last_refusal(),
        json!(["login_revoked", "the VM", "linux-dev-vm", body["id"]])
    );
}

#[test]
fn what_a_chore_does_is_put_down_to_the_server_or_to_the_key_that_asked() {
    let World { server, master, .. } = &World::new();
    server.turn_on_the_hook();
    let held = new_id();
    let call = json!({ "id": held, "key": RECIPE_KEY, "action": "register" });
    server.post("/hook/dev/service").json(&call).send().ok();
    master.put_key("minions_pre", &held, &public_key());
    // The key's file appears earlier, while the server has yet to read it back.
    wait_until(|| server.log().contains("key accepted"));
    master.delete_key(&held);
    server.wait_for_state(&held, "lapsed");

    let events = server.audit(&["--vm", &held]);
    assert_eq!(column(&events, "action"), ["enrol", "lapse"]);
    assert_eq!(
        column(&events, "actor"),
        [&format!("key {}", key_id(RECIPE_KEY)), "server"]
    );
    assert_eq!(
        column(&events, "detail"),
        ["by the hook", "its key was deleted on the master"]
    );
    assert!(events.iter().all(|event| event["address"].is_null()));
}

#[test]
fn one_credential_in_a_loop_adds_only_so_many_refusals() {
    let World { server, .. } = &World::new();
    let body = enrolment();
    let vm_token = body["vm_token"].as_str().unwrap();
    server.enrol(&server.key, &body).ok();
    server.delete("/v1/vm").bearer(vm_token).send().ok();
    for _ in 0..40 {
        assert_eq!(
            server.post("/v1/vm/renew").bearer(vm_token).send().status,
            410
        );
        assert_eq!(
            server.enrol(&server.key, &serde_json::json!({})).status,
            422
        );
    }
    let refusals = server.audit(&["--refused"]);
    let codes = column(&refusals, "refusal");
    let count = |wanted| codes.iter().filter(|code| **code == wanted).count();
    assert_eq!((count("vm_removed"), count("invalid_request")), (30, 30));
}

#[test]
fn an_event_names_the_person_or_the_user_who_ran_the_command() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        let hers = world.up(&world.laptop("hers", "alice"), "m1");
        let copy = world.host("copy");
        copy.log_in_with(server, &server.key, "alice");
        let typed = world.up(&copy, "m2");
        let remove = server.command(&["vm", "remove", &hers]);
        remove.env("SUDO_USER", "ops-user").run().ok();

        let names = |vm: &str| -> Vec<_> {
            let fields = ["actor_name", "actor_verified", "owner_verified"];
            let of_event = |event: &Value| json!(fields.map(|field| &event[field]));
            server.audit(&["--vm", vm]).iter().map(of_event).collect()
        };
        assert_eq!(
            names(&hers),
            [
                json!(["alice", true, true]),
                json!(["ops-user", true, true])
            ]
        );
        assert_eq!(names(&typed), [json!(["alice", false, false])]);
        let table = |vm: &str| server.run(&["audit", "--vm", vm]).text();
        assert!(
            table(&hers).contains("operator: ops-user") && !table(&hers).contains("unverified")
        );
        assert_eq!(table(&typed).matches("alice (unverified)").count(), 2);

        let vms_of = |owner: &str| {
            let mut events = server.audit(&["--owner", owner]);
            events.retain(|event| event["action"] == "enrol");
            column(&events, "vm").join(" ")
        };
        let people = server.run(&["person", "list", "--json"]).rows();
        let by_id: Vec<_> = column(&people, "id").into_iter().map(vms_of).collect();
        assert_eq!(by_id, [hers.as_str(), typed.as_str()]);
        assert_eq!(vms_of("alice"), format!("{hers} {typed}"));
    });
}
