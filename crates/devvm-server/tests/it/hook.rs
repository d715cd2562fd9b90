//! Old Vagrantfiles against our server, and the VMs that they have left on the master.

use serde_json::{Value, json};

use crate::harness::sample::{
    RECIPE_KEY, another_public_key, id_with_prefix, key_id, new_id, public_key, sorted,
};
use crate::harness::{Answer, Database, Server, World, files, on_each_database, wait_until};

const HOOK: &str = "/hook/dev/service";

fn world_with_hook(database: &Database) -> World {
    let world = World::on(database);
    world.server.turn_on_the_hook();
    world
}

/// The recipe's curl.
fn call_with_key(server: &Server, id: &str, action: &str, key: &str) -> Answer {
    let form = serde_urlencoded::to_string([("id", id), ("key", key), ("action", action)]);
    server.post(HOOK).body(form.unwrap()).send()
}

fn call(server: &Server, id: &str, action: &str) -> Answer {
    call_with_key(server, id, action, RECIPE_KEY)
}

#[track_caller]
fn assert_success(answer: Answer) {
    assert_eq!(answer.ok().json(), json!({ "success": true }));
}

#[track_caller]
fn assert_held(answer: Answer) {
    assert_eq!(answer.ok().json(), json!({ "success": true, "held": true }));
}

#[track_caller]
fn assert_denied(answer: Answer, status: u16, code: &str) {
    answer.problem(status, code, &[]);
    assert_eq!(answer.json()["success"], false);
    assert!(!answer.field("detail").is_empty());
}

/// A VM that came in as the recipe does it: its minion's key is pending, and then it calls.
fn registered(world: &World) -> String {
    let vm = new_id();
    world.master.put_key("minions_pre", &vm, &public_key());
    assert_success(call(&world.server, &vm, "register"));
    vm
}

#[test]
fn json_and_repeats_and_a_key_in_another_case() {
    on_each_database(|database| {
        let World { server, master, .. } = &world_with_hook(database);
        let vm = new_id();
        master.put_key("minions_pre", &vm, &public_key());
        let body = json!({ "id": vm, "key": RECIPE_KEY.to_uppercase(), "action": "register" });
        for _ in 0..2 {
            assert_success(server.post(HOOK).json(&body).send());
        }
        assert_eq!(
            master.key_files(),
            [(format!("minions/{vm}"), public_key())].into()
        );
        assert_success(call(server, &vm, "unregister"));
        assert_success(call_with_key(server, &vm, "unregister", &server.key));

        // A Vagrantfile that keeps its id.
        master.put_key("minions_pre", &vm, &another_public_key());
        assert_success(call(server, &vm, "register"));
        assert_eq!(
            master.key_files(),
            [(format!("minions/{vm}"), another_public_key())].into()
        );
    });
}

#[test]
fn a_held_call_survives_a_restart_and_lasts_two_minutes() {
    on_each_database(|database| {
        let World { server, master, .. } = &world_with_hook(database);
        let [kept, cancelled, expired, late] = [(); 4].map(|()| new_id());
        assert_held(call(server, &expired, "register"));
        server.restart_after("100s");
        assert_held(call(server, &kept, "register"));
        assert_held(call(server, &cancelled, "register"));
        assert_success(call(server, &cancelled, "unregister"));
        server.restart_after("21s");
        assert_held(call(server, &late, "register"));
        for vm in [&expired, &cancelled, &kept, &late] {
            master.put_key("minions_pre", vm, &public_key());
        }
        wait_until(|| {
            master.keys() == sorted([&kept, &late])
                && master.keys_in("minions_pre") == sorted([&expired, &cancelled])
        });
    });
}

#[test]
fn the_hook_tells_the_truth() {
    let world = world_with_hook(&Database::Sqlite);
    let World { server, master, .. } = &world;
    let agents = world.guest("guest").join(world.developer().ticket("m1"));
    let (hooked, reused) = (registered(&world), registered(&world));
    let (unknown, banned) = (new_id(), new_id());
    master.put_key("minions", &unknown, &public_key());
    master.put_key("minions_rejected", &banned, &public_key());
    master.put_key("minions_denied", &reused, &another_public_key());
    let qa_key = server.add_group("linux-qa-vm");
    let qa_vm = id_with_prefix("linux-qa-vm-");

    master.unchanged_by(|| {
        assert_denied(call(server, &reused, "register"), 409, "id_taken");
        assert_denied(call(server, &hooked, "delete"), 422, "invalid_request");
        assert_denied(
            call_with_key(server, &hooked, "unregister", ""),
            401,
            "bad_credential",
        );
        assert_denied(
            call_with_key(server, &hooked, "unregister", &qa_key),
            403,
            "id_outside_group",
        );
        assert_denied(
            call_with_key(server, &qa_vm, "register", &qa_key),
            403,
            "hook_is_off",
        );
        assert_denied(call(server, &banned, "register"), 403, "key_rejected");
        assert_denied(call(server, &agents, "unregister"), 403, "not_your_vm");
        assert_denied(call(server, &unknown, "unregister"), 404, "unknown_vm");
        let twice = format!("id={hooked}&id=prod-db&key={RECIPE_KEY}&action=unregister");
        assert_eq!(server.post(HOOK).body(twice).send().status, 422);
    });
    assert!(!(server.log() + &server.run(&["audit"]).text()).contains(RECIPE_KEY));
    let import = server.command(&["key", "add", "linux-qa-vm", "--import"]);
    import.stdin(RECIPE_KEY).run().refused(&["already"]);
}

