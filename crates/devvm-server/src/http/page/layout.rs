//! What surrounds every page, and the small parts that pages share. maud escapes all text.

use devvm_local::terminal::{self, age, minute};
use devvm_protocol::Problem;
use devvm_protocol::health::Health;
use devvm_protocol::message::Vm;
use devvm_protocol::people::Role;
use jiff::Timestamp;
use maud::{DOCTYPE, Markup, html};

use crate::identity::Visitor;

pub fn page(title: &str, visitor: Option<&Visitor>, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · devvm" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/style.css";
            }
            body {
                header {
                    a.brand href="/" { "devvm" }
                    @if let Some(visitor) = visitor {
                        @if visitor.sees_audit_trail() { a href="/audit" { "Audit trail" } }
                        span.quiet {
                            @match visitor {
                                Visitor::Operator(_) => "Operator: all VMs",
                                Visitor::Developer(developer) => {
                                    @let person = developer.person();
                                    bdi { (terminal::name(&person.name, person.verified)) }
                                    @if person.role == Role::Developer { ", in " } @else { ", " (person.role) " of " }
                                    (developer.login().group)
                                }
                            }
                        }
                        form method="post" action="/sign-out" { button { "Sign out" } }
                    }
                }
                main { (content) }
            }
        }
    }
}

/// `list` is the link back to the list of VMs.
pub fn refusal(problem: &Problem, is_partly_done: bool, list: &str) -> String {
    let title = match problem.status {
        _ if is_partly_done => "That is on record, but the master has yet to follow",
        401 => "You are not signed in",
        403 => "That is not allowed",
        404 | 405 => "There is no such page",
        500.. => "The server is out of order",
        _ => "That did not work",
    };
    let content = html! {
        h1 { (title) }
        (warning(&problem.detail, Some(&problem.hint)))
        @if problem.status != 401 { p { a href=(list) { "← All VMs" } } }
        p.quiet { "Request " (problem.request_id) }
    };
    page(title, None, content).into_string()
}

/// `command` makes a new link.
pub fn signed_out(command: &str) -> Markup {
    let content = html! {
        h1 { "You are signed out" }
        p { "To sign in again, run " code { (command) } "." }
    };
    page("Signed out", None, content)
}

/// The link's token is in its fragment, which reaches no log, proxy or chat preview.
pub fn signing_in() -> Markup {
    let content = html! {
        h1 { "Signing in" }
        p #status role="status" { "This step needs JavaScript. The other pages do not." }
        script src="/sign-in.js" {}
    };
    page("Signing in", None, content)
}

pub fn warning(what: &str, hint: Option<&str>) -> Markup {
    html! {
        div.warning role="alert" {
            p { "Problem: " strong { (what) } }
            @if let Some(hint) = hint { p { "What to do: " (with_code(hint)) } }
        }
    }
}

/// What is between backticks becomes code.
pub fn with_code(text: &str) -> Markup {
    html! {
        @for (at, part) in text.split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

pub fn health(health: Health) -> Markup {
    html! { span class={ "health " (health) } { (health_name(health)) } }
}

pub fn health_name(health: Health) -> String {
    health.to_string().replace('_', " ")
}

pub fn owner(vm: &Vm) -> Markup {
    html! {
        bdi { (vm.owner) }
        @if vm.verified { " " span.badge title="A personal key, an identity provider or AWS vouched for this owner" { "verified" } }
        @else { " " span.quiet title="This name was typed, and nobody vouched for it" { "(unverified)" } }
    }
}

pub fn state(vm: &Vm) -> Markup {
    html! { span class={ "state " (vm.state) } { (vm.state) } }
}

pub fn ago(moment: Timestamp) -> Markup {
    html! { time datetime=(format!("{moment:.0}")) title=(minute(moment)) { (age(moment)) " ago" } }
}

pub fn last_seen(vm: &Vm) -> Markup {
    vm.seen_at.map_or(html! { "never" }, ago)
}

/// With commas between the thousands.
pub fn number(count: u32) -> String {
    indicatif::HumanCount(count.into()).to_string()
}

/// Such as `1 join` or `1,200 joins`.
pub fn counted(count: u32, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", number(count))
}
