//! What to say of a place: the name there, and the board after its command.

use std::ops::Range;

use super::Analysis;
use super::preview::PreviewStop;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::{escape, wording};
use crate::lang::check::index::{Symbol, SymbolKind};
use crate::lang::ir::{Item, Stmt, StmtKind};
use crate::lang::syntax::lex;
use crate::model::notation::Face;
use crate::model::notation::drawing::{self, Drawing};
use crate::model::position::Position;
use crate::script::run::{self, Event, Watcher};
use crate::tools::manual;

/// The most columns of text, and rows, that a board takes.
const ROOM: (usize, usize) = (100, 30);

/// Parts of plain text, to be shown in a fixed width.
pub(crate) struct Hover {
    pub range: Range<usize>,
    pub parts: Vec<String>,
}

/// What a statement did, in words.
#[derive(Default)]
struct Narration {
    count: usize,
    last: Vec<String>,
}

impl Watcher for Narration {
    fn see(&mut self, event: &Event) {
        self.count += 1;
        let refusal = event.refusal.iter().map(|(reason, skipped)| {
            format!("{}: {reason}", if *skipped { "skipped" } else { "refused" })
        });
        self.last = event.changes.iter().cloned().chain(refusal).collect();
    }

    fn is_watching(&self) -> bool {
        self.count < 2
    }
}

impl Analysis {
    pub fn hover(mut self, at: usize) -> Option<Hover> {
        let name = self.about_name(at);
        let statement = self.statement_at(at);
        let board = statement.and_then(|number| {
            Some((
                self.index.statements[number].span.range(),
                self.outcome(number, at)?,
            ))
        });
        let range = name.as_ref().or(board.as_ref())?.0.clone();
        let parts = name
            .into_iter()
            .chain(board)
            .map(|part| escape::printable(part.1.trim_end()))
            .collect();
        Some(Hover { range, parts })
    }

    fn about_name(&self, at: usize) -> Option<(Range<usize>, String)> {
        if let Some((span, symbol)) = self.mention_at(at) {
            // What an empty list holds is known only after its declaration.
            let latest = self
                .index
                .mentions
                .iter()
                .rfind(|mention| mention.1.declared == symbol.declared);
            return Some((
                span.range(),
                self.described(latest.map_or(symbol, |latest| &latest.1)),
            ));
        }
        let text = &self.source.text;
        let word = lex::tokens(text)
            .take_while(|token| token.range.start <= at)
            .filter(|token| token.kind == lex::TokenKind::Word)
            .last()?;
        let about = manual::about_word(&text[word.range.clone()]);
        (at <= word.range.end && !about.is_empty()).then_some((word.range, about))
    }

    pub(super) fn described(&self, symbol: &Symbol) -> String {
        let sources = self.interpreter.sources();
        let mut page = symbol.detail.clone() + "\n";
        if symbol.kind == SymbolKind::Rule {
            let source = sources.get(symbol.declared.source);
            let start = symbol.declared.range().start;
            let line = source.text[source.line_at(start).1..]
                .split(['\n', '{'])
                .next()
                .unwrap_or("");
            page += &format!("{}\n", wording::clip(line.trim(), 200));
        }
        page + &self.doc(symbol.declared)
    }

    /// The comments straight above a declaration that starts its line, or else the one after it.
    /// For a file, its first.
    pub(super) fn doc(&self, declared: Span) -> String {
        let source = self.interpreter.sources().get(declared.source);
        let range = declared.range();
        let (before, rest) = source.text.split_at(source.line_at(range.start).1);
        let is_comment = |line: &&str| line.trim_start().starts_with('#');
        let line = rest.lines().next().unwrap_or("");
        let mut comments: Vec<&str> = before
            .lines()
            .rev()
            .take_while(is_comment)
            .take(20)
            .collect();
        comments.reverse();
        if range.is_empty() {
            comments = rest.lines().take_while(is_comment).take(20).collect();
        } else if source.text[before.len()..range.start].contains(['(', '{', '[', ';', '='])
            && !line.contains("rule ")
        {
            return String::new();
        } else if comments.is_empty() {
            comments.extend(
                lex::tokens(line)
                    .find(|token| token.kind == lex::TokenKind::Comment)
                    .map(|token| &line[token.range]),
            );
        }
        comments
            .iter()
            .map(|line| format!("{}\n", line.trim_start().trim_start_matches('#').trim()))
            .collect()
    }

