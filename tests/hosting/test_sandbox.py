import json
import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

from arena import ArenaError, Rules
from arena.game.entrant import Source
from arena.hosting import bubblewrap, sandbox
from arena.solver.cache import cache_dir, solve
from tests.club import REPOSITORY, SHORT, eventually, has_ended, needs

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _bubblewrap():
    needs("bwrap")


def probe(club, attempts, isolation="sandbox"):
    """Return what each expression gives inside a bot, or `denied` where it is refused."""
    top = f"""
        import json, os, socket, subprocess, sys
        def attempt(code):
            try: return eval(code)
            except (OSError, ImportError): return "denied"
        AT_IMPORT = {{name: attempt(code) for name, code in {attempts!r}.items()}}
    """
    club.bot(
        "Probe", top=top, members="@classmethod\ndef load(cls, rules): print(json.dumps(AT_IMPORT))"
    )
    results = club.run(bots=["Probe", "Optimal"], isolation=isolation, games=2)
    assert not results.faults
    log = club.root / f"results/logs/arena-run-{results.run}/Probe.log"
    return json.loads(log.read_text().splitlines()[1])


def test_what_a_bot_can_reach(club, monkeypatch, tmp_path):
    solve(Rules(**SHORT))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SECRET", "hush")
    (tmp_path / "diary").write_text("hush")
    club.bot("Rival")
    club.write("bots/_helper.py", "X = 1")
    club.write("bots/table.txt", "data")
    club.run(bots=["Rival", "Timid"])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        files = {
            "rival": club.root / "bots/rival.py",
            "tournament": club.root / "tournaments/cup.yaml",
            "store": club.root / "results/arena.db",
            "home": tmp_path / "diary",
            "checkout": REPOSITORY / "bots/steady.py",
            "solution": next(cache_dir().glob("*.solution")),
        }
        forbidden = {
            name: f"bool(open({str(path)!r}, 'rb').read(1))" for name, path in files.items()
        }
        forbidden["network"] = f"bool(socket.create_connection({listener.getsockname()}))"
        forbidden["referee"] = f"bool(open('/proc/{os.getpid()}/cmdline').read())"
        forbidden["environment"] = "os.environ.get('SECRET') == 'hush' or 'denied'"
        assert set(probe(club, forbidden, "process").values()) == {True}
        forbidden |= {
            "sibling": "bool(__import__('rival'))",
            "cache": "os.listdir('/arena/cache')",
            "own folder": "open('note', 'w').write('x')",
            "root": "open('/note', 'w').write('x')",
            "dev": "open('/dev/note', 'w').write('x')",
            "supervisor": "len(open('/proc/1/mem', 'rb').name)",
        }
        allowed = {
            "helper": "__import__('_helper').X == 1",
            "data": "open('table.txt').read() == 'data'",
            "library": "bool(__import__('numpy'))",
            "scratch": "not os.path.exists('/tmp/note') and open('/tmp/note', 'w').write('x') == 1",
            "powerless": "{l[8:-1] for l in open('/proc/self/status') if 'Cap' in l} == {'0' * 16}",
        }
        found = probe(club, forbidden | allowed)
    assert found == dict.fromkeys(forbidden, "denied") | dict.fromkeys(allowed, True)


def test_processes_and_disk_are_bounded(club):
    attempts = {
        "some processes": "len([subprocess.Popen(['sleep', '9']) for _ in range(5)])",
        "many processes": "len([subprocess.Popen(['sleep', '9']) for _ in range(80)])",
        "some disk": "open('/tmp/a', 'wb').write(bytes(10**6))",
        "much disk": "[open(f'/tmp/{n}', 'wb').write(bytes(30 * 10**6)) for n in range(4)]",
    }
    assert list(probe(club, attempts).values()) == [5, "denied", 10**6, "denied"]


def test_nothing_is_remembered_between_batches(club):
    note = "import os; assert not os.path.exists('/tmp/seen'); open('/tmp/seen', 'w')"
    club.bot("Hoarder", top=note)
    assert not club.run(bots=["Hoarder", "Timid", "Grandma"], isolation="sandbox", workers=1).faults


def test_the_sandbox_changes_no_result(club, capsys):
    club.example("moody", "actuary")
    keys = {"bots": ["folder", "Optimal", "MaxScore"], "analysis": True}
    assert club.run(isolation="sandbox", **keys).to_json() == club.run(**keys).to_json()
    assert capsys.readouterr().err.count("fixes its seed") == 1


def test_limits_hold_and_name_the_line(club):
    club.bot("Loops", "while True: pass")
    results = club.run(
        bots=["Loops", "Timid"], isolation="sandbox", games=2, limits={"move_seconds": 0.1}
    )
    assert [(f["kind"], f["file"], f["line"]) for f in results.faults] == [
        ("timeout", "loops.py", 4)
    ]


def test_a_link_cannot_bring_a_secret_in(club):
    club.bot("Sly", file="sly/__init__.py")
    (club.root / "bots/sly/loot").symlink_to(club.bot("Rival"))
    (left_out,) = club.run(bots=["folder", "Timid"], isolation="sandbox").not_loaded
    assert "sly/loot is a link" in left_out["error"]


def test_a_project_inside_a_shown_folder_is_covered():
    import subprocess

    secret = Path(sys.base_prefix, "lib", f"python3.{sys.version_info.minor}", "wsgiref")
    source = Source("module", "arena.strategies")
    for secrets, visible in (([], True), ([secret], False)):
        walls = sandbox.command(source, None, secrets)
        assert bool(subprocess.check_output([*walls, "ls", secret])) == visible


