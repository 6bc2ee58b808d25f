"""What the site refuses, and the headers that keep its pages and links to themselves."""

import threading
import time
from collections import Counter

from flask import Response, abort, request

from arena.errors import TooMany
from arena.web.rendering import script_hashes


class RateLimit:
    """So many requests from one address in each period."""

    def __init__(self, most: int, seconds: int, what: str) -> None:
        self._most, self._seconds, self._what = most, seconds, what
        self._counts, self._ends, self._lock = Counter[str | None](), 0.0, threading.Lock()

    def count(self) -> None:
        """Raises `TooMany`."""
        with self._lock:
            if time.monotonic() >= self._ends:
                self._counts, self._ends = Counter(), time.monotonic() + self._seconds
            self._counts[request.remote_addr] += 1
            if self._counts[request.remote_addr] > self._most:
                raise TooMany(f"The limit is {self._most:,} {self._what}. Try again shortly.")


def refuse_other_sites() -> None:
    """A browser says where a form comes from. A request that does not is from no browser's form."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site:
        is_ours = site == "same-origin"
    else:
        source = origin or request.referrer
        is_ours = not source or source.split("/")[2:3] == [request.host]
    if not is_ours:
        abort(403, "This form was not sent from this site's own page, with its script running.")


def add_headers(response: Response) -> Response:
    policy = (
        f"default-src 'none'; script-src {script_hashes()}; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    )
    is_private = request.path.startswith(("/me/", "/play/"))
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
