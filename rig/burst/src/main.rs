//! Reads a plan on standard input, sends each call on a new connection, and prints how many failed.

use std::sync::Mutex;

use devvm_client::Client;
use devvm_protocol::message::{EnrolRequest, HookRequest};
use devvm_protocol::report::Report;
use devvm_protocol::{Endpoint, ServiceKey, VmToken};
use serde::Deserialize;

#[derive(Deserialize)]
struct Plan {
    endpoint: Endpoint,
    clients: usize,
    calls: Vec<Call>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Enrol(ServiceKey, EnrolRequest),
    Renew(VmToken),
    Report(VmToken, Box<Report>),
    Hook(HookRequest),
}

fn main() -> serde_json::Result<()> {
    let Plan {
        endpoint,
        clients,
        calls,
    } = serde_json::from_reader(std::io::stdin().lock())?;
    let calls = Mutex::new(calls);
    let fails = |call: &Call| {
        let answer = Client::new(&endpoint, Client::TIMEOUT).and_then(|client| match call {
            Call::Enrol(key, request) => client.enrol(key, request).map(drop),
            Call::Renew(token) => client.renew(token).map(drop),
            Call::Report(token, report) => client.report(token, report).map(drop),
            Call::Hook(request) => client.hook(request).map(drop),
        });
        answer.is_err()
    };
    let client = || {
        std::iter::from_fn(|| calls.lock().ok()?.pop())
            .filter(fails)
            .count()
    };
    let failed: usize = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..clients).map(|_| scope.spawn(client)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("it does not panic"))
            .sum()
    });
    println!("{failed}");
    Ok(())
}
