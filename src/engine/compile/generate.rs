//! Unrolls the rules' slots into groups of moves, each with a mask of the anchors at which it is
//! legal.

use std::ops::Range;

use super::graph::{NONE, Node, TRUE, UNKNOWN};
use super::lower::{CellSym, Lowered, Lowering, Mode, MoveFlags, Set, Sym, decline};
use super::{Declined, MOST_GROUPS, Program, SlotChoice};
use crate::lang::ir::{Domain, Rule, Slot, Tier};
use crate::model::grid::CellSet;
use crate::model::grid::Dir;
use crate::model::value::Type;
use crate::model::value::Value;

/// A last cell slot with more offsets than this is left free: a second slot, and a later one.
const MOST_OFFSETS: [usize; 2] = [128, 8];
/// With more groups than this, masks for an inexact rule's body cost more than the candidates that
/// they would save.
const FEW_GROUPS: usize = 6;

/// Nor is a mask worth more operations than this.
const LONGEST_MASK: usize = 250;
/// A later cell slot that offsets do not suit is unrolled cell by cell, if it can have so few.
const MOST_NAMED: usize = 40;

/// A group before its code for applying is known.
pub(super) struct MaskedGroup {
    /// `None` is the pass.
    pub rule: Option<usize>,
    pub choices: Vec<SlotChoice>,
    pub mask: Node,
    /// Every bit of the mask is a legal move.
    pub exact: bool,
    /// At every bit, the slots' values are in their domains.
    pub allowed: bool,
    pub may_go_again: bool,
}

pub(super) struct Generated {
    /// Gives the masks.
    pub program: Program,
    pub found: Vec<MaskedGroup>,
    /// See [`super::Side::tiers`].
    pub tiers: Vec<Range<usize>>,
}

pub(super) fn generate(mut lowering: Lowering, inputs: usize) -> Lowered<Generated> {
    lowering.mode = Mode::Listing;
    let world = lowering.world;
    let mut tiers = Vec::new();
    // A player who is out has no move, which matters to one who might pass.
    let mut open = lowering.is_in(lowering.turn)?;
    let mut search = Slots {
        lowering,
        found: Vec::new(),
        unsure: NONE,
        choices: Vec::new(),
    };
    // A tier is open where those above it have no move.
    for tier in [Tier::Chance, Tier::Forced, Tier::Ordinary] {
        let start = search.found.len();
        for rule in world.tier(tier) {
            search.lowering.progress = MoveFlags {
                unrefused: open,
                ..MoveFlags::START
            };
            search.slots(rule, 0).map_err(|declined| Declined {
                span: declined.span.or(Some(rule.header)),
                ..declined
            })?;
        }
        let groups = &search.found[start..];
        let graph = &mut search.lowering.graph;
        if tier != Tier::Ordinary {
            if groups.iter().any(|group| !group.exact) {
                tiers.push(start..search.found.len());
            }
            let legal = groups
                .iter()
                .filter(|group| group.exact)
                .fold(NONE, |all, group| graph.or(all, group.mask));
            let any = graph.any(legal);
            open = graph.without(open, any);
        }
    }
    let Slots {
        lowering: Lowering { graph, effort, .. },
        found,
        unsure,
        ..
    } = search;
    let outputs: Vec<Node> = found
        .iter()
        .map(|group| group.mask)
        .chain([unsure])
        .collect();
    let program = Program::new(&graph, inputs, &outputs);
    effort.spent += graph.nodes.len();
    // A candidate that turns out to be refused is struck from its mask.
    let program = if found.iter().all(|group| group.exact) {
        program
    } else {
        program.with_own_outputs()
    };
    Ok(Generated {
        program,
        found,
        tiers,
    })
}

