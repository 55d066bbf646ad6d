//! Which code is compiled together, and which of its instructions native code can reach.

use crate::engine::bytecode::{Chunk, EntryPoint, Op, Ref, Storage};
use crate::engine::world::World;
use crate::lang::ir::Words;

/// More would be a pause that a person notices, in which no limit is heeded.
const MOST_INSTRUCTIONS: usize = 6000;

/// Calls are replaced by the function's code to this depth, while that comes to so few
/// instructions.
pub(super) const MOST_INLINED: usize = 3;
const LONGEST_INLINED: usize = 120;

pub(super) struct Plan<'p> {
    /// The busy chunk, and then the functions that it calls, as many as fit.
    pub routines: Vec<Routine<'p>>,
    pub size: usize,
    pub reads_board: bool,
    pub reads_world: bool,
    /// One more than the highest global variable that it names.
    pub globals: usize,
    /// How many registers inlined calls may use beyond a routine's own.
    pub slack: usize,
}

pub(super) struct Routine<'p> {
    pub chunk: &'p Chunk,
    // For each instruction.
    pub reached: Vec<bool>,
    pub labels: Vec<bool>,
    pub entries: Vec<bool>,
    /// To how many levels a call of it is inlined, itself counting as one.
    pub inlined: usize,
}

impl<'p> Plan<'p> {
    pub fn new(world: &'p World, root: &'p Chunk) -> Option<Self> {
        let mut plan = Self {
            routines: Vec::new(),
            size: 0,
            reads_board: false,
            reads_world: false,
            globals: 0,
            slack: 0,
        };
        let mut chunks = vec![root];
        let mut next = 0;
        while let Some(&chunk) = chunks.get(next) {
            next += 1;
            let routine = Routine::new(chunk, next == 1);
            let size = routine.ops().count();
            if plan.size + size > MOST_INSTRUCTIONS {
                break;
            }
            for op in routine.ops() {
                plan.note(op);
                if let Op::Call { function, .. } = op
                    && let callee = &world.functions[function as usize].code
                    && !chunks.iter().any(|&known| std::ptr::eq(known, callee))
                {
                    chunks.push(callee);
                }
            }
            plan.size += size;
            plan.routines.push(routine);
        }
        plan.choose_inlining(world);
        (!plan.routines.is_empty()).then_some(plan)
    }

    fn choose_inlining(&mut self, world: &World) {
        let callees = |routine: &Routine| -> Vec<usize> {
            let callee = |op| {
                if let Op::Call { function, .. } = op {
                    self.number_of(&world.functions[function as usize].code)
                } else {
                    None
                }
            };
            routine.ops().filter_map(callee).collect()
        };
        let callees: Vec<Vec<usize>> = self.routines.iter().map(callees).collect();
        let own: Vec<usize> = self
            .routines
            .iter()
            .map(|routine| routine.ops().count())
            .collect();
        // What a call of each comes to, where it is inlined.
        let mut sizes = vec![0; own.len()];
        let with_callees = |n: usize, sizes: &[usize]| {
            own[n]
                + callees[n]
                    .iter()
                    .map(|&callee| sizes[callee])
                    .sum::<usize>()
        };
        for depth in 1..=MOST_INLINED {
            let before = sizes.clone();
            for (n, routine) in self
                .routines
                .iter_mut()
                .enumerate()
                .filter(|(n, _)| callees.iter().flatten().any(|callee| callee == n))
            {
                if with_callees(n, &before) <= LONGEST_INLINED && !routine.ops().any(runs_code) {
                    routine.inlined = depth;
                    sizes[n] = with_callees(n, &before);
                }
            }
        }
        let size = (0..own.len()).map(|n| with_callees(n, &sizes)).sum();
        if size > MOST_INSTRUCTIONS {
            return self
                .routines
                .iter_mut()
                .for_each(|routine| routine.inlined = 0);
        }
        let inlined = self.routines.iter().filter(|routine| routine.inlined > 0);
        self.slack = MOST_INLINED
            * inlined
                .map(|routine| routine.chunk.registers)
                .max()
                .unwrap_or(0);
        self.size = size;
    }

    pub fn number_of(&self, chunk: &Chunk) -> Option<usize> {
        self.routines
            .iter()
            .position(|routine| std::ptr::eq(routine.chunk, chunk))
    }

