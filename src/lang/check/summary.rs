//! A first look at a file, to learn which world it needs.

use crate::base::diagnostic::SourceId;
use crate::base::limits;
use crate::lang::syntax::Statements;
use crate::lang::syntax::ast::{self, Statement, StatementKind};

/// What a file's top level says of its world.
#[derive(Default)]
pub(super) struct FileSummary {
    pub has_board: bool,
    pub has_use: bool,
    pieces: Vec<String>,
    players: Vec<String>,
    /// The keywords that its phrases start with.
    own_words: Vec<String>,
}

impl FileSummary {
    pub fn of(id: SourceId, text: &str) -> Self {
        let mut statements = Statements::new(id, text);
        let likely = |text: &str| {
            let starts = ["use", "piece", "players", "rule use"]
                .iter()
                .any(|word| text.starts_with(word));
            !text.starts_with("test ") && (starts || text.contains("board"))
        };
        let mut summary = Self::default();
        let mut broken = 0;
        // A script with more mistakes than are shown will not run, and each can cost a scan to its
        // end.
        while let Some(statement) = statements.next_where(likely) {
            broken += usize::from(matches!(statement.kind, StatementKind::Broken(_)));
            summary.add(&statement);
            if summary.has_board || broken > limits::DIAGNOSTICS.most {
                break;
            }
        }
        summary
    }

    fn add(&mut self, statement: &Statement) {
        use ast::Declaration as D;
        let is_own = statement
            .keyword()
            .is_some_and(|word| self.own_words.iter().any(|own| own == word));
        match &statement.kind {
            _ if is_own && statement.as_command().is_some() => {}
            StatementKind::Declaration(D::Rule(rule)) => {
                if let Some(ast::PhrasePart::Word(word)) = rule.parts.first() {
                    self.own_words.push(word.text.into());
                }
            }
            StatementKind::Declaration(D::UseGame(..) | D::UseFile(..)) => self.has_use = true,
            StatementKind::Broken(broken) if broken.text.starts_with("use") => self.has_use = true,
            StatementKind::Declaration(D::Pieces(kinds)) => {
                self.pieces
                    .extend(kinds.iter().map(|kind| kind.name.text.into()));
            }
            StatementKind::Declaration(D::Players(players)) => {
                self.players = players.iter().map(|player| player.0.text.into()).collect();
            }
            _ => self.has_board |= statement.declares_board(),
        }
    }

    pub fn has_own_players(&self) -> bool {
        !self.players.is_empty()
            && self
                .players
                .iter()
                .all(|player| self.pieces.contains(player))
    }
}
