"""`vagrant package`, over the stub of VirtualBox. The guest and the master are real."""

import json

from lab.process import run
from lab.salt import Minion


def test_nothing_in_a_box_opens_the_master_or_the_server(master, server, project, scratch):
    project.without_highstate()
    project.use_stub("virtualbox")

    def credentials():
        """A deleted file may linger on a box's disk, so all that the guest has counts."""
        identity = json.loads(project.sh("cat /var/lib/devvm/identity.json").word)
        identity = identity["enrolled"]["identity"]
        link = {"id": identity["id"], "master": master.address, "master_port": master.ret_port}
        minion = Minion(master.version, scratch / identity["id"], link)
        source = f"{project.container()}:/etc/salt/pki"
        run(["docker", "cp", source, minion.config_dir]).ok()
        return identity["token"], minion

    def what_opens(token, minion):
        renewal = server.call("POST", "/v1/vm/renew", token)
        return renewal.status == 200, "dev_setting" in minion.attempt("pillar.items").out

    def box_has(name, token):
        (folder := scratch / name).mkdir()
        run(["tar", "-xf", project.folder / name, "-C", folder]).ok()
        assert (folder / "etc/passwd").exists()
        return run(["grep", "-rqF", token, folder]).status == 0

    project.vagrant("up").ok()
    first = credentials()
    assert what_opens(*first) == (True, True)
    project.vagrant("package", "--output", "running.box").ok()
    assert what_opens(*first) == (False, False) and not box_has("running.box", first[0])

    project.vagrant("up").ok()
    second = credentials()
    assert what_opens(*second) == (True, True) and master.keys() == set(server.vms())
    project.vagrant("halt").ok()
    server.kill()
    failed = project.vagrant("package", "--output", "halted.box")
    assert failed.status == 1 and "the box would hold it" in failed.err
    assert not (project.folder / "halted.box").exists()
    server.start()
    project.vagrant("package", "--output", "halted.box").ok()
    assert what_opens(*second) == (False, False) and box_has("halted.box", second[0])
    assert master.keys() == set()

    project.vagrant("up").ok()
    (third,) = master.keys()
    assert master.pings(third) and what_opens(*second) == (False, False)
