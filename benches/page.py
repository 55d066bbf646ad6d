"""The engine as WebAssembly, in Node, against the program on one thread, with no native code.

Usage: python3 benches/page.py [PATH TO LAGNO], after `web/build.sh`. Needs Node, whose V8 is Chromium's.
"""

import gzip
from pathlib import Path

from timing import compare, lagno, process

MODULE = Path("target/site/lagno.wasm")
RUNNER = """
const module = new WebAssembly.Module(require("node:fs").readFileSync(process.argv[1]));
const engine = new WebAssembly.Instance(module, { page: { milliseconds: () => performance.now() } }).exports;
const request = Buffer.from(JSON.stringify({ ask: "look", script: { name: "a.grid", source: process.argv[2] } }));
const buffer = (length) => ((start) => Buffer.from(engine.memory.buffer, start, length))(engine.room(length));
request.copy(buffer(request.length));
console.log(JSON.parse(buffer(engine.answer())).said[0]);
"""
JOBS = {
    "a plain loop": ("var n = 0; for i in 1..200000000 { n += i % 7 }; print n", "bytecode"),
    "perft": ("use lagno; print perft(11)", "portable"),
    "think": ("use connect_four; print think(1000000)", "portable"),
}


def main() -> None:
    code = MODULE.read_bytes()
    print(f"{len(code) / 1e6:.1f} MB, and {len(gzip.compress(code)) / 1e6:.1f} MB with gzip")
    for name, (script, engine) in JOBS.items():
        program = process(lagno(), "-e", script, "--threads", "1", "--engine", engine)
        compare(name, process("node", "-e", RUNNER, MODULE, script), program)


if __name__ == "__main__":
    main()
