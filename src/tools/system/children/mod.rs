//! The programs that we start. When one is ended, so is all that it started.
//!
//! Each leads a process group of its own. On Linux, a process that leaves the group is found as an
//! orphan.

#[cfg(target_os = "linux")]
mod orphans;

use std::io;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// It stays locked while a program is started or ended, so that no other thread sees either half
/// done.
static RUNNING: Mutex<Processes> = Mutex::new(Processes {
    programs: Vec::new(),
    started: 0,
});

struct Processes {
    programs: Vec<Process>,
    started: u64,
}

#[derive(Clone, Copy)]
struct Process {
    /// The id of its first process, and so of its group.
    leader: u32,
    /// Its number among all that were started.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    number: u64,
}

fn running() -> MutexGuard<'static, Processes> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a program with its arguments, and a pipe for each of its three streams. The caller must give
/// the child to [`end`].
pub(crate) fn start(words: &[String]) -> io::Result<Child> {
    let command = &mut Command::new(&words[0]);
    command
        .args(&words[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());

    let mut running = running();
    running.started += 1;
    let number = running.started;
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(target_os = "linux")]
    orphans::prepare(command, number);
    let child = command.spawn()?;
    running.programs.push(Process {
        leader: child.id(),
        number,
    });
    Ok(child)
}

/// Ends a program, if it has not ended by itself, and all that it left behind.
pub(crate) fn end(child: &mut Child) {
    kill_group(child.id());
    _ = child.kill();
    _ = child.wait();
    let mut running = running();
    let ended: Vec<Process> = running
        .programs
        .extract_if(.., |program| program.leader == child.id())
        .collect();
    #[cfg(target_os = "linux")]
    orphans::end(&ended, &running.programs);
    drop(ended);
}

/// Ends every program, for a process that is about to end. No other can be started afterwards.
pub(crate) fn end_all() {
    let running = running();
    for program in &running.programs {
        kill_group(program.leader);
    }
    #[cfg(target_os = "linux")]
    orphans::end_with_leaders(&running.programs);
    std::mem::forget(running);
}

fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
        _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
    _ = leader;
}
