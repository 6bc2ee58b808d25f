"""Bots in any language: the referee's end of the JSON-lines protocol in docs/protocol.md."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any

from arena.game import moves
from arena.game.bot import IllegalMove, Move, Offer, View
from arena.game.faults import ILLEGAL_MOVE, MAX_MESSAGE, Fault
from arena.game.observed import Event, events_in
from arena.game.packed import Array
from arena.game.views import by_column, offer_maker, view_maker
from arena.hosting.inside.answering import Forfeits
from arena.hosting.link import Link
from arena.hosting.seats.base import RemoteSeat

VERSION = 1

_FIELDS = (
    *("dice", "turn_points", "score", "opponent_scores", "round", "entered", "last_turn"),
    *("busts", "opponent_busts"),
)
_OFFER_FIELDS = (
    *("points", "dice_left", "score", "opponent_scores", "round", "last_turn"),
    *("busts", "opponent_busts"),
)


class ProgramSeat(RemoteSeat):
    def _forget(self, games: Sequence[int]) -> None:
        """Give these games new ids, so that the program takes them for games it has not seen."""
        for game in games:
            self._ids[game] = _short_hash(self._ids[game])

    @cached_property
    def _ids(self) -> list[str]:
        """Return the id by which the program knows each game."""
        return [_short_hash(f"{self._spec.seed}/{n}") for n in range(self._spec.games)]

    def _handshake(self, link: Link) -> None:
        """Send the program `start`, and wait for its `ready`, which says what else to send it."""
        spec = self._spec
        start = {
            "type": "start",
            "protocol": VERSION,
            "rules": asdict(spec.rules),
            "players": spec.players,
            "params": spec.entrant.params,
            "seed": int(_short_hash(spec.seed)[:8], 16),
        }
        take = partial(_take_line, link, "ready")
        ready = link.exchange(_line(start), take, link.limits.load_seconds)
        self._observes = ready.get("observe") is True
        self._takes_over = ready.get("take_over") is True

    def _tell(self, observations: Array) -> None:
        """Send the program these observations as events, and wait until it has taken them in."""
        link = self._link
        assert link
        spec = self._spec
        events = events_in(by_column(observations), spec.rules, spec.players, self._takes_over)
        told = [_event(self._ids[event.game], event) for event in events]
        if not told:
            return
        request = _line({"type": "observe", "events": told})
        take = partial(_take_line, link, "observed")
        link.exchange(request, take, link.limits.call_seconds(len(told)))

    def _decide(self, positions: Array) -> tuple[bytes, Forfeits]:
        """Ask the program for a move at each position. Return the moves, and why any forfeit."""
        views = dict(view_maker(self._spec.rules, len(positions))(by_column(positions)))
        shown = [_position(self._ids[game], view) for game, view in views.items()]
        answers = self._exchange({"type": "decide", "positions": shown}, "moves", len(shown))
        need = "'moves' must be a list with one move for each position"
        return self._encode_all(views, answers, _encode, need)

    def _answer_offers(self, offers: Array) -> tuple[bytes, Forfeits]:
        """Ask the program whether it takes over each offer."""
        by_game = dict(offer_maker(self._spec.rules, len(offers))(by_column(offers)))
        shown = [_offer(self._ids[game], offer) for game, offer in by_game.items()]
        answers = self._exchange({"type": "offers", "offers": shown}, "take_over", len(shown))
        need = "'take_over' must be a list with true or false for each offer"
        return self._encode_all(by_game, answers, _encode_answer, need)

    def _exchange(self, message: dict[str, Any], key: str, positions: int) -> Any:
        """Send a message about so many positions, and return what the reply has under this key."""
        link = self._link
        assert link
        seconds = link.limits.call_seconds(positions)
        return link.exchange(_line(message), partial(_take_line, link, key), seconds)[key]

    def _encode_all(
        self, asked: dict[int, Any], answers: Any, encode: Callable[[Any, Any], int], need: str
    ) -> tuple[bytes, Forfeits]:
        """Return the bytes of the program's answers to the positions that it was `asked`, by game.

        Unless there is one answer for each, all the games are forfeited, with `need` as the reason.
        """
        if not isinstance(answers, list) or len(answers) != len(asked):
            return bytes([moves.FORFEIT]) * len(asked), [(self._illegal(need), list(asked))]
        codes = bytearray()
        forfeits = []
        for (game, position), answer in zip(asked.items(), answers):
            try:
                codes.append(encode(position, answer))
            except IllegalMove as error:
                codes.append(moves.FORFEIT)
                forfeits.append((self._illegal(str(error)), [game]))
        return bytes(codes), forfeits

    def _illegal(self, why: str) -> Fault:
        """Return the fault for an illegal move of this program's."""
        return Fault(ILLEGAL_MOVE, why[:MAX_MESSAGE], file=self._spec.entrant.source.location)


