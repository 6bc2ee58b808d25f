"""Measure how the time of `arena import` grows with the people, and with a submission's files."""

import json
import shutil
import zipfile

from benchmarks.measure import ARENA, Bench, Rows, spread

_BOT = """from arena import Bot, Move
class MyBot(Bot):
    def decide(self, view):
        return Move(view.keeps[0], view.total(view.keeps[0]) >= {})
"""


def intake(bench: Bench) -> Rows:
    pairs = [(_time_class(bench, 200), _time_class(bench, 2000)) for _ in range(bench.rounds)]
    yield "`arena import` of 2,000 people (s)", spread([many for _, many in pairs], ".1f")
    yield "2,000 people ÷ 200", spread([many / few for few, many in pairs], ".1f")
    ratios = [_time_notebook(bench, 30) / _time_notebook(bench, 1) for _ in range(bench.rounds)]
    yield "a 10 MB notebook with 30 data files ÷ with 1", spread(ratios, ".2f")


def _time_class(bench: Bench, people: int) -> float:
    """Time the import of a class in which everyone hands in a bot and a helper module."""
    files = {}
    for person in range(people):
        file_id = 10_000 + 2 * person
        files[_canvas_name(person, file_id, "bot.py")] = _BOT.format(person)
        files[_canvas_name(person, file_id + 1, "utils.py")] = "N = 1"
    return _time_import(bench, people, files)


def _time_notebook(bench: Bench, data_files: int) -> float:
    """Time the import of one person's 10 MB notebook, with so many data files beside it."""
    cell = {"cell_type": "code", "source": _BOT.format(400), "outputs": ["x" * 10_000_000]}
    files = {_canvas_name(0, 1, "bot.ipynb"): json.dumps({"cells": [cell]})}
    for number in range(data_files):
        files[_canvas_name(0, 2 + number, f"data{number}-1.txt")] = "1"
    return _time_import(bench, 1, files)


def _canvas_name(person: int, file_id: int, name: str) -> str:
    """Return the name that a person's file has in a download from Canvas."""
    return f"number{person}student_{person}_{file_id}_{name}"


def _time_import(bench: Bench, people: int, files: dict[str, str]) -> float:
    """Return the seconds that it takes to import a download of these files into a new course."""
    home = bench.folder / "intake"
    shutil.rmtree(home, ignore_errors=True)
    (home / "bots").mkdir(parents=True)
    rows = "".join(f'"Number{person}, Student",{person}\n' for person in range(people))
    (home / "people.csv").write_text(f"Student,ID\n{rows}")
    (home / "course.yaml").write_text("roster: people.csv")
    with zipfile.ZipFile(home / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    words = "import", "intake/download.zip", "--tournament", "intake/course.yaml"
    measured = bench.run(ARENA, *words, "--output", "json")
    if [receipt["status"] for receipt in measured.results] != ["new"] * people:
        raise RuntimeError("Not everyone was imported.")
    return measured.seconds
