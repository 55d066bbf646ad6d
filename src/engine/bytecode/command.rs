//! The operands of commands.

use super::emitter::Emitter;
use super::expression::later;
use super::{Argument, CommandRequest, Op, Operand, OperationRequest, Ref, Region, Target, Verb};
use crate::base::diagnostic::Span;
use crate::lang::ir::{self, Conversion, Effects, Expr, Locator, Write, effects_of};
use crate::model::grid::Piece;
use crate::model::value::{Scalar, Type, Value};

impl Emitter {
    /// Works out the values of a command, which the next instruction must take.
    pub(super) fn command(&mut self, command: &ir::Command, span: Span) -> CommandRequest {
        // A mistake in text that is written out is shown at the command.
        let written = |text: &Expr| {
            if text.as_const().is_some() {
                span
            } else {
                text.span
            }
        };
        let verb = match &command.verb {
            ir::Verb::Operation(operation) => {
                let before = self.sets;
                let operation = self.operation(operation, span);
                Verb::Operation {
                    operation,
                    has_set: std::mem::replace(&mut self.sets, before) > before,
                }
            }
            ir::Verb::Rule(phrase, values) => {
                let effects = effects_of(values);
                let mut args = Box::default();
                let looks = effects.meets(Effects::READS.with(Effects::ASKS).with(Effects::CALLS));
                let deferred = if looks && !effects.meets(Effects::JUMPS) {
                    Some(self.thunk(span, |this| {
                        args = this.arguments(values);
                        this.emit(Op::Return, span);
                    }))
                } else {
                    args = self.arguments(values);
                    None
                };
                Verb::Rule {
                    phrase: phrase.clone(),
                    args,
                    deferred,
                    repeatable: !effects.meets(Effects::UNREPEATABLE),
                }
            }
            ir::Verb::Pass => Verb::Pass,
            ir::Verb::Play(moves) => Verb::Play(self.value(moves), written(moves)),
            ir::Verb::Setup(layer, diagram) => {
                Verb::Setup(*layer, self.value(diagram), written(diagram))
            }
            ir::Verb::Turn(piece) => Verb::Turn(self.operand(piece, Effects::NONE)),
        };
        CommandRequest {
            verb,
            times: command.times,
            tried: command.tried,
            span,
        }
    }

    fn arguments(&mut self, values: &[Expr]) -> Box<[Argument]> {
        let argument = |(n, value): (usize, &Expr)| match (
            value.converted(Conversion::Located),
            Scalar::of(value.ty),
        ) {
            (Some(piece), _) => Argument::Locate(self.operand(piece, later(values, n))),
            (None, Some(kind)) => Argument::Word(kind, self.operand(value, later(values, n))),
            (None, None)
                if let Some(list) = value
                    .converted(Conversion::Covered)
                    .filter(|list| list.ty == Type::List(&Type::Cell)) =>
            {
                Argument::Listed(self.value_before(list, later(values, n)))
            }
            // A set is carried to the present board.
            (None, None) if value.ty == Type::Cells => {
                let to = self.temporary();
                self.will_hold(to);
                self.set(value);
                self.sets -= 1;
                self.emit(Op::StoreSet { to }, value.span);
                Argument::Value(self.hold(to, value.ty))
            }
            (None, None) => Argument::Value(self.value_before(value, later(values, n))),
        };
        values.iter().enumerate().map(argument).collect()
    }

    fn operand(&mut self, word: &Expr, later: Effects) -> Operand {
        word.as_const().map_or_else(
            || Operand::Register(self.word_before(word, later)),
            |value| Operand::Constant(value.word()),
        )
    }

