//! `devvm-server restore`

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::sample::{column, key_id, sorted};
use crate::harness::{Database, Host, Output, Server, World, files, on_each_database, postgres};

pub fn back_up(world: &World) -> PathBuf {
    back_up_as(world, "backup")
}

pub fn back_up_as(world: &World, name: &str) -> PathBuf {
    let backup = world.path(name);
    world.server.command(&["backup"]).arg(&backup).run().ok();
    backup
}

pub fn restore(server: &Server, backup: &Path) -> Output {
    server.command(&["restore"]).arg(backup).run()
}

pub fn restore_as_lost(server: &Server, backup: &Path) -> Output {
    server.command(&["restore", "--yes"]).arg(backup).run()
}

/// Leaves the registry unreadable.
pub fn lose_the_database(server: &Server, database: &Database) {
    match database {
        Database::Sqlite => {
            fs::write(server.folder.join("devvm.db"), "garbage".repeat(999)).unwrap()
        }
        Database::Postgres(url) => server.edit(url, &postgres::new_database().unwrap()),
    }
}

pub fn is_logged_in(host: &Host) -> bool {
    host.run(&["list"]).status == 0
}

#[test]
fn nothing_that_was_revoked_or_removed_since_comes_back() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        let kept = world.up(&host, "kept");
        let removed: Vec<_> = (0..8)
            .map(|n| world.up(&host, &format!("removed{n}")))
            .collect();
        world.up(&host, "destroyed");
        let leaked = server.add_key(&[]);
        let thief = world.host("thief");
        thief.log_in_with(server, &leaked, "thief");
        let lost_laptop = world.host("lost");
        lost_laptop.log_in(server);
        let leaver = world.laptop("leaver", "bob");
        world.up(&leaver, "bobs");
        let once = server.add_key(&["--uses", "1"]);
        let qa = server.run(&["group", "add", "qa"]).text();
        let cookie = server.sign_in(&server.run(&["open"]).text());
        let backup = back_up(&world);
        let as_made = files::beneath(&backup);

        server.run(&["key", "revoke", &key_id(&leaked)]).ok();
        server
            .run(&["login", "revoke", &lost_laptop.login_id()])
            .ok();
        server.run(&["person", "remove", "bob", "--yes"]).ok();
        for id in &removed {
            server.run(&["vm", "remove", id]).ok();
        }
        host.destroy("destroyed");
        server.log_in(&once);
        server.run(&["group", "remove", "qa", "--yes"]).ok();
        let brief = world.up(&host, "brief");
        server.run(&["vm", "remove", &brief]).ok();
        let events = server.audit(&[]).len();

        restore(server, &backup).refused(&["a server is using the database"]);
        server.stop();
        let told = "3 revoked keys, 2 revoked logins, 1 removed person and 11 removed VMs";
        restore(server, &backup).ok().notes(told);
        assert_eq!(server.audit(&[]).len(), events + 1);
        assert_eq!(files::beneath(&backup), as_made);
        server.start();

        server.run(&["doctor"]).ok();
        server.run(&["vm", "restore"]).ok();
        assert_eq!(master.keys(), [kept.as_str()]);
        assert_eq!(server.vms().into_keys().collect::<Vec<_>>(), [kept]);
        world.guest("kept").run(&["renew"]).ok();
        assert!(is_logged_in(&host));
        assert!(
            ![&thief, &lost_laptop, &leaver]
                .into_iter()
                .any(is_logged_in)
        );
        for key in [&leaked, &once, &qa] {
            assert_eq!(
                server
                    .post("/v1/logins")
                    .bearer(key)
                    .json(&serde_json::json!({ "owner": "x" }))
                    .send()
                    .status,
                401
            );
        }
        server
            .run(&["key", "add", "linux-dev-vm", "--person", "bob"])
            .refused(&["removed bob"]);
        assert_ne!(world.up(&host, "removed0"), removed[0]);
        assert_ne!(world.up(&host, "brief"), brief);
        assert_eq!(server.page(&cookie, "/").status, 401);
    });
}

#[test]
fn what_the_registry_had_lost_is_back_and_a_vm_that_joined_since_carries_on() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        let early = world.up(&host, "early");
        let backup = back_up(&world);
        let newcomer = world.laptop("newcomer", "carol");
        let late = world.up(&newcomer, "late");
        server.stop();
        let slip = [
            "reports WHERE vm_id",
            "placements WHERE vm_id",
            "vms WHERE id",
        ];
        for rows in slip {
            database.execute(server, &format!("DELETE FROM {rows} = '{early}'"));
        }

        restore(server, &backup)
            .ok()
            .notes("made since ends: 1 key and 1 login");
        server.start();
        assert_eq!(master.keys(), sorted([&early, &late]));
        for name in ["early", "late"] {
            world.guest(name).run(&["renew"]).ok();
        }
        assert!(!is_logged_in(&newcomer));
        newcomer.destroy("late");
        assert_eq!(master.keys(), [early]);
        server.run(&["doctor"]).ok();
    });
}

