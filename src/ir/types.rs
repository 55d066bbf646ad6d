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
    Move,
    List(&'static Type),
    /// Of a call that gives no value.
    Nothing,
    /// Of something already reported as wrong. It fits anywhere, so that one mistake makes one message.
    Error,
    /// In a built-in's signature, whatever the list holds.
    Item,
    /// What an empty list holds, until its use tells.
    Unknown(u32),
}

/// The one copy of a type. There are no more of them than a script can spell, so none is ever freed.
fn intern(ty: Type) -> &'static Type {
    static KNOWN: LazyLock<Mutex<HashSet<&'static Type>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.get(&ty).copied().unwrap_or_else(|| {
        let new = &*Box::leak(Box::new(ty));
        known.insert(new);
        new
    })
}

impl Type {
    pub const DIRS: Self = Self::List(&Self::Dir);

    /// The types that a signature can name.
    pub const NAMED: [(&str, Self); 9] = [
        ("int", Self::Int),
        ("bool", Self::Bool),
        ("text", Self::Text),
        ("cell", Self::Cell),
        ("cells", Self::Cells),
        ("dir", Self::Dir),
        ("piece", Self::Piece),
        ("mark", Self::Mark),
        ("move", Self::Move),
    ];

    pub fn list(self) -> Self {
        Self::List(intern(self))
    }

    /// What a list of this type holds.
    pub fn item(self) -> Option<Self> {
        if let Self::List(item) = self { Some(*item) } else { None }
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
        test(self) || self.item().is_some_and(|item| item.holds(test))
    }

    /// Whether its values mean something only in the world that declared them.
    pub fn belongs_to_world(self) -> bool {
        self.holds(&|ty| matches!(ty, Self::Piece | Self::Mark | Self::Move))
    }

    /// `an int`, `cells`, `a list [dir]`.
    pub fn described(self) -> String {
        match self {
            Self::Int => "an int".into(),
            Self::Cells | Self::Text | Self::Nothing => self.to_string(),
            Self::Unknown(_) => "an item of an empty list".into(),
            Self::List(_) => format!("a list {self}"),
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
            _ => f.write_str(Self::NAMED.iter().find(|named| named.1 == *self).map_or("…", |named| named.0)),
        }
    }
}
