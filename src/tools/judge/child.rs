//! Runs someone's program on an input, and makes sure that it ends.

use std::io::{self, Read, Write};
use std::process::ExitStatus;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use crate::tools::system::children;

/// How long to wait for the last of a program's output once it has gone.
const GRACE: Duration = Duration::from_millis(500);

pub(super) enum Exit {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
    Cancelled,
}

impl Exit {
    /// The exit status, if it ended by itself.
    pub fn code(&self) -> Option<i32> {
        if let Self::Exited(status) = self {
            status.code()
        } else {
            None
        }
    }

    pub fn is_success(&self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

pub(super) struct Execution {
    pub time: Duration,
    pub end: Exit,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// `most` is how many bytes it may write to either stream.
pub(super) fn run(
    words: &[String],
    input: Vec<u8>,
    time: Duration,
    most: usize,
    cancelled: impl Fn() -> bool,
) -> io::Result<Execution> {
    let mut child = children::start(words)?;
    if let Some(mut stdin) = child.stdin.take() {
        // A program need not read all of its input.
        thread::spawn(move || _ = stdin.write_all(&input));
    }
    let streams = [
        Stream::collect(child.stdout.take(), most),
        Stream::collect(child.stderr.take(), most),
    ];

    let start = Instant::now();
    let flooded = || streams.iter().any(|stream| stream.length() > most);
    let end = loop {
        match child.try_wait() {
            _ if flooded() => break Ok(Exit::Flooded),
            Ok(None) if cancelled() => break Ok(Exit::Cancelled),
            Ok(None) if start.elapsed() > time => break Ok(Exit::TimedOut),
            Ok(None) => thread::sleep(
                (start.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
            ),
            Ok(Some(status)) => break Ok(Exit::Exited(status)),
            Err(error) => break Err(error),
        }
    };
    let time = start.elapsed();
    children::end(&mut child);
    let gone = Instant::now();
    while streams.iter().any(|stream| !stream.reader.is_finished()) && gone.elapsed() < GRACE {
        thread::sleep(Duration::from_micros(200));
    }
    let end = if flooded() { Exit::Flooded } else { end? };
    let [output, errors] = streams.map(|stream| {
        stream
            .bytes
            .lock()
            .map(|mut bytes| std::mem::take(&mut *bytes))
            .unwrap_or_default()
    });
    Ok(Execution {
        time,
        end,
        output,
        errors,
    })
}

struct Stream {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: thread::JoinHandle<()>,
}

impl Stream {
    /// Reads in the background until the end, or until there is more than `most`.
    fn collect(pipe: Option<impl Read + Send + 'static>, most: usize) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let mut pipe = pipe.map(|pipe| pipe.take(most as u64 + 1));
        let reader = thread::spawn(move || {
            let mut chunk = [0; 1 << 14];
            while let Some(Ok(length @ 1..)) = pipe.as_mut().map(|pipe| pipe.read(&mut chunk)) {
                if let Ok(bytes) = &mut shared.lock() {
                    bytes.extend_from_slice(&chunk[..length]);
                }
            }
        });
        Self { bytes, reader }
    }

    fn length(&self) -> usize {
        self.bytes.lock().map_or(0, |bytes| bytes.len())
    }
}
