"""A bot as the referee's process knows it: by description, never by its code."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from arena.game.rules import Rules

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
    digest_with_documents: str = ""
    """If documents were left out of its files, the digest with them."""
    unbuilt_digest: str = ""
    """For a program with a `build`, that of the files as they were handed in."""

    @property
    def version(self) -> str:
        """The digest of what its author wrote. A compiler may not give the same bytes twice."""
        return self.unbuilt_digest or self.digest

    @property
    def in_folder(self) -> bool:
        return self.kind in ("file", "program")

    @property
    def package(self) -> str:
        """For a `module`: the top-level package that it is in."""
        return self.location.split(":")[0].split(".")[0]

    @property
    def built_in(self) -> bool:
        return self.kind == "module" and self.location.startswith("arena.strategies.")


@dataclass(frozen=True)
class BotInfo:
    """What a bot's class or `bot.yaml` says about it."""

    name: str
    description: str = ""
    takes: dict[str, str] = field(default_factory=dict)
    """Its parameters, each with `int`, `float`, `str`, `bool` or an empty type. `*` is anything."""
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

    def __post_init__(self) -> None:
        if not is_name(self.name):
            raise ValueError(BAD_NAME)


@dataclass(frozen=True)
class Entrant:
    """A bot under the name, and with the parameters, that it plays with."""

    name: str
    source: Source
    info: BotInfo
    params: dict[str, Any] = field(default_factory=dict)
    person: str = ""
    """The id of the person or team whose entry it is."""
    dice_name: str = ""
    """For a person, what stands for the name in `key`."""

    @property
    def key(self) -> str:
        """What dice, seats and draws depend on. Renaming a person does not change it."""
        return self.dice_name or self.name

    @property
    def identity(self) -> str:
        """Changes when the bot's code, files or parameters do."""
        return repr((self.source.version, self.info.name, sorted(self.params.items())))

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
