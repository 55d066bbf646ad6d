use std::path::{Path, PathBuf};

use super::probe::ask_everything;
use super::{Analysis, File, Finding, Workspace, complete, references, rename, signatures};

fn path() -> &'static Path {
    Path::new("/w/a.grid")
}

/// The main file, with `$` at the cursor, and `b.grid`.
fn files(main: &str, other: &str) -> (Workspace, usize) {
    let files = Workspace::unsaved([
        (path(), &main.replacen('$', "", 1)),
        (Path::new("/w/b.grid"), other),
    ]);
    (files, main.find('$').unwrap_or(0))
}

fn analysed(main: &str) -> (Analysis, usize) {
    let (files, at) = files(main, "");
    (files.analyse(path()), at)
}

fn hover(main: &str) -> String {
    let (analysis, at) = analysed(main);
    analysis
        .hover(at)
        .map(|hover| hover.parts.join("\n"))
        .unwrap_or_default()
}

fn offers(main: &str) -> Vec<String> {
    let (files, at) = files(main, "");
    let mut words: Vec<String> = complete(&files, path(), at)
        .1
        .into_iter()
        .map(|offer| offer.word)
        .collect();
    words.sort();
    words
}

/// Each code with the text that it marks.
fn marks(main: &str, other: &str) -> Vec<String> {
    let analysis = files(main, other).0.analyse(path());
    let mistakes = analysis.mistakes();
    let mark = |finding: Finding| format!("{} {}", finding.code, &main[finding.range]);
    mistakes
        .into_iter()
        .chain(analysis.failures())
        .map(mark)
        .collect()
}

#[test]
fn a_run_marks_what_fails_and_is_silent_about_what_it_lacks() {
    let script = "use lagno\ntest \"a\" { expect count(B) == 3 }\ntest \"b\" { place B at a1\n nope }\nplace B at a2";
    assert_eq!(
        marks(script, ""),
        [
            "unknown_command nope",
            "expect_failed count(B) == 3",
            "no_flips place B at a1"
        ]
    );
    for quiet in [
        "print read_int(); expect false",
        "while true { }\nexpect false",
        "stop\nexpect false",
        "test \"t\" { print read_line() }",
    ] {
        assert_eq!(marks(quiet, ""), [""; 0]);
    }
    assert_eq!(
        marks("print 1\nuse \"b.grid\"", "print nope"),
        ["unknown_name use \"b.grid\""]
    );
    assert_eq!(
        marks(
            "use \"b.grid\"\nprint f(0)",
            "fn f(n: int) -> int { 1 / n }"
        ),
        ["division_by_zero print f(0)"]
    );
    assert_eq!(
        analysed("let total = 1; print totl").0.mistakes()[0]
            .fix
            .as_deref(),
        Some("total")
    );
}

#[test]
fn hover_shows_the_board_after_a_line_whatever_follows_it() {
    for script in [
        "use lagno\npl$ace B at d3\nplace W at (",
        "use lagno\ntest \"a\" { place B at c4 }\ntest \"b\" {\n  place B at$ d3\n  place W at \n}",
        "use lagno\ntest \"b\" {\n  place B $at d3\n",
    ] {
        let shown = hover(script);
        assert!(
            shown.contains("rule place")
                && shown.matches("[B]").count() == 2
                && shown.contains("W to move"),
            "{shown}"
        );
    }
    assert!(hover("use lagno\n$place B at a1").contains("refused[no_flips]"));
    assert!(
        hover("use lagno\ntest \"t\" { expect refused place B at $a1 because \"x\" }")
            .contains("refused[no_flips]")
    );
    assert!(hover("use lagno\nplace B at a1\n$place B at d3").contains("not reached"));
    assert!(!hover("use lagno\nnope\n$place B at d3").contains("to move"));
    assert!(
        hover("# How many.\nvar xs = []\nxs += [1]\nprint $xs")
            .starts_with("var xs: [int]\nHow many.\n[1]")
    );
    assert!(hover("print $flood(a1, all)").contains("flood("));
}

#[test]
fn only_values_that_lead_to_a_legal_move_are_offered() {
    assert_eq!(
        offers("use lagno\nplace B at d3\nplace W at $"),
        ["c3", "c5", "e3"]
    );
    assert_eq!(
        offers("use lagno\ntest \"t\" {\n  play \"d3\"\n  place me at c$\n}"),
        ["c3", "c5", "e3"]
    );
    assert_eq!(offers("use lagno\nplace W at $"), [""; 0]);
    assert_eq!(
        offers("use draughts\nlet c = a3\nmove c + 2 * R to $"),
        ["b4", "d4"]
    );
    assert_eq!(offers("use lagno\nplace B $"), ["at"]);
    assert_eq!(offers("win $"), ["when"]);
    assert!(offers("use go with $").contains(&"size".into()));
    for (script, name) in [
        ("fn h(zed: int) {\n  print ze$", "zed"),
        ("rule z (cc in empty) to (d in c$", "cc"),
        ("for i in 1..2 {\n  print \"{$", "i"),
    ] {
        assert!(offers(script).contains(&name.into()), "{script}");
    }
    assert!(!offers("use lagno\nrule z {\n  $\n}").contains(&"place".into()));
    assert!(offers("use $").contains(&"chess".into()));
    assert_eq!(offers("# pl$"), [""; 0]);
    let names = offers(
        "let outer = 1\nfn f(inner: int) {\n  let a = 1\n  if inner > 0 { let gone = 1 }\n  print [k + $ for k in 1..2]\n}",
    );
    assert!(
        ["outer", "inner", "a", "k", "f", "count"]
            .iter()
            .all(|name| names.contains(&(*name).into()))
            && !names.contains(&"gone".into())
    );
}

