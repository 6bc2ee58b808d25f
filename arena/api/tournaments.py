"""Playing a tournament from a script, and loading a stored one."""

from __future__ import annotations  # So that `help` shows the aliases, and not all their parts.

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Never, TypeAlias, TypeVar

from arena.analysis.decisions import with_moves
from arena.arguments import argument
from arena.catalog.discovery import Finder
from arena.config.attendance import DISQUALIFIED, warn_of_unknown_aliases
from arena.config.choices import BotChoice, as_entries, with_isolation_for
from arena.config.file import KEYS, TournamentFile, read_tournament
from arena.config.lineup import line_up
from arena.config.resolving import resolve
from arena.config.spec import RunSpec, open_finder
from arena.config.stored import earlier_runs, history_of
from arena.errors import InputError
from arena.events import listening, note
from arena.files import Location, check_page_path, shown
from arena.game.limits import IsolationName
from arena.game.rules import Rules
from arena.report import standings, summary
from arena.report.logs import write_logs
from arena.report.pages import page_name, write_report
from arena.stats.results import Results, attach
from arena.store.store import Store, nearest_store
from arena.text import count, suggest
from arena.tournament import editions
from arena.tournament.events import plugin_listener
from arena.tournament.reuse import why_not_reused
from arena.tournament.runner import FinishedRun, play

Names = str | Sequence[str]
Entries = BotChoice | Mapping[str, Any] | Sequence[BotChoice | Mapping[str, Any]]


class _FromFile(Enum):
    """The default of a keyword that the tournament file can set."""

    FILE = "as in the file"

    def __repr__(self) -> str:
        return f"<{self.value}>"


_FILE = _FromFile.FILE
_Value = TypeVar("_Value")
FileKey: TypeAlias = _Value | _FromFile | None
"""A keyword that replaces a key of the tournament file. None removes the key."""


def run(
    path: Location,
    *,
    workers: int | None = None,
    store: Location | bool | None = None,
    report: Location | bool | None = None,
    edition: str | None = None,
    fresh: bool = False,
    cluster: str | None = None,
    update: Names = (),
    name: FileKey[str] = _FILE,
    rules: FileKey[Rules | str | Mapping[str, Any]] = _FILE,
    bots: FileKey[Entries] = _FILE,
    exclude: FileKey[Names] = _FILE,
    bots_dir: FileKey[Location] = _FILE,
    name_by: FileKey[Literal["class", "file"]] = _FILE,
    format: FileKey[str] = _FILE,
    players: FileKey[int] = _FILE,
    games: FileKey[int | str] = _FILE,
    seed: FileKey[int | str] = _FILE,
    isolation: FileKey[IsolationName] = _FILE,
    limits: FileKey[Mapping[str, float]] = _FILE,
    same_dice: FileKey[bool] = _FILE,
    analysis: FileKey[bool] = _FILE,
    rank_by: FileKey[Literal["win_rate", "adjusted_win_rate"]] = _FILE,
    aliases: FileKey[Mapping[str, str]] = _FILE,
    options: FileKey[Mapping[str, Any]] = _FILE,
    challengers: FileKey[Names] = _FILE,
    rounds: FileKey[int] = _FILE,
    tables: FileKey[int] = _FILE,
    seeding: FileKey[Literal["listed", "random"]] = _FILE,
    tiebreaks: FileKey[int] = _FILE,
    roster: FileKey[Location] = _FILE,
    disqualified: FileKey[Names] = _FILE,
    best_editions: FileKey[int] = _FILE,
    deadline: FileKey[str | datetime] = _FILE,
    **unknown: Never,
) -> Results:
    """Play a tournament file, store it, write its page and return its results.

    A keyword of the type `FileKey` replaces the file's key of that name. None removes the key.

    Args:
        path: The tournament file.
        workers: How many batches are played at once. By default, one for each core.
        store: The results database; by default results/arena.db. With False nothing is stored or
            reused, and no logs are written.
        report: Where to write the page; by default in results/. With False none is written.
        edition: Count the run for the file's season, under this name.
        fresh: Reuse no stored match, and resume no interrupted run.
        cluster: The address of a Dask scheduler to play on.
        update: Play the edition again, with today's code for these entrants. The others keep the
            code that they had in it. With `all`, all code and settings are today's.
        name: The title.
        rules: A `Rules`, a preset's name, or a dict with `preset` and options.
        bots: Names, groups, dicts with `bot` and any of `name`, `params` and `sweep`, and
            dicts with `top` and `of`. A bot may be anything that `duel` takes. A script's own class
            plays in the script's process, with isolation `none`.
        exclude: Entrants, bots or groups to leave out.
        bots_dir: The bots folder, relative to the file.
        name_by: `class`, or `file` to make each file one entrant.
        format: `round-robin`, `gauntlet`, `swiss`, `knockout`, or a plugin's.
        players: How many sit at a table, 2 to 8.
        games: How many a match has, rounded up so that each bot has each seat equally often.
        seed: The same seed gives the same dice. Without one, it is drawn.
        isolation: `process`, `sandbox` or `none`.
        limits: Any of `move_seconds`, `game_seconds`, `load_seconds` and `memory_mb`.
        same_dice: Whether every match of a stage plays the same deals.
        analysis: Whether to take out the luck.
        rank_by: `win_rate` or `adjusted_win_rate`.
        aliases: Bots' new names, or people's ids, by their old names, for the season.
        options: The options of a plugin's format.
        challengers: The bots that run a gauntlet.
        rounds: How many rounds a Swiss tournament has.
        tables: Play only this many of a round robin's tables.
        seeding: The order of a knockout's bracket: `listed` or `random`.
        tiebreaks: How often a knockout's drawn match may be played again.
        roster: A CSV file of people, with the columns `id`, `name` and perhaps `alias`.
        disqualified: Ids or names to take out of this run and of the season.
        best_editions: Count only this many editions for the season: each entrant's best ones.
        deadline: When `arena serve` stops taking uploads. It changes nothing in a run.
        unknown: Any other keyword is refused, with the nearest known one.

    Raises:
        InputError: The file or an argument is wrong.
        ArenaError: The run could not be played or stored.
    """
    arguments = dict(locals())
    if unknown:
        key = next(iter(unknown))
        known = [each for each in arguments if each != "unknown"]
        raise InputError(f"There is no setting '{key}'.{suggest(key, known)}")
    keys = {key: arguments[key] for key in KEYS if arguments[key] is not _FILE}
    if edition is not None:
        edition = str(edition).strip()
        if not 0 < len(edition) <= 100:
            raise InputError("An edition's name must be 1 to 100 characters.")
        if store is False:
            raise InputError("An edition counts only if it is stored, so store cannot be False.")
    if "bots" in keys:
        keys["bots"] = as_entries(bots)
    file = read_tournament(Path(path), keys)
    file = replace(
        file, settings=with_isolation_for(bots, file.settings, "isolation" in file.written)
    )
    file = replace(
        file, settings=replace(file.settings, workers=workers, store=_path(store, "store"))
    )
    page = _path(report, "report")
    if page:
        check_page_path(page)
    update = [update] if isinstance(update, str) else list(update)
    with ExitStack() as stack:
        spec, finder = _plan(file, keys, edition, update, store is not False, stack)
        spec = replace(spec, edition=edition, fresh=fresh, cluster=cluster)
        stored = stack.enter_context(
            Store(None if store is False else spec.store_path, create=True)
        )
        with listening(plugin_listener()):
            finished = play(spec, stored, finder.launcher)
        _sum_up(finished, stored, spec)
        results = attach(finished.results, _as_text=standings.as_table)
        if report is False:
            return results
        page = page or spec.results_dir / page_name(finished.run)
        write_report(history_of(spec, stored), finished.run, page)
    note(f"Report: {shown(page)}")
    return attach(results, report=page)


