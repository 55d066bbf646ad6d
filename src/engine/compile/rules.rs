//! Compiles a whole game: each player's programs.

use super::generate::{Generated, MaskedGroup, generate};
use super::graph::{NONE, Node};
use super::lower::Footprint;
use super::lower::{Lowered, Lowering, decline};
use super::moves::{GroupCode, Wanted};
use super::outcome_code;
use super::variants::{MOVE_INPUTS, merge};
use super::{
    CompileBudget, Compiled, Declined, GoalProgram, Group, Layout, Program, Side, SlotChoice, flags,
};
use crate::engine::eval::{Evaluator, Sealed};
use crate::engine::eval::{Frame, Machine};
use crate::engine::world::World;
use crate::lang::ir::{Expr, Stuck, Tier};
use crate::model::grid::Dir;
use crate::model::position::Outcome;
use crate::model::value::Value;

/// Each is a bit of an int.
const MOST_WHO_GO_OUT: usize = 29;
/// Each try of a rule that is left to the evaluator puts every state together and takes it apart
/// again. With more atoms than this, it is quicker to leave it the whole game.
const MOST_ATOMS_HANDED_OVER: usize = 32;

/// Compiles the game for the machine's board, and for what no move changes in its position, which
/// has that layout.
pub(crate) fn compile(
    world: &World,
    machine: &mut Machine,
    layout: Layout,
    effort: &mut CompileBudget,
) -> Result<Compiled, Declined> {
    if world.has_constraints() {
        return decline("it is a puzzle of constraints", "");
    }
    if world.endings.len() as u64 >= flags::ENDING {
        return decline("there are too many endings", "join some with `or`");
    }
    if world.has_outs() && world.players.len() > MOST_WHO_GO_OUT {
        return decline("too many players can go out", "");
    }
    let mut compiler = Compiler::new(world, machine, layout, effort);
    let has_regions =
        |&n: &usize| Footprint::of(&world.endings[n].condition.expr, world).has_regions;
    let endings: Vec<usize> = (0..world.endings.len()).filter(has_regions).collect();
    if Evaluator::new(world, compiler.machine, &mut Sealed).hold_for_nobody(&endings) {
        compiler.assumed_open = endings;
    }
    let mut compiled = compiler.game()?;
    if compiler.may_close_others {
        compiler.assumed_open.clear();
        compiler.effort.spent = 0;
        compiled = compiler.game()?;
    }
    if compiled.evaluated.len() >= world.rules.len()
        && let Some(declined) = compiled.evaluated.first()
    {
        return Err(declined.clone());
    }
    if compiled.asks_stuck && compiled.sides.iter().any(|side| side.tests_by_making) {
        return decline(
            "an ending reads `stuck`, and a rule calls `repeats`",
            "use `when stuck` in the place of the first",
        );
    }
    // Walls, goals and the like never change, so they can be constants.
    if !compiler.layout.keep_only(&compiler.changed) {
        return Ok(compiled);
    }
    compiler.effort.spent = 0;
    compiler.may_close_others = false;
    let narrower = compiler.game()?;
    // The evaluator is handed every field, so no rule may be left to it.
    let is_unfit = compiler.may_close_others || !narrower.evaluated.is_empty();
    Ok(if is_unfit { compiled } else { narrower })
}

/// A search's goal, for each player's turn. `asker` holds its variables.
pub(crate) fn compile_goal(
    world: &World,
    machine: &mut Machine,
    compiled: &Compiled,
    goal: &Expr,
    asker: Frame,
) -> Result<Vec<GoalProgram>, Declined> {
    let layout = compiled.layout.clone();
    let effort = &mut CompileBudget::up_to(CompileBudget::MOST);
    let mut compiler = Compiler::new(world, machine, layout, effort);
    (0..world.turns())
        .map(|turn| compiler.goal(turn, (goal, asker)))
        .collect()
}

/// Each `hopeless when` of a puzzle: position in; whether it holds, then whether it is unsure, out.
pub(crate) fn compile_hopeless(
    world: &World,
    machine: &mut Machine,
    compiled: &Compiled,
) -> Result<Vec<Program>, Declined> {
    let effort = &mut CompileBudget::up_to(CompileBudget::MOST);
    let mut compiler = Compiler::new(world, machine, compiled.layout.clone(), effort);
    world
        .hopeless
        .iter()
        .map(|condition| compiler.condition(0, &condition.expr))
        .collect()
}

