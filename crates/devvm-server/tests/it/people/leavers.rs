//! What follows by itself when a person's account at the provider changes.

use std::collections::BTreeSet;

use serde_json::json;

use super::steps::{
    QUICK, let_the_grace_pass, signed_in_with_vm, wait_for_event, wait_for_refreshes,
};
use crate::harness::provider::{ADMIT, with_provider};
use crate::harness::sample::{column, enrolment, sorted};
use crate::harness::sign_in::SignIn;
use crate::harness::{
    Database, Host, World, on_each_database, postgres, report_missing, wait_until,
};

#[test]
fn a_disabled_account_is_suspended_then_loses_its_keys_and_a_new_sign_in_undoes_both() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let World { server, master, .. } = &world;
            provider.serve(server, QUICK);
            let (_, hers) = signed_in_with_vm(&world, provider, "alice");
            let (laptop, his) = signed_in_with_vm(&world, provider, "bob");
            let cookie = server.sign_in(&laptop.run(&["open"]).text());
            let ticket = laptop.ticket("late");

            provider.change("bob", json!({ "disabled": true }));
            wait_for_event(server, "suspend", 1);
            let suspended = ["bob@example.com is suspended", "devvm login --sso"];
            laptop.run(&["up", "--machine", "new"]).refused(&suspended);
            world.guest("late").try_join(ticket).refused(&suspended);
            let whoami = laptop.run(&["whoami"]).err;
            assert!(whoami.ends_with("run `devvm login --sso`\n"), "{whoami}");
            assert_eq!(server.page(&cookie, "/").status, 401);
            let people = server.run(&["person", "list", "--json"]).rows();
            assert_eq!(column(&people, "state"), ["active", "suspended"]);
            assert_eq!(server.vms()[&his]["health"], "cut_off");
            assert_eq!(server.vms()[&hers]["health"], "not_configured");
            world.guest("bob-vm").run(&["renew"]).ok();
            assert_eq!(master.keys(), sorted([&hers, &his]));

            let_the_grace_pass(server);
            wait_until(|| master.keys() == [hers.as_str()]);
            world
                .guest("bob-vm")
                .run(&["renew"])
                .refused(&["the grace is over"]);
            server
                .run(&["vm", "restore", &his])
                .refused(&["stays off the master", "ended their sign-in"]);

            provider.change("bob", json!({ "disabled": false }));
            world.host("other").sign_in(server, provider, "bob").ok();
            assert_eq!(master.keys(), sorted([&hers, &his]));
            assert_eq!(laptop.vms()[&his]["state"], "active");
            wait_for_event(server, "resume", 1);
        });
    });
}

#[test]
fn a_session_that_idled_out_signs_in_again_at_the_next_up_and_never_by_a_shared_key() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, QUICK);
        let (laptop, vm) = signed_in_with_vm(&world, provider, "bob");
        let borrowed = world.host("borrowed");
        borrowed.sign_in(server, provider, "bob").ok();
        let borrowed_token = borrowed.token();
        provider.change("bob", json!({ "disabled": true }));
        wait_for_event(server, "suspend", 2);
        provider.change("bob", json!({ "disabled": false }));
        borrowed.run(&["logout"]).ok();

        laptop.point_at(server, &format!("service_key = \"{}\"", server.key));
        let suspended = laptop.token();
        let up = laptop.command(&["up", "--machine", "bob-vm"]);
        SignIn::start(up).complete(provider, "bob").ok();
        for ended in [suspended, borrowed_token] {
            server
                .get("/v1/vms")
                .bearer(&ended)
                .send()
                .problem(401, "login_ended", &[]);
        }
        let_the_grace_pass(server);
        wait_for_refreshes(provider, 2);
        let listed = &laptop.vms()[&vm];
        assert_eq!(
            (&listed["state"], &listed["verified"]),
            (&json!("active"), &json!(true))
        );
    });
}

