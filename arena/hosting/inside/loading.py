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
from contextlib import chdir, contextmanager
from dataclasses import replace
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import FunctionType, ModuleType
from typing import Any

from arena.game.bot import Bot
from arena.game.entrant import BAD_NAME, BotInfo, is_name
from arena.hosting.inside.shadowing import shadowed_modules

_PACKAGE = "bots"
_RUNS_LATER = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_NAMED_KINDS = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


class NoBot(ValueError):
    """The code loads but gives no bot. The message says why."""


class Workspace:
    """Makes a bot's files importable as the package `bots`.

    Its folders come last on `sys.path`, so helpers can be imported and `random.py` shadows nothing.
    Only an imported submission puts its own folders first; see `shadowing`. Several workspaces can
    take turns in one process, each with modules of its own.
    """

    def __init__(self, location: str | type[Bot], folder: str = "", bytecode: bytes = b"") -> None:
        """Note where a bot's code is. None of it is run yet.

        `location` is a name in `folder`, or else a module or a class. `bytecode` is that of the
        submission's main file, if it has been compiled already.
        """
        self.folder = folder
        self._location = location
        self._bytecode = bytecode
        self._submission = f"{folder}{os.sep}{location}"
        self._modules: dict[str, ModuleType] = {}
        self._paths: list[str] = []
        self._shadowed: set[str] = set()
        if folder:
            self._is_package = os.path.isdir(self._submission)
            # In the parent, a process that the bot starts with `spawn` finds the package too.
            parent = folder.rpartition(os.sep)[0]
            self._paths = [folder, parent]
            self._modules[_PACKAGE] = _new_module(ModuleSpec(_PACKAGE, None), folder)
            if self._is_package:
                self._paths.insert(0, self._submission)
                self._shadowed = shadowed_modules(self._submission)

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
        modules_before = set(sys.modules)
        path_before = sys.path[:]
        dont_write_bytecode = sys.dont_write_bytecode
        try:
            with chdir(self._paths[0]):
                self.enter()
                yield
        finally:
            added = sys.modules.keys() - modules_before
            self._modules = {name: sys.modules[name] for name in added if self._holds(name)}
            for name in self._modules:
                del sys.modules[name]
            sys.modules.update(displaced)
            sys.path[:] = path_before
            sys.dont_write_bytecode = dont_write_bytecode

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
            bot_or_plugin = pkgutil.resolve_name(self._location)
            return [bot_or_plugin] if is_bot(bot_or_plugin) else _listed(bot_or_plugin)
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
        starter = vars(self._module) if _is_starter(self._module) else {}
        file = starter.get("_main", self._location)
        passed_over = tuple(starter.get("_passed_over", ()))
        return [
            replace(describe(bot), plays=f"{bot.__name__} in {file}", passed_over=passed_over)
            for bot in bots
        ]

    def bot(self, own_name: str) -> type[Bot]:
        """Run the source's code, and return its bot of this name. Raises `NoBot`.

        A file is not checked again, since `bots` has checked it before.
        """
        if self.folder:
            module = self._import(str(self._location))
            bots = self._offered(module)
        else:
            bots = self.bots()
        for bot in bots:
            if bot.name == own_name:
                return bot
        raise NoBot(f"it no longer holds a bot called {own_name}")

    def _offered(self, module: ModuleType) -> list[type[Bot]]:
        """Return the bots that a module lists in `arena_bots`, or else those that it defines."""
        return _listed(module) if hasattr(module, "arena_bots") else self._defined(module)

    def _import(self, location: str) -> ModuleType:
        """Run the submission's main file as a module of the package `bots`, and return that."""
        # It may have a name such as `my.bot.py` or `Bot.PY`, which no import statement can find.
        stem = (location if self._is_package else location[:-3]).replace(".", "_")
        name = f"{_PACKAGE}.{stem}"
        file = main_file(self._submission, self._is_package)
        loader = SourceFileLoader(name, file)
        spec = ModuleSpec(name, loader, origin=file)
        module = sys.modules[name] = _new_module(
            spec, self._submission if self._is_package else None
        )
        module.__file__ = file
        spec.has_location = True
        setattr(sys.modules[_PACKAGE], stem, module)
        code: Any = marshal.loads(self._bytecode) if self._bytecode else loader.get_code(name)
        exec(code, vars(module))
        return module

    def _defined(self, module: ModuleType) -> list[type[Bot]]:
        """Return a module's public bots that the submission itself defines, or raise `NoBot`."""
        classes = {  # It is filled backwards, so that a class keeps the first of its names.
            value: name
            for name, value in reversed(vars(module).items())
            if isinstance(value, type) and _lies_in(value.__module__, self._submission)
        }
        public = [cls for cls, name in reversed(classes.items()) if not name.startswith("_")]
        bots = [cls for cls in public if is_bot(cls)]
        if not bots:
            raise NoBot(self._why_no_bot(module, classes))
        return bots

    def _why_no_bot(self, module: ModuleType, classes: dict[type, str]) -> str:
        """Tell an author why a module gives no bot. `classes` maps its classes to their names."""
        for cls, name in classes.items():
            if is_bot(cls):
                return f"{name} is private, as its name begins with an underscore"
            if issubclass(cls, Bot):
                method = min(cls.__abstractmethods__)
                reason = f"{name} has no method called {method}"
                if method == "decide":
                    reason += ": write `def decide(self, view):` in it"
                return reason
            if hasattr(cls, "decide"):
                return f"{name} must inherit from Bot: write class {name}(Bot)"
        if _is_starter(module):
            return f"{module._main} defines no Bot subclass. Write `class MyBot(Bot):`"
        if self._is_package:
            return "its __init__.py gives no bot; import one, as in `from .bot import MyBot`"
        return "it defines no Bot subclass; a helper's name must begin with an underscore"

    def _holds(self, name: str) -> bool:
        """Whether the loaded module of this name is one of the bot's files."""
        return name.split(".")[0] == _PACKAGE or _lies_in(name, self.folder)


