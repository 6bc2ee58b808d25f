"""On Linux, the clean template that bots' processes are forked from, one at a time.

It never sees a seed or a bot's code. It outlives each bot in order to end whatever the bot left
behind, and it does so too when the referee dies, which it learns from its socket closing.
"""

import ctypes
import gc
import json
import os
import resource
import select
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from arena.game.rules import Rules
from arena.game.views import keeps_by_number
from arena.hosting.heap import reuse_freed_memory
from arena.hosting.inside import child

MAX_PROCESSES = 64
MAX_FILE_BYTES = 64 * 2**20
SCRATCH = ("/tmp", "/dev/shm")

_PDEATHSIG, _DUMPABLE, _CAPBSET_DROP, _SUBREAPER = 1, 4, 24, 36
_CAPABILITY_VERSION = 0x20080522
_libc = ctypes.CDLL(None)
_prctl = _libc.prctl


def main() -> None:
    setup = json.loads(sys.argv[1])
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _prepare(Rules(**setup["rules"]), setup["preload_numpy"], setup["built_in"])
    _prctl(_SUBREAPER, 1, 0, 0, 0)  # Orphans become our children, however they hide.
    clean = None
    if setup["sandbox"]:
        _lock_down(setup["user"])
        clean = _traces()
    gc.freeze()  # Or each child's collector would touch, and so copy, every page.
    with suppress(ConnectionError):
        control.sendall(b"{}\n")
        while (message := socket.recv_fds(control, 65_536, 4))[0]:
            if (pid := os.fork()) == 0:
                control.close()
                _become_bot(json.loads(message[0]), message[1], setup["sandbox"])
            for fd in message[1]:
                os.close(fd)
            ending = _watch(pid, control, setup["sandbox"])
            ending["dirty"] = clean is not None and _traces() != clean
            control.sendall(json.dumps(ending).encode() + b"\n")
    os._exit(0)


def _prepare(rules: Rules, preload_numpy: bool, built_in: bool) -> None:
    """Do once what every bot's process would do."""
    reuse_freed_memory()
    keeps_by_number(rules)
    import_module("arena.strategies")
    if preload_numpy:
        import_module("arena.game.batch").sheet_of(rules)
    if preload_numpy and built_in:
        import_module("arena.solver.cache")
        with suppress(ValueError):  # Too large to solve.
            import_module("arena.solver.layout").lay_out(rules)
        import_module("arena.strategies").MaxScore.load(rules)


def _lock_down(user: int | None) -> None:
    if user is not None:  # Root is exempt from the limit on processes, even with no capabilities.
        for capability in range(64):
            _prctl(_CAPBSET_DROP, capability, 0, 0, 0)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        # That cleared every set of capabilities but the inheritable one.
        _libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    _prctl(_DUMPABLE, 0, 0, 0, 0)  # A bot cannot trace us or write to our memory.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Process 1 gets only the signals it handles.
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_PROCESSES, MAX_PROCESSES))
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))


def _become_bot(order: dict[str, Any], fds: list[int], sandbox: bool) -> NoReturn:
    try:
        os.setpgid(0, 0)
        _prctl(_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if sandbox:
            _prctl(_DUMPABLE, 1, 0, 0, 0)
        for place, fd in enumerate(fds[:3]):
            os.dup2(fd, place)
            os.close(fd)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (order["memory"], order["memory"]))
        if order["cwd"]:
            os.chdir(order["cwd"])
        if order["command"]:
            os.close(fds[3])
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.execvp(order["command"][0], order["command"])
        child.serve(fds[3])
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _watch(pid: int, control: socket.socket, sandbox: bool) -> dict[str, Any]:
    """Wait until the bot dies or the referee is done with it, then end all that it started."""
    while not select.select([control], [], [], 0.1)[0]:
        if _has_died(pid):
            ending = _sweep(pid, sandbox)
            control.recv(1)
            return ending
    word = b""
    with suppress(ConnectionError):
        word = control.recv(1)
    if word == b"a":  # Python answers SIGABRT by writing down where it was.
        os.kill(pid, signal.SIGABRT)
    deadline = time.monotonic() + (0.3 if word in (b"a", b"w") else 0)
    while time.monotonic() < deadline and not _has_died(pid):
        time.sleep(0.001)
    return _sweep(pid, sandbox)


def _has_died(pid: int) -> bool:
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def _sweep(pid: int, sandbox: bool) -> dict[str, Any]:
    status, seconds = None, 0.0
    died = _has_died(pid)
    # In the sandbox this is process 1, and -1 is every other process of that sandbox alone.
    doomed = [-1 if sandbox and os.getpid() == 1 else -pid, pid]
    with suppress(ChildProcessError):
        while True:
            for victim in doomed + _children():
                with suppress(OSError):
                    os.kill(victim, signal.SIGKILL)
            ended, how, usage = os.wait4(-1, 0)
            seconds += usage.ru_utime + usage.ru_stime
            if ended == pid:
                status, doomed = os.waitstatus_to_exitcode(how) if died else None, []
    return {"status": status, "seconds": seconds}


def _children() -> list[int]:
    try:
        listing = Path(f"/proc/self/task/{os.getpid()}/children").read_text()
    except OSError:  # A kernel built without that file.
        import psutil

        return [process.pid for process in psutil.Process().children()]
    return [int(pid) for pid in listing.split()]


def _traces() -> list[object]:
    """Changes if a bot leaves something in the sandbox for the next batch to find."""
    try:
        folders = [path for top in SCRATCH for path in _scratch_folders(Path(top))]
        shared = [path.read_text() for path in sorted(Path("/proc/sysvipc").glob("*"))]
        return [*shared, *((path, path.stat().st_ctime_ns) for path in folders)]
    except (OSError, RecursionError):
        return []


def _scratch_folders(folder: Path) -> list[Path]:
    """A folder and those within it, but for read-only mounts such as a Python under /tmp."""
    inner = (path for path in sorted(folder.iterdir()) if not path.is_symlink())
    own = (path for path in inner if path.is_dir() and not path.is_mount())
    return [folder, *(each for path in own for each in _scratch_folders(path))]
