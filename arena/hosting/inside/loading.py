"""Importing a bot's code and finding the bots in it.

Every batch runs this in a new process, where each page of code that is touched costs a page fault.
So paths are plain strings here, and the usual case skips the import system's search.
"""

import inspect
import marshal
import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import replace
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any

from arena.game.bot import Bot
from arena.game.entrant import BAD_NAME, BotInfo, is_name
from arena.hosting.inside.shadowing import shadowed_modules

_PACKAGE = "bots"
_RUNS_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class NoBot(ValueError):
    """The code loads but gives no bot. The message says why."""


class Workspace:
    """A bot's files as the package `bots`.

    Its folders come last on `sys.path`, so helpers can be imported and `random.py` shadows
    nothing. Only an imported submission puts its own folders first; see `shadowing`.
    Several workspaces can take turns in one process, each with modules of its own.
    """

    def __init__(self, location: str | type[Bot], folder: str = "", bytecode: bytes = b"") -> None:
        """`location` is a name in `folder`, or else a module or a class.

        `bytecode` is that of the submission's main file, if it has been compiled already.
        """
        self.folder, self._location, self._bytecode = folder, location, bytecode
        self._own = f"{folder}{os.sep}{location}"
        self._modules: dict[str, ModuleType] = {}
        self._paths: list[str] = []
        self._shadowed: set[str] = set()
        if folder:
            self._is_package = os.path.isdir(self._own)
            # By the last, a process that the bot starts with `spawn` finds the package too.
            self._paths = [self._own] * self._is_package + [folder, folder.rpartition(os.sep)[0]]
            self._modules[_PACKAGE] = _new_module(ModuleSpec(_PACKAGE, None), folder)
            if self._is_package:
                self._shadowed = shadowed_modules(self._own)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make the bot's files importable, in its folder, and afterwards hide them again."""
        if not self._paths:
            yield
            return
        ours = self._modules.keys() | self._shadowed
        if _PACKAGE in sys.modules:  # This runs for every step, and the search is slow.
            ours.update(name for name in sys.modules if name.startswith(f"{_PACKAGE}."))
        displaced = {name: sys.modules.pop(name) for name in ours if name in sys.modules}
        before, path, quiet = set(sys.modules), sys.path[:], sys.dont_write_bytecode
        try:
            with chdir(self._paths[0]):
                self.enter()
                yield
        finally:
            added = sys.modules.keys() - before
            self._modules = {name: sys.modules[name] for name in added if self._holds(name)}
            for name in self._modules:
                del sys.modules[name]
            sys.modules.update(displaced)
            sys.path[:], sys.dont_write_bytecode = path, quiet

    def enter(self) -> None:
        """Make the bot's files importable for good."""
        for name in self._shadowed:
            sys.modules.pop(name, None)
        sys.modules.update(self._modules)
        sys.path += self._paths
        sys.dont_write_bytecode = True

    def bots(self) -> list[type[Bot]]:
        """Run the source's code and return its bots."""
        if isinstance(self._location, type):
            return [self._location]
        if not self.folder:
            found = pkgutil.resolve_name(self._location)
            return [found] if is_bot(found) else _listed(found)
        module = self._module = self._import(self._location)
        hooks = [name for name in vars(module) if name != "arena_bots" and _is_hook(module, name)]
        if hooks:
            raise NoBot(f"files in the bots folder can only supply bots, not the hook {hooks[0]}")
        bots = self._offered(module)
        names = [bot.name for bot in bots]
        if not all(map(is_name, names)):
            raise NoBot(BAD_NAME)
        if len(set(names)) < len(names):
            raise NoBot(f"two of its bots are called {max(names, key=names.count)}")
        return bots

    def described(self) -> list[BotInfo]:
        """Run the source's code, and describe its bots."""
        bots = self.bots()
        if not self.folder:
            return list(map(describe, bots))
        found = vars(self._module) if _is_starter(self._module) else {}
        file, passed = found.get("_main", self._location), tuple(found.get("_passed_over", ()))
        return [
            replace(describe(bot), plays=f"{bot.__name__} in {file}", passed_over=passed)
            for bot in bots
        ]

    def bot(self, own_name: str) -> type[Bot]:
        """One that `bots` has listed before, so the file is not checked again."""
        bots = self._offered(self._import(str(self._location))) if self.folder else self.bots()
        for bot in bots:
            if bot.name == own_name:
                return bot
        raise NoBot(f"it no longer holds a bot called {own_name}")

    def _offered(self, module: ModuleType) -> list[type[Bot]]:
        return _listed(module) if hasattr(module, "arena_bots") else self._defined(module)

    def _import(self, location: str) -> ModuleType:
        # It may have a name such as `my.bot.py` or `Bot.PY`, which no import statement can find.
        stem = (location if self._is_package else location[:-3]).replace(".", "_")
        name, file = f"{_PACKAGE}.{stem}", main_file(self._own, self._is_package)
        loader = SourceFileLoader(name, file)
        spec = ModuleSpec(name, loader, origin=file)
        module = sys.modules[name] = _new_module(spec, self._own if self._is_package else None)
        module.__file__, spec.has_location = file, True
        setattr(sys.modules[_PACKAGE], stem, module)
        code: Any = marshal.loads(self._bytecode) if self._bytecode else loader.get_code(name)
        exec(code, vars(module))
        return module

    def _defined(self, module: ModuleType) -> list[type[Bot]]:
        classes = {
            value: name
            for name, value in reversed(vars(module).items())
            if isinstance(value, type) and _lies_in(value.__module__, self._own)
        }
        public = [cls for cls, name in reversed(classes.items()) if not name.startswith("_")]
        bots = [cls for cls in public if is_bot(cls)]
        if bots:
            return bots
        for cls, name in classes.items():
            if is_bot(cls):
                raise NoBot(f"{name} is private, as its name begins with an underscore")
            if issubclass(cls, Bot):
                method = min(cls.__abstractmethods__)
                line = ": write `def decide(self, view):` in it" * (method == "decide")
                raise NoBot(f"{name} has no method called {method}{line}")
            if hasattr(cls, "decide"):
                raise NoBot(f"{name} must inherit from Bot: write class {name}(Bot)")
        if _is_starter(module):
            raise NoBot(f"{module._main} defines no Bot subclass. Write `class MyBot(Bot):`")
        if self._is_package:
            raise NoBot("its __init__.py gives no bot; import one, as in `from .bot import MyBot`")
        raise NoBot("it defines no Bot subclass; a helper's name must begin with an underscore")

    def _holds(self, name: str) -> bool:
        return name.split(".")[0] == _PACKAGE or _lies_in(name, self.folder)


