//! How some code uses a variable.

use super::{Data, Expr, ExprKind, Iterable, Stmt, StmtKind, Var, Verb, Visitor};

pub(crate) struct Mentions {
    var: Var,
    /// What a walk does not look into counts as one.
    pub uses: usize,
    /// Those of the uses that only take one part of a tuple.
    pub parts: usize,
    /// Those that only go through a list, or ask how long it is.
    pub passes: usize,
    pub assignments: usize,
}

impl Mentions {
    pub fn of(var: Var, walk: impl FnOnce(&mut Self)) -> Self {
        let mut mentions = Self {
            var,
            uses: 0,
            parts: 0,
            passes: 0,
            assignments: 0,
        };
        walk(&mut mentions);
        mentions
    }

    fn is_var(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Var(var) if var == self.var)
    }
}

impl Visitor for Mentions {
    fn statement(&mut self, statement: &Stmt) {
        self.assignments +=
            usize::from(matches!(statement.kind, StmtKind::Set(var, _) if var == self.var));
        self.passes += usize::from(
            matches!(&statement.kind, StmtKind::For(parts) if matches!(&parts.1, Iterable::List(list) if self.is_var(list))),
        );
        self.uses += usize::from(match &statement.kind {
            StmtKind::SetItem(change) => change.var == self.var,
            StmtKind::Modify(change) => change.var == self.var,
            StmtKind::Command(command) => !matches!(command.verb, Verb::Operation(_)),
            StmtKind::Action(_) => true,
            _ => false,
        });
    }

    fn expr(&mut self, expr: &Expr) {
        let measured = expr.args_of(Data::Any).or(expr.args_of(Data::Length));
        self.passes += usize::from(measured.is_some_and(|args| self.is_var(&args[0])));
        self.parts +=
            usize::from(matches!(&expr.kind, ExprKind::Part(tuple, _) if self.is_var(tuple)));
        self.uses += usize::from(match &expr.kind {
            ExprKind::Alter(alter) => alter.var == self.var,
            ExprKind::Legal(_) | ExprKind::After(_) | ExprKind::Solve(_) => true,
            _ => self.is_var(expr),
        });
    }
}
