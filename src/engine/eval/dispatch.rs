//! The loop that runs instructions.
//!
//! A call pushes a frame here, and not on the native stack. The present frame's words are kept in a
//! slice, which an instruction that needs the whole machine gives up and takes again.

use std::hint::cold_path;

use smallvec::SmallVec;

use super::step::step;
use super::tiering::Ahead;
use super::{Eval, Evaluator, Frame, Stop};
use crate::base::diagnostic::{Code, Problem};
use crate::base::limits;
use crate::engine::bytecode::{Chunk, Op, Reg};
use crate::lang::ir::Arithmetic;
use crate::model::grid::Piece;
use crate::model::value::Packed;

pub(super) enum Exit {
    /// With the word that was returned, if any.
    Returned(i64),
    /// With a value, which is still in that register.
    #[cfg_attr(not(feature = "native"), expect(dead_code))]
    Gave(Reg),
    /// To be resumed there.
    Yielded(u32),
}

impl Exit {
    pub fn word(self) -> i64 {
        let Self::Returned(word) = self else {
            unreachable!("only the loops over slots yield")
        };
        word
    }
}

/// Where a call returns to.
#[derive(Clone, Copy)]
struct Caller<'c> {
    frame: Frame<'c>,
    next: u32,
    result: Reg,
}

/// How deep the machine's stacks were when a run began.
struct Depths {
    sets: usize,
    suspended: usize,
    witnesses: usize,
}

