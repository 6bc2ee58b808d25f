"""A season's ratings, points and ranks are checked on editions with known results."""

import math

from pytest import approx

from arena.stats.estimates import ELO, Z
from arena.stats.season import Edition, Week, season_of
from arena.stats.standings import standings_of
from tests.stats.tallies import swept


def edition(name, order, *tallies, edited="", rated=True, **keys):
    """The bots are ranked in this `order`. Those that are `edited` have code of this edition."""
    return Edition(
        name,
        versions={bot: name if bot in edited else "first" for bot in order},
        ranks={bot: rank for rank, bot in enumerate(order, start=1)},
        matches={f"{name}{tally.bots}": (tally.bots, tally) for tally in tallies},
        rated=rated,
        **keys,
    )


def rows_of(*editions, best=None):
    return {row.bot: row for row in season_of("Cup", editions, best, ()).standings}


def test_a_single_edition_keeps_its_own_ranks():
    only = edition("1", "ba", swept("ab", 750, 250), close=frozenset("b"))
    season = season_of("Cup", [only], None, ("x",))
    b, a = season.standings
    assert (b.bot, b.rank, b.close_to_next) == ("b", 1, True)
    assert (a.rank, a.close_to_next, a.games, a.points) == (2, False, 2000, None)
    assert (a.elo, a.elo_ci) == (1595, (1583, 1608))
    assert a.weeks == (Week("1", 2, 1595, (1583, 1608), changed=False, points=50),)
    assert (season.name, season.editions, season.disqualified) == ("Cup", ("1",), ("x",))
    assert (season.matches, season.left_out, season.groups) == (1, (), {})
    assert (season.adjusted, season.best_editions) == (False, None)


def test_unchanged_bots_carry_the_first_editions_scale_on():
    first = edition("1", "ab", swept("ab", 500, 500))
    rows = rows_of(first, edition("2", "cb", swept("bc", 250, 750)))
    assert [(row.bot, row.elo) for row in rows.values()] == [("c", 1691), ("a", 1500), ("b", 1500)]
    assert [row.close_to_next for row in rows.values()] == [False, True, False]
    assert [row.rank for row in rows.values()] == [1, 2, 3]
    assert (rows["c"].weeks[0], rows["a"].weeks[1], rows["b"].games) == (None, None, 4000)


def test_a_bots_rating_is_the_mean_of_its_versions_by_their_games():
    first = edition("1", "ab", swept("ab", 1500, 1500))
    a = rows_of(first, edition("2", "ab", swept("ab", 750, 250), edited="a"))["a"]
    assert [week.changed for week in a.weeks] == [False, True]
    assert [week.elo for week in a.weeks] == approx([1500, 1691], abs=1)
    assert a.elo == approx(1500 + 191 / 4, abs=1)
    assert a.games == 8000


def test_when_every_bot_changes_only_the_prior_links_the_weeks():
    first = edition("1", "ab", swept("ab", 500, 500))
    week = rows_of(first, edition("2", "ab", swept("ab", 500, 500), edited="ab"))["a"].weeks[1]
    # Along the difference between the weeks, the two links and the weak prior give this precision.
    precision = 2 * (ELO / 150) ** 2 + 1 / 9
    imaginary = 2**2 * (Z / 2) ** 2 * 4 / 3
    assert week.elo == 1500
    assert week.elo_ci[1] - 1500 == round(Z * ELO * math.sqrt(precision + imaginary) / precision)


def test_a_shared_match_counts_once_and_the_latest_spelling_is_used():
    first = edition("1", "ab", swept("ab", 6, 4))
    (key,) = first.matches
    second = edition("2", "Ab")
    second.matches[key] = "Ab", swept("Ab", 6, 4)
    season = season_of("Cup", [first, second], None, ())
    assert season.matches == 1
    assert [(row.bot, row.games) for row in season.standings] == [("A", 20), ("b", 20)]


