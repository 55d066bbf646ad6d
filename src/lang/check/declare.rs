//! Declarations of what stands on the board: pieces, marks, symbols, players, states, layers and
//! styles.

use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::Checker;
use super::scope::{Binding, Origin};
use super::tables::Phrases;
use crate::base::diagnostic::{Code, Problem, Span};
use crate::base::limits;
use crate::lang::ir::{Declaration, Expr};
use crate::lang::ir::{Effects, ExprKind, Stmt, Visitor};
use crate::lang::syntax::ast::{self, Name};
use crate::model::grid::Fence;
use crate::model::grid::{Mark, Piece};
use crate::model::notation::{Content, Style, Subject};
use crate::model::value::Type;
use unicode_width::UnicodeWidthStr;

impl Checker<'_> {
    pub(super) fn declaration(
        &mut self,
        declaration: &ast::Declaration,
        replaces: bool,
        span: Span,
    ) {
        use ast::Declaration as D;
        if !self.keep_to_one_kind(declaration, span) {
            return;
        }
        match declaration {
            D::UseGame(..) | D::UseFile(..) | D::Option(_) | D::Level(_) => {
                unreachable!("the loader takes these")
            }
            D::Style { name, words } => self.style(*name, words, span),
            D::Pieces(kinds) => {
                for kind in kinds {
                    self.piece(kind);
                }
            }
            D::Marks(kinds) => {
                for kind in kinds {
                    self.mark(kind);
                }
            }
            D::Fences(kinds) => {
                for kind in kinds {
                    self.fence(kind);
                }
            }
            D::Symbol { symbols, contents } => self.symbol(symbols, contents),
            D::Players(players) => self.players(players, span),
            D::State { name, value } => self.state(*name, value, span),
            D::Layer { name, value } => self.layer(*name, value, span),
            D::Function(function) => self.function(function, replaces, span),
            D::Rule(rule) => self.rule(rule, replaces, span),
            D::Hopeless(condition) => self.hopeless(condition, span),
            D::Ending { verdict, condition } => self.ending(*verdict, condition, replaces, span),
            D::Stuck(stuck) => self.stuck(stuck, replaces, span),
            D::Score(score) => self.score(score, replaces, span),
            D::Team(names) => self.team(names, span),
            D::Out(condition) => self.out(condition, replaces, span),
            D::Payoff(payoff) => self.payoff(payoff, replaces, span),
            D::Advantage(advantage) => self.advantage(advantage, replaces, span),
            D::Caption(caption) => self.caption(caption, replaces, span),
            D::Hide(hide) => self.hide(hide, replaces, span),
            D::Unknown(unknown) => self.unknown(unknown, replaces, span),
            D::Constraint(body) => self.constraint(body, replaces, span),
            D::Estimate(moves) => self.estimate(moves, replaces, span),
        }
        if matches!(
            declaration,
            D::Pieces(_) | D::Marks(_) | D::Fences(_) | D::Symbol { .. } | D::Layer { .. }
        ) {
            self.emit(
                Declaration::Legend(Arc::new(self.scope.legend.clone())),
                span,
            );
        }
    }

    /// Text that must be known before the script runs.
    pub(super) fn literal_text(&mut self, expr: &ast::Expr) -> Option<String> {
        if let ast::ExprKind::Text { text, .. } = &expr.kind {
            return Some(text.clone());
        }
        let problem = Problem::new(
            Code::Misplaced,
            "this text is needed before the script runs, so it cannot hold `{…}`",
        );
        self.report(
            problem
                .at(expr.span)
                .help("write `\\{` for the character itself"),
        );
        None
    }

    fn piece(&mut self, kind: &ast::PieceKind) {
        let count = self.scope.legend.pieces.len() + 1;
        if !self.is_free(kind.name, limits::PIECE_KINDS, count) {
            return;
        }
        let piece = Piece(count as u8);
        let owner = kind
            .owner
            .and_then(|owner| self.piece_named(owner))
            .map_or(piece, |owner| self.scope.legend.owner(owner));
        self.scope
            .legend
            .pieces
            .push((kind.name.text.into(), owner));
        self.scope
            .names
            .insert(kind.name.text.into(), Binding::Piece(piece, kind.name.span));
        self.lookup_at(kind.name.text, kind.name.span);
        self.own_symbol(kind, Content { piece, marks: 0 });
    }

    fn mark(&mut self, kind: &ast::PieceKind) {
        let count = self.scope.legend.marks.len();
        if !self.is_free(kind.name, limits::MARK_KINDS, count + 1) {
            return;
        }
        if let Some(owner) = kind.owner {
            self.report(
                Problem::new(Code::Misplaced, "a mark has no owner")
                    .at(owner.span)
                    .help("remove `of`, or make it a piece"),
            );
        }
        self.scope.legend.marks.push(kind.name.text.into());
        self.scope.names.insert(
            kind.name.text.into(),
            Binding::Mark(Mark(count as u8), kind.name.span),
        );
        self.lookup_at(kind.name.text, kind.name.span);
        self.own_symbol(
            kind,
            Content {
                piece: Piece::NONE,
                marks: 1 << count,
            },
        );
    }

    fn fence(&mut self, kind: &ast::PieceKind) {
        let count = self.scope.legend.fences.len();
        if !self.is_free(kind.name, limits::FENCE_KINDS, count + 1) {
            return;
        }
        if let Some(owner) = kind.owner {
            self.report(
                Problem::new(Code::Misplaced, "a fence has no owner")
                    .at(owner.span)
                    .help("remove `of`, and declare a fence for each player"),
            );
        }
        let symbol = self.fence_symbol(kind);
        self.scope
            .legend
            .fences
            .push((kind.name.text.into(), symbol));
        self.scope.legend.boardless = false;
        self.scope.names.insert(
            kind.name.text.into(),
            Binding::Fence(Fence(count as u8), kind.name.span),
        );
        self.lookup_at(kind.name.text, kind.name.span);
    }

    /// The first fence with no symbol of its own is drawn as lines, and a later one as its initial.
    fn fence_symbol(&mut self, kind: &ast::PieceKind) -> Option<String> {
        let has_lines = self
            .scope
            .legend
            .fences
            .iter()
            .any(|earlier| earlier.1.is_none());
        let (symbol, span) = match &kind.symbol {
            Some(symbol) => (self.literal_text(symbol)?, symbol.span),
            None if has_lines => (
                kind.name.text.graphemes(true).next()?.into(),
                kind.name.span,
            ),
            None => return None,
        };
        let earlier = self
            .scope
            .legend
            .fences
            .iter()
            .find(|earlier| earlier.1.as_ref() == Some(&symbol));
        let problem = if let Some((earlier, _)) = earlier {
            let message = format!(
                "`{symbol}` would stand for both {earlier} and {}",
                kind.name.text
            );
            Problem::new(Code::SymbolClash, message)
        } else if !is_fence_symbol(&symbol) {
            Problem::new(
                Code::BadValue,
                "a fence's symbol is one visible character, and none of `+ - _ | / \\`",
            )
            .help("the first fence with no symbol is drawn with those")
        } else {
            return Some(symbol);
        };
        self.report(problem.at(span));
        Some(symbol)
    }

    /// Whether the world has room for one more of these, and nothing else of that name.
    fn is_free(&mut self, name: Name, limit: limits::Limit, count: usize) -> bool {
        self.named_cells
            .note_name(name.text, name.span, self.sources);
        let problem = match self.scope.names.get(name.text) {
            Some(
                earlier @ (Binding::Piece(..)
                | Binding::Mark(..)
                | Binding::Fence(..)
                | Binding::State(..)
                | Binding::Layer(..)),
            ) => {
                let problem = Problem::new(
                    Code::Duplicate,
                    format!("`{}` is already declared", name.text),
                );
                Err(self.mention_sandbox(problem.note_at("first declared at", earlier.span())))
            }
            _ => limit
                .check(count)
                .inspect_err(|_| _ = self.scope.assumed_declared.insert(name.text.into())),
        };
        problem
            .map_err(|problem| self.report(problem.at(name.span)))
            .is_ok()
    }

    pub(super) fn mention_sandbox(&self, problem: Problem) -> Problem {
        if self.scope.has_sandbox(self.sources) {
            problem.help("this is the default world; declare a `board` first to start your own")
        } else {
            problem
        }
    }

    fn own_symbol(&mut self, kind: &ast::PieceKind, content: Content) {
        let Some(symbol) = &kind.symbol else {
            return self.claim(
                kind.name.text.graphemes(true).next().unwrap_or(""),
                content,
                kind.name.span,
            );
        };
        match self.literal_text(symbol) {
            Some(text) if text.graphemes(true).count() == 1 => {
                self.claim(&text, content, symbol.span)
            }
            Some(_) => {
                let problem =
                    Problem::new(Code::BadValue, "a symbol is one character").at(symbol.span);
                self.report(problem.help("give one here; `symbol` declares more"));
            }
            None => {}
        }
    }

    fn claim(&mut self, symbol: &str, content: Content, span: Span) {
        let legend = &mut self.scope.legend;
        let problem = match legend.claimed(symbol) {
            _ if symbol.chars().any(char::is_control) => {
                Problem::new(Code::BadValue, "a symbol must be visible").help("choose another")
            }
            Some(earlier) if earlier != content => {
                let earlier = legend.describe(earlier);
                let later = legend.describe(content);
                self.mention_sandbox(Problem::new(
                    Code::SymbolClash,
                    format!("`{symbol}` would stand for both {earlier} and {later}"),
                ))
            }
            Some(_) => return,
            None => return legend.symbols.push((symbol.into(), content)),
        };
        self.report(problem.at(span));
    }

    fn symbol(&mut self, symbols: &ast::Expr, names: &[Name]) {
        let mut content = Content::EMPTY;
        for &name in names {
            match self.lookup_at(name.text, name.span) {
                Some(Binding::Mark(mark, _)) => content.marks |= 1 << mark.0,
                None if name.text == "empty" => {}
                Some(Binding::Piece(..)) if content.piece != Piece::NONE => {
                    let problem = Problem::new(Code::BadValue, "a cell holds at most one piece")
                        .at(name.span);
                    return self.report(problem.help("what lies under a piece is a `mark`"));
                }
                _ => match self.piece_named(name) {
                    Some(piece) => content.piece = piece,
                    None => return,
                },
            }
        }
        for symbol in self
            .literal_text(symbols)
            .unwrap_or_default()
            .graphemes(true)
        {
            self.claim(symbol, content, symbols.span);
        }
    }

    fn style(&mut self, name: Name, words: &ast::Expr, span: Span) {
        let subject = match self.lookup_at(name.text, name.span) {
            Some(Binding::Mark(mark, _)) => Some(Subject::Mark(mark)),
            Some(Binding::Fence(fence, _)) => Some(Subject::Fence(fence)),
            None | Some(Binding::Variable { .. }) if name.text == "board" => Some(Subject::Board),
            _ => self.piece_named(name).map(Subject::Piece),
        };
        let Some((subject, text)) = subject.zip(self.literal_text(words)) else {
            return;
        };
        match Style::read(&text, subject) {
            Ok(style) => {
                self.scope
                    .legend
                    .styles
                    .retain(|styled| styled.0 != subject);
                self.scope.legend.styles.push((subject, style));
                self.emit(
                    Declaration::Style(Arc::new(self.scope.legend.clone())),
                    span,
                );
            }
            Err((problem, range)) => {
                let start = words.span.range().start + 1;
                let is_verbatim = matches!(
                    words.kind,
                    ast::ExprKind::Text {
                        verbatim: Some(_),
                        ..
                    }
                );
                self.report(problem.at(if is_verbatim {
                    Span::new(span.source, start + range.start..start + range.end)
                } else {
                    words.span
                }));
            }
        }
    }

    pub(super) fn piece_named(&mut self, name: Name) -> Option<Piece> {
        match self.lookup_at(name.text, name.span) {
            Some(Binding::Piece(piece, _)) => return Some(piece),
            _ if self.names().is_assumed(name.text) => {}
            _ => {
                let problem = Problem::new(
                    Code::UnknownName,
                    format!("there is no piece called `{}`", name.text),
                )
                .at(name.span);
                let problem = problem.help(format!("declare it first: `piece {}`", name.text));
                let legend = &self.scope.legend;
                self.report(
                    problem.suggest(
                        name.text,
                        legend
                            .pieces
                            .iter()
                            .map(|kind| &kind.0)
                            .chain(&legend.marks)
                            .map(String::as_str),
                    ),
                );
                self.scope.assumed_declared.insert(name.text.into());
            }
        }
        None
    }

    fn players(&mut self, names: &[(Name, Option<ast::Expr>)], span: Span) {
        self.leave_sandbox_for(names, span);
        let mut players = Vec::new();
        for (name, forward) in names {
            let forward = forward
                .as_ref()
                .map(|dir| self.expect(dir, Type::Dir))
                .map(|dir| self.keep(dir, span));
            let Some(piece) = self.piece_named(*name) else {
                continue;
            };
            let owner = self.scope.legend.owner(piece);
            if players.iter().any(|player: &(Piece, _)| player.0 == piece) {
                self.report(
                    Problem::new(
                        Code::Duplicate,
                        format!("`{}` is a player twice", name.text),
                    )
                    .at(name.span),
                );
            } else if owner != piece {
                let owner = self.scope.legend.piece_name(owner);
                let problem = Problem::new(
                    Code::BadValue,
                    format!(
                        "`{}` belongs to `{owner}`, so it cannot be a player",
                        name.text
                    ),
                );
                self.report(
                    problem
                        .at(name.span)
                        .help("a player is named by its main piece"),
                );
            }
            players.push((piece, forward));
        }
        self.scope.players = Some(Origin {
            unit: self.unit,
            span,
        });
        self.scope.seats = players.iter().map(|player| (player.0, None)).collect();
        self.emit(Declaration::Players(players), span);
    }

    fn layer(&mut self, name: Name, value: &ast::Expr, span: Span) {
        let mut value = self.value(value);
        let count = self.scope.legend.layers.len();
        if value.ty == Type::Layer {
            let problem = Problem::new(
                Code::TypeMismatch,
                "a layer is declared with the one number that its cells start from",
            );
            value = self.fail(
                problem.help(format!(
                    "write `layer {0} = 0; {0} = …`; or `let {0} = …` for one outside the position",
                    name.text
                )),
                value.span,
            );
        }
        let value = self.convert(value, Type::Int);
        if self.is_free(name, limits::LAYERS, count + 1) {
            self.scope
                .names
                .insert(name.text.into(), Binding::Layer(count as u16, name.span));
            self.lookup_at(name.text, name.span);
            self.scope.legend.layers.push(name.text.into());
            self.scope.legend.boardless = false;
            let first = self.keep(value, span);
            self.emit(Declaration::Layer(first), span);
        }
    }

    fn state(&mut self, name: Name, value: &ast::Expr, span: Span) {
        let mut value = self.value(value);
        if matches!(value.ty, Type::Piece | Type::Cells) {
            value = self.as_direction(&value).unwrap_or(value);
        }
        if !self.meets(value.ty, super::infer::Condition::State, value.span) {
            value = super::poison(value.span);
        }
        if self.is_free(name, limits::STATES, self.scope.states.len() + 1) {
            self.scope.names.insert(
                name.text.into(),
                Binding::State(self.scope.states.len(), value.ty, name.span),
            );
            self.lookup_at(name.text, name.span);
            self.scope.states.push_back(value.ty);
            let ty = value.ty;
            let mut variables = HasVariables(false);
            value.walk(&mut variables);
            let is_constant = !variables.0
                && !value
                    .effects
                    .meets(Effects::UNREPEATABLE.with(Effects::READS));
            let first = self.keep(value, span);
            self.emit(
                Declaration::State {
                    name: name.text.into(),
                    ty,
                    first,
                    is_constant,
                },
                span,
            );
        }
    }

    /// Players in a test or at the REPL come when the sandbox is already there. If they are not its
    /// pieces, it goes.
    pub(super) fn leave_sandbox_for(&mut self, players: &[(Name, Option<ast::Expr>)], span: Span) {
        let is_library = |span: Span| self.sources.get(span.source).is_library();
        let is_own = |name: &Name| matches!(self.names().lookup(name.text), Some(Binding::Piece(_, at)) if !is_library(at));
        let of_sandbox: Vec<bool> = self
            .scope
            .rules
            .origins()
            .map(|origin| is_library(origin.span))
            .collect();
        if !self.scope.implicit
            || of_sandbox.first() != Some(&true)
            || !players.iter().all(|player| is_own(&player.0))
        {
            return;
        }
        if of_sandbox.contains(&false) {
            let problem = Problem::new(
                Code::Misplaced,
                "these players come after rules that were added to the sandbox",
            );
            return self.report(
                problem
                    .at(span)
                    .help("declare `players` before the rules, or start with a `board`"),
            );
        }
        self.scope.rules = Phrases::default();
        self.emit(Declaration::LeaveSandbox, span);
        self.set_boardless(self.scope.legend.layers.is_empty(), span);
    }

    /// A board that nothing asked for is drawn once the script speaks of cells.
    pub(super) fn note_cells_in(&mut self, expr: &Expr) {
        if self.scope.legend.boardless
            && expr
                .ty
                .holds(&|part| matches!(part, Type::Cell | Type::Cells | Type::Layer))
        {
            self.set_boardless(false, expr.span);
        }
    }

    pub(super) fn set_boardless(&mut self, boardless: bool, span: Span) {
        self.scope.legend.boardless = boardless;
        self.emit(Declaration::Style(self.scope.legend.clone().into()), span);
    }
}

struct HasVariables(bool);

impl Visitor for HasVariables {
    fn statement(&mut self, _: &Stmt) {}

    fn expr(&mut self, expr: &Expr) {
        self.0 |= matches!(expr.kind, ExprKind::Var(_));
    }
}

fn is_fence_symbol(symbol: &str) -> bool {
    let is_taken = |c: char| c.is_control() || c.is_whitespace() || "+-_|/\\".contains(c);
    symbol.graphemes(true).count() == 1 && symbol.width() > 0 && !symbol.contains(is_taken)
}
