//! Single sign-on against a real provider. /tests/test_sign_in.py adds a real browser and minion.

use std::fs;

use serde_json::json;
use url::Url;

use crate::harness::provider::{ADMIT, with_provider};
use crate::harness::sample::{column, sorted};
use crate::harness::sign_in::SignIn;
use crate::harness::{Host, Port, Server, World, files, in_parallel, on_each_database, wait_until};

fn login(host: &Host, options: &[&str]) -> SignIn {
    SignIn::start(host.command(&["login", "--sso"]).args(options))
}

#[track_caller]
fn assert_nobody_got_in(server: &Server, host: &Host) {
    assert!(server.run(&["person", "list", "--json"]).rows().is_empty());
    assert!(!host.state.join("logins.json").exists());
}

#[test]
fn both_flows_lead_to_one_person_who_takes_along_their_vms() {
    with_provider(json!({ "claimsOnlyAtUserinfo": true }), |provider| {
        let world = World::new();
        let (server, laptop) = (&world.server, world.developer());
        let earlier = world.up(&laptop, "m1");
        provider.serve(server, "");
        assert!(provider.seen("paths").is_empty());

        // The earlier login's pin serves, so this needs no devvm.toml.
        let by_browser = login(&laptop, &[]);
        assert!(by_browser.link.contains("code_challenge_method=S256"));
        by_browser
            .complete(provider, "alice")
            .notes("as alice@example.com");

        let remote = world.host("remote");
        remote.point_at(server, "login = \"SSO\"");
        let over_ssh = remote.command(&["login"]).env("SSH_CONNECTION", "a 1 b 22");
        let by_code = SignIn::start(over_ssh);
        assert!(by_code.user_code.is_some());
        by_code.complete(provider, "alice").ok();

        let later = world.up(&remote, "m2");
        assert_eq!(laptop.vm_ids(), sorted([&earlier, &later]));
        let people = server.run(&["person", "list", "--json"]).rows();
        assert_eq!(column(&people, "name"), ["alice@example.com"]);
        assert_eq!(
            (&people[0]["verified"], &people[0]["vms"]),
            (&json!(true), &json!(2))
        );

        server
            .run(&["person", "remove", "alice@example.com", "--yes"])
            .ok();
        laptop
            .sign_in(server, provider, "alice")
            .refused(&["removed alice@example.com"]);
        server.run(&["person", "allow", "alice@example.com"]).ok();
        laptop.sign_in(server, provider, "alice").ok();
    });
}

#[test]
fn a_first_up_signs_in_by_itself_if_anyone_could_notice() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        provider.serve(server, "");
        host.write_project(format!("server = \"{}\"", server.url));
        host.run(&["login", "--sso"]).refused(&["no pin was given"]);
        host.point_at(server, "login = \"sso\"");
        let up = || host.command(&["up", "--machine", "m1"]);
        up().run().refused(&["devvm login --sso"]);
        SignIn::start(up()).complete(provider, "bob").ok();
        let vm = world.up(&host, "m1");
        assert_eq!(server.vms()[&vm]["owner"], "bob@example.com");
    });
}

#[test]
fn a_browser_that_comes_back_wrong_is_refused_by_its_cause() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        host.point_at(server, "");
        host.run(&["login", "--sso"])
            .refused(&["has no single sign-on"]);
        provider.serve(server, "");

        for (old, new, words) in [
            ("state=", "state=x", "another `state`"),
            ("code=", "code=x", "invalid_grant"),
            ("code=", "other=", "no code"),
            ("iss=http", "iss=https", "another identity provider"),
        ] {
            let sign_in = login(&host, &[]);
            let callback = sign_in.visit_provider(provider, "alice", false).unwrap();
            sign_in
                .finish(Some(callback.replace(old, new)))
                .refused(&[words]);
        }
        let mut sign_in = login(&host, &[]);
        sign_in.link = sign_in.link.replace("nonce=", "nonce=x");
        sign_in
            .complete(provider, "alice")
            .refused(&["another nonce"]);
        let sign_in = login(&host, &[]);
        let callback = sign_in.visit_provider(provider, "alice", true);
        sign_in.finish(callback).refused(&["denied the sign-in"]);
        assert_nobody_got_in(server, &host);
    });
}

