//! `devvm attach` and `detach`, by a command, with a folder for the guest. /tests/vagrant and
//! /tests/lxd have the real tools.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::{Guest, Host, Output, World, files, in_parallel};

fn attach(host: &Host, name: &str, guest: &Guest, more: &[&str]) -> Output {
    let command = host.command(&["attach", "--name", name, "--root"]);
    let by_env = ["--", "env", "PASSWORD=hunter2"];
    command.arg(&guest.root).args(more).args(&by_env).run()
}

#[test]
fn a_machine_keeps_its_id_until_its_name_goes_to_a_new_one() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("it's a $(guest)");
    let first = attach(&host, "web", &guest, &[]).text();
    let again = attach(&host, "web", &guest, &["--json"]).json();
    assert_eq!(again["id"], first);

    let row = &host.vms()[&first];
    assert_eq!(row["presence"], "here");
    assert_eq!(row["name"], "web");
    assert_eq!(row["target"], "env PASSWORD=hunter2");
    assert_eq!(world.server.vms()[&first]["project"], "env");

    fs::remove_dir_all(&guest.root).unwrap();
    let second = attach(&host, "web", &guest, &[]).text();
    assert_ne!(second, first);
    assert_eq!(world.master.keys(), [second]);
}

#[test]
fn one_guest_cannot_have_two_names() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    let id = attach(&host, "web", &guest, &[]).text();
    attach(&host, "db", &guest, &[]).refused(&["enrolled already, as web", "--name web"]);
    assert_eq!(host.vm_ids(), [id]);
}

#[test]
fn a_name_is_not_taken_from_a_machine_that_still_answers() {
    let world = World::new();
    let host = world.developer();
    let id = attach(&host, "web", &world.guest("one"), &[]).text();
    let refusal = attach(&host, "web", &world.guest("two"), &[]);
    let refusal = refusal.refused(&["another machine has the name web (env)"]);
    assert!(!refusal.err.contains("hunter2"));
    assert_eq!(world.master.keys(), [id]);
}

#[test]
fn a_guest_that_may_be_anothers_is_taken_only_with_fresh() {
    let world = World::new();
    let guest = world.guest("guest");
    let first = attach(&world.laptop("one", "first"), "box", &guest, &[]).text();
    let colleague = world.laptop("two", "second");
    attach(&colleague, "box", &guest, &[]).refused(&["a colleague may have", "--fresh"]);
    assert_ne!(
        attach(&colleague, "box", &guest, &["--fresh"]).text(),
        first
    );

    let by_own_tool = world.guest("m1");
    by_own_tool.join(colleague.ticket("m1"));
    attach(&colleague, "db", &by_own_tool, &[]).refused(&["m1 or a copy", "--fresh"]);
}

#[test]
fn doctor_asks_the_guest_and_notices_that_it_is_another() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    attach(&host, "web", &guest, &[]).ok();
    host.run(&["doctor"]).ok();

    let other = guest.join(host.ticket("another machine"));
    let doctor = host.run(&["doctor", "--json"]);
    doctor.broken_at(
        "minion",
        &[&format!("its guest is now {other}"), "devvm attach"],
    );
}

#[test]
fn detach_takes_a_name_as_typed_and_works_without_the_server() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    let id = attach(&host, "web", &guest, &[]).text();
    let unknown = host.run(&["detach", "db"]);
    unknown.refused(&["no machine is attached as \"db\""]);

    world.server.stop();
    host.run(&["detach", " Web\r\n"]).ok();
    assert!(!guest.identity.exists());
    assert_eq!(world.master.keys(), [id]);

    world.server.start();
    assert!(host.vm_ids().is_empty());
    assert!(world.master.keys().is_empty());
}

#[test]
fn detach_leaves_a_guest_alone_that_is_another_machine_by_now() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    attach(&host, "web", &guest, &[]).ok();
    let other = guest.join(host.ticket("another machine"));

    host.run(&["detach", "web"]).ok();
    assert!(guest.identity.exists());
    assert_eq!(world.master.keys(), [other]);
}

#[test]
fn grains_and_environments_are_text_and_go_when_they_are_left_out() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    let options = ["--grain=v=1.10", "--grain=all[]=no", "--saltenv", " fix/7 "];
    attach(&host, "web", &guest, &options).ok();
    let choices = || files::read_json(&guest.identity)["enrolled"]["choices"].clone();
    let grains = json!({ "v": "1.10", "all": ["no"] });
    let expected = json!({ "grains": grains, "saltenv": "fix/7", "pillarenv": null });
    assert_eq!(choices(), expected);

    attach(&host, "web", &guest, &[]).ok();
    assert_eq!(choices()["grains"], json!({}));
    assert_eq!(choices()["saltenv"], json!(null));
}

