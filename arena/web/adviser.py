"""The adviser: the right move at a real table."""

import re
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, request

from arena.errors import InputError
from arena.game.bot import View
from arena.game.reachable import check_reachable
from arena.game.rules import MAX_PLAYERS, MAX_POINTS, Rules
from arena.game.scoring import Keep
from arena.parsing import Value
from arena.report import odds
from arena.solver.cache import ignored_cap, solve
from arena.web.rendering import page
from arena.web.site import visit

routes = Blueprint("adviser", __name__)


@routes.get("/advise")
def advise() -> tuple[str, int]:
    now, problem, remark, ranked = visit(), "", "", []
    rules, asked = now.settings.rules, request.args
    if asked.get("dice", "").strip():
        now.site.advice.count()
        try:
            view = _position(rules)
            remark = odds.why_no_advice(view)
            if not remark:
                remark = f"{odds.position_line(view)} {ignored_cap(rules)}".strip()
                ranked = _linked(view, odds.advice(solve(rules, estimate=True), view))
        except InputError as error:
            problem, remark = str(error), ""
    scores = asked.getlist("opponent")[: MAX_PLAYERS - 1] or [""] * (now.settings.players - 1)
    busts = asked.getlist("opponent_busts") + [""] * len(scores)
    text = page(
        "adviser.html",
        now.settings.name,
        rules=rules,
        asked=asked,
        opponents=list(zip(scores, busts)),
        most_opponents=MAX_PLAYERS - 1,
        problem=problem,
        remark=remark,
        ranked=ranked,
    )
    return text, 400 if problem else 200


def _position(rules: Rules) -> View:
    asked = request.args
    dice = re.sub(r"[\s,]", "", asked["dice"])
    if not re.fullmatch("[0-9]+", dice):
        raise InputError("Give the dice as digits, such as 1 1 5 2 3 4.")
    opponents = [_number(each, "An opponent's score") for each in asked.getlist("opponent")]
    view = View.of(
        map(int, dice),
        _number(asked.get("turn", ""), "The points kept"),
        _number(asked.get("score", ""), "Your score"),
        opponents or [0] * (visit().settings.players - 1),
        rules,
        busts=_number(asked.get("busts", ""), "Your busts"),
        opponent_busts=[_number(each, "Their busts") for each in asked.getlist("opponent_busts")],
    )
    check_reachable(view, "in this turn")
    return view


def _number(text: str, label: str) -> int:
    return Value.of(text, label).whole(0, 2 * MAX_POINTS) if text.strip() else 0


def _linked(view: View, ranked: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each move with its `next` address. Stops that score nothing are all alike, so one will do."""
    keeps = {keep.dice: keep for keep in view.keeps}
    void = [move for move in ranked if move["bank"] and not view.can_bank(keeps[move["keep"]])]
    shown = (move for move in ranked if move not in void[1:])
    return [move | {"next": _next(view, keeps[move["keep"]], move["bank"])} for move in shown]


def _next(view: View, keep: Keep, bank: bool) -> str:
    """The form's address as it is after this move."""
    total, asked = view.total(keep), dict[str, Any](request.args.lists())
    asked |= {"dice": "", "turn": "" if bank else total}
    if bank and view.can_bank(keep):
        asked |= {"score": view.score + total, "busts": ""}
    return f"advise?{urlencode({key: each for key, each in asked.items() if each}, doseq=True)}"
