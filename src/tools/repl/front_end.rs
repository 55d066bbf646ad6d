//! What the REPL needs of whatever shows it.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Problem};
use crate::{Host, Interpreter};

pub(crate) trait FrontEnd: Host + Sized {
    /// The REPL's own words and drawings, as against what a script prints.
    fn show(&mut self, text: &str);

    /// Lets all that has been shown be seen, before a long wait.
    fn catch_up(&mut self);

    fn report(&mut self, diagnostic: &Diagnostic);

    /// Switches off what scripts print, or on again.
    fn mute(&mut self, muted: bool);

    /// `None` if the front end draws the board itself.
    fn screen(&self) -> Option<Screen>;

    /// If the REPL is to draw the moves of chance, a seed for that which differs from one time to
    /// the next.
    fn luck(&self) -> Option<u64>;

    /// What `~` stands for.
    fn home(&self) -> Option<PathBuf>;

    fn is_same_file(&self, a: &Path, b: &Path) -> bool;

    /// Says whether it was written, which it is not if it exists and may not be overwritten.
    fn write_file(&mut self, path: &Path, text: &str, overwrite: bool) -> Result<bool, Problem>;

    /// A new interpreter with the same options and files, whose output and warnings go nowhere.
    fn silent_interpreter(&self) -> Interpreter<Self>;
}

pub(crate) struct Screen {
    /// The columns and lines that a board may take.
    pub room: (usize, usize),
    pub color: bool,
}
