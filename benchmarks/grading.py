"""Grading a class, under the settings that `arena init --course` writes."""

import shutil

from benchmarks.measure import ARENA, ROOT, Bench, Rows

_PEOPLE = 100


def grading(bench: Bench) -> Rows:
    """Threshold bots from 250 points up, and the examples, which are better."""
    home, plain = bench.folder / "course", (bench.folder / "bots/plain.py").read_text()
    codes = [(ROOT / f"bots/{name}.py").read_text() for name in ("dice_counter", "moody")]
    codes += [plain.replace("= 350", f"= {250 + 10 * at}") for at in range(_PEOPLE - len(codes))]
    for isolation in ("sandbox", "wasm"):
        bench.run(ARENA, "init", "--course", str(home))
        file = home / "course.yaml"
        lines = [line for line in file.read_text().splitlines() if not line.startswith("isolation")]
        file.write_text(
            "\n".join([*lines, f"isolation: {isolation}", "format: swiss", "rounds: 1"])
        )
        (home / "people.csv").write_text(
            "id,name\n" + "".join(f"s{n},P{n}\n" for n in range(_PEOPLE))
        )
        for at, code in enumerate(codes):
            (home / f"bots/s{at}.py").write_text(code)
        bench.run(ARENA, "run", str(file), "--games", "2")
        done = bench.run(ARENA, "grades", str(file), "--output", "json")
        errors = [
            max(r["grade"] - r["grade_low"], r["grade_high"] - r["grade"]) for r in done.results
        ]
        yield f"grading {_PEOPLE} plain bots under `{isolation}`", f"{done.seconds:.0f} s"
        yield "their grades' intervals, in points", f"±{min(errors):.2f} to ±{max(errors):.2f}"
        shutil.rmtree(home)
