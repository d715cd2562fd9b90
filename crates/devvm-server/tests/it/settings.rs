//! server.toml and devvm.toml, as people write, mistype and save them.

use std::fs;

use rustix::process::Signal;

use crate::harness::sample::enrolment;
use crate::harness::{Database, World, wait_until};

#[test]
fn a_bad_file_is_reported_and_the_old_settings_stay() {
    for (old, new, words) in [
        ("lease =", "leese =", "did you mean `lease`?"),
        (
            "pki_dir = \"",
            "pki_dir = \"/nonexistent",
            "cannot be written",
        ),
        ("devvm.db", "other.db", "\"`database` has changed"),
        (
            "listen = \"127.0.0.1",
            "listen = \"127.0.0.2",
            "\"`listen` has changed",
        ),
        (
            "# [tls]",
            "[tls]\ncertificate = \"no.pem\"\nkey = \"no.key\"",
            "no.key",
        ),
    ] {
        let World { server, .. } = &World::new();
        server.edit("vms_per_owner = 20", "vms_per_group = 0");
        server.edit(old, new);
        let verdict = server.reload();
        assert!(
            verdict.contains("the old settings stay in force"),
            "{verdict}"
        );
        assert!(verdict.contains(words), "{verdict}");
        server.enrol(&server.key, &enrolment()).ok();
        server.change(new, old);
        assert_eq!(server.enrol(&server.key, &enrolment()).status, 409);
    }
}

#[test]
fn sighup_reloads_the_settings() {
    let World { server, .. } = &World::new();
    let serving = server.serve_as_program(&[]);
    server.edit("vms_per_owner = 20", "vms_per_group = 0");
    serving.signal(Signal::HUP);
    wait_until(|| server.log().contains("reloaded server.toml"));
    assert_eq!(server.enrol(&server.key, &enrolment()).status, 409);
}

#[test]
fn a_mistake_in_the_servers_settings() {
    let World { server, .. } = &World::with_stopped_server(&Database::Sqlite);
    let sound = fs::read(server.settings_path()).unwrap();
    let mistakes: [(&str, &str, &[&str]); 9] = [
        (
            "pki_dir =",
            "pki_dri =",
            &["unknown field `pki_dri`", "did you mean `pki_dir`?"],
        ),
        ("lease =", "Lease =", &["did you mean `lease`?"]),
        ("[groups.", "[group.", &["did you mean `groups`?"]),
        ("\"30d\"", "\"6M\"", &["minutes or months"]),
        ("\"30d\"", "\"a month\"", &["not a length of time"]),
        ("\"linux-dev-vm-\"", "\"linux-*\"", &["holds '*'"]),
        (
            "version = 1",
            "version = 2\nnew_thing = 1",
            &["newer devvm"],
        ),
        (
            "\"30d\"",
            "\"30d\"\n[groups.linux]\nprefix = \"linux-\"",
            &["overlap"],
        ),
        (
            "\"127.0.0.1\"]",
            "\"127.0.0.1:4506\"]",
            &["not a host name"],
        ),
    ];
    for (old, new, words) in mistakes {
        server.edit(old, new);
        server
            .run(&["serve"])
            .refused(&["server.toml"])
            .refused(words);
        fs::write(server.settings_path(), &sound).unwrap();
    }
}

#[test]
fn the_shortest_settings_serve() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let World { server, master, .. } = &world;
    let shortest = format!(
        "url = \"{}\"\nlisten = \"{}\"\ndatabase = \"sqlite://devvm.db\"\n\
         [salt]\nmasters = [\"127.0.0.1\"]\npki_dir = {:?}\n\
         [groups.linux-dev-vm]\nprefix = \"linux-dev-vm-\"\nhook = false\n",
        server.url, server.port.address, master.pki_dir
    );
    fs::write(server.settings_path(), shortest).unwrap();
    server.start();
    let vm = world
        .guest("guest")
        .join_with_key(server, &server.key)
        .text();
    assert_eq!(master.keys(), [vm.as_str()]);
    // The cache and the id are the master's own.
    server.run(&["vm", "remove", &vm]).ok();
    assert_eq!(fs::read_to_string(master.rotation_request()).unwrap(), "hq");
}

