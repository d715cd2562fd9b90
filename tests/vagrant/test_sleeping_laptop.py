"""A guest behind a laptop's NAT, which hides that the master has dropped the connection."""

import pytest

from container import Container, pause
from lab.devvm import Host, Server
from lab.laptop import Laptop
from lab.process import run, wait_for, write
from lab.salt import VERSIONS, Master

pytestmark = pytest.mark.needs("slirp4netns")

# With these, the master drops a silent minion within seconds.
IMPATIENT = {"tcp_keepalive_idle": 2, "tcp_keepalive_intvl": 1, "tcp_keepalive_cnt": 2}
IMPATIENT |= {"zmq_heartbeat_ivl": 1000, "zmq_heartbeat_timeout": 4000}
SLOW = "slow: {cmd.run: [name: 'touch /begun; until [ -e /go ]; do sleep 1; done; touch /ended']}"
STARTED = "systemctl show --value -p InvocationID salt-minion"


@pytest.mark.parametrize(
    ("version", "transport"),
    [
        *((version, "zeromq") for version in VERSIONS),
        *((version, "tcp") for version in VERSIONS),
        (VERSIONS[-1], "ws"),
    ],
)
def test_the_minion_answers_within_two_minutes_of_the_links_return(version, transport, scratch):
    with (
        Laptop(scratch / "laptop.log") as laptop,
        Master(
            version, address=laptop.far_end, settings=IMPATIENT | {"transport": transport}
        ) as master,
        Server(master, scratch / "server") as server,
        Container("--network=none", salt=version) as guest,
    ):
        laptop.connect_guest(guest.inspect("State.Pid"))
        host = Host(scratch / "host").login(server.init().start())
        vm = host.run("attach", guest.target).word
        started = guest.sh(STARTED).word
        write(master.root / "srv/salt/slow.sls", SLOW)
        wait_for(lambda: master.pings(vm))
        master.run("salt", "--async", vm, "state.apply", "slow").ok()
        wait_for(lambda: guest.sh("test -e /begun").status == 0)

        # Asleep, the guest stands still, and so cannot notice the outage by itself.
        # A socket that is still sending its farewell would tell the guest, so that counts too.
        sockets = f"state connected exclude time-wait sport = :{master.publish_port}"
        on_the_master = ["ss", "-Htn", *sockets.split()]
        pause(guest.name)
        laptop.set_link("down")
        if transport == "ws":  # That master never drops a connection by itself.
            master.restart({})
        wait_for(lambda: not run(on_the_master).word, 120)
        laptop.set_link("up")
        run(["docker", "unpause", guest.name]).ok()

        wait_for(lambda: "ESTAB" in run(on_the_master).word and master.pings(vm), 120)
        guest.sh("touch /go").ok()
        wait_for(lambda: guest.sh("test -e /ended").status == 0)
        assert guest.sh(STARTED).word == started
        wait_for(lambda: server.vms()[vm]["report"]["minion_connected"])
        assert "Exception parsing" not in master.daemon.log.read_text()
