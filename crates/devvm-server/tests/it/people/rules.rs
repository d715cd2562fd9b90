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
        r#"admit = [{ oidc = " Company", anyone = true }, { oidc = "ci", claims = { project_id = 1 } }]"#,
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
        (
            r#"leads = [{ oidc = "company" }]"#,
            r#"leads = [{ oidc = "company", anyone = true }]"#,
        ),
        (
            r#"admit = [{ oidc = "company", claims = {} }]"#,
            "would fit everyone",
        ),
        (
            r#"admit = [{ oidc = "company", claims = { email_verified = true } }]"#,
            "would fit everyone",
        ),
        (
            r#"admit = [{ oidc = "company", anyone = false }]"#,
            "would fit everyone",
        ),
        (
            r#"admit = [{ oidc = "company", anyone = true, claims = { a = 1 } }]"#,
            "either `claims` or",
        ),
        (
            r#"admit = [{ oidc = "ci", anyone = true }]"#,
            "every customer",
        ),
        (
            r#"admit = [{ oidc = "ci", claims = { user_access_level = "owner" } }]"#,
            "every customer",
        ),
        (
            r#"admit = [{ oidc = "ci", claims = { run_attempt = 1, runner_id = 2, job_workflow_ref = "a" } }]"#,
            r#"admit = [{ oidc = "ci", claims = { repository_owner_id"#,
        ),
        (
            r#"admit = [{ oidc = "company", claims = { "a..b" = 1 } }]"#,
            "`a..b` leads nowhere",
        ),
        (
            r#"admit = [{ oidc = "company", claims = { a = {} } }]"#,
            "`a` needs one value",
        ),
        (
            r#"admit = [{ oidc = "company", claims = { a = " " } }]"#,
            "this is empty",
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
    for issuer in [
        "accounts.google.com",
        "Accounts.Google.com.:443/",
        "gitlab.com",
        "login.microsoftonline.com/9188040D-6c67-4c5b-b112-36a304b66dad/v2.0",
    ] {
        let public = PEOPLE.replace("login.test", issuer);
        for rest in [
            "",
            ", anyone = true",
            ", claims = { locale = \"en\", email_verified = true }",
        ] {
            let rule = format!(r#"leads = [{{ oidc = "company"{rest} }}]"#);
            load(&rule, &public).refused(&[
                "would fit strangers",
                r#"leads = [{ oidc = "company", claims"#,
            ]);
        }
        load(
            r#"leads = [{ oidc = "company", claims = { hd = "example.com" } }]"#,
            &public,
        )
        .ok();
        load("", &format!("{public}emails_verified = true"))
            .refused(&["cannot have `emails_verified`"]);
    }
    let github = JOBS.replace("ci.test", "token.actions.githubusercontent.com");
    let by_subject = |sub| {
        load(
            &format!(r#"admit = [{{ oidc = "ci", claims = {{ sub = "{sub}" }} }}]"#),
            &github,
        )
    };
    by_subject("repo:acme@1/app@2:ref:refs/heads/main").ok();
    by_subject("environment:prod:repository_owner:acme").ok();
    by_subject("job_workflow_ref:acme/app/.github/workflows/ci.yml@refs/heads/main")
        .refused(&["every customer"]);

    let with_admins = |rule: &str| {
        fs::write(
            server.settings_path(),
            format!("admins = [{rule}]\n{sound}{both}"),
        )
        .unwrap();
        server.run(&["serve"])
    };
    with_admins(r#"{ oidc = "company" }"#)
        .refused(&[r#"admins = [{ oidc = "company", anyone = true }]"#]);
    with_admins(r#"{ oidc = "ci", claims = { project_id = 1 } }"#).refused(&["must be a person"]);

    let inline = load("", &format!("{PEOPLE}client_secret = \"hunter2-hunter2\""));
    assert!(
        !inline
            .refused(&["`client_secret_file`"])
            .err
            .contains("hunter2")
    );
}
