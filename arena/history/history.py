"""The stored runs of one tournament file, as they count today."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from arena.analysis.summary import Analyser, summarise_stored
from arena.catalog.people import People, Person
from arena.errors import InputError
from arena.history.names import Names
from arena.solver.cache import solution_for
from arena.stats.results import Results
from arena.stats.standings import in_name_order, standings_of
from arena.stats.tally import Tally
from arena.store.models import Outcome, Run
from arena.store.store import Store
from arena.text import fold


@dataclass(frozen=True)
class Counted:
    """A finished run under today's names, and without the disqualified."""

    run: Run
    outcome: Outcome
    results: Results
    names: dict[str, str]
    """Today's, by the names that were stored."""


@dataclass(frozen=True)
class History:
    store: Store
    file: str
    """The tournament file's stem."""
    people: People
    aliases: Mapping[str, str]
    disqualified: Sequence[str]
    """Ids or names, as they were typed."""
    best_editions: int | None
    has_roster: bool

    @classmethod
    def as_of(cls, store: Store, run: Run) -> "History":
        """With what the file said when this run was played."""
        setup = run.setup
        people = People(tuple(Person(id_, name) for id_, name in setup.labels.items()))
        season = setup.aliases, setup.disqualified, setup.best_editions
        return cls(store, run.file, people, *season, setup.has_roster)

    @cached_property
    def runs(self) -> list[Run]:
        """The finished ones, oldest first."""
        finished = (run for run in self.store.runs() if run.finished and run.kind == "run")
        return [run for run in finished if run.file == self.file]

    @cached_property
    def names(self) -> Names:
        return Names(self.people, self.aliases, [run for run in self.runs if run.is_readable])

    @cached_property
    def out(self) -> dict[str, str]:
        """The names of the disqualified, by identity."""
        typed = {self.names.typed(text): self.names.latest(text) for text in self.disqualified}
        for run in filter(lambda run: typed and run.is_readable, self.runs):
            played = {self.names.in_run(run, name): name for name in run.setup.bots}
            typed |= {each: self.names.latest(played[each]) for each in typed.keys() & played}
        return {identity: self.names.label(identity, name) for identity, name in typed.items()}

    def editions(self, until: int | None = None) -> list[Run]:
        """The latest run of each edition, in the order in which editions were first run."""
        latest: dict[str, Run] = {}
        for run in self.runs:
            if run.edition and run.id <= (until or run.id):
                latest[fold(run.edition)] = run
        return list(latest.values())

    def chosen(self, edition: str | None) -> Run:
        """That edition; by default the last, or the latest run if there are none."""
        runs = self.editions() or self.runs
        if not runs:
            raise InputError(f"{self.file} has not been played yet. Play it with `arena run`.")
        for run in reversed(runs):
            if edition is None or fold(run.edition or "") == fold(edition):
                return run
        known = ", ".join(str(run.edition) for run in self.editions()) or "none"
        raise InputError(f"{self.file} has no edition '{edition}'. It has: {known}.")

    def counted(self, run: Run, follow_aliases: bool = False) -> Counted:
        outcome, names = self.store.outcome(run), self.names.today(run, follow_aliases)
        results = self.store.results(run, outcome)
        if {row.bot for row in results.standings} != names.keys():
            raise run.damaged("its setup and its results name different bots")
        out = {name for name in names if self.names.in_run(run, name) in self.out}
        if out:
            results = _without(out, results, self._tallies(run, outcome, results))
        absent = (self.names.typed(text) for text in run.setup.disqualified)
        barred = [self.out[each] for each in absent if each in self.out]
        barred += [names[name] for name in sorted(out)]
        results = replace(_renamed(results, names), disqualified=tuple(dict.fromkeys(barred)))
        return Counted(run, _renamed_outcome(outcome, names, out), results, names)

    def _tallies(self, run: Run, outcome: Outcome, results: Results) -> list[Tally]:
        if outcome.tallies:
            return list(map(Tally.from_stored, outcome.tallies))
        rules = run.setup.rules
        analyser = Analyser(rules, solution_for(rules) if results.analysed else None)
        return [summarise_stored(analyser, self.store, m).tally for m in self.store.matches(run)]


def _without(out: set[str], results: Results, tallies: list[Tally]) -> Results:
    """As if they had not entered. Where results decided who met whom, the others only move up."""
    tallies = [tally for tally in tallies if out.isdisjoint(tally.bots)]
    rows = [row for row in results.standings if row.bot not in out]
    if tallies and not results.stages:
        notes = {row.bot: row.note for row in rows}
        ranked = standings_of(list(notes), tallies, results.rank_by, None, results.by_elo)
        results = replace(
            results,
            standings=tuple(replace(row, note=notes[row.bot]) for row in ranked),
            matches=tuple(match for match in results.matches if out.isdisjoint(match.bots)),
            games=sum(tally.games for tally in tallies),
        )
    else:
        ranks = [row.rank for row in rows]
        moved = (replace(row, rank=ranks.index(row.rank) + 1) for row in rows)
        results = replace(results, standings=tuple(moved))
    return replace(results, faults=tuple(f for f in results.faults if f["bot"] not in out))


def _renamed(results: Results, names: dict[str, str]) -> Results:
    return replace(
        results,
        standings=tuple(replace(row, bot=names[row.bot]) for row in results.standings),
        matches=tuple(in_name_order(match, names) for match in results.matches),
        faults=tuple(fault | {"bot": names[fault["bot"]]} for fault in results.faults),
        stages=tuple(
            tuple(tuple(names[bot] for bot in table) for table in stage) for stage in results.stages
        ),
    )


def _renamed_outcome(outcome: Outcome, names: dict[str, str], out: set[str]) -> Outcome:
    return msgspec.structs.replace(
        outcome,
        profiles={names[bot]: profile for bot, profile in outcome.profiles.items()},
        faults=[replace(f, bot=names[f.bot]) for f in outcome.faults if f.bot not in out],
        evidence=[
            (key, tuple(names[bot] for bot in bots), moments)
            for key, bots, moments in outcome.evidence
            if out.isdisjoint(bots)
        ],
    )
