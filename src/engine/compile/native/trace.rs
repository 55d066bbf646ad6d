//! Runs a program on registers that only note what is done to them.

use std::cell::RefCell;
use std::ops::Range;

use super::builder::Builder;
use super::code::{Code, Op, Shape, Step, Value, ZERO};
use super::traced::{Traced, repeat};
use crate::engine::compile::op::LaneOp;
use crate::engine::compile::program::{Contents, Instruction, Program};
use crate::engine::compile::register::operate;

/// More would be a pause that a person notices.
const MOST_VALUES: usize = 400_000;

/// `None` if there would be too much.
pub(super) fn trace(program: &Program, shape: Shape) -> Option<Code> {
    let builder = RefCell::new(Builder::new(shape));
    let mut tracer = Tracer {
        program,
        builder: &builder,
        registers: (0..program.registers)
            .map(|n| Traced::new(&builder, |builder, w| first_word(builder, program, n, w)))
            .collect(),
        last_writes: vec![None; program.registers],
        is_wanted: vec![false; program.registers],
    };
    for (at, instruction) in program.code.iter().enumerate() {
        for register in written(program, instruction) {
            tracer.last_writes[register] = Some(at);
        }
    }
    // The position is read where it lies, so what a move leaves alone has to be copied.
    let is_missing = |&n: &usize| n < program.position || tracer.last_writes[n].is_some();
    let wanted = program
        .outputs
        .iter()
        .chain(program.edits.iter().flat_map(|edit| &edit.operands));
    for register in wanted.map(|&n| n as usize).filter(is_missing) {
        tracer.is_wanted[register] = true;
    }
    tracer.stretch(0..program.code.len(), true);
    for register in 0..program.registers {
        tracer.store(register);
    }
    Some(builder.into_inner())
        .filter(|builder| builder.len() <= MOST_VALUES)
        .map(Builder::finish)
}

/// What a word of a register holds at the start.
fn first_word(builder: &mut Builder, program: &Program, register: usize, w: usize) -> Value {
    let start = register * builder.shape().words;
    let load = |w: usize| if register < program.position { Op::Position } else { Op::Own }((start + w) as u32);
    let constant = || program.constants.get(register - program.inputs);
    match program.contents.get(register) {
        None => builder.constant(constant().map_or(0, |words| words[w])),
        Some(Contents::Bool) => builder.bool_input(load(0)),
        Some(Contents::Among(words)) => builder.apply(load(w), &[], words[w]),
    }
}

pub(super) fn written(program: &Program, instruction: &Instruction) -> impl Iterator<Item = usize> {
    let digits = if let LaneOp::AddPlanes(count) = instruction.op {
        count.into()
    } else {
        0
    };
    let end = instruction.list[1] as usize;
    let result = (!matches!(instruction.op, LaneOp::Skip(_) | LaneOp::Back(_)))
        .then_some(instruction.result);
    program.lists[end - digits..end]
        .iter()
        .copied()
        .chain(result)
        .map(|register| register as usize)
}

struct Tracer<'t> {
    program: &'t Program,
    builder: &'t RefCell<Builder>,
    registers: Vec<Traced<'t>>,
    /// For each register, by which instruction.
    last_writes: Vec<Option<usize>>,
    /// Each register that has yet to be stored.
    is_wanted: Vec<bool>,
}

impl Tracer<'_> {
    fn stretch(&mut self, Range { start: mut at, end }: Range<usize>, is_outermost: bool) {
        let program = self.program;
        while at < end && self.builder.borrow().len() <= MOST_VALUES {
            let instruction = &program.code[at];
            at += 1;
            if let LaneOp::Skip(length) = instruction.op {
                let inner = at..at + length as usize;
                at = inner.end;
                let condition = instruction.operands[0] as usize;
                if program.code[at - 1].op == LaneOp::Back(length + 1) {
                    self.go_round(condition, inner)
                } else {
                    self.skip(condition, inner)
                }
                continue;
            }
            operate(program, instruction, &mut self.registers);
            for register in written(program, instruction) {
                if is_outermost && self.last_writes[register] == Some(at - 1) {
                    self.store(register);
                }
            }
        }
    }

    fn skip(&mut self, condition: usize, inner: Range<usize>) {
        let condition = self.registers[condition].values()[0];
        self.builder.borrow_mut().open_skip();
        crate::base::budget::deeper(|| self.stretch(inner, false));
        self.builder.borrow_mut().close_skip(condition);
    }

    fn go_round(&mut self, condition: usize, inner: Range<usize>) {
        let (program, builder) = (self.program, self.builder);
        let mut changing: Vec<usize> = program.code[inner.clone()]
            .iter()
            .flat_map(|instruction| written(program, instruction))
            .collect();
        changing.sort_unstable();
        changing.dedup();
        let values = |registers: &[Traced]| {
            changing
                .iter()
                .flat_map(|&n| registers[n].values())
                .copied()
                .collect::<Vec<_>>()
        };
        let words = builder.borrow().shape().words;
        let mut at_the_head = Vec::new();
        repeat(builder, &values(&self.registers), true, |carried| {
            for (&n, values) in changing.iter().zip(carried.chunks(words)) {
                self.registers[n] = Traced::new(builder, |_, w| values[w]);
            }
            at_the_head.clone_from(&self.registers);
            let goes_on = self.registers[condition].values()[0];
            builder.borrow_mut().step(Step::Leave(goes_on));
            crate::base::budget::deeper(|| self.stretch(inner.clone(), false));
            values(&self.registers)
        });
        self.registers = at_the_head;
    }

    fn store(&mut self, register: usize) {
        if !std::mem::take(&mut self.is_wanted[register]) {
            return;
        }
        let values = self.registers[register].values();
        let places = (register * values.len()) as u32..;
        for (place, &value) in places.zip(values).filter(|(_, value)| **value != ZERO) {
            self.builder.borrow_mut().step(Step::Store(place, value));
        }
    }
}
