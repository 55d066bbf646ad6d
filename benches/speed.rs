//! `cargo bench --features bench`: searches and plain scripts, on one thread. Compare two versions
//! in one sitting, with criterion's `--save-baseline` and `--baseline`.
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
    ("perft/chess", "use chess; print perft(4)"),
    ("compile/chess", "use chess; simulate 1"),
    (
        "value/connect_four",
        "use connect_four; board 5x4; print value()",
    ),
    ("solve/lagno", "use lagno; print solvable(count(W) == 0, 7)"),
    (
        "script/loop",
        "var n = 0; for i in 1..1000000 { if i % 3 == 0 { n += i } }",
    ),
    (
        "script/calls",
        "fn fib(n: int) -> int { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }; print fib(27)",
    ),
    ("script/lists", include_str!("jobs/lists.grid")),
    (
        "script/comprehensions",
        include_str!("jobs/comprehensions.grid"),
    ),
    ("script/cells", include_str!("jobs/cells.grid")),
    ("script/text", include_str!("jobs/text.grid")),
    (
        "script/moves",
        "use king; put king at d4; put stone at e5; repeat 100000 { try king move random(around) }",
    ),
];

fn speed(criterion: &mut Criterion) {
    let mut options = Options::default();
    options.threads = Some(1);
    for (name, script) in JOBS {
        let run = || {
            Interpreter::with_options(Capture::default(), &options)
                .run(name, script)
                .unwrap()
        };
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
    criterion.bench_function("api/eval", |bencher| {
        bencher.iter(|| game.eval("count(B)").unwrap())
    });
}

/// `distances` on 1000x1000 with a wall on one cell in eleven, beside a plain breadth-first search.
fn distances(criterion: &mut Criterion) {
    const N: usize = 1000;
    let mut game = Interpreter::new(Capture::default());
    let walls = "board 1000x1000 rows down; piece X; put X at [c for c in all if (7 * col_of(c) + 13 * row_of(c)) % 11 == 0]";
    game.run("walls", walls).unwrap();
    let mut ours = || {
        game.eval("distances(a1, orthogonal, empty)[cell(1000, 1000)]")
            .unwrap()
            .as_int()
    };

    let open: Vec<bool> = (0..N * N)
        .map(|at| !(7 * (at % N + 1) + 13 * (at / N + 1)).is_multiple_of(11))
        .collect();
    let plain = || {
        let mut steps = vec![-1_i32; N * N];
        let mut queue = std::collections::VecDeque::from([(0_usize, 0_usize)]);
        steps[0] = 0;
        while let Some((x, y)) = queue.pop_front() {
            for (a, b) in [
                (x, y.wrapping_sub(1)),
                (x + 1, y),
                (x, y + 1),
                (x.wrapping_sub(1), y),
            ] {
                if a < N && b < N && open[b * N + a] && steps[b * N + a] < 0 {
                    steps[b * N + a] = steps[y * N + x] + 1;
                    queue.push_back((a, b));
                }
            }
        }
        Some(i64::from(steps[N * N - 1]))
    };
    assert_eq!(ours(), plain());
    criterion.bench_function("distances/lagno", |bencher| bencher.iter(&mut ours));
    criterion.bench_function("distances/plain_rust", |bencher| bencher.iter(plain));
}

criterion_group!(benches, speed, api, distances);
criterion_main!(benches);
