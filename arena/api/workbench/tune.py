"""Searching for a bot's best parameters, and measuring the gain honestly.

Trials are played 16 at a time, all on the same dice. Optuna picks them: by CMA-ES from the middle
of the ranges if there are several numbers, no choices and over 1,000 sets of values, and otherwise
by TPE. The best five trials, and the average of the good ones, then play four times as many games
on other dice. The winner and the starting values play ten times as many, on dice that the search
never saw. With another version of Optuna, cmaes or NumPy, a search starts again.
"""

import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from arena.api.workbench.evaluate import Evaluated, evaluate
from arena.api.workbench.ranges import Space, Written, is_small, read_space, size_of
from arena.api.workbench.search import GENERATION, Params, Search
from arena.api.workbench.session import Rivals, Session
from arena.arguments import argument
from arena.config.parsing import Value
from arena.entrants.choices import BotChoice, pick_incomplete
from arena.errors import InputError
from arena.files import write_file
from arena.game.entrant import Entrant
from arena.news import Progress, emit, note, task
from arena.report import summary
from arena.stats.outcomes import Evaluation, Tuning
from arena.text import fingerprint
from arena.version import engine

GAMES = 1000
MAX_TRIALS = 100_000

_FINALISTS = 6
_PLAY_OFF, _VALIDATION = 4, 10
"""How many times a trial's games the finalists play, and then the best and the start."""


class _Progress(msgspec.Struct):
    """What is saved after each generation."""

    seed: str
    libraries: str = ""
    values: list[float] = []


def usual_trials(space: Space) -> int:
    return GENERATION * min(3 + 3 * len(space), 48)


def tune(
    session: Session,
    choice: BotChoice,
    params: Mapping[str, Written],
    against: Sequence[BotChoice],
    trials: int | None,
    field: Sequence[BotChoice] = (),
) -> Tuning:
    """The settings' `games` are those of one trial."""
    bot, rivals = pick_incomplete(session.finder, choice), session.rivals(against, field)
    space = read_space(bot, params)
    start = _with(
        bot,
        {
            name: each.centre()
            for name, each in space.items()
            if name in bot.info.required and name not in bot.params
        },
    )
    for name in (name for name in bot.info.required if name not in start.params):
        raise InputError(
            f"{bot.name} needs a value for {name}: tune it, or write '{bot.name}({name}=...)'."
        )
    trials = usual_trials(space) if trials is None else trials
    trials = Value.of(trials, argument("trials")).whole(1, MAX_TRIALS)
    trials = min(trials, size_of(space)) if is_small(space) else trials
    tuner = _Tuner(session, start, rivals, space)
    tried = tuner.search(trials)
    best = tuner.play_off(tried)
    validation = tuner.play("proof", _VALIDATION, [best, {}])
    tuner.forget()
    after, before = validation.evaluations
    gain, interval = validation.gain(0, 1)
    return Tuning(
        bot=bot.name,
        params=best,
        fixed={name: value for name, value in bot.params.items() if name not in best},
        best=replace(after, bot=bot.name, seed=tuner.seed),
        start=replace(before, bot=bot.name, seed=tuner.seed),
        gain=gain,
        gain_ci=interval,
        trials=trials,
        faulty_trials=sum(value < 0 for _, value in tried),
        seed=tuner.seed,
        plain_name=bot.plain_name or bot.name,
    )