/// A puzzle's score: position in; the score, then whether it is unsure, out.
pub(crate) fn compile_score(
    world: &World,
    machine: &mut Machine,
    compiled: &Compiled,
) -> Result<Program, Declined> {
    Compiler::new(
        world,
        machine,
        compiled.layout.clone(),
        &mut CompileBudget::up_to(CompileBudget::MOST),
    )
    .scores()
}

/// An advantage or an estimate: position in; its value for each player, then whether it is unsure,
/// out.
pub(crate) fn compile_guess(
    world: &World,
    machine: &mut Machine,
    compiled: &Compiled,
    guess: &Expr,
) -> Result<Program, Declined> {
    let effort = &mut CompileBudget::up_to(CompileBudget::MOST);
    Compiler::new(world, machine, compiled.layout.clone(), effort).for_each_player(guess, false)
}

pub(super) struct Compiler<'a> {
    pub world: &'a World,
    machine: &'a mut Machine,
    pub layout: Layout,
    /// Which fields some move has been seen to change.
    pub changed: Vec<bool>,
    pub effort: &'a mut CompileBudget,
    /// See [`Compiled::assumed_open`].
    pub assumed_open: Vec<usize>,
    /// Some move may make one of those hold for another player, who is not asked.
    pub may_close_others: bool,
    asks_stuck: bool,
    evaluated: Vec<Declined>,
}

struct RuleCode {
    codes: Vec<GroupCode>,
    /// Which of them each group has.
    of_group: Vec<usize>,
}

impl RuleCode {
    /// How many shapes of program make its moves, and their length in all.
    fn size(&self) -> (usize, usize) {
        let makers: Vec<&Program> = self.codes.iter().map(|code| &code.programs[0]).collect();
        let shapes = makers
            .iter()
            .enumerate()
            .filter(|&(n, maker)| !makers[..n].iter().any(|other| other.has_shape_of(maker)));
        shapes.fold((0, 0), |(count, length), (_, maker)| {
            (count + 1, length + maker.len())
        })
    }
}

impl<'a> Compiler<'a> {
    fn new(
        world: &'a World,
        machine: &'a mut Machine,
        layout: Layout,
        effort: &'a mut CompileBudget,
    ) -> Self {
        Self {
            world,
            machine,
            changed: vec![false; layout.varies.len()],
            layout,
            effort,
            assumed_open: Vec::new(),
            may_close_others: false,
            asks_stuck: false,
            evaluated: Vec::new(),
        }
    }

    fn game(&mut self) -> Lowered<Compiled> {
        let sides = (0..self.world.turns())
            .map(|turn| self.side(turn))
            .collect::<Lowered<_>>()?;
        let world = self.world;
        let scores = (world.decider().is_some() && !world.players.is_empty())
            .then(|| self.scores())
            .transpose()?;
        let payoffs = world
            .payoff
            .as_ref()
            .map(|payoff| self.for_each_player(&payoff.expr, true))
            .transpose()?;
        Ok(Compiled {
            geometry: self.machine.position.geometry(),
            layout: self.layout.clone(),
            sides,
            scores,
            payoffs,
            asks_stuck: self.asks_stuck,
            assumed_open: self.assumed_open.clone(),
            evaluated: self.evaluated.clone(),
        })
    }

