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
            self._guard_hooks(plugin, reference)

    def notify(self, hook: str, **arguments: object) -> None:
        """Call a hook that returns nothing."""
        getattr(self._manager.hook, hook)(**arguments)

    def collect(self, hook: str, built_in: object) -> list[Any]:
        """Call a hook, and return the answers: first `built_in`, Arena's own, then each plugin's.

        A plugin that wraps the hook sees all the answers, and may change them.
        """
        answers = getattr(self._manager.hook, hook).call_extra([lambda: built_in], {})
        if not isinstance(answers, list | tuple):
            note(f"A plugin's wrapper of {hook} must return the list of answers.")
            return [built_in]
        oldest_first = answers[::-1]  # pluggy calls the newest plugin first.
        return sorted(oldest_first, key=lambda answer: answer is not built_in)  # Arena's is first.

    def named(
        self, hook: str, built_in: Mapping[str, Item], is_valid: Callable[[object], bool]
    ) -> dict[str, Item]:
        """Call a hook that returns things by name, and return them all, with the `built_in` ones.

        A plugin's thing is left out, with a note, if its name is taken or it fails `is_valid`.
        """
        by_name: dict[str, Item] = {}
        for answer in self.collect(hook, dict(built_in)):
            plugin = f"The plugin {self.origin(answer)}"
            offered = answer if isinstance(answer, Mapping) else {"?": answer}
            for name, value in offered.items():
                if not isinstance(name, str) or not is_valid(value):
                    note(f"{plugin} gave {hook} a wrong kind of value for '{name}'.")
                elif fold_key(name) in map(fold_key, by_name):
                    note(f"{plugin} cannot supply '{name}': that name is taken.")
                else:
                    by_name[name] = value
        return by_name

    def origin(self, thing: object) -> str:
        """Name the plugin that gave an answer, or an item in one.

        The words are meant to follow "The plugin".
        """
        return self._origins.get(id(thing), "that wraps the hook")

    def _guard_hooks(self, plugin: object, reference: str) -> None:
        """Replace each of a registered plugin's hook functions with a guarded one."""
        for hook in self._manager.get_hookcallers(plugin) or ():
            for implementation in hook.get_hookimpls():
                if implementation.plugin is not plugin:
                    continue
                is_wrapper = implementation.wrapper or implementation.hookwrapper
                guard = _guard_wrapper if is_wrapper else self._guard
                guarded = guard(implementation.function, reference, hook.name)
                implementation.function = guarded  # type: ignore[misc]

    def _guard(self, function: Callable[..., Any], plugin: str, hook: str) -> Callable[..., Any]:
        """Wrap a hook's function so that its errors are reported and not raised.

        An answer that is no mapping becomes a list. The plugin is noted as the answer's `origin`.
        """

        def call(*arguments: object) -> object:
            try:
                answer = function(*arguments)
                if answer is not None and not isinstance(answer, Mapping):
                    answer = list(answer) if isinstance(answer, Iterable) else [answer]
            except Exception as error:
                _report(plugin, hook, error)
                return None
            self._origins[id(answer)] = plugin
            if answer:
                self._origins |= dict.fromkeys(map(id, answer), plugin)
            return answer

        return call


def _guard_wrapper(function: Callable[..., Any], plugin: str, hook: str) -> Callable[..., Any]:
    """Wrap a hook wrapper so that, if it fails, the error is reported and the answers pass on."""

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
    """Tell the user that a plugin failed in a hook."""
    note(f"The plugin {plugin} failed in {hook}: {error!r}")


def _new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("arena")
    manager.add_hookspecs(hooks)
    return manager


@cache
def _installed() -> tuple[dict[str, object], dict[str, str]]:
    """Load the plugins. Return the sound ones by reference, and the errors of the others by name.

    Each is tried alone, since pluggy would stop at the first broken one.
    """
    sound = {}
    broken = {}
    for point in sorted(entry_points(group="arena"), key=lambda point: point.name):
        try:
            plugin = point.load()
            trial = _new_manager()
            trial.register(plugin, point.name)
            trial.check_pending()  # Or a misspelt hook would be ignored.
            sound[point.value] = plugin
        except Exception as error:
            broken[point.name] = f"{type(error).__name__}: {error}"
    return sound, broken


@cache
def plugin_packages() -> tuple[str, ...]:
    """Return the top-level packages that the installed plugins are in."""
    packages = {point.module.partition(".")[0] for point in entry_points(group="arena")}
    return tuple(sorted(packages - {"arena"}))
