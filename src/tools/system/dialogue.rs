//! A conversation with a program, a line at a time. Nothing that it does can make us wait past a
//! deadline.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::children;
use crate::base::diagnostic::{Problem, usage};

/// A longer line comes in parts.
const LONGEST_LINE: u64 = 16 << 20;
/// So many bytes are kept of the end of what it writes on standard error.
const KEPT_ERRORS: usize = 4096;
const POLL: Duration = Duration::from_millis(50);

/// The words of a command that a flag was given.
pub(crate) fn command_words(flag: &str, command: &str) -> Result<Vec<String>, Problem> {
    let problem = || {
        usage(format!("{flag} needs a command, with its quotes closed"))
            .help("for example 'python3 mine.py'")
    };
    split(command, cfg!(windows))
        .filter(|words| !words.is_empty())
        .ok_or_else(problem)
}

/// On Windows a backslash parts the folders of a path, and escapes nothing.
fn split(command: &str, windows: bool) -> Option<Vec<String>> {
    // No argument holds a zero byte, so that can stand in for a backslash.
    let words = shlex::split(&if windows {
        command.replace('\\', "\0")
    } else {
        command.into()
    })?;
    Some(
        words
            .into_iter()
            .map(|word| word.replace('\0', "\\"))
            .collect(),
    )
}

pub(crate) fn cannot_start(program: &str, error: &io::Error) -> Problem {
    let why = if error.kind() == io::ErrorKind::NotFound {
        "there is no such program".into()
    } else {
        error.kind().to_string()
    };
    usage(format!("cannot start `{program}`: {why}"))
        .help("no shell runs it: write `./mine` for a program in this folder, `python3 mine.py` for a script, and `sh -c '…'` for a pipeline")
}

pub(crate) enum Heard {
    /// Without its newline.
    Line(String),
    /// Not yet.
    Nothing,
    /// It has closed its output.
    End,
}

/// The program is ended when this is dropped.
pub(crate) struct Dialogue {
    child: Child,
    input: Option<Sender<String>>,
    lines: Receiver<Vec<u8>>,
    errors: Arc<Mutex<Vec<u8>>>,
    error_reader: thread::JoinHandle<()>,
}

impl Dialogue {
    pub fn start(words: &[String]) -> Result<Self, Problem> {
        let mut child = children::start(words).map_err(|error| cannot_start(&words[0], &error))?;
        let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let (input, texts) = mpsc::channel::<String>();
        thread::spawn(move || {
            texts
                .iter()
                .try_for_each(|text| stdin.write_all(text.as_bytes()))
        });

        let (heard, lines) = mpsc::sync_channel(16);
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            let mut line = Vec::new();
            while let Ok(1..) = stdout
                .by_ref()
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                && heard.send(std::mem::take(&mut line)).is_ok()
            {}
        });

        let errors = Arc::new(Mutex::new(Vec::new()));
        let kept = errors.clone();
        let error_reader = thread::spawn(move || {
            let mut chunk = [0; KEPT_ERRORS];
            while let Ok(length @ 1..) = stderr.read(&mut chunk)
                && let Ok(mut kept) = kept.lock()
            {
                kept.extend_from_slice(&chunk[..length]);
                let spare = kept.len().saturating_sub(KEPT_ERRORS);
                kept.drain(..spare);
            }
        });
        Ok(Self {
            child,
            input: Some(input),
            lines,
            errors,
            error_reader,
        })
    }

    /// It need not read it.
    pub fn say(&self, text: String) {
        self.input
            .iter()
            .for_each(|input| _ = input.send(text.clone()));
    }

    /// Waits only a moment.
    pub fn listen(&self) -> Heard {
        match self.lines.recv_timeout(POLL) {
            Ok(line) => Heard::Line(
                String::from_utf8_lossy(&line)
                    .trim_end_matches(['\n', '\r'])
                    .into(),
            ),
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::End,
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// How it has ended, if it does within that time.
    pub fn wait(&mut self, time: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if start.elapsed() < time => {
                    thread::sleep((start.elapsed() / 4).clamp(Duration::from_micros(200), POLL))
                }
                ended => return ended.ok().flatten(),
            }
        }
    }

    /// The end of what it has written on standard error.
    pub fn errors(&mut self) -> String {
        let start = Instant::now();
        while self.wait(Duration::ZERO).is_some()
            && !self.error_reader.is_finished()
            && start.elapsed() < POLL
        {
            thread::yield_now();
        }
        self.errors
            .lock()
            .map(|bytes| String::from_utf8_lossy(&bytes).into())
            .unwrap_or_default()
    }

    /// Whether all its threads sleep, and one of them in a read of standard input. Only Linux tells.
    pub fn is_waiting_for_input(&self) -> bool {
        let read_of_input = if cfg!(target_arch = "aarch64") {
            "63 0x0 "
        } else {
            "0 0x0 "
        };
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.id()))
            .into_iter()
            .flatten()
            .flatten();
        let calls: Vec<String> = threads
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("syscall")).ok())
            .collect();
        calls.iter().any(|call| call.starts_with(read_of_input))
            && !calls.iter().any(|call| call.starts_with("running"))
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        children::end(&mut self.child);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_backslash_escapes_except_on_windows() {
        assert_eq!(
            super::split(r"./my\ program 'a\b'", false).unwrap(),
            ["./my program", r"a\b"]
        );
        assert_eq!(
            super::split(r#".\mine.exe "C:\My Files\" 'a\b'"#, true).unwrap(),
            [r".\mine.exe", r"C:\My Files\", r"a\b"]
        );
    }
}
