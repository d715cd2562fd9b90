//! What no credential can reach: other groups, other people's VMs, and keys that are not ours.

use std::fs;

use serde_json::json;

use crate::harness::sample::{
    another_public_key, enrolment, id_with_prefix, new_id, public_key, sorted, token, with,
};
use crate::harness::{Database, World, files, on_each_database};

#[test]
fn one_groups_key_can_neither_enrol_nor_remove_another_groups_vm() {
    let world = World::new();
    let (server, guest) = (&world.server, world.guest("guest"));
    let qa_vm = guest
        .join_with_key(server, &server.add_group("linux-qa-vm"))
        .text();
    assert!(qa_vm.starts_with("linux-qa-vm-"));
    let login = server.log_in(&server.key);
    world.master.unchanged_by(|| {
        let others = ["linux-qa-vm-", "linux-dev-vm-a", "prod-db-"].map(id_with_prefix);
        for vm in others.iter().chain([&qa_vm]) {
            let answer = server.enrol(&server.key, &with(enrolment(), "id", vm));
            answer.problem(403, "id_outside_group", &[vm]);
        }
        let remove = || server.delete(&format!("/v1/vms/{qa_vm}"));
        remove()
            .bearer(&login)
            .send()
            .problem(403, "not_your_vm", &[]);
        remove()
            .bearer(&server.key)
            .send()
            .problem(401, "bad_credential", &[]);
        guest
            .join_with_key(server, &server.key)
            .refused(&["already enrolled"]);
    });
}

#[test]
fn a_machine_token_does_not_carry_a_vm_into_another_group() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let vm = world.guest("guest").join(host.ticket("m1"));
    let machine = files::read_json(&host.machine_records()[0])["token"].take();
    let qa = server.log_in(&server.add_group("linux-qa-vm"));

    let claim = json!({ "machine_tokens": [machine] });
    server
        .post("/v1/machines/claim")
        .bearer(&qa)
        .json(&claim)
        .send()
        .ok();
    assert_eq!(
        server.get("/v1/vms").bearer(&qa).send().json(),
        json!({ "vms": [] })
    );
    let ticket = server
        .post("/v1/tickets")
        .bearer(&qa)
        .json(&json!({ "machine_token": machine }));
    ticket.send().problem(403, "wrong_group", &[]);
    assert_eq!(host.vm_ids(), [vm]);
}

#[test]
fn an_id_never_reaches_salt_as_a_pattern_or_a_path() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let vm = world.guest("guest").join(host.ticket("m1"));
    world.master.put_key("minions", "prod-db", &public_key());
    let login = server.log_in(&server.key);
    let strays = [
        ("linux-dev-vm-*".to_owned(), "*"),
        (format!("{vm},prod-db"), ","),
        (format!("../{vm}"), "."),
        (format!("{vm}/x"), "/"),
        (format!("{vm}\n"), "\\n"),
        (format!("{vm} "), " "),
        (vm.to_uppercase(), "L"),
        (format!("{}[0-f]", &vm[..vm.len() - 1]), "["),
    ];
    world.master.unchanged_by(|| {
        for (text, stray) in strays {
            let answer = server.enrol(&server.key, &with(enrolment(), "id", &text));
            answer.problem(422, "invalid_id", &[&format!("holds '{stray}'")]);
            let escaped: String = text.bytes().map(|byte| format!("%{byte:02x}")).collect();
            let answer = server
                .delete(&format!("/v1/vms/{escaped}"))
                .bearer(&login)
                .send();
            answer.problem(422, "invalid_id", &[]);
        }
        host.run(&["destroy", "linux-dev-vm-*"])
            .refused(&["holds '*'"]);
    });
}

#[test]
fn an_id_that_another_key_holds_on_the_master_is_refused() {
    let World { server, master, .. } = &World::new();
    for folder in ["minions", "minions_pre"] {
        let id = new_id();
        master.put_key(folder, &id, &another_public_key());
        master.unchanged_by(|| {
            server
                .enrol(&server.key, &with(enrolment(), "id", &id))
                .problem(409, "id_taken", &[]);
        });
    }
    assert!(server.all_vms().is_empty());
}

#[test]
fn an_enrolled_id_needs_both_its_key_and_its_token() {
    let World { server, master, .. } = &World::new();
    let first = enrolment();
    server.enrol(&server.key, &first).ok();
    master.unchanged_by(|| {
        for (field, other) in [
            ("public_key", another_public_key()),
            ("vm_token", token("vm")),
            ("id", new_id()),
        ] {
            let answer = server.enrol(&server.key, &with(first.clone(), field, &other));
            answer.problem(409, "id_taken", &[]);
        }
        server.enrol(&server.key, &first).ok();
    });
}

