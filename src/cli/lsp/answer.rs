//! The answer to each request, in the protocol's terms.

use std::path::Path;

use lsp_server::ErrorCode;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::lines::{LineIndex, path_of};
use super::protocol::{
    self as lsp, AboutDocument, AboutPosition, AboutRange, ParameterLabel, Rename,
};
use super::publish::diagnostic;
use super::session::Connection;
use crate::base::diagnostic::SourceId;
use crate::lang::format;
use crate::tools::editor::{self, Class, Declared, Offer};

type Reply = Result<Json, (ErrorCode, String)>;

/// A request about a document.
struct Question<'q> {
    session: &'q Connection,
    params: &'q Json,
    path: &'q Path,
    lines: &'q LineIndex,
}

pub(super) fn answer(session: &Connection, method: &str, params: &Json) -> Reply {
    let handler: fn(&Question) -> Reply = match method.strip_prefix("textDocument/").unwrap_or("") {
        "hover" => hover,
        "completion" => completion,
        "signatureHelp" => signature_help,
        "definition" => definition,
        "references" => references,
        "prepareRename" => prepare_rename,
        "rename" => rename,
        "documentSymbol" => symbols,
        "formatting" => formatting,
        "codeAction" => code_actions,
        "semanticTokens/full" => semantic_tokens,
        _ => {
            return Err((
                ErrorCode::MethodNotFound,
                format!("lagno has no `{method}`"),
            ));
        }
    };
    let path = &path_of(&read::<AboutDocument>(params)?.text_document.uri);
    handler(&Question {
        session,
        params,
        path,
        lines: &session.lines(path),
    })
}

