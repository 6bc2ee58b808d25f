"""What a bot writes reaches nobody else."""

import pytest

from arena import ArenaError
from tests.club import match_between

COUNTER = """
    import pathlib
    note = pathlib.Path(__file__).with_name("count.txt")
    COUNT = int(note.read_text()) + 1 if note.exists() else 0
    note.write_text(str(COUNT))
"""


@pytest.mark.slow
@pytest.mark.parametrize("isolation", ["process", "none"])
def test_a_file_beside_a_bot_lasts_for_one_batch(club, isolation):
    club.bot("Counter", "assert COUNT == 0", top=COUNTER)
    edit = "f = open('a.txt', 'r+'); SEEN = f.read(); f.write('b'); f.close()"
    club.bot("Editor", "assert SEEN == 'a'", top=edit)
    club.write("bots/a.txt", "a")
    keys = {"bots": ["folder", "Timid", "Grandma"], "isolation": isolation, "fresh": True}
    one, four = (club.run(workers=workers, **keys) for workers in (1, 4))
    assert one == four and not one.faults and not one.not_loaded
    assert sorted(p.name for p in (club.root / "bots").iterdir()) == [
        "a.txt",
        "counter.py",
        "editor.py",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("size", [1_200_000, 9_000_000])
@pytest.mark.parametrize("mode", ["process", "none", "no fork"])
def test_a_shared_table_cannot_be_emptied_for_others(club, remove_fork, mode, size):
    if mode == "no fork":
        remove_fork()
    club.write("bots/table.bin", bytes(size))
    club.bot("Reader", f"assert os.path.getsize('table.bin') == {size}", top="import os")
    club.bot("Careless", top="open('table.bin', 'wb').close()")
    results = club.run(
        bots=["folder", "Timid"],
        isolation="none" if mode == "none" else "process",
        games=2,
        workers=1,
    )
    assert match_between(results, "Reader", "Timid")[2] == (0, 0) and not results.faults
    assert all("large files in bots/ are shared" in each["error"] for each in results.not_loaded)


def test_a_large_file_is_never_copied_for_an_entrant(club):
    club.write("bots/table.bin", bytes(9_000_000))
    for number in range(4):
        club.bot(f"Bot{number}", top="import os; print(os.stat('table.bin').st_ino)")
    club.run(games=2)
    logs = [log.read_text().splitlines() for log in club.root.glob("results/logs/*/*.log")]
    inodes = set()
    for log in logs:
        inodes.update(line for line in log if line.isdigit())
    assert len(logs) == 4 and len(inodes) == 1


def test_nothing_is_kept_once_a_shared_file_is_forced_open(club):
    club.write("bots/table.bin", bytes(9_000_000))
    club.bot("Forces", "import os; os.chmod('table.bin', 0o644); open('table.bin', 'w').close()")
    with pytest.raises(ArenaError, match=r"table\.bin writable and changed it"):
        club.run(bots=["Forces", "Timid"])
    assert club.cli("export", 1).stdout == ""


def test_a_bot_sees_nothing_of_the_one_before_it(club):
    for name in ("a", "b"):
        looks = f"assert os.listdir('..') == ['{name}'] and os.listdir('data') == ['{name}.txt']"
        club.bot(name.upper(), looks, top="import os", file=f"{name}/__init__.py")
        club.write(f"bots/{name}/data/{name}.txt", name)
    assert not club.run(bots=["folder", "Timid"], workers=1).faults
