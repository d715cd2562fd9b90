"""The runner through which a devvm-server works on a master that it is not beside.

It trusts its caller with nothing. Each id must be one of the prefixes in the master's
`devvm:prefixes` and 16 hex digits, and no key is overwritten, or deleted unless it is the
one given. Each function returns {"ok": result} or {"error": cause}, since salt-api answers
HTTP 200 either way.
"""

import contextlib
import hashlib
import inspect
import os
import re
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import salt.cache
import salt.crypt
import salt.master
import salt.utils.atomicfile
import salt.utils.event
import salt.version

if TYPE_CHECKING:
    __opts__: dict[str, Any] = {}  # Salt's loader supplies it.

# It grows when the server comes to need something new of this file.
VERSION = 1
Answer = dict[str, Any]
STATES = ("accepted", "pending", "rejected")
FOLDERS = {
    "accepted": "minions",
    "pending": "minions_pre",
    "rejected": "minions_rejected",
    "denied": "minions_denied",
}
PEM = re.compile(
    r"-----BEGIN PUBLIC KEY-----\n([A-Za-z0-9+/=]{1,64}\n){6,24}-----END PUBLIC KEY-----\n"
)
PILLAR_FIELDS = ("owner", "person", "person_id", "group", "project", "machine")
# The master's settings that the server is told. None is a secret, and of a switch it learns only
# whether it is on.
VALUES = """id ret_port publish_port pki_dir cluster_id cluster_pki_dir keys.cache_driver key_cache
    cachedir cache pillar.cache_driver transport master_sign_key_name publish_signing_algorithm
    signing_algorithm symmetric_algorithm key_type pidfile interface minimum_auth_version"""
SWITCHES = """auto_accept open_mode preserve_minion_cache rotate_aes_key ssl zmq_filtering
    master_sign_pubkey sign_pub_messages require_minion_sign_messages fips_mode"""


