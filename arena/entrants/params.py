"""This module reads a bot's parameters, each as the type that the bot expects."""

import json
from dataclasses import replace
from typing import Any

from arena.config.parsing import ParamReader, Value
from arena.game.entrant import Entrant


def with_params(bot: Entrant, params: dict[str, Any], name: str = "") -> Entrant:
    """Return the bot with more parameters. They are added to its label, unless it gets a `name`."""
    if name:
        label = name
    elif params:
        listed = ", ".join(f"{key}={value}" for key, value in params.items())
        label = f"{bot.name}({listed})"[:200]
    else:
        label = bot.name
    plain_name = bot.plain_name or bot.name
    return replace(bot, name=label, params=bot.params | params, plain_name=plain_name)


def read_params(bot: Entrant, value: Value | None, reader: ParamReader) -> dict[str, Any]:
    """Read a mapping of parameters, each as the type that the bot expects."""
    return {
        key: read_param(bot, key, part, reader) for key, part in param_values(bot, value).items()
    }


def missing_params(bot: Entrant) -> str:
    """Say which required parameters a bot lacks, or return "" if it has them all."""
    missing = [key for key in bot.info.required if key not in bot.params]
    if not missing:
        return ""
    return f"{bot.info.name} needs a value for {', '.join(missing)}"


def read_param(bot: Entrant, key: str, value: Value, reader: ParamReader) -> Any:
    """Read one parameter's value as the type that the bot expects. A program's must fit JSON."""
    parsed = reader.read(value, (bot.origin, key), bot.info.takes.get(key, ""))
    if bot.source.kind == "program":
        try:
            json.dumps(parsed, allow_nan=False)
        except (ValueError, TypeError):
            raise value.mistake(f"{key} goes to a program as JSON, which cannot hold it.") from None
    return parsed


def param_values(bot: Entrant, value: Value | None) -> dict[str, Value]:
    """Return the unread value of each parameter. Raises at one that the bot does not take."""
    if value is None:
        return {}
    pairs = value.pairs()
    if not pairs:
        return {}
    if not bot.info.takes:
        first_key, _ = pairs[0]
        raise first_key.mistake(f"{bot.name} takes no parameters: its __init__ names none.")
    known = [key for key in bot.info.takes if key != "*"]
    # A * means that the bot takes parameters of any name.
    if "*" in bot.info.takes:
        known = [part.key for _, part in pairs] + known
    return value.mapping(known, keep_empty=True)