    fn note(&mut self, op: Op) {
        self.reads_world |= matches!(
            op,
            Op::Call { .. }
                | Op::Sets { .. }
                | Op::Words {
                    builtin: Words::Me | Words::Foe,
                    ..
                }
        );
        self.reads_board |= match op {
            Op::Words { builtin, .. } => {
                matches!(
                    builtin,
                    Words::Step
                        | Words::Between
                        | Words::Width
                        | Words::Height
                        | Words::Cell
                        | Words::PieceAt
                )
            }
            Op::Spatial { .. }
            | Op::GetNumber { .. }
            | Op::NumberIn { .. }
            | Op::NextCell { .. }
            | Op::Neighbours { .. } => true,
            Op::CoverPiece { .. } | Op::CoverCell { .. } | Op::Cover { .. } | Op::Sets { .. } => {
                true
            }
            Op::InSet { .. }
            | Op::Holds { .. }
            | Op::HasMark { .. }
            | Op::IsVacant { .. }
            | Op::OnBoard { .. } => true,
            _ => false,
        };
        for named in globals(op) {
            if let Storage::Global(slot) = named.place() {
                self.globals = self.globals.max(slot + 1);
            }
        }
    }
}

/// Those of its operands that may be global variables, if native code goes to them itself.
fn globals(op: Op) -> Vec<Ref> {
    match op {
        Op::GetGlobal { global, .. } | Op::SetGlobal { global, .. } => vec![Ref::global(global)],
        Op::Clone { to, from } => vec![to, from],
        Op::Move { to, .. } | Op::Box { to, .. } => vec![to],
        Op::Drop { value } | Op::Cover { value } | Op::Unbox { from: value, .. } => vec![value],
        Op::NextWord { list, .. }
        | Op::NextParts { list, .. }
        | Op::NextValue { list, .. }
        | Op::Length { list, .. }
        | Op::Pop { list, .. } => vec![list],
        Op::PushWord { list, .. }
        | Op::PushValue { list, .. }
        | Op::GetWord { list, .. }
        | Op::GetValue { list, .. } => {
            vec![list]
        }
        Op::SetWord { list, .. } | Op::GetPathWord { list, .. } | Op::SetPathWord { list, .. } => {
            vec![list]
        }
        Op::NextCell { set, .. }
        | Op::InSet { set, .. }
        | Op::Include { set }
        | Op::Exclude { set } => vec![set],
        Op::GetPartWord { tuple: whole, .. } | Op::NumberIn { layer: whole, .. } => vec![whole],
        _ => Vec::new(),
    }
}

impl<'p> Routine<'p> {
    /// Only the root is entered anywhere but at its start.
    fn new(chunk: &'p Chunk, is_root: bool) -> Self {
        let none = vec![false; chunk.ops.len()];
        let mut routine = Self {
            chunk,
            reached: none.clone(),
            labels: none.clone(),
            entries: none,
            inlined: 0,
        };
        let mut pending = vec![0];
        if !chunk.entries.is_empty() {
            pending.extend(
                [EntryPoint::Check, EntryPoint::Body].map(|entry| chunk.entry(entry) as usize),
            );
        }
        for &entry in &pending {
            routine.entries[entry] = true;
        }
        while let Some(place) = pending.pop() {
            if std::mem::replace(&mut routine.reached[place], true) {
                continue;
            }
            let op = chunk.ops[place];
            // What explains a refusal is seldom run, and is left to bytecode.
            if let Some(target) = op
                .target()
                .filter(|_| !matches!(op, Op::IfShown { .. }))
                .map(|target| target as usize)
            {
                routine.labels[target] = true;
                routine.entries[target] |= is_root && target <= place;
                pending.push(target);
            }
            if goes_on(op) {
                routine.entries[place + 1] |= matches!(op, Op::Candidate);
                pending.push(place + 1);
            }
        }

        routine
    }

    fn ops(&self) -> impl Iterator<Item = Op> {
        self.chunk
            .ops
            .iter()
            .zip(&self.reached)
            .filter(|op| *op.1)
            .map(|op| *op.0)
    }
}

/// Whether carrying it out may run other code, or replace the board.
pub(super) fn runs_code(op: Op) -> bool {
    matches!(
        op,
        Op::Request { .. } | Op::Make { .. } | Op::Stuck { .. } | Op::Rewind
    )
}

/// Whether the next instruction may follow it.
fn goes_on(op: Op) -> bool {
    let returns = matches!(
        op,
        Op::Return | Op::ReturnWord { .. } | Op::ReturnValue { .. } | Op::Yield
    );
    let fails = matches!(
        op,
        Op::NoValue { .. }
            | Op::NoKey { .. }
            | Op::Refuse { .. }
            | Op::RefuseValue { .. }
            | Op::RefuseRequired { .. }
    );
    !returns && !fails && !matches!(op, Op::Jump { .. } | Op::Loop { .. })
}
