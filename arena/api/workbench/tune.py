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
_PLAY_OFF = 4
"""Each finalist plays this many times as many games as a trial."""
_VALIDATION = 10
"""The best values and the starting ones play this many times as many games as a trial."""


class _SavedSearch(msgspec.Struct):
    """A search's progress, which is saved after each generation."""

    seed: str
    libraries: str = ""
    values: list[float] = []


def usual_trials(space: Space) -> int:
    """Return the default number of trials: three generations, and three more for each parameter.

    There are at most 48 generations.
    """
    return GENERATION * min(3 + 3 * len(space), 48)


def tune(
    session: Session,
    choice: BotChoice,
    params: Mapping[str, Written],
    against: Sequence[BotChoice],
    trials: int | None,
    field: Sequence[BotChoice] = (),
) -> Tuning:
    """Search for the best parameters, and then play them against the starting ones.

    The settings' `games` is the number of games in one trial.
    """
    bot = pick_incomplete(session.finder, choice)
    rivals = session.rivals(against, field)
    space = read_space(bot, params)
    start = _starting_bot(bot, space)
    trials = _number_of_trials(trials, space)
    tuner = _Tuner(session, start, rivals, space)
    tried = tuner.search(trials)
    best = tuner.play_off(tried)
    # The second candidate changes no parameter, so it is the bot as it started.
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
        # `_trial_value` is below 0 for a trial with a fault.
        faulty_trials=sum(value < 0 for _, value in tried),
        seed=tuner.seed,
        plain_name=bot.plain_name or bot.name,
    )


def _starting_bot(bot: Entrant, space: Space) -> Entrant:
    """Return the bot with each required parameter that it lacks at the centre of its range."""
    missing = [name for name in bot.info.required if name not in bot.params]
    for name in missing:
        if name not in space:
            raise InputError(
                f"{bot.name} needs a value for {name}: tune it, or write '{bot.name}({name}=...)'."
            )
    centres = {name: allowed.centre() for name, allowed in space.items() if name in missing}
    return _with_params(bot, centres)


def _number_of_trials(asked: int | None, space: Space) -> int:
    """Return how many trials to play: as many as were asked for, or else the usual number.

    A small space gets no more trials than it has sets of values.
    """
    if asked is None:
        asked = usual_trials(space)
    trials = Value.of(asked, argument("trials")).whole(1, MAX_TRIALS)
    if is_small(space):
        trials = min(trials, size_of(space))
    return trials


