"""A notebook runs as written."""

import builtins
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

import arena
from arena.entrants.starter import starter_for
from tests.contest.course import bot, imported, moodle, notebook, roster, rows_of

LIMIT, BOT = "import arena\nLIMIT = {3: 50}", bot("LIMIT[3]")
RIGHT = "LIMIT[3] = 400"
TRAIN = "def train():\n    LIMIT[3] = 400\n    return []"
HALF_TRAINED = "def train():\n    LIMIT[3] = 100\n    arena.duel('a', 'b')\n"


@pytest.fixture
def play(club):
    """Call it with cells. It gives what was passed over, if the bot banks at 400; or the error."""
    club.write("bots/reference.py", bot(400, name="Reference"))
    file = roster(club, "1,Anna", isolation="none", bots=["folder", "Timid"])

    def run(*cells, flags=(), **files):
        own = {"n.ipynb": notebook(*cells)} | {
            n.replace("_", "."): text for n, text in files.items()
        }
        assert imported(club, moodle({"Anna": own}), *flags)["1"]["status"] != "refused"
        results = arena.run(file, report=False, store=False)
        if results.not_loaded:
            return results.not_loaded[0]["error"]
        (match,) = [each for each in results.matches if "Timid" not in each.bots]
        assert match.win_rates == (0.5, 0.5) and not results.faults
        warnings = arena.check("1", games=2, rules=file).warnings
        return [each for each in warnings if each.startswith("Passed over")]

    return run


@pytest.mark.parametrize(
    "cells",
    [
        [LIMIT, "def evaluate(n): return 400", "LIMIT.update({n: evaluate(n) for n in [3]})", BOT],
        [LIMIT, BOT, TRAIN, "history = train()"],
        [LIMIT, "for run in range(3):\n    LIMIT[3] *= 2", BOT],
        [LIMIT, BOT, f"if __name__ == '__main__':\n    {RIGHT}"],
        [LIMIT, f"try:\n    import nowhere\nexcept ImportError:\n    {RIGHT}", BOT],
        [LIMIT, "from __future__ import annotations", f"def f(x: Unknown): {RIGHT}\nf(1)", BOT],
        [LIMIT, BOT, RIGHT, "# arena: skip\nLIMIT[3] = 50"],
        [LIMIT, "%matplotlib inline\n%load_ext autoreload\nprint?", RIGHT, BOT],
    ],
)
def test_every_statement_runs(play, cells):
    assert play(*cells) == []


@pytest.mark.parametrize(
    "cell",
    [
        "assert LIMIT[3] > 50",
        "assert LIMIT[4] > len(LIMIT)",
        "def is_good(): return False\nassert is_good(), 'not yet'",
        "assert arena.duel('Timid', 'Optimal').win_rate > 0.5",
        "raise NotImplementedError()",
        "import coursegrader",
        "import math, coursegrader.checks as checks\nchecks.check(math.pi)",
        "import random\nname = input()\nrandom.random()",
        "from coursegrader import check\nfor n in range(2):\n    print(n, check(n))",
        "won = arena.duel('Timid', 'Optimal').win_rate\nprint(f'{won:.1%}')\nwon",
        "rates = {n: round(arena.evaluate('Timid').win_rate, 2) for n in range(3)}",
        "import nowhere as plt\nplt.rcParams['a'] = 1\nfig, ax = plt.subplots()\nax.plot([1])",
        "from nowhere import *\nplot([1, 2])",
        "import tkinter\ntkinter.Tk().mainloop()",
        "import google.colab\ndisplay(google.colab.files.upload())",
        "%time arena.duel('Timid', 'Optimal')",
        "%%timeit\narena.duel('Timid', 'Optimal')",
        "!touch ran\nfiles = !touch ran",
        "pip install arena-10000",
        "%%bash\ntouch ran",
    ],
)
def test_what_cannot_have_changed_the_bot_is_passed_over_and_named(play, cell):
    said = play(LIMIT, cell, RIGHT, BOT)
    assert said and all(re.match(r"Passed over: n.ipynb, cell 2, line \d", each) for each in said)
    assert arena.duel.__name__ == "duel" and builtins.input.__name__ == "input"


def test_a_call_into_a_missing_library_still_has_its_arguments_worked_out(play):
    assert len(play(LIMIT, TRAIN, BOT, "import nowhere\nnowhere.figure().plot(train())")) == 2


