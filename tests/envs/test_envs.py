import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import arena
from arena import InputError, Offer, Offers, Rules, View, Views
from arena.envs import action_masks, observe
from arena.envs.gym import GymEnv, VectorEnv
from arena.envs.zoo import ZooEnv
from arena.strategies import Daredevil
from tests.club import REPOSITORY, SHORT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoo_accepts_it(players):
    api_test(ZooEnv(players, Rules(**SHORT)), num_cycles=300)
    seed_test(lambda: ZooEnv(players), num_cycles=200)


@pytest.mark.parametrize("opponent", ["Random", "Actuary"])
def test_gymnasium_accepts_it(club, opponent):
    club.example("actuary")
    with gymnasium.make("Arena10000-v0", opponent=opponent, rules="simple") as env:
        check_env(env.unwrapped)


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
    subprocess.run([sys.executable, script, "--steps", "400"], check=True)
    assert arena.duel("Learner", "Timid", seed=1).winner == "Learner"


@pytest.mark.slow
def test_the_id_is_known_whichever_is_imported_first(club):
    code = "import arena.envs, gymnasium; gymnasium.make('Arena10000-v0').close()"
    subprocess.run([sys.executable, "-c", code], check=True)
    club.bot("Light", top="import arena.envs, sys; assert 'gymnasium' not in sys.modules")
    assert not club.run(bots=["folder", "Timid"], games=2).not_loaded


def test_positions_are_rendered(club, capsys):
    with GymEnv(render_mode="ansi") as env, GymEnv(render_mode="human") as loud:
        _, info = env.reset(seed=1)
        lines = env.render().splitlines()
        assert lines[0].startswith("Round ") and len(lines) == 2 + info["action_mask"].sum()
        loud.reset(seed=1)
        assert capsys.readouterr().out.splitlines() == lines
        env.step(-1)
        assert env.render() == "The game is over."
    zoo = ZooEnv(3, render_mode="ansi")
    zoo.reset(seed=1)
    assert zoo.render().startswith(f"{zoo.agent_selection}. Round 1: 0 against 0, 0.")
    with pytest.raises(InputError, match="render_mode"):
        GymEnv(render_mode="rgb_array")


def test_next_step_resets_suit_gymnasiums_wrappers(club):
    bare = gymnasium.make_vec("Arena10000-v0", 50, opponent="Timid", rules=Rules(**SHORT))
    wrappers = gymnasium.wrappers.vector
    env = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(bare))
    env.reset(seed=1)
    was_over, returns = np.zeros(50, bool), []
    for _ in range(60):
        first = observe(bare.unwrapped.views)
        seen, reward, over, _, info = env.step(np.where(was_over, -1, 1))  # -1 would forfeit.
        assert not (reward[was_over].any() or over[was_over].any() or seen[over].any())
        assert (seen[was_over] == first[was_over]).all() and seen[~over].any(axis=1).all()
        returns += info["episode"]["r"][over].tolist() if over.any() else []
        was_over = over
    env.close()
    assert len(returns) > 100 and {1, -1} <= set(returns) <= {1, 0, -1}


def test_a_reset_mask_resets_only_its_games(club):
    env = VectorEnv(4, "Timid", autoreset_mode="Disabled")
    env.reset(seed=1)
    before, _, over, _, _ = env.step(np.array([-1, 0, 0, 0]))
    assert over.tolist() == [True, False, False, False]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(4, int))
    after, _ = env.reset(options={"reset_mask": np.array([True, True, False, False])})
    assert (after == before).all(axis=1).tolist() == [False, False, True, True]
    assert not env.step(np.zeros(4, int))[2].any()
    with pytest.raises(InputError, match="4 booleans"):
        env.reset(options={"reset_mask": [0, 1]})
    env.close()


TAKING_OVER = Rules(**SHORT, take_over=True)


def test_the_libraries_accept_offers(club):
    api_test(ZooEnv(3, TAKING_OVER), num_cycles=300)
    with gymnasium.make("Arena10000-v0", opponent="Random", rules=TAKING_OVER) as env:
        check_env(env.unwrapped)


def test_an_observation_shows_an_offer():
    offers = Offers.of(Offer.of(600, 3, 500, (1000,), TAKING_OVER))
    (row,) = observe(offers)
    assert not row[:36].any() and row[36:].tolist() == pytest.approx([0.6, 1, 0, 0.25, 0.5, 0.5])
    assert action_masks(offers)[0].tolist() == [True] * 2 + [False] * 28
    assert observe(Views.of(View.of([1], rules=TAKING_OVER)))[0, -1] == 0


@pytest.mark.parametrize(("players", "mode"), [(2, "SameStep"), (3, "NextStep")])
def test_a_learner_that_takes_over_as_its_opponent_does_gets_an_even_share(club, players, mode):
    env = VectorEnv(500, "Daredevil", TAKING_OVER, players, "ansi", mode)
    observations, _ = env.reset(seed=1)
    twin, rewards, texts = Daredevil(), [], ""
    for _ in range(150):
        offers, positions = env.offers, env._games.plain_views()
        is_shown = observations[offers.game].any(axis=1)
        assert np.array_equal(observations[offers.game][is_shown], observe(offers)[is_shown])
        texts += env.render()[offers.game[0]] if len(offers) and not texts.count("Offered") else ""
        actions = [
            twin.take_over(each) if isinstance(each, Offer) else twin.decide(each).bank
            for each in positions
        ]
        observations, reward, is_over, _, _ = env.step(np.array(actions, dtype=int))
        rewards += reward[is_over].tolist()
    env.close()
    assert rewards.count(1) / len(rewards) == pytest.approx(1 / players, abs=0.03)
    assert "  0  decline " in texts and "  1  take over " in texts


@pytest.mark.parametrize(("action", "stake"), [(0, 0), (1, 1), (2, None)])
def test_the_actions_at_an_offer(action, stake):
    env = ZooEnv(2, TAKING_OVER)
    env.reset(seed=2)
    while not (before := env.last()[0]["observation"])[-1]:
        env.step(1)
    agent = env.agent_selection
    env.step(action)
    if stake is None:
        assert env.rewards[agent] == -1
    else:
        after = env.observe(agent)["observation"]
        assert after[36] == stake * before[36] and after[-1] == 0
        assert after[:6].sum() == pytest.approx(before[-1] if stake else 1)
