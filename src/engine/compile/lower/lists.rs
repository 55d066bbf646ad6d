//! The built-ins on lists, and equality.

use super::statement::list;
use super::tables::Selector;
use super::{CellSym, Lowered, Lowering, Sym, may_raise, no_form};
use crate::engine::compile::graph::{NONE, Node, TRUE};
use crate::lang::ir::{Arithmetic, Comparison, Data, Measure};
use crate::model::value::{Type, Value};

impl Lowering<'_> {
    pub(super) fn on_data(&mut self, builtin: Data, args: &[Sym], ty: Type) -> Lowered<Sym> {
        Ok(match builtin {
            Data::Any if let Sym::Cells(_) = args[0] => self.measure(Measure::Any, args)?,
            Data::Length if let Sym::Cells(_) = args[0] => self.measure(Measure::Count, args)?,
            Data::Equal => Sym::Bool(self.equal(&args[0], &args[1])?),
            Data::Playing => self.playing()?,
            Data::Others => return no_form(),
            Data::InList => Sym::Bool(self.is_among(&args[0], &args[1])?),
            Data::Any => Sym::Bool(
                self.items(&args[0])?
                    .iter()
                    .fold(NONE, |found, item| self.graph.or(found, item.0)),
            ),
            Data::First | Data::Last => {
                let mut items = self.items(&args[0])?;
                if builtin == Data::Last {
                    items.reverse();
                }
                self.first_of(items)?
            }
            Data::Length => {
                let ones = self
                    .items(&args[0])?
                    .into_iter()
                    .map(|(present, _)| (present, Sym::Const(Value::Int(1))));
                self.fold_ints(Data::Sum, ones.collect())?
            }
            Data::Sum | Data::Min | Data::Max => {
                let ints = self.items(&args[0])?;
                self.fold_ints(builtin, ints)?
            }
            Data::Range => {
                let start = self.number(&args[0]).low;
                let end = self.number(&args[1]).high;
                if end.saturating_sub(start) >= 128 {
                    return no_form();
                }
                let item = |n| {
                    (
                        self.in_range(&Sym::Const(Value::Int(n)), &args[0], &args[1]),
                        Sym::Const(Value::Int(n)),
                    )
                };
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
            Data::AllInList => Sym::Bool(self.items(&args[0])?.into_iter().try_fold(
                TRUE,
                |all, (present, item)| {
                    let found = self.is_among(&item, &args[1])?;
                    let missing = self.graph.without(present, found);
                    Ok(self.graph.without(all, missing))
                },
            )?),
            Data::Order => self.order(&args[0], &args[1])?,
            Data::Number => self.number_at(&args[0], &args[1])?,
            Data::Numbers => self.numbers_at(&args[0], &args[1])?,
            Data::MapOf => self.map_of(&args[0])?,
            Data::Entries => {
                self.list_entries(&args[0], |key, value| Sym::Tuple(vec![key, value]))?
            }
            Data::Keys => self.list_entries(&args[0], |key, _| key)?,
            Data::Values => self.list_entries(&args[0], |_, value| value)?,
            Data::Lookup | Data::Get => self.value_at(&args[0], &args[1], args.get(2))?,
            Data::HasKey => Sym::Bool(self.has_key(&args[1], &args[0])?),
            Data::KeyCount => Sym::Const(Value::Int(self.entries(&args[0])?.len() as i64)),
            Data::AnyKey => Sym::Const(Value::Bool(!self.entries(&args[0])?.is_empty())),
            Data::IndexOf if !matches!(args[0], Sym::Const(_)) => {
                self.index_of(&args[0], &args[1])?
            }
            Data::Ends
            | Data::Slice
            | Data::Sort
            | Data::IndexOf
            | Data::LeastItem
            | Data::GreatestItem => {
                return no_form();
            }
            Data::ReverseText | Data::IndexOfText | Data::Replace | Data::Ints | Data::Dirs => {
                return no_form();
            }
            Data::Distinct => list(self.distinct(&args[0])?.0),
            Data::AllDifferent => Sym::Bool(self.distinct(&args[0])?.1),
            Data::Choices | Data::Combinations | Data::Symmetries | Data::NamedCell => {
                return no_form();
            }
            Data::InText | Data::Character | Data::Characters | Data::Int | Data::Upper => {
                return no_form();
            }
            Data::Lower | Data::Join | Data::Split | Data::Diagram | Data::Short => {
                return no_form();
            }
        })
    }

    /// The items that equal no earlier one, and where that is all of them.
    fn distinct(&mut self, list: &Sym) -> Lowered<(Vec<(Node, Sym)>, Node)> {
        let mut kept = Vec::new();
        let mut all_differ = TRUE;
        for (present, item) in self.items(list)? {
            self.spend(1 + kept.len())?;
            let is_known = self.is_among(&item, &Sym::List(kept.clone()))?;
            let is_repeat = self.graph.and(present, is_known);
            all_differ = self.graph.without(all_differ, is_repeat);
            kept.push((self.graph.without(present, is_known), item));
        }
        Ok((kept, all_differ))
    }

    /// The place of each item, where it is present; and how many are.
    pub(super) fn places(&mut self, items: &[(Node, Sym)]) -> Lowered<(Vec<Sym>, Sym)> {
        let mut places = Vec::new();
        let mut count = Sym::Const(Value::Int(0));
        // While each item implies the one before it, there is no gap.
        let mut before = Some(TRUE);
        for (n, &(present, _)) in (0..).zip(items) {
            self.spend(2)?;
            before = before
                .filter(|&before| self.graph.and(present, before) == present)
                .map(|_| present);
            places.push(if before.is_some() {
                Sym::Const(Value::Int(n))
            } else {
                count.clone()
            });
            let step = self.merge(
                present,
                Sym::Const(Value::Int(1)),
                Sym::Const(Value::Int(0)),
            )?;
            count = self.arithmetic(Arithmetic::Add, &count, &step)?;
        }
        Ok((places, count))
    }

    /// The first `most` items of a list with no gaps between them, and its whole length.
    pub(super) fn packed(
        &mut self,
        items: Vec<(Node, Sym)>,
        most: usize,
    ) -> Lowered<(Vec<(Node, Sym)>, Sym)> {
        let (places, length) = self.places(&items)?;
        let at = |n| {
            self.item_at(&items, &places, &Sym::Const(Value::Int(n as i64)))
                .transpose()
        };
        Ok(((0..most).map_while(at).collect::<Lowered<_>>()?, length))
    }

    /// Where there is an item at an index, and the item. `None` if there never is.
    fn item_at(
        &mut self,
        items: &[(Node, Sym)],
        places: &[Sym],
        at: &Sym,
    ) -> Lowered<Option<(Node, Sym)>> {
        let mut found: Option<(Node, Sym)> = None;
        self.spend(items.len() / 4)?;
        for ((present, item), place) in items.iter().zip(places) {
            let is_here = self.compare(Comparison::EQUAL, place, at);
            found = match (self.graph.and(*present, is_here), found) {
                (NONE, found) => found,
                (is_here, Some((is_there, other))) => Some((
                    self.graph.or(is_there, is_here),
                    self.merge(is_here, item.clone(), other)?,
                )),
                (is_here, None) => Some((is_here, item.clone())),
            };
        }
        Ok(found)
    }

    fn index_of(&mut self, list: &Sym, wanted: &Sym) -> Lowered<Sym> {
        let items = self.items(list)?;
        let (places, _) = self.places(&items)?;
        items.iter().zip(places).rev().try_fold(
            Sym::Const(Value::Int(-1)),
            |later, ((present, item), place)| {
                let same = self.equal(item, wanted)?;
                let is_here = self.graph.and(*present, same);
                self.merge(is_here, place, later)
            },
        )
    }

    fn same_items(&mut self, a: &Sym, b: &Sym) -> Lowered<Node> {
        let [these, those] = [self.items(a)?, self.items(b)?];
        let most = these.len().min(those.len());
        let (these, length) = self.packed(these, most)?;
        let (those, other_length) = self.packed(those, most)?;
        let same_length = self.compare(Comparison::EQUAL, &length, &other_length);
        these
            .iter()
            .zip(&those)
            .try_fold(same_length, |all, ((present, a), (_, b))| {
                let same = self.equal(a, b)?;
                let differs = self.graph.without(*present, same);
                Ok(self.graph.without(all, differs))
            })
    }

    pub(super) fn first_of(&mut self, items: Vec<(Node, Sym)>) -> Lowered<Sym> {
        let any = items
            .iter()
            .fold(NONE, |found, item| self.graph.or(found, item.0));
        self.unless(any);
        let mut items = items.into_iter().rev();
        let Some((_, fallback)) = items.next() else {
            return may_raise();
        };
        items.try_fold(fallback, |otherwise, (present, item)| {
            self.merge(present, item, otherwise)
        })
    }

    pub(super) fn item(&mut self, items: &Sym, at: &Sym) -> Lowered<Sym> {
        let at = self.number(at);
        if let Sym::Const(Value::List(items)) = items
            && !items.is_empty()
            && at.recipe.is_none()
        {
            self.narrow(at, [0, items.len() as i64 - 1]);
            return match items.get(at.low as usize).filter(|_| at.low == at.high) {
                Some(item) => Ok(Sym::Const(item)),
                None => self.look_up(Selector::Index(at.node), &items.iter().collect::<Vec<_>>()),
            };
        }
        let items = self.items(items)?;
        let (places, length) = self.places(&items)?;
        let Some((_, item)) = self.item_at(&items, &places, &Sym::Int(at))? else {
            return may_raise();
        };
        let last = self.arithmetic(Arithmetic::Subtract, &length, &Sym::Const(Value::Int(1)))?;
        let inside = self.in_range(&Sym::Int(at), &Sym::Const(Value::Int(0)), &last);
        self.unless(inside);
        Ok(item)
    }

    /// -1, 0 or 1, for two cells.
    fn order(&mut self, a: &Sym, b: &Sym) -> Lowered<Sym> {
        let geometry = self.graph.geometry;
        if let (Sym::Cell(CellSym::Near(a, TRUE)), Sym::Cell(CellSym::Near(b, TRUE)), true) =
            (a, b, geometry.has_even_steps())
        {
            return Ok(Sym::Const(Value::Int(
                (-a.up, a.right).cmp(&(-b.up, b.right)) as i64,
            )));
        }
        let mut rank = |cell: &Sym| {
            let (Sym::Cell(_) | Sym::Const(Value::Cell(_))) = cell else {
                return no_form();
            };
            let spot = self.spot(cell)?;
            let (key, cells) = self.key(&Sym::Cell(spot))?;
            let rank = |cell: &Value| {
                Value::Int(
                    geometry
                        .index(cell.as_cell())
                        .map_or(geometry.size() as i64, i64::from),
                )
            };
            self.look_up(key, &cells.iter().map(rank).collect::<Vec<_>>())
        };
        let a = rank(a)?;
        let b = rank(b)?;
        let int = |n| Sym::Const(Value::Int(n));
        let before = self.compare(Comparison::LESS, &a, &b);
        let after = self.compare(Comparison::GREATER, &a, &b);
        let other = self.merge(after, int(1), int(0))?;
        self.merge(before, int(-1), other)
    }

    fn is_among(&mut self, item: &Sym, items: &Sym) -> Lowered<Node> {
        self.items(items)?
            .into_iter()
            .try_fold(NONE, |found, (present, other)| {
                let same = self.equal(item, &other)?;
                let here = self.graph.and(present, same);
                Ok(self.graph.or(found, here))
            })
    }

    pub(super) fn equal(&mut self, a: &Sym, b: &Sym) -> Lowered<Node> {
        Ok(match (a, b) {
            (Sym::Cell(_), _) | (_, Sym::Cell(_)) => {
                let a = self.spot(a)?;
                let b = self.spot(b)?;
                let same = self.contains(&self.only(a), b);
                let on_a = self.on_board(a);
                let on_b = self.on_board(b);
                let either = self.graph.or(on_a, on_b);
                self.graph.select(either, same, TRUE)
            }
            (Sym::Layer(_), _) | (_, Sym::Layer(_)) => self.same_numbers(a, b)?,
            (Sym::Tuple(_), _) | (_, Sym::Tuple(_)) => self
                .parts(a)?
                .iter()
                .zip(&self.parts(b)?)
                .try_fold(TRUE, |all, (a, b)| {
                let same = self.equal(a, b)?;
                Ok(self.graph.and(all, same))
            })?,
            (Sym::List(_), _) | (_, Sym::List(_)) => self.same_items(a, b)?,
            (Sym::Map(_), _) | (_, Sym::Map(_)) => {
                self.paired(a, b)?.iter().try_fold(TRUE, |all, (_, a, b)| {
                    let same = self.equal(a, b)?;
                    Ok(self.graph.and(all, same))
                })?
            }
            (Sym::Cells(_), _) | (_, Sym::Cells(_)) => {
                let [a, b] = [self.set(a)?, self.set(b)?];
                let [forth, back] = [self.is_subset(&a, &b), self.is_subset(&b, &a)];
                self.graph.and(forth, back)
            }
            (Sym::Int(..), _) | (_, Sym::Int(..)) => self.compare(Comparison::EQUAL, a, b),
            _ => {
                let these = self.options(a)?;
                let those = self.options(b)?;
                let pairs = these.iter().flat_map(|x| {
                    those
                        .iter()
                        .filter(move |y| x.1 == y.1)
                        .map(move |y| (x.0, y.0))
                });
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
            let better = self.compare(
                if builtin == Data::Min {
                    Comparison::LESS
                } else {
                    Comparison::GREATER
                },
                &n,
                &so_far,
            );
            let better = self.graph.and(present, better);
            self.merge(better, n, so_far)
        })
    }
}
