import copy
import multiprocessing
import pickle

import lagno
import numpy as np
import pytest

DICE = "board 1x1; state n = 0; chance rule roll (k in 1..2) { require n == 0; weight 3 * k; n = k }; rule stop { n = 0 }"


def test_a_game_is_played_to_its_end():
    state = lagno.load("lagno").start()
    first = state.moves()[0]
    assert (first.short, first.action, str(first)) == ("d3", 19, "place B at d3")
    assert (state.mover, state.over, state.winners, state.payoffs) == ("B", False, (), (0, 0))
    state.play("e6f4e3f6g5d6e7f5c5")
    assert (state.mover, state.over, state.winners, state.payoffs, state.moves()) == (None, True, ("B",), (1, -1), [])
    assert state.think(10) is None
    state.undo()
    assert state == state.game.start()


def test_every_way_to_give_a_move_is_the_same():
    game = lagno.load("connect_four")
    drop = game.start().moves()[3]
    states = [game.start() for _ in range(6)]
    for state, moves in zip(states, [["4 4"], [drop, drop], [3, np.int32(3)], [[3, "4"]], [np.array([3, 3])], [np.array(3), 3]]):
        state.play(*moves)
    assert len(set(states)) == 1 and states[0].eval("count(X | O)") == 2


@pytest.mark.parametrize("moves", ["9", "4 4 x", 7, -1, 2**70, [0, 0, 99], lagno.load("lagno").start().moves()[0]])
def test_a_refusal_changes_nothing(moves):
    state = lagno.load("connect_four").start()
    with pytest.raises(lagno.Refused) as refused:
        state.play(moves)
    assert str(refused.value).startswith(f"error[{refused.value.code}]")
    assert state == state.game.start() and state.history == ()


def test_a_stale_move_is_refused_with_its_reason():
    state = lagno.load("lagno").start()
    stale = state.moves()[3]
    state.play("d3")
    with pytest.raises(lagno.Refused) as refused:
        state.play(stale)
    assert refused.value.code == "no_flips" and "e6" in refused.value.cells


@pytest.mark.parametrize(
    "call",
    [
        lambda state: state.play(None),
        lambda state: state.play(True),
        lambda state: state.play(1.0),
        lambda state: state.play(b"4"),
        lambda state: state.play({1: 2}),
        lambda state: state.eval(3),
        lambda state: state.think(0),
        lambda state: state.think(10, seed=-1),
        lambda state: state.observation("Z"),
        lambda state: state.observation(2),
        lambda state: state.game.batch(0),
        lambda state: state.game.batch(4, threads=0),
        lambda state: lagno.load("go", size=9.5),
        lambda state: lagno.load("go", 9),
        lambda state: lagno.Limits(timeout=-1),
    ],
)
def test_a_wrong_argument_is_pythons_own_error(call):
    with pytest.raises((TypeError, ValueError)):
        call(lagno.load("connect_four").start())


def test_a_scripts_mistake_is_located():
    with pytest.raises(lagno.Error) as error:
        lagno.loads("board 3x3\nprint 1 + true")
    for twin in (error.value, pickle.loads(pickle.dumps(error.value))):
        assert (type(twin), twin.code, twin.line) == (lagno.Error, "type_mismatch", 2) and "1 + true" in str(twin)
    with pytest.raises(lagno.Error, match="columns"):
        lagno.load("connect_four", colums=8)
    with pytest.raises(lagno.Error, match="connect_four"):
        lagno.load("connect_for")


def test_values_are_pythons_own():
    state = lagno.loads("board 2x2; piece X; layer heat = 0; heat[a2] = 5; put X at a1; rule go (c in empty) {}").start()
    values = state.eval('(1, true, "a", b2, up, X, none, outside, [1], empty, [(a1, 1): [2]], heat, moves()[0])')
    assert values[:8] == (1, True, "a", "b2", "T", "X", None, None)
    assert values[8:] == ([1], ["a2", "b2", "b1"], {("a1", 1): [2]}, [[5, 0], [0, 0]], state.moves()[0])


def test_chance_has_weights_and_no_actions():
    state = lagno.loads(DICE).start()
    assert state.is_chance and [(move.weight, move.action) for move in state.moves()] == [(3, None), (6, None)]
    assert not state.action_mask().any() and state.eval("moves()[1]").weight == 6
    state.play(state.moves()[1])
    assert not state.is_chance and state.eval("n") == 2 and state.action_mask().tolist() == [True]


def test_without_bounds_all_but_the_actions_work():
    game = lagno.loads("board 1x1; state n = 1; rule add (k in 1..n) { n += k }")
    state = game.start()
    state.play(state.moves()[0], "2")
    assert state.eval("n") == 4 and state.observation()[0, 0, 0] == 4
    for part in (lambda: game.num_actions, lambda: state.moves()[0].action, state.action_mask, lambda: game.batch(1)):
        with pytest.raises(lagno.Error, match=r"k in 1\.\.n"):
            part()


def test_statements_belong_to_one_state():
    state = lagno.load("tic_tac_toe").start()
    other = state.copy()
    assert state.run("put X at a1; let k = 2; print count(X) + k") == "3\n"
    assert state.eval("k") == 2 and other.eval("count(X)") == 0
    assert pickle.loads(pickle.dumps(state)).eval("k") == 2


def test_copies_are_equal_and_remember_repetition():
    state = lagno.load("chess").start()
    state.play("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1")
    for twin in (copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        assert twin == state and hash(twin) == hash(state) and twin.game == state.game
        twin.play("f6g8")
        assert twin.over and not state.over
    assert lagno.load("go", size=5) == lagno.load("go", size=5) != lagno.load("go")


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_work_goes_to_other_processes_without_its_files(method, tmp_path):
    (tmp_path / "base.grid").write_text("use tic_tac_toe")
    (tmp_path / "mine.grid").write_text('use "base.grid"')
    state = lagno.load(tmp_path / "mine.grid").start()
    for path in tmp_path.iterdir():
        path.unlink()
    state.play("a1 b1 a2 b2")
    with multiprocessing.get_context(method).Pool(2) as pool:
        moves = pool.starmap(lagno.State.think, [(state, 200, seed) for seed in range(3)])
        assert pool.apply(lagno.State.copy, [state]) == state
    state.play(moves[0])
    assert [move.short for move in moves] == ["a3"] * 3 and state.winners == ("X",)


def test_a_state_is_drawn():
    state = lagno.load("tic_tac_toe").start()
    state.play("b2")
    assert ". X ." in " ".join(str(state).split())
    assert state._repr_svg_().count('class="last"') == 1
