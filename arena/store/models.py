"""These typed records are what the store holds. Their fields are the keys of the stored JSON."""

import json
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from arena.config.terms import Terms
from arena.errors import DamagedData
from arena.game.dice import table_seed
from arena.game.entrant import EntrantId
from arena.game.faults import Fault
from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules
from arena.stats.results import PlainResults
from arena.stats.tally import StoredTally, Tally
from arena.store.entrants import Absence, Labels, StoredEntrant
from arena.store.owner import is_alive

Record = TypeVar("Record")


class Setup(Struct, kw_only=True):
    """A setup says what a run was played with, to replay its games and know its entrants again."""

    options: dict[str, int | bool | str | dict[str, int]] = msgspec.field(name="rules")
    players: int
    limits: Limits
    isolation: Isolation
    same_dice: bool
    seed_is_drawn: bool
    format: dict[str, str] | None
    """These are the file's keys for the format, each as a line of YAML, or None if unknown."""
    engine: str
    libraries: str
    """This is a hash of the versions of Python and of the installed packages."""
    digest_version: Literal[1, 2]
    bots_dir: str | None
    entrants: list[StoredEntrant]
    barred: list[StoredEntrant]
    """These are the disqualified who had a bot. Their code is kept, in case they are let back in.
    """
    absent: list[Absence]
    has_roster: bool
    aliases: dict[str, str]
    disqualified: list[tuple[EntrantId, str]]
    """Each of the disqualified is given as an id and a label."""
    best_editions: int | None
    runtime: str = ""
    """This names the runtime under isolation `wasm`, and is otherwise empty."""
    in_the_file: dict[str, str] | None = None
    """This is what the file itself said, whatever flags were given, or None if unknown."""
    counts_every_edition: bool = False
    """Whether a season that ends with this edition is ranked by points if its rules have changed.

    An edition of an earlier release keeps the ranking that it was published with.
    """

    def __post_init__(self) -> None:
        _ = self.rules  # Wrong options are found when the setup is read.

    @property
    def rules(self) -> Rules:
        """Return the run's rules. An option that is newer than the run has its default."""
        options: dict[str, Any] = self.options
        return Rules(**options)

    @property
    def terms(self) -> Terms:
        """Return the terms of play: the conditions under which the run's bots played."""
        closed_book = any(entrant.source.closed_book for entrant in self.entrants)
        return Terms(self.rules, self.players, self.limits, self.isolation, closed_book)


@dataclass(frozen=True, kw_only=True)
class CountedFault(Fault):
    """This is the first fault of a group, with a count of the games that the group cost."""

    count: int
    position: str
    """This is empty if the bot lost the batch, so that nothing was thrown."""
    among: int = 1
    """The call that failed was about this many positions, and any of them may be the cause."""


@dataclass(frozen=True, kw_only=True)
class BatchFault(CountedFault):
    seat: int
    """This is the player's number in its rotation."""
    deal: int


@dataclass(frozen=True, kw_only=True)
class RunFault(CountedFault):
    bot: str
    game: str


class Attempt(Struct):
    """An attempt is a start at a batch that was given up, since a bot failed.

    It is kept so that the failure can be repeated.
    """

    player: int
    moves: bytes
    """These are the moves of each game so far, in the form of `Records`."""
    opened: dict[int, int]
    """This means the same as `BatchNotes.opened`."""


class BatchNotes(Struct, omit_defaults=True):
    """The notes hold what a batch's records do not tell. The lists are by player."""

    seconds: list[float] = []
    loading: list[float] = []
    logs: list[str] = []
    faults: list[BatchFault] = []
    opened: dict[int, int] = {}
    """This maps each game in which an earlier attempt failed to how many moves were taken over."""
    attempts: list[Attempt] = []
    """Attempts are kept only where limits are counted in fuel."""


class Example(Struct, omit_defaults=True):
    """An example is one move, in words. With analysis, it has the better move and the cost."""

    game: str
    position: str
    dice: tuple[int, ...]
    turn_points: int
    score: int
    opponent_score: int
    """This is the score of the leading opponent."""
    played: str
    at_stake: int
    """These are the turn's points, including the dice that were kept."""
    better: str = ""
    cost: float | None = None


class KindOfMistake(Struct):
    """This says how much of a bot's waste came from one kind of mistake."""

    kind: str
    part: float
    """This is its part of what all the bot's mistakes cost, from 0 to 1."""
    dice_left: int
    """The mistakes that left this many dice cost most."""


class Profile(Struct):
    """A profile says how a bot played in a run.

    Its first fields are the counts of `analysis.habits`.
    """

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
    """`banking[dice left - 1][points]` is the percentage of free choices that were to bank.

    It is -1 where there is nothing to count.
    """
    examples: dict[str, Example]
    mistakes: list[Example]
    loading: float = 0.0
    kinds: list[KindOfMistake] = []
    """The costliest comes first. A run of an earlier release has none."""


