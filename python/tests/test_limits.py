import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import lagno
import numpy as np
import pytest

ENDLESS = "fn spin() -> int { var n = 0; while true { n = 1 - n }; n }"
SLOW_RULE = "board 1x1; state n = 0; rule go { var k = 0; while n > 0 and k < 90_000_000 { k += count(\"{k}\") }; n += 1 }"


@pytest.mark.parametrize(
    "work",
    [
        lambda: lagno.loads("while true {}"),
        lambda: lagno.loads(f"use lagno; {ENDLESS}").start().eval("spin()"),
        lambda: lagno.load("lagno").start().eval("perft(20)"),
        lambda: lagno.load("go", lagno.Limits(threads=2)).start().think(10**9),
        lambda: lagno.loads(SLOW_RULE).batch(100, threads=2).step([0] * 100),
    ],
)
def test_ctrl_c_stops_the_engine(work):
    # Another thread can send it only if the lock has been released.
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()
    assert lagno.load("lagno").start().eval("perft(3)") == 56


@pytest.mark.parametrize("limits", [lagno.Limits(timeout=0.1), lagno.Limits(max_steps=10**5), lagno.Limits(max_memory=2**20)])
def test_limits_bound_each_call(limits):
    state = lagno.load("lagno", limits).start()
    with pytest.raises(lagno.Error) as error:
        state.run('var kept = [""]; while true { kept += ["{count(kept)}"] }')
    assert error.value.code == "out_of_budget" and state.eval("perft(2)") == 12


def test_the_hosts_memory_does_not_count():
    state, held = lagno.load("lagno", lagno.Limits(max_memory=20 << 20, timeout=1)).start(), []
    host = threading.Timer(0.1, lambda: held.append(np.ones(8 << 20)))
    host.start()
    with pytest.raises(lagno.Error, match="of time"):
        state.run("while true {}")
    host.join()
    assert held


def test_a_script_reads_only_scripts_of_its_own_folder(tmp_path):
    folder = tmp_path / "game"
    (folder / "parts").mkdir(parents=True)
    for path in (tmp_path / "outer.grid", folder / "parts/inner.grid", folder / "notes.txt"):
        path.write_text("use tic_tac_toe")
    (folder / "link.grid").symlink_to(tmp_path / "outer.grid")
    script = folder / "game.grid"
    script.write_text('use "parts/inner.grid"', encoding="utf-16")
    state = lagno.load(script).start()
    assert len(state.moves()) == 9
    for source in ('use "../outer.grid"', 'use "link.grid"', 'print file("notes.txt")', f'use "{tmp_path}/outer.grid"'):
        script.write_text(source)
        for reader in (lambda: lagno.load(script), lambda s=source: lagno.loads(s), lambda s=source: state.run(s)):
            with pytest.raises(lagno.Error) as error:
                reader()
            assert error.value.code == "unreadable"


def test_a_script_leaves_standard_input_alone():
    code = "import lagno\ntry: lagno.loads('let n = read int')\nexcept lagno.Error: print(input())"
    assert subprocess.check_output([sys.executable, "-c", code], input="7\n", text=True) == "7\n"


def test_the_command_comes_with_it():
    command = Path(sys.executable).with_name("lagno")
    assert subprocess.check_output([command, "-e", "use lagno; print perft(3)"], text=True) == "56\n"
    assert subprocess.run([command, "-e", "expect false"], capture_output=True, check=False).returncode == 1
    assert subprocess.check_output([sys.executable, "-c", "import lagno, sys; print('numpy' in sys.modules)"]) == b"False\n"
