"""Going through stored games: who won, with how much luck, and what is worth telling.

Everything comes from the records, so a reused or resumed match is treated as a fresh one is.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.analysis import habits
from arena.analysis.mistake_luck import Temptations
from arena.analysis.profile import Profile, Replay
from arena.game.records import Records, Trace
from arena.game.rules import Rules
from arena.game.tables import Array, sheet_of
from arena.hosting.entrant import Entrant
from arena.hosting.incidents import kind_of
from arena.solver.judging import NOTICEABLE, judge
from arena.solver.solution import Solution
from arena.stats.tally import Tally
from arena.store.games import game_id
from arena.store.models import StoredBatch, StoredMatch
from arena.tournament.schedule import rotated

_OUTCOMES = ("winners", "forfeited")


class Scorekeeper:
    def __init__(self, rules: Rules, solution: Solution | None, bots: Sequence[Entrant]) -> None:
        self.rules, self.solution = rules, solution
        self.profiles = {bot.name: Profile(bot.description, rules) for bot in bots}
        self._faults: dict[object, dict[str, Any]] = {}
        self._temptations: dict[tuple[str, ...], Temptations] = {}
        self._highlights: dict[str, tuple[float, str]] = {}

    @property
    def decisions(self) -> int:
        return sum(int(each.counts[habits.DECISIONS]) for each in self.profiles.values())

    @property
    def faults(self) -> list[dict[str, Any]]:
        """One for each bot and kind of fault: the first, with a count of all."""
        return list(self._faults.values())

    @property
    def highlights(self) -> dict[str, str]:
        return {title: game for title, (_, game) in sorted(self._highlights.items())}

    def add(self, match: StoredMatch, rotations: Sequence[StoredBatch], tally: Tally) -> None:
        for batch in rotations:
            self._read_notes(match, batch)
        records = [Records.from_bytes(batch.records) for batch in rotations]
        games = min(each.handful for each in records)
        for parts in zip(*(each.parts(games) for each in records)):
            replays = [self._replay(match, rotation, part) for rotation, part in enumerate(parts)]
            leads, forfeited = (_by_bot([_bits(s.trace, of) for s in replays]) for of in _OUTCOMES)
            tally.add(leads, forfeited)
            if self.solution:
                tally.adjust(leads, *self._analyse(self.solution, match, replays))

    def _read_notes(self, match: StoredMatch, batch: StoredBatch) -> None:
        seated = rotated(match.bots, batch.rotation)
        for name, seconds, log in zip(seated, batch.notes["seconds"], batch.notes["logs"]):
            self.profiles[name].add_notes(seconds, log, match)
        for fault in batch.notes["faults"]:
            name = seated[fault["seat"]]
            first = {"bot": name, "game": game_id(match, fault["deal"], batch.rotation), "count": 0}
            entry = {key: value for key, value in fault.items() if key not in ("seat", "deal")}
            known = self._faults.setdefault((name, kind_of(fault)), entry | first)
            known["count"] += fault["count"]

    def _replay(self, match: StoredMatch, rotation: int, part: Records) -> Replay:
        trace = part.trace(self.rules)
        replay = Replay(trace, lambda game: game_id(match, part.first_deal + game, rotation))
        counted = habits.blank(len(trace.games), part.players)
        habits.count(sheet_of(self.rules), trace.events, *counted)
        counts, charts, examples, deficits, turns = counted
        for seat, name in enumerate(rotated(match.bots, rotation)):
            self.profiles[name].add_habits(counts[seat], charts[seat], examples[seat], replay)
        *_, second, best = np.sort(trace.games["scores"][:, : part.players]).T
        played_out = (trace.games["forfeited"] == 0) & (best > 0)
        comebacks = (deficits * _bits(trace, "winners")).max(axis=1)
        self._nominate("closest finish", played_out / (best - second + 1), replay)
        self._nominate("biggest comeback", played_out * comebacks, replay)
        self._nominate("longest turn", turns, replay)
        return replay

    def _analyse(
        self, solution: Solution, match: StoredMatch, replays: list[Replay]
    ) -> tuple[Array, Array]:
        """Luck and costs, each `[rotation, deal, bot]`."""
        verdicts, sums = zip(*(judge(solution, replay.trace) for replay in replays))
        even = np.array([solution.win_probability(), 1 - solution.win_probability()])
        for rotation, (replay, (_, costs, worst)) in enumerate(zip(replays, sums)):
            for seat, name in enumerate(rotated(match.bots, rotation)):
                profile = self.profiles[name]
                profile.add_verdicts(solution, seat, verdicts[rotation], worst[:, seat], replay)
            self._nominate("worst blunder", worst.max(axis=1), replay)
            # A bot that never came to the table gave away the chance that it started with.
            unplayed = replay.trace.games["round"][:, None] == 0
            costs += unplayed * _bits(replay.trace, "forfeited") * even
        if match.bots not in self._temptations:  # The stages of a duel build on each other.
            self._temptations = {match.bots: Temptations(self.rules)}
        spared = self._temptations[match.bots].luck([each.trace for each in replays], verdicts)
        luck, costs = (_by_bot([each[which] for each in sums]) for which in (0, 1))
        return luck - luck[..., ::-1] + spared, costs

    def _nominate(self, title: str, merits: Array, replay: Replay) -> None:
        best = int(merits.argmax())
        if merits[best] > self._highlights.get(title, (NOTICEABLE, ""))[0]:
            self._highlights[title] = float(merits[best]), replay.name(best)


def _bits(trace: Trace, field: str) -> Array:
    """`[game, seat]`, from one bit for each seat."""
    seats = np.arange(trace.games["players"][0])
    return np.asarray(trace.games[field][:, None] >> seats & 1 == 1)


def _by_bot(by_seat: list[Array]) -> Array:
    """`[rotation, deal, bot]`, from `[deal, seat]` for each rotation."""
    return np.stack([np.roll(each, rotation, axis=1) for rotation, each in enumerate(by_seat)])
