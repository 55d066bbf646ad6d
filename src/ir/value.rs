//! Values, and how they print.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Part, Phrase, Type, Verbatim};
use crate::grid::{Cell, CellSet, Dir, Mark, Piece};
use crate::notation::Legend;
use crate::text;

/// Sixteen bytes. The larger kinds are shared, and copied only when changed.
/// A tag of a whole word keeps a value in two registers; a smaller one made loops half as fast.
#[derive(PartialEq, Eq, Hash, Debug, Default)]
#[repr(u64)]
pub(crate) enum Value {
    #[default]
    Nothing,
    Int(i64),
    Bool(bool),
    Cell(Cell),
    Dir(Dir),
    Piece(Piece),
    Mark(Mark),
    Text(Arc<Text>),
    Cells(Arc<CellSet>),
    List(Arc<Vec<Value>>),
    Move(Arc<Move>),
}

/// By hand only so that it is always inlined.
impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        match self {
            Self::Nothing => Self::Nothing,
            Self::Int(n) => Self::Int(*n),
            Self::Bool(holds) => Self::Bool(*holds),
            Self::Cell(cell) => Self::Cell(*cell),
            Self::Dir(dir) => Self::Dir(*dir),
            Self::Piece(piece) => Self::Piece(*piece),
            Self::Mark(mark) => Self::Mark(*mark),
            Self::Text(text) => Self::Text(text.clone()),
            Self::Cells(set) => Self::Cells(set.clone()),
            Self::List(items) => Self::List(items.clone()),
            Self::Move(one) => Self::Move(one.clone()),
        }
    }
}

/// Text that remembers where it was read, so that a mistake in a diagram or a move list can be shown in place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub string: String,
    pub origin: Option<Verbatim>,
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.string == other.string
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.string.hash(state);
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Move {
    Pass,
    /// A value for each slot.
    Rule(Arc<Phrase>, Vec<Value>),
}

// The checker has settled every type, so the accessors' fallbacks are never met.
impl Value {
    /// Drops it, with no call unless it holds something to free.
    #[inline(always)]
    pub fn discard(self) {
        match self {
            Self::Text(text) => drop(text),
            Self::Cells(set) => drop(set),
            Self::List(items) => drop(items),
            Self::Move(one) => drop(one),
            small => std::mem::forget(small),
        }
    }

    pub fn text(string: impl Into<String>) -> Self {
        Self::Text(Arc::new(Text { string: string.into(), origin: None }))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Arc::new(items.into_iter().collect()))
    }

    pub fn dirs(dirs: &[Dir]) -> Self {
        Self::list(dirs.iter().copied().map(Self::Dir))
    }

    pub fn moves(moves: Vec<Move>) -> Self {
        Self::list(moves.into_iter().map(|m| Self::Move(Arc::new(m))))
    }

    #[inline(always)]
    pub fn as_int(&self) -> i64 {
        if let Self::Int(n) = *self { n } else { 0 }
    }

    #[inline(always)]
    pub fn as_bool(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    #[inline(always)]
    pub fn as_cell(&self) -> Cell {
        if let Self::Cell(cell) = *self { cell } else { Cell::OUTSIDE }
    }

    #[inline(always)]
    pub fn as_dir(&self) -> Dir {
        if let Self::Dir(dir) = *self { dir } else { Dir::ZERO }
    }

    #[inline(always)]
    pub fn as_piece(&self) -> Piece {
        if let Self::Piece(piece) = *self { piece } else { Piece::NONE }
    }

    pub fn as_str(&self) -> &str {
        if let Self::Text(text) = self { &text.string } else { "" }
    }

    /// The items of a list; anything else stands for a list of itself.
    #[inline]
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    pub fn each_move(&self) -> impl Iterator<Item = &Move> {
        self.items().iter().filter_map(|item| if let Self::Move(m) = item { Some(&**m) } else { None })
    }

    /// A state's value as the position keeps it.
    pub fn to_state(&self) -> i64 {
        match *self {
            Self::Bool(holds) => holds.into(),
            Self::Cell(cell) => i64::from(cell.col) << 32 | i64::from(cell.row),
            Self::Dir(dir) => i64::from(dir.right) << 32 | i64::from(dir.up as u32),
            _ => self.as_int(),
        }
    }

    #[inline]
    pub fn from_state(ty: Type, bits: i64) -> Self {
        match ty {
            Type::Bool => Self::Bool(bits != 0),
            Type::Cell => Self::Cell(Cell { col: (bits >> 32) as u32, row: bits as u32 }),
            Type::Dir => Self::Dir(Dir { right: (bits >> 32) as i32, up: bits as i32 }),
            _ => Self::Int(bits),
        }
    }

    /// Appends the value as it would be typed, but a text on its own bare. Gives up once `out` is longer than `most`,
    /// since a list that shares its items can be far larger in print than in memory.
    pub fn write(&self, legend: &Legend, out: &mut String, most: usize) {
        match self {
            Self::Text(text) => out.push_str(&text.string),
            _ => self.write_literal(legend, out, most),
        }
    }

    /// The value as it would be typed, cut short for a message.
    pub fn brief(&self, legend: &Legend) -> String {
        let mut out = String::new();
        self.write_literal(legend, &mut out, 1000);
        text::clip(&out, 200)
    }

    fn write_literal(&self, legend: &Legend, out: &mut String, most: usize) {
        use std::fmt::Write;
        match self {
            Self::Nothing => {}
            Self::Int(n) => _ = write!(out, "{n}"),
            Self::Bool(holds) => _ = write!(out, "{holds}"),
            Self::Cell(cell) => _ = write!(out, "{cell}"),
            Self::Dir(dir) => _ = write!(out, "{dir}"),
            Self::Piece(piece) => out.push_str(legend.piece_name(*piece)),
            Self::Mark(mark) => out.push_str(legend.mark_name(*mark)),
            Self::Text(text) => out.push_str(&text::quoted(&text.string)),
            Self::Cells(set) => write_list(set.cells().map(Self::Cell), legend, out, most),
            Self::List(items) => write_list(items.iter().cloned(), legend, out, most),
            Self::Move(m) => out.push_str(&m.command(legend)),
        }
    }
}

fn write_list(items: impl Iterator<Item = Value>, legend: &Legend, out: &mut String, most: usize) {
    out.push('[');
    for (n, item) in items.enumerate() {
        if out.len() > most {
            return;
        }
        out.push_str(if n > 0 { ", " } else { "" });
        item.write_literal(legend, out, most);
    }
    out.push(']');
}

impl Move {
    /// The command that makes the move.
    pub fn command(&self, legend: &Legend) -> String {
        let Self::Rule(phrase, values) = self else { return "pass".into() };
        let (mut out, mut values) = (String::new(), values.iter());
        for part in &phrase.parts {
            out.push_str(if out.is_empty() { "" } else { " " });
            match part {
                Part::Word(word) => out.push_str(word),
                Part::Slot { .. } => {
                    values.next().into_iter().for_each(|value| value.write_literal(legend, &mut out, 1 << 20))
                }
            }
        }
        out
    }
}
