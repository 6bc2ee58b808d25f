"""Reading a score pad's forms as entries, and questioning what may be a slip."""

import re
from contextlib import suppress
from typing import NamedTuple

from flask import request

from arena.config.parsing import Value
from arena.errors import InputError
from arena.game.bot import View
from arena.game.entries import (
    Chosen,
    Corrected,
    Declined,
    Entry,
    FinalScores,
    ForgottenBust,
    Points,
    Scores,
    TakenOver,
    Thrown,
)
from arena.game.moves import WINNING_THROW
from arena.game.reachable import check_scores, dice_left_at
from arena.game.rules import (
    MAX_PLAYERS,
    MAX_POINTS,
    PENALTY_BUSTS,
    STEP,
    Rules,
    least_bank,
    reaches_target,
)
from arena.game.score_pad import ScorePad, Turn
from arena.game.scoring import SIX_ONES
from arena.game.story import seats_in
from arena.language import _
from arena.site.players import chosen_move, seated

RARE_TURN = 3000
"""So many points or more for one turn are usually a slip: a 0 too many, or a player's new total."""


def points_in(typed: str) -> int:
    with suppress(InputError):
        points = Value.of(typed.strip() or "0", "").whole(0, MAX_POINTS)
        if points % STEP == 0:
            return points
    raise InputError(
        _("{typed} cannot be right: points come in steps of {step}.", typed=typed, step=STEP)
    )


def turn_points() -> int:
    if points := points_in(request.form.get("points", "")):
        return points
    raise InputError(_("Type the turn’s points first."))


def entry_of(action: str, pad: ScorePad) -> Entry:
    """Return the entry that the form makes. Raises `InputError` if it does not fit the game."""
    form = request.form
    if action in ("write", "bust") and "turn" in form:
        return Corrected(corrected_turn(pad), turn_points() if action == "write" else 0)
    if action == "forgotten":
        return ForgottenBust(corrected_turn(pad, first=pad.first_movable))
    if pad.is_over:
        raise InputError(_("The game is over."))
    if action in ("write", "bust"):
        return Points(turn_points() if action == "write" else 0)
    if action in ("bank", "continue") and pad.must_choose:
        return Chosen(chosen_move(pad, bank=action == "bank"))
    if action in ("take", "decline"):
        return _answer_to_offer(action, pad)
    dice = form.get("dice", "")
    if pad.must_choose or pad.may_answer or not re.fullmatch(f"[1-6]{{{pad.dice_left}}}", dice):
        raise InputError(_("That does not fit the game as it stands."))
    return Thrown(tuple(sorted(map(int, dice))))


def _answer_to_offer(action: str, pad: ScorePad) -> Entry:
    """Return the form's answer. To take over, it must give the dice unless the pad knows them."""
    if not (pad.left and pad.may_answer):
        raise InputError(_("There is nothing to take over."))
    if action == "decline":
        return Declined()
    dice = pad.left.dice or request.form.get("taken", 0, int)
    if not 1 <= dice <= pad.rules.dice:
        raise InputError(_("That does not fit the game as it stands."))
    return TakenOver(dice)


def corrected_turn(pad: ScorePad, first: int = 0) -> int:
    """Return the place of the turn that the form names. It may not be before `first`."""
    turn = request.form.get("turn", -1, int)
    if turn not in range(max(pad.settled, first), len(pad.turns)):
        raise InputError(_("That does not fit the game as it stands."))
    return turn


def table_of(rules: Rules, players: int = 0) -> tuple[list[str], Scores]:
    """Return the names in the form, and the scores from which the game goes on.

    If `players` is given, the form must have that many.
    """
    rows = _filled_rows(players)
    scores = [row.score for row in rows]
    busts = [row.busts if rules.bust_penalty else 0 for row in rows]
    places = [row.place for row in rows]
    first = request.form.get("seat", places[0], int)
    if first not in places:
        raise InputError(_("Choose who is to throw."))
    seat = places.index(first)
    opponents = scores[seat + 1 :] + scores[:seat]
    check_scores(View.of([1], 0, scores[seat], opponents, rules))
    return seated([row.name for row in rows]), Scores(scores, busts, seat)


def corrected_table(pad: ScorePad) -> tuple[list[str], Entry | None]:
    """Return the names and the entry from the form "Correct names and scores".

    The entry is None if only names have changed.
    """
    now = pad.between
    if pad.is_over:
        rows = _filled_rows(len(pad.names))
        names = seated([row.name for row in rows])
        scores = [row.score for row in rows]
        if scores == list(now.scores):
            return names, None
        _check_same_ending(pad, scores)
        return names, FinalScores(scores)
    names, typed = table_of(pad.rules, len(pad.names))
    busts = list(now.busts) if pad.rules.bust_penalty else typed.busts
    if typed == Scores(list(now.scores), busts, now.seat):
        return names, None
    return names, typed


class _Row(NamedTuple):
    place: int
    name: str
    score: int
    busts: int


