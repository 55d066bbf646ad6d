//! `any`, `count`, `sum` and `cells` of a list that is better not made: one that goes through
//! regions, which becomes a loop, or one that filters a set, which becomes a mask.

use super::regions::regions_of;
use super::{CellSym, Lowered, Lowering, Mode, Set, Sym};
use crate::engine::compile::graph::{NONE, Node, TRUE, UNKNOWN};
use crate::lang::ir::Mentions;
use crate::lang::ir::{
    Arithmetic, Block, Builtin, Clause, Comprehension, Data, Expr, ExprKind, If, Iterable, Measure,
    Sets, Stmt, StmtKind, Var,
};
use crate::model::grid::{CellSet, Dir};
use crate::model::value::{Type, Value};

/// Variables that no script has.
const TOTAL: Var = Var {
    slot: u32::MAX,
    global: false,
    scalar: None,
};
const REGION: Var = Var {
    slot: u32::MAX - 1,
    ..TOTAL
};

#[derive(Clone, Copy, PartialEq)]
enum Reduction {
    Any,
    Count,
    Sum,
    Union,
}

fn goes_through_regions(clause: &Clause) -> bool {
    matches!(&clause.items, Iterable::List(list) if regions_of(list).is_some())
}

/// The clauses before the last, and its set, if the list just takes each cell of that.
fn flattened(list: &Comprehension) -> Option<(&[Clause], &Expr)> {
    let (
        Clause {
            var,
            items: Iterable::Cells(set),
            condition: None,
            ..
        },
        outer,
    ) = list.clauses.split_last()?
    else {
        return None;
    };
    matches!(list.item.kind, ExprKind::Var(item) if item == *var).then_some((outer, set))
}

