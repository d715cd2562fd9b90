//! The fleet page, as HTML. /tests/test_page.py drives it in a browser.

use crate::harness::sample::{enrolment, report, with};
use crate::harness::{Answer, Database, Host, World, on_each_database, wait_until};

#[test]
fn the_page_searches_sorts_and_counts() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.developer());
        let vms = ["b_100%", "A'; --", "cx100"].map(|name| {
            world
                .guest(name)
                .join(host.ticket_with(name, &["--project", &format!("/{name}")]))
        });
        host.run(&["destroy", &vms[2]]).ok();

        for link in [server.run(&["open"]).text(), host.run(&["open"]).text()] {
            let cookie = server.sign_in(&link);
            // Which of the three VMs the page shows, in its order.
            let shown = |query: &str| {
                let html = server.page(&cookie, &format!("/?{query}")).ok().body;
                let (_, html) = html.split_once("id=\"vms\"").unwrap();
                let mut found: Vec<_> = (0..3).filter(|at| html.contains(&vms[*at])).collect();
                found.sort_by_key(|at| html.find(&vms[*at]));
                found
            };
            assert_eq!(shown("sort=project&show=all"), [1, 0, 2]);
            assert_eq!(shown("sort=lease&reverse=true&show=all"), [1, 0, 2]);
            assert_eq!(shown("sort=seen"), [1, 0]);
            assert_eq!(shown("show=removed"), [2]);
            assert_eq!(shown("q=B_100%25+DEV"), [0]);
            assert_eq!(shown("q=_100%00&show=all"), [0]);
            assert_eq!(shown("q=%27%3B+--"), [1]);
            assert!(shown("page=4294967295").is_empty());
            let html = server.page(&cookie, "/").body;
            for words in ["2 active", "3 joins", "1 removed or lapsed"] {
                assert!(html.contains(words), "{words}");
            }
        }
    });
}

#[test]
fn a_link_is_short_lived_and_a_session_ends_with_its_login() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.developer());
        let late_link = host.run(&["open"]).text();
        let (_, late) = late_link.split_once('#').unwrap();
        let developer = server.sign_in(&host.run(&["open"]).text());
        let operator = server.sign_in(&server.run(&["open"]).text());
        let status = |cookie: &str| server.page(cookie, "/").status;
        assert_eq!(server.get("/").send().status, 401);
        assert_eq!(status(&developer), 200);
        assert_eq!(status(&format!("__Host-devvm={late}")), 401);

        server.restart_after("3m");
        server
            .post("/v1/page-sessions")
            .bearer(late)
            .send()
            .problem(401, "not_signed_in", &[]);
        assert_eq!(status(&developer), 200);
        host.run(&["logout"]).ok();
        assert_eq!((status(&developer), status(&operator)), (401, 200));
        server.restart_after("9h");
        assert_eq!(status(&operator), 401);
    });
}

#[test]
fn what_a_doctor_would_warn_of_is_at_the_top() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let host = world.developer();
    let vm = world.guest("guest").join(host.ticket("m1"));
    for _ in 0..4 {
        server.enrol(&server.key, &enrolment()).ok();
    }
    master.delete_key(&vm);
    server.wait_for_state(&vm, "lapsed");
    for id in master.keys() {
        master.delete_key(&id);
    }

    let operator = server.sign_in(&server.run(&["open"]).text());
    wait_until(|| {
        server
            .page(&operator, "/")
            .body
            .contains("has lost the keys of 4")
    });
    let own = server
        .page(&server.sign_in(&host.run(&["open"]).text()), "/")
        .body;
    assert!(own.find("it is lapsed").unwrap() < own.find("<svg").unwrap());
    assert!(!own.contains("has lost"));
}

#[track_caller]
fn says(answer: Answer, status: u16, words: &[&str]) {
    assert_eq!(answer.status, status, "{}", answer.body);
    assert!(answer.headers["content-type"].starts_with("text/html"));
    for word in words {
        assert!(answer.body.contains(word), "no {word:?} in {}", answer.body);
    }
}

