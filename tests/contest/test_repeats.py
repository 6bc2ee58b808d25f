"""The rules for a person's list of hand-ins are tried on lists alone, without any import."""

import pytest

from arena.config.course.hand_ins import rules
from arena.config.course.hand_ins.records import Download, HandIn, Route, State
from arena.contest.intake.repeats import repeat_of, step_of_old_download

TAKEN, HELD, REFUSED = State.TAKEN, State.HELD, State.REFUSED
SET_ASIDE, REMOVED, WITHDRAWN = State.SET_ASIDE, State.REMOVED, State.WITHDRAWN


def hand_in(step, uploads="", state=TAKEN, route=Route.DOWNLOAD, **fields):
    """Each letter of `uploads` is the hash of one upload."""
    return HandIn(state=state, step=step, uploads=tuple(uploads), route=route, **fields)


def test_the_last_hand_in_that_was_taken_counts_until_it_is_removed():
    own = [hand_in(1, "a"), hand_in(2, "b"), hand_in(3, "c", HELD), hand_in(4, "d", SET_ASIDE)]
    assert (rules.counting(own), rules.unsettled(own)) == (own[1], own[2])
    own.append(hand_in(5, state=REMOVED))
    assert (rules.counting(own), rules.unsettled(own)) == (None, None)


def test_a_withdrawal_voids_only_earlier_hand_ins_of_the_same_uploads():
    own = [hand_in(1, "a"), hand_in(2, "b"), hand_in(3, "b", WITHDRAWN), hand_in(4, "b")]
    assert rules.without_withdrawn(own) == [own[0], own[3]]


@pytest.mark.parametrize(
    ("state", "step", "has"), [(TAKEN, 3, False), (REFUSED, 4, True), (SET_ASIDE, 4, False)]
)
def test_handing_in_since_a_step(state, step, has):
    assert rules.has_handed_in_since([hand_in(step, "a", state)], 3) is has


@pytest.mark.parametrize(
    ("own", "is_carried_over"),
    [
        (hand_in(1, "a", download="week 1"), True),
        (hand_in(1, "ab", download="week 1"), False),
        (hand_in(1, download="week 2"), False),
        (hand_in(6, "a", route=Route.SITE), False),
    ],
)
def test_only_someone_absent_from_the_latest_download_is_carried_over(own, is_carried_over):
    assert rules.is_carried_over([own], Download("week 2", 5, ("b", "c"))) is is_carried_over
    assert not rules.is_carried_over([own], None)


def test_code_is_traced_to_the_last_hand_in_that_was_taken_with_it():
    own = [hand_in(1, code="x"), hand_in(2, code="x"), hand_in(3, code="y")]
    own.append(hand_in(4, state=HELD, code="x"))
    assert (rules.taken_with(own, "x"), rules.taken_with(own, "z")) == (own[1], None)


def test_a_repeat_knows_its_first_and_last_time_and_what_followed():
    own = [hand_in(0, "z"), hand_in(1, "ab", HELD), hand_in(2, "c"), hand_in(3, "ab")]
    own += [hand_in(4, "d"), hand_in(5, "e", SET_ASIDE), hand_in(6, "f", REFUSED)]
    repeat = repeat_of(own, hand_in(7, "ba"))
    assert (repeat.first, repeat.last, repeat.later) == (own[1], own[3], [own[4], own[6]])
    assert repeat_of(own, hand_in(7, "a")) is None
    assert repeat_of([*own, hand_in(7, "ab", WITHDRAWN)], hand_in(8, "ab")) is None


@pytest.mark.parametrize(
    ("state", "later", "is_overtaken"),
    [
        (TAKEN, SET_ASIDE, False),
        (TAKEN, REMOVED, True),
        (HELD, REMOVED, False),
        (HELD, REFUSED, True),
    ],
)
def test_when_an_upload_is_overtaken(state, later, is_overtaken):
    own = [hand_in(1, "a", state), hand_in(2, "b", later)]
    assert repeat_of(own, hand_in(3, "a")).is_overtaken is is_overtaken


@pytest.mark.parametrize(
    ("later", "step"),
    [
        (hand_in(5, "c"), 1),
        (hand_in(5, "c", route=Route.UNKNOWN), 1),
        (hand_in(5, "c", route=Route.SITE), None),
        (hand_in(5, "c", HELD), None),
    ],
)
def test_a_download_is_old_once_another_download_has_replaced_an_upload(later, step):
    own = [hand_in(1, "a"), hand_in(2, "b", HELD), later]
    assert step_of_old_download(repeat_of(own, hand_in(9, upload)) for upload in "ba") == step


@pytest.mark.parametrize(
    ("known", "code_now", "is_repeat"),
    [
        ({"download": "new"}, "x", True),
        ({"code": "x", "route": Route.UNKNOWN}, "y", True),
        ({"code": "x", "route": Route.UNKNOWN}, None, True),
        ({"code": "x", "route": Route.UNKNOWN}, "x", False),
        ({"code": "z", "route": Route.UNKNOWN}, "y", False),
        ({"code": "x", "route": Route.HAND}, "y", False),
    ],
)
def test_older_data_knows_an_upload_by_its_download_or_its_code(known, code_now, is_repeat):
    latest = hand_in(2, "b", code=code_now) if code_now else hand_in(2, "b", REMOVED)
    repeat = repeat_of([hand_in(1, **known), latest], hand_in(3, "a", code="x", download="new"))
    assert (repeat is not None) is is_repeat
