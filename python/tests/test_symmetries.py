import random

import lagno
import pytest

LINE = "piece X, O; players X, O; rule place (c in empty) { put me at c }; win when line(me, 3)\n"
SHORT_CASTLING = "fn castles(a: cell) -> cells { cells([a + 2 * d for d in [R] if slide(a, d, empty) + d in castling & mine]) }"


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("use connect_four", ["identity", "mirror"]),
        ("use hex with size = 4", ["identity", "turn 180"]),
        (f"use chess; redefine {SHORT_CASTLING}", ["identity"]),
        ("use breakthrough", ["identity", "mirror"]),
        # The mark that keeps walls from crossing lies to the left of the place that it stands for.
        ("use quoridor", ["identity"]),
        (f"board 4x3; {LINE}", ["identity", "turn 180", "mirror", "mirror, turn 180"]),
        (f"board 4x4; {LINE} lose when count(empty) == 1 and b1 in me", ["identity"]),
    ],
)
def test_only_those_that_hold_are_found(source, names):
    found = lagno.loads(source).symmetries()
    assert [symmetry.name for symmetry in found] == names
    assert found[0].name == "identity" and all("not proved" in repr(symmetry) and symmetry.positions > 0 for symmetry in found)


@pytest.mark.parametrize(
    ("source", "count"), [("use tic_tac_toe", 8), ("use havannah with size = 3", 12), ("use dots_and_boxes", 8)]
)
def test_the_image_of_a_game_is_a_game(source, count):
    game, choices = lagno.loads(source), random.Random(1)
    symmetries = game.symmetries()
    assert len(symmetries) == count
    for symmetry in symmetries:
        state, image = game.start(), game.start()
        while moves := state.moves():
            action = choices.choice(moves).action
            state.play(action)
            image.play(symmetry.action(action))
            assert (symmetry.observation(state.observation()) == image.observation()).all()
            assert (symmetry.policy(state.action_mask()) == image.action_mask()).all()


def test_the_start_need_not_be_its_own_image():
    found = lagno.load("lagno", size=4).symmetries()
    assert (len(found), sum(symmetry.keeps_start for symmetry in found)) == (8, 4)


def test_chance_and_directions_turn_too():
    assert len(lagno.load("twenty48", size=3).symmetries()) == 8
    biased = "board 2x1; piece X; chance rule drop (c in empty) { weight col_of(c); require not any(X); put X at c }"
    assert len(lagno.loads(biased + "; rule lift { clear X }").symmetries()) == 1


def test_an_array_of_another_shape_is_an_error():
    game = lagno.load("tic_tac_toe")
    turn = game.symmetries()[1]
    for call in (lambda: turn.observation(game.start().observation().T), lambda: turn.policy([0] * 9), lambda: turn.action(-1)):
        with pytest.raises((TypeError, ValueError)):
            call()
