"""Arena and a plugin, really installed, and used away from the checkout."""

import json
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.club import REPOSITORY, needs

pytestmark = pytest.mark.slow

SMALL = ("--games", "2", "--output", "json")


class Environment:
    """A new virtual environment that borrows the dependencies, but not Arena, from this one."""

    def __init__(self, folder):
        venv.create(folder)
        self.bin = folder / "bin"
        (self.packages,) = folder.glob("lib/*/site-packages")
        (self.packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    def install(self, what):
        flags = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed", "-q"]
        flags += ["--no-compile"]
        subprocess.run([self.bin / "python", "-m", "pip", "install", *flags, what], check=True)

    def arena(self, *words):
        done = subprocess.run([self.bin / "arena", *words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done


def copy_of_the_project(folder):
    folder.mkdir()
    shutil.copytree(
        REPOSITORY / "arena", folder / "arena", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def files_in(package):
    files = (file for file in package.rglob("*") if file.is_file())
    return {file.relative_to(package) for file in files if "__pycache__" not in file.parts}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_init_and_run_work_once_installed(club, tmp_path, origin):
    project, environment = copy_of_the_project(tmp_path / "project"), Environment(tmp_path / "env")
    if origin == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-wn", project], check=True)
        environment.install(next(project.glob("dist/arena_10000-*.whl")))
    else:
        git = [needs("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
            subprocess.run([*git, *words], cwd=project, check=True)
        environment.install(f"git+{project.as_uri()}")
    shutil.rmtree(project)
    assert (environment.packages / "arena/py.typed").exists()
    environment.arena("init")
    assert files_in(environment.packages / "arena") == files_in(REPOSITORY / "arena")
    if origin == "git":  # Playing would only compile the same files again.
        return
    with (club.root / "tournaments/weekly.yaml").open("a") as file:
        file.write("analysis: no\nexclude: [Optimal, MaxScore, Grandma]\n")  # Slow to compile.
    results = json.loads(environment.arena("run", "tournaments/weekly.yaml", *SMALL).stdout)
    assert "FirstBot" in {row["bot"] for row in results["standings"]} and not results["faults"]
    assert (club.root / "results/weekly.html").exists()


def test_a_plugin_adds_a_bot_a_preset_a_format_and_a_listener(club, tmp_path):
    needs("bwrap")
    environment = Environment(tmp_path / "env")
    (environment.packages / "arena.pth").write_text(str(REPOSITORY))
    environment.install(shutil.copytree(REPOSITORY / "examples/plugin", tmp_path / "plugin"))
    for name, code in {
        "crashes": "1 / 0",
        "misspelt": "import arena\n@arena.hookimpl\ndef arena_match_finshed(match): pass",
        "sulks": "import arena\n@arena.hookimpl\ndef arena_match_finished(match): 1 / 0",
    }.items():
        info = environment.packages / f"{name}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1")
        (info / "entry_points.txt").write_text(f"[arena]\n{name} = {name}")
        (environment.packages / f"{name}.py").write_text(code)
    bots = ["Regular", "Timid", "Random"]
    file = club.tournament(
        rules={"preset": "pub"}, bots=bots, format="neighbours", isolation="sandbox"
    )
    command = [environment.bin / "python", "-m", "arena", "run", file, *SMALL]
    done = subprocess.run(command, capture_output=True, text=True)
    results = json.loads(done.stdout)
    assert (results["rules"]["target"], len(results["matches"]), results["faults"]) == (3000, 2, [])
    assert done.stderr.count("takes match") == 2 and "buys the next round" in done.stderr
    assert [each["file"] for each in results["not_loaded"]] == ["plugin crashes", "plugin misspelt"]
    assert "sulks failed in arena_match_finished" in done.stderr
