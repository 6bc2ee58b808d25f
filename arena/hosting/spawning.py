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
from arena.hosting.inside.child import MARKER, request_stack
from arena.hosting.meter import Meter, children_of, kill_family
from arena.hosting.process import (
    APART,
    Ending,
    Process,
    StartOrder,
    Stop,
    environment,
    python_command,
)


def spawn(order: StartOrder, rules: Rules, scratch: Path) -> Process:
    """Start a bot under a supervisor of its own. Its marker file goes in `scratch`."""
    marker = scratch / f"marker-{os.urandom(8).hex()}"
    marker.write_bytes(MARKER.pack(NO_GAME))
    python = (*python_command("hosting.inside.child"), json.dumps(asdict(rules)), str(marker))
    supervisor = _start_supervisor(order._replace(command=order.command or python))
    requests, _ = _relay(supervisor.stdin, "wb")
    replies, _ = _relay(supervisor.stdout, "rb")
    log, log_relay = _relay(supervisor.stderr, "rb")

    def end(stop: Stop) -> Ending:
        """Stop the bot as `stop` says, kill all that it started, and return how it ended."""
        seconds = Meter(supervisor.pid).seconds()
        wants_stack = stop == "abort" and not order.command
        if wants_stack:
            for pid in children_of(supervisor.pid):
                with suppress(OSError):
                    request_stack(pid, str(marker))
        with suppress(subprocess.TimeoutExpired):
            supervisor.wait(2 if stop == "wait" or wants_stack else 0)
        status = supervisor.poll()
        if status is None:
            kill_family(supervisor.pid)
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(supervisor.pid, signal.SIGKILL)
            if status and 128 < status < 160:  # The supervisor reports a signal as a shell does.
                status = 128 - status
        supervisor.wait()
        log_relay.join(0.2)  # The last that the bot printed may still be on its way.
        return Ending(status, seconds)

    def read_marker() -> bytes:
        with marker.open("rb") as file:
            return file.read(65_536)

    def close() -> None:
        with suppress(OSError):  # Windows may hold it a moment longer.
            marker.unlink()

    return Process(requests, replies, log, supervisor.pid, read_marker, end, close)


def _start_supervisor(order: StartOrder) -> subprocess.Popen[bytes]:
    """Start a new interpreter that runs and supervises one bot, with pipes for its streams."""
    command = python_command("hosting.inside.spawned_supervisor")
    env = environment()
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        # A virtual environment's python.exe runs the real one as its child, whose time and memory
        # would count as the bot's. `multiprocessing` goes round it in the same way.
        command[0] = vars(sys)["_base_executable"]
        env["__PYVENV_LAUNCHER__"] = sys.executable
    return subprocess.Popen(
        [*command, json.dumps([os.getpid(), *order])],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        **APART,
    )


def _relay(pipe: Any, mode: Literal["rb", "wb"]) -> tuple[Any, threading.Thread]:
    """Return a socket's stream that stands in for a pipe, and the thread that copies between them.

    Windows can wait only on sockets.
    """
    ours, theirs = socket.socketpair()

    def copy(read: Callable[[int], bytes], write: Callable[[bytes], int]) -> None:
        with suppress(OSError), pipe, theirs:
            while data := read(65_536):
                while data:
                    data = data[write(data) :]

    ends = (theirs.recv, pipe.write) if mode == "wb" else (pipe.read, theirs.send)
    thread = threading.Thread(target=copy, args=ends, daemon=True)
    thread.start()
    with ours:  # It stays open until the stream is closed.
        ours.setblocking(False)
        return ours.makefile(mode, buffering=0), thread
