//! The REPL for a front end that keeps the entries itself, and draws its own board.

use super::{Entry, FrontEnd, Repl, as_script};
use crate::base::diagnostic::Source;
use crate::lang::check::Role;
use crate::{Error, Interpreter};

impl<F: FrontEnd> Repl<F> {
    pub fn interpreter(&mut self) -> &mut Interpreter<F> {
        &mut self.interpreter
    }

    /// As a script would say them.
    pub fn codes(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.iter().map(|entry| entry.code.as_str())
    }

    /// Makes an entry again, with nothing shown.
    pub fn repeat(&mut self, code: &str) -> Result<(), Error> {
        self.set_replaying(true);
        let done = self.accept(code);
        self.set_replaying(false);
        done.map(drop)
    }

    /// Forgets the last entry, which must have changed nothing.
    pub fn drop_last(&mut self) {
        self.entries.pop();
    }

    /// A script with its options as they are set, and a test that makes all the entries but the
    /// first, which used it.
    pub fn as_test(&self, script: &str, name: &str) -> String {
        let checked = self.front_end().silent_interpreter().review(
            Source::new("", None, script.into()),
            Role::Entry,
            None,
        );
        let is_step = |entry: &&Entry| !entry.code.starts_with("test ");
        let steps: String = self
            .entries
            .iter()
            .skip(1)
            .filter(is_step)
            .map(|entry| format!("{}\n", entry.code))
            .collect();
        let body: String = (steps + &self.expectations())
            .lines()
            .map(|line| format!("  {line}\n"))
            .collect();
        format!(
            "{}\n\ntest {} {{\n{body}}}\n",
            as_script(script, &checked),
            crate::base::escape::quoted(name)
        )
    }
}
