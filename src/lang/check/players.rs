//! Declarations about the players: teams, going out, payoffs, and what they are told and do not see.

use std::sync::Arc;

use super::scope::{Binding, Origin};
use super::{Checker, Surroundings};
use crate::base::diagnostic::{Code, Problem, Span};
use crate::lang::ir::{
    Command, Concealed, Declaration, Effects, Expr, ExprKind, Formula, Hide, Operation, Sets,
    StmtKind, Verb, Words, Write,
};
use crate::lang::syntax::ast::{self, Name};
use crate::model::value::Type;

const HIDING: Surroundings = Surroundings::formula("`hide`");

impl Checker<'_> {
    /// Says whether there are any.
    pub(super) fn need_players(&mut self, what: &str, span: Span) -> bool {
        if self.scope.players.is_none() && !self.names().is_assumed("players") {
            self.report(
                Problem::new(Code::NoPlayers, format!("{what} needs `players` before it")).at(span),
            );
        }
        self.scope.players.is_some()
    }

    pub(super) fn team(&mut self, names: &[Name], span: Span) {
        if !self.need_players("`team`", span) {
            return;
        }
        let mut members = Vec::new();
        for &name in names {
            let Some(piece) = self.piece_named(name) else {
                continue;
            };
            let problem = match self.scope.seats.iter_mut().find(|seat| seat.0 == piece) {
                None => Problem::new(Code::BadValue, format!("`{}` is not a player", name.text))
                    .help("list it in `players` first"),
                Some((_, Some(earlier))) => Problem::new(
                    Code::Duplicate,
                    format!("`{}` is in a team already", name.text),
                )
                .note_at("first named at", *earlier)
                .help("name all of a team at once; a new `players` starts again with no teams"),
                Some((_, team)) => {
                    *team = Some(name.span);
                    members.push(piece);
                    continue;
                }
            };
            self.report(problem.at(name.span));
        }
        self.emit(Declaration::Team(members), span);
    }

    pub(super) fn out(&mut self, condition: &ast::Expr, replaces: bool, span: Span) {
        self.need_players("`out when`", span);
        self.turn_order(span);
        let condition = self.formula(
            Surroundings::formula("`out when`"),
            condition,
            Type::Bool,
            span,
        );
        self.emit(
            Declaration::Out {
                condition: Arc::new(condition),
                replaces,
            },
            span,
        );
    }

    /// The first of the states that [`Declaration::TurnOrder`] makes, which it does when they are
    /// first needed.
    fn turn_order(&mut self, span: Span) -> u16 {
        if let Some(first) = self.scope.turn_order {
            return first;
        }
        let first = self.scope.states.len() as u16;
        self.scope.states.extend([Type::Int; 2]);
        self.scope.turn_order = Some(first);
        self.emit(Declaration::TurnOrder, span);
        first
    }

    /// `next P` is an assignment to a state, which the end of the move reads and clears.
    pub(super) fn next(&mut self, player: &ast::Expr, span: Span) -> StmtKind {
        self.need_players("`next`", span);
        self.effect(
            Effects::NEXT.with(Effects::WRITES).with(Effects::WORLD),
            span,
        );
        let state = self.turn_order(span) + 1;
        let value = Expr::of(
            Words::Seat,
            vec![self.expect(player, Type::Piece)],
            Type::Int,
            player.span,
        );
        let write = Operation::Assign(Box::new([Write::State { state, value }]));
        StmtKind::Command(Command {
            verb: Verb::Operation(Box::new(write)),
            times: 1,
            tried: false,
        })
    }

    pub(super) fn payoff(&mut self, payoff: &ast::Expr, replaces: bool, span: Span) {
        let earlier = self.scope.payoff.replace(Origin {
            unit: self.unit,
            span,
        });
        self.once_only(earlier, replaces, "`payoff`", span);
        let formula = self.formula(Surroundings::PAYOFF, payoff, Type::Int, span);
        self.emit(Declaration::Payoff(Arc::new(formula)), span);
    }

    pub(super) fn advantage(&mut self, advantage: &ast::Expr, replaces: bool, span: Span) {
        let earlier = self.scope.advantage.replace(Origin {
            unit: self.unit,
            span,
        });
        self.once_only(earlier, replaces, "`advantage`", span);
        let formula = self.formula(
            Surroundings::formula("`advantage`"),
            advantage,
            Type::Int,
            span,
        );
        self.emit(Declaration::Advantage(Arc::new(formula)), span);
    }

    pub(super) fn caption(&mut self, caption: &ast::Expr, replaces: bool, span: Span) {
        let earlier = self.scope.caption.replace(Origin {
            unit: self.unit,
            span,
        });
        self.once_only(earlier, replaces, "`caption`", span);
        let formula = self.formula(Surroundings::CAPTION, caption, Type::Text, span);
        self.emit(Declaration::Caption(Arc::new(formula)), span);
    }

    pub(super) fn hide(&mut self, hide: &ast::Hide, replaces: bool, span: Span) {
        let cells = |this: &mut Self| {
            hide.at
                .as_ref()
                .map(|cells| this.formula(HIDING, cells, Type::Cells, span))
        };
        let named = hide
            .what
            .word()
            .and_then(|word| self.lookup_at(word, hide.what.span));
        let (what, at) = match named {
            Some(Binding::Mark(mark, _)) => (Concealed::Mark(mark), cells(self)),
            Some(Binding::Fence(fence, _)) => (Concealed::Fence(fence), cells(self)),
            Some(Binding::Layer(layer, _)) => (Concealed::Layer(layer), cells(self)),
            Some(Binding::State(slot, ty, _)) => (
                Concealed::State(slot),
                hide.at
                    .as_ref()
                    .and_then(|keys| self.hidden_keys(ty, keys, span)),
            ),
            _ => (Concealed::Pieces, Some(self.hidden_cells(hide, span))),
        };
        if let Some(disguise) = hide.disguise.as_ref().filter(|_| what != Concealed::Pieces) {
            let problem = Problem::new(Code::Misplaced, "only pieces can be hidden as another")
                .at(disguise.span);
            self.report(
                problem
                    .help("write `cells(NAME)` for the pieces on the cells of a mark or a state"),
            );
        }
        let disguise = hide
            .disguise
            .as_ref()
            .map(|piece| self.formula(HIDING, piece, Type::Piece, span));
        let condition = hide
            .condition
            .as_ref()
            .map(|condition| self.formula(HIDING, condition, Type::Bool, span));
        let [at, disguise, condition] =
            [at, disguise, condition].map(|formula| formula.map(Arc::new));
        self.emit(
            Declaration::Hide {
                hide: Hide {
                    what,
                    at,
                    disguise,
                    condition,
                    span,
                },
                replaces,
            },
            span,
        );
    }

    fn hidden_cells(&mut self, hide: &ast::Hide, span: Span) -> Formula {
        let (expr, frame) = self.framed(HIDING, None, None, |this| {
            let cells = this.expect(&hide.what, Type::Cells);
            let Some(at) = &hide.at else { return cells };
            Expr::of(
                Sets::Intersection,
                vec![cells, this.expect(at, Type::Cells)],
                Type::Cells,
                span,
            )
        });
        Formula { frame, expr, span }
    }

    /// As a list, whether one is written or several.
    fn hidden_keys(&mut self, state: Type, keys: &ast::Expr, span: Span) -> Option<Formula> {
        let Type::Map(&[key, _]) = self.scope.resolve(state) else {
            let problem = Problem::new(
                Code::TypeMismatch,
                "only a state that is a map can be hidden at some keys",
            );
            self.report(
                problem
                    .at(keys.span)
                    .help("hide it whole, perhaps `when` a condition holds"),
            );
            return None;
        };
        let (expr, frame) = self.framed(HIDING, None, None, |this| {
            let keys = this.value(keys);
            let given = this.scope.resolve(keys.ty);
            if given != key && matches!(given, Type::List(_) | Type::Cells) {
                return this.convert(keys, key.list());
            }
            let only = this.convert(keys, key);
            Expr {
                ty: key.list(),
                effects: only.effects,
                span: only.span,
                kind: ExprKind::List(Box::new([only])),
            }
        });
        Some(Formula { frame, expr, span })
    }
}
