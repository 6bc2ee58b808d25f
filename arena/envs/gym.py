"""Gymnasium environments: one learner against any bot."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from arena.entrants.choices import BotChoice
from arena.envs.games import Games
from arena.envs.observation import HIGHEST, action_count, action_masks, observation_size, observe
from arena.envs.rendering import MODES, checked_mode, text_of
from arena.errors import InputError
from arena.game.batch_bot import Offers, Views
from arena.game.limits import IsolationName
from arena.game.packed import Array
from arena.game.rules import Rules
from arena.news import note
from arena.text import fold_key

Info = dict[str, Any]

_METADATA: Info = {"render_modes": list(MODES), "render_fps": 1}


def observation_space(rules: Rules, players: int) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(0, HIGHEST, (observation_size(rules, players),), np.float32)


class GymEnv(gymnasium.Env[Array, Any]):
    """One game at a time. `info["action_mask"]` marks the legal actions; any other forfeits.

    Args:
        opponent: Any bot that `arena.duel` takes. It fills all the other seats.
        rules: A `Rules`, a preset's name or a tournament file.
        players: How many sit at the table, 2 to 8.
        render_mode: With `ansi`, `render` returns the position as text. `human` prints each one.
        isolation: As in `arena.duel`. By default your own bots run in this process.
    """

    metadata = _METADATA

    def __init__(
        self,
        opponent: BotChoice = "Threshold",
        rules: Rules | str = Rules(),
        players: int = 2,
        render_mode: str | None = None,
        isolation: IsolationName | None = None,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._games = Games(1, opponent, rules, players, isolation)
        self.observation_space = observation_space(self._games.rules, players)
        self.action_space = gymnasium.spaces.Discrete(action_count(self._games.rules))
        self._views: Views | None = None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        _warn_of_unknown_options(options, known=())
        if seed is not None or self._views is None:
            self._games.begin(int(self.np_random.integers(2**62)))
        else:
            self._games.redeal(np.arange(1))
        return self._observe()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if not self._views:
            raise gymnasium.error.ResetNeeded("There is no game going on. Call reset().")
        rewards, over = self._games.step(action)
        observation, info = self._observe()
        return observation, float(rewards[0]), bool(over[0]), False, info

    def action_masks(self) -> Array:
        """Return which actions are legal now."""
        if self._views:
            return np.asarray(action_masks(self._views)[0])
        return np.zeros(action_count(self._games.rules), dtype=bool)

    def render(self) -> Any:
        """Return the position and its actions as text, if the mode is `ansi`."""
        return self._text() if self.render_mode == "ansi" else None

    def close(self) -> None:
        self._games.close()

    def _text(self) -> str:
        """Describe the learner's position and its actions, or say that the game is over."""
        return text_of(self._games.plain_views()[0] if self._views else None)

    def _observe(self) -> tuple[Array, Info]:
        """Take the new position from the game, and return its observation and info."""
        self._views = self._games.views()
        # The sum is the only row, or zeros once the game is over and there is no row.
        observation = observe(self._views).sum(axis=0)
        if self.render_mode == "human":
            print(self._text())
        return observation, {"action_mask": self.action_masks().astype(np.int8)}


