"""The settings of a profile and the environment mean to devvm what they mean to the aws CLI."""

import re

import pytest

from helpers import certificate, refused
from lab import relay
from lab.aws import ACCOUNT, REGION, aws_cli
from lab.devvm import Host
from lab.process import write

NONE_FOUND = (200, "<R><reservationSet/></R>")
SERVICES = "services = own\n[services own]\nec2 =\n  endpoint_url = https://by-service.test\n"
URL = "endpoint_url = https://by-profile.test\n"


@pytest.fixture
def discover(mock, scratch):
    """Runs `devvm discover` with this text as the AWS settings file."""
    host = Host(scratch / "bare")

    def discover(config, env, more=""):
        env = {"AWS_CONFIG_FILE": str(write(scratch / "config", config))} | env
        return host.run("discover", f"provider=aws tag:a=b {more}", env=env)

    return discover


@pytest.mark.needs("aws-cli")
@pytest.mark.parametrize(
    ("region", "profile", "env"),
    [
        ("us-east-1", "use_fips_endpoint = true\n", {}),
        ("us-gov-west-1", "", {"AWS_USE_FIPS_ENDPOINT": "true"}),
        ("eu-west-1", "use_dualstack_endpoint = True\n", {}),
        ("eu-west-1", "use_dualstack_endpoint = true\n", {"AWS_USE_DUALSTACK_ENDPOINT": "false"}),
        ("eu-west-1", URL + SERVICES, {}),
        ("eu-west-1", URL + SERVICES, {"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "true"}),
    ],
)
def test_the_endpoint_is_the_one_that_the_aws_cli_calls(
    mock, discover, scratch, region, profile, env
):
    asked = []

    def proxy(client):
        asked.append(re.match(rb"CONNECT (\S+)", client.recv(4096))[1])
        client.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    with relay.serving(proxy) as port:
        env = env | mock.role.env | {"HTTPS_PROXY": f"http://127.0.0.1:{port}"}
        refused(discover(f"[default]\nregion = {region}\n{profile}", env), "cannot reach")
        ours = asked.pop()
        asked.clear()
        cli = env | {"AWS_CONFIG_FILE": str(scratch / "config"), "AWS_MAX_ATTEMPTS": "1"}
        aws_cli("ec2", "describe-instances", env=cli)
    assert asked == [ours]


def test_aws_default_profile_chooses_the_profile(mock, discover):
    mock.actions["DescribeInstances"] = lambda _: NONE_FOUND
    config = f"[default]\nregion = {REGION}\n[profile work]\nregion = sa-east-1\n"
    env = mock.env | mock.role.env
    refused(discover(config, env | {"AWS_DEFAULT_PROFILE": "work"}), "from profile work")
    refused(discover(config, env | {"AWS_DEFAULT_PROFILE": "wrok"}), "AWS_DEFAULT_PROFILE names")


def test_the_profiles_ca_bundle_is_trusted(mock, discover, scratch):
    ca, chain, key = certificate(scratch / "corp")
    page = NONE_FOUND[1].encode()
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(page), page)
    with relay.serving(relay.impostor(chain, key, [], answer)) as port:
        config = f"[default]\nregion = {REGION}\nendpoint_url = https://127.0.0.1:{port}\n"
        refused(discover(f"{config}ca_bundle = {ca}\n", mock.role.env), "no running EC2 instance")
        refused(discover(f"{config}ca_bundle = /none\n", mock.role.env), "profile's ca_bundle")


def test_a_session_of_aws_login_is_refused_by_name_and_no_other_identity_signs(mock, discover):
    config = (
        f"[default]\nregion = {REGION}\nlogin_session = arn:aws:iam::{ACCOUNT}:user/dev\n"
        f"[profile chained]\nregion = {REGION}\nsource_profile = default\n"
        f"role_arn = arn:aws:iam::{ACCOUNT}:role/x\n"
    )
    for chosen in {}, {"AWS_PROFILE": "chained"}:
        done = discover(config, mock.on_instance | chosen)
        refused(done, "`aws login`", "export-credentials --profile default")
    assert mock.heard == []
