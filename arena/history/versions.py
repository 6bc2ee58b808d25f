"""`MyBot@week-2` and `MyBot@7`: a bot as it played in that edition or run."""

import re
from dataclasses import replace
from pathlib import Path

from arena.errors import InputError
from arena.history.kept import entrants_of, restore_code
from arena.hosting.entrant import Entrant
from arena.hosting.snapshot import Snapshot
from arena.store.models import Run
from arena.store.store import Store, nearest_store
from arena.text import fold, suggest


def stored_version(path: Path, file: str, snapshot: Snapshot, text: str) -> Entrant:
    """Its files are put into the snapshot. Editions of the tournament `file` come first."""
    name, _, when = (part.strip() for part in text.rpartition("@"))
    with Store(path if path.exists() or not nearest_store().exists() else nearest_store()) as store:
        runs = [run for run in store.runs() if run.is_readable]
        number = re.fullmatch(r"(?:run[ -]?)?([0-9]{1,9})", fold(when))
        spellings = fold(when), fold(when).removeprefix("edition ")
        editions = [run for run in runs if run.finished and fold(run.edition or "@") in spellings]
        editions = [run for run in editions if run.file == file] or editions
        candidates = [run for run in runs if number and run.id == int(number[1])] + editions[::-1]
        if not candidates:
            known = dict.fromkeys(run.edition for run in runs if run.edition)
            hint = suggest(when, known) or " `arena runs` lists the runs."
            raise InputError(f"There is no edition or run '{when}', as in {text}.{hint}")
        found = {run: bot for run in candidates for bot in [_in_run(run, name)] if bot}
        if not found:
            raise InputError(_why_not(candidates[0], name, runs))
        (run, bot), *others = found.items()
        if number and others and run not in editions and others[0][1].identity != bot.identity:
            raise InputError(f"Write '{name}@run {when}' or '{name}@edition {when}': they differ.")
        if not (bot.source.in_folder or bot.source.built_in):
            raise InputError(
                f"The store keeps no code for {name}, which came from a plugin or a script."
            )
        restore_code(store, snapshot, bot)
    return replace(bot, name=f"{bot.name}@{when}", person="", dice_name="")


def _in_run(run: Run, name: str) -> Entrant | None:
    found = _called(run, name)
    if len(found) > 1:
        raise InputError(
            f"In run {run.id}, '{name}' can mean {' or '.join(b.name for b in found[:5])}."
        )
    return found[0] if found else None


def _called(run: Run, name: str) -> list[Entrant]:
    """By their names there; or else by their people, classes or files."""

    def other_names(bot: Entrant) -> tuple[str, ...]:
        return bot.person, bot.info.name, bot.source.location, Path(bot.source.location).stem

    bots = entrants_of(run)
    exact = [bot for bot in bots if fold(bot.name) == fold(name)]
    return exact or [bot for bot in bots if fold(name) in map(fold, other_names(bot))]


def _why_not(run: Run, name: str, runs: list[Run]) -> str:
    if not run.setup.entrants:
        return f"Run {run.id} is from before Arena kept the bots' code."
    first = next((each.id for each in runs if _called(each, name)), None)
    hint = f" It first played in run {first}." if first else suggest(name, run.setup.bots)
    return f"No bot called '{name}' played in run {run.id}.{hint}"
