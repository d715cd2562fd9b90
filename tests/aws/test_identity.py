"""An IAM identity in place of a service key: who gets in, and what the others are told."""

import base64
import hashlib
import json
import re
import tomllib

import pytest

from helpers import certificate, clock, problem, refused
from lab.aws import ACCOUNT, REGION, TOOLS, aws_cli, complaint
from lab.devvm import Host, Server
from lab.process import write

pytestmark = pytest.mark.needs("aws-cli")

EKS = f"{TOOLS}/aws eks get-token --region {REGION} --cluster-name"


@pytest.fixture
def dev(server, mock, scratch):
    host = Host(scratch / "dev")
    host.env |= mock.env | {"AWS_CONFIG_FILE": str(host.folder / "config")}
    write(host.folder / "devvm.toml", f'server = "{server.url}"\npin = "{server.pin()}"\n')
    return host


def sso_profile(host, expires):
    write(
        host.folder / "config",
        f"[profile work]\nsso_session = corp\nsso_account_id = {ACCOUNT}\nsso_role_name = Dev\n"
        f"[profile chained]\nsource_profile = work\nrole_arn = arn:aws:iam::{ACCOUNT}:role/x\n"
        f"[sso-session corp]\nsso_start_url = https://sso.test/start\nsso_region = {REGION}\n",
    )
    name = hashlib.sha1(b"corp").hexdigest()
    token = {"accessToken": "cached", "expiresAt": expires}
    write(host.folder / f".aws/sso/cache/{name}.json", json.dumps(token))


def proof(server, keys, mock, endpoint=True):
    """By the real aws CLI, and without our client."""
    challenge = server.call("POST", "/v1/aws/challenges").body["challenge"]
    audience = f"devvm:{server.pin()}:{challenge}"
    env = keys.env | (mock.env if endpoint else {})
    done = aws_cli("eks", "get-token", "--region", REGION, "--cluster-name", audience, env=env)
    return {"token": done.json()["status"]["token"], "server": server.pin(), "challenge": challenge}


def test_each_source_of_credentials_logs_in(mock, admit, server, dev):
    sso = "role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Dev_*"
    admit("user/ci", "role/teams/Builder", "role/instance-role", sso)
    ci = mock.user("robots/ci")
    sso_profile(dev, "2099-01-01T00:00:00Z")
    process = write(dev.folder / "keys.json", json.dumps(ci.fields() | {"Version": 1}))
    static = "".join(f"{name.lower()} = {value}\n" for name, value in ci.env.items())
    with (dev.folder / "config").open("a") as config:
        config.write(
            f"[profile plain]\n{static}[profile run]\ncredential_process = cat {process}\n"
        )
        config.write("[profile assumed]\nsource_profile = plain\nrole_session_name = me\n")
        config.write(f"role_arn = arn:aws:iam::{ACCOUNT}:role/teams/builder\n")
    container = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{mock.url}/container/credentials"}
    for args, env, name, source in [
        ([], ci.env, "user/robots/ci", "AWS_ACCESS_KEY_ID"),
        ([], {"AWS_PROFILE": "plain"}, "user/robots/ci", "profile plain"),
        (["--profile", "run"], mock.user("x").env, "user/robots/ci", "credential_process"),
        (["--profile", "assumed"], {}, "assumed-role/builder/me", "assumes a role"),
        (["--profile", "work"], {}, "SSO_Dev_0123456789abcdef/dev", "Identity Center"),
        ([], container, mock.role.arn, "the container's role"),
        ([], mock.on_instance, mock.role.arn, "the instance's role"),
        (["--exec", f"{EKS} {{audience}}"], ci.env, "user/robots/ci", "the command"),
    ]:
        seen = dev.run("whoami", "--aws", "--json", *args, env=env).json()
        assert seen["arn"].endswith(name) and source in seen["source"], seen
        assert seen["groups"] == ["linux-dev-vm"]
        dev.run("login", "--aws", *args, env=env).ok()
        (login,) = server.run("login", "list", "--json").json()
        assert login["owner"] == login["aws_arn"] == seen["arn"]


