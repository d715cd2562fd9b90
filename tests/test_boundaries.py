"""What no credential can reach on a real master: production's minions, and a rejected id."""

from helpers import enrolment, new_id, public_key, refused, unchanged
from lab.salt import Minion


def test_production_keeps_its_key_and_its_pillar(master, server, host, guest, scratch):
    production = Minion.by_hand(master, scratch / "production", "prod-db")
    lookalike = new_id("prod-db-")
    master.put_key(lookalike, public_key())
    guest.join(host.ticket("m1"))
    with unchanged(master):
        for vm in ("prod-db", lookalike):
            refused(host.run("destroy", vm), vm)
            assert server.run("vm", "remove", vm).status == 1
            assert server.call("POST", "/v1/vms", server.key, enrolment(id=vm)).status in (403, 422)
    assert production.call("pillar.items") == {"prod_secret": "only-for-prod"}
    assert guest.minion(master.version).call("pillar.items") == {"dev_setting": "for-dev"}


def test_a_rejection_is_never_overridden(master, server, host, guest):
    vm = guest.join(host.ticket("m1"))
    master.run("salt-key", "--yes", "--include-accepted", "--reject", vm).ok()
    with unchanged(master):
        refused(guest.run("join", stdin=host.ticket("m1")), "salt-key -r")
        host.run("destroy", "--machine", "m1").ok()
    assert master.keys("minions_rejected") == {vm}
