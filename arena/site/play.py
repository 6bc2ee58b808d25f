"""The pages for playing a game."""

from inspect import getdoc
from typing import Any

from flask import Blueprint, redirect, request

from arena import strategies
from arena.errors import InputError
from arena.game.story import seats_in
from arena.language import _
from arena.report import odds
from arena.report.replay import result_of
from arena.report.verdicts import game_verdict
from arena.report.viewer import viewer_trace
from arena.site.board import Board, new_game
from arena.site.players import (
    begin,
    chosen_move,
    keeps_for_the_page,
    open_game,
    stored_game,
    worth_showing,
)
from arena.site.rendering import page
from arena.site.visits import visit
from arena.solver.cache import solution_for

routes = Blueprint("play", __name__, url_prefix="/play")

_HINTS = 4


def descriptions() -> dict[str, str]:
    return {
        name: str(getdoc(getattr(strategies, name))).split("\n")[0] for name in strategies.__all__
    }


@routes.get("")
def choose(problem: str = "") -> str:
    return page(
        "new_game.html",
        visit().settings.name,
        bots={name: _(text) for name, text in descriptions().items()},
        people=request.form.get("people", _("You")),
        chosen=request.form.getlist("bot") if problem else ["Grandma"],
        rules=visit().settings.rules,
        unfinished=open_game(),
        problem=problem,
    )


@routes.post("")
def start() -> Any:
    people = [name.strip() for name in request.form.get("people", "").splitlines() if name.strip()]
    try:
        game = new_game(visit().settings.rules, people, request.form.getlist("bot"))
    except InputError as error:
        return choose(str(error)), 400
    return begin(game, "play")


@routes.get("/<token>")
def show(token: str) -> str:
    return _page(token, Board(stored_game(token, is_pad=False)))


@routes.post("/<token>")
def act(token: str) -> Any:
    """A form from before the last move, as after a double tap, changes nothing."""
    now, before, action = visit(), stored_game(token, is_pad=False), request.form.get("action")
    now.site.moves.count()
    board = Board(before)
    if request.form.get("step", type=int) != board.step:
        return redirect(token, 303)
    if action == "hint" and board.must_choose:
        now.site.advice.count()
        return _page(token, board, with_hints=True)
    try:
        if action == "throw":
            board.throw()
        elif action in ("bank", "continue") and board.must_choose:
            board.play(chosen_move(board.game, bank=action == "bank"))
        else:
            raise InputError(_("Throw first."))
    except InputError as error:
        return _page(token, board, str(error)), 400
    now.store.browser_games.update(token, before, board.stored, board.is_over)
    return redirect(token, 303)


def _page(token: str, board: Board, problem: str = "", with_hints: bool = False) -> str:
    game, values = board.game, dict[str, Any]()
    names, solution = game.names, solution_for(game.rules)
    if board.is_over:
        people = [seat for seat, bot in enumerate(board.stored.bots) if not bot]
        values = {
            "result": result_of(names, game.state),
            "winners": seats_in(game.state["winners"]),
            "verdicts": [
                game_verdict(names[s], s, game.trace, solution) for s in people if solution
            ],
            "games": [viewer_trace(names, game.rules, game.trace, solution)],
        }
    else:
        seat, view = board.to_move
        hints = worth_showing(view, odds.advice(solution, view)) if solution and with_hints else []
        values = {
            "seat": seat,
            "view": view,
            "kept": request.form.getlist("keep", type=int),
            "keeps": keeps_for_the_page(view) if board.must_choose else {},
            "can_hint": solution is not None,
            "hints": hints[:_HINTS],
        }
    title = visit().settings.name
    return page("board.html", title, board=board, game=game, token=token, problem=problem, **values)