#[test]
fn a_bad_option_or_command_names_its_cause_and_leaves_nothing() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    for (option, cause) in [
        ("--grain=role", "has no value"),
        ("--grain=id=x", "the minion's own"),
        ("--agent=nowhere", "nowhere is not a file"),
    ] {
        attach(&host, "web", &guest, &[option]).refused(&[cause]);
    }
    for (command, cause) in [
        ("false", "false failed"),
        ("true", "did not run its standard input"),
        ("no-such-program", "cannot run no-such-program"),
    ] {
        let attempt = host.run(&["attach", "--name", "web", "--", command]);
        attempt.refused(&[cause]);
    }
    assert!(!guest.root.exists());
    assert!(!host.state.join("machines").exists());
}

/// Puts a shell script in the place of the guest's agent.
fn fake_agent(guest: &Guest, script: &str) -> PathBuf {
    let path = guest.root.join("usr/local/bin/devvm-agent");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let version = format!("echo devvm-agent {}", env!("CARGO_PKG_VERSION"));
    let text = format!("#!/bin/sh\nif [ $1 = --version ]; then {version}; else {script}; fi\n");
    fs::write(&path, text).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn an_agent_that_cannot_say_whose_the_guest_is_gets_replaced() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    attach(&host, "web", &guest, &[]).ok();
    let agent = fake_agent(&guest, "exit 2");

    assert!(!host.run(&["detach", "web"]).ok().err.contains("warning"));
    assert!(!guest.identity.exists());
    assert!(!agent.exists());
}

#[test]
fn detach_takes_out_all_that_attach_brought() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    attach(&host, "web", &guest, &[]).ok();
    let said = host.run(&["detach", "web"]).ok().err;
    assert!(!said.contains("stays on the master"), "{said}");
    assert_eq!(files::beneath(&guest.root), Default::default());
    assert!(!guest.root.join("var/lib/devvm").exists());
}

#[test]
fn of_two_attaches_at_once_under_one_name_or_of_one_guest_one_is_refused() {
    for (names, guests) in [(["web", "web"], ["a", "b"]), (["web", "db"], ["a", "a"])] {
        let world = World::new();
        let host = world.developer();
        let mut done = in_parallel(2, |n| attach(&host, names[n], &world.guest(guests[n]), &[]));
        done.sort_by_key(|it| it.status);
        done.pop().unwrap().refused(&["cannot attach"]);
        assert_eq!(world.master.keys(), [done.pop().unwrap().text()]);
    }
}

#[test]
fn a_machine_that_does_not_answer_is_not_listed_as_here() {
    let world = World::new();
    let host = world.developer();
    let way_in = world.path("way-in");
    std::os::unix::fs::symlink("/usr/bin/env", &way_in).unwrap();
    let command = host.command(&["attach", "--name=web", "--root"]);
    let id = (command.arg(world.path("guest")).arg("--").arg(&way_in))
        .run()
        .text();
    assert_eq!(host.vms()[&id]["presence"], "here");

    fs::remove_file(&way_in).unwrap();
    assert_eq!(host.vms()[&id]["presence"], "cannot_tell");
    host.run(&["list"]).notes("it does not answer");
}

#[test]
fn a_failure_in_the_guest_is_told_in_the_guests_words() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    for (script, words) in [
        (
            "echo 'This account is not available.'; exit 1",
            &["This account is not available"][..],
        ),
        (
            "echo 'sudo: a password is required' >&2; exit 1",
            &["password is required", "use sudo"],
        ),
        (
            "echo Welcome to the jump host",
            &["Welcome to the jump host", "did not run"],
        ),
        (
            r#"[ "$0" = sh ] && exec sh; echo 'dd: No space left' >&2; exit 1"#,
            &["No space left"],
        ),
        (
            r#"[ "$0" = sh ] && exec sh; head -c9 | "$0" "$@""#,
            &["SHA-256"],
        ),
    ] {
        let attach = host.command(&["attach", "--name=web", "--root"]);
        let said = attach
            .arg(&guest.root)
            .args(&["--", "sh", "-c", script])
            .run();
        let said = said.refused(words).err;
        assert_eq!(said.contains("sudo"), script.contains("sudo"), "{said}");
    }
    assert!(world.master.keys().is_empty());
}

#[test]
fn an_agent_whose_answer_lacks_fields_is_refused_as_too_old() {
    let world = World::new();
    let guest = world.guest("guest");
    fake_agent(&guest, r#"echo '{"id": "linux-dev-vm-7a3f0c9e1b4d8a2c"}'"#);
    attach(&world.developer(), "web", &guest, &[]).refused(&["too old", "hint: upgrade"]);
}

#[test]
fn the_agents_error_keeps_its_cause_and_its_hint() {
    let world = World::new();
    let host = world.developer();
    let guest = world.guest("guest");
    attach(&host, "web", &guest, &[]).ok();
    fs::write(&guest.identity, "broken").unwrap();

    let own = guest.run(&["renew"]).refused(&["damaged", "hint: "]).err;
    let own = own.replacen("error: ", "  cause: ", 1);
    let relayed = attach(&host, "web", &guest, &[]).refused(&[]).err;
    assert_eq!(relayed, format!("error: cannot attach env\n{own}"));
}
