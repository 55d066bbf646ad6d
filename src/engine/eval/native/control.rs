//! Jumps, loops, calls and returns.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_module::Module;

use super::super::Machine;
use super::builder::{Address, Word};
use super::runtime;
use super::translate::{Flow, Inlined, Nesting, Translator};
use super::words::condition;
use crate::base::budget::Budget;
use crate::engine::bytecode::{Op, Reg};

impl Translator<'_> {
    pub(super) fn control(&mut self, op: Op) -> Option<Flow> {
        if op.target().is_some() {
            self.hand_over_sets();
        }
        match op {
            Op::Jump { target } => return Some(self.jump(target)),
            Op::Loop { target } => {
                self.spend();
                return Some(self.jump(target));
            }
            Op::Branch { test, a, b, target } => {
                let [a, b] = [a, b].map(|register| self.word(register));
                let holds = self.b.test(condition(test), a, b);
                self.branch(holds, target);
            }
            Op::BranchK { test, a, k, target } => {
                let a = self.word(a);
                let holds = self.b.test(condition(test), a, i64::from(k));
                self.branch(holds, target);
            }
            Op::NextInt { var, last, target } => {
                let [now, last] = [var, last].map(|register| self.word(register));
                let goes_on = self.b.test(IntCC::SignedLessThan, now, last);
                self.go_round(goes_on, target, |this| {
                    let next = this.b.add(now, 1);
                    this.set_word(var, next);
                });
            }
            Op::UnlessNoting { noting, target } => {
                let now = self
                    .b
                    .load_byte(self.machine.plus(offset_of!(Machine, noting)));
                let skips = self.b.test(IntCC::SignedLessThan, now, noting as i64);
                self.branch(skips, target);
            }
            Op::Call { function, args, to } => return Some(self.call(function, args, to)),
            Op::Return => return Some(self.give_result(Word::Known(0))),
            Op::ReturnWord { from } => {
                let word = self.word(from);
                return Some(self.give_result(word.into()));
            }
            Op::Candidate => {
                let is_visited = self.call_back(runtime::add_candidate as _, &[]);
                let exit = self.exit();
                self.b.jump_if(is_visited, exit);
            }
            Op::IfShown { .. }
                if matches!(self.routine.chunk.ops[self.place + 1], Op::Refuse { .. }) =>
            {
                let status = self.b.call(runtime::refuse as _, &[self.machine.0.into()]);
                self.stop_if_failed(status);
                return Some(self.leave());
            }
            Op::ReturnValue { .. }
            | Op::Yield
            | Op::CallScore { .. }
            | Op::NoValue { .. }
            | Op::NoKey { .. } => {
                return Some(self.leave());
            }
            Op::Refuse { .. } | Op::RefuseValue { .. } | Op::RefuseRequired { .. } => {
                return Some(self.leave());
            }
            _ => return None,
        }
        Some(Flow::GoesOn)
    }

    fn jump(&mut self, target: u32) -> Flow {
        let target = self.label(target);
        self.b.jump(target);
        Flow::Ends
    }

    fn branch(&mut self, holds: Value, target: u32) {
        let target = self.label(target);
        self.b.jump_if(holds, target);
    }

    fn leave(&mut self) -> Flow {
        self.hand_over_sets();
        self.give(self.place as i64);
        Flow::Ends
    }

    fn give_result(&mut self, result: Word) -> Flow {
        if let Some(inlined) = self.nesting.inlined {
            let result = self.b.value(result);
            self.b.jump_with(inlined.returned, result);
            return Flow::Ends;
        }
        self.b
            .store(self.machine.plus(offset_of!(Machine, link.result)), result);
        self.b.give(runtime::RETURNED);
        Flow::Ends
    }

    /// Takes a step from the budget's allowance. Bytecode takes the one that ends it.
    pub(super) fn spend(&mut self) {
        let kept = self.loops.innermost().map(|tight| tight.allowance);
        let left = match kept {
            Some(allowance) => self.b.inner.use_var(allowance),
            None => self.b.load(self.allowance()),
        };
        let has_more = self.b.test(IntCC::SignedGreaterThan, left, 0);
        self.require(has_more);
        let rest = self.b.subtract(left, 1);
        match kept {
            Some(allowance) => self.b.inner.def_var(allowance, rest),
            None => self.b.store(self.allowance(), rest),
        }
    }

    pub(super) fn allowance(&self) -> Address {
        self.machine
            .plus(offset_of!(Machine, budget) + Budget::LEFT)
    }

    /// If the condition holds, spends a step, has the loop advanced and goes back.
    pub(super) fn go_round(
        &mut self,
        goes_on: Value,
        target: u32,
        advance: impl FnOnce(&mut Self),
    ) {
        let done = self.b.block();
        self.b.jump_unless(goes_on, done);
        self.spend();
        advance(self);
        self.jump(target);
        self.b.resume(done);
        self.forget_all();
    }

    fn call(&mut self, function: u32, args: Reg, to: Reg) -> Flow {
        self.hand_over_sets();
        let callee = &self.unit.world.functions[function as usize].code;
        let Some(number) = self.unit.plan.number_of(callee) else {
            return self.leave();
        };
        let routine = &self.unit.plan.routines[number];
        let (returned, result) = self.b.block_with_word();
        let (unfinished, status) = self.b.block_with_word();
        let (rest, word) = self.b.block_with_word();
        self.b.inner.set_cold_block(unfinished);
        let Nesting {
            depth,
            levels,
            first,
            ..
        } = self.nesting;
        match levels.min(routine.inlined).checked_sub(1) {
            Some(levels) => {
                self.spend();
                self.inline(
                    routine,
                    Nesting {
                        inlined: Some(Inlined {
                            returned,
                            unfinished,
                        }),
                        depth: depth + 1,
                        levels,
                        first: first + args,
                    },
                );
            }
            None => self.call_routine(
                number,
                args,
                Inlined {
                    returned,
                    unfinished,
                },
            ),
        }

        self.b.resume(returned);
        if !callee.holding.is_empty() {
            let chunk = self.b.address(callee).0;
            let offset = self.offset_of(args);
            self.b.call(
                runtime::release as _,
                &[self.machine.0, chunk, offset].map(Word::from),
            );
        }
        self.b.jump_with(rest, result);

        self.b.resume(unfinished);
        self.forget_all();
        self.count_calls(depth as i64 + 1);
        let status = self.call_in_frame(
            runtime::finish_call as _,
            &[Word::Known(self.place as i64), status.into()],
        );
        self.count_calls(-(depth as i64 + 1));
        self.stop_if_failed(status);
        self.find_words();
        let result = self.word(to);
        self.b.jump_with(rest, result);

        self.b.resume(rest);
        self.forget_all();
        self.set_word(to, word);
        self.check_board();
        Flow::GoesOn
    }

    fn call_routine(
        &mut self,
        number: usize,
        args: Reg,
        Inlined {
            returned,
            unfinished,
        }: Inlined,
    ) {
        let more = self.nesting.depth as i64 + 1;
        let calls = self.b.load(self.machine.plus(offset_of!(Machine, calls)));
        let calls = self.b.add(calls, more);
        let limit = self
            .b
            .load(self.machine.plus(offset_of!(Machine, link.call_limit)));
        let is_shallow = self.b.below(calls, limit);
        self.require(is_shallow);
        let registers = self.length(self.machine.plus(offset_of!(Machine, words)));
        let room = self.b.multiply(registers, 8);
        let plan = self.unit.plan;
        let end =
            self.offset_of(args + (plan.routines[number].chunk.registers + plan.slack) as Reg);
        let fits = self.b.below(end, room);
        self.require(fits);
        self.spend();

        self.b
            .store(self.machine.plus(offset_of!(Machine, calls)), calls);
        let routine = self
            .module
            .declare_func_in_func(self.unit.functions[number], self.b.inner.func);
        let offset = self.offset_of(args);
        let start = self.b.value(0);
        let call = self
            .b
            .inner
            .ins()
            .call(routine, &[self.machine.0, offset, start]);
        let status = self.b.inner.inst_results(call)[0];
        self.count_calls(-more);
        self.find_words();
        let other = self.b.cold_block();
        let has_returned = self.b.equal(status, runtime::RETURNED);
        self.b.jump_unless(has_returned, other);
        let result = self
            .b
            .load(self.machine.plus(offset_of!(Machine, link.result)));
        self.b.jump_with(returned, result);
        self.b.resume(other);
        self.b.jump_with(unfinished, status);
    }

    fn count_calls(&mut self, more: i64) {
        let address = self.machine.plus(offset_of!(Machine, calls));
        let calls = self.b.load(address);
        let calls = self.b.add(calls, more);
        self.b.store(address, calls);
    }
}
