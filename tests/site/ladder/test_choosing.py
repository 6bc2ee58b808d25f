"""What the ladder does next, with no process and no clock."""

from arena.game.entrant import Source
from arena.site.ladder.choosing import MAX_OF_A_KIND, Pool, State, Stop, Work, next_step
from arena.store.drafts import Trial
from arena.store.uploads import StoredUpload

POOL = Pool(["a", "b", "c"], players=2)
SOURCE = Source("file", "new.py")


def upload(person, version=1):
    return StoredUpload("cup", person, version, "bot.py", "", "waiting")


def check(person, version=1):
    return Work("check", upload(person, version))


def started(**state):
    """Yield all the work that starts at once."""
    running = dict(state.pop("running", {}))
    while work := next_step(State(running, **state)):
        running[work] = 0
        yield work


def test_nothing_is_done_before_the_field_is_known():
    assert next_step(State()) is None


def test_checks_go_first_and_turns_last():
    work = started(uploads=[upload("ann")], unlisted=[SOURCE], pool=POOL)
    assert [each.kind for each in work] == ["check", "listing", "turn"]


def test_uploads_are_checked_in_order_and_two_at_a_time():
    uploads = [upload("ann"), upload("bo"), upload("cy")]
    assert list(started(uploads=uploads)) == [check("ann"), check("bo")]


def test_a_check_that_hangs_keeps_nobody_waiting_up_to_a_limit():
    uploads = [upload(str(number)) for number in range(MAX_OF_A_KIND + 1)]
    hanging = {Work("check", each): 60 for each in uploads[:-2]}
    assert list(started(running=hanging, uploads=uploads)) == [Work("check", uploads[-2])]


def test_a_check_or_a_trial_ends_at_once_when_its_author_sends_another():
    assert next_step(State({check("ann"): 0}, [upload("ann", 2)])) == Stop(check("ann"))
    assert next_step(State({check("ann"): 99}, [upload("ann")])) is None
    old, new = (Trial(number, "cup", "ann", 1) for number in (1, 2))
    assert next_step(State({Work("trial", old): 0}, trials=[new])) == Stop(Work("trial", old))
    assert next_step(State({Work("trial", old): 91}, trials=[old])) == Stop(Work("trial", old))


def test_trials_delay_no_check_and_go_before_figures_and_turns():
    trials = [Trial(number, "cup", str(number), 1) for number in range(30)]
    work = started(uploads=[upload("ann")], trials=trials, unmeasured=[upload("bo")], pool=POOL)
    assert [each.kind for each in work] == ["check", "trial", "trial", "trial"]
    hanging = {Work("trial", each): 60 for each in trials[:MAX_OF_A_KIND]}
    work = started(running=hanging, uploads=[upload("ann")], trials=trials, pool=POOL)
    assert [each.kind for each in work] == ["check", "turn"]


def test_a_turn_ends_with_its_version():
    turn = Work("turn", "gone", (("a", "gone"),))
    assert next_step(State({turn: 0}, pool=POOL)) == Stop(turn)


def test_a_new_version_goes_first_and_then_whoever_has_waited_most():
    assert next_step(State(pool=Pool(["a", "b", "c"], 2, first_versions={"a", "b"}))).subject == "c"
    waited = Pool(["a", "b", "c"], 2, last_turns={"a": 9, "b": 1, "c": 5})
    assert next_step(State(pool=waited)).subject == "b"


def test_a_match_that_is_played_or_under_way_is_not_begun_again():
    pool = Pool(["a", "b", "c"], 2, played={("a", "b"): 1})
    overdue = Work("turn", "a", (("a", "c"),))
    assert next_step(State({overdue: 60}, pool=pool)).tables == (("b", "c"),)
