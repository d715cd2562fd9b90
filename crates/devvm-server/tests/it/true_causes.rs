//! Faults on a host or at the server, each of which must be told as what it is.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::harness::sample::token;
use crate::harness::{Program, World, wait_until};

#[test]
fn a_home_that_cannot_be_written_is_no_outage_of_the_server() {
    let world = World::new();
    let host = world.developer();
    world.up(&host, "m1");
    // Root can write anywhere, but cannot remove a folder as it would a draft.
    let record = host.machine_records().remove(0);
    let draft = format!(".{}.tmp", record.file_name().unwrap().display());
    fs::create_dir(record.with_file_name(draft)).unwrap();

    let up = host.run(&["up", "--machine", "m1"]);
    assert_eq!((up.status, up.out.as_str()), (1, ""));
    assert!(
        up.err
            .contains(&format!("cannot write {}", record.display()))
    );
    assert!(!up.err.contains("without the server"), "{}", up.err);
}

#[test]
fn an_ended_login_is_replaced_while_others_at_its_address_keep_failing() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    server.delete("/v1/login").bearer(&host.token()).send().ok();
    let fail = || server.get("/v1/vms").bearer(&token("login")).send().status;
    let is_done = AtomicBool::new(false);
    assert!((0..1000).any(|_| fail() == 429));

    let up = host.command(&["up", "--machine", "m1"]);
    let up = std::thread::scope(|threads| {
        threads.spawn(|| (0..100_000).find(|_| fail() > 0 && is_done.load(SeqCst)));
        let up = up.env("DEVVM_SERVICE_KEY", &server.key).run();
        is_done.store(true, SeqCst);
        up
    });
    up.notes("Logged in");
}

#[test]
fn a_login_does_not_wait_for_a_standard_input_that_stays_open() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("host"));
    host.write_project(format!(
        "server = {:?}\nservice_key = {:?}",
        server.url, server.key
    ));
    let pipe = world.path("pipe");
    Program::other("mkfifo").arg(&pipe).run().ok();
    let open_for_ever = format!(r#"exec "$0" "$@" <>{}"#, pipe.display());
    let login = host.command_launched_by(&["sh", "-c", &open_for_ever], &["login", "--name=dev"]);
    login
        .run()
        .notes("using the one in devvm.toml")
        .notes("Logged in");
}

#[test]
fn a_key_that_lost_its_first_half_is_not_called_outdated() {
    let world = World::new();
    let server = &world.server;
    let half = &server.key[server.key.len() / 2..];
    let login = world
        .host("host")
        .command(&["login", "--server", &server.url]);
    let said = login
        .args(&["--name=dev", "--pin", &server.pin()])
        .stdin(half)
        .run();
    said.refused(&["does not start with devvm_key_", "copy the whole key"]);
}

#[test]
fn a_project_whose_path_is_not_utf_8_is_named() {
    let world = World::new();
    let host = world.developer();
    let folder = host.folder.join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&folder).unwrap();
    let up = host
        .command(&["up", "--machine=m1", "--project"])
        .arg(&folder);
    up.run().refused(&[r"caf\xE9", "not valid UTF-8"]);
    assert!(!host.state.join("machines").exists());
}

#[test]
fn a_removal_that_the_master_has_yet_to_follow_says_that_it_stands() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let ids = ["m1", "m2"].map(|machine| world.up(&host, machine));
    let keys = world.master.pki_dir.join("minions");
    let aside = world.path("aside");
    fs::rename(&keys, &aside).unwrap();
    fs::write(&keys, "").unwrap();

    for (said, outcome) in [
        (
            server.run(&["vm", "remove", &ids[0]]),
            format!("Removed {}", ids[0]),
        ),
        (
            host.run(&["destroy", &ids[1]]),
            "removed for good".to_owned(),
        ),
    ] {
        let said = said.refused(&[&outcome, "finishes this by itself"]).err;
        assert!(!said.contains("try again"), "{said}");
    }
    fs::remove_file(&keys).unwrap();
    fs::rename(&aside, &keys).unwrap();
    wait_until(|| world.master.keys().is_empty());
}

#[test]
fn in_a_project_another_projects_fault_is_only_a_warning() {
    let world = World::new();
    let host = world.developer();
    let [(broken, lapsed), (well, _)] = ["broken", "well"].map(|name| {
        let folder = host.folder.join(name);
        fs::create_dir(&folder).unwrap();
        let ticket = host.ticket_with(name, &["--project", folder.to_str().unwrap()]);
        (folder, world.guest(name).join(ticket))
    });
    world.master.delete_key(&lapsed);
    world.server.wait_for_state(&lapsed, "lapsed");

    let doctor = |folder| host.command(&["doctor", "--json"]).in_folder(folder).run();
    doctor(&broken).broken_at("record", &[&lapsed]);
    let said = doctor(&well).text();
    assert!(said.contains(&format!("{lapsed} is lapsed")) && said.contains("master_ports"));
}
