//! Runs the programs of a move in each lane.

use super::{LaneMachine, copy, each, keep_rolled};
use crate::engine::compile::{
    Bits, GoalProgram, Group, MOST_GROUPS, Runner, Side, SlotChoice, Stage, flags,
};
use crate::engine::tree::{Halt, Searched};
use crate::model::grid::Geometry;
use crate::model::value::Value;

/// A move is the index of its anchor in so many bits; then its group; then one more than its free
/// cell, if it has one yet.
pub(super) const ANCHOR_BITS: u32 = 10;
const FREE_SHIFT: u32 = ANCHOR_BITS + MOST_GROUPS.ilog2();

#[inline(always)]
pub(super) fn anchor_of(one: u32) -> u32 {
    one % (1 << ANCHOR_BITS)
}

#[inline(always)]
pub(super) fn group_of(one: u32) -> usize {
    (one >> ANCHOR_BITS) as usize % MOST_GROUPS
}

#[inline(always)]
pub(super) fn finished(one: u32, cell: usize) -> u32 {
    one | (cell as u32 + 1) << FREE_SHIFT
}

/// Those of its `in` slots.
pub(super) fn values(group: &Group, one: u32, geometry: Geometry) -> impl Iterator<Item = Value> {
    group.choices.iter().map(move |choice| match choice {
        SlotChoice::Value(value) => value.clone(),
        SlotChoice::Cell(offset) => {
            Value::Cell(geometry.step_cell(geometry.cell(anchor_of(one)), *offset))
        }
        SlotChoice::Free => Value::Cell(geometry.cell((one >> FREE_SHIFT) - 1)),
    })
}

/// One player's.
pub(super) struct Runners<'c, const W: usize, const L: usize> {
    pub generate: Runner<'c, W, L>,
    pub variants: Vec<Runner<'c, W, L>>,
    pub goal: Option<Runner<'c, W, L>>,
    pub stuck: Option<Runner<'c, W, L>>,
    /// For each cell slot after the first, each group's distance from the anchor. Empty if that
    /// does not say where the cell is.
    distances: Vec<Vec<i32>>,
    /// For each stage, the one variant that all moves but a pass share, if they do.
    usual: [Option<usize>; 3],
    /// Of each group, unless all are 1.
    pub weights: Vec<u32>,
    /// Some group has a free slot, or is run by the evaluator.
    pub has_free: bool,
    has_evaluated: bool,
}

