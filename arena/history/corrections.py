"""Correcting an edition, so that only what was corrected changes."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.arguments import argument
from arena.config.file import FORMAT_KEYS, TournamentFile
from arena.config.parsing import Value
from arena.errors import InputError
from arena.files import shown
from arena.history.history import History
from arena.news import note
from arena.store.models import Run
from arena.text import fold

EVERYTHING = "all"
"""As `--update`, it takes the whole file and all the code as they are today."""


def refuse_empty_store(store: Path) -> None:
    """A season must not begin anew because the copy of its store has failed."""
    if os.path.isfile(store) and not store.stat().st_size:  # noqa: PTH113
        raise InputError(
            f"{shown(store)} is an empty file, as a failed copy or download leaves one. Put the "
            "season's store back. To begin a new season, delete the empty file."
        )


def edition_to_correct(history: History, edition: str | None, update: Sequence[str]) -> Run | None:
    """The edition's latest run, if the edition is to be played as it was."""
    if update and edition is None:
        raise InputError(
            f"{argument('update')} needs {argument('edition')}. "
            "Any other run has today's code already."
        )
    if update:
        run: Run | None = history.chosen(edition)
    else:
        earlier = history.editions()[:-1]
        run = next((run for run in earlier if fold(run.edition or "") == fold(edition or "")), None)
    return None if EVERYTHING in map(fold, update) else run


def settings_then(
    history: History, run: Run, file: TournamentFile, given: Collection[str]
) -> TournamentFile:
    """The file with the edition's own settings, where it has only moved on with the season.

    A setting that is `given` as a flag, or was edited since the last edition, is a correction.
    """
    then, last = _settings_of(history, run), _settings_of(history, history.editions()[-1])
    written, kept, corrected = dict(file.written), dict[str, Any](), []
    for key in then:
        now = getattr(file.settings, key)
        now = -(-now // file.settings.players) * file.settings.players if key == "games" else now
        if now == then[key] or now is None:
            continue
        if key in given or now != last[key]:
            corrected.append(key)
        else:
            kept[key] = None if key == "seed" and run.setup.seed_is_drawn else then[key]
    formats = run.setup.format, history.editions()[-1].setup.format
    today = file.format_keys
    if formats[0] is not None and formats[0] != today:
        is_correction = formats[1] != today or not set(given).isdisjoint(
            ("format", "options", *FORMAT_KEYS)
        )
        corrected += ["format"] if is_correction else []
        if not is_correction:
            written = {key: value for key, value in written.items() if key not in today}
            written |= {key: Value.of_text(text, key) for key, text in formats[0].items()}
    own = [*kept, *(["format"] if written != file.written else [])]
    if own:
        everything = argument("update", EVERYTHING)
        note(f"{run.edition} keeps its own {', '.join(own)}; `{everything}` takes the file's.")
    if corrected:
        note(f"Warning: this changes the {', '.join(corrected)} of {run.edition}.")
    return replace(file, settings=replace(file.settings, **kept), written=written)


def _settings_of(history: History, run: Run) -> dict[str, Any]:
    results = history.store.results(run, history.store.outcome(run))
    setup = run.setup
    found = {
        "rules": setup.rules,
        "players": setup.players,
        "limits": setup.limits,
        "same_dice": setup.same_dice,
    }
    return found | {"seed": run.seed, "games": results.matches[0].games, "rank_by": results.rank_by}
