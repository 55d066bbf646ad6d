//! Where native code finds the parts of what it shares with Rust.
//!
//! Fields of our own types are placed by `offset_of!`. Those of a `Vec`, a shared pointer and a
//! `Value` are found by looking at one, and if any is not as expected nothing is compiled.

#![allow(unsafe_code)]

use std::sync::LazyLock;

use crate::model::grid::{Cell, CellSet, Dir, Geometry, Shared};
use crate::model::value::{List, Scalar, Value};

/// A value is a tag, and then a word or a pointer.
pub(super) const PAYLOAD: i32 = 8;
pub(super) const VALUE: i64 = 16;
/// What a shared pointer points to is its count of owners, and then the thing.
pub(super) const SHARED: i32 = 8;

pub(super) struct Layout {
    // Of any `Vec`.
    pub pointer: i32,
    pub length: i32,
    pub capacity: i32,
    /// Tags from this one on are of values that are shared.
    pub first_shared: i64,
    pub list: i64,
    pub cells: i64,
    pub tuple: i64,
    pub layer: i64,
    // From a tuple's pointer.
    pub part_count: i32,
    pub parts: i32,
}

/// The `n`th word of something. It must have one there that is no padding.
fn word_of<T>(thing: &T, n: usize) -> usize {
    assert!(8 * n + 8 <= size_of::<T>() && align_of::<T>() >= 8);
    // SAFETY: it is within the thing and aligned, and callers name only tags, pointers and numbers.
    unsafe { std::ptr::from_ref(thing).cast::<usize>().add(n).read() }
}

pub(super) fn tag_of(value: &Value) -> i64 {
    word_of(value, 0) as i64
}

impl Layout {
    pub fn known() -> Option<&'static Self> {
        static KNOWN: LazyLock<Option<Layout>> = LazyLock::new(Layout::find);
        KNOWN.as_ref()
    }

    fn find() -> Option<Self> {
        if cfg!(target_endian = "big")
            || size_of::<usize>() != 8
            || size_of::<Value>() != VALUE as usize
        {
            return None;
        }
        let mut vector = Vec::<i64>::with_capacity(7);
        vector.push(0);
        let place = |wanted: usize| {
            (0..3)
                .find(|&n| word_of(&vector, n) == wanted)
                .map(|n| 8 * n as i32)
        };
        let list = Value::List(Shared::new(List::default()));
        let cells = Value::cells(CellSet::new(Geometry::default()));
        let tuple = Value::tuple([1, 2, 3].map(Value::Int));
        let layer = Value::Layer(Shared::new(crate::model::grid::Layer::filled(
            Geometry::default(),
            0,
        )));
        let first_shared = tag_of(&Value::text(""));

        let is_word = |value: &Value| word_of(value, 1) as i64 == value.word();
        let are_words = [
            Value::Int(-7),
            Value::Cell(Cell { col: 3, row: 5 }),
            Value::Dir(Dir::L),
        ]
        .iter()
        .all(is_word);
        // A scalar's tag is one more than its kind.
        let kinds = [
            Scalar::Int,
            Scalar::Bool,
            Scalar::Cell,
            Scalar::Dir,
            Scalar::Piece,
            Scalar::Mark,
            Scalar::Fence,
        ];
        let are_ordered = kinds
            .iter()
            .all(|&kind| tag_of(&kind.boxed(0)) == kind as i64 + 1)
            && first_shared == kinds.len() as i64 + 1;
        let list_starts = std::ptr::from_ref(list.as_list()).addr() - word_of(&list, 1);
        // A tuple has its count of owners, its length and its parts.
        let parts = tuple.as_tuple().as_ptr().addr() - word_of(&tuple, 1);
        (are_words && are_ordered && list_starts == SHARED as usize && parts == 16).then_some(
            Self {
                pointer: place(vector.as_ptr().addr())?,
                length: place(vector.len())?,
                capacity: place(vector.capacity())?,
                first_shared,
                list: tag_of(&list),
                cells: tag_of(&cells),
                tuple: tag_of(&tuple),
                layer: tag_of(&layer),
                part_count: 8,
                parts: parts as i32,
            },
        )
    }
}
