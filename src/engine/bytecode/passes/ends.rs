//! Code that lists a map only to take its first or last entry is given a map of just those two,
//! which needs no sorting.

use crate::lang::ir::{Block, Builtin, Data, Expr, ExprKind, Iterable, Stmt, StmtKind, Visitor};
use crate::model::value::Value;

/// The arguments to use for a call such as `first(keys(m))`.
pub(in crate::engine::bytecode) fn for_builtin(
    builtin: Builtin,
    args: &[Expr],
) -> Option<Vec<Expr>> {
    let (Builtin::Data(builtin), [list, rest @ ..]) = (builtin, args) else {
        return None;
    };
    let reads_an_end = match builtin {
        Data::First | Data::Last => true,
        Data::Item => matches!(rest[0].kind, ExprKind::Const(Value::Int(0))),
        Data::Min | Data::Max | Data::LeastItem | Data::GreatestItem => {
            list.args_of(Data::Keys).is_some()
        }
        _ => false,
    };
    let list = reads_an_end.then(|| of_ends(list))??;
    Some([&[list], rest].concat())
}

/// The items to use for a loop that never gets to its second.
pub(in crate::engine::bytecode) fn for_loop(items: &Iterable, body: &Block) -> Option<Iterable> {
    let (Iterable::List(list), StmtKind::Break | StmtKind::Return(_)) =
        (items, &body.statements.last()?.kind)
    else {
        return None;
    };
    let mut continues = Continues(false);
    body.walk(&mut continues);
    of_ends(list).filter(|_| !continues.0).map(Iterable::List)
}

fn of_ends(list: &Expr) -> Option<Expr> {
    let ExprKind::Builtin(listing @ Builtin::Data(Data::Keys | Data::Values | Data::Entries), args) =
        &list.kind
    else {
        return None;
    };
    let map = Some(&args[0]).filter(|map| map.args_of(Data::Ends).is_none())?;
    let ends = Expr::of(Data::Ends, vec![map.clone()], map.ty, map.span);
    Some(Expr {
        kind: ExprKind::Builtin(*listing, Box::new([ends])),
        ..*list
    })
}

struct Continues(bool);

impl Visitor for Continues {
    fn statement(&mut self, statement: &Stmt) {
        self.0 |= matches!(statement.kind, StmtKind::Continue);
    }

    fn expr(&mut self, _: &Expr) {}
}
