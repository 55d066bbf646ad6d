//! The programs of one group of moves, in which its cells are inputs.

use super::generate::MaskedGroup;
use super::graph::{Graph, NONE, Node, TRUE};
use super::lower::RegionTests;
use super::lower::{Asked, CellSym, Interval, Lowered, Lowering, Mode, MoveFlags, Sym, decline};
use super::rules::Compiler;
use super::{Program, SlotChoice, flags};
use crate::lang::ir::{Rule, Tier};
use crate::model::grid::Dir;
use crate::model::value::Value;

#[derive(Clone)]
pub(super) struct GroupCode {
    /// For each [`super::Stage`] that it has.
    pub programs: Vec<Program>,
    pub goes_again: bool,
    pub weight: u32,
    pub free: Option<super::Free>,
    /// It cannot serve a group with other offsets.
    pub uses_offsets: bool,
    /// In the rule; and there or in an ending.
    pub asks_repeats: bool,
    pub reads_record: bool,
    pub asks_stuck: bool,
}

/// The group whose code is wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'s> {
    pub turn: u8,
    pub found: &'s MaskedGroup,
    /// How many cell inputs each of the player's programs has.
    pub cells: usize,
    /// If the int slots are to be parameters, the least and the greatest that any can be.
    pub ints: Option<[i64; 2]>,
}

fn report(graph: &mut Graph, raised: &[(Node, u64)]) -> Node {
    raised.iter().fold(NONE, |report, &(holds, flag)| {
        let flag = graph.int(flag as i64);
        let raised = graph.and(holds, flag);
        graph.or(report, raised)
    })
}

impl Lowering<'_> {
    /// Gives the slots their values. A free one becomes the anchor, unless the move is being made.
    fn bind(
        &mut self,
        rule: &Rule,
        Wanted { found, ints, .. }: Wanted,
        mut input: usize,
        is_sure: bool,
    ) -> Lowered<()> {
        let mut choices = found.choices.iter();
        for slot in &rule.slots {
            let choice = (!slot.is_single()).then(|| choices.next()).flatten();
            let is_allowed = is_sure || (found.allowed && choice != Some(&SlotChoice::Free));
            let value = match (choice, ints) {
                (None, _) => self.domain(slot)?,
                (Some(&SlotChoice::Value(Value::Int(n))), Some([low, high])) if is_allowed => {
                    Sym::Int(Interval::new(self.graph.parameter(n), low, high))
                }
                (Some(SlotChoice::Value(value)), _) => {
                    if !is_allowed {
                        let members = self.domain(slot).and_then(|domain| self.members(&domain))?;
                        self.require(
                            members
                                .into_iter()
                                .find(|member| member.1 == *value)
                                .map_or(NONE, |member| member.0),
                        );
                    }
                    Sym::Const(value.clone())
                }
                (Some(SlotChoice::Free), _) if self.mode != Mode::Making => {
                    let cells = self.cell_domain(slot)?.whole();
                    self.restrict(self.graph.board);
                    self.restrict(cells);
                    Sym::Cell(CellSym::Near(Dir::ZERO, TRUE))
                }
                (Some(choice), _) => {
                    let cell = self.graph.input(input, false);
                    input += 1;
                    self.offsets
                        .0
                        .extend(if let SlotChoice::Cell(offset) = choice {
                            Some((cell, *offset))
                        } else {
                            None
                        });
                    let progress = self.progress;
                    let domain =
                        |this: &mut Self| this.domain(slot).and_then(|domain| this.set(&domain));
                    // A domain that has been tested is lowered only for what it tells of the cell.
                    let set = if is_allowed {
                        self.attempt(domain)?
                    } else {
                        Some(domain(self)?)
                    };
                    match &set {
                        Some(set) if !is_allowed => {
                            let allowed = self.contains(set, CellSym::Fixed(cell));
                            self.require(allowed);
                        }
                        _ => self.progress = progress,
                    }
                    // If it is not in the set after all, the move is refused and nothing else
                    // matters.
                    self.graph
                        .assume_member(cell, set.map_or(self.graph.board, |set| set.base));
                    Sym::Cell(CellSym::Fixed(cell))
                }
            };
            self.declare(slot.var, value);
        }
        Ok(())
    }
}

