"""Gathering from the store what a page shows, and writing it."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from arena.errors import DamagedData, InputError
from arena.events import note
from arena.files import write_file
from arena.history.digests import digest_of, schedule_of
from arena.history.history import Counted, History
from arena.history.seasons import counted_editions, load_season
from arena.report.replay import story_of
from arena.report.report import report_page
from arena.solver.cache import solution_for
from arena.solver.solution import Solution
from arena.stats.season import Season
from arena.store.games import find_game
from arena.store.models import Run
from arena.store.store import Store
from arena.text import file_name, fold, slug

MAX_FAULTY_GAMES = 4


def page_name(run: Run) -> str:
    stem = file_name(run.file) if run.kind == "run" else f"{run.kind}-{run.id}"
    return f"{stem}-{slug(fold(run.edition))}.html" if run.edition else f"{stem}.html"


def write_report(history: History, run: Run, path: Path) -> None:
    """An edition's page has the season as it stood after that run."""
    season = None
    if run.edition:
        try:
            season = load_season(history, counted_editions(history, until=run.id))
        except InputError as error:
            note(f"The page shows no season. {error}")
    write_file(path, run_page(history, run, season))


def run_page(history: History, run: Run, season: Season | None, home: str = "") -> str:
    """`home` is the address of the season's page, if it has one of its own."""
    store, counted = history.store, history.counted(run)
    solution = solution_for(run.setup.rules) if counted.results.analysed else None
    first_faults = {fault.bot: fault for fault in reversed(counted.outcome.faults)}
    faulty = [(fault.kind, fault.game) for fault in reversed(first_faults.values())]
    counting, games, digest = {str(match.number) for match in counted.results.matches}, [], ""
    for title, game in [*counted.outcome.highlights.items(), *faulty[:MAX_FAULTY_GAMES]]:
        try:
            if game.split(".")[0] in counting:
                games.append(game_for_viewer(store, counted, game, title, solution))
        except DamagedData as error:
            note(f"The page lacks a game. {error}")
    try:
        digest = digest_of(run, schedule_of(store, store.matches(run)))
    except DamagedData as error:
        note(f"The page lacks its digest. {error}")
    is_public = run.setup.has_roster or history.has_roster
    kept_in = store.path.name if store.path and not (home or is_public) else ""
    return report_page(counted, games, solution, season, digest, is_public, kept_in, home)


def game_for_viewer(
    store: Store, counted: Counted, name: str, title: str, solution: Solution | None, bot: str = ""
) -> dict[str, Any]:
    """A game of the run, opening at the moment that it was chosen for. That may be some `bot`'s."""
    game = find_game(store, f"{counted.run.id}.{name}")
    seated = [counted.names[each] for each in game.seated]
    told = story_of(game.id, seated, game.run.setup.rules, game.trace, solution)
    throws, start = told["throws"], 0
    if title in ("worst blunder", "costly mistake"):
        costs = [each.get("cost", 0) * (bot in ("", seated[each["seat"]])) for each in throws]
        start = costs.index(max(costs))
    elif title == "longest turn":
        starts = [0, *(at + 1 for at, throw in enumerate(throws) if throw["ends_turn"])]
        start = max(pairwise(starts), key=lambda turn: turn[1] - turn[0])[0]
    elif told["forfeited"]:
        start = next((at for at, throw in enumerate(throws) if throw["move"] == "forfeit"), 0)
    return told | {"title": title, "start": start}
