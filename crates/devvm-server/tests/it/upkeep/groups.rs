//! Adding and removing groups, and a server.toml that the server has not loaded.

use std::fs;

use crate::harness::sample::column;
use crate::harness::{Database, World, on_each_database};

#[test]
fn a_group_works_at_once_and_leaves_nothing_behind() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let others = world.up(&world.developer(), "others");
        let before = fs::read_to_string(server.settings_path()).unwrap();

        let key = server.run(&["group", "add", "qa"]).text();
        let host = world.host("tester");
        host.log_in_with(server, &key, "tester");
        let vm = world.up(&host, "m1");
        assert!(vm.starts_with("qa-"));
        world.guest("direct").join_with_key(server, &key).ok();
        let unused_ticket = host.ticket("m2");

        master.unchanged_by(|| {
            let plan = server.run(&["group", "remove", "qa", "--dry-run"]).ok();
            assert!(plan.out.contains(&vm) && !plan.out.contains(&others));
            plan.notes("revokes 1 key and 1 login of group qa, and removes 2 VMs");
            assert!(server.run(&["group", "remove", "qa"]).err.contains("--yes"));
        });
        server.run(&["group", "remove", "qa", "--yes"]).ok();
        assert_eq!(master.keys(), [others]);
        let after = fs::read_to_string(server.settings_path()).unwrap();
        assert_eq!(after.trim_end(), before.trim_end());
        server.run(&["doctor"]).ok();
        assert!(column(&server.audit(&["--group", "qa"]), "action").contains(&"remove_group"));

        // A new group of that name is not the old one.
        server.run(&["group", "add", "qa"]).ok();
        host.run(&["up", "--machine", "m3"]).refused(&["revoked"]);
        world
            .guest("late")
            .join_with_key(server, &key)
            .refused(&["revoked"]);
        world
            .guest("late")
            .try_join(unused_ticket)
            .refused(&["revoked"]);
    });
}

#[test]
fn a_group_that_cannot_be_added_leaves_server_toml_as_it_was() {
    let World { server, .. } = &World::new();
    let refused = |args: &[&str], words: &[&str]| {
        let before = fs::read(server.settings_path()).unwrap();
        server
            .command(&["group", "add"])
            .args(args)
            .run()
            .refused(words);
        assert_eq!(fs::read(server.settings_path()).unwrap(), before);
    };
    refused(&["linux-dev-vm"], &["already", "key add"]);
    refused(&["linux"], &["overlap"]);
    refused(&["qa", "--prefix", "linux-dev-vm-qa-"], &["overlap"]);
    server.edit("# metrics_listen", "metrics_listen");
    refused(&["qa"], &["`metrics_listen` has changed", "restart"]);
    server
        .run(&["group", "remove", "qa"])
        .refused(&["no group qa", "linux-dev-vm"]);
}

#[test]
fn the_last_group_can_go_and_another_come_while_no_server_runs() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    let text = fs::read_to_string(server.settings_path()).unwrap();
    let managed = world.path("managed.toml");
    fs::write(&managed, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    fs::remove_file(server.settings_path()).unwrap();
    std::os::unix::fs::symlink(&managed, server.settings_path()).unwrap();
    server
        .run(&["group", "remove", "linux-dev-vm", "--yes"])
        .ok();
    let key = server
        .run(&["group", "add", "qa", "--prefix", "test-"])
        .text();
    assert!(server.settings_path().is_symlink());
    let text = fs::read_to_string(&managed).unwrap();
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    server.start();
    assert!(
        world
            .guest("guest")
            .join_with_key(server, &key)
            .text()
            .starts_with("test-")
    );
}

#[test]
fn a_reload_that_would_strand_active_vms_is_refused() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let key = server.run(&["group", "add", "qa"]).text();
    let guest = world.guest("guest");
    guest.join_with_key(server, &key).ok();
    let with_group = fs::read_to_string(server.settings_path()).unwrap();

    for (old, new) in [
        ("\"qa-\"", "\"test-\""),
        ("[groups.qa]\nprefix = \"qa-\"", ""),
    ] {
        fs::write(server.settings_path(), with_group.replace(old, new)).unwrap();
        let verdict = server.reload();
        assert!(
            verdict.contains("would strand 1 active VM") && verdict.contains("group remove qa"),
            "{verdict}"
        );
        guest.run(&["renew"]).ok();
        let doctor = server.run(&["doctor"]);
        assert!(
            doctor.status == 1 && doctor.out.contains("would strand"),
            "{}",
            doctor.out
        );
    }

    server
        .run(&["group", "add", "qa"])
        .refused(&["would work again", "group remove qa"]);
    server.run(&["group", "remove", "qa", "--yes"]).ok();
    assert_eq!(master.keys(), [""; 0]);
    server.run(&["doctor"]).ok();
}

#[test]
fn the_doctor_notices_settings_that_the_server_has_not_loaded() {
    let World { server, .. } = &World::new();
    server.edit(
        "# How long events",
        "# A comment changes nothing.\n\n# How long events",
    );
    server.run(&["doctor"]).ok();
    server.edit("vms_per_owner = 20", "vms_per_owner = 5");
    server
        .run(&["doctor", "--json"])
        .broken_at("settings", &["has not loaded", "SIGHUP"]);
    server.reload();
    server.run(&["doctor"]).ok();
}