#[test]
fn without_a_readable_registry_it_says_what_may_be_back_and_no_removed_vm_gets_its_key() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        let kept = world.up(&host, "kept");
        let removed: Vec<_> = (0..12).map(|n| world.up(&host, &format!("m{n}"))).collect();
        let backup = back_up(&world);
        for id in &removed {
            server.run(&["vm", "remove", id]).ok();
        }
        server.stop();
        lose_the_database(server, database);

        // Each time, since a run that was refused or killed has settled nothing.
        for _ in 0..2 {
            restore(server, &backup).refused(&["may come back", "keys of 12 VMs", "--yes"]);
        }
        restore_as_lost(server, &backup).notes("may come back");
        server.start();
        server.run(&["doctor"]).ok();
        server.run(&["vm", "restore"]).ok();
        assert_eq!(master.keys(), [kept]);
        world.guest("kept").run(&["renew"]).ok();
        if let Database::Sqlite = database {
            assert!(files::text_beneath(&server.folder.join("replaced")).contains("garbage"));
        }
    });
}

#[test]
fn on_a_new_host_with_a_new_master_vm_restore_puts_the_keys_back() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let host = world.developer();
    let vm = world.up(&host, "m1");
    let backup = back_up(&world);
    server.stop();
    fs::remove_dir_all(&server.folder).unwrap();
    master.delete_key(&vm);
    fs::remove_dir(
        master
            .key_path(&vm)
            .parent()
            .unwrap()
            .with_file_name("devvm_staging"),
    )
    .unwrap();

    restore_as_lost(server, &backup).notes("the master is new");
    assert_eq!(files::mode(&server.folder), 0o700);
    server.run(&["vm", "restore"]).ok();
    server.start();
    assert_eq!(master.keys(), [vm]);
    world.guest("m1").run(&["renew"]).ok();
    assert!(is_logged_in(&host));
}

#[test]
fn a_ca_that_was_replaced_since_stays_replaced_even_without_the_database() {
    for is_readable in [true, false] {
        let world = World::new();
        let server = &world.server;
        let host = world.developer();
        let vm = world.up(&host, "m1");
        server.run(&["ca", "prepare"]).ok();
        let backup = back_up(&world);
        host.run(&["list"]).ok();
        world.guest("m1").run(&["renew"]).ok();
        for name in ["switch", "finish"] {
            server.run(&["ca", name]).ok();
        }
        host.run(&["list"]).ok();
        let before = server.run(&["ca", "status", "--json"]).json();
        server.stop();
        if !is_readable {
            lose_the_database(server, &Database::Sqlite);
        }

        restore_as_lost(server, &backup).ok();
        server.start();
        assert_eq!(server.run(&["ca", "status", "--json"]).json(), before);
        assert_eq!(world.up(&host, "m1"), vm);
    }
}

#[test]
fn an_older_registry_revives_nothing_that_a_newer_backup_has_ended() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let host = world.developer();
    world.up(&host, "m1");
    server.stop();
    let database = server.folder.join("devvm.db");
    let older = fs::read(&database).unwrap();
    server.start();
    host.destroy("m1");
    let second = world.up(&world.laptop("carol", "carol"), "m2");
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    let backup = back_up(&world);
    server.stop();
    fs::write(&database, older).unwrap();

    restore(server, &backup).ok();
    assert_eq!(
        server.vms().into_keys().collect::<Vec<_>>(),
        [second.as_str()]
    );
    assert_eq!(master.keys(), [second]);
    assert_eq!(
        column(&server.run(&["key", "list", "--json"]).rows(), "state"),
        ["revoked", "active"]
    );
}

#[test]
fn a_backup_that_cannot_serve_is_refused_and_nothing_changes() {
    let (world, other) = (World::new(), World::new());
    let server = &world.server;
    let backup = back_up(&world);
    server.stop();
    let before = Database::Sqlite.contents(server);

    restore(server, &back_up(&other)).refused(&["another server"]);
    restore(server, &server.folder).refused(&["the server's own folder"]);
    restore(server, &world.path("nonesuch")).refused(&["no whole backup"]);
    let database = backup.join("devvm.db");
    let whole = fs::read(&database).unwrap();
    for damaged in [&whole[..whole.len() / 2], b""] {
        fs::write(&database, damaged).unwrap();
        restore(server, &backup).refused(&["the backup", "nothing was changed"]);
    }
    fs::remove_file(backup.join("server.toml")).unwrap();
    restore(server, &backup).refused(&["no server.toml"]);
    assert_eq!(Database::Sqlite.contents(server), before);
}

#[test]
fn half_a_ca_is_made_whole_and_never_overwritten_with_another() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    let backup = back_up(&world);
    for name in ["ca.pem", "ca.key"] {
        fs::remove_file(server.folder.join(name)).unwrap();
        restore(server, &backup).ok().notes(&server.pin());
    }

    for step in ["prepare", "switch", "finish"] {
        server.run(&["ca", step]).ok();
    }
    let key = fs::read(server.folder.join("ca.key")).unwrap();
    fs::remove_file(server.folder.join("ca.pem")).unwrap();
    restore(server, &backup).refused(&["not of the backup's CA"]);
    assert_eq!(fs::read(server.folder.join("ca.key")).unwrap(), key);

    fs::remove_dir_all(&server.folder).unwrap();
    restore_as_lost(server, &backup).notes("the CA is the backup's");
}

#[test]
fn a_backup_is_inside_the_servers_folder_by_where_its_path_leads() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    std::os::unix::fs::symlink(&server.folder, world.path("link")).unwrap();
    let by_link = server
        .command(&["backup"])
        .arg(world.path("link/new/backup"));
    by_link.run().refused(&["would be lost with it"]);
    server
        .command(&["backup", "../beside"])
        .in_folder(&server.folder)
        .run()
        .ok();
}
