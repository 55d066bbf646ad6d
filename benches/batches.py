"""Steps a second from Python, with observations and masks: a batch of 1024 against OpenSpiel, and pgx if it is installed.

Usage: python3 benches/batches.py, by a Python that has lagno and open_spiel. pgx may use every core.
"""

import importlib
import importlib.util
import random
import time
from collections.abc import Callable
from typing import Any

# Our name, OpenSpiel's, and pgx's.
GAMES = [
    ("connect_four", "connect_four", "connect_four"),
    ("lagno", "othello", "othello"),
    ("hex", "hex", "hex"),
    ("twenty48", "2048", "2048"),
    ("go", "go(board_size=9)", "go_9x9"),
    ("chess", "chess", "chess"),
]
SIZE = 1024
SECONDS = 1.5


def rate(step: Callable[[], object], steps: int) -> float:
    step()
    calls, start = 0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < SECONDS:
        step()
        calls += 1
    return calls * steps / seconds


def ours(name: str, threads: int) -> float:
    batch = importlib.import_module("lagno").load(name).batch(SIZE, threads=threads)
    return rate(lambda: (batch.step(batch.random_actions()), batch.observations, batch.masks), SIZE)


def openspiel(name: str) -> float:
    game = importlib.import_module("pyspiel").load_game(name)
    observer = importlib.import_module("open_spiel.python.observation").make_observation(game)
    mask = importlib.import_module("numpy").zeros(game.num_distinct_actions(), bool)
    state = game.new_initial_state()

    def hundred_steps() -> None:
        nonlocal state
        for _ in range(100):
            while (player := state.current_player()) < 0:
                if state.is_terminal():
                    state = game.new_initial_state()
                else:
                    state.apply_action(random.choices(*zip(*state.chance_outcomes(), strict=True))[0])
            observer.set_from(state, player)
            legal = state.legal_actions()
            mask.fill(False)
            mask[legal] = True
            state.apply_action(random.choice(legal))

    return rate(hundred_steps, 100)


def pgx(name: str) -> float:
    jax = importlib.import_module("jax")
    game = importlib.import_module("pgx").make(name)
    step_one = importlib.import_module("pgx.experimental").auto_reset(game.step, game.init)

    def advance(states: Any, key: Any) -> Any:
        key, choice, chance = jax.random.split(key, 3)
        actions = jax.random.categorical(choice, jax.numpy.log(states.legal_action_mask), axis=1)
        return jax.vmap(step_one)(states, actions, jax.random.split(chance, SIZE)), key

    compiled = jax.jit(advance)
    key = jax.random.PRNGKey(0)
    now = compiled(jax.jit(jax.vmap(game.init))(jax.random.split(key, SIZE)), key)

    def step() -> None:
        nonlocal now
        now = jax.block_until_ready(compiled(*now))

    return rate(step, SIZE)


def main() -> None:
    print("| Game | Steps a second | Times OpenSpiel | Times pgx | Two threads |\n|---|--:|--:|--:|--:|")
    for name, openspiels, pgxs in GAMES:
        one, two = ours(name, 1), ours(name, 2)
        beside_pgx = f"{one / pgx(pgxs):.1f}" if importlib.util.find_spec("pgx") else ""
        print(f"| {name} | {one:,.0f} | {one / openspiel(openspiels):.1f} | {beside_pgx} | {two / one:.1f} |", flush=True)


if __name__ == "__main__":
    main()
