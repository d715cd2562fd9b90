//! Each mistake has its own message, with the cause and the next step, and changes nothing.

use std::fs;

use devvm_protocol::PrivateKey;
use rcgen::{KeyPair, PKCS_ED25519};

use crate::harness::sample::{
    UNKNOWN_HOST, credential, enrolment, key_id, payload, public_key, rsa_public_key,
    rsa_public_key_as_pkcs1, with,
};
use crate::harness::{Port, Server, World, files};

/// Both programs that take a service key refuse this one in these words.
#[track_caller]
fn assert_key_is_refused_at(world: &World, url: &str, key: &str, words: &[&str]) {
    let (host, guest) = (world.host("new host"), world.guest("new guest"));
    world.master.unchanged_by(|| {
        host.command(&["login", "--server", url])
            .stdin(key)
            .run()
            .refused(words);
        guest
            .command(&["join", "--server", url])
            .stdin(key)
            .run()
            .refused(words);
    });
    assert!(!guest.identity.exists() && !guest.root.join("etc").exists());
}

#[track_caller]
fn assert_key_is_refused(world: &World, key: &str, words: &[&str]) {
    assert_key_is_refused_at(world, &world.server.url, key, words);
}

#[test]
fn a_wrong_key() {
    let world = World::new();
    let key = &world.server.key;
    let mut altered = payload(key);
    altered[5] ^= 1;
    assert_key_is_refused(
        &world,
        &credential("key", &altered),
        &["does not know that service key"],
    );
    assert_key_is_refused(&world, &key[..key.len() - 9], &["cut off or mistyped"]);
    assert_key_is_refused(&world, "hunter2", &["not a service key"]);
    assert_key_is_refused(&world, &key[10..], &["not one that devvm made", "--pin"]);
}

#[test]
fn a_retired_key_admits_nobody_new_and_its_logins_live_on() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    server
        .run(&["key", "retire", &key_id(&server.key).to_uppercase()])
        .ok();
    assert_key_is_refused(&world, &server.key, &["was retired on"]);
    world.guest("other").join(host.ticket("m1"));
    let keys = server.run(&["key", "list", "--json"]).rows();
    assert!(keys.len() == 1 && keys[0]["state"] == "retired", "{keys:?}");
}

#[test]
fn a_revoked_key_ends_its_logins_and_their_tickets() {
    let world = World::new();
    let (server, host) = (&world.server, world.developer());
    let ticket = host.ticket("m1");
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    assert_key_is_refused(
        &world,
        &server.key,
        &["was revoked on", "group linux-dev-vm"],
    );
    world.master.unchanged_by(|| {
        host.run(&["up", "--machine", "m1"])
            .refused(&["its service key was revoked", "devvm login"]);
        world
            .guest("other")
            .try_join(ticket)
            .refused(&["its service key was revoked"]);
    });
    server
        .run(&["key", "revoke", "nonesuch"])
        .refused(&["key list"]);
}

#[test]
fn another_servers_key() {
    let world = World::new();
    let other = Server::init(world.path("other"), &world.master);
    assert_key_is_refused(&world, &other.key, &["made by another devvm server"]);
    let answer = world.server.get("/v1/group").bearer(&other.key).send();
    answer.problem(401, "another_servers_key", &[]);
}

#[test]
fn an_unreachable_server() {
    let world = World::new();
    let closed = Port::reserve();
    let address = closed.address.to_string();
    let words = [&format!("cannot reach {address}"), "refused"];
    assert_key_is_refused_at(&world, &address, &world.server.key, &words);
    assert_key_is_refused_at(
        &world,
        UNKNOWN_HOST,
        &world.server.key,
        &["its name is unknown"],
    );
}

#[test]
fn a_spent_ticket() {
    let world = World::new();
    let ticket = world.developer().ticket("m1");
    let vm = world.guest("first").join(&ticket);
    world.master.unchanged_by(|| {
        world
            .guest("second")
            .try_join(&ticket)
            .refused(&["ticket is spent", &vm]);
        assert_eq!(world.guest("first").join(&ticket), vm);
    });
}

