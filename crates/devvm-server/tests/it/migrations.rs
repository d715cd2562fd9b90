//! What each migration must carry over, on a database that the release before it wrote.

use aws_lc_rs::digest::{SHA256, digest};
use data_encoding::HEXLOWER;
use serde_json::json;

use crate::formats::unpack;
use crate::harness::sample::{new_id, public_key, token};
use crate::harness::{Database, Host, Server, World, files, on_each_database, wait_until};

/// Each sentence that version 1 stored as a VM's cause, with the state and the code that it means.
const CAUSES: [(&str, &str, &str); 10] = [
    ("its lease of 30d ran out", "lapsed", "lease_ran_out"),
    (
        "banned: its key was rejected on the master",
        "lapsed",
        "banned",
    ),
    (
        "the master accepts another key under its id",
        "lapsed",
        "key_replaced",
    ),
    ("its key was deleted on the master", "lapsed", "key_deleted"),
    ("its machine was destroyed", "removed", "machine_destroyed"),
    (
        "its machine enrolled again, as vm-0123456789abcdef",
        "removed",
        "superseded",
    ),
    ("its owner removed it", "removed", "removed_by_owner"),
    ("the operator removed it", "removed", "removed_by_operator"),
    ("it left with `devvm-agent leave`", "removed", "left"),
    ("the hook unregistered it", "removed", "unregistered"),
];

/// A server whose database is still as version 1 left it.
fn version_1(database: &Database) -> (World, Server) {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = unpack(&files::in_repository("tests/formats/1"), &world, database);
    (world, server)
}

fn hex_digest(credential: &str) -> String {
    HEXLOWER.encode(digest(&SHA256, credential.as_bytes()).as_ref())
}

/// Adds a VM as version 1 would have. Returns its id and its token.
fn add_vm(database: &Database, server: &Server, state: &str, cause: &str) -> (String, String) {
    let id = new_id();
    let vm_token = token("vm");
    let sql = format!(
        "INSERT INTO vms (id, group_name, state, cause, public_key, token_digest, owner, created_at, seen_at)
         VALUES ('{id}', 'linux-dev-vm', '{state}', '{cause}', '{}', '{}', 'dev', 0, 0)",
        public_key(),
        hex_digest(&vm_token)
    );
    database.execute(server, &sql);
    (id, vm_token)
}

#[test]
fn each_cause_gets_its_code_and_keeps_its_sentence() {
    on_each_database(|database| {
        let (_world, server) = version_1(database);
        let ids = CAUSES.map(|(sentence, state, _)| add_vm(database, &server, state, sentence).0);

        let vms = server.all_vms();
        for (id, (sentence, state, code)) in ids.iter().zip(CAUSES) {
            assert_eq!(
                (&vms[id]["state"], &vms[id]["cause"]),
                (&json!(state), &json!(sentence))
            );
            let select = format!("SELECT cause_code FROM vms WHERE id = '{id}'");
            assert_eq!(database.text(&server, &select), code);
        }
    });
}

#[test]
fn a_ban_is_still_a_ban_and_only_an_unregistered_id_may_return() {
    on_each_database(|database| {
        let (world, server) = version_1(database);
        let add = |state, cause| add_vm(database, &server, state, cause);
        let (_, banned) = add("lapsed", "banned: its key was rejected on the master");
        let (unregistered, _) = add("removed", "the hook unregistered it");
        let (removed, _) = add("removed", "the operator removed it");
        server.start();

        let renewal = server.post("/v1/vm/renew").bearer(&banned).send();
        assert_eq!(
            renewal.field("hint"),
            "ask the master's operator to lift the ban"
        );
        let key = std::fs::read_to_string(world.path("old/service-key")).unwrap();
        let register = |id: &str| {
            world.master.put_key("minions_pre", id, &public_key());
            let body = json!({ "id": id, "key": key.trim(), "action": "register" });
            server.post("/hook/dev/service").json(&body).send().status
        };
        assert_eq!(register(&unregistered), 200);
        assert_eq!(register(&removed), 410);
        assert_eq!(world.master.keys(), [unregistered]);
    });
}

