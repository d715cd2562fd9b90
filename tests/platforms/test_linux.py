"""The agent with musl on both architectures, and the server with RHEL 8's glibc."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from installing import make_packages
from lab.cross import built_for, cross_folder, launched_by
from lab.devvm import Guest, Host, Server
from lab.process import run
from lab.salt import Master
from lab.vagrant import HOST_ADDRESS, Project

pytestmark = pytest.mark.needs("vagrant")


@pytest.fixture(scope="module")
def shared_master():
    """At an address that Vagrant's guests reach too."""
    with Master(address=HOST_ADDRESS) as master:
        yield master


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """Packages of the kinds of program that a release has."""
    folder = tmp_path_factory.mktemp("release")
    programs = shutil.copytree(built_for("glibc-2.28"), folder / "built")
    shutil.copy(built_for("musl-x86_64") / "devvm-agent", programs)
    shutil.copytree(built_for("musl-aarch64"), folder / "agents/aarch64")
    return make_packages(programs, folder, "--strict", DEVVM_AGENTS=str(folder / "agents"))


def with_glibc_2_28(programs, folder):
    toolchain = cross_folder() / "glibc-2.28"
    glibc = toolchain / "x86_64-conda-linux-gnu/sysroot/lib64"
    loader = [glibc / "ld-linux-x86-64.so.2", "--library-path", f"{glibc}:{toolchain}/lib"]
    return launched_by(loader, programs, folder)


def lives_and_leaves(guest, host, server):
    vm = guest.join(host.ticket("m1"))
    assert guest.minion(server.master.version).call("test.ping") is True
    guest.run("renew").ok()
    guest.run("report").ok()
    assert host.vms()[vm]["health"] == "not_configured"
    guest.run("leave").ok()
    assert vm not in server.master.keys()


@pytest.mark.needs("cross-glibc-2.28")
def test_the_server_and_devvm_run_on_rhel_8s_glibc(master, scratch):
    programs = with_glibc_2_28(built_for("glibc-2.28"), scratch / "programs")
    with Server(master, scratch / "server", programs=programs) as server:
        server.init().start()
        loaded = Path(f"/proc/{server.daemon.process.pid}/maps").read_text()
        assert set(re.findall(r"/libc[-.]\S+", loaded)) == {"/libc-2.28.so"}
        host = Host(scratch / "host", programs).login(server)
        lives_and_leaves(Guest(scratch / "guest"), host, server)
        server.run("doctor").ok()


@pytest.mark.needs("cross-musl-x86_64")
def test_the_musl_agent_under_vagrant(master, host, server):
    agent = built_for("musl-x86_64") / "devvm-agent"
    with Project(host, server) as project:
        project.edit("config.vm.provision :devvm", f'config.vm.provision :devvm, agent: "{agent}"')
        project.vagrant("up").ok()
        (vm,) = host.vms()
        assert vm in project.sh("cat /etc/motd").word and master.pings(vm)
        installed = project.sh("sha256sum </usr/local/bin/devvm-agent").word
        assert installed == run(["sha256sum"], stdin=agent.read_bytes()).word
        project.sh("devvm-agent renew && devvm-agent status").ok()
        project.vagrant("destroy", "--force").ok()
        assert vm not in master.keys()


@pytest.mark.needs("rpm", "ruby", "cross-glibc-2.28", "cross-musl-x86_64", "cross-musl-aarch64")
def test_an_x86_64_servers_packages_serve_an_aarch64_guest(dist, master, scratch):
    agents = {f"/usr/lib/devvm/agents/{arch}/devvm-agent" for arch in ("aarch64", "x86_64")}
    (deb,), (rpm,) = dist.glob("devvm-server_*.deb"), dist.glob("devvm-server-*.rpm")
    assert agents <= set(run(["rpm", "--query", "--list", rpm]).word.split())
    assert agents <= set(re.findall(r"\.(/\S+)", run(["dpkg-deb", "--contents", deb]).word))
    assert "libc6 (>= 2.28)" in run(["dpkg-deb", "--field", deb, "Depends"]).word

    with tarfile.open(*dist.glob("*.tar.gz")) as archive:
        archive.extractall(scratch / "unpacked")
    (programs,) = scratch.glob("unpacked/*/bin")
    with Server(master, scratch / "server", programs=programs) as server:
        host = Host(scratch / "host", programs).login(server.init().start())
        host.run("init").ok()
        fetched = host.run("plugin", "agent", "--project", ".", "--arch", "aarch64").json()["path"]
        (scratch / "uploaded").mkdir()
        os.link(fetched, scratch / "uploaded/devvm-agent")
        emulated = launched_by(["qemu-aarch64"], scratch / "uploaded", scratch / "emulated")
        lives_and_leaves(Guest(scratch / "guest", emulated), host, server)
