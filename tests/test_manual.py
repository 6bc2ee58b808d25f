"""The manual's examples, run as written."""

import doctest
import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import asdict

import pytest

import arena
from arena.cli import cli
from arena.config.keys import KEYS
from arena.game.rules import OPTIONS, PRESETS
from tests.club import REPOSITORY
from tests.contest.course import bot, canvas

PAGES = {p.name: p.read_text() for p in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


@pytest.mark.slow
def test_the_tutorial(club):
    follow(club, "tutorial.md")


@pytest.mark.slow
def test_the_organisers_guide(club):
    own = {("student", 4101 + at): {"bot.py": bot(300 + 100 * at)} for at in range(5)}
    first = own | {("student", 4102): {"bot.py": bot("1 / 0")}}
    club.write("week-1.zip", canvas(dict(list(first.items())[:4])))
    club.write("week-2.zip", canvas(own, again=True))
    follow(club, "organisers.md")


@pytest.mark.slow
def test_the_clubs_guide(club):
    for name, points in (("anna", 300), ("bo", 500), ("cy", 1000)):
        club.write(f"bots/{name}.py", bot(points))
    follow(club, "club.md")


def follow(club, page):
    """A `console` block's commands are run, and the lines under each must be in its output."""
    steps = re.findall(
        r'^```(?:console|\w+ title="([^"]*)"( append)?)\n(.*?)^```', PAGES[page], re.S | re.M
    )
    for file, appends, text in steps:
        if file:
            club.write(file, (club.root / file).read_text() + text if appends else text)
            continue
        for command, *expected in map(str.splitlines, text.split("$ ")[1:]):
            program, *words = shlex.split(command)
            if program == "arena":
                # Each worker starts sandboxes of its own, and the results are the same with one.
                said = club.cli(*words, *["--workers=1"] * (words[0] == "run")).stdout
            else:
                program = sys.executable if program == "python" else program
                said = subprocess.check_output([program, *words], text=True)
            assert all(line in said for line in expected), (command, said)
    assert len(steps) > 3


@pytest.mark.parametrize("page", sorted(page for page in PAGES if blocks(page, "pycon")))
def test_the_python_examples(club, page):
    club.cli("init")
    examples = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page, page, 0
    )
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried and not failed


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(page for page in PAGES if blocks(page, "yaml")))
def test_the_tournament_examples(club, page):
    club.example("steady", "moody")
    for text in blocks(page, "yaml"):
        # Nothing is solved, as it would be for `Optimal` or for the analysis.
        file = club.write("cup.yaml", text)
        has_optimal = "bots:" not in text or re.search(r"\b(all|builtin|Optimal)\b", text)
        without = {"exclude": "Optimal"} if has_optimal else {}
        assert arena.run(file, games=2, isolation="none", analysis=False, **without).standings


@pytest.mark.slow
@pytest.mark.parametrize("name", ["weekly", "house-rules", "four-players", "take-over"])
def test_the_shipped_tournaments(club, name):
    file, places = REPOSITORY / f"tournaments/{name}.yaml", {"store": "a.db", "report": "a.html"}
    results = arena.run(file, games=2, tables=8, isolation="none", **places)
    assert len(results.standings) >= 7 and not results.faults


def test_the_readme_shows_what_new_writes(club):
    club.cli("new", "MyBot")
    assert [(club.root / "bots/my_bot.py").read_text()] == blocks("README.md", "python")


def test_the_table_of_presets_is_true():
    rows = re.findall(r"^\| `(\w+)` \|[^|]*\|(.*)\|$", PAGES["rules.md"], re.M)
    assert [option for option, _ in rows] == list(OPTIONS)
    for option, cells in rows:
        written = [cell.strip() for cell in cells.split("|")]
        actual = [str(asdict(rules)[option]).lower() for rules in PRESETS.values()]
        assert [cell or written[0] for cell in written] == actual


def test_every_key_and_command_is_in_the_manual():
    assert [key for key in KEYS if not re.search(f"`{key}[`:]", PAGES["tournament-file.md"])] == []
    assert [name for name in cli.commands if f"`{name}" not in PAGES["commands.md"]] == []


def test_every_public_name_is_on_the_page_of_the_api():
    assert [name for name in arena.__all__ if not re.search(f"`{name}[`(]", PAGES["api.md"])] == []


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_lead_somewhere(page):
    folder = REPOSITORY if (REPOSITORY / page).exists() else REPOSITORY / "docs"
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = folder / (file or page)
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_architecture_lists_the_packages_in_the_order_of_the_layers():
    contracts = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]["importlinter"]
    layers = [layer.split(" | ") for layer in contracts["contracts"][0]["layers"]]
    depths = {name: at for at, layer in enumerate(layers) for name in layer}
    table = (REPOSITORY / "docs/architecture.md").read_text().split("Its job |")[1].split("\n\n")[0]
    listed = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\|(.*?)\|", table)))
    assert listed == sorted(listed, key=depths.get)
    assert depths.keys() - set(listed) == {"__main__", "version"}
