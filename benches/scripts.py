"""The scripts of `jobs/` beside the same work in Python: `python3 benches/scripts.py [LAGNO]`."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def lists() -> str:
    n = 700
    g = [[(i * 7 + j * 13) % 11 != 0 for j in range(n)] for i in range(n)]
    d = [[-1] * n for _ in range(n)]
    q = [(0, 1)]
    d[0][1] = 0
    for x, y in q:
        for s, t in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            a, b = x + s, y + t
            if 0 <= a < n and 0 <= b < n and g[a][b] and d[a][b] < 0:
                d[a][b] = d[x][y] + 1
                q.append((a, b))
    return f"{len(q)} {max(map(max, d))}"


def comprehensions() -> str:
    n = 60

    def after(g: list[list[int]], i: int, j: int) -> int:
        k = sum([g[(i + a + n) % n][(j + b + n) % n] for a in (-1, 0, 1) for b in (-1, 0, 1)]) - g[i][j]
        return int(k == 3 or (k == 2 and g[i][j] == 1))

    g = [[(i * i * j + j * j * 7 + i) % 11 % 2 for j in range(n)] for i in range(n)]
    for _ in range(100):
        g = [[after(g, i, j) for j in range(n)] for i in range(n)]
    return str(sum(map(sum, g)))


def cells() -> str:
    free = {(x, y) for x in range(1, 101) for y in range(1, 101) if (x * 7 + y * 13) % 11}
    total = 0
    for k in range(1, 61):
        seen, q = {(k, 50)}, [(k, 50)]
        for x, y in q:
            for a, b in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                e = (x + a, y + b)
                if e in free and e not in seen:
                    seen.add(e)
                    q.append(e)
        total += len(seen)
    return str(total)


def text() -> str:
    lines = ["".join(["#" if (i + j * j) % 3 == 0 else "." for j in range(1000)]) for i in range(1000)]
    k, out = 0, ""
    for line in lines:
        for j in range(len(line)):
            if line[j] == "#":
                k += 1
        for c in line:
            if c == ".":
                k += 2
    for i in range(1, 300001):
        out += f"{i} "
    return f"{k} {sum([int(word) for word in out.split(' ') if word != ''])}"


def best_of_five(work: Callable[[], str]) -> tuple[float, str]:
    def once() -> tuple[float, str]:
        start = time.perf_counter()
        answer = work()
        return time.perf_counter() - start, answer

    return min(once() for _ in range(5))


def ratio(lagno: str, job: Callable[[], str]) -> float:
    command = [lagno, str(Path(__file__).parent / "jobs" / f"{job.__name__}.grid")]
    ours, answer = best_of_five(lambda: subprocess.check_output(command, text=True).strip())
    theirs, expected = best_of_five(job)
    if answer != expected:
        sys.exit(f"{job.__name__}: lagno says {answer}, and Python {expected}")
    return theirs / ours


if __name__ == "__main__":
    for one in (lists, comprehensions, cells, text):
        print(f"{one.__name__:15} {ratio((sys.argv[1:] or ['target/release/lagno'])[0], one):.1f} times as fast")
