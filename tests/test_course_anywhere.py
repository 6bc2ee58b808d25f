"""A course on a laptop: no bubblewrap and no fork. Each command is a process of its own."""

import csv
import json
import os
from pathlib import Path

import pytest

from tests.club import eventually
from tests.contest.course import bot, canvas, notebook
from tests.site.live import FILE, LiveSite
from tests.test_smoke import arena

pytestmark = pytest.mark.slow


def test_a_course_from_the_import_to_the_grades(club, monkeypatch):
    if hasattr(os, "fork"):
        site = club.write("site/sitecustomize.py", "import os; del os.fork")
        monkeypatch.setenv("PYTHONPATH", str(site.parent))
        monkeypatch.setenv("PATH", str(club.root))
    monkeypatch.setenv("PYTHONUTF8", "1")
    mark = club.root / "mark"
    thief = f"try: open({str(mark)!r}, 'w')\nexcept OSError: pass"
    club.write("people.csv", "id,name\n4101,Søren Ny\n4102,Bo Dahl\n4103,Cy Lund\n4104,Di Holm")
    club.tournament(roster="../people.csv", seed=None, limits={"move_seconds": 0.05}, games=10)
    handed_in = {
        ("nysoren", 4101): {"bot.ipynb": notebook("!pip install x", bot(300, thief))},
        ("dahlbo", 4102): {"bot.py": bot("sum(iter(int, 1))")},
        ("lundcy", 4103): {"bot.py": bot(top="import numpy")},
    }
    club.write("week.zip", canvas(handed_in))
    assert "3 new, 1 missing" in arena(club, "import", "week.zip", "--tournament", FILE)

    site = LiveSite(club)
    try:
        rows = csv.DictReader(arena(club, "links", FILE, "--url", site.url).splitlines())
        link = next(row["link"] for row in rows if row["id"] == "4104")
        club.write("mine.py", bot(600, thief))
        assert "accepted" in arena(club, "submit", "mine.py", "--to", link).lower()
        eventually(lambda: "Di Holm" in site.ask("/standings.json")[1], 300)
    finally:
        site.stop()

    results = json.loads(arena(club, "run", FILE, "--edition", "1", "--output", "json"))
    assert {(f["bot"], f["line"]) for f in results["faults"]} == {("Bo Dahl", 7)}
    assert "NumPy" in results["not_loaded"][0]["error"] and not mark.exists()
    assert "wasmtime" in Path(arena(club, "report").strip()).read_text(encoding="utf-8")
    arena(club, "feedback", FILE, "--to", "private")
    said = arena(club, "verify", "private/4102.matches.json", "--bot", "bots/4102")
    assert "It forfeits the same 20 games again." in said
    grades = {row["id"]: row for row in csv.DictReader(arena(club, "grades", FILE).splitlines())}
    assert [grades[id_]["rank"] for id_ in ("4102", "4103")] == ["3", ""]
    assert grades["4101"]["name"] == "Søren Ny" and grades["4104"]["rank"]
