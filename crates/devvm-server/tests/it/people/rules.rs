//! Mistakes in `[oidc.NAME]` and in a group's rules.

use std::fs;

use crate::harness::{Database, World};

const PEOPLE: &str = "[oidc.company]\nissuer = \"https://login.test\"\nclient_id = \"devvm\"\n";
const JOBS: &str = "[oidc.ci]\nissuer = \"https://ci.test\"\naudience = \"devvm\"\n";

#[test]
fn each_mistake_is_named() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    let sound = fs::read_to_string(server.settings_path()).unwrap();
    // The file ends in its group's table.
    let load = |rules: &str, providers: &str| {
        fs::write(
            server.settings_path(),
            format!("{sound}{rules}\n{providers}"),
        )
        .unwrap();
        server.run(&["key", "list"])
    };
    let both = format!("{PEOPLE}{JOBS}");
    load(
        r#"admit = [{ oidc = " Company" }, { oidc = "ci", claims = { id = 1 } }]"#,
        &both,
    )
    .ok();

    for (rules, words) in [
        (r#"admit = [{ oidc = "compnay" }]"#, "did you mean company?"),
        (r#"leads = [{ oidc = "okta" }]"#, "there is no [oidc.okta]"),
        (
            r#"admit = [{ claims = { groups = "x" } }]"#,
            "names no provider",
        ),
        ("viewers = [{}]", "names no provider"),
        (
            r#"admit = [{ oidc = "ci" }]"#,
            "every customer of https://ci.test",
        ),
        (
            r#"viewers = [{ oidc = "ci", claims = { aud = "devvm" } }]"#,
            "every customer",
        ),
        (
            r#"admit = [{ oidc = "ci", claims = { ref = "main", environment = "prod" } }]"#,
            "every customer",
        ),
        (r#"leads = ["alice"]"#, r#"like { person = "alice" }"#),
        (
            r#"admit = [{ oidc = "company", claim = { a = "b" } }]"#,
            "did you mean `claims`?",
        ),
        (
            r#"admit = [{ oidc = "company", claims = { a = ["b"] } }]"#,
            "`a` needs one value",
        ),
        (
            r#"leads = [{ person = "alice", oidc = "company" }]"#,
            "either `person`",
        ),
    ] {
        load(rules, &both).refused(&[words]);
    }
    for (providers, words) in [
        (PEOPLE.replace("https", "http"), "must be an https URL"),
        (
            PEOPLE.replace("https://login", "http://127.0.0.1"),
            "must be an https URL",
        ),
        (
            PEOPLE.replace("login.test", "me:pw@login.test"),
            "must be an https URL",
        ),
        (
            PEOPLE.replace("client_id", "# client_id"),
            "either `client_id` or `audience`",
        ),
        (
            format!("{PEOPLE}audience = \"x\""),
            "either `client_id` or `audience`",
        ),
        (PEOPLE.replace(".company", ""), "like [oidc.company]"),
        (
            PEOPLE.replace(".test", ".test/.well-known/openid-configuration"),
            "the part before /.well-known",
        ),
        (format!("{JOBS}client_secret_file = \"x\""), "has no use"),
        (
            format!("{PEOPLE}{}", PEOPLE.replace("company", "twin")),
            "the same provider",
        ),
    ] {
        load("", &providers).refused(&[words]);
    }
    let inline = load("", &format!("{PEOPLE}client_secret = \"hunter2-hunter2\""));
    assert!(
        !inline
            .refused(&["`client_secret_file`"])
            .err
            .contains("hunter2")
    );
}
