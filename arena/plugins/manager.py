"""Calling the installed plugins. One that fails is named and passed over."""

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

import pluggy

from arena.news import note
from arena.plugins import hooks
from arena.text import fold_key

Item = TypeVar("Item")


class Plugins:
    """The installed plugins. `broken` holds the error of each that did not load, by name."""

    def __init__(self) -> None:
        self._manager = _new_manager()
        self._origins: dict[int, str] = {}
        installed, self.broken = _installed()
        for reference, plugin in installed.items():
            self._manager.register(plugin, reference)
            for hook in self._manager.get_hookcallers(plugin) or ():
                for each in hook.get_hookimpls():
                    if each.plugin is plugin:
                        guard = _guard_wrapper if each.wrapper or each.hookwrapper else self._guard
                        each.function = guard(each.function, reference, hook.name)  # type: ignore[misc]

    def notify(self, hook: str, **arguments: object) -> None:
        """Call a hook that returns nothing."""
        getattr(self._manager.hook, hook)(**arguments)

    def collect(self, hook: str, built_in: object) -> list[Any]:
        """Arena's own answer, then each plugin's. Wrappers see them all, and may change them."""
        answers = getattr(self._manager.hook, hook).call_extra([lambda: built_in], {})
        if not isinstance(answers, list | tuple):
            note(f"A plugin's wrapper of {hook} must return the list of answers.")
            return [built_in]
        oldest_first = answers[::-1]  # pluggy calls the newest plugin first.
        return sorted(oldest_first, key=lambda answer: answer is not built_in)

    def named(
        self, hook: str, built_in: Mapping[str, Item], is_valid: Callable[[object], bool]
    ) -> dict[str, Item]:
        """The answers of a hook that returns things by name. No name can be taken twice."""
        found: dict[str, Item] = {}
        for answer in self.collect(hook, dict(built_in)):
            for name, value in (answer if isinstance(answer, Mapping) else {"?": answer}).items():
                plugin = f"The plugin {self.origin(answer)}"
                if not isinstance(name, str) or not is_valid(value):
                    note(f"{plugin} gave {hook} a wrong kind of value for '{name}'.")
                elif fold_key(name) in map(fold_key, found):
                    note(f"{plugin} cannot supply '{name}': that name is taken.")
                else:
                    found[name] = value
        return found

    def origin(self, thing: object) -> str:
        """The plugin that gave an answer, or an item of a list."""
        return self._origins.get(id(thing), "that wraps the hook")

    def _guard(self, function: Callable[..., Any], plugin: str, hook: str) -> Callable[..., Any]:
        def call(*arguments: object) -> object:
            try:
                answer = function(*arguments)
                if answer is not None and not isinstance(answer, Mapping):
                    answer = list(answer) if isinstance(answer, Iterable) else [answer]
            except Exception as error:
                _report(plugin, hook, error)
                return None
            self._origins |= dict.fromkeys(map(id, [answer, *(answer or ())]), plugin)
            return answer

        return call


def _guard_wrapper(function: Callable[..., Any], plugin: str, hook: str) -> Callable[..., Any]:
    def wrap(*arguments: object) -> Generator[None, object, object]:
        try:
            wrapper = function(*arguments)
            next(wrapper)
        except Exception as error:
            _report(plugin, hook, error)
            return (yield)
        answers = yield
        try:
            wrapper.send(answers)
        except StopIteration as finished:
            return finished.value
        except Exception as error:
            _report(plugin, hook, error)
        return answers

    return wrap


def _report(plugin: str, hook: str, error: Exception) -> None:
    note(f"The plugin {plugin} failed in {hook}: {error!r}")


def _new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("arena")
    manager.add_hookspecs(hooks)
    return manager


@cache
def _installed() -> tuple[dict[str, object], dict[str, str]]:
    """Each is tried alone, since pluggy would stop at the first broken one."""
    sound, broken = {}, {}
    for point in sorted(entry_points(group="arena"), key=lambda point: point.name):
        try:
            plugin, trial = point.load(), _new_manager()
            trial.register(plugin, point.name)
            trial.check_pending()  # Or a misspelt hook would be ignored.
            sound[point.value] = plugin
        except Exception as error:
            broken[point.name] = f"{type(error).__name__}: {error}"
    return sound, broken


@cache
def plugin_packages() -> tuple[str, ...]:
    """The top-level packages that the installed plugins are in."""
    found = {point.module.partition(".")[0] for point in entry_points(group="arena")}
    return tuple(sorted(found - {"arena"}))
