//! The answer to each request, in the protocol's terms.

use std::path::Path;

use lsp_server::ErrorCode;
use serde_json::{Value as Json, json};

use super::lines::{LineIndex, path_of};
use super::publish::diagnostic;
use super::session::Connection;
use crate::base::diagnostic::SourceId;
use crate::lang::format;
use crate::tools::editor::{self, Class, Declared, Offer};

pub(super) const TOKEN_TYPES: [&str; 12] = [
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
    "type",
    "variable",
    "enumMember",
    "property",
    "function",
    "method",
    "namespace",
];

const METHODS: [&str; 11] = [
    "hover",
    "completion",
    "references",
    "rename",
    "prepareRename",
    "signatureHelp",
    "definition",
    "documentSymbol",
    "formatting",
    "codeAction",
    "semanticTokens/full",
];

type Reply = Result<Json, (ErrorCode, String)>;

/// Whether it runs the script, or reads a whole folder.
pub(super) fn may_be_slow(method: &str) -> bool {
    method
        .strip_prefix("textDocument/")
        .is_some_and(|method| METHODS[..4].contains(&method))
}

pub(super) fn answer(session: &Connection, method: &str, params: &Json) -> Reply {
    let Some(method) = method
        .strip_prefix("textDocument/")
        .filter(|method| METHODS.contains(method))
    else {
        return Err((
            ErrorCode::MethodNotFound,
            format!("lagno has no `{method}`"),
        ));
    };
    let lacks = |what: &str| (ErrorCode::InvalidParams, format!("it needs `{what}`"));
    let path = &path_of(
        params["textDocument"]["uri"]
            .as_str()
            .ok_or_else(|| lacks("textDocument.uri"))?,
    );
    let files = &session.files;
    let lines = &session.lines(path);
    let offset = |position: &Json| {
        lines
            .offsets(position)
            .map(|offsets| offsets.1)
            .ok_or_else(|| lacks("position"))
    };
    let at = offset(&params["position"]);
    let failed = |why| (ErrorCode::RequestFailed, why);
    Ok(match method {
        "hover" => files.analyse(path).hover(at?).map_or(
            Json::Null,
            |hover| json!({ "range": lines.range(&hover.range), "contents": fixed_width(session, &hover.parts) }),
        ),
        "completion" => {
            let (range, mut offers) =
                at.map(|at| file_names(session, path, at).unwrap_or_else(|| editor::complete(files, path, at)))?;
            // A space brings up only the legal moves, or a list would open after every word.
            offers.retain(|offer| offer.class == Class::Legal || params["context"]["triggerCharacter"] != " ");
            let item = |(n, Offer { word, class, detail })| {
                let edit = lines.edit(&range, &word);
                let order = format!("{n:05}");
                json!({ "label": word, "kind": kinds(class)[0], "detail": detail, "sortText": order, "textEdit": edit })
            };
            (0..10_000).zip(offers).map(item).collect()
        }
        "signatureHelp" => signature_help(session, path, at?),
        "definition" => session.locations(files.analyse(path).definition(at?), true).pop().unwrap_or_default(),
        "references" => {
            let found = editor::references(files, path, at?, &session.neighbours(path));
            let wanted = found.into_iter().filter(|found| !found.1 || params["context"]["includeDeclaration"] != false);
            session.locations(wanted.map(|found| found.0), true).into()
        }
        "prepareRename" => lines.range(&files.analyse(path).renamable(at?).map_err(failed)?),
        "rename" => {
            let new = params["newName"].as_str().ok_or_else(|| lacks("newName"))?;
            let edits = editor::rename(files, path, at?, new, &session.neighbours(path)).map_err(failed)?;
            let changes =
                edits.iter().map(|(path, edits)| (session.uri(path), text_edits(&session.lines(path), edits)));
            json!({ "changes": changes.collect::<serde_json::Map<_, _>>() })
        }
        "documentSymbol" => {
            let symbol = |Declared { name, class, detail, statement, range }| {
                json!({
                    "name": name, "kind": kinds(class)[1], "detail": detail,
                    "range": lines.range(&statement), "selectionRange": lines.range(&range),
                })
            };
            files.analyse(path).entries().into_iter().map(symbol).collect()
        }
        // The diagnostics already say why a script does not parse.
        "formatting" => {
            format::edits(SourceId::INPUT, &files.text(path)).map_or(Json::Null, |edits| text_edits(lines, &edits))
        }
        "codeAction" => {
            let start = offset(&params["range"]["start"])?;
            let end = offset(&params["range"]["end"])?;
            let near = files
                .analyse(path)
                .mistakes()
                .into_iter()
                .filter(|finding| finding.range.start <= end && start <= finding.range.end);
            near.filter_map(|finding| {
                let fix = finding.fix.as_ref()?;
                Some(json!({
                    "title": format!("Change to `{fix}`"), "kind": "quickfix", "isPreferred": true,
                    "diagnostics": [diagnostic(session, lines, &finding)],
                    "edit": { "changes": { session.uri(path): [lines.edit(&finding.range, fix)] } },
                }))
            })
            .collect()
        }
        _ => json!({ "data": semantic_tokens(session, path, lines) }),
    })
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

fn text_edits(lines: &LineIndex, edits: &[format::Edit]) -> Json {
    edits
        .iter()
        .map(|(range, new)| lines.edit(range, new))
        .collect()
}

/// Each part in a fence that nothing in it can close, so a script's text is never read as Markdown.
fn fixed_width(session: &Connection, parts: &[String]) -> Json {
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
    if session.has_markdown {
        json!({ "kind": "markdown", "value": parts.iter().map(fenced).collect::<Vec<_>>().join("\n\n") })
    } else {
        json!({ "kind": "plaintext", "value": parts.join("\n\n") })
    }
}

fn signature_help(session: &Connection, path: &Path, at: usize) -> Json {
    let forms = editor::signatures(&session.files, path, at);
    let signatures = forms.iter().map(|form| {
        let offsets =
            |range: &std::ops::Range<usize>| [range.start, range.end].map(|at| session.unit.count(&form.label[..at]));
        let parameters: Vec<Json> = form.parameters.iter().map(|range| json!({ "label": offsets(range) })).collect();
        json!({ "label": form.label, "documentation": form.doc.trim_end(), "parameters": parameters })
    });
    let signatures: Vec<Json> = signatures.collect();
    forms.first().map_or(
        Json::Null,
        |first| json!({ "signatures": signatures, "activeSignature": 0, "activeParameter": first.active }),
    )
}

/// As the protocol numbers a completion and a symbol, and its place in [`TOKEN_TYPES`].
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

/// Five numbers for each line of each token, with its place counted from the one before.
fn semantic_tokens(session: &Connection, path: &Path, lines: &LineIndex) -> Vec<usize> {
    let text = session.files.text(path);
    let mut data = Vec::new();
    let mut last = (0, 0);
    for (range, class) in session.files.analyse(path).classes() {
        for part in text[range]
            .split('\n')
            .filter(|part| !part.is_empty())
            .map(|part| crate::base::text::range_in(&text, part))
        {
            let start = lines.place(part.start);
            let end = lines.place(part.end);
            let column = if start.0 == last.0 {
                start.1 - last.1
            } else {
                start.1
            };
            data.extend([
                start.0 - last.0,
                column,
                end.1 - start.1,
                kinds(class)[2],
                usize::from(class == Class::Constant),
            ]);
            last = start;
        }
    }
    data
}
