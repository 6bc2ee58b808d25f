import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import arena
from arena import Rules, View, Views
from arena.envs import GymEnv, VectorEnv, ZooEnv, action_masks, observe
from tests.club import REPOSITORY, SHORT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoo_accepts_it(players):
    api_test(ZooEnv(players, Rules(**SHORT)), num_cycles=300)
    seed_test(lambda: ZooEnv(players), num_cycles=200)


@pytest.mark.parametrize("opponent", ["Random", "Actuary"])
def test_gymnasium_accepts_it(club, opponent):
    club.example("actuary")
    with GymEnv(opponent, "simple") as env:
        check_env(env, skip_render_check=True)


def test_an_observation_shows_the_position():
    views = Views.of(View.of([1, 1, 5, 2], 300, 4000, (10_000,)))
    (row,) = observe(views)
    assert (row[:6] * 6).round().tolist() == [2, 1, 0, 0, 1, 0]
    assert row[6:12].tolist() == pytest.approx([0.25, 0.2, 0.15, 0.1, 0.05, 0])
    assert (row[21:27] * 6).round().tolist() == [1, 2, 2, 3, 3, 0]
    assert row[36:].tolist() == pytest.approx([0.3, 1, 1, 0.4, 1])
    assert action_masks(views)[0].tolist() == [True] * 10 + [False] * 20


@pytest.mark.parametrize("action", [29, -1, 256])
def test_an_illegal_action_forfeits(club, action):
    with GymEnv() as env:
        env.reset(seed=1)
        assert env.step(action)[1:3] == (-1, True)


@pytest.mark.parametrize("players", [2, 3])
def test_a_learner_that_copies_its_opponent_gets_an_even_share(club, players):
    env, rewards = VectorEnv(500, "Timid", Rules(**SHORT), players), []
    observations, _ = env.reset(seed=1)
    for _ in range(150):
        views = env.views
        bank = np.where(views.last_turn, views.would_lead(0), True)
        observations, reward, over, _, info = env.step(bank.astype(int))
        assert observations in env.observation_space and info["action_mask"][:, 0].all()
        rewards += reward[over].tolist()
    env.close()
    assert len(rewards) > 5000
    assert np.mean(np.array(rewards) == 1) == pytest.approx(1 / players, abs=0.025)


@pytest.mark.slow
def test_the_example_learns_to_beat_timid(club):
    script = REPOSITORY / "examples/learning/train.py"
    subprocess.run([sys.executable, script, "--steps", "600"], check=True)
    assert arena.duel("Learner", "Timid", seed=1).winner == "Learner"
