import numpy as np

from arena.config.settings import Settings
from arena.course.field import CourseField
from arena.game.entrant import BotInfo, Entrant, Source
from arena.site.ladder.scanning import LadderField
from arena.site.ladder.standings import ladder_standings
from arena.stats.tally import Tally
from arena.store.ladders import LadderMatch


def standings(names, rates):
    bots = {name: Entrant(name, Source("file", name), BotInfo(name)) for name in names}
    ladder = LadderField(Settings(analysis=False), CourseField(list(bots.values())), bots)
    matches, rng = {}, np.random.default_rng(1)
    for table, rate in rates.items():
        won, tally = rng.random((2, 500)) < rate, Tally(tuple(table))
        tally.add(np.stack([won, ~won], axis=2), np.zeros((2, 500, 2), bool))
        matches[tuple(table)] = LadderMatch(1, len(matches) + 1, 1.0, tuple(table), tally)
    return ladder_standings(ladder, matches)


def test_bots_are_rated_provisional_or_waiting():
    found = standings("abc", {"ab": 0.6})
    assert [row.bot for row in found.standings] == found.provisional == ["a", "b"]
    assert found.waiting == ["c"]
    assert standings("abc", {"ab": 0.6, "ac": 0.6, "bc": 0.5}).provisional == []


def test_a_bot_that_never_wins_blurs_nobody_elses_rating():
    rows = standings("abc", {"ab": 0.6, "ac": 1, "bc": 1}).standings
    assert [row.elo_ci[1] - row.elo_ci[0] < 30 for row in rows] == [True, True, False]
    assert abs(rows[0].elo + rows[1].elo - 3000) <= 1
