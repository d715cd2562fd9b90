//! The fields that commands print with `--json`, in a fleet that gives each of them a value.

use std::fs;

use serde_json::Value;

use super::list::{self, Words};
use crate::harness::relay::Relay;
use crate::harness::sample::report;
use crate::harness::{Host, Output, Port, World};

const CALLER: &str = "<GetCallerIdentityResponse><GetCallerIdentityResult>\
    <Arn>arn:aws:iam::111122223333:user/alice</Arn>\
    </GetCallerIdentityResult></GetCallerIdentityResponse>";
const INSTANCES: &str = "<DescribeInstancesResponse><reservationSet><item><instancesSet><item>\
    <instanceId>i-1</instanceId><privateIpAddress>127.0.0.1</privateIpAddress>\
    </item></instancesSet></item></reservationSet></DescribeInstancesResponse>";

#[test]
fn fields_of_json_output() {
    let world = World::new();
    let (server, guest) = (&world.server, world.guest("guest"));
    let host = world.laptop("laptop", "alice");
    let attach = || {
        let command = host.command(&["attach", "--json", "--name", "web", "--root"]);
        command.arg(&guest.root).args(&["--", "env"]).run()
    };
    let id = attach().json()["id"].as_str().unwrap().to_owned();
    // A failed highstate breaks a link, so the doctors give a hint.
    let highstate = guest.root.join("var/lib/devvm-salt/results/highstate.json");
    fs::write(highstate, report(&["nginx"])["highstate"].to_string()).unwrap();
    guest.run(&["report"]).ok();

    list::check("json", |command, _| {
        let words: Vec<_> = command.split(' ').skip(1).chain(["--json"]).collect();
        let output = match command {
            "devvm attach" => attach(),
            "devvm show" => host.command(&words).arg(&id).run(),
            "devvm whoami --aws" => with_aws_answering(&host, &words, CALLER),
            "devvm discover" => {
                let words = [&words[..], &["provider=aws tag:role=salt"]].concat();
                with_aws_answering(&host, &words, INSTANCES)
            }
            "devvm-server vm show" => server.command(&words).arg(&id).run(),
            "devvm-server person show" => server.command(&words).arg("alice").run(),
            "devvm-server ca status" => {
                server.run(&["ca", "prepare"]).ok();
                server.run(&words)
            }
            "devvm-agent join" => {
                let other = ["--server", &server.url];
                guest.command(&words).args(&other).stdin(&server.key).run()
            }
            _ if command.starts_with("devvm-server ") => server.run(&words),
            _ if command.starts_with("devvm-agent ") => guest.run(&words),
            _ => host.run(&words),
        };
        let printed = serde_json::from_str(&output.out);
        let printed = printed.unwrap_or_else(|_| panic!("{command} printed no JSON: {output:#?}"));
        let mut fields = Words::new();
        add_fields(&printed, "", &mut fields);
        Some(fields)
    });
}

fn with_aws_answering(host: &Host, args: &[&str], answer: &str) -> Output {
    let port = Port::reserve();
    let _aws = Relay::answering(&port, answer);
    host.command(args)
        .env("AWS_ENDPOINT_URL", format!("http://{}", port.address))
        .env("AWS_REGION", "us-east-1")
        .env("AWS_ACCESS_KEY_ID", "test")
        .env("AWS_SECRET_ACCESS_KEY", "test")
        .run()
}

fn add_fields(value: &Value, path: &str, fields: &mut Words) {
    for item in value.as_array().into_iter().flatten() {
        add_fields(item, path, fields);
    }
    for (name, member) in value.as_object().into_iter().flatten() {
        let path = list::within(path, name);
        add_fields(member, &path, fields);
        fields.insert(path);
    }
}
