"""This module finds a bot as it was in an earlier run, as in `MyBot@week-2` and `MyBot@7`."""

import re
from dataclasses import replace

from arena.entrants.discovery import Finder
from arena.entrants.stored import can_restore, restore_code
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.history.file_seasons import find_season
from arena.naming import called
from arena.store.entrants import StoredEntrant
from arena.store.models import Run
from arena.store.store import Store, nearest_store
from arena.text import fold, suggest


def stored_version(finder: Finder, text: str) -> Entrant:
    """Find the bot that `NAME@EDITION` or `NAME@RUN` means, and give the finder its code."""
    name, _, when = text.rpartition("@")
    name = name.strip()
    when = when.strip()
    path = finder.settings.store_path
    if not path.exists() and nearest_store().exists():
        path = nearest_store()
    with Store(path) as store:
        runs = [run for run in store.runs() if run.is_readable]
        editions = _editions_called(when, runs, find_season(finder.settings, store))
        number = _run_number(when)
        candidates = [run for run in runs if run.id == number] + editions
        if not candidates:
            raise _no_such_run(text, when, runs)
        versions = _versions_in(candidates, name)
        if not versions:
            raise _did_not_play(name, candidates[0], runs)
        run, stored = versions[0]
        may_be_an_edition_too = run not in editions and len(versions) > 1
        if may_be_an_edition_too:
            _, in_the_edition = versions[1]
            if in_the_edition.version != stored.version:
                raise InputError(
                    f"Write '{name}@run {when}' or '{name}@edition {when}': they differ."
                )
        _refuse_without_code(name, run, stored)
        restore_code(store, finder, stored.entrant)
    return replace(stored.entrant, name=f"{stored.name}@{when}", person="", fixed_key="")


def _run_number(when: str) -> int | None:
    """Read `7` or `run 7` as a run's number. For any other text, return None."""
    number = re.fullmatch(r"(?:run[ -]?)?([0-9]{1,9})", fold(when))
    return int(number[1]) if number else None


def _editions_called(when: str, runs: list[Run], season: str | None) -> list[Run]:
    """List the finished runs of an edition, the latest first.

    Other tournaments' editions only count if `season` has none of that name.
    """
    spellings = (fold(when), fold(when).removeprefix("edition "))
    editions = [
        run
        for run in reversed(runs)
        if run.finished and run.edition and fold(run.edition) in spellings
    ]
    return [run for run in editions if run.season == season] or editions


def _versions_in(runs: list[Run], name: str) -> list[tuple[Run, StoredEntrant]]:
    """List each of the runs that had a bot of this name, together with that bot."""
    versions = {}
    for run in runs:
        bots = _called_in(run, name)
        if len(bots) > 1:
            names = " or ".join(bot.name for bot in bots[:5])
            raise InputError(f"In run {run.id}, '{name}' can mean {names}.")
        if bots:
            versions[run] = bots[0]
    return list(versions.items())


def _no_such_run(text: str, when: str, runs: list[Run]) -> InputError:
    """Make the error for `NAME@WHEN`, typed as `text`, where no edition or run is called `when`."""
    editions = dict.fromkeys(run.edition for run in runs if run.edition)
    hint = suggest(when, editions)
    if not hint:
        hint = " `arena runs` lists the runs. `run --watch` keeps only its latest run."
    return InputError(f"There is no edition or run '{when}', as in {text}.{hint}")


def _did_not_play(name: str, run: Run, all_runs: list[Run]) -> InputError:
    """Make the error for a bot that was not in a run, with the first run that had it, if any."""
    message = f"No bot called '{name}' played in run {run.id}."
    for other in all_runs:
        if _called_in(other, name):
            return InputError(f"{message} It first played in run {other.id}.")
    return InputError(message + suggest(name, run.labels.values()))


def _refuse_without_code(name: str, run: Run, stored: StoredEntrant) -> None:
    """Raise if the store has no code with which this bot of an earlier run could play again."""
    if can_restore(stored):
        return
    if stored.has_code:
        raise InputError(
            f"The store keeps no code for {name}, which came from a plugin or a script."
        )
    raise InputError(f"The store keeps no code for {name} in run {run.id}.")


def _called_in(run: Run, name: str) -> list[StoredEntrant]:
    """List the bots of a run that a name can mean, the disqualified included."""
    bots = (*run.setup.entrants, *run.setup.barred)
    return called(name, bots, lambda stored: stored.entrant.names)
