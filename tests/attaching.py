"""The life of an attached machine, which is the same for each tool."""

from lab.process import wait_for


def attach(host, *args):
    """Returns the id."""
    return host.run("attach", *args).word


def attach_twice_and_make_anew(host, master, target, make_anew):
    """Returns the id of the new machine."""
    first = attach(host, target, "--grain", "role=web")
    assert master.keys() == {first} and master.pings(first)
    assert master.run("salt", "--out=txt", first, "grains.get", "role").word.endswith(": web")
    again = host.run("attach", target)
    assert again.word == first and "Copying" not in again.err

    master.run("salt", "--timeout=60", first, "state.apply").ok()
    wait_for(lambda: host.vms()[first]["health"] == "ok")
    row = host.vms()[first]
    assert (row["target"], row["presence"], row["health"]) == (target, "here", "ok")
    assert target in host.run("list").word
    assert f"the master answers the test.ping of {first}" in host.run("doctor").word

    make_anew()
    second = attach(host, target)
    assert second != first and master.keys() == {second} and master.pings(second)
    assert host.vms().keys() == {second}
    return second


def prune_after_deleting(host, master, vm_id, delete):
    """For a tool that can prove a machine gone."""
    assert "No VM is provably gone" in host.run("prune", "--yes").ok().err
    delete()
    assert host.vms()[vm_id]["presence"] == "gone"
    host.run("prune", "--yes").ok()
    assert not master.keys() and not host.vms()
