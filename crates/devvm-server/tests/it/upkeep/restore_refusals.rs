//! `restore` goes on only when it has read the registry, or has been told that there is none.

use std::fs;

use devvm_server::app::Registry;
use devvm_server::backup;
use devvm_server::clock::Clock;
use devvm_server::settings::Folder;

use super::restore::{back_up, restore, restore_as_lost};
use crate::harness::sample::{column, key_id};
use crate::harness::{Database, Server, World, files, on_each_database};

fn key_states(server: &Server) -> Vec<String> {
    let rows = server.run(&["key", "list", "--json"]).rows();
    (column(&rows, "state").into_iter().map(str::to_owned)).collect()
}

#[test]
fn a_registry_that_is_whole_and_merely_cannot_be_read_is_not_taken_for_lost() {
    on_each_database(|database| {
        let world = World::with_stopped_server(database);
        let server = &world.server;
        let backup = back_up(&world);
        server.run(&["key", "revoke", &key_id(&server.key)]).ok();
        database.migrate_as_a_newer_release(server);
        let before = database.contents(server);
        restore_as_lost(server, &backup).refused(&["a newer devvm-server", "nothing was changed"]);
        assert!(database.contents(server) == before);
        assert!(!server.folder.join("replaced").exists());
    });
}

#[test]
fn a_registry_on_a_disk_that_is_not_mounted_is_not_taken_for_lost() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let (server, backup) = (&world.server, back_up(&world));
    let (file, elsewhere) = (server.folder.join("devvm.db"), world.path("disk/devvm.db"));
    fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink(&elsewhere, &file).unwrap();
    restore_as_lost(server, &backup).refused(&["mount that disk"]);
    assert!(file.is_symlink());

    server.edit(
        "sqlite://devvm.db",
        &format!("sqlite://{}", elsewhere.display()),
    );
    restore_as_lost(server, &backup).refused(&["mount that disk"]);
    fs::create_dir(world.path("disk")).unwrap();
    restore_as_lost(server, &backup).notes("may come back");
}

#[test]
fn a_database_that_was_moved_says_so() {
    on_each_database(|database| {
        let Database::Postgres(url) = database else {
            return;
        };
        let world = World::with_stopped_server(&Database::Sqlite);
        let server = &world.server;
        let backup = back_up(&world);
        let never_moved = fs::read(server.folder.join("devvm.db")).unwrap();
        server.run(&["database", "move", "--to", url]).ok();
        server.run(&["key", "revoke", &key_id(&server.key)]).ok();

        let aside = world.path("server.toml");
        fs::rename(server.settings_path(), &aside).unwrap();
        restore_as_lost(server, &backup).refused(&["was moved to postgres://"]);
        fs::copy(backup.join("server.toml"), server.settings_path()).unwrap();
        server
            .run(&["serve"])
            .refused(&["was moved to postgres://"]);

        // An earlier release left the file as it was, and then the last server to run here tells.
        fs::copy(&aside, server.settings_path()).unwrap();
        server.start();
        server.stop();
        fs::write(server.folder.join("devvm.db"), never_moved).unwrap();
        fs::remove_file(server.settings_path()).unwrap();
        restore_as_lost(server, &backup).refused(&["last used the database postgres://"]);

        fs::copy(&aside, server.settings_path()).unwrap();
        restore(server, &backup).ok();
        assert_eq!(key_states(server), ["revoked"]);
    });
}

#[test]
fn a_restore_and_another_command_keep_each_other_out() {
    on_each_database(|database| {
        let world = World::with_stopped_server(database);
        let server = &world.server;
        let (folder, backup) = (Folder::new(server.folder.clone()), back_up(&world));
        let revoke = ["key", "revoke", &key_id(&server.key)];
        let runtime = tokio::runtime::Runtime::new().unwrap();
        runtime.block_on(async {
            let command = Registry::open(&folder, Clock::default()).await.unwrap();
            restore(server, &backup).refused(&["another devvm-server command"]);
            let move_it = ["database", "move", "--to", "sqlite://other.db"];
            server
                .run(&move_it)
                .refused(&["another devvm-server command"]);
            command.close().await;

            let ready = backup::prepare(&folder, Folder::new(backup)).await;
            let ready = ready.unwrap();
            server.run(&revoke).refused(&["being restored"]);
            if let Database::Postgres(_) = database {
                // As from another server's host, which the folder's lock does not reach.
                let other = Server::in_folder(world.path("other"));
                files::copy_folder(&server.folder, &other.folder);
                other.run(&revoke).ok();
                let refused = ready.carry_out().await.unwrap_err().to_string();
                assert!(refused.contains("has changed the registry"), "{refused}");
                assert_eq!(key_states(&other), ["revoked"]);
            }
        });
    });
}

#[test]
fn a_dry_run_says_what_would_happen_and_changes_nothing() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    let backup = back_up(&world);
    server.add_key(&[]);
    let before = Database::Sqlite.contents(server);
    let dry_run = server.command(&["restore", "--dry-run"]).arg(&backup);
    dry_run.run().notes("made since ends: 1 key");
    assert!(Database::Sqlite.contents(server) == before);
    assert_eq!(key_states(server), ["active", "active"]);
}
