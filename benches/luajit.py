"""Plain loops, calls and lists beside LuaJIT, as whole processes: `python3 benches/luajit.py [LAGNO]`."""

from timing import compare, lagno, process

JOBS = {
    "a loop": (
        "var n = 0; for i in 1..100_000_000 { if i % 7 < 2 { n += i } }; print n % 1000",
        "local n = 0 for i = 1, 100000000 do if i % 7 < 2 then n = n + i end end print(n % 1000)",
    ),
    "calls": (
        """fn ways(n: int, k: int) -> int { if k == 0 or k == n { 1 } else { ways(n - 1, k - 1) + ways(n - 1, k) } }
        print ways(28, 14)""",
        """local function ways(n, k) if k == 0 or k == n then return 1 end return ways(n - 1, k - 1) + ways(n - 1, k) end
        print(ways(28, 14))""",
    ),
    "a long list": (
        """let n = 3_000_000; var divisors = [0 for i in 0..n]
        for d in 1..n { var m = d; while m <= n { divisors[m] += 1; m += d } }
        print max(divisors)""",
        """local n, divisors, most = 3000000, {}, 0 for i = 1, n do divisors[i] = 0 end
        for d = 1, n do for m = d, n, d do divisors[m] = divisors[m] + 1 end end
        for i = 1, n do most = math.max(most, divisors[i]) end print(most)""",
    ),
    "a table": (
        """let n = 3000; var best = [[0 for j in 0..n] for i in 0..n]
        for i in 1..n { for j in 1..n { best[i][j] = max(best[i - 1][j], best[i][j - 1]) + i * j % 5 } }
        print best[n][n]""",
        """local n, best = 3000, {} for i = 0, n do best[i] = {} for j = 0, n do best[i][j] = 0 end end
        for i = 1, n do for j = 1, n do best[i][j] = math.max(best[i - 1][j], best[i][j - 1]) + i * j % 5 end end
        print(best[n][n])""",
    ),
}

if __name__ == "__main__":
    for name, (ours, theirs) in JOBS.items():
        compare(name, process(lagno(), "-e", ours), process("luajit", "-e", theirs))
