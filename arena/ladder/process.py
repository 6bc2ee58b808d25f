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
from arena.config.spec import Settings
from arena.errors import ArenaError, InputError, Interrupted
from arena.events import note
from arena.hosting.process import environment, python_command
from arena.hosting.snapshot import temporary_snapshot
from arena.ladder.scheduler import Scheduler
from arena.ladder.watching import Served, WatchedFile
from arena.store.owner import is_alive, this_process
from arena.text import slug

_PAUSE_SECONDS = 10


@contextmanager
def running_ladder(settings: Settings) -> Iterator[None]:
    """Within the block, the process is started again whenever it dies."""
    order = [this_process(), settings.path and str(settings.path), str(settings.store_path)]
    command = [*python_command("ladder.process"), json.dumps([*order, settings.workers])]
    stop = threading.Event()

    def keep_alive() -> None:
        while not stop.is_set():
            with subprocess.Popen(
                command, env=environment(), stdin=subprocess.DEVNULL, start_new_session=True
            ) as process:
                while process.poll() is None and not stop.wait(0.5):
                    pass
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
    site, path, store, workers = json.loads(sys.argv[1])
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
        watched = WatchedFile(Served(path and Path(path), Path(store), workers))
    except InputError as error:
        note(f"Warning: the ladder cannot start. {error}")
        pause(_PAUSE_SECONDS)
        return
    lock = FileLock(f"{store}.{slug(watched.file.settings.stem)}.lock")
    with suppress(Timeout):
        lock.acquire(timeout=3)
    if not lock.is_locked:
        note("Another `arena serve` is playing this ladder. This one takes over when that stops.")
    while goes_on() and not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(timeout=1)
    if not goes_on():
        return
    with temporary_snapshot() as snapshot, closing(Scheduler(watched, snapshot)) as scheduler:
        while goes_on():
            try:
                scheduler.step()
            except (ArenaError, OSError) as error:
                note(f"Warning: the ladder tries again shortly. {error}")
                pause(1 if isinstance(error, Interrupted) else _PAUSE_SECONDS)
