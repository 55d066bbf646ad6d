//! A shortest way to `solved`, with the help of the script's estimate.
//!
//! It starts as A*, which remembers every position. Where few positions are met twice, or they
//! would not fit, remembering them is not worth it, and `deepening` takes over. If that then meets
//! many twice, A* goes on, so that a search with no solution can end.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use super::deepening::{Deepening, Round};
use super::graph::{Brood, Graph, Step, way};
use super::solve::{Aim, Solution};
use crate::engine::tree::{Children, GameTree, Header, Pick, Searched};

/// So many positions are expanded together.
const BATCH: usize = 128;
/// So many are always remembered.
const FEW: usize = 400_000;

/// What is done with them has found a way, or shown that there is none.
type Answer = Option<Solution<Vec<Pick>>>;

pub(super) fn shortest(
    game: &mut dyn GameTree,
    job: &mut Job,
    aim: Aim,
) -> Searched<Solution<Vec<Pick>>> {
    let root = game.root();
    let is_solved = aim.is_met(game, &root)?;
    if is_solved
        || Header::read(&root).outcome.is_some()
        || (aim.prunes && game.is_hopeless(&root)?)
    {
        return Ok(Solution {
            way: is_solved.then(Vec::new),
            visited: 1,
            cut_off: false,
        });
    }
    let room = game.budget().memory_left() as usize / 4;
    let mut best_first = BestFirst::new(game, &root, aim)?;
    let mut deepening = None;
    let mut bound = 0;
    let mut is_tree_like = true;
    loop {
        let is_worth_it = |search: &BestFirst| {
            search.graph.bytes() < room
                && (search.graph.count() < FEW
                    || !is_tree_like
                    || is_graph_like(search.met_again, search.graph.count() as u64))
        };
        if let Some(answer) = best_first.run(game, job, is_worth_it)? {
            return Ok(answer);
        }
        bound = best_first
            .open
            .first_key_value()
            .map_or(bound, |least| bound.max(*least.0));
        let deepening = deepening.get_or_insert_with(|| Deepening::new(room));

        let round = deepening.round(game, job, aim, bound)?;
        let visited = job.done.load(Relaxed);
        match round {
            Round::Found(way) => {
                return Ok(Solution {
                    way: Some(way),
                    visited,
                    cut_off: false,
                });
            }
            Round::Beyond {
                next: Some(next),
                met_again,
                new,
            } if aim.most.is_none_or(|most| next <= most) => {
                bound = next;
                is_tree_like = !is_graph_like(met_again, new);
            }
            Round::Beyond { next, .. } => {
                return Ok(Solution {
                    way: None,
                    visited,
                    cut_off: next.is_some(),
                });
            }
        }
    }
}

/// Going back to the position just left does not count as meeting it again.
fn is_graph_like(met_again: u64, new: u64) -> bool {
    met_again > new / 4
}

struct BestFirst {
    graph: Graph,
    /// The moves to each position, by the best way so far.
    depths: Vec<u32>,
    /// The positions to expand, with their depths, by the least length of a way through them.
    open: BTreeMap<u64, Vec<(u32, u32)>>,
    met_again: u64,
    /// Some position was left out for the bound.
    cut_off: bool,
    aim: Aim,
}

impl BestFirst {
    fn new(game: &mut dyn GameTree, root: &[u64], aim: Aim) -> Searched<Self> {
        let mut graph = Graph::default();
        graph.add(game, root, Step { parent: 0, tag: 0 })?;
        let mut search = Self {
            graph,
            depths: vec![0],
            open: BTreeMap::new(),
            met_again: 0,
            cut_off: false,
            aim,
        };
        search.reopen(game, &[0], 0)?;
        Ok(search)
    }

    /// Has those positions expanded in their turn, which is not before that of `least`.
    fn reopen(&mut self, game: &mut dyn GameTree, numbers: &[u32], least: u64) -> Searched<()> {
        let mut states = Children::default();
        let mut estimates = Vec::new();
        self.graph.gather(numbers, &mut states);
        game.estimates(&states, &mut estimates)?;
        for (&number, estimate) in numbers.iter().zip(estimates) {
            let depth = self.depths[number as usize];
            let length = least.max(u64::from(depth) + estimate.max(1) as u64);
            if self.aim.most.is_some_and(|most| length > most) {
                self.cut_off = true;
            } else {
                self.open.entry(length).or_default().push((number, depth));
            }
        }
        Ok(())
    }

    fn run(
        &mut self,
        game: &mut dyn GameTree,
        job: &Job,
        goes_on: impl Fn(&Self) -> bool,
    ) -> Searched<Answer> {
        let mut states = Children::default();
        let mut brood = Brood::default();
        while goes_on(self) {
            let Some(mut least) = self.open.first_entry() else {
                return Ok(Some(Solution {
                    way: None,
                    visited: job.done.load(Relaxed),
                    cut_off: self.cut_off,
                }));
            };
            let length = *least.key();
            // Few at first, so that a good estimate leads straight to the goal.
            let kept = least
                .get()
                .len()
                .saturating_sub((1 + self.graph.count() / 256).min(BATCH));
            let batch = least.get_mut().split_off(kept);
            if kept == 0 {
                least.remove();
            }
            let batch: Vec<(u32, u32)> = batch
                .into_iter()
                .filter(|&(number, depth)| self.depths[number as usize] == depth)
                .collect();
            self.graph.gather(
                &Vec::from_iter(batch.iter().map(|open| open.0)),
                &mut states,
            );
            brood.expand(game, &states, self.aim.prunes)?;

            let mut nearer = Vec::new();
            for (&child, &parent) in brood.children.list.iter().zip(&brood.parents) {
                let state = brood.children.state(child);
                let (parent, depth) = batch[parent];
                let step = Step {
                    parent,
                    tag: child.tag,
                };
                if self.aim.is_met(game, state)? {
                    return Ok(Some(Solution {
                        way: Some(way(game, &self.graph.steps, step)?),
                        visited: job.done.load(Relaxed),
                        cut_off: false,
                    }));
                } else if Header::read(state).outcome.is_none() {
                    nearer.extend(self.reach(game, job, state, step, depth + 1)?);
                }
            }
            self.reopen(game, &nearer, length)?;
        }
        Ok(None)
    }

    /// The number of a position, if this is the best way to it so far.
    fn reach(
        &mut self,
        game: &mut dyn GameTree,
        job: &Job,
        state: &[u64],
        step: Step,
        depth: u32,
    ) -> Searched<Option<u32>> {
        let (number, is_new) = self.graph.add(game, state, step)?;
        if is_new {
            self.depths.push(u32::MAX);
            job.done.fetch_add(1, Relaxed);
        } else if number != self.graph.steps[step.parent as usize].parent {
            self.met_again += 1;
        }
        if depth >= self.depths[number as usize] {
            return Ok(None);
        }
        self.depths[number as usize] = depth;
        self.graph.steps[number as usize] = step;
        Ok(Some(number))
    }
}