impl Lowering<'_> {
    /// `None` if it is no such call.
    pub(super) fn reduction(&mut self, call: &Expr) -> Lowered<Option<Sym>> {
        let (reduction, list) = match call.as_builtin() {
            Some((Builtin::Data(Data::Any), [list])) => (Reduction::Any, list),
            Some((Builtin::Data(Data::Length), [list])) => (Reduction::Count, list),
            Some((Builtin::Data(Data::Sum), [list])) => (Reduction::Sum, list),
            Some((Builtin::Sets(Sets::Cells), [list])) if list.ty == Type::List(&Type::Cell) => {
                (Reduction::Union, list)
            }
            _ => return Ok(None),
        };
        match &list.kind {
            ExprKind::Comprehension(list) if list.clauses.iter().any(goes_through_regions) => {
                self.reduce_in_loops(reduction, list, call).map(Some)
            }
            ExprKind::Comprehension(list)
                if let Some((outer, sets)) =
                    flattened(list).filter(|_| reduction == Reduction::Union) =>
            {
                let mut found = Vec::new();
                self.comprehend(outer, sets, TRUE, &mut found)?;
                let union = self.set(&Sym::List(found))?;
                Ok(Some(self.cells_sym(union)))
            }
            ExprKind::Comprehension(list) if reduction != Reduction::Sum => {
                self.reduce_as_mask(reduction, list, call)
            }
            _ if let Some(args) = regions_of(list).filter(|_| reduction == Reduction::Any) => {
                let args = self.exprs(args)?;
                // A direction may be an error.
                self.first_region(NONE, NONE, &args[1..])?;
                self.apply(Measure::Any.into(), &args[..1], call.ty, call.span)
                    .map(Some)
            }
            _ if regions_of(list).is_some() => {
                let each = Clause {
                    var: REGION,
                    items: Iterable::List(list.clone()),
                    unpacking: Vec::new(),
                    condition: None,
                };
                let list = Comprehension {
                    clauses: vec![each],
                    item: Expr::variable(REGION, Type::Cells, list.span),
                };
                self.reduce_in_loops(reduction, &list, call).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A constant, if it is one.
    fn cells_sym(&self, set: Set) -> Sym {
        match self.graph.value(set.whole()) {
            Some(word) => Sym::Const(Value::cells(CellSet::from_words(
                self.graph.geometry,
                |w| word[w],
            ))),
            None => Sym::Cells(set),
        }
    }

    fn reduce_in_loops(
        &mut self,
        reduction: Reduction,
        list: &Comprehension,
        call: &Expr,
    ) -> Lowered<Sym> {
        let span = call.span;
        let statement = |kind| Stmt { kind, span };
        let block = |statements| Block {
            statements,
            ..Block::default()
        };
        let total = Expr::variable(TOTAL, call.ty, span);
        let plus = |more| Expr {
            kind: ExprKind::Arithmetic(Arithmetic::Add, Box::new([total.clone(), more])),
            ..*call
        };
        let item = list.item.clone();
        let (start, next) = match reduction {
            Reduction::Any => (
                Value::Bool(false),
                Expr::constant(Value::Bool(true), Type::Bool, span),
            ),
            Reduction::Count => (
                Value::Int(0),
                plus(Expr::constant(Value::Int(1), Type::Int, span)),
            ),
            Reduction::Sum => (Value::Int(0), plus(item.clone())),
            Reduction::Union => {
                let cell = Expr::of(Sets::Cells, vec![item.clone()], Type::Cells, span);
                let union = Expr::of(Sets::Union, vec![total.clone(), cell], Type::Cells, span);
                (Value::cells(CellSet::new(self.graph.geometry)), union)
            }
        };
        let mut body = Vec::new();
        if matches!(reduction, Reduction::Any | Reduction::Count) {
            // It may be an error.
            body.push(statement(StmtKind::Discard(Box::new(item))));
        }
        body.push(statement(StmtKind::Set(TOTAL, Box::new(next))));
        for clause in list.clauses.iter().rev() {
            if let Some(condition) = &clause.condition {
                let choice = If {
                    arms: vec![(condition.clone(), block(body))],
                    otherwise: Block::default(),
                };
                body = vec![statement(StmtKind::If(Box::new(choice)))];
            }
            let round = block([clause.unpacking.clone(), body].concat());
            body = vec![statement(StmtKind::For(Box::new((
                clause.var,
                clause.items.clone(),
                round,
            ))))];
        }
        let total = |this: &mut Self, lower: &dyn Fn(&mut Self) -> Lowered<()>| {
            this.scoped(|this| {
                this.declare(TOTAL, Sym::Const(start.clone()));
                lower(this)?;
                Ok(this.variable(TOTAL))
            })
        };
        match (&list.clauses[0].items, &body[0].kind) {
            (Iterable::List(regions), StmtKind::For(first))
                if let Some(args) = regions_of(regions).filter(|_| reduction == Reduction::Any) =>
            {
                let args = self.exprs(args)?;
                self.any_region(list, &args, |this, seeds| {
                    total(this, &|this| {
                        this.regions_loop(first.0, &args, seeds, &first.2)
                    })
                })
            }
            _ => total(self, &|this| this.block(&block(body.clone())).map(drop)),
        }
    }

    /// A list that filters a set, as the set. That is all one to a loop, `any` and `count`.
    pub(super) fn as_set(&mut self, list: &Expr) -> Lowered<Option<Sym>> {
        let ExprKind::Comprehension(list) = &list.kind else {
            return Ok(None);
        };
        Ok(self.mask_of(list)?.map(|mask| Sym::Cells(Set::fixed(mask))))
    }

    /// Says whether the statement declares such a list for nothing but those, and has been lowered.
    pub(super) fn declare_as_set(&mut self, statement: &Stmt, block: &Block) -> Lowered<bool> {
        let StmtKind::Set(var, value) = &statement.kind else {
            return Ok(false);
        };
        if !matches!(value.kind, ExprKind::Comprehension(_)) || self.place_of(*var).is_some() {
            return Ok(false);
        }
        let Mentions {
            uses,
            passes,
            assignments,
            ..
        } = Mentions::of(*var, |visitor| block.walk(visitor));
        let set = if uses == passes && assignments == 1 {
            self.as_set(value)?
        } else {
            None
        };
        Ok(set.map(|set| self.declare(*var, set)).is_some())
    }

    fn reduce_as_mask(
        &mut self,
        reduction: Reduction,
        list: &Comprehension,
        call: &Expr,
    ) -> Lowered<Option<Sym>> {
        let Some(mask) = self.mask_of(list)? else {
            return Ok(None);
        };
        let builtin = match reduction {
            Reduction::Any => Measure::Any.into(),
            Reduction::Count => Measure::Count.into(),
            Reduction::Sum | Reduction::Union => Sets::Cells.into(),
        };
        self.apply(
            builtin,
            &[self.cells_sym(Set::fixed(mask))],
            call.ty,
            call.span,
        )
        .map(Some)
    }

    /// While a move is made there is no anchor, so the cell of `[c for c in SET if …]` can be one.
    fn mask_of(&mut self, list: &Comprehension) -> Lowered<Option<Node>> {
        let [
            Clause {
                var,
                items: Iterable::Cells(cells),
                condition: Some(condition),
                ..
            },
        ] = &list.clauses[..]
        else {
            return Ok(None);
        };
        if self.mode != Mode::Making
            || !matches!(list.item.kind, ExprKind::Var(item) if item == *var)
        {
            return Ok(None);
        }
        let before = (self.progress, self.board.clone(), self.variables.clone());
        let asked = self.asked.take();
        let mask = self.attempt(|this| {
            let cells = this.expr(cells)?;
            let cells = this.set(&cells)?.whole();
            this.mode = Mode::Testing;
            let holds = this.scoped(|this| {
                this.declare(*var, Sym::Cell(CellSym::Near(Dir::ZERO, TRUE)));
                this.test(condition)
            })?;
            Ok(this.graph.and(cells, holds))
        });
        self.mode = Mode::Making;
        self.asked = asked;
        let is_pure =
            self.progress == before.0 && self.board == before.1 && self.variables == before.2;
        (self.progress, self.board, self.variables) = before;
        Ok(mask?.filter(|&mask| is_pure && mask != UNKNOWN))
    }
}