    /// What running a statement comes to, if that is a new position, a refusal or some output.
    fn outcome(&mut self, number: usize, at: usize) -> Option<String> {
        let span = self.index.statements[number].span;
        let code = &self.source.text[span.range()];
        let is_definition = ["fn", "rule", "forced", "chance", "redefine", "test"]
            .contains(&code.split([' ', '"']).next()?);
        // Inside a loop or an `if`, the board after the whole would pass for the board after the
        // line.
        let in_block = lex::tokens(&code[..at - span.range().start])
            .any(|token| token.kind == lex::TokenKind::Open(b'{') && !token.is_quoted);
        if is_definition || in_block {
            return None;
        }
        if let Some(command) = code.strip_prefix("expect refused ") {
            let because = lex::tokens(command)
                .find(|token| !token.is_quoted && &command[token.range.clone()] == "because");
            let start = span.range().start;
            let command = &command[..because.map_or(command.len(), |word| word.range.start)];
            let closer = if self.index.statements[number].test.is_some() {
                "}"
            } else {
                ""
            };
            let text = format!("{}{command}\n{closer}", &self.source.text[..start]);
            let mut made = Analysis::new(
                &self.interpreter.host().files,
                self.source.path.as_deref()?,
                text,
                None,
            );
            return made.outcome(made.statement_at(start)?, start);
        }
        if number > self.first_wrong()
            && self
                .mention_at(at)
                .is_some_and(|found| found.1.kind == SymbolKind::Rule)
        {
            return Some("not reached: an earlier line has an error".into());
        }
        let items = match self.run_before(number) {
            Ok(items) => items?,
            Err(PreviewStop::Quiet) => return None,
            Err(PreviewStop::Failed(error)) => {
                return Some(format!("not reached: {}", error.compact()));
            }
        };
        let before = self.interpreter.position().snapshot();
        let made = self.interpreter.steps_made();
        let mut steps = Narration::default();
        let host = self.interpreter.host_mut();
        (host.output, host.warnings) = Default::default();
        let ran = self.run_watched(&items, &mut steps);
        let host = self.interpreter.host_mut();
        let mut page = std::mem::take(&mut host.output);
        let warning = host.warnings.pop();
        let is_command = items.iter().any(|item| {
            matches!(
                item,
                Item::Do(Stmt {
                    kind: StmtKind::Command(_),
                    ..
                })
            )
        });
        match ran {
            Err(PreviewStop::Quiet) => return None,
            Err(PreviewStop::Failed(error)) => page += &self.refusal(&error),
            Ok(()) if is_command || steps.count > 0 || self.interpreter.steps_made() != made => {
                page +=
                    &self
                        .board(Some(&before).filter(|_| {
                            !items.iter().any(|item| matches!(item, Item::Declare(_)))
                        }));
                let told = if let Some(warning) = warning {
                    vec![format!("skipped: {}", warning.message())]
                } else {
                    steps.last
                };
                page.extend(
                    told.iter()
                        .filter(|line| steps.count == 1 || line.starts_with("skipped"))
                        .map(|line| format!("{line}\n")),
                );
            }
            Ok(()) => {}
        }
        Some(page).filter(|page| !page.trim().is_empty())
    }

    fn refusal(&mut self, error: &Diagnostic) -> String {
        let word = if error.is_refusal() {
            "refused"
        } else {
            "error"
        };
        let figure = if error.figure().is_empty() && error.is_refusal() {
            self.board(None)
        } else {
            error.figure().into()
        };
        let lines = figure
            .lines()
            .chain(error.notes().iter().map(String::as_str))
            .map(|line| format!("{line}\n"));
        format!(
            "{word}[{}]: {}\n{}help: {}\n",
            error.code(),
            error.message(),
            lines.collect::<String>(),
            error.help()
        )
    }

    fn board(&mut self, before: Option<&Position>) -> String {
        let caption = self.interpreter.inspect(run::caption);
        let legend = &self.interpreter.world().legend;
        let position = self.interpreter.position();
        let face = &|index| Face::at(legend, position, index);
        let marked = &drawing::changed(legend, before, position);
        let board = Drawing {
            legend,
            geometry: position.geometry(),
            face,
            marked,
            targets: None,
            color: false,
        }
        .fitted(ROOM);
        if caption.is_empty() {
            board
        } else {
            format!("{board}{caption}\n")
        }
    }
}
