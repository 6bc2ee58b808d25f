"""A PettingZoo environment: every seat is an agent."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from arena.config.file import read_settings
from arena.envs.games import codes_of, rewards_of
from arena.envs.gym import observation_space
from arena.envs.observation import action_count, action_masks, observe
from arena.envs.rendering import MODES, checked_mode, text_of
from arena.game.batch_bot import Views
from arena.game.packed import Array
from arena.game.referee import Referee
from arena.game.rules import Rules
from arena.game.views import view_at


class ZooEnv(AECEnv):  # type: ignore[misc]
    """An agent moves several times in a row while its turn lasts, and sees zeros while it waits.

    Args:
        players: How many agents sit at the table, 2 to 8.
        rules: A `Rules`, a preset's name or a tournament file.
        render_mode: With `ansi`, `render` returns the position as text. `human` prints each one.
    """

    metadata: ClassVar = {
        "name": "arena_10000_v0",
        "render_modes": list(MODES),
        "is_parallelizable": False,
    }

    def __init__(
        self, players: int = 2, rules: Rules | str = Rules(), render_mode: str | None = None
    ) -> None:
        super().__init__()
        self.render_mode = checked_mode(render_mode)
        self._rules = read_settings(rules, players=players).rules
        self._rng = np.random.default_rng()
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        actions = action_count(self._rules)
        mask = spaces.Box(0, 1, (actions,), np.int8)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(self._rules, players), action_mask=mask
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = self.possible_agents[:]
        while True:  # Six 1s can end a game before anyone is asked.
            self._referee = Referee(self._rules, len(self.agents), self._rng.bytes(16), range(1))
            if not self._referee.finished:
                break
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._referee.to_move[0]]
        self._print_if_human()

    def render(self) -> str | None:
        """Return the position and the actions of the agent to move, if the mode is `ansi`."""
        return self._text() if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def observe(self, agent: str) -> dict[str, Array]:
        views = Views(self._referee.positions(self.possible_agents.index(agent)), self._rules)
        # Each sum is the only row, or zeros if the agent is not to move and there is no row.
        masks = action_masks(views).sum(axis=0, dtype=np.int8)
        return {"observation": observe(views).sum(axis=0), "action_mask": masks}

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        referee = self._referee
        # `play` answers the positions that the referee was last asked for.
        views = Views(referee.positions(int(referee.to_move[0])), self._rules)
        referee.play(codes_of(action, views))
        self._print_if_human()
        if not referee.finished:
            self.agent_selection = self.agents[referee.to_move[0]]
            return
        rewards = rewards_of(referee.games["winners"], np.arange(len(self.agents)))
        self.rewards = dict(zip(self.agents, rewards.tolist()))
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()

    def _print_if_human(self) -> None:
        if self.render_mode == "human":
            print(self._text())

    def _text(self) -> str:
        """Name the agent to move and describe its position, or say that the game is over."""
        if self._referee.finished:
            return text_of(None)
        seat = int(self._referee.to_move[0])
        view = view_at(self._referee.positions(seat), self._rules)
        return f"{self.possible_agents[seat]}. {text_of(view)}"
