"""The score pad: it keeps the score of a game with real dice, and advises when it is asked."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

import msgspec
from flask import Blueprint, redirect, request

from arena.errors import InputError
from arena.game.entries import Entry
from arena.game.rules import MAX_PLAYERS, Rules
from arena.game.score_pad import ScorePad, Turn
from arena.game.story import seats_in
from arena.language import _, spoken
from arena.report import odds
from arena.report.replay import result_of
from arena.report.verdicts import chances_at, pad_verdicts
from arena.site.house_rules import chosen_rules
from arena.site.pad_forms import (
    corrected_table,
    corrected_turn,
    doubt,
    entry_of,
    table_of,
    turn_points,
)
from arena.site.pad_offers import advice_on_offer, offer_in_words
from arena.site.pad_undoing import undoable
from arena.site.players import (
    begin,
    keeps_for_the_page,
    open_game,
    played_here,
    remember_if_none_is_open,
    stored_game,
    worth_showing,
)
from arena.site.rendering import page
from arena.site.solving import NotSolvedYet, needed_to_show, ready_to_show
from arena.site.starting import starting_page
from arena.site.visits import visit
from arena.solver.judging import is_estimated
from arena.solver.round_cap import refuse_low_cap
from arena.solver.solution import Solution
from arena.store.browser_games import BrowserGame

routes = Blueprint("pad", __name__, url_prefix="/advise")

MAX_ENTRIES = 3000
_QUESTIONS = ("advise", "chances", "offer", "scores")
_REMEMBERED_TAPS = 100
_TAP_ID_LENGTH = 32
_LETTERS_ACROSS = 34
"""So many letters fit across the score sheet on the narrowest phone."""
_OPTIONAL_PARTS = (
    "correcting",
    "editing",
    "question",
    "ranked",
    "by_dice",
    "chances",
    "curve",
    "has_unknown_offers",
    "offer",
    "verdicts",
    "is_solving",
    "is_unsolved",
)


@routes.get("")
def choose(problem: str = "") -> Any:
    """Show the page that starts a score pad, or lead back to the one that is open.

    With `?after=TOKEN`, the page offers the players and the rules of that earlier pad.
    """
    now = visit()
    unfinished = open_game()
    after = request.args.get("after")
    if unfinished and after is None and not problem:
        return redirect(f"advise/{unfinished[0]}")
    earlier = now.store.browser_games.find(after or "")
    return page(
        "new_pad.html",
        now.settings.name,
        **starting_page(_pad, earlier),
        names=earlier.names if earlier else [],
        form=request.form,
        seats=MAX_PLAYERS,
        problem=problem,
    )


@routes.post("")
def start() -> Any:
    try:
        rules = chosen_rules(request.form)
        names, scores = table_of(rules)
    except InputError as error:
        return choose(str(error)), 400
    is_under_way = any(scores.scores) or any(scores.busts) or scores.seat != 0
    entries: list[Entry] = [scores] if is_under_way else []
    game = BrowserGame(asdict(rules), names, [""] * len(names), b"", entries=entries)
    return begin(game, "advise")


@routes.get("/<token>")
def show(token: str) -> Any:
    return remember_if_none_is_open(token, _page(token, stored_game(token, is_pad=True)))


@routes.post("/<token>")
def act(token: str) -> Any:
    """Answer a question, or make a change.

    A form from before the last change, as from another phone, changes nothing. A change whose `tap`
    has been made already is answered as the first time, so the browser can always send it again.
    """
    now = visit()
    stored = stored_game(token, is_pad=True)
    form = request.form
    now.site.moves.count()
    action = form.get("action", "")
    tap = form.get("tap", "")[:_TAP_ID_LENGTH]
    if action == "cancel":
        return redirect(token, 303)
    if tap in stored.taps:
        return played_here(token, _page(token, stored))
    shown: dict[str, Any] = {"form": form, "editing": action in ("scores", "set")}
    if form.get("step", type=int) != stored.shown:
        return _page(token, stored, _("The score pad had changed meanwhile."), **shown), 409
    pad = _pad(stored)
    try:
        shown["correcting"] = corrected_turn(pad) if "turn" in form else None
        if action in _QUESTIONS or not action:
            return _page(token, stored, **shown, **_answer(action, pad))
        changed = _changed(stored, pad, action, tap)
        after = _pad(changed)
        added = _added_entry(stored, changed)
        if added is not None and "sure" not in form and (question := doubt(added, pad, after)):
            return _page(token, stored, **shown, question=question)
    except NotSolvedYet:
        return _page(token, stored, **shown, is_solving=True)
    except InputError as error:
        return _page(token, stored, str(error), **shown), 400
    if not now.store.browser_games.update(token, stored, changed, after.is_over):
        return act(token)  # Another came first, so this one is now either repeated or too late.
    return played_here(token, _page(token, changed) if tap else redirect(token, 303))


def _pad(stored: BrowserGame) -> ScorePad:
    return ScorePad(Rules(**stored.rules), stored.names, stored.entries or [])


def _added_entry(before: BrowserGame, after: BrowserGame) -> Entry | None:
    """Return the entry that a change has added. Undoing and renaming add none."""
    old_entries = before.entries or []
    new_entries = after.entries or []
    if len(new_entries) > len(old_entries):
        return new_entries[len(old_entries)]
    return None


def _changed(stored: BrowserGame, pad: ScorePad, action: str, tap: str) -> BrowserGame:
    """Return the stored pad as it will be after the form's action. Nothing is saved yet."""
    names = stored.names
    entries = list(stored.entries or [])
    if action == "undo":
        if not undoable(pad, entries):
            raise InputError(_("There is nothing to undo."))
        entries.pop()
    elif len(entries) >= MAX_ENTRIES:
        raise InputError(_("This score pad is full. Start a new one from its scores."))
    elif action == "set":
        names, entry = corrected_table(pad)
        if entry:
            entries.append(entry)
    else:
        entries.append(entry_of(action, pad))
    taps = (*stored.taps, tap)[-_REMEMBERED_TAPS:] if tap else stored.taps
    return msgspec.structs.replace(
        stored, names=names, entries=entries, shown=stored.shown + 1, taps=taps
    )


