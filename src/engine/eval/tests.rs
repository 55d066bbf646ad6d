//! What the machine promises about itself, which no script can see.

use crate::base::budget::Budget;
use crate::{Capture, Interpreter};

fn after(script: &str) -> Interpreter<Capture> {
    let mut interpreter = Interpreter::new(Capture::default());
    interpreter.run("a.grid", script).unwrap();
    interpreter
}

#[test]
fn an_error_at_any_depth_leaves_nothing_on_its_stacks() {
    let mut interpreter = after(
        "use lagno; fn dive(n: int, xs: [int]) -> cells { if n == 0 { row(xs[9]) } else { empty & dive(n - 1, xs + [n]) } }",
    );
    let failing = [
        "print dive(5, [])",
        "expect any(empty | after(\"d3\", dive(3, [1])))",
        "print solve(any(dive(2, [])))",
    ];
    for script in failing {
        assert_eq!(
            interpreter
                .run("b.grid", script)
                .unwrap_err()
                .first()
                .code(),
            "out_of_range"
        );
        interpreter.ask(Budget::unlimited(), |evaluator| {
            let machine = &evaluator.machine;
            assert_eq!(
                (machine.calls, machine.sets.len(), machine.suspended.len()),
                (0, 0, 0),
                "{script}"
            );
            assert!(
                machine.observer.witnesses.is_empty() && !machine.in_rule,
                "{script}"
            );
        });
    }
}

#[test]
fn calls_take_no_native_stack() {
    let mut interpreter =
        after("fn depth(n: int) -> int { if n == 0 { 0 } else { 1 + depth(n - 1) } }");
    let deep = std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(move || interpreter.eval("depth(9000)").unwrap().as_int());
    assert_eq!(deep.unwrap().join().unwrap(), Some(9000));
}

#[test]
fn a_change_in_place_copies_nothing() {
    // Copying is paid for in steps, so a loop that copied its list each round would run out of
    // them.
    let options = crate::Options {
        max_steps: Some(200_000),
        ..crate::Options::default()
    };
    let bodies = [
        "xs[i] = count(xs)",
        "xs += [xs[i]]",
        "rows[1] += [last(rows[1])]",
        "xs = xs + [i] + [i]",
        "t = t + \"a\" + \"b\"",
        "rows[i % 2] = rows[i % 2] + [i]",
        "if i > 0 { let r = rows[0]; xs[0] = r[0] }; rows[0][i] = 1",
        "rows[0][i] = size(rows[0])",
        "t = \"{t}{t[i]}\"",
    ];
    for body in bodies {
        let prelude = "var xs = 0..20000; var rows = [xs, xs]; var t = join(xs, \"\"); fn size(ys: [int]) -> int { count(ys) }";
        let ran = Interpreter::with_options(Capture::default(), &options).run(
            "a.grid",
            &format!("{prelude}; for i in 0..20000 {{ {body} }}"),
        );
        assert!(ran.is_ok(), "{body}: {ran:?}");
    }
}

#[test]
fn a_remainder_by_a_constant_is_that_by_a_variable() {
    let mut interpreter = after(
        "let ns = [n + d for n in [0, 1000007, 2147483648, 4294967296, -4294967296] for d in -3..3]",
    );
    for k in [1_u32, 2, 3, 7, 1_000_007, 1 << 31, u32::MAX] {
        let same = interpreter.eval(&format!(
            "[n % {k} for n in ns] == [n % k for k in [{k}] for n in ns]"
        ));
        assert_eq!(same.unwrap().as_bool(), Some(true), "{k}");
    }
}
