import ast
import re
import shutil
import subprocess
import sys

import pytest

from arena.game.compiled import DEPENDS_ON
from tests.club import REPOSITORY

HASHING = """
from arena.game.compiled import compiled
from arena.game.dice import siphash, words_of

@compiled
def hash_of(key):
    return siphash(key[0], key[1], key[0])

print(hash_of(words_of(bytes(16))))
"""


@pytest.mark.slow
def test_a_change_in_an_imported_file_is_compiled_in(tmp_path):
    def hashed():
        command = [sys.executable, "-c", "import arena.game.hashing"]
        return subprocess.check_output(command, cwd=tmp_path)

    shutil.copytree(REPOSITORY / "arena", tmp_path / "arena")
    (tmp_path / "arena/game/hashing.py").write_text(HASHING)
    before, dice = hashed(), tmp_path / "arena/game/dice.py"
    assert list(tmp_path.rglob("hashing.hash_of*.nbi"))
    dice.write_text(dice.read_text().replace("0x736F6D6570736575", "0x736F6D6570736576"))
    assert hashed() != before


COMPILES = re.compile(r"game\.compiled import .*(compiled|inlined)")


def test_compiled_code_imports_only_what_it_is_keyed_on():
    files = [f for f in REPOSITORY.glob("arena/**/*.py") if COMPILES.search(f.read_text())]
    assert {file.parent.name for file in files} == set(DEPENDS_ON)
    for file in files:
        imports = (
            n for n in ast.walk(ast.parse(file.read_text())) if isinstance(n, ast.ImportFrom)
        )
        used = {node.module.split(".")[1] for node in imports if node.module.startswith("arena.")}
        assert used <= set(DEPENDS_ON[file.parent.name]), file
