//! Maps, queues and heaps against the standard library's collections.

use std::collections::{BTreeMap, VecDeque};

use proptest::prelude::*;

use super::{End, Key, List, Map, Order, Value};
use crate::base::budget::Budget;
use crate::model::grid::{Cell, Geometry};

/// Values of several types that sort as their numbers do, on a board whose rows go up.
const TYPES: [fn(u8) -> Value; 6] = [
    |n| Value::Int(n.into()),
    |n| Value::Int(i64::from(n) - 100),
    |n| {
        Value::Cell(Cell {
            col: u32::from(n % 16) + 1,
            row: 16 - u32::from(n / 16),
        })
    },
    |n| Value::text(format!("a long prefix {n:03}")),
    |n| {
        Value::tuple([
            Value::Int((n / 50).into()),
            Value::text(format!("{:02}", n % 50)),
        ])
    },
    |n| Value::list((0..n).map(|_| Value::Bool(true))),
];

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn a_list_is_a_queue_and_a_heap(ty in 0..TYPES.len(), heaps: bool, steps in prop::collection::vec((0..12, any::<u8>()), 0..600)) {
        let (value, order, budget) = (TYPES[ty], Order::on(Geometry::default()), &mut Budget::unlimited());
        let (mut list, mut model) = (List::default(), VecDeque::new());
        for (step, n) in steps {
            let at = usize::from(n) % (model.len() + 1);
            match step {
                0..3 => prop_assert_eq!(list.pop(End::First, order, budget).unwrap(), model.pop_front().map(value)),
                3 => prop_assert_eq!(list.pop(End::Last, order, budget).unwrap(), model.pop_back().map(value)),
                4 if heaps => {
                    model.make_contiguous().sort_unstable();
                    prop_assert_eq!(list.pop(End::Least, order, budget).unwrap(), model.pop_front().map(value));
                }
                5 if at < model.len() => {
                    list.set(at, value(n));
                    model[at] = n;
                }
                6 => {
                    list.append(&[n, n / 2].map(value).into_iter().collect(), budget).unwrap();
                    model.extend([n, n / 2]);
                }
                7 => prop_assert_eq!(&list, &model.iter().copied().map(value).collect()),
                _ => {
                    list.push(value(n), budget).unwrap();
                    model.push_back(n);
                }
            }
            prop_assert_eq!((list.len(), list.get(at)), (model.len(), model.get(at).copied().map(value)));
        }
        model.make_contiguous().sort_unstable();
        prop_assert!(list.sorted(order).iter().eq(model.into_iter().map(value)));
    }

    #[test]
    fn a_map_is_a_sorted_one(ty in 0..TYPES.len(), steps in prop::collection::vec((0..3, any::<u8>()), 0..400), keeps: u8) {
        let (value, order, budget) = (TYPES[ty], Order::on(Geometry::default()), &mut Budget::unlimited());
        let (mut map, mut model) = (Map::default(), BTreeMap::new());
        for (time, (step, n)) in (0..).zip(steps.into_iter().chain((keeps..=255).map(|n| (0, n)))) {
            let key = value(n);
            let key = Key::of(&key, budget).unwrap();
            prop_assert_eq!(map.get(key), model.get(&n));
            if step == 0 {
                map.remove(key);
                model.remove(&n);
            } else {
                *map.entry(key, || Value::Int(-1), budget).unwrap() = Value::Int(time);
                model.insert(n, Value::Int(time));
            }
        }
        prop_assert!(map.sorted(order).eq(model.iter().map(|(&n, time)| (value(n), time))));

        let mut rebuilt = Map::default();
        for (n, time) in model.into_iter().rev() {
            rebuilt.entry(Key::of(&value(n), budget).unwrap(), || time, budget).unwrap();
        }
        prop_assert_eq!(foldhash::HashSet::from_iter([map, rebuilt]).len(), 1);
    }
}
