//! Each way in which providers refuse a refresh: for one person among many, for everyone, and where
//! there is only one person.

use serde_json::{Value, json};

use super::steps::{
    add_account, let_the_grace_pass, people_who_are, signed_in_with_vm, wait_for_event,
    wait_for_refreshes,
};
use crate::harness::provider::{Provider, with_provider};
use crate::harness::sample::{column, enrolment, sorted};
use crate::harness::{
    Database, Server, World, on_each_database, postgres, report_missing, wait_until,
};

const SETTINGS: &str = "recheck_every = \"100ms\"\ngrace = \"4m\"\nsign_in_lasts = \"20m\"";

fn refusal(status: u16, code: &str) -> Value {
    json!({ "status": status, "body": { "error": code } })
}

/// The refusals that may mean a leaver, or a fault of ours or of the provider.
fn unclear_answers() -> Vec<Value> {
    vec![
        // Glewlwyd, for a deleted account and for a wrong secret.
        json!({ "status": 400 }),
        // Dex, for an account that its upstream refuses and for a token that has ended.
        refusal(500, "invalid_request"),
        refusal(400, "invalid_request"),
        // Auth0, for a wrong secret.
        refusal(401, "access_denied"),
        // Gitea, for a disabled account.
        json!({ "atUserinfo": true, "status": 200, "body": "<html>Sign-In Prohibited" }),
        json!({ "atUserinfo": true, "status": 401 }),
        json!({ "atUserinfo": true, "status": 303, "headers": { "location": "/login" } }),
    ]
}

/// The answers that never suspend anyone.
fn answers_that_blame_nobody() -> Vec<Value> {
    vec![
        refusal(401, "invalid_client"),
        refusal(400, "unauthorized_client"),
        refusal(503, "invalid_grant"),
        json!({ "status": 429 }),
    ]
}

/// Waits until the account has had more such answers than would suspend it.
fn wait_for_answers(provider: &Provider, account: &str) {
    let count = || {
        provider
            .seen("answered")
            .iter()
            .filter(|it| *it == account)
            .count()
    };
    let so_far = count();
    wait_until(|| count() >= so_far + 5);
}

fn let_the_sign_ins_expire(server: &Server) {
    server.clock.advance("20m".parse().unwrap());
}

#[test]
fn among_many_a_refusal_suspends_its_person_alone_and_nobody_outstays_their_sign_in() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let World { server, master, .. } = &world;
        provider.serve(server, SETTINGS);
        let enrol_then_answer = |name: String, answer: Value| {
            add_account(provider, &name);
            let (laptop, vm) = (world.host(&name), enrolment());
            laptop.sign_in(server, provider, &name).ok();
            server.enrol(&laptop.token(), &vm).ok();
            provider.change(&name, json!({ "answer": answer }));
            (name, vm["id"].as_str().unwrap().to_owned())
        };
        let people = |kind: &str, answers: Vec<Value>| -> Vec<_> {
            let numbered = answers.into_iter().enumerate();
            numbered
                .map(|(number, answer)| enrol_then_answer(format!("{kind}{number}"), answer))
                .collect()
        };
        // Alice's provider vouches for her for ever, as some do for a disabled account.
        let (_, alices) = enrol_then_answer("alice".to_owned(), Value::Null);
        let leavers = people(
            "leaver",
            [unclear_answers(), vec![refusal(400, "invalid_grant")]].concat(),
        );
        let stayers = people("stayer", answers_that_blame_nobody());

        wait_for_event(server, "suspend", leavers.len());
        stayers
            .iter()
            .for_each(|(name, _)| wait_for_answers(provider, name));
        let emails = leavers
            .iter()
            .map(|(name, _)| format!("{name}@example.com"));
        assert_eq!(people_who_are(server, "suspended"), sorted(emails));
        let_the_grace_pass(server);
        let mut kept = sorted(stayers.iter().map(|(_, vm)| vm).chain([&alices]));
        wait_until(|| master.keys() == kept);

        // An unclear refusal drops no token, so its person comes back by themselves.
        provider.change("leaver0", json!({ "answer": null }));
        kept = sorted(kept.iter().chain([&leavers[0].1]));
        wait_until(|| master.keys() == kept);

        let_the_sign_ins_expire(server);
        wait_until(|| people_who_are(server, "active").is_empty());
        assert_eq!(master.keys(), kept);
    });
}

