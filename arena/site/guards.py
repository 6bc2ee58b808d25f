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
    """So many requests from one address, or from one person, in each period."""

    def __init__(self, most: int, seconds: int, what: Callable[[], str]) -> None:
        """`what` names it in the visitor's language."""
        self._most, self._seconds, self._what = most, seconds, what
        self._counts, self._ends, self._lock = Counter[str | None](), 0.0, threading.Lock()

    def __str__(self) -> str:
        return f"{number(self._most)} {self._what()}"

    def count(self, person: str = "") -> None:
        """Raises `TooMany`."""
        who = person or request.remote_addr
        with self._lock:
            if time.monotonic() >= self._ends:
                self._counts, self._ends = Counter(), time.monotonic() + self._seconds
            self._counts[who] += 1
            if self._counts[who] > self._most:
                left = math.ceil(self._ends - time.monotonic())
                seconds, minutes = max(left, 2), math.ceil(left / 60)
                wait = _("{n} seconds", n=seconds) if left < 100 else _("{n} minutes", n=minutes)
                raise TooMany(
                    _("The limit is {limit}. Try again in {wait}.", limit=self, wait=wait)
                )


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
        abort(403, _("This form was not sent from this site's own page, with its script running."))


def redirect_within_the_site() -> BaseResponse | None:
    """Flask would name a whole address, and behind a proxy it takes that to begin with http://."""
    if isinstance(request.routing_exception, RequestRedirect):
        path, query = urlsplit(request.routing_exception.new_url)[2:4]
    elif request.routing_exception and request.path.endswith("/"):
        path, query = quote(request.path.rstrip("/")), urlsplit(request.url).query
    else:
        return None
    return redirect(f"{root()}{path.lstrip('/')}{'?' if query else ''}{query}", 308)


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
