//! Symbolic values, and choosing between two of them.

use super::digits::LazyDigits;
use super::{Lowered, Lowering, Set, decline, may_raise, no_form, too_many};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::lang::ir::Comparison;
use crate::model::grid::{Cell, CellSet, Dir};
use crate::model::value::Value;

/// For a direction that depends on the position. Every kind of piece is allowed for besides.
const MOST_OPTIONS: usize = 56;

const MOST_ITEMS: usize = 4096;

#[derive(Clone, PartialEq, Debug)]
pub(in crate::engine::compile) enum Sym {
    Const(Value),
    /// A mask over the anchors.
    Bool(Node),
    Int(Interval),
    Cell(CellSym),
    Cells(Set),
    /// A piece or a direction: the value whose condition holds.
    OneOf(Vec<(Node, Value)>),
    /// The items whose conditions hold.
    List(Vec<(Node, Sym)>),
    Tuple(Vec<Sym>),
    /// In the order of its keys.
    Map(Vec<(Value, Sym)>),
    /// The planes of its digits.
    Layer(Vec<Node>),
}

/// An int, with the least and the greatest that it can be, which is how overflow is ruled out.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(in crate::engine::compile) struct Interval {
    pub node: Node,
    pub low: i64,
    pub high: i64,
    /// For its digits, if it depends on the anchor.
    pub recipe: Option<u32>,
}

