"""A bot's parameters, each read as the type that the bot expects."""

import json
from dataclasses import replace
from typing import Any

from arena.config.parsing import ParamReader, Value
from arena.game.entrant import Entrant


def with_params(bot: Entrant, params: dict[str, Any], name: str = "") -> Entrant:
    listed = ", ".join(f"{key}={value}" for key, value in params.items())
    name = name or (f"{bot.name}({listed})"[:200] if params else bot.name)
    return replace(
        bot, name=name, params=bot.params | params, plain_name=bot.plain_name or bot.name
    )


def read_params(bot: Entrant, value: Value | None, reader: ParamReader) -> dict[str, Any]:
    """Each value as the type that the bot expects."""
    return {
        key: read_param(bot, key, part, reader) for key, part in param_values(bot, value).items()
    }


def missing_params(bot: Entrant) -> str:
    missing = [key for key in bot.info.required if key not in bot.params]
    return f"{bot.info.name} needs a value for {', '.join(missing)}" if missing else ""


def read_param(bot: Entrant, key: str, value: Value, reader: ParamReader) -> Any:
    found = reader.read(value, (bot.origin, key), bot.info.takes.get(key, ""))
    if bot.source.kind == "program":
        try:
            json.dumps(found, allow_nan=False)
        except (ValueError, TypeError):
            raise value.mistake(f"{key} goes to a program as JSON, which cannot hold it.") from None
    return found


def param_values(bot: Entrant, value: Value | None) -> dict[str, Value]:
    pairs = value.pairs() if value else []
    if not (value and pairs):
        return {}
    if not bot.info.takes:
        raise pairs[0][0].mistake(f"{bot.name} takes no parameters: its __init__ names none.")
    known = [key for key in bot.info.takes if key != "*"]
    if "*" in bot.info.takes:
        known = [part.key for _, part in pairs] + known
    return value.mapping(known, keep_empty=True)