impl Lowering<'_> {
    /// Keeps only the anchors for which a slot has its value.
    pub(super) fn restrict(&mut self, present: Node) {
        match self.graph.and(self.progress.unrefused, present) {
            UNKNOWN => self.progress.exact = false,
            _ if self.progress.is_lost && self.graph.value(present).is_none() => {}
            kept => self.progress.unrefused = kept,
        }
    }

    pub(super) fn domain(&mut self, slot: &Slot) -> Lowered<Sym> {
        match &slot.domain {
            Domain::Single(only) => self.expr(only),
            Domain::Each(items) => self.iterable(items),
        }
    }

    /// That of a cell slot. If it cannot be told, any cell is a candidate.
    pub(super) fn cell_domain(&mut self, slot: &Slot) -> Lowered<Set> {
        let set = self.attempt(|this| this.domain(slot).and_then(|domain| this.set(&domain)))?;
        if set.is_none() {
            self.give_up();
        }
        Ok(set.unwrap_or(Set::fixed(UNKNOWN)))
    }

    /// Narrows the mask by as much of a body as can be told.
    pub(super) fn test_body(&mut self, rule: &Rule, mode: Mode) -> Lowered<()> {
        let board = self.board.clone();
        let mode = std::mem::replace(&mut self.mode, mode);
        if self.progress.is_lost || self.attempt(|this| this.move_body(&rule.body))?.is_none() {
            self.give_up();
        }
        self.board = board;
        self.mode = mode;
        Ok(())
    }

    pub(super) fn give_up(&mut self) {
        self.progress.exact = false;
        self.progress.is_lost = true;
    }
}

struct Slots<'a> {
    lowering: Lowering<'a>,
    found: Vec<MaskedGroup>,
    unsure: Node,
    choices: Vec<SlotChoice>,
}

/// Where a slot has a value, how that is chosen, and the value.
type SlotValues = Vec<(Node, Option<SlotChoice>, Sym)>;

