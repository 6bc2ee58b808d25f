"""Starting bots without `fork`, as on macOS and Windows: a new interpreter for every batch."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from arena.game.rules import Rules
from arena.hosting.inside.answering import NO_GAME
from arena.hosting.inside.child import MARKER
from arena.hosting.meter import Meter, kill_family
from arena.hosting.process import Ending, Process, StartOrder, Stop, environment, python_command


def spawn(order: StartOrder, rules: Rules, scratch: Path) -> Process:
    """Start a bot under a supervisor of its own. Its marker file goes in `scratch`."""
    marker = scratch / f"marker-{os.urandom(8).hex()}"
    marker.write_bytes(MARKER.pack(NO_GAME))
    python = (*python_command("hosting.inside.child"), json.dumps(asdict(rules)), str(marker))
    order = order._replace(command=order.command or python)
    apart: dict[str, Any] = {"start_new_session": True}  # Out of reach of Ctrl-C.
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    supervisor = subprocess.Popen(
        [*python_command("hosting.inside.spawned_supervisor"), json.dumps([os.getpid(), *order])],
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        **apart,
    )

    def end(stop: Stop) -> Ending:
        seconds = Meter(supervisor.pid).seconds()
        with suppress(subprocess.TimeoutExpired):
            supervisor.wait(2 if stop == "wait" else 0)
        status = supervisor.poll()
        if status is None:
            kill_family(supervisor.pid)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(supervisor.pid, signal.SIGKILL)
            status = 128 - status if status and 128 < status < 160 else status
        supervisor.wait()
        return Ending(status, seconds)

    def read_marker() -> bytes:
        with marker.open("rb") as file:
            return file.read(8192)

    def close() -> None:
        with suppress(OSError):  # Windows may hold it a moment longer.
            marker.unlink()

    streams = (
        _relay(supervisor.stdin, "wb"),
        _relay(supervisor.stdout, "rb"),
        _relay(supervisor.stderr, "rb"),
    )
    return Process(*streams, supervisor.pid, read_marker, end, close)


def _relay(pipe: Any, mode: Literal["rb", "wb"]) -> Any:
    """A pipe as a socket, which is all that Windows can wait on."""
    ours, theirs = socket.socketpair()

    def copy(read: Callable[[int], bytes], write: Callable[[bytes], int]) -> None:
        with suppress(OSError), pipe, theirs:
            while data := read(65_536):
                while data:
                    data = data[write(data) :]

    ends = (theirs.recv, pipe.write) if mode == "wb" else (pipe.read, theirs.send)
    threading.Thread(target=copy, args=ends, daemon=True).start()
    with ours:  # It stays open until the stream is closed.
        ours.setblocking(False)
        return ours.makefile(mode, buffering=0)
