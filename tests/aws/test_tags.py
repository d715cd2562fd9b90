"""An instance's own tags: four outcomes that stay apart, and a join that needs nothing else."""

import json
import re
import secrets

import pytest

from helpers import refused
from lab import relay
from lab.aws import INSTANCE, REGION, complaint, now, tag_page
from lab.process import REPO, free_port


def in_turn(*replies):
    replies = list(replies)
    return lambda _: replies.pop(0) if len(replies) > 1 else replies[0]


def test_tags_come_from_the_metadata_where_it_has_them_and_else_from_all_pages(mock, guest):
    pages = {None: tag_page({"a": "1 &amp; 2", "empty": ""}, "more"), "more": tag_page({"b": "é"})}
    mock.actions["DescribeTags"] = lambda fields: pages[fields.get("NextToken")]
    tags = guest.run("tags", "--json", env=mock.on_instance).json()
    assert tags == {"a": "1 & 2", "b": "é", "empty": ""}

    mock.heard.clear()
    mock.exposed_tags = {"Name": "dev\x1b[2J", "devvm:group": "g"}
    assert guest.run("tags", env=mock.on_instance).word == "Name=dev\\u{1b}[2J\ndevvm:group=g"
    assert "DescribeTags" not in mock.heard


@pytest.mark.parametrize("silent", [True, False])
def test_no_route_names_the_endpoint_and_what_it_needs(mock, guest, silent):
    with relay.serving(relay.silence) as port:
        port = port if silent else free_port()
        env = mock.on_instance | {"AWS_ENDPOINT_URL_EC2": f"http://127.0.0.1:{port}"}
        done = guest.run("tags", env=env)
    refused(done, f"127.0.0.1:{port}", "NAT gateway", f"com.amazonaws.{REGION}.ec2")
    assert "no tags" not in done.err and done.err.count("Trying again") == (0 if silent else 2)


def test_a_denial_names_the_identity_the_action_and_the_statement_and_is_not_retried(mock, guest):
    mock.actions["DescribeTags"] = lambda _: complaint(403, "UnauthorizedOperation", "No.")
    mock.launched = now()
    done = guest.run("join", "--aws", env=mock.on_instance)
    refused(done, mock.role.arn, "the instance's role", "may not call ec2:DescribeTags")
    assert "no tags" not in done.err and mock.heard.count("DescribeTags") == 1
    statement = json.loads(done.err[done.err.index("{") : done.err.index("}") + 1])
    policy = json.loads((REPO / "examples/aws/policy-tags.json").read_text())
    assert policy["Statement"] == [statement]


def test_throttling_and_late_tags_are_waited_for_within_a_bound(mock, guest):
    throttled = complaint(503, "RequestLimitExceeded", "Slow down.")
    mock.launched = now()
    mock.actions["DescribeTags"] = in_turn(throttled, throttled, tag_page({}), tag_page({"a": "b"}))
    done = guest.run("tags", env=mock.on_instance)
    assert done.word == "a=b" and done.err.count("Trying again") == 3
    assert "throttling" in done.err and "yet to appear" in done.err

    mock.actions["DescribeTags"] = in_turn(throttled)
    done = guest.run("tags", "--wait", "5", env=mock.on_instance)
    refused(done, "throttling", "RequestLimitExceeded")
    assert "no tags" not in done.err


def test_no_tags_is_said_only_when_aws_says_it(mock, guest):
    mock.actions["DescribeTags"] = in_turn(tag_page({}))
    done = guest.run("tags", "--json", env=mock.on_instance)
    assert done.json() == {} and "has no tags" in done.err and "Trying" not in done.err
    refused(guest.run("join", "--aws", env=mock.on_instance), "has no tags", "devvm:server")
    mock.launched = now()
    done = guest.run("tags", "--wait", "5", env=mock.on_instance)
    assert "has no tags" in done.ok().err and "Trying again" in done.err

    mock.actions["DescribeTags"] = in_turn((200, "<html>a proxy's page</html>"))
    off_ec2 = mock.on_instance | {"AWS_EC2_METADATA_SERVICE_ENDPOINT": "http://127.0.0.1:1"}
    for env, words in [(mock.on_instance, "as AWS does"), (off_ec2, "metadata"), ({}, "DISABLED")]:
        done = guest.run("tags", env=env)
        refused(done, words)
        assert "no tags" not in done.err


def test_a_slip_in_a_tag_is_named(mock, guest):
    mock.exposed_tags = {"devvm-server": "salt.test"}
    refused(guest.run("join", "--aws", env=mock.on_instance), "if devvm-server is meant")
    mock.exposed_tags = {"DevVM:Server": "salt.test", "devvm:pin": "abc"}
    refused(guest.run("join", "--aws", env=mock.on_instance), "devvm:pin", "SHA-256")


def test_a_tagged_instance_finds_the_server_joins_by_its_role_and_is_pinged(
    moto, mock, admit, server, master, guest
):
    tag = secrets.token_hex(4)
    moto.launch({"server": tag}, PrivateIpAddress="127.0.0.1")
    string = f"provider=aws tag_key=server tag_value={tag} port={server.port}"
    tags = {"devvm:server": string, "devvm:group": "linux-dev-vm", "devvm:pin": server.pin()}
    mock.instance = moto.launch(tags)
    env = mock.on_instance | {"AWS_ENDPOINT_URL_EC2": moto.url}
    refused(guest.run("join", "--aws", env=env), mock.role.arn, "the instance's role")

    admit("role/instance-role")
    vm = guest.run("join", "--aws", env=env).word
    assert guest.minion(master.version).call("test.ping") is True
    listed = server.vms()[vm]
    assert listed["verified"] and listed["owner"].endswith(f"instance-role/{INSTANCE}")
    assert "devvm_login_" not in guest.identity.read_text()

    # It renews without AWS, until its role is taken out; and a lapse is mended by a join.
    guest.run("renew").ok()
    admit()
    refused(guest.run("renew"), "no longer lists")
    admit("role/instance-role")
    (master.pki_dir / "minions" / vm).unlink()
    assert guest.run("join", "--aws", env=env).word == vm and master.keys() == {vm}
    server.kill()
    assert "without the server" in guest.run("join", "--aws", env=env).ok().err


def test_nothing_touches_aws_unless_it_is_asked_for(mock, admit, server, host, guest):
    env = mock.on_instance
    server.restart(env=env)
    host.env |= env
    guest.run("join", stdin=host.ticket("m1"), env=env).ok()
    for command in ("whoami", "list", "doctor"):
        host.run(command).ok()
    for command in ("renew", "status", "leave"):
        guest.run(command, env=env).ok()
    assert mock.heard == []


def test_the_policies_that_the_cloud_init_example_names_allow_each_call_of_its_join(mock, guest):
    examples = REPO / "examples/aws"
    names = re.findall(r"policy-[\w-]+\.json", (examples / "cloud-init.yaml").read_text())
    policies = [json.loads((examples / name).read_text()) for name in names]
    allowed = {statement["Action"] for policy in policies for statement in policy["Statement"]}

    tags = {"devvm:server": "provider=aws tag_key=role tag_value=salt-master"}
    mock.actions["DescribeTags"] = lambda _: tag_page(tags)
    mock.actions["DescribeInstances"] = lambda _: (200, "<R><reservationSet/></R>")
    refused(guest.run("join", "--aws", "--fresh", env=mock.on_instance), "no running EC2 instance")
    assert {f"ec2:{call}" for call in mock.heard if call.startswith("Describe")} == allowed
