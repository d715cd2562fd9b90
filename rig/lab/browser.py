"""A user at a provider's login and consent pages, over plain HTTP."""

import urllib.parse
import urllib.request
from collections.abc import Mapping
from html.parser import HTMLParser

MOST_PAGES = 5


class _Forms(HTMLParser):
    """Each form's action, its hidden fields, and the names of its other fields."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.found: list[tuple[str, dict[str, str], set[str]]] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "form":
            self.found.append((given.get("action", ""), {}, set()))
        elif tag in ("input", "button") and "name" in given and self.found:
            _, hidden, visible = self.found[-1]
            if given.get("type") == "hidden":
                hidden[given["name"]] = given.get("value", "")
            else:
                visible.add(given["name"])


def opener() -> urllib.request.OpenerDirector:
    """With no proxy, and cookies of its own."""
    return urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )


def browse(url: str, answers: Mapping[str, str]) -> str:
    """Sends each form that asks for one of `answers`. Returns the first page on another site."""
    browser, site, form = opener(), urllib.parse.urlsplit(url).netloc, None
    for _ in range(MOST_PAGES):
        with browser.open(url, form, 60) as page:
            url, html = page.url, str(page.read().decode())
        if urllib.parse.urlsplit(url).netloc != site:
            return html
        for action, hidden, visible in _Forms(html).found:
            if typed := {name: answers[name] for name in visible & answers.keys()}:
                url = urllib.parse.urljoin(url, action)
                form = urllib.parse.urlencode(hidden | typed).encode()
                break
        else:
            break
    raise RuntimeError(f"the sign-in is stuck at {url}:\n{html}")
