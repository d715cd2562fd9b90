//! The fleet by cause: in the commands, the filters, the page and the metrics.

use std::collections::BTreeMap;

use jiff::Timestamp;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::harness::sample::{enrolment, id_with_prefix, report, sorted, with};
use crate::harness::{Database, Output, Server, World, on_each_database, wait_until};
use crate::monitoring::{scrape, with_metrics};

const MARKUP: &str = r#"<b>"a\b",%_é"#;

fn ended_by(outcome: &str) -> Value {
    let mut report = report(&[]);
    report["highstate"]["outcome"] = outcome.into();
    report
}

/// Each cause's name, VMs, owners and their names, as in `nginx 3 2 alice,bob`.
fn lines(output: Output) -> Vec<String> {
    let line = |row: &Value| {
        let names: Vec<String> = serde_json::from_value(row["owner_names"].clone()).unwrap();
        let (name, names) = (row["name"].as_str().unwrap(), names.join(","));
        format!("{name} {} {} {names}", row["vms"], row["owners"])
    };
    output
        .rows()
        .iter()
        .map(|row| line(row).trim().to_owned())
        .collect()
}

fn causes(server: &Server) -> Vec<String> {
    lines(server.run(&["vm", "causes", "--json"]))
}

fn chosen(server: &Server, filter: &[&str]) -> Vec<String> {
    let output = server.command(&["vm", "list", "--ids"]).args(filter).run();
    sorted(output.text().lines())
}

#[test]
fn the_commands_the_page_and_the_metrics_count_alike() {
    on_each_database(|database| {
        let (world, port) = with_metrics(database);
        let server = &world.server;
        let [alice, bob, carol] = ["alice", "bob", "carol"].map(|it| world.laptop(it, it).token());
        let mut halted = report(&["nginx"]);
        halted["halted"] = true.into();
        let mut deaf = report(&[MARKUP, "nginx", "nginx"]);
        deaf["minion_connected"] = false.into();
        deaf["highstate"]["saltenv"] = "base,my_branch".into();
        let failing = [
            (&alice, report(&["nginx"])),
            (&alice, halted),
            (&bob, deaf),
            (&carol, report(&["nginx"])),
        ];
        let failing = failing.map(|(login, report)| server.enrol_reporting(login, &report));
        for login in [&carol, &alice, &alice] {
            server.enrol_reporting(login, &ended_by("pillar_failed"));
        }
        let mut own_states = report(&[]);
        own_states["own_states"] = true.into();
        server.enrol_reporting(&bob, &own_states);

        let with_markup = format!("{MARKUP} 1 1 bob");
        let wanted = [
            "nginx 4 3",
            "pillar_failed 3 2 alice,carol",
            "not_connected 1 1 bob",
            &with_markup,
        ];
        assert_eq!(causes(server), wanted);
        let table = server.run(&["vm", "causes"]).text();
        let lines = r"^CAUSE +VMS +SINCE +OWNERS\nstate nginx failed +4 +\d+\w +3\nthe pillar did not render +3 +\d+\w +alice, carol\n";
        assert!(Regex::new(lines).unwrap().is_match(&table), "{table}");

        let metrics = scrape(&port);
        let cookie = server.sign_in(&server.run(&["open"]).text());
        let html = server.page(&cookie, "/").body;
        assert!(!html.contains("<b>"));
        let row = Regex::new(r##"href="(/\?cause=[^"#]*)#vms">.*?"VMs">(\d+)<"##).unwrap();
        let rows: Vec<_> = row.captures_iter(&html).collect();
        let listed = server.run(&["vm", "causes", "--json"]).rows();
        assert_eq!((rows.len(), metrics["devvm_causes"]), (4, 4.0));
        for (row, cause) in rows.iter().zip(&listed) {
            let labels = format!("{{kind={},name={}}}", cause["kind"], cause["name"]);
            let vms = cause["vms"].as_f64().unwrap();
            assert_eq!(metrics[&format!("devvm_cause_vms{labels}")], vms);
            assert_eq!(
                cause["owners"].as_f64(),
                Some(metrics[&format!("devvm_cause_owners{labels}")])
            );
            assert_eq!(row[2], vms.to_string());
            let its_vms = server.page(&cookie, &row[1]).body;
            assert_eq!(its_vms.matches("<a class=\"id\"").count() as f64, vms);
        }

        let [first, halted, deaf, last] = &failing;
        assert_eq!(chosen(server, &["--failing", " nginx\r"]), sorted(&failing));
        assert_eq!(chosen(server, &["--failing", MARKUP]), [&**deaf]);
        assert_eq!(chosen(server, &["--health", "Not Connected"]), [&**deaf]);
        assert_eq!(chosen(server, &["--saltenv", "my_branch"]), [&**deaf]);
        assert_eq!(chosen(server, &["--saltenv", "base"]).len(), 8);
        assert_eq!(
            chosen(server, &["--failing", "nginx", "--health", "offline"]),
            [&**halted]
        );
        for [filter, part] in [
            ["--failing", "ngin"],
            ["--saltenv", "my_b"],
            ["--saltenv", "%"],
        ] {
            assert_eq!(chosen(server, &[filter, part]), [""; 0]);
        }
        let offline = server.run(&["vm", "list", "--health", "offline"]).text();
        assert!(offline.ends_with("states: nginx"), "{offline}");
        let wrong = server.run(&["vm", "list", "--health", "fine"]);
        assert!(wrong.status == 2 && wrong.err.contains("not_connected"));
        let found = server
            .page(&cookie, "/?q=NGIN&health=highstate_failed")
            .body;
        assert!(found.contains(first) && found.contains(last) && found.contains(">2 VMs<"));
    });
}

#[test]
fn a_developer_and_a_lead_see_only_the_causes_of_vms_that_they_may_see() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        let in_qa = with(enrolment(), "id", &id_with_prefix("qa-"));
        server
            .enrol(
                &server.add_group("qa"),
                &with(in_qa.clone(), "owner", "quinn"),
            )
            .ok();
        server
            .report(&in_qa, &report(&["nginx", "only-in-qa"]))
            .ok();
        server.set_in_group("leads = [{ person = \"lena\" }]");
        let [alice, bob, lead] = ["alice", "bob", "lena"].map(|it| world.laptop(it, it));
        server.enrol_reporting(&alice.token(), &report(&["nginx"]));
        server.enrol_reporting(&bob.token(), &report(&["nginx", "only-bobs"]));

        let of_group = ["nginx 2 2 alice,bob", "only-bobs 1 1 bob"];
        assert_eq!(lines(alice.run(&["causes", "--json"])), ["nginx 1 1 alice"]);
        assert_eq!(lines(lead.run(&["causes", "--json"])), of_group);
        let of = |group| server.run(&["vm", "causes", "--json", "--group", group]);
        assert_eq!(lines(of("linux-dev-vm")), of_group);
        assert_eq!(causes(server)[0], "nginx 3 3");
        of("typo").refused(&["typo"]);
        for (host, sees_bobs) in [(&alice, false), (&lead, true)] {
            let cookie = server.sign_in(&host.run(&["open"]).text());
            let html = server.page(&cookie, "/").body;
            assert_eq!(html.contains("bob"), sees_bobs);
            assert!(!html.contains("only-in-qa") && !html.contains("quinn"));
            for query in ["cause=state:only-in-qa", "q=only-in"] {
                let html = server.page(&cookie, &format!("/?{query}")).body;
                assert!(html.contains("No VM matches"));
            }
        }

        server.stop();
        let failed = lead
            .run(&["causes"])
            .refused(&["cannot show group linux-dev-vm"]);
        assert_eq!(failed.out, "");
    });
}

