//! What each empty list or map holds, as its uses tell.

use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::limits;
use crate::model::value::Type;

/// What each [`Type::Unknown`] has turned out to be.
#[derive(Clone, Default)]
pub(super) struct Unknowns(imbl::Vector<Option<Type>>);

impl Unknowns {
    pub fn fresh(&mut self) -> Type {
        self.0.push_back(None);
        Type::Unknown(self.0.len() as u32 - 1)
    }

    /// The type with all that is known filled in. One that is too deep or too large is cut off just
    /// past the limit.
    pub fn resolve(&self, ty: Type) -> Type {
        if ty.is_open() {
            self.fill(
                ty,
                limits::NESTING.most + 1,
                &mut (limits::TYPE_SIZE.most + 1),
            )
        } else {
            ty
        }
    }

    fn fill(&self, mut ty: Type, depth: usize, room: &mut usize) -> Type {
        while let Type::Unknown(n) = ty
            && let Some(&Some(known)) = self.0.get(n as usize)
        {
            ty = known;
        }
        *room = room.saturating_sub(1);
        if (depth == 0 || *room == 0) && !ty.parts().is_empty() {
            Type::Error
        } else {
            ty.map_parts(|part| self.fill(part, depth - 1, room))
        }
    }

    /// Whether the two could be one type.
    pub fn agree(&self, a: Type, b: Type) -> bool {
        let a = self.resolve(a);
        let b = self.resolve(b);
        a == b
            || a.is_wrong()
            || b.is_wrong()
            || ((a.is_open() || b.is_open()) && self.clone().merge(a, b))
    }

    /// Makes two types that agree the same.
    pub fn unify(&mut self, a: Type, b: Type) {
        self.merge(self.resolve(a), self.resolve(b));
    }

    fn merge(&mut self, a: Type, b: Type) -> bool {
        match (a, b) {
            _ if a == b => true,
            (other, unknown @ Type::Unknown(n)) | (unknown @ Type::Unknown(n), other) => {
                let fits = other != Type::Nothing && !other.holds(&|part| part == unknown);
                self.0[n as usize] = fits.then_some(other);
                fits
            }
            _ => {
                a.has_shape_of(b)
                    && a.parts()
                        .iter()
                        .zip(b.parts())
                        .all(|(&a, &b)| self.merge(self.resolve(a), self.resolve(b)))
            }
        }
    }
}

/// What a value's place asks of its type.
#[derive(Clone, Copy)]
pub(super) enum Condition {
    /// With what it needs an order for.
    Ordered(&'static str),
    State,
    Slot,
}

/// Those on types that are not all known, to be looked at again once they may be.
#[derive(Default)]
pub(super) struct Conditions(Vec<(Type, Condition, Span)>);

impl Conditions {
    pub fn check(
        &mut self,
        unknowns: &Unknowns,
        ty: Type,
        condition: Condition,
        span: Span,
    ) -> Result<(), Problem> {
        let ty = unknowns.resolve(ty);
        let it = ty.described();
        let (message, help) = match condition {
            Condition::Ordered(what) if !ty.is_ordered() => (
                format!("{it} has no order, so it cannot {what}"),
                "use `short(m)` for a move, `[e for e in m]` for a map, and `numbers[all]` for a layer",
            ),
            Condition::State if ty.holds(&|part| part == Type::Move) => (
                format!("a state cannot hold {it}"),
                "keep the move's cells, or its other values",
            ),
            Condition::Slot
                if ty.depth() > 1
                    || matches!(
                        ty.leaf(),
                        Type::Move | Type::Layer | Type::Tuple(_) | Type::Map(_)
                    ) =>
            {
                (
                    format!("a slot cannot hold {it}"),
                    "let it be an index into the list instead",
                )
            }
            _ => {
                if ty.is_open() {
                    self.0.push((ty, condition, span));
                }
                return Ok(());
            }
        };
        Err(Problem::new(Code::TypeMismatch, message)
            .at(span)
            .help(help))
    }

    pub fn settle(&mut self, unknowns: &Unknowns) -> Vec<Problem> {
        let pending = std::mem::take(&mut self.0).into_iter();
        pending
            .filter_map(|(ty, condition, span)| self.check(unknowns, ty, condition, span).err())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Type, Unknowns, limits};

    #[test]
    fn an_unknown_takes_the_first_type_that_it_meets() {
        let mut unknowns = Unknowns::default();
        let a = unknowns.fresh();
        let b = unknowns.fresh();
        assert!(unknowns.agree(a.list(), Type::DIRS) && !unknowns.agree(a.list(), Type::Dir));
        unknowns.unify(a, b.list());
        unknowns.unify(a.list(), Type::DIRS.list());
        assert_eq!(
            (unknowns.resolve(a), unknowns.resolve(b)),
            (Type::DIRS, Type::Dir)
        );
        assert!(!unknowns.agree(b, Type::Int));
    }

    #[test]
    fn no_type_holds_itself_or_is_deeper_than_the_limit() {
        let mut unknowns = Unknowns::default();
        let chain: Vec<Type> = (0..1000).map(|_| unknowns.fresh()).collect();
        assert!(!unknowns.agree(chain[0], chain[0].list()));
        for pair in chain.windows(2) {
            unknowns.unify(pair[0], pair[1].list());
        }
        assert_eq!(unknowns.resolve(chain[0]).depth(), limits::NESTING.most + 1);
    }
}
