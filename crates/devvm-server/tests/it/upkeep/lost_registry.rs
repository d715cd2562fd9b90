//! What only the master's keys, or a newer backup, can tell once the registry is lost.

use std::fs;

use super::restore::{
    back_up, back_up_as, is_logged_in, lose_the_database, restore, restore_as_lost,
};
use crate::harness::sample::{column, key_id, sorted};
use crate::harness::{World, on_each_database, wait_until};

#[test]
fn an_older_backup_and_then_a_newer_one_come_to_the_same_as_the_newer_alone() {
    for has_served_between in [false, true] {
        let world = World::new();
        let World { server, master, .. } = &world;
        let (host, bob) = (world.developer(), world.laptop("bob", "bob"));
        let [kept, gone_later] = ["kept", "gone"].map(|name| world.up(&host, name));
        server.run(&["person", "remove", "bob", "--yes"]).ok();
        let older = back_up_as(&world, "older");

        server.run(&["person", "allow", "bob"]).ok();
        server.run(&["ca", "prepare"]).ok();
        host.run(&["list"]).ok();
        server.run(&["ca", "switch"]).ok();
        server.run(&["ca", "finish", "--yes"]).ok();
        server.run(&["group", "add", "qa"]).ok();
        server.run(&["key", "revoke", &key_id(&server.key)]).ok();
        host.log_in_with(server, &server.add_key(&[]), "dev");
        bob.log_in_with(server, &server.add_key(&["--person", "bob"]), "bob");
        assert_eq!(world.up(&host, "kept"), kept);
        assert_eq!(world.up(&host, "gone"), gone_later);
        let (bobs, late) = (world.up(&bob, "bobs"), world.up(&host, "late"));
        let newer = back_up_as(&world, "newer");
        server.run(&["vm", "remove", &gone_later]).ok();
        let ca = server.run(&["ca", "status", "--json"]).json();
        let settings = fs::read(newer.join("server.toml")).unwrap();
        server.stop();
        fs::remove_dir_all(&server.folder).unwrap();

        restore_as_lost(server, &older).ok();
        if has_served_between {
            server.start();
            server.run(&["key", "add", "linux-dev-vm"]).ok();
            server.stop();
        }
        restore(server, &newer).notes("the registry is older than the backup");
        server.start();

        assert_eq!(server.run(&["ca", "status", "--json"]).json(), ca);
        assert_eq!(fs::read(server.settings_path()).unwrap(), settings);
        server.run(&["doctor"]).ok();
        for name in ["kept", "late", "bobs"] {
            world.guest(name).run(&["renew"]).ok();
        }
        assert!(is_logged_in(&host) && is_logged_in(&bob));
        assert_eq!(master.keys(), sorted([kept, late, bobs]));
        assert_eq!(server.vms()[&gone_later]["state"], "lapsed");
        let events = server.audit(&[]);
        let restores = column(&events, "action").into_iter();
        assert_eq!(restores.filter(|it| *it == "restore_backup").count(), 2);
    }
}

#[test]
fn keys_that_came_after_the_backup_are_named_and_their_removal_stays_queued() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        world.up(&host, "untouched");
        let old = world.up(&host, "m1");
        let backup = back_up(&world);
        // As after a snapshot from before its enrolment.
        let new = world.guest("again").join(host.ticket("m1"));
        let stray = world
            .guest("stray")
            .join_with_key(server, &server.key)
            .text();
        server.stop();
        lose_the_database(server, database);

        restore_as_lost(server, &backup).notes(&new).notes(&stray);
        server.start();
        let doctor = server.run(&["doctor"]).text();
        assert!(doctor.contains(&new) && doctor.contains(&stray), "{doctor}");
        host.destroy("untouched").notes("Removed");
        let told = host.destroy("m1").notes("is queued").err;
        assert!(!told.contains(&format!("Removed {old}")));
        host.run(&["list"]).notes("still queued");

        [new, stray].iter().for_each(|id| master.delete_key(id));
        wait_until(|| !host.run(&["list"]).ok().err.contains("queued"));
        assert!(!server.run(&["doctor"]).text().contains("no record"));
    });
}

#[test]
fn a_revocation_that_only_the_backup_has_takes_the_keys_off() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let vm = world.up(&world.developer(), "m1");
    server.stop();
    let (database, key) = (server.folder.join("devvm.db"), master.key_path(&vm));
    let (older, its_key) = (fs::read(&database).unwrap(), fs::read(&key).unwrap());
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    let backup = back_up(&world);

    // The whole host goes back to a snapshot.
    fs::write(&database, older).unwrap();
    fs::write(&key, its_key).unwrap();
    restore(server, &backup).ok();
    server.start();
    wait_until(|| master.keys().is_empty());
    server.run(&["vm", "restore", &vm]).refused(&["revoked"]);
}