def _answer(action: str, pad: ScorePad) -> dict[str, Any]:
    """Return what to show for a form that changes nothing. Raises `NotSolvedYet`."""
    left = request.form.get("left", type=int)
    if action not in ("advise", "chances", "offer") and left is None:
        return {}
    visit().site.advice.count()
    solution = _solution(pad)
    if pad.is_over:
        return {}  # Its page shows the chances whenever there is a solution.
    view = pad.view
    if left is not None:
        if not 1 <= left <= pad.rules.dice:
            raise InputError(_("That does not fit the game as it stands."))
        points = turn_points()
        answer: dict[str, Any] = {
            "ranked": odds.stop_advice(solution, replace(view, turn_points=points), left)
        }
    elif action == "offer":
        answer = advice_on_offer(pad, solution)
    elif action == "advise" and pad.must_choose:
        answer = {"ranked": worth_showing(view, odds.advice(solution, view))}
    else:
        answer = {"chances": chances_at(pad, pad.between, solution)}
    return answer | {"estimated": not solution.is_exact(pad.between.scores)}


def _solution(pad: ScorePad) -> Solution:
    refuse_low_cap(pad.rules)
    if solution := needed_to_show(pad.rules):
        return solution
    raise InputError(_("Chances cannot be worked out under these rules."))


def _ending(pad: ScorePad) -> dict[str, Any]:
    """Return the chances and the verdicts of a finished game. Raises `NotSolvedYet`."""
    if (solution := ready_to_show(pad.rules)) is None:
        return {}
    visit().site.advice.count()
    moments = [turn.before for turn in pad.turns] + [pad.between]
    return {
        "curve": [chances_at(pad, moment, solution) for moment in moments],
        "verdicts": pad_verdicts(pad, solution),
        "estimated": is_estimated(solution, len(pad.names)),
        "has_unknown_offers": any(moment.left and not moment.left.dice for moment in moments),
    }


def _sheet(pad: ScorePad) -> list[tuple[list[int], list[Turn]]]:
    """Return the rows of the score sheet, the latest first.

    A row is a pair. It has either scores that were typed, or the turns of one round.
    """
    rows: list[tuple[list[int], list[Turn]]] = []
    starts = sorted({0, *pad.typed_scores})
    for start, end in pairwise([*starts, len(pad.turns)]):
        if start in pad.typed_scores:
            rows.append((pad.typed_scores[start], []))
        rounds = groupby(pad.turns[start:end], attrgetter("round"))
        rows += [([], list(turns)) for number, turns in rounds]
    return rows[::-1]


def _is_crowded(names: Sequence[str]) -> bool:
    """Whether a phone is too narrow for a column for each player, if no word may be broken."""
    columns = [re.split("[ -]", name) + ["+10,000"] for name in names]
    return sum(max(map(len, words)) for words in columns) > _LETTERS_ACROSS


def _page(token: str, stored: BrowserGame, problem: str = "", **shown: Any) -> str:
    pad = _pad(stored)
    now = visit()
    values: dict[str, Any] = dict.fromkeys(_OPTIONAL_PARTS)
    values["undoable"] = undoable(pad, stored.entries or [])
    values["is_crowded"] = _is_crowded(pad.names)
    if pad.is_over:
        try:
            key = token, stored.shown, spoken.get()
            values |= now.site.endings.get(key, lambda: _ending(pad))
        except NotSolvedYet:
            values["is_unsolved"] = True
        values |= {
            "result": result_of(pad.names, pad.state),
            "winners": seats_in(pad.state["winners"]),
        }
    else:
        values |= {"view": pad.view, "keeps": keeps_for_the_page(pad.view)}
        values["offer"] = offer_in_words(pad)
    values |= {"game": pad, "stored": stored, "token": token, "form": {}, "problem": problem}
    return page("pad.html", now.settings.name, sheet=_sheet(pad), **values | shown)
