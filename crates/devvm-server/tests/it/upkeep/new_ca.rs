//! A CA that is replaced.

use std::fs;
use std::net::TcpStream;
use std::path::Path;

use devvm_protocol::ServiceKey;
use rustls::ClientConnection;
use serde_json::{Value, json};

use crate::harness::certificate::client_trusting;
use crate::harness::provider::with_provider;
use crate::harness::sample::{column, enrolment, key_id};
use crate::harness::{Database, Port, Program, Server, World, files, on_each_database, wait_until};

fn status(server: &Server) -> Value {
    server.run(&["ca", "status", "--json"]).json()
}

/// The ids of the "logins" or "vms" that have yet to learn the pin.
fn behind(server: &Server, kind: &str) -> Vec<String> {
    let status = status(server);
    let ids = column(status[kind].as_array().unwrap(), "id");
    ids.into_iter().map(str::to_owned).collect()
}

fn pin_of(key: &str) -> String {
    key.parse::<ServiceKey>()
        .unwrap()
        .pin()
        .unwrap()
        .to_string()
}

fn step(server: &Server, name: &str) {
    let done = server.run(&["ca", name]).ok();
    assert!(!done.err.contains("warning"), "{}", done.err);
}

#[test]
fn every_vm_keeps_its_id_and_nobody_who_has_called_needs_a_new_key() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        let [running, halted] = ["running", "halted"].map(|name| world.up(&host, name));
        let old_key = fs::read_to_string(server.folder.join("ca.key")).unwrap();

        step(server, "prepare");
        assert_eq!(behind(server, "logins"), [host.login_id()]);
        assert_eq!(behind(server, "vms"), [running.as_str(), &halted]);
        world.guest("running").run(&["renew"]).ok();
        host.run(&["list"]).ok();
        assert_eq!(behind(server, "logins"), [""; 0]);
        assert_eq!(behind(server, "vms"), [halted.as_str()]);
        assert_eq!(pin_of(&server.add_key(&[])), server.pin());

        step(server, "switch");
        let new_key = server.add_key(&[]);
        assert_eq!(pin_of(&new_key), status(server)["next_pin"]);
        let old_keys = status(server)["keys"].to_string();
        assert!(old_keys.contains(&key_id(&server.key)) && !old_keys.contains(&key_id(&new_key)));
        for (name, key) in [("early", &server.key), ("late", &new_key)] {
            world.host(name).log_in_with(server, key, name);
        }

        // It has only just been seen, so it may well be running.
        assert!(server.run(&["ca", "finish"]).err.contains("--yes"));
        database.execute(
            server,
            &format!("UPDATE vms SET seen_at = 0 WHERE id = '{halted}'"),
        );
        step(server, "finish");
        let keys = server.run(&["key", "list", "--json"]).rows();
        assert_eq!(column(&keys, "state"), ["retired", "retired", "active"]);
        assert_eq!(status(server)["server_id"], server.pin());
        world.guest("running").run(&["renew"]).ok();
        let cut_off = world.guest("halted").run(&["renew"]);
        cut_off.refused(&["CA was replaced", "vagrant provision"]);
        assert_eq!(world.up(&host, "halted"), halted);
        world.guest("halted").run(&["renew"]).ok();
        for name in ["early", "late"] {
            world.host(name).run(&["list"]).ok();
        }
        assert_eq!(master.keys().len(), 2);
        host.run(&["logout"]).ok();
        host.destroy("running");
        assert_eq!(master.keys(), [halted]);
        assert_eq!(
            database.count(server, "authority WHERE handover IS NULL"),
            1
        );

        // The server runs in this process, and closing SQLite's files here would drop its locks.
        server.stop();
        assert!(!files::text_beneath(&server.folder).contains(&old_key));
    });
}

