//! What an editor asks of a script: its mistakes, what its names stand for, and the position at a
//! line.
//!
//! Nothing is kept between questions: each checks the script afresh, which is quick. Offsets are
//! into normalised text.

mod complete;
mod diagnose;
mod hover;
mod line;
mod links;
mod names;
mod preview;
#[cfg(any(test, fuzzing))]
pub(crate) mod probe;
mod rename;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub(crate) use complete::{Offer, complete, signatures};
pub(crate) use diagnose::Finding;
pub(crate) use links::RealFile;
pub(crate) use names::{Class, Declared};
pub(crate) use rename::{references, rename};

use crate::base::diagnostic::{Diagnostic, Source, SourceId, Span, tidy};
use crate::base::encoding::Encoding;
use crate::base::{limits, text};
use crate::lang::check::index::{Symbol, SymbolIndex};
use crate::lang::check::{Checked, Role};
use crate::{Host, Interpreter, Options};

const NO_INPUT: &str = "an editor has none";

pub(crate) type ReadFile = Arc<dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync>;

/// The files as the editor has them, and as they are saved.
#[derive(Clone)]
pub(crate) struct Workspace {
    /// As they are written, by tidy path.
    pub open: BTreeMap<PathBuf, Arc<str>>,
    pub read_saved: ReadFile,
    /// Where a path leads, if a file is saved there.
    pub find_saved: fn(&Path) -> Option<RealFile>,
    /// Stops any run.
    pub cancel: Arc<AtomicBool>,
}

impl Workspace {
    /// With these files and no others.
    pub fn unsaved<const N: usize>(files: [(&Path, &str); N]) -> Self {
        let open = files.map(|(path, text)| (path.into(), text.into())).into();
        Self {
            open,
            read_saved: Arc::new(|_| Err(io::ErrorKind::NotFound.into())),
            find_saved: |_| None,
            cancel: Arc::default(),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.document(path).map_or_else(
            || (self.read_saved)(path),
            |text| Ok(text.as_bytes().into()),
        )
    }

    /// A file's text as it is written.
    pub fn written(&self, path: &Path) -> Option<Arc<str>> {
        let saved = || {
            (self.read_saved)(path)
                .ok()
                .map(|bytes| Encoding::of(&bytes).decode(&bytes).into())
        };
        self.document(path).cloned().or_else(saved)
    }

    pub fn text(&self, path: &Path) -> String {
        text::normalize(self.written(path).as_deref().unwrap_or("").into())
    }

    pub fn analyse(&self, path: &Path) -> Analysis {
        Analysis::new(self, path, self.text(path), None)
    }
}

/// A script's surroundings in an editor: files to read, no input, and output that goes no further.
struct EditorHost {
    files: Workspace,
    output: String,
    warnings: Vec<Diagnostic>,
}

impl Host for EditorHost {
    fn print(&mut self, text: &str) -> io::Result<()> {
        const MOST: usize = 4000;
        self.output += &text[..text.floor_char_boundary(MOST.saturating_sub(self.output.len()))];
        Ok(())
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    fn read_input(&mut self, _: &mut Vec<u8>) -> io::Result<usize> {
        Err(io::Error::other(NO_INPUT))
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.read(path)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum File {
    Path(PathBuf),
    /// A game's name.
    Library(String),
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Location {
    pub file: File,
    pub range: Range<usize>,
}

/// A script that has been checked. A question that runs it uses it up.
pub(crate) struct Analysis {
    interpreter: Interpreter<EditorHost>,
    program: Checked,
    index: SymbolIndex,
    main: SourceId,
    source: Arc<Source>,
}

impl Analysis {
    fn new(files: &Workspace, path: &Path, text: String, cursor: Option<usize>) -> Self {
        let timeout = Some(Duration::from_millis(limits::PREVIEW_TIME.most as u64));
        let options = Options {
            threads: Some(1),
            max_memory: 512 << 20,
            timeout,
            ..Options::default()
        };
        let host = EditorHost {
            files: files.clone(),
            output: String::new(),
            warnings: Vec::new(),
        };
        let mut interpreter = Interpreter::with_options(host, &options);
        interpreter.stop_on(files.cancel.clone());
        let main = interpreter.sources().next_id();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let index = SymbolIndex::new(cursor.map(|at| Span::new(main, at..at)));
        let mut program = interpreter.review(
            Source::new(name, Some(path.into()), text),
            Role::Review,
            Some(index),
        );
        let index = program.index.take().unwrap_or_default();
        let source = interpreter.sources().shared(main);
        Self {
            interpreter,
            program,
            index,
            main,
            source,
        }
    }

    /// `None` for standard input.
    fn place(&self, span: Span) -> Option<Location> {
        let source = self.interpreter.sources().get(span.source);
        let file = source
            .path
            .as_deref()
            .map(|path| File::Path(tidy(path)))
            .or_else(|| Some(File::Library(source.game()?.into())))?;
        Some(Location {
            file,
            range: span.range(),
        })
    }

    /// The name that the cursor is in or just after.
    fn mention_at(&self, at: usize) -> Option<&(Span, Symbol)> {
        let cursor = Span::new(self.main, at..at);
        let near = self
            .index
            .mentions
            .iter()
            .filter(|(span, _)| span.contains(cursor) && !span.range().is_empty());
        near.min_by_key(|(span, _)| (span.range().end == at, span.range().len()))
    }
}
