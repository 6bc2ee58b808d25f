import time
from datetime import UTC, datetime

import pytest

from arena import InputError
from arena.config.file import read_tournament


@pytest.fixture
def in_copenhagen(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("written", "in_utc"),
    [
        ("2027-03-01 23:59", "2027-03-01 22:59"),
        ("2027-07-01 23:59", "2027-07-01 21:59"),
        ("2027-3-1 9.30", "2027-03-01 08:30"),
        ("2027-03-01T23:59:30Z", "2027-03-01 23:59:30"),
        ("2027-03-01 23:59 UTC", "2027-03-01 23:59"),
        ("2027-03-01 23:59:00-05:00", "2027-03-02 04:59"),
        ("'2027-03-01 23:59 +0530'", "2027-03-01 18:29"),
        ("2027-03-01 23:59 UTC+2", "2027-03-01 21:59"),
        ("2027-03-01 24:00", "2027-03-01 23:00"),
        ("2027-03-01", "2027-03-01 23:00"),
    ],
)
def test_a_deadline_is_local_unless_it_has_an_offset(club, in_copenhagen, written, in_utc):
    file = club.write("cup.yaml", f"deadline: {written}")
    deadline = read_tournament(file).settings.course.deadline
    assert deadline == datetime.fromisoformat(in_utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["01/03/2027 23:59", "2027-02-30", "2027-03-01 25:00", "2027-03-01 11:59 PM", "soon"]
)
def test_any_other_is_refused_with_its_line(club, written):
    with pytest.raises(InputError, match="line 2: Write the deadline as 2027-03-01 23:59"):
        read_tournament(club.write("cup.yaml", f"name: Cup\ndeadline: {written}"))