pub(super) fn read<'p, T: Deserialize<'p>>(params: &'p Json) -> Result<T, (ErrorCode, String)> {
    T::deserialize(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn reply(result: impl Serialize) -> Reply {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

fn failed(why: String) -> (ErrorCode, String) {
    (ErrorCode::RequestFailed, why)
}

impl Question<'_> {
    /// The offset that it is about, and what led to it.
    fn place(&self) -> Result<(usize, Option<lsp::Context>), (ErrorCode, String)> {
        let AboutPosition { position, context } = read(self.params)?;
        Ok((self.lines.offsets(position).1, context))
    }

    fn analysis(&self) -> editor::Analysis {
        self.session.files.analyse(self.path)
    }
}

fn hover(asked: &Question) -> Reply {
    let hover = asked.analysis().hover(asked.place()?.0);
    reply(hover.map(|hover| lsp::Hover {
        range: asked.lines.range(&hover.range),
        contents: fixed_width(asked.session, &hover.parts),
    }))
}

/// Each part in a fence that nothing in it can close, so a script's text is never read as Markdown.
fn fixed_width(session: &Connection, parts: &[String]) -> lsp::MarkupContent {
    if !session.client.has_markdown {
        return lsp::MarkupContent {
            kind: "plaintext",
            value: parts.join("\n\n"),
        };
    }
    let fenced = |part: &String| {
        let fence = "`".repeat(
            part.split(|c| c != '`')
                .map(str::len)
                .max()
                .unwrap_or(0)
                .max(2)
                + 1,
        );
        format!("{fence}text\n{part}\n{fence}")
    };
    lsp::MarkupContent {
        kind: "markdown",
        value: parts.iter().map(fenced).collect::<Vec<_>>().join("\n\n"),
    }
}

fn completion(
    asked @ &Question {
        session,
        path,
        lines,
        ..
    }: &Question,
) -> Reply {
    const VALUE: usize = 12;
    let (at, context) = asked.place()?;
    let (range, mut offers) =
        file_names(session, path, at).unwrap_or_else(|| editor::complete(&session.files, path, at));
    // A space brings up only the legal moves, or a list would open after every word.
    if context
        .and_then(|context| context.trigger_character)
        .is_some_and(|trigger| trigger == " ")
    {
        offers.retain(|offer| offer.class == Class::Legal);
    }
    let item = |(
        n,
        Offer {
            word,
            class,
            detail,
        },
    )| lsp::CompletionItem {
        text_edit: lines.edit(&range, &word),
        label: word,
        kind: session
            .client
            .completion_kinds
            .or_else(kinds(class)[0], VALUE),
        detail,
        sort_text: format!("{n:05}"),
    };
    reply((0..10_000).zip(offers).map(item).collect::<Vec<_>>())
}

/// After `use "`, the scripts under the document's folder.
fn file_names(
    session: &Connection,
    path: &Path,
    at: usize,
) -> Option<(std::ops::Range<usize>, Vec<Offer>)> {
    let text = session.files.text(path);
    let typed = text[..at]
        .rsplit('\n')
        .next()?
        .trim_start()
        .strip_prefix("use \"")
        .filter(|typed| !typed.contains('"'))?;
    let offer = |other: &Path| {
        let quoted = crate::base::escape::quoted(
            &other
                .strip_prefix(path.parent()?)
                .ok()?
                .to_str()?
                .replace('\\', "/"),
        );
        Some(Offer {
            word: quoted[1..quoted.len() - 1].into(),
            class: Class::File,
            detail: String::new(),
        })
    };
    Some((
        at - typed.len()..at,
        session
            .neighbours(path)
            .iter()
            .filter(|&other| other != path)
            .filter_map(|other| offer(other))
            .collect(),
    ))
}

fn signature_help(asked: &Question) -> Reply {
    let client = &asked.session.client;
    let forms = editor::signatures(&asked.session.files, asked.path, asked.place()?.0);
    let signatures = forms.iter().map(|form| {
        let label = |range: &std::ops::Range<usize>| {
            if client.has_label_offsets {
                ParameterLabel::Offsets(
                    [range.start, range.end].map(|at| client.unit.count(&form.label[..at])),
                )
            } else {
                ParameterLabel::Text(form.label[range.clone()].into())
            }
        };
        let parameters = form
            .parameters
            .iter()
            .map(|range| lsp::Parameter {
                label: label(range),
            })
            .collect();
        lsp::Signature {
            label: form.label.clone(),
            documentation: form.doc.trim_end().into(),
            parameters,
        }
    });
    reply(forms.first().map(|first| lsp::SignatureHelp {
        signatures: signatures.collect(),
        active_signature: 0,
        active_parameter: first.active,
    }))
}

fn definition(asked: &Question) -> Reply {
    reply(
        asked
            .session
            .locations(asked.analysis().definition(asked.place()?.0), true)
            .pop(),
    )
}

fn references(asked @ &Question { session, path, .. }: &Question) -> Reply {
    let (at, context) = asked.place()?;
    let wants_declaration = context
        .and_then(|context| context.include_declaration)
        .unwrap_or(true);
    let found = editor::references(&session.files, path, at, &session.neighbours(path));
    reply(
        session.locations(
            found
                .into_iter()
                .filter(|found| !found.1 || wants_declaration)
                .map(|found| found.0),
            true,
        ),
    )
}

fn prepare_rename(asked: &Question) -> Reply {
    reply(
        asked.lines.range(
            &asked
                .analysis()
                .renamable(asked.place()?.0)
                .map_err(failed)?,
        ),
    )
}

fn rename(
    &Question {
        session,
        params,
        path,
        lines,
    }: &Question,
) -> Reply {
    let Rename { position, new_name } = read(params)?;
    let edits = editor::rename(
        &session.files,
        path,
        lines.offsets(position).1,
        &new_name,
        &session.neighbours(path),
    )
    .map_err(failed)?;
    let changes = edits
        .iter()
        .map(|(path, edits)| (session.uri(path), text_edits(&session.lines(path), edits)));
    reply(lsp::WorkspaceEdit {
        changes: changes.collect(),
    })
}

fn text_edits(lines: &LineIndex, edits: &[format::Edit]) -> Vec<lsp::TextEdit> {
    edits
        .iter()
        .map(|(range, new)| lines.edit(range, new))
        .collect()
}

fn symbols(
    asked @ &Question {
        session,
        path,
        lines,
        ..
    }: &Question,
) -> Reply {
    const CONSTANT: usize = 14;
    let symbols = asked.analysis().entries().into_iter().map(
        |Declared {
             name,
             class,
             detail,
             statement,
             range,
         }| lsp::DocumentSymbol {
            name,
            kind: session
                .client
                .symbol_kinds
                .or_else(kinds(class)[1], CONSTANT),
            detail,
            range: lines.range(&statement),
            selection_range: lines.range(&range),
        },
    );
    if session.client.has_symbol_trees {
        return reply(symbols.collect::<Vec<_>>());
    }
    let flat = |lsp::DocumentSymbol {
                    name, kind, range, ..
                }| lsp::SymbolInformation {
        name,
        kind,
        location: lsp::Location {
            uri: session.uri(path),
            range,
        },
    };
    reply(symbols.map(flat).collect::<Vec<_>>())
}

/// The diagnostics already say why a script does not parse.
fn formatting(asked: &Question) -> Reply {
    let edits = format::edits(SourceId::INPUT, &asked.session.files.text(asked.path)).ok();
    reply(edits.map(|edits| text_edits(asked.lines, &edits)))
}

fn code_actions(
    asked @ &Question {
        session,
        params,
        path,
        lines,
    }: &Question,
) -> Reply {
    let AboutRange { range } = read(params)?;
    let [start, end] = [range.start, range.end].map(|position| lines.offsets(position).1);
    let near = asked
        .analysis()
        .mistakes()
        .into_iter()
        .filter(|finding| finding.range.start <= end && start <= finding.range.end);
    let actions = near.filter_map(|finding| {
        let fix = finding
            .fix
            .as_ref()
            .filter(|_| session.client.has_code_actions)?;
        Some(lsp::CodeAction {
            title: format!("Change to `{fix}`"),
            kind: "quickfix",
            is_preferred: true,
            diagnostics: [diagnostic(session, lines, &finding)],
            edit: lsp::WorkspaceEdit {
                changes: [(session.uri(path), vec![lines.edit(&finding.range, fix)])].into(),
            },
        })
    });
    reply(actions.collect::<Vec<_>>())
}

/// Five numbers for each line of each token, with its place counted from the one before.
fn semantic_tokens(asked: &Question) -> Reply {
    let text = asked.session.files.text(asked.path);
    let mut data = Vec::new();
    let mut last = lsp::Position {
        line: 0,
        character: 0,
    };
    for (range, class) in asked.analysis().classes() {
        for part in text[range].split('\n').filter(|part| !part.is_empty()) {
            let lsp::Range { start, end } =
                asked.lines.range(&crate::base::text::range_in(&text, part));
            let column = start.character
                - if start.line == last.line {
                    last.character
                } else {
                    0
                };
            data.extend([
                start.line - last.line,
                column,
                end.character - start.character,
                kinds(class)[2],
                usize::from(class == Class::Constant),
            ]);
            last = start;
        }
    }
    reply(lsp::SemanticTokens { data })
}

/// As the protocol numbers a completion and a symbol, and its place in [`super::client::TOKEN_TYPES`].
fn kinds(class: Class) -> [usize; 3] {
    match class {
        Class::Keyword => [14, 20, 0],
        Class::Comment => [1, 15, 1],
        Class::Text => [1, 15, 2],
        Class::Number => [12, 16, 3],
        Class::Operator => [24, 25, 4],
        Class::Type => [7, 5, 5],
        Class::Constant => [21, 14, 6],
        Class::Variable => [6, 13, 6],
        Class::Piece | Class::Legal => [20, 22, 7],
        Class::State => [10, 7, 8],
        Class::Function => [3, 12, 9],
        Class::Rule => [2, 6, 10],
        Class::File | Class::Test => [9, 2, 11],
    }
}
