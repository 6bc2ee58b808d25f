"""A finished run as it is shown: with labels in place of keys, and without the disqualified."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from msgspec.structs import replace as changed

from arena.analysis import habits
from arena.analysis.decisions import decisions_of
from arena.analysis.profile import BotSummary
from arena.analysis.summary import Analyser, Findings, read_notes, summarise_stored
from arena.solver.cache import solution_for
from arena.stats.groups import ranked_in_groups
from arena.stats.results import PlainResults
from arena.stats.standings import in_name_order, standings_of
from arena.stats.tally import Tally
from arena.store.entrants import Labels, StoredEntrant
from arena.store.games import game_rows, naming
from arena.store.models import Outcome, Profile, Run, RunFault, StoredMatch
from arena.store.store import Store

_PUBLIC_OF_A_FAULT = ("bot", "kind", "error", "file", "line", "count", "game")


class GamesView:
    """A run's games under the labels that they are shown with. The run need not have results."""

    def __init__(self, store: Store, run: Run, labels: Labels | None = None) -> None:
        self.store = store
        self.run = run
        self.labels = labels or run.labels

    def game_rows(self) -> Iterator[list[dict[str, Any]]]:
        """Yield a row for each game, a few thousand at a time."""
        return game_rows(self.store, self.run, self.labels)

    def decisions(self, bot: str | None) -> Iterator[dict[str, Any]]:
        """Yield the columns of all the decisions, or of one bot's, a part at a time."""
        return decisions_of(self.store, self.run, self.labels, bot)


