"""Small contests for a bot's author: a check, a review and a duel."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Any

from arena import strategies
from arena.analysis.review import Coach
from arena.analysis.summary import Scorekeeper
from arena.catalog.catalog import installed_bot, numbered
from arena.config.spec import Contest
from arena.formats.base import Format, Played, Table
from arena.formats.round_robin import RoundRobin
from arena.hosting.entrant import Entrant
from arena.parsing import Value
from arena.solver.cache import solve
from arena.solver.judging import KINDS
from arena.stats.results import Duel, Results
from arena.stats.sequential import confidence_sequence
from arena.stats.tally import Tally
from arena.store.store import Store
from arena.tournament.runner import Runner
from arena.tournament.venue import Venue

DUEL_MARGIN = 0.005
DUEL_GAMES = 1_000_000

_SPARRING = ("Threshold", "Grandma", "Chaser", "Timid", "Daredevil", "Random", "MaxScore")
_FIRST_DEALS, _MAX_DEALS = 100, 10_000


def one_table(venue: Venue, store: Store, bots: Sequence[Entrant], kind: str) -> Runner:
    make = partial(RoundRobin, [bot.name for bot in bots], len(bots), {})
    contest = Contest(bots=bots, format_name="round-robin", make_format=make, kind=kind, fresh=True)
    return Runner(venue, store, contest)


def play_check(venue: Venue, store: Store, bot: Entrant) -> tuple[Scorekeeper, Results]:
    """Built-in bots fill the table."""
    names = _SPARRING[: venue.tournament.players - 1]
    rivals = [installed_bot(getattr(strategies, name)) for name in names]
    runner = one_table(venue, store, numbered([bot, *rivals]), "check")
    return runner.scorekeeper, runner.play()


def play_review(
    venue: Venue, store: Store, pupil: Entrant, rival: Entrant, top: int
) -> tuple[dict[str, Any], Scorekeeper, Results]:
    """The review is plain data, with the `top` costliest habits."""
    solve(venue.tournament.rules)  # Without a solution there is nothing to say.
    runner = one_table(venue, store, [pupil, rival], "review")
    coach = Coach(pupil.description, venue.tournament.rules)
    runner.scorekeeper.profiles[pupil.name] = coach
    results = runner.play()
    row = results.standing(pupil.name)
    kinds = dict(zip(KINDS, (coach.costs / row.games).tolist()))
    # What is left over was lost in games that the bot never came to.
    played = sum(cost for kind, cost in kinds.items() if kind != "forfeits")
    kinds["forfeits"] = max((row.given_away or 0) - played, 0)
    review = {
        "bot": pupil.name,
        "against": rival.name,
        "games": row.games,
        "win_rate": row.win_rate,
        "adjusted_win_rate": row.adjusted_win_rate,
        "given_away": row.given_away,
        "kinds": {k: round(cost, 6) for k, cost in kinds.items() if k != "forfeits" or row.faults},
        "positions": [p | {"game": f"{results.run}.{p['game']}"} for p in coach.costliest(top)],
    }
    return review, runner.scorekeeper, results


class _UntilDecided(Format):
    """The same table again and again, with ever more deals, until the evidence is enough."""

    same_opponents = True
    tallies: Sequence[Tally] = ()
    """The runner's own list, which grows as it plays. Finished matches say too little."""

    def next_stage(self, played: Played) -> Sequence[Table]:
        return [] if played and (self.verdict()[2] or self._deals_left() <= 0) else [self.bots]

    def deals(self, played: Played, usual: int) -> int:
        so_far = sum(tally.raw.deals for tally in self.tallies)
        return min(max(_FIRST_DEALS, so_far // 2), _MAX_DEALS, self._deals_left())

    def verdict(self) -> tuple[float, tuple[float, float], bool]:
        """The win rate of the bot that sorts first, its interval, and whether that will do."""
        rate, (low, high) = confidence_sequence(
            tally.adjusted if tally.analysed else tally.raw for tally in self.tallies
        )
        margin = self.options["margin"]
        return (
            rate,
            (low, high),
            low > 0.5 or high < 0.5 or 0.5 - margin < low < high < 0.5 + margin,
        )

    def _deals_left(self) -> int:
        return int(self.options["deals"]) - sum(tally.raw.deals for tally in self.tallies)


def play_duel(
    venue: Venue, store: Store, bots: Sequence[Entrant], margin: float | str
) -> tuple[Duel, Scorekeeper, Results]:
    """The tournament's `games` is the most that may be played."""
    written = Value.of(margin, "margin")
    if isinstance(margin, str) and margin.endswith("%"):
        margin = Value.of(margin[:-1], "margin").decimal() / 100
    else:
        margin = written.decimal()
    if not 0 < margin < 0.5:
        raise written.mistake("Give a share of the games, above 0 and below half: 0.005 or 0.5%.")
    a, b = (bot.name for bot in bots)
    options = {"margin": margin, "deals": -(-venue.tournament.games // 2)}
    format_ = _UntilDecided((a, b), 2, options, random.Random(0))
    contest = Contest(
        bots=bots, format_name="duel", make_format=lambda _: format_, kind="duel", fresh=True
    )
    runner = Runner(venue, store, contest)
    format_.tallies = runner.tallies
    results = runner.play()
    rate, (low, high), decided = format_.verdict()
    if b < a:
        rate, low, high = (round(1 - each, 6) for each in (rate, high, low))
    duel = Duel(
        a=a,
        b=b,
        winner=a if low > 0.5 else b if high < 0.5 else None,
        decided=decided,
        win_rate=rate,
        win_rate_ci=(low, high),
        adjusted=results.analysed,
        margin=margin,
        games=results.games,
        wins=(results.standing(a).wins, results.standing(b).wins),
        faults=(results.standing(a).faults, results.standing(b).faults),
        seed=results.seed,
    )
    return duel, runner.scorekeeper, results
