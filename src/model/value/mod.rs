//! Values.

mod heap;
mod list;
mod map;
mod order;
mod phrase;
#[cfg(test)]
mod tests;
mod text;
mod types;
mod word;

pub(crate) use list::{End, List};
pub(crate) use map::{Key, Map};
pub(crate) use order::Order;
pub(crate) use phrase::{Part, Phrase};
pub(crate) use text::Text;
pub(crate) use types::Type;
pub(crate) use word::{Packed, Scalar};

use std::sync::Arc;

use crate::base::budget::Budget;
use crate::base::diagnostic::{Problem, Verbatim};
use crate::model::grid::Fence;
use crate::model::grid::{Cell, CellSet, Dir, Layer, Mark, Piece, Shared};

/// Its parts lie with its count of owners, in one allocation.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Tuple(triomphe::ThinArc<(), Value>);

impl Tuple {
    #[cfg(feature = "native")]
    pub fn blank(count: usize) -> Self {
        Self(triomphe::ThinArc::from_header_and_iter(
            (),
            (0..count).map(|_| Value::Nothing),
        ))
    }

    /// Takes the values from where they are.
    pub fn taking(parts: &mut [Value]) -> Self {
        Self(triomphe::ThinArc::from_header_and_iter(
            (),
            parts.iter_mut().map(std::mem::take),
        ))
    }

    #[inline]
    pub fn is_unique(&self) -> bool {
        self.0.with_arc(Shared::is_unique)
    }

    /// Changes its parts, in a copy if anything else shares it.
    #[inline]
    pub fn change<T>(&mut self, change: impl FnOnce(&mut [Value]) -> T) -> T {
        if !self.is_unique() {
            *self = self.iter().cloned().collect();
        }
        self.0.with_arc_mut(|whole| {
            let whole = Shared::get_mut(whole).unwrap_or_else(|| unreachable!("just copied"));
            change(whole.slice_mut())
        })
    }
}

impl std::ops::Deref for Tuple {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.slice
    }
}

impl std::hash::Hash for Tuple {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}

impl FromIterator<Value> for Tuple {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Self {
        Self::taking(&mut smallvec::SmallVec::<[Value; 4]>::from_iter(parts))
    }
}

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
    Fence(Fence),
    Text(Shared<Text>),
    Cells(Shared<CellSet>),
    List(Shared<List>),
    Move(Shared<Move>),
    Tuple(Tuple),
    Map(Shared<Map>),
    Layer(Shared<Layer>),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Move {
    Pass,
    /// A value for each slot.
    Rule(Arc<Phrase>, Vec<Value>, Written),
}

/// What a player chooses of a move: its rule, and the values of the `in` slots. `None` is a pass.
pub(crate) type Pick = Option<(usize, Vec<Value>)>;

/// What a move's rule has noted of it, if anything. That is no part of what the move is.
#[derive(Clone, Default, Debug)]
pub(crate) struct Written(pub Option<Arc<Notes>>);

#[derive(Clone, Default, Debug)]
pub(crate) struct Notes {
    /// Its short form, and then the others that `play` reads.
    pub forms: Vec<String>,
    /// The cells that make it on the page.
    pub picked: Vec<Cell>,
}

/// How much of that is worked out.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
#[repr(u8)]
pub(crate) enum Noting {
    Nothing,
    ShortForm,
    AllForms,
    Picks,
}

