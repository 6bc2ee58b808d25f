"""A view shows a finished run with labels in place of keys, and without the disqualified."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import msgspec

from arena.analysis import habits
from arena.analysis.decisions import decisions_of
from arena.analysis.profile import BotSummary
from arena.analysis.summary import Analyser, Findings, read_notes, summarise_stored
from arena.solver.cache import solution_for
from arena.solver.round_cap import cap_matters
from arena.stats.groups import ranked_in_groups
from arena.stats.results import PlainResults
from arena.stats.standings import (
    in_name_order,
    moved_up,
    standings_of,
    with_stand_ins,
    without_costs,
)
from arena.stats.tally import Tally
from arena.store.entrants import Labels, StoredEntrant
from arena.store.games import explaining_damage, game_rows
from arena.store.models import Outcome, Profile, Run, RunFault, StoredMatch
from arena.store.store import Store

_PUBLIC_FAULT_FIELDS = ("bot", "kind", "error", "file", "line", "count", "game")


class GamesView:
    """This view has a run's games under the labels that are shown. It needs no results."""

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
        """Make a view, which by default shows the run as it was played.

        `out` has the keys to leave out, and `disqualified` the labels to list. `outcome` spares
        reading it from the store.
        """
        super().__init__(store, run, labels)
        self._left_out = set(out)
        self._outcome = outcome or store.outcome(run)
        played = store.results(run, self._outcome)
        if {row.bot for row in played.standings} != run.entrants.keys():
            raise run.damaged("its setup and its results name different bots")
        ranking = self._without_the_disqualified(played) if out else played
        if cap_matters(run.setup.rules):
            ranking = replace(ranking, standings=tuple(without_costs(ranking.standings)))
        numbers = {match.number for match in ranking.matches}
        self.removed = [match for match in played.matches if match.number not in numbers]
        """These are the matches that no longer count."""
        listed = played.disqualified if disqualified is None else disqualified
        self.ranking = replace(_labelled(ranking, self.labels), disqualified=listed)
        """This is like `results`, but its `decisions` and `faults` include the removed matches."""

    @cached_property
    def results(self) -> PlainResults:
        """Return the results under the shown labels, with nothing of the removed matches."""
        if not self._left_out:
            return self.ranking
        removed_decisions = sum(bot.decisions for bot in self._removed_findings.bots.values())
        faults = public_faults(self.outcome.faults)
        return replace(
            self.ranking, decisions=self.ranking.decisions - removed_decisions, faults=faults
        )

    @cached_property
    def outcome(self) -> Outcome:
        """Return the profiles, the faults and the highlights of the matches that count."""
        removed_numbers = {match.number for match in self.removed}
        faults = self._recounted_faults() if self.removed else self._outcome.faults
        profiles = {}
        for key, profile in self._outcome.profiles.items():
            if key in self._left_out:
                continue
            if self.removed:
                summary = self._removed_findings.bots[key]
                profile = _without_matches(profile, summary, removed_numbers)
            if cap_matters(self.run.setup.rules):
                profile = msgspec.structs.replace(profile, mistakes=[], kinds=[])
            profiles[self.labels[key]] = profile
        labelled_faults = [
            replace(fault, bot=self.labels[fault.bot])
            for fault in faults
            if fault.bot not in self._left_out
        ]
        highlights = {
            title: game
            for title, game in self._outcome.highlights.items()
            if _match_number(game) not in removed_numbers
        }
        return Outcome(profiles=profiles, faults=labelled_faults, highlights=highlights)

    @cached_property
    def entrants(self) -> dict[str, StoredEntrant]:
        """Return the entrants by label, including the disqualified."""
        return {self.labels[key]: entrant for key, entrant in self.run.entrants.items()}

    @cached_property
    def matches(self) -> list[StoredMatch]:
        """List all the matches that were played, including those that no longer count."""
        return self.store.matches(self.run)

    def meetings(self, with_analysis: bool) -> list[tuple[str, Tally]]:
        """List the meeting and the tally of each match, except the matches of the disqualified.

        A meeting is a hash that is the same whenever the same versions meet on the same dice. A
        tally that was not stored is made again from the games, with the luck taken out if
        `with_analysis`.
        """
        meetings = []
        for number, (meeting, tally) in sorted(self.store.tallies(self.run).items()):
            if tally is None:
                tally = self._tally_again(self.matches[number - 1], with_analysis)
            if self._left_out.isdisjoint(tally.bots):
                meetings.append((meeting, tally))
        return meetings

    def _tally_again(self, match: StoredMatch, with_analysis: bool) -> Tally:
        """Work out a match's tally from its stored games, for a run that stored no tally."""
        rules = self.run.setup.rules
        solution = solution_for(rules) if with_analysis else None
        analyser = Analyser(rules, solution)
        with explaining_damage(self.run, match):
            return summarise_stored(analyser, self.store, match).tally

    def _without_the_disqualified(self, results: PlainResults) -> PlainResults:
        """Return the results as if the disqualified had not entered.

        The standings are worked out again from the other matches. That cannot be done if results
        decided who met whom, as in a knockout, or if no match is left. The other bots then keep
        their figures, and only move up in rank.
        """
        rows = [row for row in results.standings if row.bot not in self._left_out]
        tallies = []
        if not results.stages:
            tallies = [tally for _, tally in self.meetings(results.analysed)]
        if not tallies:
            return replace(results, standings=tuple(moved_up(rows)))
        notes = {row.bot: row.note for row in rows}
        keys = sorted(notes, key=self.run.labels.__getitem__)
        yardsticks = {row.bot for row in rows if row.yardstick}
        ranked = standings_of(keys, tallies, results.rank_by, None, results.by_elo, yardsticks)
        ranked = with_stand_ins(ranked, {row.bot for row in rows if row.stand_in})
        if results.format == "round-robin":
            ranked = ranked_in_groups(ranked, (tally.bots for tally in tallies))
        return replace(
            results,
            standings=tuple(replace(row, note=notes[row.bot]) for row in ranked),
            matches=tuple(
                match for match in results.matches if self._left_out.isdisjoint(match.bots)
            ),
            games=sum(tally.games for tally in tallies),
        )

    @cached_property
    def _removed_findings(self) -> Findings:
        """Summarise the matches that no longer count."""
        findings = Findings()
        analyser = Analyser(self.run.setup.rules, None)
        for result in self.removed:
            match = self.matches[result.number - 1]
            with explaining_damage(self.run, match):
                findings.merge(summarise_stored(analyser, self.store, match).findings)
        return findings

    def _recounted_faults(self) -> list[RunFault]:
        """Count the faults again, from only the matches that still count."""
        findings = Findings()
        for result in self.ranking.matches:
            if not any(result.faults):
                continue
            match = self.matches[result.number - 1]
            with explaining_damage(self.run, match):
                for rotations in self.store.batches(match.id):
                    for batch in rotations:
                        read_notes(findings, match, batch)
        return list(findings.faults.values())


