"""What participants can learn from what they are given, and what others on the machine can read."""

import json
import os
import shutil
import stat

import pytest

import arena
from arena.config.course.people import key_of
from tests.club import REPOSITORY, match_between, query
from tests.contest.course import bot, canvas, imported, roster, rows_of

PEOPLE = ("4101,Anna,Ace", "4102,Bo,", "4103,Cy,")


def course(club, *people, **keys):
    return roster(club, *PEOPLE, *people, **{"isolation": "none", "seed": None} | keys)


def hand_in(club, **points):
    for id_, each in points.items():
        club.write(f"bots/{id_[1:]}.py", bot(each))


def dice(club, results):
    """The key of each match's dice."""
    rows = query(
        club,
        "SELECT number, substr(records, 4, 16) FROM schedule JOIN batches USING (match)"
        f" WHERE run = {results.run} AND rotation = 0",
    )
    return {match.bots: dict(rows)[match.number] for match in results.matches}


def matches_file(club, file, id_="4102", *flags):
    club.cli("feedback", file, "--to", "private", *flags)
    return json.loads((club.root / f"private/{id_}.matches.json").read_text())


@pytest.fixture
def file(club):
    hand_in(club, _4101=300, _4102=600, _4103=900)
    return course(club)


def test_a_file_of_matches_gives_no_id_away(club, file):
    arena.run(file, edition="1", seed=1)
    first = matches_file(club, file)
    assert not {key_of(str(id_)) for id_ in range(10_000)} & first["names"].keys()
    assert query(club, "SELECT * FROM secret")[0][0] not in json.dumps(first)
    shutil.rmtree("results"), shutil.rmtree("private")
    arena.run(file, edition="1", seed=1)
    second = matches_file(club, file)
    assert not first["names"].keys() & second["names"].keys()
    assert not {*first["code"].values()} & {*second["code"].values()}


def test_a_run_with_people_repeats_with_its_store(club, file):
    assert arena.run(file, seed=1) == arena.run(file, seed=1, fresh=True)


def test_changed_code_meets_dice_that_nobody_has_seen(club, file, capsys):
    first = arena.run(file, edition="1")
    seen = dice(club, first)
    hand_in(club, _4102=350)
    second = arena.run(file, edition="1", update="4102", fresh=True)
    new = {bots for bots, key in dice(club, second).items() if key not in seen.values()}
    assert new == {("Ace", "Bo"), ("Bo", "Cy")} and "get new dice: Bo." in capsys.readouterr().err
    assert match_between(second, "Ace", "Cy") == match_between(first, "Ace", "Cy")
    for flags in ({}, {"fresh": True}, {"update": "4102"}, {"seed": first.seed}):
        assert dice(club, arena.run(file, edition="1", **flags)) == dice(club, second)

    hand_in(club, _4104=400)
    third = dice(club, arena.run(course(club, "4104,Di,"), edition="1"))
    assert {bots for bots in third if third[bots] != dice(club, second).get(bots)} == {
        (name, "Di") for name in ("Ace", "Bo", "Cy")
    }
    filed = matches_file(club, file)
    assert len(filed["later_seeds"]) == 2
    said = club.cli(
        "verify", "private/4102.matches.json", "--bot", "bots/4102.py", "--isolation", "none"
    ).stdout
    page = (club.root / "results/cup-1.html").read_text()
    assert filed["digest"] in said and all(
        e in page for e in (filed["digest"], *filed["later_seeds"].values())
    )
    filed["later_seeds"] |= {key: "0" for key in filed["names"] if filed["names"][key] == "Di"}
    club.cli("verify", club.write("x.json", json.dumps(filed)), status=1)

    hand_in(club, _4102=600)
    assert dice(club, arena.run(file, edition="1"))["Ace", "Bo"] == seen["Ace", "Bo"]


