"""What a group's key can get from top.sls, by each Salt's own rendering."""

import json
import re
import shutil

import pytest

from helpers import public_key, refused
from lab.devvm import Server
from lab.process import run, write
from lab.salt import OLDEST_AND_NEWEST, VERSIONS, Master, Minion

SAFE = """
base:
  '*': [everyone]
  'linux-dev-vm-*': [dev]
  'linux-* and not prod-*': [linux]
  'prod-*': [prod]
  '*web*': [web]
  '*db* or *ca* or *01*': [spelled]
  'linux-dev-vm-* and G@role:web': [own]
  'prod-* and G@role:db': [db]
  'E@^prod-.*db': [db]
  'L@prod-db,prod-web': [listed]
  'production': [{match: nodegroup}, grouped]
"""
LEAKY = {
    "G@role:db": "its own grains",
    "linux-* and P@os:Deb.*": "its own grains",
    "I@tier:prod": "its own pillar",
    "S@10.0.0.0/8": "its own grains",
    "*e2e*": "an id such as",
    "*[a-c]": "an id such as",
    "E@.*b2b$": "an id such as",
    "* not *0*": "an id such as",
    "N@trials": "an id such as",
    "L@prod-db,linux-dev-vm-0a1b2c3d4e5f6a7b": "such as linux-dev-vm-0a1b2c3d4e5f6a7b",
    "*e2e* and G@site:hq": ", and its own grains",
}


@pytest.fixture(params=OLDEST_AND_NEWEST)
def server(request, scratch):
    groups = {"production": "prod-*", "trials": "prod-db or *-1a*"}
    master = Master(request.param, settings={"nodegroups": groups, "ext_pillar": []}).prepare()
    yield Server(master, scratch / "server").init()
    shutil.rmtree(master.root, ignore_errors=True)


def reach(server, states=SAFE, pillar=SAFE):
    write(server.master.root / "srv/salt/top.sls", states)
    write(server.master.root / "srv/pillar/top.sls", pillar)
    done = server.run("reach", "linux-dev-vm", "--json")
    assert done.out, done.err
    return done.status, json.loads(done.out)


def test_a_top_file_that_does_not_leak(server):
    status, report = reach(server)
    assert (status, report["warnings"], report["not_analysed"]) == (0, [], [])
    for top in ("states", "pillar"):
        assert [name for found in report[top] for name in found["names"]] == [
            "everyone",
            "dev",
            "linux",
        ]
    assert [found["names"] for found in report["by_environment"]] == [["own"], ["own"]]
    text = server.run("reach", "linux-dev-vm").word
    assert "pillar base 'linux-dev-vm-*': dev" in text and "for-dev" not in text
    refused(server.run("reach", "nonesuch"), "no group nonesuch")


def test_each_way_of_leaking_is_a_warning(server):
    leaky = SAFE + "".join(f"  '{target}': [secret]\n" for target in LEAKY)
    leaky += "  'role:web': [{match: grain}, secret]\n  'tier:.*': [{match: pillar_pcre}, secret]\n"
    status, report = reach(server, leaky, leaky)
    wanted = LEAKY | {"role:web": "its own grains", "tier:.*": "its own pillar"}
    for top in ("states", "pillar"):
        found = {
            warning["target"]: warning["why"]
            for warning in report["warnings"]
            if warning["top"] == top
        }
        assert found.keys() == wanted.keys()
        assert [target for target, why in found.items() if wanted[target] not in why] == []
    assert status == 1 and report["not_analysed"] == []

    # Salt's own matcher agrees that each id named does win.
    minion = Minion(server.master.version, server.master.root / "minion", {"nodegroups": {}})
    for target in ("*e2e*", "E@.*b2b$", "* not *0*"):
        witness = re.search(r"linux-dev-vm-\w+", found[target])[0]
        assert (
            minion.call("--local", f"--id={witness}", "match.compound", f"tgt='{target}'") is True
        )


def test_what_cannot_be_analysed_is_listed(server):
    write(server.master.config_dir / "master.d/more.conf", "ext_pillar: [{cmd_yaml: 'false'}]\n")
    templated = "base:\n  {% for n in ['a'] %}\n  'E@(?!prod)': [{{ n }}]\n  {% endfor %}\n"
    status, report = reach(server, pillar=templated)
    listed = " ".join(found["why"] for found in report["not_analysed"])
    assert status == 0 and all(
        word in listed for word in ("cmd_yaml", "a template", "looks around")
    )

    steered = "base:\n  '*':\n    - {{ grains.get('role', 'none') }}\n"
    write(server.master.root / "srv/pillar/roles.sls", steered)
    write(server.master.root / "srv/pillar/map.jinja", "{% set role = grains.get('role', 'x') %}")
    imported = "{% from 'map.jinja' import role %}\nbase: {'*': [{{ role }}]}\n"
    for top in (steered, "include: [roles]\nbase: {'*': [dev]}\n", imported):
        status, report = reach(server, pillar=top)
        assert status == 1 and "may read grains or pillar" in report["warnings"][0]["why"]
    # Any minion may read all states, so these are no leak.
    status, report = reach(server, states=steered)
    assert status == 0 and "may read grains or pillar" in report["warnings"][0]["why"]
    write(server.master.root / "srv/pillar/top.sls", "base: [")
    refused(server.run("reach", "linux-dev-vm"), "top file")


