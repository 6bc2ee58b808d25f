"""Summarising stored games: who won, with how much luck, and what is worth telling.

Everything comes from the records, so a reused or resumed match is treated as a fresh one is.
Workers summarise parts of matches, and the summaries are merged in the schedule's order.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from arena.analysis import habits
from arena.analysis.mistake_luck import MistakeLuck, ThrowCosts
from arena.analysis.moments import Replay
from arena.analysis.profile import BotSummary, Printed
from arena.analysis.review import Mistakes
from arena.errors import DamagedData
from arena.game.dice import one_way
from arena.game.moves import FORFEIT
from arena.game.packed import Array, packed_rules
from arena.game.records import Records, Trace
from arena.game.rules import Rules
from arena.game.seats import rotated
from arena.solver.judging import NOTICEABLE, judge
from arena.solver.solution import Solution
from arena.stats.tally import Tally
from arena.store.games import records_of
from arena.store.models import RunFault, StoredBatch, StoredMatch
from arena.store.store import Store


@dataclass
class Findings:
    """What games show besides their results. They merge across matches, and know bots by key."""

    bots: defaultdict[str, BotSummary] = field(default_factory=lambda: defaultdict(BotSummary))
    faults: dict[object, RunFault] = field(default_factory=dict)
    """One for each bot and group of faults."""
    highlights: dict[str, tuple[float, str]] = field(default_factory=dict)
    """For each title, the largest size so far and its game."""
    mistakes: Mistakes = field(default_factory=Mistakes)
    """Of the bot under review."""

    def add_fault(self, fault: RunFault) -> None:
        first = self.faults.get((fault.bot, fault.group), replace(fault, count=0))
        self.faults[fault.bot, fault.group] = replace(first, count=first.count + fault.count)

    def add_highlight(self, title: str, size: float, game: str) -> None:
        if size > self.highlights.get(title, (NOTICEABLE, ""))[0]:
            self.highlights[title] = size, game

    def merge(self, later: "Findings") -> None:
        for name, summary in later.bots.items():
            self.bots[name].merge(summary)
        for fault in later.faults.values():
            self.add_fault(fault)
        for title, (size, game) in later.highlights.items():
            self.add_highlight(title, size, game)
        self.mistakes.merge(later.mistakes)


@dataclass
class MatchSummary:
    """Some deals of one match, in all their rotations."""

    tally: Tally
    findings: Findings = field(default_factory=Findings)
    throw_costs: ThrowCosts = 0.0
    """Of these deals alone."""

    def merge(self, later: "MatchSummary") -> None:
        self.tally.merge(later.tally)
        self.findings.merge(later.findings)
        self.throw_costs = self.throw_costs + later.throw_costs


@dataclass(frozen=True)
class Analyser:
    """With a solution it takes out the luck too. `reviewed` is a key to look closer at."""

    rules: Rules
    solution: Solution | None
    reviewed: str | None = None

    def summarise(
        self, match: StoredMatch, rotations: Sequence[StoredBatch], earlier: ThrowCosts
    ) -> MatchSummary:
        """`earlier` is of the match's earlier deals. Raises `DamagedData`."""
        tally, found = Tally(match.bots), Findings()
        records = [records_of(match, batch) for batch in rotations]
        if len(set(map(len, records))) > 1:
            raise DamagedData("a game's record is damaged")
        for batch in rotations:
            read_notes(found, match, batch)
        spared = MistakeLuck(self.rules, len(match.bots), earlier) if self.solution else None
        games = min(each.games_in_part for each in records)
        traces: list[Trace | None] = [None] * len(records)
        for parts in zip(*(each.parts(games) for each in records)):
            replays = [
                self._replay(found, match, rotation, part, part.trace(self.rules, spent=spent))
                for rotation, (part, spent) in enumerate(zip(parts, traces))
            ]
            traces = [replay.trace for replay in replays]
            leads = np.stack([_bits(replay, "winners") for replay in replays])
            forfeited = np.stack([_bits(r, "forfeited") for r in replays])
            first = parts[0].first_deal
            tally.add(leads, forfeited, first, one_way("deals", parts[0].key.hex()).hex())
            if self.solution and spared:
                verdicts, luck, costs = zip(
                    *(self._judge(found, self.solution, r) for r in replays)
                )
                mistake_luck = spared.luck(replays, verdicts)
                tally.adjust(
                    leads, forfeited, np.stack(luck) + mistake_luck, np.stack(costs), first
                )
        return MatchSummary(tally, found, spared.throw_costs() if spared else 0.0)

    def _replay(
        self, found: Findings, match: StoredMatch, rotation: int, part: Records, trace: Trace
    ) -> Replay:
        replay = Replay(match, rotation, part.first_deal, trace, part.seats_by_bot(rotation))
        counted = habits.blank(len(trace.games), part.players)
        habits.count(packed_rules(self.rules), trace.events, replay.bots, *counted)
        counts, charts, examples, deficits, turns = counted
        for bot, name in enumerate(match.bots):
            found.bots[name].add_habits(counts[bot], charts[bot], examples[bot], replay)
        *_, second, best = np.sort(trace.games["scores"][:, : part.players]).T
        played_out = (trace.games["forfeited"] == 0) & (best > 0)
        won = trace.games["winners"] >> np.arange(part.players)[:, None] & 1
        comebacks = (won * deficits.T).max(axis=0)
        _add_best(found, "closest finish", played_out / (best - second + 1), replay)
        _add_best(found, "biggest comeback", played_out * comebacks, replay)
        _add_best(found, "longest turn", turns, replay)
        return replay

    def _judge(
        self, found: Findings, solution: Solution, replay: Replay
    ) -> tuple[Array, Array, Array]:
        """A verdict for each throw; and the net luck and the costs, each `[deal, bot]`."""
        judged, names = judge(solution, replay.trace), replay.match.bots
        luck, costs, worst = (_by_bot(replay, each) for each in judged[1:4])
        for bot, name in enumerate(names):
            found.bots[name].add_mistakes(bot, judged.verdicts, worst[:, bot], replay)
            if name == self.reviewed:
                found.mistakes.add(self.rules, bot, judged.verdicts, replay)
        _add_best(found, "worst blunder", worst.max(axis=1), replay)
        # A bot that never came to the table gave away the chance that it started with.
        absent, events = _bits(replay, "forfeited"), replay.trace.events
        if absent.any():
            played = events[events["move"] == FORFEIT]
            absent[played["game"], replay.bots[played["game"], played["seat"]]] = False
            costs += absent * np.array(solution.win_probabilities([0] * len(names)))[replay.seats]
        return judged.verdicts, luck, costs