#[test]
fn a_changed_group_claim_or_rule_takes_rights_away_and_gives_them_back() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let World { server, master, .. } = &world;
        provider.serve(server, QUICK);
        server
            .set_in_group(r#"viewers = [{ oidc = "company", claims = { groups = "security" } }]"#);
        let (alice, hers) = signed_in_with_vm(&world, provider, "alice");
        let (bob, his) = signed_in_with_vm(&world, provider, "bob");
        // Her VM must go even though she no longer has a login in force.
        alice.run(&["logout"]).ok();

        provider.change("alice", json!({ "groups": ["sales"] }));
        provider.change("bob", json!({ "groups": ["security"] }));
        wait_for_event(server, "suspend", 2);
        assert_eq!(bob.run(&["list", "--all", "--json"]).rows().len(), 2);
        bob.run(&["up", "--machine", "new"])
            .refused(&["no rule admits"]);
        bob.run(&["plugin", "check", "--project", "."])
            .refused(&["may have no VMs"]);
        server
            .enrol(&bob.token(), &enrolment())
            .problem(403, "not_allowed", &[]);
        let_the_grace_pass(server);
        wait_until(|| master.keys().is_empty());

        provider.change("bob", json!({ "groups": ["engineering"] }));
        wait_until(|| master.keys() == [his.as_str()]);
        assert_eq!(server.vms()[&hers]["state"], "lapsed");

        // A provider's table can be renamed, and a rule that is taken out counts at once.
        server.change("company", "renamed");
        bob.run(&["list"]).ok();
        server.change(&ADMIT.replace("company", "renamed"), "");
        bob.run(&["up", "--machine", "new"])
            .refused(&["no rule admits"]);
    });
}

#[test]
fn a_changed_email_renames_its_person_and_gives_them_nothing_of_its_earlier_holder() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, QUICK);
        server.set_in_group(r#"leads = [{ person = "alice@example.com" }]"#);
        provider.change("alice", json!({ "email_verified": true }));
        let (alice, hers) = signed_in_with_vm(&world, provider, "alice");
        let (bob, his) = signed_in_with_vm(&world, provider, "bob");
        let role = |host: &Host| host.run(&["whoami", "--json"]).rows()[0]["role"].take();
        assert_eq!(role(&alice), "lead");

        provider.change("bob", json!({ "email": "alice@example.com" }));
        wait_for_event(server, "rename_person", 1);
        bob.sign_in(server, provider, "bob").ok();
        assert_eq!(bob.vm_ids(), [his.as_str()]);
        assert_eq!(role(&bob), "developer");
        server
            .run(&["person", "show", "alice@example.com"])
            .refused(&["means 2 people"]);

        provider.change("alice", json!({ "email": "a.smith@example.com" }));
        wait_for_event(server, "rename_person", 2);
        assert_eq!(alice.vm_ids(), [hers.as_str()]);
        assert_eq!(alice.vms()[&hers]["owner"], "a.smith@example.com");
        assert_eq!(server.run(&["person", "list", "--json"]).rows().len(), 2);
    });
}

#[test]
fn neither_new_signing_keys_nor_an_outage_longer_than_the_grace_suspends_anyone() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let World { server, master, .. } = &world;
        provider.serve(server, "recheck_every = \"1s\"\ngrace = \"1s\"");
        let (laptop, vm) = signed_in_with_vm(&world, provider, "alice");
        provider.tell("rotateKey", json!({}));
        provider.change(
            "alice",
            json!({ "email": "signed-with-the-new-key@example.com" }),
        );
        wait_for_event(server, "rename_person", 1);

        let trouble = "SELECT COALESCE(trouble, '') FROM sign_ins";
        for (fault, words) in [
            ("down", "cannot be reached"),
            ("failing", "HTTP 503"),
            ("rubbish", "cannot be understood"),
            ("echo", "invalid_client"),
        ] {
            provider.break_by(fault);
            wait_until(|| Database::Sqlite.text(server, trouble).contains(words));
            server.clock.advance("1m".parse().unwrap());
        }
        server
            .run(&["doctor", "--json"])
            .broken_at("credential", &["identity provider company"]);
        server.get("/healthz").send().ok();
        assert_eq!(world.up(&laptop, "alice-vm"), vm);

        provider.break_by("none");
        wait_until(|| Database::Sqlite.text(server, trouble).is_empty());
        assert!(!column(&server.audit(&[]), "action").contains(&"suspend"));
        assert_eq!(master.keys(), [vm]);
    });
}

