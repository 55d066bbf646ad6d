//! The data of simulations, as it shows outside a script: errors, drawings, traces, the REPL and
//! the limits.

use crate::folder::Folder;

#[test]
fn a_mistake_says_what_and_where() {
    let cases = [
        (
            "let m = [\"a\": 2]; print m[\"b\"]",
            1,
            "there is no key \"b\" in this map of 1 key",
        ),
        ("var m = [1: [1: 1]]; m[2][1] = 0", 1, "there is no key 2"),
        (
            "let (a, b) = (1, 2, 3)",
            2,
            "`(a, b)` takes a tuple of 2 parts, and this is a tuple (int, int, int)",
        ),
        ("let (a, a) = (1, 2)", 2, "named twice"),
        (
            "let i = 0; print (1, 2)[i]",
            2,
            "a written number from 0 to 1",
        ),
        ("print [[1: 2]: 3]", 2, "a map [int: int] has no order"),
        ("print sort(moves())", 2, "a move has no order"),
        ("print B < W", 2, "does not work on a piece and a piece"),
        (
            "var xs = [1]; xs += [pop_first(xs)]",
            2,
            "its own statement assigns to",
        ),
        (
            "var xs = [0]; print xs[pop_first(xs)]",
            2,
            "its own statement indexes",
        ),
        ("let xs = [1]; pop_first(xs)", 2, "not_assignable"),
        (
            "var xs = [1]; repeat 2 { pop_min(xs) }",
            1,
            "this list is empty",
        ),
        ("print [1, 2][1..2]", 1, "there is no item 2 among 2 items"),
        ("print \"ab\"[-1..0]", 1, "there is no item -1"),
        ("print pow(2, 63)", 1, "overflow"),
        ("print pow(2, -1)", 1, "bad_value"),
        ("print dirs(\"^^\\n>x\")", 1, "line 2, column 2"),
        ("state s = []; s += moves()", 2, "a state cannot hold"),
        (
            "state s = []; rule go (x in s) { }; s = [(1, 2)]",
            2,
            "a slot cannot hold",
        ),
        (
            "var (q, m) = ([], [:]); for x in q { m[x] = 1 }; q += moves()",
            2,
            "cannot be a key",
        ),
        ("var m = [:]; m[1] += R", 1, "there is no key 1"),
        ("var m = {}", 2, "`[:]`"),
        ("layer n", 2, "`layer dust = 0`"),
        ("state s = moves()", 2, "a state cannot hold"),
        (
            "rule go (t in [(1, 2)]) { }",
            2,
            "a slot cannot hold a tuple",
        ),
        ("rule go { stop }", 2, "a rule cannot use `stop`"),
        ("rule go { debug 1 }", 2, "impure"),
        ("layer n = 0; print n[outside]", 1, "no number at outside"),
        (
            "layer n = 0; n[row(1)] = [1, 2]",
            1,
            "2 numbers cannot be given to 8 cells",
        ),
        ("layer n = 0; n = 1", 2, "`n[all] = n`"),
        ("layer n = 0; n[a1] /= 0", 1, "division_by_zero"),
        (
            "use lagno; layer n = 0; let old = n; board 2x2; n = old",
            1,
            "this layer is 8x8, and the board 2x2",
        ),
        (
            "layer n = -1; print distances(a1, R, all, n)",
            1,
            "negative",
        ),
        (
            "board 2x2; layer n = 0; setup n from \"12\\n345\"",
            1,
            "this row has 3 numbers, but the board is 2 wide",
        ),
        ("shift king along 0 * R", 1, "bad_value"),
        (
            "expect 1 == 2 else \"N is {1}\"",
            1,
            "[expect_failed]: N is 1",
        ),
    ];
    for (script, status, words) in cases {
        Folder::new()
            .run(&["-e", script])
            .exits(status)
            .says(words)
            .says("<code>:1:");
    }
}

#[test]
fn a_wrong_table_is_shown_in_the_input() {
    let folder = Folder::new()
        .with("a.grid", "board 2x2; layer n = 0; setup n from read_rest()")
        .with("in", "1 2\n3 x\n");
    folder
        .shell("lagno a.grid < in")
        .exits(1)
        .says("<stdin>:2:3")
        .says("`x` is not a number");
}

#[test]
fn the_input_helpers_read_rows_columns_and_arrows() {
    let folder = Folder::new().with(
        "a.grid",
        "print read_row_col(0), read_row_col(1), read_dir(), read_dir(), read_dir()",
    );
    folder
        .shell("echo 0 2 0 1 v w RT | lagno a.grid")
        .prints("c1 outside B L RT\n");
}

