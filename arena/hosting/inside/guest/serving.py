"""The life of a bot in the guest. Nothing here guards the host: a bot can change all of it."""

import errno
import io
import os
import pickle
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from arena.game.rules import Rules
from arena.hosting.inside.answering import NO_GAME, Answerer
from arena.hosting.inside.guest.files import path_for_host
from arena.hosting.inside.serving import reply_of, take_order

FOLDER = "/bots"

# These are the ways in which a request can be answered.
QUICK = "q"
"""The request is answered in one go."""
WATCHED = "w"
"""The host is told of each move."""
PROBE = "p"
"""The guest does a small fixed task, which needs no bot."""

_MAX_PRINTED = 20_000
"""This many characters are sent for each request at most. The host keeps fewer."""


class _Output(io.TextIOBase):
    """Sends what a bot prints to the host. That is slow, so a quick request does it at its end."""

    encoding = "utf-8"

    def __init__(self, ask: Callable[[str, str], str]) -> None:
        self._ask = ask
        self._unsent: list[str] = []
        self._room = 0
        self._is_quick = False

    @property
    def buffer(self) -> "_Output":
        return self

    def begin(self, is_quick: bool) -> None:
        """Start on a new request, during which the bot may print `_MAX_PRINTED` characters."""
        self._room = _MAX_PRINTED
        self._is_quick = is_quick

    def write(self, text: str | bytes) -> int:
        """Take printed text, as far as there is room. Send it now unless the request is quick."""
        if self._room > 0:
            part = text[: self._room]
            self._unsent.append(part if isinstance(part, str) else part.decode(errors="replace"))
            self._room -= len(part) or 1
            if not self._is_quick:
                self.send()
        return len(text)

    def send(self) -> None:
        """Send the host whatever has been printed and not yet sent."""
        if self._unsent:
            text = "".join(self._unsent)
            self._unsent = []
            self._ask("print", text.encode(errors="backslashreplace").decode())


class _Marker(list[int]):
    """Tells the host which game is being decided, and if the host asks, each line too."""

    def __init__(self, ask: Callable[[str, str], str]) -> None:
        self._ask = ask

    def __setitem__(self, at: Any, game: Any) -> None:
        """Tell the host that a move begins in this game, and trace its lines if the host asks."""
        if self._ask("move", str(game)):
            sys.settrace(self.trace)

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        """Tell the host of each line that runs in the bot's own files. This is for `settrace`."""
        if not frame.f_code.co_filename.startswith(FOLDER):
            return None
        if event == "line":
            self._ask("line", f"{frame.f_lineno} {path_for_host(frame.f_code.co_filename)}")
        return self.trace


class Guest:
    def __init__(self, ask: Callable[[str, str], str]) -> None:
        """Replace Python's streams, clocks, network and threads with the guest's own.

        `ask` calls the host, with a word and a text. See `wasm.instance`.
        """
        self._output = _Output(ask)
        self._marker = _Marker(ask)
        self._rules: Rules | None = None
        self._answerer: Answerer | None = None
        _replace_streams(self._output)
        _replace_clocks(ask)
        _refuse_network_and_threads()

    def serve(self, way: str, request: bytes) -> bytes:
        """Answer a request of the host's, and send the host what was printed meanwhile.

        `way` is `QUICK`, `WATCHED` or `PROBE`.
        """
        self._output.begin(way == QUICK)
        try:
            return self._reply(way, request)
        finally:
            self._output.send()

    def _reply(self, way: str, request: bytes) -> bytes:
        """Return the reply to a request, whose meaning depends on how many came before.

        The first holds the rules, and the second the order to load a bot. The rest go to that bot.
        """
        if self._answerer:
            self._answerer.marker = [NO_GAME] if way == QUICK else self._marker
            return reply_of(*self._answerer.answer(request))
        if way == PROBE:
            return _probe()
        if self._rules is None:
            self._rules = Rules(**pickle.loads(request))
            return b""
        # An order begins with the bot's location. One that is a folder is where the bot runs.
        location = os.path.join(FOLDER, os.fsdecode(pickle.loads(request)[0]))
        os.chdir(location if os.path.isdir(location) else FOLDER)
        self._marker[0] = NO_GAME
        self._answerer, notes = take_order(request, self._rules, lambda _: None, self._marker)
        return reply_of(b"", notes)


def _probe() -> bytes:
    """Return a string's hash, some addresses and a computed number, which tell builds apart."""
    objects = [bytes(size) for size in range(2, 1000)]
    addresses = tuple(map(id, objects))
    return ascii((hash(PROBE), hash(addresses), Rules.preset("farkle").bust_chance(6))).encode()


def _replace_streams(output: _Output) -> None:
    """Send all that is printed to `output`, and leave nothing to read."""
    streams = dict.fromkeys(("stdout", "stderr", "__stdout__", "__stderr__"), output)
    vars(sys).update(streams, stdin=io.StringIO(), __stdin__=None)
    vars(os)["write"] = lambda _, data: output.write(bytes(data))
    vars(os)["isatty"] = lambda _: False


def _replace_clocks(ask: Callable[[str, str], str]) -> None:
    """Have the host count sleep, and take CPU time from the host's one clock."""

    def sleep(seconds: float) -> None:
        ask("sleep", str(float(seconds)))

    vars(time).update(
        sleep=sleep,
        process_time=time.monotonic,
        thread_time=time.monotonic,
        process_time_ns=time.monotonic_ns,
        thread_time_ns=time.monotonic_ns,
    )


def _refuse_network_and_threads() -> None:
    """Make the network, threads and other programs fail with an error that says why."""
    vars(os)["system"] = _no_such_thing
    del vars(__import__("select"))["poll"]  # Importing `selectors` would try it, and so wait.
    starts = ("start_new_thread", "start_joinable_thread")
    vars(__import__("_thread")).update(dict.fromkeys(starts, _no_such_thing))
    vars(__import__("threading"))["_start_joinable_thread"] = _no_such_thing
    lookups = ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr", "getnameinfo")
    vars(__import__("_socket")).update(dict.fromkeys(lookups, _no_such_thing))


def _no_such_thing(*_: object, **__: object) -> NoReturn:
    raise OSError(errno.EACCES, "A bot has no network, threads or other programs here")