#[test]
fn the_cap_on_lapses_holds_for_suspended_people() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let World { server, master, .. } = &world;
        provider.serve(server, "recheck_every = \"1s\"\ngrace = \"1s\"");
        let laptop = world.host("alice");
        laptop.sign_in(server, provider, "alice").ok();
        for _ in 0..13 {
            server.enrol(&laptop.token(), &enrolment()).ok();
        }
        provider.change("alice", json!({ "disabled": true }));
        wait_until(|| master.keys().len() == 3);
        server
            .run(&["doctor", "--json"])
            .broken_at("record", &["3 VMs", "the cap on lapses"]);
    });
}

#[test]
fn two_servers_never_refresh_one_token_twice_and_a_leavers_key_leaves_both_masters() {
    let Some(url) = postgres::new_database() else {
        return report_missing("PostgreSQL");
    };
    with_provider(json!({}), |provider| {
        let world = World::on(&Database::Postgres(url));
        provider.serve(&world.server, "recheck_every = \"1s\"\ngrace = \"1s\"");
        let (second, its_master) = world.second_server();
        let (_, hers) = signed_in_with_vm(&world, provider, "alice");
        let (_, his) = signed_in_with_vm(&world, provider, "bob");
        wait_until(|| its_master.keys() == sorted([&hers, &his]));

        // Each answer now takes so long that the next check is due while it is under way.
        provider.tell("state", json!({ "tokenDelayMs": 1500 }));
        wait_for_refreshes(provider, 6);
        // A server that stops in the middle of a refresh still stores the new token.
        world.server.stop();
        wait_for_refreshes(provider, 4);
        let refreshes = provider.seen("refreshes");
        assert_eq!(BTreeSet::from_iter(&refreshes).len(), refreshes.len());
        assert!(!column(&second.audit(&[]), "action").contains(&"suspend"));

        world.server.start();
        provider.tell("state", json!({ "tokenDelayMs": 0 }));
        provider.change("bob", json!({ "disabled": true }));
        wait_until(|| {
            world.master.keys() == [hers.as_str()] && its_master.keys() == [hers.as_str()]
        });
    });
}

#[test]
fn the_people_of_a_client_that_server_toml_no_longer_has_are_suspended() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, "");
        let (laptop, _) = signed_in_with_vm(&world, provider, "alice");
        server.change(
            "client_id = \"devvm\"",
            "client_id = \"new\"\nrecheck_every = \"1s\"",
        );
        laptop
            .run(&["up", "--machine", "new"])
            .refused(&["no longer has the identity provider"]);
        wait_for_event(server, "suspend", 1);
        assert!(provider.seen("refreshes").is_empty());
    });
}

#[test]
fn a_typo_that_suspends_people_is_named_by_the_doctor_the_log_and_the_audit_trail() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, QUICK);
        signed_in_with_vm(&world, provider, "alice");
        signed_in_with_vm(&world, provider, "bob");

        let typos = [
            ("engineering", "enginering", "no rule in their group's"),
            ("id = \"devvm", "id = \"devvn", "`issuer` and `client_id`"),
        ];
        for (turn, (right, wrong, cause)) in (1..).zip(typos) {
            server.change(right, wrong);
            wait_for_event(server, "suspend", 2 * turn);
            let doctor = server.run(&["doctor", "--json"]);
            for words in [
                "2 people are suspended",
                "alice@example.com, bob@example.com",
                cause,
            ] {
                assert!(doctor.out.contains(words), "{doctor:?}");
            }
            doctor.broken_at("credential", &[]);
            assert!(server.log().contains(cause));
            assert!(server.run(&["audit"]).text().contains(cause));

            server.change(wrong, right);
            assert!(!server.run(&["doctor"]).err.contains("suspended"));
            wait_for_event(server, "resume", 2 * turn);
        }
    });
}
