"""Summarising stored games: who won, with how much luck, and what is worth telling.

Everything comes from the records, so a reused or resumed match is treated as a fresh one is.
Workers summarise parts of matches, and the summaries are merged in the schedule's order.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from arena.analysis import costly_kinds, habits
from arena.analysis.mistake_luck import MistakeLuck, ThrowCosts
from arena.analysis.moments import Replay
from arena.analysis.profile import BotSummary, Printed
from arena.analysis.review import Mistakes
from arena.errors import DamagedData
from arena.game.dice import one_way
from arena.game.moves import FORFEIT
from arena.game.packed import Array, packed_rules
from arena.game.records import Trace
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
    """There is one entry for each bot and group of faults."""
    highlights: dict[str, tuple[float, str]] = field(default_factory=dict)
    """Each title has the largest size so far, and the id of its game."""
    mistakes: Mistakes = field(default_factory=Mistakes)
    """These are the mistakes of the bot under review."""

    def add_fault(self, fault: RunFault) -> None:
        """Count a fault. The first one of its bot and group stays as the example."""
        first = self.faults.get((fault.bot, fault.group), replace(fault, count=0))
        self.faults[fault.bot, fault.group] = replace(first, count=first.count + fault.count)

    def add_highlight(self, title: str, size: float, game: str) -> None:
        """Make a game the highlight with this title, such as "longest turn", if it beats the last.

        `size` says how notable the game is for that title. It must also be above `NOTICEABLE`.
        """
        to_beat = self.highlights[title][0] if title in self.highlights else NOTICEABLE
        if size > to_beat:
            self.highlights[title] = size, game

    def merge(self, later: "Findings") -> None:
        """Add the findings of later games to these."""
        for name, summary in later.bots.items():
            self.bots[name].merge(summary)
        for fault in later.faults.values():
            self.add_fault(fault)
        for title, (size, game) in later.highlights.items():
            self.add_highlight(title, size, game)
        self.mistakes.merge(later.mistakes)


@dataclass
class MatchSummary:
    """The summary of some deals of one match, in all their rotations."""

    tally: Tally
    findings: Findings = field(default_factory=Findings)
    throw_costs: ThrowCosts = 0.0
    """The throw costs come from these deals alone."""

    def merge(self, later: "MatchSummary") -> None:
        """Add the summary of the same match's later deals to this one."""
        self.tally.merge(later.tally)
        self.findings.merge(later.findings)
        self.throw_costs = self.throw_costs + later.throw_costs


