//! The processes that outlive a program, on Linux.
//!
//! We are a subreaper, so an orphan becomes our child, whatever its group or session. Only our own
//! children are ever killed, and a child's id cannot pass to another process until we have waited
//! for it.

use std::fs;
use std::process::Command;
use std::sync::OnceLock;

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::Process;

/// Whether we had children before we started any, as the `tee` of `lagno test > >(tee log)` is.
/// Unset until we start one.
static HAS_STRANGERS: OnceLock<bool> = OnceLock::new();

/// The environment variable that tells which program a process comes from. A `lagno` under test has
/// another.
fn variable() -> String {
    format!("LAGNO_{}_PROGRAM", std::process::id())
}

/// Has the orphans of a command come to us, marked with its number.
pub(super) fn prepare(command: &mut Command, number: u64) {
    HAS_STRANGERS.get_or_init(|| {
        let Some(children) = children() else {
            return true;
        };
        _ = process::set_child_subreaper(Some(process::getpid()));
        !children.is_empty()
    });
    command.env(variable(), number.to_string());
}

/// Ends the orphans of programs whose leaders have gone, and then the orphans of those.
pub(super) fn end(ended: &[Process], running: &[Process]) {
    // One that has dropped its environment may serve any program, so it is left until none runs.
    let ends_every_one = running.is_empty() && HAS_STRANGERS.get() == Some(&false);
    let is_leader = |child: Pid| running.iter().any(|program| program.leader == id(child));
    loop {
        let mut any_went = false;
        for orphan in children()
            .unwrap_or_default()
            .into_iter()
            .filter(|&child| !is_leader(child))
        {
            let is_due = ends_every_one || ended.iter().any(|program| comes_from(orphan, program));
            any_went |= if is_due {
                kill(orphan)
            } else {
                reap(orphan, WaitOptions::NOHANG)
            };
        }
        if !any_went {
            return;
        }
    }
}

/// The same for programs whose groups have been killed, and whose leaders nobody else will wait
/// for.
pub(super) fn end_with_leaders(programs: &[Process]) {
    if HAS_STRANGERS.get().is_none() {
        return;
    }
    for leader in programs
        .iter()
        .filter_map(|program| Pid::from_raw(program.leader as i32))
    {
        if let Ok(None) = process::waitpid(Some(leader), WaitOptions::NOHANG) {
            kill(leader);
        }
    }
    end(programs, &[]);
}

/// Those of the main thread, which is the one that orphans are given to. `None` if the system does
/// not list them.
fn children() -> Option<Vec<Pid>> {
    let list =
        fs::read_to_string(format!("/proc/self/task/{}/children", std::process::id())).ok()?;
    Some(
        list.split_whitespace()
            .filter_map(|id| Pid::from_raw(id.parse().ok()?))
            .collect(),
    )
}

fn comes_from(orphan: Pid, program: &Process) -> bool {
    // A process that is dying has no environment, and still has its group.
    if process::getpgid(Some(orphan)).is_ok_and(|group| id(group) == program.leader) {
        return true;
    }
    let mark = format!("{}={}", variable(), program.number);
    let environment = fs::read(format!("/proc/{}/environ", id(orphan))).unwrap_or_default();
    environment
        .split(|&byte| byte == 0)
        .any(|entry| entry == mark.as_bytes())
}

/// Says whether it has gone. One that runs as another user cannot be killed.
fn kill(child: Pid) -> bool {
    process::kill_process(child, Signal::KILL).is_ok() && reap(child, WaitOptions::empty())
}

fn reap(child: Pid, options: WaitOptions) -> bool {
    matches!(
        rustix::io::retry_on_intr(|| process::waitpid(Some(child), options)),
        Ok(Some(_))
    )
}

fn id(process: Pid) -> u32 {
    process.as_raw_nonzero().get().unsigned_abs()
}
