//! Built-ins.

use super::spatial::dirs;
use super::tables::{Callee, PureCall};
use super::{CellSym, Interval, Lowered, Lowering, Set, Sym, decline, may_raise, no_form};
use crate::base::diagnostic::Span;
use crate::engine::compile::graph::{LaneOp, NONE, Node, TRUE, Table, UNKNOWN, word_of};
use crate::engine::compile::outcome_code;
use crate::lang::ir::{
    Arithmetic, Builtin, Comparison, Data, Expr, Measure, Question, Reads, Sets, Words,
};
use crate::model::grid::{CellSet, Dir, Kinds, Piece, reach};
use crate::model::position::Outcome;
use crate::model::value::{Type, Value};

/// A range with an end beyond this is not listed while compiling.
const LONGEST_RANGE: u64 = 1 << 16;

pub(super) fn asks<T>() -> Lowered<T> {
    decline(
        "it asks a question",
        "let the goal look only at the position, `over`, `winner` and `solved`",
    )
}

/// The value of an argument that must not depend on the position.
pub(super) fn constant(arg: &Sym) -> Lowered<&Value> {
    if let Sym::Const(value) = arg {
        Ok(value)
    } else {
        no_form()
    }
}

impl Lowering<'_> {
    /// `ty` is that of the result.
    pub fn apply(&mut self, builtin: Builtin, args: &[Sym], ty: Type, span: Span) -> Lowered<Sym> {
        if let Some(merged) =
            self.for_each_option(args, |this, args| this.apply(builtin, args, ty, span))?
        {
            return Ok(merged);
        }
        let call = PureCall {
            callee: Callee::Builtin(builtin),
            types: &[],
            result: ty,
            span,
        };
        let can_fold = self.can_fold(builtin, args);
        if let (true, Ok(values)) = (
            can_fold,
            args.iter().map(|arg| constant(arg).cloned()).collect(),
        ) {
            return self
                .fold(call, values)?
                .map_or_else(may_raise, |value| Ok(Sym::Const(value)));
        }
        let progress = self.progress;
        self.lower(builtin, args, ty, span).or_else(|declined| {
            self.progress = progress;
            if can_fold {
                self.tabulate(call, args).map_err(|_| declined)
            } else {
                Err(declined)
            }
        })
    }

    fn lower(&mut self, builtin: Builtin, args: &[Sym], ty: Type, span: Span) -> Lowered<Sym> {
        match builtin {
            Builtin::Spatial(builtin) => self.spatial(builtin, args, span),
            Builtin::Words(builtin) => self.on_words(builtin, args, span),
            Builtin::Sets(builtin) => self.make_set(builtin, args).map(Sym::Cells),
            Builtin::Measure(builtin) => self.measure(builtin, args),
            Builtin::Data(builtin) => self.on_data(builtin, args, ty),
            Builtin::Question(builtin) => self.question(builtin),
            Builtin::Io(_) => no_form(),
        }
    }

    /// Whether it does not look at what is on the board, and gives nothing huge.
    fn can_fold(&self, builtin: Builtin, args: &[Sym]) -> bool {
        let values: Vec<&Value> = args
            .iter()
            .filter_map(|arg| {
                if let Sym::Const(value) = arg {
                    Some(value)
                } else {
                    None
                }
            })
            .collect();
        let is_kind = |value: &Value| matches!(value, Value::Piece(_) | Value::Mark(_));
        let folds = match builtin.reads() {
            Reads::Nothing | Reads::Shape | Reads::Turn => true,
            Reads::Covered => !values.iter().any(|value| {
                if let Value::List(list) = value {
                    list.iter().any(|item| is_kind(&item))
                } else {
                    is_kind(value)
                }
            }),
            Reads::Order => !self.world.has_outs(),
            Reads::Result
            | Reads::Line
            | Reads::Pieces
            | Reads::Record
            | Reads::Moves
            | Reads::Game
            | Reads::Luck
            | Reads::Outside => false,
        };
        folds
            && !(builtin == Data::Range.into()
                && values
                    .iter()
                    .any(|end| end.as_int().unsigned_abs() > LONGEST_RANGE))
    }

    fn make_set(&mut self, builtin: Sets, args: &[Sym]) -> Lowered<Set> {
        Ok(match builtin {
            Sets::Cells => self.set(&args[0])?,
            Sets::Empty => {
                let occupied = self.holding(Kinds::ANY_PIECE);
                self.difference(&Set::fixed(self.graph.board), &occupied)
            }
            Sets::Mine | Sets::Theirs => {
                let Some(me) = self.world.players.get(usize::from(self.turn)) else {
                    return may_raise();
                };
                self.holding(if builtin == Sets::Mine {
                    me.kinds
                } else {
                    self.world.opposing(me.piece)
                })
            }
            Sets::Ours if self.world.players.is_empty() => return may_raise(),
            Sets::Ours => self.holding(self.world.allied(self.turn)),
            Sets::Owned => match self.world.player_of(constant(&args[0])?.as_piece()) {
                Some(player) => self.holding(self.world.players[usize::from(player)].kinds),
                None => return may_raise(),
            },
            Sets::Union => self.combine_sets(args, Self::union)?,
            Sets::Intersection => self.combine_sets(args, Self::intersection)?,
            Sets::Difference => self.combine_sets(args, Self::difference)?,
            Sets::Step => {
                let from = self.set(&args[0])?;
                self.shifted(&from, constant(&args[1])?.as_dir())
            }
            Sets::Spread => {
                let from = self.set(&args[0])?;
                match self.fan(&from, &args[1]) {
                    Some(dirs) => Set::fixed(self.graph.fan(
                        LaneOp::Spread,
                        dirs,
                        [from.base, NONE, NONE],
                    )),
                    None => self.along_each(&args[1], |this, dir| this.shifted(&from, dir))?,
                }
            }
            Sets::Ray => {
                let from = self.spot(&args[0])?;
                let through = self.set(&args[2])?;
                self.along_each(&args[1], |this, dir| this.ray(from, dir, &through))?
            }
            Sets::Flood => {
                let from = self.set(&args[0])?.whole();
                let through = self.set(&args[2])?.whole();
                Set::fixed(self.flood(from, &dirs(&args[1])?, through, None)?)
            }
            Sets::Flips => {
                let piece = constant(&args[0])?.as_piece();
                let at = self.spot(&args[1])?;
                let opposing = self.holding(self.world.opposing(piece).without(Kinds::of(piece)));
                self.flips(piece, at, &args[2], &opposing)?
            }
            Sets::Row | Sets::Column => {
                let geometry = self.graph.geometry;
                let cells = if builtin == Sets::Row {
                    reach::row
                } else {
                    reach::column
                };
                (1..=geometry.width.max(geometry.height).into()).fold(Set::fixed(NONE), |all, k| {
                    let chosen =
                        self.compare(Comparison::EQUAL, &args[0], &Sym::Const(Value::Int(k)));
                    let line = self.graph.cells(&cells(geometry, k));
                    self.merge_sets(chosen, &Set::fixed(line), &all)
                })
            }
            Sets::Sight => {
                let from = self.set(&args[0])?;
                let through = self.set(&args[2])?;
                self.need_own_sights(&from)?;
                match self
                    .fan(&from, &args[1])
                    .filter(|_| self.graph.geometry.has_even_steps())
                {
                    Some(dirs) => Set::fixed(self.graph.fan(
                        LaneOp::Sight,
                        dirs,
                        [from.base, through.whole(), NONE],
                    )),
                    None => {
                        self.along_each(&args[1], |this, dir| this.sight(&from, dir, &through))?
                    }
                }
            }
            Sets::Rectangle => {
                let corners = [self.spot(&args[0])?, self.spot(&args[1])?];
                self.rectangle(corners)
            }
            Sets::Compared => self.compared(
                &args[0],
                &args[1],
                Comparison::from_bits(constant(&args[2])?.as_int()),
            )?,
            Sets::All | Sets::Edge | Sets::Nowhere | Sets::Rim | Sets::Corners => return no_form(),
        })
    }

    /// The directions, if one instruction is worth having to go along them all from a set.
    fn fan(&self, from: &Set, dirs: &Sym) -> Option<Vec<Dir>> {
        let Sym::Const(Value::List(dirs)) = dirs else {
            return None;
        };
        let dirs: Vec<Dir> = dirs.iter().map(|dir| self.normal(dir.as_dir())).collect();
        let varies = from.points.is_empty() && self.graph.value(from.base).is_none();
        (varies && dirs.len() > 2 && !dirs.contains(&Dir::ZERO)).then_some(dirs)
    }

    fn rectangle(&mut self, corners: [CellSym; 2]) -> Set {
        let geometry = self.graph.geometry;
        let [here, there] = corners.map(|corner| self.on_board(corner));
        let both = self.graph.and(here, there);
        let ends = |a: i32, b: i32| a.min(b)..=a.max(b);
        match corners {
            [CellSym::Near(a, _), CellSym::Near(b, _)] if geometry.has_even_steps() => {
                let points = ends(a.up, b.up).flat_map(|up| {
                    ends(a.right, b.right).map(move |right| (Dir { right, up }, both))
                });
                Set {
                    base: NONE,
                    points: points.collect(),
                }
            }
            [CellSym::Fixed(a), CellSym::Fixed(b)] => {
                // A cell is inside if on each of its four sides there is a corner, or one is level
                // with it.
                let indices = [a, b].map(|corner| self.graph.of_set(LaneOp::Index, corner));
                let columns = geometry.width;
                let lines = geometry.height;
                Set::fixed((0..4).fold(both, |inside, side| {
                    let half = |index| {
                        let (x, y) = geometry.coordinates(index);
                        let (columns, lines) = [
                            (0..x + 1, 0..lines),
                            (x..columns, 0..lines),
                            (0..columns, 0..y + 1),
                            (0..columns, y..lines),
                        ][side]
                            .clone();
                        word_of(&CellSet::rectangle(geometry, columns, lines))
                    };
                    let known = &mut self.effort.known.half_planes[side];
                    let halves: Table = known
                        .get_or_insert_with(|| (0..columns * lines).map(half).collect())
                        .clone();
                    self.effort.spent += halves.len() / 16;
                    let [a, b] = indices.map(|index| self.graph.table(halves.clone(), index));
                    let either = self.graph.or(a, b);
                    self.graph.and(inside, either)
                }))
            }
            _ => Set::fixed(UNKNOWN),
        }
    }

    fn combine_sets(
        &mut self,
        args: &[Sym],
        combine: fn(&mut Self, &Set, &Set) -> Set,
    ) -> Lowered<Set> {
        let a = self.set(&args[0])?;
        let b = self.set(&args[1])?;
        self.spend((a.points.len() + b.points.len()) / 4)?;
        Ok(combine(self, &a, &b))
    }

    pub(super) fn measure(&mut self, builtin: Measure, args: &[Sym]) -> Lowered<Sym> {
        Ok(match builtin {
            Measure::Contains => {
                let cell = self.spot(&args[0])?;
                let set = self.set(&args[1])?;
                Sym::Bool(self.contains(&set, cell))
            }
            Measure::ContainsAll => {
                let set = self.set(&args[1])?;
                if let (Sym::Const(Value::List(cells)), []) = (&args[0], &set.points[..])
                    && cells
                        .iter()
                        .all(|cell| self.graph.geometry.contains(cell.as_cell()))
                {
                    let cells = self.set(&args[0])?;
                    return Ok(Sym::Bool(self.is_subset(&cells, &set)));
                }
                Sym::Bool(self.items(&args[0])?.into_iter().try_fold(
                    TRUE,
                    |all, (present, cell)| {
                        let cell = self.spot(&cell)?;
                        let inside = self.contains(&set, cell);
                        let left_out = self.graph.without(present, inside);
                        Ok(self.graph.without(all, left_out))
                    },
                )?)
            }
            Measure::Subset | Measure::Same => {
                let a = self.set(&args[0])?;
                let b = self.set(&args[1])?;
                let forth = self.is_subset(&a, &b);
                let back = if builtin == Measure::Subset {
                    TRUE
                } else {
                    self.is_subset(&b, &a)
                };
                Sym::Bool(self.graph.and(forth, back))
            }
            Measure::Stays => {
                let set = self.set(&args[0])?;
                Sym::Bool(self.stays(&set, constant(&args[1])?.as_dir()))
            }
            Measure::Any => {
                let set = self.set(&args[0])?;
                Sym::Bool(self.any(&set))
            }
            Measure::Count => {
                let set = self.set(&args[0])?;
                if set.base == NONE && set.points.len() <= super::sets::MOST_LOOPED {
                    let ones = self
                        .points_on_board(&set)
                        .into_iter()
                        .map(|point| (point.1, Sym::Const(Value::Int(1))));
                    return self.fold_ints(Data::Sum, ones.collect());
                }
                let most = self
                    .graph
                    .most_cells(set.whole(), &mut 96)
                    .min(self.graph.geometry.size());
                Sym::Int(Interval::new(
                    self.graph.of_set(LaneOp::Count, set.whole()),
                    0,
                    most as i64,
                ))
            }
            Measure::First | Measure::Last => {
                let set = self.set(&args[0])?;
                let any = self.any(&set);
                self.unless(any);
                Sym::Cell(CellSym::Fixed(self.graph.of_set(
                    if builtin == Measure::First {
                        LaneOp::First
                    } else {
                        LaneOp::Last
                    },
                    set.whole(),
                )))
            }
            Measure::Only => self.locate_only(&args[0])?,
            Measure::Line => {
                let length = constant(&args[1])?.as_int();
                let set = self.set(&args[0])?;
                Sym::Bool(self.line(set.whole(), length, &dirs(&args[2])?))
            }
            Measure::Slide => {
                let dir = constant(&args[1])?.as_dir();
                let through = self.set(&args[2])?;
                self.slide(&args[0], dir, &through)?
            }
            Measure::Nth => return no_form(),
        })
    }

    fn locate_only(&mut self, cells: &Sym) -> Lowered<Sym> {
        let set = self.set(cells)?.whole();
        let only = self.only_cell(set);
        let any = self.graph.any(set);
        self.unless(any);
        Ok(Sym::Cell(only))
    }

    fn on_words(&mut self, builtin: Words, args: &[Sym], span: Span) -> Lowered<Sym> {
        let sure = |ints: &[Sym]| ints.iter().map(|n| (TRUE, n.clone())).collect();
        Ok(match builtin {
            Words::Step => {
                let dir = constant(&args[1])?.as_dir();
                let cell = self.spot(&args[0])?;
                Sym::Cell(self.step(cell, dir))
            }
            Words::Between => self.between(&args[0], &args[1])?,
            Words::Cell => self.cell_at(&args[0], &args[1])?,
            Words::PieceAt => {
                let cell = self.spot(&args[0])?;
                self.piece_at(cell)
            }
            Words::Locate => self.locate_only(&args[0])?,
            Words::InRange => Sym::Bool(self.in_range(&args[0], &args[1], &args[2])),
            Words::Least => self.fold_ints(Data::Min, sure(args))?,
            Words::Greatest => self.fold_ints(Data::Max, sure(args))?,
            Words::Abs => {
                let negated =
                    self.arithmetic(Arithmetic::Subtract, &Sym::Const(Value::Int(0)), &args[0])?;
                self.fold_ints(Data::Max, sure(&[args[0].clone(), negated]))?
            }
            Words::ColOf | Words::RowOf
                if matches!(
                    args[0],
                    Sym::Cell(CellSym::Fixed(_) | CellSym::Near(_, TRUE))
                ) =>
            {
                return no_form();
            }
            Words::ColOf | Words::RowOf => {
                let cell = self.spot(&args[0])?;
                let geometry = self.graph.geometry;
                let on_board = self.on_board(cell);
                self.unless(on_board);
                Sym::Int(Interval::new(
                    UNKNOWN,
                    1,
                    geometry.width.max(geometry.height).into(),
                ))
            }
            Words::Xor => {
                let either = self.arithmetic(Arithmetic::Or, &args[0], &args[1])?;
                let both = self.arithmetic(Arithmetic::And, &args[0], &args[1])?;
                self.arithmetic(Arithmetic::Subtract, &either, &both)?
            }
            Words::Score => match self.world.player_of(constant(&args[0])?.as_piece()) {
                Some(player) => self.score(player)?,
                None => return no_form(),
            },
            // With a constant cell it is a table.
            Words::Distance
                if let geometry = self.graph.geometry
                    && geometry.lattice() == crate::model::grid::Lattice::Squares
                    && !geometry.wrap
                    && !geometry.has_paths()
                    && args
                        .iter()
                        .all(|cell| matches!(cell, Sym::Cell(CellSym::Fixed(_)))) =>
            {
                let mut sum = Sym::Const(Value::Int(0));
                for axis in [Words::ColOf, Words::RowOf] {
                    let from = self.apply(axis.into(), &args[..1], Type::Int, span)?;
                    let to = self.apply(axis.into(), &args[1..], Type::Int, span)?;
                    let offset = self.arithmetic(Arithmetic::Subtract, &from, &to)?;
                    let apart = self.on_words(Words::Abs, &[offset], span)?;
                    sum = self.arithmetic(Arithmetic::Add, &sum, &apart)?;
                }
                sum
            }
            Words::AddDirs | Words::ScaleDir | Words::Rotate | Words::Distance | Words::Pow => {
                return no_form();
            }
            Words::Repeats => self.repeats(0..self.world.turns())?,
            Words::RepeatsBy => match self.world.player_of(constant(&args[0])?.as_piece()) {
                Some(player) => self.repeats(player..player + 1)?,
                None => return may_raise(),
            },
            Words::Stuck => {
                let Some(asked) = &mut self.asked else {
                    return decline("`stuck` is compiled only in an ending", "use `over`");
                };
                asked.stuck = self.graph.or(asked.stuck, self.progress.guard);
                Sym::Bool(
                    self.graph
                        .input(asked.input + usize::from(self.world.turns()), true),
                )
            }
            Words::Foe => self.foe()?,
            Words::Width | Words::Height | Words::Me | Words::Seat | Words::Forward => {
                return no_form();
            }
        })
    }

    fn repeats(&mut self, players: std::ops::Range<u8>) -> Lowered<Sym> {
        let Some(asked) = &mut self.asked else {
            return decline(
                "`repeats` is compiled only in a rule's body or an ending",
                "keep its answer in a state",
            );
        };
        asked
            .boards
            .push((self.board.planes(), self.board.edit_count()));
        let count = |player| {
            (
                TRUE,
                Sym::Int(Interval::new(
                    self.graph.int_input(asked.input + usize::from(player)),
                    0,
                    u32::MAX.into(),
                )),
            )
        };
        let counts = players.map(count).collect();
        self.fold_ints(Data::Sum, counts)
    }

    /// The direction between two cells whose offsets from the anchor are known.
    fn between(&mut self, to: &Sym, from: &Sym) -> Lowered<Sym> {
        let offset = |cell: &Sym| match *cell {
            _ if !self.graph.geometry.has_even_steps() => None,
            // The anchor is not the first slot when a free slot's cells are sought.
            _ if matches!(to, Sym::Cell(CellSym::Near(..)))
                != matches!(from, Sym::Cell(CellSym::Near(..))) =>
            {
                None
            }
            Sym::Cell(CellSym::Near(offset, there)) => Some((offset, there)),
            Sym::Cell(CellSym::Fixed(cell)) => self
                .offsets
                .0
                .iter()
                .find(|slot| slot.0 == cell)
                .map(|slot| (slot.1, TRUE)),
            _ => None,
        };
        let Some(((to, a), (from, b))) = offset(to).zip(offset(from)) else {
            return decline(
                "the direction between these cells could be any",
                "make the direction a slot",
            );
        };
        let both = self.graph.and(a, b);
        self.unless(both);
        self.offsets.1 = true;
        to.plus(from.opposite())
            .map_or_else(may_raise, |dir| Ok(Sym::Const(Value::Dir(dir))))
    }

    fn cell_at(&mut self, column: &Sym, row: &Sym) -> Lowered<Sym> {
        let geometry = self.graph.geometry;
        let int = |n: u32| Sym::Const(Value::Int(n.into()));
        let across = self.in_range(column, &int(1), &int(geometry.width));
        let along = self.in_range(row, &int(1), &int(geometry.height));
        let line = if geometry.rows_down {
            self.arithmetic(Arithmetic::Subtract, row, &int(1))?
        } else {
            self.arithmetic(Arithmetic::Subtract, &int(geometry.height), row)?
        };
        let start = self.arithmetic(Arithmetic::Multiply, &line, &int(geometry.width))?;
        let column = self.arithmetic(Arithmetic::Subtract, column, &int(1))?;
        let index = self.arithmetic(Arithmetic::Add, &start, &column)?;
        let index = self.number(&index).node;
        let inside = self.graph.and(across, along);
        let mut cell = self.graph.apply(LaneOp::Cell, [index, NONE, NONE]);
        if geometry.has_holes() {
            cell = self.graph.and(cell, self.graph.board);
        }
        Ok(Sym::Cell(CellSym::Fixed(
            self.graph.choose(inside, cell, NONE),
        )))
    }

    pub fn in_range(&mut self, n: &Sym, low: &Sym, high: &Sym) -> Node {
        let above = self.compare(Comparison::AT_LEAST, n, low);
        let below = self.compare(Comparison::AT_MOST, n, high);
        self.graph.and(above, below)
    }

    fn question(&mut self, builtin: Question) -> Lowered<Sym> {
        Ok(match builtin {
            Question::Over => {
                let outcome = self.outcome()?;
                Sym::Bool(self.graph.any(outcome))
            }
            Question::Solved => Sym::Bool(if self.world.turns() == 1 {
                self.outcome_is(Outcome::Won(0))?
            } else {
                NONE
            }),
            Question::Winner => (0..self.world.players.len() as u8).try_fold(
                Sym::Const(Value::Piece(Piece::NONE)),
                |others, player| {
                    let won = self.outcome_is(Outcome::Won(player))?;
                    self.merge(
                        won,
                        Sym::Const(Value::Piece(self.world.players[usize::from(player)].piece)),
                        others,
                    )
                },
            )?,
            Question::Winners => {
                let mut winners = Vec::new();
                for player in &self.world.players {
                    winners.push((
                        self.outcome_is(Outcome::Won(player.team))?,
                        Sym::Const(Value::Piece(player.piece)),
                    ));
                }
                Sym::List(winners)
            }
            Question::Payoff
            | Question::SolversPayoff
            | Question::View
            | Question::SolversView
            | Question::Knowledge
            | Question::SolversKnowledge
            | Question::Legal
            | Question::Moves
            | Question::Perft
            | Question::Value
            | Question::Best
            | Question::Think
            | Question::Wins
            | Question::WinsThinking
            | Question::Solutions
            | Question::Unique
            | Question::ExpectUnique
            | Question::ExpectSolved
            | Question::WhySolved
            | Question::LevelNamed
            | Question::LevelNumbered
            | Question::LevelSetUp
            | Question::ExpectLevel
            | Question::ValueWithin
            | Question::BestWithin => {
                return asks();
            }
        })
    }

    /// A set of at most one cell, as that cell.
    pub fn only_cell(&mut self, set: Node) -> CellSym {
        let first = self.graph.of_set(LaneOp::First, set);
        let alone = self.graph.same(set, first);
        self.unless(alone);
        CellSym::Fixed(set)
    }

    pub fn piece_at(&mut self, cell: CellSym) -> Sym {
        let mut options = Vec::new();
        let mut vacant = TRUE;
        for (kind, plane) in (1..).zip(self.board.pieces.clone()) {
            let here = self.contains(&plane, cell);
            options.push((here, Value::Piece(Piece(kind))));
            vacant = self.graph.without(vacant, here);
        }
        options.push((vacant, Value::Piece(Piece::NONE)));
        // A piece that is surely there rules out the others, even where that could not be proved of
        // each.
        let certain = options.iter().any(|option| option.0 == TRUE);
        options.retain(|option| option.0 == TRUE || (option.0 != NONE && !certain));
        Sym::OneOf(options)
    }

    fn line(&mut self, set: Node, length: i64, dirs: &[Dir]) -> Node {
        let geometry = self.graph.geometry;
        let mut axes = Vec::new();
        for &dir in dirs {
            // A line is the same from either end, and its instruction goes in reading order.
            let dir = if (dir.up, -dir.right) > (0, 0) {
                dir.opposite()
            } else {
                dir
            };
            if !axes.contains(&dir) && geometry.longest_line(dir) as i64 >= length {
                axes.push(dir);
            }
        }
        match length {
            ..=0 => TRUE,
            1 => self.graph.any(set),
            _ if !geometry.has_even_steps() => axes.into_iter().fold(NONE, |found, dir| {
                let ends = (1..length).fold(set, |ends, _| {
                    let next = self.graph.shift(ends, self.normal(dir));
                    self.graph.and(next, set)
                });
                let any = self.graph.any(ends);
                self.graph.or(found, any)
            }),
            _ => {
                let strides = self.graph.strides(axes);
                self.graph.apply(
                    LaneOp::Line(strides, length.min(1 << 15) as u16),
                    [set, NONE, NONE],
                )
            }
        }
    }

    pub fn score(&mut self, player: u8) -> Lowered<Sym> {
        self.world
            .score
            .as_ref()
            .map_or_else(may_raise, |score| self.formula_for(&score.expr, player))
    }

    /// With `me` as that player.
    pub fn formula_for(&mut self, expr: &Expr, player: u8) -> Lowered<Sym> {
        if self.calls >= super::MOST_CALLS {
            return may_raise();
        }
        self.calls += 1;
        let turn = std::mem::replace(&mut self.turn, player);
        let value = self.formula(expr);
        self.turn = turn;
        self.calls -= 1;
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
        let Some((node, asked)) = &mut self.outcome else {
            return asks();
        };
        *asked = true;
        Ok(*node)
    }

    fn outcome_is(&mut self, outcome: Outcome) -> Lowered<Node> {
        let actual = self.outcome()?;
        let code = self.graph.int(outcome_code(Some(outcome)) as i64);
        Ok(self.graph.same(actual, code))
    }
}
