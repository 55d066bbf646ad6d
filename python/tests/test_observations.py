import random

import lagno
import numpy as np
import pytest

STATES = """
board 3x2; piece X, O; players X, O; fence wall; mark dot
state spot = outside; state way = R; state word = "a"; state story = ""; state trail = [0]; state pair = (1, false)
state purse = [X: 0, O: 0]; state heat = [a1: 1]; state seen = [(0, 0): true]
rule one (c in all) { spot = c; heat[c] = 2 }
rule two (d in orthogonal) { way = d; try put wall at b1 toward d }
rule three (n in 0..1) { trail += [n]; pair = (n, not pair[1]); seen[(n, count(trail))] = true }
rule four { word = "b"; story += "{way}"; purse[me] += 300 }
rule five (c in row(1)) { stack me on c }
"""


def positions(game, count, length):
    choices = random.Random(1)
    for _ in range(count):
        state = game.start()
        for _ in range(length):
            yield state.copy()
            if not (moves := state.moves()):
                break
            state.play(choices.choice(moves))


def test_the_viewers_pieces_come_first():
    game = lagno.load("connect_four")
    state = game.start()
    state.play("1")
    assert game.plane_names == ("me: X or O", "foe: O or X", "the viewer", "the mover", "the result")
    assert state.observation("X")[:, 5, 0].tolist() == [1, 0, 0, 2, 0]
    assert state.observation()[:, 5, 0].tolist() == [0, 1, 1, 1, 0]
    state.play("2 1 2 1 2 1")
    assert state.observation("X")[3:, 0, 0].tolist() == [0, 1] and state.observation("O")[3:, 0, 0].tolist() == [0, 2]


def test_different_positions_look_different():
    game, known = lagno.loads(STATES), {}
    for state in positions(game, 150, 4):
        for player in game.players:
            assert known.setdefault((player, state.observation(player).tobytes()), state) == state
    assert len(known) > 400


@pytest.mark.parametrize("name", ["dark_hex", "minesweeper", "tron", "battleship"])
def test_an_observation_is_the_view_and_no_more(name):
    game = lagno.load(name)
    for viewer in game.players or [None]:
        pairs = {(state.eval(f"view({viewer or ''})"), state.observation(viewer).tobytes()) for state in positions(game, 20, 14)}
        assert len(pairs) == len({view for view, _ in pairs}) == len({seen for _, seen in pairs}) > 1


@pytest.mark.parametrize(
    ("rules", "dtype"),
    [
        ("rule go { n = 255 }", np.uint8),
        ("rule go { n = -1 }", np.int8),
        ("rule go { n = 256 }", np.uint16),
        ("rule go (k in [-1, 200]) { n = k }", np.int16),
        ("rule go { n += 1 }", np.int64),
        ("rule go { n += 1 }; win when n == 255", np.uint8),
        ("rule go { n += 2 }; win when n == 255", np.int64),
        ("rule go { n += 2 }; win when n >= 255", np.uint16),
        ("rule go { n += 1 }; win when n > 9 and a1 in empty", np.int64),
    ],
)
def test_the_type_is_the_smallest_that_holds_every_value(rules, dtype):
    game = lagno.loads(f"board 1x1; state n = 0; {rules}")
    assert game.observation_dtype == game.start().observation().dtype == game.batch(1).observations.dtype == dtype


def test_a_value_that_does_not_fit_is_an_error():
    state = lagno.load("go").start()
    state.run("passes = 300")
    with pytest.raises(lagno.Error, match="`passes`"):
        state.observation()


def test_the_planes_hold_what_they_say(library_name):
    game = lagno.load(library_name)
    least, most = np.array(game.plane_ranges).T
    assert len(set(game.plane_names)) == len(game.plane_names) == game.observation_shape[0]
    for state in positions(game, 1, 30):
        planes = state.observation().reshape(len(least), -1)
        assert (least <= planes.min(axis=1)).all() and (planes.max(axis=1) <= most).all()


def test_a_game_with_no_board_has_planes_of_one_number():
    game = lagno.loads("piece P, Q; players P, Q; state n = 0; rule add { n += 1 }; win when n >= 9")
    batch = game.batch(1)
    batch.step([0])
    assert batch.observations.tolist() == [batch.state(0).observation().tolist()] == [[[[1]], [[1]], [[1]], [[0]]]]
    assert len(game.symmetries()) == 1
