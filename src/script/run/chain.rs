//! A capture of several hops that is written by its two ends alone, as `a1xe5`.

use crate::engine::eval::{Eval, Evaluator};
use crate::model::grid::{Cell, Kinds};
use crate::model::value::{Move, Value};

/// Far more than the hops of any turn. In some games `again` can go on for ever.
const MOST_HOPS: usize = 64;
const MOST_TRIED: usize = 10_000;

/// Where a move with two cells goes from and to.
pub(super) fn ends(values: &[Value]) -> Option<(Cell, Cell)> {
    let cells: Vec<Cell> = values
        .iter()
        .filter(|value| matches!(value, Value::Cell(_)))
        .map(Value::as_cell)
        .collect();
    if let [from, to] = cells[..] {
        Some((from, to))
    } else {
        None
    }
}

/// Every way to finish the turn with hops that lead from one cell to the other, and that each take
/// a piece.
pub(super) fn between(evaluator: &mut Evaluator, from: Cell, to: Cell) -> Eval<Vec<Vec<Move>>> {
    let mut search = ChainSearch {
        to,
        hops: Vec::new(),
        found: Vec::new(),
        tried: 0,
    };
    search.go_on(evaluator, from)?;
    // With some ways unseen, one that was found may not be the only one.
    Ok(if search.tried > MOST_TRIED && search.found.len() < 2 {
        Vec::new()
    } else {
        search.found
    })
}

/// `a1xc3xe5`.
pub(super) fn spelt(from: Cell, hops: &[Move]) -> String {
    hops.iter()
        .filter_map(ends_of)
        .fold(from.to_string(), |text, (_, to)| format!("{text}x{to}"))
}

fn ends_of(one: &Move) -> Option<(Cell, Cell)> {
    if let Move::Rule(_, values, _) = one {
        ends(values)
    } else {
        None
    }
}

struct ChainSearch {
    to: Cell,
    hops: Vec<Move>,
    found: Vec<Vec<Move>>,
    tried: usize,
}

impl ChainSearch {
    fn go_on(&mut self, evaluator: &mut Evaluator, at: Cell) -> Eval<()> {
        let world = evaluator.world;
        let before = evaluator.machine.position.checkpoint();
        let pieces = evaluator.machine.position.count(Kinds::ANY_PIECE);
        for one in evaluator.moves()? {
            let (Move::Rule(phrase, values, _), Some((from, to))) = (&one, ends_of(&one)) else {
                continue;
            };
            self.tried += usize::from(from == at);
            if from != at || self.tried > MOST_TRIED {
                continue;
            }
            evaluator.make(&world.rules[phrase.rule], values)?;
            let position = &evaluator.machine.position;
            let takes = position.count(Kinds::ANY_PIECE) < pieces;
            let is_again = position.turn == before.turn();
            self.hops.push(one);
            if takes && is_again && self.hops.len() < MOST_HOPS {
                self.go_on(evaluator, to)?;
            } else if takes && !is_again && to == self.to {
                self.found.push(self.hops.clone());
            }
            self.hops.pop();
            evaluator.machine.position.rewind(before);
        }
        Ok(())
    }
}