impl Written {
    pub fn notes_mut(&mut self) -> &mut Notes {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl PartialEq for Written {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Written {}

impl std::hash::Hash for Written {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Move {
    /// One that has no short form of its own.
    pub fn of(phrase: &Arc<Phrase>, values: &[Value]) -> Self {
        Self::Rule(phrase.clone(), values.to_vec(), Written::default())
    }

    pub fn pick(&self) -> Pick {
        let Self::Rule(phrase, values, _) = self else {
            return None;
        };
        let chosen = phrase
            .slots()
            .zip(values)
            .filter(|((_, single), _)| !single);
        Some((
            phrase.rule,
            chosen.map(|(_, value)| value.clone()).collect(),
        ))
    }

    pub fn written(&self) -> Option<&str> {
        self.forms().first().map(String::as_str)
    }

    pub fn picked(&self) -> &[Cell] {
        if let Self::Rule(_, _, Written(Some(notes))) = self {
            &notes.picked
        } else {
            &[]
        }
    }

    /// Those that its rule has written.
    pub fn forms(&self) -> &[String] {
        if let Self::Rule(_, _, Written(Some(notes))) = self {
            &notes.forms
        } else {
            &[]
        }
    }
}

/// Each accessor takes a value of its own type only. The checker has settled every type, so to be
/// given another is a fault in this program, and one that must not pass for an answer.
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
        as_fence: Self::Fence(fence) => *fence, Fence;
        as_text: Self::Text(text) => text, &Text;
        as_set: Self::Cells(set) => set, &CellSet;
        as_list: Self::List(list) => list, &List;
        as_tuple: Self::Tuple(parts) => parts, &[Value];
        as_map: Self::Map(map) => map, &Map;
        as_layer: Self::Layer(layer) => layer, &Shared<Layer>;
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
            Self::Nothing
            | Self::Int(_)
            | Self::Bool(_)
            | Self::Cell(_)
            | Self::Dir(_)
            | Self::Piece(_)
            | Self::Mark(_)
            | Self::Fence(_) => std::mem::forget(std::mem::replace(self, new)),
            _ => {
                std::hint::cold_path();
                drop(std::mem::replace(self, new));
            }
        }
    }

    /// The same for a scalar. A value that is built aside and then moved whole stalls the
    /// processor, so each kind is written straight to its place.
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
            Scalar::Fence => write(Scalar::Fence.boxed(word)),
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

    pub fn tuple(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(parts.into_iter().collect())
    }

    /// One that is too small to be worth counting against a budget.
    pub fn map(entries: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let budget = &mut Budget::unlimited();
        let mut map = Map::default();
        for (key, value) in entries {
            _ = Key::of(&key, budget).and_then(|key| map.entry(key, || value, budget).map(drop));
        }
        Self::Map(Shared::new(map))
    }

    pub fn cells(set: CellSet) -> Self {
        Self::Cells(Shared::new(set))
    }

    pub fn dirs(dirs: &[Dir]) -> Self {
        Self::list(dirs.iter().copied().map(Self::Dir))
    }

    pub fn moves(moves: Vec<Move>) -> Self {
        Self::list(moves.into_iter().map(|one| Self::Move(Shared::new(one))))
    }

    /// A move, or those of a list.
    pub fn each_move(&self) -> impl Iterator<Item = &Move> {
        let items = if let Self::List(list) = self {
            list.values()
        } else {
            std::slice::from_ref(self)
        };
        items.iter().map(|item| {
            if let Self::Move(one) = item {
                &**one
            } else {
                item.mistyped("move")
            }
        })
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
            Self::Fence(_) => Some(Scalar::Fence),
            _ => None,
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
            Self::Fence(fence) => fence.pack(),
            _ => self.mistyped("word"),
        }
    }

    /// Spends what it costs to hash or compare all of it. Lists that share their items can be far
    /// larger to go through than to hold.
    #[inline]
    pub fn charge(&self, budget: &mut Budget) -> Result<(), Problem> {
        if self.scalar().is_some() {
            Ok(())
        } else {
            self.charge_parts(budget)
        }
    }

    fn charge_parts(&self, budget: &mut Budget) -> Result<(), Problem> {
        match self {
            Self::Text(text) => budget.spend(text.as_str().len() / 256),
            Self::Cells(set) => budget.spend(set.weight()),
            Self::Layer(layer) => budget.spend(layer.numbers().len() / 64),
            Self::Tuple(parts) => parts.iter().try_for_each(|part| part.charge(budget)),
            Self::List(list) => {
                budget.spend(1 + list.len() / 8)?;
                list.values()
                    .iter()
                    .try_for_each(|item| item.charge(budget))
            }
            Self::Map(map) => {
                budget.spend(1 + map.len())?;
                map.unordered().try_for_each(|(key, value)| {
                    key.charge(budget).and_then(|()| value.charge(budget))
                })
            }
            _ => Ok(()),
        }
    }
}
