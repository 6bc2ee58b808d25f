"""The `arena` command with a stopwatch on its main parts. It writes CPU seconds to `parts.json`."""

import json
import os
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from arena.cli import main

_laps: dict[str, list[float]] = defaultdict(list)  # Threads can append without a lock.


def _time(owner: object, name: str, part: str) -> None:
    function = getattr(owner, name)

    def timed(*args: Any, **kwargs: Any) -> Any:
        began = time.thread_time()
        try:
            return function(*args, **kwargs)
        finally:
            _laps[part].append(time.thread_time() - began)

    setattr(owner, name, timed)


def _fit_stopwatches() -> None:
    from arena.analysis.summary import Scorekeeper
    from arena.game.referee import Referee
    from arena.hosting.monitor import Watch
    from arena.tournament import executors

    for method in ("__init__", "positions", "play", "records"):
        _time(Referee, method, "referee")
    _time(executors, "play_batch", "batches")
    _time(Scorekeeper, "add", "replay")
    loaded = Watch.loaded

    def note_loading(watch: Watch, games: int) -> None:
        loaded(watch, games)
        _laps["loading"].append(watch._loading)

    setattr(Watch, "loaded", note_loading)  # noqa: B010


def _parts() -> dict[str, float]:
    """They add up to the whole run."""
    from arena.store.store import Store

    with Store(Path("results/arena.db")) as store:
        thinking = sum(each["seconds"] for each in store.outcome(store.run())["profiles"].values())
    spent = {part: sum(laps) for part, laps in _laps.items()}
    return {
        "playing, in the bots' processes": thinking,
        "starting and loading them": spent["loading"],
        "the wardens": sum(os.times()[2:4]) - thinking - spent["loading"],
        "the referee": spent["referee"],
        "messages and limits": spent["batches"] - spent["referee"],
        "replaying for the standings": spent["replay"],
        "start-up, store and page": time.process_time() - spent["batches"] - spent["replay"],
    }


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # As `main` does, but before NumPy is imported.
    _fit_stopwatches()
    with suppress(SystemExit):
        main()
    Path("parts.json").write_text(json.dumps(_parts()))
