"""Asking Optuna which values to try next."""

from collections.abc import Sequence
from typing import Any

from arena.errors import ArenaError
from arena.game.dice import one_way
from arena.workbench.ranges import Choices, Range, Space

GENERATION = 16
"""So many trials are played side by side. It is fixed, so that a seed repeats on any machine."""

Params = dict[str, Any]


class Search:
    """The same seed and the same results give the same trials, which is how a search resumes.

    With several numbers and no choices it is CMA-ES, which compares only the trials of one
    generation. Otherwise it is TPE, which compares them all.
    """

    def __init__(self, space: Space, seed: str) -> None:
        try:
            import cmaes  # noqa: F401 (Optuna would ask for it only in the middle of the search.)
            import optuna
        except ImportError:
            raise ArenaError("Tuning needs Optuna: install Arena with the extra [tune].") from None
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        kinds, samplers = optuna.distributions, optuna.samplers
        self._space, number = space, int.from_bytes(one_way("tune", seed)[:4])
        self._kinds: dict[str, Any] = {}
        for name, each in space.items():
            if isinstance(each, Choices):
                self._kinds[name] = kinds.CategoricalDistribution(range(len(each.values)))
            else:
                kind: Any = kinds.IntDistribution if each.is_whole else kinds.FloatDistribution
                self._kinds[name] = kind(each.low, each.high)
        numbers = sum(isinstance(each, Range) for each in space.values())
        self.compares_generations = numbers < 2 or numbers < len(space)
        sampler: Any = samplers.TPESampler(seed=number, n_startup_trials=GENERATION)
        if not self.compares_generations:
            sampler = samplers.CmaEsSampler(seed=number, popsize=GENERATION)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._asked: list[Any] = []

    def ask(self, trials: int) -> list[Params]:
        self._asked = [self._study.ask(self._kinds) for _ in range(trials)]
        return [{n: self._value(n, v) for n, v in trial.params.items()} for trial in self._asked]

    def tell(self, values: Sequence[float]) -> None:
        for trial, value in zip(self._asked, values):
            self._study.tell(trial, value)

    def _value(self, name: str, drawn: Any) -> Any:
        each = self._space[name]
        return each.values[drawn] if isinstance(each, Choices) else each.tidy(drawn)