#[test]
fn the_unwell_come_first_and_each_filter_narrows() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        let alice = world.laptop("laptop", "Alice Ng").token();
        let in_qa = with(enrolment(), "id", "qa-0a1b2c3d4e5f6a7b");
        server.enrol(&server.add_group("qa"), &in_qa).ok();
        let vms = [
            server.enrol_reporting(&server.key, &report(&["nginx"])),
            server.enrol_reporting(&alice, &with(report(&[]), "salt_version", "3006.9")),
            "qa-0a1b2c3d4e5f6a7b".to_owned(),
        ];
        let cookie = server.sign_in(&server.run(&["open"]).text());
        let shown = |query: &str| {
            let html = server.page(&cookie, &format!("/?{query}")).ok().body;
            let (_, table) = html.split_once("id=\"vms\"").unwrap();
            let mut found: Vec<_> = (0..3).filter(|at| table.contains(&vms[*at])).collect();
            found.sort_by_key(|at| table.find(&vms[*at]));
            found
        };
        assert_eq!(shown(""), [0, 1, 2]);
        assert_eq!(shown("health=unwell"), [0]);
        assert_eq!(shown("owner=+alice+NG+"), [1]);
        assert_eq!(shown("salt=3006.9"), [1]);
        assert_eq!(shown("agent=0.2.0"), [0, 1]);
        assert_eq!(shown("group=qa"), [2]);
        assert!(shown("group=%27%00&owner=%25").is_empty());
        let versions = [
            "/?salt=3006.9&amp;show=active",
            "not reported",
            "1 VM needs attention",
        ];
        says(server.page(&cookie, "/"), 200, &versions);
    });
}

#[test]
fn an_owner_is_found_by_their_whole_name_and_any_word_in_any_letter_case() {
    on_each_database(|database| {
        let World { server, .. } = &World::on(database);
        let vms = ["bob", "bobby", "JOSÉ"].map(|owner| {
            let vm = with(enrolment(), "owner", owner);
            server.enrol(&server.key, &vm).ok();
            vm["id"].as_str().unwrap().to_owned()
        });
        let cookie = server.sign_in(&server.run(&["open"]).text());
        for (query, wanted) in [
            ("owner=Bob", [true, false, false]),
            ("q=bob", [true, true, false]),
            ("q=jos%C3%A9", [false, false, true]),
            ("owner=jos%C3%A9", [false, false, true]),
        ] {
            let html = server.page(&cookie, &format!("/?{query}")).ok().body;
            assert_eq!(
                vms.each_ref().map(|id| html.contains(id)),
                wanted,
                "{query}"
            );
        }
    });
}

#[test]
fn a_developer_is_told_how_many_of_their_vms_need_attention() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let vms = [(); 7].map(|()| server.enrol_reporting(&host.token(), &report(&[])));
    server.edit("lease = \"30d\"", "lease = \"2h\"");
    Database::Sqlite.execute(server, "UPDATE vms SET renewed_on = -9000000");
    server.restart();
    vms.iter()
        .for_each(|id| server.wait_for_state(id, "lapsed"));
    let cookie = server.sign_in(&host.run(&["open"]).text());
    says(
        server.page(&cookie, "/"),
        200,
        &["7 VMs need attention", "2 more in the list"],
    );
}

#[test]
fn an_empty_list_and_a_wrong_address_say_why() {
    let World { server, .. } = &World::new();
    let cookie = server.sign_in(&server.run(&["open"]).text());
    let page = |path: &str| {
        let request = server.get(path).header("Accept", "text/html,*/*");
        request.header("Cookie", &cookie).send()
    };
    says(page("/"), 200, &["There is no VM yet"]);
    let [_, removed] = [(); 2].map(|()| server.enrol_reporting(&server.key, &report(&[])));
    server.run(&["vm", "remove", &removed]).ok();

    says(
        page(&format!("/?q={removed}")),
        200,
        &["Only removed VMs match", "show=all"],
    );
    says(page("/?q=nonesuch"), 200, &["not even a removed one"]);
    says(page("/?page=200"), 200, &["has only 1 page."]);
    says(page("/?page=-1"), 422, &["That did not work", "All VMs"]);
    assert!(!page("/?page=-1").body.contains("invalid digit"));
    for path in ["/vms/", "/sign-out"] {
        says(page(path), 404, &["There is no such page", "All VMs"]);
    }
    server
        .get("/vms/")
        .send()
        .problem(404, "no_such_route", &[]);
    let sign_out = server.post("/sign-out").header("Cookie", &cookie);
    says(
        sign_out.send(),
        200,
        &["You are signed out", "devvm-server open"],
    );
}

#[test]
fn whoever_is_shut_out_is_told_their_own_next_step() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    for (link, command) in [
        (server.run(&["open"]).text(), "devvm-server open"),
        (host.run(&["open"]).text(), "devvm open"),
    ] {
        server.sign_in(&link);
        let again = server
            .post("/v1/page-sessions")
            .bearer(link.split_once('#').unwrap().1);
        assert_eq!(
            again.send().field("hint"),
            format!("run `{command}` for a new link")
        );
    }
    let cookie = server.sign_in(&host.run(&["open"]).text());
    host.run(&["logout"]).ok();
    says(
        server.page(&cookie, "/"),
        401,
        &["devvm login", "then run <code>devvm open"],
    );
}

