"""The pages that anyone sees: the ladder, the bots, the season and the stored games."""

import json
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, abort, redirect, request

from arena.config.stored import history_of
from arena.errors import InputError
from arena.history.history import Counted
from arena.history.seasons import counted_editions, load_season
from arena.ladder.pairing import MATCHES
from arena.report import charts
from arena.report.pages import run_page
from arena.report.viewer import viewer_game
from arena.solver.cache import solution_for
from arena.stats.results import JSON_VERSION, Results
from arena.stats.season import Season
from arena.store.games import StoredGame, find_game
from arena.text import fold, from_file_name, slug
from arena.web.rendering import page
from arena.web.site import Visit, visit

routes = Blueprint("public", __name__)


@routes.get("/")
def ladder() -> str:
    now = visit()
    return now.site.ladder_pages.get(("page", now.revision, now.edits), lambda: _ladder_page(now))


@routes.get("/standings.json")
def standings() -> Response:
    now = visit()
    text = now.site.ladder_pages.get(("json", now.revision, now.edits), lambda: _ladder_json(now))
    return Response(text, mimetype="application/json")


@routes.get("/bots/<name>")
def bot(name: str) -> str:
    now = visit()
    board = now.board
    names = [*(row.bot for row in board.standings), *board.waiting]
    found = next((each for each in names if name in (each, from_file_name(slug(each)))), None)
    if found is None:
        abort(404, "No bot of that name is on the ladder.")
    season = _season(now)[0]
    weeks = next((row.weeks for row in season.standings if row.bot == found), ()) if season else ()
    return page(
        "bot.html",
        now.settings.name,
        **on_the_ladder(now, found),
        description=board.descriptions.get(found, ""),
        weeks=[week for week in weeks if week],
    )


@routes.get("/season")
def season() -> str:
    now = visit()
    table, editions = _season(now)
    return page(
        "editions.html",
        now.settings.name,
        season=table,
        editions=[(each, f"runs/{each.run.id}") for each in editions],
        pages=[f"runs/{each.run.id}" for each in editions],
    )


@routes.get("/runs/<int:number>")
def run(number: int) -> str:
    now = visit()

    def make() -> str:
        now.site.uncached_pages.count()
        history = history_of(now.settings, now.store)
        found = next((each for each in history.runs if each.id == number), None)
        if found is None:
            abort(404, "This tournament has no such run.")
        return run_page(history, found, None, home="../season", games_at="../games/")

    return now.site.run_pages.get((number, _season_revision(now)), make)


@routes.get("/games")
def go_to_game() -> Any:
    """For a form, in which someone has typed a game's id."""
    return redirect(f"games/{_stored_game(request.args.get('id', '')).id}")


@routes.get("/games/<game>")
def game(game: str) -> str:
    return game_page(visit(), game, person=None)


@routes.get("/rules")
def rules() -> str:
    settings = visit().settings
    return page("house_rules.html", settings.name, rules=settings.rules)


def game_page(now: Visit, game: str, person: str | None) -> str:
    """With a roster, only this person's bot has its mistakes and the causes of its faults shown."""
    stored, people = _stored_game(game), now.settings.people
    setup = stored.run.setup
    names = {name: people.labels.get(fold(id_), name) for name, id_ in setup.ids.items()}
    shown = [names[name] for name, id_ in setup.ids.items() if fold(id_) == person]
    secret = shown if setup.has_roster or now.settings.roster else None
    solution = solution_for(setup.rules)
    prefix, _, number = stored.id.rpartition(".")
    return page(
        "game.html",
        now.settings.name,
        games=[viewer_game(stored, names, solution, own=secret, mistakes_of=secret)],
        run=stored.run,
        is_ours=stored.run.file == now.settings.stem,
        prefix=prefix,
        number=int(number),
        last=1 if stored.run.kind == "play" else stored.match.deals * len(stored.seated),
    )


def on_the_ladder(now: Visit, name: str) -> dict[str, Any]:
    """What a bot's public page and its owner's both show."""
    board = now.board
    ranks = {row.bot: row.rank for row in board.standings}
    matches = [(run, match) for run, match in board.matches if name in match.bots]
    matches.sort(key=lambda each: sorted(ranks[bot] for bot in each[1].bots if bot != name))
    return {
        "name": name,
        "row": next((row for row in board.standings if row.bot == name), None),
        "board": board,
        "ranks": ranks,
        "matches": matches,
        "adjusted": now.settings.rank_by != "win_rate",
    }


def _stored_game(text: str) -> StoredGame:
    """An unfinished run's games stay hidden, since it may be resumed on the same dice."""
    try:
        found = find_game(visit().store, text)
    except InputError:
        found = None
    if not (found and found.run.finished):
        abort(404, "There is no such game. An id looks like 7.12.305: run, match and game.")
    return found


def _season_revision(now: Visit) -> object:
    """It changes when the season may have."""
    return now.edits, tuple(now.store.tournament_runs())


def _season(now: Visit) -> tuple[Season | None, list[Counted]]:
    """Without editions there is no season, and the latest run stands in for them."""

    def make() -> tuple[Season | None, list[Counted]]:
        history = history_of(now.settings, now.store)
        if not history.editions():
            return None, [history.counted(each) for each in history.runs[-1:]]
        editions = counted_editions(history)
        return load_season(history, editions), editions

    return now.site.seasons.get(_season_revision(now), make)


def _results(now: Visit) -> Results:
    """The ladder in the form of a run. It has no seed, since each of its runs has its own."""
    settings, board = now.settings, now.board
    analysed = any(row.adjusted_win_rate is not None for row in board.standings)
    return Results(
        name=settings.name,
        seed="",
        rules=asdict(settings.rules),
        games=sum(match.games for _, match in board.matches),
        decisions=0,
        standings=tuple(board.standings),
        matches=tuple(match for _, match in board.matches),
        not_loaded=(),
        faults=(),
        format="ladder",
        players=settings.players,
        rank_by=settings.rank_by if analysed else "win_rate",
        stages=(),
        estimated=board.estimated,
        disqualified=tuple(board.disqualified),
        by_elo=True,
    )


def _ladder_page(now: Visit) -> str:
    results = _results(now)
    return page(
        "ladder.html",
        now.settings.name,
        results=results,
        rows=results.standings,
        scale=results.standings and charts.win_rate_scale(results),
        board=now.board,
        provisional=set(now.board.provisional),
        is_public=True,
        is_started=now.revision > 0,
        MATCHES=MATCHES,
    )


def _ladder_json(now: Visit) -> str:
    data, board = _results(now).to_dict(), now.board
    keys = ("name", "rules", "players", "rank_by", "games", "estimated", "disqualified")
    rows = [row | {"provisional": row["bot"] in board.provisional} for row in data["standings"]]
    matches = [match | {"run": run} for match, (run, _) in zip(data["matches"], board.matches)]
    ladder = {"standings": rows, "waiting": board.waiting, "matches": matches}
    return json.dumps({"version": JSON_VERSION} | {key: data[key] for key in keys} | ladder)
