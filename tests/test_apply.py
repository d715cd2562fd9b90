"""`devvm apply` and `attach --highstate`, with real Salt in a folder that stands in for a VM."""

import json
import os
import signal

import pexpect
import pytest

from applying import put, read_until, started, waits_for
from lab.devvm import Server
from lab.process import environment, run, wait_for, write
from lab.salt import NO_SLOW_GRAINS, VERSIONS, Master

ONE_VERSION = pytest.mark.parametrize("version", VERSIONS[:1])
EACH_VERSION = pytest.mark.parametrize("version", VERSIONS)


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def server(version, scratch, settings):
    """On a master of its own, which serves each change of its states at once."""
    settings = {"fileserver_list_cache_time": 0, **settings}
    master = Master(version, settings=settings, root=scratch / "master")
    with master, Server(master, scratch / "server") as server:
        yield server.init().start()


@pytest.fixture
def tree(server):
    return server.master.root / "srv/salt"


def apply_in_background(host, *args):
    return started([host.program, "apply", *args], host.env, host.folder)


def report(host):
    (vm,) = host.vms().values()
    return vm["report"]


TANGLE = """
first: test.succeed_with_changes
broken: {cmd.run: [name: 'echo no such disk >&2; false']}
needs-broken: {test.nop: [require: [broken]]}
needs-that: {test.nop: [require: [needs-broken]]}
watcher: {test.succeed_without_changes: [watch: [first]]}
before: {test.succeed_with_changes: [prereq: [after]]}
after: test.succeed_with_changes
aside: {cmd.run: [name: 'exit 3', parallel: true]}
nested: {module.run: [state.sls: [mods: inner, concurrent: true]]}
"\\e[2Jodd": {test.configurable_test_state: [result: false, comment: "\\e[31mred"]}
"""


@EACH_VERSION
def test_a_highstate_is_shown_as_it_runs_and_summed_up(host, guest, tree, scratch, version):
    put(
        tree,
        {
            "top.sls": "base: {'G@role:web': [web]}",
            "_grains/role.py": "def role():\n    return {'role': 'web'}\n",
            "web.sls": "one: test.succeed_with_changes\ntwo: test.nop\n",
        },
    )
    done = host.attach(guest, version, "web", "--highstate").ok()
    assert "[1/2] test.succeed_with_changes one (changed)\n[2/2] test.nop two (ok)\n" in done.err
    assert "The highstate passed: 2 states, 1 changed, in " in done.err
    wait_for(lambda: (report(host)["highstate"] or {}).get("outcome") == "passed")

    inner = "a: test.nop\nb: test.nop\n"
    put(tree, {"web.sls": waits_for(scratch / "go") + TANGLE, "inner.sls": inner})
    with apply_in_background(host) as applying:
        read_until(applying, "[ 1/11] cmd.run slow (running for ")
        write(scratch / "go", "")
        said = applying.stdout.read()
        assert applying.wait() == 1
    progress, summary = said.split("error: ")
    ends = [line for line in progress.splitlines() if "(running" not in line]
    assert [line[:7] for line in ends] == [f"[{number:2}/11]" for number in range(1, 12)], said
    assert "test.nop needs-that (skipped)" in progress and "\x1b" not in said
    lines = [line.strip() for line in summary.splitlines()]
    assert lines[0].startswith("the highstate failed in 5 of 11 states"), said
    assert [line for line in lines if line.startswith("cause: ")] == [
        "cause: cmd.run broken, in web.sls",
        "cause: cmd.run aside, in web.sls",
        "cause: test.configurable_test_state \\u{1b}[2Jodd, in web.sls",
        "cause: 2 other states failed only as a result",
    ]
    assert "no such disk" in lines and len(lines) < 12
    with open(lines[-1].removeprefix("hint: Salt's whole output is in ")) as log:
        assert "Summary for local" in log.read()

    # Also after a highstate that devvm has not started.
    put(tree, {"web.sls": "gone: {test.fail_without_changes: [comment: only-for-the-owner]}"})
    guest.minion(version).attempt("state.apply")
    wait_for(lambda: report(host)["highstate"]["failed_ids"] == ["gone"])
    shown = " ".join(host.run("show", "web").word.split())
    assert "first cause test.fail_without_changes gone, in web.sls only-for-the-owner" in shown
    assert "only-for-the-owner" not in json.dumps(host.vms())
    assert (guest.root / "var/lib/devvm-salt/results/failures.json").stat().st_mode & 0o077 == 0


