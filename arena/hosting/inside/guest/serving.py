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
from arena.hosting.inside.guest.files import crossing
from arena.hosting.inside.serving import reply_of, take_order

FOLDER = "/bots"
QUICK, WATCHED, PROBE = "q", "w", "p"
"""How a request is answered: in one go, or telling the host of each move. A probe needs no bot."""

_MAX_PRINTED = 20_000
"""For each request. The host keeps less."""


class _Output(io.TextIOBase):
    """Calling the host is slow, so a quick request's output is sent at its end."""

    encoding = "utf-8"

    def __init__(self, ask: Callable[[str, str], str]) -> None:
        self._ask, self._unsent = ask, list[str]()
        self._room, self._is_quick = 0, False

    @property
    def buffer(self) -> "_Output":
        return self

    def begin(self, is_quick: bool) -> None:
        self._room, self._is_quick = _MAX_PRINTED, is_quick

    def write(self, text: str | bytes) -> int:
        if self._room > 0:
            part = text[: self._room]
            self._unsent.append(part if isinstance(part, str) else part.decode(errors="replace"))
            self._room -= len(part) or 1
            if not self._is_quick:
                self.send()
        return len(text)

    def send(self) -> None:
        if self._unsent:
            text, self._unsent = "".join(self._unsent), []
            self._ask("print", text.encode(errors="backslashreplace").decode())


class _Marker(list[int]):
    """Tells the host which game is being decided, and if the host asks, each line too."""

    def __init__(self, ask: Callable[[str, str], str]) -> None:
        self._ask = ask

    def __setitem__(self, at: Any, game: Any) -> None:
        if self._ask("move", str(game)):
            sys.settrace(self.trace)

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        if not frame.f_code.co_filename.startswith(FOLDER):
            return None
        if event == "line":
            self._ask("line", f"{frame.f_lineno} {crossing(frame.f_code.co_filename)}")
        return self.trace


class Guest:
    def __init__(self, ask: Callable[[str, str], str]) -> None:
        """`ask` calls the host, with a word and a text. See `wasm.instance`."""
        self._output, self._marker = _Output(ask), _Marker(ask)
        self._rules: Rules | None = None
        self._answerer: Answerer | None = None
        streams = dict.fromkeys(("stdout", "stderr", "__stdout__", "__stderr__"), self._output)
        vars(sys).update(streams, stdin=io.StringIO(), __stdin__=None)
        vars(os).update(
            write=lambda _, data: self._output.write(bytes(data)), isatty=lambda _: False
        )
        vars(os)["system"] = _no_such_thing
        vars(time)["sleep"] = lambda seconds: ask("sleep", str(float(seconds))) or None
        for name in ("process_time", "thread_time", "process_time_ns", "thread_time_ns"):
            vars(time)[name] = time.monotonic_ns if name.endswith("ns") else time.monotonic
        del vars(__import__("select"))["poll"]  # Importing `selectors` would try it, and so wait.
        starts = dict.fromkeys(("start_new_thread", "start_joinable_thread"), _no_such_thing)
        vars(__import__("_thread")).update(starts)
        vars(__import__("threading"))["_start_joinable_thread"] = _no_such_thing
        lookups = (
            "getaddrinfo",
            "gethostbyname",
            "gethostbyname_ex",
            "gethostbyaddr",
            "getnameinfo",
        )
        vars(__import__("_socket")).update(dict.fromkeys(lookups, _no_such_thing))

    def serve(self, way: str, request: bytes) -> bytes:
        """The first request holds the rules, and the second the order."""
        self._output.begin(way == QUICK)
        try:
            return self._reply(way, request)
        finally:
            self._output.send()

    def _reply(self, way: str, request: bytes) -> bytes:
        if self._answerer:
            self._answerer.marker = [NO_GAME] if way == QUICK else self._marker
            return reply_of(*self._answerer.answer(request))
        if way == PROBE:
            places = [id(each) for each in [bytes(size) for size in range(2, 1000)]]
            return ascii(
                (hash(way), hash(tuple(places)), Rules.preset("farkle").bust_chance(6))
            ).encode()
        if self._rules is None:
            self._rules = Rules(**pickle.loads(request))
            return b""
        location = os.path.join(FOLDER, os.fsdecode(pickle.loads(request)[0]))
        os.chdir(location if os.path.isdir(location) else FOLDER)
        self._marker[0] = NO_GAME
        self._answerer, notes = take_order(request, self._rules, lambda _: None, self._marker)
        return reply_of(b"", notes)


def _no_such_thing(*_: object, **__: object) -> NoReturn:
    raise OSError(errno.EACCES, "Isolation wasm has no network, threads or other programs")