def test_an_administrator_who_is_not_listed_is_told_what_to_add(mock, admit, server, dev):
    admit("role/other")
    write(dev.folder / "config", "[profile work]\n")
    admin = mock.session("Admin", "root-of-all")
    env = admin.env | {"AWS_PROFILE": "work"}
    source = "AWS_ACCESS_KEY_ID in the environment, which wins over AWS_PROFILE=work"
    line = f'aws_identities = ["arn:aws:iam::{ACCOUNT}:role/Admin"]'
    refused(dev.run("login", "--aws", env=env), admin.arn, source, "[groups.linux-dev-vm]", line)
    shown = dev.run("whoami", "--aws", env=env)
    assert shown.status == 1 and all(text in shown.out for text in (admin.arn, source, line))
    assert server.run("login", "list", "--all", "--json").json() == []
    assert admin.arn in server.run("audit", "--refused").word

    lines = json.loads(dev.run("whoami", "--aws", "--json", env=env).out)["to_add"]
    (listed,) = tomllib.loads(lines)["groups"]["linux-dev-vm"]["aws_identities"]
    admit(listed.split(":")[-1])
    dev.run("login", "--aws", env=env).ok()
    assert admin.arn in dev.run("whoami", "--aws", env=env, cwd="/").word


def test_an_expired_sso_token_gets_the_line_that_renews_it(admit, dev):
    sso_profile(dev, "2020-01-01T00:00:00Z")
    for profile in ("work", "chained"):
        done = dev.run("login", "--aws", env={"AWS_PROFILE": profile})
        refused(done, "hint: run `aws sso login --profile work`")
    refused(dev.run("login", "--aws"), "found no AWS credentials")


def test_a_verified_owner_lasts_as_long_as_the_list_has_it(mock, admit, server, host, dev, guest):
    keys = mock.session("dev", "someone")
    admit("role/dev")
    with (dev.folder / "devvm.toml").open("a") as settings:
        settings.write('login = "aws"\n')
    vm = guest.join(dev.run("up", "--machine", "m1", env=keys.env).word)
    assert dev.vms()[vm]["verified"] and re.search(r"someone +yes", server.run("vm", "list").word)

    # A name that only looks like an ARN is still self-declared.
    other = host.login(server, name=keys.arn).ticket("m2")
    other = type(guest)(guest.root.with_name("other")).join(other)
    assert not server.vms()[other]["verified"]

    ticket = dev.ticket("m1")
    admit("role/other")
    assert "no longer lists" in dev.run("list").err
    for done in guest.run("renew"), guest.run("join", stdin=ticket):
        refused(done, "no longer lists")
    assert "unmapped" in server.run("login", "list").word
    assert f"Removed {vm}" in dev.run("destroy", "--machine", "m1").err


def test_a_shared_key_cannot_take_over_an_iam_users_machine(mock, admit, server, dev, guest):
    admit("user/bob")
    dev.run("login", "--aws", env=mock.user("bob").env).ok()
    vm = guest.join(dev.ticket("m1"))
    person = server.vms()[vm]["owner"]
    refused(dev.login(server).run("up", "--machine", "m1"), person)
    server.run("person", "remove", person, "--yes").ok()
    assert server.state(vm) == "removed"


def test_an_identity_gets_only_the_groups_that_list_it(mock, admit, server, dev):
    env = mock.session("dev", "someone").env
    admit("role/dev")
    server.add_group("qa")
    refused(dev.run("login", "--aws", "--group", "qa", env=env), "in group qa", "[groups.qa]")
    server.change('"qa-"', f'"qa-"\naws_identities = ["arn:aws:iam::{ACCOUNT}:role/dev"]')
    refused(dev.run("login", "--aws", env=env), "linux-dev-vm, qa", "--group")
    assert "group qa" in dev.run("login", "--aws", "--group", "qa", env=env).ok().err


