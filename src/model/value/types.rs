//! Types, as trees. Each subtree is interned, so a type is `Copy`, and a pattern can name one.

use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Type {
    Int,
    Bool,
    Text,
    Cell,
    Cells,
    Dir,
    Piece,
    Mark,
    Fence,
    Move,
    Layer,
    List(&'static Type),
    /// Its parts are in a vector, whose reference is half the size of a slice's.
    Tuple(&'static Vec<Type>),
    /// Of its keys and of its values.
    Map(&'static [Type; 2]),
    /// Of a call that gives no value.
    Nothing,
    /// Of something already reported as wrong. It fits anywhere, so that one mistake makes one
    /// message.
    Error,
    /// In a built-in's signature, whatever the list or the map holds.
    Item,
    /// Likewise, the map's keys.
    Key,
    /// What an empty list or map holds, until its use tells.
    Unknown(u32),
}

/// The one copy of a type's parts. There are no more of them than a script can spell, so none is
/// ever freed.
fn intern(parts: Vec<Type>) -> &'static Vec<Type> {
    static KNOWN: LazyLock<Mutex<HashSet<&'static Vec<Type>>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.get(&parts).copied().unwrap_or_else(|| {
        let new = &*Box::leak(Box::new(parts));
        known.insert(new);
        new
    })
}

impl Type {
    pub const DIRS: Self = Self::List(&Self::Dir);

    /// The types that a signature can name.
    pub const NAMED: [(&str, Self); 11] = [
        ("int", Self::Int),
        ("bool", Self::Bool),
        ("text", Self::Text),
        ("cell", Self::Cell),
        ("cells", Self::Cells),
        ("dir", Self::Dir),
        ("piece", Self::Piece),
        ("mark", Self::Mark),
        ("fence", Self::Fence),
        ("move", Self::Move),
        ("layer", Self::Layer),
    ];

    pub fn list(self) -> Self {
        Self::List(&intern(vec![self])[0])
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        Self::Tuple(intern(parts))
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(
            intern(vec![key, value])
                .first_chunk()
                .unwrap_or_else(|| unreachable!("two went in")),
        )
    }

    /// The types directly inside it.
    pub fn parts(self) -> &'static [Self] {
        match self {
            Self::List(item) => std::slice::from_ref(item),
            Self::Tuple(parts) => parts,
            Self::Map(parts) => parts,
            _ => &[],
        }
    }

    /// The same shape round other parts.
    pub fn map_parts(self, mut change: impl FnMut(Self) -> Self) -> Self {
        match self {
            Self::List(item) => change(*item).list(),
            Self::Tuple(parts) => Self::tuple(parts.iter().copied().map(change).collect()),
            Self::Map(&[key, value]) => Self::map(change(key), change(value)),
            leaf => leaf,
        }
    }

    /// Whether the two differ at most in their parts.
    pub fn has_shape_of(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
            && self.parts().len() == other.parts().len()
            && (self == other || !self.parts().is_empty())
    }

    /// How many types it is made of, itself included.
    pub fn size(self) -> usize {
        1 + self.parts().iter().map(|part| part.size()).sum::<usize>()
    }

    /// How many lists, tuples and maps stand inside one another.
    pub fn nesting(self) -> usize {
        self.parts()
            .iter()
            .map(|part| 1 + part.nesting())
            .max()
            .unwrap_or(0)
    }

    /// What a list of this type holds.
    pub fn item(self) -> Option<Self> {
        if let Self::List(item) = self {
            Some(*item)
        } else {
            None
        }
    }

    /// What is inside all of its brackets.
    pub fn leaf(self) -> Self {
        self.item().map_or(self, Self::leaf)
    }

    /// The same brackets round another type.
    pub fn with_leaf(self, leaf: Self) -> Self {
        self.item().map_or(leaf, |item| item.with_leaf(leaf).list())
    }

    /// How many lists stand inside one another.
    pub fn depth(self) -> usize {
        self.item().map_or(0, |item| 1 + item.depth())
    }

    /// Whether it, or any type inside it, passes the test.
    pub fn holds(self, test: &impl Fn(Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.holds(test))
    }

    /// Whether some of it is still unknown.
    pub fn is_open(self) -> bool {
        self.holds(&|part| matches!(part, Self::Unknown(_)))
    }

    /// Whether some of it has been reported as wrong.
    pub fn is_wrong(self) -> bool {
        self.holds(&|part| part == Self::Error)
    }

    /// Whether its values can be sorted, and so be keys.
    pub fn is_ordered(self) -> bool {
        !self.holds(&|part| matches!(part, Self::Move | Self::Map(_) | Self::Layer))
    }

    /// Whether its values mean something only in the world that declared them.
    pub fn belongs_to_world(self) -> bool {
        self.holds(&|ty| matches!(ty, Self::Piece | Self::Mark | Self::Fence | Self::Move))
    }

    /// `an int`, `cells`, `a list [dir]`.
    pub fn described(self) -> String {
        match self {
            Self::Int => "an int".into(),
            Self::Cells | Self::Text | Self::Nothing => self.to_string(),
            Self::Unknown(_) => "an item of an empty list".into(),
            Self::List(_) => format!("a list {self}"),
            Self::Tuple(_) => format!("a tuple {self}"),
            Self::Map(_) => format!("a map {self}"),
            _ => format!("a {self}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(item) => write!(f, "[{item}]"),
            Self::Nothing => f.write_str("nothing"),
            Self::Item => f.write_str("T"),
            Self::Key => f.write_str("K"),
            Self::Tuple(parts) => write!(
                f,
                "({})",
                parts
                    .iter()
                    .map(Self::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Self::Map([key, value]) => write!(f, "[{key}: {value}]"),
            _ => f.write_str(
                Self::NAMED
                    .iter()
                    .find(|named| named.1 == *self)
                    .map_or("…", |named| named.0),
            ),
        }
    }
}