class RunView(GamesView):
    """Every table, page and route reads a run through one of these.

    `ranking` is cheap, and outlives the store. `results` and `outcome` may have to read games.
    """

    def __init__(
        self,
        store: Store,
        run: Run,
        labels: Labels | None = None,
        out: Collection[str] = (),
        disqualified: tuple[str, ...] | None = None,
        outcome: Outcome | None = None,
    ) -> None:
        """By default it is the run as it was played.

        `out` has the keys to leave out, and `disqualified` the labels to list. `outcome` spares
        reading it from the store.
        """
        super().__init__(store, run, labels)
        self._out = set(out)
        self._outcome = outcome or store.outcome(run)
        played = store.results(run, self._outcome)
        if {row.bot for row in played.standings} != run.entrants.keys():
            raise run.damaged("its setup and its results name different bots")
        ranking = self._without_the_disqualified(played) if out else played
        numbers = {match.number for match in ranking.matches}
        self.removed = [match for match in played.matches if match.number not in numbers]
        """The matches that no longer count."""
        listed = played.disqualified if disqualified is None else disqualified
        self.ranking = replace(_labelled(ranking, self.labels), disqualified=listed)
        """As `results`, but `decisions` and `faults` still have the removed matches in them."""

    @cached_property
    def results(self) -> PlainResults:
        if not self._out:
            return self.ranking
        lost = sum(each.decisions for each in self._removed_findings.bots.values())
        faults = public_faults(self.outcome.faults)
        return replace(self.ranking, decisions=self.ranking.decisions - lost, faults=faults)

    @cached_property
    def outcome(self) -> Outcome:
        """The profiles, the faults and the highlights."""
        stored, labels, gone = self._outcome, self.labels, {match.number for match in self.removed}
        profiles = {key: each for key, each in stored.profiles.items() if key not in self._out}
        faults = self._recounted_faults() if gone else stored.faults
        if gone:
            bots = self._removed_findings.bots
            profiles = {key: _without(each, bots[key], gone) for key, each in profiles.items()}
        return Outcome(
            profiles={labels[key]: each for key, each in profiles.items()},
            faults=[replace(f, bot=labels[f.bot]) for f in faults if f.bot not in self._out],
            highlights={
                t: game for t, game in stored.highlights.items() if _match_of(game) not in gone
            },
        )

    @cached_property
    def entrants(self) -> dict[str, StoredEntrant]:
        """By label, the disqualified too."""
        return {self.labels[key]: each for key, each in self.run.entrants.items()}

    @cached_property
    def matches(self) -> list[StoredMatch]:
        """All that were played."""
        return self.store.matches(self.run)

    def meetings(self, with_analysis: bool) -> list[tuple[str, Tally]]:
        """Each match's tally, with a key that is the same for the same versions on the same dice.

        Those of the disqualified are left out. A tally that was not kept is made again.
        """
        stored, found = self.store.tallies(self.run), []
        for number, (meeting, tally) in sorted(stored.items()):
            if tally is None:
                rules = self.run.setup.rules
                analyser = Analyser(rules, solution_for(rules) if with_analysis else None)
                with naming(self.run, self.matches[number - 1]):
                    tally = summarise_stored(analyser, self.store, self.matches[number - 1]).tally
            if self._out.isdisjoint(tally.bots):
                found.append((meeting, tally))
        return found

    def _without_the_disqualified(self, results: PlainResults) -> PlainResults:
        """As if they had not entered. If results decided who met whom, the others only move up."""
        rows = [row for row in results.standings if row.bot not in self._out]
        tallies = [] if results.stages else [tally for _, tally in self.meetings(results.analysed)]
        if not tallies:
            ranks = [row.rank for row in rows]
            return replace(
                results, standings=tuple(replace(r, rank=ranks.index(r.rank) + 1) for r in rows)
            )
        notes = {row.bot: row.note for row in rows}
        keys = sorted(notes, key=self.run.labels.__getitem__)
        ranked = standings_of(keys, tallies, results.rank_by, None, results.by_elo)
        if results.format == "round-robin":
            ranked = ranked_in_groups(ranked, (tally.bots for tally in tallies))
        return replace(
            results,
            standings=tuple(replace(row, note=notes[row.bot]) for row in ranked),
            matches=tuple(match for match in results.matches if self._out.isdisjoint(match.bots)),
            games=sum(tally.games for tally in tallies),
        )

    @cached_property
    def _removed_findings(self) -> Findings:
        found, analyser = Findings(), Analyser(self.run.setup.rules, None)
        for match in (self.matches[each.number - 1] for each in self.removed):
            with naming(self.run, match):
                found.merge(summarise_stored(analyser, self.store, match).findings)
        return found

    def _recounted_faults(self) -> list[RunFault]:
        found = Findings()
        for match in (
            self.matches[each.number - 1] for each in self.ranking.matches if any(each.faults)
        ):
            with naming(self.run, match):
                for batch in (
                    each for rotations in self.store.batches(match.id) for each in rotations
                ):
                    read_notes(found, match, batch)
        return list(found.faults.values())


def public_faults(faults: Iterable[RunFault]) -> tuple[dict[str, Any], ...]:
    """As the results have them."""
    return tuple({key: getattr(fault, key) for key in _PUBLIC_OF_A_FAULT} for fault in faults)


def _labelled(results: PlainResults, labels: Labels) -> PlainResults:
    return replace(
        results,
        standings=tuple(replace(row, bot=labels[row.bot]) for row in results.standings),
        matches=tuple(in_name_order(match, labels) for match in results.matches),
        faults=tuple(fault | {"bot": labels[fault["bot"]]} for fault in results.faults),
        stages=tuple(
            tuple(tuple(labels[bot] for bot in table) for table in stage)
            for stage in results.stages
        ),
    )


def _without(profile: Profile, removed: BotSummary, matches: Collection[int]) -> Profile:
    """Less what it did in some matches."""
    counts = {
        name: getattr(profile, name) - int(n) for name, n in zip(habits.COUNTS, removed.counts)
    }
    return changed(
        profile,
        **counts,
        seconds=max(profile.seconds - removed.seconds, 0),
        loading=max(profile.loading - removed.loading, 0),
        examples={h: e for h, e in profile.examples.items() if _match_of(e.game) not in matches},
        mistakes=[each for each in profile.mistakes if _match_of(each.game) not in matches],
    )


def _match_of(game: str) -> int:
    return int(game.partition(".")[0])
