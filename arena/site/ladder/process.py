"""The ladder's own process, so that nothing it does can slow the site or take it down."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from arena.arguments import in_a_command
from arena.errors import ArenaError, InputError, Interrupted
from arena.hosting.process import environment, python_command
from arena.hosting.snapshot import temporary_snapshot
from arena.news import note
from arena.site.ladder.keeper import Keeper
from arena.site.ladder.watching import Served, WatchedFile
from arena.store.owner import is_alive, this_process
from arena.text import slug

_PAUSE_SECONDS = 10


@contextmanager
def running_ladder(watched: WatchedFile) -> Iterator[None]:
    """Run the ladder's process during the block, and start it again whenever it dies."""
    stop = threading.Event()

    def keep_alive() -> None:
        while not stop.is_set():
            _run_process(watched, stop)
            stop.wait(2)

    thread = threading.Thread(target=keep_alive, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _run_process(watched: WatchedFile, stop: threading.Event) -> None:
    """Run the ladder's process until it dies or `stop` is set."""
    argument = json.dumps([this_process(), vars(watched.served)], default=str)
    command = [*python_command("site.ladder.process"), argument]
    with subprocess.Popen(
        command, env=environment(), stdin=subprocess.DEVNULL, start_new_session=True
    ) as process:
        while process.poll() is None and not stop.wait(0.5):
            watched.latest()  # This keeps `watched.served` up to date for the next process.
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        process.kill()


@in_a_command()
def main() -> None:
    """Keep the ladder going for as long as the site's process lives.

    If two sites serve the same ladder, only one of them plays it at a time.
    """
    site_process, served = json.loads(sys.argv[1])
    for key in ("path", "store"):
        if served[key]:
            served[key] = Path(served[key])
    # The handler raises nothing, since Python drops an exception that comes during a fork.
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))

    def should_go_on() -> bool:
        return not signals and is_alive(site_process)

    def pause(seconds: float) -> None:
        end = time.monotonic() + seconds
        while should_go_on() and time.monotonic() < end:
            time.sleep(0.1)

    if hasattr(os, "nice"):
        os.nice(10)  # Pages come first.
    try:
        watched = WatchedFile(Served(**served))
    except InputError as error:
        note(f"Warning: the ladder cannot start. {error}")
        pause(_PAUSE_SECONDS)
        return
    lock = FileLock(f"{watched.served.store}.{slug(watched.season)}.lock")
    _wait_for_lock(lock, should_go_on)
    if not should_go_on():
        return
    with temporary_snapshot() as snapshot, closing(Keeper(watched, snapshot)) as keeper:
        while should_go_on():
            try:
                keeper.step()
            except (ArenaError, OSError) as error:
                note(f"Warning: the ladder tries again shortly. {error}")
                pause(1 if isinstance(error, Interrupted) else _PAUSE_SECONDS)


def _wait_for_lock(lock: BaseFileLock, should_go_on: Callable[[], bool]) -> None:
    """Wait until this process has the ladder's lock, or until it should end."""
    with suppress(Timeout):
        lock.acquire(timeout=3)
    if not lock.is_locked:
        note("Another `arena serve` is playing this ladder. This one takes over when that stops.")
    while should_go_on() and not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=1)
