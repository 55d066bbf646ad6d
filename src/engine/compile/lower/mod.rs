//! Runs checked code symbolically, building a [`Graph`].
//!
//! There are no jumps: both sides of an `if` run, each under a *guard*, and an assignment or a
//! change to the board selects between the new value and the old by that guard.

mod alter;
mod builtin;
mod digits;
mod layers;
mod lists;
mod loops;
mod maps;
mod operation;
mod order;
mod piles;
mod reductions;
mod regions;
mod sets;
mod spatial;
mod statement;
mod states;
mod symbol;
mod tables;

pub(super) use regions::RegionTests;
pub(super) use sets::Set;
pub(super) use symbol::{CellSym, Interval, Sym};
pub(super) use tables::{Footprint, Known};

use super::graph::{Graph, NONE, Node, TRUE, UNKNOWN};
use super::schema::Schema;
use super::{CompileBudget, Declined};
use crate::base::diagnostic::Span;
use crate::engine::eval::{Frame, Machine};
use crate::engine::world::World;
use crate::lang::ir::Var;
use crate::model::grid::Dir;

const MOST_CALLS: usize = 16;

pub(super) type Lowered<T> = Result<T, Declined>;

pub(super) fn decline<T>(reason: &str, advice: &'static str) -> Lowered<T> {
    Err(Declined {
        reason: reason.into(),
        advice,
        span: None,
    })
}

fn no_form<T>() -> Lowered<T> {
    decline(
        "this has no compiled form",
        "say it with sets of cells, or let it depend on just one cell or small int",
    )
}

fn may_raise<T>() -> Lowered<T> {
    decline(
        "this raises an error if it is reached",
        "mend it, or take it out",
    )
}

fn too_many<T>() -> Lowered<T> {
    decline(
        "this has too many possible values to unroll",
        "bound it, as with `min` or `%`",
    )
}

/// What the code is being lowered for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// To find its results, in one position.
    Making,
    /// To find the values of a rule's slots, for every anchor.
    Listing,
    /// To find for which anchors a rule's body is refused. What is hard to tell may be left out.
    Testing,
    /// The same, where the moves will have to be tried anyway. Only what holds of all the anchors
    /// is worth its cost.
    Prefiltering,
}

impl Mode {
    fn is_in_body(self) -> bool {
        matches!(self, Self::Testing | Self::Prefiltering)
    }
}

fn placed(span: Span) -> impl FnOnce(Declined) -> Declined {
    move |declined| Declined {
        span: declined.span.or(Some(span)),
        ..declined
    }
}

/// The position as the code so far has left it.
#[derive(Clone, PartialEq, Default)]
pub(super) struct SymbolicPosition {
    /// For each kind, from 1.
    pub pieces: Vec<Set>,
    /// Each mark, and then each side of each fence.
    pub marks: Vec<Set>,
    pub buried: piles::Buried,
    /// The planes of each one's digits.
    pub layers: Vec<Vec<Node>>,
    /// The atoms of them all.
    pub states: Vec<Sym>,
}

impl SymbolicPosition {
    /// All that `repeats` compares, but for the edits to the piles.
    pub fn planes(&self) -> Vec<Node> {
        let sets = self.pieces.iter().chain(&self.marks).map(Set::whole);
        sets.chain(
            self.buried
                .planes
                .iter()
                .chain(&self.layers)
                .flatten()
                .copied(),
        )
        .collect()
    }

    pub fn edit_count(&self) -> usize {
        self.buried.edits.len()
    }
}

/// What a move's code cannot work out for itself. It is run with zeros for these, and again if one
/// of them is not.
#[derive(Default)]
pub(super) struct Asked {
    /// The first of their inputs: each player's `repeats`, then `stuck`.
    pub input: usize,
    /// The planes at each call of `repeats`, and how many edits had been made to the piles.
    pub boards: Vec<(Vec<Node>, usize)>,
    /// Where `stuck` is read.
    pub stuck: Node,
}

