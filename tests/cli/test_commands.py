import csv
import json
import re
import sys

import pexpect
import psutil
import pytest

from arena import Duel, Move, Rules, View, solve
from tests.club import SHORT, SHORT_FLAG, eventually

QUICK = ("--rules", SHORT_FLAG)


def test_init_and_new_make_working_bots_and_overwrite_nothing(club):
    club.write("tournaments/weekly.yaml", "name: Mine")
    assert "Kept tournaments/weekly.yaml" in club.cli("init").stdout
    assert (club.root / "tournaments/weekly.yaml").read_text() == "name: Mine"
    for name, bot in (("søde-ræv", "SødeRæv"), ("TestPilot", "TestPilot")):
        club.cli("new", name)
        said = club.cli("check", bot, "--games", 40).stdout
        assert said.startswith(f"{bot}: no faults") and "Warning" not in said
    for name in ("TestPilot", "2fast", "../up", "Bot", "None", "random"):
        club.cli("new", name, status=2)


def test_rules_are_spelt_out(club):
    danish, farkle = club.cli("rules").stdout, club.cli("rules", "FARKLE").stdout
    for point in ("exactly that", "no final round", "not three pairs", "part of a set", "a draw"):
        assert point in danish
    assert re.search(r"Four alike +1,000 +1,000", farkle) and "Two triples" in farkle
    assert (
        json.loads(club.cli("rules", club.tournament(), "--output", "json").stdout)["target"]
        == 2000
    )


def test_json_has_the_documented_shape(club):
    found = json.loads(
        club.cli("run", club.tournament(bots=["Timid", "Random"]), "--output", "json").stdout
    )
    assert list(found)[:9] == [
        "version",
        "name",
        "seed",
        "rules",
        "games",
        "decisions",
        "standings",
        "matches",
        "not_loaded",
    ]
    assert (found["version"], found["seed"], len(found["rules"])) == (1, "1", 22)
    row = found["standings"][0]
    (match,) = found["matches"]
    assert (
        row["wins"] + row["draws"] + row["losses"]
        == row["games"]
        == sum(match["wins"]) + match["draws"]
    )
    assert row["adjusted_win_rate"] is row["adjusted_win_rate_ci"] is None
    assert not {"run", "reused", "report"} & found.keys()


def test_names_stay_text_and_tables_fit(club):
    names = [
        "=cmd|' /C calc'!A0",
        "\x1b[2J\u202eevil\nrow",
        "[x](http://a) *b* <i>|",
        "1e5",
        "名" * 90,
    ]
    file = club.tournament(bots=[{"bot": "Random", "name": name} for name in names], analysis=True)
    table, markdown, sheet = (
        club.cli("run", file, "--output", kind) for kind in ("table", "markdown", "csv")
    )
    assert not re.search("[\x1b\u202e]", table.output + markdown.output + sheet.output)
    assert "1e5" in table.stdout
    assert max(len(line) + line.count("名") for line in table.stdout.splitlines()) <= 100
    assert r"\[x\](http\://a) \*b\* \<i\>\|" in markdown.stdout
    cells = [row["bot"] for row in csv.DictReader(sheet.stdout.splitlines())]
    assert len(cells) == 5 and "'=cmd|' /C calc'!A0" in cells


@pytest.mark.slow
def test_the_progress_bar_is_for_terminals_only(club):
    file = club.tournament(bots=["Timid", "Random"])
    on_terminal = pexpect.spawn(
        sys.executable, ["-m", "arena", "run", str(file)], encoding="utf-8", timeout=90
    )
    assert re.search(r"\d+%\|.*<", on_terminal.read())
    assert "%|" not in club.start("run", file, "--fresh").communicate()[1]


def test_a_page_that_cannot_be_written_does_not_cost_the_standings(club):
    result = club.cli(
        "run",
        club.tournament(bots=["Timid", "Random"]),
        "--report",
        "tournaments/cup.yaml/x",
        status=1,
    )
    assert "Timid" in result.stdout and "cannot be written" in result.stderr


@pytest.mark.slow
def test_solve_prints_a_chart_that_optimal_follows(club):
    found = json.loads(club.cli("solve", "--output", "json").stdout)
    level = next(row for row in found["chart"] if row["situation"] == "Level")
    points, score = level["bank_from"]["3"], level["score"]
    for total, banks in ((points, True), (points - 50, False)):
        view = View.of([5, 2, 3, 4], total - 50, score, (score,))
        best = next(iter(solve().move_values(view)))
        assert best.bank == banks
    assert "52.97%" in club.cli("solve", "danish").stdout


def test_advise_lists_every_move(club):
    position = ("--turn", 300, "--score", "4.000", "--opponent", 6500)
    moves = json.loads(club.cli("advise", 1, 1, 5, 2, 3, 4, *position, "--output", "json").stdout)
    values = solve().move_values(View.of([1, 1, 5, 2, 3, 4], 300, 4000, (6500,)))
    assert [Move(m["keep"], m["bank"]) for m in moves] == list(values) and len(moves) == 10
    assert "keep 1 and throw 5 dice" in club.cli("advise", "115234", *position).stdout
    assert "bust" in club.cli("advise", "223346").stdout


