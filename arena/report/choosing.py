"""Choosing the games of a run's page. The most wanted come first, since the page may fill up."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, zip_longest
from math import comb

from arena.history.history import Counted
from arena.report.held import SMALL_FIELD, HeldGames, first_game
from arena.stats.results import Match, Results
from arena.store.models import Example, RunFault

MAX_FEATURED_FAULTS = 4
MAX_FAULTS_A_BOT = 5
MAX_PAIRINGS = comb(SMALL_FIELD, 2)
"""A run with no more has a game for each."""

_TRIES_A_BOT = 3


def choose_games(held: HeldGames, counted: Counted, is_public: bool) -> None:
    """A public page has no bots' cards, and marks mistakes only in its featured games."""
    results, profiles = counted.results, counted.outcome.profiles
    mistakes = [[(r.bot, each) for each in profiles[r.bot].mistakes] for r in results.standings]
    faults = [own for own in faults_by_bot(counted).values() if own]
    _feature_highlights(held, counted, [own[0] for own in mistakes if own])
    for own in faults[:MAX_FEATURED_FAULTS]:
        held.feature_fault(own[0])
    if is_public:
        held.mistakes_of = ()
    _add_one_for_each_bot(held, results)
    for own in faults:
        held.add(own[0].game)
    _add_one_for_each_pairing(held, results)
    if is_public:
        return
    for own in faults:
        for fault in own[1:MAX_FAULTS_A_BOT]:
            held.add(fault.game)
    for equally_placed in zip_longest(*mistakes):
        for _, mistake in filter(None, equally_placed):
            held.add(mistake.game)


def faults_by_bot(counted: Counted) -> dict[str, list[RunFault]]:
    """In the order of the standings."""
    faults: dict[str, list[RunFault]] = {row.bot: [] for row in counted.results.standings}
    for fault in counted.outcome.faults:
        faults[fault.bot].append(fault)
    return faults


def _feature_highlights(
    held: HeldGames, counted: Counted, costliest: Sequence[tuple[str, Example]]
) -> None:
    """The worst blunder is taken from the bots' mistakes, since the stored one may be a crash."""
    for title, game in counted.outcome.highlights.items():
        if title != "worst blunder":
            held.feature(title, game)
        elif costliest:
            held.feature_mistake(title, *max(costliest, key=lambda each: each[1].cost or 0))


def _add_one_for_each_bot(held: HeldGames, results: Results) -> None:
    """A weak bot is shown against a strong one that also lacks a game: few games, and short."""
    ranks = defaultdict(lambda: len(results.standings), {r.bot: r.rank for r in results.standings})
    played = defaultdict[str, list[Match]](list)
    for match in results.matches:
        for bot in match.bots:
            played[bot].append(match)

    def order(match: Match) -> tuple[int, int]:
        return len(held.bots.intersection(match.bots)), min(map(ranks.__getitem__, match.bots))

    for row in reversed(results.standings):
        if row.bot not in held.bots:
            for match in sorted(played[row.bot], key=order)[:_TRIES_A_BOT]:
                if held.add(first_game(match)):
                    break


def _add_one_for_each_pairing(held: HeldGames, results: Results) -> None:
    """Only in a small field. At larger tables, a game is several pairings."""
    if len(results.matches) * comb(results.players, 2) <= MAX_PAIRINGS:
        for match in results.matches:
            held.add(first_game(match))
    elif len(results.standings) <= SMALL_FIELD:
        for match in results.matches:
            if any(pair not in held.pairs for pair in combinations(match.bots, 2)):
                held.add(first_game(match))
