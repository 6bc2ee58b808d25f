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
    """Runs a new interpreter, whose standard input is a socket to us. It ends when that closes."""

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
        """Return the error to raise when the interpreter has not started, with what it printed."""
        self._stderr.seek(0)
        said = self._stderr.read().decode(errors="replace").strip()[-1000:]
        return ArenaError(f"A process for the bots could not be started: {said}")

    def close(self) -> None:
        """Close the socket, and wait for the interpreter to end.

        A forked worker closes only its own copy of the socket. The process is not that worker's
        child, so `wait` returns at once.
        """
        self.control.close()
        self._stderr.close()
        try:
            self.process.wait(2)
        except subprocess.TimeoutExpired:
            kill_family(self.process.pid)
            self.process.wait()


class Supervisor:
    """Talks to a supervisor, which forks one bot at a time and ends all that the bot started."""

    def __init__(self, control: socket.socket, pid: int, sandbox: Service | None = None) -> None:
        self._control = control
        self.pid = pid
        self._sandbox = sandbox
        control.settimeout(20)

    @classmethod
    def forked_by(cls, server: Service, preload_numpy: bool) -> "Supervisor":
        """Have a fork server fork a new supervisor, and return our end of it."""
        control, theirs = _socket_pair()
        word = WITH_NUMPY if preload_numpy else b"plain"
        with theirs, suppress(OSError):
            socket.send_fds(server.control, [word], [theirs.fileno()])
        return cls(control, _read_pid(control, server))

    @classmethod
    def in_sandbox(cls, sandbox: Service) -> "Supervisor":
        """Wait for the supervisor of a new sandbox to start, and return our end of it."""
        try:
            _read_pid(sandbox.control, sandbox)
        except BaseException:
            sandbox.close()
            raise
        return cls(sandbox.control, children_of(sandbox.process.pid)[0], sandbox)

    @property
    def is_alive(self) -> bool:
        """Whether this idle supervisor is still running.

        An idle one sends nothing, so anything to read means that its socket has closed.
        """
        waiting = select.poll()
        waiting.register(self._control, select.POLLIN)
        return not waiting.poll(0)

    def fork(self, order: StartOrder, fds: list[int]) -> None:
        """Have the supervisor fork a bot. `fds` are its standard streams and its marker file."""
        with suppress(OSError):  # If it has just died, the bot's pipes will say so.
            socket.send_fds(self._control, [marshal.dumps(tuple(order))], fds)

    def end(self, stop: Stop) -> tuple[Ending, bool]:
        """End the bot. Return how it ended, and whether this supervisor can serve another."""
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
    """Keeps idle supervisors by kind. The one that has been idle longest is the first to go."""

    def __init__(self) -> None:
        self._idle: list[tuple[Hashable, Supervisor]] = []
        self._lock = threading.Lock()

    def start(self, kind: Hashable, new: Callable[[], Supervisor], order: StartOrder) -> Process:
        """Fork a bot from an idle supervisor of this kind, or from a new one."""
        import fcntl

        from arena.hosting.inside import linux

        supervisor = self._take(kind) or new()
        stdin, requests = os.pipe()
        replies, stdout = os.pipe()
        log, stderr = os.pipe()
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

        return Process(
            requests=os.fdopen(requests, "wb", buffering=0),
            replies=os.fdopen(replies, "rb", buffering=0),
            log=os.fdopen(log, "rb", buffering=0),
            supervisor=supervisor.pid,
            read_marker=lambda: mapped[:REQUEST_AT],
            end=end,
            close=mapped.close,
            mapped=mapped,
        )

    def close(self) -> None:
        while self._idle:
            _, supervisor = self._idle.pop()
            supervisor.close()

    def _take(self, kind: Hashable) -> Supervisor | None:
        """Remove and return the newest idle supervisor of this kind that is alive, if any."""
        with self._lock:
            for idle_kind, supervisor in reversed(self._idle):
                if idle_kind == kind and supervisor.is_alive:
                    self._idle.remove((idle_kind, supervisor))
                    return supervisor
        return None

    def _keep(self, kind: Hashable, supervisor: Supervisor) -> None:
        """Keep a supervisor for a later bot. If too many are then idle, close the oldest."""
        with self._lock:
            self._idle.append((kind, supervisor))
            if len(self._idle) <= _IDLE_SUPERVISORS:
                return
            _, oldest = self._idle.pop(0)
        oldest.close()


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """Return sockets that keep messages apart, so that several workers can share a fork server."""
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


def _read_pid(control: socket.socket, service: Service) -> int:
    """Read a supervisor's first message, which is its process id."""
    control.settimeout(300)
    try:
        return int(control.recv(32))
    except (OSError, ValueError):
        control.close()
        raise service.failure() from None
