"""Seeding the global generators, since authors use them."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any


def seed_globals(seed: str) -> None:
    """Seed `random` now, and NumPy's generator now or whenever it is imported."""
    random.seed(seed)
    words = [random.getrandbits(32) for _ in range(4)]
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(words)
    else:
        sys.meta_path.insert(0, _SeedOnImport(words))


@contextmanager
def borrowed_globals(seed: str) -> Iterator[None]:
    """Seed the generators for bots in a script's process, and then put them back as they were."""
    import numpy.random

    python_state = random.getstate()
    numpy_state = numpy.random.get_state()
    try:
        seed_globals(seed)
        yield
    finally:
        random.setstate(python_state)
        numpy.random.set_state(numpy_state)


class _SeedOnImport:
    """Seeds `numpy.random`, as an import hook, as soon as that has been imported."""

    def __init__(self, words: list[int]) -> None:
        self._words = words

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Find `numpy.random` as usual, but have it seeded once loaded. Ignore other modules."""
        if name != "numpy.random":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def execute_and_seed(module: ModuleType) -> None:
            execute(module)
            module.seed(self._words)

        loader.exec_module = execute_and_seed
        return spec
