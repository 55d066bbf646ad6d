//! Layers of the position, as a plane for each binary digit.

use super::digits::resized;
use super::{Interval, Lowered, Lowering, Mode, Set, Sym, decline, no_form};
use crate::engine::compile::graph::{NONE, Node, TRUE, UNKNOWN};
use crate::lang::ir::{Arithmetic, Comparison};
use crate::model::grid::Dir;
use crate::model::value::Value;

fn planes(layer: &Sym) -> Lowered<&[Node]> {
    if let Sym::Layer(planes) = layer {
        Ok(planes)
    } else {
        no_form()
    }
}

/// The numbers that so many digits can hold.
fn range(width: usize) -> Interval {
    Interval::new(UNKNOWN, -1 << (width - 1), !(-1 << (width - 1)))
}

impl Lowering<'_> {
    pub(super) fn number_at(&mut self, layer: &Sym, cell: &Sym) -> Lowered<Sym> {
        let planes = planes(layer)?;
        let cell = self.spot(cell)?;
        let on_board = self.on_board(cell);
        self.unless(on_board);
        let digits = planes
            .iter()
            .map(|&plane| self.contains(&Set::fixed(plane), cell))
            .collect();
        Ok(Sym::Int(self.of_digits(digits, range(planes.len()))))
    }

    /// `cells` is nothing for the whole layer.
    pub(super) fn numbers_at(&mut self, layer: &Sym, cells: &Sym) -> Lowered<Sym> {
        let all = Sym::Cells(Set::fixed(self.graph.board));
        let mut numbers = Vec::new();
        for (present, cell) in self.items(if let Sym::Const(Value::Nothing) = cells {
            &all
        } else {
            cells
        })? {
            self.spend(8)?;
            numbers.push((
                present,
                self.under(present, |this| this.number_at(layer, &cell))?,
            ));
        }
        Ok(Sym::List(numbers))
    }

    /// Their sum, if that can be had by counting in each plane.
    pub(super) fn total(&mut self, layer: &Sym, cells: &Sym) -> Lowered<Option<Sym>> {
        let set = match cells {
            Sym::Const(Value::Nothing) => self.graph.board,
            Sym::Cells(_) | Sym::Const(Value::Cells(_) | Value::List(_)) => {
                self.set(cells)?.whole()
            }
            _ => UNKNOWN,
        };
        let most = self.graph.most_cells(set, &mut 96);
        let is_set = !matches!(cells, Sym::Const(Value::List(list)) if list.len() != most);
        let (Sym::Layer(planes), true) = (layer, is_set && set != UNKNOWN) else {
            return Ok(None);
        };
        let node = self.graph.total(planes, set);
        let Interval { low, high, .. } = range(planes.len());
        Ok(Some(Sym::Int(Interval::new(
            node,
            low * most as i64,
            high * most as i64,
        ))))
    }

    pub(super) fn compared(
        &mut self,
        layer: &Sym,
        n: &Sym,
        comparison: Comparison,
    ) -> Lowered<Set> {
        let planes = planes(layer)?;
        let n = self.number(n);
        let width = planes.len().max(n.width());
        let digits = self.digits(Interval { recipe: None, ..n }, width);
        let holds = self.compare_digits(comparison, &resized(planes, width), &digits);
        Ok(Set::fixed(self.graph.and(holds, self.graph.board)))
    }

    /// `cells` is a cell, a list, a set, or nothing for the whole layer.
    pub(super) fn write_numbers(
        &mut self,
        layer: usize,
        cells: &Sym,
        how: Option<Arithmetic>,
        value: &Sym,
    ) -> Lowered<()> {
        match (cells, value) {
            (_, Sym::Layer(planes)) => {
                for (plane, &new) in self.board.layers[layer].iter_mut().zip(planes) {
                    *plane = self.graph.choose(self.progress.guard, new, *plane);
                }
                Ok(())
            }
            (Sym::Const(Value::Nothing), _) => no_form(),
            (Sym::Cell(_) | Sym::Const(Value::Cell(_)), _) => {
                let cell = self.spot(cells)?;
                let on_board = self.on_board(cell);
                self.require(on_board);
                match how {
                    None | Some(Arithmetic::Add | Arithmetic::Subtract) => {
                        self.write_each(layer, &self.only(cell), how, value)
                    }
                    Some(op) => {
                        let old =
                            self.number_at(&Sym::Layer(self.board.layers[layer].clone()), cells)?;
                        let new = self.arithmetic(op, &old, value)?;
                        self.write_each(layer, &self.only(cell), None, &new)
                    }
                }
            }
            (
                Sym::Cells(_) | Sym::Const(Value::Cells(_)),
                Sym::Int(_) | Sym::Const(Value::Int(_)),
            ) => {
                let cells = self.set(cells)?;
                self.write_each(layer, &cells, how, value)
            }
            _ => {
                let cells = self.items(cells)?;
                let mut values = match value {
                    Sym::Int(_) | Sym::Const(Value::Int(_)) => {
                        cells.iter().map(|cell| (cell.0, value.clone())).collect()
                    }
                    _ => self.items(value)?,
                };
                if cells.iter().all(|cell| cell.0 == TRUE)
                    && values.iter().any(|value| value.0 != TRUE)
                {
                    let (packed, length) = self.packed(values, cells.len())?;
                    let fits = self.compare(
                        Comparison::EQUAL,
                        &length,
                        &Sym::Const(Value::Int(cells.len() as i64)),
                    );
                    self.unless(fits);
                    values = packed.into_iter().map(|(_, value)| (TRUE, value)).collect();
                }
                if !cells
                    .iter()
                    .map(|cell| cell.0)
                    .eq(values.iter().map(|value| value.0))
                {
                    return decline(
                        "the lengths of these lists depend on the position",
                        "write one cell at a time",
                    );
                }
                for ((present, cell), (_, value)) in cells.iter().zip(&values) {
                    self.spend(8)?;
                    self.under(*present, |this| this.write_numbers(layer, cell, how, value))?;
                }
                Ok(())
            }
        }
    }

    fn write_each(
        &mut self,
        layer: usize,
        cells: &Set,
        how: Option<Arithmetic>,
        value: &Sym,
    ) -> Lowered<()> {
        let value = match how {
            None | Some(Arithmetic::Add) => self.number(value),
            Some(Arithmetic::Subtract) => {
                let negated =
                    self.arithmetic(Arithmetic::Subtract, &Sym::Const(Value::Int(0)), value)?;
                self.number(&negated)
            }
            Some(_) => {
                return decline(
                    "only `=`, `+=` and `-=` are compiled for a set of cells",
                    "loop over the cells",
                );
            }
        };
        let planes = self.board.layers[layer].clone();
        // Whether the result fits is found out when the move is made. Only a huge one is an error.
        if self.mode != Mode::Making {
            self.may_fail_if(if value.width() > 62 { UNKNOWN } else { NONE });
            self.board.layers[layer].fill(UNKNOWN);
            return Ok(());
        }
        let Interval { low, high, .. } = range(planes.len());
        let value = self.narrow(value, [low, high]);
        let cells = self.only_if(self.progress.guard, cells).whole();
        let digits = self.digits(value, planes.len());
        self.board.layers[layer] = if how.is_none() {
            digits
                .into_iter()
                .zip(planes)
                .map(|(digit, plane)| self.graph.select(cells, digit, plane))
                .collect()
        } else {
            let digits: Vec<Node> = digits
                .into_iter()
                .map(|digit| self.graph.and(digit, cells))
                .collect();
            let (sum, overflow) = self.graph.add_planes(&planes, &digits);
            let overflows = self.graph.any(overflow);
            self.may_fail_if(overflows);
            sum
        };
        Ok(())
    }

    /// In as many digits as the position's layers have.
    pub(super) fn neighbours(&mut self, cells: &Sym, dirs: &[Dir]) -> Lowered<Sym> {
        let mut planes = vec![NONE; self.board.layers.first().map_or(8, Vec::len)];
        if dirs.len() as i64 > range(planes.len()).high {
            return no_form();
        }
        let cells = Set::fixed(self.set(cells)?.whole());
        for (counted, dir) in (1_usize..).zip(dirs) {
            let mut carry = self.shifted(&cells, dir.opposite()).whole();
            for plane in &mut planes[..=counted.ilog2() as usize] {
                let next = self.graph.and(*plane, carry);
                *plane = self.graph.xor(*plane, carry);
                carry = next;
            }
        }
        Ok(Sym::Layer(planes))
    }

    pub(super) fn same_numbers(&mut self, a: &Sym, b: &Sym) -> Lowered<Node> {
        Ok(planes(a)?
            .iter()
            .zip(planes(b)?)
            .fold(TRUE, |all, (&a, &b)| {
                let same = self.graph.same(a, b);
                self.graph.and(all, same)
            }))
    }
}
