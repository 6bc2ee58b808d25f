"""Gathering from the store what a page shows, and writing it."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.files import write_file
from arena.game.rules import Rules
from arena.report.replay import story_of
from arena.report.report import report_page
from arena.solver.cache import solution_for
from arena.solver.solution import Solution
from arena.stats.results import Results
from arena.stats.season import editions_of, season_of
from arena.store.games import find_game
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fold, slug
from arena.tournament.notes import say

MAX_FAULTY_GAMES = 4


def page_name(run: Run) -> str:
    stem = run.file if run.kind == "run" else f"{run.kind}-{run.id}"
    return f"{stem}-{slug(fold(run.edition))}.html" if run.edition else f"{stem}.html"


def write_report(store: Store, run: Run, path: Path) -> None:
    outcome = store.outcome(run)
    if "results" not in outcome:
        raise InputError(
            f"Run {run.id} is one game. See it with `arena replay {run.id}.1.1 --html`."
        )
    results = Results._from_dict(outcome["results"], run.id)
    solution = solution_for(Rules(**results.rules), results.players) if results.analysed else None
    first_faults = {fault["bot"]: fault for fault in reversed(outcome["faults"])}
    titled = list(outcome["highlights"].items())
    titled += [(f["kind"], f["game"]) for f in reversed(first_faults.values())][:MAX_FAULTY_GAMES]
    games = [_chosen(store, f"{run.id}.{game}", title, solution) for title, game in titled]
    season = None
    if run.edition:
        try:
            season = season_of(store, editions_of(store, run.file, run.id), run.setup["aliases"])
        except InputError as error:
            say(f"The page shows no season. {error}")
    write_file(path, report_page(results, outcome, games, solution, season, run.edition))


def _chosen(store: Store, name: str, title: str, solution: Solution | None) -> dict[str, Any]:
    """A game for the viewer, opening at the moment that it was chosen for."""
    game = find_game(store, name)
    told = story_of(game.id, game.seated, game.rules, game.trace, solution)
    throws, start = told["throws"], 0
    if title == "worst blunder":
        start = max(range(len(throws)), key=lambda at: throws[at].get("cost", 0))
    elif title == "longest turn":
        starts = [0, *(at + 1 for at, throw in enumerate(throws) if throw["ends_turn"])]
        start = max(pairwise(starts), key=lambda turn: turn[1] - turn[0])[0]
    elif told["forfeited"]:
        start = next((at for at, throw in enumerate(throws) if throw["move"] == "forfeit"), 0)
    return told | {"title": title, "start": start}