#[test]
fn a_page_session_shows_what_it_showed_before() {
    on_each_database(|database| {
        let (_world, server) = version_1(database);
        let (operators, developers) = (token("page"), token("page"));
        let login = "(SELECT id FROM logins WHERE key_id IS NOT NULL)";
        for (session, login) in [(&operators, "NULL"), (&developers, login)] {
            let row = format!(
                "'{}', 'session', {login}, 99999999999999",
                hex_digest(session)
            );
            database.execute(
                &server,
                &format!("INSERT INTO page_sessions VALUES ({row})"),
            );
        }
        server.start();

        let page = |session| {
            server
                .page(&format!("__Host-devvm={session}"), "/")
                .ok()
                .body
        };
        assert!(page(&operators).contains("Operator: all VMs"));
        assert!(page(&operators).contains("3 VMs"));
        assert!(!page(&developers).contains("Operator"));
        assert!(page(&developers).contains("2 VMs"));
    });
}

#[test]
fn a_key_that_was_off_the_master_needs_no_second_rotation_and_an_owed_one_still_does() {
    on_each_database(|database| {
        let (_world, server) = version_1(database);
        let ids = [0, 1].map(|owed| {
            let (id, _) = add_vm(database, &server, "lapsed", "its lease of 30d ran out");
            let row = format!("SELECT '{id}', name, {owed} FROM masters");
            database.execute(
                &server,
                &format!("INSERT INTO placements (vm_id, master, owed) {row}"),
            );
            id
        });
        for (id, removals) in ids.iter().zip([0, 1]) {
            server.run(&["vm", "remove", id]).ok();
            assert_eq!(
                database.count(&server, "masters WHERE removals + awaited > 0"),
                removals
            );
        }
    });
}

#[test]
fn the_logins_of_one_iam_user_or_identity_center_session_become_one_person() {
    let sts = "arn:aws:sts::111122223333:assumed-role";
    let callers = [
        ("arn:aws:iam::111122223333:user/team/alice".to_owned(), 2),
        (format!("{sts}/AWSReservedSSO_Dev_0123456789abcdef/bob"), 2),
        (format!("{sts}/instance-role/chosen-name"), 1),
    ];
    on_each_database(|database| {
        let (_world, server) = version_1(database);
        let listed = "\"arn:aws:iam::111122223333:user/alice\", \
                      \"arn:aws:iam::111122223333:role/AWSReservedSSO_Dev_*\", ";
        server.edit(
            "\naws_identities = [",
            &format!("\naws_identities = [{listed}"),
        );
        let log_in = |arn: &str| {
            let login = token("login");
            let digest = hex_digest(&login);
            let id = &digest[..12];
            let (vm, _) = add_vm(database, &server, "lapsed", "its lease of 30d ran out");
            let sql = format!(
                "INSERT INTO logins (id, digest, aws_arn, group_name, owner, created_at)
                 VALUES ('{id}', '{digest}', '{arn}', 'linux-dev-vm', '{arn}', 0);
                 UPDATE vms SET login_id = '{id}' WHERE id = '{vm}'"
            );
            database.execute(&server, &sql);
            login
        };
        let logins = callers
            .each_ref()
            .map(|(arn, _)| [log_in(arn), log_in(arn)]);
        server.start();

        for ((arn, count), logins) in callers.iter().zip(logins) {
            for login in logins {
                let answer = server.get("/v1/vms").bearer(&login).send().ok().json();
                assert_eq!(answer["vms"].as_array().unwrap().len(), *count, "{arn}");
            }
        }
    });
}

#[test]
fn the_vms_of_a_key_that_an_earlier_release_revoked_leave_the_master_at_the_first_start() {
    on_each_database(|database| {
        let (world, server) = version_1(database);
        let select = "SELECT id FROM vms WHERE machine_id IS NULL";
        let by_aws = database.text(&server, select);
        let all = "SELECT id || ' ' || public_key FROM vms WHERE machine_id IS NOT NULL LIMIT 1";
        let row = database.text(&server, all);
        let (revoked, key) = row.split_once(' ').unwrap();
        world.master.put_key("minions", revoked, key);
        database.execute(&server, "UPDATE service_keys SET revoked_at = 1");

        server.start();
        wait_until(|| world.master.keys().is_empty());
        let vms = server.vms();
        assert_eq!(vms[revoked]["health"], "cut_off");
        assert_ne!(vms[&by_aws]["health"], "cut_off");
    });
}