def formula(out, whose):
    return {
        "web/map.jinja": f"{{% set web = {{'map': '{whose}'}} %}}",
        "web/files/site/index.html": whose,
        "_modules/whose.py": f"def name():\n    return '{whose}'\n",
        "_grains/whose.py": f"def whose():\n    return {{'whose': '{whose}'}}\n",
        "web/init.sls" if whose == "mine" else "web.sls": f"""
include: [common]
{{% from "web/map.jinja" import web %}}
{out}/conf:
  file.managed:
    - source: salt://web/files/conf.j2
    - template: jinja
    - makedirs: true
    - context: {{sls: {whose}, map: {{{{ web.map }}}}}}
{out}/site: {{file.recurse: [source: salt://web/files/site, clean: true]}}
""",
    }


OF_THE_MASTER = {
    "common.sls": "common: test.nop",
    "web/files/conf.j2": "{{ sls }} {{ map }} {{ salt.whose.name() }} {{ grains.whose }} "
    "{{ pillar.dev_setting }} {{ pillar.get('extra', '-') }}",
    "web/files/site/logo.svg": "logo",
}


def seen(out):
    site = {path.name: path.read_text() for path in (out / "site").iterdir()}
    return (out / "conf").read_text().strip(), site


MASTERS = ("theirs theirs theirs theirs for-dev -", {"index.html": "theirs", "logo.svg": "logo"})


def try_own_formula(host, guest, version, out):
    """The master has `formula`, and its top file applies that."""
    mine = put(host.folder / "salt", formula(out, "mine") | {"web/files/site/new.txt": "new"})
    write(host.folder / "extra.sls", "\ufeffextra: {{ 6 * 7 }}\r\n")
    args = ("apply", "web", "--states", "salt", "--pillar", "extra.sls")
    said = host.run(*args).word
    assert "From your folder: 2 of 3 states (web/init.sls, and 5 other files)" in said
    site = {"index.html": "mine", "logo.svg": "logo", "new.txt": "new"}
    assert seen(out) == ("mine mine mine mine for-dev 42", site)
    assert report(host)["own_states"]
    cache = guest.root / "var/cache/salt"
    assert run(["grep", "-rlE", "'mine'|^mine$", cache]).out == ""

    # What the folder has lost comes from the master again.
    (mine / "web/map.jinja").unlink()
    (mine / "web/files/site/new.txt").unlink()
    host.run(*args).ok()
    assert seen(out)[0].startswith("mine theirs mine") and "new.txt" not in seen(out)[1]

    guest.minion(version).call("state.apply")
    assert seen(out) == MASTERS
    wait_for(lambda: "own_states" not in report(host))
    return mine


@EACH_VERSION
def test_own_states_lie_over_the_masters_for_one_run(host, guest, server, tree, scratch, version):
    out = scratch / "out"
    put(tree, formula(out, "theirs") | OF_THE_MASTER | {"top.sls": "base: {'*': [web]}"})
    vm = host.attach(guest, version, "web", "--highstate").word
    assert seen(out) == MASTERS
    mine = try_own_formula(host, guest, version, out)

    # The folder's own top file, in runs that never end well.
    put(mine, {"top.sls": "base: {'*': [web, slow]}", "slow.sls": waits_for(scratch / "go")})
    for ending in (signal.SIGINT, signal.SIGKILL):
        with apply_in_background(host, "--states", "salt") as applying:
            read_until(applying, "cmd.run slow (running")
            os.killpg(applying.pid, ending)
            assert applying.wait() == (130 if ending == signal.SIGINT else -ending)
        wait_for(lambda: run(["pgrep", "-f", f"{guest.root}/etc/salt|{scratch}/go"]).status == 1)
        assert seen(out)[0].startswith("mine")
        guest.minion(version).call("state.apply")
        assert seen(out) == MASTERS
    assert report(host)["highstate"]["outcome"] == "passed"

    write(scratch / "go", "")
    host.run("apply", "--states", "salt", "--pillar", "extra.sls").ok()
    grains, pillar = (
        server.master.run("salt-run", "--out=json", function, vm).json()[vm]
        for function in ("cache.grains", "cache.pillar")
    )
    assert grains["whose"] == "theirs" and "dev_setting" in pillar and "extra" not in pillar