#[test]
fn text_that_does_not_decode_is_refused_by_its_file_and_never_written_back() {
    let world = World::with_stopped_server(&Database::Sqlite);
    let server = &world.server;
    let mut latin1 = fs::read(server.settings_path()).unwrap();
    latin1.extend(b"leads = [{ person = \"jos\xe9\" }]\n");
    fs::write(server.settings_path(), &latin1).unwrap();
    for command in [&["serve"][..], &["group", "add", "qa"]] {
        server.run(command).refused(&["server.toml", "UTF-8"]);
    }
    assert_eq!(fs::read(server.settings_path()).unwrap(), latin1);

    let host = world.host("host");
    let login = host.command(&["login", "--server", &server.url]);
    (login.stdin(b"cl\xe9-of-the-recipe").run()).refused(&["standard input", "UTF-8"]);
    host.write_project(b"server = \"https://caf\xe9.example.com\"\n");
    host.run(&["login"]).refused(&["devvm.toml", "UTF-8"]);
}

#[test]
fn a_start_refuses_what_a_reload_does() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let vm = world.up(&world.developer(), "m1");
    server.stop();
    let sound = fs::read(server.settings_path()).unwrap();
    for (old, new, words) in [
        ("\"linux-dev-vm-\"", "\"dev-\"", "another prefix"),
        ("[groups.linux-dev-vm]", "[groups.renamed]", "is gone"),
        ("/pki/master\"", "/pki/other\"", "cannot be written"),
    ] {
        server.edit(old, new);
        // Twice, since a refused start must not count as one that has served.
        for _ in 0..2 {
            server.run(&["serve"]).refused(&["server.toml", words]);
        }
        fs::write(server.settings_path(), &sound).unwrap();
    }

    // With settings that have served, it waits for a master that is out of order.
    let away = master.pki_dir.with_file_name("away");
    fs::rename(&master.pki_dir, &away).unwrap();
    server.start();
    assert_eq!(server.get("/healthz").send().status, 503);
    fs::rename(&away, &master.pki_dir).unwrap();
    world.guest("m1").run(&["renew"]).ok();
    assert_eq!(master.keys(), [vm]);
}

#[test]
fn a_typo_in_devvm_toml_names_its_line_and_quotes_no_key() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let up = || host.command(&["up", "--machine", "m1"]);
    host.write_project(format!(
        "server = \"{}\"\nservice_kye = \"{}\"\n",
        server.url, server.key
    ));
    let output = up()
        .run()
        .refused(&["devvm.toml", "line 2", "did you mean `service_key`?"]);
    assert!(!output.err.contains(&server.key));

    host.write_project(format!(
        "server = \"{}\"\ngroup = \"linux-dev\"\n",
        server.url
    ));
    let output = up().env("DEVVM_SERVICE_KEY", &server.key).run();
    output.refused(&["no group linux-dev", "did you mean linux-dev-vm?"]);
}

#[test]
fn a_choice_may_have_any_case_and_a_lookalike_is_named() {
    let world = World::new();
    let host = world.developer();
    let start = format!("server = \"{}\"\n", world.server.url);
    host.write_project(format!(
        "{start}protocol = \" DevVM\"\nlogin = \"Service_Key\"\n"
    ));
    host.ticket("m1");
    for (line, words) in [
        ("protocol = \"webhok\"", "did you mean `webhook`?"),
        ("group\u{a0}= \"g\"", "U+00A0"),
        ("group = \u{201c}g\u{201d}", "U+201C"),
        ("group = \"g\"\rpin = \"\"", "U+000D"),
    ] {
        host.write_project(format!("{start}{line}"));
        host.run(&["up", "--machine", "m1"])
            .refused(&["line 2", words]);
    }
}

#[test]
fn files_and_keys_work_as_people_save_and_paste_them() {
    let world = World::new();
    let (server, host) = (&world.server, world.host("host"));
    let settings = fs::read_to_string(server.settings_path()).unwrap();
    fs::write(server.settings_path(), as_windows_utf8(&settings)).unwrap();
    server.restart();

    let url = server.url.to_uppercase();
    let project = format!("server = \" {url}/ \"\ngroup = \"Linux-Dev-VM \"\n");
    let key = format!("  \"{}\" \n\n", server.key.to_uppercase());
    for (name, save) in [
        ("utf8", as_windows_utf8 as fn(&str) -> _),
        ("utf16", as_windows_utf16),
    ] {
        host.write_project(save(&project));
        host.command(&["login"]).stdin(save(&key)).run().ok();
        let ticket = host.ticket(name);
        let lines: Vec<_> = ticket
            .as_bytes()
            .chunks(76)
            .map(String::from_utf8_lossy)
            .collect();
        world.guest(name).join(save(&lines.join("\n")));
    }
    assert_eq!(world.master.keys().len(), 2);
}

/// With a byte-order mark and CRLF.
fn as_windows_text(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn as_windows_utf8(text: &str) -> Vec<u8> {
    as_windows_text(text).into_bytes()
}

fn as_windows_utf16(text: &str) -> Vec<u8> {
    as_windows_text(text)
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