impl<'a> Evaluator<'a> {
    /// Runs from `entry` until the frame returns or yields.
    #[inline(never)]
    pub(super) fn run<'c>(&mut self, frame: Frame<'c>, entry: u32) -> Eval<Exit>
    where
        'a: 'c,
    {
        let machine = &mut *self.machine;
        let depths = Depths {
            sets: machine.sets.len(),
            suspended: machine.suspended.len(),
            witnesses: machine.observer.witnesses.len(),
        };
        match machine.run_ahead(self.world, self.top, frame, entry as usize) {
            Ahead::Returned(word) => Ok(Exit::Returned(word)),
            Ahead::Reached(place) => self.interpret_all(frame, place, &depths),
            Ahead::Stopped(stop, place) => Err(self.stopped(
                stop,
                Caller {
                    frame,
                    next: place as u32 + 1,
                    result: 0,
                },
                &[],
                &depths,
            )),
        }
    }

    #[inline(never)]
    fn interpret_all<'c>(&mut self, frame: Frame<'c>, next: usize, depths: &Depths) -> Eval<Exit>
    where
        'a: 'c,
    {
        let mut here = Caller {
            frame,
            next: next as u32,
            result: 0,
        };
        let mut callers = const { SmallVec::new_const() };
        loop {
            if let Some(exit) = self.interpret(&mut here, &mut callers, depths)? {
                return Ok(exit);
            }
        }
    }

    /// `None` if it has only paused. A browser optimises a function that is busy, but goes over to
    /// the new code only at its next call.
    #[cfg_attr(target_family = "wasm", inline(never))]
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn interpret<'c>(
        &mut self,
        here: &mut Caller<'c>,
        callers: &mut SmallVec<[Caller<'c>; 4]>,
        depths: &Depths,
    ) -> Eval<Option<Exit>>
    where
        'a: 'c,
    {
        let world = self.world;
        let machine = &mut *self.machine;
        let mut frame = here.frame;
        let mut next = here.next as usize;
        let mut rounds = 0_u16;
        let mut ops = &frame.chunk.ops[..];
        let mut words = &mut machine.words[frame.base..];
        let stop: Stop = 'run: loop {
            macro_rules! word {
                ($register:expr) => {
                    words[$register as usize]
                };
            }
            macro_rules! site {
                () => {
                    &frame.chunk.sites[next - 1]
                };
            }
            macro_rules! check {
                ($result:expr) => {
                    match $result {
                        Ok(done) => done,
                        Err(error) => {
                            cold_path();
                            break 'run error.into();
                        }
                    }
                };
            }
            // For work that needs the whole machine.
            macro_rules! whole {
                ($work:expr) => {{
                    let result = $work;
                    words = &mut machine.words[frame.base..];
                    result
                }};
            }
            macro_rules! arithmetic {
                ($op:ident, $to:expr, $a:expr, $b:expr) => {{
                    let (a, b) = (word!($a), i64::from($b));
                    let Some(result) = Arithmetic::$op.apply(a, b) else {
                        break 'run no_result(a, b).into();
                    };
                    word!($to) = result;
                }};
            }
            // Goes back to the caller, and gives the register for the result.
            macro_rules! leave {
                ($word:expr) => {{
                    let Some(caller) = callers.pop() else {
                        return Ok(Some(Exit::Returned($word)));
                    };
                    machine.release(frame);
                    machine.calls -= 1;
                    (frame, ops, next) = (
                        caller.frame,
                        &caller.frame.chunk.ops[..],
                        caller.next as usize,
                    );
                    words = &mut machine.words[frame.base..];
                    caller.result
                }};
            }
            // Lets native code go on from here, as far as it can.
            macro_rules! run_ahead {
                () => {
                    rounds = rounds.wrapping_add(1);
                    if cfg!(target_family = "wasm") && rounds == 0 {
                        *here = Caller {
                            frame,
                            next: next as u32,
                            result: 0,
                        };
                        return Ok(None);
                    }
                    match whole!(machine.run_ahead(world, self.top, frame, next)) {
                        Ahead::Reached(place) => next = place,
                        Ahead::Returned(word) => {
                            let to = leave!(word);
                            word!(to) = word;
                        }
                        Ahead::Stopped(stop, place) => {
                            next = place + 1;
                            break 'run stop;
                        }
                    }
                };
            }
            macro_rules! go_back {
                ($target:expr) => {{
                    check!(machine.budget.spend(1));
                    next = $target as usize;
                    run_ahead!();
                }};
            }
            macro_rules! call {
                ($chunk:expr, $args:expr, $result:expr) => {{
                    check!(machine.budget.spend(1));
                    if machine.calls >= limits::CALL_DEPTH.most {
                        break 'run too_deep().at(site!().span).into();
                    }
                    let callee = Frame {
                        chunk: $chunk,
                        base: frame.base + $args as usize,
                    };
                    check!(machine.make_room(callee.end()));
                    callers.push(Caller {
                        frame,
                        next: next as u32,
                        result: $result,
                    });
                    machine.calls += 1;
                    (frame, ops, next) = (callee, &callee.chunk.ops[..], 0);
                    run_ahead!();
                }};
            }

            let op = &ops[next];
            next += 1;
            match *op {
                Op::Load { to, word } => word!(to) = word,
                Op::Copy { to, from } => word!(to) = word!(from),
                Op::GetGlobal { to, global } => {
                    machine.words[frame.base + to as usize] = machine.words[global as usize];
                    words = &mut machine.words[frame.base..];
                }
                Op::SetGlobal { global, from } => {
                    machine.words[global as usize] = machine.words[frame.base + from as usize];
                    words = &mut machine.words[frame.base..];
                }
                Op::Add { to, a, b } => arithmetic!(Add, to, a, word!(b)),
                Op::Subtract { to, a, b } => arithmetic!(Subtract, to, a, word!(b)),
                Op::Multiply { to, a, b } => arithmetic!(Multiply, to, a, word!(b)),
                Op::Divide { to, a, b } => arithmetic!(Divide, to, a, word!(b)),
                Op::Remainder { to, a, b } => arithmetic!(Remainder, to, a, word!(b)),
                Op::AddK { to, a, k } => arithmetic!(Add, to, a, k),
                Op::Compare { test, to, a, b } => word!(to) = test.holds(word!(a), word!(b)).into(),
                Op::Both { to, a, b } => word!(to) = word!(a) & word!(b),
                Op::Either { to, a, b } => word!(to) = word!(a) | word!(b),

                Op::Jump { target } => next = target as usize,
                Op::Loop { target } => go_back!(target),
                Op::Branch { test, a, b, target } => {
                    if test.holds(word!(a), word!(b)) {
                        next = taken(target);
                    }
                }
                Op::BranchK { test, a, k, target } => {
                    if test.holds(word!(a), k.into()) {
                        next = taken(target);
                    }
                }
                Op::GetInRow { to, first, at, .. } => {
                    word!(to) = word!(i64::from(first) + word!(at) - 1)
                }
                Op::SetInRow {
                    first, at, from, ..
                } => word!(i64::from(first) + word!(at) - 1) = word!(from),
                Op::NextInt { var, last, target } => {
                    if word!(var) < word!(last) {
                        word!(var) += 1;
                        go_back!(target);
                    }
                }
                Op::Call { function, args, to } => {
                    call!(&world.functions[function as usize].code, args, to)
                }
                Op::CallScore { player, args, to } => {
                    let player = Piece::unpack(word!(player));
                    let score = check!(machine.begin_score(world, player));
                    call!(&score.code, args, to);
                }
                Op::Return => _ = leave!(0),
                Op::ReturnWord { from } => {
                    let word = word!(from);
                    let to = leave!(word);
                    word!(to) = word;
                }
                Op::ReturnValue { from } if callers.is_empty() => {
                    return Ok(Some(Exit::Gave(from)));
                }
                Op::ReturnValue { from } => {
                    let value = machine.take(frame, from);
                    let to = leave!(0);
                    machine
                        .spares
                        .replace(&mut machine.values[frame.base + to as usize], value);
                }
                Op::NoValue { .. } => {
                    break Problem::new(Code::BadValue, "this ended without giving a value").into();
                }
                Op::Candidate => match &mut machine.candidates {
                    Some(candidates) => {
                        check!(whole!(candidates.add(
                            frame,
                            &machine.words,
                            &machine.values,
                            None,
                            &mut machine.budget
                        )))
                    }
                    None => return Ok(Some(Exit::Yielded(next as u32))),
                },
                Op::Yield => return Ok(Some(Exit::Yielded(next as u32))),
                _ => {
                    if let Some(target) =
                        check!(whole!(step(world, machine, self.top, frame, next - 1)))
                    {
                        let goes_back = (target as usize) < next;
                        next = target as usize;
                        if goes_back {
                            run_ahead!();
                        }
                    }
                }
            }
        };
        Err(self.stopped(
            stop,
            Caller {
                frame,
                next: next as u32,
                result: 0,
            },
            callers,
            depths,
        ))
    }

    #[inline(always)]
    fn stopped(&mut self, stop: Stop, here: Caller, callers: &[Caller], depths: &Depths) -> Stop {
        self.machine.sets.truncate(depths.sets);
        match stop {
            Stop::Refused
                if callers.is_empty()
                    && self.machine.observer.witnesses.len() == depths.witnesses =>
            {
                stop
            }
            _ => self.unwind(stop, here, callers, depths),
        }
    }

    /// Leaves the frames of a run that has stopped `here`, and places its error.
    #[cold]
    fn unwind(&mut self, stop: Stop, here: Caller, callers: &[Caller], depths: &Depths) -> Stop {
        let frames = || [&here].into_iter().chain(callers.iter().rev());
        for left in frames().take(callers.len()) {
            self.machine.release(left.frame);
        }
        self.machine.calls -= callers.len();
        self.machine.observer.witnesses.truncate(depths.witnesses);
        while self.machine.suspended.len() > depths.suspended {
            self.machine.resume();
        }
        frames().fold(stop, |stop, at| {
            placed(stop, at.frame.chunk, at.next as usize - 1)
        })
    }
}

