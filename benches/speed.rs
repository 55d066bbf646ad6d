//! `cargo bench`: searches and plain scripts, on one thread. Compare two versions in one sitting, with criterion's
//! `--save-baseline` and `--baseline`.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use lagno::{Capture, Interpreter, Options};

const JOBS: [(&str, &str); 12] = [
    ("simulate/lagno", "use lagno; simulate 10000"),
    ("simulate/connect_four", "use connect_four; simulate 50000"),
    ("simulate/breakthrough", "use breakthrough; simulate 10000"),
    ("simulate/draughts", "use draughts; simulate 3000"),
    ("perft/lagno", "use lagno; print perft(9)"),
    ("perft/connect_four", "use connect_four; print perft(8)"),
    ("perft/breakthrough", "use breakthrough; print perft(5)"),
    ("compile/amazons", "use amazons; print perft(1)"),
    ("value/connect_four", "use connect_four; board 5x4; print value()"),
    ("solve/lagno", "use lagno; print solvable(count(W) == 0, 7)"),
    ("script/loop", "var n = 0; for i in 1..1000000 { if i % 3 == 0 { n += i } }"),
    ("script/moves", "use king; put king at d4; put stone at e5; repeat 100000 { try king move random(around) }"),
];

fn speed(criterion: &mut Criterion) {
    let mut options = Options::default();
    options.threads = Some(1);
    for (name, script) in JOBS {
        let run = || Interpreter::with_options(Capture::default(), &options).run(name, script).unwrap();
        criterion.bench_function(name, |bencher| bencher.iter(run));
    }
}

criterion_group!(benches, speed);
criterion_main!(benches);
