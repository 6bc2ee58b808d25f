"""Going through stored games: who won, with how much luck, and what is worth telling.

Everything comes from the records, so a reused or resumed match is treated as a fresh one is.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.game import habits
from arena.game.records import Records, Trace
from arena.game.rules import Rules
from arena.game.tables import Array, sheet_of
from arena.hosting.batches import kind_of
from arena.hosting.entrant import Entrant
from arena.results.store import StoredBatch, StoredMatch
from arena.results.tally import Tally
from arena.solver.judging import judge
from arena.solver.solution import Solution
from arena.tournament.dispatch import rotated
from arena.tournament.game_ids import game_id
from arena.tournament.profile import Profile, Sighting


class Study:
    def __init__(self, rules: Rules, solution: Solution | None, bots: Sequence[Entrant]) -> None:
        self.rules, self.solution = rules, solution
        self.profiles = {bot.name: Profile(bot.description, rules) for bot in bots}
        self._faults: dict[object, dict[str, Any]] = {}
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
        by_bot = []
        for batch in rotations:
            self._read_notes(match, batch)
            parts = Records.from_bytes(batch.records).parts()
            by_seat = [self._replay(match, batch.rotation, part) for part in parts]
            by_bot.append(np.roll(np.concatenate(by_seat, axis=1), batch.rotation, axis=2))
        leads, forfeited, luck, costs = np.stack(by_bot, axis=1)
        tally.add(leads > 0, forfeited > 0, luck, costs)

    def _read_notes(self, match: StoredMatch, batch: StoredBatch) -> None:
        seated = rotated(match.bots, batch.rotation)
        for name, seconds, log in zip(seated, batch.notes["seconds"], batch.notes["logs"]):
            self.profiles[name].add_notes(seconds, log, match)
        for fault in batch.notes["faults"]:
            name = seated[fault["seat"]]
            first = {"bot": name, "game": game_id(match, fault["deal"], batch.rotation), "count": 0}
            entry = {key: value for key, value in fault.items() if key not in ("seat", "deal")}
            self._faults.setdefault((name, kind_of(fault)), entry | first)["count"] += fault[
                "count"
            ]

    def _replay(self, match: StoredMatch, rotation: int, part: Records) -> Array:
        """`[leads, forfeited, luck or cost; game; seat]`."""
        trace, seats = part.trace(self.rules), np.arange(part.players)
        sighting = Sighting(trace, lambda game: game_id(match, part.first_deal + game, rotation))
        profiles = [self.profiles[name] for name in rotated(match.bots, rotation)]
        counts, charts, examples, deficits, turns = counted = habits.blank(len(part), part.players)
        habits.count(sheet_of(self.rules), trace.events, *counted)
        for seat, profile in enumerate(profiles):
            profile.add_habits(counts[seat], charts[seat], examples[seat], sighting)
        table = np.zeros((4, len(trace.games), part.players))
        table[0] = trace.games["winners"][:, None] >> seats & 1
        table[1] = trace.games["forfeited"][:, None] >> seats & 1
        played_out = trace.games["forfeited"] == 0
        scores = np.sort(trace.games["scores"][:, : part.players], axis=1)
        closeness = np.where(
            played_out & (scores[:, -1] > 0), scores[:, -2] - scores[:, -1], -np.inf
        )
        self._nominate("closest finish", closeness, sighting)
        self._nominate(
            "biggest comeback", _positive((deficits * table[0]).max(axis=1) * played_out), sighting
        )
        self._nominate("longest turn", _positive(turns), sighting)
        if self.solution:
            table[2:] = self._analyse(self.solution, trace, profiles, sighting)
        return table

    def _analyse(
        self, solution: Solution, trace: Trace, profiles: list[Profile], sighting: Sighting
    ) -> Array:
        verdicts, sums = judge(solution, trace)
        luck, costs, worst = sums
        for seat, profile in enumerate(profiles):
            profile.add_verdicts(solution, seat, verdicts, worst[:, seat], sighting)
        self._nominate("worst blunder", _positive(worst.max(axis=1)), sighting)
        # A bot that never came to the table gave away the even chance that it started with.
        absent = trace.games["forfeited"][:, None] >> np.arange(2) & 1
        first = solution.win_probability()
        costs += absent * (trace.games["round"][:, None] == 0) * np.array([first, 1 - first])
        return np.stack([luck - luck[:, ::-1], costs])

    def _nominate(self, title: str, merits: Array, sighting: Sighting) -> None:
        best = int(merits.argmax())
        if merits[best] > self._highlights.get(title, (-np.inf, ""))[0]:
            self._highlights[title] = float(merits[best]), sighting.name(best)


def _positive(merits: Array) -> Array:
    return np.where(merits > 1e-6, merits, -np.inf)
