"""Boxes that bring settings, states and habits of their own. Each test's guest has several."""

import json

import pytest

from helpers import broken_link
from lab import relay
from lab.process import free_port, wait_for, write
from lab.vagrant import HOST_ADDRESS

MINION_STARTED = "systemctl show --value -p InvocationID salt-minion"
# It deletes our settings, and runs what systemd would before a restart. It then outlasts the join.
STARTUP_STATE = """
slow:
  cmd.run:
    - cwd: /etc/salt/minion.d
    - name: |
        rm _devvm.conf
        timeout 90 sh -c 'until [ -e _devvm.conf ]; do devvm-agent guard; sleep 0.5; done'
        cp _devvm.conf /mended.conf
        sleep 6
"""


@pytest.fixture
def box(project):
    """A machine that is up, and has not joined."""
    project.vagrant("up", "--no-provision").ok()
    return project


def join(box, server, *options, prefix=""):
    """Without Vagrant, which is quicker."""
    command = f"devvm-agent join --json --server {server.url} {' '.join(options)}"
    return box.sh(f"{prefix}\necho {server.key} | {command}")


def restarts_and_answers(master, box):
    """A job that is sent before the minion listens is lost, and `salt` waits 15 s for it."""
    box.sh("systemctl restart salt-minion").ok()
    wait_for(lambda: box.sh(f"ss -Htn state established dport = :{master.publish_port}").word)
    (vm,) = master.keys()
    wait_for(lambda: master.pings(vm))


def test_a_box_that_fights_our_settings_is_overridden_or_named(master, server, box):
    write(master.root / "srv/salt/slow.sls", STARTUP_STATE)
    box.sh("""
        cd /etc/salt
        echo '{append_domain: corp.example, transport: tcp, open_mode: true}' >minion.d/corp.conf
        echo '{verify_master_pubkey_sign: true, minion_sign_messages: true}' >minion.d/sign.conf
        echo '{startup_states: sls, sls_list: [slow]}' >minion
        echo 'role: web' >grains
        mv /etc/systemd/system/salt-minion.service /lib/systemd/system
        systemctl mask salt-minion
    """).ok()
    shown = box.vagrant("provision").ok().out
    (vm,) = master.keys()
    assert "Unmasking" in shown and f"Enrolled as {vm}" in shown
    assert "Waiting for Salt, which is running state.sls" in shown
    assert vm in box.sh("cat /etc/motd").word
    assert vm in box.sh("cat /mended.conf").word
    assert master.pings(vm) and master.keys("minions_pre") == set()

    shown = box.vagrant("provision").ok().out
    assert "Waiting for Salt" not in shown and "Restarting" not in shown

    box.sh("rm /etc/salt/minion; devvm-agent status").ok()
    assert master.run("salt-run", "--out=json", "cache.grains", vm).json()[vm]["role"] == "web"

    for name, text, words in [
        (
            "minion.d/zzz.conf",
            "append_domain: x.example",
            'zzz.conf has `append_domain: "x.example"`',
        ),
        ("minion.d/zzz.conf", "master: [", "zzz.conf"),
        ("minion", "default_include: elsewhere/*", "minion has `default_include"),
        ("minion.d/a.conf", "root_dir: /srv", "a.conf has `root_dir"),
    ]:
        box.sh(f"echo '{text}' >/etc/salt/{name}").ok()
        failed = join(box, server)
        assert failed.status == 1 and words in failed.err and "hint: " in failed.err
        box.sh(f"rm /etc/salt/{name}").ok()
    assert master.keys("minions_pre") == set()

    # Salt joins the lists of minion.d.
    server.change(f'masters = ["{HOST_ADDRESS}"]', f'masters = ["{HOST_ADDRESS}", "127.0.0.1"]')
    box.sh("echo 'master: [a.invalid, b.invalid]' >/etc/salt/minion.d/master.conf").ok()
    assert join(box, server).json()["connected"]

    box.sh("systemctl mask --now salt-minion").ok()
    broken_link(box.sh("devvm-agent status --json"), "minion", "systemctl unmask salt-minion")

    # salt-call works, and the daemon dies at once.
    box.sh("printf '#!/bin/sh\\nexit 1\\n' >/usr/bin/salt-minion").ok()
    failed = box.vagrant("provision")
    assert failed.status == 1 and "daemon is not connected" in failed.err
    assert "Enrolled" not in failed.out


def test_a_boxs_own_list_of_masters_is_replaced_and_never_called(master, server, box):
    box.without_highstate()
    server.change(f'masters = ["{HOST_ADDRESS}"]', f'masters = ["{HOST_ADDRESS}", "127.0.0.1"]')
    box.sh(f"echo 'master: [127.0.0.1, {HOST_ADDRESS}]' >/etc/salt/minion.d/10-master.conf").ok()
    box.vagrant("provision").ok()
    (vm,) = master.keys()
    assert master.pings(vm)

    listen = f"socket.create_server(('127.0.0.2', {master.ret_port})).accept()"
    box.sh(f"""
        systemd-run --unit=production python3 -c "import socket; {listen}"
        timeout 30 sh -c 'until ss -ltn | grep -q 127.0.0.2; do sleep 0.1; done'
        echo 'master: [127.0.0.2, 127.0.0.3]' >/etc/salt/minion.d/10-master.conf
        devvm-agent status
    """).ok()
    assert box.sh("systemctl is-active production").out.strip() == "active"


