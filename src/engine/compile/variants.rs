//! One program for all the groups whose code differs only in constants. It is given the move, and
//! looks up the rest.

use super::graph::int_word;
use super::op::LaneOp;
use super::program::Instruction;
use super::{Group, Program, Word};
use crate::lang::ir::Arithmetic;
use crate::model::grid::Geometry;

/// The last inputs: the anchor, the free cell, and the group.
pub(super) const MOVE_INPUTS: usize = 3;

/// A group that a variant serves: its number, itself, and its own program.
type Served<'s> = (usize, &'s Group, &'s Program);

/// Gives the variants, and points the groups at them in the place of the programs.
pub(super) fn merge(
    programs: &[Program],
    groups: &mut [Group],
    geometry: Geometry,
) -> Vec<Program> {
    let mut served: Vec<Vec<Served>> = Vec::new();
    let mut variant_of = vec![None; programs.len()];
    for (n, group) in groups.iter().enumerate() {
        for own in group.variants {
            // Constants are looked up by the group alone, so its stages must not share a variant.
            let suits = |known: &Vec<Served>| {
                known.last().is_some_and(|&(last, other, program)| {
                    last != n
                        && slots(other) == slots(group)
                        && program.has_shape_of(&programs[own])
                })
            };
            let variant = *variant_of[own]
                .get_or_insert_with(|| served.iter().position(suits).unwrap_or(served.len()));
            served.resize(served.len().max(variant + 1), Vec::new());
            served[variant].push((n, group, &programs[own]));
        }
    }
    let variants = served
        .iter()
        .map(|groups| generalized(groups, geometry))
        .collect();
    for variant in groups.iter_mut().flat_map(|group| &mut group.variants) {
        *variant = variant_of[*variant].unwrap_or_default();
    }
    variants
}

/// How many cells are at offsets from the anchor, and whether a free one follows.
fn slots(group: &Group) -> (usize, bool) {
    (group.cells.len(), group.free.is_some())
}

fn generalized(groups: &[Served], geometry: Geometry) -> Program {
    let mut program = groups[0].2.clone();
    let inputs = program.inputs;
    let [anchor, free, group] = [3, 2, 1].map(|back| (inputs - back) as u32);
    let instruction = |op, result: usize, [a, b]: [u32; 2]| Instruction {
        op,
        result: result as u32,
        operands: [a, b, b],
        list: [0; 2],
    };
    let table = |entry: &dyn Fn(&Served) -> Word| {
        groups.iter().fold(Vec::new(), |mut table, one| {
            table.resize(one.0 + 1, entry(one));
            table
        })
    };
    let mut start = Vec::new();

    let differs = |&at: &usize| {
        groups
            .iter()
            .any(|(.., other)| other.constants[at] != program.constants[at])
    };
    let parameters: Vec<usize> = (0..program.constants.len()).filter(differs).collect();
    for &at in &parameters {
        let look_up = program.add_table(&table(&|(.., own)| own.constants[at]));
        start.push(instruction(look_up, inputs + at, [group; 2]));
    }
    for Instruction { op, operands, .. } in &mut program.code {
        let varies = |n: usize| parameters.contains(&(operands[n] as usize - inputs));
        *op = match *op {
            LaneOp::ShiftConst if varies(2) => LaneOp::ShiftEach,
            LaneOp::ShiftConst if varies(1) => LaneOp::Shift,
            LaneOp::AndConst if varies(1) => LaneOp::And,
            other => other,
        };
    }

    let (near, has_free) = slots(groups[0].1);
    for slot in 0..near + usize::from(has_free) {
        let cell = program.position + slot;
        let index = match slot {
            _ if slot == near => free,
            0 => anchor,
            _ if !geometry.has_even_steps() => continue,
            _ => {
                let distance = program.add_table(&table(&|(_, group, _)| {
                    int_word(group.cells[slot].1.into())
                }));
                start.push(instruction(distance, cell, [group; 2]));
                start.push(instruction(
                    LaneOp::Arithmetic(Arithmetic::Add),
                    cell,
                    [cell as u32, anchor],
                ));
                cell as u32
            }
        };
        start.push(instruction(LaneOp::Cell, cell, [index; 2]));
    }
    program.code.splice(..0, start);
    program
}

impl Program {
    /// Whether the two differ only in their constants.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        self.code == other.code
            && self.edits == other.edits
            && self.lists == other.lists
            && self.outputs == other.outputs
            && self.strides == other.strides
            && self.tables == other.tables
            && self.constants.len() == other.constants.len()
    }
}