def _filled_rows(players: int) -> list[_Row]:
    """Return the form's rows that are not blank. If `players` is not 0, there must be that many."""
    form = request.form
    blanks = [""] * MAX_PLAYERS
    typed = zip(
        form.getlist("name"), form.getlist("score") + blanks, form.getlist("busts") + blanks
    )
    bust_counts = {str(n): n for n in range(PENALTY_BUSTS)}
    rows = [
        _Row(place, name.strip(), points_in(score), bust_counts.get(busts, 0))
        for place, (name, score, busts) in enumerate(typed)
        if name.strip() or score.strip()
    ]
    if not all(row.name for row in rows) or players not in (0, len(rows)):
        raise InputError(_("Every player needs a name."))
    if not 2 <= len(rows) <= MAX_PLAYERS:
        raise InputError(_("Type the names of 2 to {most} players.", most=MAX_PLAYERS))
    return rows


def _check_same_ending(pad: ScorePad, scores: list[int]) -> None:
    """Refuse final scores with which the game would have had other winners, or none yet."""
    if any(throw.move == WINNING_THROW for throw in pad.turns[-1].throws):
        return
    leaders = [seat for seat, score in enumerate(scores) if score == max(scores)]
    was_reached = reaches_target(pad.rules, max(pad.between.scores))
    falls_short = was_reached and not reaches_target(pad.rules, max(scores))
    if falls_short or leaders != seats_in(pad.state["winners"]):
        raise InputError(
            _("These scores would change how the game ended. Undo, or correct the turn itself.")
        )


def doubt(entry: Entry, before: ScorePad, after: ScorePad) -> str:
    """Return what to ask before the entry is written. It is empty if nothing looks like a slip."""
    if isinstance(entry, Points):
        doubts = _doubts_of_turn(after, after.turns[len(before.turns)])
        if 0 < entry.points <= before.taken:
            doubts.append(
                _(
                    "{name} took over {taken}, so the turn must have more than {points}.",
                    name=before.names[before.seat],
                    taken=before.taken,
                    points=entry.points,
                )
            )
    elif isinstance(entry, Corrected):
        doubts = _doubts_of_turn(after, after.turns[entry.turn])
        doubts += _later_losses(
            after, before.turns[entry.turn + 1 :], after.turns[entry.turn + 1 :]
        )
    elif isinstance(entry, ForgottenBust):
        doubts = _later_losses(after, before.turns[entry.turn :], after.turns[entry.turn + 1 :])
    else:
        doubts = []
    is_amendment = isinstance(entry, Corrected | ForgottenBust)
    if is_amendment and after.is_over and (before.throws or before.must_choose):
        name = before.names[before.seat]
        doubts.append(_("The game is then over, so {name}’s unfinished turn drops out.", name=name))
    return " ".join(doubts)


def _doubts_of_turn(pad: ScorePad, turn: Turn) -> list[str]:
    rules = pad.rules
    details = {"name": pad.names[turn.seat], "points": turn.points}
    if turn.is_void:
        least = least_bank(rules, turn.before.entered[turn.seat])
        return [
            _("{name} needs {least} to bank, so {points} scores nothing.", least=least, **details)
        ]
    if turn.points and not dice_left_at(rules, turn.points):
        return [_("No dice make {points} under these rules.", **details)]
    on_offer = turn.before.left.points if turn.before.left else 0
    if turn.points - on_offer < RARE_TURN:
        return []
    doubts = [
        _(
            "{points} is a lot for one turn. Is that this turn alone, and not {name}’s total?",
            **details,
        )
    ]
    if rules.six_ones_wins and rules.dice == 6 and turn.points >= rules.points(SIX_ONES):
        doubts.append(_("If it was six 1s, tap in the dice instead."))
    return doubts


def _later_losses(pad: ScorePad, before: list[Turn], after: list[Turn]) -> list[str]:
    """Say which turns after a correction no longer count, or take over other points."""
    doubts = []
    for old, new in zip(before, after):
        if new.is_void and not old.is_void:
            details = {"name": pad.names[new.seat], "points": new.points, "round": new.round}
            doubts.append(_("Then {name}’s {points} in round {round} scores nothing.", **details))
        elif new.taken != old.taken:
            doubts.append(
                _(
                    "Then {name} takes over {points} in round {round}, and not {before}.",
                    name=pad.names[new.seat],
                    points=new.taken,
                    round=new.round,
                    before=old.taken,
                )
            )
    if dropped := before[len(after) :]:
        turns = ", ".join(_turn_in_words(pad, turn) for turn in dropped)
        doubts.append(_("Then the game ends in round {round}.", round=pad.turns[-1].round))
        if len(dropped) == 1:
            doubts.append(_("This turn drops out: {turn}.", turn=turns))
        else:
            doubts.append(_("These turns drop out: {turns}.", turns=turns))
    return doubts


def _turn_in_words(pad: ScorePad, turn: Turn) -> str:
    name = pad.names[turn.seat]
    if turn.points:
        return _(
            "{name}’s {points} in round {round}", name=name, points=turn.points, round=turn.round
        )
    return _("{name}’s bust in round {round}", name=name, round=turn.round)