#[test]
fn a_cause_keeps_its_time_until_it_is_mended_and_is_in_the_vms_history() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, login, vm) = (&world.server, world.developer().token(), enrolment());
        let id = vm["id"].as_str().unwrap();
        let send = |failed: &[&str]| {
            server.enrol(&login, &vm).ok();
            let mut report = report(failed);
            report["highstate"]["at"] = json!(Timestamp::MAX);
            server.report(&vm, &report).ok();
        };
        let start = Timestamp::now();
        let hours = || {
            let hours = |row: &Value| {
                let since: Timestamp = row["since"].as_str().unwrap().parse().unwrap();
                (
                    row["name"].as_str().unwrap().to_owned(),
                    since.duration_since(start).as_hours(),
                )
            };
            json!(BTreeMap::from_iter(
                server
                    .run(&["vm", "causes", "--json"])
                    .rows()
                    .iter()
                    .map(hours)
            ))
        };
        send(&[]);
        send(&["nginx"]);
        server.restart_after("3h");
        assert_eq!(
            server.get("/v1/vms").bearer(&login).send().json()["vms"][0]["health"],
            "offline"
        );
        assert_eq!(hours(), json!({ "nginx": 0 }));
        send(&["nginx"]);
        send(&["redis", "nginx"]);
        assert_eq!(hours(), json!({ "nginx": 0, "redis": 3 }));
        send(&[]);
        assert_eq!(hours(), json!({}));
        send(&["nginx"]);
        assert_eq!(hours(), json!({ "nginx": 3 }));

        let history = server.run(&["vm", "show", id, "--json"]).json()["history"].clone();
        let history = history.as_array().unwrap().iter().rev();
        let failed = "health: highstate_failed";
        let what: Vec<_> = history.clone().map(|entry| &entry["what"]).collect();
        assert_eq!(what, ["joined", failed, failed, "health: ok", failed]);
        assert!(
            history.clone().nth(2).unwrap()["detail"]
                .as_str()
                .unwrap()
                .ends_with("redis, nginx")
        );
        let is_rejoin = |event: &&Value| event["action"] == "rejoin";
        assert_eq!(server.audit(&[]).iter().filter(is_rejoin).count(), 5);
    });
}