impl<'c, const W: usize, const L: usize> Runners<'c, W, L> {
    pub fn new(side: &'c Side, goal: Option<&'c GoalProgram>, has_even_steps: bool) -> Self {
        let moves = &side.groups[..side.groups.len() - 1];
        let distances = |slot: usize| {
            side.groups
                .iter()
                .map(|group| group.cells.get(slot).map_or(0, |cell| cell.1))
                .collect()
        };
        let usual = |stage: usize| {
            moves
                .first()
                .map(|first| first.calls[stage].variant)
                .filter(|&first| {
                    moves
                        .iter()
                        .all(|group| group.calls[stage].variant == first)
                })
        };
        let has_free = moves.iter().any(|group| group.free.is_some());
        Self {
            generate: Runner::new(&side.generate),
            variants: side.variants.iter().map(Runner::new).collect(),
            goal: goal.map(|goal| Runner::new(&goal.program)),
            stuck: side.stuck.as_ref().map(Runner::new),
            distances: (1..side.cells)
                .filter(|_| has_even_steps && !has_free)
                .map(distances)
                .collect(),
            usual: std::array::from_fn(usual),
            has_free,
            weights: if moves.iter().all(|group| group.weight == 1) {
                Vec::new()
            } else {
                moves.iter().map(|group| group.weight).collect()
            },
            has_evaluated: moves.iter().any(|group| group.is_evaluated),
        }
    }
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// Takes `moves` through a stage in the positions `now`, giving `flags`, and `next` or
    /// `free_cells`. Other lanes of those are left in any state. With `passing`, some moves may be
    /// passes. Says in which lanes a flag is up.
    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        player: u8,
        lanes: u64,
        passing: bool,
        stage: Stage,
    ) -> Searched<u64> {
        self.isa.run(
            #[inline(always)]
            |_| self.apply_inline(player, lanes, passing, stage),
        )
    }

    #[inline(always)]
    fn apply_inline(
        &mut self,
        player: u8,
        lanes: u64,
        passing: bool,
        stage: Stage,
    ) -> Searched<u64> {
        let stage = if stage == Stage::Test && self.side(player).tests_by_making {
            Stage::Make
        } else {
            stage
        };
        self.run_stage(player, lanes, passing, stage)?;
        if stage == Stage::Make && (self.record.is_some() || self.compiled.asks_stuck) {
            self.answer(player, lanes)?;
        }
        let flagged = self.flags.lanes() & lanes;
        if flagged != 0 && self.flagged(flags::UNSURE) & lanes != 0 {
            Err(Halt::Unsure)
        } else {
            Ok(flagged)
        }
    }

    /// The same, where any move may be a pass.
    #[inline(always)]
    pub(super) fn call(&mut self, player: u8, lanes: u64, stage: Stage) -> Searched<u64> {
        self.apply(player, lanes, true, stage)
    }

    #[inline(never)]
    pub(super) fn make_again(&mut self, player: u8, lanes: u64) -> Searched<()> {
        self.run_stage(player, lanes, true, Stage::Make)
    }

    /// Of the lanes, those whose moves have yet to be given their free cell.
    #[inline(always)]
    pub(super) fn unfinished(&self, player: u8, lanes: u64) -> u64 {
        let lacks = |one: u32| {
            one >> FREE_SHIFT == 0 && self.side(player).groups[group_of(one)].free.is_some()
        };
        let lanes = if self.sides[usize::from(player)].has_free {
            lanes
        } else {
            0
        };
        each(lanes)
            .filter(|&lane| lacks(self.moves[lane]))
            .map(|lane| 1 << lane)
            .sum()
    }

    /// The moves that [`Stage::Finish`] has made of a lane's.
    #[inline(always)]
    pub(super) fn finishes(&self, lane: usize) -> impl Iterator<Item = u32> {
        let one = self.moves[lane];
        self.free_cells
            .0
            .iter()
            .enumerate()
            .flat_map(move |(w, row)| each(row[lane]).map(move |bit| finished(one, w * 64 + bit)))
    }

    #[inline(always)]
    fn run_stage(&mut self, player: u8, lanes: u64, passing: bool, stage: Stage) -> Searched<()> {
        let side = self.side(player);
        let runners = &self.sides[usize::from(player)];
        let mut left = lanes;
        let usual = runners.usual[stage as usize].filter(|_| !passing);
        let has_evaluated = runners.has_evaluated;
        while left != 0 {
            let variant_in = |lane: usize| {
                side.groups[group_of(self.moves[lane % L])].calls[stage as usize].variant
            };
            let variant = usual.unwrap_or_else(|| variant_in(left.trailing_zeros() as usize));
            let these = if usual.is_some() {
                left
            } else {
                each(left).fold(0, |these, lane| {
                    these | u64::from(variant_in(lane) == variant) << lane
                })
            };
            self.set_inputs(player, variant, these, stage);
            let raised = if has_evaluated && stage != Stage::Finish {
                Some(self.evaluate(player, variant, these)?)
            } else {
                None
            };
            let runner = &mut self.sides[usize::from(player)].variants[variant];
            let position = if raised.is_some() { &[][..] } else { &self.now };
            runner
                .run(self.isa, position, these)
                .then_some(())
                .ok_or(Halt::Unsure)?;

            let report = raised.map_or(*runner.last_output(), |raised| {
                raised | *runner.last_output()
            });
            let results = match stage {
                Stage::Finish => std::slice::from_mut(&mut self.free_cells),
                _ => &mut self.next[..runner.program.output_count() - 1],
            };
            if left == lanes {
                for (n, result) in results.iter_mut().enumerate() {
                    *result = *runner.output(n);
                }
                self.flags = report;
            } else {
                let these = Bits::of_lanes(these);
                for (n, result) in results.iter_mut().enumerate() {
                    *result = these.select(runner.output(n), result);
                }
                self.flags = these.select(&report, &self.flags);
            }
            left &= !these;
        }
        Ok(())
    }

    #[inline(always)]
    fn set_inputs(&mut self, player: u8, variant: usize, lanes: u64, stage: Stage) {
        let side = self.side(player);
        let geometry = self.compiled.geometry;
        let runners = &mut self.sides[usize::from(player)];
        let groups = &side.groups;
        let runner = &mut runners.variants[variant];
        let (cells, asked) = runner.inputs()[self.now.len()..].split_at_mut(side.cells);
        copy(asked, &self.asked);
        self.isa.run(
            #[inline(always)]
            |_| set_cells(cells, &self.moves, &runners.distances),
        );

        // Idle lanes borrow a busy one's move, so that every look-up below is in range.
        let spare = lanes.trailing_zeros() as usize;
        let one = |lane: usize| {
            self.moves[if lanes >> lane & 1 != 0 {
                lane
            } else {
                spare % L
            }]
        };
        for (slot, cell) in cells
            .iter_mut()
            .enumerate()
            .skip(runners.distances.len() + 1)
        {
            let index = |one: u32| match groups[group_of(one)].cells.get(slot) {
                Some(&(offset, _)) if !geometry.has_even_steps() => {
                    geometry.step(anchor_of(one), offset).unwrap_or(0)
                }
                Some(&(_, distance)) => anchor_of(one).wrapping_add_signed(distance),
                None => (one >> FREE_SHIFT).saturating_sub(1),
            };
            let mut indices = [0; L];
            for (lane, each) in indices.iter_mut().enumerate() {
                *each = index(one(lane)).into();
            }
            *cell = Bits::cells(&indices);
        }
        if runner.program.parameter_count() > 0 {
            let mut calls = [&groups[group_of(one(spare))].calls[stage as usize].arguments[..]; L];
            for lane in each(lanes).map(|lane| lane % L) {
                calls[lane] = &groups[group_of(self.moves[lane])].calls[stage as usize].arguments;
            }
            let argument = |lane: usize, n: usize| &calls[lane][n];
            for n in 0..runner.program.parameter_count() {
                *runner.parameter(n) = Bits::gather(|lane| argument(lane, n));
            }
        }
    }
}