def main_file(submission: str, is_package: bool) -> str:
    """Return the submission's file that is run first."""
    return f"{submission}{os.sep}__init__.py" if is_package else submission


def is_bot(value: object) -> bool:
    """Whether a value is a subclass of `Bot` that has no abstract method left."""
    return isinstance(value, type) and issubclass(value, Bot) and not value.__abstractmethods__


def is_batched(bot: type[Bot]) -> bool:
    """Whether a bot is a `BatchBot`. This finds out without importing NumPy."""
    batch = sys.modules.get("arena.game.batch_bot")  # Not imported means not inherited from.
    return batch is not None and issubclass(bot, batch.BatchBot)


def describe(bot: type[Bot]) -> BotInfo:
    """Return what the referee needs to know of a bot. Raises `NoBot`."""
    batched = is_batched(bot)
    decide = inspect.getattr_static(bot, "decide")
    if not batched and isinstance(decide, FunctionType) and not _can_take(decide, arguments=2):
        raise NoBot(f"{bot.__name__}.decide must begin `def decide(self, view):`")
    parameters = _parameters(bot)
    named = [parameter for parameter in parameters if parameter.kind in _NAMED_KINDS]
    takes = {parameter.name: _type_of(parameter) for parameter in named}
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        takes["*"] = ""
    required = [parameter.name for parameter in named if parameter.default is parameter.empty]
    has_own_load = inspect.getattr_static(bot, "load") is not vars(Bot)["load"]
    return BotInfo(
        name=bot.name,
        description=inspect.cleandoc(str(vars(bot).get("__doc__") or ""))[:1000],
        takes=takes,
        required=tuple(required),
        batched=batched,
        preload_numpy=batched or has_own_load,
        needs_solution=bool(bot._arena_needs_solution),
        is_base=any(map(is_bot, bot.__subclasses__())),
        unused_method=_unused_method(bot),
        observes=_observes(bot),
        takes_over=bool(_classes_that_take_over(bot)),
        knows_of_offers=knows_of_offers(bot),
    )