#[test]
fn afterwards_the_old_cas_key_fools_nobody_who_has_called() {
    let world = World::new();
    let server = &world.server;
    let host = world.developer();
    world.up(&host, "m1");
    let stolen = Server::in_folder(world.path("stolen"));
    server.command(&["backup"]).arg(&stolen.folder).run().ok();
    for name in ["prepare", "switch", "finish"] {
        step(server, name);
        host.run(&["list"]).ok();
        world.guest("m1").run(&["renew"]).ok();
    }

    server.stop();
    stolen.start();
    let words = ["another certificate than the pinned one"];
    world.guest("m1").run(&["renew"]).refused(&words);
    host.run(&["open"]).refused(&words);
    assert!(!stolen.log().contains("/v1/"));
}

#[test]
fn finishing_asks_before_it_cuts_someone_off_and_a_new_key_gives_them_their_vms_back() {
    let world = World::new();
    let server = &world.server;
    let away = world.developer();
    let vm = world.up(&away, "m1");
    let direct = world.guest("direct");
    let joined = direct.join_with_key(server, &server.key).text();
    server
        .run(&["ca", "switch"])
        .refused(&["no next CA", "ca prepare"]);

    // Twice, so that the server's id is handed on by a CA that has only inherited it.
    for _ in 0..2 {
        step(server, "prepare");
        server.run(&["ca", "finish"]).refused(&["ca switch"]);
        step(server, "switch");
        let asked = server.run(&["ca", "finish"]);
        assert!(asked.status == 1 && asked.err.contains("--yes") && asked.out.contains(&joined));
        server.run(&["ca", "finish", "--dry-run"]).ok();
        assert_eq!(status(server)["stage"], "switched");
        server.run(&["ca", "finish", "--yes"]).ok();
    }

    let with_old_key = away.command(&["login"]).stdin(&server.key).run();
    with_old_key.refused(&["CA was replaced"]);
    let key = server.add_key(&[]);
    away.log_in_with(server, &key, "dev");
    assert_eq!(world.up(&away, "m1"), vm);
    assert_eq!(direct.join_with_key(server, &key).text(), joined);
}

#[test]
fn each_step_before_the_last_can_be_repeated_and_taken_back() {
    let world = World::new();
    let server = &world.server;
    let host = world.developer();
    world.up(&host, "m1");
    let mut pins = Vec::new();
    for (name, stage) in [
        ("prepare", "prepared"),
        ("prepare", "prepared"),
        ("switch", "switched"),
        ("switch", "switched"),
        ("undo", "prepared"),
        ("undo", "settled"),
    ] {
        if stage == "settled" {
            assert!(server.run(&["ca", name]).err.contains("which has signed"));
            server.run(&["ca", name, "--yes"]).ok();
        } else {
            step(server, name);
        }
        assert_eq!(status(server)["stage"], stage);
        pins.extend(status(server)["next_pin"].as_str().map(str::to_owned));
        world.guest("m1").run(&["renew"]).ok();
        host.run(&["list"]).ok();
        server.run(&["doctor"]).ok();
    }
    pins.dedup();
    assert_eq!(pins.len(), 1);
    assert_eq!(status(server)["pin"], server.pin());
    assert!(!server.folder.join("next-ca.key").exists());
    assert!(!files::text_beneath(&host.state).contains(&pins[0]));
    server
        .run(&["ca", "undo"])
        .refused(&["no CA is being replaced"]);

    step(server, "prepare");
    assert_eq!(behind(server, "logins").len(), 1);
}

#[test]
fn either_pin_in_devvm_toml_goes_with_either_key_until_the_end() {
    let world = World::new();
    let server = &world.server;
    step(server, "prepare");
    step(server, "switch");
    let new_key = server.add_key(&[]);
    for (key, pin) in [(&server.key, pin_of(&new_key)), (&new_key, server.pin())] {
        let host = world.host(&pin);
        host.write_project(format!("pin = \"{pin}\"\n"));
        host.log_in_with(server, key, "dev");
    }
}

#[test]
fn a_client_that_says_nothing_of_its_pins_is_shown_as_behind() {
    let World { server, .. } = &World::new();
    let login = server.log_in(&server.key);
    server.enrol(&login, &enrolment()).ok();
    step(server, "prepare");
    server.get("/v1/vms").bearer(&login).send().ok();
    for kind in ["logins", "vms"] {
        assert_eq!(status(server)[kind][0]["readiness"], "behind");
    }
    assert!(
        server
            .run(&["ca", "status"])
            .text()
            .contains("1 login and 1 VM still need the old CA")
    );
}

