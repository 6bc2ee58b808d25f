"""Other people's code runs in the sandbox, whichever way it is reached."""

import inspect
import shutil
from contextlib import closing

import pytest

import arena
import arena.envs
from arena.cli import cli
from arena.hosting import bubblewrap
from arena.hosting.wasm import runtime
from tests.club import SHORT, SHORT_FLAG, needs, query
from tests.contest.course import bot, canvas, imported, roster, rows_of
from tests.site.live import LiveSite

FILE, FINAL = "tournaments/cup.yaml", "tournaments/final.yaml"
QUICK = ("--rules", SHORT_FLAG)
RULES = arena.Rules(**SHORT)


def intruder(mark, points=400):
    """It plays on whether or not it could write."""
    top = f"import contextlib\nwith contextlib.suppress(OSError): open({str(mark)!r}, 'w').close()"
    own = f"\n    def __init__(self, points={points}):\n        self.points = points\n"
    return bot("self.points", top) + own


@pytest.fixture
def mark(club):
    """The file that a course's imported bots try to write. No file names an isolation."""
    needs("bwrap")
    path = club.root.parent / "mark"
    roster(club, "4106,Anna", "4107,Bo", games=2, seed=None)
    own = {(name, id_): {"bot.py": intruder(path)} for name, id_ in (("anna", 4106), ("bo", 4107))}
    imported(club, canvas(own))
    club.write(FINAL, f"bots: [{{top: 2, of: cup.yaml}}]\ngames: 2\nrules: {SHORT_FLAG}")
    return path


def serve(club):
    site = LiveSite(club)
    try:
        site.settled("Anna", "Bo")
    finally:
        site.stop()


def step(env, action):
    with closing(env):
        env.reset(seed=1)
        for _ in range(40):
            over = env.step(action)[2]
            if over is True:
                env.reset()


COMMANDS = {
    "run": [("run", FILE), ("run", FINAL), ("run", FILE, "--edition", 1, "--update", 4106)],
    "bots": [("bots",), ("bots", FILE)],
    "check": [
        ("check", each, "--games", 2, *QUICK)
        for each in ("4106", "bots/4106", "bots/4106/bot.py", "4106@1", "--all")
    ],
    "duel": [("duel", "4106", "Timid", "--max-games", 2, *QUICK)],
    "review": [("review", "Timid", "--against", "4106", "--games", 2, *QUICK)],
    "tune": [("tune", "4106", "--param", "points=1..9", "--trials", 1, "--games", 2, *QUICK)],
    "replay": [("replay", "1.1.1", "--bot", "4106")],
    "play": [("play", "4106", *QUICK)],
    "verify": [("verify", "private/4106.matches.json", "--bot", b) for b in ("bots/4106", "4106")],
    "serve": [serve],
}
NO_BOT_COMMANDS = [
    ("init", "other"),
    ("new", "Mine"),
    ("rules", FILE),
    ("solve", FILE),
    ("advise", "112346", "--rules", FILE),
    ("report",),
    ("league", FILE),
    ("runs",),
    ("export", "--moves"),
    ("import", "download.zip", "--tournament", FILE),
    ("site", FILE, "--to", "public"),
    ("feedback", FILE, "--to", "private"),
    ("grades", FILE),
    ("links", FILE),
]
FUNCTIONS = {
    "run": lambda: arena.run(FILE, store=False, report=False, workers=1),
    "check": lambda: arena.check("4106", rules=RULES, games=2),
    "duel": lambda: arena.duel("Timid", "4106@1", RULES, max_games=2, workers=1),
    "evaluate": lambda: arena.evaluate("Timid", "4106", rules=RULES, games=2, workers=1),
    "review": lambda: arena.review("bots/4106", rules=RULES, games=2, workers=1),
    "tune": lambda: arena.tune(
        "4106", {"points": (1, 9)}, rules=RULES, trials=1, games=2, workers=1
    ),
    "load": lambda: arena.load().moves(),
    "solve": lambda: arena.solve(FILE),
    "GymEnv": lambda: step(arena.envs.GymEnv("4106", RULES), 1),
    "VectorEnv": lambda: step(arena.envs.VectorEnv(2, "4106", RULES), [1, 1]),
}
TAKE_NO_BOT = {"ZooEnv", "observe", "action_masks", "action_count", "ACTIONS"}


def test_no_command_or_function_is_left_out():
    assert {*COMMANDS, *(words[0] for words in NO_BOT_COMMANDS), "submit"} == cli.commands.keys()
    functions = {name for name in arena.__all__ if inspect.isfunction(getattr(arena, name))}
    assert FUNCTIONS.keys() == functions | set(arena.envs.__all__) - TAKE_NO_BOT


