"""Starting bots on Linux: a bounded pool of wardens, each of which forks one bot at a time."""

import json
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

from arena.errors import ArenaError
from arena.hosting.meter import children_of, kill_family
from arena.hosting.process import Ending, Farewell, Process


class Warden:
    """The referee's end of `inside.warden`."""

    def __init__(self, command: list[str], env: dict[str, str], sandboxed: bool) -> None:
        self._control, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile() as complaints:
            # In a session of its own it gets no Ctrl-C, which would look like a bot's crash.
            self._process = subprocess.Popen(
                command,
                env=env,
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                start_new_session=True,
            )
            theirs.close()
            if self._hear(timeout=300) is None:
                self.close()
                complaints.seek(0)
                said = complaints.read().decode(errors="replace").strip()[-1000:]
                raise ArenaError(f"A process for the bots could not be started: {said}")
        self.pid = children_of(self._process.pid)[0] if sandboxed else self._process.pid

    def fork(self, order: dict[str, Any], fds: list[int]) -> None:
        socket.send_fds(self._control, [json.dumps(order).encode()], fds)

    def end(self, farewell: Farewell) -> Ending:
        with suppress(OSError):
            self._control.sendall(farewell[0].encode())
        ending = self._hear(timeout=20)
        return Ending(**ending) if ending else Ending(dirty=True)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._control.close()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            kill_family(self._process.pid)
            self._process.wait()

    def _hear(self, timeout: float) -> Any:
        self._control.settimeout(timeout)
        with suppress(OSError, ValueError):
            return json.loads(self._control.recv(4096))
        return None


class Wardens:
    """Idle wardens by kind. The one that has been idle longest is the first to go."""

    def __init__(self, most_idle: int) -> None:
        self._most_idle = most_idle
        self._idle: list[tuple[Hashable, Warden]] = []
        self._lock = threading.Lock()

    def start(
        self, kind: Hashable, new_warden: Callable[[], Warden], order: dict[str, Any], marker: int
    ) -> Process:
        """Fork a bot from an idle warden of this kind, or from a new one."""
        import fcntl

        warden = self._take(kind) or new_warden()
        (stdin, requests), (replies, stdout), (log, stderr) = os.pipe(), os.pipe(), os.pipe()
        for fd in (requests, replies, log):
            os.set_blocking(fd, False)
        with suppress(OSError):  # Room for a whole batch's positions in one write.
            fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, 2**18)
        warden.fork(order, [stdin, stdout, stderr, marker])
        for fd in (stdin, stdout, stderr):
            os.close(fd)

        def end(farewell: Farewell) -> Ending:
            ending = warden.end(farewell)
            if ending.dirty:
                warden.close()
            else:
                self._keep(kind, warden)
            return ending

        streams = os.fdopen(requests, "wb", 0), os.fdopen(replies, "rb", 0), os.fdopen(log, "rb", 0)
        return Process(*streams, warden.pid, end)

    def close(self) -> None:
        with self._lock:
            leaving, self._idle = self._idle, []
        for _, warden in leaving:
            warden.close()

    def _take(self, kind: Hashable) -> Warden | None:
        with self._lock:
            for pair in reversed(self._idle):
                if pair[0] == kind and pair[1].alive:
                    self._idle.remove(pair)
                    return pair[1]
        return None

    def _keep(self, kind: Hashable, warden: Warden) -> None:
        with self._lock:
            self._idle.append((kind, warden))
            oldest = self._idle.pop(0) if len(self._idle) > self._most_idle else None
        if oldest:
            oldest[1].close()
