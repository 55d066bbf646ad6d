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
    /// For each stage: the first of each run of groups that share a variant, and that variant.
    runs: [Vec<[u32; 2]>; 3],
    /// For each stage, the one variant that all moves but a pass share, if they do.
    usual: [Option<usize>; 3],
    /// Of each group, unless all are 1.
    pub weights: Vec<u32>,
    /// Some group has a free slot, or is run by the evaluator.
    pub has_free: bool,
    has_evaluated: bool,
}

impl<'c, const W: usize, const L: usize> Runners<'c, W, L> {
    pub fn new(side: &'c Side, goal: Option<&'c GoalProgram>) -> Self {
        let moves = &side.groups[..side.groups.len() - 1];
        let runs = |stage: usize| {
            let mut runs: Vec<[u32; 2]> = (0..)
                .zip(&side.groups)
                .map(|(n, group)| [n, group.variants[stage] as u32])
                .collect();
            runs.dedup_by_key(|[_, variant]| *variant);
            runs
        };
        let usual = |stage: usize| {
            moves
                .first()
                .map(|first| first.variants[stage])
                .filter(|&first| moves.iter().all(|group| group.variants[stage] == first))
        };
        let has_free = moves.iter().any(|group| group.free.is_some());
        Self {
            generate: Runner::new(&side.generate),
            variants: side.variants.iter().map(Runner::new).collect(),
            goal: goal.map(|goal| Runner::new(&goal.program)),
            stuck: side.stuck.as_ref().map(Runner::new),
            runs: std::array::from_fn(runs),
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
        let runners = &self.sides[usize::from(player)];
        let mut left = lanes;
        let usual = runners.usual[stage as usize].filter(|_| !passing);
        let has_evaluated = runners.has_evaluated;
        let variants = if usual.is_some() {
            [0; L]
        } else {
            self.variants(player, stage)
        };
        while left != 0 {
            let variant = usual.unwrap_or(variants[left.trailing_zeros() as usize % L] as usize);
            let these = if usual.is_some() {
                left
            } else {
                left & Bits::<1, L>::bools(|lane| variants[lane] == variant as u32).lanes()
            };
            self.set_inputs(player, variant, these);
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

    /// That of each lane's move. A lane that is idle may have any.
    #[inline(always)]
    fn variants(&self, player: u8, stage: Stage) -> [u32; L] {
        /// Up to so many, it is quicker to try each in every lane at once than to look up each lane's
        /// own.
        const FEW_RUNS: usize = 16;
        let runs = &self.sides[usize::from(player)].runs[stage as usize];
        let groups = &self.side(player).groups;
        let mut variants = [0; L];
        if runs.len() > FEW_RUNS {
            for (variant, &one) in variants.iter_mut().zip(&self.moves) {
                *variant = groups
                    .get(group_of(one))
                    .map_or(0, |group| group.variants[stage as usize] as u32);
            }
            return variants;
        }
        for &[first, own] in runs {
            for (variant, &one) in variants.iter_mut().zip(&self.moves) {
                *variant = if group_of(one) as u32 >= first {
                    own
                } else {
                    *variant
                };
            }
            keep_rolled();
        }
        variants
    }

    #[inline(always)]
    fn set_inputs(&mut self, player: u8, variant: usize, lanes: u64) {
        let side = self.side(player);
        let geometry = self.compiled.geometry;
        let inputs = self.sides[usize::from(player)].variants[variant].inputs();
        let (cells, rest) = inputs[self.now.len()..].split_at_mut(side.cells);
        let [asked @ .., anchors, free_cells, groups] = rest else {
            unreachable!("the last inputs are the move")
        };
        copy(asked, &self.asked);
        let moves = self.moves;
        for (lane, one) in moves.iter().copied().enumerate() {
            anchors.0[0][lane] = anchor_of(one).into();
            free_cells.0[0][lane] = (one >> FREE_SHIFT).wrapping_sub(1).into();
            groups.0[0][lane] = group_of(one) as u64;
        }
        for (slot, cell) in cells
            .iter_mut()
            .enumerate()
            .skip(1)
            .filter(|_| !geometry.has_even_steps())
        {
            let mut indices = [0; L];
            for lane in each(lanes).map(|lane| lane % L) {
                let offset = side.groups[group_of(moves[lane])].cells.get(slot);
                indices[lane] = offset
                    .and_then(|&(offset, _)| geometry.step(anchor_of(moves[lane]), offset))
                    .unwrap_or(0)
                    .into();
            }
            *cell = Bits::cells(&indices);
        }
    }
}
