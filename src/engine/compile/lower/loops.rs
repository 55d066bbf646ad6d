//! Loops whose number of rounds depends on the position.
//!
//! A round is lowered with a fresh node for each value that it changes. Which those are, and what
//! they can hold, is found by lowering it until nothing new changes. A lane that has left the loop
//! goes round with the others, under a guard.

use super::{CellSym, Exits, Interval, Lowered, Lowering, Set, Sym, decline};
use crate::engine::compile::graph::{Carried, LaneOp, NONE, Node, UNKNOWN};
use crate::engine::compile::schema::STATE_RANGE;
use crate::lang::ir::{Arithmetic, Block, Comparison, Expr, Var};
use crate::model::value::Value;

/// Rounds that are sure to be made are unrolled, up to this many.
const MOST_UNROLLED: usize = 1024;
/// A loop that changes a list is unrolled instead, if its lists are no longer than this.
const LONGEST_LIST: usize = 12;
const NOTHING: Sym = Sym::Const(Value::Nothing);

/// Starts a round, moving the cursor on. Says where there is one to make.
type LoopHead<'h, 'a> = &'h dyn Fn(&mut Lowering<'a>, &mut Sym) -> Lowered<Node>;

struct LoopState {
    /// How far it has got.
    cursor: Sym,
    /// Where it has ended, other than by `return`.
    left: Node,
    returns: bool,
}

/// What a value can be, from round to round.
#[derive(Clone, PartialEq)]
enum CarriedShape {
    Unchanged,
    Bool,
    Int([i64; 2]),
    Cell,
    Cells,
    Layer(usize),
    OneOf(Vec<Value>),
}

impl<'a> Lowering<'a> {
    pub(super) fn while_loop(&mut self, condition: &Expr, body: &Block) -> Lowered<()> {
        self.repeat(NOTHING, &|this, _| this.test(condition), body)
    }

    pub(super) fn range_loop(
        &mut self,
        var: Option<Var>,
        [first, last]: [Sym; 2],
        body: &Block,
    ) -> Lowered<()> {
        let [first, last] = [first, last].map(|end| {
            let end = self.number(&end);
            self.narrow(end, [-STATE_RANGE, STATE_RANGE - 1])
        });
        let head = |this: &mut Self, cursor: &mut Sym| {
            let at = Interval::new(
                this.number(cursor).node,
                first.low,
                last.high.max(first.low),
            );
            let goes_on = this.compare(Comparison::AT_MOST, cursor, &Sym::Int(last));
            if let Some(var) = var {
                this.declare(var, Sym::Int(at));
            }
            let one = this.graph.int(1);
            let next = this
                .graph
                .apply(LaneOp::Arithmetic(Arithmetic::Add), [at.node, one, NONE]);
            *cursor = Sym::Int(Interval::new(next, at.low, at.high + 1));
            Ok(goes_on)
        };
        self.repeat(Sym::Int(first), &head, body)
    }

    pub(super) fn cells_loop(&mut self, var: Var, cells: Node, body: &Block) -> Lowered<()> {
        let head = |this: &mut Self, rest: &mut Sym| {
            let cells = this.set(rest)?.whole();
            let cell = this.graph.of_set(LaneOp::First, cells);
            this.declare(var, Sym::Cell(CellSym::Fixed(cell)));
            *rest = Sym::Cells(Set::fixed(this.graph.xor(cells, cell)));
            Ok(this.graph.any(cells))
        };
        self.repeat(Sym::Cells(Set::fixed(cells)), &head, body)
    }