#[test]
fn the_parameter_being_typed_is_known() {
    for (script, parameter) in [
        ("fn f(a: (int, int), b: text) { }\nf((1, 2), $", "b: text"),
        ("use lagno\nplace B at $", "CELL"),
    ] {
        let (files, at) = files(script, "");
        let form = &signatures(&files, path(), at)[0];
        assert_eq!(&form.label[form.parameters[form.active].clone()], parameter);
    }
}

#[test]
fn names_are_followed_into_files_and_the_library() {
    let (analysis, at) = analysed("use lagno\n$place B at d3");
    let place = analysis.definition(at).unwrap();
    assert_eq!(place.file, File::Library("lagno".into()));
    assert_eq!(
        &crate::lang::library::find("lagno").unwrap().source[place.range],
        "place"
    );
    assert!(analysis.renamable(at).is_err());

    let (files, at) = files(
        "use \"b.grid\" with n = 2\nprint \"{$n}\", [n for n in 1..2]",
        "option n = 1\ntest \"t\" { expect n > 0 }",
    );
    assert_eq!(references(&files, path(), at, &[]).len(), 4);
    let names: Vec<String> =
        analysed("board 2x2; piece A, C\nlet x = [i for i in 1..2]\nrule go (c in all) { let y = 1 }\ntest \"t\" { }")
            .0
            .entries()
            .into_iter()
            .map(|entry| entry.name)
            .collect();
    assert_eq!(names, ["A", "C", "x", "go CELL", "\"t\""]);
}

fn renamed(main: &str, other: &str, new: &str) -> Result<String, String> {
    let (files, at) = files(main, other);
    let edits = rename(&files, path(), at, new, &[])?;
    let apply =
        |(path, edits): (&PathBuf, &Vec<_>)| crate::lang::format::applied(&files.text(path), edits);
    Ok(edits.iter().map(apply).collect::<Vec<_>>().join(" | "))
}

#[test]
fn a_rename_changes_no_meaning() {
    let main = "use \"b.grid\"\nfn $f() { }\nf()";
    let other = "fn f() { }\ntest \"t\" { f() }";
    assert_eq!(
        renamed(main, other, "g").unwrap(),
        "use \"b.grid\"\nfn g() { }\ng() | fn g() { }\ntest \"t\" { g() }"
    );
    assert_eq!(
        renamed("board 1x1; piece $X; put X at a1", "", "frog").unwrap(),
        "board 1x1; piece frog \"X\"; put frog at a1"
    );
    assert_eq!(
        renamed("rule $go (c in all) go { }; go a1 go", "", "hop").unwrap(),
        "rule hop (c in all) go { }; hop a1 go"
    );
    assert_eq!(
        renamed("var $n = 1; n += 1; (n, _) = (n, 2)", "", "m").unwrap(),
        "var m = 1; m += 1; (m, _) = (m, 2)"
    );
    for (script, new) in [
        ("let $a = 1; let b = 2; print a", "b"),
        ("let $a = 1; print all", "all"),
        ("let $a = 1", "if"),
        ("rule $go { }; play \"go\"", "hop"),
        ("let $a = 1", "b c"),
        ("let $a = 1\nprint (a", "b"),
    ] {
        assert!(renamed(script, "", new).is_err(), "{script}");
    }
}

#[test]
fn every_position_of_every_prefix_is_answered() {
    let text =
        "board 2x1; piece 돌\nrule go (c in all) { put 돌 at c }\ntest \"😀{1}\" {\n  go a1 # é\n}";
    let places = |text: &str| {
        (0..=text.len())
            .filter(|&at| text.is_char_boundary(at))
            .collect::<Vec<_>>()
    };
    for end in places(text) {
        for at in places(&text[..end]) {
            ask_everything(&text[..end], at);
        }
    }
}

#[test]
fn every_script_is_answered_when_it_is_cut_short() {
    use rand_pcg::rand_core::Rng;
    let mut random = crate::engine::tree::stream(1, 0);
    let rounds = crate::seeded(2)
        .cases
        .max(std::env::var("PROPTEST_CASES").map_or(0, |n| n.parse().unwrap()));
    for text in crate::scripts()
        .into_iter()
        .chain((0..10).map(crate::search::generated_game))
    {
        for _ in 0..rounds {
            let mut within = |text: &str| {
                text.floor_char_boundary(random.next_u32() as usize % (text.len() + 1))
            };
            let text = &text[..within(&text)];
            for at in [within(text), text.len()] {
                ask_everything(text, at);
            }
        }
    }
}
