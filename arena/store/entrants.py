"""These records say who a run's entrants were, and why the other people did not play."""

import hashlib
import json
from dataclasses import replace
from enum import StrEnum
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from arena.config.course.hand_ins.records import HandIn
from arena.errors import DamagedData
from arena.game.entrant import BotInfo, Entrant, EntrantId, Source


class StoredEntrant(Struct, omit_defaults=True, kw_only=True):
    """This is an entrant as a run stores it. If it `has_code`, the store's `Code` has its files."""

    key: str
    name: str
    """This is the label that it had when the run was played."""
    person: str = ""
    source: Source
    info: BotInfo
    params: str = ""
    version: str
    """This hash changes with any of its files or parameters. Matches are reused by it."""
    season_version: str
    """This hash leaves out its documents. A season tells by it whether the bot has changed."""
    sealed_code: str = ""
    """This is the hash of its files, hashed again with the secret if they are named after an id.

    The earliest runs have none.
    """
    later_seed: str = ""
    """A version that entered an edition after its seed was reported has this seed of its own."""
    refused: str = ""
    """This says why its person's latest upload was refused or held, so that this one played."""
    late: bool = False
    has_code: bool = True
    hand_in: HandIn | None = None
    """This is the hand-in that its code came from, if it is a person's and that is known."""
    not_loaded_code: str = ""
    """If it is a stand-in, this is the `code_hash` of the code that did not load."""
    # `Entrant` explains these four.
    yardstick: bool = False
    stand_in: bool = False
    season_name: str = ""
    earlier_names: tuple[str, ...] = ()

    @property
    def id(self) -> EntrantId:
        return EntrantId.of(self.season_name or self.name, self.person)

    @property
    def published_hash(self) -> str:
        """Return the hash of the bot's code and parameters that pages show.

        The earliest runs have no `sealed_code`, and showed `season_version` instead.
        """
        if self.sealed_code:
            return published_hash(self.sealed_code, self.params)
        return self.season_version

    @property
    def versions_of_its_files(self) -> set[str]:
        """Return the version hashes that stand for exactly this bot's files and parameters.

        Early releases hashed fewer files, and their hash is `season_version`. It is included unless
        the bot is known to have documents, which that hash leaves out.
        """
        if self.source.digest_without_documents:
            return {self.version}
        return {self.version, self.season_version}

    @property
    def entrant(self) -> Entrant:
        """Return the stored entrant as an `Entrant` again, with its parameters read from text."""
        key = self.key if self.key != self.name else ""
        return Entrant(
            self.name, self.source, self.info, params_from_text(self.params), self.person, key
        )

    def in_its_role(self, bot: Entrant) -> Entrant:
        """Give a bot the part that this entrant had in its run and its season."""
        return replace(
            bot,
            yardstick=self.yardstick,
            stand_in=self.stand_in,
            season_name=self.season_name,
            earlier_names=self.earlier_names,
        )


def published_hash(sealed_code: str, params: str) -> str:
    """Return the hash of a bot's code and parameters that is shown on pages.

    `sealed_code` is the hash that `StoredEntrant` keeps under that name. Whoever is given it can
    check the bot's parameters against the published hash.
    """
    return hashlib.sha256(json.dumps([sealed_code, params]).encode()).hexdigest()[:32]


class Reason(StrEnum):
    MISSING = "missing"
    REMOVED = "removed"
    WAITING = "waiting"
    NOT_ACCEPTED = "not accepted"
    REFUSED = "refused"
    HELD = "held"
    NOT_LOADED = "not loaded"
    NOT_ENTERED = "not entered"
    JOINED_LATER = "joined later"
    DISQUALIFIED = "disqualified"
    WAS_DISQUALIFIED = "was disqualified"


_IN_WORDS = {
    Reason.MISSING: "handed in nothing",
    Reason.REMOVED: "the code was removed from the bots folder by hand",
    Reason.WAITING: "an upload is still waiting for its check",
    Reason.NOT_ACCEPTED: "no upload was accepted",
    Reason.REFUSED: "refused",
    Reason.HELD: "held for the organiser's decision",
    Reason.NOT_LOADED: "did not load",
    Reason.NOT_ENTERED: "not entered in this tournament",
    Reason.JOINED_LATER: "joined later",
    Reason.DISQUALIFIED: "disqualified",
    Reason.WAS_DISQUALIFIED: "was disqualified when it was played",
}
EARLIER_PLAYS = "an earlier submission plays, since the latest was refused or held"


class Absence(Struct, frozen=True, omit_defaults=True):
    """An absence says why a person does not play."""

    person: str
    name: str
    reason: Reason
    detail: str = ""
    code: str = ""
    """If the person's code in the bots folder did not load, this is its `code_hash`."""

    def __str__(self) -> str:
        words = _IN_WORDS[self.reason]
        return f"{words}: {self.detail}" if self.detail else words


class Labels(dict[str, str]):
    """This maps each entrant's key to its label.

    A person at the keyboard is no entrant and has a name for a key, so an unknown key is its own
    label.
    """

    def __missing__(self, key: str) -> str:
        return key


class _Loader(yaml.SafeLoader):
    """This loads only plain data and tuples, since the text may be from someone else's file."""


def _construct_tuple(loader: Any, node: Any) -> tuple[Any, ...]:
    return tuple(loader.construct_sequence(node, deep=True))


_Loader.add_constructor("tag:yaml.org,2002:python/tuple", _construct_tuple)


def params_as_text(params: dict[str, Any]) -> str:
    """Write parameters as YAML.

    Unlike JSON, it tells tuples from lists, and keys that are numbers from keys that are text.
    """
    return yaml.dump(params, sort_keys=False) if params else ""


def params_from_text(text: str) -> dict[str, Any]:
    """Read parameters that `params_as_text` wrote. Raises `DamagedData`."""
    try:
        return msgspec.convert(yaml.load(text, _Loader) or {}, dict[str, Any])
    except (msgspec.ValidationError, yaml.YAMLError, ValueError, RecursionError):
        raise DamagedData("A bot's parameters cannot be read.") from None
