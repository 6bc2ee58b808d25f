"""A knockout's bracket, drawn in the terminal."""

from wcwidth import wcswidth

from arena.report.figures import Pairing
from arena.report.tables import WIDTH
from arena.text import count, printable, shorten

_MAX_ROUNDS = 4


def draw_bracket(rounds: list[list[Pairing]]) -> str:
    """The last four rounds, each bot with its win rate in that match."""
    shown = rounds[-_MAX_ROUNDS:]
    longest = max(wcswidth(printable(bot)) for pairing in shown[0] for bot in pairing.bots)
    width = min(longest + 11, WIDTH // (len(shown) + 1))
    lines = [[" " * width] * len(shown) + [""] for _ in range(4 * len(shown[0]) - 1)]
    for depth, stage in enumerate(shown):
        reach = 2**depth
        for at, pairing in enumerate(stage):
            middle = (4 * at + 2) * reach - 1
            for line in range(middle - reach, middle + reach):
                lines[line][depth] = " " * (width - 1) + ("├" if line == middle else "│")
            labels = [_label(*entry, width - 1) for entry in zip(pairing.bots, pairing.rates)]
            lines[middle - reach][depth] = labels[0] + "┐"
            lines[middle + reach][depth] = (
                labels[1] if len(labels) > 1 else "─" * (width - 1)
            ) + "┘"
    lines[len(lines) // 2][-1] = " " + _cut(str(shown[-1][0].through), width - 1)
    first = len(rounds) - len(shown) + 1
    title = "The bracket" if first == 1 else f"The bracket from round {first}"
    rate = "win rate without luck" if shown[0][0].adjusted else "win rate"
    drawing = [f"{title}, with each bot's {rate}:", "", *("".join(p).rstrip() for p in lines)]
    if any(each.level for stage in shown for each in stage):
        drawing += ["", "Where a match was level, the higher seed went through."]
    for each in (each for stage in shown for each in stage if each.replays):
        again = (
            f"{' v '.join(each.bots)} was drawn, and played again {count(each.replays, 'time')}."
        )
        drawing += ["", printable(again)]
    return "\n".join(drawing)


def _label(bot: str, rate: str, width: int) -> str:
    text = f" {_cut(bot, width - len(rate) - 3)} {rate} "
    return text + "─" * (width - wcswidth(text))


def _cut(name: str, width: int) -> str:
    name = printable(name)
    return next(cut for n in range(width, 0, -1) if wcswidth(cut := shorten(name, n)) <= width)
