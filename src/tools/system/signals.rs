//! Ctrl-C, and the signals that end the process: none may leave a child running or a file half
//! written.
//!
//! A signal first asks the run to stop, so that it can say how far it got and write its reports.
//! The process then ends as that signal would have ended it, which is how a shell knows to leave
//! its loop. If the run does not stop, it is ended from here.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

#[cfg(unix)]
use signal_hook::consts::{SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

#[cfg(not(unix))]
const SIGINT: i32 = 2;
#[cfg(not(unix))]
const SIGPIPE: i32 = 13;

/// The signal that is to end the process, or 0.
static FATAL: AtomicI32 = AtomicI32::new(0);
/// Held for reading by work that must not be cut short.
static CRITICAL: RwLock<()> = RwLock::new(());

/// What a signal means to a subcommand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Policy {
    /// A run that has reports to write. A second Ctrl-C ends it at once.
    Batch,
    /// One that has none, such as a REPL over a pipe. The first Ctrl-C ends it.
    Piped,
    /// A REPL at a terminal, where Ctrl-C cancels one entry and must not cost the others.
    Terminal,
}

/// Until the guard is dropped, a signal does not end the process.
pub(crate) fn critical() -> RwLockReadGuard<'static, ()> {
    CRITICAL.read().unwrap_or_else(PoisonError::into_inner)
}

/// Notes that a script was cut off because nobody reads its output. It has not passed, so `SIGPIPE`
/// is to end us.
pub(crate) fn note_closed_pipe() {
    _ = FATAL.compare_exchange(0, SIGPIPE, SeqCst, SeqCst);
}

/// Ends the process, if a signal has asked for that.
pub(crate) fn obey() {
    if FATAL.load(SeqCst) != 0 {
        end();
    }
}

fn end() -> ! {
    let _no_more = CRITICAL.write();
    super::children::end_all();
    let signal = FATAL.load(SeqCst);
    #[cfg(unix)]
    {
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(128 + signal)
}

fn interrupt(cancel: &AtomicBool, policy: Policy) {
    if policy == Policy::Terminal {
        cancel.store(true, SeqCst);
        return;
    }
    FATAL.store(SIGINT, SeqCst);
    if policy == Policy::Piped || cancel.swap(true, SeqCst) {
        end();
    }
}

/// From now on a signal sets `cancel`.
#[cfg(unix)]
pub(crate) fn catch(cancel: Arc<AtomicBool>, policy: Policy) {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    const GRACE: std::time::Duration = std::time::Duration::from_secs(3);

    let wanted = [SIGTERM, SIGHUP, SIGQUIT]
        .into_iter()
        .filter(|&signal| !is_ignored(signal))
        .chain([SIGINT]);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else {
        return;
    };
    let terminal = tcgetattr(std::io::stdin())
        .ok()
        .filter(|_| policy == Policy::Terminal);
    let listen = move || {
        for signal in signals.forever() {
            if signal == SIGINT {
                interrupt(&cancel, policy);
                continue;
            }
            FATAL.store(signal, SeqCst);
            cancel.store(true, SeqCst);
            if policy == Policy::Batch {
                std::thread::sleep(GRACE);
            }
            terminal
                .iter()
                .for_each(|modes| _ = tcsetattr(std::io::stdin(), OptionalActions::Now, modes));
            end();
        }
    };
    _ = std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(listen);
}

#[cfg(not(unix))]
pub(crate) fn catch(cancel: Arc<AtomicBool>, policy: Policy) {
    _ = ctrlc::set_handler(move || interrupt(&cancel, policy));
}

/// Whether our parent, `nohup` for one, has asked that a signal be ignored. Only Linux tells
/// without `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 != 0)
}
