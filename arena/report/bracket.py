"""This module draws a knockout's bracket in the terminal."""

from wcwidth import wcswidth

from arena.report.figures import Pairing
from arena.report.tables import WIDTH
from arena.text import count, printable, shorten

_MAX_ROUNDS = 4


def draw_bracket(rounds: list[list[Pairing]]) -> str:
    """Draw the last four rounds, and show each bot with its win rate in each match."""
    shown = rounds[-_MAX_ROUNDS:]
    first_round = len(rounds) - len(shown) + 1
    title = "The bracket" if first_round == 1 else f"The bracket from round {first_round}"
    rate = "win rate without luck" if shown[0][0].adjusted else "win rate"
    lines = [f"{title}, with each bot's {rate}:", "", *_tree_lines(shown)]
    for note in _notes_on_draws(shown):
        lines += ["", note]
    return "\n".join(lines)


def _tree_lines(rounds: list[list[Pairing]]) -> list[str]:
    """Draw the tree on a grid that has a column for each round, and one for the winner."""
    longest_name = max(wcswidth(printable(bot)) for pairing in rounds[0] for bot in pairing.bots)
    width = min(longest_name + 11, WIDTH // (len(rounds) + 1))
    height = 4 * len(rounds[0]) - 1
    grid = [[" " * width] * len(rounds) + [""] for _ in range(height)]
    for column, pairings in enumerate(rounds):
        reach = 2**column  # A pairing's two bots stand this many lines from its middle.
        for index, pairing in enumerate(pairings):
            middle = (4 * index + 2) * reach - 1
            for line in range(middle - reach, middle + reach):
                joint = "├" if line == middle else "│"
                grid[line][column] = " " * (width - 1) + joint
            upper, lower = _branches(pairing, width - 1)
            grid[middle - reach][column] = upper + "┐"
            grid[middle + reach][column] = lower + "┘"
    winner = str(rounds[-1][0].through)
    grid[height // 2][-1] = " " + _name_within(winner, width - 1)
    return ["".join(cells).rstrip() for cells in grid]


def _branches(pairing: Pairing, width: int) -> tuple[str, str]:
    """Return the upper and the lower branch of a pairing. The lower one of a bye is a bare line."""
    labels = [_label(bot, rate, width) for bot, rate in pairing.shares]
    if len(labels) == 1:
        return labels[0], "─" * width
    return labels[0], labels[1]


def _notes_on_draws(rounds: list[list[Pairing]]) -> list[str]:
    pairings = [pairing for stage in rounds for pairing in stage]
    notes = []
    if any(pairing.level for pairing in pairings):
        notes.append("Where a match was level, the higher seed went through.")
    for pairing in pairings:
        if pairing.replays:
            bots = " v ".join(pairing.bots)
            times = count(pairing.replays, "time")
            notes.append(printable(f"{bots} was drawn, and played again {times}."))
    return notes


def _label(bot: str, rate: str, width: int) -> str:
    """Return a bot's name and win rate, followed by a line that fills the width."""
    name = _name_within(bot, width - len(rate) - 3)
    text = f" {name} {rate} "
    return text + "─" * (width - wcswidth(text))


def _name_within(name: str, width: int) -> str:
    """Shorten a name until it fits in `width` columns. Some characters take two."""
    name = printable(name)
    ever_shorter = (shorten(name, length) for length in range(width, 0, -1))
    return next(text for text in ever_shorter if wcswidth(text) <= width)