/// How the move has gone so far. Each is a mask over the anchors.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MoveFlags {
    /// Control is here.
    pub guard: Node,
    pub unrefused: Node,
    /// The evaluator might raise an error.
    pub unsure: Node,
    pub again: Node,
    /// `unrefused` leaves nothing out.
    pub exact: bool,
    /// There may have been an error that no mask can tell of, so that what follows must not rule a
    /// move out.
    pub is_lost: bool,
}

impl MoveFlags {
    pub const START: Self = Self {
        guard: TRUE,
        unrefused: TRUE,
        unsure: NONE,
        again: NONE,
        exact: true,
        is_lost: false,
    };
}

/// Where control has left by `return`, `break` or `continue`, to be taken up again where those
/// lead.
#[derive(Clone, Default)]
struct Exits {
    returned: Option<Sym>,
    broke: Option<Node>,
    continued: Option<Node>,
}

pub(super) struct Lowering<'a> {
    pub graph: Graph,
    pub world: &'a World,
    /// Folds constants, and holds the values of the variables outside the code.
    machine: &'a mut Machine,
    /// In a goal, the frame that asks the question.
    pub asker: Option<Frame<'a>>,
    pub turn: u8,
    pub board: SymbolicPosition,
    /// Of each state.
    pub schemas: std::sync::Arc<[Schema]>,
    pub progress: MoveFlags,
    /// The game's result, in a goal; and whether the goal has asked for it.
    pub outcome: Option<(Node, bool)>,
    pub mode: Mode,
    /// While a move is being made.
    pub asked: Option<Asked>,
    pub region_tests: RegionTests,
    /// Of the body last lowered.
    pub weight: u32,
    /// The cell slots of the move being made, each with its offset from the first; and whether that
    /// has been used.
    pub offsets: (Vec<(Node, Dir)>, bool),
    /// Cells that have been looked up in a table: by which index, and among which values.
    looked_up: foldhash::HashMap<Node, (Node, Vec<crate::model::value::Value>)>,
    /// What each [`CellSym::Several`] stands for.
    spots: Vec<Vec<(Dir, Node)>>,
    /// Each with how deeply it is nested, and its digits once they have been asked for.
    recipes: Vec<(digits::LazyDigits, u32, Vec<Node>)>,
    /// Each variable, with the guard under which it was declared.
    variables: Vec<(Var, Sym, Node)>,
    /// Where the present function's variables begin.
    frame: usize,
    calls: usize,
    exits: Exits,
    /// Shared by all the code of one game.
    pub effort: &'a mut CompileBudget,
}

impl<'a> Lowering<'a> {
    pub fn new(
        world: &'a World,
        machine: &'a mut Machine,
        turn: u8,
        effort: &'a mut CompileBudget,
    ) -> Self {
        let graph = Graph::new(machine.position.geometry());
        let board = SymbolicPosition::default();
        let progress = MoveFlags::START;
        Self {
            graph,
            world,
            machine,
            turn,
            board,
            progress,
            schemas: Default::default(),
            outcome: None,
            asker: None,
            mode: Mode::Making,
            asked: None,
            region_tests: RegionTests::Unknown,
            weight: 1,
            offsets: Default::default(),
            looked_up: Default::default(),
            spots: Vec::new(),
            recipes: Vec::new(),
            variables: Vec::new(),
            frame: 0,
            calls: 0,
            exits: Exits::default(),
            effort,
        }
    }

    pub fn spend(&mut self, work: usize) -> Lowered<()> {
        self.effort.spent += work;
        // Whoever goes on after this is declined meets the same end of the budget at its first
        // step.
        if self.effort.is_due_to_look() && self.machine.budget.settle().is_err() {
            self.effort.cut_short();
        }
        if self.effort.spent + self.graph.nodes.len() > self.effort.most {
            self.effort.spent += self.graph.nodes.len();
            decline(
                "the rules unroll into too much code",
                "use sets of cells in the place of nested loops and lists",
            )
        } else {
            Ok(())
        }
    }

