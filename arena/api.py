"""The functions for scripts. A run is joined to its page here."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.analysis.summary import Scorekeeper
from arena.config.choices import BotChoice, needs_our_process, pick
from arena.config.file import read_setting, read_tournament
from arena.config.spec import contest_of
from arena.errors import InputError
from arena.files import shown
from arena.game.rules import Rules
from arena.report import summary
from arena.report.logs import write_logs
from arena.report.pages import page_name, write_report
from arena.stats.results import Duel, Results
from arena.store.store import Store
from arena.text import count
from arena.tournament.notes import say, say_lines
from arena.tournament.runner import Runner
from arena.tournament.venue import Venue
from arena.workbench.duel import DUEL_GAMES, DUEL_MARGIN, play_duel

Location = str | os.PathLike[str]


def run(path: Location, **overrides: Any) -> Results:
    """Play a tournament file, store it, write its page and return its results.

    An override is a key of the file, such as `games=100`, or one of `workers`, `store`, `report`,
    `edition`, `fresh` and `cluster`, which mean what the flags of `arena run` do.
    """
    return run_and_show(Path(path), lambda results: None, **overrides)


def duel(
    a: BotChoice,
    b: BotChoice,
    rules: Rules | Location = Rules(),
    *,
    margin: float | str = DUEL_MARGIN,
    max_games: int = DUEL_GAMES,
    seed: int | str | None = None,
    workers: int | None = None,
    isolation: str | None = None,
) -> Duel:
    """Play until one bot is shown to be better, or any difference to be below `margin`.

    A bot is a name, a file, a class or an instance, or `(bot, params)`. A script's own classes
    play in the script's process. `rules` may be a preset or a tournament file. Nothing is stored.
    """
    if needs_our_process(a) or needs_our_process(b):
        if isolation not in (None, "none"):
            raise InputError(
                "A script's own class can only play with isolation none. Name its file."
            )
        isolation = "none"
    setting = Path(rules) if isinstance(rules, os.PathLike) else rules
    tournament = read_setting(setting, games=max_games, isolation=isolation, players=2)
    tournament = replace(tournament, seed=None if seed is None else str(seed))
    with Venue(tournament, workers) as venue, Store(None, create=True) as store:
        outcome, scorekeeper, _ = play_duel(venue, store, pick(venue, a, b), margin)
    say_lines(summary.fault_lines(scorekeeper.faults, run=None))
    return outcome


def run_and_show(
    path: Path,
    show: Callable[[Results], None],
    /,
    *,
    workers: int | None = None,
    store: Location | None = None,
    report: Location | None = None,
    edition: str | None = None,
    fresh: bool = False,
    cluster: str | None = None,
    **overrides: Any,
) -> Results:
    """`show` gets the results before anything else is written that could fail."""
    if edition is not None and not 0 < len(edition := str(edition).strip()) <= 100:
        raise InputError("An edition's name must be 1 to 100 characters.")
    tournament = read_tournament(path, overrides)
    store_path = Path(store).absolute() if store else tournament.store_path
    with Venue(tournament, workers, store_path) as venue:
        contest = replace(contest_of(venue), edition=edition, fresh=fresh, cluster=cluster)
        with Store(store_path, create=True) as stored:
            runner = Runner(venue, stored, contest)
            results = runner.play()
            show(results)
            _sum_up(results, runner.scorekeeper, stored)
            run = stored.run(results.run)
            page = Path(report) if report else tournament.results_dir / page_name(run)
            write_report(stored, run, page)
    say(f"Report: {shown(page)}")
    return replace(results, report=page)


def _sum_up(results: Results, scorekeeper: Scorekeeper, store: Store) -> None:
    lines = ["", *summary.not_loaded_lines(results.not_loaded)]
    lines += summary.fault_lines(scorekeeper.faults, results.run)
    lines.append(
        summary.thinking_line({name: each.seconds for name, each in scorekeeper.profiles.items()})
    )
    reuse = f"Run {results.run}: reused {results.reused} of {count(len(results.matches), 'match')}"
    say_lines([*lines, reuse + ("; --fresh plays them all again." if results.reused else ".")])
    say_lines(write_logs(scorekeeper.profiles, store, results.run))
