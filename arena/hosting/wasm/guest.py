"""The guest as a launcher uses it."""

from dataclasses import asdict
from functools import cache, cached_property, partial
from pathlib import Path
from threading import Event

from arena.game.limits import Limits
from arena.game.rules import Rules
from arena.hosting.inside.guest.serving import PROBE
from arena.hosting.link import pickled
from arena.hosting.wasm.files import File, Files
from arena.hosting.wasm.instance import BuiltGuest, Instance
from arena.hosting.wasm.link import GuestLink
from arena.hosting.wasm.runtime import own_source, sources, tools
from arena.text import fingerprint

_BOTS = ("arena/strategies/__init__.py", "arena/strategies/folk.py")
"""These hold the built-in bots that need no solver. They are read when a bot imports them."""
_COUNTING = ("files.py", "instance.py", "link.py")
"""These files of the host have a part in how much fuel a bot uses."""


class Guest:
    """Starts bots in instances of one built guest. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._built = BuiltGuest(folder)
        self._sources = sources() | {name: own_source(Path(name)) for name in _BOTS}
        files = {f"/0/{name}": File.of(data) for name, data in self._sources.items()}
        self._open_book = Files(files)
        self._closed_book = Files(
            {path: file for path, file in files.items() if path.removeprefix("/0/") not in _BOTS}
        )

    def start(
        self,
        files: Files,
        rules: Rules,
        limits: Limits,
        seed: str,
        stopped: Event,
        closed_book: bool,
    ) -> GuestLink:
        """Return the link to a bot with these files. Its instance is made at the first request."""
        arena_files = self._closed_book if closed_book else self._open_book
        new_instance = partial(Instance, self._built, (files, arena_files), limits.memory_mb, seed)
        return GuestLink(new_instance, pickled(asdict(rules)), limits, stopped)

    @cached_property
    def runtime(self) -> str:
        """Return a name for this build of the guest. Builds with one name give the same results.

        The name covers the tools, the sources and the fuel of a small task, so that builds which
        differ after all are told apart.
        """
        instance = Instance(self._built, (), 128, "")
        answer = instance.serve(PROBE, b"")
        probe = (answer, instance.used)
        instance.close()
        host = [own_source(Path("arena/hosting/wasm", name)) for name in _COUNTING]
        return f"{tools()}, guest {fingerprint(self._sources, host, probe)[:12]}"


@cache
def guest_in(folder: Path) -> Guest:
    """Return the guest that is built in this folder. A process loads it only once."""
    return Guest(folder)
