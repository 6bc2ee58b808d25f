"""This module tells a run in a few plain sentences, which claim no more than its figures bear."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.history.editions import LastEdition
from arena.history.view import RunView
from arena.report.figures import digits_to_tell_apart, pairings
from arena.stats.groups import group_marks
from arena.stats.results import PlainResults, Standing
from arena.stats.tally import UNSOUND
from arena.text import printable

_MOST_NAMES = 8


class _Measure(NamedTuple):
    """This is the figure that compares two bots, with its 95% interval."""

    value: float
    low: float
    high: float


def headlines_of(view: RunView, last: LastEdition | None) -> list[str]:
    """Say who won and how surely, and for an edition what has changed since the `last` one."""
    results = view.ranking
    lines = _on_the_winner(results)
    if last:
        keys = {row.bot: view.entrants[row.bot].key for row in results.ranked}
        lines += _on_who_rose(results, keys, last)
        lines += _on_new_code(view, keys, last)
    if stand_ins := [row.bot for row in results.standings if row.stand_in]:
        lines.append(
            f"New code from {_in_words(stand_ins)} did not load, so earlier code stood in for it."
        )
    return list(map(printable, lines))


def _on_the_winner(results: PlainResults) -> list[str]:
    rows = results.ranked
    if not rows:
        return []
    winners = [row.bot for row in rows if row.rank == 1]
    if group_marks(rows):
        return [
            f"The bots played in groups that never met. First in a group: {_in_words(winners)}."
        ]
    if len(winners) > 1:
        return [f"First place is shared by {_in_words(winners)}."]
    if len(rows) == 1:
        return [f"{rows[0].bot} was the only bot with a rank."]
    first, second = rows[:2]
    final = pairings(results)[-1][0] if results.format == "knockout" else None
    if final and final.level and set(final.bots) == {first.bot, second.bot}:
        return [f"{first.bot} drew the final with {second.bot}, and won as the higher seed."]
    lines = [_who_won(results, first, second), _how_close(results, first, second)]
    if results.analysed and results.rank_by == "win_rate":
        lines.append(_without_luck(results, first, rows[1:]))
    for row in (first, second):
        if row.faults > UNSOUND * row.games:
            lines.append(f"{row.bot} lost {row.faults / row.games:.0%} of its games by faults.")
    return lines


def _who_won(results: PlainResults, first: Standing, second: Standing) -> str:
    """Name the winner and the runner-up, with the figures that decided between them."""
    won = f"{first.bot} won {results.edition}" if results.edition else f"{first.bot} won"
    if first.marks or results.by_elo:
        return f"{won}, ahead of {second.bot}."
    is_adjusted = results.rank_by != "win_rate"
    best, next_best = (_measure(results, row, is_adjusted).value for row in (first, second))
    digits = digits_to_tell_apart(best, next_best)
    share = f"{best:.{digits}%} of its games"
    if is_adjusted:
        share += ", with the luck taken out"
    if first.draws or second.draws:
        share += ", counting a draw as a shared win"
    return f"{won}, by taking {share}. {second.bot} came next, with {next_best:.{digits}%}."


def _how_close(results: PlainResults, first: Standing, second: Standing) -> str:
    """Say whether the games show the winner to be better than the runner-up."""
    is_adjusted = results.rank_by != "win_rate"
    if first.close_to_next:
        return f"That is too close to call: on other dice, {second.bot} might have won."
    if _measure(results, first, is_adjusted).value < _measure(results, second, is_adjusted).value:
        return f"Over all their games, though, {second.bot} did better."
    return f"The lead over {second.bot} is too large to be put down to chance."


def _without_luck(results: PlainResults, first: Standing, others: Sequence[Standing]) -> str:
    """Say whether the winner is still ahead of all the others when the luck is taken out.

    A lead is called clear only if the two intervals do not overlap.
    """
    best = max(others, key=lambda row: _measure(results, row, is_adjusted=True).value)
    own = _measure(results, first, is_adjusted=True)
    rival = _measure(results, best, is_adjusted=True)
    opening = "With the luck of the dice taken out"
    if results.estimated:
        opening += ", by estimate"
    highest = max(_measure(results, row, is_adjusted=True).high for row in others)
    if own.low > highest:
        return f"{opening}, {first.bot} is still clearly ahead."
    if own.value > rival.value:
        return f"{opening}, {first.bot} is still ahead, but too narrowly to be sure."
    if rival.low > own.high:
        return f"{opening}, {best.bot} is clearly better than {first.bot}."
    if rival.value > own.value:
        return f"{opening}, {best.bot} is ahead of {first.bot}, but too narrowly to be sure."
    return f"{opening}, {first.bot} and {best.bot} are level."


def _measure(results: PlainResults, row: Standing, is_adjusted: bool) -> _Measure:
    """Return a bot's win rate, or its Elo if the bots met different opponents."""
    if results.by_elo:
        if is_adjusted and row.adjusted_elo is not None and row.adjusted_elo_ci:
            return _Measure(row.adjusted_elo, *row.adjusted_elo_ci)
        return _Measure(row.elo, *row.elo_ci)
    if is_adjusted and row.adjusted_win_rate is not None and row.adjusted_win_rate_ci:
        return _Measure(row.adjusted_win_rate, *row.adjusted_win_rate_ci)
    return _Measure(row.win_rate, *row.win_rate_ci)


def _on_who_rose(results: PlainResults, keys: dict[str, str], last: LastEdition) -> list[str]:
    """Say who has passed the most bots since the last edition. Others' leaving passes nobody."""
    if group_marks(results.standings):
        return []
    ranks = {
        row.bot: (last.ranks[keys[row.bot]], row.rank)
        for row in results.ranked
        if row.rank and keys[row.bot] in last.ranks
    }
    gains = {}
    for bot, (then, now) in ranks.items():
        above_then = sum(other < then for other, _ in ranks.values())
        above_now = sum(other < now for _, other in ranks.values())
        gains[bot] = min(above_then - above_now, then - now)
    most = max(gains.values(), default=0)
    if most <= 0:
        return []
    risers = [bot for bot, gain in gains.items() if gain == most]
    if len(risers) > 1:
        return [f"{_in_words(risers)} rose most since {last.name}."]
    bot = risers[0]
    then, now = ranks[bot]
    code = "with new code" if keys[bot] in last.new_code else "with the same code"
    return [f"{bot} rose most since {last.name}, from rank {then} to rank {now}, {code}."]


def _on_new_code(view: RunView, keys: dict[str, str], last: LastEdition) -> list[str]:
    """Say whose code is new since the last edition, and who did not play in that."""
    members = {bot: key for bot, key in keys.items() if not view.entrants[bot].source.built_in}
    changed = [bot for bot, key in members.items() if key in last.new_code]
    joined = [bot for bot, key in members.items() if key not in last.played]
    lines = []
    if changed:
        lines.append(f"{_in_words(changed)} played with new code.")
    if joined:
        lines.append(f"{_in_words(joined)} played this time, but not in {last.name}.")
    if members and not lines:
        lines.append(f"Everyone played with the same code as in {last.name}.")
    return lines


def _in_words(names: Sequence[str]) -> str:
    """Join names as in "Ann, Bo and Cy". Of very many, the last ones are only counted."""
    shown = list(names)
    if len(shown) > _MOST_NAMES:
        shown[_MOST_NAMES - 1 :] = [f"{len(shown) - _MOST_NAMES + 1:,} others"]
    if len(shown) == 1:
        return shown[0]
    return f"{', '.join(shown[:-1])} and {shown[-1]}"
