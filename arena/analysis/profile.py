"""What some games show of one bot, besides its results."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arena.analysis import habits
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
    """Its size does not grow with the games."""

    counts: Array = field(default_factory=lambda: np.zeros(len(habits.COUNTS), dtype=np.int64))
    chart: Array = field(default_factory=lambda: np.zeros(habits.CHART, dtype=np.int64))
    seconds: float = 0.0
    loading: float = 0.0
    printed: list[Printed] = field(default_factory=list)
    characters: int = 0
    """Of all that is in `printed`."""
    examples: dict[str, Moment] = field(default_factory=dict)
    mistakes: list[Moment] = field(default_factory=list)

    @property
    def decisions(self) -> int:
        return int(self.counts[habits.DECISIONS])

    def add_habits(self, counts: Array, chart: Array, examples: Array, replay: Replay) -> None:
        """The bot's share of what `habits.count` found."""
        self.counts += counts
        self.chart += chart
        for kind in (habits.VOID, habits.SURE_LOSS):
            if examples[kind] >= 0 and habits.COUNTS[kind] not in self.examples:
                self.examples[habits.COUNTS[kind]] = replay.moment(examples[kind])

    def add_mistakes(self, bot: int, verdicts: Array, worst: Array, replay: Replay) -> None:
        """`worst` is the cost of the bot's costliest move in each game."""
        events = replay.trace.events
        for game in np.argsort(-worst, kind="stable")[:KEPT_MISTAKES]:
            full = len(self.mistakes) == KEPT_MISTAKES
            if worst[game] > NOTICEABLE + (self.mistakes[-1].cost if full else 0):
                same = np.flatnonzero(verdicts["cost"] == worst[game])
                seat = replay.seats[game, bot]
                own = same[(events["game"][same] == game) & (events["seat"][same] == seat)]
                self._keep_costliest([replay.moment(own[0], verdicts)])

    def merge(self, later: "BotSummary") -> None:
        self.counts += later.counts
        self.chart += later.chart
        self.seconds += later.seconds
        self.loading += later.loading
        self.examples |= {k: v for k, v in later.examples.items() if k not in self.examples}
        self._keep_costliest(later.mistakes)
        for each in later.printed:
            self.add_printed(each)

    def add_printed(self, printed: Printed) -> None:
        if self.characters < MAX_LOG_CHARACTERS:
            self.printed.append(printed)
            self.characters += len(printed.text)

    def log(self, labels: Mapping[str, str]) -> str:
        text = "".join(
            f"--- match {match}: {' v '.join(labels[key] for key in bots)}\n{text.rstrip()}\n"
            for match, bots, text in self.printed
        )
        if max(len(text), self.characters) < MAX_LOG_CHARACTERS:
            return text
        return f"{text[:MAX_LOG_CHARACTERS]}\n[the log is full; later output was dropped]\n"

    def profile(self, description: str, rules: Rules) -> Profile:
        """As it is stored and shown."""
        choices = self.chart.sum(axis=2)
        banking = np.where(choices, np.rint(100 * self.chart[..., 1] / np.maximum(choices, 1)), -1)
        return Profile(
            **dict(zip(habits.COUNTS, self.counts.tolist())),
            description=description,
            seconds=self.seconds,
            banking=banking[: rules.dice].astype(int).tolist(),
            examples={habit: moment.example(rules) for habit, moment in self.examples.items()},
            mistakes=[moment.example(rules) for moment in self.mistakes],
            loading=self.loading,
        )

    def _keep_costliest(self, more: list[Moment]) -> None:
        self.mistakes = sorted(self.mistakes + more, key=lambda each: -each.cost)[:KEPT_MISTAKES]