def test_a_server_that_lists_nobody_never_calls_sts(mock, dev):
    refused(dev.run("login", "--aws", env=mock.role.env), "takes no AWS", "aws_identities")
    assert mock.heard == []


def test_without_a_pin_the_proof_is_bound_to_the_name(mock, admit, server, dev, scratch):
    admit("role/instance-role")
    write(dev.folder / "devvm.toml", f'server = "{server.url}"\n')
    refused(dev.run("login", "--aws", env=mock.role.env), "no pin was given")
    ca, chain, key = certificate(scratch / "corp")
    server.change("# [tls]", f'[tls]\ncertificate = "{chain}"\nkey = "{key}"')
    dev.run("login", "--aws", "--ca-file", ca, env=mock.role.env).ok()
    server.change(f'url = "{server.url}"', 'url = "https://elsewhere.test"')
    refused(dev.run("login", "--aws", "--ca-file", ca, env=mock.role.env), "another server")


def test_each_rule_on_the_url_refuses_before_any_request(mock, admit, server):
    admit("role/instance-role")
    good = proof(server, mock.role, mock, endpoint=False)
    body = good["token"].removeprefix("k8s-aws-v1.")
    url = base64.urlsafe_b64decode(body + "==").decode()
    host = f"sts.{REGION}.amazonaws.com"
    assert url.startswith(f"https://{host}/?")

    def token(text):
        return "k8s-aws-v1." + base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    changed = [
        ("https:", "http:", "https"),
        (host, "sts.s3.amazonaws.com", "host of STS"),
        (host, f"{host}.example.com", "host of STS"),
        (host, "sts.cn-north-1.amazonaws.com", "host of STS"),
        (host, "127.0.0.1", "host of STS"),
        (host, f"{host}:8443", "port"),
        (host, f"{host}:443", "port"),
        (host, f"me@{host}", "user"),
        (".com/?", ".com/x?", "path"),
        ("&Version", "#&Version", "fragment"),
        ("&Version", "&Other=1&Version", "unknown parameter"),
        ("&Version", "&Action=GetCallerIdentity&Version", "twice"),
        ("&Version", "&aCTION=AssumeRole&Version", "twice"),
        ("=GetCallerIdentity", "=GetSessionToken", "another action"),
        ("%3Bx-k8s-aws-id", "", "does not sign"),
        ("X-Amz-Date=20", "X-Amz-Date=19", "15 minutes"),
        ("X-Amz-Date=20", "X-Amz-Date=21", "15 minutes"),
        ("X-Amz-Date=20", "X-Amz-Date=x", "X-Amz-Date"),
    ]
    cases = [(token(url.replace(old, new)), words) for old, new, words in changed]
    for bad, words in [*cases, (body, "k8s-aws-v1."), (good["token"] + "+", "base64url")]:
        answer = server.call("POST", "/v1/aws/logins", body=good | {"token": bad})
        problem(answer, 401, "bad_aws_token", words)
        assert mock.role.session[:20] not in json.dumps(answer.body) + server.log.read_text()
    assert mock.heard == []
    assert server.call("POST", "/v1/aws/logins", body=good).body["owner"] == mock.role.arn


@pytest.mark.needs("faketime")
def test_a_token_serves_once_and_on_one_server(mock, admit, server, scratch):
    def present(body, to=server):
        return to.call("POST", "/v1/aws/logins", body=body)

    admit("role/instance-role")
    used, late = proof(server, mock.role, mock), proof(server, mock.role, mock)
    assert present(used).status == 200
    server.restart()
    problem(present(used), 401, "bad_challenge", "used already")
    problem(present(used | {"challenge": late["challenge"]}), 401, "bad_aws_token", "Signature")

    with Server(server.master, scratch / "other") as other:
        other.init().start().use_sts(mock.url)
        other.admit("role/instance-role")
        theirs = proof(other, mock.role, mock)
        problem(present(theirs), 401, "bad_aws_token", "another server")
        problem(present(theirs | {"server": server.pin()}), 401, "bad_challenge")
        problem(present(late | {"token": theirs["token"]}), 401, "bad_aws_token", "Signature")
        assert present(theirs, other).status == 200

    server.restart(env=clock("+11m"))
    problem(present(late), 401, "bad_challenge", "expired")