def main_file(submission: str, is_package: bool) -> str:
    """The file that is run first."""
    return f"{submission}{os.sep}__init__.py" if is_package else submission


def is_bot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot) and not value.__abstractmethods__


def is_batched(bot: type[Bot]) -> bool:
    batch = sys.modules.get("arena.game.batch_bot")  # Not imported means not inherited from.
    return batch is not None and issubclass(bot, batch.BatchBot)


def describe(bot: type[Bot]) -> BotInfo:
    """What the referee needs to know of a bot. Raises `NoBot`."""
    decide = inspect.getattr_static(bot, "decide")
    if not is_batched(bot) and isinstance(decide, FunctionType) and not _takes(decide, 2):
        raise NoBot(f"{bot.__name__}.decide must begin `def decide(self, view):`")
    takes = [] if bot.__init__ is object.__init__ else _parameters(bot)
    named = [each for each in takes if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    anything = {"*": ""} if any(each.kind is each.VAR_KEYWORD for each in takes) else {}
    loads = inspect.getattr_static(bot, "load") is not vars(Bot)["load"]
    return BotInfo(
        name=bot.name,
        description=inspect.cleandoc(str(vars(bot).get("__doc__") or ""))[:1000],
        takes={each.name: _type_of(each) for each in named} | anything,
        required=tuple(each.name for each in named if each.default is each.empty),
        batched=is_batched(bot),
        preload_numpy=is_batched(bot) or loads,
        needs_solution=bool(bot._arena_needs_solution),
        is_base=any(map(is_bot, bot.__subclasses__())),
        unused_method=_unused_method(bot),
        observes=_observes(bot),
    )


def _observes(bot: type[Bot]) -> bool:
    """Raises `NoBot` if `observe` cannot be called with an event."""
    own = inspect.getattr_static(bot, "observe")
    if own is Bot.observe:
        return False
    try:
        if isinstance(own, FunctionType) and own.__code__.co_flags & _RUNS_LATER:
            raise TypeError
        inspect.signature(bot.observe).bind(*[None] * (2 if isinstance(own, FunctionType) else 1))
    except (TypeError, ValueError):
        raise NoBot(
            f"{bot.__name__}.observe is the hook that Arena calls with each event, so write it as "
            "`def observe(self, event)`, with no async or yield. Give a helper another name"
        ) from None
    return True


def _takes(function: FunctionType, arguments: int) -> bool:
    with suppress(TypeError):
        return bool(inspect.signature(function, follow_wrapped=False).bind(*[None] * arguments))
    return False


def _unused_method(bot: type[Bot]) -> str:
    if not is_batched(bot):
        return "decide_batch" if hasattr(bot, "decide_batch") else ""
    defines = (vars(each).keys() & {"decide", "decide_batch"} for each in bot.__mro__)
    return "decide" if next(filter(None, defines)) == {"decide"} else ""


def _parameters(bot: type[Bot]) -> list[inspect.Parameter]:
    return list(inspect.signature(bot.__init__).parameters.values())[1:]


def _type_of(parameter: inspect.Parameter) -> str:
    """The one simple type that a parameter's annotation or default points to, if there is one."""
    if parameter.annotation is not parameter.empty:
        types = set(re.findall(r"\b(?:int|float|str|bool)\b", str(parameter.annotation)))
        return types.pop() if len(types) == 1 else ""
    kinds = {int: "number", float: "float", str: "str", bool: "bool"}  # `weight=1` may take 1.5.
    return kinds.get(type(parameter.default), "")


def _new_module(spec: ModuleSpec, package_folder: str | None) -> ModuleType:
    module = ModuleType(spec.name)
    if package_folder:
        module.__path__ = spec.submodule_search_locations = [package_folder]
    module.__spec__, module.__loader__, module.__package__ = spec, spec.loader, spec.parent
    return module


def _listed(plugin: Any) -> list[type[Bot]]:
    bots = list(plugin.arena_bots() or ())
    if not bots or not all(map(is_bot, bots)):
        raise NoBot("arena_bots must return a list of Bot classes that can play")
    return bots


def _is_starter(module: ModuleType) -> bool:
    """Whether it is the `__init__.py` that an import wrote."""
    return vars(module).keys() >= {"_main", "_home", "_module"}


def _is_hook(module: ModuleType, name: str) -> bool:
    value = getattr(module, name)
    return isinstance(value, FunctionType) and hasattr(value, "arena_impl")


def _lies_in(module: str, place: str) -> bool:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return f"{file}{os.sep}".startswith(place + os.sep)
