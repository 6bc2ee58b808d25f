"""What the store holds, as typed records. Their fields are the keys of the stored JSON."""

import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from arena.errors import DamagedData
from arena.game.faults import Fault
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.stats.results import Results
from arena.stats.tally import StoredMoments, StoredTally
from arena.store.owner import is_alive

Record = TypeVar("Record")


class Recipe(Struct):
    """Enough to find today's version of an entrant."""

    location: str
    built_in: bool
    bot: str
    params: dict[str, Any]


class KeptBot(Struct, omit_defaults=True):
    """An entrant whole. Its files are in the store's `Code`."""

    name: str
    source: dict[str, Any]
    info: dict[str, Any]
    params: str = ""
    person: str = ""
    dice_name: str = ""


class Setup(Struct):
    """What a run was played with, to replay its games and to know its bots again."""

    options: dict[str, int | bool | str | dict[str, int]] = msgspec.field(name="rules")
    players: int
    limits: Limits
    isolation: Isolation
    engine: str
    aliases: dict[str, str]
    bots_dir: str | None
    bots: dict[str, str]
    """A hash of each entrant's code and parameters."""
    made_from: dict[str, Recipe]
    with_documents: dict[str, str] = {}
    """The same hashes with every document counted, as they are in older runs."""
    libraries: str = ""
    """A hash of the versions of Python and of the installed packages."""
    path: str | None = None
    """Of the tournament file."""
    format: dict[str, str] | None = None
    """The file's keys for the format, each as a line of YAML."""
    entrants: list[KeptBot] = []
    """With those that were disqualified."""
    ids: dict[str, str] = {}
    keys: dict[str, str] = {}
    """This and `ids` are by name, for the entrants that are people."""
    labels: dict[str, str] = {}
    """Every known person's name in the standings, by id."""
    absent: dict[str, str] = {}
    """By id, why a person did not play."""
    refused: dict[str, str] = {}
    """By id, why the latest upload was refused, of those whose earlier one played."""
    has_roster: bool = False
    same_dice: bool = False
    disqualified: list[str] = []
    best_editions: int | None = None

    def __post_init__(self) -> None:
        _ = self.rules  # Wrong options are found when the setup is read.

    @property
    def rules(self) -> Rules:
        """An option that is newer than the run has its default."""
        options: dict[str, Any] = self.options
        return Rules(**options)


@dataclass(frozen=True, kw_only=True)
class CountedFault(Fault):
    """The first fault of a group, with a count of the games that the whole group cost."""

    count: int
    position: str
    """Empty if the bot lost the batch, so that nothing was thrown."""
    among: int = 1
    """If more than one, a call about that many positions failed, and any may be the cause."""


@dataclass(frozen=True, kw_only=True)
class BatchFault(CountedFault):
    seat: int
    """The player's number in its rotation."""
    deal: int


@dataclass(frozen=True, kw_only=True)
class RunFault(CountedFault):
    bot: str
    game: str


class BatchNotes(Struct):
    """What the records of a batch do not tell. The lists are by player."""

    seconds: list[float] = []
    loading: list[float] = []
    logs: list[str] = []
    faults: list[BatchFault] = []


class Example(Struct, omit_defaults=True):
    """One move, in words. With analysis, it has the better move and the cost."""

    game: str
    position: str
    dice: tuple[int, ...]
    turn_points: int
    score: int
    opponent_score: int
    """The leading opponent's."""
    played: str
    better: str = ""
    cost: float | None = None


class Profile(Struct):
    """How a bot played in a run. The first fields are the counts of `analysis.habits`."""

    decisions: int
    turns: int
    busts: int
    banked: int
    turns_to_enter: int
    entries: int
    void: int
    sure_loss: int
    description: str
    seconds: float
    banking: list[list[int]]
    """`[dice left - 1][points]`: the percentage of free choices that were to bank, or -1."""
    examples: dict[str, Example]
    mistakes: list[Example]
    loading: float = 0.0


class Outcome(Struct):
    """A finished run. A game at the keyboard has no results."""

    results: Results | None = None
    by_elo: bool = False
    profiles: dict[str, Profile] = {}
    faults: list[RunFault] = []
    highlights: dict[str, str] = {}
    evidence: list[tuple[str, tuple[str, ...], StoredMoments]] = []
    """For an edition, each match's key in the season, its bots and its deals."""
    tallies: list[StoredTally] = []
    """For an edition, enough to rank it again without someone."""


@dataclass(frozen=True)
class Run:
    """A row of `runs`. Its setup is read on first use, so a damaged one harms no other run."""

    kind: str
    file: str
    name: str
    edition: str | None
    plan: str
    seed: str
    setup_json: bytes
    id: int = 0
    owner: str = ""
    started: str = ""
    finished: str | None = None
    games: int | None = None

    @cached_property
    def setup(self) -> Setup:
        try:
            return from_json(self.setup_json, Setup)
        except DamagedData as error:
            raise self.damaged(error) from None

    @property
    def state(self) -> str:
        if self.finished:
            return "finished"
        return "running" if is_alive(self.owner) else "interrupted"

    @property
    def is_readable(self) -> bool:
        try:
            return bool(self.setup)
        except DamagedData:
            return False

    def damaged(self, cause: object) -> DamagedData:
        """The error for a run that cannot be read, with its cure."""
        return DamagedData(
            f"Run {self.id} is damaged in the store: {cause}. Play its tournament again, and "
            f"remove it with `arena runs --delete {self.id}`."
        )


@dataclass(frozen=True)
class StoredMatch:
    id: int
    number: int
    bots: tuple[str, ...]
    """In the order of their keys."""
    stage: int
    deals: int
    dice_names: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        """The bots' `Entrant.key`."""
        return self.dice_names or self.bots

    def game_id(self, deal: int, rotation: int) -> str:
        """Within its run, so that it is the same in every run of the same file and seed."""
        return f"{self.number}.{deal * len(self.bots) + rotation + 1}"

    def __str__(self) -> str:
        return f"match {self.number} ({' v '.join(self.bots)})"


@dataclass(frozen=True)
class StoredBatch:
    """A row of `batches`. It stays packed until a worker or a replay needs it."""

    first_deal: int
    rotation: int
    machine_dependent: bool
    packed_notes: bytes
    records: bytes

    @property
    def notes(self) -> BatchNotes:
        return unpack(self.packed_notes, BatchNotes)


def to_json(record: object) -> str:
    """The standard library writes it, since a name may hold what UTF-8 cannot."""
    return json.dumps(record, default=_plain, separators=(",", ":"))


def from_json(data: bytes, kind: type[Record]) -> Record:
    """A checked record, or `DamagedData`."""
    try:
        return msgspec.convert(json.loads(data.decode("ascii")), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise DamagedData(f"its JSON cannot be read ({error})") from None


def pack(record: object) -> bytes:
    return zlib.compress(to_json(record).encode(), 1)


def unpack(packed: bytes, kind: type[Record]) -> Record:
    try:
        return from_json(zlib.decompress(packed), kind)
    except (zlib.error, TypeError):
        raise DamagedData("its compressed JSON cannot be read") from None


def _plain(record: Any) -> object:
    if isinstance(record, Outcome) and record.results:
        rest = msgspec.to_builtins(msgspec.structs.replace(record, results=None))
        return rest | {"results": record.results.to_dict()}
    return msgspec.to_builtins(record)
