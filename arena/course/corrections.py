"""This module chooses a corrected edition's settings, so that only what was corrected changes."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from math import ceil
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
"""`--update all` takes the whole file and all the code as they are today."""
_HOW_TO_PLAY = (
    *("rules", "players", "games", "seed", "isolation", "limits", "closed_book", "same_dice"),
    *("rank_by", "yardsticks", "format", "options", *FORMAT_KEYS),
)


def in_the_file(file: TournamentFile) -> dict[str, str]:
    """Return what the file itself says of how to play, without the flags that replace its keys."""
    written = keys_in(file.top)
    return {key: written[key].as_text() for key in _HOW_TO_PLAY if key in written}


def refuse_empty_store(store: Path) -> None:
    """Raise if the store is an empty file, so that a failed copy does not begin a new season."""
    if os.path.isfile(store) and not store.stat().st_size:  # noqa: PTH113
        raise InputError(
            f"{shown(store)} is an empty file, as a failed copy or download leaves one. Put the "
            "season's store back. To begin a new season, delete the empty file."
        )


def edition_to_correct(history: History, edition: str | None, update: Sequence[str]) -> Run | None:
    """Return the edition's latest run if the edition is to be played as it was, or else None."""
    if update and edition is None:
        raise InputError(
            f"{argument('update')} needs {argument('edition')}. "
            "Any other run has today's code already."
        )
    if update:
        run = history.chosen(edition)  # This raises if there is no such edition.
        return None if EVERYTHING in map(fold, update) else run
    # Without `update`, the last edition is played with today's file and code.
    for run in history.editions()[:-1]:
        if _is_of_edition(run, edition):
            return run
    return None


def edition_played_again(history: History, edition: str | None) -> Run | None:
    """Return the last edition's run if `edition` names that edition, and otherwise None.

    A run that did not store what its tournament file said gives None too.
    """
    editions = history.editions()
    if not editions:
        return None
    last = editions[-1]
    if last.is_readable and _is_of_edition(last, edition) and last.setup.in_the_file is not None:
        return last
    return None


def _is_of_edition(run: Run, edition: str | None) -> bool:
    return fold(run.edition or "") == fold(edition or "")


def corrected_settings(
    history: History, run: Run, file: TournamentFile, given: Collection[str]
) -> TournamentFile:
    """Return the file with the edition's own settings, but for those that are being corrected.

    A setting is corrected if it is `given` as a flag, or was edited since the last edition.
    """
    kept, corrected = _kept_and_corrected(history, run, file, given)
    if "isolation" not in given and _keeps_its_sandbox(run, file):
        kept["isolation"] = run.setup.isolation
    written = file.written
    if run.setup.format not in (None, file.format_keys):
        if _is_format_corrected(file, history.editions()[-1], given):
            corrected.append("format")
        else:
            written = _with_format_of(run, file)
    kept_keys = list(kept)
    if written != file.written:
        kept_keys.append("format")
    if kept_keys:
        update_all = argument("update", EVERYTHING)
        note(
            f"{run.edition} keeps its own {', '.join(kept_keys)}; `{update_all}` takes the file's."
        )
    if corrected:
        note(f"Warning: this changes the {', '.join(corrected)} of {run.edition}.")
    return replace(file, settings=replace(file.settings, **kept), written=written)


def _kept_and_corrected(
    history: History, run: Run, file: TournamentFile, given: Collection[str]
) -> tuple[dict[str, Any], list[str]]:
    """Sort the settings in which the file differs from the edition into two kinds.

    Return the values that the edition keeps, and the keys that are corrected.
    """
    last = history.editions()[-1]
    then = _settings_of(history, run)
    in_last = _settings_of(history, last)
    kept: dict[str, Any] = {}
    corrected = []
    for key in then:
        now = getattr(file.settings, key)
        if key == "games":  # A match has whole deals, each with a game for every player.
            deals = ceil(now / file.settings.players)
            now = deals * file.settings.players
        if now == then[key] or now is None:
            continue
        if key in given or (now != in_last[key] and _was_edited([key], file, last)):
            corrected.append(key)
        elif key == "seed" and run.setup.seed_is_drawn:
            kept[key] = None
        else:
            kept[key] = then[key]
    return kept, corrected


def _is_format_corrected(file: TournamentFile, last: Run, given: Collection[str]) -> bool:
    """Whether the format was edited since the `last` edition, or is `given` as a flag."""
    keys = ("format", "options", *FORMAT_KEYS)
    is_edited = last.setup.format != file.format_keys and _was_edited(keys, file, last)
    return is_edited or any(key in given for key in keys)


def are_yardsticks_edited(file: TournamentFile, last: Run) -> bool:
    """Whether the yardsticks were edited since the `last` edition, or are given as a keyword."""
    now = file.written["yardsticks"].as_text() if "yardsticks" in file.written else None
    return now != (last.setup.in_the_file or {}).get("yardsticks")


def _was_edited(keys: Sequence[str], file: TournamentFile, last: Run) -> bool:
    """Whether the file's value for any of these keys was edited since the last edition.

    This is asked when the file differs from what that edition played with. If it was not edited,
    the edition was given a flag.
    """
    then = last.setup.in_the_file
    now = in_the_file(file)
    if then is not None:
        return any(then.get(key) != now.get(key) for key in keys)
    if "games" in keys or ("seed" in keys and not last.setup.seed_is_drawn):
        raise InputError(
            f"{last.edition} was played with another value of `{keys[0]}` than the file has. The "
            "release that played it did not note whether that value came from a flag or from the "
            f"file. Give the value that is to count now with {argument(keys[0])}."
        )
    return True


def _keeps_its_sandbox(run: Run, file: TournamentFile) -> bool:
    """Whether a corrected edition keeps the sandbox that a flag chose for it.

    It does unless the file's `isolation` has been edited since. So a weaker isolation must be asked
    for again.
    """
    then = run.setup.in_the_file
    isolation = run.setup.isolation
    if then is None or then.get("isolation") != in_the_file(file).get("isolation"):
        return False
    if not file.settings.isolation_is_chosen:  # The usual sandbox is taken where it can run.
        return isolation is Isolation.WASM
    return isolation.is_sandbox and isolation is not file.settings.isolation


def _with_format_of(run: Run, file: TournamentFile) -> dict[str, Value]:
    """Return the file's keys, with the run's format and options in place of its own."""
    written = {key: value for key, value in file.written.items() if key not in file.format_keys}
    for key, text in (run.setup.format or {}).items():
        written[key] = Value.of_text(text, key)
    return written


def _settings_of(history: History, run: Run) -> dict[str, Any]:
    """Return the settings that a run was played with, by their keys in a tournament file."""
    results = history.store.results(run, history.store.outcome(run))
    setup = run.setup
    settings: dict[str, Any] = {
        "rules": setup.rules,
        "players": setup.players,
        "limits": setup.limits,
        "same_dice": setup.same_dice,
    }
    if any(entrant.person for entrant in setup.entrants):
        settings["closed_book"] = setup.terms.closed_book
    settings["seed"] = run.seed
    settings["games"] = results.matches[0].games
    settings["rank_by"] = results.rank_by
    return settings