    pub(super) fn repeat(
        &mut self,
        cursor: Sym,
        head: LoopHead<'_, 'a>,
        body: &Block,
    ) -> Lowered<()> {
        let entered = self.progress.guard;
        let outer = std::mem::take(&mut self.exits);
        let mut progress = LoopState {
            cursor,
            left: NONE,
            returns: false,
        };
        let length = |value: &Sym| match value {
            Sym::List(items) => items.len(),
            Sym::Const(Value::List(items)) => items.len(),
            _ => 0,
        };
        let lengths: Vec<usize> = self.snapshot(&progress).iter().map(length).collect();
        // If it uses up a list, as many rounds as that has items.
        let mut most_rounds = None;
        for rounds in 0.. {
            let first = self.snapshot(&progress);
            if most_rounds == Some(rounds) {
                self.end_unrolling(&mut progress, head)?;
                break;
            }
            let edits = self.board.edit_count();
            self.round(&mut progress, head, body)?;
            if self.progress.guard == NONE {
                break;
            }
            if rounds == 0 && !self.mode.is_in_body() && progress.cursor == NOTHING {
                let now = self.snapshot(&progress);
                let changed = lengths
                    .iter()
                    .zip(first.iter().zip(&now))
                    .filter(|(_, (old, new))| old != new && matches!(new, Sym::List(_)));
                most_rounds = changed
                    .map(|(&length, _)| length)
                    .max()
                    .filter(|length| (1..=LONGEST_LIST).contains(length));
            }
            if most_rounds.is_none()
                && (self.progress.guard != entered || entered == UNKNOWN || rounds == MOST_UNROLLED)
            {
                // Lowering may go on after a failure, and must keep nothing of an unfinished loop.
                self.go_round(first.clone(), &mut progress, head, body)
                    .inspect_err(|_| self.restore(first, &mut progress))?;
                if self.board.edit_count() != edits {
                    return decline(
                        "the loop changes piles, and its length depends on the position",
                        "give it a fixed length",
                    );
                }
                break;
            }
        }
        let own = std::mem::replace(&mut self.exits, outer)
            .returned
            .filter(|_| progress.returns);
        self.progress.guard = if progress.returns {
            progress.left
        } else {
            entered
        };
        let returned = self.graph.without(entered, progress.left);
        self.exits.returned = match (own, self.exits.returned.take()) {
            (Some(own), Some(earlier)) => Some(self.merge(returned, own, earlier)?),
            (own, earlier) => own.or(earlier),
        };
        Ok(())
    }

    /// The evaluator is to take over where the loop would go on.
    fn end_unrolling(&mut self, progress: &mut LoopState, head: LoopHead<'_, 'a>) -> Lowered<()> {
        let goes_on = head(self, &mut progress.cursor)?;
        self.may_fail_if(goes_on);
        progress.left = self.graph.or(progress.left, self.progress.guard);
        Ok(())
    }

    fn round(
        &mut self,
        progress: &mut LoopState,
        head: LoopHead<'_, 'a>,
        body: &Block,
    ) -> Lowered<()> {
        self.spend(4 + self.board.pieces.len())?;
        self.scoped(|this| {
            let going = this.progress.guard;
            let goes_on = head(this, &mut progress.cursor)?;
            let ended = this.graph.without(going, goes_on);
            this.progress.guard = this.graph.and(going, goes_on);
            this.block(body)?;
            let Exits {
                broke,
                continued,
                returned,
            } = &mut this.exits;
            this.progress.guard = this
                .graph
                .or(this.progress.guard, continued.take().unwrap_or(NONE));
            let ended = this.graph.or(ended, broke.take().unwrap_or(NONE));
            progress.left = this.graph.or(progress.left, ended);
            progress.returns |= returned.is_some();
            Ok(())
        })
    }

    /// Makes a loop of the graph. One round has been lowered since `first`, to see what it changes.
    fn go_round(
        &mut self,
        first: Vec<Sym>,
        progress: &mut LoopState,
        head: LoopHead<'_, 'a>,
        body: &Block,
    ) -> Lowered<()> {
        if self.mode.is_in_body() {
            return decline("the number of rounds depends on the move", "");
        }
        let mut shapes = vec![CarriedShape::Unchanged; first.len()];
        let mut start = first.clone();
        let mut nodes = Vec::new();
        shapes[0] = CarriedShape::Bool;
        let next = loop {
            let end = self.snapshot(progress);
            let known = shapes.clone();
            // `left`, the second, is needed only to tell those lanes from the ones that have
            // returned.
            for n in (1..first.len()).filter(|&n| start[n] != end[n] && (n > 1 || progress.returns))
            {
                shapes[n] = self.widen(&shapes[n], &first[n], &end[n])?;
            }
            if shapes == known && !nodes.is_empty() {
                break end;
            }
            nodes = shapes
                .iter()
                .flat_map(CarriedShape::uniform)
                .map(|uniform| self.graph.carried(uniform))
                .collect();
            start = rebuild(&shapes, &first, &nodes);
            self.restore(start.clone(), progress);
            self.round(progress, head, body)?;
            self.end_round(&shapes, nodes[0], progress);
        };
        let [firsts, nexts] = [&first, &next].map(|values| self.flatten(&shapes, values));
        let carried = nodes
            .iter()
            .zip(firsts?)
            .zip(nexts?)
            .map(|((&node, first), next)| Carried { node, first, next });
        let last = self.graph.close_loop(carried.collect());
        self.restore(rebuild(&shapes, &first, &last), progress);
        // A `while` may never end, so it must be run even if nothing reads its results. No lane is
        // in it afterwards.
        if progress.cursor == NOTHING {
            self.progress.unsure = self.graph.or(self.progress.unsure, last[0]);
        }
        Ok(())
    }

