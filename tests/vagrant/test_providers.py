"""Providers whose hypervisors cannot run here, over stubs. The guests and the master are real."""

import pytest

from lab.process import wait_for


@pytest.mark.parametrize("provider", ["virtualbox", "hyperv", "parallels", "vmware_desktop"])
def test_each_way_of_waking_ends_in_a_join_and_destroy_removes_the_key(
    master, server, project, provider
):
    project.without_highstate()
    project.use_stub(provider)
    project.vagrant("up").ok()
    (vm,) = master.keys()

    def brings_it_back(*command):
        (master.pki_dir / "minions" / vm).unlink()
        wait_for(lambda: server.state(vm) == "lapsed", step=0.5)
        shown = project.vagrant(*command).ok().out
        assert shown.count(f"Enrolled as {vm}") == 1, shown
        assert master.pings(vm)

    # The other two take the same steps for both.
    for command in ("up", "resume") if provider in ("virtualbox", "hyperv") else ("up",):
        project.vagrant("suspend").ok()
        brings_it_back(command)
    brings_it_back("snapshot", "restore", "live")

    if provider == "vmware_desktop":  # These do not depend on the provider.
        # The key is there, and only the minion's connection may be dead.
        assert "Restarting the minion" in project.vagrant("snapshot", "restore", "live").ok().out
        project.vagrant("suspend").ok()
        assert "devvm" not in project.vagrant("up", "--no-provision").ok().out

    shown = project.vagrant("destroy", "--force").ok().out
    assert shown.count(f"Removed {vm}") == 1 and "no VM on record" not in shown
    assert master.keys() == set()