#[test]
fn a_stored_ok_becomes_what_its_report_is_evidence_for() {
    on_each_database(|database| {
        let world = World::with_stopped_server(&Database::Sqlite);
        let server = unpack(&files::in_repository("tests/formats/6"), &world, database);
        let now = jiff::Timestamp::now().as_millisecond();
        let sql = format!(
            "UPDATE vms SET seen_at = {now};
             UPDATE vms SET reported_health = 'minion_down' WHERE machine_id IS NULL"
        );
        database.execute(&server, &sql);

        let vms = server.vms();
        let named = |name| vms.values().find(|vm| vm["name"] == name).unwrap();
        assert_eq!(named(json!(null))["health"], "minion_down");
        assert_eq!(named(json!("kept"))["health"], "not_configured");
        let attached = named(json!("attached"));
        assert_eq!(attached["report"]["highstate"]["outcome"], "passed");
        assert_eq!(attached["health"], "unknown");
        let reason = attached["reason"].as_str().unwrap();
        assert!(
            reason.contains("whether its minion is connected"),
            "{reason}"
        );
    });
}

#[test]
fn stored_reports_and_events_are_counted_after_an_upgrade() {
    on_each_database(|database| {
        let world = World::with_stopped_server(&Database::Sqlite);
        let server = unpack(&files::in_repository("tests/formats/6"), &world, database);
        database.execute(
            &server,
            r#"UPDATE reports SET body = REPLACE(body, '"outcome":"passed"', '"outcome":"not_compiled"')"#,
        );
        let causes = server.run(&["vm", "causes", "--json"]).rows();
        let vms = server.vms();
        let attached = vms.values().find(|vm| vm["name"] == "attached").unwrap();
        let cause = causes
            .iter()
            .find(|it| it["name"] == "not_compiled")
            .unwrap();
        let at: jiff::Timestamp =
            serde_json::from_value(attached["report"]["highstate"]["at"].clone()).unwrap();
        assert_eq!(cause["vms"], 1);
        assert_eq!(cause["since"].as_str().unwrap()[..19], at.to_string()[..19]);
        let sum = |of: &str| database.text(&server, &format!("SELECT CAST({of} AS TEXT)"));
        assert_eq!(
            sum("(SELECT SUM(vms) FROM health_counts)"),
            vms.len().to_string()
        );
        assert_eq!(
            sum("(SELECT SUM(shift) FROM turnover)"),
            sum("(SELECT SUM(shift) FROM events)")
        );
    });
}

#[test]
fn an_old_sign_in_lasts_from_the_upgrade_and_takes_in_the_key_of_its_verified_name() {
    on_each_database(|database| {
        let world = World::with_stopped_server(&Database::Sqlite);
        let server = unpack(&files::in_repository("tests/formats/6"), &world, database);
        database.execute(
            &server,
            "UPDATE persons SET known_by = 'alice@example.com', name = 'alice@example.com' WHERE name = 'carol'",
        );
        server.edit("client_id", "emails_verified = true\nclient_id");
        let [by_key, by_sso] =
            ["personal-key", "sso"].map(|it| Host::new(world.path("old/people").join(it)));
        let status = |host: &Host| server.get("/v1/vms").bearer(&host.token()).send().status;

        // The sign-in is far older than 30 days.
        server.restart_after("2400h");
        wait_until(|| database.count(&server, "persons WHERE name = 'alice@example.com'") == 1);
        server.restart_after("719h");
        assert_eq!([&by_key, &by_sso].map(status), [200, 200]);
        server.restart_after("2h");
        assert_eq!([&by_key, &by_sso].map(status), [401, 401]);
    });
}