    /// Holds the ints to their range, and stops the lanes whose results no longer matter.
    fn end_round(&mut self, shapes: &[CarriedShape], began: Node, progress: &LoopState) {
        let going = std::mem::replace(&mut self.progress.guard, began);
        for (shape, value) in shapes.iter().zip(self.snapshot(progress)) {
            if let CarriedShape::Int(bounds @ [low, high]) = *shape
                && low <= -STATE_RANGE
                && high >= STATE_RANGE
            {
                let n = self.number(&value);
                self.narrow(n, bounds);
            }
        }
        let super::MoveFlags {
            unrefused, unsure, ..
        } = self.progress;
        let matters = self.graph.without(unrefused, unsure);
        self.progress.guard = if self.graph.is_uniform(matters) {
            self.graph.and(going, matters)
        } else {
            going
        };
    }

    /// All that a round can change.
    fn snapshot(&self, progress: &LoopState) -> Vec<Sym> {
        let super::MoveFlags {
            guard,
            unrefused,
            unsure,
            again,
            ..
        } = self.progress;
        let board = &self.board;
        let mut values: Vec<Sym> = [guard, progress.left, unrefused, unsure, again]
            .map(Sym::Bool)
            .into();
        values.extend([
            self.exits.returned.clone().unwrap_or(NOTHING),
            progress.cursor.clone(),
        ]);
        values.extend(
            self.variables[self.frame..]
                .iter()
                .map(|variable| variable.1.clone()),
        );
        values.extend(
            board
                .pieces
                .iter()
                .chain(&board.marks)
                .cloned()
                .map(Sym::Cells),
        );
        values.extend(
            board
                .layers
                .iter()
                .cloned()
                .map(Sym::Layer)
                .chain(board.states.iter().cloned()),
        );
        values
    }

    fn restore(&mut self, values: Vec<Sym>, progress: &mut LoopState) {
        let mut values = values.into_iter();
        let mut next = || values.next().unwrap_or(NOTHING);
        let [guard, left, unrefused, unsure, again] = [(); 5].map(|()| self.truth(&next()));
        self.progress = super::MoveFlags {
            guard,
            unrefused,
            unsure,
            again,
            ..self.progress
        };
        progress.left = left;
        self.exits.returned = Some(next()).filter(|returned| *returned != NOTHING);
        progress.cursor = next();
        for variable in &mut self.variables[self.frame..] {
            variable.1 = next();
        }
        for plane in self.board.pieces.iter_mut().chain(&mut self.board.marks) {
            if let Sym::Cells(set) = next() {
                *plane = set;
            }
        }
        for layer in &mut self.board.layers {
            if let Sym::Layer(planes) = next() {
                *layer = planes;
            }
        }
        for state in &mut self.board.states {
            *state = next();
        }
        if progress.returns {
            self.exits.returned.get_or_insert(NOTHING);
        }
    }

