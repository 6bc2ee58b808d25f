"""Starting bots on Linux: the referee's end of `inside.fork_server` and `inside.supervisor`.

A fork server that has seen no bot and no seed forks a supervisor for each bot that plays at the
same time. For bots that are likely to use NumPy, it first forks a second server that imports it.
The supervisor forks the bot's process, and afterwards, or if the worker dies, ends all that the bot
started. In the sandbox the supervisor is process 1.
"""

import marshal
import mmap
import os
import select
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import IO

from arena.errors import ArenaError
from arena.hosting.inside.answering import NO_GAME
from arena.hosting.inside.child import MARKER, REQUEST_AT
from arena.hosting.meter import children_of, kill_family
from arena.hosting.process import WITH_NUMPY, Ending, Process, StartOrder, Stop

_IDLE_SUPERVISORS = 16
_MARKER_FILE_BYTES = 2**20


class Service:
    """A new interpreter, with a socket to us as its standard input. It ends when that closes."""

    def __init__(self, command: list[str], env: dict[str, str]) -> None:
        self.control, theirs = _socket_pair()
        self._stderr: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            # In a session of its own it gets no Ctrl-C, which would look like a bot's crash.
            self.process = subprocess.Popen(
                command,
                env=env,
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._stderr,
                start_new_session=True,
            )

    def failure(self) -> ArenaError:
        self._stderr.seek(0)
        said = self._stderr.read().decode(errors="replace").strip()[-1000:]
        return ArenaError(f"A process for the bots could not be started: {said}")

    def close(self) -> None:
        """A forked worker closes only its own copy of the socket.

        The process is not that worker's child, so `wait` returns at once.
        """
        self.control.close()
        self._stderr.close()
        try:
            self.process.wait(2)
        except subprocess.TimeoutExpired:
            kill_family(self.process.pid)
            self.process.wait()


class Supervisor:
    """It forks one bot at a time, and ends all that the bot started."""

    def __init__(self, control: socket.socket, pid: int, sandbox: Service | None = None) -> None:
        self._control, self.pid, self._sandbox = control, pid, sandbox
        control.settimeout(20)

    @classmethod
    def forked_by(cls, server: Service, preload_numpy: bool) -> "Supervisor":
        control, theirs = _socket_pair()
        with theirs, suppress(OSError):
            socket.send_fds(
                server.control, [WITH_NUMPY if preload_numpy else b"plain"], [theirs.fileno()]
            )
        return cls(control, _read_pid(control, server))

    @classmethod
    def in_sandbox(cls, sandbox: Service) -> "Supervisor":
        try:
            _read_pid(sandbox.control, sandbox)
        except BaseException:
            sandbox.close()
            raise
        return cls(sandbox.control, children_of(sandbox.process.pid)[0], sandbox)

    @property
    def is_alive(self) -> bool:
        """An idle supervisor says nothing, so anything to read is the end of its socket."""
        waiting = select.poll()
        waiting.register(self._control, select.POLLIN)
        return not waiting.poll(0)

    def fork(self, order: StartOrder, fds: list[int]) -> None:
        with suppress(OSError):  # If it has just died, the bot's pipes will say so.
            socket.send_fds(self._control, [marshal.dumps(tuple(order))], fds)

    def end(self, stop: Stop) -> tuple[Ending, bool]:
        """How the bot ended, and whether this supervisor can serve another."""
        try:
            self._control.send(stop.encode())
            status, seconds, is_clean = marshal.loads(self._control.recv(4096))
        except TimeoutError:
            kill_family(self.pid)
        except (OSError, EOFError):
            pass
        else:
            return Ending(status, seconds), is_clean
        return Ending(supervisor_lost=True), False

    def close(self) -> None:
        (self._sandbox or self._control).close()


class Supervisors:
    """Idle supervisors by kind. The one that has been idle longest is the first to go."""

    def __init__(self) -> None:
        self._idle: list[tuple[Hashable, Supervisor]] = []
        self._lock = threading.Lock()

    def start(self, kind: Hashable, new: Callable[[], Supervisor], order: StartOrder) -> Process:
        """Fork a bot from an idle supervisor of this kind, or from a new one."""
        import fcntl

        from arena.hosting.inside import linux

        supervisor = self._take(kind) or new()
        (stdin, requests), (replies, stdout), (log, stderr) = os.pipe(), os.pipe(), os.pipe()
        # If the bot could shorten the file, writing to its map would kill this process.
        marker = linux.fixed_size_file(_MARKER_FILE_BYTES)
        os.write(marker, MARKER.pack(NO_GAME))
        mapped = mmap.mmap(marker, 0)
        supervisor.fork(order, [stdin, stdout, stderr, marker])
        for fd in (stdin, stdout, stderr, marker):
            os.close(fd)
        for fd in (requests, replies, log):
            os.set_blocking(fd, False)
        with suppress(OSError):  # A program's requests are long, and all go by the pipe.
            fcntl.fcntl(requests, fcntl.F_SETPIPE_SZ, 2**18)

        def end(stop: Stop) -> Ending:
            ending, reusable = supervisor.end(stop)
            if reusable:
                self._keep(kind, supervisor)
            else:
                supervisor.close()
            return ending

        streams = os.fdopen(requests, "wb", 0), os.fdopen(replies, "rb", 0), os.fdopen(log, "rb", 0)
        return Process(
            *streams,
            supervisor=supervisor.pid,
            read_marker=lambda: mapped[:REQUEST_AT],
            end=end,
            close=mapped.close,
            mapped=mapped,
        )

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    def _take(self, kind: Hashable) -> Supervisor | None:
        with self._lock:
            for pair in reversed(self._idle):
                if pair[0] == kind and pair[1].is_alive:
                    self._idle.remove(pair)
                    return pair[1]
        return None

    def _keep(self, kind: Hashable, supervisor: Supervisor) -> None:
        with self._lock:
            self._idle.append((kind, supervisor))
            oldest = self._idle.pop(0) if len(self._idle) > _IDLE_SUPERVISORS else None
        if oldest:
            oldest[1].close()


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """It keeps messages apart, so several workers can write to one fork server."""
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


def _read_pid(control: socket.socket, service: Service) -> int:
    """A supervisor's first message is its process id."""
    control.settimeout(300)
    try:
        return int(control.recv(32))
    except (OSError, ValueError):
        control.close()
        raise service.failure() from None
