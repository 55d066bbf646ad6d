//! `cargo bench`: searches and plain scripts, on one thread. Compare two versions in one sitting, with criterion's
//! `--save-baseline` and `--baseline`.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use lagno::{Capture, Interpreter, Options};

const JOBS: &[(&str, &str)] = &[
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
    ("script/calls", "fn fib(n: int) -> int { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }; print fib(27)"),
    ("script/lists", include_str!("jobs/lists.grid")),
    ("script/comprehensions", include_str!("jobs/comprehensions.grid")),
    ("script/cells", include_str!("jobs/cells.grid")),
    ("script/text", include_str!("jobs/text.grid")),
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

fn api(criterion: &mut Criterion) {
    let mut game = Interpreter::new(Capture::default());
    game.run("game", "use lagno").unwrap();
    let first = game.moves().unwrap().remove(0);
    criterion.bench_function("api/play_and_undo", |bencher| {
        bencher.iter(|| game.play(&first).and_then(|()| game.undo()).unwrap())
    });
    criterion.bench_function("api/eval", |bencher| bencher.iter(|| game.eval("count(B)").unwrap()));
}

criterion_group!(benches, speed, api);
criterion_main!(benches);