def load(run: int | None = None, store: Location | None = None) -> Results:
    """A stored run's results, as they were when it was played.

    Args:
        run: Its number, as `arena runs` lists it. By default the latest tournament.
        store: The results database; by default results/arena.db.

    Raises:
        InputError: There is no such finished run.
    """
    if not (run is None or hasattr(run, "__index__")):
        raise InputError(f"A run is a number, not {run!r}. Give a store's path as store=.")
    with Store(_path(store, "store") or nearest_store()) as stored:
        found = stored.run(None if run is None else int(run))
        results = with_moves(stored.results(found, stored.outcome(found)), stored)
    return attach(results, _as_text=standings.as_table)


def _plan(
    file: TournamentFile,
    given: Collection[str],
    edition: str | None,
    update: list[str],
    stored: bool,
    stack: ExitStack,
) -> tuple[RunSpec, Finder]:
    """What to play, and the finder that holds its bots' files until the stack is closed."""
    with earlier_runs(file.settings, stored) as history:
        followed = editions.followed_run(history, edition, update)
        if followed:
            file = editions.settings_then(history, followed, file, given)
        finder = stack.enter_context(open_finder(file.settings, file.mentions))
        if followed:
            field = editions.field_then(history, followed, file, finder, update)
        else:
            field = line_up(file, finder, least=file.settings.players)
        spec = resolve(file, field, finder.catalog, history)
        warn_of_unknown_aliases(history)
    if followed:  # Whoever was absent then has the same reason.
        then = followed.setup.absent
        absent = {
            id_: why if why == DISQUALIFIED else then.get(id_, "joined later")
            for id_, why in spec.absent.items()
        }
        spec = replace(spec, absent=absent, refused=followed.setup.refused)
    return spec, finder


def _path(location: Location | bool | None, keyword: str) -> Path | None:
    if not location or location is True:
        return None
    if not isinstance(location, str | PathLike):
        raise InputError(f"{argument(keyword)} must be a path, not {location!r}.")
    return Path(location)


def _sum_up(finished: FinishedRun, store: Store, spec: RunSpec) -> None:
    results, run = finished.results, finished.run
    if store.path:
        note("")
    note(*summary.not_loaded_lines(spec.not_loaded, spec.people), *summary.absence_lines(run))
    note(*summary.fault_lines(finished.outcome.faults, summary.replay_hint(store, run)))
    if store.path:
        note(*summary.time_lines(finished.outcome.profiles))
        reuse = f"Run {run.id}: reused {results.reused} of {count(len(results.matches), 'match')}"
        again = f"; {argument('fresh', True)} plays them all again"
        note(f"{reuse}{again if results.reused else ''}.")
        if not spec.fresh and results.reused < len(results.matches):
            note(*filter(None, [why_not_reused(store, run, len(results.matches) - results.reused)]))
    note(*write_logs(finished.findings.bots, store, run.id))
