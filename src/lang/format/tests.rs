use proptest::prelude::*;

use super::{applied, edits};
use crate::base::diagnostic::SourceId;
use crate::lang::syntax::Statements;
use crate::lang::syntax::lex::{TokenKind, tokens};

fn formatted(text: &str) -> Option<String> {
    Some(applied(
        text,
        &edits(SourceId::INPUT, &crate::base::text::normalize(text.into())).ok()?,
    ))
}

/// The AST as it prints, without its source, its places and the words of its errors.
fn tree(text: &str) -> String {
    let mut statements = Statements::new(SourceId::INPUT, text);
    let printed = format!(
        "{:#?}",
        std::iter::from_fn(|| statements.next_where(|_| true)).collect::<Vec<_>>()
    );
    let mut kept = String::new();
    let mut skipping = None;
    for line in printed.lines() {
        let indent = line.len() - line.trim_start().len();
        match skipping {
            Some(until) => skipping = Some(until).filter(|&until| indent > until),
            None if line.ends_with("Span {") || line.ends_with("Broken {") => {
                skipping = Some(indent)
            }
            None if line.trim_start().starts_with("source: \"") => {}
            None => kept += line.trim_start(),
        }
    }
    kept
}

#[track_caller]
fn assert_sound(text: &str) {
    let words = |text: &str| -> Vec<String> {
        let kept = tokens(text).filter(|token| {
            token.is_quoted || !matches!(token.kind, TokenKind::Space | TokenKind::Newline)
        });
        kept.map(|token| text[token.range].trim_end().into())
            .collect()
    };
    let once = formatted(text).unwrap_or_else(|| panic!("not formatted:\n{text}"));
    assert_eq!(words(&once), words(text));
    assert!(tree(&once) == tree(text), "{text}\nbecame\n{once}");
    assert_eq!(formatted(&once).as_ref(), Some(&once));
}

#[test]
fn the_style() {
    for (given, wanted) in [
        (
            "\n\nlet  x=1+2   # sum \n\n\n\nif x>2{\nprint x,-1\n      }",
            "let x = 1 + 2  # sum\n\nif x > 2 {\n  print x, -1\n}\n",
        ),
        (
            "fn f (a:int,b:[cell:int])->int{a*-b[ a1 ] ;1 .. 2}",
            "fn f(a: int, b: [cell: int]) -> int { a * -b[a1]; 1..2 }\n",
        ),
        (
            "rule go(a in me)to(b=f( a )){}else skip",
            "rule go (a in me) to (b = f(a)) { } else skip\n",
        ),
        (
            "drop  -1;drop (1);drop(1);n-1;go a [1]",
            "drop -1; drop (1); drop(1); n - 1; go a [1]\n",
        ),
        (
            "use \"a.grid\"\nprint  1+2",
            "use \"a.grid\"\nprint 1 + 2\n",
        ),
        ("weight  - 1+2", "weight - 1 + 2\n"),
        (
            "let x =\n if a {\n1\n}\n# why\nelse {\n# last\n}",
            "let x =\n  if a {\n    1\n  }\n  # why\n  else {\n    # last\n  }\n",
        ),
        (
            "rule go (a in [\n1,\n]) {\nrequire a and\nb\nelse \"{ a+1 }\"\n}",
            "rule go (a in [\n  1,\n]) {\n  require a and\n    b\n    else \"{ a+1 }\"\n}\n",
        ),
        (
            "if a {\r\nsetup   \"\"\"\r\n x\u{a0}\n \"\"\"}",
            "if a {\r\n  setup \"\"\"\r\n x\u{a0}\n \"\"\" }\r\n",
        ),
        (
            "score if a { 1 }\nelse { 2 }\nif a { b }\n  else { c }",
            "score if a { 1 }\n  else { 2 }\nif a { b }\nelse { c }\n",
        ),
        (" \n", ""),
    ] {
        assert_eq!(formatted(given).as_deref(), Some(wanted));
    }
    for broken in [
        "let x = (",
        "if a { let = 1 }",
        "print \"\\q\"",
        "print 1 +",
    ] {
        assert_eq!(formatted(broken), None, "{broken}");
    }
}

#[test]
fn a_long_line_is_broken_where_it_is_loosest() {
    let name = "n".repeat(50);
    for (given, wanted) in [
        ("print N + f(N, N)", "print N +\n  f(N, N)\n"),
        ("print N and N + N", "print N and\n  N + N\n"),
        ("let x = [N, N, N, N, N]", "let x = [N, N,\n  N, N,\n  N]\n"),
        ("if N { N } else { N }", "if N {\n  N\n} else {\n  N\n}\n"),
        (
            "require N == N else \"N\"",
            "require N == N\n  else \"N\"\n",
        ),
        ("print \"NNN\"  # NNN", "print \"NNN\"  # NNN\n"),
    ] {
        assert_eq!(
            formatted(&given.replace('N', &name))
                .unwrap()
                .replace(&name, "N"),
            wanted
        );
    }
}

#[test]
fn every_script_keeps_its_meaning() {
    let scripts = crate::scripts();
    let readable: Vec<_> = scripts
        .iter()
        .filter(|text| crate::lang::syntax::outlines(SourceId::INPUT, text).is_ok())
        .collect();
    assert!(readable.len() > 60);
    for text in readable {
        assert_sound(text);
    }
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    /// With blanks added and taken away at random, and names so long that lines must be broken.
    #[test]
    fn generated_games_keep_their_meaning(seed: u64, blanks in prop::collection::vec(0..40_usize, 101), long: bool) {
        let (game, mut text) = (crate::search::generated_game(seed), String::new());
        for line in game.split_inclusive('\n') {
            let respell = |(n, token): (usize, crate::lang::syntax::lex::Token)| match (token.kind, blanks[(n + text.len()) % 101]) {
                _ if token.is_quoted => line[token.range].to_owned(),
                (TokenKind::Space, blank @ ..4) => ["", " \t ", "\n", " # c\n\n\n   "][blank].into(),
                (TokenKind::Symbol, ..3) => format!("{} ", &line[token.range]),
                (TokenKind::Word, ..8) if long && token.range.len() == 1 => line[token.range].repeat(30),
                _ => line[token.range].into(),
            };
            let changed: String = tokens(line).enumerate().map(respell).collect();
            text += if crate::lang::syntax::outlines(SourceId::INPUT, &changed).is_ok() { &changed } else { line };
        }
        if crate::lang::syntax::outlines(SourceId::INPUT, &text).is_ok() {
            assert_sound(&text);
        }
        assert_sound(&game);
    }
}
