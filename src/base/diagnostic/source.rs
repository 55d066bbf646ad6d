//! Scripts and inputs, and places in them.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::base::{escape, text};

const LIBRARY: &str = "<library>/";

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct SourceId(u32);

impl SourceId {
    pub const INPUT: Self = Self(0);
}

/// A range of bytes in a source.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct Span {
    pub source: SourceId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(source: SourceId, range: Range<usize>) -> Self {
        Self {
            source,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `other`.
    pub fn to(self, other: Self) -> Self {
        Self {
            end: other.end,
            ..self
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.source == other.source && self.start <= other.start && other.end <= self.end
    }
}

/// Text with a name, its line endings already made `\n`.
#[derive(Clone, Default)]
pub(crate) struct Source {
    /// What diagnostics call it.
    pub name: String,
    /// The file, if it is one. `use` and `file()` look beside it.
    pub path: Option<PathBuf>,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(name: impl Into<String>, path: Option<PathBuf>, text: String) -> Self {
        Self {
            name: name.into(),
            path,
            text,
            line_starts: OnceLock::new(),
        }
    }

    pub fn library(game: &str, text: &str) -> Self {
        Self::new(
            format!("{LIBRARY}{game}.grid"),
            None,
            text::normalize(text.into()),
        )
    }

    pub fn is_library(&self) -> bool {
        self.path.is_none() && self.name.starts_with(LIBRARY)
    }

    /// Its name in the library.
    pub fn game(&self) -> Option<&str> {
        self.name.strip_prefix(LIBRARY)?.strip_suffix(".grid")
    }

    /// The name and the path of a file that this source mentions.
    pub fn beside(&self, relative: &str) -> (String, PathBuf) {
        let Some(path) = &self.path else {
            return (relative.into(), relative.into());
        };
        let name = Path::new(&self.name).with_file_name("").join(relative);
        (
            name.to_string_lossy().replace('\\', "/"),
            path.with_file_name("").join(relative),
        )
    }

    /// The number of the line that holds `offset`, from 1, and where that line starts.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(at, _)| at as u32 + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line, starts[line - 1] as usize)
    }
}

/// Every source of a run. The first is standard input, which grows as it is read.
#[derive(Clone)]
pub(crate) struct Sources {
    input: Source,
    others: Vec<Arc<Source>>,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            input: Source::new("<stdin>", None, String::new()),
            others: Vec::new(),
        }
    }
}

impl Sources {
    pub fn add(&mut self, source: Source) -> (SourceId, Arc<Source>) {
        let source = Arc::new(source);
        self.others.push(source.clone());
        (SourceId(self.others.len() as u32), source)
    }

    pub fn name_input(&mut self, name: String) {
        self.input.name = name;
    }

    /// The id that the next source will have.
    pub fn next_id(&self) -> SourceId {
        SourceId(self.others.len() as u32 + 1)
    }

    /// Drops a source and all after it. Nothing may refer to them any more.
    pub fn forget_from(&mut self, id: SourceId) {
        self.others.truncate(id.0 as usize - 1);
    }

    pub fn get(&self, id: SourceId) -> &Source {
        if id == SourceId::INPUT {
            &self.input
        } else {
            &self.others[id.0 as usize - 1]
        }
    }

    /// A script, to hold while the sources change.
    pub fn shared(&self, id: SourceId) -> Arc<Source> {
        self.others[id.0 as usize - 1].clone()
    }

    pub fn input(&self) -> &str {
        &self.input.text
    }

    pub fn extend_input(&mut self, more: &str) {
        self.input.text.push_str(more);
        self.input.line_starts.take();
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.source).text.get(span.range()).unwrap_or("")
    }

    pub fn line_number(&self, span: Span) -> usize {
        self.get(span.source).line_at(span.start as usize).0
    }

    /// `file:line`. The library's lines move from release to release, and users store what is said,
    /// so it has only `file`.
    pub fn line_of(&self, span: Span) -> String {
        match self.get(span.source) {
            source if source.is_library() => source.name.clone(),
            source => format!("{}:{}", source.name, self.line_number(span)),
        }
    }

    /// The first line of a span, cut to a window round it and made safe to show.
    pub fn excerpt(&self, span: Span) -> Excerpt {
        const BEFORE: usize = 60;
        const WIDTH: usize = 110;
        let source = self.get(span.source);
        let whole = &source.text;
        // A place past the last newline is shown at the end of the last line.
        let start = whole
            .floor_char_boundary((span.start as usize).min(whole.trim_end_matches('\n').len()));
        let (line, line_start) = source.line_at(start);
        let column = whole[line_start..start].chars().count();
        let end = whole.floor_char_boundary(span.end as usize).max(start);
        let length = whole[start..end]
            .chars()
            .take_while(|&c| c != '\n')
            .take(WIDTH)
            .count()
            .max(1);

        let skipped = if column + length > WIDTH {
            column.saturating_sub(BEFORE)
        } else {
            0
        };
        let mut rest = whole[line_start..]
            .chars()
            .take_while(|&c| c != '\n')
            .skip(skipped)
            .map(escape::visible);
        let mut shown: Vec<char> = rest.by_ref().take(WIDTH).collect();
        if rest.next().is_some() {
            shown.push('…');
        }
        if skipped > 0 {
            shown[0] = '…';
        }
        let first = column - skipped;
        if first >= shown.len() {
            shown.push(' ');
        }
        let bytes = |chars: usize| shown.iter().take(chars).map(|c| c.len_utf8()).sum();
        Excerpt {
            file: escape::printable(&source.name).replace('\n', " "),
            line,
            column: column + 1,
            in_library: source.is_library(),
            marked: bytes(first)..bytes(first + length),
            text: shown.iter().collect(),
        }
    }
}

/// A place and the line round it.
#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub in_library: bool,
    pub text: String,
    pub marked: Range<usize>,
}

impl Excerpt {
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The path without `.` and `..`, so that two spellings of it compare equal.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Where a text's lines stand in a source: from the start of `span`, each after `indent` bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Verbatim {
    pub span: Span,
    pub indent: u32,
}
