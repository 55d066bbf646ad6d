//! The types whose values fit in one machine word, and how they are packed there.

use super::{Type, Value};
use crate::model::grid::Fence;
use crate::model::grid::{Cell, Dir, Mark, Piece};

/// Registers, lists and states hold these unboxed. Two words of one kind are equal exactly when
/// their values are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[repr(u8)]
pub(crate) enum Scalar {
    #[default]
    Int,
    Bool,
    Cell,
    Dir,
    Piece,
    Mark,
    Fence,
}

impl Scalar {
    /// `None` for a type that is not yet known, whose values stay boxed.
    pub fn of(ty: Type) -> Option<Self> {
        match ty {
            Type::Int => Some(Self::Int),
            Type::Bool => Some(Self::Bool),
            Type::Cell => Some(Self::Cell),
            Type::Dir => Some(Self::Dir),
            Type::Piece => Some(Self::Piece),
            Type::Mark => Some(Self::Mark),
            Type::Fence => Some(Self::Fence),
            Type::Text
            | Type::Cells
            | Type::Move
            | Type::Layer
            | Type::List(_)
            | Type::Tuple(_)
            | Type::Map(_) => None,
            Type::Nothing | Type::Error | Type::Item | Type::Key | Type::Unknown(_) => None,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Int => Type::Int,
            Self::Bool => Type::Bool,
            Self::Cell => Type::Cell,
            Self::Dir => Type::Dir,
            Self::Piece => Type::Piece,
            Self::Mark => Type::Mark,
            Self::Fence => Type::Fence,
        }
    }

    #[inline(always)]
    pub fn boxed(self, word: i64) -> Value {
        match self {
            Self::Int => Value::Int(word),
            Self::Bool => Value::Bool(word != 0),
            Self::Cell => Value::Cell(Cell::unpack(word)),
            Self::Dir => Value::Dir(Dir::unpack(word)),
            Self::Piece => Value::Piece(Piece::unpack(word)),
            Self::Mark => Value::Mark(Mark::unpack(word)),
            Self::Fence => Value::Fence(Fence::unpack(word)),
        }
    }
}

pub(crate) trait Packed {
    fn pack(self) -> i64;
    fn unpack(word: i64) -> Self;
}

macro_rules! packed {
    ($($ty:ty: |$value:ident| $pack:expr, |$word:ident| $unpack:expr;)*) => {$(
        impl Packed for $ty {
            #[inline(always)]
            fn pack(self) -> i64 {
                let $value = self;
                $pack
            }

            #[inline(always)]
            fn unpack($word: i64) -> Self {
                $unpack
            }
        }
    )*};
}

packed! {
    i64: |n| n, |word| word;
    Cell: |cell| i64::from(cell.row) << 32 | i64::from(cell.col), |word| Cell { col: word as u32, row: (word >> 32) as u32 };
    Dir: |dir| i64::from(dir.up) << 32 | i64::from(dir.right as u32), |word| Dir { right: word as i32, up: (word >> 32) as i32 };
    Piece: |piece| piece.0.into(), |word| Piece(word as u8);
    Mark: |mark| mark.0.into(), |word| Mark(word as u8);
    Fence: |fence| fence.0.into(), |word| Fence(word as u8);
}
