"""This module holds the terms of play, and each form in which a stored key has them."""

from dataclasses import asdict, dataclass, fields

from arena.game.limits import Isolation, Limits
from arena.game.rules import Rules, options_to_hash


@dataclass(frozen=True)
class Terms:
    """The terms are all that a bot is held to.

    The same code on the same terms and dice plays the same games. Stored keys are hashed from what
    the `in_` and `on_` methods return, so those stay as they are.
    """

    rules: Rules
    players: int
    limits: Limits
    isolation: Isolation
    closed_book: bool

    def differences_from(self, other: "Terms") -> list[str]:
        """Name the keys of a tournament file in which these terms differ from the `other`."""
        keys = [field.name for field in fields(self)]
        return [key for key in keys if getattr(self, key) != getattr(other, key)]

    def in_a_plan(self) -> dict[str, object]:
        """Return the terms in the form that is hashed into the key of a run's plan.

        `closed_book` is left out, since a run that is resumed compares it for each match.
        """
        limits = asdict(self.limits)
        del limits["size_kb"]
        return {
            "rules": options_to_hash(self.rules),
            "players": self.players,
            "limits": limits,
            "isolation": self.isolation.value,
        }

    def in_a_match(self) -> tuple[object, ...]:
        """Return the terms in the form that is hashed into a stored match's key.

        The key also has the match's bots, which tell the number of players and each `closed_book`.
        """
        return asdict(self.rules), self.limits, self.isolation

    def in_a_grade(self, games: int, is_built_in: bool) -> tuple[object, ...]:
        """Return the terms in the form that is hashed into the key of a graded bot's result.

        A built-in bot plays alike under every isolation, and with or without `closed_book`.
        """
        table = options_to_hash(self.rules), self.players, games, self.limits
        if is_built_in:
            return table, ()
        return table, (self.isolation.value, self.closed_book)

    def in_a_version(self) -> tuple[object, ...]:
        """Return the terms for the key of the figures that the site shows of an upload."""
        return *self.in_a_version_of_any_isolation(), self.isolation.value

    def in_a_version_of_any_isolation(self) -> tuple[object, ...]:
        """Return the terms as `in_a_version` does, but without the isolation."""
        return options_to_hash(self.rules), self.players, self.limits, self.closed_book

    def on_a_ladder(self, games: int, analysis: bool) -> tuple[object, ...]:
        """Return the terms in the form that is hashed into the key of the site's ladder."""
        table = options_to_hash(self.rules), self.players, games, analysis
        if self.closed_book:
            return table, self.limits, self.isolation.value, "closed"
        return table, self.limits, self.isolation.value
