"""A class of 30, from `init --course`: shortcuts, copies and honest work."""

import json
import re
from pathlib import Path

import pytest

from arena.contest.intake.main_file import EXAMPLES, example_hash
from arena.contest.intake.notebooks import read_notebook
from arena.contest.results import grading
from tests.club import REPOSITORY
from tests.contest.course import bot, canvas, rows_of
from tests.contest.test_closed_book import SHORTCUTS, WORDS

TUTORIAL = re.findall(
    r'(?s)climber.py"\n(from arena.*?)```', (REPOSITORY / "docs/tutorial.md").read_text()
)
STARTER = (REPOSITORY / "arena/entrants/first_bot.py.txt").read_text()
OWN_WORK = """
from arena import Bot, Move
class Mine(Bot):
    def decide(self, view):
        best = view.keeps[0]
        for option in view.keeps:
            if option.dice_left >= 5 and best.points - option.points <= 100:
                best = option
        risk = view.rules.bust_chance(best.dice_left)
        gap = max(view.opponent_scores) - view.score
        stake = view.total(best) * risk - gap / 40
        if view.last_turn:
            return Move(best, view.would_lead(best))
        return Move(best, stake > 130 + self.rng.random() and view.can_bank(best))
"""
OTHER_WORK = """
from arena import Bot, Move
class Mine(Bot):
    def decide(self, view):
        keep = view.keeps[0]
        if keep.dice_left > 3 or not view.can_bank(keep):
            return Move(keep)
        return Move(keep, bank=view.total(keep) >= {})
"""


def renamed(code, *names):
    for at, name in enumerate(names):
        code = re.sub(rf"(?<![\w.]){name}\b", f"x{at}", code)
    return f"# My own work\n{code}"


def the_class():
    own = {name: SHORTCUTS[name] for name in ("heir", "solver", "wrapper")}
    own["tutorial"] = renamed(TUTORIAL[1], "Climber", "most", "nerve", "rival")
    own["retuned"] = TUTORIAL[0].replace("300", "450").replace("130", "100")
    own["example"] = (REPOSITORY / "bots/dice_counter.py").read_text() + "# Mine"
    own["author"] = own["twin"] = OWN_WORK
    own["renamer"] = renamed(OWN_WORK, "Mine", "best", "option", "risk", "gap", "stake", "view")
    own["tweaker"] = OWN_WORK.replace("130", "170").replace(
        "        risk", "        unused = 1\n        risk"
    )
    own |= {f"small{at}": OTHER_WORK.format(points) for at, points in enumerate((300, 300, 400))}
    own |= {f"plain{at}": bot(350) for at in range(8)}
    own |= {f"starter{at}": STARTER.replace("400", str(300 + 100 * (at // 2))) for at in range(9)}
    return own


@pytest.mark.slow
def test_a_class_of_thirty(club, monkeypatch):
    monkeypatch.setattr(grading, "GAMES", 2000)
    club.cli("init", "--course")
    assert "lists nobody" in club.cli("import", ".", status=2).stderr
    own = the_class()
    ids = {name: str(4100 + at) for at, name in enumerate(own)}
    club.write("people.csv", "id,name\n" + "".join(f"{id_},{name}\n" for name, id_ in ids.items()))
    club.write("d.zip", canvas({(name, ids[name]): {"b.py": code} for name, code in own.items()}))
    assert len(own) == 30 and "30 new." in club.cli("import", "d.zip").stdout

    rows = json.loads(club.cli("check", "--all", "--games", 2, "--output", "json", status=1).stdout)
    rows = {row["name"]: row for row in rows}
    assert {name for name, row in rows.items() if WORDS in row["reason"]} == {
        "heir",
        "solver",
        "wrapper",
    }
    assert {name: row["plays_like"] for name, row in rows.items() if row["plays_like"]} == {
        "tutorial": ["the tutorial's last Climber"],
        "retuned": ["the tutorial's first Climber"],
        "example": ["the example dice_counter.py", "the tutorial's first Climber"],
    }
    copies = {"author", "twin", "renamer", "tweaker"}
    alike = {
        name: {e.split()[0] for e in row["alike"]} for name, row in rows.items() if row["alike"]
    }
    assert alike == {name: copies - {name} for name in copies}

    standings = rows_of(club, "run", "--games", 2, "--output", "csv")
    assert {row["bot"] for row in standings} == own.keys() - {"heir", "solver", "wrapper"}
    grades = {row["name"]: row["grade"] for row in rows_of(club, "grades")}
    assert grades["author"] == grades["twin"] == grades["renamer"] != grades["tweaker"]
    assert len({grades[f"plain{at}"] for at in range(8)}) == 1 and grades["heir"] == ""
    assert float(grades["plain0"]) < float(grades["tutorial"]) <= 100


def test_the_strongest_evidence_comes_first(club):
    own = the_class()
    for name in ("retuned", "author", "renamer"):
        club.write(f"bots/{name}.py", own[name])
    file = club.tournament(name_by="file", rules="danish")
    said = " ".join(club.cli("check", "--all", "--tournament", file, "--games", 2).stdout.split())
    assert re.search(
        r"no proof.*author, renamer: the same code, but for names.*the same move in all [\d,]+ "
        r"positions. retuned and the tutorial's first Climber: 100% the same structure.$",
        said,
    )


@pytest.mark.slow
def test_the_handout_works_as_it_says(club, monkeypatch):
    monkeypatch.setattr(grading, "GAMES", 2000)
    club.cli("init", "--course", "course")
    monkeypatch.chdir(Path("course/handout").rename("handout"))
    commands = re.findall(r"(?m)^arena (.*?) +#", Path("README.md").read_text())
    for words in commands[:2]:
        assert "Estimated grade" in club.cli(*words.split(), "--games", 2).stdout
    assert (
        "MyBot"
        in club.cli("run", "--games", 2).stdout
        + club.cli(*commands[3].split(), "--games", 2).stdout
    )
    cells = read_notebook("my_bot.ipynb", Path("my_bot.ipynb").read_bytes()).cells
    starters = Path("bots/my_bot.py").read_bytes(), "\n".join(cells.values()).encode()
    assert set(map(example_hash, starters)) <= EXAMPLES


def test_no_bot_of_an_earlier_init_joins_the_class(club):
    club.cli("init")
    assert "would join the class" in club.cli("init", "--course", status=2).stderr


def test_the_shipped_bots_are_todays():
    files = [*REPOSITORY.glob("bots/*.py"), *REPOSITORY.glob("examples/*.py")]
    today = {file.stem: file.read_text() for file in files}
    today |= {f"tutorial_{at}": code for at, code in enumerate(TUTORIAL, start=1)}
    kept = REPOSITORY.glob("arena/contest/results/shipped/*.py.txt")
    assert {file.name.removesuffix(".py.txt"): file.read_text() for file in kept} == today
