"""The rules as a page and as a sheet to print: the tournament's, or those of `?game=`."""

from flask import Blueprint, request

from arena.game.rules import Rules
from arena.language import spoken
from arena.report.sheet import sheet_page
from arena.site.players import stored_game
from arena.site.rendering import page
from arena.site.visits import visit

routes = Blueprint("rules", __name__, url_prefix="/rules")


@routes.get("")
def show() -> str:
    token, back = request.args.get("game", ""), ""
    if token:
        back = f"{'play' if stored_game(token).entries is None else 'advise'}/{token}"
    return page(
        "house_rules.html", visit().settings.name, rules=_table()[0], token=token, back=back
    )


@routes.get("/sheet")
def sheet() -> str:
    site, (rules, players), token = visit().site, _table(), request.args.get("game", "")

    def make() -> str:
        site.advice.count()
        return sheet_page(rules, players, f"../rules?game={token}" if token else "../rules")

    return site.sheets.get((rules, players, token, spoken.get()), make)


def _table() -> tuple[Rules, int]:
    if token := request.args.get("game"):
        game = stored_game(token)
        return Rules(**game.rules), len(game.names)
    return visit().settings.rules, visit().settings.players
