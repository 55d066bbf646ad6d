"""Games and puzzles on a grid, from a few lines of rules.

>>> import lagno
>>> state = lagno.load("tic_tac_toe").start()
>>> state.play("b2 a1")
>>> state.mover, len(state.moves())
('X', 7)

`Game.batch` steps many games at once, and `lagno.envs` adapts a game to PettingZoo, Gymnasium and OpenSpiel.
"""

from ._batch import Batch
from ._errors import Error, Refused
from ._game import Game, Limits, load, loads
from ._move import Move
from ._state import State
from ._symmetry import Symmetry

__all__ = ["Batch", "Error", "Game", "Limits", "Move", "Refused", "State", "Symmetry", "load", "loads"]

# So tracebacks and pickles use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
