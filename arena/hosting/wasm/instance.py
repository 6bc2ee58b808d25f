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

_FUEL_A_CALL, _FUEL_A_BYTE = 200_000, 20
"""For the host's work, so that no limit can be got round by making the host do it."""
_EPOCH = 1_700_000_000
_MAX_TEXT = 100_000

_current = threading.local()


class Trapped(Exception):
    """The instance is dead."""


class Instance:
    def __init__(
        self, guest: "BuiltGuest", files: Sequence[Files], memory_mb: int, seed: str
    ) -> None:
        self.on_move: Callable[[int], bool] = lambda _: False
        """Hears of each move that begins, and says whether to trace it."""
        self.on_print: Callable[[bytes], None] = lambda _: None
        self.line: tuple[str, int] | None = None
        """The last that was traced."""
        self.asleep, self.may_sleep = 0.0, 0.0
        """Sleeping only moves its clock on. It is stopped when the first passes the second."""
        self.crash = "crashed the Python of isolation wasm"
        """What is said of it if it dies within its limits."""
        self._files, self._random = (*files, guest.library), random.Random(seed)
        self._store, self._given = Store(guest.engine), 0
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
        self._given = self._store.get_fuel()  # What filling its memory takes differs by system.

    @property
    def used(self) -> int:
        return self._given - self._store.get_fuel()

    @property
    def is_out_of_fuel(self) -> bool:
        return not self._store.get_fuel()

    def refuel(self, fuel: int) -> None:
        """It may use so much from now on."""
        self._given = self.used + max(fuel, 0)
        self._store.set_fuel(max(fuel, 0))

    def serve(self, way: str, request: bytes) -> bytes:
        """Raises `Trapped`."""
        _current.instance = self
        try:
            return str(self._serve(self._store, way, request.decode("latin-1"))).encode(
                "latin-1", "replace"
            )
        except WasmtimeError as error:
            if "call stack exhausted" in str(error):  # The bindings give no code for it.
                self.crash = "nested its calls too deeply for isolation wasm"
            raise Trapped from None
        finally:
            _current.instance = None

    def close(self) -> None:
        self._store.close()

    def charge(self, size: int = 0) -> None:
        fuel = self._store.get_fuel() - _FUEL_A_CALL - _FUEL_A_BYTE * size
        self._store.set_fuel(max(fuel, 0))
        if fuel <= 0:
            raise WasmtimeError("out of fuel")

    def ask(self, word: str, text: str) -> str:
        """The guest's own questions. They may be a bot's rubbish."""
        answer = ""
        with suppress(
            ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError
        ):
            answer = self._answer(word, text[:_MAX_TEXT])
        if word != "move":
            self.charge(len(text) + len(answer))
        return answer

    def _answer(self, word: str, text: str) -> str:
        if word == "move":
            return "trace" * self.on_move(int(text))
        if word == "print":
            self.on_print(text.encode())
        elif word == "sleep" and float(text) > 0:
            self.asleep += float(text)
            if self.asleep > self.may_sleep:
                raise WasmtimeError("asleep")
        elif word == "line":
            number, path = text.split(" ", 1)
            self.line = _path(path), int(number)
        elif word == "size":
            file = self._file(path := _path(text))
            return (
                str(file.size) if file else "-1" * any(path in each.folders for each in self._files)
            )
        elif word == "list":
            names = {name for each in self._files for name in each.folders.get(_path(text), ())}
            return (
                "".join(f"{name}/" for name in sorted(names))
                .encode(errors="surrogateescape")
                .decode("latin-1")
            )
        elif word == "read":
            at, count, path = text.split(" ", 2)
            file = self._file(_path(path))
            if file and 0 <= int(at) < file.size and 0 < int(count) <= 2**20:
                return file.read(int(at), int(count)).decode("latin-1")
        return ""

    def _file(self, path: str) -> File | None:
        return next((each.files[path] for each in self._files if path in each.files), None)

    def now(self) -> int:
        """In nanoseconds."""
        self.charge()
        return self.used * 10**9 // FUEL_A_SECOND + int(self.asleep * 10**9)

    def date(self) -> object:
        seconds, rest = divmod(self.now(), 10**9)
        return SimpleNamespace(seconds=_EPOCH + seconds, nanoseconds=rest)

    def random_bytes(self, count: int) -> bytes:
        self.charge(1000 * count)  # The bindings copy them one by one.
        return self._random.randbytes(count)

    def wait(self, *_: object) -> NoReturn:
        """There is nothing to wait for."""
        self.asleep = float("inf")
        raise WasmtimeError("asleep")

    def exit(self, *_: object) -> NoReturn:
        self.crash = "ended its Python"
        raise WasmtimeError("exit")

    def refuse(self, *_: object) -> object:
        self.charge()
        return "access-denied"


def _path(text: str) -> str:
    """It crosses as its bytes."""
    return text.encode("latin-1").decode(errors="surrogateescape")


_FUNCTIONS: dict[str, dict[str, Callable[..., object]]] = {
    "wasi:clocks/monotonic-clock": {
        "now": Instance.now,
        "resolution": lambda own: own.charge() or 1,
        "subscribe-duration": Instance.wait,
        "subscribe-instant": Instance.wait,
    },
    "wasi:clocks/wall-clock": {
        "now": Instance.date,
        "resolution": lambda own: own.charge() or SimpleNamespace(seconds=0, nanoseconds=1),
    },
    "wasi:random/random": {"get-random-bytes": Instance.random_bytes},
    "wasi:cli/environment": dict.fromkeys(
        ("get-environment", "get-arguments"), lambda own: own.charge() or []
    ),
    "wasi:cli/exit": {"exit": Instance.exit},
    "wasi:filesystem/preopens": {"get-directories": lambda own: own.charge() or []},
    "wasi:sockets/tcp-create-socket": {"create-tcp-socket": Instance.refuse},
    "wasi:sockets/udp-create-socket": {"create-udp-socket": Instance.refuse},
}
"""Any other function of the system interface is a trap."""


class BuiltGuest:
    """Ready to make instances from. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.engine, self.library = new_engine(), library_in(folder)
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
    return function(_current.instance, *arguments)
