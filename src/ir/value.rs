//! Values, and how they print.

use std::sync::Arc;

use super::{List, Packed, Part, Phrase, Scalar, Text, Verbatim};
use crate::grid::{Cell, CellSet, Dir, Mark, Piece, Shared};
use crate::notation::Legend;
use crate::text;

/// Sixteen bytes. The larger kinds are shared, and copied only when changed.
/// A tag of a whole word keeps a value in two registers.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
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
    Text(Shared<Text>),
    Cells(Shared<CellSet>),
    List(Shared<List>),
    Move(Shared<Move>),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Move {
    Pass,
    /// A value for each slot.
    Rule(Arc<Phrase>, Vec<Value>),
}

/// Each accessor takes a value of its own type only. The checker has settled every type, so to be given another is a
/// fault in this program, and one that must not pass for an answer.
macro_rules! accessors {
    ($($name:ident: $pattern:pat => $value:expr, $ty:ty;)*) => {$(
        #[inline(always)]
        pub fn $name(&self) -> $ty {
            if let $pattern = self { $value } else { self.mistyped(stringify!($name)) }
        }
    )*};
}

impl Value {
    accessors! {
        as_int: Self::Int(n) => *n, i64;
        as_cell: Self::Cell(cell) => *cell, Cell;
        as_dir: Self::Dir(dir) => *dir, Dir;
        as_piece: Self::Piece(piece) => *piece, Piece;
        as_text: Self::Text(text) => text, &Text;
        as_set: Self::Cells(set) => set, &CellSet;
        as_list: Self::List(list) => list, &List;
    }

    #[cold]
    pub fn mistyped(&self, wanted: &str) -> ! {
        unreachable!("`{wanted}` was asked of {self:?}")
    }

    pub fn as_str(&self) -> &str {
        self.as_text().as_str()
    }

    /// Puts in another value, with no call unless the old one holds something to free.
    #[inline(always)]
    pub fn replace(&mut self, new: Self) {
        match self {
            Self::Text(_) | Self::Cells(_) | Self::List(_) | Self::Move(_) => {
                std::hint::cold_path();
                drop(std::mem::replace(self, new));
            }
            _ => std::mem::forget(std::mem::replace(self, new)),
        }
    }

    /// The same for a scalar. A value that is built aside and then moved whole stalls the processor, so each kind is
    /// written straight to its place.
    #[inline(always)]
    pub fn replace_with_word(&mut self, kind: Scalar, word: i64) {
        self.replace(Self::Nothing);
        let mut write = |new| std::mem::forget(std::mem::replace(self, new));
        match kind {
            Scalar::Int => write(Scalar::Int.boxed(word)),
            Scalar::Bool => write(Scalar::Bool.boxed(word)),
            Scalar::Cell => write(Scalar::Cell.boxed(word)),
            Scalar::Dir => write(Scalar::Dir.boxed(word)),
            Scalar::Piece => write(Scalar::Piece.boxed(word)),
            Scalar::Mark => write(Scalar::Mark.boxed(word)),
        }
    }

    pub fn text(string: impl Into<String>) -> Self {
        Self::text_from(string.into(), None)
    }

    pub fn text_from(string: String, origin: Option<Verbatim>) -> Self {
        Self::Text(Shared::new(Text::new(string, origin)))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Shared::new(items.into_iter().collect()))
    }

    pub fn dirs(dirs: &[Dir]) -> Self {
        Self::list(dirs.iter().copied().map(Self::Dir))
    }

    pub fn moves(moves: Vec<Move>) -> Self {
        Self::list(moves.into_iter().map(|one| Self::Move(Shared::new(one))))
    }

    /// A move, or those of a list.
    pub fn each_move(&self) -> impl Iterator<Item = &Move> {
        let items = if let Self::List(list) = self { list.values() } else { std::slice::from_ref(self) };
        items.iter().map(|item| if let Self::Move(one) = item { &**one } else { item.mistyped("move") })
    }

    #[inline(always)]
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Int(_) => Some(Scalar::Int),
            Self::Bool(_) => Some(Scalar::Bool),
            Self::Cell(_) => Some(Scalar::Cell),
            Self::Dir(_) => Some(Scalar::Dir),
            Self::Piece(_) => Some(Scalar::Piece),
            Self::Mark(_) => Some(Scalar::Mark),
            Self::Nothing | Self::Text(_) | Self::Cells(_) | Self::List(_) | Self::Move(_) => None,
        }
    }

    /// A scalar, packed.
    #[inline(always)]
    pub fn word(&self) -> i64 {
        match *self {
            Self::Int(n) => n,
            Self::Bool(holds) => holds.into(),
            Self::Cell(cell) => cell.pack(),
            Self::Dir(dir) => dir.pack(),
            Self::Piece(piece) => piece.pack(),
            Self::Mark(mark) => mark.pack(),
            Self::Nothing | Self::Text(_) | Self::Cells(_) | Self::List(_) | Self::Move(_) => self.mistyped("word"),
        }
    }

    /// Appends the value as it would be typed, but a text on its own bare. Gives up once `out` is longer than `most`,
    /// since a list that shares its items can be far larger in print than in memory.
    pub fn write(&self, legend: &Legend, out: &mut String, most: usize) {
        match self {
            Self::Text(text) => out.push_str(text.as_str()),
            _ => self.write_literal(legend, out, most),
        }
    }

    /// The value as it would be typed, cut short for a message.
    pub fn brief(&self, legend: &Legend) -> String {
        let mut out = String::new();
        self.write_literal(legend, &mut out, 1000);
        text::clip(&out, 200)
    }

    /// As a part of a move's short form.
    pub fn short_form(&self, legend: &Legend) -> String {
        if let Self::Text(text) = self { text.as_str().into() } else { self.brief(legend).replace(' ', "") }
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
            Self::Text(text) => out.push_str(&text::quoted(text.as_str())),
            Self::Cells(set) => write_list(set.cells().map(Self::Cell), legend, out, most),
            Self::List(items) => write_list(items.iter(), legend, out, most),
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
    /// Its `in` slots run together, or its words if it has none. A comma keeps apart two values that would merge.
    pub fn short_form(&self, legend: &Legend) -> String {
        let Self::Rule(phrase, values) = self else { return "pass".into() };
        let (mut form, mut last) = (String::new(), &Value::Nothing);
        for (value, _) in values.iter().zip(phrase.slots()).filter(|(_, (_, single))| !single) {
            let spelt = value.short_form(legend);
            let merges = match last {
                Value::Dir(_) => spelt.starts_with(['t', 'b', 'T', 'B']),
                Value::Text(_) => true,
                _ => form.ends_with(|c: char| c.is_ascii_digit()) && spelt.starts_with(|c: char| c.is_ascii_digit()),
            };
            form += if merges { "," } else { "" };
            form += &spelt;
            last = value;
        }
        if *last == Value::Nothing { phrase.words().collect() } else { form }
    }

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
