"""Random lives of a small fleet, on the real programs, beside a model of what should be.

After every step the accepted keys are exactly the active VMs and the keys that were never ours,
and no credential that was ended works.
DEVVM_SEEDS=N runs more sequences.
"""

import contextlib
import json
import os
import random
import shutil
import sqlite3
import time
from dataclasses import dataclass, field

import pytest

from helpers import key_id, moving_clock, new_id, public_key
from lab import relay
from lab.devvm import Guest
from lab.faults import Saboteur
from lab.process import wait_for

STEPS = 60
# A VM lapses at the second tick after its last renewal.
TICK, LEASE = 230, "390s"


@dataclass
class Machine:
    ref: str
    guest: Guest
    vm: str | None = None
    key: str = ""
    state: str | None = None  # active, lapsed or banned
    ticks: int = 0
    token: str = ""
    on_disk: str | None = None
    own_ids: set = field(default_factory=set)
    snapshots: list = field(default_factory=list)


class Fleet:
    def __init__(self, seed, master, server, host, scratch):
        self.chance = random.Random(seed)
        self.master, self.server, self.host, self.scratch = master, server, host, scratch
        self.machines, self.foreign, self.ever, self.names = [], {}, set(), iter(range(10_000))
        self.online, self.ahead = True, 0
        self.backups, self.ended = [], []  # Each of `ended` is a request that must fail.
        shutil.rmtree(server.folder / "agents")  # They would be in each backup.
        self.saboteur = Saboteur(server.folder, master.pki_dir, scratch / "guests", host.home)
        self.env, self.move_clock = moving_clock(scratch)
        server.edit('"30d"', f'"{LEASE}"')
        self.restart()

    def set_clock(self, seconds):
        self.ahead += seconds
        self.move_clock(f"{self.ahead:+}")

    def restart(self):
        self.server.restart(env=self.env, popen=self.saboteur.popen)

    def pick(self, wanted=lambda _: True):
        fitting = [machine for machine in self.machines if wanted(machine)]
        return self.chance.choice(fitting) if fitting else None

    def attempt_up(self, machine, *args, **options):
        done = self.host.run("up", "--machine", machine.ref, *args, **options)
        return machine.guest.run("join", stdin=done.out, **options) if done.status == 0 else done

    def up(self, machine=None):
        if not (machine := machine or self.pick()):
            return self.create()
        done = self.attempt_up(machine)
        if not self.online:
            enrolled = machine.on_disk in machine.own_ids
            assert done.out.strip() == (machine.on_disk if enrolled else ""), done
        elif machine.vm and machine.on_disk == machine.vm:
            banned = machine.state == "banned"
            assert done.out.strip() == ("" if banned else machine.vm), done
            machine.state, machine.ticks = ("banned" if banned else "active"), 0
        else:
            assert done.word not in self.ever
            self.end_token(machine)
            machine.vm = machine.on_disk = done.word
            machine.state, machine.ticks = "active", 0
            identity = json.loads(machine.guest.identity.read_text())["enrolled"]["identity"]
            machine.token = identity["token"]
            machine.key = (machine.guest.pki_dir / "minion.pub").read_text()
            machine.own_ids.add(machine.vm)
            self.ever.add(machine.vm)

    def new_machine(self):
        if len(self.machines) == 5:
            self.destroy()
        ref = f"m{next(self.names)}"
        machine = Machine(ref, Guest(self.scratch / "guests" / ref))
        machine.guest.root.mkdir(parents=True)
        self.machines.append(machine)
        self.snapshot(machine)
        return machine

    def create(self):
        self.up(self.new_machine())

    def destroy(self, machine=None):
        if machine := machine or self.pick():
            self.host.run("destroy", "--machine", machine.ref).ok()
            self.machines.remove(machine)
            self.end_token(machine)

    def end_token(self, machine):
        if machine.token:
            self.ended.append(("POST", "/v1/vm/renew", machine.token))

    def log_in_anew(self):
        """The new login takes over the VMs of the last."""
        self.server.key = self.server.run("key", "add", "linux-dev-vm").word
        self.host.login(self.server)

    def revoke(self):
        login = self.host.token()
        if self.chance.random() < 0.5:
            self.server.run("key", "revoke", key_id(self.server.key)).ok()
            self.ended.append(("GET", "/v1/group", self.server.key))
        else:
            self.server.run("login", "revoke", key_id(login)).ok()
        self.ended.append(("GET", "/v1/vms", login))
        for machine in self.machines:
            if machine.state == "active":
                assert machine.vm not in self.master.keys()
                machine.state = "lapsed"
        self.log_in_anew()

    def back_up(self):
        self.backups.append(self.scratch / f"b{next(self.names)}")
        self.server.run("backup", self.backups[-1]).ok()

    def restore_backup(self):
        """No VM's state may change. Only a key or a login that is newer than the backup ends."""
        self.server.kill()
        self.server.run("restore", self.chance.choice(self.backups)).ok()
        self.restart()
        if self.server.call("GET", "/v1/vms", self.host.token()).status != 200:
            self.log_in_anew()

    def clone(self):
        if original := self.pick():
            copy = self.new_machine()
            shutil.copytree(original.guest.root, copy.guest.root, dirs_exist_ok=True)
            copy.on_disk = original.on_disk
            self.up(copy)

    def snapshot(self, machine=None):
        if machine := machine or self.pick():
            folder = shutil.copytree(machine.guest.root, self.scratch / f"s{next(self.names)}")
            machine.snapshots.append((folder, machine.on_disk))

    def restore(self):
        if machine := self.pick():
            folder, machine.on_disk = self.chance.choice(machine.snapshots)
            shutil.rmtree(machine.guest.root)
            shutil.copytree(folder, machine.guest.root)
            self.up(machine)

    def outage(self):
        self.online = not self.online
        if self.online:
            self.set_clock(self.chance.choice([0, 200, 90 * 86400]))
            self.restart()
            self.host.run("whoami").ok()
        else:
            self.server.kill()

    def retry_or_give_up(self, machine):
        self.chance.choice([self.up, self.up, self.destroy])(machine)

    def lost_answer(self):
        machine, before = self.new_machine(), self.master.keys()

        def lossy(client):
            relay.splice(client, self.server.port, lambda: bool(self.master.keys() - before))

        with relay.serving(lossy) as port:
            assert self.attempt_up(machine, "--guest-server", f"127.0.0.1:{port}").status == 1
        self.retry_or_give_up(machine)

    def crash(self):
        """Kills whichever of the three programs makes the Nth write."""
        machine = self.pick() if self.chance.random() < 0.5 else None
        destroying = machine is not None
        machine = machine or self.new_machine()
        self.saboteur.arm("kill", self.chance.randint(1, 50 if destroying else 150))
        if destroying:
            self.host.run("destroy", "--machine", machine.ref, popen=self.saboteur.popen)
        else:
            self.attempt_up(machine, popen=self.saboteur.popen)
        self.saboteur.disarm()
        self.restart()
        (self.destroy if destroying else self.retry_or_give_up)(machine)

    def tick(self):
        # First an hour's sleep, which no lease counts, so that the cap on lapses starts afresh.
        for seconds in (3600, TICK):
            before = self.heartbeat()
            self.set_clock(seconds)
            wait_for(lambda before=before, seconds=seconds: self.heartbeat() >= before + seconds)
        for machine in self.machines:
            machine.ticks += 1
            if machine.state == "active" and machine.ticks >= 2:
                machine.state = "lapsed"

    def heartbeat(self):
        return self.stored("SELECT read_at / 1000 FROM lease_clock")

    def stored(self, select):
        with contextlib.closing(sqlite3.connect(self.server.folder / "devvm.db")) as database:
            return database.execute(select).fetchone()[0]

    def renew(self):
        if machine := self.pick(lambda machine: machine.vm and machine.on_disk == machine.vm):
            assert (machine.guest.run("renew").status == 0) == (machine.state == "active")
            machine.ticks = 0

    def salt_key(self):
        if machine := self.pick(lambda machine: machine.state in ("active", "banned")):
            reject = machine.state == "active" and self.chance.random() < 0.5
            how = ["--include-accepted", "--reject"] if reject else ["--delete"]
            self.master.run("salt-key", "--yes", *how, machine.vm).ok()
            machine.state = "banned" if reject else "lapsed"

    def set_clock_back(self):
        """The removal that follows must still get its new AES key."""
        before = self.heartbeat()
        self.set_clock(-86400)
        wait_for(lambda: self.heartbeat() < before)
        self.destroy()
        self.set_clock(301)
        wait_for(lambda: self.stored("SELECT removals FROM masters") == 0)

    def rebuild_master(self):
        """It loses every key, and machines go on joining and leaving. Nobody may lapse."""
        while len(lost := [m for m in self.machines if m.state == "active"]) < 4:
            self.create()
        for machine in lost:
            (self.master.pki_dir / "minions" / machine.vm).unlink()
        self.chance.shuffle(lost)
        while len(lost) > 2:
            self.chance.choice([self.up, self.destroy])(lost.pop())
            time.sleep(0.6)
        wait_for(lambda: self.stored("SELECT COUNT(*) FROM placements WHERE trouble = 'lost'") == 2)
        self.server.run("vm", "restore").ok()

    def foreign_key(self):
        name = self.chance.choice([new_id(), f"prod-{next(self.names)}"])
        self.master.put_key(name, public_key())
        self.foreign[name] = public_key()

    def step(self):
        anytime = [self.up, self.create, self.destroy, self.clone, self.snapshot, self.restore]
        online = [self.up, self.lost_answer, self.crash, self.crash, self.tick, self.renew]
        online += [self.salt_key, self.foreign_key, self.set_clock_back, self.rebuild_master]
        online += [self.revoke, self.back_up, self.restore_backup, self.restore_backup]
        action = self.chance.choice(
            anytime + [self.outage] + (online if self.online else [self.outage])
        )
        print(action.__name__)
        action()
        if self.online:
            self.check()

    def check(self):
        def states():
            return {vm: row["state"] for vm, row in self.server.vms().items()}

        wanted = {m.vm: m.state.replace("banned", "lapsed") for m in self.machines if m.vm}
        active = {m.vm: m.key for m in self.machines if m.state == "active"}
        keys = active.keys() | self.foreign.keys()
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: self.master.keys() == keys and states() == wanted)
        assert states() == wanted
        accepted = {
            name: (self.master.pki_dir / "minions" / name).read_text()
            for name in self.master.keys()
        }
        assert accepted == self.foreign | active
        for request in self.ended:
            # Only a credential that fails gets 429.
            assert self.server.call(*request).status in (401, 403, 410, 429), request


@pytest.mark.parametrize("seed", range(int(os.environ.get("DEVVM_SEEDS", 3))))
@pytest.mark.needs("faketime")
def test_the_accepted_keys_are_the_active_vms_and_those_that_were_never_ours(
    seed, master, server, host, scratch
):
    fleet = Fleet(seed, master, server, host, scratch)
    fleet.back_up()
    for _ in range(STEPS):
        fleet.step()
    if not fleet.online:
        fleet.outage()
    fleet.restore_backup()
    fleet.check()
    assert len(fleet.ever) > 5
