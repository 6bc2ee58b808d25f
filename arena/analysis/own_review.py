"""What a bot's own matches show its author: its faults, its log and its mistakes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from arena.analysis.review import CostlyHabit
from arena.analysis.summary import Analyser, Findings, MatchSummary
from arena.game.rules import Rules
from arena.solver.cache import solution_to_show
from arena.solver.judging import is_estimated
from arena.solver.solution import Solution
from arena.stats.tally import wasted_share
from arena.store.models import Profile, RunFault

_MOST_HABITS = 5


@dataclass
class OwnReview:
    rules: Rules
    faults: list[RunFault]
    log: str
    profile: Profile
    solution: Solution | None
    estimated: bool = False
    wasted: float | None = None
    kinds: dict[str, float] = field(default_factory=dict)
    habits: list[CostlyHabit] = field(default_factory=list)
    """There is one habit for each kind of mistake, since a page names a habit by its kind."""


class Reviewer:
    """A reviewer builds the review of one bot from its matches.

    Summarise each match with `analyser`, `add` the summary, and at last ask for the `review`.
    """

    def __init__(self, rules: Rules, players: int, bot: str) -> None:
        """`bot` is the key of the bot to review."""
        self.analyser = Analyser(rules, solution_to_show(rules), reviewed=bot)
        self.found = Findings()
        self.games = 0
        self._bot = bot
        self._players = players
        self._given_away = 0.0
        # This sums the five figures of `Tally.played_out`.
        self._played_out = np.zeros(5)

    def add(self, summary: MatchSummary) -> None:
        """Add the summary of one of the bot's matches to the totals that `review` reports."""
        self.found.merge(summary.findings)
        self.games += summary.tally.games
        place = summary.tally.bots.index(self._bot)
        self._given_away += summary.tally.given_away[place]
        self._played_out += summary.tally.played_out(place)

    def review(self, run: int | None, labels: Mapping[str, str]) -> OwnReview:
        """Return the review of the matches that were added.

        `run` is put before the ids of the habits' games. Give None if they have a run already.
        """
        rules = self.analyser.rules
        solution = self.analyser.solution
        bot = self.found.bots[self._bot]
        faults = [
            replace(fault, bot=labels[self._bot])
            for fault in self.found.faults.values()
            if fault.bot == self._bot
        ]
        review = OwnReview(rules, faults, bot.log(labels), bot.profile("", rules), solution)
        if solution and self.games:
            mistakes = self.found.mistakes
            given_away = self._given_away / self.games
            review.estimated = is_estimated(solution, self._players)
            review.wasted = wasted_share(self._played_out)
            review.kinds = mistakes.by_kind(rules, self.games, given_away, bool(faults))
            review.habits = mistakes.one_habit_a_kind().costliest(rules, _MOST_HABITS, run)
        return review
