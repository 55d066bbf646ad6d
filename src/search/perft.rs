//! Counts the ways to play a number of turns.

use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use crate::base::limits;
use crate::engine::tree::{Children, GameTree, Searched, TurnsLeft};

/// Enough tasks for threads to finish together, though their sizes differ.
const TASKS_PER_THREAD: usize = 96;
/// Below this many turns a task is too small to be worth making.
const SMALLEST_TASK: usize = 2;

pub(super) fn count(game: &mut dyn GameTree, job: &mut Job, turns: usize) -> Searched<u64> {
    if turns == 0 {
        return Ok(1);
    }
    let mut tasks = vec![(
        game.root(),
        TurnsLeft {
            turns,
            mid_turn: false,
            depth: 0,
        },
    )];
    let wanted = if turns > SMALLEST_TASK && job.workers.count() > 1 {
        job.workers.count() * TASKS_PER_THREAD
    } else {
        1
    };
    let mut children = Children::default();
    // Each round goes one move deeper, so after `n` rounds every task still has `turns - n` turns
    // or more.
    for _ in SMALLEST_TASK..turns.min(limits::SEARCH_DEPTH.most) {
        if tasks.is_empty() || tasks.len() >= wanted {
            break;
        }
        for (state, left) in std::mem::take(&mut tasks) {
            game.expand(&state, false, &mut children)?;
            game.budget().reserve(size_of_val(&children.words[..]))?;
            tasks.extend(
                children
                    .list
                    .iter()
                    .map(|&child| (children.state(child).to_vec(), left.after(child.again))),
            );
        }
    }
    let ways = job.done;
    job.workers
        .share::<()>(game, tasks.len() as u64, |game, n, ()| {
            let (state, left) = &tasks[n as usize];
            game.perft(state, *left, ways)
        })?;
    Ok(ways.load(Relaxed))
}