#[test]
fn a_second_server_follows_whether_it_runs_or_was_stopped_throughout() {
    on_each_database(|database| {
        let Database::Postgres(_) = database else {
            return;
        };
        let world = World::on(database);
        let first = &world.server;
        let (second, _master) = world.second_server();
        let host = world.developer();
        let vm = world.up(&host, "m1");
        let is_handed_over = || database.count(first, "authority WHERE handover IS NULL") == 1;
        let ca = |server: &Server| fs::read(server.folder.join("ca.key")).unwrap();

        step(first, "prepare");
        assert!(is_handed_over());
        host.run(&["list"]).ok();
        world.guest("m1").run(&["renew"]).ok();
        step(&second, "switch");
        step(first, "finish");
        assert_eq!(ca(first), ca(&second));

        second.stop();
        step(first, "prepare");
        assert_eq!(status(first)["masters"], json!(["second"]));
        host.run(&["list"]).ok();
        world.guest("m1").run(&["renew"]).ok();
        step(first, "switch");
        step(first, "finish");
        assert!(!is_handed_over());
        second.start();
        assert!(is_handed_over() && ca(first) == ca(&second));

        // Nobody has told the clients of the second server, but the first one.
        first.stop();
        world.guest("m1").run(&["renew"]).ok();
        assert_eq!(world.up(&host, "m1"), vm);
    });
}

#[test]
fn people_stay_signed_in() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let server = &world.server;
            provider.serve(server, "recheck_every = \"1s\"");
            let laptop = world.host("laptop");
            laptop.sign_in(server, provider, "alice").ok();
            let wait_for_refreshes = || {
                let so_far = provider.seen("refreshes").len();
                wait_until(|| provider.seen("refreshes").len() >= so_far + 2);
            };
            step(server, "prepare");
            laptop.run(&["list"]).ok();
            // So that the token is still under the old CA's key at the end.
            server.stop();
            step(server, "switch");
            step(server, "finish");
            server.start();
            wait_for_refreshes();
            world.up(&laptop, "m1");
        });
    });
}

#[test]
fn a_browser_that_trusts_the_limited_certificate_trusts_no_other_name() {
    let world = World::new();
    let server = &world.server;
    let limited = world.path("for-browsers.pem");
    fs::write(&limited, server.run(&["ca", "for-browsers"]).text()).unwrap();
    let handshake = |trusted: &Path, port: &Port, name: &'static str| {
        let config = client_trusting(&[trusted]).into();
        let mut session = ClientConnection::new(config, name.try_into().unwrap()).unwrap();
        session
            .complete_io(&mut TcpStream::connect(port.address).unwrap())
            .map(drop)
    };
    for name in ["prepare", "switch", "undo"] {
        handshake(&limited, &server.port, "127.0.0.1").unwrap();
        step(server, name);
    }

    server.run(&["ca", "undo", "--yes"]).ok();

    // Whoever has ca.key can do the same.
    server.change(
        "\nlisten",
        "\nother_urls = [\"https://bank.example\"]\nlisten",
    );
    handshake(&server.folder.join("ca.pem"), &server.port, "bank.example").unwrap();
    let refused = handshake(&limited, &server.port, "bank.example").unwrap_err();
    assert!(refused.to_string().contains("NameConstraint"), "{refused}");
}

#[test]
fn a_strict_umask_does_not_hide_a_commands_lock_from_the_server() {
    let World { server, .. } = &World::with_stopped_server(&Database::Sqlite);
    let strictly = ["sh", "-c", "umask 077; exec \"$@\"", "sh"];
    let prepare = Program::launched_by(&strictly, "devvm-server").args(&["ca", "prepare", "--dir"]);
    prepare.arg(&server.folder).run().ok();
    assert_eq!(files::mode(&server.folder.join("locks/ca")), 0o644);
}
