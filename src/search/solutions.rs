//! Ways to different solved positions, in a puzzle of moves.
//!
//! Most rounds go deep, by the estimate if there is one, since a puzzle that is filled in a cell at
//! a time has its solutions at the bottom. The others take the oldest positions, so that a line
//! which never ends hides nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use super::graph::{Brood, Graph, Step, way};
use super::solve::Aim;
use crate::engine::tree::{Children, GameTree, Header, Pick, Searched};

/// One round in so many takes the oldest.
const WIDE_EVERY: usize = 4;
const BATCH: usize = 64;

pub(super) fn some(
    game: &mut dyn GameTree,
    job: &mut Job,
    aim: Aim,
    has_estimates: bool,
    wanted: usize,
) -> Searched<Vec<Vec<Pick>>> {
    let root = game.root();
    if aim.is_met(game, &root)? {
        return Ok(vec![Vec::new(); wanted.min(1)]);
    } else if wanted == 0 || (aim.prunes && game.is_hopeless(&root)?) {
        return Ok(Vec::new());
    }
    let mut graph = Graph::default();
    graph.add(game, &root, Step { parent: 0, tag: 0 })?;
    let mut is_expanded = vec![false];
    let mut deep = BinaryHeap::<(Reverse<i64>, u32)>::new();
    let mut oldest = 0;
    let mut solved = foldhash::HashSet::default();
    let mut ways = Vec::new();
    let (mut states, mut brood): (Children, Brood) = Default::default();

    for round in 0.. {
        let size = (1 + graph.count() / 256).min(BATCH);
        let goes_deep = round % WIDE_EVERY != 0 && !deep.is_empty();
        let next = || {
            if goes_deep {
                return deep.pop().map(|open| open.1);
            }
            (oldest < graph.count())
                .then(|| oldest += 1)
                .map(|()| oldest as u32 - 1)
        };
        let batch: Vec<u32> = std::iter::from_fn(next)
            .filter(|&number| !std::mem::replace(&mut is_expanded[number as usize], true))
            .take(size)
            .collect();
        if batch.is_empty() && !goes_deep {
            break;
        }
        graph.gather(&batch, &mut states);
        brood.expand(game, &states, aim.prunes)?;

        let mut fresh = Vec::new();
        for (&child, &parent) in brood.children.list.iter().zip(&brood.parents) {
            let state = brood.children.state(child);
            let step = Step {
                parent: batch[parent],
                tag: child.tag,
            };
            if aim.is_met(game, state)? {
                if solved.insert(game.without_line(state).to_vec()) {
                    ways.push(way(game, &graph.steps, step)?);
                }
                if ways.len() == wanted {
                    return Ok(ways);
                }
            } else if Header::read(state).outcome.is_none()
                && let (number, true) = graph.add(game, state, step)?
            {
                fresh.push(number);
            }
        }
        is_expanded.resize(graph.count(), false);
        job.done.store(graph.count() as u64, Relaxed);

        if goes_deep || deep.is_empty() {
            let mut estimates = Vec::new();
            if has_estimates {
                graph.gather(&fresh, &mut states);
                game.estimates(&states, &mut estimates)?;
            }
            estimates.resize(fresh.len(), 0);
            deep.extend(estimates.into_iter().map(Reverse).zip(fresh));
        }
    }
    Ok(ways)
}
