"""The paths that the GitHub workflows name. One that is gone makes pytest run no test at all."""

import re

import pytest
import yaml

from tests.club import REPOSITORY

CLUBS_WORKFLOW = REPOSITORY / "examples/club/weekly.yml"
WORKFLOWS = [*sorted(REPOSITORY.glob(".github/workflows/*.y*ml")), CLUBS_WORKFLOW]
MADE_BY_THE_RUN = ("results/",)


def paths_in(workflow):
    """The words of its commands that are plain relative paths with a folder."""
    jobs = yaml.safe_load(workflow.read_text())["jobs"].values()
    commands = " ".join(step.get("run", "") for job in jobs for step in job["steps"])
    words = (word.strip("\"'").partition("::")[0] for word in commands.split())
    paths = [word for word in words if re.fullmatch(r"[\w.-]+/[\w./-]*", word)]
    return [path for path in paths if not path.startswith(MADE_BY_THE_RUN)]


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_the_paths_in_a_workflow_exist(workflow):
    paths = paths_in(workflow)
    assert paths
    assert [path for path in paths if not (REPOSITORY / path).exists()] == []
