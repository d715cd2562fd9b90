//! What the tests of sign-ins have in common.

use serde_json::json;

use crate::harness::provider::Provider;
use crate::harness::sample::column;
use crate::harness::{Host, Server, World, wait_until};

pub const QUICK: &str = "recheck_every = \"1s\"\ngrace = \"4m\"";

/// Returns the laptop, and its one VM.
pub fn signed_in_with_vm(world: &World, provider: &Provider, account: &str) -> (Host, String) {
    let host = world.host(account);
    host.sign_in(&world.server, provider, account).ok();
    let vm = world.up(&host, &format!("{account}-vm"));
    (host, vm)
}

pub fn wait_for_event(server: &Server, action: &str, count: usize) {
    wait_until(|| {
        column(&server.audit(&[]), "action")
            .iter()
            .filter(|it| **it == action)
            .count()
            >= count
    });
}

/// The lease clock counts no jump of over five minutes, so this goes just past the grace.
pub fn let_the_grace_pass(server: &Server) {
    server.clock.advance("241s".parse().unwrap());
}

pub fn wait_for_refreshes(provider: &Provider, count: usize) {
    let so_far = provider.seen("refreshes").len();
    wait_until(|| provider.seen("refreshes").len() >= so_far + count);
}

/// Adds an engineer whose address is verified. Returns that address.
pub fn add_account(provider: &Provider, name: &str) -> String {
    let email = format!("{name}@example.com");
    provider.change(
        name,
        json!({ "email": email, "email_verified": true, "groups": ["engineering"] }),
    );
    email
}

/// The names of the people in that state.
pub fn people_who_are(server: &Server, state: &str) -> Vec<String> {
    let mut people = server.run(&["person", "list", "--json"]).rows();
    people.retain(|it| it["state"] == state);
    column(&people, "name")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

/// Adds `admins` to server.toml.
pub fn name_admins(server: &Server, rules: &str) {
    server.change(
        "\naudit_retention",
        &format!("\nadmins = [{rules}]\naudit_retention"),
    );
}
