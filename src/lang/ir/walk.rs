//! Goes through everything in a block of a rule or a function.

use super::Clause;
use super::{Block, Expr, ExprKind, If, Stmt, StmtKind, Verb};

pub(crate) trait Visitor {
    fn statement(&mut self, statement: &Stmt);
    fn expr(&mut self, expr: &Expr);
}

impl Block {
    /// It does not look into what only the top level can do.
    pub fn walk(&self, visitor: &mut impl Visitor) {
        for statement in &self.statements {
            statement.walk(visitor);
        }
        walk_all(&self.value, visitor);
    }
}

fn walk_all<'e>(exprs: impl IntoIterator<Item = &'e Expr>, visitor: &mut impl Visitor) {
    for expr in exprs {
        expr.walk(visitor);
    }
}

impl Clause {
    pub fn walk(&self, visitor: &mut impl Visitor) {
        walk_all(self.items.operands().iter().chain(&self.condition), visitor);
        for statement in &self.unpacking {
            statement.walk(visitor);
        }
    }
}

impl If {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.arms.iter().map(|arm| &arm.1).chain([&self.otherwise])
    }

    pub fn walk(&self, visitor: &mut impl Visitor) {
        for (condition, then) in &self.arms {
            condition.walk(visitor);
            then.walk(visitor);
        }
        self.otherwise.walk(visitor);
    }
}

impl Stmt {
    pub fn walk(&self, visitor: &mut impl Visitor) {
        visitor.statement(self);
        match &self.kind {
            StmtKind::Set(_, expr)
            | StmtKind::Discard(expr)
            | StmtKind::Note(_, expr)
            | StmtKind::Weight(expr) => expr.walk(visitor),
            StmtKind::Return(value) => walk_all(value.as_deref(), visitor),
            StmtKind::SetItem(change) => {
                walk_all(change.path.iter().chain([&change.value]), visitor)
            }
            StmtKind::Modify(change) => {
                walk_all(change.path.iter().chain([&change.operand]), visitor)
            }
            StmtKind::Block(steps) => steps.walk(visitor),
            StmtKind::If(choice) => choice.walk(visitor),
            StmtKind::For(parts) => {
                walk_all(parts.1.operands(), visitor);
                parts.2.walk(visitor);
            }
            StmtKind::While(parts) | StmtKind::Repeat(parts) => {
                parts.0.walk(visitor);
                parts.1.walk(visitor);
            }
            StmtKind::Require(parts) => walk_all([&parts.0].into_iter().chain(&parts.1), visitor),
            StmtKind::Command(command) => {
                if let Verb::Operation(operation) = &command.verb {
                    walk_all(operation.operands(), visitor);
                }
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Again | StmtKind::Action(_) => {}
        }
    }
}

impl Expr {
    pub fn walk(&self, visitor: &mut impl Visitor) {
        visitor.expr(self);
        match &self.kind {
            ExprKind::Not(operand) | ExprKind::Convert(_, operand) | ExprKind::Part(operand, _) => {
                operand.walk(visitor)
            }
            ExprKind::And(pair)
            | ExprKind::Or(pair)
            | ExprKind::Arithmetic(_, pair)
            | ExprKind::Compare(_, pair) => walk_all(&pair[..], visitor),
            ExprKind::Builtin(_, parts)
            | ExprKind::Call(_, parts)
            | ExprKind::List(parts)
            | ExprKind::Tuple(parts)
            | ExprKind::Template(parts) => walk_all(parts, visitor),
            ExprKind::Alter(alter) => walk_all(alter.path.iter().chain(&alter.operands), visitor),
            ExprKind::Comprehension(list) => {
                for clause in &list.clauses {
                    clause.walk(visitor);
                }
                list.item.walk(visitor);
            }
            ExprKind::If(choice) => choice.walk(visitor),
            ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::State(_) | ExprKind::Layer(_) => {}
            ExprKind::ValueState(_)
            | ExprKind::Taken(_)
            | ExprKind::Legal(_)
            | ExprKind::After(_)
            | ExprKind::Solve(_) => {}
        }
    }
}
