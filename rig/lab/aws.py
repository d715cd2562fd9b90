"""Stand-ins for AWS on loopback: moto, and a mock of our own for what moto lacks."""

import datetime
import hashlib
import hmac
import json
import re
import secrets
import sys
import threading
import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from lab.needs import require
from lab.process import Argv, Daemon, Done, Env, free_port, listening, run

ACCOUNT = "111122223333"
REGION = "eu-west-1"
INSTANCE = "i-0123456789abcdef0"
TOOLS = Path(sys.executable).parent
Reply = tuple[int, str]


def aws_cli(*args: str, env: Env) -> Done:
    require("aws-cli")
    return run([TOOLS / "aws", *args], env=env)


class Moto:
    """moto's server, inside `with`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
        }

    def __enter__(self) -> Self:
        argv: Argv = [TOOLS / "moto_server", "--host", "127.0.0.1", "--port", str(self.port)]
        quick = {"MOTO_EC2_LOAD_DEFAULT_AMIS": "false"}
        self.daemon = Daemon(argv, self.folder / "moto.log", env=quick)
        self.daemon.wait_until(lambda: listening(self.port))
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.kill()

    def client(self, service: str) -> Any:
        import boto3

        keys = {"aws_access_key_id": "testing", "aws_secret_access_key": "testing"}
        return boto3.client(service, endpoint_url=self.url, region_name=REGION, **keys)

    def launch(self, tags: dict[str, str], ec2: Any = None, **options: Any) -> str:
        listed = [{"Key": key, "Value": value} for key, value in tags.items()]
        answer = (ec2 or self.client("ec2")).run_instances(
            ImageId="ami-12345678",
            MinCount=1,
            MaxCount=1,
            TagSpecifications=[{"ResourceType": "instance", "Tags": listed}],
            **options,
        )
        return str(answer["Instances"][0]["InstanceId"])


@dataclass(frozen=True)
class Keys:
    arn: str
    id: str = field(default_factory=lambda: f"ASIA{secrets.token_hex(8).upper()}")
    secret: str = field(default_factory=lambda: f"{secrets.token_urlsafe(28)}+/")
    session: str = field(default_factory=lambda: f"{secrets.token_urlsafe(600)}+/==")

    @property
    def env(self) -> dict[str, str]:
        names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
        return dict(zip(names, (self.id, self.secret, self.session), strict=True))

    def fields(self, session: str = "SessionToken") -> dict[str, str]:
        own = {"AccessKeyId": self.id, "SecretAccessKey": self.secret, session: self.session}
        return own | {"Expiration": "2099-01-01T00:00:00Z"}


def complaint(status: int, code: str, message: str = "") -> Reply:
    error = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return status, f"<Response><Errors>{error}</Errors></Response>"


def tag_page(tags: dict[str, str], next_token: str = "") -> Reply:
    items = "".join(f"<item><key>{k}</key><value>{v}</value></item>" for k, v in tags.items())
    inner = f"<tagSet>{items}</tagSet><nextToken>{next_token}</nextToken>"
    return 200, f"<DescribeTagsResponse>{inner}</DescribeTagsResponse>"


class Mock:
    """IMDSv2, container and Identity Center credentials, and an STS that checks signatures.

    Any other action is answered by `actions[NAME](its fields)`. Every request is noted in `heard`.
    """

    def __init__(self) -> None:
        self.known: dict[str, Keys] = {}
        self.role = self.session("instance-role", INSTANCE)
        self.instance = INSTANCE
        self.launched = "2020-01-01T00:00:00Z"
        self.exposed_tags: dict[str, str] | None = None
        self.actions: dict[str, Callable[[dict[str, Any]], Reply]] = {}
        self.only_region = ""
        self.heard: list[str] = []
        self._imds_token = secrets.token_hex(8)

    def __enter__(self) -> Self:
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, text = mock._answer(self, body)
                self.send_response(status)
                self.send_header("Content-Length", str(len(text.encode())))
                self.send_header("X-aws-ec2-metadata-token-ttl-seconds", "21600")
                if status == 302:
                    self.send_header("Location", text)
                self.end_headers()
                self.wfile.write(text.encode())

            do_GET = do_POST = do_PUT = answer

            def log_message(self, *_: object) -> None:
                pass

        self._listener = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._listener.serve_forever, args=[0.02], daemon=True).start()
        self.url = f"http://127.0.0.1:{self._listener.server_port}"
        self.env = {"AWS_ENDPOINT_URL": self.url}
        self.on_instance = self.env | {
            "AWS_EC2_METADATA_DISABLED": "false",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": self.url,
        }
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    def keys(self, arn: str, **fields: str) -> Keys:
        keys = Keys(arn, **fields)
        self.known[keys.id] = keys
        return keys

    def user(self, name: str) -> Keys:
        return self.keys(f"arn:aws:iam::{ACCOUNT}:user/{name}")

    def session(self, role: str, name: str) -> Keys:
        return self.keys(f"arn:aws:sts::{ACCOUNT}:assumed-role/{role}/{name}")

    def _answer(self, request: BaseHTTPRequestHandler, body: bytes) -> Reply:
        path, _, query = request.path.partition("?")
        fields: dict[str, Any] = dict(urllib.parse.parse_qsl(query))
        if path != "/":
            self.heard.append(path)
            return self._by_path(request, path, fields)
        if target := request.headers["X-Amz-Target"]:
            action, fields = target.split(".")[1], json.loads(body)
        else:
            fields |= urllib.parse.parse_qsl(body.decode())
            action = fields.get("Action", "")
        self.heard.append(action)
        if signed_at := request.headers["X-Amz-Date"]:
            skew = datetime.datetime.fromisoformat(signed_at) - datetime.datetime.now(datetime.UTC)
            if abs(skew) > datetime.timedelta(minutes=15):
                return complaint(400, "RequestExpired", "Request has expired.")
        if not (caller := self._signer(request, query, body)):
            error = "<Code>SignatureDoesNotMatch</Code><Message>It does not.</Message>"
            return 403, f"<ErrorResponse><Error>{error}</Error></ErrorResponse>"
        if action in self.actions:
            return self.actions[action](fields)
        if action == "AssumeRole":
            keys = self.session(fields["RoleArn"].split("/")[-1], fields["RoleSessionName"])
            tags = "".join(f"<{name}>{value}</{name}>" for name, value in keys.fields().items())
            result = f"<Credentials>{tags}</Credentials>"
        else:
            result = f"<Arn>{caller.arn}</Arn><Account>{ACCOUNT}</Account>"
        return (
            200,
            f"<{action}Response><{action}Result>{result}</{action}Result></{action}Response>",
        )

    def _by_path(self, request: BaseHTTPRequestHandler, path: str, query: dict[str, Any]) -> Reply:
        role = json.dumps(self.role.fields("Token") | {"Code": "Success"})
        if path == "/container/credentials":
            return 200, role
        if path == "/container/task":
            return 200, json.dumps({"TaskARN": f"arn:aws:ecs:ap-south-1:{ACCOUNT}:task/c/1"})
        if path == "/federation/credentials":
            keys = self.session(f"AWSReservedSSO_{query['role_name']}_0123456789abcdef", "dev")
            fields = {name[0].lower() + name[1:]: value for name, value in keys.fields().items()}
            return 200, json.dumps({"roleCredentials": fields | {"expiration": 4070908800000}})
        if (request.command, path) == ("PUT", "/latest/api/token"):
            return 200, self._imds_token
        if request.headers["X-aws-ec2-metadata-token"] != self._imds_token:
            return 401, ""
        document = {"instanceId": self.instance, "region": REGION, "pendingTime": self.launched}
        pages = {
            "dynamic/instance-identity/document": json.dumps(document),
            "meta-data/iam/security-credentials/": "instance-role",
            "meta-data/iam/security-credentials/instance-role": role,
        }
        if self.exposed_tags is not None:
            pages["meta-data/tags/instance"] = "\n".join(self.exposed_tags)
            pages |= {f"meta-data/tags/instance/{k}": v for k, v in self.exposed_tags.items()}
        page = pages.get(path.removeprefix("/latest/"))
        return (404, "") if page is None else (200, page)

    def _signer(self, request: BaseHTTPRequestHandler, query: str, body: bytes) -> Keys | None:
        """Whose Signature Version 4 this is, in the query or the header, by AWS's specification."""
        pairs = urllib.parse.parse_qsl(query)
        given = {name.removeprefix("X-Amz-"): value for name, value in pairs}
        if header := request.headers["Authorization"]:
            given |= re.findall(r"(\w+)=([^,]+)", header)
            given |= {name: request.headers[f"X-Amz-{name}"] for name in ("Date", "Security-Token")}
        key_id, _, scope = given.get("Credential", "").partition("/")
        keys = self.known.get(key_id)
        if not keys or self.only_region not in scope or given.get("Security-Token") != keys.session:
            return None
        quoted = sorted(
            (urllib.parse.quote(name, safe=""), urllib.parse.quote(value, safe=""))
            for name, value in pairs
            if name != "X-Amz-Signature"
        )
        signed = given["SignedHeaders"]
        canonical = [
            request.command,
            "/",
            "&".join(f"{name}={value}" for name, value in quoted),
            "".join(f"{name}:{request.headers[name]}\n" for name in signed.split(";")),
            signed,
            hashlib.sha256(body).hexdigest(),
        ]
        digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
        key = f"AWS4{keys.secret}".encode()
        for text in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{given['Date']}\n{scope}\n{digest}"]:
            key = hmac.digest(key, text.encode(), "sha256")
        return keys if key.hex() == given["Signature"] else None


def now() -> str:
    return datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
