//! What a script can reach outside itself.

use std::io;
use std::path::Path;

use crate::base::diagnostic::Diagnostic;

/// The world outside a script. The interpreter does no input or output of its own, and by default a
/// host gives a script no input and no files.
pub trait Host {
    /// Takes what the script prints, newlines included. An error stops the script.
    fn print(&mut self, text: &str) -> io::Result<()>;

    /// Takes a warning. Errors come back from the call that ran the script.
    fn warn(&mut self, warning: Diagnostic) {
        _ = warning;
    }

    /// Takes what `debug` writes, after its file and line, with no final newline.
    fn debug(&mut self, text: &str) {
        _ = text;
    }

    /// Appends some more of standard input to `buffer`, in any encoding, and says how many bytes: 0
    /// at the end. After [`io::ErrorKind::Interrupted`] the interpreter checks its time limit and
    /// asks again.
    fn read_input(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        _ = buffer;
        Ok(0)
    }

    /// Reads a file for `use "…"` or `file()`. The path is already joined to the script's folder.
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        _ = path;
        Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            "scripts may not read files here",
        ))
    }
}

/// A [`Host`] that keeps everything in memory, and denies files.
#[derive(Default, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// Standard input, which the script takes as it reads.
    pub input: Vec<u8>,
    /// What has been printed.
    pub output: String,
    /// The warnings so far.
    pub warnings: Vec<Diagnostic>,
}

impl Host for Capture {
    fn print(&mut self, text: &str) -> io::Result<()> {
        self.output.push_str(text);
        Ok(())
    }

    fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    fn read_input(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        let length = self.input.len();
        buffer.append(&mut self.input);
        Ok(length)
    }
}
