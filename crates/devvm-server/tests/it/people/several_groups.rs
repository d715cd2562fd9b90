//! One personal key for several groups.

use serde_json::json;

use crate::harness::sample::{column, enrolment, id_with_prefix, key_id, sorted, with};
use crate::harness::{World, on_each_database};

#[test]
fn one_login_serves_them_all_and_a_removed_group_takes_only_its_part() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.host("host"));
        server.add_group("qa");
        server.add_group("ops");
        let add = [
            "key",
            "add",
            "QA",
            "linux-dev-vm",
            "qa",
            "--person",
            "alice",
            "--uses",
            "3",
        ];
        let key = server
            .run(&add)
            .notes("of groups qa, linux-dev-vm for alice")
            .text();
        let listed = || {
            let keys = server.run(&["key", "list", "--json"]).rows();
            keys.into_iter()
                .find(|it| it["id"] == key_id(&key))
                .unwrap()
        };

        host.log_in_with(server, &key, "alice");
        assert_eq!(
            column(&host.run(&["whoami", "--json"]).rows(), "group"),
            ["qa", "linux-dev-vm"]
        );
        assert_eq!(listed()["uses_left"], 2);
        let up = |group| {
            world
                .guest(group)
                .join(host.ticket_with(group, &["--group", group]))
        };
        let (_, kept) = (up("qa"), up("linux-dev-vm"));
        let join = world.guest("direct").command(&[
            "join",
            "--server",
            &server.url,
            "--group",
            "linux-dev-vm",
        ]);
        let direct = join.stdin(&key).run().text();
        assert!(direct.starts_with("linux-dev-vm-"));
        let in_group = |prefix| with(enrolment(), "id", &id_with_prefix(prefix));
        server
            .enrol(&key, &in_group("ops-"))
            .problem(403, "id_outside_group", &[]);

        let groups = server.run(&["group", "list", "--json"]).rows();
        assert_eq!(column(&groups, "name"), ["linux-dev-vm", "ops", "qa"]);
        assert_eq!(
            groups[0],
            json!({ "name": "linux-dev-vm", "prefix": "linux-dev-vm-", "lease": "30d", "vms": 2 })
        );

        server.run(&["group", "remove", "qa", "--yes"]).ok();
        assert_eq!(world.master.keys(), sorted([kept, direct]));
        assert_eq!(
            (&listed()["groups"], &listed()["state"]),
            (&json!(["linux-dev-vm"]), &json!("active"))
        );
        server.run(&["group", "add", "qa"]).ok();
        server
            .enrol(&key, &in_group("qa-"))
            .problem(403, "id_outside_group", &[]);

        server.run(&["key", "revoke", &key_id(&key)]).ok();
        assert!(world.master.keys().is_empty());
    });
}

#[test]
fn a_shared_key_has_one_group_and_each_group_must_exist() {
    let World { server, .. } = &World::new();
    server.add_group("qa");
    server
        .run(&["key", "add", "qa", "linux-dev-vm"])
        .refused(&["only a personal key"]);
    server
        .run(&["key", "add", "qa", "qaa", "--person", "alice"])
        .refused(&["did you mean qa?"]);
    assert_eq!(server.run(&["key", "list", "--json"]).rows().len(), 2);
    assert!(server.run(&["person", "list", "--json"]).rows().is_empty());
}
