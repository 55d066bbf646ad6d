//! Rewrites golden files and diagrams, keeping every other byte.

use std::path::Path;

use crate::base::diagnostic::{Code, Problem};
use crate::base::encoding::Encoding;
use crate::base::escape;
use crate::base::text::{self, Cursor, newline_of};
use crate::script::run::Blessing;
use crate::tools::system::files;

/// Writes a golden file in the encoding and line ending that it had, and says so.
pub(super) fn golden(path: &Path, content: &str) -> Result<String, Problem> {
    let existed = path.exists();
    let old = if existed {
        files::read(path)?
    } else {
        Vec::new()
    };
    let encoding = Encoding::of(&old);
    let content = content.replace('\n', newline_of(&encoding.decode(&old)));
    // An encoding that has to be guessed may be guessed otherwise from the new bytes. UTF-8 never
    // is.
    let bytes = encoding
        .encode(&content)
        .filter(|bytes| Encoding::of(bytes).decode(bytes) == content);
    files::replace(path, bytes.as_deref().unwrap_or(content.as_bytes()))?;
    Ok(format!(
        "{} {}",
        if existed { "updated" } else { "created" },
        files::name_of(path)
    ))
}

/// Rewrites the stale diagrams of a script whose text, as it was run, is `script`. Says what it
/// changed.
pub(super) fn diagrams(
    path: &Path,
    script: &str,
    blessing: &Blessing,
) -> Result<Vec<String>, Problem> {
    if blessing.rewrites().next().is_none() {
        return Ok(Vec::new());
    }
    let name = files::name_of(path);
    let bytes = files::read(path)?;
    let cannot = |why: &str| {
        Problem::new(
            Code::Unwritable,
            format!("cannot rewrite the diagrams of {name}: {why}"),
        )
    };
    let encoding = Encoding::of(&bytes);
    let original = encoding.decode(&bytes);
    if text::normalize(original.to_string()) != script {
        return Err(cannot("it changed while its tests ran").help("bless again"));
    }

    let mut rewritten = String::new();
    let mut changes = Vec::new();
    let mut cursor = Cursor::new(&original);
    let usual_newline = newline_of(&original);
    let line_starts: Vec<usize> = [0]
        .into_iter()
        .chain(script.match_indices('\n').map(|(at, _)| at + 1))
        .collect();
    for (span, board) in blessing.rewrites() {
        let start = span.range().start;
        let number = line_starts.partition_point(|&line| line <= start);
        let line = &script[line_starts[number - 1]..start];
        rewritten += cursor.take_to(start);
        let old = cursor.take_to(span.range().end);
        let indent = &line[..line.len() - line.trim_start().len()];
        let newline = if old.contains(['\r', '\n']) {
            newline_of(old)
        } else {
            usual_newline
        };
        rewritten += &literal(old, board, indent, newline);
        changes.push(format!("updated the diagram at {name}:{number}"));
    }
    rewritten += cursor.rest();
    let bytes = encoding
        .rewritten(&bytes, &rewritten)
        .ok_or_else(|| cannot("its encoding cannot hold them").help("save it as UTF-8"))?;
    files::replace(path, &bytes)?;
    Ok(changes)
}

/// A literal for the board, in the style of the `old` one.
fn literal(old: &str, board: &str, statement_indent: &str, newline: &str) -> String {
    let is_raw = old.starts_with("\"\"\"");
    if board.contains("\"\"\"") || (!is_raw && (old.contains("\\n") || !board.contains('\n'))) {
        return escape::quoted(board);
    }
    let last_line = old.rsplit(['\r', '\n']).next().unwrap_or("");
    let deeper = format!("{statement_indent}  ");
    let (opening, indent) = match old.split(['\r', '\n']).next() {
        Some(opening) if is_raw => (
            opening,
            &last_line[..last_line.len() - last_line.trim_start().len()],
        ),
        _ => ("\"\"\"", deeper.as_str()),
    };
    let rows: String = board
        .split('\n')
        .map(|row| format!("{indent}{row}{newline}"))
        .collect();
    format!("{opening}{newline}{rows}{indent}\"\"\"")
}
