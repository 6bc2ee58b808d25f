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
from pathlib import Path
from typing import Any, Literal

from arena.hosting.meter import Meter, kill_family
from arena.hosting.process import Ending, Farewell, Process, environment, python_command


def spawn(order: dict[str, Any], marker: Path) -> Process:
    command = order["command"] or [*python_command("child"), str(marker)]
    order = order | {"command": command, "referee": os.getpid()}
    apart: dict[str, Any] = {"start_new_session": True}  # Out of reach of Ctrl-C.
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    minder = subprocess.Popen(
        [*python_command("spawned_supervisor"), json.dumps(order)],
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        **apart,
    )

    def end(farewell: Farewell) -> Ending:
        seconds = Meter(minder.pid).seconds()
        with suppress(subprocess.TimeoutExpired):
            minder.wait(2 if farewell == "wait" else 0)
        status = minder.poll()
        if status is None:
            kill_family(minder.pid)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(minder.pid, signal.SIGKILL)
            status = 128 - status if status and 128 < status < 160 else status
        minder.wait()
        return Ending(status, seconds)

    streams = _relay(minder.stdin, "wb"), _relay(minder.stdout, "rb"), _relay(minder.stderr, "rb")
    return Process(*streams, minder.pid, end)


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