class VectorEnv(gymnasium.vector.VectorEnv[Array, Array, Array]):
    """Many games in lockstep. A finished game shows zeros until it is replaced.

    `views` holds the current positions, as a `BatchBot` would get them. In the place of a finished
    game, it and the action mask already have the next game's first position.

    Under the rule `take_over`, a game may wait at an offer. Its row of `views` then has no dice and
    no keeps, and it is one of `offers`.

    Args:
        num_envs: How many games are played at once.
        opponent: Any bot that `arena.duel` takes. It fills all the other seats.
        rules: A `Rules`, a preset's name or a tournament file.
        players: How many sit at the table, 2 to 8.
        render_mode: As in `GymEnv`.
        autoreset_mode: When a finished game is replaced. `SameStep`: at once. `NextStep`: by the
            next step, which ignores its action; most of Gymnasium's wrappers need this. `Disabled`:
            by `reset(options={"reset_mask": mask})`.
        isolation: As in `GymEnv`.
    """

    views: Views
    metadata = _METADATA

    def __init__(
        self,
        num_envs: int = 4096,
        opponent: BotChoice = "Threshold",
        rules: Rules | str = Rules(),
        players: int = 2,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        isolation: IsolationName | None = None,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._mode = _autoreset_mode(autoreset_mode)
        self._games = Games(num_envs, opponent, rules, players, isolation)
        self.num_envs = num_envs
        self._finished = np.zeros(num_envs, dtype=bool)
        self.metadata = _METADATA | {"autoreset_mode": self._mode}
        self.single_observation_space = observation_space(self._games.rules, players)
        self.single_action_space = gymnasium.spaces.Discrete(action_count(self._games.rules))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begin new games: all, or those that `options["reset_mask"]` marks."""
        _warn_of_unknown_options(options, known=("reset_mask",))
        options = options or {}
        mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if mask.all():
            super().reset(seed=seed)
            self._games.begin(int(self.np_random.integers(2**62)))
        elif seed is not None or not hasattr(self, "views"):
            raise InputError(
                "The first reset, and any reset with a seed, must reset all the games."
            )
        else:
            # `step` has dealt the finished games again already.
            self._games.redeal((mask & ~self._finished).nonzero()[0])
        self._finished = self._finished & ~mask
        return self._observe()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        if not hasattr(self, "views"):
            raise gymnasium.error.ResetNeeded("There are no games going on. Call reset().")
        if self._mode is AutoresetMode.DISABLED and self._finished.any():
            raise gymnasium.error.ResetNeeded("Some games are over. Reset them with a reset_mask.")
        rewards, over = self._games.step(actions, paused=self._finished)
        self._games.redeal(over.nonzero()[0])
        if self._mode is not AutoresetMode.SAME_STEP:
            self._finished = over.copy()
        observations, info = self._observe()
        if self._mode is AutoresetMode.SAME_STEP and over.any():
            info |= {"final_obs": np.broadcast_to(np.float32(0), observations.shape)}
            info |= {"_final_obs": over, "final_info": {}, "_final_info": over}
        return observations, rewards, over, np.zeros_like(over), info

    @property
    def offers(self) -> Offers:
        """Return the offers that wait for the learner. `offers.game` has their rows in `views`."""
        if not hasattr(self, "views"):
            raise gymnasium.error.ResetNeeded("There are no games going on. Call reset().")
        return self._games.offers()

    def render(self) -> Any:
        """Return a text for each game, if the mode is `ansi`."""
        return self._texts() if self.render_mode == "ansi" else None

    def close_extras(self, **_: Any) -> None:
        self._games.close()

    def _texts(self) -> tuple[str, ...]:
        """Describe each game's position and its actions, or say that the game is over."""
        if not hasattr(self, "views"):
            raise gymnasium.error.ResetNeeded("There are no games going on. Call reset().")
        views = zip(self._games.plain_views(), self._finished)
        return tuple(text_of(None if is_over else view) for view, is_over in views)

    def _observe(self) -> tuple[Array, Info]:
        """Take the new positions from the games, and return their observations and info."""
        self.views = self._games.views()
        observations = observe(self.views)
        masks = action_masks(self.views).view(np.int8)
        observations[self._finished.nonzero()] = 0
        if self.render_mode == "human":
            print(*self._texts(), sep="\n\n")
        return observations, {"action_mask": masks, "_action_mask": np.ones(len(masks), bool)}


def make_vector(num_envs: int = 1, **options: Any) -> VectorEnv:
    """Make the environment for `gymnasium.make_vec`, whose users expect next-step resets."""
    options.setdefault("autoreset_mode", AutoresetMode.NEXT_STEP)
    return VectorEnv(num_envs, **options)


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """Return the mode that is meant, whether it is given as itself, by name or by value."""
    for candidate in AutoresetMode:
        spellings = fold_key(candidate.name), fold_key(candidate.value)
        if mode is candidate or fold_key(str(mode)) in spellings:
            return candidate
    raise InputError(f"autoreset_mode must be SameStep, NextStep or Disabled, not {mode!r}.")


def _warn_of_unknown_options(options: Info | None, known: tuple[str, ...]) -> None:
    if not options:
        return
    for name in options.keys() - known:
        note(f"Warning: reset has no option '{name}', so it has no effect.")
