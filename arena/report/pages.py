"""Gathering from the store what a page shows, and writing it."""

import shlex
from itertools import pairwise
from pathlib import Path
from typing import Any

from arena.errors import DamagedData, InputError
from arena.events import note
from arena.files import write_file
from arena.report.replay import story_of
from arena.report.report import report_page
from arena.solver.cache import solution_for
from arena.solver.solution import Solution
from arena.store.games import find_game
from arena.store.models import Run
from arena.store.seasons import editions_of, load_season
from arena.store.store import Store
from arena.text import file_name, fold, slug

MAX_FAULTY_GAMES = 4


def page_name(run: Run) -> str:
    stem = file_name(run.file) if run.kind == "run" else f"{run.kind}-{run.id}"
    return f"{stem}-{slug(fold(run.edition))}.html" if run.edition else f"{stem}.html"


def write_report(store: Store, run: Run, path: Path) -> None:
    outcome = store.outcome(run)
    results = store.results(run, outcome)
    solution = solution_for(run.setup.rules) if results.analysed else None
    first_faults = {fault.bot: fault for fault in reversed(outcome.faults)}
    faulty = [(fault.kind, fault.game) for fault in reversed(first_faults.values())]
    games, season = [], None
    for title, game in [*outcome.highlights.items(), *faulty[:MAX_FAULTY_GAMES]]:
        try:
            games.append(_chosen(store, f"{run.id}.{game}", title, solution))
        except DamagedData as error:
            note(f"The page lacks a game. {error}")
    if run.edition:
        try:
            season = load_season(store, editions_of(store, run.file, run.id), run.setup.aliases)
        except InputError as error:
            note(f"The page shows no season. {error}")
    kept_in = shlex.quote(store.path.name) if store.path else ""
    write_file(path, report_page(results, outcome, games, solution, season, run.edition, kept_in))


def _chosen(store: Store, name: str, title: str, solution: Solution | None) -> dict[str, Any]:
    """A game for the viewer, opening at the moment that it was chosen for."""
    game = find_game(store, name)
    told = story_of(game.id, game.seated, game.run.setup.rules, game.trace, solution)
    throws, start = told["throws"], 0
    if title == "worst blunder":
        start = max(range(len(throws)), key=lambda at: throws[at].get("cost", 0))
    elif title == "longest turn":
        starts = [0, *(at + 1 for at, throw in enumerate(throws) if throw["ends_turn"])]
        start = max(pairwise(starts), key=lambda turn: turn[1] - turn[0])[0]
    elif told["forfeited"]:
        start = next((at for at, throw in enumerate(throws) if throw["move"] == "forfeit"), 0)
    return told | {"title": title, "start": start}
