"""Two real masters that a minion takes for one, and a server beside each."""

import contextlib
import shutil

from lab.devvm import Server
from lab.salt import KEY_FOLDERS, Master

FIRST, SECOND = "127.0.0.1", "127.0.0.2"


@contextlib.contextmanager
def twin_masters():
    """A minion has one pair of ports and one key for all its masters."""
    with Master() as one:
        ports = {"ret_port": one.ret_port, "publish_port": one.publish_port}
        two = Master(settings=ports | {"interface": SECOND}).prepare()
        two.ret_port, two.publish_port = ports.values()
        shutil.copytree(one.pki_dir, two.pki_dir)
        with two:
            yield one, two


@contextlib.contextmanager
def beside_each(masters, postgres, scratch):
    """As docs/setups.md says."""
    for master in masters:
        for name in KEY_FOLDERS:
            shutil.rmtree(master.pki_dir / name)
            (master.pki_dir / name).mkdir()
    with Server(masters[0], scratch / "one") as one, Server(masters[1], scratch / "two") as two:
        one.init("--master", FIRST, "--master", SECOND)
        two.init("--master", SECOND, "--master", FIRST)
        url = postgres.new_database()
        one.run("database", "move", "--to", url).ok()
        for name in "ca.pem", "ca.key":
            shutil.copy(one.folder / name, two.folder)
        two.edit("sqlite://devvm.db", url)
        two.edit('name = "main"', 'name = "second"')
        two.key = one.key
        yield one.start(), two.start()
