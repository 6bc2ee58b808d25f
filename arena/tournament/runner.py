"""Running a contest from its first stage to its stored results."""

import random
import secrets
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from typing import Any

from tqdm import tqdm

from arena.analysis.summary import Scorekeeper
from arena.config.spec import Contest
from arena.errors import ArenaError
from arena.formats.base import Table, check_schedule
from arena.game.dice import one_way
from arena.plugins.manager import Plugins
from arena.solver.cache import solve
from arena.solver.layout import TooLarge
from arena.solver.solution import Solution
from arena.stats.results import Match, Results
from arena.stats.standings import match_of, standings_of
from arena.stats.tally import Tally
from arena.store.models import Run, StoredMatch
from arena.store.store import Store
from arena.tournament import reuse as identity
from arena.tournament.executors import executor_for
from arena.tournament.notes import say
from arena.tournament.schedule import Dispatcher
from arena.tournament.spent_seeds import warn_of_spent_seed
from arena.tournament.venue import Venue

_PUBLIC_OF_A_FAULT = ("bot", "kind", "error", "file", "line", "count", "game")


class Runner:
    """Plays the stages that the format asks for. Stored matches with the same key are reused."""

    def __init__(self, venue: Venue, store: Store, contest: Contest) -> None:
        self._venue, self._store, self._contest = venue, store, contest
        self._tournament = venue.tournament
        self._bots = {bot.name: bot for bot in contest.bots}
        self._plugins = Plugins() if contest.kind == "run" else None
        self._stages: list[Sequence[Table]] = []
        self._played: list[list[Match]] = []
        self._reused, self._unsolved = 0, False
        self.tallies: list[Tally] = []
        self.scorekeeper = Scorekeeper(self._tournament.rules, self._solve(), contest.bots)

    def play(self) -> Results:
        with closing(executor_for(self._venue.host, self._contest.cluster)) as executor:
            run = self._begin()
            try:
                self._format = self._contest.make_format(random.Random(one_way("draw", run.seed)))
                self._environment = identity.environment_of(self._tournament, executor.environment)
                self._play_stages(run, Dispatcher(self._store, executor, run.seed, self._bots))
                results = self._results(run)
                self._store.finish(run, len(self.tallies), results.games, self._outcome(results))
            except BaseException:
                with suppress(ArenaError):
                    self._store.release(run)
                raise
        if self._plugins:
            self._plugins.announce("arena_tournament_finished", results=results)
        return results

    def _solve(self) -> Solution | None:
        """Before any bot's clock runs, whether for the analysis or for a bot that reads it."""
        tournament = self._tournament
        analyse = tournament.analysis and tournament.players == 2
        solution = None
        if analyse or any(bot.needs_solution for bot in self._bots.values()):
            try:
                solution = solve(tournament.rules)
            except TooLarge as error:
                self._unsolved = True
                say(f"{error} Playing without analysis.")
        if not (analyse and solution) and tournament.rank_by != "win_rate":
            say("There is no analysis, so the standings are ranked by win_rate.")
            self._tournament = replace(tournament, rank_by="win_rate")
        return solution if analyse else None

    def _begin(self) -> Run:
        tournament, contest = self._tournament, self._contest
        plan = identity.plan_of(tournament, contest)
        setup = identity.setup_of(tournament, contest.bots)
        seed = secrets.token_hex(16) if tournament.seed is None else tournament.seed
        new = Run(
            contest.kind, tournament.stem, tournament.name, contest.edition, plan, seed, setup
        )
        run, resumed = self._store.begin(new, not contest.fresh, tournament.seed is None)
        if resumed:
            say(f"Resuming run {run.id}, which was interrupted.")
        if contest.kind == "run":
            warn_of_spent_seed(self._store, run, tournament)
        return run

    def _play_stages(self, run: Run, dispatcher: Dispatcher) -> None:
        players, matches = self._tournament.players, self._format.match_count()
        usual = -(-self._tournament.games // players)
        total = matches * usual * players if matches else None
        hidden = True if self._tournament.isolation == "none" else None  # It would cover pdb.
        with tqdm(total=total, unit=" games", unit_scale=True, disable=hidden, leave=False) as bar:
            while tables := list(self._format.next_stage(self._played)):
                scheduled = self._schedule(run, tables, self._format.deals(self._played, usual))
                self._stages.append(tables)
                self._played.append([])
                for block in dispatcher.play(scheduled):
                    match = block.match
                    if block.deals.start == 0:
                        self.tallies.append(Tally(match.bots))
                    rotations = self._store.rotations(match.id, block.deals.start)
                    self.scorekeeper.add(match, rotations, self.tallies[-1])
                    bar.update(len(block.deals) * players)
                    if block.deals.stop == match.deals:
                        self._finish_match(match)

    def _schedule(self, run: Run, tables: Sequence[Table], deals: int) -> list[StoredMatch]:
        stage, first = len(self._played) + 1, len(self.tallies) + 1
        seated = [tuple(sorted(table)) for table in tables if len(table) != 1]
        self._check_tables(tables, seated)
        wanted = []
        for number, names in enumerate(seated, start=first):
            match = StoredMatch(0, number, names, stage, deals)
            wanted.append((identity.key_of(match, run.seed, self._bots, self._environment), match))
        found = self._store.schedule(run, wanted, reuse=not self._contest.fresh)
        self._reused += sum(finished for _, finished in found)
        return [replace(match, id=number) for (_, match), (number, _) in zip(wanted, found)]

    def _check_tables(self, tables: Sequence[Table], seated: list[Table]) -> None:
        check_schedule(len(self.tallies) + len(seated))
        known = self._bots.keys() >= {name for table in tables for name in table}
        full = all(len(set(table)) == len(table) == self._tournament.players for table in seated)
        if not (seated and known and full and len(set(seated)) == len(seated)):
            raise ArenaError(
                f"The format {self._contest.format_name} must give each stage different tables "
                f"of {self._tournament.players} different entrants."
            )

    def _finish_match(self, match: StoredMatch) -> None:
        result = match_of(self.tallies[-1], match.number, match.stage, self._tournament.rank_by)
        self._played[-1].append(result)
        if self._plugins:
            self._plugins.announce("arena_match_finished", match=result)

    def _results(self, run: Run) -> Results:
        tournament, format_, contest = self._tournament, self._format, self._contest
        if not self.tallies:
            raise ArenaError(f"The format {contest.format_name} scheduled no match.")
        marks, by_elo = format_.marks(self._played), not format_.same_opponents
        rows = standings_of(list(self._bots), self.tallies, tournament.rank_by, marks, by_elo)
        has_stages = len(self._stages) > 1 or bool(marks)
        return Results(
            name=tournament.name,
            seed=run.seed,
            rules=asdict(tournament.rules),
            games=sum(tally.games for tally in self.tallies),
            decisions=self.scorekeeper.decisions,
            standings=tuple(replace(row, note=self._caveat(row.bot)) for row in rows),
            matches=tuple(match for stage in self._played for match in stage),
            not_loaded=tuple({"file": e.file, "error": e.error} for e in contest.not_loaded),
            faults=tuple(
                {key: f[key] for key in _PUBLIC_OF_A_FAULT} for f in self.scorekeeper.faults
            ),
            format=contest.format_name,
            players=tournament.players,
            rank_by=tournament.rank_by,
            stages=tuple(tuple(map(tuple, stage)) for stage in self._stages if has_stages),
            run=run.id,
            reused=self._reused,
        )

    def _caveat(self, name: str) -> str | None:
        if not self._bots[name].needs_solution:
            return None
        if self._unsolved:
            return "an approximation: these rules are too large to solve, so it plays as MaxScore"
        many = self._tournament.players > 2
        return "an approximation: it plays against the leading opponent only" if many else None

    def _outcome(self, results: Results) -> dict[str, Any]:
        outcome: dict[str, Any] = {
            "results": results.to_dict(),
            "profiles": {name: each.to_dict() for name, each in self.scorekeeper.profiles.items()},
            "faults": self.scorekeeper.faults,
            "highlights": self.scorekeeper.highlights,
        }
        if self._contest.edition:
            run = self._store.run(results.run)
            outcome["evidence"] = [
                (
                    identity.meeting_of(replace(match, deals=0), run.seed, self._bots),
                    match.bots,
                    tally.raw.to_list(),
                )
                for match, tally in zip(self._store.matches(run), self.tallies)
            ]
        return outcome
