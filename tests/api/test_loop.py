"""An author's loop: save, run, and see whether it helped."""

import itertools
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.news import listening
from arena.stats.gains import gain_of
from arena.stats.tally import Tally
from arena.tournament.worker import Worker
from tests.club import REPOSITORY, SHORT, SHORT_FLAG, eventually, query
from tests.contest.course import bot

FILE = "tournaments/cup.yaml"
KEYS = {"bots": ["folder", "Timid", "Chaser"], "isolation": "none", "analysis": True, "games": 200}


def after_saving(club, code, name="mine", **keys):
    """Save a bot, play the tournament, and return the lines that say whether the edit helped."""
    club.write(f"bots/{name}.py", code)
    said = club.cli("run", club.tournament(**KEYS | keys)).stderr
    return re.findall(r"(?m)^\w+ changed: .*", said)


@pytest.mark.parametrize("columns", [60, 80])
def test_the_weekly_file_fits_a_small_terminal(club, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    club.example("actuary", "dice_counter", "moody", "steady")
    club.write("tournaments/weekly.yaml", (REPOSITORY / "tournaments/weekly.yaml").read_text())
    for points in (400, 300):
        club.write(
            "bots/mine.py",
            (REPOSITORY / "arena/entrants/first_bot.py.txt")
            .read_text()
            .replace("400", str(points)),
        )
        lines = club.cli("run", "--games", 4, "--isolation", "none").output.splitlines()
    assert "The tournament is tournaments/weekly.yaml.".replace("/", os.sep) in lines[:-1]
    assert len(lines) <= 24 and max(map(len, lines)) <= 60 and "NAME changed: " in "".join(lines)
    assert (
        "Head to head" in club.cli("run", "--games", 4, "--isolation", "none", "--details").stdout
    )


def test_what_needs_attention_follows_the_table(club):
    club.write("bots/broken.py", "def (")
    club.bot("Hasty", "return Move(view.keeps[0], bank=True)")
    said = club.cli("run", club.tournament(**KEYS | {"rules": SHORT | {"entry": 500}})).stderr
    assert said.strip().startswith("Left out: broken.py: line 1")
    assert re.search(r"Hasty stopped for nothing .*\n +see: arena replay", said)


@pytest.mark.parametrize("seed", [1, None])
def test_an_edit_is_called_better_or_worse_with_its_interval(club, seed):
    assert after_saving(club, bot(3000), seed=seed) == []
    (line,) = after_saving(club, bot(350), seed=seed)
    size, low, high = map(float, re.findall(r"[+-]\d+\.\d+", line))
    rates = [arena.load(run).standing("MyBot").adjusted_win_rate for run in (1, 2)]
    assert "better" in line and 0 < low < size < high
    assert size == pytest.approx(100 * (rates[1] - rates[0]), abs=0.06)
    assert after_saving(club, "def (", seed=seed) == []
    assert "worse" in after_saving(club, bot(3000), seed=seed)[0]
    assert after_saving(club, bot(3000), seed=seed) == []


def test_a_bot_is_not_compared_with_a_version_that_crashed(club):
    after_saving(club, bot(350))
    assert "worse" in after_saving(club, bot("limt"))[0]
    (line,) = after_saving(club, bot(3000))
    assert "worse" in line and line.endswith("since run 1.")


def test_only_unchanged_opponents_count(club):
    club.write("bots/other.py", bot(350, name="Other"))
    after_saving(club, bot(350))
    club.write("bots/other.py", bot(5000, name="Other"))
    assert "MyBot changed: not clear, +0.0 " in "".join(after_saving(club, bot(350, "# Edited")))
    club.write("bots/_shared.py", "")
    assert "no opponent" in after_saving(club, bot(350), bots="folder")[0]
    assert "the rules" in after_saving(club, bot(300), rules=SHORT | {"entry": 50})[0]


def test_the_same_dice_make_the_interval_narrow():
    def played(won, dice):
        tally = Tally(("a", "b"))
        tally.add(np.stack([won, ~won], axis=2), np.zeros((*won.shape, 2), bool), 0, dice)
        return tally, "a"

    luck = np.random.default_rng(1).random((2, 2000))
    paired, apart = (gain_of([(played(luck < 0.51, "x"), played(luck < 0.5, d))]) for d in "xy")
    assert paired.size == apart.size and paired.interval[0] > 0 > apart.interval[0]


@pytest.mark.slow
def test_a_comment_is_never_called_a_gain_on_the_same_dice_and_seldom_on_others(club):
    """Each run has new dice, or those of the run before."""
    said = []
    file = club.tournament(**KEYS | {"games": 40})
    on_other_dice = []
    on_same_dice = []

    def edit_and_run(seed, store):
        club.write("bots/mine.py", bot("self.rng.choice([300, 500])", f"# {next(edits)}"))
        said.clear()
        with listening(lambda news: said.append(getattr(news, "text", ""))):
            arena.run(file, seed=seed, report=False, store=store)
        return ["not clear" not in line for line in said if line.startswith("MyBot changed")]

    edits = itertools.count()
    for seed in range(400):
        store = f"results/{seed // 20}.db"
        if seed % 20 == 0:
            edit_and_run(1000 + seed, store)
        on_other_dice += edit_and_run(seed, store)
        on_same_dice += edit_and_run(seed, store)
    assert len(on_same_dice) == len(on_other_dice) == 400
    assert not any(on_same_dice) and sum(on_other_dice) <= 0.07 * 400
    print(sum(on_other_dice))


@pytest.mark.parametrize(
    "keys",
    [{}, {"players": 3}, {"format": "knockout", "tiebreaks": 2, "games": 2}, {"same_dice": True}],
)
def test_a_rerun_summarises_only_what_changed_and_gives_the_same(club, monkeypatch, keys):
    club.bot("Twin", "assert view.turn_points < 900")
    club.bot("Twin2")
    file = club.tournament(**KEYS | {"games": 30} | keys)
    arena.run(file)
    club.bot("Added")  # The other matches get new numbers.
    arena.run(file)
    summarise = Worker.summarise
    done = []

    def counting(*arguments):
        done.append(1)
        return summarise(*arguments)

    monkeypatch.setattr(Worker, "summarise", counting)

    def everything():
        results = arena.run(file)
        page = re.sub(
            r"\d\d:\d\d|(?<![\d.])\d(?=\.\d+\.\d)|[Rr]un \d|report \d",
            "",
            results.report.read_text(),
        )
        return results.to_json(), page

    recalled = everything()
    assert not done or "format" in keys
    shutil.rmtree("results/cache")
    assert everything() == recalled and done


def test_a_rerun_has_the_logs_of_its_reused_matches(club):
    club.bot("Talker", "print('hi')")
    runs = [club.run(bots=["Talker", "Timid"], games=2) for _ in range(2)]
    first, second = (next(Path(f"results/logs/arena-run-{n}").iterdir()) for n in (1, 2))
    assert runs[1].reused == 1 and "hi" in first.read_text()
    assert second.read_text().count("hi") == first.read_text().count("hi")


@pytest.mark.parametrize("damage", ["rubbish", "one byte", "swapped", "no table", "a folder"])
def test_a_damaged_cache_is_rebuilt_and_never_believed(club, damage):
    file = club.tournament(**KEYS | {"bots": ["Timid", "Chaser", "Random"], "games": 20})
    first = arena.run(file)
    path = Path("results/cache/arena.db.cache")
    with closing(sqlite3.connect(path)) as db, db:
        rows = db.execute("SELECT key, data FROM entries").fetchall()
        for (key, data), (_, other) in zip(rows, rows[1:] + rows[:1]):
            flipped = data[:60] + bytes([data[60] ^ 1]) + data[61:]
            db.execute(
                "UPDATE entries SET data = ? WHERE key = ?",
                (other if damage == "swapped" else flipped, key),
            )
        if damage == "no table":
            db.execute("ALTER TABLE entries RENAME COLUMN data TO other")
    if damage == "rubbish":
        path.write_bytes(b"rubbish" * 1000)
    if damage == "a folder":
        path.unlink()
        path.mkdir()
    assert arena.run(file) == first == arena.run(file)


def test_a_cache_of_another_arena_is_not_used(club, monkeypatch):
    from arena.store import cache

    before = cache.cache_key("terms", b"data")
    monkeypatch.setattr(cache, "engine", lambda: "other")
    assert cache.cache_key("terms", b"data") != before


@pytest.mark.slow
def test_watching_plays_each_save_and_keeps_one_run(club):
    club.write("bots/mine.py", bot(3000))
    club.tournament(**KEYS | {"isolation": "process", "seed": None})
    out, err = club.root / "out", club.root / "err"
    with out.open("w") as stdout, err.open("w") as stderr:
        process = club.start("run", "--watch", "--output", "json", stdout=stdout, stderr=stderr)

    def saved(name, text):
        waits = err.read_text().count("Waiting")
        start = len(err.read_text())
        club.write(name, text)
        eventually(lambda: err.read_text().count("Waiting") > waits)
        return err.read_text()[start:]

    try:
        eventually(lambda: "Waiting" in err.read_text())
        assert "mine.py: line 1" in saved("bots/mine.py", "def (")
        assert "Error: " in saved(FILE, Path(FILE).read_text() + "gmaes: 1\n")
        saved(FILE, Path(FILE).read_text().replace("gmaes: 1\n", ""))
        said = saved("bots/mine.py", bot(350))
        assert "MyBot changed: better" in said and "played 2 matches, and reused 1" in said
        saved("bots/mine.py", bot("limt"))
        assert "Nothing was played" in saved("bots/other.py", "def (")
        assert "MyBot changed: worse" in saved("bots/mine.py", bot(3000))
    finally:
        process.terminate()
    assert process.wait() == 130
    runs = list(map(json.loads, out.read_text().splitlines()))
    assert len(runs) == 4 and runs[-1] == arena.load().to_dict()
    assert query(club, "SELECT (SELECT count(*) FROM runs), count(*) FROM matches") == [(1, 3)]
    eventually(lambda: not club.survivors())
    assert "cannot go with" in club.cli("run", "--watch", "--edition", "1", status=2).stderr


@pytest.mark.parametrize(
    "words", [["run"], ["grades"], ["links"], ["site", "--to", "a"], ["feedback", "--to", "b"]]
)
def test_the_only_tournament_needs_no_name(club, words):
    assert "no tournament file" in club.cli(*words, status=2).stderr
    club.write("people.csv", "id,name\n1,A")
    club.write("environment.yml", "name: x\nchannels: []")
    club.write(
        "cup.yaml", f"roster: people.csv\nbots: [Timid, Random]\ngames: 2\nrules: {SHORT_FLAG}"
    )
    arena.run("cup.yaml")
    assert "The tournament is cup.yaml." in club.cli(*words).stderr
    club.tournament()
    assert re.search("cup.yaml, tournaments.cup.yaml", club.cli(*words, status=2).stderr)


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_replay_shows_what_the_bot_printed_beside_its_move(club, isolation):
    club.bot("Talker", "print('<i>', *view.dice)", top="print('loading')")
    club.run(bots=["Talker", "Timid"], games=2)
    words = "replay", "1.1", "--bot", "Talker", "--isolation", isolation
    answers = json.loads(club.cli(*words, "--output", "json").stdout)["answers"]
    throws = json.loads(club.cli("replay", "1.1", "--output", "json").stdout)["throws"]
    for each in answers:
        assert each["printed"].split() == ["<i>", *map(str, throws[each["throw"] - 1]["dice"])]
    first = answers[0]
    assert (
        f"{first['position']}\n    > {first['printed']}    move: {first['now']}"
        in club.cli(*words).stdout
    )