#[test]
fn someone_elses_vm_stays_theirs_whatever_name_is_typed() {
    let world = World::new();
    let (host, namesake) = (world.developer(), world.host("namesake"));
    let vm = world.guest("guest").join(host.ticket("m1"));
    namesake.log_in(&world.server);
    world.master.unchanged_by(|| {
        assert!(namesake.vms().is_empty());
        namesake
            .run(&["destroy", &vm])
            .refused(&["someone else's VM"]);
        namesake.ticket("m1");
        namesake.destroy("m1");
    });
    host.run(&["destroy", &format!(" {}\r\n", vm.to_uppercase())])
        .ok();
    assert!(world.master.keys().is_empty());
}

#[test]
fn a_removal_leaves_a_key_that_is_not_the_recorded_one() {
    let world = World::new();
    let host = world.developer();
    let vm = world.guest("guest").join(host.ticket("m1"));
    world.master.put_key("minions", &vm, &public_key());
    world.master.unchanged_by(|| {
        host.destroy("m1");
    });
}

#[test]
fn an_old_database_deletes_nothing_and_takes_back_only_a_keys_holder() {
    let world = World::new();
    let (server, guest) = (&world.server, world.guest("guest"));
    let old = world.path("old.db");
    Database::Sqlite.execute(server, &format!("VACUUM INTO '{}'", old.display()));
    let vm = guest.join_with_key(server, &server.key).text();
    server.stop();
    for name in ["devvm.db-wal", "devvm.db-shm"] {
        devvm_local::file::remove(&server.folder.join(name)).unwrap();
    }
    fs::rename(old, server.folder.join("devvm.db")).unwrap();

    world.master.unchanged_by(|| {
        server.start();
        let copied = with(
            with(enrolment(), "id", &vm),
            "public_key",
            &guest.public_key(),
        );
        server
            .enrol(&server.key, &copied)
            .problem(409, "id_taken", &[]);
        assert_eq!(guest.join_with_key(server, &server.key).text(), vm);
    });
    assert_eq!(sorted(server.vms().into_keys()), [vm]);
}

#[test]
fn success_means_that_the_master_accepts_the_key_now() {
    let world = World::new();
    let (master, host, guest) = (&world.master, world.developer(), world.guest("guest"));
    let vm = guest.join(host.ticket("m1"));
    fs::rename(
        master.key_path(&vm),
        master.pki_dir.join("minions_pre").join(&vm),
    )
    .unwrap();
    assert_eq!(guest.join(host.ticket("m1")), vm);
    assert_eq!(
        master.key_files(),
        [(format!("minions/{vm}"), guest.public_key())].into()
    );
}

#[test]
fn users_text_stays_text() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.host("host"));
        let name = "'; DROP TABLE vms; -- {{ 7*7 }} $(id) <b> \"\u{202e}";
        host.log_in_with(server, &server.key, name);
        fs::create_dir(host.folder.join(name)).unwrap();
        let project = host.folder.join(name).canonicalize().unwrap();
        let project = project.to_str().unwrap();
        let ticket = host.ticket_with(
            &format!("../{name}\n"),
            &["--project", project, "--name", name],
        );
        let vm = world.guest("guest").join(ticket);

        for listed in [&host.vms()[&vm], &server.vms()[&vm]] {
            assert_eq!(
                [&listed["owner"], &listed["name"], &listed["project"]],
                [name, name, project]
            );
        }
        for table in [
            host.run(&["list"]),
            server.run(&["vm", "list"]),
            host.run(&["whoami"]),
        ] {
            let table = table.text();
            assert!(
                table.contains(&name.replace('\u{202e}', "\\u{202e}")),
                "{table}"
            );
            assert!(!table.contains('\u{202e}'));
        }

        for owner in ["a\x1b[2J", "a\nWARN forged", &"x".repeat(257)] {
            let log_in = server
                .post("/v1/logins")
                .bearer(&server.key)
                .json(&json!({ "owner": owner }));
            log_in.send().problem(422, "invalid_request", &[]);
        }
        server.enrol(&server.key, &with(enrolment(), "id", "a\nforged"));
        assert!(!server.log().contains("\nforged"));
    });
}
