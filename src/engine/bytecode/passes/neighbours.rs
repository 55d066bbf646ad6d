//! To count or go through some of a cell's neighbours, as in `c + around & empty`, builds no set.

use super::rows::Row;
use crate::engine::bytecode::{Emitter, MOST_NEIGHBOURS, Op};
use crate::lang::ir::{Builtin, Expr, ExprKind, Sets};
use crate::model::value::{Scalar, Type};

struct Near<'e> {
    cell: &'e Expr,
    dirs: &'e Expr,
    /// Sets, and whether a neighbour must be in each or outside it.
    filters: Vec<(&'e Expr, bool)>,
}

fn near(set: &Expr) -> Option<Near<'_>> {
    match set.as_builtin()? {
        (Builtin::Sets(Sets::Spread), [from, dirs]) => {
            let cell = from
                .args_of(Sets::Cells)?
                .first()
                .filter(|cell| cell.ty == Type::Cell)?;
            let are_few = dirs.is_directions()
                || dirs
                    .as_const()
                    .is_some_and(|dirs| dirs.as_list().len() <= MOST_NEIGHBOURS);
            are_few.then_some(Near {
                cell,
                dirs,
                filters: Vec::new(),
            })
        }
        (Builtin::Sets(builtin @ (Sets::Intersection | Sets::Difference)), [left, right])
            if is_looked_up(right) =>
        {
            let mut near = near(left)?;
            near.filters.push((right, builtin == Sets::Intersection));
            Some(near)
        }
        _ => None,
    }
}

/// Whether a cell is found in it by a look-up that cannot fail.
fn is_looked_up(set: &Expr) -> bool {
    match set.as_builtin() {
        Some((Builtin::Sets(Sets::Empty | Sets::All), _)) => true,
        Some((
            Builtin::Sets(Sets::Union | Sets::Intersection | Sets::Difference | Sets::Cells),
            sides,
        )) => sides.iter().all(is_looked_up),
        _ => {
            matches!(set.kind, ExprKind::Var(_) | ExprKind::Const(_))
                && matches!(set.ty, Type::Cells | Type::Piece | Type::Mark)
        }
    }
}

impl Emitter {
    /// The cells in reading order, if the set is of that kind.
    pub(in crate::engine::bytecode) fn neighbours(&mut self, set: &Expr) -> Option<Row> {
        let Near {
            cell,
            dirs,
            filters,
        } = near(set)?;
        let span = set.span;
        let first = self.temporaries(MOST_NEIGHBOURS as u32);
        let row = Row {
            first,
            room: MOST_NEIGHBOURS as u8,
            count: self.temporary(),
            parts: None,
        };
        self.scoped(span, |this| {
            let cell = this.word(cell);
            let dirs = this.value(dirs);
            this.emit(
                Op::Neighbours {
                    first,
                    count: row.count,
                    cell,
                    dirs,
                },
                span,
            );
        });
        if filters.is_empty() {
            return Some(row);
        }
        let kept = self.temporary();
        self.emit(Op::Load { to: kept, word: 0 }, span);
        self.scoped(span, |this| {
            let cell = this.temporary();
            this.each_in_row(
                row,
                this.as_variable(cell, Some(Scalar::Cell)),
                span,
                |this, next, _| {
                    for (filter, is_inside) in filters {
                        let holds = this.is_in(filter, cell);
                        this.branch_on(holds, !is_inside, next, span);
                    }
                    this.emit(
                        Op::AddK {
                            to: kept,
                            a: kept,
                            k: 1,
                        },
                        span,
                    );
                    this.emit(
                        Op::SetInRow {
                            first,
                            room: row.room,
                            at: kept,
                            from: cell,
                        },
                        span,
                    );
                },
            );
        });
        Some(Row { count: kept, ..row })
    }
}