#[test]
fn a_vms_page_has_the_next_step_for_its_viewer_and_a_history_in_names() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let host = world.laptop("laptop", "alice");
    let id = world.up(&host, "m1");
    master.put_key("minions_rejected", &id, &world.guest("m1").public_key());
    master.delete_key(&id);
    server.wait_for_state(&id, "lapsed");

    let path = format!("/vms/{id}?q=ali");
    let own = server.page(&server.sign_in(&host.run(&["open"]).text()), &path);
    assert!(!own.body.contains(&host.login_id()) && !own.body.contains("vm restore"));
    says(
        own,
        200,
        &["operator to run", "vagrant up", ">joined<", "/?q=ali#vms"],
    );
    let operators = server.page(&server.sign_in(&server.run(&["open"]).text()), &path);
    says(
        operators,
        200,
        &["ban, run <code>salt-key -d", "vm restore"],
    );
}

#[test]
fn removed_vms_outlive_a_logout_but_pass_to_nobody_else() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.developer());
        let id = world.up(&host, "m1");
        host.destroy("m1");
        let path = format!("/vms/{id}");
        let status = |host: &Host| {
            let cookie = server.sign_in(&host.run(&["open"]).text());
            server.page(&cookie, &path).status
        };
        host.run(&["logout"]).ok();
        let namesake = world.host("namesake");
        namesake.log_in(server);
        // The second replaces a login that is in force.
        for _ in 0..2 {
            host.log_in(server);
            assert_eq!((status(&host), status(&namesake)), (200, 404));
        }
    });
}

#[test]
fn a_restore_is_no_sign_of_life() {
    let World { server, master, .. } = &World::new();
    let id = server.enrol_reporting(&server.key, &report(&[]));
    let seen = server.vms()[&id]["seen_at"].clone();
    master.delete_key(&id);
    server.wait_for_state(&id, "lapsed");
    server.run(&["vm", "restore", &id]).ok();
    let vm = &server.vms()[&id];
    assert_eq!((&vm["state"], &vm["seen_at"]), (&"active".into(), &seen));
}

#[test]
fn the_charts_have_only_the_days_on_record() {
    let World { server, .. } = &World::new();
    server.enrol(&server.key, &enrolment()).ok();
    let page = || server.page(&server.sign_in(&server.run(&["open"]).text()), "/");
    says(page(), 200, &[">1 join<"]);
    assert!(!page().body.contains("in 30 days"));
    let age_the_first = "UPDATE events SET at = at - 40 * 86400000 WHERE number = 1";
    Database::Sqlite.execute(server, age_the_first);
    says(page(), 200, &["in 30 days"]);
    // The server may now delete the first event at any moment. The second keeps 7 days on record.
    let age_the_second = "UPDATE events SET at = at - 6 * 86400000 WHERE number = 2";
    Database::Sqlite.execute(server, age_the_second);
    server.change("\"365d\"", "\"7d\"");
    says(page(), 200, &["in 7 days"]);
}

#[test]
fn a_lead_sees_their_groups_audit_trail_without_its_refusals() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        server.add_group("qa");
        server.set_in_group("leads = [{ person = \"lena\" }]");
        let lead = world.laptop("laptop", "lena");
        let first = server.enrol_reporting(&server.key, &report(&[]));
        for _ in 0..100 {
            server.log_in(&server.key);
        }
        let outside = with(enrolment(), "id", "qa-0123456789abcdef");
        assert_eq!(server.enrol(&server.key, &outside).status, 403);

        for (link, sees_all) in [(lead.run(&["open"]), false), (server.run(&["open"]), true)] {
            let cookie = server.sign_in(&link.text());
            let latest = server.page(&cookie, "/audit").ok().body;
            let (_, rest) = latest.split_once("/audit?before=").unwrap();
            let number = rest.split('"').next().unwrap();
            let older = server
                .page(&cookie, &format!("/audit?before={number}"))
                .body;
            assert!(!latest.contains(&first) && older.contains(&first));
            assert_eq!(latest.contains("was refused: POST /v1/vms"), sees_all);
            assert_eq!(older.contains(">qa<"), sees_all);

            assert!(!latest.contains(">Newer<") && !older.contains(">Older<"));
            let (_, rest) = older.split_once("/audit?after=").unwrap();
            let newer = format!("/audit?after={}", rest.split('"').next().unwrap());
            assert_eq!(server.page(&cookie, &newer).body, latest);
            let rows = |query: &str| {
                let html = server.page(&cookie, &format!("/audit?{query}")).ok().body;
                html.matches("<tr>").count() - 1
            };
            assert_eq!(rows(&format!("vm=+{}", first.to_uppercase())), 1);
            assert_eq!(rows("refused=true"), usize::from(sees_all));
            assert_eq!(rows("owner=LENA&vm=&group="), 3);
            assert_eq!(rows("group=qa") == 1, sees_all);
        }
        let cookie = server.sign_in(&lead.run(&["open"]).text());
        let wrong = server.page(&cookie, "/audit?vm=%00");
        says(wrong, 422, &["cannot search for that VM"]);
    });
}
