//! Runs a program on `L` games at once.

use super::graph::LaneOp;
use super::{Bits, Isa, Program, planes, runs};
use crate::lang::ir::Arithmetic;

/// Of all the loops in one run. Whether more would ever end is for the evaluator to say.
const MOST_ROUNDS: u32 = 1 << 14;

/// A program and its registers.
pub(crate) struct Runner<'p, const W: usize, const L: usize> {
    pub program: &'p Program,
    registers: Vec<Bits<W, L>>,
}

impl<'p, const W: usize, const L: usize> Runner<'p, W, L> {
    pub fn new(program: &'p Program) -> Self {
        let mut registers = vec![Bits::ZERO; program.inputs];
        registers.extend(program.constants.iter().map(|word| Bits::splat(word)));
        registers.resize(program.registers, Bits::ZERO);
        Self { program, registers }
    }

    #[inline(always)]
    pub fn inputs(&mut self) -> &mut [Bits<W, L>] {
        &mut self.registers[..self.program.inputs]
    }

    #[inline(always)]
    pub fn parameter(&mut self, n: usize) -> &mut Bits<W, L> {
        &mut self.registers[self.program.inputs + self.program.parameters[n]]
    }

    /// Only for a program whose outputs were made [`Program::with_own_outputs`].
    #[inline(always)]
    pub fn output_mut(&mut self, n: usize) -> &mut Bits<W, L> {
        &mut self.registers[self.program.outputs[n] as usize]
    }

    #[inline(always)]
    pub fn output(&self, n: usize) -> &Bits<W, L> {
        &self.registers[self.program.outputs[n] as usize]
    }

    #[inline(always)]
    pub fn last_output(&self) -> &Bits<W, L> {
        self.output(self.program.outputs.len() - 1)
    }

    /// The outputs mean something only in those lanes. Says whether its loops ended in good time,
    /// and its piles had room.
    #[inline(never)]
    #[must_use]
    pub fn run(&mut self, isa: Isa, lanes: u64) -> bool {
        let ended = isa.run(
            #[inline(always)]
            |isa| execute(isa, self.program, &mut self.registers, lanes),
        );
        let Program { edits, piles, .. } = self.program;
        ended
            && (edits.is_empty()
                || super::piles::edit(&mut self.registers, *piles, edits, lanes).is_some())
    }
}

