"""What the scale of `arena init --course` gives, as a student sees it."""

import re
from pathlib import Path

import pytest
import yaml

from tests.club import REPOSITORY


@pytest.mark.slow
def test_the_starter_gets_little_and_each_improvement_gets_more(club, monkeypatch):
    club.cli("init", "--course")
    monkeypatch.chdir("handout")
    starter = Path("bots/my_bot.py").read_text()

    def estimate(code):
        Path("bots/my_bot.py").write_text(code)
        words = "check", "bots/my_bot.py", "--tournament", "course.yaml", "--isolation", "process"
        said = club.cli(*words, "--games", 2).stdout
        return float(re.search(r"Estimated grade\D*([\d.]+)", said)[1])

    assert 10 < estimate(starter) < 18
    assert 25 < estimate(starter.replace(">= 400", ">= 300")) < 35
    assert estimate((REPOSITORY / "bots/dice_counter.py").read_text()) > 90


def test_the_assignment_states_the_scale_of_both_files(club):
    club.cli("init", "--course")
    scale = yaml.safe_load(Path("course.yaml").read_text())["grading"]
    assert yaml.safe_load(Path("handout/course.yaml").read_text())["grading"] == scale
    stated = re.findall(r"(?i)as often as `(\w+)`\D*(\d+)", Path("handout/README.md").read_text())
    assert {bot: int(points) for bot, points in stated} == scale
    assert max(scale, key=scale.get) == "MaxScore"
