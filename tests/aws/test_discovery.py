"""`devvm discover` beside the real aws CLI, and discovery strings in place of addresses."""

import json
import secrets
import urllib.request

import pytest

from helpers import certificate, inside_ticket, refused
from lab import relay
from lab.aws import ACCOUNT, REGION, aws_cli, complaint
from lab.devvm import Guest, Host, Server
from lab.process import wait_for, write

SECRET = "wJalrXUtnFEMI/K7MDENG/bPxRfiCY3XAMPLEKEY"


@pytest.fixture
def bare(scratch):
    return Host(scratch / "bare")


def found(host, text, env):
    return sorted(host.run("discover", f"provider=aws {text}", env=env).word.splitlines())


def subnet(ec2):
    vpc = ec2.create_vpc(CidrBlock="10.7.0.0/16")["Vpc"]["VpcId"]
    return ec2.create_subnet(VpcId=vpc, CidrBlock="10.7.0.0/20")["Subnet"]["SubnetId"]


@pytest.mark.needs("aws-cli")
def test_instances_are_those_that_the_aws_cli_finds_on_all_pages(moto, bare):
    ec2, role = moto.client("ec2"), "salt master=é"
    ids = [moto.launch({"role": role, "env": f"e{n % 2}"}, ec2) for n in range(106)]
    moto.launch({"role": "other"}, ec2)
    ec2.stop_instances(InstanceIds=ids[:3])
    six = [{"Ipv6Address": "2001:db8::1"}, {"Ipv6Address": "2001:db8::2"}]
    nic = ec2.create_network_interface(SubnetId=subnet(ec2), Ipv6Addresses=six)["NetworkInterface"]
    ec2.attach_network_interface(
        NetworkInterfaceId=nic["NetworkInterfaceId"], InstanceId=ids[-1], DeviceIndex=1
    )
    filters = [
        {"Name": "tag:role", "Values": [role]},
        {"Name": "instance-state-name", "Values": ["running"]},
    ]
    assert ec2.describe_instances(Filters=filters)["NextToken"]
    listing = aws_cli("ec2", "describe-instances", "--filters", json.dumps(filters), env=moto.env)
    instances = [one for group in listing.json()["Reservations"] for one in group["Instances"]]
    wanted = {
        "private_v4": [one["PrivateIpAddress"] for one in instances],
        "public_v4": [one["PublicIpAddress"] for one in instances],
        "public_v6": [
            address["Ipv6Address"]
            for one in instances
            for interface in one["NetworkInterfaces"]
            for address in interface.get("Ipv6Addresses", [])
        ],
    }
    assert [len(addresses) for addresses in wanted.values()] == [103, 103, 2]
    tags = r'tag_key = role tag_value="salt master=\u00e9"'
    for kind, addresses in wanted.items():
        assert found(bare, f"{tags} addr_type={kind}", moto.env) == sorted(addresses)

    assert len(found(bare, "tag:role=salt* tag:env=e1", moto.env)) == 52
    with_port = f"{tags} addr_type=public_v6 port=9"
    assert found(bare, with_port, moto.env) == ["[2001:db8::1]:9", "[2001:db8::2]:9"]
    rows = bare.run("discover", "--json", "provider=aws", with_port, env=moto.env).json()
    assert rows[0] == {"address": "2001:db8::1", "port": 9, "id": ids[-1]}


