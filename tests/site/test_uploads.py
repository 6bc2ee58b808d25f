"""The site takes uploads by the rules of an import."""

import io
from pathlib import Path

import pytest

from tests.club import eventually
from tests.contest.course import bot, imported, moodle, rows_of
from tests.site.live import FILE, course


def test_a_persons_own_deadline_takes_the_place_of_the_files(club, client):
    course(club, deadline="2020-01-01")
    club.write("tournaments/people.csv", "id,name,deadline\n1,A,\n2,B,2999-01-01 12:00")
    links = [row["link"].partition("8000")[2] for row in rows_of(club, "links", FILE)]
    web = client()
    sent = [web.post(link, data={"file": (io.BytesIO(b""), "bot.py")}) for link in links]
    assert [each.status_code for each in sent] == [403, 303] and "2999-01-01" in web.get(
        links[1]
    ).text


@pytest.mark.slow
def test_the_student_is_asked_and_nothing_is_rolled_back(club, serve):
    course(club, games=2, analysis=False)
    download = moodle({"Student One": {"first.py": bot(100)}})
    imported(club, download)
    site = serve()
    link = site.links()["s4101"]
    club.write("work/my_bot.py", '"""Better than old_bot.py."""\nimport train\n' + bot())
    club.write("work/train.py", bot(50, name="Sparring"))
    assert "Answer on your page" in club.cli("submit", "work", "--to", link, status=1).stdout
    assert (
        'name="main" value="train.py"' in site.ask(link)[1] and Path("bots/s4101/first.py").exists()
    )
    assert site.ask(f"{link}/versions/1", b"main=other.py")[0] == 400
    for _ in range(2):
        assert site.ask(f"{link}/versions/1", b"main=train.py")[0] == 200
    assert "Sparring in train.py" in site.checked(f"{link}/versions/2")["text"]
    said = club.cli("submit", "work/my_bot.py", "--to", link).stdout
    assert "MyBot in my_bot.py" in said and "Version 3 is accepted" in said
    eventually(lambda: "What plays is version 3, MyBot in my_bot.py." in site.ask(link)[1])
    assert imported(club, download)["s4101"]["status"] == "unchanged"
    assert Path("bots/s4101/my_bot.py").exists() and list(
        Path("bots").glob(".replaced/*/s4101/first.py")
    )


@pytest.mark.slow
def test_a_hand_in_that_does_not_load_is_explained_in_its_authors_words(club, serve):
    course(club, games=2, analysis=False, limits={"load_seconds": 1, "size_kb": 2})
    club.write("bots/s4102.py", bot(top="#" * 3000))
    site = serve()
    one, two = (site.links()[id_] for id_ in ("s4101", "s4102"))
    said = site.checked(site.upload(one, bot(top="print('Here!')\nwhile True: pass")))["text"]
    assert "It did not load in the 1 s that a bot has" in said and "load_seconds" not in said
    assert "Here!" in site.ask(one)[1]
    eventually(lambda: "Its files are 4 kB, and the limit is 2 kB" in site.ask(two)[1])
