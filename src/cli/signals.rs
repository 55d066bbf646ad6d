//! Ctrl-C, and the signals that end the process: none may leave a child running or a file half written.
//!
//! A signal first asks the run to stop, so that it can say how far it got and write its reports. The process then ends
//! as that signal would have ended it. If the run does not stop, it is ended from here.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

/// The signal that is to end the process, or 0.
static FATAL: AtomicI32 = AtomicI32::new(0);
/// Held for reading by work that must not be cut short.
static CRITICAL: RwLock<()> = RwLock::new(());
/// The process groups of the programs under test.
static CHILDREN: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// What a signal means to a subcommand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Policy {
    /// A run that has reports to write. A second Ctrl-C ends it at once.
    Batch,
    /// A REPL over a pipe, which has none.
    Piped,
    /// A REPL at a terminal, where an impatient second Ctrl-C must not cost the entries.
    Terminal,
}

/// Until the guard is dropped, a signal does not end the process.
pub(super) fn critical() -> RwLockReadGuard<'static, ()> {
    CRITICAL.read().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn children() -> MutexGuard<'static, Vec<u32>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends a program and all that it started.
pub(super) fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
        _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
    _ = leader;
}

/// Ends the process, if a signal has asked for that.
pub(super) fn obey() {
    if FATAL.load(Relaxed) != 0 {
        end();
    }
}

fn end() -> ! {
    let _no_more = CRITICAL.write();
    children().iter().copied().for_each(kill_group);
    #[cfg(unix)]
    if FATAL.load(Relaxed) != 0 {
        _ = signal_hook::low_level::emulate_default_handler(FATAL.load(Relaxed));
    }
    std::process::exit(130)
}

fn interrupt(cancel: &AtomicBool, policy: Policy) {
    if cancel.swap(true, Relaxed) && policy != Policy::Terminal {
        end();
    }
}

/// From now on a signal sets `cancel`.
#[cfg(unix)]
pub(super) fn catch(cancel: Arc<AtomicBool>, policy: Policy) {
    use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const GRACE: std::time::Duration = std::time::Duration::from_secs(3);

    let wanted = [SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGINT]);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
    let terminal = tcgetattr(std::io::stdin()).ok().filter(|_| policy == Policy::Terminal);
    let listen = move || {
        for signal in signals.forever() {
            if signal == SIGINT {
                interrupt(&cancel, policy);
                continue;
            }
            FATAL.store(signal, Relaxed);
            cancel.store(true, Relaxed);
            if policy == Policy::Batch {
                std::thread::sleep(GRACE);
            }
            terminal.iter().for_each(|modes| _ = tcsetattr(std::io::stdin(), OptionalActions::Now, modes));
            end();
        }
    };
    _ = std::thread::Builder::new().stack_size(128 << 10).spawn(listen);
}

#[cfg(not(unix))]
pub(super) fn catch(cancel: Arc<AtomicBool>, policy: Policy) {
    _ = ctrlc::set_handler(move || interrupt(&cancel, policy));
}

/// Whether our parent, `nohup` for one, has asked that a signal be ignored. Only Linux tells without `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 != 0)
}