@pytest.mark.parametrize("words", ["solve", "advise 1 2 3 4 4 6", "review Timid --games 2"])
def test_a_low_round_cap_gives_no_chances(club, words):
    club.cli(*words.split(), "--rules", json.dumps(SHORT | {"max_rounds": 23}))
    refused = club.cli(*words.split(), "--rules", json.dumps(SHORT | {"max_rounds": 22}), status=2)
    assert "ends after round 22" in refused.stderr and "at least 23" in refused.stderr
    assert refused.stdout == ""


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("1 7", "1 to 6, not 7"),
        ("1 1 1 1 1 1 1", "1 to 6 dice"),
        ("one", "as digits"),
        ("1 5", "with --turn"),
        ("1 5 --turn 50", "No turn holds 50 points with 2 dice"),
        ("115234 --turn 100", "No turn holds"),
        ("115234 --opponent 1000 --opponent 250", "first bank"),
        ("115234 --score 525", "multiples of 50"),
        ("115234 --score 500", "first bank"),
        ("115234 --score 10000", "no more turns"),
        ("115234 --opponent 10000 --rules simple", "game is over"),
    ],
)
def test_advise_refuses_impossible_positions(club, words, why):
    assert why in club.cli("advise", *words.split(), status=2).stderr


def test_replay_needs_no_code_and_agrees_with_the_export(club):
    club.bot("Gone")
    club.run(bots=["Gone", "Random", "Timid"], players=3)
    (club.root / "bots/gone.py").unlink()
    row = json.loads(club.cli("export", "--output", "jsonl").stdout.splitlines()[4])
    game = json.loads(club.cli("replay", row["game"], "--output", "json").stdout)
    assert game["throws"][-1]["scores"] == [row[f"score_{seat}"] for seat in (1, 2, 3)]
    assert game["bots"] == [row[f"bot_{seat}"] for seat in (1, 2, 3)]
    assert club.cli("replay", "1.5", "--html").stdout.endswith("game-1.1.5.html\n")
    for wrong in ("1.1.22", "1.1.0", "1.2.1", "1.0.1", "2.1.1", "1; DROP TABLE runs"):
        club.cli("replay", wrong, status=2)


def test_replay_asks_todays_bot_again_with_the_same_rng(club):
    coin = "return Move(view.keeps[0], self.rng.random() < self.p)"
    members = "def __init__(self, p): self.p = p"
    club.bot("Buggy", f"if view.round == 2: 1 / 0\n{coin}", members=members)
    (fault,) = club.run(bots=[{"bot": "Buggy", "name": "B", "params": {"p": 0.3}}, "Timid"]).faults
    said = club.cli("replay", fault["game"], "--bot", "b").stdout
    assert "ZeroDivisionError" in said and "0 changed, 1 fault" in said
    club.bot("Buggy", coin, members=members)
    assert "1 changed, 0 faults" in club.cli("replay", fault["game"], "--bot", "B").stdout
    assert "--seat" in club.cli("replay", fault["game"], "--bot", "Grandma", status=2).stderr
    club.cli("replay", fault["game"], "--bot", "Grandma", "--seat", 2)


def sit_down(*words):
    command = ["-m", "arena", "play", "--seed", "5", *QUICK, *words]
    return pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=90)


@pytest.mark.slow
def test_a_whole_game_on_a_real_terminal(club):
    terminal = sit_down("Timid")
    for typed, answer in (
        ("7", "does not hold 7"),
        ("x", "type the dice to keep"),
        ("hint", "You win"),
    ):
        terminal.expect("Keep: ")
        terminal.sendline(typed)
        terminal.expect(answer)
    terminal.expect("Keep: ")
    terminal.sendline("all")
    prompts = [r"([1-6](?: [1-6])*)\x1b.*\n.*Keep: ", r"\[b/t\] ", "Final score: .*"]
    while (prompt := terminal.expect(prompts)) < 2:
        if prompt == 0:
            best = Rules(**SHORT).keeps(map(int, terminal.match[1].split()))[0]
            terminal.sendline("".join(map(str, best.dice)))
        else:
            terminal.sendline("b")
    ending = terminal.after + terminal.read()
    terminal.close()
    assert terminal.exitstatus == 0 and "lucky" in ending and "Worst move: round" in ending
    replayed = club.cli("replay", re.search(r"arena replay (\S+)", ending)[1]).stdout
    assert ending.splitlines()[0] in replayed


@pytest.mark.slow
@pytest.mark.parametrize(("key", "status"), [("c", 130), ("d", 0)])
def test_leaving_the_table(club, key, status):
    terminal = sit_down()
    terminal.expect("Keep: ")
    # Python misses a signal that comes between printing a prompt and reading the answer.
    eventually(lambda: psutil.Process(terminal.pid).status() == psutil.STATUS_SLEEPING)
    terminal.sendcontrol(key)
    said = terminal.read()
    terminal.close()
    assert terminal.exitstatus == status and "Traceback" not in said


@pytest.mark.slow
def test_several_people_and_a_bot_and_a_bank_that_is_too_small(club):
    words = (
        "play",
        "Random",
        "--player",
        "A",
        "--player",
        "B",
        "--seed",
        1,
        "--rules",
        "{target: 1000}",
    )
    said = club.cli(*words, input="hint\nall b\nall t\nall b\n" * 300).stdout
    assert "not enough to bank" in said and "marks an estimate" in said and "B to throw" in said
    assert "Final score" in said


def test_a_narrow_win_is_not_rounded_to_a_half():
    figures = {"win_rate": 0.505, "win_rate_ci": (0.50004, 0.51), "margin": 0.001, "games": 9}
    rest = {"decided": True, "adjusted": False, "wins": (5, 4), "faults": (0, 0), "seed": "1"}
    assert "50.004% to 51.000%" in str(Duel(a="A", b="B", winner="A", **figures, **rest))


def test_a_seed_shown_by_a_game_at_the_keyboard_is_spent_only_for_other_bots(club):
    club.bot("Met")
    club.cli("play", "Met", "--seed", 1, "--rules", SHORT_FLAG, input="allb\n" * 500)
    club.bot("New")
    said = club.cli("run", club.tournament(seed=1), "--edition", "final").stderr
    assert "could know the dice: New." in said