#[test]
fn a_refusal_of_everyone_suspends_nobody_before_their_sign_in_ends() {
    refusals_of_all(&["alice", "bob"]);
}

#[test]
fn a_refusal_of_the_only_person_suspends_nobody_before_their_sign_in_ends() {
    refusals_of_all(&["alice"]);
}

fn refusals_of_all(accounts: &[&str]) {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let World { server, master, .. } = &world;
        provider.serve(server, SETTINGS);
        let (laptops, vms): (Vec<_>, Vec<_>) = accounts
            .iter()
            .map(|it| signed_in_with_vm(&world, provider, it))
            .unzip();
        let in_trouble = || Database::Sqlite.count(server, "sign_ins WHERE trouble IS NOT NULL");
        let emails: Vec<_> = accounts
            .iter()
            .map(|it| format!("{it}@example.com"))
            .collect();

        for answer in [unclear_answers(), answers_that_blame_nobody()].concat() {
            provider.answer_with(answer.clone());
            accounts
                .iter()
                .for_each(|it| wait_for_answers(provider, it));
            let is_outage = answer["status"] == 503 || answer["status"] == 429;
            let setting = if is_outage {
                "[oidc]"
            } else {
                "`client_secret_file` of [oidc.company]"
            };
            server
                .run(&["doctor", "--json"])
                .broken_at("credential", &[&emails.join(", "), setting]);
            // No token was dropped, or this would need a new sign-in.
            provider.answer_with(Value::Null);
            wait_until(|| in_trouble() == 0);
        }
        assert!(!column(&server.audit(&[]), "action").contains(&"suspend"));

        provider.answer_with(refusal(401, "access_denied"));
        wait_for_answers(provider, "alice");
        let early_ticket = laptops[0].ticket("early");
        let_the_grace_pass(server);
        let unvouched = [
            "cannot enrol a new VM",
            "has not vouched for them",
            "access_denied",
        ];
        laptops[0]
            .run(&["up", "--machine", "new"])
            .refused(&unvouched);
        world
            .guest("early")
            .try_join(early_ticket)
            .refused(&unvouched);
        assert_eq!(world.up(&laptops[0], "alice-vm"), vms[0]);
        let_the_grace_pass(server);
        wait_for_answers(provider, "alice");
        assert_eq!(master.keys(), sorted(&vms));

        let_the_sign_ins_expire(server);
        wait_for_event(server, "suspend", accounts.len());
        laptops[0]
            .run(&["up", "--machine", "alice-vm"])
            .refused(&["`sign_in_lasts`", "devvm login --sso"]);
        let_the_grace_pass(server);
        wait_until(|| master.keys().is_empty());
    });
}

#[test]
fn a_clear_refusal_suspends_even_the_only_person() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        provider.serve(&world.server, SETTINGS);
        signed_in_with_vm(&world, provider, "alice");
        provider.answer_with(refusal(403, "invalid_grant"));
        wait_for_event(&world.server, "suspend", 1);
        assert_eq!(provider.seen("answered").len(), 1);
    });
}

