"""A bot as the referee's process knows it: by description, never by its code."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from arena.game.rules import Rules
from arena.naming import Names
from arena.text import fingerprint, fold, from_file_name

BAD_NAME = "a bot's name must be text of 1 to 200 characters"


def is_name(name: object) -> bool:
    return isinstance(name, str) and 0 < len(name.strip()) <= 200


@dataclass(frozen=True)
class Source:
    """Where a bot's code is."""

    kind: Literal["file", "program", "module", "object"]
    location: str
    """A name in the bots folder, or an importable `module` or `module:attribute`."""
    digest: str = ""
    """Of all the files that the bot can use. It also names them in the `Snapshot`."""
    command: tuple[str, ...] = ()
    bot_class: Any = None
    """For an `object`: the class that a script handed us."""
    digest_without_documents: str = ""
    """If its files include documents, such as a README, the digest of the others."""
    unbuilt_digest: str = ""
    """For a program with a `build`, that of the files as they were handed in."""
    handed_in: bool = False
    """Whether it is other people's code, or lay among such code."""
    closed_book: bool = False
    """Whether the built-in bots, the solver and plugins are kept from it."""

    @property
    def written_digest(self) -> str:
        """That of what its author wrote. A compiler may not give the same bytes twice."""
        return self.unbuilt_digest or self.digest

    @property
    def in_folder(self) -> bool:
        return self.kind in ("file", "program")

    @property
    def package(self) -> str:
        """For a `module`: the top-level package that it is in."""
        return self.location.split(":")[0].split(".")[0]

    @property
    def family(self) -> str:
        """The file, subfolder or package that it comes from."""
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
    """Its parameters, each with `int`, `float`, `number`, `str`, `bool` or no type. `*` is any."""
    required: tuple[str, ...] = ()
    batched: bool = False
    preload_numpy: bool = False
    """Likely to import NumPy, so it starts from a process that already has."""
    needs_solution: bool = False
    is_base: bool = False
    """Another bot inherits from it."""
    unused_method: str = ""
    """`decide` or `decide_batch`, if it defines the one that is never called."""
    observes: bool = False
    plays: str = ""
    """For a bot in the bots folder: its class and its file, in words."""
    passed_over: tuple[str, ...] = ()
    """Each statement of its notebook that failed and was passed over, in words."""

    def __post_init__(self) -> None:
        if not is_name(self.name):
            raise ValueError(BAD_NAME)


class EntrantId(NamedTuple):
    """Who an entrant is from one run to the next."""

    is_person: bool
    text: str
    """The person's id, or else the bot's name. It is folded."""

    @classmethod
    def of(cls, name: str, person: str = "") -> "EntrantId":
        return cls(bool(person), fold(person or name))


@dataclass(frozen=True)
class Entrant:
    """A bot with the parameters that it plays with. Within a run, it is known by its `key`."""

    name: str
    """Its label in the standings."""
    source: Source
    info: BotInfo
    params: dict[str, Any] = field(default_factory=dict)
    person: str = ""
    """The id of the person or team whose entry it is."""
    fixed_key: str = ""
    plain_name: str = field(default="", compare=False)
    """If `name` lists its parameters, what it was before."""

    @property
    def id(self) -> EntrantId:
        return EntrantId.of(self.name, self.person)

    @property
    def key(self) -> str:
        """What dice, seats and draws depend on: a bot's name, or a person's `fixed_key`."""
        return self.fixed_key or self.name

    @property
    def version(self) -> str:
        """Changes when its code, its other files or its parameters do."""
        return fingerprint(self.makeup())

    @property
    def season_version(self) -> str:
        """As `version`, but documents do not count."""
        return fingerprint(self.makeup(with_documents=False))

    def makeup(self, with_documents: bool = True) -> str:
        """Stored hashes are made from it, so the formula stays as it is."""
        digest = "" if with_documents else self.source.digest_without_documents
        return repr(
            (digest or self.source.written_digest, self.info.name, sorted(self.params.items()))
        )

    @property
    def names(self) -> Names:
        source, own = self.source, self.info.name
        code = own, source.family, source.location, f"{source.family}.{own}"
        return Names(ids=(self.person,), labels=(self.name,), code=code)

    @property
    def origin(self) -> tuple[Source, str]:
        """The same for all the entrants that are made from one bot."""
        return self.source, self.info.name


@dataclass(frozen=True)
class SeatSpec:
    """One bot's part in one batch."""

    entrant: Entrant
    rules: Rules
    players: int
    games: int
    seed: str
    """The bot's own, from which the dice cannot be worked out."""

    def order(self) -> "PlayOrder":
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
        """For `Bot.rng`. In a learning environment, new games take the places of old ones."""
        return f"{self.seed}/{game}.{restarts}"
