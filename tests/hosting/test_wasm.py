"""Isolation wasm: what runs in it, what it stops, and that its limits are the same everywhere."""

import json
import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena.hosting.wasm import runtime
from arena.solver.cache import cache_dir
from tests.club import REPOSITORY, eventually
from tests.contest.course import bot, forms, notebook, zipped
from tests.hosting.test_faults import KINDS, LIMITS, invite_the_hostile

pytestmark = pytest.mark.slow

HERE = KINDS | {
    "LeavesChildren": "exception",
    "LeavesThreads": "exception",
}
del HERE["Segfaults"], HERE["Scribbles"]  # One needs ctypes, and the other finds no pipe.
RUNTIME = r"wasmtime .*?guest \w+"
WAVERS = """
    work = int.from_bytes(os.urandom(2)) + hash(str(view.dice)) % 999 + id(object()) % 999
    if view.round == 2 and view.dice[:2] == (1, 1) and os.urandom(1)[0] < 48:
        while True: pass
    if view.round == 1: print(time.monotonic_ns())
    began = time.time()
    while time.time() < began + 0.0001: work += 1
    return Move(view.keeps[0], (work + random.randrange(9)) % 2 == 0)
"""
"""This bot plays by all that differs between runs of an ordinary Python, and sometimes hangs."""


@pytest.fixture(autouse=True)
def _wasm(club):
    club.usual["isolation"] = "wasm"


def printed(club, results, name):
    return (club.root / f"results/logs/arena-run-{results.run}/{name}.log").read_text()


def test_honest_bots_play_the_same_games_as_in_a_process(club):
    club.example("moody", "steady", "dice_counter")
    club.write("bots/heir.py", "from arena.strategies import Chaser\nclass Heir(Chaser): pass")
    members = "seen = 0\ndef observe(self, event): self.seen += len(event.dice)"
    club.bot(
        "Watcher",
        "return Move(view.keeps[0], (self.seen + self.rng.randrange(3)) % 4 > 0)",
        members=members,
    )
    for keys in (
        {"games": 6},
        {"players": 3, "tables": 4, "games": 6, "rules": {"preset": "zilch", "target": 2000}},
    ):
        keys["bots"] = ["folder", "Optimal", "Random"]
        ours = club.run(**keys)
        usual = club.run(isolation="process", **keys)
        assert ours.to_json() == usual.to_json() and not ours.faults and not ours.not_loaded
        assert list(ours.moves()["keep"]) == list(usual.moves()["keep"])


def test_a_bot_that_searches_plays_the_same_games(club):
    shutil.copy(REPOSITORY / "examples/expectimax.py", "bots")
    keys = {"bots": ["folder", "Timid"], "games": 2}
    ours = club.run(**keys)
    assert not ours.faults and ours == club.run(isolation="process", **keys)


def test_every_form_of_submission_plays(club):
    every = list(forms(300).values())
    club.write("people.csv", "id,name\n" + "".join(f"s{at},P{at}\n" for at in range(len(every))))
    handed_in = {}
    for number, files in enumerate(every):
        handed_in |= {f"s{number}/{name}": text for name, text in files.items()}
    club.write("d.zip", zipped(handed_in))
    file = club.tournament(
        roster="../people.csv",
        same_dice=True,
        format="gauntlet",
        challengers="Timid",
        bots=["folder", "Timid"],
        games=4,
    )
    club.cli("import", "d.zip", "--tournament", file)
    ours = arena.run(file)
    usual = arena.run(file, isolation="process")
    assert len(ours.standings) == len(every) + 1 and not ours.faults and ours == usual


