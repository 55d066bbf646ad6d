//! Types.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Base {
    Int,
    Bool,
    Text,
    Cell,
    Cells,
    Dir,
    Piece,
    Mark,
    Move,
    /// Of a call that gives no value.
    Nothing,
    /// Of something already reported as wrong. It fits anywhere, so that one mistake makes one message.
    Error,
    /// In a built-in's signature, whatever the list holds.
    Item,
    /// What an empty list holds, until its use tells.
    Unknown(u32),
}

/// A base type inside `lists` pairs of brackets.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Type {
    pub base: Base,
    pub lists: u8,
}

impl Type {
    pub const INT: Self = Self::of(Base::Int);
    pub const BOOL: Self = Self::of(Base::Bool);
    pub const TEXT: Self = Self::of(Base::Text);
    pub const CELL: Self = Self::of(Base::Cell);
    pub const CELLS: Self = Self::of(Base::Cells);
    pub const DIR: Self = Self::of(Base::Dir);
    pub const PIECE: Self = Self::of(Base::Piece);
    pub const MARK: Self = Self::of(Base::Mark);
    pub const MOVE: Self = Self::of(Base::Move);
    pub const NOTHING: Self = Self::of(Base::Nothing);
    pub const ERROR: Self = Self::of(Base::Error);
    pub const ITEM: Self = Self::of(Base::Item);
    pub const DIRS: Self = Self::DIR.list();

    /// The types that a signature can name.
    pub const NAMED: [(&str, Self); 9] = [
        ("int", Self::INT),
        ("bool", Self::BOOL),
        ("text", Self::TEXT),
        ("cell", Self::CELL),
        ("cells", Self::CELLS),
        ("dir", Self::DIR),
        ("piece", Self::PIECE),
        ("mark", Self::MARK),
        ("move", Self::MOVE),
    ];

    pub const fn of(base: Base) -> Self {
        Self { base, lists: 0 }
    }

    pub const fn list(self) -> Self {
        Self { lists: self.lists.saturating_add(1), ..self }
    }

    /// What a list of this type holds.
    pub fn item(self) -> Option<Self> {
        Some(Self { lists: self.lists.checked_sub(1)?, ..self })
    }

    /// Whether its values mean something only in the world that declared them.
    pub fn belongs_to_world(self) -> bool {
        matches!(self.base, Base::Piece | Base::Mark | Base::Move)
    }

    /// `an int`, `cells`, `a list [dir]`.
    pub fn described(self) -> String {
        match (self.base, self.lists) {
            (Base::Int, 0) => "an int".into(),
            (Base::Cells | Base::Text | Base::Nothing, 0) => self.to_string(),
            (Base::Unknown(_), 0) => "an item of an empty list".into(),
            (_, 0) => format!("a {self}"),
            _ => format!("a list {self}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.base {
            Base::Nothing => "nothing",
            Base::Item => "T",
            base => Self::NAMED.iter().find(|named| named.1.base == base).map_or("…", |named| named.0),
        };
        write!(f, "{}{name}{}", "[".repeat(self.lists.into()), "]".repeat(self.lists.into()))
    }
}
