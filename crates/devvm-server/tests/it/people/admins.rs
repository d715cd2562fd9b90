//! `devvm admin`

use serde_json::{Value, json};

use super::steps::{
    QUICK, add_account, let_the_grace_pass, name_admins, people_who_are, signed_in_with_vm,
    wait_for_event, wait_for_refreshes,
};
use crate::harness::provider::with_provider;
use crate::harness::sample::{column, enrolment, key_id};
use crate::harness::{Host, Output, World, in_parallel, on_each_database, wait_until};

fn admin(host: &Host, args: &[&str]) -> Output {
    host.command(&["admin"]).args(args).run()
}

fn helpdesk(world: &World) -> Host {
    name_admins(&world.server, r#"{ person = "helen" }"#);
    world.laptop("helpdesk", "helen")
}

fn add_key(host: &Host, person: &str) -> Output {
    admin(host, &["key", "add", "linux-dev-vm", "--person", person])
}

#[test]
fn a_script_onboards_and_offboards_200_people_and_the_audit_trail_names_the_admin() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let helen = helpdesk(&world);
    let for_everyone = |work: &(dyn Fn(&str) + Sync)| {
        in_parallel(4, |part| {
            (0..50).for_each(|number| work(&format!("person-{part}-{number}")))
        });
    };

    for_everyone(&|name| {
        let added = admin(
            &helen,
            &["--json", "key", "add", "linux-dev-vm", "--person", name],
        )
        .json();
        server
            .enrol(&server.log_in(added["key"].as_str().unwrap()), &enrolment())
            .ok();
    });
    assert_eq!(master.keys().len(), 200);
    assert_eq!(
        admin(&helen, &["person", "list", "--json"]).rows().len(),
        201
    );
    for_everyone(&|name| {
        let ended = admin(&helen, &["person", "remove", name, "--yes", "--json"]).json();
        let vm = ended["vm_ids"][0].as_str().unwrap().to_owned();
        assert!(!master.keys().contains(&vm));
    });
    assert!(master.keys().is_empty());

    let mut events = server.audit(&[]);
    events.retain(|it| {
        it["owner"]
            .as_str()
            .is_some_and(|name| name.starts_with("person-"))
    });
    for action in ["add_key", "remove_person", "remove"] {
        let by: Vec<_> = events
            .iter()
            .filter(|it| it["action"] == action)
            .map(|it| (&it["actor"], &it["actor_name"]))
            .collect();
        assert_eq!(
            by,
            [(
                &json!(format!("admin {}", helen.login_id())),
                &json!("helen")
            ); 200]
        );
    }
}

#[test]
fn an_admin_gets_the_operators_words_output_and_plans() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let helen = helpdesk(&world);
        let (key, bob) = (add_key(&helen, "a/b?c&d #é").text(), world.host("bob"));
        bob.log_in_with(server, &key, "bob");
        world.up(&bob, "m1");
        world.developer();
        let (key, login) = (key_id(&key), bob.login_id());

        // A table of VMs has their ages, which move.
        let without_ages = |text: String| {
            regex_lite::Regex::new(r"( +\d+s)+ +")
                .unwrap()
                .replace_all(&text, " ")
                .into_owned()
        };
        for args in [
            &["person", "list"][..],
            &["person", "show", "a/b?c&d #é"],
            &["person", "show", "a/b?c&d #é", "--json"],
            &["person", "remove", "a/b?c&d #é", "--dry-run"],
            &["person", "allow", "helen"],
            &["login", "list", "--all", "--json"],
            &["login", "revoke", &login, "--dry-run"],
            &["key", "revoke", &key, "--dry-run"],
        ] {
            let [remote, local] = [admin(&helen, args).ok(), server.run(args).ok()];
            assert_eq!(
                (without_ages(remote.out), remote.err),
                (without_ages(local.out), local.err)
            );
        }
        assert_eq!(
            column(&admin(&helen, &["key", "list", "--json"]).rows(), "person"),
            ["helen", "a/b?c&d #é"]
        );
        admin(&helen, &["person", "remove", "a/b?c&d #é", "--json"]).refused(&["--yes"]);
        admin(&helen, &["person", "show", "nobody"]).refused(&["nobody has the name"]);
        assert_eq!(master.keys().len(), 1);

        assert_eq!(
            admin(&helen, &["key", "retire", &key, "--json"]).json()["state"],
            "retired"
        );
        admin(&helen, &["login", "revoke", &login]).notes("VMs taken off the master: 1.");
        assert!(master.keys().is_empty());
        admin(&helen, &["key", "revoke", &key]).notes("Revoked key");
    });
}