#[test]
fn a_code_serves_once_and_its_second_use_never_reaches_the_provider() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, "");
        let start = || {
            let request = server.post("/v1/sso/browser-flows");
            request.json(&json!({ "callback_port": 1234 })).send().ok()
        };
        let end = |flow: &str, code: &str| {
            let body = json!({ "flow": flow, "code": code });
            server.post("/v1/sso/logins").json(&body).send()
        };
        let started = start();
        let visit = json!({ "url": started.field("url"), "account": "alice" });
        let callback: Url = provider
            .tell("browse", visit)
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        let (_, code) = callback
            .query_pairs()
            .find(|(name, _)| name == "code")
            .unwrap();
        let (flow, other_flow) = (started.field("flow"), start().field("flow"));

        // Whoever has only the code lacks the flow's verifier.
        end(&other_flow, &code).problem(401, "sign_in_refused", &["invalid_grant"]);
        end(&flow[1..], &code).problem(401, "bad_flow", &["did not start"]);
        end(&flow, &code).ok();
        let calls = provider.seen("paths").len();
        for flow in [&flow, &other_flow] {
            end(flow, &code).problem(401, "bad_flow", &["used already"]);
        }
        assert_eq!(provider.seen("paths").len(), calls);
        assert_eq!(server.run(&["login", "list", "--json"]).rows().len(), 1);

        server.clock.advance("11m".parse().unwrap());
        end(&other_flow, "another").problem(401, "bad_flow", &["expired"]);
    });
}

#[test]
fn a_person_whom_no_rule_admits_is_shown_their_claims_and_a_line_that_works() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        provider.serve(server, "");
        let refusal = host.sign_in(server, provider, "carol");
        let refusal =
            refusal.refused(&["no rule admits carol@example.com", r#"groups = ["sales"]"#]);
        assert_nobody_got_in(server, &host);
        let refused = server.audit(&["--refused"]);
        assert_eq!(column(&refused, "actor_name"), ["carol@example.com"]);

        server.change(
            ADMIT,
            refusal.err.split_once("[groups.linux-dev-vm]: ").unwrap().1,
        );
        host.sign_in(server, provider, "carol").ok();
        let bob = world.host("bob").sign_in(server, provider, "bob");
        bob.refused(&["no rule admits"]);
    });
}

#[test]
fn a_device_flow_that_is_denied_expires_or_breaks_half_way_says_so() {
    let cases = [
        (json!({}), "was denied"),
        (json!({ "deviceCodeSeconds": 1 }), "expired"),
        (json!({}), "HTTP 503, when asked for a person's claims"),
    ];
    // Each waits for the provider's interval.
    in_parallel(cases.len(), |number| {
        let (options, words) = &cases[number];
        with_provider(options.clone(), |provider| {
            let world = World::new();
            let (server, host) = (&world.server, world.host("host"));
            provider.serve(server, "");
            host.point_at(server, "");
            let sign_in = login(&host, &["--device"]);
            provider.break_by("noUserinfo");
            if *words != "expired" {
                sign_in.visit_provider(provider, "alice", *words == "was denied");
            }
            sign_in.finish(None).refused(&[words]);
            assert_nobody_got_in(server, &host);
        });
    });
}

#[test]
fn a_fixed_callback_port_is_used_or_named_as_busy() {
    with_provider(json!({ "deviceFlow": false }), |provider| {
        let world = World::new();
        let (server, host, port) = (&world.server, world.host("host"), Port::reserve());
        provider.serve(server, &format!("callback_port = {}", port.number()));
        host.point_at(server, "");
        let other_program = port.listen();
        let busy = format!("cannot listen on {}", port.address);
        host.run(&["login", "--sso"]).refused(&[&busy, "--device"]);
        host.run(&["login", "--sso", "--device"])
            .refused(&["no device flow", "--browser"]);
        assert_nobody_got_in(server, &host);

        drop(other_program);
        wait_until(|| !port.is_open());
        let over_ssh = host
            .command(&["login", "--sso", "--browser"])
            .env("SSH_TTY", "/dev/pts/1");
        let signed_in = SignIn::start(over_ssh).complete(provider, "alice");
        signed_in.notes(&format!("ssh -L {}:", port.number()));
    });
}

