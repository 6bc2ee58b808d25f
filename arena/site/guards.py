"""What the site refuses, and the headers that keep its pages and links to themselves."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote, urlsplit

from flask import Response, abort, redirect, request
from werkzeug.routing import RequestRedirect
from werkzeug.wrappers import Response as BaseResponse

from arena.errors import TooMany
from arena.language import _, number
from arena.site.rendering import root, script_hashes


class RateLimit:
    """Allows one address, or one person, at most `most` requests in each period of `seconds`."""

    def __init__(self, most: int, seconds: int, what: Callable[[], str]) -> None:
        """`what` returns the words for what is counted, in the visitor's language."""
        self._most = most
        self._seconds = seconds
        self._what = what
        self._counts = Counter[str | None]()
        self._period_end = 0.0
        self._lock = threading.Lock()

    def __str__(self) -> str:
        return f"{number(self._most)} {self._what()}"

    def count(self, person: str = "") -> None:
        """Count a request of this person, or else of its address. Raises `TooMany`."""
        who = person or request.remote_addr
        with self._lock:
            if time.monotonic() >= self._period_end:
                self._counts = Counter()
                self._period_end = time.monotonic() + self._seconds
            self._counts[who] += 1
            if self._counts[who] > self._most:
                wait = self._wait_in_words()
                raise TooMany(
                    _("The limit is {limit}. Try again in {wait}.", limit=self, wait=wait)
                )

    def _wait_in_words(self) -> str:
        seconds = math.ceil(self._period_end - time.monotonic())
        if seconds < 100:
            return _("{n} seconds", n=max(seconds, 2))
        return _("{n} minutes", n=math.ceil(seconds / 60))


def refuse_other_sites() -> None:
    """Refuse a form that was sent from another site's page."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if not _is_from_this_site():
        abort(403, _("This form was not sent from this site's own page, with its script running."))


def _is_from_this_site() -> bool:
    """Whether the request comes from one of this site's pages, or from no page at all.

    A browser says where a form comes from. A request that does not say is from no browser's form.
    """
    if fetch_site := request.headers.get("Sec-Fetch-Site"):
        return fetch_site == "same-origin"
    source = request.headers.get("Origin") or request.referrer
    if not source:
        return True
    parts = source.split("/")  # In "https://host/path", the host is the third part.
    return len(parts) > 2 and parts[2] == request.host


def redirect_within_the_site() -> BaseResponse | None:
    """Redirect an address that has a slash too many or too few, by a relative address.

    Flask would name a whole address, and behind a proxy it takes that to begin with http://.
    """
    if isinstance(request.routing_exception, RequestRedirect):
        new_url = urlsplit(request.routing_exception.new_url)
        path = new_url.path
        query = new_url.query
    elif request.routing_exception and request.path.endswith("/"):
        path = quote(request.path.rstrip("/"))
        query = urlsplit(request.url).query
    else:
        return None
    address = root() + path.lstrip("/")
    if query:
        address += f"?{query}"
    return redirect(address, 308)


def add_headers(response: Response) -> Response:
    policy = (
        f"default-src 'none'; script-src {script_hashes()}; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    )
    is_private = request.path.startswith(("/me/", "/play/", "/advise/")) or "game" in request.args
    response.headers.update(
        {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "Cache-Control": "no-store" if is_private else "no-cache",
        }
    )
    if is_private:
        response.headers["X-Robots-Tag"] = "noindex"
    if request.method == "GET" and response.status_code == 200:
        response.add_etag()
        response.make_conditional(request)
    return response
