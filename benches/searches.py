"""Searches, as ratios of two programs run back to back.

Usage: python3 benches/searches.py [PATH TO LAGNO]. Needs a release build, rustc, and for chess `fairy-stockfish`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import Job, compare, lagno, process

SMALL = {
    "many questions": "use lagno; repeat 20000 { expect perft(1) == 4 }",
    "after each move": "use amazons; print sum([after(m, perft(1)) for m in moves()])",
    "the goal `over`": "use amazons; repeat 20 { print solvable(over, 1) }",
}
LARGE = {
    "simulate": "use lagno; simulate 500000",
    "perft": "use lagno; print perft(11)",
    "think": "use lagno; print think(500000)",
    "solve": "use lagno; print solvable(count(W) == 0, 8)",
    "value": "use connect_four with columns = 5, rows = 5; print value()",
}


def script(text: str, *flags: str, threads: int = 1) -> Job:
    return process(lagno(), "-e", text, "--threads", str(threads), *flags)


def mean_length(job: Job) -> Job:
    """To the nearest two moves, which is enough to show that both play the same game."""
    return lambda: str(round(float(job().removesuffix(" moves\n").split()[-1]) / 2))


def against_bitboards(folder: Path) -> None:
    source, program = Path(__file__).parent / "solutions/bitboards.rs", folder / "bitboards"
    process("rustc", "--edition", "2024", "-O", "-C", "target-cpu=native", "-o", program, source)()
    for engine in ("auto", "avx2", "portable"):
        print(f"\nRandom games with --engine {engine}, against hand-written bitboards")
        for game, count in (("lagno", 200_000), ("connect_four", 1_000_000), ("breakthrough", 400_000)):
            ours = script(f"use {game}; simulate {count}", "--engine", engine)
            compare(game, mean_length(ours), mean_length(process(program, game, str(count))))


def against_fairy_stockfish() -> None:
    program = shutil.which("fairy-stockfish") or shutil.which("/usr/games/fairy-stockfish")
    if program is None:
        sys.exit("fairy-stockfish is not installed")
    theirs = process(program, given="go perft 6\nquit\n")
    print("\nAgainst Fairy-Stockfish")
    compare("chess perft(6)", script("use chess; print perft(6)"), lambda: theirs().split()[-1])


def main() -> None:
    print("Small searches, against --engine evaluator")
    for name, text in SMALL.items():
        compare(name, script(text), script(text, "--engine", "evaluator"))
    print("\nTwo threads, against one")
    for name, text in LARGE.items():
        compare(name, script(text, threads=2), script(text))
    print("\nPlayouts of `think`, against as many random games")
    for game in ("lagno", "breakthrough"):
        compare(game, *(script(f"use {game}; let it = {job}(500000); print 1") for job in ("think", "wins")))
    with tempfile.TemporaryDirectory() as folder:
        against_bitboards(Path(folder))
    against_fairy_stockfish()


if __name__ == "__main__":
    main()