    fn operation(&mut self, operation: &ir::Operation, span: Span) -> OperationRequest {
        use ir::Operation as O;
        let later = effects_of(operation.operands());
        match operation {
            O::Put { piece, at } => O::Put {
                piece: self.piece(piece, later, span),
                at: self.target(at, later),
            },
            O::Change { at, piece } => O::Change {
                at: self.target(at, later),
                piece: self.piece(piece, later, span),
            },
            O::Clear { at } => O::Clear {
                at: self.target(at, later),
            },
            O::Mark { mark, at, present } => O::Mark {
                mark: self.operand(mark, later),
                at: self.target(at, later),
                present: *present,
            },
            O::Fence {
                fence,
                at,
                dir,
                present,
            } => O::Fence {
                fence: self.operand(fence, later),
                at: self.target(at, later),
                dir: self.operand(dir, later),
                present: *present,
            },
            O::Stack { piece, at, under } => O::Stack {
                piece: self.piece(piece, later, span),
                at: self.locator(at, later),
                under: *under,
            },
            O::Carry { count, from, onto } => O::Carry {
                count: self.operand(count, later),
                from: self.locator(from, later),
                onto: self.locator(onto, later),
            },
            O::Unstack { at } => O::Unstack {
                at: self.locator(at, later),
            },
            O::Shift { from, to } => O::Shift {
                from: self.locator(from, later),
                to: self.locator(to, later),
            },
            O::ShiftAll { at, dir, along } => O::ShiftAll {
                at: self.target(at, later),
                dir: self.operand(dir, later),
                along: *along,
            },
            O::Flip {
                from,
                dirs,
                turning,
            } => O::Flip {
                from: self.locator(from, later),
                dirs: self.value_before(dirs, later),
                turning: turning.as_ref().map(|turning| self.region(turning, later)),
            },
            O::Push {
                from,
                dir,
                moving,
                most,
            } => O::Push {
                from: self.locator(from, later),
                dir: self.operand(dir, later),
                moving: moving.as_ref().map(|moving| self.region(moving, later)),
                most: self.operand(most, later),
            },
            O::Assign(writes) => {
                O::Assign(writes.iter().map(|write| self.assignment(write)).collect())
            }
        }
    }

    /// Where there are several, their values are in variables that nothing changes.
    fn assignment(&mut self, write: &Write) -> Write<Operand, Ref> {
        match write {
            Write::State { state, value } => Write::State {
                state: *state,
                value: self.operand(value, Effects::NONE),
            },
            Write::ValueState { state, value } => Write::ValueState {
                state: *state,
                value: self.value(value),
            },
            &Write::Number {
                layer,
                ref cell,
                how,
                ref value,
            } => Write::Number {
                layer,
                cell: self.operand(cell, value.effects),
                how,
                value: self.operand(value, Effects::NONE),
            },
            &Write::Numbers {
                layer,
                ref cells,
                how,
                ref value,
            } => Write::Numbers {
                layer,
                cells: self.value_before(cells, value.effects),
                how,
                value: self.value(value),
            },
        }
    }

    /// A kind of piece, which `none` is not.
    fn piece(&mut self, piece: &Expr, later: Effects, span: Span) -> Operand {
        if piece
            .as_const()
            .is_some_and(|value| *value != Value::Piece(Piece::NONE))
        {
            return self.operand(piece, later);
        }
        let piece = self.word_before(piece, later);
        self.emit(Op::CheckPiece { piece }, span);
        Operand::Register(piece)
    }

    fn locator(&mut self, locator: &Locator, later: Effects) -> Locator<Operand> {
        match locator {
            Locator::Cell(cell) => Locator::Cell(self.operand(cell, later)),
            Locator::Piece(piece) => Locator::Piece(self.operand(piece, later)),
        }
    }

    fn target(&mut self, target: &ir::Target, later: Effects) -> Target {
        match target {
            ir::Target::Cell(cell) => Target::Cell(self.operand(cell, later)),
            ir::Target::List(cells) => Target::List(self.value_before(cells, later)),
            ir::Target::Region(region) => Target::Region(self.region(region, later)),
        }
    }

    fn region(&mut self, region: &ir::Region, later: Effects) -> Region {
        match region {
            ir::Region::Piece(piece) => Region::Piece(self.operand(piece, later)),
            ir::Region::Covered(value) => Region::Covered(self.value_before(value, later)),
            ir::Region::Set(set) => {
                let start = self.here();
                self.set(set);
                self.chunk.regions.push(start..self.here());
                Region::Set(())
            }
        }
    }
}
