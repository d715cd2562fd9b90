//! Someone who has a personal key and also signs in is one person.

use serde_json::json;

use super::steps::{
    QUICK, add_account, let_the_grace_pass, people_who_are, signed_in_with_vm, wait_for_event,
    wait_for_refreshes,
};
use crate::harness::provider::with_provider;
use crate::harness::sample::{column, enrolment, sorted};
use crate::harness::{World, on_each_database, wait_until};

#[test]
fn whichever_came_first_one_removal_closes_both_ways_in() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let World { server, master, .. } = &world;
            provider.serve(server, QUICK);
            let [alice, bob, carol] = ["alice", "bob", "carol"].map(|it| add_account(provider, it));
            let id_of =
                |name: &str| server.run(&["person", "show", name, "--json"]).json()["id"].take();

            // Alice has her key first, and keeps her id.
            let her_key = world.laptop("her-key", "Alice@Example.com");
            let (her_first, her_id) = (world.up(&her_key, "m1"), id_of(&alice));
            let (her_sso, her_second) = signed_in_with_vm(&world, provider, "alice");
            assert_eq!(her_sso.vm_ids(), sorted([her_first, her_second]));
            assert_eq!(id_of(&alice), her_id);
            // Bob signs in first.
            signed_in_with_vm(&world, provider, "bob");
            let his_key = world.laptop("his-key", &bob);
            world.up(&his_key, "m2");
            // Carol is two people, until the provider verifies her address.
            provider.change("carol", json!({ "email_verified": false }));
            signed_in_with_vm(&world, provider, "carol");
            let carols_key = world.laptop("carols-key", &carol);
            world.up(&carols_key, "m3");
            assert_eq!(people_who_are(server, "active").len(), 4);
            provider.change("carol", json!({ "email_verified": true }));
            wait_for_event(server, "merge_person", 2);
            assert_eq!(people_who_are(server, "active"), [&*alice, &bob, &carol]);

            for (account, name, by_key) in [
                ("alice", alice, her_key),
                ("bob", bob, his_key),
                ("carol", carol, carols_key),
            ] {
                assert_eq!(by_key.vms().len(), 2);
                server
                    .run(&["person", "remove", &name, "--yes"])
                    .notes("VMs removed: 2.");
                by_key
                    .run(&["up", "--machine", "new"])
                    .refused(&["admin removed"]);
                by_key
                    .sign_in(server, provider, account)
                    .refused(&["admin removed"]);
            }
            assert!(master.keys().is_empty());
        });
    });
}

#[test]
fn someone_who_was_removed_with_only_a_key_cannot_sign_in() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, "");
        let bob = add_account(provider, "bob");
        let laptop = world.laptop("laptop", &bob);
        server.run(&["person", "remove", &bob, "--yes"]).ok();
        laptop
            .sign_in(server, provider, "bob")
            .refused(&["admin removed"]);
        server.run(&["person", "allow", &bob]).ok();
        laptop.sign_in(server, provider, "bob").ok();
    });
}

#[test]
fn a_disabled_account_also_stops_its_persons_key_and_the_vms_that_joined_with_it() {
    on_each_database(|database| {
        with_provider(json!({}), |provider| {
            let world = World::on(database);
            let World { server, master, .. } = &world;
            provider.serve(server, QUICK);
            let bob = add_account(provider, "bob");
            let (laptop, other) = (world.host("laptop"), world.host("other"));
            laptop.sign_in(server, provider, "bob").ok();
            let key = server.add_key(&["--person", &bob]);
            // Only the key is left, and the provider is still asked.
            laptop.run(&["logout"]).ok();
            other.log_in_with(server, &key, "bob");
            let direct = world.guest("direct");
            let vms = sorted([
                world.up(&other, "m1"),
                direct.join_with_key(server, &key).text(),
            ]);

            provider.change("bob", json!({ "disabled": true }));
            wait_for_event(server, "suspend", 2);
            other
                .run(&["up", "--machine", "new"])
                .refused(&["is suspended"]);
            server
                .enrol(&key, &enrolment())
                .problem(401, "login_suspended", &["personal key"]);
            server
                .run(&["key", "add", "linux-dev-vm", "--person", &bob])
                .refused(&["would not work"]);
            direct.run(&["renew"]).ok();
            assert!(server.vms().values().all(|vm| vm["health"] == "cut_off"));
            let_the_grace_pass(server);
            wait_until(|| master.keys().is_empty());

            provider.change("bob", json!({ "disabled": false }));
            laptop.sign_in(server, provider, "bob").ok();
            assert_eq!(master.keys(), vms);
        });
    });
}

#[test]
fn an_address_that_someone_types_at_the_provider_gives_their_key_no_role() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, QUICK);
        server.set_in_group(r#"leads = [{ person = "lead@example.com" }]"#);
        let leads_vm = world.up(&world.laptop("lead", "lead@example.com"), "m1");
        let bob = add_account(provider, "bob");
        world.host("sso").sign_in(server, provider, "bob").ok();
        let by_key = world.laptop("by-key", &bob);

        provider.change(
            "bob",
            json!({ "email": "lead@example.com", "email_verified": null }),
        );
        wait_for_event(server, "rename_person", 1);
        assert_eq!(
            by_key.run(&["whoami", "--json"]).rows()[0]["role"],
            "developer"
        );
        assert!(!by_key.vm_ids().contains(&leads_vm));
    });
}

#[test]
fn a_key_given_after_a_logout_depends_on_the_provider_and_on_its_table() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, laptop) = (&world.server, world.host("laptop"));
        provider.serve(server, QUICK);
        let bob = add_account(provider, "bob");
        laptop.sign_in(server, provider, "bob").ok();
        laptop.run(&["logout"]).ok();
        wait_for_refreshes(provider, 2);
        let key = server.add_key(&["--person", &bob]);
        let enrol = || server.enrol(&key, &enrolment());
        enrol().ok();

        let other_issuer = format!("{}/other", provider.issuer);
        server.change(&provider.issuer, &other_issuer);
        enrol().problem(401, "login_suspended", &["`issuer` and `client_id`"]);
        server.change(&other_issuer, &provider.issuer);
        enrol().ok();
        provider.change("bob", json!({ "disabled": true }));
        wait_until(|| server.get("/v1/group").bearer(&key).send().status == 401);
    });
}

#[test]
fn restoring_an_older_backup_leaves_them_one_person() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, QUICK);
        let alice = add_account(provider, "alice");
        let by_key = [
            world.laptop("hers", &alice),
            world.laptop("his", "bob@example.com"),
        ];
        world.host("his-sso").sign_in(server, provider, "bob").ok();
        let backup = world.path("backup");
        server.command(&["backup"]).arg(&backup).run().ok();

        world
            .host("her-sso")
            .sign_in(server, provider, "alice")
            .ok();
        provider.change("bob", json!({ "email_verified": true }));
        wait_for_event(server, "merge_person", 2);
        server.stop();
        server.command(&["restore"]).arg(&backup).run().ok();
        let people = server.run(&["person", "list", "--json"]).rows();
        assert_eq!(column(&people, "by"), ["sso", "sso"]);
        let logins = server.run(&["login", "list", "--all", "--json"]).rows();
        for (host, person) in by_key.iter().zip(&people) {
            let login = logins
                .iter()
                .find(|it| it["id"] == host.login_id())
                .unwrap();
            assert_eq!(login["person_id"], person["id"]);
        }
    });
}
