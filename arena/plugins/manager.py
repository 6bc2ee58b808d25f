"""The plugin manager. The built-in bots, presets and formats come in as any plugin's do."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

import pluggy

from arena import strategies
from arena.formats import FORMATS
from arena.formats.base import Format
from arena.game.bot import Bot
from arena.game.rules import PRESETS, Rules
from arena.hosting.entrant import NotLoaded
from arena.plugins import hooks
from arena.text import fold_key
from arena.tournament.notes import say

BUILT_IN = "arena.strategies"


class _BuiltIn:
    @hooks.hookimpl
    def arena_bots(self) -> list[type[Bot]]:
        return [getattr(strategies, name) for name in strategies.__all__]

    @hooks.hookimpl
    def arena_rule_presets(self) -> dict[str, Rules]:
        return PRESETS

    @hooks.hookimpl
    def arena_formats(self) -> dict[str, type[Format]]:
        return FORMATS


class Plugins:
    """A plugin that fails is named and passed over; it never stops a tournament."""

    def __init__(self) -> None:
        self._manager = pluggy.PluginManager("arena")
        self._manager.add_hookspecs(hooks)
        self.register(_BuiltIn(), BUILT_IN)
        installed, self.broken = _installed()
        for reference, plugin in installed.items():
            self.register(plugin, reference)

    def register(self, plugin: object, name: str) -> None:
        self._manager.register(plugin, name)

    def ask(self, hook: str, **arguments: Any) -> Iterator[tuple[str, Any]]:
        """Each plugin's name and answer, the built-ins first."""
        plugins = dict(self._manager.list_name_plugin())
        for each in getattr(self._manager.hook, hook).get_hookimpls():
            others = [plugin for plugin in plugins.values() if plugin is not each.plugin]
            try:
                for answer in self._manager.subset_hook_caller(hook, others)(**arguments):
                    yield each.plugin_name, answer if isinstance(answer, Mapping) else list(answer)
            except Exception as error:
                say(f"The plugin {each.plugin_name} failed in {hook}: {error!r}")

    def announce(self, hook: str, **arguments: Any) -> None:
        for _ in self.ask(hook, **arguments):
            pass


def rule_presets() -> dict[str, Rules]:
    return _named("arena_rule_presets", lambda value: isinstance(value, Rules))


def formats() -> dict[str, type[Format]]:
    return _named("arena_formats", lambda v: isinstance(v, type) and issubclass(v, Format))


def _named(hook: str, is_sound: Callable[[object], bool]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for plugin, answer in Plugins().ask(hook):
        for name, value in (answer if isinstance(answer, Mapping) else {"?": None}).items():
            if not isinstance(name, str) or not is_sound(value):
                say(f"The plugin {plugin} gave {hook} a wrong kind of value for '{name}'.")
            elif fold_key(name) in map(fold_key, found):
                say(f"The plugin {plugin} cannot supply '{name}': that name is taken.")
            else:
                found[name] = value
    return found


@cache
def _installed() -> tuple[dict[str, object], list[NotLoaded]]:
    """Each is tried alone, since pluggy would stop at the first broken one."""
    sound, broken = {}, []
    for point in sorted(entry_points(group="arena"), key=lambda point: point.name):
        try:
            trial = pluggy.PluginManager("arena")
            trial.add_hookspecs(hooks)
            trial.register(plugin := point.load(), point.name)
            trial.check_pending()  # Or a misspelt hook would be ignored.
            sound[point.value] = plugin
        except Exception as error:
            broken.append(NotLoaded(f"plugin {point.name}", f"{type(error).__name__}: {error}"))
    return sound, broken
