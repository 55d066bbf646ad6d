//! What the checker works out, seen without running anything.

use super::*;
use crate::lang::ir::StmtKind;

const WORLD: &str = "board 3x3; piece X; mark M";

fn checked(scope: &mut Scope, text: &str, role: Role) -> Checked {
    let source = Source::new("a.grid", None, text.into());
    // A scope refers to the sources that it was made from.
    thread_local!(static SOURCES: std::cell::RefCell<Sources> = Default::default());
    let no_files = &mut |_: &_| Err(io::ErrorKind::NotFound.into());
    SOURCES.with_borrow_mut(|sources| check(source, role, None, &[], scope, sources, no_files))
}

fn scope_after(text: &str) -> Scope {
    let mut scope = Scope::default();
    assert!(
        checked(&mut scope, &format!("{WORLD}; {text}"), Role::Script)
            .problems
            .is_empty(),
        "{text}"
    );
    scope
}

fn expression(scope: &mut Scope, text: &str) -> Expr {
    match checked(scope, text, Role::Expression).items.pop() {
        Some(Item::Do(crate::lang::ir::Stmt {
            kind: StmtKind::Set(_, value),
            ..
        })) => *value,
        _ => panic!("{text} is no expression"),
    }
}

fn codes(text: &str) -> Vec<Code> {
    checked(&mut scope_after(""), text, Role::Script)
        .problems
        .iter()
        .map(Problem::code)
        .collect()
}

#[test]
fn expressions_have_the_types_of_the_manual() {
    let types = [
        ("a1 + R", "cell"),
        ("a1 + around", "cells"),
        ("X | M", "cells"),
        ("[[], [1]]", "[[int]]"),
        ("[d for d in around if a1 + d in X]", "[dir]"),
        ("first(moves())", "move"),
        ("if over { \"a\" } else { board }", "text"),
    ];
    for (text, ty) in types {
        assert_eq!(
            expression(&mut scope_after(""), text).ty.to_string(),
            ty,
            "{text}"
        );
    }
}

#[test]
fn a_conversion_is_a_node_of_its_own() {
    let mut scope = scope_after("fn size(s: cells) -> int { count(s) }");
    let ExprKind::Call(_, args) = expression(&mut scope, "size(X)").kind else {
        panic!("no call")
    };
    assert!(matches!(args[0].kind, ExprKind::Convert(..)) && args[0].effects.meets(Effects::READS));
}

#[test]
fn a_replacement_gives_its_effects_to_every_caller() {
    let mut scope = scope_after(
        "fn a() -> int { 1 }; fn b() -> int { a() }; fn c(n: int) -> int { if n > 0 { c(n - 1) } else { b() } }",
    );
    assert!(!expression(&mut scope, "c(2)").effects.meets(Effects::READS));
    checked(&mut scope, "fn a() -> int { count(X) }", Role::Script);
    assert!(expression(&mut scope, "c(2)").effects.meets(Effects::READS));
}

#[test]
fn a_replacement_may_not_do_what_its_callers_may_not() {
    let rule = "fn a() -> int { 1 }; fn b() -> int { a() }; rule go { require b() > 0 }";
    assert_eq!(
        codes(&format!(
            "{rule}; redefine fn a() -> int {{ random(1..2) }}"
        )),
        [Code::Impure]
    );
}

#[test]
fn a_name_ends_with_its_block_and_uncovers_what_it_hid() {
    assert_eq!(
        codes("fn f() { let v = 1; if true { let v = \"t\"; let w = v }; print v + 1 }"),
        []
    );
    assert_eq!(codes("if true { let w = 1 }; print w"), [Code::UnknownName]);
}

#[test]
fn of_two_phrases_the_one_with_the_earlier_word_is_meant() {
    let scope = scope_after(
        "rule go (a in all) far {}; rule go home (n in 1..2) {}; rule go (a in all) (n in 1..2) {}",
    );
    let meant = |words: [Option<&str>; 3]| {
        scope
            .rules
            .spelt_by(3, |n| words[n])
            .map(|phrase| phrase.rule)
    };
    assert_eq!(meant([Some("go"), Some("home"), Some("far")]), Some(1));
    assert_eq!(meant([Some("go"), None, Some("far")]), Some(0));
    assert_eq!(meant([Some("go"), Some("a1"), None]), Some(2));
    assert_eq!(meant([None, Some("home"), None]), None);
}

#[test]
fn a_program_is_forgotten_only_if_nothing_can_refer_to_it() {
    let scope = scope_after("var n = 0; var t = \"\"; var xs = []; fn f() { t = \"a\" }");
    let programs = [
        ("n += 1; put X at a1; print [t]", true),
        ("t = \"b\"", false),
        ("f()", false),
        ("xs += [1]", false),
        ("let m = 1", false),
    ];
    for (text, forgotten) in programs {
        assert_eq!(
            scope.can_forget(&checked(&mut scope.clone(), text, Role::Script)),
            forgotten,
            "{text}"
        );
    }
}
