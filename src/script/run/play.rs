//! `play`: moves, lists of moves, and text.

use super::command::{Attempt, CommandStep, RefusedCommand, Tried};
use super::short::{self, Reading, ShortToken, Tokens};
use super::{Run, chain};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::wording;
use crate::engine::eval::{Eval, Stop};
use crate::lang::ir::Effects;
use crate::model::grid::Cell;
use crate::model::value::{Move, Value};

impl<'r> Run<'r, '_> {
    /// All the moves or none. `span` is the code that gave them.
    pub(super) fn play(&mut self, moves: &Value, span: Span, trial: Attempt) -> Tried {
        let before = self.machine.position.checkpoint();
        let last_move = self.shell.session.progress.last_move;
        let steps = self.shell.session.progress.steps;
        let tried = if let Value::Text(_) = moves {
            self.play_text(moves, span, trial)
        } else {
            self.play_moves(moves.each_move(), trial)
        }?;
        if tried.is_some() {
            self.machine.position.rewind(before);
            self.shell.session.progress.last_move = last_move;
            self.shell.session.progress.steps = steps;
        }
        Ok(tried)
    }

    fn play_moves<'m>(&mut self, moves: impl Iterator<Item = &'m Move>, trial: Attempt) -> Tried {
        for (n, one) in moves.enumerate() {
            self.machine.budget.spend(1)?;
            let step = match one {
                Move::Rule(phrase, values, _) => {
                    CommandStep::Move(self.rule_of(phrase, trial.span)?, values)
                }
                Move::Pass => CommandStep::Pass,
            };
            if let Some(rejection) = self.try_step(step, trial)? {
                let place = |problem: Problem| {
                    problem.label(format!(
                        "move {}: {}",
                        n + 1,
                        one.command(&self.world.legend)
                    ))
                };
                return Ok(Some(RefusedCommand {
                    problem: rejection.problem.map(place),
                    ..rejection
                }));
            }
        }
        Ok(None)
    }

    fn play_text(&mut self, text: &Value, span: Span, trial: Attempt) -> Tried {
        let mut tokens = Tokens::new(text.as_str(), self.world);
        let mut number = 0;
        while let Some(token) = tokens.next(&mut self.machine.budget) {
            let at = match token? {
                ShortToken::Move(at) => at,
                ShortToken::Unmatched(at) => {
                    let problem = Problem::new(Code::BadMove, "this bracket has no partner")
                        .help("a group of moves is written `2(ld)`");
                    return trial.reject_text(self.point_into(problem, text, at..at + 1, span));
                }
            };
            let mover = self.machine.position.checkpoint();
            let reading = match self.next_reading(text, at, tokens.joint(), span) {
                Ok(None) if tokens.skip_remark() => continue,
                Ok(None) => return trial.reject_text(self.not_a_move(text, at, number + 1, span)),
                Ok(Some(reading)) => reading,
                Err(Stop::Failed(problem)) if problem.code() == Code::Ambiguous => {
                    return trial.reject_text(problem);
                }
                Err(stop) => return Err(stop),
            };
            number += 1;
            let tried = match self.whole_chain(&reading, text, at, span)? {
                Some(hops) => self.play_moves(hops.iter(), trial)?,
                None => self.try_step(
                    reading.rule.map_or(CommandStep::Pass, |rule| {
                        CommandStep::Move(rule, &reading.values)
                    }),
                    trial,
                )?,
            };
            if let Some(rejection) = tried {
                let place = |problem: Problem| {
                    self.point_into(problem.unplaced(), text, at..reading.end, span)
                        .label(format!("move {number}"))
                };
                return Ok(Some(RefusedCommand {
                    problem: rejection.problem.map(place),
                    ..rejection
                }));
            }
            tokens.moved(&reading, self.machine.position.turn == mover.turn());
        }
        Ok(None)
    }

    /// The hops of a capture, if a reading is no legal move and names the two ends of one.
    fn whole_chain(
        &mut self,
        reading: &Reading,
        text: &Value,
        at: usize,
        span: Span,
    ) -> Eval<Option<Vec<Move>>> {
        let Some((from, to)) = chain::ends(&reading.values).filter(|_| !reading.legal) else {
            return Ok(None);
        };
        let found = self.speculate(|this| {
            this.eval()
                .pass_if_forced()
                .and_then(|_| chain::between(&mut this.eval(), from, to))
        });
        let mut chains = match found {
            // The move as it is written is refused as it would be if no chain were looked for.
            Err(Stop::Failed(problem)) if !problem.is_cut_short() => Vec::new(),
            found => found?,
        };
        if chains.len() > 1 {
            let ways: Vec<String> = chains
                .iter()
                .take(4)
                .map(|hops| format!("`{}`", chain::spelt(from, hops)))
                .collect();
            let problem = Problem::new(
                Code::Ambiguous,
                format!("this could be {}", wording::alternatives(&ways)),
            );
            return Err(self
                .point_into(
                    problem.help("write every cell of the capture"),
                    text,
                    at..reading.end,
                    span,
                )
                .into());
        }
        Ok(chains.pop())
    }

    /// In a chain the next hop starts at the `joint`, unless only the move that starts after it is
    /// legal.
    fn next_reading(
        &mut self,
        text: &Value,
        at: usize,
        joint: Option<usize>,
        span: Span,
    ) -> Eval<Option<Reading<'r>>> {
        let hop = joint
            .map(|joint| self.choose(text, joint, span))
            .transpose()?
            .flatten()
            .filter(|hop| hop.end > at);
        if hop.as_ref().is_some_and(|hop| hop.legal) {
            return Ok(hop);
        }
        let fresh = self.choose(text, at, span)?;
        Ok(
            if hop.is_none() || fresh.as_ref().is_some_and(|fresh| fresh.legal) {
                fresh
            } else {
                hop
            },
        )
    }

    /// The move that the text means at an offset: the one that is legal, or else the one that comes
    /// nearest.
    fn choose(&mut self, text: &Value, at: usize, span: Span) -> Eval<Option<Reading<'r>>> {
        let (readings, mut legal) =
            self.speculate(|this| match this.legal_readings(text.as_str(), at)? {
                (readings, legal)
                    if legal.is_empty()
                        && this.eval().pass_if_forced()?
                        && readings.iter().all(|r| r.rule.is_some()) =>
                {
                    this.legal_readings(text.as_str(), at)
                }
                found => Ok(found),
            })?;

        // Spaces are optional, but where they are written they tell one reading from another.
        let is_word =
            |reading: &Reading| short::word_at(text.as_str(), at).len() == reading.end - at;
        if legal.iter().any(is_word) {
            legal.retain(is_word);
        }
        if let [first, _, ..] = &legal[..] {
            let commands: Vec<String> = legal
                .iter()
                .map(|reading| format!("`{}`", reading.to_move().command(&self.world.legend)))
                .collect();
            let problem = Problem::new(
                Code::Ambiguous,
                format!("this could be {}", wording::alternatives(&commands)),
            );
            return Err(self
                .point_into(
                    problem.help("write the whole command in its place"),
                    text,
                    at..first.end,
                    span,
                )
                .into());
        }
        Ok(legal.pop().or_else(|| {
            readings.into_iter().rev().max_by_key(|reading| {
                (
                    reading.allowed == reading.values.len(),
                    reading.allowed,
                    reading.end,
                )
            })
        }))
    }

    /// Every reading, and those of them that are legal.
    fn legal_readings(
        &mut self,
        text: &str,
        at: usize,
    ) -> Eval<(Vec<Reading<'r>>, Vec<Reading<'r>>)> {
        let world = self.world;
        let before = self.machine.position.checkpoint();
        if world.needs.meets(Effects::WRITTEN)
            && let written = short::written(world, &mut self.eval(), text, at, true)?
            && !written.is_empty()
        {
            return Ok((Vec::new(), written));
        }
        let readings = short::readings(world, &mut self.eval(), text, at)?;
        let mut legal = Vec::new();
        for reading in &readings {
            let made = reading.rule.map_or(Ok(()), |rule| {
                self.eval().make(rule, &reading.values).map(drop)
            });
            self.machine.position.rewind(before);
            // One that fails is taken, so that making it reports the error.
            if !matches!(made, Err(Stop::Refused)) {
                legal.push(Reading {
                    legal: true,
                    ..reading.clone()
                });
            }
        }
        if legal.is_empty()
            && world.needs.meets(Effects::WRITTEN)
            && let refused = short::written(world, &mut self.eval(), text, at, false)?
            && !refused.is_empty()
        {
            return Ok((refused, legal));
        }
        Ok((readings, legal))
    }

    fn not_a_move(&mut self, text: &Value, at: usize, number: usize, span: Span) -> Problem {
        let word = short::word_at(text.as_str(), at);
        let off_board = Cell::parse(word)
            .filter(|&cell| self.machine.position.geometry().index(cell).is_none());
        // Where rules write their moves, `Ke3` is more likely one of those than a distant cell.
        let is_written =
            self.world.needs.meets(Effects::WRITTEN) && word.contains(|c: char| c.is_ascii_digit());
        let message = match off_board {
            Some(cell) if !is_written || cell.col <= 26 => self.word_off_board(cell),
            _ if is_written => format!("`{}` is not a legal move here", wording::clip(word, 20)),
            _ => format!("`{}` is not a move of this game", wording::clip(word, 20)),
        };
        let mut problem = Problem::new(Code::BadMove, message).label(format!("move {number}"));
        let (moves, _) = super::some_moves(&mut self.eval());
        if !moves.is_empty() {
            let forms = moves.iter().map(|one| one.short_form(&self.world.legend));
            problem = problem.help(format!("legal moves here: {}", wording::listed(forms, 12)));
        }
        self.point_into(problem, text, at..at + word.len(), span)
    }
}
