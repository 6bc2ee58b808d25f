"""A project with version 2 of the list of hand-ins, which has a hand-in of nearly every kind."""

import shutil
from pathlib import Path

from arena.config.course.hand_ins.file import as_text, read_imports
from tests.club import REPOSITORY, needs


def test_it_opens_whole_and_knows_its_uploads_and_its_code_again(club):
    needs("bwrap")
    shutil.copytree(REPOSITORY / "tests/fixtures/project-0.3", club.root, dirs_exist_ok=True)
    before = Path("bots/.imported.json").read_text()
    assert as_text(read_imports(Path("bots"))) == before
    done = club.cli("grades")
    assert done.stdout == Path("expected/grades.csv").read_text()
    assert "Other code" not in done.stderr
    for download in Path("downloads").iterdir():
        club.cli("import", download)
    assert Path("bots/.imported.json").read_text() == before