def test_a_guest_can_choose_its_environment(server):
    root = server.master.root
    environments = ("base", "prod", "dev", "broken")
    settings = {
        "pillarenv": "base",
        "state_top_saltenv": "base",
        "pillar_roots": {env: [f"{root}/pillar-{env}"] for env in environments},
        "file_roots": {"base": [f"{root}/srv/salt"], "branch": [f"{root}/branch"]},
    }
    write(server.master.config_dir / "master.d/environments.conf", json.dumps(settings))
    write(root / "branch/top.sls", "branch: {'*': [trial]}\nbase: {'*': [skipped]}\n")
    write(root / "pillar-base/top.sls", "base: {'*': [common]}\nprod: {'*': [skipped]}\n")
    write(root / "pillar-prod/top.sls", "prod: {'*': [secret], 'prod-*': [safe]}\n")
    write(root / "pillar-prod/secret.sls", "password: hunter2\n")
    write(root / "pillar-dev/top.sls", "dev: {'linux-dev-vm-*': [for-dev]}\n")
    write(root / "pillar-broken/top.sls", "broken: [")

    status, report = reach(server, states="base: {'*': [everyone]}\n")
    found = {part: [(it["names"], it["why"]) for it in report[part]] for part in report}
    assert status == 1 and found["pillar"] == [(["common"], None)]
    assert found["by_environment"] == [
        (["trial"], "with the saltenv branch"),
        (["for-dev"], "with the pillarenv dev"),
    ]
    assert found["warnings"] == [
        (["secret"], "a guest can win this by choosing the pillarenv prod")
    ]
    assert "pillarenv broken, whose top file does not render" in found["not_analysed"][0][1]

    # A real master does hand that pillar to a minion that asks for it.
    with server.master as master:
        minion = Minion.by_hand(master, root / "minion", "linux-dev-vm-0123456789abcdef")
        assert "password" in minion.call("pillar.items", "pillarenv=prod")
        assert "password" not in minion.call("pillar.items")


@pytest.mark.needs(VERSIONS[0])
def test_a_leak_is_shown_before_a_key_and_older_ids_that_fit_are_named(scratch):
    master = Master(root=scratch / "master").prepare()
    write(master.root / "srv/pillar/top.sls", "base: {'*e2e*': [trial], '*db*': [secret]}\n")
    server = Server(master, scratch / "server")
    made = server.run("init", "--url", server.url, "--salt-config", master.config_dir)
    for done in made, server.run("group", "add", "other"):
        assert done.word and "'*e2e*': trial" in done.err and "secret" not in done.err

    fits, other = "linux-dev-vm-0db0000000000000", "linux-dev-vm-0000000000000000"
    (master.pki_dir / "minions").mkdir(parents=True)
    write(master.pki_dir / "master.pub", public_key(1))
    for vm in fits, other:
        master.put_key(vm, public_key())
    server.run("vm", "import", "--yes").ok()
    done = server.run("reach", "linux-dev-vm", "--json")
    named = {it["target"]: it["vms"] for it in json.loads(done.out)["warnings"]}
    assert (done.status, named) == (1, {"*e2e*": [], "*db*": [fits]})


@pytest.mark.needs(VERSIONS[0])
def test_a_branch_runs_nothing_on_the_master_and_doctor_sees_whom_it_reaches(scratch):
    root, vm = scratch / "master", "linux-dev-vm-0a1b2c3d4e5f6a7b"
    roots = {"base": [f"{root}/srv/salt"], "mine": [f"{root}/mine"]}
    master = Master(root=root, settings={"file_roots": roots})
    write(root / "mine/trial.sls", "trial: test.nop\n")
    touch = f"salt['file.touch']('{scratch}/ran')"
    with master, Server(master, scratch / "server") as server:
        server.init().start()
        production = Minion.by_hand(master, scratch / "production", "prod-db")
        own = Minion.by_hand(master, scratch / "own", vm)
        for hostile in f"{{% set _ = {touch} %}}", f"#!py\nopen('{scratch}/ran', 'w')":
            write(root / "mine/top.sls", f"{hostile}\nmine: {{'*': [trial]}}\n")
            assert "top.sls of saltenv mine" in server.run("reach", "linux-dev-vm").word
        assert not (scratch / "ran").exists()

        write(root / "mine/top.sls", "mine: {'*': [trial]}\n")
        assert "mine" in production.call("state.show_top")
        assert "saltenv mine gives trial to every minion" in server.run("doctor").word

        # As docs/developers.md has it.
        write(root / "mine/top.sls", f"mine: {{'{vm}': [trial]}}\n")
        assert "mine" not in production.call("state.show_top")
        assert own.call("state.show_top", "saltenv=mine") == {"mine": ["trial"]}
        assert "saltenv mine" not in server.run("doctor").word


# Salt runs it as soon as it reads a setting such as sdb://own/name.
MODULE = """
import os
open(f"FOLDER/{os.geteuid()}", "w").close()
"""


@pytest.mark.needs("root")
def test_root_does_not_run_what_the_servers_user_chose(master, scratch):
    marks, chosen = scratch / "marks", scratch / "server/salt"
    marks.mkdir()
    marks.chmod(0o777)
    with Server(master, scratch / "server") as server:
        server.init().start()
        settings = json.loads((master.config_dir / "master").read_text())
        settings |= {"root_dir": str(chosen), "module_dirs": [str(chosen)]}
        settings |= {"own": {"driver": "own"}, "note": "sdb://own/name"}
        write(chosen / "master", json.dumps(settings))
        write(chosen / "sdb/own.py", MODULE.replace("FOLDER", str(marks)))
        server.edit(f'config_dir = "{master.config_dir}"', f'config_dir = "{chosen}"')
        run(["chown", "-R", "nobody:", server.folder]).ok()
        for command in "doctor", "reach linux-dev-vm", "master learn":
            server.run(*command.split())
            (mark,) = marks.iterdir()
            assert mark.owner() == "nobody", command
            mark.unlink()
