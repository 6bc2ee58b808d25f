"""The functions for a bot's author hand back these records. `str()` gives each in words."""

import json
import re
from dataclasses import dataclass
from typing import Any

from arena.stats.results import Interval
from arena.text import count


@dataclass(frozen=True, kw_only=True)
class Duel:
    """This is the outcome of `duel`. `str()` gives it as a sentence.

    Attributes:
        a: The first bot's name.
        b: The second bot's name.
        winner: The name of the better one, if one was shown to be better.
        decided: False if the games ran out before a winner, or a difference below the margin, was
            shown.
        win_rate: The win rate of `a`. At a larger table, it is its share of the two bots' wins.
        win_rate_ci: Its 95% interval.
        adjusted: Whether the luck was taken out of the win rate.
        margin: The edge over an even win rate that counted as none.
        games: How many were played.
        wins: The games that `a` won, and those that `b` won.
        faults: The games that each forfeited.
        seed: The seed that was given or drawn.
        players: How many sat at the table.
        estimated: Whether the luck was taken out by estimated chances.
        against: The bots that both played, if they did not meet. `win_rate` is then against these.
        gain: With `against`, the win rate of `a` less that of `b`. The margin applies to this.
        gain_ci: Its 95% interval.
    """

    a: str
    b: str
    winner: str | None
    decided: bool
    win_rate: float
    win_rate_ci: Interval
    adjusted: bool
    margin: float
    games: int
    wins: tuple[int, int]
    faults: tuple[int, int]
    seed: str
    players: int = 2
    estimated: bool = False
    against: tuple[str, ...] = ()
    gain: float | None = None
    gain_ci: Interval | None = None

    def __str__(self) -> str:
        games_each = self.games // 2 if self.against else self.games
        # The sentence is about the winner, or about `a` if there is none.
        is_about_b = self.winner == self.b
        first, second = (self.b, self.a) if is_about_b else (self.a, self.b)
        if self.faults == (games_each, games_each):
            return f"Both {first} and {second} forfeited every game."
        if self.against:
            where = f" against {', '.join(self.against)}"
            figures = self._gain_in_words(is_about_b)
        else:
            where = ""
            figures = self._rate_in_words(is_about_b)
        if self.winner:
            return f"{first} is better than {second}{where}: it wins {figures}."
        if self.decided:
            points = "1 point" if self.margin == 0.01 else f"{100 * self.margin:g} points"
            margin = f"the margin of {points} of win rate"
            verdict = f"Any difference between {first} and {second}{where} is below {margin}"
        else:
            verdict = f"The games ran out before {first} and {second} could be told apart{where}"
        return f"{verdict}: {first} wins {figures}."

    def _gain_in_words(self, is_about_b: bool) -> str:
        """Describe how one of the bots did against the common opponents, beside the other bot."""
        gain = self.gain or 0
        low, high = self.gain_ci or (0, 0)
        rate = self.win_rate
        other_rate = self.win_rate - gain
        if is_about_b:
            rate, other_rate = other_rate, rate
            gain = -gain
            low, high = -high, -low
        how = ""
        if self.adjusted:
            how += " without luck"
        if self.estimated:
            how += " by estimate"
        return (
            f"{rate:.1%} to the other's {other_rate:.1%}{how}, "
            f"a gain of {100 * gain:+z.2f} points "
            f"(95% interval {100 * low:+z.2f} to {100 * high:+z.2f}; "
            f"{self.games // 2:,} games each)"
        )

    def _rate_in_words(self, is_about_b: bool) -> str:
        """Describe how one of the bots did against the other."""
        rate = self.win_rate
        low, high = self.win_rate_ci
        wins, other_wins = self.wins
        if is_about_b:
            rate = 1 - rate
            low, high = 1 - high, 1 - low
            wins, other_wins = other_wins, wins
        if self.players > 2:
            how = f" of the games that either wins at a table of {self.players}"
            real_wins = f"{count(wins, 'win')} to {other_wins:,} in {self.games:,} games"
        else:
            how = ""
            real_wins = f"{wins:,} of {self.games:,} games won"
        if self.adjusted:
            how += ", without luck" if how else " without luck"
            if self.estimated:
                how += " by estimate"
        # An interval that lies above a half must not seem to touch it.
        digits = 1
        while low > 0.5 and round(100 * low, digits) == 50:
            digits += 1
        interval = f"95% interval {low:.{digits}%} to {high:.{digits}%}"
        return f"{rate:.{digits}%}{how} ({interval}; {real_wins})"


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """This is the outcome of `evaluate`. `str()` gives it as a sentence.

    Attributes:
        bot: Its name.
        against: Its opponents' names.
        games: How many were played.
        win_rate: The share of them that it won, with a draw split among its leaders.
        win_rate_ci: Its 95% interval.
        adjusted_win_rate: The win rate with the luck taken out. If the rules allow no analysis,
            this, the next two and `wasted` are None.
        adjusted_win_rate_ci: Its 95% interval.
        given_away: The chance to win that its mistakes and forfeits cost it, in a game.
        faults: How many games it forfeited.
        seed: The seed that was given or drawn.
        estimated: Whether the luck was taken out by estimated chances.
        wasted: The share of its chances to win that its mistakes cost it, as in `Standing`.
    """

    bot: str
    against: tuple[str, ...]
    games: int
    win_rate: float
    win_rate_ci: Interval
    adjusted_win_rate: float | None
    adjusted_win_rate_ci: Interval | None
    given_away: float | None
    faults: int
    seed: str
    estimated: bool
    wasted: float | None = None

    @property
    def rate_in_words(self) -> str:
        """Describe the win rate, without luck if that is known, its interval and any faults."""
        if self.adjusted_win_rate_ci is None:
            low, high = self.win_rate_ci
            words = f"{self.win_rate:.2%}"
        else:
            low, high = self.adjusted_win_rate_ci
            words = f"{self.adjusted_win_rate:.2%} without luck"
            if self.estimated:
                words += " by estimate"
        words += f" (95% interval {low:.2%} to {high:.2%})"
        if self.faults:
            words += f", and forfeits {count(self.faults, 'game')}"
        return words

    def __str__(self) -> str:
        opponents = ", ".join(self.against)
        return f"{self.bot} wins {self.rate_in_words}, in {self.games:,} games against {opponents}."


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """This is the outcome of `tune`. `str()` gives it as `arena tune` prints it.

    Attributes:
        bot: Its name.
        params: The best values that were found.
        fixed: The parameters that the bot was given, and that were not tuned.
        best: How the best values did, on dice that the search never saw.
        start: How the starting values did, on the same dice.
        gain: The win rate of `best` minus that of `start`.
        gain_ci: Its 95% interval.
        trials: How many sets of values were tried.
        faulty_trials: In how many of those the bot forfeited a game.
        seed: The seed that was given or drawn.
        plain_name: The bot's name without its parameters.
    """

    bot: str
    params: dict[str, Any]
    fixed: dict[str, Any]
    best: Evaluation
    start: Evaluation
    gain: float
    gain_ci: Interval
    trials: int
    faulty_trials: int
    seed: str
    plain_name: str

    def __str__(self) -> str:
        lines = self._lines_of_results()
        if self.best.faults:
            lines.append("Even the best values had faults, so none are offered.")
        elif self.gain >= 0:
            lines += ["", *self._lines_to_copy()]
        return "\n".join(lines)

    def _lines_of_results(self) -> list[str]:
        """Say what was tried, and how the best values did beside the starting ones."""
        trials = count(self.trials, "trial")
        if self.faulty_trials:
            trials += f", {self.faulty_trials:,} of them with faults"
        low, high = (100 * bound for bound in self.gain_ci)
        if self.gain < 0:
            verdict = "Keep the starting values."
        elif low > 0:
            verdict = "The gain is real."
        else:
            verdict = "That may be no gain at all."
        opponents = ", ".join(self.best.against)
        return [
            f"{trials}; seed {self.seed}.",
            f"Then {self.best.games:,} games on fresh dice, against {opponents}:",
            f"  the starting values win {self.start.rate_in_words}",
            f"  the best values win     {self.best.rate_in_words}",
            f"The gain is {100 * self.gain:+.2f} points ({low:+.2f} to {high:+.2f}). {verdict}",
        ]

    def _lines_to_copy(self) -> list[str]:
        """Give the best values as they are written in a bot and in a tournament file."""
        params = self.fixed | self.params
        entry = {"bot": self.plain_name, "params": params}
        return [
            "For the bot's __init__:",
            "  " + ", ".join(f"{name}={value!r}" for name, value in params.items()),
            "For a tournament file's bots:",
            f"  - {_as_file_entry(entry)}",
        ]


