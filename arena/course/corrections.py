"""Correcting an edition, so that only what was corrected changes."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.arguments import argument
from arena.config.file import TournamentFile
from arena.config.keys import FORMAT_KEYS, keys_in
from arena.config.parsing import Value
from arena.course.history import History
from arena.errors import InputError
from arena.files import shown
from arena.game.limits import Isolation
from arena.news import note
from arena.store.models import Run
from arena.text import fold

EVERYTHING = "all"
"""As `--update`, it takes the whole file and all the code as they are today."""
_HOW_TO_PLAY = (
    *("rules", "players", "games", "seed", "isolation", "limits", "closed_book", "same_dice"),
    *("rank_by", "format", "options", *FORMAT_KEYS),
)


def in_the_file(file: TournamentFile) -> dict[str, str]:
    """Return what the file itself says of how to play, without the flags that replace its keys."""
    written = keys_in(file.top)
    return {key: written[key].as_text() for key in _HOW_TO_PLAY if key in written}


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


def edition_played_again(history: History, edition: str | None) -> Run | None:
    """The last edition's run, if that edition is named and has noted what its file said."""
    last = history.editions()[-1:]
    if last and last[0].is_readable and fold(last[0].edition or "") == fold(edition or ""):
        return last[0] if last[0].setup.in_the_file is not None else None
    return None


def settings_then(
    history: History, run: Run, file: TournamentFile, given: Collection[str]
) -> TournamentFile:
    """Return the file with the edition's own settings, but for those that are being corrected.

    A setting is corrected if it is `given` as a flag, or was edited since the last edition.
    """
    last = history.editions()[-1]
    then, in_last = _settings_of(history, run), _settings_of(history, last)
    kept: dict[str, Any] = {}
    corrected = []
    for key in then:
        now = getattr(file.settings, key)
        if key == "games":
            now = -(-now // file.settings.players) * file.settings.players
        if now == then[key] or now is None:
            continue
        if key in given or (now != in_last[key] and _was_edited([key], file, last)):
            corrected.append(key)
        elif key == "seed" and run.setup.seed_is_drawn:
            kept[key] = None
        else:
            kept[key] = then[key]
    if "isolation" not in given and _keeps_its_sandbox(run, file):
        kept["isolation"] = run.setup.isolation
    written = file.written
    if run.setup.format not in (None, file.format_keys):
        keys = ("format", "options", *FORMAT_KEYS)
        is_edited = last.setup.format != file.format_keys and _was_edited(keys, file, last)
        if is_edited or any(key in given for key in keys):
            corrected.append("format")
        else:
            written = _with_format_of(run, file)
    own = list(kept)
    if written != file.written:
        own.append("format")
    if own:
        everything = argument("update", EVERYTHING)
        note(f"{run.edition} keeps its own {', '.join(own)}; `{everything}` takes the file's.")
    if corrected:
        note(f"Warning: this changes the {', '.join(corrected)} of {run.edition}.")
    return replace(file, settings=replace(file.settings, **kept), written=written)


def _was_edited(keys: Sequence[str], file: TournamentFile, last: Run) -> bool:
    """Whether the file has been edited, where it differs from what the last edition played with.

    If it has not, that edition was given a flag.
    """
    then, now = last.setup.in_the_file, in_the_file(file)
    if then is not None:
        return any(then.get(key) != now.get(key) for key in keys)
    if "games" in keys or ("seed" in keys and not last.setup.seed_is_drawn):
        raise InputError(
            f"{last.edition} was played with other `{keys[0]}` than the file has. The release "
            "that played it did not note whether that was by a flag, or the file has been edited "
            f"since. Say which is to count now with {argument(keys[0])}."
        )
    return True


def _keeps_its_sandbox(run: Run, file: TournamentFile) -> bool:
    """Whether a flag chose the edition's sandbox. A weaker isolation must be asked for again."""
    then, isolation = run.setup.in_the_file, run.setup.isolation
    if then is None or then.get("isolation") != in_the_file(file).get("isolation"):
        return False
    if not file.settings.isolation_is_chosen:  # The usual sandbox is taken where it can run.
        return isolation is Isolation.WASM
    return isolation.is_sandbox and isolation is not file.settings.isolation


def _with_format_of(run: Run, file: TournamentFile) -> dict[str, Value]:
    written = {key: value for key, value in file.written.items() if key not in file.format_keys}
    for key, text in (run.setup.format or {}).items():
        written[key] = Value.of_text(text, key)
    return written


def _settings_of(history: History, run: Run) -> dict[str, Any]:
    results = history.store.results(run, history.store.outcome(run))
    setup = run.setup
    found = {
        "rules": setup.rules,
        "players": setup.players,
        "limits": setup.limits,
        "same_dice": setup.same_dice,
    }
    if any(each.person for each in setup.entrants):
        found["closed_book"] = setup.terms.closed_book
    return found | {"seed": run.seed, "games": results.matches[0].games, "rank_by": results.rank_by}
