"""Timing two programs that must give one answer."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

Job = Callable[[], str]


def lagno() -> str:
    return (sys.argv[1:] or ["target/release/lagno"])[0]


def process(*command: str | Path, given: str = "") -> Job:
    return lambda: subprocess.check_output(command, input=given, text=True)


def timed(job: Job) -> tuple[float, list[str]]:
    start = time.perf_counter()
    answer = job()
    return time.perf_counter() - start, answer.split()


def compare(name: str, ours: Job, theirs: Job) -> None:
    """Runs the two in turn three times, and prints the ratio of their best times."""
    rounds = [(timed(ours), timed(theirs)) for _ in range(3)]
    (our_time, answer), (their_time, expected) = (min(side) for side in zip(*rounds, strict=True))
    if answer != expected:
        sys.exit(f"{name}: lagno says {answer}, and the other {expected}")
    print(f"{name:15} {their_time / our_time:4.1f} times as fast ({our_time * 1000:.0f} ms)")
