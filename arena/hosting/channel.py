"""Talking to one bot's process without ever being at its mercy."""

import re
import selectors
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from arena.game.limits import Limits
from arena.hosting.faults import CRASH, KILLED, PROTOCOL, TIMEOUT, Breakdown, Fault, locate, tidy
from arena.hosting.inside.answering import NO_GAME
from arena.hosting.inside.child import MARKER
from arena.hosting.meter import Meter
from arena.hosting.monitor import Watch
from arena.hosting.process import Ending, Farewell, Process

Reply = TypeVar("Reply")

MAX_LOG_BYTES = 16_384
_MAX_REPLY_BYTES = 2**24
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Channel:
    """Requests and replies under the limits. What the bot prints is always read, and capped."""

    def __init__(
        self,
        process: Process,
        marker: BinaryIO,
        limits: Limits,
        folder: Path | None,
        check_running: Callable[[], None],
    ) -> None:
        """`folder` is the bot's, as it sees it. `check_running` raises if the run is over."""
        self.folder = folder
        self._process, self._marker, self._check_running = process, marker, check_running
        self._meter = Meter(process.guardian)
        self.watch = Watch(self._meter, limits, self._deciding)
        self._selector = _Selector()
        self._selector.register(process.replies, selectors.EVENT_READ)
        self._selector.register(process.log, selectors.EVENT_READ)
        self._received, self._log = bytearray(), bytearray()
        self._ending: Ending | None = None

    def exchange(
        self, request: bytes, take: Callable[[bytearray], Reply | None], seconds: float
    ) -> Reply:
        """Send a request, then read until `take` can cut a reply from what has come.

        `take` raises `ValueError` at rubbish. On a `Breakdown`, the process has been ended.
        """
        try:
            self.watch.begin_call(seconds)
            return self._exchange(memoryview(request), take)
        except EOFError:
            ending = self.close("wait")
            raise Breakdown(self._with_stack(self._death(ending)), self._deciding()) from None
        except (ValueError, RecursionError) as error:
            self.close()
            raise Breakdown(Fault(PROTOCOL, f"broke the protocol: {error}"[:300])) from None
        except Breakdown as breakdown:
            self.close("abort" if breakdown.fault.kind == TIMEOUT else "kill")
            breakdown.fault = self._with_stack(breakdown.fault)
            raise

    def note(self, printed: bytes) -> None:
        self._log += printed[: MAX_LOG_BYTES + 1 - len(self._log)]

    @property
    def log(self) -> str:
        text = tidy(self._log.decode(errors="replace"), self.folder)
        if len(self._log) > MAX_LOG_BYTES:
            text += "\n[the rest of this batch's output was dropped]\n"
        return text

    def close(self, farewell: Farewell = "kill") -> Ending:
        if self._ending is None:
            self._ending = self._process.end(farewell)
            if self._ending.dirty:
                self._meter.kill()
            with suppress(OSError):
                self.note(self._process.log.read(65_536) or b"")
            self._marker.seek(0)
            self._last_words = self._marker.read(8192)
            streams = (self._process.requests, self._process.replies, self._process.log)
            for stream in (*streams, self._marker, self._selector):
                stream.close()
            with suppress(OSError):  # Windows may hold it a moment longer.
                Path(self._marker.name).unlink()
        return self._ending

    def _exchange(self, unsent: memoryview, take: Callable[[bytearray], Reply | None]) -> Reply:
        process = self._process
        self._check_running()
        if unsent := self._send(unsent):
            self._selector.register(process.requests, selectors.EVENT_WRITE)
        while True:
            for key, _ in self._selector.select(self.watch.due - time.monotonic()):
                if key.fileobj is process.requests:
                    if not (unsent := self._send(unsent)):
                        self._selector.unregister(process.requests)
                elif (data := self._read(key.fileobj)) and key.fileobj is process.log:
                    self.note(data)
                elif data:
                    self._received += data
                    if (reply := take(self._received)) is not None:
                        if unsent:
                            raise ValueError("it answered before it had read the question")
                        return reply
                    if len(self._received) > _MAX_REPLY_BYTES:
                        raise ValueError("its reply has no end")
            if time.monotonic() >= self.watch.due:
                self._check_running()
                self.watch.look(waiting=True)

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[self._process.requests.write(unsent) or 0 :]
        except OSError:
            raise EOFError from None

    def _read(self, stream: Any) -> bytes | None:
        try:
            data: bytes | None = stream.read(65_536)
        except OSError:
            data = b""
        if data == b"":
            if stream is self._process.replies:
                raise EOFError
            self._selector.unregister(stream)
        return data

    def _deciding(self) -> int | None:
        if self._ending is None:
            self._marker.seek(0)
        head = self._last_words if self._ending else self._marker.read(MARKER.size)
        game = MARKER.unpack_from(head)[0] if len(head) >= MARKER.size else NO_GAME
        return game if game >= 0 else None

    def _death(self, ending: Ending) -> Fault:
        status = ending.status
        if status is None:
            return Fault(KILLED if ending.dirty else CRASH, "its process stopped answering")
        if status >= 0:
            said = self.log[-1500:]
            return Fault(CRASH, f"its process exited with status {status}", traceback=said)
        name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
        return Fault(KILLED if name == "SIGKILL" else CRASH, f"its process died of {name}", name)

    def _with_stack(self, fault: Fault) -> Fault:
        """Add where Python said it was when it died."""
        text = self._last_words[MARKER.size :].decode(errors="replace")
        text = re.sub(r"\\x(\w\w)|\\u(\w{4})", _unescape, text)
        frames = re.findall(r'File "(.*)", line (\d{1,7}) in (.*)', text)[::-1]
        own = [frame for frame in frames if self.folder and frame[0].startswith(str(self.folder))]
        if not own:
            return fault
        file, line = locate([(name, int(number)) for name, number, _ in own], self.folder)
        stack = "".join(f'  File "{name}", line {n}, in {within}\n' for name, n, within in own)
        return replace(fault, file=file, line=line, traceback=tidy(stack, self.folder)[-4000:])


def _unescape(found: re.Match[str]) -> str:
    with suppress(ValueError):
        return chr(int(found[1] or found[2], 16))
    return found[0]
