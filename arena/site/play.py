"""The pages for playing a game."""

from typing import Any

from flask import Blueprint, redirect, request

from arena.errors import InputError
from arena.game.bot import Offer
from arena.game.human import RefereedGame
from arena.game.rules import Rules
from arena.game.story import describe_offer, seats_in
from arena.language import _
from arena.report import odds
from arena.report.replay import result_of
from arena.report.verdicts import game_verdict
from arena.report.viewer import viewer_trace
from arena.site.board import Board, new_game
from arena.site.house_rules import chosen_rules, form_for
from arena.site.players import (
    begin,
    chosen_move,
    keeps_for_the_page,
    played_here,
    stored_game,
    worth_showing,
)
from arena.site.rendering import page
from arena.site.rivals import descriptions, shown_names, stored_name
from arena.site.solving import (
    NotSolvedYet,
    SolvingFailed,
    needed_solution,
    needed_to_show,
    ready_to_show,
)
from arena.site.starting import starting_page
from arena.site.visits import visit
from arena.solver.round_cap import refuse_low_cap
from arena.store.browser_games import BrowserGame
from arena.strategies.solved import cannot_be_estimated

routes = Blueprint("play", __name__, url_prefix="/play")

_HINTS = 4


@routes.get("")
def choose(problem: str = "") -> str:
    return page(
        "new_game.html",
        visit().settings.name,
        **starting_page(_game),
        bots={name: (_(name), _(text)) for name, text in descriptions().items()},
        people=request.form.get("people", _("You")),
        chosen=request.form.getlist("bot") if problem else ["Grandma"],
        problem=problem,
    )


@routes.post("")
def start() -> Any:
    lines = request.form.get("people", "").splitlines()
    people = [stored_name(name.strip()) for name in lines if name.strip()]
    try:
        game = new_game(chosen_rules(request.form), people, request.form.getlist("bot"))
    except InputError as error:
        return choose(str(error)), 400
    return begin(game, "play")


@routes.get("/<token>")
def show(token: str) -> str:
    stored = stored_game(token, is_pad=False)
    try:
        board = _board(token, stored)
    except (NotSolvedYet, SolvingFailed) as error:
        return _waiting_page(token, stored, str(error))
    return _page(token, board)


@routes.post("/<token>")
def act(token: str) -> Any:
    """Make the form's move, or show a hint.

    A form from before the last move, as after a double tap, changes nothing.
    """
    now = visit()
    before = stored_game(token, is_pad=False)
    action = request.form.get("action")
    now.site.moves.count()
    try:
        board = _board(token, before)
    except (NotSolvedYet, SolvingFailed) as error:
        return _waiting_page(token, before, str(error))
    if request.form.get("step", type=int) != board.step:
        return redirect(token, 303)
    if action == "hint":
        now.site.advice.count()
    try:
        if action == "hint" and (board.must_choose or board.offer or board.is_over):
            return _page(token, board, hints=_hints(board))
        if action == "throw":
            board.throw()
        elif action in ("take", "decline"):
            board.answer(takes_over=action == "take")
        elif action in ("bank", "continue") and board.must_choose:
            board.play(chosen_move(board.game, bank=action == "bank"))
        else:
            raise InputError(_("Throw first."))
    except NotSolvedYet:
        return _page(token, board, is_solving=True)
    except InputError as error:
        return _page(token, board, problem=str(error)), 400
    now.store.browser_games.update(token, before, board.stored, board.is_over)
    return played_here(token, redirect(token, 303))


def _game(stored: BrowserGame) -> RefereedGame:
    return RefereedGame(Rules(**stored.rules), shown_names(stored), stored.key, stored.moves)


def _board(token: str, stored: BrowserGame) -> Board:
    """Return the game's board.

    It raises `NotSolvedYet` if `Optimal` has yet to play, and cannot until the rules are solved.
    """
    if "Optimal" in stored.bots and visit().store.browser_games.find(token, finished=False):
        return Board(stored, needed_solution(Rules(**stored.rules)))
    return Board(stored)


def _hints(board: Board) -> list[dict[str, Any]]:
    """Return the best moves. Raises `NotSolvedYet`.

    A finished game has no hints, but this still asks for the solution, which its verdicts need.
    """
    refuse_low_cap(board.game.rules)
    solution = needed_to_show(board.game.rules)
    if solution is None or board.is_over:
        return []
    view = board.to_move[1]
    if isinstance(view, Offer):
        return odds.offer_advice(solution, view)
    return worth_showing(view, odds.advice(solution, view))[:_HINTS]


def _waiting_page(token: str, stored: BrowserGame, problem: str) -> str:
    names = shown_names(stored)
    return page("waiting.html", visit().settings.name, names=names, token=token, problem=problem)


def _page(token: str, board: Board, **shown: Any) -> str:
    values = _ending(board) if board.is_over else _position(board)
    values |= {"board": board, "game": board.game, "token": token, "hints": [], "is_solving": False}
    return page("board.html", visit().settings.name, **values | shown)


def _position(board: Board) -> dict[str, Any]:
    """Return what board.html shows of a game that is under way."""
    seat, view = board.to_move
    return {
        "seat": seat,
        "describe_offer": describe_offer,
        "view": view,
        "kept": request.form.getlist("keep", type=int),
        "keeps": keeps_for_the_page(board.game.view) if board.must_choose else {},
        "can_hint": not cannot_be_estimated(board.game.rules),
    }


def _ending(board: Board) -> dict[str, Any]:
    """Return what board.html shows of a finished game."""
    game = board.game
    try:
        solution = ready_to_show(game.rules)
        is_unsolved = False
    except NotSolvedYet:
        solution = None
        is_unsolved = True
    verdicts = []
    if solution:
        people = [seat for seat, bot in enumerate(board.stored.bots) if not bot]
        verdicts = [game_verdict(game.names[seat], seat, game.trace, solution) for seat in people]
    return {
        "result": result_of(game.names, game.state),
        "winners": seats_in(game.state["winners"]),
        "verdicts": verdicts,
        "is_unsolved": is_unsolved,
        "same_rules": form_for(game.rules),
        "games": [viewer_trace(game.names, game.rules, game.trace, solution)],
    }
