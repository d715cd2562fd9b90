"""What several test files do alike."""

import base64
import contextlib
import functools
import glob
import hashlib
import json
import re

from lab.load import new_id as new_id
from lab.load import token as token
from lab.needs import require
from lab.process import run, write
from lab.salt import Minion, key_pair

ID = re.compile(r"linux-dev-vm-[0-9a-f]{16}")
CREDENTIAL = re.compile(r"devvm_[a-z]+_[a-z2-7]{20,}")


def refused(done, *words):
    """Exit 1, no result, and a message with these words and a next step."""
    assert (done.status, done.out) == (1, ""), done
    assert "error: " in done.err and "hint: " in done.err, done.err
    for word in words:
        assert word in done.err, done.err


def problem(answer, status, code, *words):
    assert (answer.status, answer.body["code"]) == (status, code), answer.body
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.body["hint"] and answer.body["request_id"] == answer.headers["X-Request-Id"]
    for word in words:
        assert word in answer.body["detail"], answer.body


@contextlib.contextmanager
def unchanged(master):
    before = master.key_files()
    yield
    assert master.key_files() == before


def payload(credential):
    body = credential.split("_")[2].upper()
    return base64.b32decode(body + "=" * (-len(body) % 8))[:-4]


def inside_ticket(ticket):
    return json.loads(payload(ticket)[1:])


@functools.cache
def public_key(_which=0):
    return key_pair()[1]


def enrolment(**changes):
    return {"id": new_id(), "public_key": public_key(), "vm_token": token("vm")} | changes


def api_login(server, key=None, owner="dev"):
    return server.call("POST", "/v1/logins", key or server.key, {"owner": owner}).body["token"]


def key_id(key):
    return hashlib.sha256(key.encode()).hexdigest()[:12]


def clock(offset):
    """The environment of a program whose clock is off by, say, "+11m"."""
    require("faketime")
    (library,) = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    return {"LD_PRELOAD": library, "FAKETIME": offset, "DONT_FAKE_MONOTONIC": "1"}


def moving_clock(folder):
    """The environment of a program, and a function that sets its clock off while it runs."""

    def set_clock(offset):
        write(folder / "clock.new", f"{offset}\n").rename(folder / "clock")

    set_clock("+0")
    env = clock("") | {"FAKETIME_TIMESTAMP_FILE": f"{folder}/clock", "FAKETIME_NO_CACHE": "1"}
    del env["FAKETIME"]
    return env, set_clock


def certificate(folder, issuer="Acme Corp CA"):
    """Makes a CA and a certificate for 127.0.0.1. Returns the paths of the CA, it and its key."""
    folder.mkdir()
    new = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
    ]
    run([*new, "-subj", f"/CN={issuer}", "-keyout", "ca.key", "-out", "ca.pem"], cwd=folder).ok()
    leaf = "-subj /CN=leaf -CA ca.pem -CAkey ca.key -keyout leaf.key -out leaf.pem"
    leaf += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    run([*new, *leaf.split()], cwd=folder).ok()
    return folder / "ca.pem", folder / "leaf.pem", folder / "leaf.key"


def files_beneath(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def broken_link(done, link, *words):
    """A doctor's JSON ends at this link, and says how to mend it. Returns the links before it."""
    report = json.loads(done.out)
    *before, last = report["checks"]
    assert (done.status, report["ok"], last["link"], last["ok"]) == (1, False, link, False), (
        done.out
    )
    assert False not in [check["ok"] for check in before] and last["hint"]
    assert not CREDENTIAL.search(done.out + done.err)
    for word in words:
        assert word in f"{last['detail']} {last['hint']}", done.out
    return [check["link"] for check in before]


def recipe_minion(master, root, minion_id=None):
    """A minion as the recipe starts it: with an id and a master, and no key yet."""
    link = {"id": minion_id or new_id(), "master": "127.0.0.1", "master_port": master.ret_port}
    return link["id"], Minion(master.version, root, link)


@contextlib.contextmanager
def browser_tab(chromium):
    """In a new profile. The provider's pages ask for a font from elsewhere, which is not sent."""
    with chromium.new_context(ignore_https_errors=True) as profile:
        profile.route("https://fonts.googleapis.com/**", lambda route: route.abort())
        yield profile.new_page()


def answer_the_provider(page, account):
    """Fills in the test provider's login form, and consents."""
    page.get_by_placeholder("Enter any login").fill(account)
    page.get_by_placeholder("and password").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