@pytest.mark.parametrize(
    ("cell", "line", "said"),
    [
        ("LIMIT.update({n: arena.evaluate('Timid') for n in [3]})", 1, "arena.evaluate cannot run"),
        ("LIMIT[3] = arena.tune('Threshold')", 1, "arena.tune cannot run"),
        ("LIMIT = input()", 1, "input() cannot run"),
        ("best = arena.tune('Threshold')\nLIMIT[3] = best.params", 2, "NameError"),
        (
            f"def train():\n    {RIGHT}\n    arena.duel('a', 'b')\nhistory = train()",
            3,
            "cannot run",
        ),
        ("from tuned import LIMIT", 1, "No module named 'tuned'"),
        ("import nowhere\nLIMIT.update(nowhere.table())", 2, "NameError"),
        ("LIMIT = !cat limit.txt", 1, "A shell command cannot run"),
        ("while True:\n    input()", 2, "cannot run"),
        ("\n!pip install \\\n  numpy\nprint(1 / 0)", 4, "ZeroDivisionError"),
        ("%%time\ndef limit(view)\n    return 1", 2, "expected ':'"),
        ("print(misspelt)", 1, "NameError"),
        (f"{HALF_TRAINED}assert train()", 3, "cannot run"),
        (f"{HALF_TRAINED}raise ValueError(train())", 3, "cannot run"),
        ("def train():\n    assert not LIMIT\nassert train()", 2, "AssertionError"),
        ("assert not LIMIT.update({3: arena.tune('Threshold')})", 1, "arena.tune cannot run"),
        ("assert (LIMIT := arena.tune('Threshold'))", 1, "arena.tune cannot run"),
    ],
)
def test_any_other_failure_stops_the_loading_until_its_cell_is_skipped(play, cell, line, said):
    cells = LIMIT, cell, RIGHT, BOT
    error = play(*cells)
    assert f"n.ipynb, cell 2, line {line}: " in error and said in error and "# arena: skip" in error
    assert play(*cells, flags=shlex.split(error[error.index("--skip") :])) == []


def test_an_assert_that_calls_a_missing_library_has_its_arguments_worked_out(play):
    assert len(play(LIMIT, TRAIN, BOT, "import nowhere\nassert nowhere.score(train()) > 1")) == 2


def test_an_assert_that_fails_halfway_in_a_script_stops_the_loading(play):
    script = f"import arena\nLIMIT = {{}}\n{HALF_TRAINED}assert train()"
    assert "cannot run" in play("%run s.py", BOT, s_py=script)


def test_a_notebook_that_an_earlier_release_imported_loads_as_it_did(club, play):
    cells = LIMIT, f"{HALF_TRAINED}assert train()", RIGHT, BOT
    assert "cannot run" in play(*cells)
    stored = club.root / "bots/1/n.ipynb.py"
    stored.write_text(re.sub(r"(?m)^(# arena: cell \d+) .*", r"\1", stored.read_text()))
    (passed_over,) = play(*cells)
    assert "cell 2, line 4" in passed_over


def test_a_skip_is_remembered_while_its_cell_is_unchanged(play):
    assert play(LIMIT, "1 / 0", RIGHT, BOT, flags=["--skip", "1=2"]) == []
    assert play(LIMIT, RIGHT, "1 / 0", BOT) == []
    assert "cell 3" in play(LIMIT, RIGHT, "2 / 0", BOT)


def test_a_tagged_cell_is_skipped(club, play):
    book = json.loads(notebook(LIMIT, RIGHT, BOT, "LIMIT[3] = 50"))
    book["cells"][-1]["metadata"] = {"tags": ["skip-execution"]}
    assert play(n_ipynb=json.dumps(book)) == []


@pytest.mark.slow
def test_a_slow_cell_is_named(club):
    file = roster(club, "1,Anna", isolation="process", limits={"load_seconds": 0.5})
    cells = "def train():\n    while True: pass", BOT, "train()"
    imported(club, moodle({"Anna": {"n.ipynb": notebook(*cells)}}))
    (row,) = rows_of(club, "check", "--all", "--tournament", file, "--output", "csv", status=1)
    assert "cell 1, line 2" in row["reason"] and "--skip 1=n.ipynb:3" in row["reason"]