impl Interval {
    pub fn new(node: Node, low: i64, high: i64) -> Self {
        Self {
            node,
            low,
            high,
            recipe: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(in crate::engine::compile) enum CellSym {
    /// The same for every anchor: a set of one cell, or of none for `outside`.
    Fixed(Node),
    /// At an offset from the anchor where the mask holds, and elsewhere `outside`.
    Near(Dir, Node),
    /// One of several such, of which at most one holds. It is an index into the lowering's list of
    /// them.
    Several(u32),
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

    pub fn spot(&mut self, sym: &Sym) -> Lowered<CellSym> {
        match sym {
            Sym::Cell(spot) => Ok(*spot),
            Sym::Const(Value::Cell(cell))
                if *cell == Cell::OUTSIDE || self.graph.geometry.index(*cell).is_some() =>
            {
                Ok(CellSym::Fixed(
                    self.graph
                        .cells(&CellSet::of_cells(self.graph.geometry, [*cell])),
                ))
            }
            _ => decline("it names a cell beyond the board", "use `outside`"),
        }
    }

    /// The values that it can have, each with its condition.
    pub fn options(&mut self, sym: &Sym) -> Lowered<Vec<(Node, Value)>> {
        Ok(match sym {
            Sym::Const(value) => vec![(TRUE, value.clone())],
            Sym::OneOf(options) => options.clone(),
            Sym::Bool(node) => vec![
                (self.graph.not(*node), Value::Bool(false)),
                (*node, Value::Bool(true)),
            ],
            &Sym::Int(Interval { low, high, .. }) if high.abs_diff(low) < 128 => {
                let option = |n| {
                    (
                        self.compare(Comparison::EQUAL, sym, &Sym::Const(Value::Int(n))),
                        Value::Int(n),
                    )
                };
                (low..=high).map(option).collect()
            }
            Sym::Int(_) => return too_many(),
            _ => return no_form(),
        })
    }

    pub fn parts(&mut self, tuple: &Sym) -> Lowered<Vec<Sym>> {
        match tuple {
            Sym::Tuple(parts) => Ok(parts.clone()),
            Sym::Const(Value::Tuple(parts)) => Ok(parts.iter().cloned().map(Sym::Const).collect()),
            _ => no_form(),
        }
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
            _ => too_many(),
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
            None => {
                if condition != NONE {
                    options.push((condition, value));
                }
            }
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
                let a = self.truth(&then);
                let b = self.truth(&otherwise);
                Sym::Bool(self.graph.select(condition, a, b))
            }
            (Sym::Int(..) | Sym::Const(Value::Int(_)), _) => {
                let a = self.number(&then);
                let b = self.number(&otherwise);
                let n = Interval::new(
                    self.graph.choose(condition, a.node, b.node),
                    a.low.min(b.low),
                    a.high.max(b.high),
                );
                Sym::Int(self.with_recipe(n, LazyDigits::Either(condition, [a, b])))
            }
            (Sym::Cell(_) | Sym::Const(Value::Cell(_)), _) => {
                let a = self.spot(&then)?;
                let b = self.spot(&otherwise)?;
                let set = self.merge_sets(condition, &self.only(a), &self.only(b));
                Sym::Cell(self.spot_in(&set))
            }
            (Sym::Layer(a), Sym::Layer(b)) => Sym::Layer(
                a.iter()
                    .zip(b)
                    .map(|(&a, &b)| self.graph.choose(condition, a, b))
                    .collect(),
            ),
            (Sym::Map(_), _) | (_, Sym::Map(_)) => {
                let entries = self.paired(&then, &otherwise)?.into_iter();
                Sym::Map(
                    entries
                        .map(|(key, a, b)| Ok((key, self.merge(condition, a, b)?)))
                        .collect::<Lowered<_>>()?,
                )
            }
            (Sym::Tuple(_) | Sym::Const(Value::Tuple(_)), _) => {
                let parts = self.parts(&then)?.into_iter().zip(self.parts(&otherwise)?);
                Sym::Tuple(
                    parts
                        .map(|(a, b)| self.merge(condition, a, b))
                        .collect::<Lowered<_>>()?,
                )
            }
            (Sym::Cells(_) | Sym::Const(Value::Cells(_)), _) => {
                let a = self.set(&then)?;
                let b = self.set(&otherwise)?;
                Sym::Cells(self.merge_sets(condition, &a, &b))
            }
            (Sym::List(_) | Sym::Const(Value::List(_)), _) => {
                // What both start with is kept once, so that a list which is built under conditions
                // stays short.
                let mut items = self.items(&then)?;
                let mut others = self.items(&otherwise)?;
                self.spend(items.len() / 8)?;
                let shared = items
                    .iter()
                    .zip(&others)
                    .take_while(|(a, b)| a == b)
                    .count();
                let sides = [
                    (condition, items.split_off(shared)),
                    (contrary, others.split_off(shared)),
                ];
                for (side, rest) in sides {
                    items.extend(
                        rest.into_iter()
                            .map(|(present, item)| (self.graph.and(side, present), item)),
                    );
                }
                Sym::List(items)
            }
            _ => {
                let mut options = Vec::new();
                for (side, sym) in [(condition, &then), (contrary, &otherwise)] {
                    for (chosen, value) in self.options(sym)? {
                        let chosen = self.graph.and(side, chosen);
                        self.add_option(&mut options, chosen, value);
                    }
                }
                self.spend(options.len() * options.len() / 16)?;
                if options.len() > MOST_OPTIONS + self.board.pieces.len() {
                    return super::too_many();
                }
                Sym::OneOf(options)
            }
        })
    }

    /// Lowers something once for each value of the first argument that is one of several. `None` if
    /// none is.
    pub fn for_each_option(
        &mut self,
        args: &[Sym],
        mut lower: impl FnMut(&mut Self, &[Sym]) -> Lowered<Sym>,
    ) -> Lowered<Option<Sym>> {
        let Some(at) = args.iter().position(|arg| matches!(arg, Sym::OneOf(_))) else {
            return Ok(None);
        };
        let mut args = args.to_vec();
        let mut merged = None;
        for (condition, value) in self.options(&args[at].clone())? {
            self.spend(1)?;
            args[at] = Sym::Const(value);
            let result = self.under(condition, |this| lower(this, &args))?;
            merged = Some(match merged {
                Some(others) => self.merge(condition, result, others)?,
                None => result,
            });
        }
        merged.map_or_else(may_raise, |merged| Ok(Some(merged)))
    }
}