#[test]
fn debug_writes_to_standard_error_except_in_tests() {
    let folder = Folder::new()
        .with("a.grid", "let n = 2\ndebug n, n == 2\ndebug(n)\nprint n")
        .with("a.out", "2\n");
    assert_eq!(
        folder.run(&["a.grid"]).prints("2\n").err,
        "a.grid:2: 2 true\na.grid:3: 2\n"
    );
    folder
        .run(&["a.grid", "--message-format", "json"])
        .says(r#"{"debug":"a.grid:3: 2"}"#);
    assert_eq!(folder.run(&["test", "a.grid"]).exits(0).err, "");
}

#[test]
fn stop_ends_the_script_the_test_or_the_entry() {
    let script = "test \"t\" { stop; expect false }\nfn f(n: int) -> int { if n < 2 { n } else { stop } }\nfor n in 1..3 { print f(n) }\nprint 9";
    let folder = Folder::new().with("a.grid", script).with("a.out", "1\n");
    folder.run(&["a.grid"]).exits(0).prints("1\n");
    folder.run(&["test", "a.grid"]).exits(0);
    let folder = folder.with(
        "in",
        "let a = [7]; stop; let ys = [8]; piece X\na[0] + 70\nys[0]\nput X at h1\n",
    );
    assert!(
        folder
            .shell("lagno repl < in")
            .exits(0)
            .says("unknown name `ys`")
            .says("unknown name `X`")
            .out
            .contains("77")
    );
}

#[test]
fn a_script_may_take_any_word_that_is_not_reserved() {
    for word in [
        "debug", "stop", "layer", "draw", "show", "undo", "seed", "score", "end", "state",
    ] {
        let scripts = [
            format!("state n = 0; rule {word} {{ n += 1 }}; {word}; {word} x2; print n"),
            format!(
                "state n = 0; rule {word} (k in 1..3) {{ n += k }}; {word} 1; {word}(2); print n"
            ),
            format!("var {word} = 1; {word} += 2; print {word}"),
            format!(
                "fn f() -> int {{ let {word} = 4; {word} -1 }}; fn g() -> int {{ let {word} = f(); {word} }}; print g()"
            ),
            format!("fn {word}(n: int) {{ print n }}; {word}(3)"),
        ];
        scripts
            .iter()
            .for_each(|script| _ = Folder::new().run(&["-e", script]).exits(0).prints("3\n"));
    }
}

#[test]
fn layers_show_in_traces_pictures_and_saved_scripts() {
    let script = "board 2x1; layer n = 0; state xs = [1]; n[a1] = 1234; xs += [2]; n[z9] = 1";
    let folder = Folder::new();
    let ran = folder.run(&[
        "-e", script, "--trace", "--svg", "a.svg", "--html", "a.html",
    ]);
    ran.exits(1)
        .says("a1: n 0 -> 1234")
        .says("[1234]")
        .says("xs: [1] -> [1, 2]")
        .says("z9 is off the 2x1 board");
    assert!(
        folder.read("a.svg").contains(">1234</text>")
            && folder.read("a.html").contains("empty, n 1234")
    );

    let folder = folder.with("in", "board 2x1\nlayer n = 5\nn[b1] += 7\n:save s.grid\n");
    assert!(
        folder
            .shell("lagno repl < in")
            .exits(0)
            .out
            .contains("[12]")
    );
    assert!(
        folder
            .read("s.grid")
            .ends_with("expect layer n \"\"\"\n  5 12\n  \"\"\"\n")
    );
    folder.write("s.grid", folder.read("s.grid").replace("+= 7", "+= 8"));
    assert!(
        folder
            .run(&["test", "s.grid"])
            .exits(1)
            .out
            .contains("b1 is 13, not 12")
    );
    folder.run(&["test", "s.grid", "--bless"]).exits(0);
    assert!(folder.read("s.grid").contains("  5 13\n"));
}

#[test]
fn the_cost_of_a_change_is_what_it_touches() {
    // Copying is paid for in steps, so a loop that copied its data each round would run out of
    // them.
    let bodies = [
        "q += [i]; q[0] = pop_first(h)",
        "h += [-i]; let top = h[0] + min(h); pop_min(h); h += [i]; pop_last(h); h += [i]",
        "m[0] += [i]; m[i + 1] = []; remove(m, i + 1)",
        "(q, h) = (h, q); q[0] = i",
        "s += [i]; pop_first(s); s[0] = i",
        "n[a1] += 1; n[b2 + around] = n[a1]; copy[c3] = n[b2]",
    ];
    for body in bodies {
        let prelude = "board 500x500; layer n = 0; state s = 0..20000; var (q, h, m, copy) = (0..20000, 0..20000, [0: 0..20000], n)";
        Folder::new()
            .run(&[
                "-e",
                &format!("{prelude}; for i in 1..5000 {{ {body} }}; print 1"),
                "--max-steps",
                "100000",
            ])
            .prints("1\n");
    }
    let in_rule = "state m = [0: 0]; rule fill { for i in 1..20000 { m[i] = i } }; fill; print count(m); undo; print m";
    Folder::new()
        .run(&["-e", in_rule, "--max-steps", "100000"])
        .prints("20001\n[0: 0]\n");
}

#[test]
fn a_rule_may_have_the_phrase_of_a_built_in_command() {
    let game =
        "board 2x1; piece X; rule put X at (c in [a1]) { put X at c; put X at b1 }; rule pass { }";
    let asked =
        "print legal(put X at a1), legal(put X at b1), legal(pass); put X at a1; print cells(X)";
    Folder::new()
        .run(&["-e", &format!("{game}; {asked}")])
        .prints("true false true\n[a1, b1]\n");
}
