"""Run the `arena` command, and note its own CPU time when play begins and when the run ends."""

import json
import time
from pathlib import Path

from arena.cli import main
from arena.news import News, TaskStarted, listening

_seconds: dict[str, float] = {}


def _note_cpu_time(news: News) -> None:
    if isinstance(news, TaskStarted):
        _seconds["start-up"] = time.process_time()
    elif type(news).__name__ == "RunFinished":  # Importing it would load NumPy before `main`.
        _seconds["playing"] = time.process_time() - _seconds["start-up"]
        Path("coordinator.json").write_text(json.dumps(_seconds))


if __name__ == "__main__":
    with listening(_note_cpu_time):
        main()
