"""Entrants as the store keeps them, so that they can play again with the code that they had."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import msgspec
import yaml

from arena.errors import DamagedData
from arena.hosting.entrant import BotInfo, Entrant, Source
from arena.hosting.snapshot import Snapshot, digest_of
from arena.store.models import KeptBot, Run
from arena.store.store import Store


class _Loader(yaml.SafeLoader):
    """Plain data and tuples, since the text may come from a file that someone was sent."""


def _tuple(loader: Any, node: Any) -> tuple[Any, ...]:
    return tuple(loader.construct_sequence(node, deep=True))


_Loader.add_constructor("tag:yaml.org,2002:python/tuple", _tuple)


def params_as_text(params: dict[str, Any]) -> str:
    """As YAML, which unlike JSON tells tuples from lists, and keys that are numbers from text."""
    return yaml.dump(params, sort_keys=False) if params else ""


def params_from_text(text: str) -> dict[str, Any]:
    try:
        return msgspec.convert(yaml.load(text, _Loader) or {}, dict[str, Any])
    except (msgspec.ValidationError, yaml.YAMLError, ValueError, RecursionError):
        raise DamagedData("A bot's parameters cannot be read.") from None


def kept_bot(bot: Entrant) -> KeptBot:
    params = params_as_text(bot.params)
    return KeptBot(
        bot.name,
        asdict(replace(bot.source, bot_class=None)),
        asdict(bot.info),
        params,
        bot.person,
        bot.dice_name,
    )


def entrants_of(run: Run) -> list[Entrant]:
    """None, if the run is from before code was kept."""
    try:
        return [
            Entrant(
                kept.name,
                msgspec.convert(kept.source, Source),
                msgspec.convert(kept.info, BotInfo),
                params_from_text(kept.params),
                kept.person,
                kept.dice_name,
            )
            for kept in run.setup.entrants
        ]
    except (msgspec.ValidationError, DamagedData) as error:
        raise run.damaged(error) from None


def params_of(run: Run, name: str) -> dict[str, Any]:
    """An entrant's. A run from before code was kept has them only as JSON could hold them."""
    kept = (bot.params for bot in entrants_of(run) if bot.name == name)
    return next(kept, run.setup.made_from[name].params)


def keep_code(store: Store, run: Run, snapshot: Snapshot, bots: Iterable[Entrant]) -> None:
    digests = {bot.source.digest for bot in bots if bot.source.in_folder}
    names = {name for digest in digests for part in snapshot.parts_of(digest) for name in part}
    store.code.keep(run.id, {name: snapshot.path(name) for name in sorted(names)})


def restore_code(store: Store, snapshot: Snapshot, bot: Entrant) -> None:
    """Put a bot's files back into a snapshot. Raises `DamagedData` if they have changed."""
    if not bot.source.in_folder:
        return
    lost = DamagedData(f"The stored code of {bot.name} is damaged.")
    try:
        with store.code.open(f"{bot.source.digest}.json") as listed:
            manifest = msgspec.convert(json.load(listed), dict[str, str])
    except (ValueError, msgspec.ValidationError):
        raise lost from None
    if digest_of(manifest) != bot.source.digest:
        raise lost
    for file_hash in manifest.values():
        if not snapshot.path(file_hash).exists():
            with store.code.open(file_hash) as file:
                if snapshot.add_file(file, runnable=file_hash.endswith("x")) != file_hash:
                    raise lost
    snapshot.add_manifest(manifest)
