//! The default settings at stand-ins for hosted providers: rig/oidc/habits.mjs.

use std::fs;

use serde_json::json;

use super::steps::wait_for_refreshes;
use crate::harness::provider::{ADMIT, with_provider};
use crate::harness::sign_in::SignIn;
use crate::harness::{World, wait_for};

const WITH_SECRET: &str = "client_secret_file = \"secret\"\nrecheck_every = \"100ms\"";

#[test]
fn each_signs_in_over_ssh_and_refreshes() {
    for (habit, claims, has_device_flow) in [
        ("okta", r#"{ groups = "engineering" }"#, true),
        ("dex", r#"{ groups = "engineering" }"#, true),
        ("google", r#"{ hd = "example.com" }"#, false),
        ("keycloak", r#"{ realm_access.roles = "dev" }"#, false),
    ] {
        with_provider(
            json!({ "habit": habit, "clientSecret": "s~e" }),
            |provider| {
                let world = World::new();
                let (server, host) = (&world.server, world.host("host"));
                fs::write(server.folder.join("secret"), "s~e").unwrap();
                provider.serve(server, WITH_SECRET);
                server.change(r#"{ groups = "engineering" }"#, claims);
                provider.change(
                    "alice",
                    json!({ "hd": "example.com", "realm_access": { "roles": ["dev"] } }),
                );

                host.point_at(server, "login = \"sso\"");
                let sign_in = SignIn::start(host.command(&["login"]).env("SSH_TTY", "/dev/pts/1"));
                assert_eq!(sign_in.user_code.is_some(), has_device_flow, "{habit}");
                sign_in.complete(provider, "alice").ok();
                wait_for_refreshes(provider, 2);
                assert!(!server.log().contains("cannot check"), "{habit}");
            },
        );
    }
}

#[test]
fn entra_is_not_asked_for_consent_and_its_pointer_to_groups_is_named() {
    with_provider(json!({ "habit": "entra" }), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        provider.serve(server, "");
        host.sign_in(server, provider, "alice").ok();

        provider.change("dave", json!({ "_claim_names": { "groups": "src1" } }));
        host.sign_in(server, provider, "dave")
            .refused(&["`groups` leads nowhere", "beyond 200 groups"]);
        let doctor = server.run(&["doctor"]).out;
        assert!(doctor.contains("only a sign-in can tell"), "{doctor}");
    });
}

#[test]
fn the_redirect_address_has_one_exact_port_unless_that_is_in_use() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, "");
        let start = |name| {
            let host = world.host(name);
            host.point_at(server, "");
            SignIn::start(host.command(&["login", "--sso"]))
        };
        // Another test's sign-in may have the port for a moment.
        let usual = "redirect_uri=http%3A%2F%2F127.0.0.1%3A18999%2Fcallback";
        let first = wait_for(|| Some(start("first")).filter(|it| it.link.contains(usual)));
        start("second")
            .complete(provider, "bob")
            .notes("Port 18999 is in use");
        first.complete(provider, "alice").ok();
        assert!(
            server
                .run(&["doctor"])
                .out
                .contains("http://127.0.0.1:18999/callback")
        );
    });
}

#[test]
fn the_doctor_finds_a_wrong_client_before_anyone_signs_in() {
    with_provider(json!({ "clientSecret": "right" }), |provider| {
        let world = World::new();
        let server = &world.server;
        let write_secret = |text| fs::write(server.folder.join("secret"), text).unwrap();
        let doctor = || server.run(&["doctor", "--json"]);
        write_secret("right");
        provider.serve(server, WITH_SECRET);
        assert!(doctor().out.contains("and takes the client"));

        write_secret("wrong");
        doctor().broken_at("credential", &["invalid_client", "`client_secret_file`"]);
        write_secret("right");
        server.change("client_id = \"devvm\"", "client_id = \"devvn\"");
        doctor().broken_at("credential", &["invalid_client", "`client_id`"]);
    });
}

#[test]
fn an_email_fits_only_once_it_is_verified_and_a_rule_that_fits_nobody_is_named() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        provider.serve(server, "");
        server.change(
            ADMIT,
            r#"admit = [{ oidc = "company", claims = { email = "Alice@example.com" } }]"#,
        );
        host.sign_in(server, provider, "alice")
            .refused(&["the provider has not verified it"]);
        server.change("client_id", "emails_verified = true\nclient_id");
        host.sign_in(server, provider, "alice").ok();

        server.set_in_group(
            r#"leads = [{ person = "alcie@example.com" }, { person = "alice@example.com" }]
               viewers = [{ oidc = "company", claims = { "realm_access.role" = "x" } }]"#,
        );
        let doctor = server.run(&["doctor", "--json"]).out;
        assert_eq!(doctor.matches("names nobody").count(), 1, "{doctor}");
        assert!(doctor.contains("the id alcie@example.com"), "{doctor}");
        assert!(
            doctor.contains("`realm_access.role` leads nowhere"),
            "{doctor}"
        );

        server.change("email = \"Alice@example.com\"", "realm_access.role = \"x\"");
        host.sign_in(server, provider, "bob")
            .refused(&["`realm_access.role` leads nowhere", "no such claim"]);
    });
}