impl Compiler<'_> {
    /// With `is_evaluated` the rule is taken to have been run already, and only the endings are
    /// left.
    pub(super) fn code(&mut self, subject: Wanted, is_evaluated: bool) -> Lowered<GroupCode> {
        let Wanted {
            turn, found, cells, ..
        } = subject;
        let world = self.world;
        let layout = self.layout.clone();
        let rule = found.rule.map(|rule| &*world.rules[rule].definition);
        let inputs = self.inputs(cells);
        let finish = rule
            .filter(|_| found.choices.contains(&SlotChoice::Free))
            .map(|rule| self.finish(rule, subject))
            .transpose()?;
        let is_sure = found.exact || finish.as_ref().is_some_and(|finish| finish.1.exact);

        let players = if self.assumed_open.is_empty() {
            0..0
        } else {
            0..world.turns()
        };
        let mut lowering = self.lowering(turn);
        let before = layout.nodes(&mut lowering, None)?;
        let failed = players
            .map(|player| lowering.failed_region_tests(player))
            .collect::<Lowered<Vec<_>>>()?;
        lowering.asked = Some(Asked {
            input: layout.len() + cells,
            boards: Vec::new(),
            stuck: NONE,
        });
        if let Some(rule) = rule.filter(|_| !is_evaluated) {
            lowering.bind(rule, subject, layout.len(), is_sure)?;
            lowering.move_body(&rule.body)?;
        } else if let Some(pass) = world.pass_body().filter(|_| rule.is_none()) {
            lowering.move_body(&pass.body)?;
        }
        if is_sure && rule.is_some() {
            lowering.progress.unrefused = TRUE;
        }
        let tested = lowering.progress;
        let asks_repeats = lowering
            .asked
            .as_ref()
            .is_some_and(|asked| !asked.boards.is_empty());
        let again = if rule.is_some_and(|rule| rule.tier == Tier::Chance) {
            TRUE
        } else {
            tested.again
        };
        let (again, named) = lowering.reorder(again)?;
        let after = layout.nodes(&mut lowering, Some(&before))?;

        let mut may_close_others = is_evaluated && !failed.is_empty();
        for (player, failed) in (0..).zip(&failed).filter(|&(player, _)| player != turn) {
            may_close_others |= lowering.failed_region_tests(player)? != *failed;
        }
        if let Some(failed) = failed.get(usize::from(turn)) {
            lowering.region_tests = RegionTests::Failed(failed.clone());
        }
        let mut raised = Vec::new();
        let mut going = TRUE;
        for (n, ending) in (1..).zip(&world.endings) {
            let holds =
                lowering.under(going, |lowering| lowering.formula(&ending.condition.expr))?;
            let holds = lowering.truth(&holds);
            raised.push((lowering.graph.and(going, holds), n));
            going = lowering.graph.without(going, holds);
        }
        let Asked { boards, stuck, .. } = lowering.asked.take().unwrap_or_default();
        let reads_record = !boards.is_empty();
        let last = (lowering.board.planes(), lowering.board.edit_count());
        if boards.iter().any(|board| *board != last) {
            return decline(
                "`repeats` is called before the rule has done with the board",
                "call it at the end of the rule",
            );
        }
        let MoveFlags { unsure, .. } = lowering.progress;
        let weight = lowering.weight;
        let uses_offsets = lowering.offsets.1;
        let edits = lowering.pile_edits(tested.unrefused);
        let mut graph = lowering.graph;
        let refused = (graph.not(tested.unrefused), flags::REFUSED);
        raised.extend([
            refused,
            (again, flags::AGAIN),
            (unsure, flags::UNSURE),
            (stuck, flags::ASKS_STUCK),
        ]);
        let seats = (1..)
            .zip(named)
            .map(|(seat, is_named)| (is_named, seat << flags::NAMED_SHIFT));
        raised.extend(seats);
        let made = report(&mut graph, &raised);
        let test = report(&mut graph, &[refused, (tested.unsure, flags::UNSURE)]);

        for (changed, (old, new)) in self.changed.iter_mut().zip(before.iter().zip(&after)) {
            *changed |= is_evaluated || old != new;
        }
        self.may_close_others |= may_close_others;
        self.effort.spent += graph.nodes.len();
        let mut outputs: Vec<Node> = after
            .into_iter()
            .zip(&layout.varies)
            .filter(|(_, varies)| **varies)
            .map(|(node, _)| node)
            .collect();
        outputs.extend(
            (outputs.len()..layout.len())
                .map(|record| graph.int_input(record))
                .chain([made]),
        );
        let mut programs = vec![
            Program::with_edits(&graph, inputs, &outputs, layout.pile_planes(), &edits),
            Program::new(&graph, inputs, &[test]),
        ];
        let uses_offsets = uses_offsets || finish.as_ref().is_some_and(|finish| finish.2);
        let free = finish.as_ref().map(|finish| finish.1);
        programs.extend(finish.map(|finish| finish.0));
        let goes_again = again != NONE || (is_evaluated && found.may_go_again);
        Ok(GroupCode {
            programs,
            goes_again,
            weight,
            free,
            uses_offsets,
            asks_repeats,
            reads_record,
            asks_stuck: stuck != NONE,
        })
    }

    /// The program that finds the cells for a free slot; and whether it uses the others' offsets.
    fn finish(&mut self, rule: &Rule, subject: Wanted) -> Lowered<(Program, super::Free, bool)> {
        let first = self.layout.len();
        let inputs = self.inputs(subject.cells);
        let mut lowering = self.lowering(subject.turn);
        lowering.mode = Mode::Listing;
        if lowering
            .attempt(|lowering| lowering.bind(rule, subject, first, false))?
            .is_none()
        {
            lowering.give_up();
            lowering.restrict(lowering.graph.board);
        }
        lowering.test_body(rule, Mode::Testing)?;
        let MoveFlags {
            unrefused,
            unsure,
            exact,
            ..
        } = lowering.progress;
        let graph = &mut lowering.graph;
        let unsure = graph.any(unsure);
        let flags = report(graph, &[(unsure, flags::UNSURE)]);
        let bounds = lowering
            .offsets
            .0
            .iter()
            .map(|&(cell, _)| graph.most_cells_given(unrefused, cell));
        let free = super::Free {
            exact,
            most: bounds.min().unwrap_or(graph.geometry.size()).max(1) as u32,
        };
        lowering.effort.spent += graph.nodes.len();
        Ok((
            Program::new(graph, inputs, &[unrefused, flags]),
            free,
            lowering.offsets.1,
        ))
    }
}
