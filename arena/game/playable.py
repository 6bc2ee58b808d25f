"""Whether a turn under some rules ever ends."""

from functools import lru_cache

from arena.errors import InputError
from arena.game.rules import Rules, keeps_of
from arena.game.scoring import chance_of

_MAX_HOT_CHANCE = 0.95


@lru_cache(maxsize=32)
def check_playable(rules: Rules) -> None:
    """Refuse combinations under which nothing scores, or a turn could go on almost for ever."""
    if not rules.combinations:
        return
    if not any(keeps_of(rules).values()):
        raise InputError("Nothing scores with these combinations.", "combinations")
    chance = _hot_dice_chance(rules)
    if chance > _MAX_HOT_CHANCE:
        raise InputError(
            f"With these combinations a player gets hot dice from {chance:.0%} of full cups, so a "
            f"turn might never end. The limit is {_MAX_HOT_CHANCE:.0%}.",
            "combinations",
        )


def _hot_dice_chance(rules: Rules) -> float:
    """Return the chance of keeping all the dice of a full cup, for a player who aims at that."""
    hot = [0.0] * (rules.dice + 1)  # The same chance, by the number of dice to throw.
    for throw, keeps in keeps_of(rules).items():  # Smaller throws come first.
        if keeps and len(throw) <= rules.dice:
            chances = (1 if keep.dice_left == rules.dice else hot[keep.dice_left] for keep in keeps)
            hot[len(throw)] += chance_of(throw) * max(chances)
    return hot[rules.dice]