/// The anchor of each lane's move, and the cells at its group's distances from that.
#[inline(always)]
fn set_cells<const W: usize, const L: usize>(
    cells: &mut [Bits<W, L>],
    moves: &[u32; L],
    distances: &[Vec<i32>],
) {
    /// Up to so many, it is quicker to try each in every lane at once than to look up each lane's
    /// own.
    const FEW_GROUPS: usize = 12;
    for (slot, cell) in cells.iter_mut().enumerate().take(distances.len() + 1) {
        let mut offsets = [0; L];
        match slot.checked_sub(1).map_or(&[][..], |slot| &distances[slot]) {
            distances if distances.len() <= FEW_GROUPS => {
                for (group, &distance) in distances.iter().enumerate() {
                    for lane in 0..L {
                        offsets[lane] |=
                            distance & -i32::from(group_of(moves[lane]) as u32 == group as u32);
                    }
                    keep_rolled();
                }
            }
            distances => {
                for lane in 0..L {
                    offsets[lane] = distances[group_of(moves[lane]).min(distances.len() - 1)];
                }
            }
        }
        let offsets = std::hint::black_box(&offsets);
        let mut indices = [0; L];
        for lane in 0..L {
            indices[lane] = anchor_of(moves[lane])
                .wrapping_add_signed(offsets[lane])
                .into();
        }
        *cell = Bits::cells(&indices);
    }
}