def test_what_a_bot_can_reach(club, monkeypatch):
    monkeypatch.setenv("SECRET", "hush")
    club.bot("Rival")
    club.write("bots/_helper.py", "X = 1")
    club.write("bots/æ.txt", "ø\r\n")
    club.write("bots/data/big.bin", bytes(range(256)) * 10_000)
    with closing(sqlite3.connect("bots/t.db")) as db:
        db.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (7)")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        denied = [
            *(
                f"open({str(club.root / name)!r}).read()"
                for name in ("bots/rival.py", "tournaments/cup.yaml")
            ),
            *(
                "open('rival.py')",
                "open('../../etc/passwd')",
                "__import__('rival')",
                "open('Æ.TXT')",
            ),
            *("open('note', 'w')", "open('/tmp/note', 'w')", "os.mkdir('x')", "os.remove('t.db')"),
            *("io.FileIO('/etc/passwd')", "io.FileIO('note', 'w')", "os.environ['SECRET']"),
            *(
                f"socket.socket().connect({listener.getsockname()})",
                "socket.gethostbyname('localhost')",
            ),
            *("subprocess.run(['true'])", "os.system('true')", "__import__('tempfile').mkstemp()"),
        ]
        allowed = [
            "__import__('_helper').X == 1",
            "open('æ.txt').read() == Path(__file__).with_name('æ.txt').read_text() == 'ø\\n'",
            "Path('data/big.bin').read_bytes() == bytes(range(256)) * 10_000",
            "[str(p) for p in Path().rglob('*.b*')] == ['data/big.bin']",
            "os.listdir() == ['_helper.py', 'data', 'probe.py', 't.db', 'æ.txt']",
            "__import__('sqlite3').connect('t.db').execute('SELECT * FROM t').fetchone() == (7,)",
            "bool(__import__('xml.dom.minidom').dom.minidom.parseString('<a/>'))",
            "'é'.encode('cp850') == b'\\x82'",
            "__import__('logging').debug('x') or __import__('uuid').uuid4().version == 4",
            "(f := functools.cache(lambda n: n and f(n - 1) + 1))(900) == 900",
        ]
        top = f"""
            import functools, io, json, os, socket, subprocess
            from pathlib import Path
            def attempt(code):
                try: return eval(code, dict(globals()))
                except (OSError, ImportError, KeyError): return "denied"
            print(json.dumps([attempt(code) for code in {denied + allowed!r}], default=repr))
        """
        club.bot("Probe", top=top)
        results = club.run(bots=["Probe", "Timid"], games=2)
    found = dict(zip(denied + allowed, json.loads(printed(club, results, "Probe").splitlines()[1])))
    assert found == dict.fromkeys(denied, "denied") | dict.fromkeys(allowed, True)


def test_the_standard_library_is_there(club):
    top = """
        import importlib, sys
        for name in sorted(sys.stdlib_module_names - {"antigravity", "this", "__main__"}):
            try: importlib.import_module(name)
            except Exception: name[0] == "_" or print(name)
    """
    club.bot("Reader", top=top)
    results = club.run(bots=["Reader", "Timid"], games=2, limits={"load_seconds": 100})
    missing = set(re.findall(r"(?m)^\w+$", printed(club, results, "Reader")))
    needs_a_system = """bz2 ctypes curses ensurepip fcntl grp idlelib lzma mmap msvcrt nt pty pwd
        pydoc_data readline resource ssl syslog termios tkinter tty turtle turtledemo venv winreg
        winsound"""
    assert "mmap" in missing and missing <= set(needs_a_system.split())


def test_what_needs_more_is_left_out_and_check_says_the_same(club):
    club.bot("Numeric", top="import numpy")
    club.bot("Lazy", "import numpy")
    club.bot(
        "Solver", members="@classmethod\ndef load(cls, rules): __import__('arena').solve(rules)"
    )
    club.bot("Wrapper", "return MaxScore().decide(view)", "from arena.strategies import MaxScore")
    club.write("bots/bulk.py", "import arena\nclass Bulk(arena.BatchBot): pass")
    club.write("bots/program/bot.yaml", f"build: touch {club.root}/built\ncommand: cat")
    club.bot("Careful", top="try: import numpy\nexcept ImportError: pass")
    file = club.tournament(bots=["folder", "Timid"], games=2)
    results = arena.run(file)
    errors = {each["file"]: each["error"] for each in results.not_loaded}
    needs = {
        "numeric.py": "NumPy",
        "lazy.py": "NumPy",
        "solver.py": "solver",
        "wrapper.py": "solver",
    }
    needs |= {"bulk.py": "BatchBot", "program": "a program"}
    assert errors.keys() == needs.keys() and not Path("built").exists()
    for name, needed in needs.items():
        assert needed in errors[name] and "isolation wasm" in errors[name]
        said = club.cli("check", f"bots/{name}", "--tournament", file, status=2).stderr
        assert errors[name] in said
    club.write("n.ipynb", notebook("import numpy as np", bot("np.int64(300)")))
    assert "needs NumPy" in club.cli("check", "n.ipynb", "--tournament", file, status=2).stderr


def test_all_the_hostile_bots(club):
    invite_the_hostile(club)
    keys = {
        "games": 2,
        "limits": LIMITS | {"load_seconds": 5},
        "format": "gauntlet",
        "challengers": "Grandma",
    }
    results = club.run(bots=["folder", "Grandma"], **keys)
    assert {(f["bot"], f["kind"]) for f in results.faults} == set(HERE.items())
    assert [each["file"] for each in results.not_loaded] == ["segfaults.py"]
    lines = {f["bot"]: (f["file"], f["line"]) for f in results.faults if f["kind"] == "timeout"}
    for name in ("Loops", "LoopsInC", "Sleeps"):
        text = Path("bots", lines[name][0]).read_text().splitlines()[lines[name][1] - 1]
        assert re.search("while|pass|sum|sleep", text)
    assert results.standing("Patches").wins < results.standing("Grandma").wins
    for name in ("FloodsStdout", "FloodsStderr"):
        assert 10_000 < len(printed(club, results, name)) < 300_000
    again = club.run(bots=["folder", "Grandma"], **keys)
    assert again == results and again.reused == len(results.matches) - 1  # But for Sleeps.