#[test]
fn the_counts_follow_whatever_happens_to_a_vm_even_without_a_server() {
    on_each_database(|database| {
        let (world, port) = with_metrics(database);
        let World { server, master, .. } = &world;
        let hosts = ["alice", "bob", "carol"].map(|it| world.laptop(it, it));
        let fail = |at: usize| server.enrol_reporting(&hosts[at].token(), &report(&["nginx"]));
        let ids = [0, 0, 1, 1, 2].map(fail);
        let check = |wanted: &[&str]| {
            assert_eq!(causes(server), wanted);
            let (listed, metrics) = (server.vms(), scrape(&port));
            for (name, count) in metrics
                .iter()
                .filter(|it| it.0.starts_with("devvm_vm_health"))
            {
                let has_it = |vm: &&Value| name.contains(&vm["health"].to_string());
                assert_eq!(
                    listed.values().filter(has_it).count() as f64,
                    *count,
                    "{name}"
                );
            }
        };
        check(&["nginx 5 3"]);
        let backup = world.path("backup");
        server.command(&["backup"]).arg(&backup).run().ok();

        server.run(&["vm", "remove", &ids[0]]).ok();
        check(&["nginx 4 3"]);
        master.delete_key(&ids[1]);
        server.wait_for_state(&ids[1], "lapsed");
        check(&["nginx 3 2 bob,carol", "key_lost 1 1 alice"]);
        server.run(&["vm", "restore", &ids[1]]).ok();
        check(&["nginx 4 3"]);

        server.stop();
        server.run(&["login", "revoke", &hosts[1].login_id()]).ok();
        let after_revoking = ["cut_off 2 1 bob", "nginx 2 2 alice,carol"];
        assert_eq!(causes(server), after_revoking);
        server.command(&["restore"]).arg(&backup).run().ok();
        server.start();
        check(&after_revoking);
        server
            .run(&["vm", "remove", "--failing", "nginx", "--yes"])
            .ok();
        check(&["cut_off 2 1 bob"]);
        server.run(&["person", "remove", "bob", "--yes"]).ok();
        check(&[]);
        for table in [
            "vm_causes",
            "cause_counts",
            "cause_owners",
            "health_counts",
            "health_histories",
        ] {
            assert_eq!(database.count(server, table), 0, "{table}");
        }
    });
}

#[test]
fn a_shorter_lease_takes_a_silent_vm_offline_in_the_counts_too() {
    let (world, port) = with_metrics(&Database::Sqlite);
    let server = &world.server;
    server.enrol_reporting(&server.key, &report(&[]));
    server.restart_after("90m");
    let offline = || scrape(&port)[r#"devvm_vm_health{group="linux-dev-vm",health="offline"}"#];
    assert_eq!(offline(), 0.0);
    server.change("lease = \"30d\"", "lease = \"2h\"");
    wait_until(|| offline() == 1.0);
}

#[test]
fn guests_that_invent_states_cannot_grow_a_table_the_page_or_the_metrics() {
    on_each_database(|database| {
        let (world, port) = with_metrics(database);
        let server = &world.server;
        server.change("vms_per_owner = 20", "vms_per_owner = 30");
        let invent = |vm: &Value| {
            let ids = [(); 8].map(|()| format!("{:x}", rand::random::<u64>()));
            let report = report(&ids.each_ref().map(String::as_str));
            server
                .report(vm, &with(report, "salt_version", &ids[0]))
                .ok();
        };
        let vms = [(); 22].map(|()| enrolment());
        for vm in &vms {
            server.enrol(&server.key, vm).ok();
            invent(vm);
        }
        let tables = [
            "vm_causes",
            "cause_counts",
            "cause_owners",
            "health_counts",
            "events",
        ];
        let sizes = || tables.map(|table| database.count(server, table));
        let before = sizes();
        assert_eq!(before[..4], [110, 220, 220, 22]);
        for _ in 0..2 {
            // The limit on reports starts anew.
            server.restart();
            (0..15).for_each(|_| invent(&vms[0]));
        }
        assert_eq!(sizes(), before);

        let shown = server.run(&["vm", "show", vms[0]["id"].as_str().unwrap(), "--json"]);
        assert_eq!(shown.json()["history"].as_array().unwrap().len(), 1 + 20);
        let metrics = scrape(&port);
        let series = metrics.keys().filter(|it| it.starts_with("devvm_cause_"));
        assert_eq!((series.count(), metrics["devvm_causes"]), (2 * 20, 110.0));
        let html = server
            .page(&server.sign_in(&server.run(&["open"]).text()), "/")
            .body;
        assert_eq!(html.matches("/?cause=").count(), 100);
        assert!(html.contains("The rarest 10 are left out"));
    });
}
