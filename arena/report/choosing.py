"""Choosing the games of a run's page. The most wanted come first, since the page may fill up."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, combinations, zip_longest

from arena.history.view import RunView
from arena.report.held import HeldGames, first_game
from arena.stats.results import Match, PlainResults
from arena.store.models import Example, RunFault

MAX_FEATURED_FAULTS = 4
MAX_FAULTS_A_BOT = 5
SMALL_FIELD = 16
"""Its pairings come before the bots' mistakes."""

_TRIES_A_BOT = 3


def choose_games(held: HeldGames, view: RunView, is_public: bool) -> None:
    """A public page has no bots' cards, and marks mistakes only in its featured games."""
    results, profiles = view.results, view.outcome.profiles
    mistakes = [[(r.bot, each) for each in profiles[r.bot].mistakes] for r in results.standings]
    faults = [own for own in faults_by_bot(view).values() if own]
    _feature_highlights(held, view, [own[0] for own in mistakes if own])
    for own in faults[:MAX_FEATURED_FAULTS]:
        held.feature_fault(own[0])
    if is_public:
        held.mistakes_of = ()
    _add_one_for_each_bot(held, results)
    for own in faults:
        held.add(own[0].game)
    if len(results.standings) <= SMALL_FIELD:
        _add_pairings(held, results)
    if not is_public:
        for own in faults:
            for fault in own[1:MAX_FAULTS_A_BOT]:
                held.add(fault.game)
        for equally_placed in zip_longest(*mistakes):
            for _, mistake in filter(None, equally_placed):
                held.add(mistake.game)
    _add_pairings(held, results)


def faults_by_bot(view: RunView) -> dict[str, list[RunFault]]:
    """In the order of the standings."""
    faults: dict[str, list[RunFault]] = {row.bot: [] for row in view.results.standings}
    for fault in view.outcome.faults:
        faults[fault.bot].append(fault)
    return faults


def _feature_highlights(
    held: HeldGames, view: RunView, costliest: Sequence[tuple[str, Example]]
) -> None:
    """The worst blunder is taken from the bots' mistakes, since the stored one may be a crash."""
    for title, game in view.outcome.highlights.items():
        if title != "worst blunder":
            held.feature(title, game)
        elif costliest:
            held.feature_mistake(title, *max(costliest, key=lambda each: each[1].cost or 0))


def _add_one_for_each_bot(held: HeldGames, results: PlainResults) -> None:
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


def _add_pairings(held: HeldGames, results: PlainResults) -> None:
    """Neighbours in the standings first, so that all bots get about as many.

    Then come the matches whose bots all meet in some other game. On the live site, links do it all.
    """
    if held.site:
        return
    places = defaultdict(int, {row.bot: at for at, row in enumerate(results.standings)})

    def distance(match: Match) -> int:
        own = [places[bot] for bot in match.bots]
        return min(max(own) - min(own), len(places) - max(own) + min(own))

    matches = sorted(results.matches, key=distance)
    lacking = (m for m in matches if any(p not in held.pairs for p in combinations(m.bots, 2)))
    for match in chain(lacking, (each for each in matches if not held.link_to_match(each))):
        if held.is_full:
            break
        held.add(first_game(match))