class Outcome(Struct):
    """An outcome is what a finished run found, with its entrants under their keys.

    A game at the keyboard has no results.
    """

    results: PlainResults | None = None
    by_elo: bool = False
    profiles: dict[str, Profile] = {}
    faults: list[RunFault] = []
    highlights: dict[str, str] = {}


@dataclass(frozen=True)
class Run:
    """A run is a row of `runs`. Its setup is read on first use, so damage to it harms no other."""

    kind: str
    season: str
    """This is empty for a check, a duel, a review or a game at the keyboard."""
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
        """Return what the run was played with, read from its JSON. Raises `DamagedData`."""
        try:
            return from_json(self.setup_json, Setup)
        except DamagedData as error:
            raise self.damaged(error) from None

    @cached_property
    def entrants(self) -> dict[str, StoredEntrant]:
        """Return the entrants by their keys."""
        return {entrant.key: entrant for entrant in self.setup.entrants}

    @cached_property
    def labels(self) -> Labels:
        """Return the labels that the entrants had when the run was played."""
        return Labels({key: entrant.name for key, entrant in self.entrants.items()})

    @cached_property
    def later_seeds(self) -> dict[str, str]:
        """Return, by key, the seeds of the entrants that have one of their own."""
        return {
            key: entrant.later_seed for key, entrant in self.entrants.items() if entrant.later_seed
        }

    @property
    def title(self) -> str:
        """Name the run for a message: by its edition, or else by its number."""
        return self.edition or f"run {self.id}"

    def describe(self, match: "StoredMatch") -> str:
        """Name a match for a message, as in "match 3 (Timid v Chaser)"."""
        return f"match {match.number} ({' v '.join(self.labels[key] for key in match.bots)})"

    def seed_of(self, match: "StoredMatch") -> str:
        """Return the seed that a match's dice follow from."""
        return table_seed(self.seed, self.later_seeds, match.bots)

    def with_setup(self, **changes: object) -> "Run":
        """Return a copy of the run with these fields of its setup changed."""
        setup = msgspec.structs.replace(self.setup, **changes)
        return replace(self, setup_json=to_json(setup).encode())

    @property
    def state(self) -> str:
        """Return "finished", "running", or "interrupted" if no living process owns the run."""
        if self.finished:
            return "finished"
        return "running" if is_alive(self.owner) else "interrupted"

    @property
    def is_readable(self) -> bool:
        """Whether the run's setup can be read, and so is not damaged."""
        try:
            return bool(self.setup)
        except DamagedData:
            return False

    def damaged(self, cause: object) -> DamagedData:
        """Return the error for a run that cannot be read, which says how to cure it."""
        return DamagedData(
            f"Run {self.id} is damaged in the store: {cause}. Play its tournament again, and "
            f"remove it with `arena runs --delete {self.id}`."
        )


@dataclass(frozen=True)
class StoredMatch:
    id: int
    number: int
    bots: tuple[str, ...]
    """These are the bots' keys, in the seats of rotation 0."""
    stage: int
    deals: int

    def game_id(self, deal: int, rotation: int) -> str:
        """Return a game's id without its run, which is the same for the same file and seed."""
        return f"{self.number}.{deal * len(self.bots) + rotation + 1}"


@dataclass(frozen=True)
class StoredBatch:
    """This is a row of `batches`. It stays packed until a worker or a replay needs it."""

    first_deal: int
    rotation: int
    machine_dependent: bool
    packed_notes: bytes
    records: bytes

    @property
    def notes(self) -> BatchNotes:
        return unpack(self.packed_notes, BatchNotes)


def to_json(record: object) -> str:
    """Write a record as JSON.

    The standard library does the writing, since a name may hold what UTF-8 cannot.
    """
    return json.dumps(record, default=_as_plain_data, separators=(",", ":"))


def from_json(data: bytes, kind: type[Record]) -> Record:
    """Read a record of this kind from JSON, and check it. Raises `DamagedData`."""
    try:
        return msgspec.convert(json.loads(data.decode("ascii")), kind, str_keys=True)
    except (ValueError, msgspec.ValidationError) as error:
        raise DamagedData(f"its JSON cannot be read ({error})") from None


def pack(record: object) -> bytes:
    """Write a record as compressed JSON."""
    return zlib.compress(to_json(record).encode(), 1)


def unpack(packed: bytes, kind: type[Record]) -> Record:
    """Read a record that `pack` wrote. Raises `DamagedData`."""
    try:
        return from_json(zlib.decompress(packed), kind)
    except (zlib.error, TypeError):
        raise DamagedData("its compressed JSON cannot be read") from None


def unpack_tally(packed: bytes) -> Tally:
    """Read a tally from its compressed JSON. Raises `DamagedData`."""
    kind: Any = StoredTally
    return Tally.from_stored(unpack(packed, kind))


def _as_plain_data(record: Any) -> object:
    """Turn a record that `json` does not know into dicts and lists."""
    if isinstance(record, Outcome) and record.results:
        rest = msgspec.to_builtins(msgspec.structs.replace(record, results=None))
        return rest | {"results": record.results.to_dict()}
    return msgspec.to_builtins(record)
