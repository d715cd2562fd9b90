//! A CI job's ID token. No CI system runs here, so the test provider signs tokens like GitHub's.

use std::fs;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::certificate::Certificate;
use crate::harness::provider::{Provider, plain_request, with_provider};
use crate::harness::sample::enrolment;
use crate::harness::{Answer, Server, World, on_each_database, wait_until};

const AUDIENCE: &str = "https://salt.example.com:9999";
const RULE: &str =
    r#"admit = [{ oidc = "GitHub", claims = { repository_owner_id = 4242, ref = "main" } }]"#;

pub fn take_jobs(server: &Server, provider: &Provider, more: &str) {
    add_issuer(server, provider, more);
    server.set_in_group(RULE);
}

pub fn add_issuer(server: &Server, provider: &Provider, more: &str) {
    let issuer = &provider.issuer;
    let table = format!("[oidc.github]\nissuer = \"{issuer}/\"\naudience = \"{AUDIENCE}\"\n{more}");
    server.change("\n[salt]", &format!("\n{table}\n\n[salt]"));
}

/// `changes` may have `claims` and `header`, which override a sound token's, and `byStranger`.
pub fn job_token(provider: &Provider, mut changes: Value) -> String {
    let sound = json!({
        "aud": AUDIENCE, "sub": "repo:shop/api:ref:main", "ref": "main",
        "repository_id": "77", "repository_owner_id": "4242",
    });
    for (name, value) in sound.as_object().unwrap() {
        if changes["claims"].get(name).is_none() {
            changes["claims"][name] = value.clone();
        }
    }
    provider
        .tell("jobToken", changes)
        .as_str()
        .unwrap()
        .to_owned()
}

fn log_in(server: &Server, token: &str) -> Answer {
    let body = json!({ "id_token": token });
    server.post("/v1/id-tokens/logins").json(&body).send()
}

#[test]
fn a_jobs_token_is_taken_wherever_a_service_key_is() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let server = &world.server;
            take_jobs(server, provider, "");
            let token = format!("{}\r\n", job_token(provider, json!({})));
            let [first, second] = ["first", "second"].map(|name| world.host(name));
            for host in [&first, &second] {
                host.point_at(server, "");
            }
            let login = first.command(&["login"]).env("DEVVM_ID_TOKEN", &token);
            login.run().notes("as repo:shop/api:ref:main");
            let vm = world.up(&first, "m1");
            let up = second.command(&["up", "--machine", "m2"]);
            world
                .guest("m2")
                .join(up.env("DEVVM_ID_TOKEN", &token).run().text());
            let join = ["join", "--server", &server.url, "--pin", &server.pin()];
            let direct = world.guest("m3");
            direct
                .command(&join)
                .env("DEVVM_ID_TOKEN", &token)
                .run()
                .ok();

            assert!(server.vms().values().all(|vm| vm["verified"] == true));
            // Each login is a person by itself, though their names are the same.
            assert_eq!(first.vm_ids(), [vm]);
            assert!(!server.log().contains(token.trim()));

            direct.run(&["renew"]).ok();
            server.change(RULE, "");
            direct.run(&["renew"]).refused(&["no longer lists"]);
            first
                .run(&["up", "--machine", "m4"])
                .refused(&["no longer lists"]);
        });
    });
}

#[test]
fn a_right_that_server_toml_takes_away_gets_the_grace_and_not_the_rest_of_a_lease() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let World { server, master, .. } = &world;
            take_jobs(server, provider, "");
            let login = log_in(server, &job_token(provider, json!({}))).field("token");
            server.enrol(&login, &enrolment()).ok();
            let keys = master.keys();

            server.change(RULE, "admit = []");
            wait_until(|| database.count(server, "logins WHERE suspended_on IS NOT NULL") == 1);
            assert_eq!(master.keys(), keys);
            let a_day_earlier = "UPDATE logins SET suspended_on = suspended_on - 86400000";
            database.execute(server, a_day_earlier);
            wait_until(|| master.keys().is_empty());

            server.change("admit = []", RULE);
            wait_until(|| master.keys() == keys);
        });
    });
}

