//! Gives each operator its one meaning for the types of its operands.

use super::convert::Fit;
use super::{Checker, poison};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{
    Arithmetic, Builtin, Comparison, Data, Expr, ExprKind, Measure, Sets, Words,
};
use crate::lang::syntax::ast::{self, Operator};
use crate::model::value::{Type, Value};

/// The types that the operands are converted to, what is then done, and the type of the result.
type Overload = ([Type; 2], Builtin, Type);

impl Checker<'_> {
    pub(super) fn negate(&mut self, operand: &ast::Expr, span: Span) -> Expr {
        let operand = self.value(operand);
        self.negated(operand, span)
    }

    fn negated(&mut self, operand: Expr, span: Span) -> Expr {
        match operand.as_const() {
            Some(&Value::Int(n)) if n != i64::MIN => {
                Expr::constant(Value::Int(-n), Type::Int, span)
            }
            Some(Value::Dir(dir)) => Expr::constant(Value::Dir(dir.opposite()), Type::Dir, span),
            _ if operand.ty != Type::Int && self.is(&operand, Type::Dir) => {
                let minus_one = Expr::constant(Value::Int(-1), Type::Int, span);
                self.apply(
                    ([Type::Dir, Type::Int], Words::ScaleDir.into(), Type::Dir),
                    operand,
                    minus_one,
                    span,
                )
            }
            _ => {
                let operand = self.convert(operand, Type::Int);
                self.binary(
                    Operator::Subtract,
                    Expr::constant(Value::Int(0), Type::Int, span),
                    operand,
                    span,
                )
            }
        }
    }

    pub(super) fn binary(&mut self, op: Operator, left: Expr, right: Expr, span: Span) -> Expr {
        use Operator as O;
        if let O::And | O::Or = op {
            let both = Box::new([left, right].map(|operand| self.convert(operand, Type::Bool)));
            return self.node(
                if op == O::And {
                    ExprKind::And(both)
                } else {
                    ExprKind::Or(both)
                },
                Type::Bool,
                span,
            );
        }
        if left.ty.leaf() == Type::Error || right.ty.leaf() == Type::Error {
            return poison(span);
        }
        // Two items of empty lists are sets, if a set's operator joins them.
        let joins_sets =
            matches!(op, O::Union | O::Intersect) && left.ty != Type::Int && right.ty != Type::Int;
        if self.is(&left, Type::Int)
            && self.is(&right, Type::Int)
            && !joins_sets
            && !matches!(op, O::In | O::NotIn | O::Range)
        {
            let both = [left, right].map(|operand| self.convert(operand, Type::Int));
            return self.on_ints(op, both, span);
        }
        if let Some(cells) = self.compared_layer(op, &left, &right, span) {
            return cells;
        }
        if let Some(problem) = self.trap(op, &left, &right) {
            return self.fail(problem, span);
        }
        match op {
            O::Unequal | O::NotIn if self.meaning(op, &left, &right).is_some() => {
                let positive = self.binary(
                    if op == O::Unequal { O::Equal } else { O::In },
                    left,
                    right,
                    span,
                );
                self.node(ExprKind::Not(Box::new(positive)), Type::Bool, span)
            }
            O::In
                if left.args_of(Sets::Step).is_some()
                    && let Some(meaning) = self.meaning(op, &left, &right) =>
            {
                self.stepped_in(left, right.effects, span, |this, moved| {
                    this.apply(meaning, moved, right, span)
                })
            }
            O::In if self.is(&left, Type::Int) && right.args_of(Data::Range).is_some() => {
                let bounds = right
                    .args_of(Data::Range)
                    .unwrap_or_default()
                    .iter()
                    .cloned();
                let args = [self.convert(left, Type::Int)]
                    .into_iter()
                    .chain(bounds)
                    .collect();
                self.node(
                    ExprKind::Builtin(Words::InRange.into(), args),
                    Type::Bool,
                    span,
                )
            }
            O::Less | O::AtMost | O::Greater | O::AtLeast
                if let Some(ty) = self.shared_type(&left, &right)
                    && ty.is_ordered()
                    && !matches!(ty, Type::Cells | Type::Piece | Type::Mark) =>
            {
                let order = self.apply(([ty; 2], Data::Order.into(), Type::Int), left, right, span);
                self.on_ints(
                    op,
                    [order, Expr::constant(Value::Int(0), Type::Int, span)],
                    span,
                )
            }
            O::Subtract
                if right.ty == Type::Dir
                    || (left.ty == Type::Dir && self.is(&right, Type::Dir)) =>
            {
                let Some(meaning) = self.meaning(O::Add, &left, &right) else {
                    return self.no_meaning(op, &left, &right, span);
                };
                let at = right.span;
                let opposite = self.negated(right, at);
                self.apply(meaning, left, opposite, span)
            }
            O::Multiply if self.is(&left, Type::Int) && self.is(&right, Type::Dir) => {
                self.binary(op, right, left, span)
            }
            _ => match self.meaning(op, &left, &right) {
                Some(meaning) => self.apply(meaning, left, right, span),
                None => self.no_meaning(op, &left, &right, span),
            },
        }
    }

    fn on_ints(&mut self, op: Operator, both: [Expr; 2], span: Span) -> Expr {
        let both = Box::new(both);
        let (kind, ty) = match (comparison(op), arithmetic(op)) {
            (Some(test), _) => (ExprKind::Compare(test, both), Type::Bool),
            (_, Some(op)) => (ExprKind::Arithmetic(op, both), Type::Int),
            _ => unreachable!("`{}` has a meaning of its own", op.spelling()),
        };
        self.node(kind, ty, span)
    }

    /// Whether the value is of that type as it stands, as a direction, or part by part.
    pub(super) fn is(&self, expr: &Expr, ty: Type) -> bool {
        matches!(
            self.conversion(expr, ty),
            Some(Fit::Same | Fit::Direction | Fit::EachItem | Fit::Parts)
        )
    }

    fn shared_type(&self, left: &Expr, right: &Expr) -> Option<Type> {
        // Of a list of sets and a list of lists of cells, the first says what both are. An item of
        // an empty list is of the other's type, unless it could be a set that the other moves or
        // cuts.
        let tells = matches!(left.ty, Type::Unknown(_))
            && !self.covers_cells(right.ty)
            && self.conversion(right, Type::DIRS).is_none();
        let types = if right.ty.leaf() == Type::Cells || tells {
            [right.ty, left.ty]
        } else {
            [left.ty, right.ty]
        };
        types
            .into_iter()
            .find(|&ty| self.is(left, ty) && self.is(right, ty))
    }

    fn meaning(&self, op: Operator, left: &Expr, right: &Expr) -> Option<Overload> {
        use Operator as O;
        const CELLS: [Type; 2] = [Type::Cells; 2];
        let are = |a, b| (self.is(left, a) && self.is(right, b)).then_some([a, b]);
        let sets = self.covers_cells(left.ty) && self.covers_cells(right.ty);
        let shared = self.shared_type(left, right);
        let lists = shared.filter(|ty| ty.depth() > 0);
        let of_cells = |ty: Type| ty == Type::List(&Type::Cell);
        match op {
            O::Equal | O::Unequal => match shared.filter(|&ty| ty != Type::Cells) {
                Some(ty) => Some(([ty; 2], Data::Equal.into(), Type::Bool)),
                None => sets.then_some((CELLS, Measure::Same.into(), Type::Bool)),
            },
            O::In | O::NotIn if let Type::Map(&[key, _]) = right.ty => self
                .conversion(left, key)
                .map(|_| ([key, right.ty], Data::HasKey.into(), Type::Bool)),
            O::In | O::NotIn => {
                let item = [right.ty.item(), Some(left.ty)]
                    .into_iter()
                    .flatten()
                    .find(|&item| are(item, item.list()).is_some());
                let (operands, builtin) = match (item, lists) {
                    _ if left.ty == Type::Text && right.ty == Type::Text => {
                        ([Type::Text; 2], Data::InText.into())
                    }
                    _ if left.ty == Type::Cell && sets => {
                        ([Type::Cell, Type::Cells], Measure::Contains.into())
                    }
                    _ if of_cells(left.ty) && right.ty == Type::List(&Type::Cells) => {
                        ([Type::Cells, right.ty], Data::InList.into())
                    }
                    (Some(item), _) => ([item, item.list()], Data::InList.into()),
                    _ if of_cells(left.ty) && sets => {
                        ([left.ty, Type::Cells], Measure::ContainsAll.into())
                    }
                    (_, Some(ty)) => ([ty; 2], Data::AllInList.into()),
                    _ if sets => (CELLS, Measure::Subset.into()),
                    _ => return None,
                };
                Some((operands, builtin, Type::Bool))
            }
            O::Range => are(Type::Int, Type::Int)
                .map(|ints| (ints, Data::Range.into(), Type::List(&Type::Int)))
                .or_else(|| {
                    let corner = |expr| self.conversion(expr, Type::Cell).is_some();
                    (corner(left) && corner(right)).then_some((
                        [Type::Cell; 2],
                        Sets::Rectangle.into(),
                        Type::Cells,
                    ))
                }),
            O::Union => sets.then_some((CELLS, Sets::Union.into(), Type::Cells)),
            O::Intersect => sets.then_some((CELLS, Sets::Intersection.into(), Type::Cells)),
            O::Add => match lists.or(shared.filter(|&ty| ty == Type::Text)) {
                Some(ty) => Some(([ty; 2], Data::Concat.into(), ty)),
                None if left.ty == Type::Cell && self.is(right, Type::Dir) => {
                    Some(([Type::Cell, Type::Dir], Words::Step.into(), Type::Cell))
                }
                None if self.covers_cells(left.ty)
                    && self.conversion(right, Type::DIRS) == Some(Fit::Alone) =>
                {
                    Some(([Type::Cells, Type::Dir], Sets::Step.into(), Type::Cells))
                }
                None if self.covers_cells(left.ty)
                    && self.conversion(right, Type::DIRS).is_some() =>
                {
                    Some(([Type::Cells, Type::DIRS], Sets::Spread.into(), Type::Cells))
                }
                None => {
                    are(Type::Dir, Type::Dir).map(|dirs| (dirs, Words::AddDirs.into(), Type::Dir))
                }
            },
            O::Subtract => match lists {
                Some(ty) => Some(([ty; 2], Data::Without.into(), ty)),
                None if shared == Some(Type::Cell) => {
                    Some(([Type::Cell; 2], Words::Between.into(), Type::Dir))
                }
                None => sets.then_some((CELLS, Sets::Difference.into(), Type::Cells)),
            },
            O::Multiply => are(Type::Dir, Type::Int)
                .map(|operands| (operands, Words::ScaleDir.into(), Type::Dir)),
            _ => None,
        }
    }

    fn apply(
        &mut self,
        (operands, builtin, ty): Overload,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Expr {
        if builtin == Sets::Rectangle.into() {
            self.named_cells.allow(span);
        }
        let args = [
            self.convert(left, operands[0]),
            self.convert(right, operands[1]),
        ];
        self.effect(builtin.effects(), span);
        self.node(ExprKind::Builtin(builtin, Box::new(args)), ty, span)
    }

    /// Things that would type-check and surely mean something else.
    fn trap(&self, op: Operator, left: &Expr, right: &Expr) -> Option<Problem> {
        let [a, b] =
            [left, right].map(|expr| crate::base::wording::clip(self.sources.text(expr.span), 40));
        match op {
            Operator::Subtract
                if left.ty == Type::Cell
                    && right.ty == Type::Piece
                    && self.is(right, Type::Dir) =>
            {
                let opposite = self
                    .as_direction(right)?
                    .as_const()
                    .map_or(format!("-{b}"), |dir| dir.as_dir().opposite().to_string());
                let problem = Problem::new(
                    Code::Ambiguous,
                    format!("`{b}` is both a piece and a direction, and either fits here"),
                );
                Some(problem.help(format!(
                    "write `{a} + {opposite}` for the step, or `{a} - cells({b})` for the set"
                )))
            }
            Operator::Equal | Operator::Unequal if right.args_of(Sets::Empty).is_some() => {
                let asked = left
                    .args_of(Words::PieceAt)
                    .map(|args| &args[0])
                    .or((left.ty == Type::Cell).then_some(left))?;
                let cell = self.sources.text(asked.span);
                let word = if op == Operator::Equal {
                    "in"
                } else {
                    "not in"
                };
                let problem = Problem::new(
                    Code::Ambiguous,
                    "`empty` is the set of all the empty cells, so this would compare sets",
                );
                Some(problem.help(format!(
                    "write `{} {word} empty`",
                    crate::base::wording::clip(cell, 40)
                )))
            }
            _ => None,
        }
    }

    fn no_meaning(&mut self, op: Operator, left: &Expr, right: &Expr, span: Span) -> Expr {
        let message = format!(
            "`{}` does not work on {} and {}",
            op.spelling(),
            left.ty.described(),
            right.ty.described()
        );
        let either = |ty| left.ty == ty || right.ty == ty;
        let help = match op {
            _ if either(Type::Layer) => {
                "a layer is compared with an int, and with another layer by `==` only; `numbers[c]` is one of its numbers"
            }
            _ if either(Type::Int)
                && [left, right]
                    .iter()
                    .any(|side| side.args_of(Data::Numbers).is_some()) =>
            {
                "a piece or a set gives a list of numbers; one piece's is `numbers[where(p)]`"
            }
            Operator::Add | Operator::Subtract
                if left.ty.depth() > 0 && left.ty.depth() == right.ty.depth() =>
            {
                "the items differ in type: a list has that of its first items, or if it is empty that of its first use; and `B` may be a piece where `down` was meant"
            }
            Operator::Add if left.ty.item().is_some_and(|item| self.is(right, item)) => {
                "`xs + [x]` adds one item to a list"
            }
            Operator::Add if self.covers_cells(left.ty) && self.covers_cells(right.ty) => {
                "`|` joins two sets of cells; for a step, a direction that is also a piece's name is written `down` and so on"
            }
            Operator::Add if either(Type::Text) => "put the value in the text: `\"… {x}\"`",
            Operator::Add if left.ty == Type::Dir && self.covers_cells(right.ty) => {
                "the cell comes first: `c + d`"
            }
            Operator::Add | Operator::Subtract if left.ty == Type::Cell => {
                "a cell steps by a direction, as in `c + 2 * R`"
            }
            Operator::Union | Operator::Intersect if either(Type::Bool) => {
                "conditions are joined by `and` and `or`"
            }

            _ if either(Type::Int) && (either(Type::Cells) || either(Type::Piece)) => {
                "`count(…)` says how many cells there are"
            }
            _ if either(Type::Int) && either(Type::Text) => "`int(text)` reads a number from text",
            _ if either(Type::Int) && either(Type::Bool) => {
                "a bool is not a number: write `if c { 1 } else { 0 }`"
            }
            Operator::Multiply if left.ty.depth() > 0 => "`[x for n in 1..3]` repeats an item",
            Operator::Range => {
                "`..` takes two ints or two cells, and is looser than `|`, `&` and `+`: write `x | (a1..h2)`"
            }
            Operator::Equal | Operator::Unequal => "only values of one type can be compared",
            Operator::In | Operator::NotIn => {
                "`in` takes an item and a list, a key and a map, or a cell and cells"
            }
            _ if comparison(op).is_some() => {
                "`<` and its like take two values of one type, other than sets, pieces, marks, moves and maps"
            }
            _ => "arithmetic works on ints and directions, and `|`, `&` and `-` on cells",
        };
        self.fail(Problem::new(Code::TypeMismatch, message).help(help), span)
    }
}

pub(super) fn comparison(op: Operator) -> Option<Comparison> {
    Some(match op {
        Operator::Equal => Comparison::EQUAL,
        Operator::Unequal => Comparison::UNEQUAL,
        Operator::Less => Comparison::LESS,
        Operator::AtMost => Comparison::AT_MOST,
        Operator::Greater => Comparison::GREATER,
        Operator::AtLeast => Comparison::AT_LEAST,
        _ => return None,
    })
}

/// What an operator does to two ints, if it gives an int.
pub(super) fn arithmetic(op: Operator) -> Option<Arithmetic> {
    Some(match op {
        Operator::Add => Arithmetic::Add,
        Operator::Subtract => Arithmetic::Subtract,
        Operator::Multiply => Arithmetic::Multiply,
        Operator::Divide => Arithmetic::Divide,
        Operator::Remainder => Arithmetic::Remainder,
        Operator::Intersect => Arithmetic::And,
        Operator::Union => Arithmetic::Or,
        _ => return None,
    })
}