def _position(game: str, view: View) -> dict[str, Any]:
    """Return a position as the protocol shows it."""
    keeps = [
        {
            "dice": keep.dice,
            "points": keep.points,
            "dice_left": keep.dice_left,
            "total": view.total(keep),
            "can_bank": view.can_bank(keep),
            "would_lead": view.would_lead(keep),
        }
        for keep in view.keeps
    ]
    return {name: getattr(view, name) for name in _FIELDS} | {"game": game, "keeps": keeps}


def _offer(game: str, offer: Offer) -> dict[str, Any]:
    """Return an offer as the protocol shows it."""
    return {"game": game} | {name: getattr(offer, name) for name in _OFFER_FIELDS}


def _event(game: str, event: Event) -> dict[str, Any]:
    """Return an event as the protocol shows it."""
    told: dict[str, Any] = {"kind": event.kind, "game": game, "scores": event.scores}
    if offer := event.offer:
        return told | {"player": event.player, "points": offer.points, "dice_left": offer.dice_left}
    if event.view is None:
        return told | {"winners": event.winners}
    told |= {"player": event.player, "dice": event.dice, "turn_points": event.view.turn_points}
    if event.move:
        return told | {"keep": event.move.dice, "bank": event.move.bank}
    if event.kind == "throw":
        return told | {"bust": not event.view.keeps}
    return told


def _encode(view: View, answer: Any) -> int:
    """Return the code of the move that a program answered with. Raises `IllegalMove`."""
    if not isinstance(answer, dict) or "keep" not in answer:
        raise IllegalMove('a move must look like {"keep": 0, "bank": true}')
    keep = answer["keep"]
    if type(keep) is int:
        if not 0 <= keep < len(view.keeps):
            raise IllegalMove(f"keep is {keep}, but the keeps are 0 to {len(view.keeps) - 1}")
        keep = view.keeps[keep]
    return moves.encode(view, Move(keep, answer.get("bank", False)))


def _encode_answer(_: Offer, answer: Any) -> int:
    """Return the code of a program's answer to an offer. Raises `IllegalMove`."""
    if answer not in (False, True):
        raise IllegalMove(f"an answer must be true or false, not {json.dumps(answer):.80}")
    return moves.encode_answer(answer)


def _line(message: dict[str, Any]) -> bytes:
    """Return a message as the protocol sends it: one line of JSON."""
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def _take_line(link: Link, key: str, received: bytes) -> tuple[dict[str, Any] | None, bytes]:
    """Return the first line that is an object with this key, and the unfinished last line.

    Any other line is a stray print, and goes to the log.
    """
    *lines, rest = received.split(b"\n")
    reply = None
    for line in lines:
        if reply is None and key.encode() in line:
            try:
                message = json.loads(line)
            except ValueError:
                message = None
            if isinstance(message, dict) and key in message:
                reply = message
                continue
        link.note(line + b"\n")
    return reply, rest


def _short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
