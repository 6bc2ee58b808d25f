"""This module puts a bot's costliest habits into words, for its card on the page."""

from typing import NamedTuple

from arena.stats.results import Standing
from arena.store.models import Profile
from arena.text import count

_MOST_HABITS = 3
_LEAST_SHARE = 0.001
"""A habit that wastes less of a bot's chances than this is not worth naming."""

_SENTENCES = {
    "kept the wrong dice": "It keeps the wrong dice, when a throw offers a choice.",
    "banked too early": "It banks too early. That costs most with {dice} left to throw.",
    "threw too long": "It throws on when it should bank. That costs most with {dice} left.",
    "void stops": "It stops when it may not bank, and so scores nothing.",
    "the endgame": "It misplays the end of the game, when someone is near the target or past it.",
    "declined good offers": "It declines good offers. That costs most with {dice} on offer.",
    "took over bad offers": "It takes over bad offers. That costs most with {dice} on offer.",
}


class HabitInWords(NamedTuple):
    sentence: str
    wasted: float
    """This is the share of the bot's chances that the habit wastes."""


def habits_in_words(row: Standing, profile: Profile) -> list[HabitInWords]:
    """List a bot's costliest habits, the costliest first."""
    habits = []
    for kind in profile.kinds[:_MOST_HABITS]:
        wasted = kind.part * (row.wasted or 0)
        if wasted >= _LEAST_SHARE:
            sentence = _SENTENCES[kind.kind].format(dice=count(kind.dice_left, "die"))
            habits.append(HabitInWords(sentence, wasted))
    return habits
