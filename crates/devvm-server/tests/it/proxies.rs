//! The proxy variables, which mean what they mean to curl.

use crate::harness::relay::Relay;
use crate::harness::{Port, World};

#[test]
fn a_socks_proxy_is_asked_for_the_server_by_name() {
    let world = World::new();
    let host = world.developer();
    let ticket = host.ticket_with("m1", &["--guest-server", "https://salt.invalid:9999"]);
    let port = Port::reserve();
    let proxy = Relay::socks_proxy(&port, world.server.port.address);

    let join = world.guest("guest").command(&["join"]).stdin(ticket);
    let url = format!("socks5h://{}", port.address);
    let vm = join.env("ALL_PROXY", url).run().text();
    assert!(proxy.heard()[0].contains("salt.invalid"));
    assert_eq!(world.master.keys(), [vm]);
}

#[test]
fn a_proxy_that_is_down_is_named_with_the_way_around_it() {
    let world = World::new();
    let host = world.developer();
    let closed = Port::reserve();
    let address = closed.address.to_string();
    let up = |machine| {
        let url = format!("http://me:secret@{address}");
        host.command(&["up", "--machine", machine])
            .env("https_proxy", url)
    };

    let failed = up("m1")
        .run()
        .refused(&[&address, "https_proxy", "NO_PROXY"]);
    assert!(!failed.err.contains("VPN") && !failed.err.contains("secret"));
    up("m1").env("NO_PROXY", "*").run().ok();
    up("m2")
        .env("NO_PROXY", "*")
        .env("no_proxy", "other")
        .run()
        .refused(&[&address]);
}

#[test]
fn a_proxy_that_speaks_tls_is_refused_by_name_for_a_pinned_server() {
    let world = World::new();
    let up = world.developer().command(&["up", "--machine", "m1"]);
    let url = format!("https://{}", Port::reserve().address);
    up.env("https_proxy", url)
        .run()
        .refused(&["https:// proxy", "from https_proxy"]);
}

#[test]
fn the_agent_can_go_around_the_proxy_that_its_join_had() {
    let world = World::new();
    let (host, guest) = (world.developer(), world.guest("guest"));
    let port = Port::reserve();
    let proxy = Relay::proxy(&port, world.server.port.address);
    let join = guest.command(&["join"]).stdin(host.ticket("m1"));
    join.env("https_proxy", port.address.to_string()).run().ok();
    drop(proxy);

    let renew = |spared| guest.command(&["renew"]).env("NO_PROXY", spared).run();
    renew("other").refused(&["from https_proxy at the last join"]);
    renew("127.0.0.1").ok();
    renew("*").ok();
}
