"""The score pad: it keeps the score of a game with real dice, and advises when it is asked."""

from dataclasses import asdict, replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

import msgspec
from flask import Blueprint, redirect, request

from arena.errors import InputError
from arena.game.entries import Entry
from arena.game.rules import MAX_PLAYERS, PRESETS, Rules
from arena.game.score_pad import ScorePad, Turn
from arena.game.story import seats_in
from arena.language import _, spoken
from arena.report import odds
from arena.report.replay import result_of
from arena.report.verdicts import chances_at, pad_verdicts
from arena.site.pad_forms import corrected_turn, doubt, entry_of, table_of, turn_points
from arena.site.players import (
    adopted,
    begin,
    keeps_for_the_page,
    open_game,
    stored_game,
    worth_showing,
)
from arena.site.rendering import page
from arena.site.visits import visit
from arena.solver.cache import ignored_cap, solution_for
from arena.solver.judging import is_estimated
from arena.solver.solution import Solution
from arena.store.browser_games import BrowserGame

routes = Blueprint("pad", __name__, url_prefix="/advise")

MAX_ENTRIES = 3000
_QUESTIONS = ("advise", "chances", "scores")


@routes.get("")
def choose(problem: str = "") -> Any:
    """It leads back to the open pad. With `?after=`, a new one has that one's players and rules."""
    now, unfinished, after = visit(), open_game(), request.args.get("after")
    if unfinished and after is None and not problem:
        return redirect(f"advise/{unfinished[0]}")
    earlier = now.store.browser_games.find(after or "")
    offered = _offered()
    usual = next((k for k, v in offered.items() if earlier and v == Rules(**earlier.rules)), "")
    return page(
        "new_pad.html",
        now.settings.name,
        offered=offered,
        chosen=request.form.get("rules", usual),
        names=earlier.names if earlier else [],
        form=request.form,
        seats=MAX_PLAYERS,
        unfinished=unfinished,
        problem=problem,
    )


@routes.post("")
def start() -> Any:
    try:
        if (rules := _offered().get(request.form.get("rules", ""))) is None:
            raise InputError(_("Choose the rules."))
        names, scores = table_of(rules)
    except InputError as error:
        return choose(str(error)), 400
    entries: list[Entry] = [scores] if any((*scores.scores, *scores.busts, scores.seat)) else []
    return begin(
        BrowserGame(asdict(rules), names, [""] * len(names), b"", entries=entries), "advise"
    )


def _offered() -> dict[str, Rules]:
    """The tournament's come first."""
    own = visit().settings.rules
    return {"": own} | {name: rules for name, rules in PRESETS.items() if rules != own}


@routes.get("/<token>")
def show(token: str) -> Any:
    return adopted(token, _page(token, stored_game(token, is_pad=True)))


@routes.post("/<token>")
def act(token: str) -> Any:
    """A form from before the last change, as from another phone, changes nothing."""
    now, stored, form = visit(), stored_game(token, is_pad=True), request.form
    now.site.moves.count()
    action, pad = form.get("action", ""), _pad(stored)
    if action == "cancel":
        return redirect(token, 303)
    if form.get("step", type=int) != stored.shown:
        return _page(token, stored, _("The score pad had changed meanwhile. Here it is now.")), 409
    shown: dict[str, Any] = {"form": form}
    try:
        shown["correcting"] = corrected_turn(pad) if "turn" in form else None
        shown["editing"] = action in ("scores", "set")
        if action in _QUESTIONS or not action:
            return _page(token, stored, **shown, **_answer(action, pad))
        changed = _changed(stored, pad, action)
        after, new = _pad(changed), (changed.entries or [])[len(stored.entries or []) :]
        if new and "sure" not in form and (question := doubt(new[0], pad, after)):
            return _page(token, stored, **shown, question=question)
    except InputError as error:
        return _page(token, stored, str(error), **shown), 400
    now.store.browser_games.update(token, stored, changed, after.is_over)
    return redirect(token, 303)