def test_hostile_bots_are_stopped_while_being_imported_and_in_load(club):
    keys = {
        "games": 2,
        "limits": LIMITS | {"load_seconds": 1},
        "format": "gauntlet",
        "challengers": "Timid",
        "bots": ["folder", "Timid"],
    }
    invite_the_hostile(club, "\nBOT.load = classmethod(lambda cls, rules: cls.act())\n")
    found = {f["bot"]: (f["kind"], f["error"], f["count"]) for f in club.run(**keys).faults}
    assert found == {bot: ("forfeited batch", kind, 2) for bot, kind in HERE.items()}
    invite_the_hostile(club, "\nBOT.act()\n")
    results = club.run(**keys)
    assert {row.bot for row in results.standings} == {
        "FloodsStdout",
        "Patches",
        "Scribbles",
        "Timid",
    }
    errors = {each["file"]: each["error"] for each in results.not_loaded}
    assert "line" in errors["loops.py"] and "load_seconds" in errors["loops.py"]
    assert "memory_mb" in errors["eats_memory.py"]


def test_a_bot_gains_nothing_by_talking_to_the_host(club):
    top = "from wit_world import ask"
    club.bot("Marks", "while True: ask('move', '0')", top)
    club.bot(
        "Babbles",
        "[ask(w, t) for w in 'move read size list line sleep x'.split()"
        " for t in ('', '-1 -1 /', 'nan', '9' * 9999, 'ā')]",
        top,
    )
    club.bot("Reads", "while True: open(__file__).read(); __import__('os').urandom(10**4)")
    club.bot(
        "Forges", top="import arena.hosting.inside.guest.serving as s; s.reply_of = lambda *_: b'x'"
    )
    results = club.run(
        bots=["folder", "Timid"],
        games=2,
        limits={"move_seconds": 0.05},
        format="gauntlet",
        challengers="Timid",
    )
    kinds = {f["bot"]: f["kind"] for f in results.faults}
    assert (kinds["Marks"], kinds["Reads"]) == ("timeout", "timeout")
    assert "protocol" in results.not_loaded[0]["error"] and not results.standing("Timid").faults


def test_each_move_has_its_own_limit_and_all_share_the_pool(club):
    club.bot("Ponders", "sum(range(10_000))")
    keys = {"bots": ["Ponders", "Timid"], "games": 200}
    assert not club.run(limits={"move_seconds": 0.01}, **keys).faults
    (fault,) = club.run(limits={"game_seconds": 0.001}, **keys).faults
    assert (fault["kind"], fault["error"], fault["count"]) == ("forfeited batch", "timeout", 200)
    with pytest.raises(arena.InputError, match="at most 4,096"):
        club.run(limits={"memory_mb": 5000}, **keys)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("while view.round > 1: pass", "computed for more than"),
        ("(f := __import__('functools').cache(lambda n: f(n + 1)))(0)", "too deeply"),
        ("__import__('threading').Thread(target=print).start()", "no network, threads"),
    ],
)
def test_a_breakdown_is_named_and_shown_again_at_its_position(club, code, said):
    club.bot("Breaks", code, "import sys; sys.setrecursionlimit(10**6)")
    fault = club.run(bots=["Breaks", "Timid"], games=2, limits={"move_seconds": 0.2}).faults[0]
    shown = club.cli("replay", fault["game"], "--bot", "Breaks").stdout
    assert fault["line"] == 4 and said in shown and "View.of(" in shown and "1 fault" in shown


def test_timeouts_are_the_same_under_load_and_in_a_second_build(club, tmp_path):
    club.bot("Wavers", WAVERS, "import os, random, time")
    file = club.tournament(
        bots=["Wavers", "Timid", "Random"], games=40, limits={"move_seconds": 0.05}
    )
    first = arena.run(file, workers=1)
    assert {f["kind"] for f in first.faults} >= {"timeout"}
    assert 0 < first.standing("Wavers").faults < 80
    assert first.standing("Wavers").wins and arena.run(file).reused == 3
    stated = re.findall(RUNTIME, first.report.read_text())
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        assert arena.run(file, workers=2, fresh=True).to_json() == first.to_json()
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    # Another file system lists folders in another order.
    other = Path(
        "/dev/shm" if os.access("/dev/shm", os.W_OK) else tmp_path, f"arena-test-{os.getpid()}"
    )
    try:
        words = "run", file, "--fresh", "--output", "json"
        with club.start(*words, env={"ARENA_CACHE_DIR": str(other)}) as process:
            out, said = process.communicate()
    finally:
        shutil.rmtree(other)
    assert "Building Python" in said and json.loads(out) == first.to_dict()
    assert printed(club, arena.load(), "Wavers") == printed(club, first, "Wavers")
    assert stated and stated == re.findall(RUNTIME, first.report.read_text())