#[inline(always)]
fn execute<const W: usize, const L: usize>(
    isa: Isa,
    program: &Program,
    registers: &mut [Bits<W, L>],
    lanes: u64,
) -> bool {
    let mut code = program.code.iter();
    let mut rounds = 0;
    while let Some(instruction) = code.next() {
        let [a, b, c] = instruction.operands;
        let a = &registers[a as usize];
        let b = &registers[b as usize];
        let c = &registers[c as usize];
        let constant =
            |n: usize| &program.constants[instruction.operands[n] as usize - program.inputs];
        let strides = |list: u16| &program.strides[usize::from(list)][..];
        let listed = || &program.lists[instruction.list[0] as usize..instruction.list[1] as usize];
        // Each arm stores for itself; a shared store would pass every result through the stack.
        macro_rules! arms {
            ($($op:pat $(if $guard:expr)? => $value:expr,)*) => {
                match instruction.op {
                    $($op $(if $guard)? => registers[instruction.result as usize] = $value,)*
                    LaneOp::Skip(length) if Bits([a.0[0]]).lanes() & lanes == 0 => code = code.as_slice()[length as usize..].iter(),
                    LaneOp::Skip(_) => {}
                    LaneOp::Back(_) if rounds == MOST_ROUNDS => return false,
                    LaneOp::Back(length) => {
                        (code, rounds) = (program.code[program.code.len() - code.len() - length as usize..].iter(), rounds + 1)
                    }
                }
            };
        }
        // On large registers a long operation has a function of its own. In one with all the rest,
        // it takes the optimiser minutes.
        macro_rules! long {
            ($work:expr) => {
                if const { W > 2 } {
                    apart(
                        isa,
                        #[inline(always)]
                        |_| $work,
                    )
                } else {
                    $work
                }
            };
        }
        macro_rules! parts {
            (|$operands:pat_param| $work:expr) => {
                if const { L > 16 } {
                    Bits::in_parts::<16>(
                        [a, b, c],
                        #[inline(always)]
                        |$operands| $work,
                    )
                } else {
                    long!({
                        let $operands = [*a, *b, *c];
                        $work
                    })
                }
            };
        }
        arms! {
            LaneOp::Unknown | LaneOp::Const(_) | LaneOp::Parameter(_) | LaneOp::Input(_) => Bits::ZERO,
            LaneOp::Carried(_) | LaneOp::Loop(_) | LaneOp::After | LaneOp::List | LaneOp::Digit(_) => Bits::ZERO,
            LaneOp::Not => !*a,
            LaneOp::And => *a & *b,
            LaneOp::AndNot => *a & !*b,
            LaneOp::Meets => (*a & *b).any() & *c,
            LaneOp::Or => *a | *b,
            LaneOp::OrOr => *a | *b | *c,
            LaneOp::OrAnd => *a | *b & *c,
            LaneOp::OrAndNot => *a | *b & !*c,
            LaneOp::AndAnd => *a & *b & *c,
            LaneOp::AndAndNot => *a & *b & !*c,
            LaneOp::AndNotNot => *a & !(*b | *c),
            LaneOp::Union(counts) => planes::union(registers, listed(), counts),
            LaneOp::Intersection([plain, _]) => planes::intersection(registers, listed(), plain),
            LaneOp::Total => long!(planes::total(&registers[listed()[0] as usize], listed()[1..].iter().map(|&plane| &registers[plane as usize]))),
            LaneOp::AddPlanes(count) => planes::add(registers, listed(), count.into()),
            LaneOp::Xor => *a ^ *b,
            LaneOp::Select => a.select(b, c),
            LaneOp::Any => a.any(),
            LaneOp::First => long!(a.first()),
            LaneOp::Last => long!(a.last()),
            LaneOp::Count => long!(a.count()),
            LaneOp::Index => long!(a.index()),
            LaneOp::Cell => Bits::cells(&a.0[0]),
            LaneOp::Table(table) => a.entries(&program.tables[table as usize]),
            LaneOp::Arithmetic(Arithmetic::Add) => Bits::ints(|lane| a.int(lane).wrapping_add(b.int(lane))),
            LaneOp::Arithmetic(Arithmetic::Subtract) => Bits::ints(|lane| a.int(lane).wrapping_sub(b.int(lane))),
            LaneOp::Arithmetic(Arithmetic::Multiply) => Bits::ints(|lane| a.int(lane).wrapping_mul(b.int(lane))),
            LaneOp::Arithmetic(Arithmetic::And) => *a & *b,
            LaneOp::Arithmetic(Arithmetic::Or) => *a | *b,
            LaneOp::Arithmetic(op) => slow_arithmetic(op, a, b),
            LaneOp::Less => Bits::bools(|lane| a.int(lane) < b.int(lane)),
            LaneOp::Shift => long!((*a & *b).shifted(c.int(0))),
            LaneOp::AndConst => *a & Bits::splat(constant(1)),
            LaneOp::ShiftConst => (*a & Bits::splat(constant(1))).shifted(constant(2)[0] as i64),
            LaneOp::ShiftEach => long!((*a & *b).shifted_each(c)),
            LaneOp::Flippable(list) => parts!(|[a, b, _]| runs::flippable(strides(list), &a, &b)),
            LaneOp::Flips(list) if const { W == 1 } => parts!(|[a, b, c]| runs::flips_in_a_word(strides(list), &a, &b, &c)),
            LaneOp::Flips(list) => parts!(|[a, b, c]| runs::flips(strides(list), &a, &b, &c)),
            LaneOp::Line(list, length) => parts!(|[a, ..]| runs::line(strides(list), &a, length.into())),
            LaneOp::Flood(list) => parts!(|[a, b, _]| runs::flood(strides(list), &a, &b)),
            LaneOp::Ray(list) => parts!(|[a, b, _]| runs::rays(strides(list), &a, &b, false)),
            LaneOp::Sight(list) => parts!(|[a, b, _]| runs::rays(strides(list), &a, &b, true)),
            LaneOp::Spread(list) => parts!(|[a, ..]| runs::spread(strides(list), &a)),
        }
    }
    true
}

#[inline(never)]
fn apart<T>(isa: Isa, work: impl FnOnce(Isa) -> T) -> T {
    isa.run(work)
}

/// A lane with no result has been flagged as unsure.
#[inline(never)]
fn slow_arithmetic<const W: usize, const L: usize>(
    op: Arithmetic,
    a: &Bits<W, L>,
    b: &Bits<W, L>,
) -> Bits<W, L> {
    Bits::ints(|lane| op.apply(a.int(lane), b.int(lane)).unwrap_or(0))
}
