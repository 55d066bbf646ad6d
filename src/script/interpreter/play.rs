//! Playing a game through typed calls, with no script to write or parse.

use super::{Error, Interpreter, Move, Observers, Outcome};
use crate::base::diagnostic::{Code, Problem, Source, Span, Verbatim};
use crate::engine::eval::{Eval, Evaluator};
use crate::lang::ir::{Action, Command, Expr, Item, Stmt, StmtKind, Verb};
use crate::model;
use crate::model::grid::{Cell, Piece, Shared};
use crate::model::value::Type;
use crate::script::host::Host;

/// These are about the game that [`Self::run`] has set up. Before that there is no board, and no
/// move.
impl<H: Host> Interpreter<H> {
    /// The legal moves, in the order of `moves()`. There are none once the game is over.
    pub fn moves(&mut self) -> Result<Vec<Move>, Error> {
        let moves = self.question("moves()", |evaluator| evaluator.moves())?;
        Ok(moves
            .into_iter()
            .map(|one| Move {
                one,
                legend: self.runtime.world.legend.clone(),
            })
            .collect())
    }

    /// Makes a move, or gives the refusal and changes nothing. A rule's `else skip` does not apply.
    pub fn play(&mut self, one: &Move) -> Result<(), Error> {
        if !self.world().has_rule_of(&one.one) {
            let problem = Problem::new(
                Code::StaleDefinition,
                "this move belongs to other rules than those in force",
            );
            let problem =
                problem.help("ask for the moves again, or give its short form to `play_text`");
            return self.shown_as(one.to_string(), |this, span| {
                Err(this.failure(problem.at(span)))
            });
        }
        self.command(one.to_string(), |span| {
            play(
                model::value::Value::Move(Shared::new(one.one.clone())),
                Type::Move,
                span,
            )
        })
    }

    /// The same for the short forms in a text, such as `d3` or `f5 d6 c3`: all of them or none.
    pub fn play_text(&mut self, moves: &str) -> Result<(), Error> {
        let text = |span| {
            model::value::Value::Text(Shared::new(model::value::Text::new(
                moves.into(),
                Some(Verbatim { span, indent: 0 }),
            )))
        };
        self.command(moves.into(), |span| play(text(span), Type::Text, span))
    }

    /// Takes back the latest `play`, `play_text` or command of a script that made a move or an
    /// edit.
    pub fn undo(&mut self) -> Result<(), Error> {
        self.command("undo".into(), |_| {
            StmtKind::Action(Box::new(Action::Undo(None)))
        })
    }

    /// How many columns and rows the board has.
    pub fn board_size(&self) -> (u32, u32) {
        (
            self.position().geometry().width,
            self.position().geometry().height,
        )
    }

    /// The name of the piece on a cell, whose column and row count from 1 as in `cell(col, row)`:
    /// `d3` is `(4, 3)`. `None` if the cell is empty or off the board.
    pub fn piece_at(&self, column: u32, row: u32) -> Option<&str> {
        let piece = self
            .position()
            .piece_at(Cell { col: column, row })
            .filter(|&piece| piece != Piece::NONE)?;
        Some(self.world().legend.piece_name(piece))
    }

    /// The name of the player whose turn it is, even if that is to pass or the game is over. `None`
    /// if the game has no players.
    pub fn mover(&self) -> Option<&str> {
        (!self.world().players.is_empty()).then(|| self.world().player_name(self.position().turn))
    }

    /// How the game has ended, or `None` while it goes on.
    pub fn outcome(&mut self) -> Result<Option<Outcome>, Error> {
        let outcome = self.question("over", |evaluator| evaluator.outcome())?;
        Ok(outcome.map(|outcome| Outcome::of(outcome, self.world())))
    }

    /// As `expect solved` in a puzzle of constraints, whatever the script has made of those words.
    #[cfg(feature = "page")]
    pub(crate) fn expect_solved(&mut self) -> Result<(), Error> {
        self.command("expect solved".into(), |span| {
            let no_message =
                Expr::constant(model::value::Value::text(String::new()), Type::Text, span);
            let question = Expr::of(
                crate::lang::ir::Question::ExpectSolved,
                vec![no_message],
                Type::Bool,
                span,
            );
            StmtKind::Discard(Box::new(Expr {
                effects: crate::lang::ir::Effects::QUESTION,
                ..question
            }))
        })
    }

    pub(super) fn question<T>(
        &mut self,
        code: &str,
        ask: impl FnOnce(&mut Evaluator) -> Eval<T>,
    ) -> Result<T, Error> {
        let answer = self.ask(self.budget(), ask);
        answer.or_else(|stop| {
            self.shown_as(code.into(), |this, span| {
                Err(this.failure(stop.at(span).into()))
            })
        })
    }

    /// A command is all or nothing by itself, so it needs no savepoint.
    fn command(
        &mut self,
        code: String,
        statement: impl FnOnce(Span) -> StmtKind,
    ) -> Result<(), Error> {
        let skips = std::mem::replace(
            &mut self.settings.skipping,
            crate::script::run::Skipping::Never,
        );
        let done = self.shown_as(code, |this, span| {
            this.execute(
                &[Item::Do(Stmt {
                    kind: statement(span),
                    span,
                })],
                Observers::default(),
            )
            .map(drop)
        });
        self.settings.skipping = skips;
        done
    }

    /// Gives `work` some code for its diagnostics to point at.
    fn shown_as<T>(
        &mut self,
        code: String,
        work: impl FnOnce(&mut Self, Span) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (id, source) = self.sources.add(Source::new("<call>", None, code));
        let done = work(self, Span::new(id, 0..source.text.len()));
        self.sources.forget_from(id);
        done.map_err(|error| self.heed(error))
    }
}

fn play(moves: model::value::Value, ty: Type, span: Span) -> StmtKind {
    StmtKind::Command(Command {
        verb: Verb::Play(Box::new(Expr::constant(moves, ty, span))),
        times: 1,
        tried: false,
    })
}
