//! A *tight* loop is one that seldom calls anything. Within it the words, the budget's allowance and the
//! bounds of lists stay in the processor's registers. They are loaded on each way in, and stored on
//! each way out.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::types::I64;
use cranelift_frontend::Variable;

use super::plan::Routine;
use super::translate::Translator;
use super::values::Items;
use crate::engine::bytecode::{MOST_NEIGHBOURS, Op, Ref, Reg};

/// Each way out stores every word, so the code of a longer one would grow too much.
const LONGEST: usize = 200;

pub(super) struct TightLoop {
    places: Range<usize>,
    /// These are indexed, and so stay in memory.
    rows: Vec<Range<Reg>>,
    /// The values that may be replaced, shared, or made longer or shorter.
    changed: Vec<Ref>,
    /// Those that have been met so far, and whether each is written.
    words: BTreeMap<Reg, (Variable, bool)>,
    lists: Vec<(Ref, Items, [Variable; 3])>,
    pub allowance: Variable,
}

/// A block that is yet to be filled, on the way from one place to another.
pub(super) struct Crossing {
    block: Block,
    to: Block,
    leaves: Option<usize>,
    enters: Option<usize>,
    /// The registers from this one on hold nothing that is wanted.
    in_use: Reg,
}

/// The loops of the routine that is being translated.
#[derive(Default)]
pub(super) struct TightLoops {
    all: Vec<TightLoop>,
    crossings: Vec<Crossing>,
    /// The one that the code is in.
    pub present: Option<usize>,
}

impl TightLoops {
    pub fn at(&self, place: usize) -> Option<usize> {
        self.all
            .iter()
            .position(|tight| tight.places.contains(&place))
    }

    pub fn innermost(&mut self) -> Option<&mut TightLoop> {
        self.all.get_mut(self.present?)
    }
}

/// Whether it ends the routine's native code.
pub(super) fn ends(op: Op) -> bool {
    matches!(
        op,
        Op::Return
            | Op::ReturnWord { .. }
            | Op::ReturnValue { .. }
            | Op::NoValue { .. }
            | Op::Refuse { .. }
    )
}

/// The values that its short form changes, if it can be in a tight loop.
fn changes(op: Op, has_board: bool) -> Option<Vec<Ref>> {
    Some(match op {
        Op::Clone { to, from } => vec![to, from],
        Op::Move { to, from } => vec![to, Ref::local(from)],
        Op::Drop { value } | Op::Box { to: value, .. } | Op::PushWord { list: value, .. } => {
            vec![value]
        }
        Op::GetValue { to, .. } | Op::NextValue { var: to, .. } => {
            vec![Ref::local(to)]
        }
        Op::PushValue { list, from: item } | Op::Pop { list, to: item, .. } => {
            vec![list, Ref::local(item)]
        }
        Op::Load { .. }
        | Op::Copy { .. }
        | Op::GetGlobal { .. }
        | Op::SetGlobal { .. }
        | Op::GetState { .. } => Vec::new(),
        Op::Add { .. }
        | Op::Subtract { .. }
        | Op::Multiply { .. }
        | Op::Divide { .. }
        | Op::Remainder { .. } => Vec::new(),
        Op::AddK { .. }
        | Op::Compare { .. }
        | Op::Both { .. }
        | Op::Either { .. }
        | Op::Words { .. } => Vec::new(),
        Op::Jump { .. }
        | Op::Loop { .. }
        | Op::Branch { .. }
        | Op::BranchK { .. }
        | Op::NextInt { .. }
        | Op::NextWord { .. }
        | Op::NextParts { .. } => Vec::new(),
        Op::GetInRow { .. }
        | Op::SetInRow { .. }
        | Op::Unbox { .. }
        | Op::Length { .. }
        | Op::GetPartWord { .. } => Vec::new(),
        Op::GetWord { .. }
        | Op::SetWord { .. }
        | Op::GetPathWord { .. }
        | Op::SetPathWord { .. } => Vec::new(),
        Op::OnBoard { .. }
        | Op::IsVacant { .. }
        | Op::Holds { .. }
        | Op::HasMark { .. }
        | Op::InSet { .. }
            if has_board =>
        {
            Vec::new()
        }
        Op::GetNumber { .. }
        | Op::NumberIn { .. }
        | Op::NextCell { .. }
        | Op::Neighbours { .. }
            if has_board =>
        {
            Vec::new()
        }
        _ if ends(op) => Vec::new(),
        _ => return None,
    })
}

fn row(op: Op) -> Option<Range<Reg>> {
    match op {
        Op::GetInRow { first, room, .. } | Op::SetInRow { first, room, .. } => {
            Some(first..first + Reg::from(room))
        }
        Op::Neighbours { first, .. } => Some(first..first + MOST_NEIGHBOURS as Reg),
        _ => None,
    }
}