def test_a_minion_that_is_not_root_gets_its_keys_and_runs_jobs(master, box):
    box.without_highstate()
    box.sh("echo 'user: salt' >/etc/salt/minion").ok()
    failed = box.vagrant("provision")
    assert failed.status == 1 and "`user: salt`" in failed.err
    box.sh("useradd --system salt").ok()
    box.vagrant("provision").ok()
    (vm,) = master.keys()
    assert master.run("salt", "--out=txt", vm, "cmd.run", "id -un").word == f"{vm}: salt"

    # As when Salt's installer or a state names the user after the join.
    box.sh("chown -R root /etc/salt/pki").ok()
    restarts_and_answers(master, box)


def test_our_settings_survive_states_and_a_renewal_undoes_nothing(master, server, box):
    box.without_highstate()
    before = box.sh("echo '# ours' >/etc/salt/minion; cat /etc/hosts /etc/hostname; hostname").word
    box.vagrant("provision").ok()
    (vm,) = master.keys()

    def restarts_and_a_renewal_undoes_nothing():
        restarts_and_answers(master, box)
        started = box.sh(MINION_STARTED).word
        box.sh("devvm-agent renew; test ! -e /etc/salt/minion.d/zz-devvm.conf").ok()
        assert box.sh(MINION_STARTED).word == started

    # What salt-formula does, first by default and then with a master in its pillar.
    box.sh("find /etc/salt/minion.d -type f ! -name '_*' -delete; rm /etc/salt/minion_id").ok()
    restarts_and_a_renewal_undoes_nothing()
    assert box.sh("cat /etc/salt/minion").word == "# ours"
    box.sh("echo '{master: salt, id: other}' >/etc/salt/minion.d/f_defaults.conf").ok()
    restarts_and_a_renewal_undoes_nothing()
    box.sh("devvm-agent status").ok()

    # Somebody adds an include of their own, beside the one that the agent has just added.
    box.sh("echo 'include: []' >>/etc/salt/minion").ok()
    restarts_and_answers(master, box)
    box.sh("sed -i /include/d /etc/salt/minion").ok()

    box.sh("hostname mine; systemctl disable --now salt-minion; rm /etc/salt/minion.d/*").ok()
    box.sh("devvm-agent renew; test -e /etc/salt/minion.d/_devvm.conf").ok()
    assert box.sh("hostname; systemctl is-active salt-minion").out.split() == ["mine", "inactive"]

    # RHEL's secure_path.
    box.sh(f"hostname {vm}; PATH=/sbin:/bin:/usr/sbin:/usr/bin devvm-agent leave").ok()
    assert box.sh("cat /etc/hosts /etc/hostname; hostname").word == before
    assert box.sh("cat /etc/salt/minion; ls /etc/salt/minion.d/*devvm*").out == "# ours\n"


def test_the_timer_has_the_proxy_and_the_salt_that_the_join_had(master, server, box):
    box.without_highstate()
    box.edit(":devvm", ':devvm, guest_server: "https://salt.invalid:9999"')
    port = free_port()
    box.sh(f"echo export https_proxy=http://{HOST_ADDRESS}:{port} >/etc/profile.d/proxy.sh").ok()
    box.sh("mv /usr/bin/salt-call /srv; echo 'PATH=$PATH:/srv' >/etc/profile.d/salt.sh").ok()
    renew = "systemctl start devvm-renew.service"
    proxy = relay.proxy([], server.port)

    with relay.serving(proxy, port, HOST_ADDRESS):
        box.vagrant("provision").ok()
        box.sh(renew).ok()
        status = box.sh("devvm-agent status").word
        assert "it renewed its lease" in status and "not installed" not in status
    assert box.sh(renew).status != 0
    with relay.serving(proxy, port, HOST_ADDRESS):
        status = box.sh("devvm-agent status --json")
        broken_link(status, "minion", "the last renewal failed", f"{port} from https_proxy")
        box.sh(f"{renew}; devvm-agent status").ok()


def test_a_slow_guest_with_openrc_joins_and_starts_at_boot(master, server, box):
    box.without_highstate()
    box.vagrant("provision").ok()
    # The guest's init cannot be changed, so it is hidden, and these stand in for OpenRC's parts.
    box.sh("""
        devvm-agent leave
        echo '#!/bin/sh\necho "$@" >>/root/rc-update.log' >/sbin/rc-update
        echo '#!/bin/sh\nsetsid salt-minion >/dev/null 2>&1 &' >/etc/init.d/salt-minion
        sed -i '1a ls /var/cache/salt/minion >/root/cache-at-start' /etc/init.d/salt-minion
        chmod +x /sbin/rc-update /etc/init.d/salt-minion
        sed -i '1a case "$*" in *test.ping*) sleep 42 ;; esac' /usr/bin/salt-call
    """).ok()
    without_systemd = "exec unshare --mount sh -es <<'END'\nmount -t tmpfs none /run"
    done = join(box, server, "--keep-hostname", prefix=without_systemd)
    answer = json.loads(done.ok().out)
    assert answer["connected"] and master.pings(answer["id"])
    assert "is slow: salt-call is still at work" in done.err
    assert box.sh("cat /root/rc-update.log").word == "add salt-minion default"
    assert box.sh("hostname").word != answer["id"]
    # Otherwise the daemon and salt-call would race to make them.
    assert box.sh("cat /root/cache-at-start").out.split() == ["extmods", "proc"]
