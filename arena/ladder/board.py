"""From the ladder's matches to its standings."""

from collections.abc import Mapping
from copy import copy

from arena.ladder.field import Field
from arena.ladder.pairing import Pairing, Table
from arena.solver.cache import solution_for
from arena.solver.judging import is_estimated
from arena.stats.standings import in_name_order, match_of, standings_of
from arena.store.ladders import Board, LadderMatch
from arena.text import fold


def board_of(field: Field, matches: Mapping[Table, LadderMatch]) -> Board:
    """`matches` are those among the field's present versions. Elo ranks the bots."""
    settings, bots = field.settings, field.bots
    names = {version: bot.name for version, bot in bots.items()}
    rated = {version for table in matches for version in table}
    pairing = Pairing(list(bots), settings.players, dict.fromkeys(matches, 0.0))
    tallies = [copy(match.tally) for match in matches.values()]
    for tally in tallies:
        tally.bots = tuple(names[version] for version in tally.bots)
    solution = solution_for(settings.rules) if settings.analysis else None
    ranked = [names[version] for version in rated]
    # A bot that all but never wins has so uncertain an Elo that it would blur everyone's.
    winning = {bot for t in tallies for bot, rate in zip(t.bots, t.raw.means) if rate >= 0.02}
    return Board(
        standings=standings_of(ranked, tallies, settings.rank_by, None, True, winning)
        if rated
        else [],
        provisional=sorted(names[version] for version in rated if pairing.lacks(version)),
        waiting=sorted(names[version] for version in bots.keys() - rated),
        matches=[
            (each.run, in_name_order(match_of(each.tally, each.number, 1, settings.rank_by), names))
            for each in matches.values()
        ],
        names={fold(bot.person): bot.name for bot in bots.values() if bot.person},
        absent=field.absent,
        descriptions={
            bot.name: bot.info.description
            for bot in bots.values()
            if bot.source.built_in or not settings.roster
        },
        disqualified=field.disqualified,
        estimated=solution is not None and is_estimated(solution, settings.players),
    )