@pytest.fixture
def repository(scratch):
    """Its branch `feature` has the formula."""
    files = formula(scratch / "out", "theirs") | OF_THE_MASTER
    folder = put(scratch / "repository", files | {"top.sls": "feature: {'*': [web]}"})
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in ("init --initial-branch=feature", "add .", "commit --message=States"):
        run([*git, *words.split()]).ok()
    return folder


class TestWithGitfs:
    @pytest.fixture
    def settings(self, repository):
        return {"fileserver_backend": ["gitfs", "roots"], "gitfs_remotes": [f"file://{repository}"]}

    @ONE_VERSION
    def test_own_states_lie_over_the_vms_saltenv(self, host, guest, server, scratch, version):
        server.master.run("salt-run", "fileserver.update").ok()
        host.attach(guest, version, "web", "--saltenv", "feature", "--highstate").ok()
        assert seen(scratch / "out") == MASTERS
        try_own_formula(host, guest, version, scratch / "out")


@ONE_VERSION
def test_a_test_shows_diffs_and_a_save_applies_again(host, guest, tree, scratch, version):
    # Each run needs a grain that no highstate has synced.
    write(tree / "_grains/motd.py", f"def motd():\n    return {{'motd': '{scratch}/motd'}}\n")
    host.attach(guest, version, "web").ok()
    motd = write(scratch / "motd", "old\n")

    def save(text, more=""):
        state = f"{{{{ grains.motd }}}}: {{file.managed: [contents: {text}]}}"
        write(host.folder / "salt/motd.sls", f"{state}\n{more}")

    save("new")
    said = host.run("apply", "motd.sls", "--states", "salt", "--test").word
    assert "  -old\n  +new\n" in said and "test of motd passed: 1 state, 1 would change" in said
    (result,) = host.run("apply", "motd", "--states", "salt", "--test", "--json").json()
    (state,) = result["states"]
    assert (result["machine"], result["passed"], state["result"]) == ("web", True, None)
    assert motd.read_text() == "old\n" and "own_states" not in report(host)

    with apply_in_background(host, "motd", "--states", "salt", "--watch") as watching:
        read_until(watching, "Waiting for a save")
        assert motd.read_text() == "new\n"
        save("[")
        assert "error: the run of motd failed" in read_until(watching, "Waiting for a save")
        assert "motd.sls" in host.run("show", "web", "--json").json()["first_causes"][0]
        save("third", waits_for(scratch / "go"))
        read_until(watching, "slow (running")
        save("during-the-run")
        write(scratch / "go", "")
        read_until(watching, "passed: 2 states")
        read_until(watching, "passed: 1 state")
        assert motd.read_text() == "during-the-run\n"

    # A guest that has lost its copy is sent all of it again. A terminal gets a bar.
    run(["rm", "-r", guest.root / "var/lib/devvm-salt/overlay"]).ok()
    (scratch / "go").unlink()
    save("last", waits_for(scratch / "go"))
    env = environment(host.env | {"TERM": "xterm"})
    env.pop("CI", None)
    args = ["apply", "motd", "--states", "salt"]
    terminal = pexpect.spawn(str(host.program), args, cwd=host.folder, env=env, timeout=120)
    terminal.expect(r"\[====== {6}\] 2/2 \d+ s cmd.run slow")
    write(scratch / "go", "")
    terminal.expect("The run of motd passed: 2 states")
    assert motd.read_text() == "last\n"


