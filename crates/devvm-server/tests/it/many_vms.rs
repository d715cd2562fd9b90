//! The filters of `vm list` and `vm remove`, and the counts of the `key` commands.

use crate::harness::sample::{enrolment, key_id, new_id, sorted, with};
use crate::harness::{Server, World, on_each_database, wait_until};

fn listed(server: &Server, filters: &[&str]) -> Vec<String> {
    let list = server.command(&["vm", "list", "--ids"]).args(filters);
    sorted(list.run().text().lines())
}

fn join_directly(server: &Server, key: &str, owner: &str) -> String {
    let body = with(enrolment(), "owner", owner);
    server.enrol(key, &body).ok();
    body["id"].as_str().unwrap().to_owned()
}

#[test]
fn list_and_remove_choose_by_the_same_filters() {
    on_each_database(|database| {
        let world = World::on(database);
        let World { server, master, .. } = &world;
        let alice = world.laptop("alice", "alice");
        let [silent, lapsed] = ["m1", "m2"].map(|name| world.up(&alice, name));
        let typed = world.up(&world.developer(), "m3");
        let doomed_key = server.add_key(&[]);
        let direct = join_directly(server, &doomed_key, "DEV");
        let qa = world
            .guest("qa")
            .join_with_key(server, &server.add_group("qa"))
            .text();
        let without_agent = join_directly(server, &server.key, "recipe");

        master.delete_key(&lapsed);
        server.wait_for_state(&lapsed, "lapsed");
        server.run(&["key", "revoke", &key_id(&doomed_key)]).ok();
        let sql = format!(
            "UPDATE vms SET seen_at = 1 WHERE id IN ('{silent}', '{without_agent}');
             UPDATE vms SET token_digest = NULL WHERE id = '{without_agent}'"
        );
        database.execute(server, &sql);

        let cases: [(&[&str], &[&String]); 12] = [
            (&["--group", "qa"], &[&qa]),
            (&["--owner", "alice"], &[&silent, &lapsed]),
            (&["--owner", "dev"], &[&typed, &direct]),
            (&["--owner", &key_id(&doomed_key)], &[&direct]),
            (&["--owner", "%"], &[]),
            (&["--key", &key_id(&doomed_key)], &[&direct]),
            (&["--key", &key_id(&server.key)], &[&typed, &without_agent]),
            (&["--login", &alice.login_id()], &[&silent, &lapsed]),
            (&["--state", "Lapsed"], &[&lapsed, &direct]),
            (&["--unseen", "14d"], &[&silent]),
            (&["--unwell"], &[&direct, &lapsed, &typed, &qa]),
            (&["--owner", "alice", "--state", "active"], &[&silent]),
        ];
        master.unchanged_by(|| {
            for (filters, wanted) in cases {
                let wanted = sorted(wanted.iter().copied());
                assert_eq!(listed(server, filters), wanted, "{filters:?}");
                let plan = server.command(&["vm", "remove", "--dry-run", "--json"]);
                let plan = plan.args(filters).run().rows();
                assert_eq!(
                    sorted(plan.iter().map(|vm| vm["id"].as_str().unwrap())),
                    wanted
                );
            }
        });

        let remove = ["vm", "remove", "--owner", "alice", "--yes"];
        server.run(&remove).notes("VMs removed: 2.");
        assert_eq!(master.keys(), sorted([typed, qa, without_agent]));
        assert_eq!(
            listed(server, &["--state", "removed"]),
            sorted([silent, lapsed])
        );
    });
}

#[test]
fn a_vm_whose_key_the_master_has_lost_is_unwell() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let lost = [(); 3].map(|()| join_directly(server, &server.key, "dev"));
    join_directly(server, &server.key, "dev");
    assert!(listed(server, &["--unwell"]).is_empty());
    lost.iter().for_each(|id| master.delete_key(id));
    wait_until(|| listed(server, &["--unwell"]) == sorted(&lost));
}

#[test]
fn a_removal_that_is_unclear_or_unconfirmed_changes_nothing() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let [first, second, third] = [(); 3].map(|()| join_directly(server, &server.key, "dev"));
    master.unchanged_by(|| {
        let remove = |args: &[&str]| server.command(&["vm", "remove"]).args(args).run();
        for usage in [
            &[][..],
            &["--yes"],
            &[&first, "--owner", "dev"],
            &["--state", "gone"],
            &["--unseen", "6M", "--yes"],
        ] {
            assert_eq!(remove(usage).status, 2, "{usage:?}");
        }
        let unknown = new_id();
        remove(&[&first, &unknown]).refused(&[&unknown]);
        remove(&["--group", "linux-dev-vn", "--yes"]).refused(&["did you mean"]);
        assert!(
            remove(&["--unseen", " 6 M"])
                .err
                .contains("minutes or months")
        );
        remove(&["--key", "0123456789ab", "--yes"]).refused(&["no service key"]);
        remove(&["--login", "0123456789ab", "--yes"]).refused(&["no login"]);
        remove(&[&first, "--dry-run"]).notes("Would remove 1 VM.");
        let unasked = remove(&["--owner", "dev"]);
        assert!(unasked.status == 1 && unasked.err.contains("--yes"));
        assert!(unasked.out.contains(&first));
    });

    let remove = ["vm", "remove", &first, &second.to_uppercase(), &first];
    server.run(&remove).notes("VMs removed: 2.");
    assert_eq!(master.keys(), [third]);
}

#[test]
fn ending_a_key_says_what_that_touches_and_what_it_cannot() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        let by_login = world.up(&world.developer(), "m1");
        server.log_in(&server.key);
        let direct = join_directly(server, &server.key, "bob");
        let other = join_directly(server, &server.add_key(&[]), "carol");

        let id = key_id(&server.key);
        let retired = server.run(&["key", "retire", &id]).notes(&direct).err;
        assert!(!retired.contains(&by_login) && !retired.contains(&other));
        server
            .run(&["key", "revoke", &id])
            .notes("with 2 logins")
            .notes("VMs taken off the master: 2.");
        assert_eq!(world.master.keys(), [other]);
    });
}

#[test]
fn a_name_that_is_a_persons_and_was_also_typed_is_refused_as_a_filter() {
    let world = World::new();
    let server = &world.server;
    let own = world.up(&world.laptop("laptop", "bob"), "m1");
    assert_eq!(listed(server, &["--owner", "bob"]), [own.as_str()]);
    let typed = join_directly(server, &server.key, "Bob");

    let refused = server.run(&["vm", "remove", "--owner", "bob", "--yes"]);
    let said = refused.refused(&["means two", &typed]).err;
    let id = &said.split_once("give the id ").unwrap().1[..12];
    assert_eq!(listed(server, &["--owner", id]), [own]);
}
