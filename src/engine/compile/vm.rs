//! Runs a program on `L` games at once: instruction by instruction at first, and as machine code
//! once it is busy.

use super::graph::LaneOp;
use super::register::operate;
use super::{Bits, Isa, Program, keep_rolled, ones};

/// How often one lane may go back in the loops of one run. Whether more would ever end is for the
/// evaluator to say.
pub(super) const MOST_ROUNDS: u32 = 1 << 14;

/// A program and its registers.
pub(crate) struct Runner<'p, const W: usize, const L: usize> {
    pub program: &'p Program,
    registers: Vec<Bits<W, L>>,
    #[cfg(all(feature = "native", target_arch = "x86_64"))]
    tier: super::native::Tier,
}

impl<'p, const W: usize, const L: usize> Runner<'p, W, L> {
    pub fn new(program: &'p Program) -> Self {
        let mut registers = vec![Bits::ZERO; program.inputs];
        registers.extend(program.constants.iter().map(|word| Bits::splat(word)));
        registers.resize(program.registers, Bits::ZERO);
        Self {
            program,
            registers,
            #[cfg(all(feature = "native", target_arch = "x86_64"))]
            tier: Default::default(),
        }
    }

    #[inline(always)]
    pub fn inputs(&mut self) -> &mut [Bits<W, L>] {
        &mut self.registers[..self.program.inputs]
    }

    /// Only for a program whose outputs were made [`Program::with_own_outputs`], and only to clear
    /// bits.
    #[inline(always)]
    pub fn output_mut(&mut self, n: usize) -> &mut Bits<W, L> {
        &mut self.registers[self.program.outputs[n] as usize]
    }

    #[inline(always)]
    pub fn output(&self, n: usize) -> &Bits<W, L> {
        &self.registers[self.program.outputs[n] as usize]
    }

    /// The same, for a loop that reads many.
    #[inline(always)]
    pub fn outputs<'r>(&'r self) -> impl Fn(usize) -> &'r Bits<W, L> {
        let (registers, outputs) = (&self.registers[..], &self.program.outputs[..]);
        move |n| &registers[outputs[n] as usize]
    }

    #[inline(always)]
    pub fn last_output(&self) -> &Bits<W, L> {
        self.output(self.program.outputs.len() - 1)
    }

    /// The `position` takes the place of the first inputs, unless it is empty. The outputs mean
    /// something only in those lanes. Says whether its loops ended in good time, and its piles had
    /// room.
    #[inline(never)]
    #[must_use]
    pub fn run(&mut self, isa: Isa, position: &[Bits<W, L>], lanes: u64) -> bool {
        let ended = self.run_natively(isa, position, lanes) || self.interpret(position, lanes);
        let Program { edits, piles, .. } = self.program;
        ended
            && (edits.is_empty()
                || super::piles::edit(&mut self.registers, *piles, edits, lanes).is_some())
    }

    #[cfg(all(feature = "native", target_arch = "x86_64"))]
    #[inline(always)]
    fn run_natively(&mut self, isa: Isa, position: &[Bits<W, L>], lanes: u64) -> bool {
        self.tier
            .run(self.program, isa, position, &mut self.registers, lanes)
    }

    #[cfg(not(all(feature = "native", target_arch = "x86_64")))]
    fn run_natively(&mut self, _: Isa, _: &[Bits<W, L>], _: u64) -> bool {
        false
    }

    #[inline(never)]
    fn interpret(&mut self, position: &[Bits<W, L>], lanes: u64) -> bool {
        let program = self.program;
        let registers = &mut self.registers[..];
        for (register, input) in registers.iter_mut().zip(position) {
            *register = *input;
            keep_rolled();
        }
        let mut code = program.code.iter();
        let mut rounds = Bits::<1, L>::ZERO;
        let mut all_rounds = 0;
        while let Some(instruction) = code.next() {
            match instruction.op {
                LaneOp::Skip(length) => {
                    let condition = Bits([registers[instruction.operands[0] as usize].0[0]]);
                    if condition.lanes() & lanes == 0 {
                        code = code.as_slice()[length as usize..].iter();
                    }
                }
                LaneOp::Back(length) => {
                    let head = program.code.len() - code.len() - length as usize;
                    code = program.code[head..].iter();
                    let goes_on = &registers[program.code[head].operands[0] as usize];
                    rounds = Bits::ints(|lane| rounds.int(lane) + (goes_on.int(lane) & 1));
                    all_rounds += 1;
                    if all_rounds > MOST_ROUNDS
                        && ones(lanes).any(|lane| lane < L && rounds.int(lane) > MOST_ROUNDS.into())
                    {
                        return false;
                    }
                }
                _ => operate(program, instruction, registers),
            }
        }
        true
    }
}