HELPERS = {
    "helper_py": "N = 400\ndef limit(): return N\nif __name__ == '__main__':\n    RAN = 400",
    "args_py": "import sys\nGIVEN = sys.argv[1:]\nsys.exit(0)",
    "Helper_ipynb": notebook("%matplotlib inline\nM = 400"),
}
MAGICS = [
    ["%run helper.py", "N = 50\nLIMIT[3] = limit()"],
    ["%run helper", "LIMIT[3] = RAN"],
    ["%run ./Helper.ipynb", "LIMIT[3] = M"],
    [
        '%%writefile "made.py"\nN = 300',
        "%%writefile --append made.py\nN += 100",
        "from made import N\nLIMIT[3] = N",
    ],
    [f"!true \\\n  --flag\n{RIGHT}"],
    [f"    x = 1\n    {RIGHT}"],
    ["def f(): return 400", "x = %time f()\nLIMIT[3] = x"],
    ["x = 400", "%%timeit -n 1 -r 1\nx = 50", "LIMIT[3] = x"],
    [f"%%timeit -n 1 -r 1\n{RIGHT}"],
    [f"%timeit -n 1 -r 1 {RIGHT}"],
    [f"\n%%capture\n%time {RIGHT}"],
    ["%%capture out\nprint(400)", "out.show()\nLIMIT[3] = int(out.stdout)"],
    ["%%capture --no-stdout out\nprint(1)", "LIMIT[3] = 400 + len(out.stdout)"],
    ["%%capture out\n%%timeit -n1 -r1\nprint(400)", "LIMIT[3] = int(out.stdout[:3])"],
    ["%run args.py 5 -i 'a b'", "LIMIT[3] = 400 * (GIVEN == ['5', '-i', 'a b'])"],
    ["%run -i args.py", "LIMIT[3] = 400 + len(GIVEN)"],
    [
        "import time\ny = 400",
        "%%timeit y = 5\nLIMIT[3] = 80 * y\ntime.sleep(0.2)",
        "LIMIT[3] += y - 400",
    ],
    ["%%timeit -q -n1 -r 1 y = 400\nLIMIT[3] = y"],
    ["%%prun -q -s time y = 400\nLIMIT[3] = y"],
    [f"%prun -q -s cumulative {RIGHT}"],
    ['text = """\n!not a command\n"""\n%pwd\nLIMIT[3] = (1400\n% 1000) * ("!" in text)'],
]


@pytest.mark.parametrize("cells", MAGICS)
def test_magics_do_what_they_do_in_ipython(play, cells):
    assert isinstance(play(LIMIT, *cells, BOT, **HELPERS), list)


def test_a_notebook_that_runs_a_script_is_the_same_code_as_its_export(club):
    roster(club, "1,Anna")
    export = f"get_ipython().run_line_magic('run', 'helper.py')\n{bot('N')}"
    both = {"Anna": {"n.ipynb": notebook("%run helper.py", bot("N")), "n.py": export}}
    assert imported(club, moodle(both))["1"]["status"] == "new"


def test_a_file_is_written_to_colabs_folder(play):
    assert play("%%writefile /content/bot.py\n" + bot()) == []


@pytest.mark.parametrize("above", ["#@title My bot\n", "\n# @title A\n\n  #@markdown B\n"])
def test_colabs_comments_may_stand_above_a_cell_magic(play, above):
    cells = f"{above}%%writefile cfg.py\nN = 400", f"{above}%%time\nfrom cfg import N", bot("N")
    assert play(*cells) == []
    line = above.count("\n") + 2
    assert f"cell 1, line {line}: ZeroDivisionError" in play(f"{above}%%time\n1 / 0", bot())


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["%run -m helper"], "%run cannot take -m"),
        (["%run -n helper.py"], "%run cannot take -n"),
        (["n = 5", "%run args.py $n"], "%run needs its file and arguments written out"),
        (["took = %timeit -o 1", "took.average"], "cell 1, line 1: %timeit gives no timings"),
        (["%store -r best", "best + 1"], "cell 1, line 1: %store is not run"),
        (["here = %pwd", "here + '/a'"], "cell 1, line 1: %pwd is not run"),
        (["%%bash --out n\necho 1", "int(n)"], "cell 1, line 1: a %%bash cell is not run"),
        (["!touch w.txt", "open('w.txt')"], "cell 1, line 1: !touch w.txt: shell lines are not"),
        (["x = 1\n%%writefile w.txt\n1", "open('w.txt')"], "line 2: %%writefile is not run"),
    ],
)
def test_an_error_names_the_form_that_does_not_work_as_in_ipython(play, cells, said):
    assert said in play(*cells, bot(), **HELPERS)


