"""Holds two builds to the same output and diagnostics: `python3 tests/compare.py OLD NEW [COUNT]`.

It generates COUNT scripts. It also plays as many of the games that
`cargo test --lib -- --ignored write_generated_games` has left in `target/games`.
"""

import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# In a template, each of these stands for a random expression or statement of its kind.
KINDS = {
    "Ⓘ": "0¦1¦2¦7¦n¦n¦k¦(-3)¦(Ⓘ + Ⓘ)¦(Ⓘ - Ⓘ)¦(Ⓘ * Ⓘ)¦(Ⓘ / 2)¦(Ⓘ % 3)¦(9 / Ⓘ)¦(-Ⓘ)¦count(Ⓛ)¦count(Ⓢ)¦count(Ⓣ)"
    "¦Ⓛ[Ⓘ % 2]¦grid[Ⓘ % 2][0]¦sum(Ⓛ)¦max(Ⓘ, Ⓛ)¦min(Ⓘ, Ⓘ)¦abs(Ⓘ)¦(if Ⓑ { Ⓘ } else { Ⓘ })¦bump(Ⓘ)¦fall(Ⓘ % 5)"
    "¦random(1..6)¦col_of(Ⓒ)¦last(Ⓛ)¦grow()¦dig()¦tally¦count(moves())¦after(moves(), Ⓘ)¦read_int()",
    "Ⓑ": "true¦false¦b¦(Ⓘ < Ⓘ)¦(Ⓘ == Ⓘ)¦(Ⓘ >= Ⓘ)¦(Ⓑ and Ⓑ)¦(Ⓑ or Ⓑ)¦(not Ⓑ)¦(Ⓘ in Ⓛ)¦(Ⓒ in Ⓢ)¦(Ⓒ not in Ⓢ)"
    "¦(Ⓛ == Ⓛ)¦(Ⓣ != Ⓣ)¦(Ⓢ == Ⓢ)¦(Ⓢ in Ⓢ)¦any(Ⓢ)¦any(Ⓛ)¦(Ⓘ in Ⓘ..Ⓘ)¦legal(step Ⓓ)¦over¦(piece_at(Ⓒ) == X)",
    "Ⓛ": "xs¦xs¦ys¦[1, 2, 3]¦[Ⓘ, Ⓘ]¦(Ⓛ + Ⓛ)¦(Ⓛ - Ⓛ)¦(1..Ⓘ % 6)¦[i * Ⓘ for i in Ⓛ]¦[i for i in 0..4 if Ⓑ]"
    "¦grid[Ⓘ % 2]¦[col_of(e) for e in Ⓢ]¦twice(Ⓛ)¦(if Ⓑ { Ⓛ } else { Ⓛ })¦[i + j for i in Ⓛ for j in 0..1]",
    "Ⓣ": 't¦"é x"¦"a{Ⓘ}b"¦"{Ⓛ}{Ⓢ}"¦"{Ⓒ}{Ⓓ}{Ⓑ}"¦upper(Ⓣ)¦join(Ⓛ, Ⓣ)¦Ⓣ[0]¦last(split(Ⓣ, " "))¦board¦short(moves())',
    "Ⓒ": "c¦a1¦b2¦d3¦(Ⓒ + Ⓓ)¦first(Ⓢ)¦where(K)¦cell(Ⓘ, 2)¦Ⓢ[Ⓘ % 2]¦slide(Ⓒ, Ⓓ, Ⓢ)¦random(all)",
    "Ⓓ": "R¦L¦up¦down¦RT¦rotate(Ⓓ, Ⓘ)¦random(orthogonal)",
    "Ⓢ": "s¦empty¦all¦cells(X)¦cells(M)¦(Ⓢ | Ⓢ)¦(Ⓢ & Ⓢ)¦(Ⓢ - Ⓢ)¦(Ⓢ + Ⓓ)¦(Ⓒ + around)¦(Ⓢ | Ⓒ)¦(Ⓢ - Ⓒ)¦row(Ⓘ)"
    "¦flood(Ⓒ, orthogonal, Ⓢ)¦ray(Ⓒ, [Ⓓ], Ⓢ)¦sown()¦(if Ⓑ { Ⓢ } else { Ⓢ })¦cells([Ⓒ, Ⓒ])",
    "Ⓜ": "step Ⓓ¦step Ⓓ x2¦drop Ⓒ¦put X at Ⓒ¦put M at Ⓢ¦clear Ⓢ & X¦change Ⓢ - K to X¦shift Ⓒ to Ⓒ¦push K Ⓓ up to Ⓘ",
    "Ⓧ": "print Ⓘ, Ⓑ¦print Ⓛ, Ⓣ¦print Ⓢ, Ⓒ¦n = Ⓘ % 100¦n += Ⓘ % 9¦b = Ⓑ¦xs = Ⓛ¦xs += [Ⓘ]¦xs[Ⓘ % 2] = Ⓘ¦xs[0] += Ⓘ"
    '¦ys = xs¦xs = xs + Ⓛ + Ⓛ¦grid[n] = grid[n] + Ⓛ¦s = s - Ⓢ - Ⓒ¦s = s | Ⓢ | Ⓒ'
    '¦t = t + Ⓣ + Ⓣ¦grid[Ⓘ % 2] += [Ⓘ]¦grid[1][0] = Ⓘ¦grid[0] = Ⓛ¦t = Ⓣ¦t = "{t}{Ⓘ}"¦s = Ⓢ¦s -= Ⓒ¦s = s | Ⓒ¦c = Ⓒ'
    "¦tally = Ⓘ¦try Ⓜ¦try Ⓜ¦try Ⓜ¦Ⓜ¦why Ⓜ¦try Ⓜ; undo¦show¦expect Ⓑ or Ⓑ¦require Ⓑ or Ⓑ¦expect refused Ⓜ"
    "¦if Ⓑ { Ⓧ } else { Ⓧ }¦for i in Ⓛ { Ⓧ; if Ⓑ { break }; print i }¦for e in Ⓢ { if Ⓑ { continue }; Ⓧ }"
    "¦repeat Ⓘ % 3 { Ⓧ }¦if Ⓑ { var w = 0; while w < 3 and Ⓑ { w += 1; Ⓧ } }¦if Ⓑ { let old = Ⓛ; Ⓧ; print old }",
}

