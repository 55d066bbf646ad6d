import multiprocessing
import threading

import lagno
import numpy as np
import pytest


def course(batch, steps):
    seen = []
    for _ in range(steps):
        results = batch.step(batch.random_actions())
        seen.append([part.tobytes() for part in (*results, batch.observations, batch.masks, batch.final_observations)])
    return seen


def test_a_batch_agrees_with_single_states(library_name):
    game = lagno.load(library_name)
    if not game.start().moves():
        with pytest.raises(lagno.Error, match="no player ever has a move"):
            game.batch(3)
        return
    batch = game.batch(3, seed=1, max_moves=25)
    for _ in range(30):
        state, actions = batch.state(-1), batch.random_actions()
        assert (state.observation() == batch.observations[-1]).all() and (state.action_mask() == batch.masks[-1]).all()
        assert state.mover == (game.players[batch.movers[-1]] if game.players else None)
        rewards, terminated, _ = batch.step(actions)
        state.play(actions[-1])
        if not state.is_chance:
            assert (state.observation() == batch.final_observations[-1]).all()
            assert (tuple(rewards[-1]), terminated[-1]) == (state.payoffs, not state.moves())


def test_games_that_end_start_again():
    batch = lagno.load("connect_four").batch(3, max_moves=7)
    for column in (0, 1, 0, 1, 0, 1):
        batch.step([column] * 3)
    rewards, terminated, truncated = batch.step(np.array([0, 2, 0], np.uint8))
    assert rewards.tolist() == [[1, -1], [0, 0], [1, -1]]
    assert (terminated.tolist(), truncated.tolist()) == ([True, False, True], [False, True, False])
    assert batch.observations[:, :2].sum() == 0 and batch.final_observations[:, :2].sum() == 21


def test_rewards_are_payoffs():
    game = lagno.loads("board 1x1; state n = 0; rule take (k in 1..3) { n = k }; win when n > 0; payoff 10 * n")
    assert game.batch(2).step([0, 2])[0].tolist() == [[10], [30]]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", ["twenty48", "chess", "dark_hex"])
def test_an_illegal_action_changes_no_game(name, threads):
    batch, twin = (lagno.load(name).batch(7, seed=2, threads=count, max_moves=4) for count in (threads, 1))
    assert course(batch, 3) == course(twin, 3)
    for wrong in (-1, 2**40, batch.game.num_actions):
        with pytest.raises(lagno.Refused, match=f"game 6 of the batch: there is no action {wrong}"):
            batch.step([*batch.masks.argmax(axis=1)[:6], wrong])
    assert (batch.final_observations == twin.final_observations).all()
    assert course(batch, 9) == course(twin, 9)


def test_a_scripts_error_changes_no_game():
    batch = lagno.loads("board 1x1; state n = 1; rule go (k in 0..1) { n = k }; win when 1 / n == 2").batch(4, threads=2)
    with pytest.raises(lagno.Error, match="zero"):
        batch.step([1, 1, 1, 0])
    assert all(batch.state(n).history == () for n in range(4))
    assert not batch.step([1] * 4)[1].any()


@pytest.mark.parametrize("actions", [[0], [0, 0, 0], [[0, 0]], [0.0, 1.0], [True, False], "01", None])
def test_actions_of_another_shape_or_type_are_an_error(actions):
    with pytest.raises((lagno.Error, TypeError, ValueError)):
        lagno.load("connect_four").batch(2).step(actions)


def test_arrays_that_are_kept_stay_as_they_were():
    batch = lagno.load("connect_four").batch(2)
    kept = batch.observations
    course(batch, 3)
    assert kept[:, :2].sum() == 0


def test_threads_of_pythons_share_a_game():
    game, courses = lagno.load("lagno"), []
    threads = [threading.Thread(target=lambda: courses.append(course(game.batch(50), 70))) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert courses == [course(game.batch(50), 70)] * 3


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_batch_with_threads_survives_a_fork():
    batch = lagno.load("connect_four").batch(64, threads=2)
    course(batch, 2)
    child = multiprocessing.get_context("fork").Process(target=course, args=(batch, 5), daemon=True)
    child.start()
    child.join(20)
    assert child.exitcode == 0
