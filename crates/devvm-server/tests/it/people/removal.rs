//! `devvm-server person`

use serde_json::json;

use crate::harness::sample::{column, enrolment, key_id, sorted, with};
use crate::harness::{World, on_each_database};

#[test]
fn one_command_shuts_a_person_out_and_another_lets_them_back() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let laptops = ["first", "second"].map(|name| world.laptop(name, "bob"));
        let unused_key = server.add_key(&["--person", "bob"]);
        let vms = [
            world.up(&laptops[0], "m1"),
            world.up(&laptops[1], "m2"),
            world.guest("m3").join_with_key(server, &unused_key).text(),
        ];
        let ticket = laptops[0].ticket("late");
        let hers = world.up(&world.laptop("hers", "alice"), "m4");
        let direct = with(enrolment(), "owner", "bob");
        server.enrol(&server.key, &direct).ok();
        let direct = direct["id"].as_str().unwrap();

        master.unchanged_by(|| {
            let plan = server.run(&["person", "remove", "Bob", "--dry-run"]);
            let plan = plan.notes("2 logins and 3 personal keys of bob, and removes 3 VMs");
            assert!(vms.iter().all(|vm| plan.out.contains(vm)));
            let unasked = server.run(&["person", "remove", "bob"]);
            assert!(unasked.status == 1 && unasked.err.contains("--yes"));
        });
        assert_eq!(laptops[0].vms().len(), 3);

        server
            .run(&["person", "remove", "bob", "--yes"])
            .notes(&format!("{direct}  bob (unverified)"))
            .notes("VMs removed: 3.");
        assert_eq!(master.keys(), sorted([&hers, direct]));
        let removed = ["removed bob"];
        laptops[1].run(&["up", "--machine", "m2"]).refused(&removed);
        world.guest("late").try_join(ticket).refused(&removed);
        let by_key = world.guest("new").join_with_key(server, &unused_key);
        by_key.refused(&["was revoked"]);
        let add = ["key", "add", "linux-dev-vm", "--person", "bob"];
        server.run(&add).refused(&["person allow"]);
        let shown = server.run(&["person", "show", "bob", "--json"]).json();
        assert_eq!(
            (&shown["state"], &shown["vms"]),
            (&json!("removed"), &json!(0))
        );

        server
            .run(&["person", "allow", "bob"])
            .notes("may have a key again");
        laptops[1]
            .run(&["up", "--machine", "m2"])
            .refused(&["revoked"]);
        world.up(&world.laptop("third", "bob"), "m5");
        let events = server.audit(&["--owner", "bob"]);
        for action in ["remove_person", "allow_person"] {
            assert!(column(&events, "action").contains(&action));
        }
    });
}

#[test]
fn a_name_that_several_share_is_answered_with_their_ids() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let hers = world.up(&world.laptop("hers", "alice"), "m1");
        let copy = world.host("copy");
        copy.log_in_with(server, &server.key, "Alice");
        let typed = world.up(&copy, "m2");

        let people = server.run(&["person", "list", "--json"]).rows();
        assert_eq!(column(&people, "by"), ["personal_key", "shared_key"]);
        assert_eq!(
            (&people[0]["verified"], &people[0]["vms"]),
            (&json!(true), &json!(1))
        );
        assert_eq!(
            (&people[1]["verified"], &people[1]["vms"]),
            (&json!(false), &json!(1))
        );
        let ids = column(&people, "id");
        master.unchanged_by(|| {
            for command in [
                &["person", "show", "alice"][..],
                &["person", "remove", "alice", "--yes"],
                &["person", "allow", "alice"],
                &["vm", "list", "--owner", "alice"],
                &["vm", "remove", "--owner", "alice", "--yes"],
            ] {
                server
                    .run(command)
                    .refused(&["means 2 people", ids[0], ids[1]]);
            }
            server
                .run(&["person", "show", "alicia"])
                .refused(&["nobody has"]);
        });

        let shown = server
            .run(&["person", "show", &ids[1].to_uppercase()])
            .text();
        assert!(shown.contains(&typed) && !shown.contains(&hers));
        server
            .run(&["person", "remove", ids[1], "--yes"])
            .notes(&format!(
                "The shared key {} of group linux-dev-vm admits anyone",
                key_id(&server.key)
            ))
            .notes("Another alice gets in by personal key");
        assert_eq!(master.keys(), [hers.as_str()]);
        assert_eq!(
            server
                .run(&["vm", "list", "--owner", "alice", "--ids"])
                .text(),
            hers
        );
    });
}

#[test]
fn letter_case_does_not_count_in_any_alphabet() {
    let world = World::new();
    let server = &world.server;
    world.laptop("his", "Émile");
    world.host("copy").log_in_with(server, &server.key, "émile");
    let remove = server.run(&["person", "remove", "émile", "--yes"]);
    remove.refused(&["means 2 people"]);
}

#[test]
fn persons_and_lone_logins_line_up_in_one_table() {
    let world = World::new();
    let server = &world.server;
    world.laptop("hers", "alice");
    let typed = world.host("typed");
    typed.log_in_with(server, &server.key, "a-name-that-is-far-longer");

    let table = server.run(&["person", "list"]).text();
    let starts = ["STATE", "active", "active"].into_iter().zip(table.lines());
    let starts: Vec<_> = starts
        .map(|(word, line)| line.find(word).unwrap())
        .collect();
    assert_eq!(starts, [starts[0]; 3], "{table}");
}