class _Tuner:
    def __init__(self, session: Session, start: Entrant, rivals: Rivals, space: Space) -> None:
        self._session, self._start, self._rivals, self._space = session, start, rivals, space
        settings, bots = (
            session.settings,
            [[each.version for each in (start, *own)] for own in rivals],
        )
        game = (
            settings.rules,
            settings.games,
            settings.limits,
            session.finder.launcher.hosting.isolation,
        )
        plan = fingerprint(engine(), bots, space, game, settings.seed)
        self._file = settings.results_dir / "tuning" / f"{plan}.json"
        self._progress = _read(self._file) or _Progress(settings.seed or secrets.token_hex(8))
        self.seed, self._has_told = self._progress.seed, False
        self._search = Search(space, self.seed)
        if self._progress.libraries != self._search.libraries:
            if self._progress.values:
                note(f"Starting again, since {self._progress.libraries} drew the saved trials.")
            self._progress = _Progress(self.seed, self._search.libraries)

    def search(self, trials: int) -> list[tuple[Params, float]]:
        """Each trial with its value. One with a fault is below 0, and so worse than all others."""
        tried: list[tuple[Params, float]] = []
        saved, games = self._progress.values, self._session.settings.games
        if saved:
            note(f"Resuming after {min(len(saved), trials)} of {trials} trials.")
        with task("Tuning", "games", trials * games):
            for done in range(0, trials, GENERATION):
                asked = self._search.ask(min(GENERATION, trials - done))
                if len(saved) < done + len(asked):
                    # Where it does no harm, each generation gets new dice, which no values can fit.
                    dice = "search" if self._search.compares_generations else f"search {done}"
                    saved[done:] = map(_value_of, self.play(dice, 1, asked).evaluations)
                    write_file(self._file, json.dumps(msgspec.to_builtins(self._progress)))
                else:
                    emit(Progress(len(asked) * games))
                values = saved[done : done + len(asked)]
                self._search.tell(values)
                tried += zip(asked, values)
                if 8 * len(tried) // trials > 8 * done // trials:
                    best = f"won {max(values):.1%}" if max(values) >= 0 else "had faults"
                    note(
                        f"Trial {len(tried)} of {trials}: the best of the last {len(asked)} {best}."
                    )
        return tried

    def play_off(self, tried: list[tuple[Params, float]]) -> Params:
        """The best trials were partly lucky, so they and their centre play again on other dice."""
        latest = tried if self._search.compares_generations else tried[-3 * GENERATION :]
        ranked = [params for params, _ in sorted(latest, key=lambda each: -each[1])]
        good = ranked[
            : GENERATION // 2 if self._search.compares_generations else len(ranked) // 2 + 1
        ]
        centre = {name: each.centre([p[name] for p in good]) for name, each in self._space.items()}
        finalists = list({repr(each): each for each in (centre, *ranked)}.values())[:_FINALISTS]
        with task(
            "Choosing the best", "games", len(finalists) * _PLAY_OFF * self._session.settings.games
        ):
            values = list(map(_value_of, self.play("play-off", _PLAY_OFF, finalists).evaluations))
        return finalists[values.index(max(values))]

    def play(self, dice: str, times: int, candidates: Sequence[Params]) -> Evaluated:
        settings = self._session.settings
        settings = replace(settings, seed=f"{self.seed}/{dice}", games=times * settings.games)
        bots = [_with(self._start, each) for each in candidates]
        found = evaluate(
            replace(self._session, settings=settings), bots, self._rivals, quiet=dice != "proof"
        )
        faults = found.finished.view.outcome.faults
        if faults and not self._has_told:
            self._has_told = True
            params = dict(zip((each.bot for each in found.evaluations), candidates)).get(
                faults[0].bot
            )
            note(
                f"With {params or 'its starting values'}:", *summary.fault_lines([faults[0]], None)
            )
        return found

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()
            self._file.parent.rmdir()


def _with(bot: Entrant, params: Params) -> Entrant:
    return replace(bot, params=bot.params | params)


def _value_of(found: Evaluation) -> float:
    rate = found.win_rate if found.adjusted_win_rate is None else found.adjusted_win_rate
    return rate - 2 * bool(found.faults)


def _read(file: Path) -> _Progress | None:
    try:
        return msgspec.convert(json.loads(file.read_bytes()), _Progress)
    except (OSError, ValueError, msgspec.ValidationError):
        return None
