"""The formats choose the right tables after results that a test spells out."""

import random
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

import pytest

from arena import InputError
from arena.stats.groups import groups_of
from arena.tournament.formats import Gauntlet, Knockout, RoundRobin, Swiss, round_robin
from arena.tournament.formats.base import MAX_MATCHES, check_schedule
from arena.tournament.formats.in_stages import InStages, UntilDecided
from tests.stats.tallies import swept, tally_of


class NoShuffle(random.Random):
    """With this generator, a drawn order is the alphabetical one."""

    def sample(self, population, k):
        return list(population)[:k]


def stage(results):
    """Return the matches of `"a>b c=d"`, where `a` beats `b`, and `c` draws with `d`."""
    return [
        SimpleNamespace(bots=tuple(sorted((one, other))), winner=one if sign == ">" else None)
        for one, sign, other in results.split()
    ]


def tables_after(format_, *stages):
    tables = format_.next_stage([stage(results) for results in stages])
    return " ".join("".join(table) for table in tables)


def refusal_of(format_):
    with pytest.raises(InputError) as refusal:
        format_.match_count()
    return refusal.value.key, str(refusal.value)


def swiss(bots, **options):
    return Swiss(bots, 2, options, NoShuffle())


def sample(bots, players, tables, seed=1):
    names = [f"{number:02}" for number in range(bots)]
    return RoundRobin(names, players, {"tables": tables}, random.Random(seed)).next_stage([])


def test_a_round_robin_has_every_table_once():
    for options in ({}, {"tables": 99}):
        format_ = RoundRobin("dcba", 3, options, random.Random(1))
        assert (format_.match_count(), tables_after(format_)) == (4, "abc abd acd bcd")
        assert format_.same_opponents
        assert tables_after(format_, "") == ""


def test_a_sample_must_seat_every_bot_and_is_ranked_by_elo():
    refusal = refusal_of(RoundRobin("abcde", 2, {"tables": 2}, random.Random(1)))
    assert refusal == ("tables", "It takes at least 3 tables to seat every bot.")
    format_ = RoundRobin("abcde", 2, {"tables": 3}, random.Random(1))
    assert set(tables_after(format_)) == set("abcde ")
    assert not format_.same_opponents


@pytest.mark.parametrize(
    ("bots", "players", "tables"),
    [(6, 2, 5), (6, 2, 7), (6, 2, 12), (6, 3, 10), (5, 4, 2), (7, 5, 10), (13, 3, 6), (9, 2, 18)],
)
def test_a_sample_is_balanced_and_connected(bots, players, tables):
    for seed in range(3):
        drawn = sample(bots, players, tables, seed)
        seats = Counter(bot for table in drawn for bot in set(table))
        assert (len(set(drawn)), len(seats), seats.total()) == (tables, bots, tables * players)
        assert max(seats.values()) - min(seats.values()) <= 1
        assert len(groups_of(drawn)) == 1


@pytest.mark.parametrize(
    ("players", "tables"),
    [(3, "ace bfh dgh abg def cfg acd"), (2, "ce ah bf dg gh ab de cf af cd be eh ag fh")],
)
def test_a_seed_keeps_its_sample(players, tables):
    """A run that is resumed or repeated under a later release must get the same tables."""
    format_ = RoundRobin("abcdefgh", players, {"tables": len(tables.split())}, random.Random(1))
    assert tables_after(format_) == tables


def test_a_sample_avoids_second_meetings():
    meetings = Counter(pair for table in sample(16, 3, 16) for pair in combinations(table, 2))
    assert len(meetings) >= 46


def test_groups_that_every_draw_leaves_apart_are_joined(monkeypatch):
    apart = [tuple(table) for table in ["ab", "bc", "ac", "de", "fg", "gh", "fh"]]
    monkeypatch.setattr(RoundRobin, "_balanced_sample", lambda *_: list(apart))
    tables = RoundRobin("abcdefgh", 2, {"tables": 7}, random.Random(1)).next_stage([])
    assert groups_of(tables) == [set("abcdefgh")]
    assert Counter(sum(tables, ())) == Counter(sum(apart, ()))


def test_evening_out_makes_no_table_twice():
    tables = dict.fromkeys([("a", "d"), ("a", "b"), ("a", "c"), ("b", "d"), ("a", "e"), ("c", "e")])
    seats = Counter(sum(tables, ()))
    round_robin._even_out(tables, seats)
    assert len(tables) == 6
    assert seats == Counter(sum(tables, ()))
    assert sorted(seats.values()) == [2, 2, 2, 3, 3]


