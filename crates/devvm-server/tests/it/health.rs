//! Each health, and where people see it. /tests/test_highstates.py has real Salt make the reports.

use jiff::{Timestamp, ToSpan};
use serde_json::json;

use crate::harness::sample::{column, enrolment, key_id, report, sorted};
use crate::harness::{Database, World, on_each_database, wait_for, wait_until};
use crate::monitoring::{scrape, with_metrics};

#[test]
fn each_health_is_listed_counted_and_explained() {
    on_each_database(|database| {
        let (world, port) = with_metrics(database);
        let World { server, master, .. } = &world;
        let host = world.developer();
        let login = host.token();

        let ok = server.enrol_reporting(&login, &report(&[]));
        let failed = server.enrol_reporting(&login, &report(&["nginx"]));
        let mut stopped = report(&["nginx"]);
        stopped["minion_running"] = false.into();
        let down = server.enrol_reporting(&login, &stopped);
        let lost = server.enrol_reporting(&login, &stopped);
        let changed = |field: &str, value| {
            let mut report = report(&[]);
            report[field] = value;
            server.enrol_reporting(&login, &report)
        };
        let deaf = changed("minion_connected", json!(false));
        let bare = changed("highstate", json!(null));
        let halted = changed("halted", json!(true));
        let other_key = server.add_key(&[]);
        let cut_off = server.enrol_reporting(&server.log_in(&other_key), &report(&[]));
        let silent = enrolment();
        server.enrol(&login, &silent).ok();
        let unknown = silent["id"].as_str().unwrap().to_owned();
        master.delete_key(&lost);
        server.wait_for_state(&lost, "lapsed");
        server.run(&["key", "revoke", &key_id(&other_key)]).ok();

        let (listed, metrics) = (server.vms(), scrape(&port));
        let cookie = server.sign_in(&server.run(&["open"]).text());
        for (id, health, why, step) in [
            (&ok, "ok", "", ""),
            (
                &failed,
                "highstate_failed",
                "1 of 10 states: nginx",
                "state.apply",
            ),
            (&down, "minion_down", "not running", "journalctl"),
            (
                &deaf,
                "not_connected",
                "not connected",
                "devvm-agent status",
            ),
            (&bare, "not_configured", "no highstate", "state.apply"),
            (&halted, "offline", "it is halted", ""),
            (&lost, "key_lost", "deleted on the master", "vm restore"),
            (&cut_off, "cut_off", "was revoked", "`devvm login`"),
            (&unknown, "unknown", "sent no report", "to have it report"),
        ] {
            let vm = &listed[id];
            assert_eq!(vm["health"], health);
            assert!(
                vm["reason"].as_str().unwrap_or_default().contains(why),
                "{vm}"
            );
            assert!(
                vm["next_step"].as_str().unwrap_or_default().contains(step),
                "{vm}"
            );
            let name = format!(r#"devvm_vm_health{{group="linux-dev-vm",health="{health}"}}"#);
            assert_eq!(metrics[&name], 1.0);
            let html = server
                .page(&cookie, &format!("/?health={health}"))
                .ok()
                .body;
            let (_, table) = html.split_once("id=\"vms\"").unwrap();
            let shown: Vec<_> = listed.keys().filter(|it| table.contains(*it)).collect();
            assert_eq!(shown, [id]);
        }

        let unwell = server.run(&["vm", "list", "--unwell", "--json"]).rows();
        assert_eq!(
            sorted(column(&unwell, "id")),
            sorted([&failed, &down, &deaf, &bare, &lost, &cut_off])
        );
        let doctor = server.run(&["doctor"]).text();
        let warning = doctor
            .lines()
            .find(|line| line.starts_with("warning VMs"))
            .unwrap();
        assert!(
            warning
                .contains("1 not_connected, 1 highstate_failed, 1 not_configured, 1 ok, 1 offline"),
            "{doctor}"
        );

        let own = host.vms();
        assert_eq!(own[&failed]["report"]["salt_version"], "3007.1");
        assert_eq!(own[&down]["health"], "minion_down");
        host.run(&["list"]).notes(&format!(
            "{failed}: its last highstate failed in 1 of 10 states: nginx. \
             What to do: to see why, run `sudo salt-call state.apply` in the VM."
        ));
    });
}

#[test]
fn an_operator_finds_a_vm_by_its_owners_name_and_reads_why() {
    let world = World::new();
    let server = &world.server;
    let alice = world.laptop("laptop", "Alice");
    let id = server.enrol_reporting(&alice.token(), &report(&["install-nginx"]));
    server.enrol_reporting(&server.key, &report(&["another"]));

    let list = server.run(&["vm", "list", "--owner", "alice"]).text();
    assert!(
        list.contains(&id) && list.contains("states: install-nginx"),
        "{list}"
    );
    assert!(!list.contains("another"));
    for (shown, step) in [
        (
            server.run(&["vm", "show", &id.to_uppercase()]),
            format!("salt {id} state.apply"),
        ),
        (
            alice.run(&["show", &id]),
            "sudo salt-call state.apply".to_owned(),
        ),
    ] {
        let text = shown.text();
        for words in [
            &step,
            "highstate_failed",
            "3007.1",
            "Debian",
            "joined                    Alice",
        ] {
            assert!(text.contains(words), "no {words:?} in {text}");
        }
    }
    let whole = alice.run(&["show", &id, "--json"]).json();
    assert_eq!(whole["key"], "accepted");
    assert_eq!(
        column(whole["history"].as_array().unwrap(), "action"),
        ["health", "enrol"]
    );
}

#[test]
fn keys_that_a_master_lost_at_once_show_until_they_are_restored() {
    let world = World::on(&Database::Sqlite);
    let World { server, master, .. } = &world;
    let host = world.developer();
    let ids = [(); 5].map(|()| server.enrol_reporting(&host.token(), &report(&[])));
    server.stop();
    ids.iter().for_each(|id| master.delete_key(id));
    server.start();

    let healths = || sorted(column(&host.run(&["list", "--json"]).rows(), "health"));
    wait_until(|| healths() == ["key_lost"; 5]);
    assert_eq!(host.vms()[&ids[0]]["state"], json!("active"));
    let cookie = server.sign_in(&host.run(&["open"]).text());
    assert!(
        server
            .page(&cookie, "/")
            .body
            .contains("5 VMs need attention")
    );
    server.run(&["vm", "restore"]).ok();
    assert_eq!(healths(), ["ok"; 5]);
}

#[test]
fn a_silent_vm_goes_offline_keeps_its_failure_and_is_back_with_its_next_report() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host, vm) = (&world.server, world.developer(), enrolment());
        server.enrol(&host.token(), &vm).ok();
        server.report(&vm, &report(&["nginx"])).ok();
        let listed = || host.vms()[vm["id"].as_str().unwrap()].clone();
        let since = || listed()["health_since"].as_str()?.parse::<Timestamp>().ok();
        let failed_since = since().unwrap();

        server.restart_after("119m");
        server.report(&vm, &report(&["another"])).ok();
        assert_eq!(since(), Some(failed_since));

        server.restart_after("121m");
        let offline_since = wait_for(since);
        assert!(offline_since.duration_since(failed_since).as_mins() >= 240);
        assert_eq!(listed()["health"], "offline");
        let reason = "it has not been seen for over two renewals, and its last highstate failed \
                      in 1 of 10 states: another";
        assert_eq!(listed()["reason"], reason);

        server.report(&vm, &report(&["another"])).ok();
        assert_eq!(listed()["health"], "highstate_failed");
    });
}

