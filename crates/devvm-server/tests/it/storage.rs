//! What both databases must do alike: races for one row, and refusing a newer release's tables.

use serde_json::json;

use crate::harness::sample::{POSTGRES_PASSWORD, enrolment, sorted, token};
use crate::harness::{World, in_parallel, on_each_database};

#[test]
fn one_ticket_and_the_last_place_in_a_quota_go_to_one_of_many() {
    on_each_database(|database| {
        let World { server, .. } = &World::on(database);
        server.change("vms_per_owner = 20", "vms_per_owner = 3");
        let login = server.log_in(&server.key);
        let new_pass = || {
            let body = json!({ "machine_token": token("machine") });
            server
                .post("/v1/tickets")
                .bearer(&login)
                .json(&body)
                .send()
                .field("pass")
        };
        let race = |passes: Vec<String>| {
            sorted(in_parallel(passes.len(), |number| {
                let answer = server.enrol(&passes[number], &enrolment());
                if answer.status == 200 {
                    "ok".to_owned()
                } else {
                    answer.field("code")
                }
            }))
        };

        assert_eq!(
            race(vec![new_pass(); 8]),
            [vec!["ok"], vec!["ticket_spent"; 7]].concat()
        );
        let passes = (0..8).map(|_| new_pass()).collect();
        assert_eq!(
            race(passes),
            [vec!["ok"; 2], vec!["quota_exceeded"; 6]].concat()
        );
    });
}

#[test]
fn a_database_of_a_newer_release_is_refused_untouched() {
    on_each_database(|database| {
        let World { server, .. } = &World::on(database);
        server.stop();
        database.migrate_as_a_newer_release(server);
        let before = database.contents(server);
        for command in ["serve", "audit"] {
            let output = server.run(&[command]).refused(&["a newer devvm-server"]);
            assert!(!output.err.contains(POSTGRES_PASSWORD));
        }
        assert!(database.contents(server) == before);
    });
}

#[test]
fn the_databases_own_words_go_to_the_log_and_the_operator_and_to_no_caller() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        database.execute(server, "ALTER TABLE service_keys RENAME TO hidden");

        let answer = server.get("/v1/group").bearer(&server.key).send();
        answer.problem(503, "database_failed", &["the server's database failed"]);
        assert!(!answer.body.contains("service_keys"), "{}", answer.body);
        let log = server.log();
        let line = log
            .lines()
            .find(|line| line.contains(&answer.field("request_id")))
            .unwrap();
        assert!(line.contains("service_keys"), "{line}");
        server.run(&["key", "list"]).refused(&["service_keys"]);
    });
}