def test_a_replayed_bot_has_the_random_numbers_of_its_later_seed(club, file):
    arena.run(file, edition="1")
    hand_in(club, _4102="self.rng.randrange(900)")
    (match, _) = (m for m in arena.run(file, edition="1").matches if "Bo" in m.bots)
    said = club.cli("replay", f"2.{match.number}.1", "--bot", "4102", "--isolation", "none").stdout
    assert "0 changed" in said


def test_under_same_dice_everyone_plays_again(club, file):
    first = dice(club, arena.run(file, edition="1", same_dice=True))
    hand_in(club, _4102=350)
    second = dice(club, arena.run(file, edition="1", same_dice=True))
    assert len({*first.values()}) == len({*second.values()}) == 1 and first != second
    for points in (600, 350):
        hand_in(club, _4102=points)
        assert dice(club, arena.run(file, edition="1", same_dice=True, fresh=True)) == second


def test_a_written_seed_is_obeyed_but_not_for_an_edition_that_drew_its_own(club, file):
    drawn = dice(club, arena.run(file, edition="drawn"))
    written = dice(club, arena.run(course(club, seed=1), edition="written"))
    arena.run(course(club, seed=2), edition="last")
    hand_in(club, _4102=350)
    assert dice(club, arena.run(file, edition="written", update="4102")) == written
    again = dice(club, arena.run(file, edition="drawn", update="4102"))
    assert [bots for bots in drawn if again[bots] == drawn[bots]] == [("Ace", "Cy")]


def test_verify_covers_or_labels_all_that_it_prints(club, file):
    results = arena.run(
        file, bots=["4101", "4103", {"bot": "Threshold", "params": {"points": 300}}]
    )
    sound, wins = matches_file(club, file, "4101"), results.standing("Ace").wins

    def verify(*flags, status=0, **changes):
        return club.cli(
            "verify", club.write("x.json", json.dumps(sound | changes)), *flags, status=status
        )

    assert "parameters are not those" in verify(params="points: 1\n", status=1).stderr
    assert "digest does not follow" in verify(version=1, params="points: 1\n", status=1).stderr
    changes = {
        "not_counted": [sound["matches"][0]["number"]],
        "names": dict.fromkeys(sound["names"], "Eve"),
    }
    covered, unchecked = verify(**changes).stdout.split("Unchecked")
    assert covered == verify().stdout.split("Unchecked")[0] and f"won        {wins}" in covered
    assert "Eve" in unchecked and "Not counted" in unchecked
    honest, changed = (
        json.loads(verify("--output", "json", **each).stdout) for each in ({}, changes)
    )
    assert {key for key in honest if honest[key] != changed[key]} - {"unchecked"} <= {
        *changed["unchecked"]
    }
    old = club.cli(
        "verify", REPOSITORY / "tests/fixtures/store-3/s1.matches.json", "--output", "json"
    )
    assert "params" in json.loads(old.stdout)["unchecked"]


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_only_the_owner_can_read_code_links_logs_and_feedback(club):
    before = os.umask(0o022)
    try:
        file = course(club, isolation="process", bots=["folder", "Timid"])
        imported(club, canvas({("anna", 4101): {"bot.py": bot(top="print('plan')")}}))
        rows_of(club, "links", file)
        arena.run(file)
        club.cli("feedback", file, "--to", "private")
        club.cli("site", file, "--to", "public")
    finally:
        os.umask(before)
    kept = [
        "results/arena.db",
        "results/logs/*/*",
        "private",
        "private/*",
        "bots/4101",
        "bots/.imported.json",
    ]
    for pattern in kept:
        assert {mode_of(path) & 0o077 for path in club.root.glob(pattern)} == {0}, pattern
    assert mode_of(club.root / "public/index.html") == 0o644


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o660, 0o660)])
def test_an_older_store_is_closed_when_it_is_upgraded(club, before, after):
    shutil.copytree(REPOSITORY / "tests/fixtures/store-4", "results")
    (club.root / "results/arena.db").chmod(before)
    club.run(bots=["Timid", "Random"], games=2)
    assert mode_of(club.root / "results/arena.db") == after
