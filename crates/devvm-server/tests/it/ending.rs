//! The commands that end trust succeed only once it has ended, and nothing but a join undoes them.

use std::fs;

use devvm_protocol::KeyId;
use devvm_server::app::Registry;
use devvm_server::clock::Clock;
use devvm_server::settings::Folder;

use crate::harness::sample::{column, key_id, sorted};
use crate::harness::{Database, Host, World, on_each_database, wait_until};

/// Each, for the VMs of bob's `host`.
fn commands(host: &Host, key: &str, vms: &[String]) -> [Vec<String>; 5] {
    [
        format!("key revoke {}", key_id(key)),
        format!("login revoke {}", host.login_id()),
        "person remove bob --yes".to_owned(),
        format!("vm remove {}", vms.join(" ")),
        "group remove linux-dev-vm --yes".to_owned(),
    ]
    .map(|line| line.split(' ').map(str::to_owned).collect())
}

/// Bob with two VMs, and the command of that number.
fn bob(world: &World, number: usize) -> (Vec<String>, Vec<String>) {
    let (host, key) = (
        world.host("bob"),
        world.server.add_key(&["--person", "bob"]),
    );
    host.log_in_with(&world.server, &key, "bob");
    let vms = sorted(["m1", "m2"].map(|name| world.up(&host, name)));
    let command = commands(&host, &key, &vms)[number].clone();
    (vms, command)
}

fn words(command: &[String]) -> Vec<&str> {
    command.iter().map(String::as_str).collect()
}

#[test]
fn a_revoked_vm_returns_by_a_new_join_and_by_no_other_way() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let innocent = world.up(&world.laptop("carol", "carol"), "innocent");
        let host = world.developer();
        let [vm, lapsed] = ["m1", "m2"].map(|name| world.up(&host, name));
        let direct = world.guest("direct");
        let direct_vm = direct.join_with_key(server, &server.key).text();
        master.delete_key(&lapsed);
        server.wait_for_state(&lapsed, "lapsed");

        let revoke = ["key", "revoke", &key_id(&server.key)];
        master.unchanged_by(|| {
            let plan = server.command(&revoke).arg("--dry-run").run();
            assert!(plan.notes("takes 3 VMs off").out.contains(&direct_vm));
            world.guest("m1").run(&["renew"]).ok();
        });
        server.run(&revoke).notes("VMs taken off the master: 3.");
        assert_eq!(master.keys(), [innocent.as_str()]);
        assert!(master.rotation_request().exists());

        // Even once a new login has claimed the machines.
        let new_key = server.add_key(&[]);
        host.log_in_with(server, &new_key, "dev");
        for (id, name) in [(&vm, "m1"), (&lapsed, "m2"), (&direct_vm, "direct")] {
            let guest = world.guest(name);
            guest.run(&["renew"]).refused(&["revoked"]);
            server.run(&["vm", "restore", id]).refused(&["revoked"]);
            master.put_key("minions", id, &guest.public_key());
            assert_eq!(server.vms()[id]["health"], "cut_off");
        }
        wait_until(|| master.keys() == [innocent.as_str()]);
        server.run(&["vm", "restore"]).notes("master: 0.");
        (direct.join_with_key(server, &server.key)).refused(&["revoked"]);

        assert_eq!(world.up(&host, "m1"), vm);
        assert_eq!(direct.join_with_key(server, &new_key).text(), direct_vm);
        assert_eq!(master.keys(), sorted([innocent, vm, direct_vm]));
    });
}

#[test]
fn a_command_that_could_not_write_the_keys_fails_until_they_are_gone() {
    for number in 0..5 {
        let world = World::new();
        let World { server, master, .. } = &world;
        let (vms, command) = bob(&world, number);
        server.stop();
        let (keys, away) = (master.pki_dir.join("minions"), master.pki_dir.join("away"));
        fs::rename(&keys, &away).unwrap();
        for _ in 0..2 {
            let failed = server.run(&words(&command));
            let names_it = failed.err.contains("the master main may still accept");
            assert!(failed.status == 1 && names_it, "{command:?}: {failed:?}");
        }
        fs::rename(&away, &keys).unwrap();
        assert_eq!(master.keys(), vms);

        server.run(&words(&command)).ok();
        assert!(master.keys().is_empty(), "{command:?}");
        assert!(master.rotation_request().exists(), "{command:?}");
    }
}

#[test]
fn a_command_fails_while_the_master_accepts_another_key_under_a_vms_id() {
    for number in 0..5 {
        let world = World::new();
        let World { server, master, .. } = &world;
        let (vms, command) = bob(&world, number);
        let other_key = fs::read_to_string(master.key_path(&vms[1])).unwrap();
        master.put_key("minions", &vms[0], &other_key);
        for _ in 0..2 {
            let failed = server.run(&words(&command));
            let names_it = (failed.err).contains(&format!("accepts another key as {}", vms[0]));
            assert!(failed.status == 1 && names_it, "{command:?}: {failed:?}");
            assert_eq!(master.keys(), vms[..1]);
        }
        master.delete_key(&vms[0]);
        server.run(&words(&command)).ok();
    }
}

#[test]
fn removing_a_group_names_the_keys_that_it_has_no_record_of() {
    let world = World::new();
    let (_, command) = bob(&world, 4);
    let stranger = "linux-dev-vm-0000000000000000";
    (world.master).put_key("minions", stranger, &world.guest("m1").public_key());
    world.server.run(&words(&command)).notes(stranger);
    assert_eq!(world.master.keys(), [stranger]);
}

#[test]
fn a_command_names_the_master_that_has_yet_to_drop_the_keys() {
    on_each_database(|database| {
        if let Database::Sqlite = database {
            return;
        }
        let world = World::on(database);
        let (second, second_master) = world.second_server();
        let other = world.up(&world.developer(), "other");
        let (vms, command) = bob(&world, 0);
        wait_until(|| second_master.keys().len() == 3);
        world.server.run(&["vm", "remove", &other]).ok();
        assert_eq!(second_master.keys(), vms);

        second.stop();
        let failed = world.server.run(&words(&command));
        failed.refused(&["the master second has yet to drop 2 keys"]);
        assert!(world.master.keys().is_empty());
        second.start();
        world.server.run(&words(&command)).ok();
        assert!(second_master.keys().is_empty());
    });
}

#[test]
fn the_server_finishes_a_command_that_got_no_further_than_its_first_transaction() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        let [vm, returning] = ["m1", "m2"].map(|name| world.up(&host, name));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        runtime.block_on(async {
            let folder = Folder::new(server.folder.clone());
            let opened = Registry::open_as_operator(&folder, Clock::default()).await;
            let (registry, operator) = opened.unwrap();
            let id: KeyId = key_id(&server.key).parse().unwrap();
            drop(
                registry
                    .vms
                    .endings
                    .revoke_key(&operator, &id)
                    .await
                    .unwrap(),
            );
            registry.close().await;
        });

        host.log_in_with(server, &server.add_key(&[]), "dev");
        assert_eq!(world.up(&host, "m2"), returning);
        wait_until(|| master.keys() == [returning.as_str()] && master.rotation_request().exists());
        let lapse = &server.audit(&["--vm", &vm, "--limit", "1"]);
        assert_eq!(database.count(server, "endings"), 0);
        assert_ne!(column(lapse, "actor"), ["server"]);
    });
}
