"""A real OpenID provider on loopback: rig/oidc/provider.mjs."""

import json
import os
import subprocess
import urllib.request
from typing import Any, Self

from lab.devvm import Server
from lab.needs import require
from lab.process import REPO


class Provider:
    """Its accounts alice and bob are in the group engineering, and take any password."""

    def __init__(self, port: int = 0) -> None:
        self.options = json.dumps({"port": port})

    def __enter__(self) -> Self:
        require("oidc")
        modules = f"{os.environ['DEVVM_RIG']}/oidc/node_modules"
        self.process = subprocess.Popen(
            ["node", REPO / "rig/oidc/provider.mjs", modules, self.options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout
        self.issuer = self.process.stdout.readline().strip()
        if not self.issuer:
            raise RuntimeError("the OpenID provider did not start: use scripts/test")
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def serve(self, server: Server, more: str = "") -> None:
        """Makes it `[oidc.company]`, with `more` settings, and admits its engineers."""
        table = f'[oidc.company]\nissuer = "{self.issuer}"\nclient_id = "devvm"\n{more}'
        server.edit("\n[salt]", f"\n{table}\n\n[salt]")
        group = "[groups.linux-dev-vm]\n"
        rule = 'admit = [{ oidc = "company", claims = { groups = "engineering" } }]'
        server.change(group, f"{group}{rule}\n")

    def tell(self, control: str, **body: Any) -> Any:
        """provider.mjs has the controls."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.issuer}/test/{control}", json.dumps(body).encode(), 60) as answer:
            return json.load(answer)
