"""This module chooses the games of a run's page, the most wanted first, since it may fill up."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, zip_longest

from arena.history.view import RunView
from arena.report.page_games import PageGames, first_game
from arena.stats.results import Match, PlainResults
from arena.store.models import Example, RunFault

MAX_FEATURED_FAULTS = 4
MAX_FAULTS_A_BOT = 5
SMALL_FIELD = 16
"""In a field of at most this many bots, the pairings come before the bots' mistakes."""

_TRIES_A_BOT = 3


def choose_games(page_games: PageGames, view: RunView, is_public: bool) -> None:
    """Add a run's games to `page_games`, the most wanted first.

    A public page has no bots' cards, and marks mistakes only in its featured games.
    """
    results = view.results
    mistakes = {row.bot: view.outcome.profiles[row.bot].mistakes for row in results.standings}
    fault_lists = [faults for faults in faults_by_bot(view).values() if faults]
    _feature_highlights(page_games, view, mistakes)
    for faults in fault_lists[:MAX_FEATURED_FAULTS]:
        page_games.feature_fault(faults[0])
    if is_public:
        page_games.mistakes_of = ()
    _add_one_for_each_bot(page_games, results)
    for faults in fault_lists:
        page_games.add(faults[0].game)
    if len(results.standings) <= SMALL_FIELD:
        _add_pairings(page_games, results)
    if not is_public:
        for faults in fault_lists:
            for fault in faults[1:MAX_FAULTS_A_BOT]:
                page_games.add(fault.game)
        _add_mistakes(page_games, mistakes)
    _add_pairings(page_games, results)


def faults_by_bot(view: RunView) -> dict[str, list[RunFault]]:
    """Return each bot's faults, with the bots in the order of the standings."""
    faults: dict[str, list[RunFault]] = {row.bot: [] for row in view.results.standings}
    for fault in view.outcome.faults:
        faults[fault.bot].append(fault)
    return faults


def _feature_highlights(
    page_games: PageGames, view: RunView, mistakes: Mapping[str, Sequence[Example]]
) -> None:
    """Feature the run's highlights. `mistakes` has each bot's mistakes, the costliest first.

    The worst blunder is taken from those mistakes, since the stored one may be a crash.
    """
    costliest = {bot: examples[0] for bot, examples in mistakes.items() if examples}
    for title, game in view.outcome.highlights.items():
        if title != "worst blunder":
            page_games.feature(title, game)
        elif costliest:
            culprit = max(costliest, key=lambda bot: costliest[bot].cost or 0)
            page_games.feature_mistake(title, culprit, costliest[culprit])


def _add_mistakes(page_games: PageGames, mistakes: Mapping[str, Sequence[Example]]) -> None:
    """Add the game of every bot's costliest mistake, then of every bot's second, and so on."""
    for equally_placed in zip_longest(*mistakes.values()):
        for mistake in equally_placed:
            if mistake is not None:
                page_games.add(mistake.game)


def _add_one_for_each_bot(page_games: PageGames, results: PlainResults) -> None:
    """Add a game for each bot that has none on the page yet, the weakest bot first.

    A weak bot is shown against a strong one that also lacks a game. That takes few games, and
    short ones.
    """
    ranks = {row.bot: place for place, row in enumerate(results.standings, start=1)}
    last_rank = len(results.standings)
    matches_of = defaultdict[str, list[Match]](list)
    for match in results.matches:
        for bot in match.bots:
            matches_of[bot].append(match)

    def preference(match: Match) -> tuple[int, int]:
        already_shown = len(page_games.bots.intersection(match.bots))
        best_rank = min(ranks.get(bot, last_rank) for bot in match.bots)
        return already_shown, best_rank

    for row in reversed(results.standings):
        if row.bot in page_games.bots:
            continue
        for match in sorted(matches_of[row.bot], key=preference)[:_TRIES_A_BOT]:
            if page_games.add(first_game(match)):
                break


def _add_pairings(page_games: PageGames, results: PlainResults) -> None:
    """Add the first game of as many matches as the page has room for.

    Neighbours in the standings come first, so that all bots get about as many games. A match whose
    bots all meet in some other game of the page comes last. The live site needs none of these
    games, since it links to them.
    """
    if page_games.site:
        return
    places = defaultdict(int, {row.bot: place for place, row in enumerate(results.standings)})

    def distance(match: Match) -> int:
        """Return how far apart its bots are ranked, with the last place next to the first."""
        bot_places = [places[bot] for bot in match.bots]
        spread = max(bot_places) - min(bot_places)
        return min(spread, len(places) - spread)

    matches = sorted(results.matches, key=distance)
    for match in matches:
        if page_games.is_full:
            return
        if any(pair not in page_games.pairs for pair in combinations(match.bots, 2)):
            page_games.add(first_game(match))
    for match in matches:
        if page_games.is_full:
            return
        if not page_games.link_to_match(match):
            page_games.add(first_game(match))
