from collections import Counter
from math import comb

import pytest

from arena.site.ladder.matchmaker import MATCHES, MATCHES_A_TURN, Matchmaker
from arena.stats.groups import groups_of


def fill(bots, players, played):
    """Play turns until none is needed. Returns the new tables."""
    new = []
    while turn := Matchmaker(bots, players, played).next_turn(bots, True, True):
        assert not set(turn.tables) & set(played) and all(turn.bot in t for t in turn.tables)
        played |= dict.fromkeys(turn.tables, 1.0)
        new += turn.tables
    return new


def names(count):
    return [f"bot{at:03}" for at in range(count)]


@pytest.mark.parametrize(("count", "players"), [(1, 2), (2, 2), (13, 2), (5, 3), (4, 4), (3, 4)])
def test_a_small_field_plays_every_table_once(count, players):
    assert len(fill(names(count), players, {})) == comb(count, players)


@pytest.mark.parametrize(("count", "players"), [(60, 2), (30, 4)])
def test_a_large_field_is_sampled_and_connected(count, players):
    tables = fill(names(count), players, {})
    matches = Counter(bot for table in tables for bot in table)
    assert len(matches) == count and min(matches.values()) == MATCHES
    assert len(tables) * players < 2 * MATCHES * count and len(groups_of(tables)) == 1


def test_a_new_version_plays_little_more_than_its_own_matches():
    bots, played = names(60), {}
    fill(bots, 2, played)
    for at in range(0, 60, 7):
        played = {table: seconds for table, seconds in played.items() if bots[at] not in table}
        bots[at] += " again"
        new = fill(bots, 2, played)
        assert MATCHES <= sum(bots[at] in table for table in new) <= len(new) < 2 * MATCHES


def test_a_bot_without_a_rating_goes_first_and_then_the_queue_decides():
    bots, played = names(8), {}
    fill(bots[:6], 2, played)
    first = Matchmaker(bots, 2, played).next_turn(bots, True, True)
    assert (first.bot, len(first.tables)) == ("bot006", MATCHES_A_TURN)
    played |= dict.fromkeys(first.tables, 1.0)
    assert Matchmaker(bots, 2, played).next_turn(bots, True, True).bot == "bot007"


def test_a_slow_or_untried_bot_is_in_nobody_elses_turn():
    bots, played = [*names(4), "slow", "untried", "new"], {}
    fill(bots[:4], 2, played)
    played["bot000", "slow"] = 300.0
    matchmaker = Matchmaker(bots, 2, played)
    assert {b for t in matchmaker.next_turn(["new"], False, True).tables for b in t} == {
        *names(4),
        "new",
    }
    assert matchmaker.next_turn(["slow"], False, allow_slow=False) is None
    turn = matchmaker.next_turn(["slow"], False, allow_slow=True)
    assert turn.is_slow and len(turn.tables) == 1


def test_a_match_under_way_is_not_begun_again():
    assert Matchmaker(["a", "b"], 2, {}, [("a", "b")]).next_turn(["a", "b"], False, True) is None