@dataclass(frozen=True)
class Analyser:
    """An analyser summarises stored games. With a solution it takes out the luck too.

    `reviewed` is the key of a bot whose mistakes get a closer look.
    """

    rules: Rules
    solution: Solution | None
    reviewed: str | None = None

    def summarise(
        self, match: StoredMatch, rotations: Sequence[StoredBatch], earlier: ThrowCosts
    ) -> MatchSummary:
        """Summarise some deals of a match, given as one batch for each rotation.

        `earlier` says what the bots' mistakes cost after each kind of throw in the match's earlier
        deals; `MistakeLuck` needs that. A damaged record raises `DamagedData`.
        """
        tally = Tally(match.bots)
        findings = Findings()
        records = [records_of(match, batch) for batch in rotations]
        if len(set(map(len, records))) > 1:
            raise DamagedData("a game's record is damaged")
        for batch in rotations:
            read_notes(findings, match, batch)
        mistake_luck = (
            MistakeLuck(self.solution, len(match.bots), earlier) if self.solution else None
        )
        games_in_part = min(rotation_records.games_in_part for rotation_records in records)
        traces: list[Trace | None] = [None] * len(records)
        for parts in zip(*(rotation_records.parts(games_in_part) for rotation_records in records)):
            replays = []
            for rotation, (part, spent) in enumerate(zip(parts, traces)):
                trace = part.trace(self.rules, spent=spent)
                seats = part.seats_by_bot(rotation)
                replay = Replay(match, rotation, part.first_deal, trace, seats)
                self._add_habits_and_highlights(findings, replay)
                replays.append(replay)
            traces = [replay.trace for replay in replays]
            leads = np.stack([_flags_by_bot(replay, "winners") for replay in replays])
            forfeited = np.stack([_flags_by_bot(replay, "forfeited") for replay in replays])
            first_deal = parts[0].first_deal
            dice_id = one_way("deals", parts[0].key.hex()).hex()
            tally.add(leads, forfeited, first_deal, dice_id)
            if self.solution and mistake_luck:
                judged = [self._judge(findings, self.solution, replay) for replay in replays]
                verdicts, luck, costs = zip(*judged)
                all_luck = np.stack(luck) + mistake_luck.luck(replays, verdicts)
                tally.adjust(leads, forfeited, all_luck, np.stack(costs), first_deal)
        return MatchSummary(tally, findings, mistake_luck.throw_costs() if mistake_luck else 0.0)

    def _add_habits_and_highlights(self, findings: Findings, replay: Replay) -> None:
        """Add what a replay shows without a solution: how the bots play, and notable games."""
        games = replay.trace.games
        players = replay.seats.shape[1]
        counted = habits.blank(len(games), players)
        habits.count(packed_rules(self.rules), replay.trace.events, replay.bots, *counted)
        counts, charts, examples, deficits, longest_turns = counted
        for bot, name in enumerate(replay.match.bots):
            findings.bots[name].add_habits(counts[bot], charts[bot], examples[bot], replay)
        *_, second, best = np.sort(games["scores"][:, :players]).T
        played_out = (games["forfeited"] == 0) & (best > 0)  # Any other game gets the size 0.
        won = games["winners"] >> np.arange(players)[:, None] & 1
        comebacks = (won * deficits.T).max(axis=0)
        _offer_highlight(findings, "closest finish", played_out / (best - second + 1), replay)
        _offer_highlight(findings, "biggest comeback", played_out * comebacks, replay)
        _offer_highlight(findings, "longest turn", longest_turns, replay)

    def _judge(
        self, findings: Findings, solution: Solution, replay: Replay
    ) -> tuple[Array, Array, Array]:
        """Judge a replay's moves, and add the mistakes to the findings.

        Return a verdict for each throw, the net luck and the costs. The last two are `[deal, bot]`.
        """
        judged = judge(solution, replay.trace)
        names = replay.match.bots
        luck, costs, worst = (_by_bot(replay, by_seat) for by_seat in judged[1:4])
        kind_costs = costly_kinds.costs_in(self.rules, replay, judged.verdicts)
        for bot, name in enumerate(names):
            findings.bots[name].kind_costs += kind_costs[bot]
            findings.bots[name].add_mistakes(bot, judged.verdicts, worst[:, bot], replay)
            if name == self.reviewed:
                findings.mistakes.add(self.rules, bot, judged.verdicts, replay)
        _offer_highlight(findings, "worst blunder", worst.max(axis=1), replay)
        # A bot that never came to the table gave away the chance that it started with.
        absent = _flags_by_bot(replay, "forfeited")
        events = replay.trace.events
        if absent.any():
            forfeits = events[events["move"] == FORFEIT]
            absent[forfeits["game"], replay.bots[forfeits["game"], forfeits["seat"]]] = False
            starting_chances = np.array(solution.win_probabilities([0] * len(names)))
            costs += absent * starting_chances[replay.seats]
        return judged.verdicts, luck, costs


def read_notes(findings: Findings, match: StoredMatch, batch: StoredBatch) -> None:
    """Add a batch's faults, logs and times to the findings. No game is replayed for this."""
    notes = batch.notes
    players = rotated(match.bots, batch.rotation)
    for name, seconds, loading, log in zip(players, notes.seconds, notes.loading, notes.logs):
        bot = findings.bots[name]
        bot.seconds += seconds
        bot.loading += loading
        if log:
            bot.add_printed(Printed(match.number, match.bots, log))
    for fault in notes.faults:
        shared = {key: value for key, value in vars(fault).items() if key not in ("seat", "deal")}
        game = match.game_id(fault.deal, batch.rotation)
        findings.add_fault(RunFault(**shared, bot=players[fault.seat], game=game))


def _offer_highlight(findings: Findings, title: str, sizes: Array, replay: Replay) -> None:
    """Make the replay's most notable game the highlight with this title, if it beats the last.

    `sizes` says how notable each game is, such as how many throws its longest turn had.
    """
    best = int(sizes.argmax())
    findings.add_highlight(title, float(sizes[best]), replay.game_id(best))


def _flags_by_bot(replay: Replay, field: str) -> Array:
    """Unpack a field of the games that has one bit for each seat, into booleans `[game, bot]`."""
    return np.asarray(replay.trace.games[field][:, None] >> replay.seats & 1 == 1)


def _by_bot(replay: Replay, by_seat: Array) -> Array:
    """Reorder an array `[game, seat]` into `[game, bot]`."""
    return np.take_along_axis(by_seat, np.ascontiguousarray(replay.seats), axis=1)


def summarise_stored(analyser: Analyser, store: Store, match: StoredMatch) -> MatchSummary:
    """Summarise a whole match, in this process."""
    whole = MatchSummary(Tally(match.bots))
    for rotations in store.batches(match.id):
        whole.merge(analyser.summarise(match, rotations, whole.throw_costs))
    return whole
