//! Every stored format, as its program once wrote it, opens whole. Never edit /tests/formats.

use std::fs;
use std::path::Path;

use regex_lite::{NoExpand, Regex};
use serde_json::Value;

use crate::harness::sample::{column, sorted};
use crate::harness::{Database, Guest, Host, Server, World, files, on_each_database};

/// What rig/fixtures.py used, in whose places a test puts its own.
const PORT: &str = ":19999";
const MASTER: &str = "/tmp/master-fixture";
const FOLDER: &str = "/tmp/devvm-fixture";

/// Copies a set of /tests/formats to `old`. Returns its server, which has not opened anything yet.
pub fn unpack(set: &Path, world: &World, database: &Database) -> Server {
    let old = world.path("old");
    files::copy_folder(set, &old);
    let server = Server::in_folder(old.join("server"));
    let port = format!(":{}", server.port.number());
    for (path, contents) in files::beneath(&old) {
        if path
            .extension()
            .is_some_and(|it| it == "json" || it == "toml")
        {
            fs::write(
                path,
                String::from_utf8(contents).unwrap().replace(PORT, &port),
            )
            .unwrap();
        }
    }
    server.edit(MASTER, world.master.root.to_str().unwrap());

    if let Database::Postgres(url) = database {
        let host_name = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let here = format!("{host_name}:{}", old.canonicalize().unwrap().display());
        let there = Regex::new(&format!(r"[\w.-]+:{FOLDER}")).unwrap();
        let dump = fs::read_to_string(old.join("postgres.sql")).unwrap();
        database.execute(&server, &there.replace_all(&dump, NoExpand(&here)));
        server.edit("sqlite://devvm.db", url);
    }
    server
}

#[test]
fn what_a_release_stored_carries_on() {
    let sets: Vec<_> = fs::read_dir(files::in_repository("tests/formats"))
        .unwrap()
        .collect();
    assert!(!sets.is_empty());
    for set in sets {
        let set = set.unwrap().path();
        println!("{}:", set.display());
        on_each_database(|database| carries_on(&set, database));
    }
}

fn carries_on(set: &Path, database: &Database) {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = unpack(set, &world, database);
    let old = world.path("old");
    server.run(&["vm", "restore"]).ok();
    server.start();

    let vms = server.vms();
    let named = |name: Value| vms.values().find(|vm| vm["name"] == name).unwrap();
    let kept = named("kept".into())["id"].as_str().unwrap();
    let destroyed = named("destroyed".into())["id"].as_str().unwrap();
    // Sets have an attached machine and reports from the fifth on.
    let has_reports = old.join("attached").exists();
    let enrolled = if has_reports { 4 } else { 3 };
    assert_eq!(vms.len(), enrolled);
    assert_eq!(vms[kept]["report"].is_object(), has_reports);
    assert_eq!(named(Value::Null)["verified"], true);
    assert_eq!(world.master.keys(), sorted(vms.keys()));
    let events = server.audit(&[]);
    let count = |action| {
        events
            .iter()
            .filter(|event| event["action"] == action)
            .count()
    };
    // Sets have people from the fourth on.
    let has_people = old.join("people").exists();
    // From the tenth on, they have an admin, and a key for two groups that she has made.
    let by_admin = old.join("people/by-admin");
    let keys = 2 + usize::from(has_people) + 2 * usize::from(by_admin.exists());
    assert_eq!((count("enrol"), count("add_key")), (enrolled, keys));
    if has_people {
        people_carry_on(&old.join("people"));
    }
    if by_admin.exists() {
        let logins = Host::new(by_admin).run(&["whoami", "--json"]).rows();
        assert_eq!(column(&logins, "state"), ["active"; 2]);
        let admin = Host::new(old.join("people/personal-key"));
        let keys = admin.run(&["admin", "key", "list", "--json"]).rows();
        assert_eq!(
            (&keys[1]["groups"][1], &keys[1]["by_admin"]),
            (&"qa".into(), &true.into())
        );
    }

    // The sixth has a CA that is being replaced, and the others have had one CA.
    let ca = server.run(&["ca", "status", "--json"]).json();
    let is_prepared = server.folder.join("next-ca.key").exists();
    assert_eq!(
        ca["stage"],
        if is_prepared { "prepared" } else { "settled" }
    );
    assert_eq!(
        (&ca["server_id"], &ca["vms"]),
        (&ca["pin"], &Value::Array(vec![]))
    );

    // The login, the webhook's key, devvm.toml, and both kinds of machine record.
    let host = Host::new(old.join("host"));
    let logins = host
        .run(&["whoami", "--json"])
        .notes(&format!("Removed {destroyed}"))
        .rows();
    assert_eq!(column(&logins, "state"), ["active", "unknown"]);
    let listed = host.run(&["list", "--json"]).rows();
    assert_eq!(column(&listed, "id"), [kept]);
    assert_eq!(column(&listed, "project"), ["/srv/project"]);

    // The identities, a ticket and the service key.
    for name in ["kept", "by-aws"] {
        Guest::new(old.join(name)).run(&["renew"]).ok();
    }
    assert_eq!(Guest::new(old.join("kept")).join(host.ticket("kept")), kept);
    let ticket = fs::read(old.join("ticket-kept")).unwrap();
    world
        .guest("new")
        .try_join(ticket)
        .refused(&[&format!("reach 127.0.0.1{PORT}")]);
    let key = fs::read_to_string(old.join("service-key")).unwrap();
    world.host("newcomer").log_in_with(&server, &key, "dev");
    assert_eq!(server.vms()[kept]["health"], "not_configured");
    if has_reports {
        attached_carries_on(&old.join("attached"), &server, &key);
    }
}

/// Its host has logged out.
fn attached_carries_on(folder: &Path, server: &Server, key: &str) {
    let host = Host::new(folder.join("host"));
    host.log_in_with(server, key, "dev");
    let listed = host.run(&["list", "--json"]).rows();
    assert_eq!(column(&listed, "target"), ["env"]);
    let highstate = &listed[0]["report"]["highstate"];
    assert_eq!(highstate["outcome"], "passed");

    let guest = Guest::new(folder.join("guest"));
    guest.run(&["renew"]).ok();
    let own = guest.run(&["report", "--json"]).json();
    assert_eq!(&own["report"]["highstate"], highstate);
    let settings = files::beneath(&guest.root.join("etc/salt/minion.d"));
    let settings = String::from_utf8(settings.into_values().flatten().collect()).unwrap();
    assert!(settings.contains("saltenv") && settings.contains("web"));
}

fn people_carry_on(folder: &Path) {
    for (host, name) in [
        ("personal-key", "carol"),
        ("sso", "alice@example.com"),
        ("id-token", "job"),
    ] {
        let host = Host::new(folder.join(host));
        let logins = host.run(&["whoami", "--json"]).rows();
        assert_eq!(
            (column(&logins, "owner"), column(&logins, "state")),
            (vec![name], vec!["active"])
        );
        assert_eq!(logins[0]["verified"], true);
        host.ticket("new");
    }
}
