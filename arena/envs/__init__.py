"""Environments for reinforcement learning. They need the extra `[rl]`; `observe` does not."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from arena.envs.observation import ACTIONS, action_count, action_masks, observe

if TYPE_CHECKING:
    from arena.envs.gym import GymEnv, VectorEnv
    from arena.envs.zoo import ZooEnv

__all__ = ["ACTIONS", "GymEnv", "VectorEnv", "ZooEnv", "action_count", "action_masks", "observe"]

# A trained bot imports `observe` for every batch, and should not pay for Gymnasium.
if "ARENA_SUBPROCESS" not in os.environ and find_spec("gymnasium"):
    import_module("arena.envs.registration")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'arena.envs' has no attribute {name!r}")
        try:
            module = import_module("arena.envs.zoo" if name == "ZooEnv" else "arena.envs.gym")
        except ModuleNotFoundError as error:
            raise ImportError(f"{name} needs {error.name}: install Arena's extra [rl].") from error
        return getattr(module, name)
