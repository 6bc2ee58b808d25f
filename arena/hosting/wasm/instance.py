"""One instance of the guest. What it does follows from its requests, its files and its seed alone.

It gets no part of the system: the few functions here are all that it can call.
"""

import random
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

from wasmtime import Store, WasmtimeError
from wasmtime.component import Component, Linker

from arena.errors import ArenaError
from arena.hosting.wasm.files import File, Files, library_in
from arena.hosting.wasm.runtime import COMPILED, address_limit_advice, new_engine

FUEL_A_SECOND = 10**10
"""Fuel is about one unit for each WebAssembly instruction. This rate is fixed."""

# The host's work costs fuel too, so that no limit can be got round by making the host do it.
_FUEL_A_CALL = 200_000
_FUEL_A_BYTE = 20

_EPOCH = 1_700_000_000
_MAX_TEXT = 100_000

_current = threading.local()


class Trapped(Exception):
    """The instance is dead."""


class Instance:
    def __init__(
        self, guest: "BuiltGuest", files: Sequence[Files], memory_mb: int, seed: str
    ) -> None:
        """Start an instance that can read only `files` and the standard library.

        `seed` decides the random bytes that it is given.
        """
        self.on_move: Callable[[int], bool] = lambda _: False
        """This hears of each move that begins, and says whether to trace it."""
        self.on_print: Callable[[bytes], None] = lambda _: None
        self.line: tuple[str, int] | None = None
        """This is the file and the line that were traced last."""
        self.asleep = 0.0
        """It has slept for this many seconds. Sleeping only moves its clock on."""
        self.may_sleep = 0.0
        """It is stopped when `asleep` passes this."""
        self.crash = "crashed the Python of isolation wasm"
        """This is what is said of the bot if it dies within its limits."""
        self._files = (*files, guest.library)
        self._random = random.Random(seed)
        self._store = Store(guest.engine)
        self._fuel_given = 0
        self._store.set_limits(memory_size=memory_mb * 2**20)
        self.refuel(FUEL_A_SECOND)
        _current.instance = self
        try:
            instance = guest.linker.instantiate(self._store, guest.component)
        except WasmtimeError as error:  # None of the bot's code has run, so it is not to blame.
            self.close()
            cause = address_limit_advice() or " ".join(str(error).split())
            raise ArenaError(f"Isolation wasm could not start a bot. {cause}") from None
        self._serve: Any = instance.get_func(self._store, "serve")
        self._fuel_given = (
            self._store.get_fuel()
        )  # What filling its memory takes differs by system.

    @property
    def used(self) -> int:
        """Return the fuel that the instance has used so far."""
        return self._fuel_given - self._store.get_fuel()

    @property
    def is_out_of_fuel(self) -> bool:
        return not self._store.get_fuel()

    def refuel(self, fuel: int) -> None:
        """Let the instance use this much fuel from now on, whatever it had left."""
        self._fuel_given = self.used + max(fuel, 0)
        self._store.set_fuel(max(fuel, 0))

    def serve(self, way: str, request: bytes) -> bytes:
        """Return the guest's reply to a request. Raises `Trapped`."""
        _current.instance = self
        try:
            reply = self._serve(self._store, way, request.decode("latin-1"))
            return str(reply).encode("latin-1", "replace")
        except WasmtimeError as error:
            if "call stack exhausted" in str(error):  # The bindings give no code for it.
                self.crash = "nested its calls too deeply for isolation wasm"
            raise Trapped from None
        finally:
            _current.instance = None

    def close(self) -> None:
        self._store.close()

    def charge(self, size: int = 0) -> None:
        """Take the fuel for one call to the host that moves `size` bytes. Trap if none is left."""
        fuel = self._store.get_fuel() - _FUEL_A_CALL - _FUEL_A_BYTE * size
        self._store.set_fuel(max(fuel, 0))
        if fuel <= 0:
            raise WasmtimeError("out of fuel")

    def ask(self, word: str, text: str) -> str:
        """Answer a call from the guest, and charge fuel for it. `word` says what the guest wants.

        A bot may send rubbish, which gets an empty answer.
        """
        answer = ""
        with suppress(
            ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError
        ):
            answer = self._answer(word, text[:_MAX_TEXT])
        # The link's `on_move` settles the fuel for the start of a move.
        if word != "move":
            self.charge(len(text) + len(answer))
        return answer

    def _answer(self, word: str, text: str) -> str:
        """Do what the guest asks by `word`, and return the answer, or "" if there is none."""
        if word == "move":
            return "trace" if self.on_move(int(text)) else ""
        if word == "print":
            self.on_print(text.encode())
        elif word == "sleep":
            self._sleep(float(text))
        elif word == "line":
            number, path = text.split(" ", 1)
            self.line = _path(path), int(number)
        elif word == "size":
            return self._size(_path(text))
        elif word == "list":
            return self._listing(_path(text))
        elif word == "read":
            at, count, path = text.split(" ", 2)
            return self._read(_path(path), int(at), int(count))
        return ""

    def _sleep(self, seconds: float) -> None:
        """Move the instance's clock on without waiting, and trap if it has slept too long."""
        if seconds > 0:
            self.asleep += seconds
            if self.asleep > self.may_sleep:
                raise WasmtimeError("asleep")

    def _size(self, path: str) -> str:
        """Return a file's size as text, "-1" for a folder, or "" if nothing has this path."""
        if file := self._file(path):
            return str(file.size)
        if any(path in tree.folders for tree in self._files):
            return "-1"
        return ""

    def _listing(self, folder: str) -> str:
        """Return a folder's names, each followed by a slash, with a character for each byte."""
        names: set[str] = set()
        for tree in self._files:
            names.update(tree.folders.get(folder, ()))
        listing = "".join(f"{name}/" for name in sorted(names))
        return listing.encode(errors="surrogateescape").decode("latin-1")

    def _read(self, path: str, at: int, count: int) -> str:
        """Return up to `count` bytes of a file from `at` on, as text with a character for each.

        A request that is out of bounds gets an empty text.
        """
        file = self._file(path)
        if file and 0 <= at < file.size and 0 < count <= 2**20:
            return file.read(at, count).decode("latin-1")
        return ""

    def _file(self, path: str) -> File | None:
        for tree in self._files:
            if path in tree.files:
                return tree.files[path]
        return None

    def now(self) -> int:
        """Return the instance's clock in nanoseconds. It counts fuel and sleep."""
        self.charge()
        return self.used * 10**9 // FUEL_A_SECOND + int(self.asleep * 10**9)

    def date(self) -> object:
        """Return the instance's wall clock, which starts at the same date in every instance."""
        seconds, rest = divmod(self.now(), 10**9)
        return SimpleNamespace(seconds=_EPOCH + seconds, nanoseconds=rest)

    def random_bytes(self, count: int) -> bytes:
        """Return random bytes for the guest, which follow from the instance's seed."""
        self.charge(1000 * count)  # The bindings copy them one by one.
        return self._random.randbytes(count)

    def wait(self, *_: object) -> NoReturn:
        """Stop the instance as one that sleeps for ever, since there is nothing to wait for."""
        self.asleep = float("inf")
        raise WasmtimeError("asleep")

    def exit(self, *_: object) -> NoReturn:
        """Stop the instance because its Python has called `exit`, and note that as the cause."""
        self.crash = "ended its Python"
        raise WasmtimeError("exit")

    def refuse(self, *_: object) -> object:
        """Answer the guest's request for a socket with the system's error for a denial."""
        self.charge()
        return "access-denied"

    def clock_resolution(self) -> int:
        self.charge()
        return 1

    def date_resolution(self) -> object:
        self.charge()
        return SimpleNamespace(seconds=0, nanoseconds=1)

    def empty_list(self) -> list[object]:
        """Answer that the guest has no environment variables, arguments or open folders."""
        self.charge()
        return []


