"""On Linux, the clean process that supervisors are forked from. It sees no seed and no bot."""

import gc
import json
import os
import resource
import socket
import sys
from contextlib import suppress
from importlib import import_module

from arena.game.moves import row_count
from arena.game.rules import Rules
from arena.game.views import view_maker
from arena.hosting.inside import child, supervisor
from arena.hosting.process import schedule_as_batch


def main() -> None:
    """In a sandbox, this process is the one supervisor."""
    options, preload_numpy, sandboxed, user = json.loads(sys.argv[1])
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    schedule_as_batch()
    child.prepare()
    rules = Rules(**options)
    _preload(rules, preload_numpy)
    gc.freeze()  # Or each child's collector would touch, and so copy, every page.
    if sandboxed:
        supervisor.lock_down(user)
        supervisor.serve(control, rules, sandboxed=True)
    while fds := socket.recv_fds(control, 16, 1)[1]:
        if os.fork() == 0:
            control.close()
            supervisor.serve(socket.socket(fileno=fds[0]), rules, sandboxed=False)
        os.close(fds[0])
        os.waitpid(-1, os.WNOHANG)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _preload(rules: Rules, preload_numpy: bool) -> None:
    """Only Arena and libraries: a bot's own code must run after its process is seeded."""
    view_maker(rules, row_count(2))
    import_module("arena.strategies")
    arena = import_module("arena")
    for name in ("Bot", "Keep", "Move", "Rules", "View", *["BatchBot"] * preload_numpy):
        getattr(arena, name)
    if preload_numpy:
        # Use `Views` once, so that no bot's process has to build its tables.
        arena.Views.of(arena.View.of([1], rules=rules)).would_lead(0)