#[test]
fn each_overreach_gets_its_own_message_and_changes_nothing() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, "");
        let by_id = world.laptop("by-id", "vera");
        let id = server.run(&["person", "show", "vera", "--json"]).json()["id"].take();
        server.set_in_group(&format!(
            "leads = [{{ person = \"Lee\" }}]\nviewers = [{{ person = {id} }}]"
        ));
        let by_email = r#"{ oidc = "company", claims = { email = "ida@example.com" } }"#;
        name_admins(
            server,
            &format!(r#"{{ person = "helen" }}, {{ person = "hugo" }}, {by_email}"#),
        );
        let helen = world.laptop("helpdesk", "helen");
        world.host("alice").sign_in(server, provider, "alice").ok();
        let leads_key = key_id(&server.add_key(&["--person", "lee"]));
        let shared_key = key_id(&server.key);
        let (developer, typed) = (world.laptop("dave", "dave"), world.host("typed"));
        typed.log_in_with(server, &server.key, "helen");
        let stored =
            || ["key", "person", "login"].map(|what| server.run(&[what, "list", "--json"]).json());
        let before = stored();

        for (name, words) in [
            (" LEE\r", "is a lead of group linux-dev-vm"),
            ("vera", "is a viewer"),
            (id.as_str().unwrap(), "is a viewer"),
            ("helen", "is an admin"),
            // These two have yet to come.
            ("hugo", "is an admin"),
            ("ida@example.com", "is an admin"),
            ("Alice@example.com", "signs in"),
        ] {
            add_key(&helen, name).refused(&[words, "only the operator can"]);
        }
        admin(&helen, &["key", "add", "linux-dev-vm"]).refused(&["cannot add a shared key"]);
        for verb in ["retire", "revoke"] {
            admin(&helen, &["key", verb, &shared_key]).refused(&["is a shared key"]);
            admin(&helen, &["key", verb, &leads_key]).refused(&["is a lead"]);
        }
        for (host, words) in [
            (&developer, "dave is not an admin"),
            (&by_id, "admins = [{ person ="),
            (&typed, "only a verified person"),
        ] {
            add_key(host, "newcomer").refused(&[words]);
            admin(host, &["person", "remove", "helen", "--yes"]).refused(&[words]);
        }
        assert_eq!(stored(), before);

        server.change(r#"{ person = "helen" }, "#, "");
        admin(&helen, &["person", "list"]).refused(&["helen is not an admin"]);
    });
}

#[test]
fn a_key_that_an_admin_has_kept_gets_neither_a_later_role_nor_a_later_sign_in() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let World { server, master, .. } = &world;
        provider.serve(server, QUICK);
        let (helen, bob) = (helpdesk(&world), add_account(provider, "bob"));
        let key = add_key(&helen, &bob).text();
        let (kept, his) = (world.host("kept"), world.host("his"));
        kept.log_in_with(server, &key, "bob");
        his.log_in_with(server, &key, "bob");
        world.up(&kept, "planted");
        server.enrol(&key, &enrolment()).ok();
        let his_vm = world.up(&his, "m1");

        server.set_in_group(&format!("leads = [{{ person = \"{bob}\" }}]"));
        server.change(
            "admins = [",
            &format!("admins = [{{ person = \"{bob}\" }}, "),
        );
        kept.run(&["list", "--all"]).refused(&["carries no role"]);
        admin(&kept, &["person", "list"]).refused(&["carries no role"]);
        assert!(
            server
                .run(&["doctor", "--json"])
                .out
                .contains("whose keys an admin made")
        );

        his.sign_in(server, provider, "bob").ok();
        assert!(his.run(&["whoami"]).text().contains("lead, admin"));
        let stopped = ["the key that an admin made no longer counts"];
        kept.run(&["up", "--machine", "new"]).refused(&stopped);
        server
            .enrol(&key, &enrolment())
            .problem(401, "login_suspended", &stopped);
        let_the_grace_pass(server);
        wait_until(|| master.keys() == [his_vm.as_str()]);

        // Nor does a removal that is taken back free the name.
        admin(&helen, &["person", "remove", &bob, "--yes"]).ok();
        add_key(&helen, &bob).refused(&["is an admin"]);
        admin(&helen, &["person", "allow", &bob]).ok();
        add_key(&helen, &bob).refused(&["is an admin"]);
    });
}