def test_challengers_meet_the_rest_but_not_each_other():
    gauntlet = Gauntlet("edcba", 3, {"challengers": ["d", "a"]}, random.Random(1))
    assert (gauntlet.match_count(), tables_after(gauntlet)) == (6, "dbc dbe dce abc abe ace")
    assert tables_after(gauntlet, "") == ""


def test_a_gauntlet_needs_challengers_and_enough_others():
    def gauntlet(challengers):
        return Gauntlet("abc", 3, {"challengers": challengers}, random.Random(1))

    assert refusal_of(gauntlet("")) == ("format", "A gauntlet needs `challengers: [...]`.")
    too_few = "There are too few other bots to fill a table."
    assert refusal_of(gauntlet("ab")) == ("challengers", too_few)
    assert gauntlet("a").match_count() == 1


def test_a_schedule_has_a_limit():
    check_schedule(MAX_MATCHES)
    with pytest.raises(InputError, match=r"^That is 50,001 matches") as refusal:
        check_schedule(MAX_MATCHES + 1)
    assert refusal.value.key == "players"


def test_a_knockout_follows_its_bracket():
    knockout = Knockout("abcdef", 2, {}, random.Random(1))
    results = "e>d c=f", "e>a b>c", "e>b"
    stages = [tables_after(knockout, *results[:played]) for played in range(4)]
    assert stages == ["a de b cf", "ae bc", "be", ""]
    assert knockout.match_count() == 5
    reached = {"d": 1, "f": 1, "a": 2, "c": 2, "b": 3, "e": 4}
    marks = knockout.marks([stage(each) for each in results])
    assert marks == {bot: {"round": number} for bot, number in reached.items()}


def test_each_round_of_a_knockout_has_its_own_tiebreaks():
    knockout = Knockout("abcd", 2, {"tiebreaks": 2}, random.Random(1))
    results = "a=d b=c", "d>a b=c", "b=c", "b=d", "b=d", "b=d"
    stages = [tables_after(knockout, *results[:played]) for played in range(1, 7)]
    assert stages == ["ad bc", "bc", "bd", "bd", "bd", ""]


def test_a_random_seeding_does_not_depend_on_the_files_order():
    assert tables_after(Knockout("dbca", 2, {"seeding": "random"}, NoShuffle())) == "ad bc"
    assert tables_after(Knockout("dbca", 2, {}, NoShuffle())) == "da bc"


def test_swiss_has_enough_rounds_to_find_a_winner_and_no_more_than_can_be_played():
    assert [swiss("abcdefghi"[:bots]).match_count() for bots in (2, 8, 9)] == [1, 12, 16]
    assert swiss("abc", rounds=3).match_count() == 3
    message = "2 bots can play at most 1 round without a rematch."
    assert refusal_of(swiss("ab", rounds=2)) == ("rounds", message)


def test_swiss_pairs_neighbours_and_passes_the_bye_on():
    results = "b>a d>c e=f", "b>d g>e f>a", "b>g d>f e>c"
    stages = [tables_after(swiss("abcdefg"), *results[:played]) for played in range(4)]
    assert stages == ["ab cd ef g", "bd ge fa c", "bg fc de a", ""]


def test_swiss_marks_are_points_and_then_the_opponents_points():
    marks = swiss("abc").marks([stage("a>b"), stage("a=c"), stage("b=c")])
    assert {bot: list(mark.items()) for bot, mark in marks.items()} == {
        "a": [("points", 2.5), ("buchholz", 1.5 + 2 + 2.5)],
        "b": [("points", 1.5), ("buchholz", 2.5 + 1.5 + 2)],
        "c": [("points", 2), ("buchholz", 2 + 2.5 + 1.5)],
    }


def test_a_rematch_at_the_bottom_swaps_with_the_nearest_pair():
    assert tables_after(swiss("abcdefgh"), "a=c b=e d=f g=h") == "ab cd eg fh"
    assert tables_after(swiss("abcdefg"), "a=c e=f d=g") == "ba ce df g"


def test_with_many_rounds_swiss_takes_the_closest_round_of_a_round_robin():
    assert tables_after(swiss("abcdef", rounds=4)) == "af be cd"
    assert tables_after(swiss("abcdef", rounds=4), "a>f b>e c=d") == "ab ce df"
    assert tables_after(swiss("abcdef", rounds=4), "f>a b>e c=d") == "bf ca de"