@pytest.mark.slow
def test_no_command_or_function_lets_an_imported_bot_out(club, mark):
    club.cli("run", FILE, "--edition", 1, "--workers", 1)
    club.cli("feedback", FILE, "--to", "private")
    for words in [*(each for group in COMMANDS.values() for each in group), *NO_BOT_COMMANDS]:
        words(club) if callable(words) else club.cli(*words, input="quit\n")
        assert not mark.exists(), words
    club.cli("submit", "bots/4106", "--to", "file:///", status=2)
    for name, call in FUNCTIONS.items():
        call()
        assert not mark.exists(), name
    assert query(club, "SELECT DISTINCT json_extract(setup, '$.isolation') FROM runs") == [
        ("sandbox",)
    ]
    club.cli("bots", "--isolation", "process")
    assert mark.exists()


def check(club, choice, *flags):
    club.cli("check", choice, "--games", 2, *QUICK, *flags)


@pytest.mark.slow
def test_a_stored_version_stays_other_peoples_code(club, mark):
    club.cli("run", FILE, "--edition", "week", "--workers", 1)
    for folder in ("bots", "tournaments"):
        shutil.rmtree(folder)
    check(club, "4106@week")
    check(club, "Anna@week@2")
    for edition in ("later", "week"):
        arena.run(club.tournament(bots=["Timid", "Random"], games=2), edition=edition, workers=1)
    assert arena.load().standing("Anna") and not mark.exists()


@pytest.mark.slow
def test_a_submission_is_known_from_elsewhere(club, mark, monkeypatch):
    away = club.root.parent / "away"
    shutil.copytree("bots/4106", away / "copied/bots/anna")
    (away / "link.py").symlink_to(club.root / "bots/4106/bot.py")
    monkeypatch.chdir(away)
    for choice in (club.root / "bots/4106", club.root / "bots/4106/bot.py", "copied/bots/anna"):
        check(club, choice)
    assert "leads out" in club.cli("check", "link.py", status=2).stderr
    monkeypatch.chdir(away / "copied")
    check(club, "MyBot")
    assert not mark.exists()


def test_files_that_were_put_there_by_hand_are_the_rosters(club):
    needs("bwrap")
    mark = club.root.parent / "mark"
    club.write("bots/s1.py", intruder(mark))
    file = roster(club, "s1,Anna", bots=["s1", "Timid"], games=2)
    assert "MyBot" in club.cli("bots").stdout and not mark.exists()
    arena.run(file, workers=1)
    file.write_text("roster: [")
    assert "MyBot" in club.cli("bots").stdout and not mark.exists()


def test_an_authors_own_code_needs_no_sandbox(club, monkeypatch):
    mark = club.root.parent / "mark"
    monkeypatch.setattr(bubblewrap.shutil, "which", lambda _: None)
    club.write("bots/mine.py", intruder(mark))
    club.write("course/bots/s1.py", bot())
    club.write("course/cup.yaml", "roster: people.csv")
    assert "MyBot" in club.cli("bots").stdout and mark.exists()


def test_with_no_sandbox_the_choices_are_explained(club, mark, monkeypatch):
    monkeypatch.setattr(bubblewrap.shutil, "which", lambda _: None)
    monkeypatch.setattr(runtime, "is_installed", lambda: False)
    for words in (("bots",), ("run", FILE), ("play", "4106"), ("serve", FILE, "--port", 0)):
        said = club.cli(*words, status=1).stderr
        assert "bubblewrap" in said and "`isolation: process`" in said and "your rights" in said
    with pytest.raises(arena.ArenaError, match=r"(?s)other people's code.*isolation='process'"):
        arena.check("4106")
    assert "Goodbye" in club.cli("play", "Timid", *QUICK, input="quit\n").stdout
    assert not mark.exists()
    file = roster(club, "4106,Anna", "4107,Bo", games=2, isolation="process")
    assert len(rows_of(club, "run", file, "--output", "csv")) == 2 and mark.exists()


def test_a_scripts_own_class_does_not_draw_others_code_into_its_process(club, mark):
    class Mine(arena.strategies.Timid):
        pass

    for rules in (RULES, club.tournament(isolation="sandbox")):
        with pytest.raises(arena.InputError, match="isolation='none'"):
            arena.duel(Mine, "4106", rules, max_games=2)
        assert arena.duel(Mine, "Timid", rules, max_games=2).games == 2 and not mark.exists()
    arena.duel(Mine, "4106", RULES, max_games=2, isolation="none")
    assert mark.exists()


def test_a_sandboxed_opponent_teaches_the_same_as_one_in_the_process(club, mark):
    club.write("bots/4106/bot.py", bot("self.rng.randrange(900)"))
    rewards = []
    for isolation in (None, "none"):
        with closing(arena.envs.VectorEnv(8, "4106", RULES, isolation=isolation)) as env:
            env.reset(seed=1)
            rewards.append([env.step([1] * 8)[1].tolist() for _ in range(60)])
    assert rewards[0] == rewards[1] and any(map(any, rewards[0]))
