"""A stand-in identity provider for thousands of people, with a rate limit.

The real one of rig/oidc keeps only a thousand tokens.
"""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

# A request that was under way when the first 429 left arrives within this time.
IN_FLIGHT = 0.25


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Provider(ThreadingHTTPServer):
    """A code is `SUBJECT NONCE`. Each refresh gives a new refresh token and a new ID token."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(65537, 2048)
        self._lock = threading.Lock()
        self.limit_to(None)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def limit_to(self, per_second: int | None) -> None:
        """Also sets the counts back."""
        self.refused, self.too_early = 0, 0
        self._limit, self._window, self._used, self._refused_at = per_second, 0.0, 0, 0.0

    def admits(self) -> bool:
        with self._lock:
            now = time.monotonic()
            if now < self._refused_at + 1:
                self.too_early += now > self._refused_at + IN_FLIGHT
            elif now >= self._window + 1:
                self._window, self._used = now, 0
            self._used += 1
            if self._limit is None or self._used <= self._limit:
                return True
            if self._used == self._limit + 1:
                self._refused_at = now
            self.refused += 1
            return False

    def tokens(self, subject: str, nonce: str = "") -> dict[str, str]:
        claims = self.claims(subject) | {"iss": self.issuer, "aud": "devvm", "nonce": nonce}
        parts = {"alg": "RS256"}, claims | {"exp": int(time.time()) + 3600}
        text = ".".join(base64url(json.dumps(part).encode()) for part in parts)
        signature = self.key.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256())
        return {
            "access_token": subject,
            "refresh_token": f"{subject} {time.time()}",
            "id_token": f"{text}.{base64url(signature)}",
        }

    @staticmethod
    def claims(subject: str) -> dict[str, Any]:
        email = f"{subject}@example.com"
        return {"sub": subject, "email": email, "email_verified": True, "groups": ["engineering"]}


class Handler(BaseHTTPRequestHandler):
    server: Provider
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        issuer = self.server.issuer
        if self.path == "/userinfo":
            subject = self.headers["Authorization"].split()[1]
            self.answer(self.server.claims(subject) if self.server.admits() else None)
        elif self.path == "/jwks":
            modulus = self.server.key.public_key().public_numbers().n.to_bytes(256)
            self.answer({"keys": [{"kty": "RSA", "e": "AQAB", "n": base64url(modulus)}]})
        else:
            names = "authorization", "token", "userinfo"
            endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in names}
            self.answer({"issuer": issuer, "jwks_uri": f"{issuer}/jwks"} | endpoints)

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        words = form.get("code", form.get("refresh_token", "")).split()
        self.answer(self.server.tokens(*words) if self.server.admits() else None)

    def answer(self, body: object) -> None:
        """Without a body, the answer is 429."""
        data = json.dumps(body).encode()
        self.send_response(200 if body else 429)
        self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object, **__: object) -> None:
        pass
