//! Snapshots of the code for a few definitions. `BLESS=1 cargo test` writes them.

use std::fmt::Write;

use super::{Emitter, Op};
use crate::base::diagnostic::{Source, Sources};
use crate::lang::check::{Role, Scope, check};
use crate::lang::ir::{Declaration, Item};

const SCRIPT: &str = "board 3x3; piece X; layer dust = 0
fn fib(n: int) -> int { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
fn thirds(n: int) -> int { var s = 0; for i in 1..n { if i % 3 == 0 { s += i } }; s }
fn grow(t: [[int]], i: int) -> [[int]] { var u = t; u[i][1] = u[i][0] + 1; u[i] += [2]; u }
fn free(c: cell) -> bool { c + R in empty or any(X & row(1)) }
fn rows(r: int, c: int) -> int { var s = 0; for (a, b) in [(r + 1, c), (r, c + 1)] { s += a * b }; s }
fn split(n: int) -> int { let (a, b) = if n > 0 { (n, 1) } else { (1, n) }; a - b }
fn neighbours(c: cell) -> int { count(c + around & empty) }
fn fuse(xs: [int]) -> int { max([x * x for x in xs]) + min([(x % 3, x) for x in xs])[1] }
fn entry_in_place(c: cell) -> int { var seen = [1: cells(c)]; seen[2] |= c; count(seen) }
fn survey() -> bool { any(dust > 4) }
fn ends(m: [int: int]) -> int { first(keys(m)) }
fn entries(m: [int: text]) -> int { sum([k * count(t) for (k, t) in m]) }
fn pairs(a: text, b: text) -> text { max(a, b) }
fn parts(steps: [(int, int)]) -> int { sum([a * b for (a, b) in steps]) }
fn room(n: int) -> [int] { [0 for i in 1..n] }
fn last_use(xs: [int]) -> [int] { xs + [1] }
rule drop (c in empty) { require free(c); put X at c }";

#[test]
fn code_is_as_it_was() {
    let source = Source::new("a.grid", None, SCRIPT.into());
    let mut sources = Sources::default();
    let checked = check(
        source,
        Role::Script,
        None,
        &[],
        &mut Scope::default(),
        &mut sources,
        &mut |_| unreachable!(),
    );
    let mut listing = String::new();
    for item in &checked.items {
        let (code, span) = match item {
            Item::Declare(declared) => match &declared.0 {
                Declaration::Function(_, function) => {
                    (Emitter::default().function(function), function.span)
                }
                Declaration::Rule(rule) => (Emitter::default().rule(rule), rule.span),
                _ => continue,
            },
            _ => continue,
        };
        writeln!(listing, "{}", sources.text(span)).unwrap();
        code.ops
            .iter()
            .enumerate()
            .for_each(|(n, op)| writeln!(listing, "{n:4}  {op:?}").unwrap());
    }
    let path = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/src/engine/bytecode/snapshot.txt"
    );
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &listing).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(path)
            .unwrap_or_default()
            .replace("\r\n", "\n"),
        listing
    );
}

#[test]
fn an_instruction_is_small() {
    assert!(size_of::<Op>() <= 24, "{}", size_of::<Op>());
}
