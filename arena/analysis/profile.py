"""What some games show of one bot, besides its results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.analysis import costly_kinds, habits
from arena.analysis.moments import Moment, Replay
from arena.game.packed import Array
from arena.game.rules import Rules
from arena.solver.judging import NOTICEABLE
from arena.store.models import Profile

MAX_LOG_CHARACTERS = 262_144
KEPT_MISTAKES = 3


class Printed(NamedTuple):
    """What a bot printed in one batch."""

    match: int
    bots: tuple[str, ...]
    text: str


@dataclass
class BotSummary:
    """One bot's habits, times, output and worst mistakes. Its size does not grow with the games."""

    counts: Array = field(default_factory=lambda: np.zeros(len(habits.COUNTS), dtype=np.int64))
    chart: Array = field(default_factory=lambda: np.zeros(habits.CHART, dtype=np.int64))
    seconds: float = 0.0
    loading: float = 0.0
    printed: list[Printed] = field(default_factory=list)
    characters: int = 0
    """This is the length of all the texts in `printed` together."""
    examples: dict[str, Moment] = field(default_factory=dict)
    mistakes: list[Moment] = field(default_factory=list)
    kind_costs: Array = field(default_factory=costly_kinds.blank)

    @property
    def decisions(self) -> int:
        return int(self.counts[habits.DECISIONS])

    def add_habits(self, counts: Array, chart: Array, examples: Array, replay: Replay) -> None:
        """Add the counts and the banking chart that `habits.count` made for this bot.

        For a void stop and for a sure loss, `examples` has an event's place in the replay, or -1 if
        there was none. That move is kept as the habit's example, unless it has one already.
        """
        self.counts += counts
        self.chart += chart
        for kind in (habits.VOID, habits.SURE_LOSS):
            if examples[kind] >= 0 and habits.COUNTS[kind] not in self.examples:
                self.examples[habits.COUNTS[kind]] = replay.moment(examples[kind])

    def add_mistakes(self, bot: int, verdicts: Array, worst: Array, replay: Replay) -> None:
        """Keep those of the bot's mistakes in a replay that are among its costliest so far.

        `worst` is the cost of the bot's costliest move in each game.
        """
        events = replay.trace.events
        for game in np.argsort(-worst, kind="stable")[:KEPT_MISTAKES]:
            is_full = len(self.mistakes) == KEPT_MISTAKES
            to_beat = self.mistakes[-1].cost if is_full else 0
            if worst[game] > NOTICEABLE + to_beat:
                with_that_cost = np.flatnonzero(verdicts["cost"] == worst[game])
                in_game = events["game"][with_that_cost] == game
                by_bot = events["seat"][with_that_cost] == replay.seats[game, bot]
                at = with_that_cost[in_game & by_bot][0]
                self._keep_costliest([replay.moment(at, verdicts)])

    def merge(self, later: "BotSummary") -> None:
        """Add the summary of the same bot's later games to this one."""
        self.counts += later.counts
        self.chart += later.chart
        self.kind_costs += later.kind_costs
        self.seconds += later.seconds
        self.loading += later.loading
        for habit, moment in later.examples.items():
            self.examples.setdefault(habit, moment)
        self._keep_costliest(later.mistakes)
        for printed in later.printed:
            self.add_printed(printed)

    def add_printed(self, printed: Printed) -> None:
        """Add what the bot printed in one batch to its log, unless the log is full."""
        if self.characters < MAX_LOG_CHARACTERS:
            self.printed.append(printed)
            self.characters += len(printed.text)

    def log(self, labels: Mapping[str, str]) -> str:
        """Return all that the bot printed, with a heading for each batch."""
        sections = []
        for printed in self.printed:
            table = " v ".join(labels[key] for key in printed.bots)
            sections.append(f"--- match {printed.match}: {table}\n{printed.text.rstrip()}\n")
        text = "".join(sections)
        if max(len(text), self.characters) < MAX_LOG_CHARACTERS:
            return text
        return f"{text[:MAX_LOG_CHARACTERS]}\n[the log is full; later output was dropped]\n"

    def profile(self, description: str, rules: Rules) -> Profile:
        """Return the summary in the form that is stored and shown."""
        choices = self.chart.sum(axis=2)
        percent_banked = np.rint(100 * self.chart[..., 1] / np.maximum(choices, 1))
        banking = np.where(choices, percent_banked, -1)  # -1 marks a choice that it never had.
        return Profile(
            **dict(zip(habits.COUNTS, self.counts.tolist())),
            description=description,
            seconds=self.seconds,
            banking=banking[: rules.dice].astype(int).tolist(),
            examples={habit: moment.example(rules) for habit, moment in self.examples.items()},
            mistakes=[moment.example(rules) for moment in self.mistakes],
            loading=self.loading,
            kinds=costly_kinds.costliest_first(self.kind_costs),
        )

    def _keep_costliest(self, more: list[Moment]) -> None:
        """Add more mistakes to the bot's list, and keep only the `KEPT_MISTAKES` costliest."""
        self.mistakes = sorted(self.mistakes + more, key=lambda moment: -moment.cost)[
            :KEPT_MISTAKES
        ]
