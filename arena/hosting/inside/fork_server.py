"""On Linux, the clean process that supervisors are forked from. It sees no seed and no bot."""

import gc
import json
import os
import resource
import socket
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from arena.game.moves import row_count
from arena.game.rules import Rules
from arena.game.views import view_maker
from arena.hosting.inside import child, supervisor
from arena.hosting.process import WITH_NUMPY, schedule_as_batch


def main() -> None:
    """Serve the socket on standard input. In a sandbox, this process is the one supervisor."""
    options, preload_numpy, sandboxed, user = json.loads(sys.argv[1])
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    schedule_as_batch()
    child.prepare()
    rules = Rules(**options)
    _preload(rules, preload_numpy)
    if sandboxed:
        supervisor.lock_down(user)
        supervisor.serve(control, rules, sandboxed=True)
    _serve(control, rules, preload_numpy)


def _serve(control: socket.socket, rules: Rules, has_numpy: bool) -> NoReturn:
    """Fork a supervisor for each socket that is sent.

    NumPy would slow a plain bot's start, so those that ask for it are passed on to a second server.
    """
    second: socket.socket | None = None
    while (message := socket.recv_fds(control, 16, 1))[1]:
        word, (fd,) = message[:2]
        if word == WITH_NUMPY and not has_numpy:
            second = second or _fork_second(rules, inherited=(control.fileno(), fd))
            socket.send_fds(second, [word], [fd])
        elif os.fork() == 0:
            control.close()
            if second:
                second.close()
            supervisor.serve(socket.socket(fileno=fd), rules, sandboxed=False)
        os.close(fd)
        os.waitpid(-1, os.WNOHANG)
    if second:
        second.close()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _fork_second(rules: Rules, inherited: tuple[int, ...]) -> socket.socket:
    """Fork the server that imports NumPy, and return the socket to it."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        if os.fork() == 0:
            for fd in (ours.detach(), *inherited):
                os.close(fd)
            _preload(rules, preload_numpy=True)
            _serve(theirs, rules, has_numpy=True)
    return ours


def _preload(rules: Rules, preload_numpy: bool) -> None:
    """Import Arena's modules, and NumPy if asked, so that forked processes need not.

    No bot's code is imported here, since that must wait until its process is seeded.
    """
    view_maker(rules, row_count(2))
    with suppress(ImportError):  # A sandbox may have a closed book.
        import_module("arena.strategies.solved")
    import_module("arena.hosting.inside.passing_over")  # Every notebook needs it.
    arena = import_module("arena")
    for name in ("Bot", "Keep", "Move", "Rules", "View"):
        getattr(arena, name)
    if preload_numpy:
        getattr(arena, "BatchBot")  # noqa: B009 (Asking for it imports it.)
        # Use `Views` once, so that no bot's process has to build its tables.
        arena.Views.of(arena.View.of([1], rules=rules)).would_lead(0)
    gc.freeze()  # Or each child's collector would touch, and so copy, every page.