#[test]
fn a_retired_key_still_unregisters_and_a_revoked_one_does_not() {
    let world = world_with_hook(&Database::Sqlite);
    let server = &world.server;
    let (first, second) = (registered(&world), registered(&world));
    server.run(&["key", "retire", &key_id(RECIPE_KEY)]).ok();
    assert_denied(call(server, &new_id(), "register"), 401, "key_retired");
    assert_success(call(server, &first, "unregister"));
    server.run(&["key", "revoke", &key_id(RECIPE_KEY)]).ok();
    assert_denied(call(server, &second, "unregister"), 401, "key_revoked");
    assert_eq!(server.vms()[&second]["state"], "lapsed");
    assert!(world.master.keys().is_empty());
}

#[test]
fn import_shows_then_adopts_what_fits_and_none_of_it_lapses() {
    on_each_database(|database| {
        let world = world_with_hook(database);
        let World { server, master, .. } = &world;
        let old = new_id();
        let foreign = ["prod-db", &id_with_prefix("linux-qa-vm-"), "linux-dev-vm-1"];
        for name in foreign.iter().chain([&old.as_str()]) {
            master.put_key("minions", name, &public_key());
        }
        let hooked = registered(&world);
        let agents = world.guest("guest").join(world.developer().ticket("m1"));
        master.unchanged_by(|| {
            assert!(
                server
                    .run(&["vm", "import", "--dry-run"])
                    .text()
                    .contains(&old)
            );
            assert_eq!(server.run(&["vm", "import"]).status, 1);
            assert!(!server.vms().contains_key(&old));
            let adopted = server.run(&["vm", "import", "--yes", "--json"]).json();
            assert_eq!(adopted, json!([{ "id": old, "group": "linux-dev-vm" }]));
        });

        assert_eq!(server.vms()[&old]["seen_at"], Value::Null);
        let unseen = server.run(&["vm", "list", "--unseen", "14d"]).text();
        let (_, row) = unseen.split_once('\n').unwrap();
        assert!(row.starts_with(&old) && row.contains("never") && !row.contains('\n'));

        server.change("lease = \"30d\"", "lease = \"1s\"");
        wait_until(|| !master.keys().contains(&agents));
        assert_eq!(
            master.keys(),
            sorted(foreign.into_iter().chain([&*old, &*hooked]))
        );
        assert_success(call(server, &old, "unregister"));
        assert!(!master.keys().contains(&old));
    });
}

#[test]
fn an_imported_key_logs_in_with_the_pin_from_devvm_toml() {
    let world = world_with_hook(&Database::Sqlite);
    let (server, host) = (&world.server, world.host("host"));
    let import = |key| {
        server
            .command(&["key", "add", "linux-dev-vm", "--import"])
            .stdin(key)
            .run()
    };
    let note = import("Tr0ub4dor&3")
        .notes("short enough to be guessed")
        .err;
    let pin_line = note
        .lines()
        .find_map(|line| line.split_once("needs: "))
        .unwrap()
        .1;
    import("short").refused(&["8 to 256"]);

    host.write_project(format!("server = \"{}\"\n{pin_line}\n", server.url));
    host.command(&["login"]).stdin("Tr0ub4dor&3\r\n").run().ok();
    host.command(&["login"])
        .stdin("tr0ub4dor&3")
        .run()
        .refused(&["does not know that service key"]);
    world.guest("guest").join(host.ticket("m1"));

    let pin: Value = serde_json::from_str(pin_line.strip_prefix("pin = ").unwrap()).unwrap();
    let direct = [
        "join",
        "--server",
        &server.url,
        "--pin",
        pin.as_str().unwrap(),
    ];
    world
        .guest("direct")
        .command(&direct)
        .stdin(RECIPE_KEY)
        .run()
        .ok();
    assert_eq!(world.master.keys().len(), 2);
}

#[test]
fn the_operators_removal_makes_the_hooks_final() {
    let World { server, master, .. } = &World::new();
    server.turn_on_the_hook();
    let id = new_id();
    let call = |action| {
        let body = json!({ "id": id, "key": RECIPE_KEY, "action": action });
        server.post("/hook/dev/service").json(&body).send().status
    };
    master.put_key("minions_pre", &id, &public_key());
    assert_eq!([call("register"), call("unregister")], [200, 200]);

    server.run(&["vm", "remove", &id]).ok();
    master.put_key("minions_pre", &id, &public_key());
    assert_eq!(call("register"), 410);
    assert_eq!(master.keys().len(), 0);
}

#[test]
fn a_login_takes_the_place_of_the_webhooks_key_on_the_host() {
    let world = world_with_hook(&Database::Sqlite);
    let (server, host) = (&world.server, world.host("host"));
    let settings = format!(
        "server = \"{}\"\ngroup = \"linux-dev-vm\"\npin = \"{}\"\n",
        server.url,
        server.pin()
    );
    host.write_project(format!("{settings}protocol = \"webhook\"\n"));
    host.command(&["login"]).stdin(RECIPE_KEY).run().ok();
    host.run(&["list"]).notes("webhook");

    host.write_project(settings);
    host.command(&["login"]).stdin(RECIPE_KEY).run().ok();
    assert!(!files::text_beneath(&host.state).contains(RECIPE_KEY));
    assert!(!host.run(&["list"]).ok().err.contains("webhook"));
}