def public_faults(faults: Iterable[RunFault]) -> tuple[dict[str, Any], ...]:
    """Return the faults as the results have them, with only their public fields."""
    return tuple({key: getattr(fault, key) for key in _PUBLIC_FAULT_FIELDS} for fault in faults)


def _labelled(results: PlainResults, labels: Labels) -> PlainResults:
    """Return the results with labels in place of keys."""
    stages = []
    for stage in results.stages:
        tables = [tuple(labels[bot] for bot in table) for table in stage]
        stages.append(tuple(tables))
    return replace(
        results,
        standings=tuple(replace(row, bot=labels[row.bot]) for row in results.standings),
        matches=tuple(in_name_order(match, labels) for match in results.matches),
        faults=tuple(fault | {"bot": labels[fault["bot"]]} for fault in results.faults),
        stages=tuple(stages),
    )


def _without_matches(profile: Profile, removed: BotSummary, numbers: Collection[int]) -> Profile:
    """Take some matches out of a bot's profile. `removed` sums up what it did in them."""
    counts = {
        name: getattr(profile, name) - int(count)
        for name, count in zip(habits.COUNTS, removed.counts)
    }
    examples = {
        habit: example
        for habit, example in profile.examples.items()
        if _match_number(example.game) not in numbers
    }
    mistakes = [
        mistake for mistake in profile.mistakes if _match_number(mistake.game) not in numbers
    ]
    return msgspec.structs.replace(
        profile,
        **counts,
        seconds=max(profile.seconds - removed.seconds, 0),
        loading=max(profile.loading - removed.loading, 0),
        examples=examples,
        mistakes=mistakes,
    )


def _match_number(game: str) -> int:
    """Return the number of a game's match, which is the first part of the game's id."""
    return int(game.partition(".")[0])