@ONE_VERSION
def test_bad_input_gets_its_own_message_and_changes_nothing(host, guest, server, scratch, version):
    assert "run `vagrant up` or `devvm attach` first" in host.run("apply").err
    vm = host.attach(guest, version, "web").word
    not_up = write(host.folder / "project/Vagrantfile", "").parent
    assert "project has no machine" in host.run("apply", cwd=not_up).err
    put(
        host.folder,
        {
            "salt/good.sls": f"{scratch}/changed: file.touch",
            "salt/yaml.sls": "a: test.nop\nb: c: d\n",
            "salt/jinja/init.sls": "a: test.nop\n\n{{ nobody.knows }}\n",
            "bad.sls": "a: 1\n b: 2\n",
            "list.sls": "[a]",
        },
    )
    own = "good --states salt"
    for args, said in {
        f"nothing {own}": ["No matching sls found for 'nothing'"],
        f"yaml {own}": ["cause: yaml.sls", "line 2"],
        f"jinja {own}": ["cause: jinja/init.sls", "'nobody' is undefined", "line 3"],
        f"{own} --pillar bad.sls": ["bad.sls does not render", "line 2"],
        f"{own} --pillar list.sls": ["list.sls must hold keys"],
        f"{own} --pillar missing.sls": ["cannot read missing.sls"],
        "good --states missing": ["cannot use the states in missing"],
        "jinja --states salt/jinja": ["Salt has used no file of --states"],
        f"{own} --machine other": ['no machine is attached as "other"'],
        f"{own} test=True": ["is no state's name"],
        "--watch": ["--states"],
    }.items():
        done = host.run("apply", *args.split())
        assert done.status and all(text in done.err for text in said), done

    main_file = guest.root / "etc/salt/minion"
    usual = json.loads(main_file.read_text())
    for setting, said in [
        ({"test": True}, "applied nothing: the minion's settings"),
        ({"module_executors": ["sudo"]}, "cannot use `sudo` of the minion's `module_executors`"),
    ]:
        write(main_file, json.dumps(usual | setting))
        done = host.run("apply", *own.split())
        assert done.status == 1 and said in done.err, done

    # As a version of Salt would be that has changed its insides.
    write(main_file, json.dumps(usual | {"grains_dirs": [str(scratch / "grains")]}))
    write(scratch / "grains/other.py", "import salt.state\ndel salt.state.State.call_chunk\n")
    assert f"Salt {version} lacks State.call_chunk" in host.run("apply", *own.split()).err

    # With Salt's own patience, which is endless.
    write(main_file, json.dumps({**NO_SLOW_GRAINS, "root_dir": str(guest.root)}))
    server.master.run("salt-key", "--yes", "--delete", vm).ok()
    wait_for(lambda: server.state(vm) == "lapsed")
    done = host.run("apply", *own.split())
    assert done.status == 1 and "lapsed" in done.err and "vagrant up" in done.err, done
    assert not (scratch / "changed").exists()


@ONE_VERSION
def test_the_operators_bootstrap_script_is_offered_unless_it_is_outdated(host, guest, server):
    guest.join(host.ticket("m1"))
    token = json.loads(guest.identity.read_text())["enrolled"]["identity"]["token"]
    server.change("[salt]\n", '[salt]\nbootstrap_script = "own.sh"\n')

    def offered():
        return server.call("GET", "/v1/vm/salt-installer", token).body

    assert "cannot read" in offered()["detail"]
    script = write(server.folder / "own.sh", "echo old")
    assert "does not know where Salt's packages are" in offered()["detail"]
    script.write_bytes(b"echo saltproject-rpm\r\n")
    assert offered()["script"] == "echo saltproject-rpm\n"


@ONE_VERSION
def test_the_boxs_executor_runs_and_sees_the_jobs_id(host, guest, scratch, version):
    """Without that id, Salt would wait for a job that is queued behind this one."""
    host.attach(guest, version, "web").ok()
    note = f"open('{scratch}/seen', 'w').write(kwargs['__pub_jid'])"
    write(scratch / "own/audit.py", f"def execute(opts, data, func, args, kwargs):\n    {note}\n")
    main_file = guest.root / "etc/salt/minion"
    own = {"module_executors": ["audit", "direct_call"], "executor_dirs": [f"{scratch}/own"]}
    write(main_file, json.dumps(json.loads(main_file.read_text()) | own))
    assert "passed: 3 states" in host.run("apply").word
    assert (scratch / "seen").read_text().isdigit()
