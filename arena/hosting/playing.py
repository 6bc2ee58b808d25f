"""Playing one batch of games to its end, whatever the bots do."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from arena.game import moves
from arena.game.faults import BATCH, ILLEGAL_MOVE, KILLED, MEMORY, Fault
from arena.game.packed import Array
from arena.game.referee import Referee
from arena.game.seats import seats_of
from arena.game.views import view_at
from arena.hosting.batches import Batch
from arena.hosting.failures import BotProcessFailed
from arena.hosting.inside.answering import Forfeits
from arena.hosting.launchers import Launcher, SandboxKey
from arena.hosting.seats.base import Seat
from arena.hosting.seats.built_in import plays_in_arrays
from arena.store.models import Attempt, BatchFault, BatchNotes, StoredBatch, pack

MAX_FAILURES = 3

_UNEXPLAINED = Fault(ILLEGAL_MOVE, "it sent a move that the position does not allow")


def play_batch(launcher: Launcher, batch: Batch) -> StoredBatch:
    """Play a batch, and return it as it is stored.

    After a death or an overrun, the batch starts again in fresh processes without that game.
    """
    table = _Table(launcher, batch)
    while True:
        played = table.attempt()
        if played is not None:
            return played


@dataclass(frozen=True)
class _Forfeit:
    player: int
    fault: Fault
    games: list[int]
    """The fault cost these games, given by their places in the batch."""
    position: str = ""
    among: int = 1
    """`position` is one of this many, any of which may be the cause."""


class _Table:
    """Plays attempts at one batch, and holds what carries over from one to the next."""

    def __init__(self, launcher: Launcher, batch: Batch) -> None:
        self._launcher = launcher
        self._batch = batch
        self._rules = launcher.hosting.rules
        players = len(batch.players)
        self._players = players
        seats = seats_of(batch.key, players, batch.deals, batch.rotation, shuffled=players > 2)
        self._seats = list(np.ascontiguousarray(seats.T, dtype=np.int8))
        self._failed_games: dict[int, bytes] = {}
        """This holds the moves of each game in which a process failed."""
        self._failure_counts = [0] * players
        self._last_to_fail = 0
        self._absent: dict[int, Fault] = {}
        """This maps each player who has forfeited the whole batch to the reason."""
        self._retried: set[int] = set()
        """These players have had their one free try after being killed from outside."""
        self._forfeits: list[_Forfeit] = []
        self._notes = BatchNotes([0.0] * players, [0.0] * players, [""] * players)
        self._attempts = 0
        self._machine_dependent = False

    def attempt(self) -> StoredBatch | None:
        """Play the batch from its start. Return None if a bot failed, so that it must restart."""
        batch = self._batch
        rules = self._rules
        referee = Referee(rules, self._players, batch.key, batch.deals, self._openings())
        # A sandbox that has seen these dice, in another rotation or attempt, is not used again.
        retry = (batch.key, batch.deals.start, self._attempts) if self._attempts else None
        self._attempts += 1
        opened = {game: len(made) for game, made in self._failed_games.items()}
        specs = [batch.seat_spec(rules, player) for player in range(self._players)]
        sandbox_key = SandboxKey(batch.rotation, retry, batch.own_sandbox)
        bots = {
            player: self._launcher.seat(spec, sandbox_key)
            for player, spec in enumerate(specs)
            if player not in self._absent
        }
        with self._launcher.shared_generators(specs[0].seed), ExitStack() as stack:
            for player, bot in bots.items():
                stack.callback(self._close, player, bot)
            forfeits = self._play(referee, bots) if self._load(bots) else None
        if forfeits is not None:
            self._notes.opened = opened
            return self._report(referee, forfeits)
        # Only under wasm can a failure be repeated exactly, so only there is the attempt kept.
        if self._launcher.runtime:
            self._notes.attempts.append(
                Attempt(self._last_to_fail, referee.records().moves, opened)
            )
        return None

    def _openings(self) -> list[bytes]:
        """Return the moves that each game begins with, because of failures in earlier attempts."""
        if not self._absent and not self._failed_games:
            return []
        openings = []
        for game in range(len(self._batch.deals)):
            if game in self._failed_games:
                openings.append(self._failed_games[game])
            else:
                absent_seats = [int(self._seats[player][game]) for player in self._absent]
                openings.append(bytes(moves.ABSENT + seat for seat in absent_seats))
        return openings

    def _load(self, bots: dict[int, Seat]) -> bool:
        """Load the bots, and return whether all of them did load."""
        for player, bot in bots.items():
            try:
                bot.load()
                if self._batch.watches_returns:
                    bot.watch_returns()
            except BotProcessFailed as failure:
                if not self._grant_retry(player, failure):
                    self._forfeit_batch(player, failure.fault, "while loading")
                return False
        return True

    def _play(self, referee: Referee, bots: dict[int, Seat]) -> list[_Forfeit] | None:
        """Play all the games to their ends. Return the forfeits, or None if a process failed."""
        forfeits: list[_Forfeit] = []
        positions_for = [
            referee.positions if bot.info.batched or plays_in_arrays(bot) else referee.columns
            for bot in self._batch.players
        ]
        calls = list(product(enumerate(self._seats), referee.kinds))
        try:
            playing = True
            while playing:
                playing = False
                for (player, seats), kind in calls:
                    positions = positions_for[player](seats, kind)
                    if not positions.size:
                        continue
                    playing = True
                    if player not in bots:
                        referee.play(bytes([moves.FORFEIT]) * positions.shape[1])
                        continue
                    codes, reasons = bots[player].ask(referee, seats, positions)
                    if reasons:
                        self._check_process(player, reasons)
                    if referee.play(codes):
                        forfeits += self._explain(referee, player, positions, reasons)
            for player in bots:
                bots[player].tell_endings(referee, self._seats[player])
                bots[player].finish()
        except BotProcessFailed as failure:
            if not self._grant_retry(player, failure):
                self._count_failure(referee, player, positions, failure, forfeits)
            return None
        return forfeits

    def _check_process(self, player: int, reasons: Forfeits) -> None:
        """Raise `BotProcessFailed` if a forfeit's reason means that the bot needs a new process.

        That is so if it ran out of memory, or if one of its own processes was killed.
        """
        for fault, games in reasons:
            if fault.kind in (MEMORY, KILLED):
                batched = self._batch.players[player].info.batched
                raise BotProcessFailed(fault, None if batched else games[0])

    def _explain(
        self, referee: Referee, player: int, positions: Array, reasons: Forfeits
    ) -> list[_Forfeit]:
        """Match the games that a player has just forfeited with the reasons that it gave.

        The referee's count decides which games are lost. What the bot says only explains it.
        """
        asked = positions[moves.GAME]
        is_lost = self._has_forfeited(referee, player)[asked]
        unexplained = set(asked[is_lost].tolist())
        batched = self._batch.players[player].info.batched
        forfeits = []
        for fault, named in [*reasons, (_UNEXPLAINED, sorted(unexplained))]:
            games = [game for game in dict.fromkeys(named) if game in unexplained]
            if games:
                unexplained.difference_update(games)
                whole_call = batched and len(games) == len(asked)
                forfeits.append(self._forfeit(player, fault, games, positions, in_doubt=whole_call))
        return forfeits

    def _grant_retry(self, player: int, failure: BotProcessFailed) -> bool:
        """Note a failure, and return whether the player may try again at no cost.

        A process that is killed from outside gets one such try.
        """
        self._last_to_fail = player
        granted = failure.fault.kind == KILLED and player not in self._retried
        if granted:
            self._retried.add(player)
        return granted

    def _count_failure(
        self,
        referee: Referee,
        player: int,
        positions: Array,
        failure: BotProcessFailed,
        forfeits: list[_Forfeit],
    ) -> None:
        """Make a failed process cost the game that it was deciding, or else the whole batch.

        If that game is not known, it costs all the games of the `positions` that it was asked.
        """
        if failure.final:
            self._forfeit_batch(player, failure.fault, when="")
            return
        if referee.finished:  # No game is left that could pay for it.
            self._forfeit_batch(player, failure.fault, "after its last move")
            return
        self._failure_counts[player] += 1
        self._machine_dependent |= failure.fault.machine_dependent
        asked = positions[moves.GAME].tolist()
        games = [game for game in asked if game == failure.game] or asked
        for game in games:
            self._failed_games[game] = referee.moves_of(game) + bytes([moves.FORFEIT])
        for earlier in forfeits:  # At a larger table, those games may hold other forfeits.
            kept = sorted(set(earlier.games).intersection(games))
            if kept:
                self._forfeits.append(replace(earlier, games=kept))
        self._forfeits.append(self._forfeit(player, failure.fault, games, positions, in_doubt=True))
        if self._failure_counts[player] == MAX_FAILURES:
            self._forfeit_batch(player, failure.fault, "for the third time in one batch")

    def _forfeit_batch(self, player: int, cause: Fault, when: str) -> None:
        """Make a player forfeit the whole batch. `when` is added to the message of the cause."""
        message = f"{cause.message} {when}".strip()
        self._absent[player] = replace(cause, kind=BATCH, error=cause.kind, message=message)
        self._machine_dependent |= cause.machine_dependent

    def _forfeit(
        self, player: int, fault: Fault, games: list[int], positions: Array, in_doubt: bool
    ) -> _Forfeit:
        """Return the record of games that a player lost by a fault, with the first one's position.

        `in_doubt` says that the position of any of these games may have caused the fault.
        """
        column = int(np.searchsorted(positions[moves.GAME], games[0]))
        view = view_at(positions, self._rules, column)
        return _Forfeit(player, fault, games, repr(view), len(games) if in_doubt else 1)

    def _has_forfeited(self, referee: Referee, player: int) -> Array:
        """Return, for each game, whether the player has forfeited it."""
        own_bit = (referee.games["forfeited"] >> self._seats[player]) & 1
        return np.asarray(own_bit == 1)

    def _close(self, player: int, bot: Seat) -> None:
        """Close a player's seat, and add its times and its log to the batch's notes."""
        bot.close()
        self._notes.seconds[player] += bot.seconds
        self._notes.loading[player] += bot.loading
        self._notes.logs[player] += bot.log

    def _report(self, referee: Referee, last_forfeits: list[_Forfeit]) -> StoredBatch:
        """Return the finished batch, with the forfeits of this attempt and of the earlier ones."""
        batch = self._batch
        forfeits = self._forfeits + last_forfeits
        for player, fault in self._absent.items():
            lost_by_absence = set(np.flatnonzero(self._has_forfeited(referee, player)).tolist())
            for forfeit in forfeits:
                if forfeit.player == player:
                    lost_by_absence.difference_update(forfeit.games)
            if lost_by_absence:
                forfeits.append(_Forfeit(player, fault, sorted(lost_by_absence)))
        groups: dict[object, list[_Forfeit]] = {}
        for forfeit in forfeits:
            groups.setdefault((forfeit.player, forfeit.fault.group), []).append(forfeit)
        self._notes.faults = [_summed_up(group, batch.deals) for group in groups.values()]
        records = referee.records(shuffled=self._players > 2).to_bytes()
        notes = pack(self._notes)
        return StoredBatch(
            batch.deals.start, batch.rotation, self._machine_dependent, notes, records
        )


def _summed_up(group: list[_Forfeit], deals: range) -> BatchFault:
    """Merge a player's forfeits by like faults into one: the first, with a count of all games."""
    first = group[0]
    return BatchFault(
        **vars(first.fault),
        count=sum(len(forfeit.games) for forfeit in group),
        position=first.position,
        among=first.among,
        seat=first.player,
        deal=deals[first.games[0]],
    )
