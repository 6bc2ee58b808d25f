"""Working out the ladder's standings from its matches."""

from collections.abc import Mapping
from dataclasses import replace

from arena.report.for_authors import why_not_loaded
from arena.site.ladder.matchmaker import Matchmaker
from arena.site.ladder.scanning import LadderField
from arena.solver.cache import solution_for
from arena.solver.judging import is_estimated
from arena.solver.round_cap import cap_matters
from arena.stats.standings import (
    in_name_order,
    match_of,
    standings_of,
    with_stand_ins,
    without_costs,
)
from arena.store.entrants import Absence, Reason
from arena.store.ladders import LadderMatch, LadderStandings
from arena.text import fold
from arena.tournament.formats.base import Table


def ladder_standings(ladder: LadderField, matches: Mapping[Table, LadderMatch]) -> LadderStandings:
    """Rank the bots by Elo. `matches` are those among the field's present versions."""
    settings = ladder.settings
    field = ladder.field
    bots = ladder.bots
    labels = {bot.key: bot.name for bot in bots.values()}
    rated = {version for table in matches for version in table}
    matchmaker = Matchmaker(list(bots), settings.players, dict.fromkeys(matches, 0.0))
    solution = solution_for(settings.rules) if settings.analysis else None
    keys = sorted((bots[version].key for version in rated), key=labels.__getitem__)
    tallies = [match.tally for match in matches.values()]
    yardsticks = {bot.key for bot in bots.values() if bot.yardstick}
    rows = standings_of(keys, tallies, settings.rank_by, None, True, yardsticks) if rated else []
    rows = with_stand_ins(rows, {bot.key for bot in bots.values() if bot.stand_in})
    if cap_matters(settings.rules):
        rows = without_costs(rows)
    shown_matches = []
    for match in matches.values():
        result = match_of(match.tally, match.number, 1, settings.rank_by)
        shown_matches.append((match.run, in_name_order(result, labels)))
    return LadderStandings(
        players=settings.players,
        rank_by=settings.rank_by,
        standings=[replace(row, bot=labels[row.bot]) for row in rows],
        provisional=sorted(bots[version].name for version in rated if matchmaker.lacks(version)),
        waiting=sorted(bots[version].name for version in bots.keys() - rated),
        matches=shown_matches,
        names={fold(bot.person): bot.name for bot in bots.values() if bot.person},
        plays={fold(bot.person): bot.info.plays for bot in bots.values() if bot.person},
        files=ladder.files,
        absent=_absences_for_their_people(ladder),
        descriptions={
            bot.name: bot.info.description
            for bot in bots.values()
            if bot.source.built_in or not settings.course.roster
        },
        disqualified=list(field.disqualified.values()),
        estimated=solution is not None and is_estimated(solution, settings.players),
    )


def _absences_for_their_people(ladder: LadderField) -> dict[str, Absence]:
    """List the absences by folded id. Each is worded for its person, who sees it."""
    people = ladder.settings.course.people
    failures = {people.owner(failure.file): failure for failure in ladder.field.not_loaded}
    absences = {}
    for absence in ladder.field.absent:
        id_ = fold(absence.person)
        failure = failures.get(people.by_id[id_])
        if failure and absence.reason is Reason.NOT_LOADED:
            why = why_not_loaded(failure, ladder.settings.limits)
            absence = Absence(absence.person, absence.name, absence.reason, why, absence.code)
        absences[id_] = absence
    return absences
