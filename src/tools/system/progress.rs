//! A search's progress on the terminal, and `--stats`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use serde_json::json;

use super::status::to_stderr;
use crate::base::escape;
use crate::search::{Monitor, Stats};

const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

pub(crate) struct Spinner {
    spinner: bool,
    stats: bool,
    json: bool,
    /// How many searches are under way, since one may ask another; and the thread that shows the
    /// outermost.
    running: Mutex<(usize, Option<Display>)>,
}

/// The thread stops when the sender is dropped.
type Display = (Sender<()>, JoinHandle<()>);

impl Spinner {
    pub fn new(spinner: bool, stats: bool, json: bool) -> Self {
        Self {
            spinner,
            stats,
            json,
            running: Mutex::default(),
        }
    }
}

impl Monitor for Spinner {
    fn begin(&self, question: &'static str, unit: &'static str, done: Arc<AtomicU64>) {
        let Ok(mut running) = self.running.lock() else {
            return;
        };
        running.0 += 1;
        if !self.spinner || running.0 > 1 {
            return;
        }
        let (stop, stopped) = mpsc::channel();
        let start = Instant::now();
        let show = move || {
            if stopped.recv_timeout(QUIET) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            let spinner = ProgressBar::new_spinner();
            while {
                spinner.set_message(format!(
                    "{question}: {} {unit} in {} s (Ctrl-C stops it)",
                    HumanCount(done.load(Relaxed)),
                    start.elapsed().as_secs()
                ));
                spinner.tick();
                stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
            } {}
            spinner.finish_and_clear();
        };
        running.1 = Some((stop, std::thread::spawn(show)));
    }

    fn end(&self, stats: &Stats, remarks: Vec<String>) {
        let Ok(mut running) = self.running.lock() else {
            return;
        };
        running.0 -= 1;
        let outermost = running.0 == 0;
        if let Some((stop, thread)) = running.1.take_if(|_| outermost) {
            drop(stop);
            _ = thread.join();
        }
        if self.stats {
            let Stats {
                question,
                unit,
                done,
                time,
                path,
                bytes,
                ..
            } = stats;
            let seconds = time.as_secs_f64();
            let stored = bytes.map_or(String::new(), |bytes| {
                format!(", {:.1} bytes each", bytes as f64 / (*done).max(1) as f64)
            });
            let rate = HumanCount((*done as f64 / seconds.max(1e-9)) as u64);
            let line = escape::printable(&format!(
                "{question}: {} {unit} in {seconds:.3} s, {rate} a second{stored}; {path}",
                HumanCount(*done)
            ));
            let remarks: Vec<String> = remarks
                .iter()
                .map(|remark| escape::printable(remark))
                .collect();
            to_stderr(&if self.json {
                format!(
                    "{}\n",
                    json!({ "stats": ([vec![line], remarks].concat().join("; ")) })
                )
            } else {
                remarks
                    .iter()
                    .fold(format!("stats: {line}\n"), |lines, remark| {
                        format!("{lines}stats:   {remark}\n")
                    })
            });
        }
    }
}