def test_nothing_survives_a_kill(club):
    club.bot("Spins", "import subprocess; subprocess.run(['sleep', '3600'])")
    file = club.tournament(
        bots=["Spins", "Timid"], isolation="sandbox", limits={"move_seconds": 99}
    )
    process = club.start("run", file)
    arena = psutil.Process(process.pid)

    def sleeping():
        try:
            return any(child.name() == "sleep" for child in arena.children(recursive=True))
        except psutil.Error:
            return False

    eventually(sleeping)
    family = arena.children(recursive=True)
    process.kill()
    process.communicate()
    eventually(lambda: all(map(has_ended, family)))


@pytest.mark.parametrize(
    ("version", "setting", "said"),
    [
        (None, None, "apt install bubblewrap"),
        ("0.6.1", None, "is bubblewrap 0.6.1, and the sandbox needs 0.8"),
        ("0.9.0", "kernel/apparmor_restrict_unprivileged_userns 1", "AppArmor"),
        ("0.11.0", "user/max_user_namespaces 0", "user.max_user_namespaces="),
        ("0.9.0", None, "container"),
    ],
)
def test_without_a_sandbox_nothing_is_played(club, monkeypatch, version, setting, said):
    club.bot("Witness", top=f"open({str(club.root / 'ran')!r}, 'w')")
    if version:
        script = f"#!/bin/sh\necho bubblewrap {version}; echo 'bwrap: not permitted' >&2; exit 1"
        club.write("path/bwrap", script).chmod(0o755)
    if setting:
        club.write(*f"sys/{setting}".split())
    monkeypatch.setattr(bubblewrap, "SETTINGS", club.root / "sys")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("PATH", str(club.root / "path"))
    with pytest.raises(ArenaError, match=said) as raised:
        club.run(bots=["Witness", "Timid"], isolation="sandbox")
    assert not (club.root / "ran").exists()
    assert ("apt install" in str(raised.value)) == (version is None)


def test_root_in_a_user_namespace_gets_a_sandbox(club):
    secret = club.write("secret", "hush")
    caps = "{l[8:-1] for l in open('/proc/self/status') if 'Cap' in l}"
    club.bot(
        "Probe", top=f"import os; assert not os.path.exists('{secret}') and {caps} == {{'0' * 16}}"
    )
    file = club.tournament(bots=["Probe", "Timid"], isolation="sandbox", seed=None)
    with club.start("run", file, "--strict", before=[needs("unshare"), "-Ur"]) as process:
        said = process.communicate()[1]
    assert process.returncode == 0, said
    assert ("cannot limit" in said) == (os.geteuid() == 0)


def test_java_finds_its_settings(club):
    needs("javac")
    club.write("bots/java/bot.yaml", "build: javac Main.java\ncommand: java -Xmx64m Main")
    source = """
        public class Main {
            public static void main(String[] words) throws Exception {
                new java.security.SecureRandom().nextInt();
                var lines = new java.util.Scanner(System.in);
                lines.nextLine();
                System.out.println("{'ready': true}".replace('\\'', '"'));
                while (lines.hasNextLine()) {
                    int count = lines.nextLine().split("last_turn").length - 1;
                    var moves = java.util.Collections.nCopies(count, "{'keep': 0, 'bank': true}");
                    System.out.println(("{'moves': " + moves + "}").replace('\\'', '"'));
                }
            }
        }
    """
    club.write("bots/java/Main.java", source)
    results = club.run(bots=["folder", "Timid"], isolation="sandbox", games=2)
    assert not results.not_loaded and not results.faults


def test_an_interpreter_outside_usr_plays_or_is_refused(club, monkeypatch):
    """A version manager installs a link on PATH, to a program that needs its `lib`."""
    club.write("kit/1.0/lib/settings", "true")
    script = '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/../lib/settings"\nexec node "$@"'
    club.write("kit/1.0/bin/own-node", script).chmod(0o755)
    club.write("kit/path/shim", f'#!/bin/sh\nexec {club.root}/kit/1.0/bin/own-node "$@"').chmod(
        0o755
    )
    (club.root / "kit/path/own-node").symlink_to("../1.0/bin/own-node")
    monkeypatch.setenv("PATH", f"{club.root}/kit/path:{os.environ['PATH']}")
    needs("node")
    commands = {
        "linked": "own-node",
        "shimmed": "shim",
        "unlisted": club.root / "kit/1.0/bin/own-node",
    }
    for name, command in commands.items():
        club.write(f"bots/{name}/bot.js", (REPOSITORY / "examples/javascript/bot.js").read_bytes())
        club.write(f"bots/{name}/bot.yaml", f"command: {command} bot.js")
    results = club.run(bots=["folder", "Timid"], isolation="sandbox", games=2)
    assert {row.bot for row in results.standings} == {"linked", "Timid"} and not results.faults
    assert ["cannot start in the sandbox" in each["error"] for each in results.not_loaded] == [1, 1]


def test_a_bot_can_be_asked_again_in_the_sandbox(club):
    mark = club.root / "mark"
    club.bot(
        "Writer",
        top=f"import contextlib\nwith contextlib.suppress(OSError): open({str(mark)!r}, 'w')",
    )
    club.run(bots=["Writer", "Timid"], isolation="sandbox", games=2)
    again = club.cli("replay", "1.1", "--bot", "Writer", "--isolation", "sandbox")
    assert "0 changed, 0 faults" in again.stdout and not again.stderr and not mark.exists()
    assert club.cli("replay", "1.1", "--bot", "Writer").stdout == again.stdout and not mark.exists()
    club.cli("replay", "1.1", "--bot", "Writer", "--isolation", "none")
    assert mark.exists()