#[test]
fn a_highstates_time_is_the_servers_whatever_the_guests_clock_shows() {
    let World { server, .. } = &World::new();
    let vm = enrolment();
    server.enrol(&server.key, &vm).ok();
    server.restart_after("1h");
    let now = Timestamp::now() + 1.hour();
    let minutes_since = |run: Option<&str>, at: Timestamp, sent_at: Option<Timestamp>| {
        let mut report = report(&[]);
        (report["highstate"]["run"], report["highstate"]["at"]) = (json!(run), json!(at));
        report["sent_at"] = json!(sent_at);
        server.report(&vm, &report).ok();
        let stored = &server.vms()[vm["id"].as_str().unwrap()]["report"]["highstate"]["at"];
        let stored: Timestamp = stored.as_str().unwrap().parse().unwrap();
        (now.duration_since(stored).as_secs_f64() / 600.0).round() * 10.0
    };
    for (run, off) in [("behind", -72), ("ahead", 72), ("right", 0)] {
        let guests_now = now + off.hours();
        let at = guests_now - 20.minutes();
        assert_eq!(minutes_since(Some(run), at, Some(guests_now)), 20.0);
        // The guest's clock has been set since.
        assert_eq!(minutes_since(Some(run), at, Some(now + 9.hours())), 20.0);
    }
    // Without the guest's clock, a run is neither before its VM nor in the future.
    assert_eq!(minutes_since(None, now - 72.hours(), None), 60.0);
    assert_eq!(minutes_since(None, Timestamp::MAX, None), 0.0);
    assert_eq!(
        minutes_since(None, Timestamp::MAX, Some(Timestamp::MIN)),
        0.0
    );
}
