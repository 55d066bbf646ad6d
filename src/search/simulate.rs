//! Plays random games.
//!
//! Each game draws from a stream that depends only on the seed and its own number, so neither the
//! order in which games are played nor the number of threads can change the totals.

use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use crate::engine::tree::{GameTree, Searched, Tally};

const MOST_GAMES_PER_TASK: u64 = 4096;

pub(super) fn play(
    game: &mut dyn GameTree,
    job: &mut Job,
    games: u64,
    seed: u64,
) -> Searched<Tally> {
    // Lanes stand idle while a task's last games end, so there are only enough tasks to keep the
    // threads even.
    let size = (games / (8 * job.workers.count() as u64)).clamp(64, MOST_GAMES_PER_TASK);
    let done = job.done;
    let tallies = job
        .workers
        .share(game, games.div_ceil(size), |game, n, tally| {
            let start = n * size;
            let end = games.min((n + 1) * size);
            game.simulate(start..end, seed, tally)?;
            done.fetch_add(end - start, Relaxed);
            Ok(())
        })?;
    Ok(tallies.into_iter().fold(Tally::default(), Tally::plus))
}
