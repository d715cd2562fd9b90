//! A server that gets a new address.

use crate::harness::certificate::Certificate;
use crate::harness::sample::column;
use crate::harness::{Host, Port, Server, World};

/// The first step of a planned move: the server is at both addresses, and names the new one first.
fn serve_at_both(server: &Server, new: &Port) {
    let (old_url, old) = (&server.url, server.port.address);
    let urls = format!("url = \"{}\"\nother_urls = [\"{old_url}\"]", new.url());
    server.edit(&format!("\nurl = \"{old_url}\""), &format!("\n{urls}"));
    server.edit(
        &format!("\nlisten = \"{old}\""),
        &format!("\nlisten = [\"{}\", \"{old}\"]", new.address),
    );
    server.restart();
}

fn leave_the_old_address(server: &Server) {
    server.edit(&format!("other_urls = [\"{}\"]", server.url), "");
    server.edit(&format!(", \"{}\"]", server.port.address), "]");
    server.restart();
}

fn move_without_notice(server: &Server, new: &Port) {
    server.edit(&server.port.address.to_string(), &new.address.to_string());
    server.restart();
}

fn point_at(host: &Host, url: &str) {
    host.write_project(format!("server = \"{url}\"\n"));
}

#[test]
fn whoever_has_called_during_a_move_needs_no_change() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let host = world.developer();
    point_at(&host, &server.url);
    let [running, halted, doomed] =
        ["running", "halted", "doomed"].map(|name| world.up(&host, name));
    let direct = world.guest("direct");
    direct.join_with_key(server, &server.key).ok();
    let login = host.login_id();

    let new = Port::reserve();
    serve_at_both(server, &new);
    world.guest("running").run(&["renew"]).ok();
    direct.run(&["renew"]).ok();
    host.run(&["list"]).ok();
    server.stop();
    host.destroy("doomed").notes("is queued");
    server.start();
    leave_the_old_address(server);

    world.guest("running").run(&["renew"]).ok();
    direct.run(&["leave"]).ok();
    world
        .guest("halted")
        .run(&["renew"])
        .refused(&["cannot reach"]);
    assert_eq!(world.up(&host, "halted"), halted);
    world.guest("halted").run(&["renew"]).ok();
    assert!(!master.keys().contains(&doomed) && master.keys().contains(&running));

    // Projects are changed one by one, so both spellings must find the login.
    for url in [&new.url(), &server.url, &new.url()] {
        point_at(&host, url);
        assert_eq!(world.up(&host, "running"), running);
    }
    assert_eq!(
        column(&host.run(&["whoami", "--json"]).rows(), "server"),
        [new.url()]
    );
    assert_eq!(host.login_id(), login);

    point_at(&host, &server.url);
    host.command(&["login"]).stdin(&server.key).run().ok();
    assert_eq!(world.up(&host, "running"), running);
}

#[test]
fn after_a_move_without_notice_the_new_address_in_devvm_toml_is_enough() {
    for first_command in [
        &["list"][..],
        &["up", "--machine", "kept"],
        &["destroy", "--machine", "late"],
    ] {
        let world = World::new();
        let World { server, master, .. } = &world;
        let host = world.developer();
        let [kept, queued, _] = ["kept", "queued", "late"].map(|name| world.up(&host, name));
        let new = Port::reserve();
        move_without_notice(server, &new);
        host.destroy("queued").notes("is queued");

        point_at(&host, &new.url());
        let done = host.run(first_command).ok();
        assert!(!done.err.contains("warning"), "{}", done.err);
        assert!(!master.keys().contains(&queued));
        assert_eq!(world.up(&host, "kept"), kept);
        world.guest("kept").run(&["renew"]).ok();
        assert_eq!(server.run(&["login", "list", "--json"]).rows().len(), 1);
    }
}

#[test]
fn a_login_does_not_follow_devvm_toml_to_another_server() {
    let (world, other) = (World::new(), World::new());
    let host = world.developer();
    point_at(&host, &other.server.url);
    host.run(&["up", "--machine", "m1"])
        .refused(&["not logged in"]);
    assert!(!other.server.log().contains("/v1/"));
}

#[test]
fn a_server_cannot_claim_another_servers_projects_by_announcing_its_url() {
    let (world, greedy) = (World::new(), World::new());
    let claim = format!("\nother_urls = [\"{}\"]\nlisten", world.server.url);
    greedy.server.change("\nlisten", &claim);
    let host = world.host("host");
    host.log_in(&greedy.server);
    point_at(&host, &world.server.url);
    host.run(&["up", "--machine", "m1"])
        .refused(&["not logged in"]);
}

#[test]
fn a_new_server_at_the_address_that_another_has_left_gets_its_projects() {
    let world = World::new();
    let host = world.developer();
    let new = Port::reserve();
    move_without_notice(&world.server, &new);
    point_at(&host, &new.url());
    host.run(&["list"]).ok();

    let other = World::new();
    move_without_notice(&other.server, &world.server.port);
    point_at(&host, &world.server.url);
    host.command(&["login"]).stdin(&other.server.key).run().ok();
    let vm = world.up(&host, "m1");
    assert_eq!(other.master.keys(), [vm]);
}

#[test]
fn with_the_operators_certificate_a_login_goes_only_where_its_server_has_said() {
    let world = World::new();
    let server = &world.server;
    let certificate = Certificate::new(&world.path("tls"), "Acme CA", 30);
    server.change(
        "\n[salt]",
        &format!("\n{}\n[salt]", certificate.tls_table()),
    );
    let host = world.host("host");
    let point_at = |url: &str| {
        host.write_project(format!(
            "server = \"{url}\"\nca_file = {:?}\n",
            certificate.ca
        ))
    };
    point_at(&server.url);
    host.log_in_with(server, &server.add_key(&[]), "dev");
    let vm = world.up(&host, "m1");

    let new = Port::reserve();
    serve_at_both(server, &new);
    point_at(&new.url());
    host.run(&["open"]).refused(&["not logged in"]);
    // This calls the old address, and is told of the new one.
    host.run(&["list"]).ok();
    leave_the_old_address(server);
    assert_eq!(world.up(&host, "m1"), vm);
}
