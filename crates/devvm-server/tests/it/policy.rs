//! Quotas, keys with limits, revoked logins, and leases.

use devvm_client::Client;
use devvm_protocol::message::{EnrolRequest, LoginRequest, TicketRequest, VmState};
use devvm_protocol::{Code, Endpoint, MachineToken, ServerUrl, ServiceKey, Trust, VmId, VmToken};

use crate::harness::sample::{enrolment, key_id, public_key, with};
use crate::harness::{World, on_each_database, wait_until};

#[test]
fn the_client_library_takes_a_vm_from_login_to_removal() {
    on_each_database(|database| {
        let World { server, master, .. } = &World::on(database);
        let key: ServiceKey = server.key.parse().unwrap();
        let url: ServerUrl = server.url.parse().unwrap();
        let endpoint = Endpoint::new(url, Trust::Pin(key.pin().unwrap()));
        let client = Client::new(&endpoint, Client::TIMEOUT).unwrap();

        let request = LoginRequest {
            every_group: false,
            computer: None,
            owner: "dev".parse().unwrap(),
            group: None,
        };
        let login = client.log_in(&key, &request).unwrap().login.token;
        let machine = MachineToken::generate();
        let request = TicketRequest {
            machine_token: machine.clone(),
            project: None,
            name: None,
        };
        let ticket = client.ticket(&login, &request).unwrap();
        let request = EnrolRequest {
            id: VmId::generate(&ticket.prefix),
            public_key: public_key().parse().unwrap(),
            vm_token: VmToken::generate(),
            proof: None,
            owner: None,
            inherited: false,
        };
        assert_eq!(
            client.enrol(&ticket.pass, &request).unwrap().vm.state,
            VmState::Active
        );
        assert_eq!(master.keys(), [request.id.as_str()]);
        assert_eq!(
            client.renew(&request.vm_token).unwrap().lease_seconds,
            30 * 86_400
        );

        assert_eq!(
            client.destroy_machine(&machine).unwrap().id,
            Some(request.id)
        );
        assert!(master.keys().is_empty() && client.vms(&login).unwrap().vms.is_empty());
        assert_eq!(
            client.renew(&request.vm_token).unwrap_err().code(),
            Some(Code::VmRemoved)
        );
    });
}

#[test]
fn a_quota_names_the_owners_stalest_vm() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host) = (&world.server, world.developer());
        server.change("vms_per_owner = 20", "vms_per_owner = 2\nvms_per_group = 3");
        world.guest("first").join(host.ticket("m0"));
        let stalest = world.guest("second").join(host.ticket("m1"));
        world.guest("first").run(&["renew"]).ok();
        world.master.unchanged_by(|| {
            let words = [
                "dev has reached the limit of 2 VMs",
                &format!("devvm destroy {stalest}"),
            ];
            world
                .guest("third")
                .try_join(host.ticket("m2"))
                .refused(&words);
        });
        // A machine's new id takes the place of its old one.
        world.guest("first again").join(host.ticket("m0"));

        let other = world.host("other");
        other.log_in(server);
        world.guest("others").join(other.ticket("m1"));
        server
            .enrol(&server.key, &enrolment())
            .problem(409, "quota_exceeded", &["group"]);
        host.run(&["destroy", &stalest]).ok();
        world.guest("third").join(host.ticket("m2"));
    });
}

#[test]
fn a_key_expires_and_its_logins_live_on() {
    let world = World::new();
    let (server, host, guest) = (&world.server, world.host("host"), world.guest("guest"));
    let key = server.add_key(&["--expires", "7d"]);
    host.log_in_with(server, &key, "dev");
    server.restart_after("192h");
    guest.join_with_key(server, &key).refused(&["expired on"]);
    guest.join(host.ticket("m1"));
}

#[test]
fn a_keys_uses_are_logins_and_new_vms_but_not_retries() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, guest) = (&world.server, world.guest("guest"));
        let key = server.add_key(&["--uses", "2"]);
        let foreign = with(enrolment(), "id", "x-0000000000000000");
        server
            .enrol(&key, &foreign)
            .problem(403, "id_outside_group", &[]);
        world.host("host").log_in_with(server, &key, "dev");
        let vm = guest.join_with_key(server, &key).text();
        assert_eq!(guest.join_with_key(server, &key).text(), vm);

        world
            .guest("second")
            .join_with_key(server, &key)
            .refused(&["no uses left"]);
        let late = world
            .host("late")
            .command(&["login", "--server", &server.url]);
        late.stdin(&key).run().refused(&["no uses left"]);
        assert_eq!(
            server.run(&["key", "list", "--json"]).json()[1]["state"],
            "used_up"
        );
    });
}

#[test]
fn revoking_a_login_ends_its_renewals_and_nobody_elses() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, host, guest) = (&world.server, world.developer(), world.guest("guest"));
        let other = world.host("other");
        other.log_in_with(server, &server.key, "other");
        world.guest("others").join(other.ticket("m1"));
        let vm = guest.join(host.ticket("m1"));
        let login = host.login_id();
        let mut logins = server.run(&["login", "list", "--json"]).rows();
        logins.retain(|row| row["owner"] == "dev");
        assert_eq!(logins.len(), 1);
        assert!(
            logins[0]["id"] == login && logins[0]["vms"] == 1,
            "{logins:?}"
        );

        server.run(&["login", "revoke", &login]).ok();
        assert_eq!(server.vms()[&vm]["state"], "lapsed");
        guest.run(&["renew"]).refused(&["was revoked"]);
        host.run(&["up", "--machine", "m1"])
            .refused(&["was revoked"]);
        let listed = host.run(&["list"]);
        assert!(listed.status == 1 && listed.err.contains("only what this host knows"));
        world.guest("others").run(&["renew"]).ok();
        assert!(server.run(&["login", "list"]).text().contains("revoked"));
        server
            .run(&["login", "revoke", "nonesuch"])
            .refused(&["login list"]);
    });
}

#[test]
fn revoking_a_key_ends_the_renewals_of_its_direct_vms_until_a_new_one() {
    let world = World::new();
    let (server, guest) = (&world.server, world.guest("guest"));
    let vm = guest.join_with_key(server, &server.key).text();
    server.run(&["key", "revoke", &key_id(&server.key)]).ok();
    guest.run(&["renew"]).refused(&["was revoked"]);
    assert_eq!(guest.join_with_key(server, &server.add_key(&[])).text(), vm);
    guest.run(&["renew"]).ok();
}

#[test]
fn a_server_that_was_down_for_longer_than_the_lease_lapses_nobody() {
    on_each_database(|database| {
        let world = World::on(database);
        let (server, guest) = (&world.server, world.guest("guest"));
        let vm = guest.join(world.developer().ticket("m1"));
        server.restart_after("2160h");

        // This VM's short lease shows that the server has looked at the leases.
        let key = server.add_group("brief");
        server.change("prefix = \"brief-\"", "prefix = \"brief-\"\nlease = \"1s\"");
        let brief = world.guest("brief").join_with_key(server, &key).text();
        server.wait_for_state(&brief, "lapsed");
        wait_until(|| world.master.keys() == [vm.as_str()]);
        guest.run(&["renew"]).ok();
    });
}
