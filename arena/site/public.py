"""The pages that anyone sees: the ladder, the bots, the season and the stored games."""

import json
import re
from dataclasses import asdict
from typing import Any, NoReturn
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, redirect, request

from arena.course.pages import run_page
from arena.errors import InputError
from arena.game.entrant import EntrantId
from arena.language import wished
from arena.naming import Names, called
from arena.report import charts
from arena.report.figures import ladder_ranked_by
from arena.report.viewer import viewer_game
from arena.site import seasons
from arena.site.ladder.matchmaker import MATCHES
from arena.site.rendering import page, root
from arena.site.visits import Visit, visit
from arena.solver.cache import solution_to_show
from arena.stats.results import JSON_VERSION, Match
from arena.store.cache import Cache
from arena.store.games import StoredGame, find_game
from arena.text import from_file_name, slug

routes = Blueprint("public", __name__)

_MATCHES_A_PAGE = 500


@routes.get("/")
def front_page() -> str:
    now = visit()
    key = "page", now.revision, now.edits, wished.get()
    return now.site.ladder_pages.get(key, lambda: _ladder_page(now))


@routes.get("/standings.json")
def standings() -> Response:
    now = visit()
    text = now.site.ladder_pages.get(("json", now.revision, now.edits), lambda: _ladder_json(now))
    return Response(text, mimetype="application/json")


@routes.get("/bots/<address>")
def bot(address: str) -> str:
    """Show the page of the bot that has this address, or this name."""
    now = visit()
    key = address, now.revision, seasons.revision(now), wished.get()
    return now.site.bot_pages.get(key, lambda: _bot_page(now, address))


def _bot_page(now: Visit, address: str) -> str:
    label = _label_at(now, address)
    if label is None:
        abort(404, "No bot of that name is on the ladder.")
    row = seasons.row_in_season(seasons.overview(now), label)
    weeks = row.weeks if row else ()
    return page(
        "bot.html",
        now.settings.name,
        **on_the_ladder(now, label),
        description=now.ladder.descriptions.get(label, ""),
        weeks=[week for week in weeks if week],
    )


def _label_at(now: Visit, address: str) -> str | None:
    """Return the label of the bot that has this address, or else of one that is called so."""
    addresses = now.addresses
    for label, bots_address in addresses.items():
        if bots_address == address:  # The site's own links end here, and need no search by name.
            return label

    def names_of(label: str) -> Names:
        return Names(ids=(addresses[label],), labels=(label,), code=(from_file_name(slug(label)),))

    return next(iter(called(address, addresses, names_of)), None)


@routes.get("/season")
def season() -> str:
    now = visit()
    overview = seasons.overview(now)
    pages = {view.run.id: f"runs/{view.run.id}" for view in overview.runs}
    return page("editions.html", now.settings.name, **vars(overview), pages=pages)


@routes.get("/runs/<int:number>")
def run(number: int) -> str:
    now = visit()

    def make() -> str:
        now.site.uncached_pages.count()
        history_and_run = seasons.public_runs(now).get(number)
        if history_and_run is None:
            _lead_to_correction(now, number, "")
        return run_page(*history_and_run, None, home="../season", site="../")

    return now.site.run_pages.get((number, seasons.revision(now), wished.get()), make)


@routes.get("/runs/<int:number>/matches")
def matches(number: int) -> str:
    now = visit()
    view = next((each for each in seasons.overview(now).runs if each.run.id == number), None)
    if view is None:
        _lead_to_correction(now, number, "/matches")
    all_matches = view.ranking.matches
    first = max(request.args.get("from", 0, int), 0)
    return page(
        "run_matches.html",
        now.settings.name,
        run=view.run,
        results=view.ranking,
        is_corrected=view.run.id in seasons.corrections(now).values(),
        matches=all_matches[first : first + _MATCHES_A_PAGE],
        first=first,
        total=len(all_matches),
        step=_MATCHES_A_PAGE,
    )


def _lead_to_correction(now: Visit, number: int, page_of_run: str) -> NoReturn:
    """Redirect from a run that is not public to the run that corrected it, or else answer 404."""
    present = seasons.corrections(now).get(number)
    if present is None:
        abort(404, "This tournament has no such run.")
    abort(redirect(f"{root()}runs/{present}{page_of_run}"))


@routes.get("/games")
def go_to_game() -> Any:
    return redirect(f"games/{typed_game()}")


def typed_game() -> str:
    """Return the id of the game that someone has typed into a form.

    They have typed either the whole id, or the game's number within the form's `match`.
    """
    typed = request.args.get("id", "").strip()
    match = request.args.get("match", "")
    if match and typed.isdecimal():
        first = _stored_game(f"{match}.1")
        last = first.match.deals * len(first.seated)
        if not 1 <= int(typed[:20]) <= last:
            abort(404, f"That match has the games 1 to {last:,}.")
        typed = f"{match}.{typed}"
    return _stored_game(typed).id


@routes.get("/games/<game>")
def game(game: str) -> str:
    return game_page(visit(), game, person=None)


