"""The functions for scripts. A run is joined to its page here."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.display import summary
from arena.errors import InputError
from arena.game.rules import Rules
from arena.pages import page_name, write_file, write_report
from arena.results.model import Duel, Results
from arena.results.store import Store
from arena.text import count, printable, printable_lines, slug
from arena.tournament.contests import contest_of
from arena.tournament.file import read_setting, read_tournament
from arena.tournament.runner import Runner
from arena.tournament.study import Study
from arena.tournament.trials import DUEL_GAMES, DUEL_MARGIN, play_duel
from arena.tournament.venue import BotChoice, Venue, needs_our_process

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
        outcome, runner, _ = play_duel(venue, store, venue.pick(a, b), margin)
    tell(summary.fault_lines(runner.study.faults, run=None))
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
            _sum_up(results, runner.study, store_path)
            run = stored.run(results.run)
            page = Path(report) if report else tournament.results_dir / page_name(run)
            write_report(stored, run, page)
    tell([printable(f"Report: {shown(page)}")])
    return replace(results, report=page)


def write_logs(study: Study, store: Path, run: int) -> list[str]:
    """Write what the bots printed, and say where."""
    folder = logs_of(store, run)
    shutil.rmtree(folder, ignore_errors=True)
    files: list[Path] = []
    for at, (name, profile) in enumerate(study.profiles.items()):
        if profile.log:
            taken = any(file.stem.lower() == slug(name).lower() for file in files)
            files.append(folder / f"{slug(name)}{f'-{at}' * taken}.log")
            write_file(files[-1], printable_lines(profile.log) + "\n")
    place = files[0] if len(files) == 1 else folder
    return (
        [printable(f"What {count(len(files), 'bot')} printed is in {shown(place)}")]
        if files
        else []
    )


def logs_of(store: Path, run: int) -> Path:
    return store.parent / "logs" / f"{store.stem}-run-{run}"


def tell(lines: list[str]) -> None:
    if lines:
        print(*lines, sep="\n", file=sys.stderr, flush=True)


def shown(path: Path) -> Path:
    """Relative to the current directory, if it lies there."""
    with suppress(ValueError):
        return path.relative_to(Path.cwd())
    return path


def _sum_up(results: Results, study: Study, store: Path) -> None:
    lines = ["", *summary.not_loaded_lines(results.not_loaded)]
    lines += summary.fault_lines(study.faults, results.run)
    lines.append(summary.thinking_line({name: vars(each) for name, each in study.profiles.items()}))
    reuse = f"Run {results.run}: reused {results.reused} of {count(len(results.matches), 'match')}"
    tell([*lines, reuse + ("; --fresh plays them all again." if results.reused else ".")])
    tell(write_logs(study, store, results.run))
