"""What `arena check` and `arena review` tell a bot's author."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.report import summary, tables
from arena.stats.results import Standing
from arena.text import count, printable

_HABITS = {
    "void": "stopped for nothing {} (a void stop). Bank only if `view.can_bank(keep)`.",
    "sure_loss": "banked a sure loss {}. On `view.last_turn`, throw until `view.would_lead(keep)`.",
}


def check_lines(
    row: Standing,
    rivals: Sequence[str],
    profile: Mapping[str, Any],
    faults: Sequence[Mapping[str, Any]],
    run: int,
) -> list[str]:
    verdict = count(row.faults, "fault") if row.faults else "no faults"
    speed = 1000 * profile["seconds"] / max(profile["decisions"], 1)
    opening = (
        f"{row.bot}: {verdict} in {count(row.games, 'game')} against {', '.join(rivals)}. "
        f"It won {row.win_rate:.0%}, thinking {speed:.3f} ms a move."
    )
    troubles = summary.fault_lines(faults, run, tracebacks=True)
    return [printable(opening), *troubles, *_warnings(row.bot, profile, run)]


def _warnings(bot: str, profile: Mapping[str, Any], run: int) -> list[str]:
    lines = []
    if profile["decisions"] > profile["turns"] and profile["banked"] < profile["turns"]:
        lines.append(printable(f"Warning: {bot} all but never banks. Use `Move(keep, bank=True)`."))
    for habit, example in profile["examples"].items():
        lines.append(
            printable(f"Warning: {bot} {_HABITS[habit].format(count(profile[habit], 'time'))}")
        )
        lines += [f"    at {example['position']}", f"    see: arena replay {run}.{example['game']}"]
    return lines


def review_text(review: Mapping[str, Any]) -> str:
    games, total = review["games"], review["given_away"]
    opening = (
        f"In {count(games, 'game')} against {review['against']}, {review['bot']} won "
        f"{review['win_rate']:.1%}, or {review['adjusted_win_rate']:.1%} without luck. "
        "Its mistakes gave away "
        f"{total:.2%} of a win in each game."
    )
    if not review["positions"] and total < 1e-4:
        return tables.paragraph(f"{opening} There is nothing to improve.")
    kinds = sorted(review["kinds"].items(), key=lambda item: -item[1])
    rows = [[kind, f"{cost:.2%}", "#" * round(40 * cost / total)] for kind, cost in kinds]
    lines = [tables.paragraph(opening), "", tables.plain(["Mistake", "A game", ""], rows, "lrl")]
    lines += ["", "The habits that cost most:"] if review["positions"] else []
    for rank, each in enumerate(review["positions"], start=1):
        often = f"{count(each['times'], 'time')}, {each['total'] / games:.2%} a game"
        lines += [
            "",
            f"{rank}. {each['kind'].capitalize()}: {often}. See: arena replay {each['game']}",
            f"   {each['position']}",
            f"   played: {each['played']}",
            f"   better: {each['better']} (+{each['cost']:.2%})",
        ]
    return "\n".join(lines)
