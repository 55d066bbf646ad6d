//! The page as the REPL's front end: whatever is said is gathered for the reply.

use super::protocol::{self, File, Said, Script};
use crate::tools::editor::ReadFile;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::base::diagnostic::{Diagnostic, Problem};
use crate::tools::repl::{FrontEnd, Screen};
use crate::{Host, Interpreter, Options};

/// The most that one reply says: bytes of text, and diagnostics.
const MOST_PRINTED: usize = 100_000;
const MOST_SAID: usize = 200;

/// What runs the engine decides these.
#[derive(Clone)]
pub(crate) struct Surroundings {
    pub options: Options,
    pub read_file: ReadFile,
    /// Where those files are.
    pub folder: Option<PathBuf>,
    pub cancel: Arc<AtomicBool>,
}

#[derive(Clone)]
pub(super) struct Page {
    script: Script,
    surroundings: Surroundings,
    luck: u64,
    muted: bool,
    pub said: Vec<Said>,
    /// What `:save` has written.
    pub file: Option<File>,
}

impl Page {
    pub fn new(script: &Script, surroundings: &Surroundings, luck: u64) -> Self {
        Self {
            script: script.clone(),
            surroundings: surroundings.clone(),
            luck,
            muted: false,
            said: Vec::new(),
            file: None,
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.surroundings.folder.as_deref()
    }

    /// One that says nothing, and has none of the page's options.
    pub fn plain_interpreter(&self) -> Interpreter<Self> {
        Self::new(&Script::default(), &self.surroundings, self.luck).silent_interpreter()
    }

    pub fn described(&self, diagnostic: &Diagnostic) -> protocol::Diagnostic {
        let file = diagnostic.file().unwrap_or("<");
        let is_own = file == self.script.name;
        let is_used = !is_own && (!file.starts_with('<') || file.ends_with(".grid"));
        let own_place = diagnostic
            .line()
            .zip(diagnostic.column())
            .map(|(line, column)| [line, column, diagnostic.length()]);
        protocol::Diagnostic {
            code: diagnostic.code().into(),
            is_error: diagnostic.severity() == crate::Severity::Error,
            is_refusal: diagnostic.is_refusal(),
            message: diagnostic.message().into(),
            help: diagnostic.help().into(),
            report: diagnostic.to_string(),
            cells: diagnostic.cells().to_vec(),
            place: if is_used {
                self.use_of(file)
            } else {
                own_place.filter(|_| is_own)
            },
            origin: diagnostic
                .line()
                .filter(|_| is_used)
                .map(|line| format!("{file}:{line}")),
        }
    }

    /// The line that names a file, or else the first that uses any.
    fn use_of(&self, file: &str) -> Option<[usize; 3]> {
        let stem = Path::new(file).file_stem()?.to_str()?;
        let uses = (1..)
            .zip(self.script.source.lines())
            .filter(|(_, line)| line.trim_start().starts_with("use "));
        let (number, line) = uses.min_by_key(|(_, line)| !line.contains(stem))?;
        Some([number, 1, line.chars().count()])
    }

    pub fn into_interpreter(self) -> Interpreter<Self> {
        let Surroundings {
            options, cancel, ..
        } = self.surroundings.clone();
        let set = self.script.set.clone();
        let mut interpreter = Interpreter::with_options(self, &options);
        interpreter.set_options(set.into_iter().collect());
        interpreter.stop_on(cancel);
        interpreter
    }
}

impl Host for Page {
    fn print(&mut self, text: &str) -> io::Result<()> {
        self.show(text);
        Ok(())
    }

    fn warn(&mut self, warning: Diagnostic) {
        if !self.muted {
            self.report(&warning);
        }
    }

    fn debug(&mut self, text: &str) {
        self.show(&format!("{text}\n"));
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        if path == Path::new(&self.script.name) {
            Ok(self.script.source.clone().into())
        } else {
            (self.surroundings.read_file)(path)
        }
    }
}

impl FrontEnd for Page {
    fn show(&mut self, text: &str) {
        if self.muted {
            return;
        }
        if !matches!(self.said.last(), Some(Said::Printed(_))) && self.said.len() < MOST_SAID {
            self.said.push(Said::Printed(String::new()));
        }
        if let Some(Said::Printed(printed)) = self.said.last_mut()
            && printed.len() < MOST_PRINTED
        {
            printed.push_str(&text[..text.floor_char_boundary(MOST_PRINTED)]);
            printed.push_str(if printed.len() < MOST_PRINTED {
                ""
            } else {
                "\n(the rest is left out)\n"
            });
        }
    }

    fn report(&mut self, diagnostic: &Diagnostic) {
        self.said.push(Said::Reported(self.described(diagnostic)));
    }

    fn catch_up(&mut self) {}

    fn mute(&mut self, muted: bool) {
        self.muted = muted;
    }

    fn screen(&self) -> Option<Screen> {
        None
    }

    fn luck(&self) -> Option<u64> {
        Some(self.luck)
    }

    fn home(&self) -> Option<PathBuf> {
        None
    }

    fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        a == b
    }

    fn write_file(&mut self, path: &Path, text: &str, _: bool) -> Result<bool, Problem> {
        self.file = Some(File {
            name: path.to_string_lossy().into(),
            text: text.into(),
            notes: Vec::new(),
        });
        Ok(true)
    }

    fn silent_interpreter(&self) -> Interpreter<Self> {
        Self {
            muted: true,
            ..self.clone()
        }
        .into_interpreter()
    }
}