def test_an_edition_that_is_not_rated_gives_points_but_no_elo():
    old = edition("1", "zab", swept("az", 0, 9), rated=False)
    season = season_of("Cup", [old, edition("2", "ba", swept("ab", 4, 6))], None, ())
    b, a, z = season.standings
    assert (season.left_out, season.matches) == (("1",), 1)
    assert a.weeks[0] == Week("1", 2, None, None, changed=False, points=66.7)
    assert (z.bot, z.rank, z.elo, z.elo_ci, z.games) == ("z", 3, None, None, 0)
    assert (b.close_to_next, a.close_to_next) == (True, False)
    assert a.elo + b.elo == 3000


def test_only_the_best_editions_count_and_elo_breaks_a_tie():
    editions = [edition("1", "abc", swept("ab", 2, 8)), edition("2", "bac"), edition("3", "ca")]
    rows = rows_of(*editions, best=2)
    assert [(row.bot, row.rank) for row in rows.values()] == [("b", 1), ("a", 2), ("c", 3)]
    assert [row.points for row in rows.values()] == [166.7, 166.7, 133.3]
    assert [week.counts for week in rows["a"].weeks] == [True, True, False]
    assert season_of("Cup", editions, 2, ()).best_editions == 2


def test_without_matches_level_bots_share_a_rank_in_order_of_name():
    rows = rows_of(edition("1", "bac"), edition("2", "abc"), best=1)
    assert [(row.bot, row.rank) for row in rows.values()] == [("a", 1), ("b", 1), ("c", 3)]


def test_the_latest_edition_says_whether_the_luck_is_taken_out():
    lucky = swept("ab", 15, 5, luck=[0.25, -0.25])
    season = season_of("Cup", [edition("1", "ab"), edition("2", "ab", lucky, adjusted=True)], 1, ())
    expected = standings_of("ab", [lucky])[0]
    assert season.adjusted
    assert (season.standings[0].elo, season.standings[0].elo_ci) == (1500, expected.adjusted_elo_ci)
    rows = rows_of(edition("1", "ab", adjusted=True), edition("2", "ab", lucky))
    assert (rows["a"].elo, rows["a"].elo_ci) == (expected.elo, expected.elo_ci)


def test_an_edition_without_analysis_gives_its_real_wins():
    first = edition("1", "ab", swept("ab", 15, 5))
    adjusted = rows_of(first, edition("2", "ab", adjusted=True))
    assert adjusted == rows_of(first, edition("2", "ab"))


def test_bots_that_never_met_are_in_different_groups():
    editions = [edition("1", "ab", swept("ab", 6, 4)), edition("2", "cd", swept("cd", 6, 4))]
    assert season_of("Cup", editions, None, ()).groups == {"a": 1, "b": 1, "c": 2, "d": 2}


def test_a_gap_between_tiers_is_sure_unless_a_bots_versions_lie_on_both_sides():
    first = edition("1", "ab", swept("ab", 20, 0))
    assert not rows_of(first, edition("2", "ab"))["a"].close_to_next
    second = edition("2", "ba", swept("ab", 0, 20), edited="a")
    assert next(iter(rows_of(first, second).values())).close_to_next


def test_a_version_is_changed_only_beside_the_bots_previous_edition():
    editions = [edition("1", "ab"), edition("2", "ab"), edition("3", "ab", edited="a")]
    rows = rows_of(*editions, edition("4", "b"), edition("3", "ab", edited="a"))
    assert [week.changed for week in rows["a"].weeks if week] == [False, False, True, False]


def test_where_there_was_no_luck_taking_it_out_moves_no_rating():
    def elos(adjusted):
        first = edition("1", "ab", swept("ab", 15, 5, luck=[0, 0]))
        match = swept("ac", 5, 15, luck=[0, 0])
        second = edition("2", "ca", match, edited="a", adjusted=adjusted)
        return {bot: row.elo for bot, row in rows_of(first, second).items()}

    assert elos(adjusted=True) == elos(adjusted=False)


def test_a_bot_with_versions_in_two_tiers_is_judged_by_its_interval():
    """One version of `a` always beats `b` and the other always loses, so on the whole they tie."""
    first = edition("1", "zab", swept("ab", 20, 0), swept("az", 0, 20))
    second = edition("2", "zba", swept("ab", 0, 20), swept("az", 0, 20), edited="a")
    rows = list(rows_of(first, second).values())
    assert [row.close_to_next for row in rows[1:]] == [True, False]
