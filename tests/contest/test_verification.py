import base64
import json
import shutil
from textwrap import dedent

import pytest

import arena
from tests.club import REPOSITORY
from tests.contest.course import bot, forms, imported, moodle, roster

CHANCY = bot("random.randrange(900) + self.rng.randrange(99)", "import random")


@pytest.fixture
def played(club):
    """Anna's file of matches, alone in a folder."""

    def play(own, **keys):
        file = roster(club, "s1,Anna", "s2,Bo Berg,Ace", "s3,Cy", **keys)
        others = {"Bo Berg": {"b.py": bot("123 / (view.round % 5)")}, "Cy": {"c.py": bot(600)}}
        imported(club, moodle({"Anna": own} | others))
        results = arena.run(file)
        club.cli("feedback", file, "--to", "out")
        for folder in ("bots", "results", "tournaments"):
            shutil.move(club.root / folder, club.root.parent / folder)
        for name, contents in own.items():
            club.write(name, contents)
        return results, club.root / "out/s1.matches.json"

    return play


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.slow
def test_the_file_alone_verifies_and_ties_to_the_page(club, played, players):
    results, file = played({"mine.py": CHANCY}, players=players)
    found = json.loads(club.cli("verify", file, "--bot", "mine.py", "--output", "json").stdout)
    row, page = results.standing("Anna"), (club.root.parent / "results/cup.html").read_text()
    assert (found["games"], found["wins"]) == (row.games, row.wins) and found["own_moves"] > 50
    assert found["digest"] in page and found["code"] in page and arena.__version__ in page
    assert not any(secret in file.read_text() for secret in ('"s2', "Bo Berg", "view.round"))
    club.write("other.py", bot(50))
    assert (
        "does not make its moves" in club.cli("verify", file, "--bot", "other.py", status=1).stderr
    )


@pytest.mark.parametrize(
    ("form", "name"),
    [("helper", "bot.py"), ("notebook", "Untitled.ipynb"), ("nested zip", "hand-in.zip")],
)
@pytest.mark.slow
def test_her_bot_is_taken_as_she_handed_it_in(club, played, form, name):
    _, file = played(forms(400)[form], games=4)
    assert "Your bot makes the same" in club.cli("verify", file, "--bot", name).stdout


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.slow
def test_answers_to_offers_are_verified_too(club, played, players):
    source = "from arena.strategies import Timid\nclass Mine(Timid):\n    take_over = lambda s, o: "
    rules = {"target": 2000, "entry": 0, "take_over": True}
    _, file = played({"mine.py": source + "s.rng.random() < 0.5"}, players=players, rules=rules)
    assert "Your bot makes the same" in club.cli("verify", file, "--bot", "mine.py").stdout
    club.write("other.py", source + "False")
    said = " ".join(club.cli("verify", file, "--bot", "other.py", status=1).stderr.split())
    assert "at Offer.of(" in said and "was to take over" in said and "would decline" in said


@pytest.mark.slow
def test_a_hang_at_an_offer_is_confirmed_under_wasm(club, played):
    source = """
        from arena.strategies import Timid
        class Mine(Timid):
            def take_over(self, offer):
                while offer.round == 2 and offer.dice_left == 3: pass
                return True
    """
    rules = {"target": 2000, "entry": 0, "take_over": True}
    keys = {"isolation": "wasm", "limits": {"move_seconds": 0.05}, "games": 12}
    results, file = played({"mine.py": dedent(source)}, rules=rules, **keys)
    found = json.loads(club.cli("verify", file, "--bot", "mine.py", "--output", "json").stdout)
    assert found["confirmed_faults"] == results.standing("Anna").faults > 0
    assert not found["unconfirmed_faults"]


@pytest.mark.parametrize("version", [3, 4])
def test_released_records_with_offers_still_verify(club, version):
    """A fixture is never made anew: it holds the rule, the records and the digest to account."""
    file = REPOSITORY / f"tests/fixtures/records-{version}.matches.json"
    filed = json.loads(file.read_text())
    assert base64.b64decode(filed["matches"][0]["records"][0])[0] == version
    assert filed["digest"] in club.cli("verify", file).stdout


def test_any_change_to_the_file_is_found(club, played):
    _, file = played({"mine.py": bot()})

    def move(data, byte):
        records = bytearray(base64.b64decode(data["matches"][0]["records"][0]))
        records[23] = byte
        data["matches"][0]["records"][0] = base64.b64encode(records).decode()

    changes = {
        "do not follow from the seed": lambda data: data.update(seed="2"),
        "illegal move": lambda data: move(data, 120),
        "add up to": lambda data: data["matches"][0]["totals"]["points"].reverse(),
        "games are missing": lambda data: data["matches"][0]["records"].pop(),
        "that its schedule gives": lambda data: data["matches"].pop(),
        "follow from the settings": lambda data: data["limits"].update(move_seconds=9),
        "digest does not follow": lambda data: data["code"].update({data["bot"]: "0"}),
    }
    for cause, change in changes.items():
        data = json.loads(file.read_text())
        change(data)
        assert cause in club.cli("verify", club.write("x.json", json.dumps(data)), status=1).stderr
    for text in ("", "[]", file.read_text()[:-99]):
        assert "not a whole file" in club.cli("verify", club.write("x.json", text), status=2).stderr