#[test]
fn a_sign_in_ends_also_while_the_server_is_down_and_counts_again_if_the_clock_was_wrong() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let World { server, master, .. } = &world;
            provider.serve(server, SETTINGS);
            let (laptop, vm) = signed_in_with_vm(&world, provider, "alice");
            let list = || server.get("/v1/vms").bearer(&laptop.token()).send();

            server.restart_after("20m");
            list().problem(401, "login_suspended", &["`sign_in_lasts`"]);
            server.clock.advance("-20m".parse().unwrap());
            wait_until(|| list().status == 200);

            let_the_sign_ins_expire(server);
            wait_until(|| {
                database.count(server, "logins WHERE suspended_on IS NOT NULL") == 1
                    && list().status == 401
            });
            let_the_grace_pass(server);
            wait_until(|| master.keys().is_empty());
            world.host("other").sign_in(server, provider, "alice").ok();
            assert_eq!(master.keys(), [vm]);
            list().ok();
        });
    });
}

#[test]
fn nobody_is_asked_about_until_retry_after_and_a_sign_in_still_ends_meanwhile() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let World { server, master, .. } = &world;
            provider.serve(server, SETTINGS);
            signed_in_with_vm(&world, provider, "alice");
            signed_in_with_vm(&world, provider, "bob");

            provider.answer_with(json!({ "status": 429, "headers": { "retry-after": "3000" } }));
            wait_until(|| server.log().contains("HTTP 429"));
            let_the_sign_ins_expire(server);
            wait_for_event(server, "suspend", 2);
            let_the_grace_pass(server);
            wait_until(|| master.keys().is_empty());
            // Only the refreshes that were under way together have got that answer.
            assert!(provider.seen("answered").len() <= 2);
        });
    });
}

#[test]
fn a_server_with_a_wrong_secret_suspends_nobody_for_whom_another_servers_refresh_passes() {
    let Some(url) = postgres::new_database() else {
        return report_missing("PostgreSQL");
    };
    with_provider(
        json!({ "clientSecret": "right", "habit": "auth0" }),
        |provider| {
            let world = World::on(&Database::Postgres(url));
            let server = &world.server;
            std::fs::write(server.folder.join("secret"), "right").unwrap();
            provider.serve(
                server,
                &format!("{SETTINGS}\nclient_secret_file = \"secret\""),
            );
            signed_in_with_vm(&world, provider, "alice");
            signed_in_with_vm(&world, provider, "bob");
            let (second, _master) = world.second_server();
            std::fs::write(second.folder.join("secret"), "wrong").unwrap();

            wait_until(|| second.log().matches("access_denied").count() >= 8);
            second
                .run(&["doctor", "--json"])
                .broken_at("credential", &["access_denied", "`client_secret_file`"]);
            assert!(!column(&server.audit(&[]), "action").contains(&"suspend"));
        },
    );
}

#[test]
fn a_typo_in_sign_in_lasts_drops_no_token_and_the_shorter_of_two_servers_settings_holds() {
    let Some(url) = postgres::new_database() else {
        return report_missing("PostgreSQL");
    };
    with_provider(json!({}), |provider| {
        let database = Database::Postgres(url);
        let world = World::on(&database);
        let (server, laptop) = (&world.server, world.host("laptop"));
        provider.serve(server, SETTINGS);
        let (second, _master) = world.second_server();
        laptop.sign_in(server, provider, "alice").ok();
        let status = || server.get("/v1/vms").bearer(&laptop.token()).send().status;

        second.change("\"20m\"", "\"20ms\"");
        wait_until(|| database.count(server, "sign_ins WHERE next_check_at IS NULL") == 1);
        assert_eq!(status(), 401);
        second.change("\"20ms\"", "\"20m\"");
        wait_for_refreshes(provider, 2);
        assert_eq!(status(), 200);
    });
}

#[test]
fn a_token_that_the_server_cannot_open_is_its_own_fault() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, SETTINGS);
        signed_in_with_vm(&world, provider, "alice");
        server.stop();
        Database::Sqlite.execute(
            server,
            "UPDATE sign_ins SET refresh_token = 'damaged', refreshing_on = NULL",
        );
        server.start();
        wait_until(|| server.log().contains("cannot check a sign-in"));
        server
            .run(&["doctor", "--json"])
            .broken_at("credential", &["alice@example.com", "sealed under"]);
        assert!(people_who_are(server, "suspended").is_empty());
    });
}