def read_notes(found: Findings, match: StoredMatch, batch: StoredBatch) -> None:
    """Add a batch's faults, logs and times, which need no replay."""
    notes, players = batch.notes, rotated(match.bots, batch.rotation)
    for name, seconds, loading, log in zip(players, notes.seconds, notes.loading, notes.logs):
        bot = found.bots[name]
        bot.seconds, bot.loading = bot.seconds + seconds, bot.loading + loading
        if log:
            bot.add_printed(Printed(match.number, match.bots, log))
    for fault in notes.faults:
        shared = {key: value for key, value in vars(fault).items() if key not in ("seat", "deal")}
        game = match.game_id(fault.deal, batch.rotation)
        found.add_fault(RunFault(**shared, bot=players[fault.seat], game=game))


def _add_best(found: Findings, title: str, sizes: Array, replay: Replay) -> None:
    best = int(sizes.argmax())
    found.add_highlight(title, float(sizes[best]), replay.game_id(best))


def _bits(replay: Replay, field: str) -> Array:
    """`[game, bot]`, from one bit for each seat."""
    return np.asarray(replay.trace.games[field][:, None] >> replay.seats & 1 == 1)


def _by_bot(replay: Replay, by_seat: Array) -> Array:
    return np.take_along_axis(by_seat, np.ascontiguousarray(replay.seats), axis=1)


def summarise_stored(analyser: Analyser, store: Store, match: StoredMatch) -> MatchSummary:
    """A whole match, in this process."""
    whole = MatchSummary(Tally(match.bots))
    for rotations in store.batches(match.id):
        whole.merge(analyser.summarise(match, rotations, whole.throw_costs))
    return whole
