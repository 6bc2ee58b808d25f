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
"""So many trials are played side by side. It is fixed, so that a seed repeats on any machine."""

Params = dict[str, Any]


class Search:
    """The same seed and the same results give the same trials, which is how a search resumes.

    With several numbers and no choices, unless the space is small, it is CMA-ES, which compares
    only the trials of one generation. Otherwise it is TPE, which compares them all.
    """

    def __init__(self, space: Space, seed: str) -> None:
        self.libraries = _libraries()
        """The versions of what draws the trials. Others may draw other trials."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        kinds, samplers = optuna.distributions, optuna.samplers
        self._space, number = space, int.from_bytes(one_way("tune", seed)[:4])
        self._kinds: dict[str, Any] = {}
        for name, each in space.items():
            if isinstance(each, Choices):
                self._kinds[name] = kinds.CategoricalDistribution(range(len(each.values)))
            elif each.step:
                self._kinds[name] = kinds.IntDistribution(0, int(each.size) - 1)
            else:
                self._kinds[name] = kinds.FloatDistribution(each.low, each.high)
        numbers = sum(isinstance(each, Range) for each in space.values())
        self.compares_generations = numbers < 2 or numbers < len(space) or is_small(space)
        sampler: Any = samplers.TPESampler(seed=number, n_startup_trials=GENERATION)
        if not self.compares_generations:
            sampler = samplers.CmaEsSampler(seed=number, popsize=GENERATION, n_startup_trials=0)
            # It would learn the space from finished trials, and so draw the first generation at
            # random and then ignore its results.
            sampler.infer_relative_search_space = lambda *_: dict(self._kinds)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._asked: list[Any] = []
        places = (range(int(each.size)) for each in space.values())
        self._untried = dict.fromkeys(product(*places)) if is_small(space) else None

    def ask(self, trials: int) -> list[Params]:
        self._asked = [self._next() for _ in range(trials)]
        return [{n: self._value(n, v) for n, v in trial.params.items()} for trial in self._asked]

    def tell(self, values: Sequence[float]) -> None:
        for trial, value in zip(self._asked, values):
            self._study.tell(trial, value)

    def _next(self) -> Any:
        """In a small space, the nearest untried values take the place of any that are not."""
        trial = self._study.ask(self._kinds)
        if self._untried is not None:
            drawn = tuple(trial.params[name] for name in self._space)
            nearest = min(self._untried, key=partial(math.dist, drawn))
            del self._untried[nearest]
            if nearest != drawn:
                self._study.tell(trial, state=import_module("optuna").trial.TrialState.FAIL)
                self._study.enqueue_trial(dict(zip(self._space, nearest)))
                trial = self._study.ask(self._kinds)
        return trial

    def _value(self, name: str, drawn: Any) -> Any:
        each = self._space[name]
        return each.tidy(drawn) if isinstance(each, Range) and not each.step else each.at(drawn)


def _libraries() -> str:
    try:
        modules = [import_module(name) for name in ("optuna", "cmaes", "numpy")]
    except ImportError:
        raise ArenaError("Tuning needs Optuna: install Arena with the extra [tune].") from None
    return ", ".join(f"{module.__name__} {module.__version__}" for module in modules)