PRELUDE = """board 4x3
piece K, X
mark M
put K at b2; put X at [a3, d1]; put M at c1
state tally = 0
let k = 4
var n = 3; var b = true; var xs = [5, 6]; var ys = [0, 1]; var grid = [[1], [2, 3]]; var t = "tt"; var s = row(1); var c = c2
rule step (d in orthogonal) { push K d; tally += 1 } else skip
rule drop (e in empty) { require tally < 9 and count(X) < 6 else "too many"; put X at e }
fn bump(m: int) -> int { n += 1; n + m % 7 }
fn fall(m: int) -> int { if m <= 0 { return 0 }; m + fall(m - 1) }
fn twice(zs: [int]) -> [int] { var more = zs; more += zs; more }
fn grow() -> int { xs += [n]; count(xs) }
fn dig() -> int { clear X & row(1); count(empty) }
fn sown() -> cells { try put X at d2; cells(X) }
"""

PLAY = """
print perft(2)
simulate 3
repeat 6 { if not over { print moves(); let m = random(moves()); why play m; play m; show } }
print over, winner, solvable(count(A) == 3, 2)
"""


def fill(template: str, rng: random.Random, depth: int) -> str:
    def one(kind: str) -> str:
        options = KINDS[kind].split("¦")
        plain = [option for option in options if not KINDS.keys() & set(option)]
        return fill(rng.choice(plain if plain and rng.randrange(5) < depth else options), rng, depth + 1)

    return "".join(one(c) if c in KINDS else c for c in template)


def script(seed: int) -> str:
    body = fill("Ⓧ\n" * 3, random.Random(seed), 0)
    run = f"fn main() {{\n{body}}}\nmain()\n" if seed % 2 else body
    return PRELUDE + run + "print n, b, xs, ys, grid, t, s, c, tally, board\n"


def outcome(program: str, code: str, flags: list[str]) -> tuple[int, str, str]:
    command = [program, "-e", code, "--threads", "1", "--timeout", "0.3", *flags]
    done = subprocess.run(command, input="4 8 15 16 23 42", capture_output=True, text=True, check=False)
    # Help is free to improve.
    return done.returncode, done.stdout, re.sub(r"  help: .*\n", "", done.stderr)


def main(old: str, new: str, count: str = "2000") -> int:
    games = [path.read_text() for path in sorted((Path(__file__).parent.parent / "target/games").glob("*.grid"))]
    # The first release has no body for a pass.
    games = [game.replace("pass { tally = (tally + 1) % 4 }", "pass") + PLAY for game in games[: int(count)]]
    cases = [(script(seed), ["--trace"] * (seed % 5 == 0)) for seed in range(int(count))]
    cases += [(game, ["--engine", ["auto", "evaluator"][n % 2]]) for n, game in enumerate(games)]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda case: (outcome(old, *case), outcome(new, *case)), cases))
    finished = [(case, was, now) for case, (was, now) in zip(cases, results) if " s of time" not in was[2] + now[2]]
    differing = [found for found in finished if found[1] != found[2]]
    for (code, flags), was, now in sorted(differing, key=lambda found: len(found[0][0]))[:5]:
        print(code.removeprefix(PRELUDE), flags, "\nwas:", *was, "\nnow:", *now, "\n" + "=" * 40)
    statuses = [sum(was[0] == status for _, was, _ in finished) for status in range(3)]
    print(f"{len(finished)} cases ran in time, with exit statuses 0, 1 and 2 in {statuses}; {len(differing)} differ")
    return int(bool(differing) or statuses[2] > len(cases) / 10)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
