"""What the functions for a bot's author hand back. `str()` gives each in words."""

import json
import re
from dataclasses import dataclass
from typing import Any

from arena.stats.results import Interval


@dataclass(frozen=True, kw_only=True)
class Duel:
    """The outcome of `duel`. `str()` gives it as a sentence.

    Attributes:
        a: The first bot's name.
        b: The second bot's name.
        winner: The name of the better one, if one was shown to be better.
        decided: False if the games ran out before a winner, or a difference below the margin, was
            shown.
        win_rate: That of `a`. At a larger table, its share of the two bots' wins.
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
        flip = self.winner == self.b
        first, second = (self.b, self.a) if flip else (self.a, self.b)
        where = f" against {', '.join(self.against)}" if self.against else ""
        if self.faults == (self.games // (1 + bool(self.against)),) * 2:
            return f"Both {first} and {second} forfeited every game."
        figures = self._gain_in_words(flip) if self.against else self._rate_in_words(flip)
        if self.winner:
            return f"{first} is better than {second}{where}: it wins {figures}."
        if self.decided:
            margin = f"the margin of {100 * self.margin:g} points of win rate"
            verdict = f"Any difference between {first} and {second}{where} is below {margin}"
        else:
            verdict = f"The games ran out before {first} and {second} could be told apart{where}"
        return f"{verdict}: {first} wins {figures}."

    def _gain_in_words(self, flip: bool) -> str:
        sign, gain = -1 if flip else 1, self.gain or 0
        low, high = sorted(100 * sign * each for each in self.gain_ci or (0, 0))
        own, other = (self.win_rate, self.win_rate - gain)[::sign]
        how = " without luck" * self.adjusted + " by estimate" * self.estimated
        return (
            f"{own:.1%} to the other's {other:.1%}{how}, "
            f"a gain of {100 * sign * gain:+z.2f} points "
            f"(95% interval {low:+z.2f} to {high:+z.2f}; {self.games // 2:,} games each)"
        )

    def _rate_in_words(self, flip: bool) -> str:
        rate, (low, high) = self.win_rate, self.win_rate_ci
        rate, low, high = (1 - rate, 1 - high, 1 - low) if flip else (rate, low, high)
        real = f"{self.wins[flip]:,} of {self.games:,} games won"
        how = ""
        if self.players > 2:
            how = f" of the games that either wins at a table of {self.players}"
            real = f"{self.wins[flip]:,} wins to {self.wins[not flip]:,} in {self.games:,} games"
        if self.adjusted:
            how += ", without luck" if how else " without luck"
            how += " by estimate" if self.estimated else ""
        digits = 1
        while low > 0.5 and round(100 * low, digits) == 50:  # It must not seem to touch a half.
            digits += 1
        interval = f"95% interval {low:.{digits}%} to {high:.{digits}%}"
        return f"{rate:.{digits}%}{how} ({interval}; {real})"


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The outcome of `evaluate`. `str()` gives it as a sentence.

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
        wasted: As in `Standing`.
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
        """The win rate with its interval, adjusted if it can be, and any faults."""
        is_raw = self.adjusted_win_rate_ci is None
        low, high = self.adjusted_win_rate_ci or self.win_rate_ci
        rate = self.win_rate if is_raw else self.adjusted_win_rate
        how = "" if is_raw else " without luck"
        how += " by estimate" if how and self.estimated else ""
        faults = f", and forfeits {self.faults:,} games" if self.faults else ""
        return f"{rate:.2%}{how} (95% interval {low:.2%} to {high:.2%}){faults}"

    def __str__(self) -> str:
        field = ", ".join(self.against)
        return f"{self.bot} wins {self.rate_in_words}, in {self.games:,} games against {field}."


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The outcome of `tune`. `str()` gives it as `arena tune` prints it.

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
        low, high = (100 * bound for bound in self.gain_ci)
        verdict = "The gain is real." if low > 0 else "That may be no gain at all."
        verdict = "Keep the starting values." if self.gain < 0 else verdict
        faulty = f", {self.faulty_trials:,} of them with faults" if self.faulty_trials else ""
        params, field = self.fixed | self.params, ", ".join(self.best.against)
        entry = {"bot": self.plain_name, "params": params}
        lines = [
            f"{self.trials:,} trials{faulty}; seed {self.seed}.",
            f"Then {self.best.games:,} games on fresh dice, against {field}:",
            f"  the starting values win {self.start.rate_in_words}",
            f"  the best values win     {self.best.rate_in_words}",
            f"The gain is {100 * self.gain:+.2f} points ({low:+.2f} to {high:+.2f}). {verdict}",
            "",
            "For the bot's __init__:",
            "  " + ", ".join(f"{name}={value!r}" for name, value in params.items()),
            "For a tournament file's bots:",
            f"  - {_for_a_file(entry)}",
        ]
        if self.best.faults:
            return "\n".join([*lines[:5], "Even the best values had faults, so none are offered."])
        return "\n".join(lines[:5] if self.gain < 0 else lines)


@dataclass(frozen=True, kw_only=True)
class Check:
    """The outcome of `check`. It is true if the bot had no fault.

    Attributes:
        bot: Its name.
        games: How many were played.
        win_rate: The share of them that it won.
        faults: Each has a `kind`, `message`, `file`, `line`, `traceback`, `position` and `count`.
        void_stops: How often it stopped when it could not bank, and so scored nothing.
        sure_losses: How often it banked in its last turn although that was sure to lose.
        text: All this in words, which `str()` gives too.
        verdict: The first line of `text`.
        warnings: Its lines about bad habits.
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


def _for_a_file(entry: dict[str, Any]) -> str:
    """A file refuses 1.579, which can mean 1579, so such a number gets a fourth decimal."""
    text = json.dumps(entry, default=repr, ensure_ascii=False)
    string_or_number = r'"(?:\\.|[^"\\])*"|(\b[1-9]\d{0,2}\.\d{3})(?=[,\]}])'
    return re.sub(string_or_number, lambda found: found[0] + ("0" if found[1] else ""), text)
