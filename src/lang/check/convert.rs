//! Fitting a value to the type that its place needs.

use super::{Checker, poison};
use crate::base::diagnostic::{Code, Problem};
use crate::lang::ir::{
    Block, Builtin, Clause, Comprehension, Conversion, Data, Effects, Expr, ExprKind, Io, Iterable,
    Sets, Words,
};
use crate::lang::syntax::ast;
use crate::model::grid::Dir;
use crate::model::value::{Type, Value};

/// How a value can be made to fit a type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Same,
    /// A piece that is named like a direction, where only the direction fits.
    Direction,
    By(Conversion),
    /// A direction or a move as a list of one.
    Alone,
    /// Lists of cells as sets, or sets as lists, inside a list.
    EachItem,
    /// What is written out and holds a tuple or a map, by converting its parts.
    Parts,
}

impl Checker<'_> {
    pub(super) fn expect(&mut self, expr: &ast::Expr, want: Type) -> Expr {
        let expr = self.value(expr);
        self.convert(expr, want)
    }

    pub(super) fn conversion(&self, expr: &Expr, want: Type) -> Option<Fit> {
        let ty = self.scope.resolve(expr.ty);
        let want = self.scope.resolve(want);
        let as_dirs = || self.as_direction(expr).map(|dirs| dirs.ty);
        Some(match want {
            _ if self.scope.unknowns.agree(ty, want) => Fit::Same,
            _ if want.leaf() == Type::Dir && as_dirs() == Some(want) => Fit::Direction,
            Type::Cells if self.covers_cells(ty) => Fit::By(Conversion::Covered),
            Type::Cell if ty == Type::Piece => Fit::By(Conversion::Located),
            _ if ty == Type::Cells && self.scope.unknowns.agree(want, Type::List(&Type::Cell)) => {
                Fit::By(Conversion::Listed)
            }
            Type::DIRS if ty == Type::Dir || as_dirs() == Some(Type::Dir) => Fit::Alone,
            _ if want == Type::List(&Type::Move) && ty == Type::Move => Fit::Alone,
            _ if holds_lists_for_sets(ty, want) || holds_lists_for_sets(want, ty) => Fit::EachItem,
            _ if self
                .parts_for(expr, want)?
                .iter()
                .all(|(part, ty)| self.fits_as_part(part, *ty)) =>
            {
                Fit::Parts
            }
            _ => return None,
        })
    }

    pub(super) fn covers_cells(&self, ty: Type) -> bool {
        let ty = self.scope.resolve(ty);
        ty == Type::Cells
            || (ty.depth() <= 1
                && matches!(
                    ty.leaf(),
                    Type::Cell | Type::Piece | Type::Mark | Type::Unknown(_)
                ))
    }

    pub(super) fn convert(&mut self, expr: Expr, want: Type) -> Expr {
        let span = expr.span;
        // `count(after(m, B))` means the cells that B covers then, not now.
        if let ExprKind::After(parts) = &expr.kind
            && let [moves, value] = &**parts
            && matches!(
                self.conversion(&expr, want),
                Some(Fit::By(Conversion::Covered | Conversion::Located))
            )
        {
            let value = self.convert(value.clone(), want);
            return Expr {
                ty: value.ty,
                kind: ExprKind::After(Box::new([moves.clone(), value])),
                ..expr
            };
        }
        if want == Type::Cells
            && expr.ty == Type::List(&Type::Cell)
            && let Some(lists) = expr.args_of(Data::Without)
        {
            // As a set it has no order to keep, and holds nothing that is off the board.
            let sets = lists
                .iter()
                .map(|list| self.convert(list.clone(), want))
                .collect();
            let effects = expr.effects.with(Effects::READS);
            return Expr {
                kind: ExprKind::Builtin(Sets::Difference.into(), sets),
                ty: want,
                effects,
                span,
            };
        }
        let conversion = match self.conversion(&expr, want) {
            None | Some(Fit::Parts) => {
                return match self.parts_for(&expr, want) {
                    Some(parts) => self.convert_parts(expr, parts, want),
                    None => self.fail(self.mismatch(&expr, want), span),
                };
            }
            Some(Fit::Same) => {
                self.scope.unknowns.unify(expr.ty, want);
                return Expr {
                    ty: self.scope.resolve(expr.ty),
                    ..expr
                };
            }
            Some(Fit::Direction) => return self.as_direction(&expr).unwrap_or(expr),
            Some(Fit::Alone) => {
                let item = self.as_direction(&expr).unwrap_or(expr);
                return list_of(vec![item], want, span);
            }
            Some(Fit::EachItem) => return self.convert_each_item(expr, want),
            Some(Fit::By(conversion)) => conversion,
        };
        // Whatever is still unknown about either side is cells.
        for ty in [expr.ty, want] {
            if self.scope.unknowns.agree(ty, Type::List(&Type::Cell)) {
                self.scope.unknowns.unify(ty, Type::List(&Type::Cell));
            }
        }
        self.effect(Effects::READS, span);
        let effects = expr.effects.with(Effects::READS);
        Expr {
            kind: ExprKind::Convert(conversion, Box::new(expr)),
            ty: self.scope.resolve(want),
            effects,
            span,
        }
    }

    fn convert_each_item(&mut self, items: Expr, want: Type) -> Expr {
        let span = items.span;
        let effects = items.effects.with(Effects::READS);
        let [given, wanted] =
            [items.ty, want].map(|ty| self.scope.resolve(ty).item().unwrap_or(Type::Error));
        let var = self.new_var(given);
        let item = self.convert(Expr::variable(var, given, span), wanted);
        let list = Comprehension {
            clauses: vec![Clause {
                var,
                items: Iterable::List(items),
                unpacking: Vec::new(),
                condition: None,
            }],
            item,
        };
        Expr {
            kind: ExprKind::Comprehension(Box::new(list)),
            ty: wanted.list(),
            effects,
            span,
        }
    }

    /// Converts what is assigned to a variable. One that holds a list of cells takes whatever
    /// stands for cells, and `q = q - x` keeps its order.
    pub(super) fn convert_for_variable(&mut self, value: Expr, ty: Type) -> Expr {
        if self.scope.resolve(ty) != Type::List(&Type::Cell)
            || self.scope.unknowns.agree(value.ty, ty)
            || !self.covers_cells(value.ty)
        {
            return self.convert(value, ty);
        }
        if let Some([left, unwanted]) = value.args_of(Sets::Difference)
            && let Some(list) = left.converted(Conversion::Covered)
            && list.ty == Type::List(&Type::Cell)
        {
            let unwanted = match unwanted.args_of(Sets::Cells) {
                Some([cell]) if cell.ty == Type::Cell => {
                    list_of(vec![cell.clone()], list.ty, cell.span)
                }
                _ => self.convert(unwanted.clone(), ty),
            };
            let kind = ExprKind::Builtin(Data::Without.into(), Box::new([list.clone(), unwanted]));
            return Expr {
                kind,
                ty: list.ty,
                ..value
            };
        }
        let set = self.convert(value, Type::Cells);
        self.convert(set, ty)
    }

    pub(super) fn mismatch(&self, expr: &Expr, want: Type) -> Problem {
        let ty = self.scope.resolve(expr.ty);
        let want = self.scope.resolve(want);
        let problem = Problem::new(
            Code::TypeMismatch,
            format!("expected {}, found {}", want.described(), ty.described()),
        );
        let code = crate::base::wording::clip(self.sources.text(expr.span), 40);
        let is_dir_too = |piece| Dir::named(self.scope.legend.piece_name(piece)).is_some();
        let help = match (want, ty) {
            (Type::Bool, Type::Piece) => format!("`{code} != none` asks whether there is one, and `any({code})` whether it is on the board; `all - {code}` is the other cells"),
(Type::Bool, _) if expr.args_of(Sets::Compared).is_some() => format!("this is a set: `({code}) & (…)` keeps the cells where both hold, and `any({code})` asks whether there are any"),
            (Type::Int, _) if expr.args_of(Data::Range).is_some() => "a range is a list; `xs[a..b]` takes a part of one".into(),
            (Type::Dir, Type::Piece) if self.scope.legend.each_piece().any(is_dir_too) => {
                "a name that is both a piece and a direction is the piece unless only a direction fits: write `down`, `up`, `left` or `right`".into()
            }
            (Type::Bool, _) if ty.depth() > 0 || self.covers_cells(ty) => {
                format!("`any({code})` asks whether it is not empty")
            }
            (Type::Bool, Type::Int) => format!("compare it: `{code} != 0`"),
            (Type::Int, Type::Text) => format!("`int({code})` reads a number from text"),
            (Type::Int, Type::Bool) => format!("write `if {code} {{ 1 }} else {{ 0 }}`"),
            (Type::Int, _) if ty.depth() > 0 || ty == Type::Cells || ty == Type::Piece => {
                format!("`count({code})` says how many there are")
            }
            (Type::Text, _) => format!("`\"{{{code}}}\"` makes text of any value"),
            (Type::Cell, Type::Cells) if expr.args_of(Sets::Step).is_some() => {
                "a piece plus a direction is a set of cells; `where(P) + d` is the one cell".into()
            }
            (Type::Int, Type::Cell) if expr.as_const().is_some() => format!("`{code}` is not a declared name, so it is read as a cell"),
            (Type::Cell, Type::Cells | Type::Mark) => {
                format!("`where({code})` is its only cell, and `first({code})` its first")
            }
            (Type::Cell, Type::Piece) => format!("in a tuple a piece is a kind: `where({code})` is its cell"),
(Type::Cells, Type::Piece | Type::Mark) => format!("in a tuple this is a kind: `cells({code})` is what it covers"),
(Type::Cell | Type::Cells, Type::Fence) => format!("`fenced({code}, d)` is the cells that have it on their side `d`"),
        (Type::Cell, Type::Tuple(_)) => "`cell(col, row)` makes a cell of two numbers".into(),
(_, Type::Layer) => format!("`{code}[c]` is one of its numbers, and `{code} > 0` the cells where that holds"),
(Type::Piece, Type::Cell) => format!("`piece_at({code})` is the piece there"),
            (Type::Dir, _) => "the directions are R, L, T, B, RT, LT, RB, LB, and right, left, up, down".into(),
            _ if want.item() == Some(ty) => format!("`[{code}]` is a list of one"),
            _ => return problem,
        };
        problem.help(help)
    }

    /// The expression read again with pieces such as `B` as the directions of the same name, if
    /// that makes sense.
    pub(super) fn as_direction(&self, expr: &Expr) -> Option<Expr> {
        let ty = self.scope.resolve(expr.ty);
        let mut turned = Expr {
            ty: ty.with_leaf(Type::Dir),
            ..poison(expr.span)
        };
        if ty.leaf() == Type::Dir {
            return Some(expr.clone());
        }
        if ty.leaf() != Type::Piece && ty != Type::Cells {
            return None;
        }
        let all = |exprs: &[Expr]| {
            exprs
                .iter()
                .map(|expr| self.as_direction(expr))
                .collect::<Option<Box<[Expr]>>>()
        };
        let block = |block: &Block| {
            let value = block
                .value
                .as_ref()
                .map(|value| self.as_direction(value).ok_or(()))
                .transpose()
                .ok()?;
            Some(Block {
                value,
                ..block.clone()
            })
        };
        turned.effects = expr.effects;
        turned.kind = match &expr.kind {
            ExprKind::Const(value) => ExprKind::Const(self.value_as_direction(value)?),
            ExprKind::List(items) => ExprKind::List(all(items)?),
            ExprKind::Builtin(
                builtin @ (Builtin::Data(Data::Concat | Data::First | Data::Last)
                | Builtin::Io(Io::RandomItem)),
                args,
            ) => ExprKind::Builtin(*builtin, all(args)?),
            // `B + R` was read as the cells to the right of B.
            ExprKind::Builtin(Builtin::Sets(Sets::Step), args) => {
                let from = args[0]
                    .args_of(Sets::Cells)
                    .map_or(&args[0], |piece| &piece[0]);
                let from = self
                    .as_direction(from)
                    .filter(|from| from.ty == Type::Dir)?;
                ExprKind::Builtin(Words::AddDirs.into(), Box::new([from, args[1].clone()]))
            }
            ExprKind::If(choice) => {
                let arms = choice
                    .arms
                    .iter()
                    .map(|(condition, then)| Some((condition.clone(), block(then)?)))
                    .collect::<Option<_>>()?;
                ExprKind::If(Box::new(crate::lang::ir::If {
                    arms,
                    otherwise: block(&choice.otherwise)?,
                }))
            }
            _ => return None,
        };
        Some(turned)
    }

    fn value_as_direction(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Piece(piece) => Dir::named(self.scope.legend.piece_name(*piece)).map(Value::Dir),
            Value::List(items) => items
                .iter()
                .map(|item| self.value_as_direction(&item))
                .collect::<Option<Vec<_>>>()
                .map(Value::list),
            _ => None,
        }
    }

    /// The type of one of the values to which all can be converted. A piece is never taken for its
    /// one cell here.
    pub(super) fn common_type<'e>(
        &self,
        exprs: impl Iterator<Item = &'e Expr> + Clone,
    ) -> Option<Type> {
        let mut candidates = Vec::new();
        for ty in exprs.clone().map(|expr| self.scope.resolve(expr.ty)) {
            if !candidates.contains(&ty) && candidates.len() < 8 {
                candidates.push(ty);
            }
        }
        // The most exact first: an error hides the rest, and an empty list says least.
        candidates.sort_by_key(|ty| (!ty.is_wrong(), ty.is_open()));
        // A list of cells and a piece have a set in common.
        if candidates.contains(&Type::List(&Type::Cell)) {
            candidates.push(Type::Cells);
        }
        let fits = |expr, ty| {
            matches!(
                self.conversion(expr, ty),
                Some(
                    Fit::Same
                        | Fit::Direction
                        | Fit::By(Conversion::Covered)
                        | Fit::EachItem
                        | Fit::Parts
                )
            )
        };
        candidates
            .into_iter()
            .find(|&ty| exprs.clone().all(|expr| fits(expr, ty)))
    }
}

/// Whether `lists` has a list of cells wherever `sets`, which is a list, has a set.
fn holds_lists_for_sets(lists: Type, sets: Type) -> bool {
    sets.leaf() == Type::Cells
        && sets.depth() > 0
        && lists == sets.with_leaf(Type::List(&Type::Cell))
}

/// A list of checked items, made a constant if they all are.
pub(super) fn list_of(items: Vec<Expr>, ty: Type, span: crate::base::diagnostic::Span) -> Expr {
    if let Some(values) = items
        .iter()
        .map(|item| item.as_const().cloned())
        .collect::<Option<Vec<_>>>()
    {
        return Expr::constant(Value::list(values), ty, span);
    }
    let effects = items
        .iter()
        .fold(Effects::NONE, |all, item| all.with(item.effects));
    Expr {
        kind: ExprKind::List(items.into()),
        ty,
        effects,
        span,
    }
}
