"""The pages for playing a game."""

from inspect import getdoc
from typing import Any

from flask import Blueprint, abort, redirect, request

from arena import strategies
from arena.errors import InputError
from arena.game.bot import View
from arena.report import odds
from arena.report.replay import game_verdict, result_of
from arena.report.rules import why_no_bank
from arena.report.viewer import viewer_trace
from arena.solver.cache import solution_for
from arena.web.rendering import page
from arena.web.site import visit
from arena.web.table import Table, may_stop, new_game

routes = Blueprint("play", __name__, url_prefix="/play")

_HINTS = 4


@routes.get("")
def choose(problem: str = "") -> str:
    about = {name: str(getdoc(getattr(strategies, name))) for name in strategies.__all__}
    return page(
        "new_game.html",
        visit().settings.name,
        bots={name: text.split("\n")[0] for name, text in about.items()},
        people=request.form.get("people", "You"),
        chosen=request.form.getlist("bot") if problem else ["Grandma"],
        rules=visit().settings.rules,
        problem=problem,
    )


@routes.post("")
def start() -> Any:
    now, lines = visit(), request.form.get("people", "").splitlines()
    people = [name.strip() for name in lines if name.strip()]
    try:
        game = new_game(now.settings.rules, people, request.form.getlist("bot"))
    except InputError as error:
        return choose(str(error)), 400
    now.site.new_games.count()
    return redirect(f"play/{now.store.browser_games.add(game)}", 303)


@routes.get("/<token>")
def show(token: str) -> str:
    return _page(_table(token))


@routes.post("/<token>")
def act(token: str) -> Any:
    """A form from before the last move, as after a double tap, changes nothing."""
    now, table, action = visit(), _table(token), request.form.get("action")
    now.site.moves.count()
    if request.form.get("step", type=int) != table.step:
        return redirect(token, 303)
    kept = request.form.getlist("keep", type=int)
    if action == "hint" and table.must_choose:
        now.site.advice.count()
        return _page(table, kept=kept, with_hints=True)
    try:
        if action == "throw":
            after = table.after_throwing()
        elif action in ("bank", "continue"):
            dice = table.to_move[1].dice if table.must_choose else ()
            faces = [face for at, face in enumerate(dice) if at in kept]
            after = table.after_keeping(faces, bank=action == "bank")
        else:
            raise InputError("That is no move.")
    except InputError as error:
        return _page(table, str(error), kept), 400
    now.store.browser_games.update(token, table.game, after.game, after.is_over)
    return redirect(token, 303)


def _table(token: str) -> Table:
    game = visit().store.browser_games.find(token)
    if game is None:
        abort(404, "There is no such game. Old ones make room for new ones.")
    return Table(game)


def _page(
    table: Table, problem: str = "", kept: list[int] | None = None, with_hints: bool = False
) -> str:
    """`kept` are the places of the dice that are marked."""
    title, names, solution = visit().settings.name, table.game.names, solution_for(table.rules)
    shared = {"table": table, "names": names, "problem": problem}
    if table.is_over:
        people = [seat for seat, bot in enumerate(table.game.bots) if not bot]
        return page(
            "game_over.html",
            title,
            **shared,
            result=result_of(names, table.trace.games[0]),
            verdicts=[game_verdict(names[s], s, table.trace, solution) for s in people if solution],
            games=[viewer_trace(names, table.rules, table.trace, solution)],
        )
    seat, view = table.to_move
    hints = odds.advice(solution, view) if solution and with_hints else []
    stoppable = {keep.dice for keep in view.keeps if may_stop(view, keep)}
    return page(
        "table.html",
        title,
        **shared,
        seat=seat,
        view=view,
        kept=kept or [],
        keeps=_keeps(view) if table.must_choose else {},
        can_hint=solution is not None,
        hints=[each for each in hints if not each["bank"] or each["keep"] in stoppable][:_HINTS],
    )


def _keeps(view: View) -> dict[str, dict[str, Any]]:
    """For the page's script, by the dice as digits."""
    return {
        "".join(map(str, keep.dice)): {
            "total": view.total(keep),
            "left": keep.dice_left,
            "may_stop": may_stop(view, keep),
            "no_bank": "" if view.can_bank(keep) else why_no_bank(view, keep),
        }
        for keep in view.keeps
    }
