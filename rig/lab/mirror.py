"""A mirror of Salt's Debian repository, for the real bootstrap script in a guest.

Salt's own packages are out of the rig's reach. These install the Salt that the guest's image
carries, and start the minion as the real ones do.
"""

import functools
import hashlib
import http.server
import ssl
import threading
from email.utils import formatdate
from pathlib import Path
from typing import Any, Self

from lab.needs import require
from lab.process import run, write
from lab.vagrant import HOST_ADDRESS, Project

START = "/opt/salt/install; systemctl daemon-reload; systemctl enable --now salt-minion"
# The script takes these from the guest's own repository, of which the rig has none.
OF_DEBIAN = "gnupg2, pciutils, python3-yaml, wget"


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: Any, **__: Any) -> None:
        pass


class Mirror:
    """Serves while inside `with`."""

    def __init__(self, folder: Path) -> None:
        require("gnupg")
        self.folder, self.repository = folder, folder / "served/salt/saltproject-deb"
        (folder / "gnupg").mkdir(0o700, parents=True)
        self.gpg("--quick-generate-key", "mirror@example.com", "ed25519")
        key = write(self.repository.parent / "api/security/keypair/SaltProjectKey/public", "")
        self.gpg("--output", str(key), "--export")
        new = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mirror -keyout key -out cert"
        run([*new.split(), "-addext", f"subjectAltName=IP:{HOST_ADDRESS}"], cwd=folder).ok()

    def __enter__(self) -> Self:
        handler = functools.partial(Quiet, directory=str(self.folder / "served"))
        self.server = http.server.ThreadingHTTPServer((HOST_ADDRESS, 0), handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "cert", self.folder / "key")
        self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.url = f"https://{HOST_ADDRESS}:{self.server.server_port}/salt"
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()
        self.server.server_close()
        run(["gpgconf", "--homedir", self.folder / "gnupg", "--kill", "gpg-agent"])

    def offer(self, *versions: str) -> None:
        for version in versions:
            self.package(self.repository / "pool", "salt-minion", version, script=START)
        packages = run(["dpkg-scanpackages", "--multiversion", "pool"], cwd=self.repository).ok()
        architecture = run(["dpkg", "--print-architecture"]).word
        suite, index = self.repository / "dists/stable", f"main/binary-{architecture}/Packages"
        listing = write(suite / index, packages.out).read_bytes()
        release = write(
            suite / "Release",
            f"Suite: stable\nComponents: main\nArchitectures: {architecture}\n"
            f"Date: {formatdate(usegmt=True)}\n"
            f"SHA256:\n {hashlib.sha256(listing).hexdigest()} {len(listing)} {index}\n",
        )
        self.gpg("--output", str(suite / "InRelease"), "--clearsign", str(release))

    def prepare_guest(self, project: Project) -> None:
        """Has the running guest trust this mirror, and have what the script needs of Debian."""
        tools = self.package(self.folder, "tools", "1", fields=f"Provides: {OF_DEBIAN}\n")
        run(["docker", "cp", tools, f"{project.container()}:/tools.deb"]).ok()
        trust = f"echo '{(self.folder / 'cert').read_text()}' >>/etc/ssl/certs/ca-certificates.crt"
        project.sh(f"dpkg --install /tools.deb; {trust}").ok()

    def package(
        self, folder: Path, name: str, version: str, fields: str = "", script: str = ""
    ) -> Path:
        source = self.folder / "source"
        write(
            source / "DEBIAN/control",
            f"Package: {name}\nVersion: {version}\nArchitecture: all\n{fields}"
            "Maintainer: mirror@example.com\nDescription: for tests\n",
        )
        write(source / "DEBIAN/postinst", f"#!/bin/sh -e\n{script}\n").chmod(0o755)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{name}_{version}.deb"
        run(["dpkg-deb", "--build", source, path]).ok()
        return path

    def gpg(self, *args: str) -> None:
        home = str(self.folder / "gnupg")
        run(["gpg", "--homedir", home, "--batch", "--yes", "--passphrase", "", *args]).ok()