def _pad(stored: BrowserGame) -> ScorePad:
    return ScorePad(Rules(**stored.rules), stored.names, stored.entries or [])


def _changed(stored: BrowserGame, pad: ScorePad, action: str) -> BrowserGame:
    names, entries, now = stored.names, list(stored.entries or []), pad.between
    if action == "undo":
        del entries[-1:]
    elif len(entries) >= MAX_ENTRIES:
        raise InputError(_("This score pad is full. Start a new one from its scores."))
    elif action == "set":
        names, new = table_of(pad.rules, len(names))
        busts = list(now.busts) if pad.rules.bust_penalty else new.busts
        if (new.scores, new.busts, new.seat) != (list(now.scores), busts, now.seat):
            entries.append(new)
    else:
        entries.append(entry_of(action, pad))
    return msgspec.structs.replace(stored, names=names, entries=entries, shown=stored.shown + 1)


def _answer(action: str, pad: ScorePad) -> dict[str, Any]:
    """To a form that changes nothing."""
    left = request.form.get("left", type=int)
    if pad.is_over or (action not in ("advise", "chances") and left is None):
        return {}
    visit().site.advice.count()
    view, solution = pad.view, _solution(pad)
    if left is not None:
        if not 1 <= left <= pad.rules.dice:
            raise InputError(_("That does not fit the game as it stands."))
        points = turn_points()
        answer: dict[str, Any] = {
            "ranked": odds.stop_advice(solution, replace(view, turn_points=points), left)
        }
    elif action == "advise" and pad.must_choose:
        answer = {"ranked": worth_showing(view, odds.advice(solution, view))}
    else:
        answer = {"chances": chances_at(pad, pad.between, solution)}
    return answer | {
        "remark": ignored_cap(pad.rules),
        "estimated": not solution.is_exact(pad.between.scores),
    }


def _solution(pad: ScorePad) -> Solution:
    if solution := solution_for(pad.rules):
        return solution
    raise InputError(_("Chances cannot be worked out under these rules."))


def _ending(pad: ScorePad) -> dict[str, Any]:
    visit().site.advice.count()
    if (solution := solution_for(pad.rules)) is None:
        return {}
    moments = [turn.before for turn in pad.turns] + [pad.between]
    return {
        "curve": [chances_at(pad, moment, solution) for moment in moments],
        "verdicts": pad_verdicts(pad, solution),
        "estimated": is_estimated(solution, len(pad.names)),
    }


def _sheet(pad: ScorePad) -> list[tuple[list[int], list[Turn]]]:
    """The latest row first. Each has scores that were typed, or else turns of one round."""
    rows: list[tuple[list[int], list[Turn]]] = []
    for start, end in pairwise([*sorted({0, *pad.typed_scores}), len(pad.turns)]):
        if start in pad.typed_scores:
            rows.append((pad.typed_scores[start], []))
        rounds = groupby(pad.turns[start:end], attrgetter("round"))
        rows += [([], list(turns)) for number, turns in rounds]
    return rows[::-1]


def _page(token: str, stored: BrowserGame, problem: str = "", **shown: Any) -> str:
    pad, now = _pad(stored), visit()
    values: dict[str, Any] = dict.fromkeys(
        ("correcting", "editing", "question", "ranked", "chances", "remark", "curve", "verdicts")
    )
    if pad.is_over:
        values |= now.site.endings.get((token, stored.shown, spoken.get()), lambda: _ending(pad))
        values |= {
            "result": result_of(pad.names, pad.state),
            "winners": seats_in(pad.state["winners"]),
        }
    else:
        values |= {"view": pad.view, "keeps": keeps_for_the_page(pad.view)}
    values |= {"game": pad, "stored": stored, "token": token, "form": {}, "problem": problem}
    return page("pad.html", now.settings.name, sheet=_sheet(pad), **values | shown)
