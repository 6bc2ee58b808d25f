"""What `arena check` and `arena review` tell a bot's author."""

from collections.abc import Sequence

from arena.analysis.review import Review
from arena.report import figures, summary, tables
from arena.stats.results import Standing
from arena.store.models import Profile
from arena.text import count, printable

_HABITS = {
    "void": "stopped for nothing {} (a void stop). Bank only if `view.can_bank(keep)`.",
    "sure_loss": "banked a sure loss {}. "
    "On `view.last_turn`, do not bank before `view.would_lead(keep)`.",
}


def check_verdict(row: Standing, rivals: Sequence[str], profile: Profile) -> str:
    verdict = count(row.faults, "fault") if row.faults else "no faults"
    speed = 1000 * profile.seconds / max(profile.decisions, 1)
    # A fault can have a batch played again or dropped, and the time is then not that of its moves.
    thinking = "" if row.faults else f", thinking {speed:.3f} ms a move"
    opening = (
        f"{row.bot}: {verdict} in {count(row.games, 'game')} against {', '.join(rivals)}. "
        f"It won {row.win_rate:.0%}{thinking}."
    )
    return printable(opening)


def habit_lines(
    bot: str, profile: Profile, hint: summary.ReplayHint | None, positions: bool = False
) -> list[str]:
    """Those that throw games away."""
    lines = []
    if profile.decisions > profile.turns and profile.banked < profile.turns:
        lines.append(printable(f"Warning: {bot} all but never banks. Use `Move(keep, bank=True)`."))
    for habit, example in profile.examples.items():
        times = count(getattr(profile, habit), "time")
        lines.append(printable(f"Warning: {bot} {_HABITS[habit].format(times)}"))
        lines += [f"    at {example.position}"] if positions else []
        lines += [f"    see: {hint(example.game, '')}"] if hint else []
    return lines


def review_text(review: Review, store_flag: str | None) -> str:
    """With no flag, not even an empty one, the games were not kept."""
    games, table = review.games, f" at a table of {review.players}" if review.players > 2 else ""
    opening = (
        f"In {count(games, 'game')}{table} against {review.against}, {review.bot} won "
        f"{review.win_rate:.1%}, or {review.adjusted_win_rate:.1%} without luck. " + _waste(review)
    ) + (" The chances behind these figures are estimates." if review.estimated else "")
    if review.given_away < 1e-4 and not (review.positions or review.faults):
        unknown = (
            "They show no better move, but nobody knows the best play here, so there may be some."
        )
        return tables.paragraph(
            f"{opening} {unknown if review.estimated else 'There is nothing to improve.'}"
        )
    kinds, scale = figures.parts_of_wasted(review.kinds, review.wasted)
    rows = [
        [kind, f"{part:.2%}", "#" * round(40 * part / (review.wasted or 1))] for kind, part in kinds
    ]
    lines = [tables.paragraph(opening)]
    if rows:
        lines += ["", tables.plain(["Mistake", "Wasted", ""], rows, "lrl")]
        lines += ["", "A void stop is stopping when a bank is not allowed. It scores nothing."]
    lines += (
        ["", "The habits that cost most, each with its first example:"] if review.positions else []
    )
    for rank, each in enumerate(review.positions, start=1):
        often = count(each.times, "time") + (
            f", wasting {scale * each.total / games:.2%}" if scale else ""
        )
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


def _waste(review: Review) -> str:
    if review.wasted is None:
        forfeits = count(review.faults, "game")
        return f"It forfeited {forfeits}. Too few were played out to say what it wastes."
    waste = f"mistakes wasted {review.wasted:.2%} of its chances to win."
    if review.faults:
        return f"It forfeited {count(review.faults, 'game')}. In the others, its {waste}"
    return f"Its {waste}"