    /// Gives `None` for what is declined, unless that is for want of effort.
    pub fn attempt<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<Option<T>> {
        let guard = self.progress.guard;
        let exits = self.exits.clone();
        let turn = self.turn;
        match lower(self) {
            Err(_) if !self.effort.has_run_out() => {
                self.progress.guard = guard;
                self.exits = exits;
                self.turn = turn;
                Ok(None)
            }
            lowered => lowered.map(Some),
        }
    }

    /// Runs `lower` where `condition` holds.
    pub fn under<T>(
        &mut self,
        condition: Node,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        let outer = self.progress.guard;
        self.progress.guard = self.graph.and(outer, condition);
        let lowered = lower(self);
        self.progress.guard = outer;
        lowered
    }

    /// Runs `lower`, and then forgets the variables that it declared.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let known = self.variable_count();
        let lowered = lower(self);
        self.forget_variables(known);
        lowered
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    pub fn forget_variables(&mut self, keeping: usize) {
        self.variables.truncate(keeping);
    }

    pub fn declare(&mut self, var: Var, value: Sym) {
        self.variables.push((var, value, self.progress.guard));
    }

    fn variable(&self, var: Var) -> Sym {
        let declared = self.variables[self.frame..]
            .iter()
            .rev()
            .find(|known| known.0 == var);
        declared.map_or_else(
            || Sym::Const(self.machine.variable(var, self.asker)),
            |known| known.1.clone(),
        )
    }

    fn place_of(&self, var: Var) -> Option<usize> {
        self.variables
            .iter()
            .rposition(|known| known.0 == var)
            .filter(|&at| at >= self.frame)
    }

    /// Where an assignment to the variable in that place takes effect, of the places where it can
    /// be read.
    fn assignment_condition(&self, at: usize) -> Node {
        let guard = self.progress.guard;
        if guard == self.variables[at].2 && guard != UNKNOWN {
            TRUE
        } else {
            guard
        }
    }

    fn assign(&mut self, var: Var, value: Sym) -> Lowered<()> {
        match self.place_of(var) {
            Some(at) => {
                self.variables[at].1 = self.merge(
                    self.assignment_condition(at),
                    value,
                    self.variables[at].1.clone(),
                )?;
            }
            None => self.declare(var, value),
        }
        Ok(())
    }

    /// Refuses the move where `condition` is false.
    pub fn require(&mut self, condition: Node) {
        let failed = self.graph.without(self.progress.guard, condition);
        if failed == UNKNOWN
            || self.progress.is_lost
            || (self.mode == Mode::Prefiltering && !self.graph.is_uniform(failed))
        {
            self.progress.exact = false;
        } else if self.progress.guard == TRUE {
            self.progress.unrefused = self.graph.and(self.progress.unrefused, condition);
        } else {
            self.progress.unrefused = self.graph.without(self.progress.unrefused, failed);
        }
    }

    /// Notes that the evaluator raises an error where `condition` holds.
    pub fn may_fail_if(&mut self, condition: Node) {
        let here = self.graph.and(self.progress.guard, condition);
        match self.graph.and(self.progress.unrefused, here) {
            _ if self.progress.is_lost => {}
            UNKNOWN => self.give_up(),
            met if met != NONE && self.mode == Mode::Prefiltering => self.give_up(),
            met => self.progress.unsure = self.graph.or(self.progress.unsure, met),
        }
    }

    /// Notes that the evaluator raises an error unless `condition` holds.
    fn unless(&mut self, condition: Node) {
        let failed = self.graph.not(condition);
        self.may_fail_if(failed);
    }

    /// The one name for a step: on a wrapped board, two directions may reach the same cell.
    pub fn normal(&self, dir: Dir) -> Dir {
        self.graph.geometry.within_a_lap(dir)
    }
}
