"""The terms of play, and each form in which a stored key holds them."""

from dataclasses import asdict, dataclass, fields

from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules, options_to_hash


@dataclass(frozen=True)
class Terms:
    """All that a bot is held to. The same code on the same terms and dice plays the same games.

    Stored keys are hashed from what the `in_` methods return, so those stay as they are.
    """

    rules: Rules
    players: int
    limits: Limits
    isolation: Isolation
    closed_book: bool

    def differences_from(self, other: "Terms") -> list[str]:
        """Name the keys of a tournament file in which the two differ."""
        keys = [each.name for each in fields(self)]
        return [key for key in keys if getattr(self, key) != getattr(other, key)]

    def in_a_plan(self) -> dict[str, object]:
        """The book is left out, since a run that is resumed compares it for each match."""
        limits = asdict(self.limits)
        del limits["size_kb"]
        return {
            "rules": options_to_hash(self.rules),
            "players": self.players,
            "limits": limits,
            "isolation": self.isolation.value,
        }

    def in_a_match(self) -> tuple[object, ...]:
        """A match's key has its bots besides, and so their number and the book of each."""
        return asdict(self.rules), self.limits, self.isolation

    def in_a_grade(self, games: int, is_built_in: bool) -> tuple[object, ...]:
        """A built-in bot plays alike under every isolation and book."""
        table = options_to_hash(self.rules), self.players, games, self.limits
        if is_built_in:
            return table, ()
        return table, (self.isolation.value, self.closed_book)

    def in_a_version(self) -> tuple[object, ...]:
        """This is for the figures that the live site shows of each uploaded version."""
        return *self.in_a_version_of_any_isolation(), self.isolation.value

    def in_a_version_of_any_isolation(self) -> tuple[object, ...]:
        return options_to_hash(self.rules), self.players, self.limits, self.closed_book

    def on_a_ladder(self, games: int, analysis: bool) -> tuple[object, ...]:
        table = options_to_hash(self.rules), self.players, games, analysis
        if self.closed_book:
            return table, self.limits, self.isolation.value, "closed"
        return table, self.limits, self.isolation.value
