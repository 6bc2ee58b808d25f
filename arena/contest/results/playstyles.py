"""This module finds out how bots play, by asking every bot about the same positions."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np

from arena import strategies
from arena.entrants.discovery import installed_bot
from arena.game import moves
from arena.game.bot import View
from arena.game.entrant import Entrant
from arena.game.packed import Array
from arena.game.records import Records
from arena.game.rules import Rules, reaches_target
from arena.game.views import by_column, view_maker
from arena.hosting.asking_again import Call, Rerun
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.launchers import Launcher
from arena.hosting.playing import play_batch

_GAMES = 50
_LEAST_POSITIONS = 200
_SAME_MOVES = 0.99


@dataclass(frozen=True)
class Playstyle:
    answers: Array
    """This has the bot's move at each throw, or a forfeit where it gave none."""
    usual_answers: Array
    """These are its moves in the usual positions, as `_is_usual` defines them."""
    is_threshold: bool
    """Whether in those positions it takes the most points, and banks from some total on."""
    is_simple: bool
    """Whether it does so, except that with some numbers of dice it always or never banks."""


class Questions:
    """These are the positions of some games between built-in bots, to ask other bots about."""

    def __init__(self, launcher: Launcher, players: int) -> None:
        """Play some games between copies of `Chaser`, and keep the first player's positions."""
        chaser = installed_bot(strategies.Chaser)
        rules = launcher.hosting.rules
        self._batch = Batch("likeness", 1, (chaser,) * players, 0, range(_GAMES), same_dice=True)
        self._records = Records.from_bytes(play_batch(launcher, self._batch).records)
        calls = Rerun(launcher, self._batch, self._records, 0).calls()
        views_of = view_maker(rules, moves.row_count(players))
        views = [
            view for call in _at_throws(calls) for _, view in views_of(by_column(call.positions))
        ]
        self.count = len(views)
        self._is_usual = np.array([_is_usual(view, rules) for view in views])
        self._totals = np.array([view.total(view.keeps[0]) for view in views])[self._is_usual]
        self._dice_left = np.array([view.keeps[0].dice_left for view in views])[self._is_usual]

    def ask(self, launcher: Launcher, bot: Entrant) -> Playstyle:
        """Ask a bot for its move in every position, and return how it plays.

        If the bot breaks down, the remaining positions count as forfeits.
        """
        answers = np.full(self.count, moves.FORFEIT, np.uint8)
        at = 0
        batch = replace(self._batch, players=(bot, *self._batch.players[1:]))
        with (
            suppress(BotProcessFailed),
            closing(Rerun(launcher, batch, self._records, 0).calls()) as calls,
        ):
            for call in _at_throws(calls):
                answers[at : at + len(call.now)] = call.now
                at += len(call.now)
        return self._playstyle(answers)

    def unanswered(self) -> Playstyle:
        """Return the playstyle of a bot that is not asked. It agrees with no other."""
        return self._playstyle(np.full(self.count, moves.FORFEIT, np.uint8))

    def _playstyle(self, answers: Array) -> Playstyle:
        """Make a playstyle of a bot's moves, and work out whether it banks by a threshold."""
        usual = answers[self._is_usual]
        if (usual >= 2).any():  # Moves 0 and 1 take the most points, and 1 then banks.
            return Playstyle(answers, usual, is_threshold=False, is_simple=False)
        banks = usual == 1
        does_both = np.intersect1d(self._dice_left[banks], self._dice_left[~banks])
        by_total = np.isin(self._dice_left, does_both)
        return Playstyle(
            answers,
            usual,
            is_threshold=_has_threshold(self._totals, banks),
            is_simple=_has_threshold(self._totals[by_total], banks[by_total]),
        )


def _at_throws(calls: Iterable[Call]) -> Iterator[Call]:
    """Leave out the calls about offers.

    All bots without `take_over` agree on those, and adding that method to a copied bot must not
    hide that its other moves are the same.
    """
    return (call for call in calls if not moves.is_offer(call.positions[moves.THROW, 0]))


def _is_usual(view: View, rules: Rules) -> bool:
    """Whether a position is an ordinary choice between banking and throwing again.

    That is so if the bot has entered, may bank and has no hot dice, and nobody reaches the target.
    """
    best = view.keeps[0]
    return (
        view.entered
        and view.can_bank(best)
        and best.dice_left < rules.dice
        and not reaches_target(rules, view.score + view.total(best))
        and not view.last_turn
    )


def agreement(one: Array, other: Array) -> float:
    """Return the share of positions with the same move, or 0 if that is too low to be evidence."""
    if len(one) < _LEAST_POSITIONS:
        return 0.0
    share = np.count_nonzero((one == other) & (one != moves.FORFEIT)) / len(one)
    return float(share) if share >= _SAME_MOVES else 0.0


def _has_threshold(totals: Array, banks: Array) -> bool:
    """Whether every total that is banked is above every total that is not."""
    return bool(totals[~banks].max(initial=0) < totals[banks].min(initial=10**9))
