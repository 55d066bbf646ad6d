//! Symbolic values, and choosing between two of them.

use super::{Lowered, Lowering, Set, decline};
use crate::compile::graph::{NONE, Node, TRUE};
use crate::grid::{Cell, CellSet, Dir};
use crate::ir::Value;

const MOST_ITEMS: usize = 4096;

#[derive(Clone, Debug)]
pub(in crate::compile) enum Sym {
    Const(Value),
    /// A mask over the anchors.
    Bool(Node),
    Int(Interval),
    Cell(Spot),
    Cells(Set),
    /// A piece or a direction: the value whose condition holds.
    OneOf(Vec<(Node, Value)>),
    /// The items whose conditions hold.
    List(Vec<(Node, Sym)>),
}

/// An int, with the least and the greatest that it can be, which is how overflow is ruled out.
#[derive(Clone, Copy, Debug)]
pub(in crate::compile) struct Interval {
    pub node: Node,
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub fn new(node: Node, low: i64, high: i64) -> Self {
        Self { node, low, high }
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::compile) enum Spot {
    /// The same for every anchor: a set of one cell, or of none for `outside`.
    Fixed(Node),
    /// At an offset from the anchor where the mask holds, and elsewhere `outside`.
    Near(Dir, Node),
}

impl Lowering<'_> {
    pub fn truth(&mut self, sym: &Sym) -> Node {
        match sym {
            Sym::Bool(node) => *node,
            Sym::Const(Value::Bool(true)) => TRUE,
            _ => NONE,
        }
    }

    pub fn number(&mut self, sym: &Sym) -> Interval {
        match *sym {
            Sym::Int(interval) => interval,
            Sym::Const(Value::Int(n)) => Interval::new(self.graph.int(n), n, n),
            // What stands for an expression that control never leaves.
            _ => Interval::new(NONE, 0, 0),
        }
    }

    pub fn spot(&mut self, sym: &Sym) -> Lowered<Spot> {
        match sym {
            Sym::Cell(spot) => Ok(*spot),
            Sym::Const(Value::Cell(cell)) if *cell == Cell::OUTSIDE || self.graph.geometry.index(*cell).is_some() => {
                Ok(Spot::Fixed(self.graph.cells(&CellSet::of_cells(self.graph.geometry, [*cell]))))
            }
            _ => decline("it names a cell beyond the board"),
        }
    }

    /// The values that it can have, each with its condition.
    pub fn options(&mut self, sym: &Sym) -> Lowered<Vec<(Node, Value)>> {
        Ok(match sym {
            Sym::Const(value) => vec![(TRUE, value.clone())],
            Sym::OneOf(options) => options.clone(),
            Sym::Bool(node) => vec![(self.graph.not(*node), Value::Bool(false)), (*node, Value::Bool(true))],
            Sym::Int(Interval { node, low, high }) if high.abs_diff(*low) < 128 => {
                let option = |n| {
                    let constant = self.graph.int(n);
                    (self.graph.same(*node, constant), Value::Int(n))
                };
                (*low..=*high).map(option).collect()
            }
            _ => return decline("a value that must be unrolled has too many possibilities"),
        })
    }

    pub fn items(&mut self, sym: &Sym) -> Lowered<Vec<(Node, Sym)>> {
        match sym {
            Sym::List(items) if items.len() <= MOST_ITEMS => Ok(items.clone()),
            Sym::Const(Value::List(items)) if items.len() <= MOST_ITEMS => {
                Ok(items.iter().map(|item| (TRUE, Sym::Const(item))).collect())
            }
            Sym::Const(Value::Cells(set)) => Ok(set
                .carried_to(self.graph.geometry)
                .cells()
                .map(|cell| (TRUE, Sym::Const(Value::Cell(cell))))
                .collect()),
            Sym::Cells(set) => self.cells_of(set),
            _ => decline("a list is too long to unroll"),
        }
    }

