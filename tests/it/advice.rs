//! Help for people who come from other languages, and the warnings that only `lagno check` gives.

use crate::folder::Folder;

#[test]
fn a_habit_from_another_language_is_answered_with_the_form_that_this_one_has() {
    let cases = [
        ("print 7 // 2", "`7 / 2`"),
        ("var xs = [1]; append(xs, 2)", "`xs += [x]`"),
        ("var xs = [1]; xs.append(2)", "`xs += [x]`"),
        ("for i in range(5) { }", "`0..n - 1`"),
        ("let line = input()", "`read_line()`"),
        ("print str(1)", "`\"{x}\"`"),
        ("print [1][-1]", "`last(xs)`"),
        ("var i = 0; i++", "`n += 1`"),
        ("var i = 0\ni++\nprint i", "`n += 1`"),
        ("var i = 0; ++i", "`n += 1`"),
        ("var i = 0; i--", "`n -= 1`"),
        ("int x = 1", "`var x = 1`"),
        ("print 1 << 2", "no shift"),
        ("print 2 ** 3", "power"),
        ("print 2 ^ 3", "no `^`"),
        ("print true ? 1 : 2", "`if c { a } else { b }`"),
        ("print sorted([2, 1])", "`sort(xs)`"),
        ("var xs = [2, 1]; shuffle(xs)", "`xs = sort(xs)`"),
        ("var q = [1]; q.popleft()", "`pop_first(q)`"),
        ("print [1, 2][0:1]", "`xs[a..b]`"),
        ("print(1, 2)", "`print a, b`"),
        ("let a, b = 1, 2", "`(a, b)`"),
        ("print 1e9", "`1_000_000_000`"),
        ("for (int i = 0; i < 3; i++) { }", "`for i in 0..n - 1"),
        ("def f(x): return 1", "`fn name"),
    ];
    for (script, advice) in cases {
        let ran = Folder::new().run(&["-e", script]);
        let help = ran
            .err
            .lines()
            .find(|line| line.contains("help:"))
            .unwrap_or("");
        assert!(help.contains(advice), "{script}: {}", ran.err);
    }
}

#[test]
fn a_require_at_the_top_level_draws_the_board_only_if_it_is_about_that() {
    Folder::new()
        .run(&["-e", "require 1 > 2"])
        .exits(1)
        .says("stops the script")
        .omits("moves()")
        .omits("a  b  c");
    Folder::new()
        .run(&["-e", "require a1 in B"])
        .exits(1)
        .says("a  b  c");
}

#[test]
fn only_check_warns_of_likely_mistakes() {
    let folder = Folder::new().with("a.grid", "print r2");
    assert_eq!(folder.run(&["a.grid"]).prints("r2\n").err, "");
    folder
        .run(&["check", "a.grid"])
        .exits(0)
        .says("[stray_cell]");
    folder.run(&["check", "a.grid", "--strict"]).exits(1);
    let meant = [
        "print where(king) + L in empty, king + around in empty, a1..z99, legal(clear z9)",
        "expect refused clear z9; try clear z9; let r2 = 1; print r2",
        "board 2x2; rule go { clear r2 }; board 20x20",
        "use sokoban; print r2",
    ];
    for script in meant {
        assert_eq!(
            Folder::new()
                .with("a.grid", script)
                .run(&["check", "a.grid", "--strict"])
                .exits(0)
                .err,
            ""
        );
    }
}

#[test]
fn check_looks_inside_a_statement_that_is_broken() {
    for script in [
        "rule go (c in all {\n  put B at c\n  put B at nope\n  again\n}\n",
        "fn f(n: int) -> int {\n  if n > 1 { return nope }\n  n\nprint 1\n",
        "test \"t\" {\n  let n = 1\n  print n, nope\n",
        "for i in 1.. {\n  print i, nope\n  break\n}\n",
    ] {
        let folder = Folder::new().with("a.grid", script);
        let ran = folder
            .run(&["check", "a.grid", "--message-format", "json"])
            .exits(2)
            .says("unknown name `nope`");
        assert_eq!(ran.err.lines().count(), 2, "{}", ran.err);
        folder.run(&["a.grid"]).exits(2).omits("unknown name");
    }
}
