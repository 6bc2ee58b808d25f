"""How the time of `arena import` grows with the people, and with a submission's files."""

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
    pairs = [(_people(bench, 200), _people(bench, 2000)) for _ in range(bench.rounds)]
    yield "`arena import` of 2,000 people (s)", spread([many for _, many in pairs], ".1f")
    yield "2,000 people ÷ 200", spread([many / few for few, many in pairs], ".1f")
    ratios = [_notebook(bench, 30) / _notebook(bench, 1) for _ in range(bench.rounds)]
    yield "a 10 MB notebook with 30 data files ÷ with 1", spread(ratios, ".2f")


def _people(bench: Bench, people: int) -> float:
    files = {
        f"number{at}student_{at}_{10_000 + 2 * at + second}_{name}": text
        for at in range(people)
        for second, (name, text) in enumerate([("bot.py", _BOT.format(at)), ("utils.py", "N = 1")])
    }
    return _import(bench, people, files)


def _notebook(bench: Bench, data_files: int) -> float:
    cell = {"cell_type": "code", "source": _BOT.format(400), "outputs": ["x" * 10_000_000]}
    own = {"bot.ipynb": json.dumps({"cells": [cell]})}
    own |= {f"data{at}-1.txt": "1" for at in range(data_files)}
    files = {f"number0student_0_{at}_{name}": own[name] for at, name in enumerate(own, start=1)}
    return _import(bench, 1, files)


def _import(bench: Bench, people: int, files: dict[str, str]) -> float:
    home = bench.folder / "intake"
    shutil.rmtree(home, ignore_errors=True)
    (home / "bots").mkdir(parents=True)
    rows = "".join(f'"Number{at}, Student",{at}\n' for at in range(people))
    (home / "people.csv").write_text(f"Student,ID\n{rows}")
    (home / "course.yaml").write_text("roster: people.csv")
    with zipfile.ZipFile(home / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    words = "import", "intake/download.zip", "--tournament", "intake/course.yaml"
    measured = bench.run(ARENA, *words, "--output", "json")
    if [each["status"] for each in measured.results] != ["new"] * people:
        raise RuntimeError("Not everyone was imported.")
    return measured.seconds
