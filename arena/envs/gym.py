"""Gymnasium environments: one learner against any bot."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space

from arena.config.choices import BotChoice
from arena.envs.games import Games
from arena.envs.observation import HIGHEST, action_count, action_masks, observation_size, observe
from arena.game.batch import Views
from arena.game.rules import Rules
from arena.game.tables import Array

Info = dict[str, Any]


def observation_space(rules: Rules, players: int) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(0, HIGHEST, (observation_size(rules, players),), np.float32)


class GymEnv(gymnasium.Env[Array, Any]):
    """One game at a time. `info["action_mask"]` marks the legal actions; any other forfeits.

    Args:
        opponent: Any bot that `arena.duel` takes. It fills all the other seats.
        rules: A `Rules`, a preset's name or a tournament file.
        players: How many sit at the table, 2 to 8.
    """

    def __init__(
        self, opponent: BotChoice = "Threshold", rules: Rules | str = Rules(), players: int = 2
    ) -> None:
        self._games = Games(1, opponent, rules, players)
        self.observation_space = observation_space(self._games.rules, players)
        self.action_space = gymnasium.spaces.Discrete(action_count(self._games.rules))
        self._views: Views | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        if seed is not None or self._views is None:
            self._games.begin(int(self.np_random.integers(2**62)))
        else:
            self._games.redeal(np.arange(1))
        return self._look()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if not self._views:
            raise gymnasium.error.ResetNeeded("There is no game going on. Call reset().")
        rewards, over = self._games.step(action)
        observation, info = self._look()
        return observation, float(rewards[0]), bool(over[0]), False, info

    def action_masks(self) -> Array:
        """Which actions are legal now."""
        if self._views:
            return np.asarray(action_masks(self._views)[0])
        return np.zeros(action_count(self._games.rules), dtype=bool)

    def close(self) -> None:
        self._games.close()

    def _look(self) -> tuple[Array, Info]:
        """After the game, there is nothing to see."""
        self._views = views = self._games.views()
        observation = observe(views).sum(axis=0)
        return observation, {"action_mask": self.action_masks().astype(np.int8)}


class VectorEnv(gymnasium.vector.VectorEnv[Array, Array, Array]):
    """Many games in lockstep. A game that ends is replaced in the same step.

    `views` holds the current positions, as a `BatchBot` would get them.

    Args:
        num_envs: How many games are played at once. The other arguments are those of `GymEnv`.
    """

    views: Views

    def __init__(
        self,
        num_envs: int = 4096,
        opponent: BotChoice = "Threshold",
        rules: Rules | str = Rules(),
        players: int = 2,
    ) -> None:
        self._games, self.num_envs = Games(num_envs, opponent, rules, players), num_envs
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}
        self.single_observation_space = observation_space(self._games.rules, players)
        self.single_action_space = gymnasium.spaces.Discrete(action_count(self._games.rules))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._games.begin(int(self.np_random.integers(2**62)))
        return self._look()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        if not hasattr(self, "views"):
            raise gymnasium.error.ResetNeeded("There are no games going on. Call reset().")
        rewards, over = self._games.step(actions)
        self._games.redeal(over.nonzero()[0])
        observations, info = self._look()
        if over.any():  # As in `GymEnv`, a finished game shows nothing.
            info |= {"final_obs": np.broadcast_to(np.float32(0), observations.shape)}
            info |= {"_final_obs": over, "final_info": {}, "_final_info": over}
        return observations, rewards, over, np.zeros_like(over), info

    def close_extras(self, **_: Any) -> None:
        self._games.close()

    def _look(self) -> tuple[Array, Info]:
        self.views = self._games.views()
        masks = action_masks(self.views).view(np.int8)
        return observe(self.views), {
            "action_mask": masks,
            "_action_mask": np.ones(len(masks), bool),
        }