class _Files:
    """Salt's usual key store, where one id can have a key in each of the folders."""

    def __init__(self) -> None:
        self.is_cluster = bool(__opts__.get("cluster_id"))
        self.root = Path(__opts__["cluster_pki_dir" if self.is_cluster else "pki_dir"])

    def check_is_there(self) -> None:
        """A missing folder is an unmounted disk, and no proof that a key is gone."""
        (self.root / "minions").stat()

    def look(self, minion: str) -> dict[str, str]:
        paths = {state: self.root / name / minion for state, name in FOLDERS.items()}
        found = {state: path for state, path in paths.items() if path.is_file()}
        return {state: path.read_text(errors="replace") for state, path in found.items()}

    def states(self) -> dict[str, list[str]]:
        return {state: os.listdir(self.root / FOLDERS[state]) for state in STATES}

    def accept(self, minion: str, key: str) -> None:
        # Any name in minions/ can sign in, so the draft is kept outside it.
        draft = self.root / f".devvm-{minion}"
        _write(draft, key)
        with contextlib.suppress(FileExistsError):
            os.link(draft, self.root / "minions" / minion)
        draft.unlink()
        _flush(self.root / "minions")
        self.delete(minion, "pending")

    def delete(self, minion: str, state: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            (self.root / FOLDERS[state] / minion).unlink()
        _flush(self.root / FOLDERS[state])

    def master_key(self) -> str:
        return (self.root / ("cluster.pub" if self.is_cluster else "master.pub")).read_text()

    def signing_key(self, name: str) -> str | None:
        path = Path(__opts__["pki_dir"], name)
        return path.read_text() if path.is_file() else None


class _Driver:
    """Any other key driver, from Salt 3008 on. It keeps one key for an id."""

    def __init__(self) -> None:
        self.cache = salt.cache.Cache(dict(__opts__), driver=__opts__["keys.cache_driver"])

    def check_is_there(self) -> None:
        """A driver has no folder that could be missing."""

    def look(self, minion: str) -> dict[str, str]:
        entry = self.cache.fetch("keys", minion)
        found = {entry["state"]: entry["pub"]} if entry else {}
        denied = self.cache.fetch("denied_keys", minion)
        return found | ({"denied": denied[0]} if denied else {})

    def states(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {state: [] for state in STATES}
        for minion in filter(_is_ours, self.cache.list("keys")):
            for state in self.look(minion).keys() & STATES:
                found[state].append(minion)
        return found

    def accept(self, minion: str, key: str) -> None:
        self.cache.flush("keys", minion)
        self.cache.store("keys", minion, {"state": "accepted", "pub": key})

    def delete(self, minion: str, state: str) -> None:
        self.cache.flush("denied_keys" if state == "denied" else "keys", minion)

    def master_key(self) -> str:
        own = str(__opts__["id"]).removesuffix("_master")
        for name in ["cluster"] if __opts__.get("cluster_id") else [own, "master"]:
            if key := self.cache.fetch("master_keys", f"{name}.pub"):
                return str(key)
        return _Files().master_key()

    def signing_key(self, name: str) -> str | None:
        return self.cache.fetch("master_keys", name) or _Files().signing_key(name)


def master() -> Answer:
    """What a minion needs to know of this master."""

    def work() -> dict[str, Any]:
        store, options = _store(), _options()
        signing_key = None
        if options["master_sign_pubkey"]:
            signing_key = store.signing_key(f"{options['master_sign_key_name']}.pub")
        return {
            "version": VERSION,
            "public_key": store.master_key(),
            "ret_port": options["ret_port"],
            "publish_port": options["publish_port"],
            "options": options,
            "signing_key": signing_key,
            "rotation_request": _rotation_request(),
            "aes_mark": _aes_mark(),
        }

    return _answer(work)


def bootstrap_script() -> Answer:
    """The script that comes with Salt, and installs it on other machines."""
    path = Path(salt.__file__).parent / "cloud/deploy/bootstrap-salt.sh"
    return _answer(lambda: path.read_text(encoding="utf-8"))


def look(minion: str) -> Answer:
    """The keys under one id, by their state."""
    return _answer(lambda: _store().look(_checked(minion)))


def survey() -> Answer:
    """The ids of devvm's groups, by their state, and whether the key store shows no trace of us."""

    def work() -> dict[str, Any]:
        found = {state: list(filter(_is_ours, ids)) for state, ids in _store().states().items()}
        if found["accepted"]:
            _leave_trace()
        return {**found, "is_new": not _trace().exists()}

    return _answer(work)


def accept(minion: str, key: str) -> Answer:
    """Accepts the key, unless the id is rejected or has another. Returns what `look` does."""

    def work() -> dict[str, str]:
        store, public = _store(), _checked_key(key)
        found = store.look(_checked(minion))
        _leave_trace()
        free = "rejected" not in found and _same(found.get("accepted", public), public)
        if free and ("accepted" not in found or "pending" in found):
            store.accept(minion, public)
            _announce("accept", minion)
        return dict(store.look(minion))

    return _answer(work)


def withdraw(minion: str, key: str, for_good: bool = False) -> Answer:
    """Removes this key, with its minion's pillar and cache. A rejection stays."""

    def work() -> None:
        store, public = _store(), _checked_key(key)
        found = store.look(_checked(minion))
        store.check_is_there()
        for state in ("accepted", "pending", "denied"):
            if _same(found.get(state, ""), public):
                store.delete(minion, state)
                _announce("delete", minion)
        if folder := _settings().get("pillar_dir"):
            Path(folder, f"{minion}.yml").unlink(missing_ok=True)
        if "accepted" not in store.look(minion):
            _forget(minion, for_good)

    return _answer(work)


def rotate() -> Answer:
    """Asks for a new AES key, unless the master has `rotate_aes_key: False`.

    It replaces a request that is there already, since one that Salt ignores blocks all others.
    """

    def work() -> bool:
        if not __opts__["rotate_aes_key"]:
            return True
        arguments = [__opts__["cachedir"], __opts__["user"]]
        # From Salt 3007 on, a request must have the master's id.
        if "master_id" in inspect.signature(salt.crypt.dropfile).parameters:
            arguments.append(__opts__["id"])
        Path(__opts__["cachedir"], ".dfn").unlink(missing_ok=True)
        salt.crypt.dropfile(*arguments)
        return True

    return _answer(work)


def pillar(minion: str, facts: dict[str, Any]) -> Answer:
    """Writes a VM's file for the `stack` ext_pillar, into `devvm:pillar_dir`."""

    def quote(text: str | None) -> str:
        # The file is rendered as Jinja, on the master. So all but plain characters are escapes.
        spelt = re.sub(r"[^\w ./@-]", lambda m: f"\\U{ord(m[0]):08x}", str(text), flags=re.ASCII)
        return "null" if text is None else f'"{spelt}"'

    def work() -> None:
        if not (folder := _settings().get("pillar_dir")):
            raise ValueError("the master's settings have no devvm:pillar_dir")
        lines = "".join(f"  {name}: {quote(facts.get(name))}\n" for name in PILLAR_FIELDS)
        lines += f"  verified: {'true' if facts.get('verified') is True else 'false'}\n"
        os.makedirs(folder, exist_ok=True)
        if not (stack := Path(folder, "stack.cfg")).exists():
            _write(stack, "{{ minion_id }}.yml\n")
        _write(Path(folder, f"{_checked(minion)}.yml"), f"devvm:\n{lines}")

    return _answer(work)


def _answer(work: Callable[[], Any]) -> Answer:
    try:
        return {"ok": work()}
    except (OSError, ValueError) as error:
        return {"error": str(error)}


def _settings() -> dict[str, Any]:
    return dict(__opts__.get("devvm") or {})


def _options() -> dict[str, Any]:
    found = {name: __opts__.get(name) or None for name in VALUES.split()}
    found |= {name: bool(__opts__.get(name)) for name in SWITCHES.split()}
    found["fips_mode"] = found["fips_mode"] or bool(getattr(salt.crypt, "fips_enabled", bool)())
    found["ret_port"] = int(__opts__["ret_port"])
    found["publish_port"] = int(__opts__["publish_port"])
    found["salt_version"] = salt.version.__version__
    found["salt_folder"] = str(Path(salt.__file__).parent)
    return found


def _rotation_request() -> dict[str, Any] | None:
    path = Path(__opts__["cachedir"], ".dfn")
    try:
        found, master_id = path.stat(), path.read_text()
    except FileNotFoundError:
        return None
    age, mode = max(0, int(time.time() - found.st_mtime)), stat.S_IMODE(found.st_mode)
    return {"path": str(path), "master_id": master_id, "mode": mode, "age_seconds": age}


def _aes_mark() -> str | None:
    """A digest that changes when the AES key does. A runner shares the master's memory of that."""
    secrets = salt.master.SMaster.secrets
    secret = secrets.get("cluster_aes" if __opts__.get("cluster_id") else "aes")
    return hashlib.sha256(b"devvm" + secret["secret"].value).hexdigest() if secret else None


def _trace() -> Path:
    """The folder that a server beside the master makes too. A rebuilt key store lacks it."""
    return _Files().root / "devvm_staging"


def _leave_trace() -> None:
    _trace().mkdir(mode=0o700, exist_ok=True)


def _announce(act: str, minion: str) -> None:
    """Fires the event that salt-key would, for the master's reactors."""
    with salt.utils.event.get_master_event(__opts__, __opts__["sock_dir"], listen=False) as bus:
        bus.fire_event({"result": True, "act": act, "id": minion}, "salt/key")


def _store() -> Any:
    if not _settings().get("prefixes"):
        raise ValueError("the master's settings have no devvm:prefixes")
    # Salt's own driver for files shows only one of an id's keys, and deletes them all.
    has_files = __opts__.get("keys.cache_driver", "localfs_key") == "localfs_key"
    return _Files() if has_files else _Driver()


def _is_ours(minion: Any) -> bool:
    match = isinstance(minion, str) and re.fullmatch(r"([a-z0-9][a-z0-9-]*)[0-9a-f]{16}", minion)
    return bool(match and match[1] in list(_settings().get("prefixes", [])))


def _checked(minion: Any) -> str:
    if not _is_ours(minion):
        raise ValueError(f"{minion!r} is not one of the master's devvm:prefixes and 16 hex digits")
    return str(minion)


def _checked_key(key: Any) -> str:
    text = f"{str(key).strip()}\n"
    if not PEM.fullmatch(text):
        raise ValueError("the key is not a public key in PEM")
    return text


def _same(one: str, other: str) -> bool:
    return one.strip().splitlines() == other.strip().splitlines()


def _forget(minion: str, for_good: bool) -> None:
    # Salt 3006's workers each remember a session, and would disagree if its id came back.
    if for_good:
        Path(__opts__["cachedir"], "sessions", minion).unlink(missing_ok=True)
    if not __opts__.get("preserve_minion_cache"):
        cache = salt.cache.factory(__opts__)
        cache.flush(f"minions/{minion}")
        for bank in ("grains", "pillar", "mine"):
            cache.flush(bank, minion)
        if driver := __opts__.get("pillar.cache_driver"):
            salt.cache.factory(__opts__, driver=driver).flush("pillar", minion)


def _write(path: Path, text: str) -> None:
    with salt.utils.atomicfile.atomic_open(str(path), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def _flush(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
