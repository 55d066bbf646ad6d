//! The terminal, or a pipe, as the REPL's front end.

use std::io;
use std::path::{Path, PathBuf};

use super::is_interactive;
use crate::Interpreter;
use crate::base::diagnostic::{Diagnostic, Problem};
use crate::cli::console::Console;
use crate::tools::repl::{FrontEnd, Screen};
use crate::tools::system::files;

/// The room for a board when there is no window to fit.
const PIPE_ROOM: (usize, usize) = (200, 60);

impl FrontEnd for Console<'_> {
    fn show(&mut self, text: &str) {
        self.flush();
        self.context.print(text);
    }

    fn report(&mut self, diagnostic: &Diagnostic) {
        self.flush();
        self.context.report(diagnostic);
    }

    fn catch_up(&mut self) {
        self.flush();
    }

    fn mute(&mut self, muted: bool) {
        self.muted = muted;
    }

    fn screen(&self) -> Option<Screen> {
        let window = terminal_size::terminal_size().map(|(width, height)| {
            (
                usize::from(width.0),
                usize::from(height.0).saturating_sub(3),
            )
        });
        let room = if is_interactive() {
            window.unwrap_or((80, 21))
        } else {
            PIPE_ROOM
        };
        Some(Screen {
            room,
            color: self.context.colors(&io::stdout()),
        })
    }

    fn luck(&self) -> Option<u64> {
        is_interactive()
            .then(|| std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()))
    }

    fn home(&self) -> Option<PathBuf> {
        std::env::home_dir()
    }

    fn is_same_file(&self, a: &Path, b: &Path) -> bool {
        a.is_file() && files::is_same(a, b)
    }

    fn write_file(&mut self, path: &Path, text: &str, overwrite: bool) -> Result<bool, Problem> {
        if overwrite {
            files::replace(path, text.as_bytes()).map(|()| true)
        } else {
            files::create(path, text.as_bytes())
        }
    }

    fn silent_interpreter(&self) -> Interpreter<Self> {
        let mut console = Self::new(self.context, self.input.clone());
        console.muted = true;
        console.quiet = true;
        console.into_interpreter()
    }
}