def _path(text: str) -> str:
    """Decode a path from the guest, which sends one character for each byte."""
    return text.encode("latin-1").decode(errors="surrogateescape")


_FUNCTIONS: dict[str, dict[str, Callable[..., object]]] = {
    "wasi:clocks/monotonic-clock": {
        "now": Instance.now,
        "resolution": Instance.clock_resolution,
        "subscribe-duration": Instance.wait,
        "subscribe-instant": Instance.wait,
    },
    "wasi:clocks/wall-clock": {
        "now": Instance.date,
        "resolution": Instance.date_resolution,
    },
    "wasi:random/random": {"get-random-bytes": Instance.random_bytes},
    "wasi:cli/environment": {
        "get-environment": Instance.empty_list,
        "get-arguments": Instance.empty_list,
    },
    "wasi:cli/exit": {"exit": Instance.exit},
    "wasi:filesystem/preopens": {"get-directories": Instance.empty_list},
    "wasi:sockets/tcp-create-socket": {"create-tcp-socket": Instance.refuse},
    "wasi:sockets/udp-create-socket": {"create-udp-socket": Instance.refuse},
}
"""Any other function of the system interface is a trap."""


class BuiltGuest:
    """Holds the loaded guest, ready to make instances from. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        """Load the guest that is built in this folder, and link it to the host's functions."""
        self.engine = new_engine()
        self.library = library_in(folder)
        if sys.platform == "win32":  # A mapped file could not be replaced, and Wine cannot map it.
            self.component = Component.deserialize(self.engine, (folder / COMPILED).read_bytes())
        else:
            self.component = Component.deserialize_file(self.engine, str(folder / COMPILED))
        self.linker = Linker(self.engine)
        self.linker.allow_shadowing = True
        with self.linker.root() as root:
            root.add_func("ask", partial(_call, Instance.ask))
            for name in self.component.type.imports(self.engine):
                if functions := _FUNCTIONS.get(name.partition("@")[0]):
                    with root.add_instance(name) as interface:
                        for word, function in functions.items():
                            interface.add_func(word, partial(_call, function))
        self.linker.define_unknown_imports_as_traps(self.component)


def _call(function: Callable[..., object], _: object, *arguments: object) -> object:
    """Pass a call from the guest on to the `Instance` that is running in this thread.

    wasmtime gives each such call a first argument of its own, which is not needed.
    """
    return function(_current.instance, *arguments)
