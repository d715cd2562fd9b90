"""The changes of address and CA in docs/setups.md, and a fleet to take through them."""

from lab.devvm import Guest, Host
from lab.process import free_port, write


class Move:
    """To a new name and port. A server is killed, and never stopped, at each of its restarts."""

    def __init__(self, server):
        self.server, self.port = server, free_port()
        self.old_url, self.url = server.url, f"https://localhost:{self.port}"
        self.old_socket = f'"127.0.0.1:{server.port}"'

    def begin(self):
        urls = f'\nurl = "{self.url}"\nother_urls = ["{self.old_url}"]'
        self.server.edit(f'\nurl = "{self.old_url}"', urls)
        sockets = f'listen = ["127.0.0.1:{self.port}", {self.old_socket}]'
        self.server.edit(f"listen = {self.old_socket}", sockets)
        self.server.restart()

    def end(self):
        self.server.edit(f'other_urls = ["{self.old_url}"]', "")
        self.server.edit(f", {self.old_socket}]", "]")
        self.server.port, self.server.url = self.port, self.url
        self.server.restart()


class Developer:
    """Has a VM that runs, one that is halted, and one whose destroy is queued."""

    def __init__(self, folder, servers):
        self.host = Host(folder / "host").login(servers[0])
        self.point_at(*(server.url for server in servers))
        names = "running", "halted", "destroyed"
        self.guests = {name: Guest(folder / name) for name in names}
        self.ids = {name: self.up(name) for name in names}
        for server in servers:
            server.kill()
        assert "queued" in self.host.run("destroy", "--machine", "destroyed").ok().err
        for server in servers:
            server.start()

    def point_at(self, *urls):
        write(self.host.folder / "devvm.toml", f'server = "{",".join(urls)}"\n')

    def up(self, name):
        return self.guests[name].join(self.host.ticket(name))

    def renew(self, name):
        return self.guests[name].run("renew")

    def kept_ids(self):
        return {self.ids["running"], self.ids["halted"]}

    def assert_both_come_up_as_before(self, master):
        for name in "running", "halted":
            assert self.up(name) == self.ids[name]
            self.renew(name).ok()
        assert self.guests["halted"].minion(master.version).call("test.ping") is True