@pytest.mark.needs("aws-cli")
def test_tasks_are_those_that_the_aws_cli_finds_running(moto, bare):
    manual = {"model_name": "ecs::task", "transition": {"progression": "manual", "times": 999}}
    url = f"{moto.url}/moto-api/state-manager/set-transition"
    urllib.request.urlopen(url, json.dumps(manual).encode())
    ec2, ecs = moto.client("ec2"), moto.client("ecs")
    group = ec2.create_security_group(GroupName="tasks", Description="tasks")["GroupId"]
    network = {"awsvpcConfiguration": {"subnets": [subnet(ec2)], "securityGroups": [group]}}

    def start(cluster, family, role, count):
        ecs.create_cluster(clusterName=cluster)
        container = {"name": "c", "image": "i", "memory": 4}
        ecs.register_task_definition(
            family=family, networkMode="awsvpc", containerDefinitions=[container]
        )
        options = {"launchType": "FARGATE", "networkConfiguration": network}
        options |= {"cluster": cluster, "taskDefinition": family}
        tags = [{"key": "role", "value": role}]
        return [ecs.run_task(tags=tags, **options)["tasks"][0]["taskArn"] for _ in range(count)]

    for task in start("red", "salt", "salt-a", 105)[:2]:
        ecs.stop_task(cluster="red", task=task)
    start("blue", "web", "salt-b", 2)
    start("green", "web", "other", 1)

    def by_cli(cluster):
        arns = aws_cli("ecs", "list-tasks", "--cluster", cluster, env=moto.env).json()["taskArns"]
        return sorted(
            detail["value"]
            for start in range(0, len(arns), 100)
            for task in aws_cli(
                *["ecs", "describe-tasks", "--cluster", cluster, "--tasks"],
                *arns[start : start + 100],
                env=moto.env,
            ).json()["tasks"]
            if task["lastStatus"] == "RUNNING"
            for detail in task["attachments"][0]["details"]
            if detail["name"] == "privateIPv4Address"
        )

    red, blue = by_cli("red"), by_cli("blue")
    assert (len(red), len(blue)) == (103, 2)
    tags = "service=ecs tag_key=role tag_value=salt-*"
    assert found(bare, tags, moto.env) == sorted(red + blue)
    assert found(bare, f"{tags} ecs_cluster=red", moto.env) == red
    assert found(bare, f"{tags} ecs_family=web", moto.env) == blue


def test_ecs_lists_are_read_to_their_end_and_described_a_hundred_at_a_time(mock, bare):
    def pages(field, items):
        def page(fields):
            start = int(fields.get("nextToken", 0))
            more = {"nextToken": str(start + 70)} if start + 70 < len(items) else {}
            return 200, json.dumps({field: items[start : start + 70]} | more)

        return page

    def describe(fields):
        assert len(fields["tasks"]) <= 100
        tasks = [
            {
                "lastStatus": "PENDING" if number == "7" else "RUNNING",
                "attachments": [{"details": [{"name": "privateIPv4Address", "value": address}]}],
            }
            for number in fields["tasks"]
            for address in [f"10.0.{fields['cluster']}.{number}"]
        ]
        return 200, json.dumps({"tasks": tasks})

    mock.actions = {
        "ListClusters": pages("clusterArns", ["0"] * 70 + ["1"]),
        "ListTasks": pages("taskArns", [str(number) for number in range(150)]),
        "DescribeTasks": describe,
    }
    task = {
        "ECS_CONTAINER_METADATA_URI_V4": f"{mock.url}/container",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{mock.url}/container/credentials",
    }
    wanted = [f"10.0.{cluster}.{n}" for cluster in (0, 1) for n in range(150) if n != 7]
    assert found(bare, "service=ecs ecs_family=salt", mock.env | task) == sorted(wanted)


def test_no_match_names_the_region_the_identity_and_the_filter(mock, bare):
    mock.actions["DescribeInstances"] = lambda _: (200, "<R><reservationSet/></R>")
    keys = mock.user("ci")
    write(bare.folder / ".aws/config", "[profile work]\nregion = sa-east-1\n")
    task = {"ECS_CONTAINER_METADATA_URI_V4": f"{mock.url}/container"}
    profile = {"AWS_PROFILE": "work", "AWS_CONFIG_FILE": str(bare.folder / ".aws/config")}
    env = mock.on_instance | keys.env
    for more, wider, region in [
        ("", {}, f"{REGION}, from the instance"),
        ("", task, "ap-south-1, from the ECS task"),
        ("", profile, "sa-east-1, from profile work"),
        ("", {"AWS_REGION": "us-west-2"}, "us-west-2, from AWS_REGION"),
        ("region=ca-central-1", {}, "ca-central-1, from the string"),
    ]:
        env |= wider
        done = bare.run("discover", f"provider=aws tag_key=role tag_value=salt {more}", env=env)
        refused(done, "no running EC2 instance", region, keys.arn, "tag:role=salt")
    done = bare.run("discover", "provider=aws tag:a=b", env=mock.env | keys.env)
    refused(done, "which AWS region", "AWS_REGION")


