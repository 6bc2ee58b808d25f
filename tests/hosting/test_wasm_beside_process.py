"""A bot means the same in every isolation, and wasm says why it cannot run on a machine."""

import sys

import pytest

import arena
from arena.hosting.wasm import runtime
from tests.contest.course import bot, notebook, zipped

pytestmark = pytest.mark.slow

USES_MOVE = """
    import copy, pickle

    class Plain(Move):
        pass

    class Scored(Move):
        worth: float = 0.5

    def checked(move):
        match move:
            case Move(keep, bank):
                scored = Scored(keep, bank, 2.0)
        match copy.copy(scored):
            case Scored(keep, bank, 2.0):
                assert Plain(keep, bank=bank) == move == pickle.loads(pickle.dumps(move))
                assert Scored(keep).worth == 0.5 and {scored, move} == {move}
                return scored
"""


def test_a_move_can_be_matched_and_subclassed(club):
    club.bot("Matcher", "return checked(Move(view.keeps[0], view.turn_points > 200))", USES_MOVE)
    keys = {"bots": ["Matcher", "Timid"], "games": 4}
    ours = club.run(isolation="wasm", **keys)
    usual = club.run(isolation="process", **keys)
    assert not ours.faults and ours == usual


@pytest.mark.parametrize("isolation", ["none", "process", "wasm"])
def test_a_submissions_own_module_comes_before_the_standard_librarys(club, isolation):
    """Wasm has loaded `statistics`, a process `signal` and `urllib`, and both `random`."""
    top = "import random, signal, statistics, urllib.parse\nrandom.random()"
    code = bot("statistics.N + signal.N + urllib.parse.N", top)
    own = dict.fromkeys(("statistics.py", "signal.py", "urllib/parse.py"), "N = 100")
    own |= {"urllib/__init__.py": "", "random.py": "1 / 0"}
    files = {f"s1/{name}": text for name, text in (own | {"bot.py": code}).items()}
    files |= {f"s2/{name}": text for name, text in (own | {"n.ipynb": notebook(code)}).items()}
    files["s3/bot.py"] = bot("statistics.mean([200, 400])", "import statistics")
    club.write("people.csv", "id,name\ns1,One\ns2,Two\ns3,Three")
    club.write("d.zip", zipped(files))
    file = club.tournament(roster="../people.csv", isolation=isolation, games=4)
    club.cli("import", "d.zip", "--tournament", file)
    before = sys.modules["signal"], sys.modules["urllib.parse"]
    results = arena.run(file, workers=1)
    assert not results.not_loaded and not results.faults
    assert [match.win_rates for match in results.matches] == [(0.5, 0.5)] * 3
    assert (sys.modules["signal"], sys.modules["urllib.parse"]) == before


def refusal(club, **options):
    """Return what a run under wasm says as it fails."""
    club.bot("One")
    club.bot("Two")
    with club.start("run", club.tournament(isolation="wasm"), **options) as process:
        _, said = process.communicate()
    assert process.returncode == 1 and "Traceback" not in said, said
    return " ".join(said.split())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize("kilobytes", [4_000_000, 8_000_000])
def test_a_limit_on_address_space_is_named(club, kilobytes):
    """The first limit has room for no bot. The second fails only in a worker, at its second bot."""
    runtime.built_guest()
    limited = ("sh", "-c", f'ulimit -v {kilobytes}; exec "$@"', "sh")
    assert "Lift the limit with `ulimit -v unlimited`" in refusal(club, before=limited)


@pytest.mark.parametrize(
    "system",
    [
        "import platform; platform.machine = lambda: 'riscv64'",
        "import sys; sys.modules['componentize_py'] = None",
    ],
)
def test_a_system_that_a_tool_has_no_library_for_is_told_where_wasm_runs(club, system):
    site = club.write("site/sitecustomize.py", system).parent
    env = {"PYTHONPATH": str(site), "ARENA_CACHE_DIR": str(club.root / "cache")}
    said = refusal(club, env=env)
    assert "Isolation wasm cannot load" in said and "does not run on Windows for Arm" in said


def test_a_system_without_the_extra_is_told_where_wasm_runs(club, monkeypatch):
    monkeypatch.setattr(runtime, "is_installed", lambda: False)
    club.bot("One")
    with pytest.raises(arena.ArenaError, match=r"\[wasm\].*does not run on Windows for Arm"):
        club.run(isolation="wasm", bots=["One", "Timid"])