/// Every call that changes anything, about every name, in an order that the seed decides.
#[test]
fn no_sequence_of_calls_gives_an_admin_a_role_or_someones_sign_in() {
    use rand::prelude::*;
    with_provider(json!({}), |provider| {
        let world = World::new();
        let server = &world.server;
        provider.serve(server, "");
        let alice = add_account(provider, "alice");
        let (_, hers) = signed_in_with_vm(&world, provider, "alice");
        server.set_in_group(r#"leads = [{ person = "lee" }, { person = "later" }]"#);
        name_admins(server, r#"{ person = "helen" }, { person = "hugo" }"#);
        let [token, ..] =
            ["helen", "lee", "hugo"].map(|it| server.log_in(&server.add_key(&["--person", it])));
        let people = server.run(&["person", "list", "--json"]).rows();
        let mut names = vec![
            "lee",
            "LEE",
            "later",
            "hugo",
            "dave",
            &alice,
            "ALICE@example.com",
        ];
        names.extend(
            people
                .iter()
                .filter(|it| it["name"] != "helen")
                .map(|it| it["id"].as_str().unwrap()),
        );

        let call = |path: &str, body: Value| {
            server
                .post(&format!("/v1/admin/{path}"))
                .bearer(&token)
                .json(&body)
                .send()
        };
        let mut random = StdRng::seed_from_u64(1);
        let mut logins = Vec::new();
        for _ in 0..150 {
            let name = names.choose(&mut random).unwrap();
            let answer = match random.random_range(0..4) {
                0 => call("endings", json!({ "person": name })),
                1 => call("person/allow", json!({ "name": name })),
                _ => call(
                    "keys",
                    json!({ "groups": ["linux-dev-vm"], "person": name }),
                ),
            };
            assert!(answer.status < 500, "{answer:?}");
            if let Some(key) = answer.json()["key"].as_str() {
                let login = server.log_in(key);
                let person =
                    server.get("/v1/group").bearer(&login).send().ok().json()["person"].take();
                assert_eq!(
                    person,
                    json!({ "name": "dave", "verified": true, "role": "developer", "may_enrol": true, "admin": false })
                );
                assert_eq!(
                    server
                        .get(&format!("/v1/vms/{hers}"))
                        .bearer(&login)
                        .send()
                        .status,
                    403
                );
                logins.push(login);
            }
        }
        assert!(!logins.is_empty());
    });
}

#[test]
fn an_admin_by_claims_needs_no_group_and_stops_when_the_provider_does_not_vouch() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, carol) = (&world.server, world.host("carol"));
        provider.serve(server, QUICK);
        server.add_group("qa");
        name_admins(
            server,
            r#"{ oidc = "company", claims = { groups = "sales" } }"#,
        );
        carol.sign_in(server, provider, "carol").ok();
        add_key(&carol, "dave").ok();
        carol
            .run(&["up", "--machine", "m1"])
            .refused(&["no rule admits"]);
        wait_for_refreshes(provider, 2);
        assert!(people_who_are(server, "suspended").is_empty());

        provider.answer_with(json!({ "status": 400 }));
        wait_until(|| server.log().contains("cannot check a sign-in"));
        let_the_grace_pass(server);
        add_key(&carol, "erin").refused(&["cannot act as an admin"]);
        provider.answer_with(Value::Null);
        provider.change("carol", json!({ "groups": [] }));
        wait_for_event(server, "suspend", 1);
        add_key(&carol, "erin").refused(&["no rule admits"]);
    });
}
