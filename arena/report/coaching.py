"""This module words what `arena check` and `arena review` tell a bot's author."""

from collections.abc import Sequence

from arena.analysis.offers import OffersMet
from arena.analysis.review import Review
from arena.game.entrant import Entrant
from arena.report import figures, summary, tables
from arena.stats.results import Standing
from arena.store.models import Example, Profile
from arena.text import count, printable

_HABITS = {
    "void": "stopped for nothing {} (a void stop). Bank only if `view.can_bank(keep)`.",
    "sure_loss": "banked a sure loss {}. "
    "On `view.last_turn`, do not bank before `view.would_lead(keep)`.",
}


def check_verdict(row: Standing, rivals: Sequence[str], profile: Profile) -> str:
    """Sum up a check: the bot's faults, its win rate and its thinking time."""
    if row.faults:
        faults = count(row.faults, "fault")
        # A fault can have a batch played again or dropped, so the time is not that of its moves.
        thinking = ""
    else:
        faults = "no faults"
        milliseconds = 1000 * profile.seconds / max(profile.decisions, 1)
        thinking = f", thinking {milliseconds:.3f} ms a move"
    return printable(
        f"{row.bot}: {faults} in {count(row.games, 'game')} against {', '.join(rivals)}. "
        f"It won {row.win_rate:.0%}{thinking}."
    )


def habit_warnings(bot: str, profile: Profile) -> list[tuple[str, Example | None]]:
    """Return a warning for each habit that throws games away, with an example if there is one."""
    warnings: list[tuple[str, Example | None]] = []
    if profile.decisions > profile.turns and profile.banked < profile.turns:
        warnings.append(
            (printable(f"{bot} all but never banks. Use `Move(keep, bank=True)`."), None)
        )
    for habit, example in profile.examples.items():
        times = count(getattr(profile, habit), "time")
        warnings.append((printable(f"{bot} {_HABITS[habit].format(times)}"), example))
    return warnings


def habit_lines(
    bot: str, profile: Profile, hint: summary.ReplayHint | None, positions: bool = False
) -> list[str]:
    """Return the warnings about a bot's habits as the terminal shows them, with their examples."""
    lines = []
    for warning, example in habit_warnings(bot, profile):
        lines.append(f"Warning: {warning}")
        if example and positions:
            lines.append(f"    at {example.position}")
        if example and hint:
            lines.append(f"    see: {hint(example.game, '')}")
    return lines


def declining_lines(bot: Entrant, met: OffersMet, games: int) -> list[str]:
    """Tell the author of a bot that declined every offer what that costs, and how to begin."""
    if met.taken or not met.points_missed:
        return []
    warning = printable(
        f"Warning: {bot.name} never takes over, and declined {count(met.declined, 'offer')}. "
        f"The good ones were worth about {met.points_missed / games:,.0f} points a game to it."
    )
    if bot.source.kind == "program":
        return [
            warning,
            '    To get offers, answer `start` with {"ready": true, "take_over": true}.',
            "    To begin, take over if the points times the dice left are 1,800 or more.",
        ]
    method, offer = ("take_over_batch", "offers") if bot.info.batched else ("take_over", "offer")
    return [
        warning,
        "    To begin, give it this method:",
        f"        def {method}(self, {offer}):",
        f"            return {offer}.points * {offer}.dice_left >= 1800",
    ]


def review_text(review: Review, store_flag: str | None) -> str:
    """Return a review as text.

    `store_flag` is what `arena replay` needs to find the games. It is None if they were not kept.
    """
    opening = _opening(review)
    if review.given_away < 1e-4 and not review.positions and not review.faults:
        if review.estimated:
            verdict = (
                "They show no better move, but nobody knows the best play here, "
                "so there may be some."
            )
        else:
            verdict = "There is nothing to improve."
        return tables.paragraph(f"{opening} {verdict}")
    kinds, scale = figures.parts_of_wasted(review.kinds, review.wasted)
    lines = [tables.paragraph(opening)]
    if kinds:
        lines += ["", _mistakes_table(kinds, review.wasted)]
        lines += ["", "A void stop is stopping when a bank is not allowed. It scores nothing."]
    if review.warnings:
        lines += ["", *review.warnings]
    if review.positions:
        lines += ["", "The habits that cost most, each with its first example:"]
        lines += _costliest_habit_lines(review, scale, store_flag)
    return "\n".join(lines)


def _opening(review: Review) -> str:
    table = f" at a table of {review.players}" if review.players > 2 else ""
    opening = (
        f"In {count(review.games, 'game')}{table} against {review.against}, {review.bot} won "
        f"{review.win_rate:.1%}, or {review.adjusted_win_rate:.1%} without luck. "
        f"{_waste_in_words(review)}"
    )
    if review.estimated:
        opening += " The chances behind these figures are estimates."
    return opening


def _mistakes_table(kinds: Sequence[tuple[str, float]], wasted: float | None) -> str:
    """Return a table with a bar for each kind of mistake's part of what was wasted."""
    rows = []
    for kind, part in kinds:
        bar_length = round(40 * part / (wasted or 1))
        rows.append([kind, f"{part:.2%}", "#" * bar_length])
    return tables.plain(["Mistake", "Wasted", ""], rows, "lrl")


def _costliest_habit_lines(review: Review, scale: float, store_flag: str | None) -> list[str]:
    """Describe each habit with an example. `scale` turns a cost into a share that is wasted."""
    lines = []
    for rank, habit in enumerate(review.positions, start=1):
        times = count(habit.times, "time")
        wasting = f", wasting {scale * habit.total / review.games:.2%}" if scale else ""
        see = "" if store_flag is None else f" See: arena replay {habit.game}{store_flag}"
        lines += [
            "",
            f"{rank}. {habit.kind.capitalize()}: {habit.description}.",
            f"   {times}{wasting}.{see}",
            f"   {habit.position}",
            f"   played: {habit.played}",
            f"   better: {habit.better} (+{habit.cost:.2%})",
        ]
    return lines


def _waste_in_words(review: Review) -> str:
    if review.wasted is None:
        forfeits = count(review.faults, "game")
        return f"It forfeited {forfeits}. Too few were played out to say what it wastes."
    waste = f"mistakes wasted {review.wasted:.2%} of its chances to win."
    if review.faults:
        return f"It forfeited {count(review.faults, 'game')}. In the others, its {waste}"
    return f"Its {waste}"