#[test]
fn each_bad_token_gets_its_own_message_and_changes_nothing() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        let sound = job_token(provider, json!({}));
        log_in(server, &sound).problem(403, "oidc_is_off", &[]);
        assert!(provider.seen("paths").is_empty());
        take_jobs(server, provider, "");

        let now = Timestamp::now().as_second();
        let with_claims = |claims| job_token(provider, json!({ "claims": claims }));
        let with_header = |header| job_token(provider, json!({ "header": header }));
        let elsewhere = format!("{}/elsewhere", provider.issuer);
        let of_stranger = job_token(
            provider,
            json!({ "byStranger": true, "header": { "jku": elsewhere } }),
        );
        let none = with_header(json!({ "alg": "none" }));
        let without_signature = |token: &str| token[..=token.rfind('.').unwrap()].to_owned();
        let forged = without_signature(&sound) + of_stranger.rsplit('.').next().unwrap();
        for (token, words) in [
            (
                with_claims(json!({ "aud": "sts.amazonaws.com" })),
                "for the audience \"sts.amazonaws.com\"",
            ),
            (with_claims(json!({ "aud": null })), "for the audience null"),
            (with_claims(json!({ "iss": elsewhere })), "from the issuer"),
            (with_claims(json!({ "exp": now - 60 })), "expired at"),
            (
                with_claims(json!({ "exp": "never" })),
                "`exp` that is no time",
            ),
            (with_claims(json!({ "nbf": now + 200 })), "not valid before"),
            (with_claims(json!({ "sub": "" })), "names no subject"),
            (without_signature(&none), "is unsigned"),
            (none, "is not signed with"),
            (with_header(json!({ "alg": "HS256" })), "is not signed with"),
            (of_stranger, "unknown key"),
            (forged, "did not make"),
            ("aaaa.bbbb.cccc".to_owned(), "no claims"),
            ("null".to_owned(), "three parts"),
        ] {
            log_in(server, &token).problem(401, "bad_id_token", &[words]);
        }
        let other_branch = log_in(server, &with_claims(json!({ "ref": "feature" })));
        other_branch.problem(401, "not_mapped", &[r#"ref = "feature""#]);
        assert!(
            other_branch
                .field("hint")
                .ends_with(r#"claims = { repository_id = "77" } }]"#)
        );
        assert!(
            server
                .run(&["login", "list", "--json", "--all"])
                .rows()
                .is_empty()
        );
        assert!(
            provider
                .seen("paths")
                .iter()
                .all(|path| !path.contains("elsewhere"))
        );

        // The issuer's clock may be a little ahead, and a token may have several audiences.
        log_in(
            server,
            &with_claims(json!({ "nbf": now + 25, "aud": ["x", AUDIENCE] })),
        )
        .ok();
    });
}

#[test]
fn new_keys_are_fetched_at_a_bounded_rate_and_the_old_ones_outlast_an_outage() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        take_jobs(server, provider, "");
        let old = job_token(provider, json!({}));
        log_in(server, &old).ok();
        provider.tell("rotateKey", json!({}));
        let new = job_token(provider, json!({}));
        log_in(server, &new).ok();

        for _ in 0..25 {
            log_in(server, &old).problem(401, "bad_id_token", &["unknown key"]);
        }
        let fetches = provider
            .seen("paths")
            .iter()
            .filter(|path| *path == "/jwks")
            .count();
        assert!((3..15).contains(&fetches), "{fetches}");
        provider.break_by("down");
        log_in(server, &new).ok();
        server.restart();
        log_in(server, &new).problem(503, "provider_failed", &["cannot be reached"]);
    });
}

#[test]
fn with_a_file_of_keys_the_issuer_is_never_called() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        take_jobs(server, provider, "jwks_file = \"keys.json\"");
        let token = job_token(provider, json!({}));
        server
            .run(&["doctor", "--json"])
            .broken_at("credential", &["keys.json"]);

        let keys = plain_request("GET", &format!("{}/jwks", provider.issuer), "")
            .ok()
            .body;
        fs::write(
            server.folder.join("keys.json"),
            format!("\u{feff}{keys}\r\n"),
        )
        .unwrap();
        log_in(server, &token).ok();
        assert_eq!(provider.seen("paths"), ["/jwks"]);
    });
}

#[test]
fn a_token_that_was_made_for_sign_in_is_no_jobs() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        provider.serve(&world.server, "");
        add_issuer(&world.server, provider, "");
        let claims = json!({ "aud": "devvm", "sub": "alice", "groups": ["engineering"] });
        let token = job_token(provider, json!({ "claims": claims }));
        log_in(&world.server, &token).problem(401, "bad_id_token", &["for the audience"]);

        // Nor does a rule for people admit a job with the same claims.
        let token = job_token(provider, json!({ "claims": { "groups": ["engineering"] } }));
        log_in(&world.server, &token).problem(401, "not_mapped", &[]);
    });
}

#[test]
fn a_jobs_login_to_an_ephemeral_group_ends_even_if_it_is_a_leads() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        add_issuer(server, provider, "");
        server.edit("lease = \"30d\"", "lease = \"4m\"\nephemeral = true");
        server.set_in_group(&RULE.replace("admit", "leads"));
        let login = log_in(server, &job_token(provider, json!({}))).field("token");
        let list = || server.get("/v1/group/vms").bearer(&login).send();
        list().ok();
        server.clock.advance("241s".parse().unwrap());
        wait_until(|| list().status != 200);
        list().problem(401, "login_ended", &["without a VM"]);
    });
}

#[test]
fn an_issuers_certificate_is_checked() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        let files = Certificate::new(&world.path("tls"), "Company CA", 30);
        let issuer = provider.tell(
            "serveTls",
            json!({ "chain": files.chain, "key": files.key }),
        );
        take_jobs(server, provider, "");
        server.change(&provider.issuer, issuer.as_str().unwrap());
        let token = job_token(provider, json!({ "claims": { "iss": issuer } }));
        log_in(server, &token).problem(503, "provider_failed", &["certificate"]);

        server.change(
            "[oidc.github]",
            &format!("[oidc.github]\nca_file = {:?}", files.ca),
        );
        log_in(server, &token).ok();
    });
}
