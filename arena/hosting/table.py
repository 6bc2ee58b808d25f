"""Playing one batch of games to its end, whatever the bots do."""

from contextlib import ExitStack, nullcontext
from dataclasses import replace

import numpy as np

from arena.game import moves
from arena.game.referee import Referee
from arena.game.tables import Array
from arena.game.views import view_at
from arena.hosting.batches import Batch, PlayedBatch
from arena.hosting.faults import BATCH, ILLEGAL_MOVE, MEMORY, Breakdown, Fault
from arena.hosting.incidents import Incident, summarise
from arena.hosting.inside.answering import Forfeits
from arena.hosting.inside.pinning import Pin
from arena.hosting.inside.seeding import borrowed_globals, seed_globals
from arena.hosting.launchers import Host, Sitting
from arena.hosting.seats import Seat, take_seat

STRIKES = 3

_UNEXPLAINED = Fault(ILLEGAL_MOVE, "it sent a move that the position does not allow")


def play_batch(host: Host, batch: Batch) -> PlayedBatch:
    """After a death or an overrun, the batch starts again in fresh processes without that game."""
    here = host.isolation == "none"
    with borrowed_globals() if here else nullcontext(), host.cores.reserve() as core:
        table = _Table(host, batch, core)
        while (played := table.attempt()) is None:
            pass
    return played


class _Table:
    """What carries over from one attempt at a batch to the next."""

    def __init__(self, host: Host, batch: Batch, core: int | None) -> None:
        self._host, self._batch, self._core = host, batch, core
        self._players = len(batch.seated)
        self._settled: dict[int, bytes] = {}  # The moves of games in which a process broke down.
        self._strikes = [0] * self._players
        self._absent: dict[int, Fault] = {}
        self._incidents: list[Incident] = []
        self._seconds, self._logs = [0.0] * self._players, [""] * self._players
        self._chancy = False

    def attempt(self) -> PlayedBatch | None:
        host, batch = self._host, self._batch
        absence = bytes(moves.ABSENT + seat for seat in self._absent)
        openings = []
        if absence or self._settled:
            openings = [self._settled.get(game, absence) for game in range(len(batch.deals))]
        referee = Referee(host.rules, self._players, batch.key, batch.deals, openings)
        # A sandbox that has seen these dice, in another rotation or attempt, is not used again.
        retry = (batch.key, batch.deals.start, sum(self._strikes)) if openings else None
        sitting = Sitting(batch.rotation, retry)
        seats = {
            seat: take_seat(host, batch.seating(host.rules, seat, self._core), sitting)
            for seat in range(self._players)
            if seat not in self._absent
        }
        if host.isolation == "none":
            seed_globals(batch.seating(host.rules, 0).seed)
        with ExitStack() as stack:
            for seat, bot in seats.items():
                stack.callback(self._close, seat, bot)
            if not self._load(seats):
                return None
            with Pin(self._core):
                incidents = self._play(referee, seats)
        return None if incidents is None else self._report(referee, incidents)

    def _load(self, seats: dict[int, Seat]) -> bool:
        for seat, bot in seats.items():
            try:
                bot.load()
            except Breakdown as breakdown:
                self._strikes[seat] += 1
                self._dismiss(seat, breakdown.fault, "while loading")
                return False
        return True

    def _play(self, referee: Referee, seats: dict[int, Seat]) -> list[Incident] | None:
        incidents: list[Incident] = []
        try:
            while not referee.finished:
                for seat in range(self._players):
                    positions = referee.positions(seat)
                    if positions.size and seat in seats:
                        incidents += self._step(referee, seat, seats[seat], positions)
                    elif positions.size:
                        referee.play(bytes([moves.FORFEIT]) * positions.shape[1])
            for seat in seats:
                seats[seat].settle()
        except Breakdown as breakdown:
            self._strike(referee, seat, breakdown, incidents)
            return None
        return incidents

    def _step(self, referee: Referee, seat: int, bot: Seat, positions: Array) -> list[Incident]:
        codes, forfeits = bot.ask(positions)
        for fault, games in forfeits:
            if fault.kind == MEMORY:
                game = None if self._batch.seated[seat].batched else games[0]
                raise Breakdown(self._host.explain(fault), game)
        if not referee.play(codes):
            return []
        # The referee's count decides; what the bot says only explains it.
        asked = positions[moves.GAME]
        lost = set(asked[referee.games["forfeited"][asked] >> seat & 1 == 1].tolist())
        incidents = []
        explained: Forfeits = [*forfeits, (_UNEXPLAINED, sorted(lost))]
        for fault, games in explained:
            if games := [game for game in dict.fromkeys(games) if game in lost]:
                lost.difference_update(games)
                incidents.append(self._incident(seat, fault, games, positions))
        return incidents

    def _strike(
        self, referee: Referee, seat: int, breakdown: Breakdown, incidents: list[Incident]
    ) -> None:
        self._strikes[seat] += 1
        self._chancy |= breakdown.fault.chancy
        if breakdown.final:
            self._dismiss(seat, breakdown.fault, "")
            return
        positions = referee.positions(seat)
        asked = positions[moves.GAME].tolist()
        games = [game for game in asked if game == breakdown.game] or asked
        for game in games:
            self._settled[game] = referee.moves_of(game) + bytes([moves.FORFEIT])
        for earlier in incidents:  # At a larger table, those games may hold other forfeits.
            if kept := sorted(set(earlier.games).intersection(games)):
                self._incidents.append(replace(earlier, games=kept))
        self._incidents.append(self._incident(seat, breakdown.fault, games, positions))
        if self._strikes[seat] == STRIKES:
            self._dismiss(seat, breakdown.fault, "for the third time")

    def _dismiss(self, seat: int, cause: Fault, when: str) -> None:
        message = f"{cause.message} {when}".strip()
        self._absent[seat] = replace(cause, kind=BATCH, error=cause.kind, message=message)
        self._chancy |= cause.chancy

    def _incident(self, seat: int, fault: Fault, games: list[int], positions: Array) -> Incident:
        column = int(np.searchsorted(positions[moves.GAME], games[0]))
        view = view_at(positions[:, column : column + 1].tolist(), self._host.rules)
        return Incident(seat, fault, games, repr(view))

    def _close(self, seat: int, bot: Seat) -> None:
        bot.close()
        self._seconds[seat] += bot.seconds
        self._logs[seat] += bot.log

    def _report(self, referee: Referee, incidents: list[Incident]) -> PlayedBatch:
        incidents = self._incidents + incidents
        for seat, fault in self._absent.items():
            lost = set(np.flatnonzero(referee.games["forfeited"] >> seat & 1).tolist())
            lost -= {game for each in incidents if each.seat == seat for game in each.games}
            incidents += [Incident(seat, fault, sorted(lost))] if lost else []
        faults = summarise(incidents, self._batch.deals)
        notes = {"seconds": self._seconds, "logs": self._logs, "faults": faults}
        return PlayedBatch(referee.records().to_bytes(), notes, self._chancy)