def test_only_a_plain_answer_from_sts_counts(mock, admit, server):
    admit("role/instance-role")
    good = proof(server, mock.role, mock)
    result = "<R><GetCallerIdentityResult><Arn>%s</Arn></GetCallerIdentityResult>%s</R>"
    for reply in [
        (302, f"{mock.url}/elsewhere"),
        (200, result % (mock.role.arn, " " * 20_000)),
        (200, result % (f"{mock.role.arn}</Arn><Arn>{mock.role.arn}", "")),
        (200, result % ("arn:aws:iam::1:role/instance-role", "")),
        (500, result % (mock.role.arn, "")),
        complaint(400, "Throttling"),
    ]:
        mock.actions["GetCallerIdentity"] = lambda _, reply=reply: reply
        problem(server.call("POST", "/v1/aws/logins", body=good), 503, "sts_failed")
    assert set(mock.heard) == {"GetCallerIdentity"}


def test_a_broken_profile_never_becomes_another_identity(mock, admit, dev):
    admit("role/instance-role")
    role = f"arn:aws:iam::{ACCOUNT}:role/x"
    write(dev.folder / "config", f"[profile dev]\nsource_profile = typo\nrole_arn = {role}\n")
    done = dev.run("login", "--aws", env=mock.on_instance | {"AWS_PROFILE": "dev"})
    refused(done, "profile dev", "typo")


def test_clients_sign_for_the_one_region_that_the_server_reaches(mock, admit, server, dev):
    admit("role/instance-role")
    mock.only_region = "ap-south-1"
    refused(dev.run("login", "--aws", env=mock.role.env), "STS does not take")
    server.change("[aws]", '[aws]\nsts_region = "ap-south-1"')
    dev.run("login", "--aws", env=mock.role.env).ok()


def test_the_longest_session_token_and_a_dual_stack_host_are_taken(mock, admit, server, dev):
    admit("user/ci")
    session = base64.b64encode(hashlib.shake_128(b"").digest(3072)).decode()
    keys = mock.keys(f"arn:aws:iam::{ACCOUNT}:user/ci", session=session)
    env = keys.env | {"AWS_USE_DUALSTACK_ENDPOINT": "true", "AWS_ENDPOINT_URL": ""}
    for args in [], ["--exec", f"{EKS} {{audience}}"]:
        assert dev.run("whoami", "--aws", "--json", *args, env=env).json()["arn"] == keys.arn


@pytest.mark.needs("faketime")
def test_a_wrong_clock_is_corrected_by_the_answers_date(mock, admit, server, dev):
    admit("user/ci", "role/builder")
    keys, behind = mock.user("ci"), clock("-3d")
    static = "".join(f"{name.lower()} = {value}\n" for name, value in keys.env.items())
    role = f"role_arn = arn:aws:iam::{ACCOUNT}:role/builder\nsource_profile = plain\n"
    write(dev.folder / "config", f"[profile plain]\n{static}[profile assumed]\n{role}")
    for profile, name in ("plain", "user/ci"), ("assumed", "role/builder"):
        seen = dev.run("whoami", "--aws", "--json", "--profile", profile, env=behind).json()
        assert name in seen["arn"]

    mock.actions["DescribeInstances"] = lambda _: (200, "<R><reservationSet/></R>")
    done = dev.run("discover", f"provider=aws tag:a=b region={REGION}", env=keys.env | behind)
    refused(done, "no running EC2 instance matches")
