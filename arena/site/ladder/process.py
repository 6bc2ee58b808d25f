"""The ladder's own process, so that nothing it does can slow the site or take it down."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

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
    """Within the block, the process is started again whenever it dies."""
    stop = threading.Event()

    def keep_alive() -> None:
        while not stop.is_set():
            order = json.dumps([this_process(), vars(watched.served)], default=str)
            command = [*python_command("site.ladder.process"), order]
            with subprocess.Popen(
                command, env=environment(), stdin=subprocess.DEVNULL, start_new_session=True
            ) as process:
                while process.poll() is None and not stop.wait(0.5):
                    watched.latest()  # So that it knows what the next process must keep.
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(5)
                process.kill()
            stop.wait(2)

    thread = threading.Thread(target=keep_alive, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@in_a_command()
def main() -> None:
    """Runs for as long as the site's process lives. Of two sites, only one plays at a time."""
    site, served = json.loads(sys.argv[1])
    served |= {key: served[key] and Path(served[key]) for key in ("path", "store")}
    # The handler raises nothing, since Python drops an exception that comes during a fork.
    signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: signals.append(number))

    def goes_on() -> bool:
        return not signals and is_alive(site)

    def pause(seconds: float) -> None:
        end = time.monotonic() + seconds
        while goes_on() and time.monotonic() < end:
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
    with suppress(Timeout):
        lock.acquire(timeout=3)
    if not lock.is_locked:
        note("Another `arena serve` is playing this ladder. This one takes over when that stops.")
    while goes_on() and not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=1)
    if not goes_on():
        return
    with temporary_snapshot() as snapshot, closing(Keeper(watched, snapshot)) as keeper:
        while goes_on():
            try:
                keeper.step()
            except (ArenaError, OSError) as error:
                note(f"Warning: the ladder tries again shortly. {error}")
                pause(1 if isinstance(error, Interrupted) else _PAUSE_SECONDS)
