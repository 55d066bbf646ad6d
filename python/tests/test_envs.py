import lagno
import numpy as np
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from lagno import envs
from open_spiel.python.algorithms import cfr, expected_game_score
from pettingzoo.test import api_test, seed_test

POKER = """
piece P, Q; players P, Q; state card = 0; state bet = false; state done = 0
hide card when me == Q
secret chance rule deal (n in 1..2) { require card == 0; card = n }
rule raise { if bet { done = 2 * (2 * card - 3) } else { bet = true } }
rule fold { done = if bet { 1 } else { 2 * card - 3 } }
end when done != 0
payoff if me == P { done } else { -done }
"""


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_every_game_passes_its_frameworks_own_tests(library_name):
    game = lagno.load(library_name)
    if game.players:
        api_test(envs.aec(game, max_moves=30), num_cycles=20)
        seed_test(lambda: envs.aec(game, max_moves=30), num_cycles=20)
    else:
        check_env(envs.single(game), skip_render_check=True)


def test_pettingzoo_gives_the_payoffs():
    env, totals = envs.aec(lagno.load("tic_tac_toe"), render_mode="ansi"), {}
    with pytest.raises(lagno.Refused):
        env.step(9)
    for agent in env.agent_iter():
        observation, totals[agent], terminated, _, _ = env.last()
        env.step(None if terminated else observation["action_mask"].argmax())
    assert totals == {"X": 1, "O": -1} and "X" in env.render()


def test_gymnasiums_opponent_thinks():
    env = envs.single(lagno.load("connect_four"), opponent=300, player="O")
    observation, _ = env.reset(seed=0)
    assert observation[1].sum() == 1
    terminated = False
    while not terminated:
        _, reward, terminated, _, _ = env.step(env.action_masks().argmax())
    assert reward == -1


def test_gymnasium_says_why_an_action_did_nothing():
    env = envs.single(lagno.load("lagno"), max_moves=2)
    before, _ = env.reset(seed=0)
    after, reward, terminated, truncated, info = env.step(0)
    assert (before == after).all() and (reward, terminated, truncated) == (0, False, False) and "flips" in info["refused"]
    assert env.step(0)[3]


@pytest.mark.parametrize("name", ["tic_tac_toe", "ur", "dark_hex", "lights_out"])
def test_openspiel_plays_it(name):
    envs.register(lagno.load(name), f"lagno_{name}", max_moves=40)
    pyspiel.random_sim_test(pyspiel.load_game(f"lagno_{name}"), num_sims=2, serialize=True, verbose=False)


def test_openspiel_finds_the_value_of_a_bluff():
    envs.register(lagno.loads(POKER), "bluff", payoffs=(-2, 2), zero_sum=True)
    game = pyspiel.load_game("bluff")
    solver = cfr.CFRPlusSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    values = expected_game_score.policy_value(game.new_initial_state(), [solver.average_policy()] * 2)
    assert np.allclose(values, [1 / 3, -1 / 3], atol=0.01)


def test_openspiel_is_told_only_what_is_known():
    envs.register(lagno.loads(POKER), "unsaid", payoffs=(-1, 1))
    game = pyspiel.load_game("unsaid")
    state = game.new_initial_state()
    assert game.get_type().utility == pyspiel.GameType.Utility.GENERAL_SUM
    with pytest.raises(lagno.Refused):
        state.apply_action(-2)
    for action in (1, 0, 0):
        state.apply_action(action)
    with pytest.raises(ValueError, match="payoffs"):
        state.returns()
    with pytest.raises(ValueError, match="already"):
        envs.register(lagno.load("hex"), "hex")


def test_an_environment_keeps_secrets():
    game = lagno.loads("board 3x1; piece X, O; players X, O; hide theirs; secret rule place (c in all) { put me at c }")
    turns, alone = envs.aec(game, render_mode="ansi"), envs.single(game, player="O", render_mode="ansi")
    turns.step(0)
    alone.reset(seed=0)
    with pytest.raises(lagno.Refused) as refused:
        turns.step(0)
    assert "X" not in turns.render() + alone.render() + str(refused.value)
