//! The fleet page, as HTML. /tests/test_page.py drives it in a browser.

use crate::harness::sample::enrolment;
use crate::harness::{World, on_each_database, wait_until};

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
            for words in ["2 active", "3 joins", "1 removals"] {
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
    assert!(own.find(&format!("{vm} is lapsed")).unwrap() < own.find("<svg").unwrap());
    assert!(!own.contains("has lost"));
}
