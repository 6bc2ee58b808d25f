"""A proxy on loopback that treats requests as a bad connection does.

    with FlakyProxy(site.port, seed=1) as proxy:
        page.goto(proxy.url + "/advise")
        proxy.fates = ALL_FATES       # From now on, each request draws one of these.
        proxy.plan(Fate.LOSE_ANSWER)  # The next POST meets this one, whatever `fates` is.
        proxy.calm()                  # All is well again, and nothing is on its way.

The loading of a page is only ever delayed, so that a test always has a page to look at.
"""

import random
import threading
from collections import Counter, deque
from contextlib import closing, suppress
from enum import Enum, auto
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.club import eventually


class Fate(Enum):
    PASS = auto()
    DELAY_REQUEST = auto()
    DELAY_ANSWER = auto()
    LOSE_REQUEST = auto()
    LOSE_ANSWER = auto()
    REPEAT = auto()
    """The site gets the request twice, and the browser gets the second answer."""
    REPEAT_LATER = auto()
    """The browser gets its answer, and the site gets the request again after a delay."""
    HANG = auto()
    """The browser hears nothing, and the site gets the request only at `calm()`."""


ALL_FATES = tuple(fate for fate in Fate if fate is not Fate.HANG)
"""A hanging request is left out, since it holds a page up until that stops waiting for it."""

_HARMLESS = (Fate.PASS, Fate.DELAY_REQUEST, Fate.DELAY_ANSWER)
_NOT_PASSED_ON = ("connection", "content-length", "transfer-encoding")


class FlakyProxy:
    """It stands before the site on `port`. Each delay is drawn between the two `delays`."""

    def __init__(self, port, seed=0, fates=(Fate.PASS,), delays=(0.05, 0.6)):
        self.port = int(port)
        self.fates = fates
        self.delays = delays
        self.met = Counter()
        """How many POST requests have met each fate."""
        self._random = random.Random(seed)
        self._planned = deque()
        self._lock = threading.Lock()
        self._released = threading.Event()
        self._on_their_way = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.proxy = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()

    def address(self, link):
        """Returns the address that leads through the proxy to this one on the site."""
        return link.replace(f"http://127.0.0.1:{self.port}", self.url)

    def reseed(self, seed):
        """Draws the fates and delays from this seed from now on."""
        self._random.seed(seed)

    def plan(self, *fates):
        """The next POST requests meet these fates, in this order."""
        self._planned.extend(fates)

    def calm(self):
        """Lets every request pass from now on, and waits until those that were held have."""
        with self._lock:
            self.fates = (Fate.PASS,)
            self._planned.clear()
            self._released.set()
            self._released = threading.Event()
        eventually(lambda: self._on_their_way == 0)

    def carry(self, request):
        """Takes one request to the site and its answer back, or fails to."""
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        with self._lock:
            fate = self._fate_of(request)
            delay = self._random.uniform(*self.delays)
            released = self._released
            self._on_their_way += 1
        try:
            self._carry(request, body, fate, delay, released)
        finally:
            with self._lock:
                self._on_their_way -= 1

    def _fate_of(self, request):
        is_post = request.command == "POST"
        if is_post and self._planned:
            fate = self._planned.popleft()
        else:
            fate = self._random.choice(self.fates)
        if is_post:
            self.met[fate] += 1
        elif request.headers.get("Sec-Fetch-Mode") == "navigate" and fate not in _HARMLESS:
            return Fate.PASS
        return fate

    def _carry(self, request, body, fate, delay, released):
        if fate is Fate.LOSE_REQUEST:
            return
        if fate is Fate.HANG:
            released.wait()
        if fate is Fate.DELAY_REQUEST:
            released.wait(delay)
        if fate is Fate.REPEAT:
            self._ask_site(request, body)
        answer = self._ask_site(request, body)
        if fate is Fate.DELAY_ANSWER:
            released.wait(delay)
        if answer and fate is not Fate.LOSE_ANSWER:
            request.answer(*answer)
        if fate is Fate.REPEAT_LATER:
            released.wait(delay)
            self._ask_site(request, body)

    def _ask_site(self, request, body):
        """Returns the status, the headers and the body, or None while the site is down."""
        try:
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
                connection.request(request.command, request.path, body, dict(request.headers))
                answer = connection.getresponse()
                return answer.status, answer.getheaders(), answer.read()
        except (OSError, HTTPException):
            return None


class _Handler(BaseHTTPRequestHandler):
    """It closes each connection after one request, so that a browser never retries by itself."""

    def do_GET(self):
        self.server.proxy.carry(self)

    do_POST = do_GET

    def answer(self, status, headers, body):
        with suppress(OSError):  # The page may have gone meanwhile.
            self.send_response_only(status)
            for name, value in headers:
                if name.lower() not in _NOT_PASSED_ON:
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