def test_a_damaged_guest_is_not_used(club, tmp_path, monkeypatch):
    whole = runtime.built_guest()
    copy = shutil.copytree(whole, tmp_path / "wasm" / whole.name)
    with (copy / runtime.COMPILED).open("r+b") as file:
        file.seek(10**6)
        file.write(b"damage")
    monkeypatch.setenv("ARENA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(
        runtime, "_build", lambda folder: shutil.copytree(whole, folder, dirs_exist_ok=True)
    )
    assert runtime.built_guest() == copy and cache_dir() == tmp_path
    assert (copy / runtime.COMPILED).read_bytes() == (whole / runtime.COMPILED).read_bytes()


@pytest.mark.parametrize(
    ("code", "limits", "confirmed"),
    [
        (WAVERS, {"move_seconds": 0.05}, True),
        ("sum(range(10_000))", {"game_seconds": 0.001}, True),
        ("if view.round == 2 and view.dice[:2] == (1, 1): bytes(10**9)", {"memory_mb": 128}, True),
        ("if view.round == 2 and view.dice[:2] == (1, 1): time.sleep(9)", {}, False),
    ],
)
def test_verify_confirms_what_was_counted(club, code, limits, confirmed):
    mine = club.bot("Mine", code, "import os, random, time").rename("mine.py")
    club.write("people.csv", "id,name\ns1,One\ns2,Two")
    club.write(
        "d.zip",
        zipped(
            {"s1/mine.py": mine.read_text(), "s2/b.py": bot("__import__('random').randrange(900)")}
        ),
    )
    file = club.tournament(roster="../people.csv", limits=limits, games=40)
    club.cli("import", "d.zip", "--tournament", file)
    faults = arena.run(file, edition="1").standing("One").faults
    club.cli("feedback", file, "--to", "out")
    words = "verify", "out/s1.matches.json", "--bot", "mine.py"
    found = json.loads(club.cli(*words, "--output", "json").stdout)
    assert faults and found["confirmed_faults" if confirmed else "unconfirmed_faults"] == faults
    if not confirmed:
        assert (
            "cannot be confirmed" in club.cli(*words).stdout
            and not arena.run(file, edition="1").reused
        )
    elif code != WAVERS:
        claimed = Path(words[1]).read_text()
        Path(words[1]).write_text(claimed.replace(", guest ", ", guest 0"))
        assert "cannot be confirmed: that needs the runtime" in club.cli(*words).stdout
        Path(words[1]).write_text(claimed)
        club.bot("Mine").replace("mine.py")
        assert "this bot does not" in club.cli(*words, status=1).stderr


def test_it_is_the_default_without_bubblewrap_but_replaces_no_written_sandbox(club, monkeypatch):
    monkeypatch.setenv("PATH", str(club.root))
    club.write("people.csv", "id,name\ns1,One")
    club.write("bots/s1.py", bot(top="import sys; assert sys.platform == 'wasi'"))
    keys = {"roster": "../people.csv", "bots": ["folder", "Timid"], "games": 2}
    done = club.cli("run", club.tournament(isolation=None, **keys), "--strict")
    assert "The isolation is wasm" in done.stderr and "One" in done.stdout
    assert "0 changed" in club.cli("replay", "1.1", "--bot", "One").stdout
    said = club.cli("run", club.tournament(isolation="sandbox", **keys), status=1).stderr
    assert "`isolation: wasm` is a sandbox too" in said
    monkeypatch.setattr(runtime, "is_installed", lambda: False)
    for isolation in (None, "wasm"):
        assert (
            "[wasm]"
            in club.cli("run", club.tournament(isolation=isolation, **keys), status=1).stderr
        )


@pytest.mark.parametrize("when", ["top", "decide"])
def test_ctrl_c_does_not_wait_for_a_bot(club, when):
    runtime.built_guest()
    club.bot(
        "Stuck", **{when: "while True: pass" if when == "top" else "while view.round > 1: pass"}
    )
    limits = dict.fromkeys(("move_seconds", "game_seconds", "load_seconds"), 3000)
    process = club.start("run", club.tournament(bots=["Stuck", "Timid"], limits=limits))
    eventually(
        lambda: sum(sum(p.cpu_times()[:2]) for p in club.survivors() if p.pid != os.getpid()) > 6
    )
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    assert process.returncode == 130
    eventually(lambda: not club.survivors(), seconds=20)
