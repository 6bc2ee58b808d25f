"""Submissions in the forms that students hand in, and downloads as Canvas and Moodle make them."""

import csv
import io
import json
import tarfile
import zipfile


def bot(points="400", top="", name="MyBot"):
    return (
        f"from arena import Bot, Move\n{top}\n\nclass {name}(Bot):\n"
        "    def decide(self, view):\n"
        "        keep = view.keeps[0]\n"
        f"        return Move(keep, view.total(keep) >= {points} and view.can_bank(keep))\n"
    )


def zipped(files):
    """`files` maps names, or `ZipInfo`s, to text or bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()


def tarred(files, packing="gz"):
    """`files` maps names, or `TarInfo`s, to text."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{packing}") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name) if isinstance(name, str) else name
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Mine"}, *code]})


def forms(points):
    """By the name of a form, the files of a bot that banks at these points."""
    weights = "def weight(): return int(open({!r}).read())"
    return {
        "lone file": {"my bot.py": bot(points)},
        "dots in its name": {"Bot.v2.PY": bot(points)},
        "helper": {"bot.py": bot("utils.N", "import utils"), "utils.py": f"N = {points}"},
        "helper named like a library": {
            "bot.py": bot("colorsys.N", "import colorsys"),
            "colorsys.py": f"N = {points}",
        },
        "weights": {"bot.py": bot("weight()", weights.format("w.txt")), "w.txt": str(points)},
        "nested zip": {
            "hand-in.zip": zipped(
                {
                    "hw 3/final/bot.py": bot("weight()", weights.format("data/w.txt")),
                    "hw 3/final/data/w.txt": str(points),
                    "hw 3/final/test_bot.py": "import pytest\n" + bot(name="Fake"),
                    "hw 3/venv/pyvenv.cfg": "",
                    "hw 3/venv/lib/other.py": bot(name="Other"),
                    "__MACOSX/hw 3/final/._bot.py": b"\0\5",
                    "hw 3/.DS_Store": b"\0",
                }
            )
        },
        "run from above": {
            "a.zip": zipped(
                {
                    "src/bot.py": bot(
                        "weight() + N", "from src.more import N\n" + weights.format("data/w.txt")
                    ),
                    "src/more.py": "N = 0",
                    "data/w.txt": str(points),
                }
            )
        },
        "package": {
            "p.zip": zipped(
                {
                    "mine/__init__.py": "",
                    "mine/base.py": bot("self.N", "import abc", "Base")
                    + "    @abc.abstractmethod\n    def title(self): ...\n",
                    "mine/bot.py": "from .base import Base\n"
                    f"class Mine(Base):\n    N = {points}\n    title = None\n",
                }
            )
        },
        "notebook": {
            "Untitled.ipynb": notebook(
                "!pip install arena-10000\n%matplotlib inline\nLIMITS = {'bank': 0}",
                "%%writefile extra.py\nNOTHING = 0",
                "# arena: skip\nthis cell is no Python",
                "import no_such_plots as plt\nimport math\nfiles = !ls",
                "from google.colab import drive\ndrive.mount('/content/drive')",
                bot(9000) + "import arena\nprint(arena.duel(MyBot, 'No such bot'))",
                "import arena\nplt.plot([arena.duel(MyBot(), 'Optimal').win_rate])",
                "%%time\n" + bot("LIMITS['bank'] + math.floor(extra.NOTHING)", "import extra"),
                f"LIMITS['bank'] = {points}\ndisplay(LIMITS)",
                "import arena, no_such_plots\nwon = arena.duel(MyBot(), 'Optimal')\nprint(won)",
                "for n in (1, 2):\n    print(LIMITS, arena.evaluate(MyBot))",
            )
        },
        "notebook and its export": {
            "b.ipynb": notebook(bot(points)),
            "b.py": f"# In[1]:\n{bot(points)}",
        },
        "tar": {
            "work.tar.gz": tarred({"w/bot.py": bot("n.N", "import n"), "w/n.py": f"N = {points}"})
        },
    }


def canvas(uploads, again=False):
    """`uploads` maps (sortable name, user id) to files; `again` makes it a second upload."""
    files = {}
    for (name, user), own in uploads.items():
        for file, contents in own.items():
            stem, _, suffix = file.partition(".")
            number = 7000 + len(files) + 1000 * again
            files[f"{name}{'_LATE' * again}_{user}_{number}_{stem}{'-1' * again}.{suffix}"] = (
                contents
            )
    return zipped(files)


def moodle(uploads, joint="_/", first=900):
    """`uploads` maps full names to files. `joint` is what follows `file`."""
    return zipped(
        {
            f"{name}_{first + at}_assignsubmission_file{joint}{file}": contents
            for at, (name, own) in enumerate(uploads.items())
            for file, contents in own.items()
        }
    )


def imported(club, download, *flags):
    """The receipts, by id or else by name."""
    source = club.write("download.zip", download) if isinstance(download, bytes) else download
    words = ("import", source, "--tournament", "tournaments/cup.yaml", "--output", "json", *flags)
    return {each["id"] or each["name"]: each for each in json.loads(club.cli(*words).stdout)}


def rows_of(club, *words, status=0):
    return list(csv.DictReader(io.StringIO(club.cli(*words, status=status).stdout)))


def roster(club, *people, **keys):
    """Each person is `id,name` or `id,name,alias`. Returns the tournament file."""
    club.write("tournaments/people.csv", "\n".join(["id,name,alias", *people]))
    return club.tournament(roster="people.csv", **keys)
