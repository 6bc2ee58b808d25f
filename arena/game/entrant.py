"""A bot as the referee's process knows it: by description, never by its code."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from arena.game.rules import Rules
from arena.naming import Names
from arena.text import fingerprint, fold, from_file_name

BAD_NAME = "a bot's name must be text of 1 to 200 characters"


def is_name(name: object) -> bool:
    """Whether a bot may have this as its name."""
    return isinstance(name, str) and 0 < len(name.strip()) <= 200


@dataclass(frozen=True)
class Source:
    """Where a bot's code is."""

    kind: Literal["file", "program", "module", "object"]
    location: str
    """This is a name in the bots folder, or an importable `module` or `module:attribute`."""
    digest: str = ""
    """This hash covers all the files that the bot can use. It also names them in the `Snapshot`."""
    command: tuple[str, ...] = ()
    bot_class: Any = None
    """If the kind is `object`, this is the class that a script handed us."""
    digest_without_documents: str = ""
    """If the files include documents, such as a README, this is the digest of the other files."""
    unbuilt_digest: str = ""
    """If a program has a `build`, this is the digest of its files as they were handed in."""
    handed_in: bool = False
    """Whether it is other people's code, or lay among such code."""
    closed_book: bool = False
    """Whether the built-in bots, the solver and plugins are kept from it."""

    @property
    def written_digest(self) -> str:
        """Return the digest of what the author wrote, before any build.

        A compiler may not give the same bytes twice.
        """
        return self.unbuilt_digest or self.digest

    @property
    def in_folder(self) -> bool:
        """Whether the bot is a Python file or a program, and not installed or a script's class."""
        return self.kind in ("file", "program")

    @property
    def package(self) -> str:
        """Return the top-level package that a source of the kind `module` is in."""
        return self.location.split(":")[0].split(".")[0]

    @property
    def family(self) -> str:
        """Return the name of the bot's file without `.py`, or of its subfolder or package."""
        if not self.in_folder:
            return self.package
        place = from_file_name(self.location)
        return place[:-3] if place.lower().endswith(".py") else place

    @property
    def built_in(self) -> bool:
        return self.kind == "module" and self.location.startswith("arena.strategies.")


@dataclass(frozen=True)
class BotInfo:
    """What a bot's class or `bot.yaml` says about it."""

    name: str
    description: str = ""
    takes: dict[str, str] = field(default_factory=dict)
    """This maps each parameter to `int`, `float`, `number`, `str`, `bool` or no type.

    The name `*` means that the bot takes any parameter.
    """
    required: tuple[str, ...] = ()
    batched: bool = False
    preload_numpy: bool = False
    """Whether it is likely to import NumPy, and so starts from a process that already has."""
    needs_solution: bool = False
    is_base: bool = False
    """Whether another bot inherits from it."""
    unused_method: str = ""
    """This names a method that the bot defines and that is never called, such as `decide_batch`."""
    observes: bool = False
    plays: str = ""
    """This names the class and the file of a bot in the bots folder, in words."""
    passed_over: tuple[str, ...] = ()
    """These describe the statements of its notebook that failed and were passed over."""
    takes_over: bool = False
    """Whether a Python bot has a method that answers offers. A program says so when it starts."""
    knows_of_offers: bool = False
    """Whether that method is its author's, and not one that it has from a built-in bot."""

    def __post_init__(self) -> None:
        if not is_name(self.name):
            raise ValueError(BAD_NAME)


class EntrantId(NamedTuple):
    """Who an entrant is from one run to the next."""

    is_person: bool
    text: str
    """This is the person's id, or else the bot's name. It is folded."""

    @classmethod
    def of(cls, name: str, person: str = "") -> "EntrantId":
        """Return the id of an entrant: its person's id if it has a person, or else its name."""
        return cls(bool(person), fold(person or name))


@dataclass(frozen=True)
class Entrant:
    """A bot with the parameters that it plays with. Within a run, it is known by its `key`."""

    name: str
    """The name is the entrant's label in the standings."""
    source: Source
    info: BotInfo
    params: dict[str, Any] = field(default_factory=dict)
    person: str = ""
    """This is the id of the person or team whose entry it is."""
    fixed_key: str = ""
    plain_name: str = field(default="", compare=False)
    """If the parameters have been added to `name`, this is the name without them."""
    yardstick: bool = False
    """Whether it plays only to be compared with, and takes no rank."""
    stand_in: bool = False
    """Whether it is an earlier version, which plays because the present one does not load."""
    season_name: str = ""
    """This names its row in the season, if that is not `name`. Other people's files can change a
    label, but never this."""
    earlier_names: tuple[str, ...] = ()
    """If it is a person's, these are the rows that its file had before there was a roster."""

    @property
    def id(self) -> EntrantId:
        return EntrantId.of(self.season_name or self.name, self.person)

    @property
    def key(self) -> str:
        """Return what dice, seats and draws depend on: a bot's name, or a person's `fixed_key`."""
        return self.fixed_key or self.name

    @property
    def version(self) -> str:
        """Return a hash that changes when the bot's code, other files or parameters do."""
        return fingerprint(self.makeup())

    @property
    def season_version(self) -> str:
        """Return a hash like `version`, which a change in documents alone leaves as it is."""
        return fingerprint(self.makeup(with_documents=False))

    def makeup(self, with_documents: bool = True) -> str:
        """Return a text of the bot's digest, its own name and its parameters.

        Stored hashes are made from it, so the formula stays as it is.
        """
        digest = self.source.written_digest
        if not with_documents and self.source.digest_without_documents:
            digest = self.source.digest_without_documents
        return repr((digest, self.info.name, sorted(self.params.items())))

    @property
    def names(self) -> Names:
        """Return all the names by which a user may call this entrant, for `naming.called`."""
        source = self.source
        bot_name = self.info.name
        code = bot_name, source.family, source.location, f"{source.family}.{bot_name}"
        return Names(ids=(self.person,), labels=(self.name,), code=code)

    @property
    def origin(self) -> tuple[Source, str]:
        """Return a key that is the same for all the entrants that are made from one bot."""
        return self.source, self.info.name


@dataclass(frozen=True)
class SeatSpec:
    """One bot's part in one batch."""

    entrant: Entrant
    rules: Rules
    players: int
    games: int
    seed: str
    """This seed is the bot's own. The dice cannot be worked out from it."""

    def order(self) -> "PlayOrder":
        """Return the part of this spec that is sent to a Python bot's process."""
        return PlayOrder(
            self.entrant.info.name, self.entrant.params, self.players, self.games, self.seed
        )


class PlayOrder(NamedTuple):
    """What a Python bot's process needs of a `SeatSpec`."""

    bot: str
    params: dict[str, Any]
    players: int
    games: int
    seed: str

    def game_seed(self, game: int, restarts: int) -> str:
        """Return the seed of `Bot.rng` in one game.

        `restarts` tells games apart in a learning environment, where new games take the places of
        old ones.
        """
        return f"{self.seed}/{game}.{restarts}"
