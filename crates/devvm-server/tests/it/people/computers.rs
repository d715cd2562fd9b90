//! A login names its computer.

use serde_json::json;

use crate::harness::provider::with_provider;
use crate::harness::sample::column;
use crate::harness::sign_in::SignIn;
use crate::harness::{World, on_each_database};

#[test]
fn lists_say_which_computer_a_login_and_its_vms_are_on() {
    on_each_database(|database| {
        let world = World::on(database);
        let server = &world.server;
        let key = server.add_key(&["--person", "alice"]);
        let (lost, other) = (world.host("lost"), world.host("other"));
        let login = lost.command(&[
            "login",
            "--server",
            &server.url,
            "--computer",
            " <b>Läptop'\r\n",
        ]);
        login.stdin(&key).run().ok();
        other
            .command(&["login", "--server", &server.url])
            .stdin(&key)
            .run()
            .ok();
        let vm = world.up(&lost, "m1");

        let host_name = rustix::system::uname()
            .nodename()
            .to_string_lossy()
            .into_owned();
        let logins = server.run(&["login", "list", "--json"]).rows();
        assert_eq!(column(&logins, "computer"), ["<b>Läptop'", &host_name]);
        assert_eq!(server.vms()[&vm]["computer"], "<b>Läptop'");
        assert!(
            other
                .run(&["list"])
                .text()
                .contains("elsewhere (<b>Läptop')")
        );
        assert!(
            server
                .run(&["person", "show", "alice"])
                .text()
                .contains("<b>Läptop'")
        );
        let cookie = server.sign_in(&other.run(&["open"]).text());
        assert!(
            server
                .page(&cookie, &format!("/vms/{vm}"))
                .body
                .contains("&lt;b&gt;Läptop")
        );

        server.run(&["login", "revoke", &lost.login_id()]).ok();
        other
            .run(&["list"])
            .notes("or `devvm attach` on <b>Läptop';");
    });
}

#[test]
fn a_sign_in_names_it_too_and_control_characters_are_refused() {
    with_provider(json!({}), |provider| {
        let world = World::new();
        let (server, host) = (&world.server, world.host("host"));
        provider.serve(server, "");
        host.point_at(server, "");

        let typed = host.run(&["login", "--sso", "--computer", "a\x1b[2Jb"]);
        assert!(
            typed.status == 2 && typed.err.contains("control character"),
            "{typed:?}"
        );
        let body = json!({ "owner": "dev", "callback_port": 1234, "computer": "a\nb" });
        for path in ["/v1/logins", "/v1/sso/browser-flows"] {
            let answer = server.post(path).bearer(&server.key).json(&body).send();
            answer.problem(422, "invalid_request", &["`computer`", "control character"]);
        }

        SignIn::start(host.command(&["login", "--sso", "--computer", "desk"]))
            .complete(provider, "bob")
            .ok();
        let logins = server.run(&["login", "list", "--all", "--json"]).rows();
        assert_eq!(column(&logins, "computer"), ["desk"]);
    });
}
