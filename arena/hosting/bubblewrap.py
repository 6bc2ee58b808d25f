"""Finding bubblewrap, and saying what to do when it cannot make a sandbox."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from arena.arguments import argument
from arena.errors import ArenaError
from arena.hosting.wasm import runtime

OLDEST = (0, 8)
SETTINGS = Path("/proc/sys")


def find() -> str:
    """Return the path of bubblewrap, or raise an `ArenaError` that says what to do without it."""
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if program:
        return program
    need = "bubblewrap: `apt install bubblewrap`" if sys.platform == "linux" else "Linux, or WSL 2"
    raise ArenaError(f"The sandbox needs {need}.\n{_alternatives()}")


def advice() -> str:
    """Say why an installed bubblewrap may have failed, and what to do."""
    return f"{_likely_cause()}\n{_alternatives()}"


def _alternatives() -> str:
    """Describe the isolations that need no bubblewrap."""
    how = "Write it in the tournament file"
    if not runtime.is_installed():
        how = f"For that, {runtime.INSTALL}"
    return (
        "`isolation: wasm` is a sandbox too, for plain Python bots on any system. "
        f"{how}.\n"
        "In a sandbox, a bot can reach nothing but its own files. To play without one, give "
        f"`{argument('isolation', 'process')}`, or write `isolation: process` in the tournament "
        "file. A bot then has all your rights: it can read, change and send your files, the seed "
        "and the other bots. With `none` it has no limits either. Choose those only for code "
        "that you trust."
    )


def _likely_cause() -> str:
    """Say what on this machine most likely keeps bubblewrap from making a sandbox, and the cure."""
    said = subprocess.run([find(), "--version"], capture_output=True, text=True).stdout
    version = re.search(r"(\d+)\.(\d+)[\d.]*", said)
    if version and (int(version[1]), int(version[2])) < OLDEST:
        return (
            f"{find()} is bubblewrap {version[0]}, and the sandbox needs {OLDEST[0]}.{OLDEST[1]} "
            "or later. Put a newer one first on PATH, such as conda-forge's, or upgrade the system."
        )
    if os.geteuid() != 0 and _setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor keeps bubblewrap from making user namespaces, as it does on Ubuntu 24.04. To "
            "allow them until the next restart: "
            "`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`. The manual's "
            "running.md shows how to allow bubblewrap alone, for good."
        )
    for name, value in (
        ("user/max_user_namespaces", 10_000),
        ("kernel/unprivileged_userns_clone", 1),
    ):
        if _setting(name) == "0":
            command = f"sudo sysctl -w {name.replace('/', '.')}={value}"
            return f"User namespaces are turned off, and bubblewrap needs them: `{command}`."
    return (
        "bubblewrap is installed, but could not make the sandbox. A container usually forbids "
        "that: run Arena outside it, or let it create namespaces and mount /proc."
    )


def _setting(name: str) -> str:
    """Return the value of a kernel setting in /proc/sys, or "" if it cannot be read."""
    with suppress(OSError):
        return (SETTINGS / name).read_text().strip()
    return ""
