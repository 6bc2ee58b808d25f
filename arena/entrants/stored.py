"""This module keeps entrants in the store, and gets them back."""

import json
from contextlib import suppress
from dataclasses import replace

import msgspec

from arena.entrants.discovery import Finder
from arena.errors import DamagedData
from arena.game.entrant import Entrant
from arena.hosting.snapshot import Manifest, Snapshot, digest_of
from arena.store.entrants import StoredEntrant, params_as_text
from arena.store.models import Run
from arena.store.store import Store
from arena.text import fingerprint


def as_stored(bot: Entrant, secret: str) -> StoredEntrant:
    """Return an entrant in the form that the store keeps. `secret` is the store's secret."""
    params = params_as_text(bot.params)
    sealed = fingerprint(bot.makeup(), secret if bot.person else "")
    return StoredEntrant(
        key=bot.key,
        name=bot.name,
        person=bot.person,
        source=replace(bot.source, bot_class=None),
        info=bot.info,
        params=params,
        version=bot.version,
        season_version=bot.season_version,
        sealed_code=sealed,
        yardstick=bot.yardstick,
        stand_in=bot.stand_in,
        season_name=bot.season_name,
        earlier_names=bot.earlier_names,
    )


def keep_code(store: Store, run: Run, snapshot: Snapshot) -> None:
    """Copy the files of a run's bots into the store."""
    bots = (*run.setup.entrants, *run.setup.barred)
    digests = {bot.source.digest for bot in bots if bot.source.in_folder}
    names = set[str]()
    for digest in digests:
        for part in snapshot.parts_of(digest):
            names.update(part)
    store.code.keep(run.id, {name: snapshot.path(name) for name in sorted(names)})


def can_restore(stored: StoredEntrant) -> bool:
    """Whether a stored bot can play again. No code is stored for a plugin's or a script's bot."""
    return stored.has_code and (stored.source.in_folder or stored.source.built_in)


def stored_manifest(store: Store, digest: str) -> Manifest:
    """Read the stored list of a bot's files, with each one's hash by its path.

    A list that is missing or damaged is returned empty.
    """
    with suppress(ValueError, msgspec.ValidationError), store.code.open(f"{digest}.json") as file:
        manifest = msgspec.convert(json.load(file), dict[str, str])
        if digest_of(manifest) == digest:
            return manifest
    return {}


def restore_code(store: Store, finder: Finder, bot: Entrant) -> None:
    """Give the finder a stored bot's files. Raises `DamagedData` if they have changed."""
    if not bot.source.in_folder:
        return
    finder.admit(bot.source)
    snapshot = finder.launcher.hosting.snapshot
    damaged = DamagedData(f"The stored code of {bot.name} is damaged.")
    manifest = stored_manifest(store, bot.source.digest)
    if not manifest:
        raise damaged
    for file_hash in manifest.values():
        if not snapshot.path(file_hash).exists():
            with store.code.open(file_hash) as file:
                if snapshot.add_file(file, runnable=file_hash.endswith("x")) != file_hash:
                    raise damaged
    snapshot.add_manifest(manifest)
