"""Figures stay readable, and in a sensible order, beside bots that crash or never bank."""

import json
import re

import pytest

import arena
from tests.club import SHORT, SHORT_FLAG
from tests.contest.course import bot, roster, rows_of

FIELD = ["Timid", "Chaser", "Grandma", "Random"]
NEVER = "return Move(view.keeps[0])"


def widths(rows):
    return {row.bot: row.elo_ci[1] - row.elo_ci[0] for row in rows if row.bot in FIELD}


@pytest.mark.parametrize("hopeless", [["raise ValueError"], ["raise ValueError"] * 5, [NEVER] * 2])
def test_hopeless_bots_blur_nobody_elses_elo(club, hopeless):
    for at, code in enumerate(hopeless):
        club.bot(f"Broken{at}", code)
    keys = {"games": 400, "isolation": "none", "rules": SHORT | {"max_rounds": 30}}
    alone = club.run(bots=FIELD, **keys).standings
    rows = club.run(bots=[*FIELD, "folder"], edition="1", **keys).standings
    for found, expected in zip(rows, alone):
        assert abs(found.elo - expected.elo) <= 2
        assert widths(rows)[found.bot] <= widths(alone)[found.bot] + 4
    season = json.loads(club.cli("league", "--output", "json").stdout)["standings"]
    assert [(row["elo"], tuple(row["elo_ci"])) for row in season] == [
        (r.elo, r.elo_ci) for r in rows
    ]


@pytest.mark.parametrize("rank_by", ["win_rate", "adjusted_win_rate"])
def test_a_season_of_one_edition_is_ranked_as_that_edition(club, rank_by):
    for at in range(8):
        club.write(f"bots/s{at}.py", bot(5000 if at == 7 else 350 + 50 * (at % 3)))
    people = (f"s{at},Student {at}," for at in range(8))
    file = roster(club, *people, rank_by=rank_by, analysis=True, isolation="none", games=60)
    rows = arena.run(file, edition="1").standings
    season = json.loads(club.cli("league", "--output", "json").stdout)["standings"]
    ratings = [row.elo if rank_by == "win_rate" else row.adjusted_elo for row in rows]
    gaps = [[each - elos[0] for each in elos] for elos in (ratings, [r["elo"] for r in season])]
    assert gaps[0] == pytest.approx(gaps[1], abs=1)
    if rank_by != "win_rate":
        assert [row.win_rate for row in rows] != sorted((r.win_rate for r in rows), reverse=True)
    grades = {row["name"]: row for row in rows_of(club, "grades", file)}
    places = {row.bot: row.rank for row in rows}
    order = sorted(grades, key=lambda name: int(grades[name]["rank"]))
    assert [places[name] for name in order] == sorted(places.values())
    close = [grades[name]["close_to_next"] for name in order]
    assert "True" in close[:6] and close[6:] == ["False", "False"]
    assert ("without luck" in " ".join(club.cli("league").stdout.split())) == (
        rank_by != "win_rate"
    )


@pytest.fixture
def odd_field(club):
    club.bot("Never", NEVER), club.bot("Nor", NEVER), club.bot("Broken", "raise ValueError")
    club.bot("Sound")
    club.bot("Shaky", "if view.round == 1 and self.rng.random() < 0.02: raise ValueError")
    club.bot("Often", "if view.round == 1 and self.rng.random() < 0.5: raise ValueError")
    return {"analysis": True, "isolation": "none", "rules": SHORT | {"max_rounds": 100}}


def test_wasted_is_a_share_with_forfeits_apart(club, odd_field):
    results = club.run(bots=["folder", "Optimal", "Timid", "Daredevil"], games=300, **odd_field)
    wasted = {row.bot: row.wasted for row in results.standings}
    assert wasted["Optimal"] < 1e-4 < wasted["Timid"] < wasted["Never"] <= 1
    assert wasted["Daredevil"] < wasted["Never"] and wasted["Broken"] is wasted["Often"] is None
    assert wasted["Shaky"] == pytest.approx(wasted["Sound"], abs=0.03)
    assert results.standing("Broken").given_away > 0.4
    assert re.search(r"Broken .* - ", str(results).split("Wasted")[1] + " ")
    page = results.report.read_text()
    luck = page[page.index('<section id="luck">') :].split("</section>")[0]
    assert luck.index("Daredevil") < luck.index("Never") < luck.index("Broken")
    pair = club.run(bots=["Never", "Nor"], **odd_field)
    assert pair.standing("Never").given_away > 1 > pair.standing("Never").wasted > 0.5
    assert not re.search(r"\d{3}\.\d%", str(pair))


def test_a_crash_is_no_mistake(club, odd_field):
    said = club.cli("review", "Broken", "--games", 20, "--rules", SHORT_FLAG).stdout
    assert "It forfeited 20 games. Too few were" in " ".join(said.split()) and "istake" not in said
    review = arena.review("Shaky", games=100, rules=arena.Rules(**SHORT))
    parts = [
        float(each)
        for each in re.findall(r"(?m)^[a-z ]+ ([\d.]+)%", str(review).split("Wasted")[1])
    ]
    assert review.faults and sum(parts) == pytest.approx(100 * review.wasted, abs=0.05)
    results = club.run(bots=["Broken", "Shaky", "Timid"], **odd_field)
    club.cli("feedback", "tournaments/cup.yaml", "--to", "private")
    broken, shaky = ((club.root / f"private/{n}.html").read_text() for n in ("Broken", "Shaky"))
    assert "Too many games ended in a forfeit" in broken and "Forfeits<" not in broken + shaky
    assert f"wasted {results.standing('Shaky').wasted:.2%}" in shaky


def test_nothing_to_improve_is_said_only_where_it_is_known(club):
    for players, is_known in ((2, True), (4, False)):
        said = club.cli(
            "review", "Optimal", "--players", players, "--games", 8, "--rules", SHORT_FLAG
        ).stdout
        assert ("nothing to improve" in " ".join(said.split())) == is_known
        club.cli("rules", SHORT_FLAG, "--players", players, "--html")
        sheet = (club.root / "results/rules.html").read_text()
        assert ("throw until you lead" in sheet, "still have a turn" in sheet) == (
            is_known,
            not is_known,
        )
