"""Who `arena check --all` lists as alike, and who it leaves alone."""

import base64
import json
import re

import pytest

from tests.club import REPOSITORY
from tests.contest.course import imported, moodle, roster
from tests.contest.test_class import OTHER_WORK, OWN_WORK, TUTORIAL

pytestmark = pytest.mark.slow

CLASSMATES = OWN_WORK.replace(" + self.rng.random()", "")
RUNS_TEXT = """
import base64
exec({})
class Heir(Mine):
    def decide(self, view): return super().decide(view)
"""
SEARCH = """
from functools import cache
from arena import Bot, Move

@cache
def mean(rules, total, dice):
    if total > 4000:
        return (1 - rules.bust_chance(dice)) * (total + 300)
    result = 0
    for faces, chance in rules.throws(dice):
        most = 0
        for keep in rules.keeps(faces):
            then = total + keep.points
            most = max(most, then, mean(rules, then, keep.dice_left))
        result += chance * most
    return result

class Mine(Bot):
    @classmethod
    def load(cls, rules):
        mean(rules, 0, 6)

    def decide(self, view):
        worth = {keep: mean(view.rules, view.total(keep), keep.dice_left) for keep in view.keeps}
        best = max(worth, key=worth.get)
        stop = view.total(view.keeps[0]) >= worth[best]
        LAST_TURN
        return Move(view.keeps[0], True) if stop else Move(best)
"""
OTHER_SEARCH = """
import arena

class Mine(arena.Bot):
    table = {}

    @classmethod
    def load(cls, rules):
        for stake in reversed(range(0, 4050, 50)):
            for n in range(1, 7):
                outcomes = [(p, rules.keeps(roll)) for roll, p in rules.throws(n)]
                cls.table[stake, n] = sum(
                    p * max(max(stake + k.points, cls.on(stake + k.points, k, rules)) for k in ks)
                    for p, ks in outcomes if ks
                )

    @classmethod
    def on(cls, stake, k, rules):
        if (stake, k.dice_left) in cls.table:
            return cls.table[stake, k.dice_left]
        return (stake + 300) * (1 - rules.bust_chance(k.dice_left))

    def decide(self, view):
        ranked = sorted(view.keeps, key=lambda k: -self.on(view.total(k), k, view.rules))
        stop = self.on(view.total(ranked[0]), ranked[0], view.rules) <= view.total(view.keeps[0])
        LAST_TURN
        if stop:
            return arena.Move(view.keeps[0], bank=True)
        return arena.Move(ranked[0], bank=False)
"""
THROWS_TO_LEAD = "if view.last_turn: stop = view.would_lead(view.keeps[0])"


def check_all(club, uploads, **keys):
    """By name, whom and what each is like, if anything; and the lines that say so."""
    people = [f"{at},{name}" for at, name in enumerate(uploads, start=1)]
    file = roster(club, *people, **{"rules": "danish", "isolation": "process"} | keys)
    files = {name: {"b.py": own} if isinstance(own, str) else own for name, own in uploads.items()}
    imported(club, moodle(files))
    words = "check", "--all", "--tournament", file, "--games", 2
    likes = {
        row["name"]: {each.split()[0] for each in row["alike"]} | set(row["plays_like"])
        for row in json.loads(club.cli(*words, "--output", "json").stdout)
    }
    said = club.cli(*words).stdout.partition("can explain it.")[2]
    lines = [re.sub(r" \(\d+\)", "", " ".join(e.split())) for e in re.split(r"\n  (?=\S)", said)]
    return {name: own for name, own in likes.items() if own}, lines[1:]


def test_a_small_file_that_runs_a_classmates_code_is_listed_by_its_moves(club):
    encoded = RUNS_TEXT.format("base64.b64decode(open('w.dat').read())")
    uploads = {
        "author": CLASSMATES,
        "notes": {"b.py": RUNS_TEXT.format("open('notes.txt').read()"), "notes.txt": CLASSMATES},
        "decoy": {"b.py": encoded, "w.dat": base64.b64encode(OTHER_WORK.format(300).encode())},
        "encoded": {"b.py": encoded, "w.dat": base64.b64encode(CLASSMATES.encode())},
        "string": RUNS_TEXT.format(repr(CLASSMATES)),
    }
    likes, (line,) = check_all(club, uploads)
    assert likes["author"] == {"notes", "encoded", "string"} and "decoy" not in likes
    assert re.search(r"structure \(author, notes\); the same move in all [\d,]+ positions\.$", line)


def test_a_small_bot_with_a_simple_rule_is_not_like_a_wordy_one_with_that_rule(club):
    small = OTHER_WORK.format(300)
    wordy = small + "".join(f"def f{n}(a): return [a + {n} for _ in a if a]\n" for n in range(12))
    assert check_all(club, {"small": small, "wordy": wordy}) == ({}, [])


@pytest.mark.parametrize("closed_book", [True, False])
def test_an_honest_search_is_not_listed_for_its_moves(club, closed_book):
    uploads = {
        "one": SEARCH.replace("LAST_TURN", THROWS_TO_LEAD),
        "other": OTHER_SEARCH.replace("LAST_TURN", THROWS_TO_LEAD),
        "copier": (REPOSITORY / "examples/expectimax.py").read_text() + "# Mine",
    }
    expected = {"copier": {"the example expectimax.py"}}
    if not closed_book:
        uploads["heir"] = "from arena.strategies import MaxScore\nclass Mine(MaxScore): pass"
        expected["heir"] = {"MaxScore"}
    rules = {"preset": "danish", "entry": 0}
    assert check_all(club, uploads, closed_book=closed_book, rules=rules)[0] == expected


def test_nor_are_two_searches_that_both_forget_the_entry_and_the_last_turn(club):
    uploads = {
        "one": SEARCH.replace("LAST_TURN", "stop = stop and view.can_bank(view.keeps[0])"),
        "other": OTHER_SEARCH.replace("LAST_TURN", "stop &= view.can_bank(view.keeps[0])"),
    }
    assert check_all(club, uploads) == ({}, [])


def test_similar_bots_are_one_group(club):
    names = [f"copy{letter}" for letter in "abcdefghi"]
    uploads = {name: OWN_WORK.replace("130", str(100 + 10 * at)) for at, name in enumerate(names)}
    uploads["copyb"] = uploads["copya"]
    uploads["readera"] = TUTORIAL[0].replace("300", "500")
    uploads["readerb"] = TUTORIAL[0].replace("300", "600")
    likes, lines = check_all(club, uploads)
    assert likes["copya"] == set(names[1:])
    assert len(lines) == 2
    assert lines[0].startswith(
        f"{', '.join(names)}, a group of 9 in which each is like at least one other: the same "
        "code, but for names, comments and layout (copya, copyb); 100% the same structure; "
    )
    assert lines[1].startswith("readera, readerb and the tutorial's first Climber: 100% the same")


def test_answers_to_offers_neither_hide_a_copy_nor_make_strangers_alike(club):
    heir = RUNS_TEXT.format(repr(CLASSMATES)) + "    def take_over(self, offer): return True\n"
    uploads = {"author": CLASSMATES, "copier": heir, "stranger": OTHER_WORK.format(300)}
    likes, (line,) = check_all(club, uploads, rules={"entry": 0, "target": 5000, "take_over": True})
    assert likes == {"author": {"copier"}, "copier": {"author"}} and "same move in all" in line