/// Places an error at an instruction, unless it has a place already or belongs to the caller.
#[cold]
pub(super) fn placed(stop: Stop, chunk: &Chunk, place: usize) -> Stop {
    let site = chunk.sites[place];
    stop.amend(|problem| {
        // What befalls the run as a whole is no fault of one expression.
        let befalls = matches!(
            problem.code(),
            Code::OutOfBudget
                | Code::Interrupted
                | Code::Limit
                | Code::Unreadable
                | Code::Unwritable
        );
        let span = match chunk.ops[place] {
            Op::NoValue { of_function: true } => None,
            _ if befalls => site.statement,
            _ => Some(site.span),
        };
        match span {
            Some(span) => problem.at(span),
            None => problem,
        }
    })
}

/// Keeps a branch a branch. As a conditional move it would make every later instruction wait for
/// its condition.
#[inline(always)]
fn taken(target: u32) -> usize {
    std::hint::black_box(());
    target as usize
}

#[cold]
pub(super) fn no_result(a: i64, b: i64) -> Problem {
    match b {
        0 => Problem::new(Code::DivisionByZero, format!("{a} is divided by zero")),
        _ => Problem::new(
            Code::Overflow,
            format!("the result for {a} and {b} does not fit in 64 bits"),
        ),
    }
}

#[cold]
fn too_deep() -> Problem {
    limits::CALL_DEPTH
        .exceeded()
        .help("look for a recursion that never ends, or write a loop")
}