def game_page(now: Visit, game: str, person: str | None) -> str:
    """Return the page of a stored game, as this person sees it, or as anyone does.

    With a roster, only this person's bot has its mistakes and the causes of its faults shown.
    """
    stored = _stored_game(game)
    run = stored.run
    is_of_a_corrected_run = _run_number_in(game) in seasons.corrections(now)
    if is_of_a_corrected_run:
        abort(redirect(f"{stored.id}?{urlencode({'formerly': game})}"))
    history = seasons.history_with(now, run)
    ids = seasons.ids_of(now, history)
    labels = ids.labels(run)
    person_id = EntrantId.of("", person) if person else None
    own_labels = [
        labels[key] for key, entrant in run.entrants.items() if ids.today(entrant.id) == person_id
    ]
    has_roster = run.setup.has_roster or history.has_roster
    revealed = own_labels if has_roster else None  # None reveals every bot.
    solution = solution_to_show(run.setup.rules)
    prefix, _, number = stored.id.rpartition(".")
    return page(
        "game.html",
        now.settings.name,
        games=[viewer_game(stored, labels, solution, own=revealed, mistakes_of=revealed)],
        run=stored.run,
        prefix=prefix,
        moved_games=_moved_games(now, stored),
        number=int(number),
        last=stored.match.deals * len(stored.seated),
    )


def _moved_games(now: Visit, game: StoredGame) -> dict[str, Any]:
    """Tell the viewer the id that led to this game from before a correction, if one did."""
    former = request.args.get("formerly", "")
    if seasons.corrections(now).get(_run_number_in(former)) != game.run.id:
        return {}
    return {"runs": [], "matches": {former.rpartition(".")[0]: game.id.rpartition(".")[0]}}


def on_the_ladder(now: Visit, name: str) -> dict[str, Any]:
    """Return what a bot's public page and its owner's page both show of the ladder."""
    ladder = now.ladder
    ranks = {row.bot: row.rank for row in ladder.standings}
    places = {row.bot: place for place, row in enumerate(ladder.standings)}
    ranked = sum(not row.yardstick for row in ladder.standings)
    matches = [(run, match) for run, match in ladder.matches if name in match.bots]

    def ranks_of_opponents(run_and_match: tuple[int, Match]) -> list[int]:
        _, match = run_and_match
        return sorted(places[bot] for bot in match.bots if bot != name)

    matches.sort(key=ranks_of_opponents)
    return {
        "name": name,
        "row": next((row for row in ladder.standings if row.bot == name), None),
        "ladder": ladder,
        "ranks": ranks,
        "place": f"Rank {ranks[name]} of {ranked}" if ranks.get(name) else "A yardstick",
        "addresses": now.addresses,
        "matches": matches,
        "adjusted": now.settings.rank_by != "win_rate",
    }


def _stored_game(text: str) -> StoredGame:
    """Return the game that has this id, or answer 404 if there is none or it is not public.

    An id from before a correction gives the same game in the edition as it stands. If the
    correction removed that game, the visitor is sent to the edition's page.
    """
    now = visit()
    present = seasons.corrections(now).get(_run_number_in(text))
    if present:
        stored = _find(now, seasons.id_after_correction(now, text, present))
        # The fragment takes the place of one that names the game, which would lead back here.
        return stored or abort(redirect(f"{root()}runs/{present}#corrected"))
    stored = _find(now, text)
    if not (stored and seasons.is_public(now, stored.run)):
        abort(404, "There is no such game. An id looks like 7.12.305: run, match and game.")
    return stored


def _find(now: Visit, game: str) -> StoredGame | None:
    try:
        # The replaying code is loaded here, and is quicker than opening the cache's file.
        return find_game(now.store, game, Cache(None))
    except InputError:
        return None


def _run_number_in(game: str) -> int:
    """Return the run's number in a game's whole id, such as 7.12.305. For other texts, return 0."""
    whole = re.fullmatch(r"([0-9]{1,18})\.[0-9]{1,18}\.[0-9]{1,18}", game)
    return int(whole[1]) if whole else 0


def _ladder_page(now: Visit) -> str:
    ladder = now.ladder
    rows = ladder.standings
    return page(
        "ladder.html",
        now.settings.name,
        results=ladder,
        rows=rows,
        ranked_by=ladder_ranked_by(ladder.rank_by),
        scale=charts.win_rate_scale(rows, ladder.players) if rows else None,
        addresses=now.addresses,
        provisional=set(ladder.provisional),
        players=now.settings.players,
        is_public=True,
        by_elo=True,
        rules=now.settings.rules,
        is_started=now.revision > 0,
        MATCHES=MATCHES,
    )


def _ladder_json(now: Visit) -> str:
    settings = now.settings
    ladder = now.ladder
    data = {
        "version": JSON_VERSION,
        "name": settings.name,
        "rules": asdict(settings.rules),
        "players": settings.players,
        "rank_by": ladder.rank_by,
        "games": ladder.games,
        "estimated": ladder.estimated,
        "disqualified": ladder.disqualified,
        "standings": [
            vars(row) | {"provisional": row.bot in ladder.provisional} for row in ladder.standings
        ],
        "waiting": ladder.waiting,
        "matches": [vars(match) | {"run": run} for run, match in ladder.matches],
    }
    return json.dumps(data)
