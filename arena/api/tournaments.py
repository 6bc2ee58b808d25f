"""Playing a tournament from a script, and loading a stored one."""

from __future__ import annotations  # So that `help` shows the aliases, and not all their parts.

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import Enum
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Never, TypeAlias, TypeVar

from arena.api.results import Results
from arena.api.running import RunRequest, play_file
from arena.arguments import argument
from arena.config.keys import KEYS
from arena.entrants.choices import BotChoice, as_entries
from arena.errors import InputError
from arena.files import Location
from arena.game.limits import IsolationName
from arena.game.rules import Rules
from arena.history.view import RunView
from arena.store.store import Store, nearest_store
from arena.text import suggest

OneOrMore = str | Sequence[str]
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
    update: OneOrMore = (),
    name: FileKey[str] = _FILE,
    rules: FileKey[Rules | str | Mapping[str, Any]] = _FILE,
    bots: FileKey[Entries] = _FILE,
    exclude: FileKey[OneOrMore] = _FILE,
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
    challengers: FileKey[OneOrMore] = _FILE,
    rounds: FileKey[int] = _FILE,
    tables: FileKey[int] = _FILE,
    seeding: FileKey[Literal["listed", "random"]] = _FILE,
    tiebreaks: FileKey[int] = _FILE,
    roster: FileKey[Location] = _FILE,
    disqualified: FileKey[OneOrMore] = _FILE,
    best_editions: FileKey[int] = _FILE,
    deadline: FileKey[str | datetime] = _FILE,
    formerly: FileKey[Location] = _FILE,
    closed_book: FileKey[bool] = _FILE,
    grading: FileKey[Mapping[str, float]] = _FILE,
    yardsticks: FileKey[Entries] = _FILE,
    stand_in: FileKey[bool] = _FILE,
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
        isolation: `process`, `sandbox`, `wasm` or `none`. Other people's code gets a sandbox.
        limits: Any of `move_seconds`, `game_seconds`, `load_seconds`, `memory_mb` and `size_kb`.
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
        formerly: Where the file lay before it was moved or renamed, so that its season goes on.
        closed_book: Whether submissions are kept from the built-in bots, the solver and plugins.
        grading: The points of named bots, for `arena grades`. It changes nothing in a run.
        yardsticks: Bots that play and are shown, but take no rank. They are given as for `bots`.
        stand_in: Whether a bot that no longer loads is replaced by its last version that played.
        unknown: Any other keyword is refused, with the nearest known one.

    Raises:
        InputError: The file or an argument is wrong.
        ArenaError: The run could not be played or stored.
    """
    arguments = dict(locals())
    if unknown:
        key = next(iter(unknown))
        known = [keyword for keyword in arguments if keyword != "unknown"]
        raise InputError(f"There is no setting '{key}'.{suggest(key, known)}")
    keys = {key: arguments[key] for key in KEYS if arguments[key] is not _FILE}
    if "bots" in keys:
        keys["bots"] = as_entries(bots)
    if "yardsticks" in keys:
        keys["yardsticks"] = as_entries(yardsticks)
    request = RunRequest(
        Path(path),
        keys,
        bots=[bots, yardsticks],
        workers=workers,
        store=_destination(store, "store"),
        report=_destination(report, "report"),
        edition=edition,
        update=[update] if isinstance(update, str) else list(update),
        fresh=fresh,
        cluster=cluster,
    )
    return play_file(request)


def load(run: int | None = None, store: Location | None = None) -> Results:
    """Return a stored run's results, as they were when it was played.

    Args:
        run: Its number, as `arena runs` lists it. By default the latest tournament.
        store: The results database; by default results/arena.db.

    Raises:
        InputError: There is no such finished run.
    """
    if not (run is None or hasattr(run, "__index__")):
        raise InputError(f"A run is a number, not {run!r}. Give a store's path as store=.")
    with Store(_path(store, "store") or nearest_store()) as stored:
        stored_run = stored.run(None if run is None else int(run))
        last_edition = None
        if stored_run.edition:
            from arena.course.editions import last_edition_in
            from arena.course.history import History

            last_edition = last_edition_in(History.as_of(stored, stored_run), stored_run)
        return Results.of(RunView(stored, stored_run), last_edition)


def _destination(location: Location | bool | None, keyword: str) -> Path | bool:
    """Return where to write: a path, True for the usual place, or False for nowhere."""
    if location is False:
        return False
    path = _path(location, keyword)
    return True if path is None else path


def _path(location: Location | bool | None, keyword: str) -> Path | None:
    """Return the path that was given for a keyword, or None if it names no path."""
    if not location or location is True:
        return None
    if not isinstance(location, str | PathLike):
        raise InputError(f"{argument(keyword)} must be a path, not {location!r}.")
    return Path(location)
