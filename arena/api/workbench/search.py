"""Asking Optuna which values to try next."""

import math
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from itertools import product
from typing import Any

from arena.api.workbench.ranges import Choices, Range, Space, is_small
from arena.errors import ArenaError
from arena.game.dice import one_way

GENERATION = 16
"""This many trials are played side by side. It is fixed, so a seed repeats on any machine."""

Params = dict[str, Any]


class Search:
    """A search proposes values to try, and learns from their results.

    The same seed and the same results give the same trials, which is how a search resumes.

    With several numbers and no choices, unless the space is small, it is CMA-ES, which compares
    only the trials of one generation. Otherwise it is TPE, which compares them all.
    """

    def __init__(self, space: Space, seed: str) -> None:
        self.libraries = _library_versions()
        """The versions of the libraries that draw the trials. Others may draw other trials."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._space = space
        self._distributions = {name: _distribution(allowed) for name, allowed in space.items()}
        ranges = sum(isinstance(allowed, Range) for allowed in space.values())
        has_choices = ranges < len(space)
        self.compares_generations = ranges < 2 or has_choices or is_small(space)
        """Whether trials of different generations are compared, as TPE does."""
        self._study = optuna.create_study(direction="maximize", sampler=self._sampler(seed))
        self._asked: list[Any] = []
        self._untried: dict[tuple[int, ...], None] | None = None
        """In a small space, this holds the points that no trial has had, in a fixed order."""
        if is_small(space):
            places = [range(int(allowed.size)) for allowed in space.values()]
            self._untried = dict.fromkeys(product(*places))

    def ask(self, trials: int) -> list[Params]:
        """Return the parameters of the next trials."""
        self._asked = [self._next_trial() for _ in range(trials)]
        return [self._params_of(trial) for trial in self._asked]

    def tell(self, values: Sequence[float]) -> None:
        """Give the search the results of the trials that `ask` last returned."""
        for trial, value in zip(self._asked, values):
            self._study.tell(trial, value)

    def _sampler(self, seed: str) -> Any:
        """Return the Optuna sampler that draws the trials from this seed: TPE or CMA-ES."""
        from optuna import samplers

        number = int.from_bytes(one_way("tune", seed)[:4])
        if self.compares_generations:
            return samplers.TPESampler(seed=number, n_startup_trials=GENERATION)
        sampler: Any = samplers.CmaEsSampler(seed=number, popsize=GENERATION, n_startup_trials=0)
        # It would learn the space from finished trials, and so draw the first generation at
        # random and then ignore its results.
        sampler.infer_relative_search_space = lambda *_: dict(self._distributions)
        return sampler

    def _next_trial(self) -> Any:
        """Draw a trial. In a small space, a repeat is replaced by the nearest untried values."""
        from optuna.trial import TrialState

        trial = self._study.ask(self._distributions)
        if self._untried is not None:
            drawn = tuple(trial.params[name] for name in self._space)
            nearest = min(self._untried, key=partial(math.dist, drawn))
            del self._untried[nearest]
            if nearest != drawn:
                self._study.tell(trial, state=TrialState.FAIL)
                self._study.enqueue_trial(dict(zip(self._space, nearest)))
                trial = self._study.ask(self._distributions)
        return trial

    def _params_of(self, trial: Any) -> Params:
        """Turn what Optuna drew for a trial into the bot's parameters."""
        params = {}
        for name, drawn in trial.params.items():
            allowed = self._space[name]
            if isinstance(allowed, Range) and not allowed.step:
                params[name] = allowed.tidy(drawn)
            else:
                params[name] = allowed.at(drawn)
        return params


def _distribution(allowed: Range | Choices) -> Any:
    """Return what Optuna draws from. Of choices or steps, it draws the place and not the value."""
    from optuna import distributions

    if isinstance(allowed, Choices):
        return distributions.CategoricalDistribution(range(len(allowed.values)))
    if allowed.step:
        return distributions.IntDistribution(0, int(allowed.size) - 1)
    return distributions.FloatDistribution(allowed.low, allowed.high)


def _library_versions() -> str:
    """Return the versions of Optuna, cmaes and NumPy as text. Raise an error if one is missing."""
    try:
        modules = [import_module(name) for name in ("optuna", "cmaes", "numpy")]
    except ImportError:
        raise ArenaError("Tuning needs Optuna: install Arena with the extra [tune].") from None
    return ", ".join(f"{module.__name__} {module.__version__}" for module in modules)
