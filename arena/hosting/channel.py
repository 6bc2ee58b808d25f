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
"""Windows gives these exit statuses where other systems send a signal."""


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


class Channel(Link):
    """Links the referee to a bot's process. What the process prints is always read."""

    def __init__(
        self,
        process: Process,
        limits: Limits,
        folder: str,
        stopped: threading.Event,
        on_close: Callable[[], None] | None = None,
    ) -> None:
        """Link to a started process. Once `stopped` is set, waiting for it raises `Stopped`."""
        super().__init__(limits, folder)
        self._process = process
        self._stopped = stopped
        self._on_close = on_close
        self.mapped = process.mapped
        self._meter = Meter(process.supervisor)
        self._monitor = Monitor(self._meter, limits, self._deciding)
        self._replies_fd = process.replies.fileno()
        self._poll = new_poll()
        self._poll.register(process.replies, READABLE)
        self._poll.register(process.log, READABLE)
        self._received = b""
        self._ending: Ending | None = None

    def exchange(self, request: bytes, take: Take[Reply], seconds: float, moves: int = 0) -> Reply:
        """Send a request and return its reply, or end the process and raise `BotProcessFailed`."""
        try:
            return self._exchange(request, take, seconds)
        except EOFError:
            ending = self.close("wait")
            fault = self._with_stack(self._death(ending))
            raise BotProcessFailed(fault, self._deciding()) from None
        except (ValueError, RecursionError) as error:
            self.close()
            message = f"broke the protocol: {error}"[:MAX_MESSAGE]
            raise BotProcessFailed(Fault(PROTOCOL, message)) from None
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
        """End the process, unless that is done already, and return how it ended."""
        if self._ending is None:
            self._ending = self._process.end(stop)
            if self._ending.supervisor_lost:
                self._meter.kill()
            with suppress(OSError):
                self.note(self._process.log.read(65_536) or b"")
            process = self._process
            self._last_marker = process.read_marker()
            for stream in (process.requests, process.replies, process.log):
                stream.close()
            process.close()
            if self._on_close:
                self._on_close()
        return self._ending

    def _exchange(self, unsent: bytes, take: Take[Reply], seconds: float) -> Reply:
        """Send a request and wait for its reply, while the monitor watches.

        A small batch makes some 200 of these calls, so the usual way through is kept short.
        """
        process = self._process
        until_sample = self._monitor.begin_call(seconds)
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
        """Write as much as the pipe takes now, and return the rest."""
        try:
            written = self._process.requests.write(unsent) or 0
        except OSError:
            raise EOFError from None
        return unsent[written:]

    def _read(self, stream: Any) -> bytes:
        """Return what has come on a stream. Raises `EOFError` at the end of the replies."""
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
        """Return the game that the bot is deciding, or None if there is none.

        The bot's process writes that number at the start of its marker file.
        """
        head = self._last_marker if self._ending else self._process.read_marker()
        game = MARKER.unpack_from(head)[0] if len(head) >= MARKER.size else NO_GAME
        return game if game >= 0 else None

    def _death(self, ending: Ending) -> Fault:
        """Return the fault of a process that has ended by itself."""
        status = ending.status
        if status is None:
            kind = KILLED if ending.supervisor_lost else CRASH
            return Fault(kind, "its process stopped answering")
        if status in _WINDOWS_CRASHES:
            return Fault(CRASH, f"its process died of {_WINDOWS_CRASHES[status]}")
        # A program that handles a signal, as Java does, exits with 128 plus its number.
        number = -status if status < 0 else status - 128
        name = _signal_name(number)
        if name in OUTSIDE_SIGNALS:
            return Fault(KILLED, f"its process died of {name}", name)
        if status < 0:
            return Fault(CRASH, f"its process died of {name}", name)
        return Fault(CRASH, f"its process exited with status {status}", traceback=self.log[-1500:])

    def _with_stack(self, fault: Fault) -> Fault:
        """Return the fault with the place in the bot's own files at which its process died.

        Python writes its stack to the marker file as it dies. Without one, the fault is unchanged.
        """
        if not self.folder:
            return fault
        dump = self._last_marker[MARKER.size :].rstrip(b"\0").decode(errors="replace")
        places = []
        stack = ""
        for file, line, function in dumped_frames(dump, self.folder):
            if file.startswith(self.folder):
                places.append((file, line))
                stack += f'  File "{file}", line {line}, in {function}\n'
        if not places:
            return fault
        file, line = locate(places, self.folder)
        traceback = tidy(stack, self.folder)[-MAX_TRACEBACK:]
        return replace(fault, file=file, line=line, traceback=traceback)
