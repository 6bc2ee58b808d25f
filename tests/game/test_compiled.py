import ast
import shutil
import subprocess
import sys

import pytest

from arena.game.compiled import DEPENDS_ON
from tests.club import REPOSITORY

FIRST_THROWS = """
from arena import Rules
from arena.game.referee import Referee
print(Referee(Rules(), 2, bytes(16), range(9)).games["throw"])
"""


@pytest.mark.slow
def test_a_change_in_an_imported_file_is_compiled_in(tmp_path):
    def first_throws():
        return subprocess.check_output([sys.executable, "-c", FIRST_THROWS], cwd=tmp_path)

    shutil.copytree(REPOSITORY / "arena", tmp_path / "arena")
    before, dice = first_throws(), tmp_path / "arena/game/dice.py"
    assert list(tmp_path.rglob("play.follow*.nbi"))
    dice.write_text(dice.read_text().replace("0x736F6D6570736575", "0x736F6D6570736576"))
    assert first_throws() != before


def test_compiled_code_imports_only_what_it_is_keyed_on():
    files = [f for f in REPOSITORY.glob("arena/**/*.py") if "game.compiled import" in f.read_text()]
    assert {file.parent.name for file in files} == set(DEPENDS_ON)
    for file in files:
        imports = (
            n for n in ast.walk(ast.parse(file.read_text())) if isinstance(n, ast.ImportFrom)
        )
        used = {node.module.split(".")[1] for node in imports if node.module.startswith("arena.")}
        assert used <= set(DEPENDS_ON[file.parent.name]), file
