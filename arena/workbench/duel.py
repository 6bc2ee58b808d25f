"""Playing two bots until it is clear which is better."""

import random
from collections.abc import Sequence
from dataclasses import replace

from arena.arguments import argument
from arena.config.choices import BotChoice
from arena.config.file import MAX_GAMES_A_MATCH
from arena.config.spec import RunSpec
from arena.events import Event, listening
from arena.formats.base import Format, Played, Table
from arena.parsing import Value
from arena.stats.outcomes import Duel
from arena.stats.results import Interval
from arena.stats.sequential import confidence_sequence
from arena.stats.tally import Moments
from arena.tournament.events import MatchFinished
from arena.tournament.runner import FinishedRun
from arena.workbench.session import Session

MARGIN = 0.005
MAX_GAMES = 1_000_000

_FIRST_DEALS, _MAX_DEALS = 100, 10_000


class _UntilDecided(Format):
    """The same table again and again, with ever more deals, until the evidence is enough."""

    same_opponents = True

    def __init__(self, bots: Sequence[str], margin: float, max_deals: int) -> None:
        super().__init__(bots, len(bots), {}, random.Random(0))
        self._margin, self._max_deals = margin, max_deals
        self._stages: list[Moments] = []

    def listen(self, event: Event) -> None:
        """A finished `Match` says too little about the spread of its deals."""
        if isinstance(event, MatchFinished):
            self._stages.append(event.tally.adjusted if event.tally.analysed else event.tally.raw)

    def next_stage(self, played: Played) -> Sequence[Table]:
        return [] if played and (self.verdict()[2] or not self.deals(played, 0)) else [self.bots]

    def deals(self, played: Played, usual: int) -> int:
        so_far = sum(stage.deals for stage in self._stages)
        return min(max(_FIRST_DEALS, so_far // 2), _MAX_DEALS, self._max_deals - so_far)

    def verdict(self) -> tuple[float, Interval, bool]:
        """The first bot's win rate against the second, its interval, and whether that will do."""
        places = map(sorted(self.bots).index, self.bots[:2])
        rate, (low, high) = confidence_sequence(self._stages, *places)
        is_even = 0.5 - self._margin < low < high < 0.5 + self._margin
        return rate, (low, high), low > 0.5 or high < 0.5 or is_even


def duel(
    session: Session,
    choices: tuple[BotChoice, BotChoice],
    against: Sequence[BotChoice],
    margin: float | str,
) -> tuple[Duel, FinishedRun]:
    """The settings' `games` is the most that may be played. `against` fills a larger table."""
    settings, share = session.settings, _read_margin(margin)
    bots = session.fill_table(choices, against)
    a, b = (bot.name for bot in bots[:2])
    format_ = _UntilDecided([bot.key for bot in bots], share, -(-settings.games // len(bots)))
    spec = replace(
        RunSpec.one_table(settings, "duel", bots),
        format_name="duel",
        make_format=lambda _: format_,
    )
    with listening(format_.listen):
        finished = session.play(spec)
    results, (rate, (low, high), decided) = finished.results, format_.verdict()
    outcome = Duel(
        a=a,
        b=b,
        winner=a if low > 0.5 else b if high < 0.5 else None,
        decided=decided,
        win_rate=rate,
        win_rate_ci=(low, high),
        adjusted=results.analysed,
        margin=share,
        games=results.games,
        wins=(results.standing(a).wins, results.standing(b).wins),
        faults=(results.standing(a).faults, results.standing(b).faults),
        seed=results.seed,
        players=len(bots),
        estimated=results.estimated,
    )
    return outcome, finished


def read_max_games(max_games: int | str | None) -> int | None:
    """For the settings' `games`."""
    if max_games is None:
        return None
    return Value.of(max_games, argument("max_games")).whole(1, MAX_GAMES_A_MATCH)


def _read_margin(margin: float | str) -> float:
    written = Value.of(margin, argument("margin"))
    if isinstance(margin, str) and margin.endswith("%"):
        share = Value.of(margin[:-1], written.label).decimal() / 100
    else:
        share = written.decimal()
    if not 0 < share < 0.5:
        raise written.mistake("Give a share of the games, above 0 and below half: 0.005 or 0.5%.")
    return share
