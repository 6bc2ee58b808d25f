"""Playing one batch of games to its end, whatever the bots do."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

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
    """After a death or an overrun, the batch starts again in fresh processes without that game."""
    table, played = _Table(launcher, batch), None
    while played is None:
        played = table.attempt()
    return played


@dataclass(frozen=True)
class _Forfeit:
    player: int
    fault: Fault
    games: list[int]
    """Those that it cost, by their places in the batch."""
    position: str = ""
    among: int = 1


class _Table:
    """What carries over from one attempt at a batch to the next."""

    def __init__(self, launcher: Launcher, batch: Batch) -> None:
        self._launcher, self._batch, self._rules = launcher, batch, launcher.hosting.rules
        self._players = players = len(batch.players)
        seats = seats_of(batch.key, players, batch.deals, batch.rotation, shuffled=players > 2)
        self._seats = list(np.ascontiguousarray(seats.T, dtype=np.int8))
        self._failed_games: dict[int, bytes] = {}  # The moves of games in which a process failed.
        self._failures, self._failed = [0] * players, 0  # By player, and who failed last.
        self._absent: dict[int, Fault] = {}
        self._forfeits: list[_Forfeit] = []
        self._notes = BatchNotes([0.0] * players, [0.0] * players, [""] * players)
        self._attempts, self._retried, self._machine_dependent = 0, set[int](), False

    def attempt(self) -> StoredBatch | None:
        batch, rules = self._batch, self._rules
        referee = Referee(rules, self._players, batch.key, batch.deals, self._openings())
        # A sandbox that has seen these dice, in another rotation or attempt, is not used again.
        retry = (batch.key, batch.deals.start, self._attempts) if self._attempts else None
        self._attempts += 1
        opened = {game: len(made) for game, made in self._failed_games.items()}
        specs = [batch.seat_spec(rules, player) for player in range(self._players)]
        bots = {
            player: self._launcher.seat(spec, SandboxKey(batch.rotation, retry, batch.own_sandbox))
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
        if self._launcher.runtime:
            self._notes.attempts.append(Attempt(self._failed, referee.records().moves, opened))
        return None

    def _openings(self) -> list[bytes]:
        if not (self._absent or self._failed_games):
            return []
        return [
            self._failed_games.get(game)
            or bytes(moves.ABSENT + int(self._seats[player][game]) for player in self._absent)
            for game in range(len(self._batch.deals))
        ]

    def _load(self, bots: dict[int, Seat]) -> bool:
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
        forfeits: list[_Forfeit] = []
        positions_for = [
            referee.positions if bot.info.batched or plays_in_arrays(bot) else referee.columns
            for bot in self._batch.players
        ]
        try:
            playing = True
            while playing:
                playing = False
                for player, seats in enumerate(self._seats):
                    positions = positions_for[player](seats)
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
                self._count_failure(referee, player, failure, forfeits)
            return None
        return forfeits

    def _check_process(self, player: int, reasons: Forfeits) -> None:
        """After some exceptions, the bot needs a new process."""
        for fault, games in reasons:
            if fault.kind in (MEMORY, KILLED):
                batched = self._batch.players[player].info.batched
                raise BotProcessFailed(fault, None if batched else games[0])

    def _explain(
        self, referee: Referee, player: int, positions: Array, reasons: Forfeits
    ) -> list[_Forfeit]:
        """The referee's count decides; what the bot says only explains it."""
        asked = positions[moves.GAME]
        lost, forfeits = set(asked[self._has_forfeited(referee, player)[asked]].tolist()), []
        batched = self._batch.players[player].info.batched
        for fault, named in [*reasons, (_UNEXPLAINED, sorted(lost))]:
            games = [game for game in dict.fromkeys(named) if game in lost]
            if games:
                lost.difference_update(games)
                whole_call = batched and len(games) == len(asked)
                forfeits.append(self._forfeit(player, fault, games, positions, whole_call))
        return forfeits

    def _grant_retry(self, player: int, failure: BotProcessFailed) -> bool:
        """A process that is killed from outside gets one more try, at no cost."""
        self._failed = player
        granted = failure.fault.kind == KILLED and player not in self._retried
        if granted:
            self._retried.add(player)
        return granted

    def _count_failure(
        self, referee: Referee, player: int, failure: BotProcessFailed, forfeits: list[_Forfeit]
    ) -> None:
        if failure.final or referee.finished:  # No game is left that could pay for it.
            self._forfeit_batch(
                player, failure.fault, "" if failure.final else "after its last move"
            )
            return
        self._failures[player] += 1
        self._machine_dependent |= failure.fault.machine_dependent
        positions = referee.positions(self._seats[player])
        asked = positions[moves.GAME].tolist()
        games = [game for game in asked if game == failure.game] or asked
        for game in games:
            self._failed_games[game] = referee.moves_of(game) + bytes([moves.FORFEIT])
        for earlier in forfeits:  # At a larger table, those games may hold other forfeits.
            kept = sorted(set(earlier.games).intersection(games))
            self._forfeits += [replace(earlier, games=kept)] if kept else []
        self._forfeits.append(self._forfeit(player, failure.fault, games, positions, True))
        if self._failures[player] == MAX_FAILURES:
            self._forfeit_batch(player, failure.fault, "for the third time in one batch")

    def _forfeit_batch(self, player: int, cause: Fault, when: str) -> None:
        message = f"{cause.message} {when}".strip()
        self._absent[player] = replace(cause, kind=BATCH, error=cause.kind, message=message)
        self._machine_dependent |= cause.machine_dependent

    def _forfeit(
        self, player: int, fault: Fault, games: list[int], positions: Array, in_doubt: bool
    ) -> _Forfeit:
        """`in_doubt` means that any of the games' positions may be the cause."""
        column = int(np.searchsorted(positions[moves.GAME], games[0]))
        view = view_at(positions, self._rules, column)
        return _Forfeit(player, fault, games, repr(view), len(games) if in_doubt else 1)

    def _has_forfeited(self, referee: Referee, player: int) -> Array:
        return np.asarray(referee.games["forfeited"] >> self._seats[player] & 1 == 1)

    def _close(self, player: int, bot: Seat) -> None:
        bot.close()
        self._notes.seconds[player] += bot.seconds
        self._notes.loading[player] += bot.loading
        self._notes.logs[player] += bot.log

    def _report(self, referee: Referee, forfeits: list[_Forfeit]) -> StoredBatch:
        batch, forfeits = self._batch, self._forfeits + forfeits
        for player, fault in self._absent.items():
            lost = set(np.flatnonzero(self._has_forfeited(referee, player)).tolist())
            lost -= {game for each in forfeits if each.player == player for game in each.games}
            forfeits += [_Forfeit(player, fault, sorted(lost))] if lost else []
        groups: dict[object, list[_Forfeit]] = {}
        for each in forfeits:
            groups.setdefault((each.player, each.fault.group), []).append(each)
        self._notes.faults = [_counted(group, batch.deals) for group in groups.values()]
        records = referee.records(shuffled=self._players > 2).to_bytes()
        notes = pack(self._notes)
        return StoredBatch(
            batch.deals.start, batch.rotation, self._machine_dependent, notes, records
        )


def _counted(group: list[_Forfeit], deals: range) -> BatchFault:
    first = group[0]
    return BatchFault(
        **vars(first.fault),
        count=sum(len(each.games) for each in group),
        position=first.position,
        among=first.among,
        seat=first.player,
        deal=deals[first.games[0]],
    )
