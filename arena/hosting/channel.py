"""Talking to one bot's process without ever blocking on it."""

import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from arena.game.faults import (
    CRASH,
    KILLED,
    MAX_MESSAGE,
    MAX_TRACEBACK,
    OUTSIDE_SIGNALS,
    PROTOCOL,
    TIMEOUT,
    Fault,
)
from arena.game.limits import Limits
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.answering import NO_GAME
from arena.hosting.inside.child import MARKER
from arena.hosting.inside.tracebacks import dumped_frames, locate, tidy
from arena.hosting.link import Link, Reply, Stopped, Take
from arena.hosting.meter import Meter
from arena.hosting.monitor import Monitor
from arena.hosting.polling import READABLE, WRITABLE, new_poll
from arena.hosting.process import Ending, Process, Stop

_MAX_REPLY_BYTES = 2**24
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000409: "a fatal error",
}
"""Exit statuses that Windows gives where other systems send a signal."""


class Channel(Link):
    """The link to a process. What it prints is always read."""

    def __init__(
        self,
        process: Process,
        limits: Limits,
        folder: str,
        stopped: threading.Event,
        on_close: Callable[[], None] | None = None,
    ) -> None:
        """Once `stopped` is set, waiting raises `Stopped`."""
        super().__init__(limits, folder)
        self._process, self._stopped, self._on_close = process, stopped, on_close
        self.mapped, self._meter = process.mapped, Meter(process.supervisor)
        self._monitor = Monitor(self._meter, limits, self._deciding)
        self._poll, self._replies_fd = new_poll(), process.replies.fileno()
        self._poll.register(process.replies, READABLE)
        self._poll.register(process.log, READABLE)
        self._received = b""
        self._ending: Ending | None = None

    def exchange(self, request: bytes, take: Take[Reply], seconds: float, moves: int = 0) -> Reply:
        try:
            return self._exchange(request, take, seconds)
        except EOFError:
            ending = self.close("wait")
            raise BotProcessFailed(
                self._with_stack(self._death(ending)), self._deciding()
            ) from None
        except (ValueError, RecursionError) as error:
            self.close()
            raise BotProcessFailed(
                Fault(PROTOCOL, f"broke the protocol: {error}"[:MAX_MESSAGE])
            ) from None
        except BotProcessFailed as failure:
            self.close("abort" if failure.fault.kind == TIMEOUT else "kill")
            failure.fault = self._with_stack(failure.fault)
            raise

    def loaded(self, games: int) -> None:
        self._monitor.loaded(games)

    def end(self) -> tuple[float, float]:
        return self._monitor.split(self.close().seconds)

    def check_pool(self) -> None:
        self._monitor.check_pool(self.close().seconds)

    def take_log(self) -> str:
        if self._ending is None:
            with suppress(OSError):
                self.note(self._process.log.read(65_536) or b"")
        return super().take_log()

    def close(self, stop: Stop = "kill") -> Ending:
        if self._ending is None:
            self._ending = self._process.end(stop)
            if self._ending.supervisor_lost:
                self._meter.kill()
            with suppress(OSError):
                self.note(self._process.log.read(65_536) or b"")
            process = self._process
            self._last_marker = process.read_marker()
            for each in (process.requests, process.replies, process.log, process):
                each.close()
            if self._on_close:
                self._on_close()
        return self._ending

    def _exchange(self, unsent: bytes, take: Take[Reply], seconds: float) -> Reply:
        """A small batch makes some 200 of these, so the usual way through is kept short."""
        process, until_sample = self._process, self._monitor.begin_call(seconds)
        unsent = self._send(unsent)
        if unsent:
            self._poll.register(process.requests, WRITABLE)
        while not self._stopped.is_set():
            for fd, _ in self._poll.poll(until_sample * 1000):
                if fd == self._replies_fd:
                    reply, self._received = take(self._received + self._read(process.replies))
                    if reply is not None:
                        if unsent:
                            raise ValueError("it answered before it had read the question")
                        return reply
                    if len(self._received) > _MAX_REPLY_BYTES:
                        raise ValueError("its reply has no end")
                elif fd == process.log.fileno():
                    self.note(self._read(process.log))
                else:
                    unsent = self._send(unsent)
                    if not unsent:
                        self._poll.unregister(process.requests)
            until_sample = self._monitor.watch(waiting=True)
        raise Stopped

    def _send(self, unsent: bytes) -> bytes:
        try:
            return unsent[self._process.requests.write(unsent) or 0 :]
        except OSError:
            raise EOFError from None

    def _read(self, stream: Any) -> bytes:
        try:
            data: bytes | None = stream.read(65_536)
        except OSError:
            data = b""
        if data == b"":
            if stream is self._process.replies:
                raise EOFError
            self._poll.unregister(stream)
        return data or b""

    def _deciding(self) -> int | None:
        head = self._last_marker if self._ending else self._process.read_marker()
        game = MARKER.unpack_from(head)[0] if len(head) >= MARKER.size else NO_GAME
        return game if game >= 0 else None

    def _death(self, ending: Ending) -> Fault:
        status = ending.status
        if status is None:
            kind = KILLED if ending.supervisor_lost else CRASH
            return Fault(kind, "its process stopped answering")
        if status in _WINDOWS_CRASHES:
            return Fault(CRASH, f"its process died of {_WINDOWS_CRASHES[status]}")
        # A program that handles a signal, as Java does, exits with 128 plus its number.
        names = (each.name for each in signal.Signals if each in (-status, status - 128))
        name = next(names, f"signal {-status}")
        if name in OUTSIDE_SIGNALS or status < 0:
            kind = KILLED if name in OUTSIDE_SIGNALS else CRASH
            return Fault(kind, f"its process died of {name}", name)
        return Fault(CRASH, f"its process exited with status {status}", traceback=self.log[-1500:])

    def _with_stack(self, fault: Fault) -> Fault:
        """Add where Python said it was when it died."""
        text = self._last_marker[MARKER.size :].rstrip(b"\0").decode(errors="replace")
        frames = dumped_frames(text, self.folder)
        own = [frame for frame in frames if self.folder and frame[0].startswith(self.folder)]
        if not own:
            return fault
        file, line = locate([(name, number) for name, number, _ in own], self.folder)
        stack = "".join(f'  File "{name}", line {n}, in {within}\n' for name, n, within in own)
        return replace(
            fault, file=file, line=line, traceback=tidy(stack, self.folder)[-MAX_TRACEBACK:]
        )