#[test]
fn an_expired_ticket_costs_an_enrolled_guest_nothing() {
    let world = World::new();
    let (host, guest) = (world.developer(), world.guest("guest"));
    let vm = guest.join(host.ticket("m1"));
    let ticket = host.ticket("m2");
    world.server.restart_after("11m");
    world.master.unchanged_by(|| {
        guest.try_join(ticket).refused(&["ticket expired on"]);
    });
    assert_eq!(guest.join(host.ticket("m1")), vm);
}

#[test]
fn a_ticket_of_a_destroyed_machine() {
    let world = World::new();
    let host = world.developer();
    let ticket = host.ticket("m1");
    host.destroy("m1");
    world.master.unchanged_by(|| {
        world
            .guest("guest")
            .try_join(ticket)
            .refused(&["ticket is void"]);
    });
}

#[test]
fn what_is_no_whole_ticket() {
    let world = World::new();
    let guest = world.guest("guest");
    let ticket = world.developer().ticket("m1");
    guest
        .try_join(&ticket[..ticket.len() / 2])
        .refused(&["cut off"]);
    guest.try_join("").refused(&["ticket is empty"]);
    guest
        .try_join(&world.server.key)
        .refused(&["this is a service key", "--server"]);
    guest
        .try_join(credential("ticket", b"\x02{}"))
        .refused(&["newer devvm"]);
    guest
        .try_join("x".repeat((1 << 20) + 1))
        .refused(&["limit of 1 MiB"]);
    assert!(!guest.root.exists());
}

#[test]
fn a_malformed_public_key() {
    let World { server, master, .. } = &World::new();
    let keys = [
        ("ssh-rsa AAAA".to_owned(), "not whole PEM"),
        (public_key()[..200].to_owned(), "not whole PEM"),
        (PrivateKey::generate().expose().to_owned(), "a private key"),
        (
            KeyPair::generate_for(&PKCS_ED25519)
                .unwrap()
                .public_key_pem(),
            "not an RSA key",
        ),
        (rsa_public_key(2040), "2048 to 8192"),
    ];
    master.unchanged_by(|| {
        for (key, why) in keys {
            let answer = server.enrol(&server.key, &with(enrolment(), "public_key", &key));
            answer.problem(422, "invalid_public_key", &[why]);
        }
    });
}

#[test]
fn a_public_key_in_another_wrapping_is_written_as_salt_compares_it() {
    let World { server, master, .. } = &World::new();
    let pkcs1 = rsa_public_key_as_pkcs1(2048).replace('\n', "\r\n");
    let request = with(enrolment(), "public_key", &pkcs1);
    server.enrol(&server.key, &request).ok();
    let written = fs::read_to_string(master.key_path(request["id"].as_str().unwrap()));
    assert_eq!(written.unwrap(), rsa_public_key(2048));
}

#[test]
fn a_key_folder_that_cannot_be_written() {
    let world = World::new();
    let World { server, master, .. } = &world;
    let (host, guest) = (world.developer(), world.guest("guest"));
    // Root heeds the folder's mode once it has lost this capability.
    let weakened = [
        "setpriv",
        "--bounding-set=-dac_override",
        "--inh-caps=-dac_override",
    ];
    let is_root = rustix::process::geteuid().is_root();
    let _serving = server.serve_as_program(if is_root { &weakened } else { &[] });

    files::set_mode(&master.pki_dir.join("minions"), 0o500);
    master.unchanged_by(|| {
        let words = ["cannot be written", "Permission denied", "operator"];
        guest.try_join(host.ticket("m1")).refused(&words);
        assert_eq!(server.get("/healthz").send().status, 503);
        assert!(server.vms().is_empty());
    });
    files::set_mode(&master.pki_dir.join("minions"), 0o700);
    let vm = guest.join(host.ticket("m1"));
    assert_eq!(master.keys(), [vm]);
}

#[test]
fn wrong_usage_exits_2_and_does_not_echo_a_key() {
    let world = World::new();
    let (host, key) = (world.developer(), &world.server.key);
    for output in [
        host.run(&["login", key]),
        host.run(&["login", "--server", key]),
        host.run(&["destroy", key, "--machine", "m1"]),
        world.guest("guest").run(&["join", key]),
        world.server.run(&["serve", key]),
    ] {
        assert!(
            output.status == 2 && !output.err.contains(key),
            "{output:?}"
        );
    }
}
