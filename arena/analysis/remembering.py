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
    """This finds the summaries of matches in the cache, and puts new ones there.

    Only a whole match that builds on no earlier one is kept, and without its throw costs.
    """

    store: Store
    rules: Rules
    analysis: bool

    def recall(self, match: StoredMatch) -> MatchSummary | None:
        """Return a match's summary from the cache, or None if it has to be worked out."""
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
        """Put a match's summary in the store's cache, where `recall` will find it."""
        self.store.cache.put(self._key(match), _encoded(summary, match))

    def of(self, match: StoredMatch) -> MatchSummary:
        """Return a match's summary from the cache, or work it out in this process.

        A damaged match raises `DamagedData`.
        """
        summary = self.recall(match)
        if summary is None:
            summary = summarise_stored(self.analyser, self.store, match)
            self.remember(match, summary)
        return summary

    @property
    def analyser(self) -> Analyser:
        return Analyser(self.rules, solution_for(self.rules) if self.analysis else None)

    def _key(self, match: StoredMatch) -> bytes:
        """Return the cache key of a match's summary, made from its games and its `_terms`."""
        hashes = self.store.record_hashes(match.id)
        return cache_key(("summary", self._terms, match.deals, hashes))

    @cached_property
    def _terms(self) -> str:
        """Return the rules and whether there is analysis, as text for the cache's keys."""
        return repr((asdict(self.rules), self.analysis))


def _encoded(summary: MatchSummary, match: StoredMatch) -> bytes:
    """Return a summary as the bytes that the cache keeps."""
    tally = summary.tally
    bots = [summary.findings.bots[key] for key in match.bots]
    counts = [
        tally.draws,
        tally.raw.deals,
        tally.adjusted.deals,
        tally.raw.dice,
        tally.adjusted.dice,
    ]
    arrays = [array.tobytes() for array in _arrays(tally, bots)]
    moments = [[bot.examples, bot.mistakes] for bot in bots]
    return msgspec.msgpack.encode([counts, arrays, moments, summary.findings.highlights])


def _decoded(data: bytes, match: StoredMatch) -> MatchSummary:
    """Return the summary that `_encoded` wrote, with this match's bots and game ids."""
    counts, arrays, moments, highlights = msgspec.msgpack.decode(data)
    tally = Tally(match.bots)
    summary = MatchSummary(tally)
    tally.draws, tally.raw.deals, tally.adjusted.deals, tally.raw.dice, tally.adjusted.dice = counts
    bots = [summary.findings.bots[key] for key in match.bots]
    for array, stored in zip(_arrays(tally, bots), arrays):
        array.flat = np.frombuffer(stored, array.dtype)
    for bot, (examples, mistakes) in zip(bots, moments):
        bot.examples = {habit: _moment_in(match, fields) for habit, fields in examples.items()}
        bot.mistakes = [_moment_in(match, fields) for fields in mistakes]
    for title, (size, game) in highlights.items():
        summary.findings.highlights[title] = size, _game_id_in(match, game)
    return summary


def _moment_in(match: StoredMatch, fields: dict[str, Any]) -> Moment:
    """Make a moment of this match from its cached fields."""
    fields["game"] = _game_id_in(match, fields["game"])
    return Moment(**fields)


def _game_id_in(match: StoredMatch, cached_id: str) -> str:
    """Give a cached game id this match's number, which may differ from run to run."""
    return f"{match.number}.{cached_id.partition('.')[2]}"


def _arrays(tally: Tally, bots: Sequence[BotSummary]) -> list[Any]:
    """Return a summary's arrays themselves, in the order in which the cache keeps them."""
    arrays = [tally.wins, tally.drawn, tally.faults, tally.given_away, tally.cut_short]
    for outcomes in (tally.raw, tally.adjusted):
        arrays += [outcomes.sums, outcomes.products, outcomes.groups]
    for bot in bots:
        arrays += [bot.counts, bot.chart, bot.kind_costs]
    return arrays