    /// The distinct values that a list can hold, each with the condition that it does.
    pub fn members(&mut self, list: &Sym) -> Lowered<Vec<(Node, Value)>> {
        let mut members = Vec::new();
        for (present, item) in self.items(list)? {
            for (condition, value) in self.options(&item)? {
                self.spend(1 + members.len() / 64)?;
                let condition = self.graph.and(present, condition);
                self.add_option(&mut members, condition, value);
            }
        }
        Ok(members)
    }

    fn add_option(&mut self, options: &mut Vec<(Node, Value)>, condition: Node, value: Value) {
        match options.iter_mut().find(|option| option.1 == value) {
            Some(option) => option.0 = self.graph.or(option.0, condition),
            None => options.extend((condition != NONE).then_some((condition, value))),
        }
    }

    /// `then` where the condition holds, and `otherwise` elsewhere.
    pub fn merge(&mut self, condition: Node, then: Sym, otherwise: Sym) -> Lowered<Sym> {
        let contrary = self.graph.not(condition);
        Ok(match (&then, &otherwise) {
            _ if condition == TRUE => then,
            _ if condition == NONE => otherwise,
            (Sym::Const(a), Sym::Const(b)) if a == b => then,
            (Sym::Bool(_) | Sym::Const(Value::Bool(_)), _) => {
                let (a, b) = (self.truth(&then), self.truth(&otherwise));
                Sym::Bool(self.graph.select(condition, a, b))
            }
            (Sym::Int(..) | Sym::Const(Value::Int(_)), _) => {
                let (a, b) = (self.number(&then), self.number(&otherwise));
                Sym::Int(Interval::new(
                    self.graph.choose(condition, a.node, b.node),
                    a.low.min(b.low),
                    a.high.max(b.high),
                ))
            }
            (Sym::Cell(_) | Sym::Const(Value::Cell(_)), _) => {
                Sym::Cell(match (self.spot(&then)?, self.spot(&otherwise)?) {
                    (Spot::Fixed(a), Spot::Fixed(b)) => Spot::Fixed(self.graph.choose(condition, a, b)),
                    (Spot::Near(here, a), Spot::Near(there, b)) if here == there => {
                        Spot::Near(here, self.graph.select(condition, a, b))
                    }
                    _ => Spot::Fixed(crate::compile::graph::UNKNOWN),
                })
            }
            (Sym::Cells(_) | Sym::Const(Value::Cells(_)), _) => {
                let (a, b) = (self.set(&then)?, self.set(&otherwise)?);
                Sym::Cells(self.merge_sets(condition, &a, &b))
            }
            (Sym::List(_) | Sym::Const(Value::List(_)), _) => {
                let sides = [(condition, self.items(&then)?), (contrary, self.items(&otherwise)?)];
                let items = sides.into_iter().flat_map(|(side, items)| items.into_iter().map(move |item| (side, item)));
                Sym::List(items.map(|(side, (present, item))| (self.graph.and(side, present), item)).collect())
            }
            _ => {
                let mut options = Vec::new();
                for (side, sym) in [(condition, &then), (contrary, &otherwise)] {
                    for (chosen, value) in self.options(sym)? {
                        let chosen = self.graph.and(side, chosen);
                        self.add_option(&mut options, chosen, value);
                    }
                }
                Sym::OneOf(options)
            }
        })
    }

    /// Lowers something once for each value of the first argument that is one of several. `None` if none is.
    pub fn for_each_option(
        &mut self,
        args: &[Sym],
        mut lower: impl FnMut(&mut Self, &[Sym]) -> Lowered<Sym>,
    ) -> Lowered<Option<Sym>> {
        let Some(at) = args.iter().position(|arg| matches!(arg, Sym::OneOf(_))) else { return Ok(None) };
        let (mut args, mut merged) = (args.to_vec(), None);
        for (condition, value) in self.options(&args[at].clone())? {
            self.spend(1)?;
            args[at] = Sym::Const(value);
            let result = self.under(condition, |this| lower(this, &args))?;
            merged = Some(match merged {
                Some(others) => self.merge(condition, result, others)?,
                None => result,
            });
        }
        merged.map_or_else(|| decline("this can never be reached"), |merged| Ok(Some(merged)))
    }
}
