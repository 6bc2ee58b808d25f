"""Keeping entrants in the store, and getting them back: `MyBot@week-2` and `MyBot@7`."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec

from arena.config.hand_ins.records import HandIn
from arena.entrants.discovery import Finder
from arena.errors import DamagedData, InputError
from arena.game.entrant import Entrant
from arena.history.opening import history_of
from arena.hosting.snapshot import Manifest, Snapshot, digest_of
from arena.naming import called
from arena.store.entrants import StoredEntrant, code_hash, params_as_text
from arena.store.models import Run
from arena.store.store import Store, nearest_store
from arena.text import fingerprint, fold, suggest


@dataclass(frozen=True)
class Entry:
    """What a run keeps of how a person's code came to be there."""

    hand_in: HandIn | None = None
    late: bool = False
    refused: str = ""
    """Why the person's latest hand-in was held or refused, so that this earlier one plays."""

    @classmethod
    def of(cls, stored: StoredEntrant) -> "Entry":
        return cls(stored.hand_in, stored.late, stored.refused)


def as_stored(bot: Entrant, secret: str, entry: Entry) -> StoredEntrant:
    """`secret` is the store's."""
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
        code_hash=code_hash(sealed, params),
        sealed_code=sealed,
        refused=entry.refused,
        late=entry.late,
        hand_in=entry.hand_in,
    )


def keep_code(store: Store, run: Run, snapshot: Snapshot, bots: Iterable[Entrant]) -> None:
    digests = {bot.source.digest for bot in bots if bot.source.in_folder}
    names = {name for digest in digests for part in snapshot.parts_of(digest) for name in part}
    store.code.keep(run.id, {name: snapshot.path(name) for name in sorted(names)})


def can_restore(stored: StoredEntrant) -> bool:
    """The store has no code of a plugin's or a script's bot."""
    return stored.has_code and (stored.source.in_folder or stored.source.built_in)


def stored_manifest(store: Store, digest: str) -> Manifest:
    """Empty if it is missing or damaged."""
    with suppress(ValueError, msgspec.ValidationError), store.code.open(f"{digest}.json") as listed:
        manifest = msgspec.convert(json.load(listed), dict[str, str])
        return manifest if digest_of(manifest) == digest else {}
    return {}


def restore_code(store: Store, finder: Finder, bot: Entrant) -> None:
    """Give the finder a stored bot's files. Raises `DamagedData` if they have changed."""
    if not bot.source.in_folder:
        return
    finder.admit(bot.source)
    snapshot = finder.launcher.hosting.snapshot
    lost = DamagedData(f"The stored code of {bot.name} is damaged.")
    manifest = stored_manifest(store, bot.source.digest)
    if not manifest:
        raise lost
    for file_hash in manifest.values():
        if not snapshot.path(file_hash).exists():
            with store.code.open(file_hash) as file:
                if snapshot.add_file(file, runnable=file_hash.endswith("x")) != file_hash:
                    raise lost
    snapshot.add_manifest(manifest)


def stored_version(finder: Finder, text: str) -> Entrant:
    """Editions of the finder's own tournament come first."""
    name, _, when = (part.strip() for part in text.rpartition("@"))
    path = finder.settings.store_path
    with Store(path if path.exists() or not nearest_store().exists() else nearest_store()) as store:
        runs = [run for run in store.runs() if run.is_readable]
        season = history_of(finder.settings, store).season
        number = re.fullmatch(r"(?:run[ -]?)?([0-9]{1,9})", fold(when))
        spellings = fold(when), fold(when).removeprefix("edition ")
        editions = [run for run in runs if run.finished and fold(run.edition or "@") in spellings]
        editions = [run for run in editions if run.season == season] or editions
        candidates = [run for run in runs if number and run.id == int(number[1])] + editions[::-1]
        if not candidates:
            known = dict.fromkeys(run.edition for run in runs if run.edition)
            hint = (
                suggest(when, known)
                or " `arena runs` lists the runs. Of `run --watch`, only the latest is kept."
            )
            raise InputError(f"There is no edition or run '{when}', as in {text}.{hint}")
        found = {run: each for run in candidates for each in [_only_in(run, name)] if each}
        if not found:
            first = next((each.id for each in runs if _called_in(each, name)), None)
            hint = (
                f" It first played in run {first}."
                if first
                else suggest(name, candidates[0].labels.values())
            )
            raise InputError(f"No bot called '{name}' played in run {candidates[0].id}.{hint}")
        (run, stored), *others = found.items()
        if number and others and run not in editions and others[0][1].version != stored.version:
            raise InputError(f"Write '{name}@run {when}' or '{name}@edition {when}': they differ.")
        if not can_restore(stored):
            why = (
                ", which came from a plugin or a script" if stored.has_code else f" in run {run.id}"
            )
            raise InputError(f"The store keeps no code for {name}{why}.")
        restore_code(store, finder, stored.entrant)
    return replace(stored.entrant, name=f"{stored.name}@{when}", person="", fixed_key="")


def _only_in(run: Run, name: str) -> StoredEntrant | None:
    found = _called_in(run, name)
    if len(found) > 1:
        raise InputError(
            f"In run {run.id}, '{name}' can mean {' or '.join(b.name for b in found[:5])}."
        )
    return found[0] if found else None


def _called_in(run: Run, name: str) -> list[StoredEntrant]:
    return called(name, (*run.setup.entrants, *run.setup.barred), lambda each: each.entrant.names)
