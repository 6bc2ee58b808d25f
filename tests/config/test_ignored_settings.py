"""A setting is obeyed, refused or warned of."""

import pytest

import arena
from arena import InputError, Rules
from tests.club import SHORT

PAIR = ["Timid", "Random"]


def test_a_script_can_run_without_writing_anything(club):
    club.bot("Chatty", "print('hello'); assert view.round < 2")
    file = club.tournament(bots=["Chatty", "Timid"], analysis=True)
    before = sorted(club.root.rglob("*"))
    results = arena.run(file, store=False, report=False)
    assert sorted(club.root.rglob("*")) == before and results.report is None
    assert "arena replay" not in arena.run(file, store=False).report.read_text()
    assert [path.name for path in (club.root / "results").iterdir()] == ["cup.html"]
    assert arena.run(file, store=True, report=False) == results
    with pytest.raises(InputError, match="only if it is stored"):
        arena.run(file, store=False, edition="week-1")


def test_an_unknown_keyword_is_refused(club):
    with pytest.raises(InputError, match="Did you mean 'games'"):
        arena.run(club.tournament(), gmes=4)


@pytest.mark.parametrize("option", ["straight", "three_pairs", "two_triples", "six_ones"])
def test_a_combination_of_six_dice_in_a_game_of_five(club, option):
    file = club.write("five.yaml", f"rules:\n  dice: 5\n  {option}: 2000")
    assert f"Warning: five.yaml, line 3: {option} needs six" in club.cli("rules", file.name).stderr


def test_only_what_was_typed_is_warned_of(club, capsys):
    assert not club.cli("rules", "{preset: farkle, dice: 5, straight: 0}").stderr
    file = club.tournament(bots=PAIR)
    plain = arena.run(file, rules=Rules(dice=5, **SHORT))
    assert "Warning" not in capsys.readouterr().err
    typed = arena.run(file, rules=Rules(dice=5, straight=2000, **SHORT))
    assert "straight needs six" in capsys.readouterr().err and typed.matches == plain.matches


@pytest.mark.slow
def test_a_method_that_is_never_called_is_warned_of(club, capsys):
    source = """
        import arena, arena.strategies
        class Mixed(arena.strategies.Timid):
            def decide_batch(self, views): 1 / 0
        class _Bulk(arena.BatchBot):
            def decide_batch(self, views): return 0, True
        class Single(_Bulk):
            def decide(self, view): 1 / 0
    """
    club.write("bots/mixed.py", source)
    assert not club.run().faults
    said = capsys.readouterr().err
    assert "Warning: Mixed is not a BatchBot, so its decide_batch is never called" in said
    assert "Warning: Single is a BatchBot, so its own decide is never called" in said
    assert "decide_batch is never called" in club.cli("check", "Mixed", "--games", 2).stderr


def test_flags_and_limits_that_have_no_effect(club):
    file = club.tournament(bots=PAIR, isolation="none", limits={"move_seconds": 2})
    said = club.cli("run", file, "--workers", 2).stderr
    assert "no limits" in said and "one worker" in said
    assert "--seat has no effect without --bot" in club.cli("replay", "1.1", "--seat", 1).stderr
    assert "given twice" in club.cli("rules", "farkle", "--rules", "simple").stderr


def test_a_repeated_bot_is_named(club):
    said = club.cli("run", club.write("cup.yaml", "bots: [Timid, Timid]"), status=2).stderr
    assert "line 1: Timid is listed twice" in said
    said = club.cli("run", club.tournament(bots=["Timid", "Random", "timid"])).stderr
    assert "Timid is listed twice" in said
    assert "twice" not in club.cli("run", club.tournament(bots=["builtin", "Timid"])).stderr
