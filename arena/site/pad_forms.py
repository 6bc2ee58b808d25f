"""Reading a score pad's forms as entries, and questioning what may be a slip."""

import re
from contextlib import suppress

from flask import request

from arena.config.parsing import Value
from arena.errors import InputError
from arena.game.bot import View
from arena.game.entries import Chosen, Corrected, Entry, Points, Scores, Thrown
from arena.game.reachable import check_scores, dice_left_at
from arena.game.rules import MAX_PLAYERS, MAX_POINTS, PENALTY_BUSTS, STEP, Rules, least_bank
from arena.game.score_pad import ScorePad
from arena.game.scoring import SIX_ONES
from arena.language import _
from arena.site.players import chosen_move, seated

RARE_TURN = 3000
"""From here on, a turn's points are more often a 0 too many, or a player's new total."""


def points_in(typed: str) -> int:
    with suppress(InputError):
        if (points := Value.of(typed.strip() or "0", "").whole(0, MAX_POINTS)) % STEP == 0:
            return points
    raise InputError(
        _("{typed} cannot be right: points come in steps of {step}.", typed=typed, step=STEP)
    )


def turn_points() -> int:
    if points := points_in(request.form.get("points", "")):
        return points
    raise InputError(_("Type the turn’s points first."))


def entry_of(action: str, pad: ScorePad) -> Entry:
    form = request.form
    if action in ("write", "bust") and "turn" in form:
        return Corrected(corrected_turn(pad), turn_points() if action == "write" else 0)
    if action in ("write", "bust") and not pad.is_over:
        return Points(turn_points() if action == "write" else 0)
    if action in ("bank", "continue") and pad.must_choose:
        return Chosen(chosen_move(pad, bank=action == "bank"))
    dice = form.get("dice", "")
    if pad.is_over or pad.must_choose or not re.fullmatch(f"[1-6]{{{pad.dice_left}}}", dice):
        raise InputError(_("That does not fit the game as it stands."))
    return Thrown(tuple(sorted(map(int, dice))))


def corrected_turn(pad: ScorePad) -> int:
    turn = request.form.get("turn", -1, int)
    if turn not in range(pad.settled, len(pad.turns)):
        raise InputError(_("That does not fit the game as it stands."))
    return turn


def table_of(rules: Rules, players: int = 0) -> tuple[list[str], Scores]:
    """The rows that are filled in. If `players` is given, there must be as many."""
    form, blanks = request.form, [""] * MAX_PLAYERS
    rows = zip(form.getlist("name"), form.getlist("score") + blanks, form.getlist("busts") + blanks)
    filled = {at: row for at, row in enumerate(rows) if row[0].strip() or row[1].strip()}
    names = [name.strip() for name, *rest in filled.values()]
    if not all(names) or players not in (0, len(names)):
        raise InputError(_("Every player needs a name."))
    if not 2 <= len(names) <= MAX_PLAYERS:
        raise InputError(_("Type the names of 2 to {most} players.", most=MAX_PLAYERS))
    scores = [points_in(row[1]) for row in filled.values()]
    counts = {str(n): n for n in range(PENALTY_BUSTS)}
    busts = [counts.get(row[2], 0) * bool(rules.bust_penalty) for row in filled.values()]
    if (first := form.get("seat", min(filled), int)) not in filled:
        raise InputError(_("Choose who is to throw."))
    seat = list(filled).index(first)
    check_scores(View.of([1], 0, scores[seat], scores[seat + 1 :] + scores[:seat], rules))
    return seated(names), Scores(scores, busts, seat)


def doubt(entry: Entry, before: ScorePad, after: ScorePad) -> str:
    """What to ask before it is written, if anything."""
    if not isinstance(entry, Points | Corrected):
        return ""
    at, rules = entry.turn if isinstance(entry, Corrected) else len(before.turns), after.rules
    turn, said = after.turns[at], []
    told = {"name": after.names[turn.seat], "points": turn.points}
    if turn.is_void:
        least = least_bank(rules, turn.before.entered[turn.seat])
        said.append(
            _("{name} needs {least} to bank, so {points} scores nothing.", least=least, **told)
        )
    elif turn.points and not dice_left_at(rules, turn.points):
        said.append(_("No dice make {points} under these rules.", **told))
    elif turn.points >= RARE_TURN:
        said.append(
            _(
                "{points} is a lot for one turn. Is that this turn alone, and not {name}’s total?",
                **told,
            )
        )
        if rules.six_ones_wins and rules.dice == 6 and turn.points >= rules.points(SIX_ONES):
            said.append(_("If it was six 1s, tap in the dice instead."))
    for old, new in zip(before.turns[at + 1 :], after.turns[at + 1 :]):
        if new.is_void and not old.is_void:
            told = {"name": after.names[new.seat], "points": new.points, "round": new.round}
            said.append(_("Then {name}’s {points} in round {round} scores nothing.", **told))
    if len(after.turns) < len(before.turns):
        said.append(_("Then the game ends in round {round}.", round=after.turns[-1].round))
    return " ".join(said)
