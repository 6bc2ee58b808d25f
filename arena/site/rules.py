"""The rules as a page and as a sheet to print: the tournament's, or those of `?game=`."""

from typing import Any

from flask import Blueprint, abort, request

from arena.game.rules import Rules
from arena.language import spoken
from arena.report.sheet import site_sheet
from arena.site.players import stored_game
from arena.site.rendering import page
from arena.site.solving import NotSolvedYet, SolvingFailed, needed_solution, needed_to_show
from arena.site.visits import visit

routes = Blueprint("rules", __name__, url_prefix="/rules")


@routes.get("")
def show() -> str:
    token = request.args.get("game", "")
    back = ""
    if token:
        folder = "play" if stored_game(token).entries is None else "advise"
        back = f"{folder}/{token}"
    rules, _players = _rules_and_players()
    return page("house_rules.html", visit().settings.name, rules=rules, token=token, back=back)


@routes.get("/sheet")
def sheet() -> str:
    """Show the sheet to print. If the rules must be solved first, its chart follows by itself."""
    site = visit().site
    rules, players = _rules_and_players()
    token = request.args.get("game", "")

    def make() -> str:
        solution = needed_to_show(rules)
        site.advice.count()
        return site_sheet(rules, players, solution, token)

    try:
        return site.sheets.get((rules, players, token, spoken.get()), make)
    except NotSolvedYet:
        return site_sheet(rules, players, None, token, is_solving=True)
    except SolvingFailed as error:
        abort(503, str(error))


@routes.get("/solved")
def solved() -> dict[str, Any]:
    """Say whether the rules are solved. A page that waits for that asks until they are."""
    visit().site.moves.count()
    try:
        needed_solution(_rules_and_players()[0])
    except NotSolvedYet:
        return {"solved": False}
    except SolvingFailed as error:
        return {"solved": False, "problem": str(error)}
    return {"solved": True}


def _rules_and_players() -> tuple[Rules, int]:
    """Return the rules and the number of players of `?game=`, or else those of the tournament."""
    if token := request.args.get("game"):
        game = stored_game(token)
        return Rules(**game.rules), len(game.names)
    return visit().settings.rules, visit().settings.players