impl Slots<'_> {
    fn slots(&mut self, rule: &Rule, n: usize) -> Lowered<()> {
        let Some(slot) = rule.slots.get(n) else {
            return self.group(rule);
        };
        let is_last = rule.slots[n + 1..].iter().all(Slot::is_single);
        let options = match slot.ty {
            _ if slot.is_single() && is_last => {
                match self.lowering.attempt(|lowering| lowering.domain(slot))? {
                    Some(value) => vec![(TRUE, None, value)],
                    None => {
                        self.lowering.give_up();
                        return self.group(rule);
                    }
                }
            }
            _ if slot.is_single() => vec![(TRUE, None, self.lowering.domain(slot)?)],
            Type::Cell => self.cells(rule, slot, is_last && rule.tier != Tier::Chance)?,
            _ => {
                let members = self
                    .lowering
                    .domain(slot)
                    .and_then(|domain| self.lowering.members(&domain))?
                    .into_iter();
                members
                    .map(|(present, value)| {
                        (
                            present,
                            Some(SlotChoice::Value(value.clone())),
                            Sym::Const(value),
                        )
                    })
                    .collect()
            }
        };
        self.unsure = self
            .lowering
            .graph
            .or(self.unsure, self.lowering.progress.unsure);
        let progress = self.lowering.progress;
        let chosen = self.choices.len();
        for (present, choice, value) in options {
            let lowering = &mut self.lowering;
            lowering.progress = MoveFlags {
                unsure: NONE,
                ..progress
            };
            lowering.spend(1)?;
            if let Some(SlotChoice::Cell(offset)) = choice {
                let room = lowering.room_for(offset);
                lowering.restrict(room);
            }
            lowering.restrict(present);
            if lowering.progress.unrefused != NONE {
                self.choices.extend(choice);
                let known = lowering.variable_count();
                lowering.declare(slot.var, value);
                self.slots(rule, n + 1)?;
                self.lowering.forget_variables(known);
                self.choices.truncate(chosen);
            }
        }
        Ok(())
    }

    fn cells(&mut self, rule: &Rule, slot: &Slot, may_be_free: bool) -> Lowered<SlotValues> {
        let lowering = &mut self.lowering;
        let earlier = self
            .choices
            .iter()
            .filter(|choice| choice.is_cell())
            .count();
        let cell = |offset: Dir, present: Node| {
            (
                present,
                Some(SlotChoice::Cell(offset)),
                Sym::Cell(CellSym::Near(offset, TRUE)),
            )
        };
        let free = vec![(
            TRUE,
            Some(SlotChoice::Free),
            Sym::Cell(CellSym::Fixed(UNKNOWN)),
        )];
        // A move has room for one more than a free cell's index.
        let may_be_free = may_be_free && lowering.graph.geometry.size() < 1 << 10;
        let is_alike = |found: &MaskedGroup| {
            found.rule == Some(rule.phrase.rule) && found.choices.contains(&SlotChoice::Free)
        };
        if may_be_free && earlier > 1 && self.found.last().is_some_and(is_alike) {
            lowering.give_up();
            return Ok(free);
        }
        let set = lowering.cell_domain(slot)?;
        let geometry = lowering.graph.geometry;
        if earlier == 0 {
            lowering.restrict(lowering.graph.board);
            return Ok(vec![cell(Dir::ZERO, set.whole())]);
        }
        let possible = match lowering.graph.value(set.base) {
            Some(&word) if set.points.is_empty() => {
                Some(CellSet::from_words(geometry, |w| word[w]))
            }
            _ => geometry.has_paths().then(|| CellSet::all(geometry)),
        };
        if let Some(possible) = possible
            .filter(|possible| earlier == 1 && set.base > UNKNOWN && possible.count() <= MOST_NAMED)
        {
            let named = |cell| {
                let cell = Value::Cell(cell);
                let spot = lowering.spot(&Sym::Const(cell.clone()))?;
                Ok((
                    lowering.contains(&set, spot),
                    Some(SlotChoice::Value(cell.clone())),
                    Sym::Const(cell),
                ))
            };
            return possible.cells().map(named).collect();
        }
        // Few cells lie along a straight path from the anchor, and no offset names the others.
        if geometry.has_paths() && set.base != NONE {
            let advice = "make it the rule's last slot, or choose it by a direction";
            return if may_be_free {
                Ok(free)
            } else {
                decline("on paths, this cell could be anywhere", advice)
            };
        }
        let span = |length: u32| (if geometry.wrap { 0 } else { 1 - length as i32 })..length as i32;
        let everywhere = span(geometry.height)
            .flat_map(|up| span(geometry.width).map(move |right| Dir { right, up }));
        let offsets: Vec<Dir> = if set.base == NONE {
            set.points.iter().map(|point| point.0).collect()
        } else {
            everywhere.collect()
        };
        if may_be_free
            && (offsets.len() > MOST_OFFSETS[usize::from(earlier > 1)] || set.base == UNKNOWN)
        {
            return Ok(free);
        }
        Ok(offsets
            .into_iter()
            .map(|offset| cell(offset, lowering.at_offset(&set, offset)))
            .collect())
    }

    fn group(&mut self, rule: &Rule) -> Lowered<()> {
        let lowering = &mut self.lowering;
        if !self.choices.iter().any(SlotChoice::is_cell) {
            // With no cell slot there is one move at most, and the first bit stands for it.
            let one = lowering.graph.int(1);
            lowering.restrict(one);
        }
        let allowed = lowering.progress.exact;
        let own = self
            .found
            .iter()
            .rev()
            .take_while(|found| found.rule == Some(rule.phrase.rule))
            .take(FEW_GROUPS);
        let has_many = own.filter(|found| !found.exact).count() == FEW_GROUPS;
        let before = lowering.progress;
        let known = lowering.graph.nodes.len();
        lowering.test_body(
            rule,
            if has_many {
                Mode::Prefiltering
            } else {
                Mode::Testing
            },
        )?;
        if !has_many
            && lowering.graph.cost_since(
                known,
                &[lowering.progress.unrefused, lowering.progress.unsure],
            ) > LONGEST_MASK
        {
            lowering.progress = before;
            lowering.test_body(rule, Mode::Prefiltering)?;
        }
        let MoveFlags {
            unrefused: mask,
            unsure,
            exact,
            again,
            ..
        } = lowering.progress;
        self.unsure = lowering.graph.or(self.unsure, unsure);
        let exact = exact && !self.choices.contains(&SlotChoice::Free);
        let choices = self.choices.clone();
        let may_go_again = !exact || again != NONE;
        if mask != NONE {
            self.found.push(MaskedGroup {
                rule: Some(rule.phrase.rule),
                choices,
                mask,
                exact,
                allowed,
                may_go_again,
            });
        }
        if self.found.len() >= MOST_GROUPS || mask == UNKNOWN {
            return decline(
                "there are too many kinds of move",
                "split the move into several, joined by `again`",
            );
        }
        Ok(())
    }
}
