//! PostgreSQL as companies run it: with a standby, a firewall, TLS or a pooler.

use crate::harness::certificate::Certificate;
use crate::harness::pgbouncer::PgBouncer;
use crate::harness::postgres::{Postgres, run, url_at};
use crate::harness::sample::{POSTGRES_PASSWORD, enrolment, sorted};
use crate::harness::switch::Switch;
use crate::harness::{Database, Server, World, files, report_missing, wait_until};

fn enrol(server: &Server) -> String {
    let body = enrolment();
    server.enrol(&server.key, &body).ok();
    body["id"].as_str().unwrap().to_owned()
}

#[test]
fn a_standby_is_never_kept_and_serves_once_it_is_promoted() {
    let Some(primary) = Postgres::new(None) else {
        return report_missing("PostgreSQL");
    };
    let standby = primary.standby();
    let address = Switch::new(&primary.port);
    let World { server, master, .. } = &World::on(&Database::Postgres(url_at(&address.port)));
    let mut ids = vec![enrol(server)];

    address.lead_to(&standby.port);
    address.cut_open_connections();
    server
        .get("/healthz")
        .send()
        .problem(503, "database_failed", &[]);
    assert!(server.log().contains("as a standby does"));
    address.lead_to(&primary.port);
    ids.push(enrol(server));

    let on_standby = Database::Postgres(url_at(&standby.port));
    wait_until(|| on_standby.count(server, "vms") == 2);
    drop(primary);
    run(&url_at(&standby.port), "SELECT pg_promote()");
    address.lead_to(&standby.port);
    ids.push(enrol(server));
    assert_eq!(master.keys(), sorted(&ids));
    assert_eq!(sorted(server.vms().into_keys()), sorted(&ids));
    wait_until(|| server.get("/healthz").send().status == 200);
}

#[test]
fn connections_that_go_silent_are_closed_and_the_chores_go_on() {
    let Some(postgres) = Postgres::new(None) else {
        return report_missing("PostgreSQL");
    };
    let address = Switch::new(&postgres.port);
    let World { server, master, .. } = &World::on(&Database::Postgres(url_at(&address.port)));
    enrol(server);

    address.silence_open_connections();
    assert!(address.silent_connections() > 0);
    // As another master's server would store it.
    let removal =
        "UPDATE vms SET state = 'removed', cause = 'gone'; UPDATE placements SET owed = 1";
    run(&url_at(&postgres.port), removal);
    wait_until(|| master.keys().is_empty());
    assert_eq!([enrol(server)], *master.keys());
    server.stop();
    wait_until(|| address.silent_connections() == 0);
}

#[test]
fn tls_is_checked_as_libpq_checks_it() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    let ours = Certificate::new(&world.path("ours"), "Our CA", 30);
    let other = Certificate::new(&world.path("other"), "Another CA", 30);
    let Some(postgres) = Postgres::new(Some(&ours)) else {
        return report_missing("PostgreSQL");
    };
    let url = url_at(&postgres.port);
    server.run(&["database", "move", "--to", &url]).ok();
    let open = |changed: &str, hosts_roots: &Certificate| {
        server.edit(&url, changed);
        let command = server.command(&["key", "list"]);
        let output = command.env("SSL_CERT_FILE", &hosts_roots.ca).run();
        server.edit(changed, &url);
        output
    };
    let with = |options: &str| format!("{url}?{options}");
    let rooted = |mode, roots: &Certificate| {
        with(&format!(
            "sslmode={mode}&sslrootcert={}",
            roots.ca.display()
        ))
    };

    open(&with("sslmode=require"), &other).ok();
    open(&with("sslmode=verify-full"), &ours).ok();
    open(&rooted("verify-full", &ours), &other).ok();
    open(&rooted("require", &ours), &other).ok();
    open(&with("sslmode=verify-full"), &other).refused(&["certificate", "sslrootcert"]);
    open(&rooted("require", &other), &ours).refused(&["certificate", "sslrootcert"]);
    open(&with("ssl_mode=verify-full"), &ours).refused(&["`ssl_mode`", "did you mean"]);
    open(&url.replace(POSTGRES_PASSWORD, "wrong"), &ours).refused(&["user and password"]);
}

#[test]
fn pgbouncer_serves_with_its_default_settings() {
    let Some(postgres) = Postgres::new(None) else {
        return report_missing("PostgreSQL");
    };
    let Some(pooler) = PgBouncer::new(&postgres) else {
        return report_missing("PgBouncer");
    };
    let World { server, master, .. } = &World::on(&Database::Postgres(url_at(&pooler.port)));
    let first = enrol(server);
    // From here on, it gets connections that others have used.
    server.restart();
    let second = enrol(server);
    server.run(&["vm", "remove", &first]).ok();
    assert_eq!(master.keys(), [second]);
    server.run(&["doctor"]).ok();
}

/// No test can get a certificate from a public CA. So this checks the two crates by which sqlx would
/// trust one beside `sslrootcert`.
#[test]
fn sqlx_is_built_with_no_cas_of_its_own() {
    let lock = std::fs::read_to_string(files::in_repository("Cargo.lock")).unwrap();
    let entry = |name: &str| {
        let heading = format!("name = \"{name}\"\n");
        let entries = lock.split("[[package]]").filter(|it| it.contains(&heading));
        entries.collect::<String>()
    };
    let (roots, sqlx) = (entry("webpki-roots"), entry("sqlx-core"));
    assert!(!roots.is_empty() && !roots.contains("source = "));
    assert!(sqlx.contains("webpki-roots") && !sqlx.contains("rustls-native-certs"));
}
