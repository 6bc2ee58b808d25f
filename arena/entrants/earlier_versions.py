"""Finding a bot as it was in an earlier run: `MyBot@week-2` and `MyBot@7`."""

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
    """Editions of the finder's own tournament come first."""
    name, _, when = (part.strip() for part in text.rpartition("@"))
    path = finder.settings.store_path
    with Store(path if path.exists() or not nearest_store().exists() else nearest_store()) as store:
        runs = [run for run in store.runs() if run.is_readable]
        season = find_season(finder.settings, store)
        number = re.fullmatch(r"(?:run[ -]?)?([0-9]{1,9})", fold(when))
        spellings = fold(when), fold(when).removeprefix("edition ")
        editions = [run for run in runs if run.finished and fold(run.edition or "@") in spellings]
        editions = [run for run in editions if run.season == season] or editions
        candidates = [run for run in runs if number and run.id == int(number[1])] + editions[::-1]
        if not candidates:
            known = dict.fromkeys(run.edition for run in runs if run.edition)
            hint = (
                suggest(when, known)
                or " `arena runs` lists the runs. Of `run --watch`, only the latest is kept."
            )
            raise InputError(f"There is no edition or run '{when}', as in {text}.{hint}")
        found = {run: each for run in candidates for each in [_only_in(run, name)] if each}
        if not found:
            first = next((each.id for each in runs if _called_in(each, name)), None)
            hint = (
                f" It first played in run {first}."
                if first
                else suggest(name, candidates[0].labels.values())
            )
            raise InputError(f"No bot called '{name}' played in run {candidates[0].id}.{hint}")
        (run, stored), *others = found.items()
        if number and others and run not in editions and others[0][1].version != stored.version:
            raise InputError(f"Write '{name}@run {when}' or '{name}@edition {when}': they differ.")
        if not can_restore(stored):
            why = (
                ", which came from a plugin or a script" if stored.has_code else f" in run {run.id}"
            )
            raise InputError(f"The store keeps no code for {name}{why}.")
        restore_code(store, finder, stored.entrant)
    return replace(stored.entrant, name=f"{stored.name}@{when}", person="", fixed_key="")


def _only_in(run: Run, name: str) -> StoredEntrant | None:
    found = _called_in(run, name)
    if len(found) > 1:
        raise InputError(
            f"In run {run.id}, '{name}' can mean {' or '.join(b.name for b in found[:5])}."
        )
    return found[0] if found else None


def _called_in(run: Run, name: str) -> list[StoredEntrant]:
    return called(name, (*run.setup.entrants, *run.setup.barred), lambda each: each.entrant.names)
