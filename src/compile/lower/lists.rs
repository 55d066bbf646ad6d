//! The built-ins on lists, and equality.

use super::statement::list;
use super::tables::Key;
use super::{Lowered, Lowering, Spot, Sym, may_raise, no_form};
use crate::compile::graph::{NONE, Node, TRUE};
use crate::ir::{Arithmetic, Comparison, Data, Type, Value};

impl Lowering<'_> {
    pub(super) fn on_data(&mut self, builtin: Data, args: &[Sym], ty: Type) -> Lowered<Sym> {
        Ok(match builtin {
            Data::Equal => Sym::Bool(self.equal(&args[0], &args[1])?),
            Data::InList => Sym::Bool(self.is_among(&args[0], &args[1])?),
            Data::Any => Sym::Bool(self.items(&args[0])?.iter().fold(NONE, |found, item| self.graph.or(found, item.0))),
            Data::First | Data::Last => {
                let mut items = self.items(&args[0])?;
                if builtin == Data::Last {
                    items.reverse();
                }
                self.first_of(items)?
            }
            Data::Length => {
                let ones = self.items(&args[0])?.into_iter().map(|(present, _)| (present, Sym::Const(Value::Int(1))));
                self.fold_ints(Data::Sum, ones.collect())?
            }
            Data::Sum | Data::Min | Data::Max => {
                let ints = self.items(&args[0])?;
                self.fold_ints(builtin, ints)?
            }
            Data::Range => {
                let (start, end) = (self.number(&args[0]).low, self.number(&args[1]).high);
                if end.saturating_sub(start) >= 128 {
                    return no_form();
                }
                let item =
                    |n| (self.in_range(&Sym::Const(Value::Int(n)), &args[0], &args[1]), Sym::Const(Value::Int(n)));
                list((start..=end).map(item).collect())
            }
            Data::Concat if ty == Type::Text => return no_form(),
            Data::Concat => list([self.items(&args[0])?, self.items(&args[1])?].concat()),
            Data::Without => {
                let mut items = self.items(&args[0])?;
                for (present, item) in &mut items {
                    self.spend(1)?;
                    let goes = self.is_among(item, &args[1])?;
                    *present = self.graph.without(*present, goes);
                }
                list(items)
            }
            Data::Item => self.item(&args[0], &args[1])?,
            Data::Pick => {
                let mut items = self.items(&args[1])?;
                for (present, item) in &mut items {
                    *item = self.under(*present, |this| this.item(&args[0], item))?;
                }
                list(items)
            }
            Data::Reverse => list(self.items(&args[0])?.into_iter().rev().collect()),
            Data::ListCells => list(self.items(&args[0])?),
            Data::AllInList => {
                Sym::Bool(self.items(&args[0])?.into_iter().try_fold(TRUE, |all, (present, item)| {
                    let found = self.is_among(&item, &args[1])?;
                    let missing = self.graph.without(present, found);
                    Ok(self.graph.without(all, missing))
                })?)
            }
            Data::Order => self.order(&args[0], &args[1])?,
            Data::Number => self.number_at(&args[0], &args[1])?,
            Data::Numbers => self.numbers_at(&args[0], &args[1])?,
            Data::MapOf
            | Data::Entries
            | Data::Lookup
            | Data::HasKey
            | Data::Get
            | Data::Ends
            | Data::Keys
            | Data::Values
            | Data::KeyCount
            | Data::AnyKey => return no_form(),
            Data::Slice | Data::Sort | Data::IndexOf | Data::LeastItem | Data::GreatestItem => return no_form(),
            Data::ReverseText | Data::IndexOfText | Data::Replace | Data::Ints | Data::Dirs => return no_form(),
            Data::Distances | Data::Costs => return no_form(),
            Data::Distinct | Data::Symmetries | Data::NamedCell => return no_form(),
            Data::InText | Data::Character | Data::Characters | Data::Int | Data::Upper => {
                return no_form();
            }
            Data::Lower | Data::Join | Data::Split | Data::Diagram | Data::Short => return no_form(),
        })
    }

    fn first_of(&mut self, items: Vec<(Node, Sym)>) -> Lowered<Sym> {
        let any = items.iter().fold(NONE, |found, item| self.graph.or(found, item.0));
        self.unless(any);
        let mut items = items.into_iter().rev();
        let Some((_, fallback)) = items.next() else { return may_raise() };
        items.try_fold(fallback, |otherwise, (present, item)| self.merge(present, item, otherwise))
    }

    fn item(&mut self, items: &Sym, at: &Sym) -> Lowered<Sym> {
        let at = self.number(at);
        if let Sym::Const(Value::List(items)) = items
            && !items.is_empty()
            && at.recipe.is_none()
        {
            self.narrow(at, [0, items.len() as i64 - 1]);
            return match items.get(at.low as usize).filter(|_| at.low == at.high) {
                Some(item) => Ok(Sym::Const(item)),
                None => self.look_up(Key::Index(at.node), &items.iter().collect::<Vec<_>>()),
            };
        }
        let (mut place, mut found) = (Sym::Const(Value::Int(0)), None);
        for (present, item) in self.items(items)? {
            self.spend(2)?;
            let here = self.compare(Comparison::EQUAL, &place, &Sym::Int(at));
            let here = self.graph.and(present, here);
            found = Some(match found {
                Some(other) => self.merge(here, item, other)?,
                None => item,
            });
            let step = self.merge(present, Sym::Const(Value::Int(1)), Sym::Const(Value::Int(0)))?;
            place = self.arithmetic(Arithmetic::Add, &place, &step)?;
        }
        let last = self.arithmetic(Arithmetic::Subtract, &place, &Sym::Const(Value::Int(1)))?;
        let inside = self.in_range(&Sym::Int(at), &Sym::Const(Value::Int(0)), &last);
        self.unless(inside);
        found.map_or_else(may_raise, Ok)
    }

    /// -1, 0 or 1, for two cells.
    fn order(&mut self, a: &Sym, b: &Sym) -> Lowered<Sym> {
        let geometry = self.graph.geometry;
        if let (Sym::Cell(Spot::Near(a, TRUE)), Sym::Cell(Spot::Near(b, TRUE)), false) = (a, b, geometry.wrap) {
            return Ok(Sym::Const(Value::Int((-a.up, a.right).cmp(&(-b.up, b.right)) as i64)));
        }
        let mut rank = |cell: &Sym| {
            let (Sym::Cell(_) | Sym::Const(Value::Cell(_))) = cell else { return no_form() };
            let spot = self.spot(cell)?;
            let (key, cells) = self.key(&Sym::Cell(spot))?;
            let rank =
                |cell: &Value| Value::Int(geometry.index(cell.as_cell()).map_or(geometry.size() as i64, i64::from));
            self.look_up(key, &cells.iter().map(rank).collect::<Vec<_>>())
        };
        let (a, b, int) = (rank(a)?, rank(b)?, |n| Sym::Const(Value::Int(n)));
        let (before, after) = (self.compare(Comparison::LESS, &a, &b), self.compare(Comparison::GREATER, &a, &b));
        let other = self.merge(after, int(1), int(0))?;
        self.merge(before, int(-1), other)
    }

    fn is_among(&mut self, item: &Sym, items: &Sym) -> Lowered<Node> {
        self.items(items)?.into_iter().try_fold(NONE, |found, (present, other)| {
            let same = self.equal(item, &other)?;
            let here = self.graph.and(present, same);
            Ok(self.graph.or(found, here))
        })
    }

    fn equal(&mut self, a: &Sym, b: &Sym) -> Lowered<Node> {
        Ok(match (a, b) {
            (Sym::Cell(_), _) | (_, Sym::Cell(_)) => {
                let (a, b) = (self.spot(a)?, self.spot(b)?);
                let (same, on_a, on_b) = (self.contains(&self.only(a), b), self.on_board(a), self.on_board(b));
                let either = self.graph.or(on_a, on_b);
                self.graph.select(either, same, TRUE)
            }
            (Sym::Layer(_), _) | (_, Sym::Layer(_)) => self.same_numbers(a, b)?,
            (Sym::Tuple(_), _) | (_, Sym::Tuple(_)) => {
                self.parts(a)?.iter().zip(&self.parts(b)?).try_fold(TRUE, |all, (a, b)| {
                    let same = self.equal(a, b)?;
                    Ok(self.graph.and(all, same))
                })?
            }
            (Sym::Int(..), _) | (_, Sym::Int(..)) => self.compare(Comparison::EQUAL, a, b),
            _ => {
                let (these, those) = (self.options(a)?, self.options(b)?);
                let pairs =
                    these.iter().flat_map(|x| those.iter().filter(move |y| x.1 == y.1).map(move |y| (x.0, y.0)));
                pairs.fold(NONE, |found, (x, y)| {
                    let both = self.graph.and(x, y);
                    self.graph.or(found, both)
                })
            }
        })
    }

    pub(super) fn fold_ints(&mut self, builtin: Data, mut ints: Vec<(Node, Sym)>) -> Lowered<Sym> {
        let start = match ints.iter().position(|int| int.0 == TRUE) {
            Some(at) => ints.remove(at).1,
            None if builtin == Data::Sum => Sym::Const(Value::Int(0)),
            // Any of them will do to start from, and it is an error if there is none.
            None => self.first_of(ints.clone())?,
        };
        ints.into_iter().try_fold(start, |so_far, (present, n)| {
            self.spend(1)?;
            if builtin == Data::Sum {
                let more = self.merge(present, n, Sym::Const(Value::Int(0)))?;
                return self.arithmetic(Arithmetic::Add, &so_far, &more);
            }
            let better =
                self.compare(if builtin == Data::Min { Comparison::LESS } else { Comparison::GREATER }, &n, &so_far);
            let better = self.graph.and(present, better);
            self.merge(better, n, so_far)
        })
    }
}