def test_a_slip_is_named_and_no_secret_is_shown(mock, bare):
    keys = mock.user("ci")
    start = f"provider=aws region={REGION} tag:a=b endpoint={mock.url} access_key_id={keys.id}"
    whole = f'{start} secret_access_key="{keys.secret}" session_token="{keys.session}"'
    mock.actions["DescribeInstances"] = lambda _: complaint(401, "AuthFailure", keys.secret)
    slip = f"{start} secret_acess_key={SECRET}"
    write(bare.folder / "project/devvm.toml", f"server = '{slip}'\n")
    for args, options, status, words in [
        (["discover", slip], {}, 1, "did you mean `secret_access_key`?"),
        (["discover", "provider=aws tag_key=a tag_vaule=b"], {}, 1, "did you mean `tag_value`?"),
        (["discover", "provider=aws tag:a=b addr_type=privat_v4"], {}, 1, "=private_v4?"),
        (["discover", whole], {}, 1, "AuthFailure"),
        (["doctor", "--server", whole], {}, 1, "AuthFailure"),
        (["login", "--server", slip], {}, 2, "did you mean"),
        (["login", "--server", *slip.split()], {}, 2, "error"),
        (["login"], {"env": {"DEVVM_SERVER": slip}}, 2, "did you mean"),
        (["login", "--help"], {"env": {"DEVVM_SERVER": slip}}, 0, "DEVVM_SERVER"),
        (["login"], {"cwd": bare.folder / "project"}, 1, "did you mean"),
        (["login", "--group", f"provider=aws secret_access_key={SECRET}"], {}, 2, "group name"),
        (["login", "--pin", f"provider=aws secret_access_key={SECRET}"], {}, 2, "digest"),
        (["init", "--server", whole], {}, 1, "holds keys"),
    ]:
        done = bare.run(*args, **options)
        said = done.out + done.err
        assert done.status == status and words in said, (args, said)
        assert not [text for text in (SECRET, keys.secret, keys.session) if text[:12] in said]


def test_a_string_serves_as_the_server_and_the_pin_decides_among_its_finds(
    moto, server, bare, guest, scratch
):
    tag, ec2 = secrets.token_hex(4), moto.client("ec2")
    string = f"provider=aws tag:server={tag} port={server.port}"
    server.kill()
    server.edit("127.0.0.1:", "127.0.0.4:")
    server.address = "127.0.0.4"
    server.start()
    instances = [
        moto.launch({"server": tag}, ec2, PrivateIpAddress=f"127.0.0.{n}") for n in (1, 2, 3, 4)
    ]
    write(bare.folder / "devvm.toml", f'server = "{string}"\n')
    direct = Guest(scratch / "direct")
    # The first is another devvm server, the second silent, and the third closed.
    with (
        Server(server.master, scratch / "stranger", port=server.port) as stranger,
        relay.serving(relay.silence, server.port, "127.0.0.2"),
    ):
        stranger.init().start()
        bare.run("login", stdin=server.key, env=moto.env).ok()
        ticket = bare.ticket("m1")
        assert "provider" not in json.dumps(inside_ticket(ticket))
        vm = guest.join(ticket)
        other = direct.run("join", "--server", string, stdin=server.key, env=moto.env).word
        assert server.vms().keys() == {vm, other} and "/v1" not in stranger.log.read_text()

    # Until it moves, nobody needs AWS. Then they find it again, and remember.
    assert bare.vms().keys() == {vm}
    server.kill()
    server.edit("127.0.0.4:", "127.0.0.5:")
    server.address = "127.0.0.5"
    server.start()
    ec2.terminate_instances(InstanceIds=instances)
    refused(direct.run("renew", env=moto.env), "no running EC2 instance", "127.0.0.4")
    moto.launch({"server": tag}, ec2, PrivateIpAddress="127.0.0.5")
    direct.run("renew", env=moto.env).ok()
    direct.run("renew").ok()
    assert guest.join(bare.run("up", "--machine", "m1", env=moto.env).word) == vm
    assert f"Removed {vm}" in bare.run("destroy", "--machine", "m1").err


