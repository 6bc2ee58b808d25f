"""Keeping each match's summary in the store's cache, so that a rerun costs what has changed.

What is kept knows the bots only by their places, and has nothing of the batches' notes.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from arena.analysis.moments import Moment
from arena.analysis.profile import BotSummary
from arena.analysis.summary import Analyser, MatchSummary, read_notes, summarise_stored
from arena.errors import DamagedData
from arena.game.rules import Rules
from arena.solver.cache import solution_for
from arena.stats.tally import Tally
from arena.store.cache import cache_key
from arena.store.models import StoredMatch
from arena.store.store import Store


@dataclass(frozen=True)
class Summaries:
    """Of whole matches that build on no earlier one. They have no throw costs."""

    store: Store
    rules: Rules
    analysis: bool

    def recall(self, match: StoredMatch) -> MatchSummary | None:
        data = self.store.cache.get(self._key(match))
        if data is None:
            return None
        summary = _decoded(data, match)
        try:
            for batch in self.store.without_records(match.id):
                read_notes(summary.findings, match, batch)
        except DamagedData:  # Summarising it again will say so.
            return None
        return summary

    def remember(self, match: StoredMatch, summary: MatchSummary) -> None:
        self.store.cache.put(self._key(match), _encoded(summary, match))

    def of(self, match: StoredMatch) -> MatchSummary:
        """From the cache, or worked out in this process. Raises `DamagedData`."""
        summary = self.recall(match)
        if summary is None:
            summary = summarise_stored(self.analyser, self.store, match)
            self.remember(match, summary)
        return summary

    @property
    def analyser(self) -> Analyser:
        return Analyser(self.rules, solution_for(self.rules) if self.analysis else None)

    def _key(self, match: StoredMatch) -> bytes:
        hashes = self.store.record_hashes(match.id)
        return cache_key(("summary", self._terms, match.deals, hashes))

    @cached_property
    def _terms(self) -> str:
        return repr((asdict(self.rules), self.analysis))


def _encoded(summary: MatchSummary, match: StoredMatch) -> bytes:
    tally, found = summary.tally, summary.findings
    own = [found.bots[key] for key in match.bots]
    return msgspec.msgpack.encode(
        [
            [
                tally.draws,
                tally.raw.deals,
                tally.adjusted.deals,
                tally.raw.dice,
                tally.adjusted.dice,
            ],
            [each.tobytes() for each in _arrays(tally, own)],
            [[bot.examples, bot.mistakes] for bot in own],
            found.highlights,
        ]
    )


def _decoded(data: bytes, match: StoredMatch) -> MatchSummary:
    counts, arrays, moments, highlights = msgspec.msgpack.decode(data)
    summary = MatchSummary(tally := Tally(match.bots))
    tally.draws, tally.raw.deals, tally.adjusted.deals, tally.raw.dice, tally.adjusted.dice = counts
    own = [summary.findings.bots[key] for key in match.bots]
    for array, stored in zip(_arrays(tally, own), arrays):
        array.flat = np.frombuffer(stored, array.dtype)

    def here(game: str) -> str:
        return f"{match.number}.{game.partition('.')[2]}"

    def moment(fields: dict[str, Any]) -> Moment:
        fields["game"] = here(fields["game"])
        return Moment(**fields)

    for bot, (examples, mistakes) in zip(own, moments):
        bot.examples = {habit: moment(each) for habit, each in examples.items()}
        bot.mistakes = list(map(moment, mistakes))
    summary.findings.highlights = {t: (size, here(game)) for t, (size, game) in highlights.items()}
    return summary


def _arrays(tally: Tally, bots: Sequence[BotSummary]) -> list[Any]:
    arrays = [tally.wins, tally.drawn, tally.faults, tally.given_away, tally.cut_short]
    arrays += [
        a for each in (tally.raw, tally.adjusted) for a in (each.sums, each.products, each.groups)
    ]
    return arrays + [array for bot in bots for array in (bot.counts, bot.chart)]
