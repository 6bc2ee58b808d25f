"""A whole course, as the organisers' guide walks it."""

import json
import os
import re

import pytest

from tests.club import SHORT_FLAG, needs
from tests.contest.course import bot, canvas, forms, imported, moodle, rows_of

PEOPLE = int(os.environ.get("ARENA_TEST_PEOPLE", 12))
"""Twelve are enough for every form of submission. `make course` has forty."""
IDS = [str(4100 + at) for at in range(PEOPLE)]
NAMES = {id_: f"Åse {''.join(chr(97 + int(digit)) for digit in id_)}sen" for id_ in IDS}
LATE, BROKEN, SAME, CHEAT, AGAIN = IDS[-5:]


def submissions():
    own = {}
    for at, id_ in enumerate(IDS):
        every = list(forms(200 + 25 * at).values())
        own[id_] = every[at % len(every)]
    own[BROKEN] = {"bot.py": bot(top="import no_such_library")}
    own[SAME] = {"mine.py": "# All my own work.\n" + bot(200)}
    own[AGAIN] = {"bot.py": bot("1 / 0", "print('my secret plan')")}
    return own


@pytest.mark.slow
def test_three_weeks_in_the_sandbox(club):
    needs("bwrap")
    lines = (
        f"{id_};{name};{f'Team {at}' * (at % 2)}" for at, (id_, name) in enumerate(NAMES.items())
    )
    club.write("tournaments/people.csv", "\ufeffID;Name;Alias\r\n" + "\r\n".join(lines))
    settings = (
        f"roster: people.csv\nbots: folder\nisolation: sandbox\nrules: {SHORT_FLAG}\ngames: 8\n"
    )
    weekly = f"{settings}tables: {PEOPLE // 2}\n"
    file, own = club.write("tournaments/cup.yaml", weekly), submissions()

    def run(*flags):
        results = json.loads(club.cli("run", file, "--output", "json", *flags).stdout)
        return results, {tuple(match["bots"]): match["wins"] for match in results["matches"]}

    receipts = imported(club, canvas({("x", id_): own[id_] for id_ in IDS if id_ != LATE}))
    assert [each["status"] for each in receipts.values()].count("new") == PEOPLE - 1
    words = ("check", "--all", "--tournament", file, "--games", 2, "--output", "csv")
    verdicts = {row["id"]: row for row in rows_of(club, *words, status=1)}
    odd = {id_: row["verdict"] for id_, row in verdicts.items() if row["verdict"] != "ok"}
    assert odd == {LATE: "missing", BROKEN: "not loaded", AGAIN: "faults"}
    assert len(verdicts) == PEOPLE
    # All are threshold bots, and small, but a large class has one long notebook several times.
    notebooks = [id_ for id_ in IDS if id_ != LATE and "Untitled.ipynb" in own[id_]]
    alike = [id_ for id_, row in verdicts.items() if row["alike"]]
    assert alike == (notebooks if len(notebooks) > 1 else [])
    first, first_matches = run("--edition", "week-1")
    assert len(first["standings"]) == PEOPLE - 2 and len(first["faults"]) == 1

    own[AGAIN] = {"bot.py": bot(450, "print('my secret plan')")}
    receipts = imported(club, canvas({("x", id_): own[id_] for id_ in IDS}, again=True))
    news = {id_: each["status"] for id_, each in receipts.items() if each["status"] != "unchanged"}
    assert news == {LATE: "new", AGAIN: "changed"}
    assert len(run("--edition", "week-2")[0]["standings"]) == PEOPLE - 1

    own[IDS[1]] = {"worse.py": bot(5000)}
    imported(club, moodle({NAMES[id_]: own[id_] for id_ in IDS}))
    corrected, matches = run("--edition", "week-1", "--update", AGAIN)
    changed = {bots for bots in first_matches if matches[bots] != first_matches[bots]}
    assert not corrected["faults"] and changed
    assert all(f"Team {PEOPLE - 1}" in bots for bots in changed)

    club.write(file, f"{weekly}disqualified: [{CHEAT}]\n")
    third, _ = run("--edition", "week-3")
    assert third["disqualified"] == [NAMES[CHEAT]] and len(third["standings"]) == PEOPLE - 2
    final = (
        settings.replace("folder", "[{top: 4, of: cup.yaml}]") + "format: knockout\ntiebreaks: 5"
    )
    finalists = rows_of(club, "run", club.write("tournaments/final.yaml", final), "--output", "csv")
    assert {row["bot"] for row in finalists} == {row["bot"] for row in third["standings"][:4]}

    season = rows_of(club, "league", file, "--output", "csv")
    assert len(season) == len({row["bot"] for row in season}) == PEOPLE - 1
    grades = {row["id"]: row for row in rows_of(club, "grades", file)}
    assert list(grades) == IDS and {i for i in IDS if not grades[i]["rank"]} == {BROKEN, CHEAT}
    assert (
        grades[CHEAT]["reason"] == "disqualified" and "no_such_library" in grades[BROKEN]["reason"]
    )
    assert grades[LATE]["missed"] == "week-1: handed in nothing" and not grades[LATE]["reason"]

    club.cli("site", file, "--to", "site")
    index = (club.root / "site/index.html").read_text()
    assert set(re.findall(r'href="(week-\d)\.html"', index)) == {"week-1", "week-2", "week-3"}
    hidden = [*IDS, *(NAMES[id_] for id_ in IDS[1::2])]
    hidden += ["Traceback", "no_such_library", "ZeroDivision", "secret plan", "When this bot banks"]
    for page in [*club.root.glob("site/*.html"), *club.root.glob("results/*.html")]:
        text = page.read_text()
        assert [each for each in hidden if re.search(rf"(?<![\w.,]){each}\b(?![,\]])", text)] == []

    club.cli("feedback", file, "--to", "private")
    pages = {page.stem: page.read_text() for page in club.root.glob("private/*.html")}
    assert sorted(pages) == IDS and "no_such_library" in pages[BROKEN]
    assert [id_ for id_, page in pages.items() if "secret plan" in page] == [AGAIN]
    said = club.cli("verify", f"private/{AGAIN}.matches.json", "--bot", f"bots/{AGAIN}").stdout
    assert said.split()[-1] in (club.root / "site/week-3.html").read_text()