def test_chosen_stages_are_played_in_order():
    format_ = InStages("abc", [[("a", "b"), ("a", "c")], [("b", "c")]])
    assert (format_.bots, format_.players, format_.match_count()) == (("a", "b", "c"), 2, 3)
    assert [tables_after(format_, *[""] * played) for played in range(3)] == ["ab ac", "bc", ""]
    assert (format_.marks([]), format_.deals([], 7)) == ({}, 7)


@pytest.mark.parametrize(
    ("so_far", "deals"), [(0, 100), (301, 150), (30_000, 10_000), (49_990, 11), (50_001, 0)]
)
def test_stages_grow_by_half_until_the_games_run_out(so_far, deals):
    format_ = UntilDecided([("a", "x"), ("b", "x")], margin=0, max_games=200_001)
    format_.tallies += [swept("ax", 1, 0), swept("bx", 1, 0)]
    for tally in format_.tallies:
        tally.raw.deals = so_far
    assert format_.deals([], 7) == deals
    assert isinstance(format_.deals([], 7), int)
    if so_far:
        assert tables_after(format_, "") == ("ax bx" if deals else "")


@pytest.mark.parametrize(
    ("results", "margin", "is_decided"),
    [
        ((80, 20, 0), 0, True),
        ((20, 80, 0), 0, True),
        ((55, 45, 0), 0.15, False),
        ((45, 55, 0), 0.15, False),
        ((0, 0, 100), 0.03, True),
        ((0, 0, 100), 0.02, False),
    ],
)
def test_a_duel_ends_with_a_winner_or_within_the_margin(results, margin, is_decided):
    format_ = UntilDecided([("b", "a")], margin, max_games=1000)
    assert tables_after(format_) == "ba"
    format_.tallies.append(swept("ab", *results))
    decision = format_.decision(format_.tallies)
    assert (decision.value, decision.even) == ((results[1] + results[2] / 2) / 100, 0.5)
    assert decision.interval[0] < decision.value < decision.interval[1]
    assert tables_after(format_, "") == ("" if is_decided else "ba")


def test_against_others_a_duel_is_about_the_gain_without_luck():
    format_ = UntilDecided([("a", "x"), ("b", "x"), ("a", "y"), ("b", "y")], 0, max_games=9999)
    tallies = [swept("ax", 40, 10, luck=[0.2, -0.2]), swept("bx", 10, 40)]
    tallies += [swept("ay", 30, 20), swept("by", 25, 25)]
    decision = format_.decision(tallies * 2)
    assert (decision.value, decision.even, decision.is_decided) == (0.25, 0, True)


def test_a_rematch_is_not_swapped_for_another():
    """`g` and `h` have met, and `g` has met `e` too."""
    assert tables_after(swiss("abcdefgh"), "a=c b=f d=h e=g", "a=d b=e c=f g=h") == "ab cd eh fg"


def test_swiss_pairs_freely_with_rounds_for_half_the_field():
    assert tables_after(swiss("abcdef", rounds=3)) == "ab cd ef"


def test_swiss_pairs_from_the_top_down():
    assert tables_after(swiss("abcdefgh"), "a=b c=e d=g f=h") == "ac bd ef gh"
    assert tables_after(swiss("abcdefgh"), "b=c a=e d=g f=h") == "ab cd ef gh"


def test_with_all_its_rounds_swiss_is_a_round_robin():
    format_ = swiss("abcdef", rounds=5)
    results = []
    while tables := tables_after(format_, *results):
        results.append(" ".join("=".join(table) for table in tables.split()))
    pairs = sorted(" ".join(results).split())
    assert pairs == ["=".join(pair) for pair in combinations("abcdef", 2)]


def test_a_table_is_filled_from_the_whole_field_if_the_queue_has_nobody_else():
    format_ = RoundRobin("abc", 2, {}, random.Random(1))
    meetings = {"a": Counter("b"), "b": Counter("a"), "c": Counter()}
    assert format_._take_table(["a", "a"], meetings) == ("a", "c")


def test_only_a_seat_in_a_ring_of_tables_is_spare():
    tables = [("a", "b"), ("b", "c"), ("a", "c"), ("c", "d"), ("x", "y")]
    assert round_robin._spare_seat(tables) == (2, "c")


def test_a_duel_at_a_larger_table_is_about_its_first_two_bots():
    format_ = UntilDecided([("c", "a", "b")], margin=0, max_games=99)
    tally = tally_of("abc", [["c", "c", "c"], ["a", "b", "b"]])
    assert format_.decision([tally]).value == 0.75
