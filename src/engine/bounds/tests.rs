use super::{Bound, BoundsAnalysis};
use crate::base::budget::Budget;
use crate::model::value::Value;
use crate::{Capture, Interpreter};

/// Of the first state.
fn bound(script: &str) -> Option<Bound> {
    let mut interpreter = Interpreter::new(Capture::default());
    interpreter
        .run("game.grid", &format!("board 3x3; {script}"))
        .unwrap();
    interpreter.ask(Budget::unlimited(), |evaluator| {
        BoundsAnalysis::new(evaluator.world, evaluator.machine)
            .state(0)
            .cloned()
    })
}

#[test]
fn an_int_grows_only_at_the_end_that_the_rules_move() {
    let heap = bound("state heap = 21; rule take (n in 1..min(3, heap)) { heap -= n }");
    assert_eq!(heap, Some(Bound::Ints([i64::MIN, 21])));
    assert_eq!(bound("state heap = 21; rule wait {}"), None);
}

#[test]
fn a_text_is_one_of_those_that_are_assigned() {
    let phase =
        bound("state phase = \"a\"; fn go(to: text) { phase = to }; rule next { go(\"b\") }");
    assert_eq!(
        phase,
        Some(Bound::Values(vec![Value::text("b"), Value::text("a")]))
    );
    assert_eq!(
        bound("state log = \"\"; rule next { log += \"b\" }"),
        Some(Bound::Any)
    );
}

#[test]
fn a_list_that_only_loses_items_stays_within_itself() {
    let within = |body: &str| match bound(&format!(
        "state deck = [3, 1, 2]; rule take (k in deck) {{ {body} }}"
    )) {
        Some(Bound::List(list)) => list.within.is_some(),
        other => panic!("{other:?}"),
    };
    assert!(within("deck -= [k]"));
    assert!(within("deck = [n for n in deck if n != k]"));
    assert!(within("let top = pop_first(deck)"));
    assert!(!within("deck += [k]"));
    assert!(!within("let top = pop_min(deck)"));
}