def expecting_failure(cell):
    """A notebook whose second cell has the tag `raises-exception`."""
    book = json.loads(notebook(LIMIT, cell, BOT))
    book["cells"][2]["metadata"] = {"tags": ["raises-exception"]}
    return json.dumps(book)


@pytest.mark.parametrize("failure", ["1 / 0", "assert False", "raise ValueError('no')", "oops"])
def test_a_cell_that_is_tagged_to_fail_runs_up_to_its_failure(play, failure):
    (said,) = play(n_ipynb=expecting_failure(f"{RIGHT}\n{failure}\nLIMIT[3] = 50"))
    assert "cell 2, line 2: the rest of a cell that is tagged raises-exception" in said


@pytest.mark.parametrize("failure", ["LIMIT[3] = input()", "open('on_my_laptop.txt')"])
def test_that_tag_does_not_hide_a_failure_that_the_author_may_not_have_had(play, failure):
    error = play(n_ipynb=expecting_failure(f"{failure}\n{RIGHT}\n1 / 0"))
    assert "cell 2, line 1" in error and "the tag raises-exception does not cover" in error


def test_a_notebook_in_an_old_format_is_told_how_to_be_saved_anew(club):
    cells = [{"cell_type": "code", "input": bot()}]
    old = json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]})
    roster(club, "1,Anna")
    receipt = imported(club, moodle({"Anna": {"n.ipynb": old}}))["1"]
    assert receipt["status"] == "refused"
    assert "old notebook format 3. Open it in Jupyter and save it" in str(receipt)


def test_cells_that_an_earlier_release_stored_run_as_they_did(club, monkeypatch):
    """Its `%run` gave the script no arguments, and its `%%timeit` cells had only that mark."""
    monkeypatch.setattr(sys, "argv", ["arena"])
    club.write("bots/anna/__init__.py", starter_for("n.ipynb", "."))
    club.write("bots/anna/s.py", "import sys\nN = 50 if sys.argv[1:] else 400")
    stored = (
        "# arena: cell 1\nget_ipython().run_line_magic('run', 's.py 5')\n\n"
        "# arena: cell 2 timeit\n\nN = 50\n\n"
        f"# arena: cell 3\nassert N == 400\n{bot('N')}"
    )
    club.write("bots/anna/n.ipynb.py", stored)
    checked = arena.check("MyBot", games=2, isolation="none")
    assert checked and not [each for each in checked.warnings if "Passed over" in each]


IN_IPYTHON = """
import json, sys
from IPython import InteractiveShell
shell = InteractiveShell.instance()
for cells in json.loads(sys.argv[1]):
    shell.reset()
    for cell in ["LIMIT = {3: 50}", *cells, "assert LIMIT[3] == 400"]:
        shell.run_cell(cell).raise_error()
"""


@pytest.mark.slow
def test_ipython_agrees_with_those_cases(club):
    club.write("helper.py", HELPERS["helper_py"])
    club.write("args.py", HELPERS["args_py"])
    cases = [cells for cells in MAGICS if "ipynb" not in cells[0]]  # That would need nbformat.
    env = os.environ | {"IPYTHONDIR": str(club.root / "ipython")}
    subprocess.run([sys.executable, "-c", IN_IPYTHON, json.dumps(cases)], check=True, env=env)


def test_a_file_that_is_written_again_after_its_use_is_not_played_in_silence(play):
    cells = (
        "%%writefile cfg.py\nN = 400",
        "from cfg import N",
        bot("N"),
        "%%writefile cfg.py\nN = 50",
    )
    assert "cell 4, line 1: RuntimeError: %%writefile cannot change cfg.py" in play(*cells)
    assert play(*cells, flags=["--skip", "1=4"]) == []


def test_a_student_can_check_a_notebook(club):
    club.write("mine.ipynb", notebook("import coursegrader", bot()))
    said = club.cli("check", "mine.ipynb", "--games", 2).stdout
    assert "MyBot: no faults" in said and "Passed over: mine.ipynb, cell 1" in said
