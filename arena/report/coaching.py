"""What `arena check` and `arena review` tell a bot's author."""

from collections.abc import Sequence

from arena.analysis.review import Review
from arena.report import summary, tables
from arena.stats.results import Standing
from arena.store.models import Profile, RunFault
from arena.text import count, printable

_HABITS = {
    "void": "stopped for nothing {} (a void stop). Bank only if `view.can_bank(keep)`.",
    "sure_loss": "banked a sure loss {}. On `view.last_turn`, throw until `view.would_lead(keep)`.",
}


def check_lines(
    row: Standing,
    rivals: Sequence[str],
    profile: Profile,
    faults: Sequence[RunFault],
    hint: summary.ReplayHint | None,
) -> list[str]:
    verdict = count(row.faults, "fault") if row.faults else "no faults"
    speed = 1000 * profile.seconds / max(profile.decisions, 1)
    # A fault can have a batch played again or dropped, and the time is then not that of its moves.
    thinking = "" if row.faults else f", thinking {speed:.3f} ms a move"
    opening = (
        f"{row.bot}: {verdict} in {count(row.games, 'game')} against {', '.join(rivals)}. "
        f"It won {row.win_rate:.0%}{thinking}."
    )
    troubles = summary.fault_lines(faults, hint, tracebacks=True)
    return [printable(opening), *troubles, *_warnings(row.bot, profile, hint)]


def _warnings(bot: str, profile: Profile, hint: summary.ReplayHint | None) -> list[str]:
    lines = []
    if profile.decisions > profile.turns and profile.banked < profile.turns:
        lines.append(printable(f"Warning: {bot} all but never banks. Use `Move(keep, bank=True)`."))
    for habit, example in profile.examples.items():
        times = count(getattr(profile, habit), "time")
        lines.append(printable(f"Warning: {bot} {_HABITS[habit].format(times)}"))
        lines.append(f"    at {example.position}")
        lines += [f"    see: {hint(example.game, '')}"] if hint else []
    return lines


def review_text(review: Review, store_flag: str | None) -> str:
    """With no flag, not even an empty one, the games were not kept."""
    games, total = review.games, review.given_away
    table = f" at a table of {review.players}" if review.players > 2 else ""
    opening = (
        f"In {count(games, 'game')}{table} against {review.against}, {review.bot} won "
        f"{review.win_rate:.1%}, or {review.adjusted_win_rate:.1%} with the luck taken out. "
        f"In an average game, its mistakes lowered its chance to win by {100 * total:.2f} "
        "percentage points."
    ) + (" The chances behind these figures are estimates." if review.estimated else "")
    if not review.positions and total < 1e-4:
        return tables.paragraph(f"{opening} There is nothing to improve.")
    kinds = sorted(review.kinds.items(), key=lambda item: -item[1])
    rows = [[kind, f"{cost:.2%}", "#" * round(40 * cost / total)] for kind, cost in kinds]
    lines = [tables.paragraph(opening), "", tables.plain(["Mistake", "Per game", ""], rows, "lrl")]
    lines += ["", "A void stop is stopping when a bank is not allowed. It scores nothing."]
    lines += (
        ["", "The habits that cost most, each with its first example:"] if review.positions else []
    )
    for rank, each in enumerate(review.positions, start=1):
        often = f"{count(each.times, 'time')}, {each.total / games:.2%} per game"
        lines += [
            "",
            f"{rank}. {each.kind.capitalize()}: {each.description}.",
            f"   {often}."
            + (f" See: arena replay {each.game}{store_flag}" if store_flag is not None else ""),
            f"   {each.position}",
            f"   played: {each.played}",
            f"   better: {each.better} (+{each.cost:.2%})",
        ]
    return "\n".join(lines)
