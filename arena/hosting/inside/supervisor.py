"""On Linux, the parent of one bot's process at a time.

It outlives each bot in order to end whatever the bot left behind, and it does so too when the
referee dies, which it learns from its socket closing.
"""

import marshal
import os
import resource
import select
import signal
import socket
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from arena.game.rules import Rules
from arena.hosting.inside import child, linux
from arena.hosting.process import CANNOT_RUN

MAX_PROCESSES = 64
MAX_FILE_BYTES = 64 * 2**20
SCRATCH = ("/tmp", "/dev/shm")


def serve(control: socket.socket, rules: Rules, sandboxed: bool) -> NoReturn:
    """Fork a bot for each order that comes on `control`, one at a time, until that closes.

    When the referee says to stop a bot, the answer is its exit status, its CPU time, and whether
    this supervisor is fit for another bot.
    """
    try:
        control.set_inheritable(False)
        linux.prctl(linux.SUBREAPER, 1)  # Orphans become our children, however they hide.
        untouched = _scratch_state() if sandboxed else None
        control.send(b"%d" % os.getpid())
        waiting = select.poll()
        waiting.register(control, select.POLLIN)
        while (message := socket.recv_fds(control, 65_536, 4))[0]:
            order, fds = message[:2]
            pid = os.fork()
            if pid == 0:
                os.close(control.fileno())
                _become_bot(order, fds, rules, sandboxed)
            for fd in fds:
                os.close(fd)
            while not waiting.poll(100) and not _has_died(pid):
                pass
            stop = b"" if _has_died(pid) else _hear_stop(pid, control)
            status, seconds = _end_all(pid, sandboxed)
            if not stop:
                control.recv(8)
            is_clean = not sandboxed or _scratch_state() == untouched
            control.send(marshal.dumps((status, seconds, is_clean)))
    except ConnectionError:
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def lock_down(user: int | None) -> None:
    """Protect a sandbox's first process from its bots, and limit their processes and file sizes.

    `user` is the one to become, if we are root.
    """
    if user is not None:  # Root is exempt from the limit on processes, even with no capabilities.
        linux.become_user(user)
    linux.prctl(linux.DUMPABLE, 0)  # A bot cannot trace us or write to our memory.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Process 1 gets only the signals it handles.
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_PROCESSES, MAX_PROCESSES))
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))


def _become_bot(order: bytes, fds: list[int], rules: Rules, sandboxed: bool) -> NoReturn:
    """Run the bot in this process. `fds` are its three standard streams and its marker file."""
    try:
        cwd, command, memory_bytes, shares_files = marshal.loads(order)
        os.setpgid(0, 0)
        for place in range(3):
            os.dup2(fds[place], place)
            os.close(fds[place])
        if sandboxed:
            linux.prctl(linux.DUMPABLE, 1)
        elif shares_files:
            linux.obey_file_modes()
        # The bot gets signal 9, SIGKILL, if its supervisor dies.
        linux.prctl(linux.PDEATHSIG, 9)
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
        if cwd:
            os.chdir(cwd)
        if command:
            os.close(fds[3])
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            _execute(command)
        child.serve(rules, fds[3])
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _execute(command: tuple[str, ...]) -> NoReturn:
    """Replace this process with a program, or else print why that failed and exit with 127."""
    try:
        os.execvp(command[0], command)
    except OSError as error:
        os.write(2, os.fsencode(f"{command[0]}: {error.strerror}\n"))
    os._exit(CANNOT_RUN[-1])


def _hear_stop(pid: int, control: socket.socket) -> bytes:
    """Read and return the referee's word for how to stop the bot: `kill`, `wait` or `abort`.

    After `wait` or `abort`, the bot gets a moment to die by itself.
    """
    stop = b""
    with suppress(ConnectionError):
        stop = control.recv(8)
    if stop == b"abort":  # Python answers SIGABRT by writing down where it was.
        os.kill(pid, signal.SIGABRT)
    if stop in (b"abort", b"wait"):
        deadline = time.monotonic() + 0.3
        while time.monotonic() < deadline and not _has_died(pid):
            time.sleep(0.001)
    return stop


def _has_died(pid: int) -> bool:
    """Whether a child process has ended. Its exit status is left to be collected later."""
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def _end_all(pid: int, sandboxed: bool) -> tuple[int | None, float]:
    """End the bot and all that it started, and return its exit status and their CPU time.

    The status is None unless the bot died by itself.
    """
    died = _has_died(pid)
    status = None
    seconds = 0.0
    # In the sandbox this is process 1, and -1 is every other process of that sandbox alone.
    targets = [-1 if sandboxed and os.getpid() == 1 else -pid, pid]
    with suppress(ChildProcessError):
        while True:
            for target in targets:
                with suppress(OSError):
                    os.kill(target, signal.SIGKILL)
            ended, how, usage = os.wait4(pid if pid in targets else -1, 0)
            seconds += usage.ru_utime + usage.ru_stime
            if ended == pid and died:
                status = os.waitstatus_to_exitcode(how)
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)  # Raises if none is left.
            targets = _children()
    return status, seconds


def _children() -> list[int]:
    """Return the ids of this process's children, which include the orphans that a bot left."""
    try:
        listing = Path(f"/proc/self/task/{os.getpid()}/children").read_text()
    except OSError:  # A kernel built without that file.
        import psutil

        return [process.pid for process in psutil.Process().children()]
    return [int(pid) for pid in listing.split()]


def _scratch_state() -> list[object]:
    """Return a value that changes if a bot leaves something in the sandbox for the next batch."""
    try:
        folders = []
        for top in SCRATCH:
            folders += _scratch_folders(Path(top))
        shared = [path.read_text() for path in sorted(Path("/proc/sysvipc").glob("*"))]
        return [*shared, *((path, path.stat().st_ctime_ns) for path in folders)]
    except (OSError, RecursionError):
        return []


def _scratch_folders(folder: Path) -> list[Path]:
    """List a folder and those within it, except read-only mounts such as a Python under /tmp."""
    folders = [folder]
    for path in sorted(folder.iterdir()):
        if not path.is_symlink() and path.is_dir() and not path.is_mount():
            folders += _scratch_folders(path)
    return folders