impl Translator<'_> {
    /// Of loops within loops it takes the outermost that will do.
    pub(super) fn find_tight_loops(&mut self, routine: &Routine) -> TightLoops {
        let mut loops = TightLoops::default();
        let ops = &routine.chunk.ops;
        let mut end = ops.len();
        while let Some(last) = end.checked_sub(1) {
            end = last;
            let start = ops[last]
                .target()
                .map_or(usize::MAX, |target| target as usize);
            if !routine.reached[last] || start > last || last - start > LONGEST {
                continue;
            }
            let places = start..last + 1;
            let inside = || {
                places
                    .clone()
                    .filter(|&place| routine.reached[place])
                    .map(|place| ops[place])
            };
            let Some(changed) = inside()
                .map(|op| changes(op, self.unit.geometry.is_some()))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let rows = inside().filter_map(row).collect();
            let allowance = self.b.inner.declare_var(I64);
            loops.all.push(TightLoop {
                places,
                rows,
                changed: changed.concat(),
                words: BTreeMap::new(),
                lists: Vec::new(),
                allowance,
            });
            end = start;
        }
        loops
    }

    /// Where a word is kept, if not in memory.
    pub(super) fn variable(&mut self, register: Reg, is_written: bool) -> Option<Variable> {
        debug_assert!(register < self.routine.chunk.sites[self.place].in_use);
        let tight = self
            .loops
            .innermost()
            .filter(|tight| !tight.rows.iter().any(|row| row.contains(&register)))?;
        let word = tight
            .words
            .entry(register)
            .or_insert_with(|| (self.b.inner.declare_var(I64), false));
        word.1 |= is_written;
        Some(word.0)
    }

    /// Where a list's [`Self::bounds`] are kept, if they are.
    pub(super) fn kept_bounds(&mut self, list: Ref, items: Items) -> Option<[Variable; 3]> {
        let tight = self
            .loops
            .innermost()
            .filter(|tight| !tight.changed.contains(&list))?;
        if let Some(known) = tight
            .lists
            .iter()
            .find(|known| (known.0, known.1) == (list, items))
        {
            return Some(known.2);
        }
        let bounds = [(); 3].map(|()| self.b.inner.declare_var(I64));
        tight.lists.push((list, items, bounds));
        Some(bounds)
    }

    /// The way from here to a block that is in that loop, and goes on with that instruction.
    pub(super) fn way_to(&mut self, to: Block, enters: Option<usize>, place: usize) -> Block {
        let leaves = self.loops.present;
        if leaves == enters {
            return to;
        }
        let block = if self.b.inner.func.layout.is_cold(to) {
            self.b.cold_block()
        } else {
            self.b.block()
        };
        let in_use = self
            .routine
            .chunk
            .sites
            .get(place)
            .map_or(Reg::MAX, |site| site.in_use);
        self.loops.crossings.push(Crossing {
            block,
            to,
            leaves,
            enters,
            in_use,
        });
        block
    }

    /// Goes on in that loop, or in none. Gives the one that the code was in.
    pub(super) fn go_into(&mut self, tight: Option<usize>) -> Option<usize> {
        if tight != self.loops.present {
            let rest = self.b.block();
            let way = self.way_to(rest, tight, self.place);
            self.b.jump(way);
            self.b.resume(rest);
        }
        std::mem::replace(&mut self.loops.present, tight)
    }

    /// Once it is known what each loop uses.
    pub(super) fn fill_crossings(&mut self) {
        let TightLoops { all, crossings, .. } = std::mem::take(&mut self.loops);
        for Crossing {
            block,
            to,
            leaves,
            enters,
            in_use,
        } in crossings
        {
            self.b.resume(block);
            self.forget_all();
            if let Some(tight) = leaves {
                self.store_all(&all[tight], in_use);
            }
            if let Some(tight) = enters {
                self.load_all(&all[tight]);
            }
            self.b.jump(to);
        }
    }

    fn store_all(&mut self, tight: &TightLoop, in_use: Reg) {
        for (&register, &(variable, _)) in tight.words.range(..in_use).filter(|(_, word)| word.1) {
            let word = self.b.inner.use_var(variable);
            let address = self.word_address(register);
            self.b.store(address, word);
        }
        let left = self.b.inner.use_var(tight.allowance);
        self.b.store(self.allowance(), left);
    }

    fn load_all(&mut self, tight: &TightLoop) {
        for (&register, &(variable, _)) in &tight.words {
            let address = self.word_address(register);
            let word = self.b.load(address);
            self.b.inner.def_var(variable, word);
        }
        let left = self.b.load(self.allowance());
        self.b.inner.def_var(tight.allowance, left);
        for &(list, items, variables) in &tight.lists {
            for (variable, bound) in variables.into_iter().zip(self.bounds(list, items)) {
                self.b.inner.def_var(variable, bound);
            }
        }
    }
}