    /// A shape for all that the old one held, and for a value at the start of the loop and at the
    /// end of a round.
    fn widen(&mut self, old: &CarriedShape, first: &Sym, end: &Sym) -> Lowered<CarriedShape> {
        let first = if *first == NOTHING { end } else { first };
        Ok(match end {
            Sym::Bool(_) | Sym::Const(Value::Bool(_)) => CarriedShape::Bool,
            Sym::Cell(_) | Sym::Const(Value::Cell(_)) => CarriedShape::Cell,
            Sym::Cells(_) | Sym::Const(Value::Cells(_)) => CarriedShape::Cells,
            Sym::Layer(planes) => CarriedShape::Layer(planes.len()),
            Sym::Int(_) | Sym::Const(Value::Int(_)) => {
                let first = self.number(first);
                let end = self.number(end);
                CarriedShape::Int(match *old {
                    CarriedShape::Int([low, high]) if low <= end.low && end.high <= high => {
                        [low, high]
                    }
                    CarriedShape::Int([low, high]) => {
                        [low.min(-STATE_RANGE), high.max(STATE_RANGE)]
                    }
                    _ => [first.low.min(end.low), first.high.max(end.high)],
                })
            }
            Sym::OneOf(_)
            | Sym::Const(
                Value::Dir(_) | Value::Piece(_) | Value::Mark(_) | Value::Fence(_) | Value::Text(_),
            ) => {
                let mut values = if let CarriedShape::OneOf(values) = old {
                    values.clone()
                } else {
                    Vec::new()
                };
                for (_, value) in [self.options(first)?, self.options(end)?].concat() {
                    if !values.contains(&value) {
                        values.push(value);
                    }
                }
                if values.len() > 32 {
                    return super::too_many();
                }
                CarriedShape::OneOf(values)
            }
            _ => {
                return decline(
                    "the loop changes a variable that holds a list, a tuple or a map",
                    "gather cells in a set, or give the loop a fixed length",
                );
            }
        })
    }

    fn flatten(&mut self, shapes: &[CarriedShape], values: &[Sym]) -> Lowered<Vec<Node>> {
        let mut nodes = Vec::new();
        for (shape, value) in shapes.iter().zip(values) {
            match (shape, value) {
                (CarriedShape::Unchanged, _) => {}
                (_, Sym::Const(Value::Nothing)) => nodes.extend(shape.uniform().map(|_| NONE)),
                (CarriedShape::Bool, _) => nodes.push(self.truth(value)),
                (CarriedShape::Int(_), _) => nodes.push(self.number(value).node),
                (CarriedShape::Cell, _) => {
                    nodes.push(self.spot(value).map(|spot| self.only(spot))?.whole())
                }
                (CarriedShape::Cells, _) => nodes.push(self.set(value)?.whole()),
                (CarriedShape::Layer(_), Sym::Layer(planes)) => nodes.extend(planes),
                (CarriedShape::Layer(_), _) => return super::no_form(),
                (CarriedShape::OneOf(all), _) => {
                    let options = self.options(value)?;
                    nodes.extend(all.iter().map(|one| {
                        options
                            .iter()
                            .find(|option| option.1 == *one)
                            .map_or(NONE, |option| option.0)
                    }));
                }
            }
        }
        let mut uniform = shapes.iter().flat_map(CarriedShape::uniform);
        if nodes.iter().any(|&node| {
            node == UNKNOWN || (uniform.next() == Some(true) && !self.graph.is_uniform(node))
        }) {
            return decline(
                "the number of rounds depends on an earlier slot",
                "move the loop into the rule's body",
            );
        }
        Ok(nodes)
    }
}

impl CarriedShape {
    /// For each of its nodes, whether that is a bool.
    fn uniform(&self) -> impl Iterator<Item = bool> + use<> {
        let (uniform, count) = match self {
            Self::Unchanged => (false, 0),
            Self::Bool => (true, 1),
            Self::Int(_) | Self::Cell | Self::Cells => (false, 1),
            Self::Layer(planes) => (false, *planes),
            Self::OneOf(values) => (true, values.len()),
        };
        std::iter::repeat_n(uniform, count)
    }
}

/// The values that the nodes stand for, with those that never change.
fn rebuild(shapes: &[CarriedShape], first: &[Sym], nodes: &[Node]) -> Vec<Sym> {
    let mut nodes = nodes.iter().copied();
    let mut next = || nodes.next().unwrap_or(NONE);
    let value = |(shape, first): (&CarriedShape, &Sym)| match shape {
        CarriedShape::Unchanged => first.clone(),
        CarriedShape::Bool => Sym::Bool(next()),
        &CarriedShape::Int([low, high]) => Sym::Int(Interval::new(next(), low, high)),
        CarriedShape::Cell => Sym::Cell(CellSym::Fixed(next())),
        CarriedShape::Cells => Sym::Cells(Set::fixed(next())),
        CarriedShape::Layer(planes) => Sym::Layer((0..*planes).map(|_| next()).collect()),
        CarriedShape::OneOf(values) => {
            Sym::OneOf(values.iter().map(|value| (next(), value.clone())).collect())
        }
    };
    shapes.iter().zip(first).map(value).collect()
}