def test_renewal_follows_a_master_that_has_moved(moto, server, host, guest):
    tag, ec2 = secrets.token_hex(4), moto.client("ec2")
    settings = guest.root / "etc/salt/minion.d/zz-devvm.conf"
    masters = f'masters = "provider=aws tag:master={tag}"\ndiscover_every = "1s"'
    server.edit('masters = ["127.0.0.1"]', masters)
    server.restart(env=moto.env)
    ticket = host.ticket("m1")
    refused(guest.run("join", stdin=ticket), "cannot find the masters", f"tag:master={tag}")

    first = moto.launch({"master": tag}, ec2, PrivateIpAddress="10.0.0.1")
    wait_for(lambda: guest.run("join", stdin=ticket).status == 0, step=0.3)
    assert 'master: "10.0.0.1"' in settings.read_text()
    start = len(server.log.read_text())
    ec2.terminate_instances(InstanceIds=[first])
    wait_for(lambda: "cannot find the masters" in server.log.read_text()[start:])
    guest.run("renew").ok()
    assert 'master: "10.0.0.1"' in settings.read_text()

    moto.launch({"master": tag}, ec2, PrivateIpAddress="127.0.0.1")
    wait_for(lambda: guest.run("renew").ok() and '"127.0.0.1"' in settings.read_text(), step=0.3)
    assert guest.minion(server.master.version).call("test.ping") is True

    # An entry that finds nothing does not hide the others.
    server.change(masters, 'masters = ["provider=aws tag:master=none", "salt.test"]')
    assert guest.run("renew").ok() and 'master: "salt.test"' in settings.read_text()


def test_a_misspelt_profile_is_an_error_and_a_named_one_signs(mock, bare):
    keys = mock.user("ops")
    lines = "".join(f"{name.lower()} = {value}\r\n" for name, value in keys.env.items())
    config = write(bare.folder / "config", f"[profile staging]\r\nregion = {REGION}\r\n{lines}")
    env = mock.env | mock.user("other").env | {"AWS_CONFIG_FILE": str(config)}
    mock.actions["DescribeInstances"] = lambda _: complaint(403, "UnauthorizedOperation")
    refused(bare.run("discover", "provider=aws tag:a=b profile=stagng", env=env), "mean staging?")
    done = bare.run("discover", "provider=aws tag:a=b", env=env | {"AWS_PROFILE": "stagng"})
    refused(done, "AWS_PROFILE", "mean staging?")
    done = bare.run("discover", "provider=aws tag:a=b profile=staging", env=env)
    refused(done, f"{ACCOUNT}:user/ops", "profile staging", '"Action": "ec2:DescribeInstances"')


def test_an_https_endpoint_is_checked_by_the_ca_bundle(mock, bare, scratch):
    ca, chain, key = certificate(scratch / "corp")
    page = b"<R><reservationSet><item><instancesSet><item><instanceId>i-1</instanceId>"
    page += b"<privateIpAddress>10.0.0.1</privateIpAddress></item></instancesSet></item>"
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s"
    page += b"</reservationSet></R>"
    heard, env = [], mock.role.env | {"AWS_REGION": REGION}
    with relay.serving(relay.impostor(chain, key, heard, answer % (len(page), page))) as port:
        text = f"tag:a=b endpoint=127.0.0.1:{port}"
        refused(bare.run("discover", f"provider=aws {text}", env=env), "certificate")
        assert heard == []
        assert found(bare, text, env | {"AWS_CA_BUNDLE": str(ca)}) == ["10.0.0.1"]


def test_instances_are_asked_for_a_page_at_a_time(mock, bare):
    sizes = []

    def describe(fields):
        sizes.append(fields["MaxResults"])
        more = "" if "NextToken" in fields else "<nextToken>more</nextToken>"
        return 200, f"<R><reservationSet/>{more}</R>"

    mock.actions["DescribeInstances"] = describe
    bare.run("discover", f"provider=aws tag:a=b region={REGION}", env=mock.env | mock.role.env)
    assert sizes == ["1000", "1000"]


def test_no_tagged_task_points_to_the_tags_that_a_service_keeps_to_itself(mock, bare):
    mock.actions["ListTasks"] = lambda _: (200, json.dumps({"taskArns": []}))
    text = f"provider=aws service=ecs ecs_cluster=c tag:a=b region={REGION}"
    refused(bare.run("discover", text, env=mock.env | mock.role.env), "propagateTags")