def _classes_that_take_over(bot: type[Bot]) -> list[type]:
    """Return those of a bot's classes that answer offers, beyond the default of declining."""
    methods = {"take_over", "take_over_batch"} if is_batched(bot) else {"take_over"}
    return [
        cls
        for cls in bot.__mro__
        if methods & vars(cls).keys() and not cls.__module__.startswith("arena.game.")
    ]


def knows_of_offers(bot: type[Bot]) -> bool:
    """Whether a bot answers offers by its author's code, and not only as a built-in bot does."""
    return any(
        not cls.__module__.startswith("arena.strategies.") for cls in _classes_that_take_over(bot)
    )


def _observes(bot: type[Bot]) -> bool:
    """Whether a bot has its own `observe`. Raises `NoBot` if that cannot take an event."""
    observe = inspect.getattr_static(bot, "observe")
    if observe is Bot.observe:
        return False
    if not _can_take_event(bot, observe):
        raise NoBot(
            f"{bot.__name__}.observe is the hook that Arena calls with each event, so write it as "
            "`def observe(self, event)`, with no async or yield. Give a helper another name"
        )
    return True


def _can_take_event(bot: type[Bot], observe: object) -> bool:
    """Whether `observe`, as the class holds it, runs at once when it is called with an event."""
    arguments = ["event"]
    if isinstance(observe, FunctionType):
        if observe.__code__.co_flags & _RUNS_LATER:
            return False
        arguments = ["self", "event"]
    try:
        inspect.signature(bot.observe).bind(*arguments)
    except (TypeError, ValueError):
        return False
    return True


def _can_take(function: FunctionType, arguments: int) -> bool:
    """Whether a function can be called with this many positional arguments."""
    try:
        inspect.signature(function, follow_wrapped=False).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _unused_method(bot: type[Bot]) -> str:
    """Name the deciding method that a bot has but Arena will never call, or return ""."""
    if not is_batched(bot):
        return next(
            (name for name in ("decide_batch", "take_over_batch") if hasattr(bot, name)), ""
        )
    for cls in bot.__mro__:
        if "decide_batch" in vars(cls):
            break
        if "decide" in vars(cls):
            return "decide"
    return ""


def _parameters(bot: type[Bot]) -> list[inspect.Parameter]:
    """Return the parameters of a bot's `__init__`, without `self`."""
    if bot.__init__ is object.__init__:
        return []
    return list(inspect.signature(bot.__init__).parameters.values())[1:]


def _type_of(parameter: inspect.Parameter) -> str:
    """Name the one simple type that a parameter's annotation or default points to, if any."""
    if parameter.annotation is not parameter.empty:
        types = set(re.findall(r"\b(?:int|float|str|bool)\b", str(parameter.annotation)))
        return types.pop() if len(types) == 1 else ""
    kinds = {int: "number", float: "float", str: "str", bool: "bool"}  # `weight=1` may take 1.5.
    return kinds.get(type(parameter.default), "")


def _new_module(spec: ModuleSpec, package_folder: str | None) -> ModuleType:
    """Make an empty module for a spec. With `package_folder`, it is a package in that folder."""
    module = ModuleType(spec.name)
    if package_folder:
        module.__path__ = spec.submodule_search_locations = [package_folder]
    module.__spec__ = spec
    module.__loader__ = spec.loader
    module.__package__ = spec.parent
    return module


def _listed(plugin: Any) -> list[type[Bot]]:
    """Return the bots that `arena_bots` lists, or raise `NoBot`."""
    bots = list(plugin.arena_bots() or ())
    if not bots or not all(map(is_bot, bots)):
        raise NoBot("arena_bots must return a list of Bot classes that can play")
    return bots


def _is_starter(module: ModuleType) -> bool:
    """Whether a module is the `__init__.py` that `arena import` wrote."""
    return vars(module).keys() >= {"_main", "_home", "_module"}


def _is_hook(module: ModuleType, name: str) -> bool:
    """Whether this name in a module is a function that is marked as a plugin's hook."""
    value = getattr(module, name)
    return isinstance(value, FunctionType) and hasattr(value, "arena_impl")


def _lies_in(module: str, place: str) -> bool:
    """Whether a loaded module's file is `place`, or lies within it."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return f"{file}{os.sep}".startswith(place + os.sep)