class _Tuner:
    """One search for a bot's parameters. It saves its progress, so that it can be resumed."""

    def __init__(self, session: Session, start: Entrant, rivals: Rivals, space: Space) -> None:
        """Set up the search, and take over any progress that the same search has saved."""
        self._session = session
        self._start = start
        self._rivals = rivals
        self._space = space
        self._has_reported_a_fault = False
        settings = session.settings
        self._file = settings.results_dir / "tuning" / f"{self._plan()}.json"
        self._saved = _read_saved(self._file) or _SavedSearch(settings.seed or secrets.token_hex(8))
        self.seed = self._saved.seed
        self._search = Search(space, self.seed)
        if self._saved.libraries != self._search.libraries:
            if self._saved.values:
                note(
                    "Starting again, since the saved trials were drawn with other versions: "
                    f"{self._saved.libraries}."
                )
            self._saved = _SavedSearch(self.seed, self._search.libraries)

    def search(self, trials: int) -> list[tuple[Params, float]]:
        """Play the trials, a generation at a time, and return each one's parameters and value."""
        tried: list[tuple[Params, float]] = []
        if self._saved.values:
            note(f"Resuming after {min(len(self._saved.values), trials)} of {trials} trials.")
        with task("Tuning", "games", trials * self._session.settings.games):
            for done in range(0, trials, GENERATION):
                generation = self._search.ask(min(GENERATION, trials - done))
                values = self._values_of_generation(generation, done)
                self._search.tell(values)
                tried += zip(generation, values)
                has_passed_an_eighth = 8 * len(tried) // trials > 8 * done // trials
                if has_passed_an_eighth:
                    best = f"won {max(values):.1%}" if max(values) >= 0 else "had faults"
                    note(
                        f"Trial {len(tried)} of {trials}: "
                        f"the best of the last {len(generation)} {best}."
                    )
        return tried

    def play_off(self, tried: list[tuple[Params, float]]) -> Params:
        """Return the parameters that win a play-off between the best trials and their centre.

        The best trials were partly lucky, so the play-off is on other dice.
        """
        finalists = self._finalists(tried)
        games = len(finalists) * _PLAY_OFF * self._session.settings.games
        with task("Choosing the best", "games", games):
            evaluated = self.play("play-off", _PLAY_OFF, finalists)
        values = [_trial_value(evaluation) for evaluation in evaluated.evaluations]
        return finalists[values.index(max(values))]

    def play(self, dice: str, times: int, candidates: Sequence[Params]) -> Evaluated:
        """Play the bot with each of the candidates' parameters, and return their results.

        Each plays `times` as many games as a trial. `dice` is added to the seed, so that each phase
        of the tuning can have dice of its own. Only the last phase, "proof", gives warnings and has
        its own progress bar.
        """
        settings = self._session.settings
        settings = replace(settings, seed=f"{self.seed}/{dice}", games=times * settings.games)
        session = replace(self._session, settings=settings)
        bots = [_with_params(self._start, params) for params in candidates]
        evaluated = evaluate(session, bots, self._rivals, quiet=dice != "proof")
        self._report_first_fault(evaluated, candidates)
        return evaluated

    def forget(self) -> None:
        """Delete the saved progress, and its folder if that is then empty."""
        with suppress(OSError):
            self._file.unlink()
            self._file.parent.rmdir()

    def _plan(self) -> str:
        """Return a hash of all that decides the search. It names the file of saved progress."""
        settings = self._session.settings
        versions = [[bot.version for bot in (self._start, *table)] for table in self._rivals]
        isolation = self._session.finder.launcher.hosting.isolation
        terms = (settings.rules, settings.games, settings.limits, isolation)
        return fingerprint(engine(), versions, self._space, terms, settings.seed)

    def _values_of_generation(self, generation: Sequence[Params], done: int) -> list[float]:
        """Return the `_trial_value` of each trial in a generation, which follows `done` trials.

        The values come from the saved progress if it has them all. Otherwise the trials are played,
        and their values are saved.
        """
        values = self._saved.values
        end = done + len(generation)
        if len(values) >= end:
            emit(Progress(len(generation) * self._session.settings.games))
        else:
            # Where it does no harm, each generation gets new dice, which no values can fit.
            dice = "search" if self._search.compares_generations else f"search {done}"
            evaluated = self.play(dice, 1, generation)
            values[done:] = [_trial_value(evaluation) for evaluation in evaluated.evaluations]
            write_file(self._file, json.dumps(msgspec.to_builtins(self._saved)))
        return values[done:end]

    def _finalists(self, tried: list[tuple[Params, float]]) -> list[Params]:
        """Return the sets of parameters for the play-off, with none twice.

        The first is the centre of the good trials: the mean of each number, and the commonest of
        each choice. The best trials follow.
        """
        if self._search.compares_generations:
            ranked = _best_first(tried)
            good = ranked[: GENERATION // 2]
        else:
            ranked = _best_first(tried[-3 * GENERATION :])
            good = ranked[: len(ranked) // 2 + 1]
        centre = {}
        for name, allowed in self._space.items():
            centre[name] = allowed.centre([params[name] for params in good])
        distinct = {repr(params): params for params in (centre, *ranked)}
        return list(distinct.values())[:_FINALISTS]

    def _report_first_fault(self, evaluated: Evaluated, candidates: Sequence[Params]) -> None:
        """Print the first fault of the whole search, with the parameters that the bot had."""
        faults = evaluated.finished.view.outcome.faults
        if not faults or self._has_reported_a_fault:
            return
        self._has_reported_a_fault = True
        names = [evaluation.bot for evaluation in evaluated.evaluations]
        params_by_bot = dict(zip(names, candidates))
        params = params_by_bot.get(faults[0].bot)
        note(f"With {params or 'its starting values'}:")
        note(*summary.fault_lines([faults[0]], None))


def _best_first(tried: Sequence[tuple[Params, float]]) -> list[Params]:
    """Return the trials' parameters, from the trial with the highest value down."""
    return [params for params, _ in sorted(tried, key=lambda trial: -trial[1])]


def _with_params(bot: Entrant, params: Params) -> Entrant:
    return replace(bot, params=bot.params | params)


def _trial_value(evaluation: Evaluation) -> float:
    """Return the win rate, without luck if that is known.

    A trial with a fault gets a value below 0, and so is worse than all that have none.
    """
    rate = evaluation.adjusted_win_rate
    if rate is None:
        rate = evaluation.win_rate
    return rate - 2 if evaluation.faults else rate


def _read_saved(file: Path) -> _SavedSearch | None:
    """Return a search's saved progress, or None if the file is missing or damaged."""
    try:
        return msgspec.convert(json.loads(file.read_bytes()), _SavedSearch)
    except (OSError, ValueError, msgspec.ValidationError):
        return None
