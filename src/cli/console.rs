//! The [`Host`] of a script that is run from the command line.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Read, Stdout, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::base::diagnostic::Problem;
use crate::tools::system::context::Context;
use crate::tools::system::files;
use crate::{Diagnostic, Host, Interpreter};

/// How much printed text a replay keeps.
const MOST_TRANSCRIBED: usize = 1 << 20;

/// Standard output, shared with whatever must flush it before writing to standard error.
pub(super) struct Output {
    writer: BufWriter<Stdout>,
    at_once: bool,
    /// The reader has gone away.
    pub closed: bool,
    /// What has been printed and not yet taken, and how much there has been; if anyone wants it.
    pub transcript: Option<(String, usize)>,
}

impl Output {
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer
            .flush()
            .inspect_err(|error| self.closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }

    pub fn take_transcript(&mut self) -> String {
        self.transcript
            .as_mut()
            .map(|transcript| std::mem::take(&mut transcript.0))
            .unwrap_or_default()
    }
}

/// What a script reads as its standard input.
#[derive(Clone)]
pub(super) enum StandardInput {
    Nothing,
    Standard,
    /// Its name and its bytes.
    File(String, Rc<[u8]>),
}

impl StandardInput {
    pub fn of(path: &Path) -> Result<Self, Problem> {
        if files::is_standard_input(path) {
            return Ok(Self::Standard);
        }
        Ok(Self::File(files::name_of(path), files::read(path)?.into()))
    }
}

pub(super) struct Console<'c> {
    pub context: &'c Context,
    pub output: Rc<RefCell<Output>>,
    pub input: StandardInput,
    /// The file of the input has been handed over.
    has_given: bool,
    chunks: Option<Receiver<io::Result<Vec<u8>>>>,
    /// Printing is switched off.
    pub muted: bool,
    /// Warnings are switched off.
    pub quiet: bool,
    /// A warning has been shown.
    pub warned: bool,
    /// The pictures to be written, less those whose files the script has read.
    pub outputs: Vec<PathBuf>,
}

impl<'c> Console<'c> {
    pub fn new(context: &'c Context, input: StandardInput) -> Self {
        let at_once = io::stdout().is_terminal() || context.global.stats;
        let output = Output {
            writer: BufWriter::with_capacity(1 << 16, io::stdout()),
            at_once,
            closed: false,
            transcript: None,
        };
        Self {
            context,
            output: Rc::new(RefCell::new(output)),
            input,
            has_given: false,
            chunks: None,
            muted: false,
            quiet: false,
            warned: false,
            outputs: Vec::new(),
        }
    }

    pub fn into_interpreter(self) -> Interpreter<Self> {
        let context = self.context;
        let input = self.input.clone();
        let mut interpreter = context.interpreter(self, &context.options(), true);
        if let StandardInput::File(name, _) = input {
            interpreter.name_input(name);
        }
        interpreter
    }

    /// A failure is met again, and reported, by the next write.
    pub fn flush(&self) {
        _ = self.output.borrow_mut().flush();
    }
}

impl Host for Console<'_> {
    fn print(&mut self, text: &str) -> io::Result<()> {
        if self.muted {
            return Ok(());
        }
        let output = &mut *self.output.borrow_mut();
        if let Some((transcript, total)) = output
            .transcript
            .as_mut()
            .filter(|transcript| transcript.1 < MOST_TRANSCRIBED)
        {
            transcript.push_str(&text[..text.floor_char_boundary(MOST_TRANSCRIBED - *total)]);
            *total += text.len();
            transcript.push_str(if *total >= MOST_TRANSCRIBED {
                "\n(the rest of the output is left out)\n"
            } else {
                ""
            });
        }
        output
            .writer
            .write_all(text.as_bytes())
            .inspect_err(|error| output.closed |= error.kind() == io::ErrorKind::BrokenPipe)?;
        if output.at_once {
            output.flush()
        } else {
            Ok(())
        }
    }

    fn warn(&mut self, warning: Diagnostic) {
        if !self.quiet {
            self.warned = true;
            self.flush();
            self.context.report(&warning);
        }
    }

    fn debug(&mut self, text: &str) {
        if !self.muted {
            self.flush();
            crate::tools::system::status::to_stderr(&format!(
                "{}\n",
                if self.context.is_json() {
                    serde_json::json!({ "debug": text }).to_string()
                } else {
                    crate::base::escape::printable(text)
                }
            ));
        }
    }

    fn read_input(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        match &self.input {
            StandardInput::Standard => {}
            StandardInput::File(_, bytes) if !std::mem::replace(&mut self.has_given, true) => {
                return buffer.write(bytes);
            }
            _ => return Ok(0),
        }
        // Whoever writes the input may be waiting for the answer to the last line.
        self.flush();
        match self
            .chunks
            .get_or_insert_with(read_in_background)
            .recv_timeout(Duration::from_millis(50))
        {
            Ok(chunk) => chunk.map(|chunk| buffer.write(&chunk).unwrap_or(0)),
            Err(RecvTimeoutError::Timeout) => Err(io::ErrorKind::Interrupted.into()),
            Err(RecvTimeoutError::Disconnected) => Ok(0),
        }
    }

    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        // A picture must not replace what the run has read.
        if let Some(at) = self
            .outputs
            .iter()
            .position(|output| output.is_file() && files::is_same(output, path))
        {
            self.outputs.swap_remove(at);
        }
        files::read_regular(path)
    }
}

/// A read can block for ever, and `--timeout` and Ctrl-C must work all the same.
pub(super) fn read_in_background() -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(16);
    std::thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        loop {
            let read = match io::stdin().read(&mut chunk) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|length| chunk[..length].to_vec()),
            };
            if sender.send(read).is_err() {
                return;
            }
        }
    });
    receiver
}