#[test]
fn a_provider_that_fails_is_named_with_its_fault() {
    with_provider(json!({ "refreshTokens": false }), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        provider.serve(server, "");
        host.point_at(server, "");
        for (fault, words) in [
            ("down", "cannot be reached"),
            ("slow", "did not answer within 5s"),
            ("failing", "answered HTTP 503"),
            ("rubbish", "cannot be understood"),
            ("redirect", "answered HTTP 302"),
        ] {
            provider.break_by(fault);
            host.run(&["login", "--sso"])
                .refused(&["identity provider company", words]);
        }
        assert!(!provider.seen("paths").contains(&"/elsewhere".to_owned()));
        server.get("/healthz").send().ok();

        provider.break_by("none");
        host.sign_in(server, provider, "alice")
            .refused(&["no refresh token"]);
        assert_nobody_got_in(server, &host);

        server.change(
            &provider.issuer,
            &provider.issuer.replace("127.0.0.1", "localhost"),
        );
        host.run(&["login", "--sso"]).refused(&["calls itself"]);
    });
}

#[test]
fn no_refresh_token_or_client_secret_is_readable_in_the_database_a_log_or_an_error() {
    const SECRET: &str = "the c1ient+secret/:";
    on_each_database(|database| {
        with_provider(json!({ "clientSecret": SECRET }), |provider| {
            let world = World::on(database);
            let (server, host) = (&world.server, world.host("host"));
            provider.break_by("none");
            provider.serve(
                server,
                "client_secret_file = \"secret\"\nrecheck_every = \"1s\"",
            );
            host.point_at(server, "");
            let mut said = host
                .run(&["login", "--device"])
                .refused(&["cannot use a file"])
                .err;
            fs::write(
                server.folder.join("secret"),
                format!("\u{feff}{SECRET}\r\n"),
            )
            .unwrap();
            said += &host.sign_in(server, provider, "alice").ok().err;
            let issued = provider.seen("issued").len();
            wait_until(|| provider.seen("issued").len() > issued);

            // From here on, the provider quotes in its errors all that it is sent.
            let sign_in = login(&host, &[]);
            let callback = sign_in.visit_provider(provider, "alice", false);
            provider.break_by("echo");
            said += &sign_in
                .finish(callback)
                .refused(&["invalid_client", "***"])
                .err;
            wait_until(|| server.log().contains("refresh_token=***"));
            said += &server
                .run(&["person", "show", "alice@example.com", "--json"])
                .text();
            said += &server.run(&["audit", "--json"]).text();
            said += &server
                .page(&server.sign_in(&server.run(&["open"]).text()), "/")
                .body;
            assert!(said.contains("1 sign-in cannot be checked"));

            server.stop();
            let stored = String::from_utf8_lossy(&database.contents(server)).into_owned();
            assert!(stored.contains("alice@example.com"));
            let on_host = files::text_beneath(&host.folder);
            let everything = [said, stored, on_host, server.log()].concat();
            for secret in provider
                .seen("issued")
                .iter()
                .map(String::as_str)
                .chain(["c1ient"])
            {
                assert!(!everything.contains(secret), "{secret}");
            }
        });
    });
}

#[test]
fn of_several_providers_the_groups_rules_or_the_user_choose_one() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        let other = "[oidc.other]\nissuer = \"http://127.0.0.1:1\"\nclient_id = \"devvm\"";
        provider.serve(server, other);
        let host = world.host("alice");
        host.point_at(server, "");

        host.run(&["login", "--browser"])
            .refused(&["which identity provider", "company and other"]);
        host.run(&["login", "--browser", "--provider", "compnay"])
            .refused(&["no identity provider compnay, only company and other"]);
        for choice in [["--provider", "Company"], ["--group", "linux-dev-vm"]] {
            let login = host.command(&["login", "--browser"]).args(&choice);
            SignIn::start(login).complete(provider, "alice").ok();
        }
    });
}
