//! Built-ins.

use super::statement::list;
use super::{Lowered, Lowering, Set, Spot, Sym, decline};
use crate::compile::graph::{NONE, Node, Op, TRUE, UNKNOWN};
use crate::compile::outcome_code;
use crate::grid::{Dir, Kinds, Outcome, Piece, reach};
use crate::ir::{Arithmetic, Builtin, Comparison, Expr, ExprKind, Type, Value};

impl Lowering<'_> {
    /// `call` gives the result's type and place.
    pub fn apply(&mut self, builtin: Builtin, args: &[Sym], call: &Expr) -> Lowered<Sym> {
        if let Some(merged) = self.for_each_option(args, |this, args| this.apply(builtin, args, call))? {
            return Ok(merged);
        }
        if let Some(constant) = self.constant(builtin, args, call)? {
            return Ok(Sym::Const(constant));
        }
        match call.ty {
            Type::Cells if !matches!(builtin, Builtin::Index | Builtin::First | Builtin::Last) => {
                self.cells(builtin, args).map(Sym::Cells)
            }
            Type::Bool if !matches!(builtin, Builtin::Index | Builtin::First | Builtin::Last) => {
                self.condition(builtin, args).map(Sym::Bool)
            }
            _ => self.other(builtin, args, call),
        }
    }

    /// The value, if the arguments are constants and the built-in does not look at what is on the board.
    fn constant(&mut self, builtin: Builtin, args: &[Sym], call: &Expr) -> Lowered<Option<Value>> {
        use Builtin as B;
        let typed = |value: &Value| {
            Expr::constant(
                value.clone(),
                if let Value::Cells(_) = value { Type::Cells } else { Type::Nothing },
                call.span,
            )
        };
        let constants = args.iter().map(|arg| if let Sym::Const(value) = arg { Some(typed(value)) } else { None });
        let Some(args) = constants.collect::<Option<Box<[Expr]>>>() else { return Ok(None) };
        let covers = |arg: &Expr| {
            matches!(arg.as_const().and_then(|value| value.items().first()), Some(Value::Piece(_) | Value::Mark(_)))
        };
        let looks = match builtin {
            B::ToCells | B::Where => covers(&args[0]),
            B::Empty
            | B::Mine
            | B::Theirs
            | B::PieceAt
            | B::Flips
            | B::Score
            | B::Board
            | B::Over
            | B::Winner
            | B::Solved
            | B::Moves => true,
            B::Range => args.iter().any(|bound| bound.as_const().is_some_and(|n| n.as_int().unsigned_abs() > 1 << 16)),
            _ => false,
        };
        if looks {
            return Ok(None);
        }
        self.fold(&Expr { kind: ExprKind::Builtin(builtin, args), ..call.clone() }).map(Some)
    }

    fn cells(&mut self, builtin: Builtin, args: &[Sym]) -> Lowered<Set> {
        use Builtin as B;
        Ok(match (builtin, args) {
            (B::ToCells, [inner]) => self.set(inner)?,
            (B::Empty, _) => {
                let occupied = self.holding(Kinds::ANY_PIECE);
                self.difference(&Set::fixed(self.graph.board), &occupied)
            }
            (B::Mine | B::Theirs, _) => {
                let Some(me) = self.world.players.get(usize::from(self.turn)) else {
                    return decline("there are no players");
                };
                self.holding(if builtin == B::Mine { me.kinds } else { self.world.opposing(me.piece) })
            }
            (B::Union | B::Intersect | B::Difference, [a, b]) => {
                let (a, b) = (self.set(a)?, self.set(b)?);
                self.spend((a.points.len() + b.points.len()) / 4)?;
                match builtin {
                    B::Union => self.union(&a, &b),
                    B::Intersect => self.intersection(&a, &b),
                    _ => self.difference(&a, &b),
                }
            }
            (B::Spread, [from, dirs]) => {
                let from = self.set(from)?;
                self.along_each(dirs, |this, dir| this.shifted(&from, dir))?
            }
            (B::Ray, [from, dirs, through]) => {
                let (from, through) = (self.spot(from)?, self.set(through)?);
                self.along_each(dirs, |this, dir| this.ray(from, dir, &through))?
            }
            (B::Flood, [from, Sym::Const(dirs), through]) => {
                let (from, through) = (self.set(from)?.whole(), self.set(through)?.whole());
                let dirs: Vec<Dir> = dirs.items().iter().map(|dir| self.normal(dir.as_dir())).collect();
                let strides = self.graph.strides(dirs);
                Set::fixed(self.graph.apply(Op::Flood(strides), [from, through, NONE]))
            }
            (B::Flips, [Sym::Const(piece), at]) => {
                let (piece, at) = (piece.as_piece(), self.spot(at)?);
                let opposing = self.holding(self.world.opposing(piece).without(Kinds::of(piece)));
                self.flips(piece, at, &Sym::Const(Value::dirs(&Dir::AROUND)), &opposing)?
            }
            (B::Row | B::Column, [n]) => {
                let geometry = self.graph.geometry;
                (1..=geometry.width.max(geometry.height).into()).fold(Set::fixed(NONE), |all, k| {
                    let chosen = self.compare(Comparison::EQUAL, n, &Sym::Const(Value::Int(k)));
                    let line = self.graph.cells(&if builtin == B::Row {
                        reach::row(geometry, k)
                    } else {
                        reach::column(geometry, k)
                    });
                    self.merge_sets(chosen, &Set::fixed(line), &all)
                })
            }
            _ => return decline("this has no compiled form"),
        })
    }

    fn condition(&mut self, builtin: Builtin, args: &[Sym]) -> Lowered<Node> {
        use Builtin as B;
        Ok(match (builtin, args) {
            (B::InSet, [cell, set]) => {
                let (cell, set) = (self.spot(cell)?, self.set(set)?);
                self.contains(&set, cell)
            }
            (B::AllInSet, [cells, set]) => {
                let set = self.set(set)?;
                self.items(cells)?.into_iter().try_fold(TRUE, |all, (present, cell)| {
                    let cell = self.spot(&cell)?;
                    let inside = self.contains(&set, cell);
                    let left_out = self.graph.without(present, inside);
                    Ok(self.graph.without(all, left_out))
                })?
            }
            (B::Subset | B::SameSet, [a, b]) => {
                let (a, b) = (self.set(a)?, self.set(b)?);
                let (forth, back) =
                    (self.is_subset(&a, &b), if builtin == B::Subset { TRUE } else { self.is_subset(&b, &a) });
                self.graph.and(forth, back)
            }
            (B::Equal, [a, b]) => self.equal(a, b)?,
            (B::InList, [item, items]) => {
                self.items(items)?.into_iter().try_fold(NONE, |found, (present, other)| {
                    let same = self.equal(item, &other)?;
                    let here = self.graph.and(present, same);
                    Ok(self.graph.or(found, here))
                })?
            }
            (B::InRange, [n, low, high]) => {
                let (above, below) =
                    (self.compare(Comparison::AT_LEAST, n, low), self.compare(Comparison::AT_MOST, n, high));
                self.graph.and(above, below)
            }
            (B::Any, [Sym::Cells(set)]) => self.any(set),
            (B::Any, [items]) => self.items(items)?.iter().fold(NONE, |found, item| self.graph.or(found, item.0)),
            (B::Line, [set, Sym::Const(length)]) => {
                let set = self.set(set)?;
                self.line(set.whole(), length.as_int())
            }
            (B::Over, _) => {
                let outcome = self.outcome()?;
                self.graph.any(outcome)
            }
            (B::Solved, _) if self.world.turns() == 1 => self.outcome_is(Outcome::Won(0))?,
            (B::Solved, _) => NONE,
            _ => return decline("this has no compiled form"),
        })
    }

    fn other(&mut self, builtin: Builtin, args: &[Sym], call: &Expr) -> Lowered<Sym> {
        use Builtin as B;
        let geometry = self.graph.geometry;
        Ok(match (builtin, args) {
            (B::Step, [cell, Sym::Const(dir)]) => {
                let cell = self.spot(cell)?;
                Sym::Cell(self.step(cell, dir.as_dir()))
            }
            (B::Between, [Sym::Cell(Spot::Near(to, a)), Sym::Cell(Spot::Near(from, b))]) if !geometry.wrap => {
                let both = self.graph.and(*a, *b);
                self.unless(both);
                to.plus(from.opposite())
                    .map_or_else(|| decline("this may overflow"), |dir| Ok(Sym::Const(Value::Dir(dir))))?
            }
            (B::PieceAt, [cell]) => {
                let cell = self.spot(cell)?;
                self.piece_at(cell)
            }
            (B::Where, [cells]) => {
                let set = self.set(cells)?.whole();
                let (only, any) = (self.only_cell(set), self.graph.any(set));
                self.unless(any);
                Sym::Cell(only)
            }
            (B::First | B::Last, [Sym::Cells(set)]) => {
                let any = self.any(set);
                self.unless(any);
                Sym::Cell(Spot::Fixed(
                    self.graph.of_set(if builtin == B::First { Op::First } else { Op::Last }, set.whole()),
                ))
            }
            (B::First | B::Last, [items]) => {
                let mut items = self.items(items)?;
                if builtin == B::First {
                    items.reverse();
                }
                let any = items.iter().fold(NONE, |found, item| self.graph.or(found, item.0));
                self.unless(any);
                let mut items = items.into_iter();
                let Some((_, fallback)) = items.next() else { return decline("this may raise an error") };
                items.try_fold(fallback, |otherwise, (present, item)| self.merge(present, item, otherwise))?
            }
            (B::Count, [Sym::Cells(set)]) => {
                Sym::Int(self.graph.of_set(Op::Count, set.whole()), 0, geometry.size() as i64)
            }
            (B::Count, [items]) => {
                let ones = self.items(items)?.into_iter().map(|(present, _)| (present, Sym::Const(Value::Int(1))));
                self.fold_ints(B::Sum, ones.collect())?
            }
            (B::Sum | B::Min | B::Max, _) => {
                let each = |arg: &Sym| {
                    if let Sym::List(_) | Sym::Const(Value::List(_)) = arg {
                        self.items(arg)
                    } else {
                        Ok(vec![(TRUE, arg.clone())])
                    }
                };
                let ints = args.iter().map(each).collect::<Lowered<Vec<_>>>()?;
                self.fold_ints(builtin, ints.concat())?
            }
            (B::Abs, [n]) => {
                let negated = self.arithmetic(Arithmetic::Subtract, &Sym::Const(Value::Int(0)), n)?;
                self.fold_ints(B::Max, vec![(TRUE, n.clone()), (TRUE, negated)])?
            }
            (B::ColOf | B::RowOf, [cell]) => self.coordinate(builtin, cell)?,
            (B::Slide, [from, Sym::Const(dir), through]) => {
                let (from, through) = (self.spot(from)?, self.set(through)?);
                let ray = self.ray(from, dir.as_dir(), &through);
                let (path, passed) = (self.union(&ray, &Set::of(from)), self.shifted(&ray, dir.as_dir().opposite()));
                Sym::Cell(Spot::Fixed(self.difference(&path, &passed).whole()))
            }
            (B::Range, [low, high])
                if let (start, end) = (self.number(low).1, self.number(high).2)
                    && end.saturating_sub(start) < 128 =>
            {
                let item = |n| {
                    let n = Sym::Const(Value::Int(n));
                    Ok((self.condition(B::InRange, &[n.clone(), low.clone(), high.clone()])?, n))
                };
                list((start..=end).map(item).collect::<Lowered<_>>()?)
            }
            (B::Concat, [a, b]) if call.ty != Type::Text => list([self.items(a)?, self.items(b)?].concat()),
            (B::Without, [items, unwanted]) => {
                let mut items = self.items(items)?;
                for (present, item) in &mut items {
                    self.spend(1)?;
                    let goes = self.condition(B::InList, &[item.clone(), unwanted.clone()])?;
                    *present = self.graph.without(*present, goes);
                }
                list(items)
            }
            (B::Score, [Sym::Const(piece)]) if let Some(player) = self.world.player_of(piece.as_piece()) => {
                self.score(player)?
            }
            (B::Winner, _) => (0..self.world.players.len() as u8).try_fold(
                Sym::Const(Value::Piece(Piece::NONE)),
                |others, player| {
                    let won = self.outcome_is(Outcome::Won(player))?;
                    self.merge(won, Sym::Const(Value::Piece(self.world.players[usize::from(player)].piece)), others)
                },
            )?,
            _ => return decline("this has no compiled form"),
        })
    }

    /// Notes that the evaluator raises an error unless `condition` holds.
    fn unless(&mut self, condition: Node) {
        let failed = self.graph.not(condition);
        self.trouble(failed);
    }

    /// A set of at most one cell, as that cell.
    pub fn only_cell(&mut self, set: Node) -> Spot {
        let first = self.graph.of_set(Op::First, set);
        let alone = self.graph.same(set, first);
        self.unless(alone);
        Spot::Fixed(set)
    }

    pub fn piece_at(&mut self, cell: Spot) -> Sym {
        let (mut options, mut vacant) = (Vec::new(), TRUE);
        for (kind, plane) in (1..).zip(self.board.pieces.clone()) {
            let here = self.contains(&plane, cell);
            options.push((here, Value::Piece(Piece(kind))));
            vacant = self.graph.without(vacant, here);
        }
        options.push((vacant, Value::Piece(Piece::NONE)));
        // A piece that is surely there rules out the others, even where that could not be proved of each.
        let certain = options.iter().any(|option| option.0 == TRUE);
        options.retain(|option| option.0 == TRUE || (option.0 != NONE && !certain));
        Sym::OneOf(options)
    }

    fn equal(&mut self, a: &Sym, b: &Sym) -> Lowered<Node> {
        Ok(match (a, b) {
            (Sym::Cell(_), _) | (_, Sym::Cell(_)) => {
                let (a, b) = (self.spot(a)?, self.spot(b)?);
                let (same, on_a, on_b) = (self.contains(&Set::of(a), b), self.on_board(a), self.on_board(b));
                let either = self.graph.or(on_a, on_b);
                self.graph.select(either, same, TRUE)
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

    fn line(&mut self, set: Node, length: i64) -> Node {
        let geometry = self.graph.geometry;
        let axes = [Dir::R, Dir::B, Dir { right: 1, up: -1 }, Dir { right: -1, up: -1 }].into_iter();
        let longest = |dir: Dir| reach::period(geometry, Dir { right: dir.right.abs(), ..dir }) as i64;
        let axes: Vec<Dir> = axes.filter(|&dir| longest(dir) >= length).collect();
        match length {
            ..=0 => TRUE,
            1 => self.graph.any(set),
            _ if geometry.wrap => axes.into_iter().fold(NONE, |found, dir| {
                let ends = (1..length).fold(set, |ends, _| {
                    let next = self.graph.shift(ends, self.normal(dir));
                    self.graph.and(next, set)
                });
                let any = self.graph.any(ends);
                self.graph.or(found, any)
            }),
            _ => {
                let strides = self.graph.strides(axes);
                self.graph.apply(Op::Line(strides, length.min(1 << 15) as u16), [set, NONE, NONE])
            }
        }
    }

    fn coordinate(&mut self, builtin: Builtin, cell: &Sym) -> Lowered<Sym> {
        let (geometry, cell) = (self.graph.geometry, self.spot(cell)?);
        let on_board = self.on_board(cell);
        self.unless(on_board);
        let int = |n: u16| Sym::Const(Value::Int(n.into()));
        let index = Sym::Int(
            if let Spot::Fixed(cell) = cell { self.graph.of_set(Op::Index, cell) } else { UNKNOWN },
            0,
            geometry.size() as i64,
        );
        let op = if builtin == Builtin::ColOf { Arithmetic::Remainder } else { Arithmetic::Divide };
        let from_zero = self.arithmetic(op, &index, &int(geometry.width))?;
        if builtin == Builtin::RowOf && !geometry.rows_down {
            return self.arithmetic(Arithmetic::Subtract, &int(geometry.height), &from_zero);
        }
        self.arithmetic(Arithmetic::Add, &from_zero, &int(1))
    }

    fn fold_ints(&mut self, builtin: Builtin, mut ints: Vec<(Node, Sym)>) -> Lowered<Sym> {
        let start = match ints.iter().position(|int| int.0 == TRUE) {
            Some(at) => ints.remove(at).1,
            None if builtin == Builtin::Sum => Sym::Const(Value::Int(0)),
            None => return decline("this may raise an error"),
        };
        ints.into_iter().try_fold(start, |so_far, (present, n)| {
            self.spend(1)?;
            if builtin == Builtin::Sum {
                let more = self.merge(present, n, Sym::Const(Value::Int(0)))?;
                return self.arithmetic(Arithmetic::Add, &so_far, &more);
            }
            let better =
                self.compare(if builtin == Builtin::Min { Comparison::LESS } else { Comparison::GREATER }, &n, &so_far);
            let better = self.graph.and(present, better);
            self.merge(better, n, so_far)
        })
    }

    pub fn score(&mut self, player: u8) -> Lowered<Sym> {
        let Some(score) = self.world.score.as_ref().filter(|_| self.calls < super::MOST_CALLS) else {
            return decline("this may raise an error");
        };
        self.calls += 1;
        let turn = std::mem::replace(&mut self.turn, player);
        let value = self.formula(&score.expr);
        (self.turn, self.calls) = (turn, self.calls - 1);
        value
    }

    /// An expression with a frame of its own.
    pub fn formula(&mut self, expr: &Expr) -> Lowered<Sym> {
        let outer = std::mem::replace(&mut self.frame, self.variables.len());
        let value = self.scoped(|this| this.expr(expr));
        self.frame = outer;
        value
    }

    fn outcome(&mut self) -> Lowered<Node> {
        let Some((node, asked)) = &mut self.outcome else { return decline("it asks a question") };
        *asked = true;
        Ok(*node)
    }

    fn outcome_is(&mut self, outcome: Outcome) -> Lowered<Node> {
        let (actual, code) = (self.outcome()?, self.graph.int(outcome_code(Some(outcome)) as i64));
        Ok(self.graph.same(actual, code))
    }
}
