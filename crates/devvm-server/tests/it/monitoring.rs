//! `/healthz`, the metrics, and JSON logs.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::net::TcpStream;

use jiff::Timestamp;
use regex_lite::Regex;
use serde_json::Value;

use crate::harness::sample::{enrolment, report, token};
use crate::harness::{Answer, Database, Port, World, files, wait_until};

/// A running server, and the port on which it serves its metrics.
pub fn with_metrics(database: &Database) -> (World, Port) {
    let (world, port) = (World::with_stopped_server(database), Port::reserve());
    let setting = format!("metrics_listen = \"{}\"", port.address);
    (world.server).edit("# metrics_listen = \"127.0.0.1:9998\"", &setting);
    world.server.start();
    (world, port)
}

pub fn scrape(port: &Port) -> BTreeMap<String, f64> {
    let mut connection = TcpStream::connect(port.address).unwrap();
    connection
        .write_all(b"GET /metrics HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
        .unwrap();
    let text = Answer::read(connection).ok().body;
    let samples = text.lines().filter(|line| !line.starts_with('#'));
    let pairs = samples.map(|line| line.rsplit_once(' ').unwrap());
    pairs
        .map(|(name, value)| (name.to_owned(), value.parse().unwrap()))
        .collect()
}

#[test]
fn health_fails_with_the_key_store_and_with_the_database() {
    let World { server, master, .. } = &World::new();
    for (path, code) in [
        (master.pki_dir.join("minions"), "key_store_failed"),
        (server.folder.join("devvm.db"), "database_failed"),
    ] {
        let away = path.with_file_name("away");
        fs::rename(&path, &away).unwrap();
        server.get("/healthz").send().problem(503, code, &[]);
        fs::rename(&away, &path).unwrap();
        server.get("/healthz").send().ok();
    }
}

#[test]
fn the_metrics_tell_the_fleet_the_traffic_and_what_is_owed() {
    let (world, port) = with_metrics(&Database::Sqlite);
    let World { server, master, .. } = &world;

    let bodies = [(); 3].map(|()| enrolment());
    for body in &bodies {
        server.enrol(&server.key, body).ok();
    }
    server.report(&bodies[1], &report(&["nginx"])).ok();
    server.enrol(&token("pass"), &enrolment());
    server
        .request("BREW", "/v1/vms/\"}")
        .bearer(&token("login"))
        .send();
    let (accepted, away) = (master.pki_dir.join("minions"), master.pki_dir.join("away"));
    fs::rename(&accepted, &away).unwrap();
    let leave = server
        .delete("/v1/vm")
        .bearer(bodies[0]["vm_token"].as_str().unwrap());
    assert_eq!(leave.send().status, 503);
    let metrics = scrape(&port);
    fs::rename(&away, &accepted).unwrap();

    for (name, value) in [
        (r#"devvm_vms{group="linux-dev-vm",state="active"}"#, 2.0),
        (r#"devvm_vms{group="linux-dev-vm",state="lapsed"}"#, 0.0),
        (r#"devvm_vms{group="linux-dev-vm",state="removed"}"#, 1.0),
        (
            r#"devvm_requests_total{route="POST /v1/vms",outcome="ok"}"#,
            3.0,
        ),
        (
            r#"devvm_requests_total{route="POST /v1/vms",outcome="unknown_ticket"}"#,
            1.0,
        ),
        (
            r#"devvm_request_duration_seconds_count{route="POST /v1/vms"}"#,
            4.0,
        ),
        (r#"devvm_owed_keys{master="main"}"#, 1.0),
        ("devvm_healthy", 0.0),
    ] {
        assert_eq!(metrics.get(name), Some(&value), "{name}");
    }
    assert!(!metrics.keys().any(|name| name.contains("BREW")));
    let ends = metrics[r#"devvm_certificate_expiry_timestamp_seconds{certificate="own"}"#];
    assert_eq!(
        ((ends - Timestamp::now().as_second() as f64) / 86_400.0).round(),
        90.0
    );

    wait_until(|| scrape(&port)[r#"devvm_owed_keys{master="main"}"#] == 0.0);
    assert_eq!(scrape(&port)["devvm_healthy"], 1.0);
    assert_eq!(server.get("/metrics").send().status, 404);

    let rules = fs::read_to_string(files::in_repository("examples/prometheus/alerts.yml")).unwrap();
    let names: Vec<_> = metrics
        .keys()
        .filter_map(|name| name.split('{').next())
        .collect();
    for used in Regex::new(r"devvm_\w+").unwrap().find_iter(&rules) {
        assert!(names.contains(&used.as_str()), "{}", used.as_str());
    }
}

#[test]
fn json_logs_are_one_object_a_line_with_the_requests_id() {
    let World { server, .. } = &World::with_stopped_server(&Database::Sqlite);
    let _serving = server.serve_as_program(&["env", "DEVVM_LOG_FORMAT=json"]);
    let answer = server.get("/v1/vms").bearer(&token("login")).send();

    let log = server.log();
    let mut lines: Vec<Value> = log
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    lines.retain(|line| line["span"]["request_id"] == answer.field("request_id"));
    let [line] = <[Value; 1]>::try_from(lines).unwrap();
    assert_eq!(line["level"], "WARN");
    assert_eq!(line["status"], 401);
    assert_eq!(line["code"], "unknown_login");
    assert_eq!(line["message"], "GET /v1/vms");
    assert_eq!(line["cause"], answer.field("detail"));
}