    /// Starts a program whose first inputs are a position.
    pub fn lowering(&mut self, turn: u8) -> Lowering<'_> {
        let mut lowering = Lowering::new(self.world, self.machine, turn, self.effort);
        self.layout.read(&mut lowering);
        lowering
    }

    /// How many a move's programs have: the position, the cells, then what is
    /// [`super::lower::Asked`], and last the move.
    pub fn inputs(&self, cells: usize) -> usize {
        self.layout.len() + cells + usize::from(self.world.turns()) + 1 + MOVE_INPUTS
    }

    fn side(&mut self, turn: u8) -> Lowered<Side> {
        let world = self.world;
        let inputs = self.layout.len();
        let geometry = self.machine.position.geometry();
        let Generated {
            program: generate,
            mut found,
            tiers,
        } = generate(self.lowering(turn), inputs)?;
        found.push(MaskedGroup {
            rule: None,
            choices: Vec::new(),
            mask: NONE,
            exact: true,
            allowed: true,
            may_go_again: false,
        });
        let cells = found
            .iter()
            .map(|group| {
                group
                    .choices
                    .iter()
                    .filter(|choice| choice.is_cell())
                    .count()
            })
            .max()
            .unwrap_or(0);

        let mut programs = Vec::new();
        let mut groups = Vec::new();
        let mut tests_by_making = false;
        for found in found.chunk_by(|a, b| a.rule == b.rule) {
            let (RuleCode { codes, of_group }, is_evaluated) = self.rule(turn, found, cells)?;
            for (
                MaskedGroup {
                    rule,
                    choices,
                    exact,
                    ..
                },
                at,
            ) in found.iter().zip(of_group)
            {
                let &GroupCode {
                    goes_again,
                    reads_record,
                    weight,
                    free,
                    ..
                } = &codes[at];
                let own = codes[at].programs.len();
                let first = programs.len()
                    + codes[..at]
                        .iter()
                        .map(|code| code.programs.len())
                        .sum::<usize>();
                let offset = |choice: &SlotChoice| match *choice {
                    SlotChoice::Cell(offset) => {
                        Some((offset, offset.right - offset.up * geometry.width as i32))
                    }
                    SlotChoice::Value(_) | SlotChoice::Free => None,
                };
                groups.push(Group {
                    rule: *rule,
                    choices: choices.clone(),
                    cells: choices.iter().filter_map(offset).collect(),
                    variants: std::array::from_fn(|stage| first + stage.min(own - 1)),
                    exact: *exact,
                    goes_again,
                    reads_record,
                    weight,
                    free,
                    is_evaluated,
                });
            }
            tests_by_making |= codes.iter().any(|code| code.asks_repeats);
            self.asks_stuck |= codes.iter().any(|code| code.asks_stuck);
            programs.extend(codes.into_iter().flat_map(|code| code.programs));
        }
        if groups
            .iter()
            .map(|group| u64::from(group.weight))
            .sum::<u64>()
            * geometry.size() as u64
            > u32::MAX.into()
        {
            return decline(
                "the weights are too large",
                "divide them by a common factor",
            );
        }
        let stuck = if let Stuck::Depends(condition, _) = &world.stuck {
            Some(self.condition(turn, &condition.expr)?)
        } else {
            None
        };
        let variants = merge(&programs, &mut groups, geometry);
        let exact = groups.iter().all(|group| group.exact);
        let goes_again = groups.iter().any(|group| group.goes_again);
        Ok(Side {
            generate,
            groups,
            variants,
            cells,
            tiers,
            exact,
            goes_again,
            tests_by_making,
            stuck,
        })
    }

    /// The code of one rule's groups, and whether the evaluator is to run the rule itself.
    fn rule(&mut self, turn: u8, found: &[MaskedGroup], cells: usize) -> Lowered<(RuleCode, bool)> {
        let subject = Wanted {
            turn,
            found: &found[0],
            cells,
            ints: None,
        };
        let start = self.effort.spent;
        let plain = match self.codes(found, subject, false) {
            Ok(plain) => plain,
            Err(declined) => {
                let rule = found[0].rule.map(|rule| &self.world.rules[rule]);
                let declined = Declined {
                    span: declined.span.or(rule.map(|rule| rule.header)),
                    ..declined
                };
                if rule.is_none_or(|rule| rule.tier == Tier::Chance)
                    // The evaluator lists a slot's values far quicker than it refuses every cell
                    // that is not among them.
                    || found.iter().any(|found| !found.allowed)
                    || self.layout.has_record
                    || self.layout.atom_count() > MOST_ATOMS_HANDED_OVER
                    || self.effort.has_run_out()
                {
                    return Err(declined);
                }
                let code = self.codes(found, subject, true)?;
                if self
                    .evaluated
                    .iter()
                    .all(|known| known.span != declined.span)
                {
                    self.evaluated.push(declined);
                }
                return Ok((code, true));
            }
        };
        // Each shape of code is run for all the lanes, so one for every value of an int may be
        // better than one for each.
        let ints = || {
            found
                .iter()
                .flat_map(|group| &group.choices)
                .filter_map(|choice| {
                    if let SlotChoice::Value(Value::Int(n)) = choice {
                        Some(*n)
                    } else {
                        None
                    }
                })
        };
        let (shapes, length) = plain.size();
        if let Some((low, high)) = ints().min().zip(ints().max()).filter(|_| shapes > 1)
            && let Some(general) = self.within(3 * (self.effort.spent - start), |this| {
                this.codes(
                    found,
                    Wanted {
                        ints: Some([low, high]),
                        ..subject
                    },
                    false,
                )
            })
            && general.size().1 < length
        {
            return Ok((general, false));
        }
        Ok((plain, false))
    }

    /// Tries something that is not needed, for at most so much effort. A failure costs none.
    fn within<T>(
        &mut self,
        effort: usize,
        work: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Option<T> {
        let CompileBudget { most, spent, .. } = *self.effort;
        self.effort.most = most.min(spent + effort.min(CompileBudget::MOST / 16));
        let done = work(self).ok();
        if !self.effort.was_cut_short() {
            self.effort.most = most;
            self.effort.spent = if done.is_some() {
                self.effort.spent
            } else {
                spent
            };
        }
        done
    }

    /// Groups that differ only in their offsets have the same code, unless it uses them. If the
    /// evaluator runs the rule, nor do their values matter.
    fn codes(
        &mut self,
        found: &[MaskedGroup],
        subject: Wanted,
        is_evaluated: bool,
    ) -> Lowered<RuleCode> {
        let mut known = foldhash::HashMap::default();
        let mut codes = Vec::new();
        let mut of_group = Vec::new();
        for found in found {
            let ignores_values = is_evaluated && !found.choices.contains(&SlotChoice::Free);
            let plain = |choice: &SlotChoice| match choice {
                SlotChoice::Cell(_) => SlotChoice::Cell(Dir::ZERO),
                SlotChoice::Value(_) if ignores_values => SlotChoice::Value(Value::Nothing),
                _ => choice.clone(),
            };
            let key = (
                found.choices.iter().map(plain).collect::<Vec<_>>(),
                found.exact,
                found.allowed,
                found.may_go_again,
            );
            let at = known.get(&key).copied().unwrap_or(codes.len());
            if at == codes.len() {
                let code = self.code(Wanted { found, ..subject }, is_evaluated)?;
                if !code.uses_offsets {
                    known.insert(key, at);
                }
                codes.push(code);
            }
            of_group.push(at);
        }
        Ok(RuleCode { codes, of_group })
    }

    fn condition(&mut self, turn: u8, condition: &Expr) -> Lowered<Program> {
        let inputs = self.layout.len();
        let mut lowering = self.lowering(turn);
        let holds = lowering.formula(condition)?;
        let outputs = [lowering.truth(&holds), lowering.progress.unsure];
        Ok(Program::new(&lowering.graph, inputs, &outputs))
    }

    fn scores(&mut self) -> Lowered<Program> {
        let Some(decider) = self.world.decider() else {
            unreachable!("only a game that has one asks for it")
        };
        self.for_each_player(&decider.expr, false)
    }

    /// An int for each. Unless it `takes_outcome` as a last input, it finds that nobody has won.
    fn for_each_player(&mut self, expr: &Expr, takes_outcome: bool) -> Lowered<Program> {
        let registers = self.layout.len();
        let inputs = registers + usize::from(takes_outcome);
        let players = self.world.turns();
        let mut lowering = self.lowering(0);
        let outcome = if takes_outcome {
            lowering.graph.int_input(registers)
        } else {
            lowering
                .graph
                .int(outcome_code(Some(Outcome::Drawn)) as i64)
        };
        lowering.outcome = Some((outcome, false));
        let mut score = |player| {
            lowering
                .formula_for(expr, player)
                .map(|score| lowering.number(&score).node)
        };
        let mut outputs = (0..players)
            .map(&mut score)
            .collect::<Lowered<Vec<Node>>>()?;
        outputs.push(lowering.progress.unsure);
        Ok(Program::new(&lowering.graph, inputs, &outputs))
    }

    fn goal(&mut self, turn: u8, (goal, asker): (&Expr, Frame<'a>)) -> Lowered<GoalProgram> {
        let inputs = self.layout.len();
        let mut lowering = self.lowering(turn);
        lowering.asker = Some(asker);
        lowering.outcome = Some((lowering.graph.input(inputs, false), false));
        let outputs = [lowering.test(goal)?, lowering.progress.unsure];
        Ok(GoalProgram {
            program: Program::new(&lowering.graph, inputs + 1, &outputs),
            needs_outcome: lowering.outcome.is_some_and(|outcome| outcome.1),
        })
    }
}