@dataclass(frozen=True, kw_only=True)
class Check:
    """This is the outcome of `check`. It is true if the bot had no fault.

    Attributes:
        bot: Its name.
        games: How many were played.
        win_rate: The share of them that it won.
        faults: Each has a `kind`, `message`, `file`, `line`, `traceback`, `position` and `count`.
        void_stops: How often it stopped when it could not bank, and so scored nothing.
        sure_losses: How often it banked in its last turn although that was sure to lose.
        text: All this in words, which `str()` gives too.
        verdict: The first line of `text`.
        warnings: The lines of `text` that are about bad habits.
        log: What the bot printed.
        run: The number of its run, if that was stored.
    """

    bot: str
    games: int
    win_rate: float
    faults: tuple[Any, ...]
    void_stops: int
    sure_losses: int
    text: str
    verdict: str
    warnings: tuple[str, ...]
    log: str
    run: int | None

    def __bool__(self) -> bool:
        return not self.faults

    def __str__(self) -> str:
        return self.text


def _as_file_entry(entry: dict[str, Any]) -> str:
    """Write a bot's entry for a tournament file, on one line.

    A file refuses 1.579, which can mean 1579, so such a number gets a fourth decimal.
    """

    def with_fourth_decimal(match: re.Match[str]) -> str:
        number = match[1]
        return f"{number}0" if number else match[0]

    # Strings are matched too, so that a number inside one is left alone.
    text = json.dumps(entry, default=repr, ensure_ascii=False)
    string_or_number = r'"(?:\\.|[^"\\])*"|(\b[1-9]\d{0,2}\.\d{3})(?=[,\]}])'
    return re.sub(string_or_number, with_fourth_decimal, text)
