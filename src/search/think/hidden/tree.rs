//! A tree search over what each mover can tell apart (information-set MCTS).
//!
//! Each descent is in one sample. A node is known by its mover's view and by the moves that the
//! mover has seen since the root, so no choice in the tree depends on what is hidden from the one
//! who makes it.

use foldhash::HashMap;
use rand_pcg::Pcg32;

use super::worth::Worths;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::below;
use crate::engine::view::{Standing, hash_of};
use crate::model::position::{Outcome, Status};
use crate::model::value::Move;

/// How much a move is favoured for having been tried less, as a share of the range of worths.
pub(super) const EXPLORATION: f64 = 0.35;
const MOST_DEPTH: u32 = 200;

/// A move of a node.
#[derive(Clone, Copy, Default)]
struct Edge {
    visits: u32,
    /// Those whose results are yet to come.
    pending: u32,
    /// How often it was legal.
    offered: u32,
    sum: f64,
}

#[derive(Default)]
pub(super) struct InformationTree {
    /// How often each has been reached.
    nodes: HashMap<u64, u32>,
    /// By the hash of the node and the move.
    edges: HashMap<u64, Edge>,
    /// The least and the greatest worth so far.
    bounds: Option<[f64; 2]>,
}

/// Where a descent has ended.
pub(super) struct Leaf {
    /// Each edge, and whose move it was.
    path: Vec<(u64, u8)>,
    pub moves: u32,
    pub outcome: Option<Outcome>,
}

/// Nearly the binary logarithm, and the same on every processor.
pub(super) fn logarithm(count: u32) -> f64 {
    f64::from((count as f32 + 1.0).to_bits()) / f64::from(1 << 23) - 127.0
}

impl InformationTree {
    pub fn range(&self) -> f64 {
        self.bounds
            .map_or(1.0, |[least, most]| (most - least).max(1e-3))
    }

    pub fn note(&mut self, worth: f64) {
        let [least, most] = self.bounds.unwrap_or([worth; 2]);
        self.bounds = Some([least.min(worth), most.max(worth)]);
    }

    /// Goes on from the position after the root's move, which that player made, and leaves the
    /// evaluator at a leaf.
    pub fn descend(
        &mut self,
        evaluator: &mut Evaluator,
        first: (u8, &Move),
        random: &mut Pcg32,
    ) -> Eval<Leaf> {
        let world = evaluator.world;
        let mut trails = vec![0; world.turns().into()];
        let show = |trails: &mut [u64], maker: Option<u8>, one: &Move| {
            for (_, trail) in (0..)
                .zip(trails)
                .filter(|seer| maker == Some(seer.0) || !world.is_secret(one))
            {
                *trail = hash_of((*trail, one));
            }
        };
        show(&mut trails, Some(first.0), first.1);
        let mut leaf = Leaf {
            path: Vec::new(),
            moves: 1,
            outcome: None,
        };
        while leaf.moves < MOST_DEPTH {
            let (maker, one) = match evaluator.standing(0)? {
                Standing::Over { .. } => break,
                Standing::Chance => (None, evaluator.draw_chance(|n| below(random, n))?),
                Standing::ToMove(mover) => {
                    let node = hash_of((evaluator.view(mover)?, trails[usize::from(mover)]));
                    let chosen = self.choose(evaluator, node, random)?;
                    leaf.path
                        .extend(chosen.as_ref().map(|one| (hash_of((node, one)), mover)));
                    (Some(mover), chosen)
                }
            };
            let Some(one) = one else { break };
            evaluator.make_move(&one)?;
            show(&mut trails, maker, &one);
            leaf.moves += 1;
        }
        if let Status::Over(outcome) = evaluator.machine.position.status {
            leaf.outcome = Some(outcome);
        }
        Ok(leaf)
    }

    /// `None` at a node that is new, or for which there is no room.
    fn choose(
        &mut self,
        evaluator: &mut Evaluator,
        node: u64,
        random: &mut Pcg32,
    ) -> Eval<Option<Move>> {
        let has_room = 64 * (self.nodes.len() + self.edges.len()) as u64
            <= evaluator.machine.budget.most_memory() / 4;
        if !has_room && self.nodes.get(&node).is_none_or(|&visits| visits < 2) {
            return Ok(None);
        }
        let visits = self.nodes.entry(node).or_default();
        *visits += 1;
        if *visits == 1 {
            return Ok(None);
        }
        let range = self.range();
        let least = self.bounds.map_or(0.0, |bounds| bounds[0]);
        let mut best = None;
        for one in evaluator.sorted_moves()? {
            let key = hash_of((node, &one));
            let edge = self.edges.entry(key).or_default();
            edge.offered += 1;
            let tries = f64::from(edge.visits + edge.pending);
            let promise = if tries == 0.0 {
                f64::from(2 + below(random, 1 << 16))
            } else {
                let mean = (edge.sum - least * f64::from(edge.visits)) / range / tries;
                (mean + EXPLORATION * (logarithm(edge.offered) / tries).sqrt()).min(1.99)
            };
            if best.as_ref().is_none_or(|(most, _, _)| promise > *most) {
                best = Some((promise, key, one));
            }
        }
        Ok(best.map(|(_, key, one)| {
            self.edges.entry(key).or_default().pending += 1;
            one
        }))
    }

    /// With no worths, the descent is only taken back.
    pub fn count(&mut self, leaf: &Leaf, worths: Option<&Worths>) {
        for &worth in worths.into_iter().flatten() {
            self.note(worth);
        }
        for &(key, mover) in &leaf.path {
            let edge = self.edges.entry(key).or_default();
            edge.pending -= 1;
            if let Some(worths) = worths {
                edge.visits += 1;
                edge.sum += worths[usize::from(mover)];
            }
        }
    }
}
