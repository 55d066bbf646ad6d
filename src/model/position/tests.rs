//! The journal against copies of the position.

use proptest::prelude::*;

use super::{Field, Position};
use crate::model::grid::{Index, Kinds, Piece};
use crate::model::value::Value;

fn listed(n: i64) -> Value {
    Value::list([Value::Int(n)])
}

/// Every field, and then what the second state holds.
fn contents(position: &Position) -> Vec<i64> {
    let places = |field: Field| {
        0..if field.is_on_cells() {
            position.geometry().size() as Index
        } else {
            1
        }
    };
    let fields = position
        .fields()
        .flat_map(|field| places(field).map(move |index| position.get(field, index)));
    fields
        .chain(position.value(1).unwrap().as_list().word(0))
        .collect()
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn the_journal_takes_back_any_writes(writes in prop::collection::vec((0..8_usize, 0..6_u32, 0..3_i64), 0..40), compact: bool) {
        let mut position = Position::default();
        position.declare(super::Stock { pieces: 2, marks: 2, fences: 0 });
        position.declare_layer(2);
        position.declare_state(Value::Int(7));
        position.declare_state(listed(1));
        position.replace_board(crate::model::grid::Topology::rectangle(3, 2).into());
        let (start, before) = (position.checkpoint(), contents(&position));
        for (field, index, value) in writes {
            let Some(field) = position.fields().nth(field) else {
                position.set_value(1, listed(value));
                continue;
            };
            prop_assert_eq!(Field::from_code(field.code()), field);
            let value = if let Field::Mark(_) = field { value % 2 } else { value };
            position.set(field, if field.is_on_cells() { index } else { 0 }, value);
        }
        let differing = before.iter().zip(contents(&position)).rev().skip(1).filter(|(was, now)| *was != now).count();
        prop_assert_eq!(position.differences(start).unwrap().len(), differing);
        prop_assert!(position.replaced_values(start).iter().all(|old| old.1 == listed(1)));
        let ones: Vec<Index> = (0..6).filter(|&index| position.piece(index) == Piece(1)).collect();
        prop_assert!(position.holding(Kinds::of(Piece(1))).iter().eq(ones.iter().copied()));
        prop_assert_eq!(position.locate(Piece(1)).ok(), ones.first().copied().filter(|_| ones.len() == 1));

        let after = contents(&position);
        let future = position.undo(start);
        prop_assert_eq!(&contents(&position), &before);
        position.redo(future);
        prop_assert_eq!(contents(&position), after);
        if compact {
            position.compact(start);
        }
        position.rewind(start);
        prop_assert_eq!(contents(&position), before);
    }
}
