//! How some code uses a variable.

use crate::lang::ir::{Expr, ExprKind, Stmt, StmtKind, Var, Verb, Visitor};

pub(in crate::engine::bytecode) struct Mentions {
    var: Var,
    /// What a walk does not look into counts as one.
    pub uses: usize,
    /// Those of the uses that only take one part of a tuple.
    pub parts: usize,
    pub assignments: usize,
}

impl Mentions {
    pub fn of(var: Var, walk: impl FnOnce(&mut Self)) -> Self {
        let mut mentions = Self {
            var,
            uses: 0,
            parts: 0,
            assignments: 0,
        };
        walk(&mut mentions);
        mentions
    }
}

impl Visitor for Mentions {
    fn statement(&mut self, statement: &Stmt) {
        self.assignments +=
            usize::from(matches!(statement.kind, StmtKind::Set(var, _) if var == self.var));
        self.uses += usize::from(match &statement.kind {
            StmtKind::SetItem(change) => change.var == self.var,
            StmtKind::Modify(change) => change.var == self.var,
            StmtKind::Command(command) => !matches!(command.verb, Verb::Operation(_)),
            StmtKind::Action(_) => true,
            _ => false,
        });
    }

    fn expr(&mut self, expr: &Expr) {
        let is_var = |expr: &Expr| matches!(expr.kind, ExprKind::Var(var) if var == self.var);
        self.parts += usize::from(matches!(&expr.kind, ExprKind::Part(tuple, _) if is_var(tuple)));
        self.uses += usize::from(match &expr.kind {
            ExprKind::Alter(alter) => alter.var == self.var,
            ExprKind::Legal(_) | ExprKind::After(_) | ExprKind::Solve(_) => true,
            _ => is_var(expr),
        });
    }
}
