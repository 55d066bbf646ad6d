//! One round of the search: choosing leaves, playing out from them, and counting the results.
//!
//! Only the playouts are shared among threads, and each has random numbers of its own, so the tree
//! is the same on any number of them. All arithmetic is of the kinds that every processor rounds
//! alike.

use std::time::Duration;

use super::tree::{Id, ROOT, Tree, TreeNode};
use crate::base::platform::Instant;
use crate::engine::tree::playout::{Finish, Finishes, MoveKey, Playouts};
use crate::engine::tree::{GameTree, Searched, below};
use crate::search::workers::Workers;

/// How much a move is favoured for having been tried less.
const EXPLORATION: f32 = 0.2;
/// What a move has done at any time in a playout counts as at most so many playouts that began with
/// it (RAVE).
const ANYTIME_WEIGHT: f32 = 100.0;
/// A playout that is yet to be made counts as this much of a loss, which spreads a round over the
/// tree.
const PENDING_LOSS: f32 = 0.25;
/// A leaf is expanded once it has had a playout for every so many of its siblings.
const SIBLINGS_PER_VISIT: u32 = 8;
/// A round that takes less is not worth starting threads for.
const SHORT_ROUND: Duration = Duration::from_micros(700);

/// A player's results with one move, in the playouts of one leaf.
#[derive(Clone, Copy, Default)]
struct Amaf {
    count: u16,
    /// The last playout to be counted, from 1.
    stamp: u16,
    sum: f32,
}

pub(super) struct Grower {
    /// What all its playouts have in common.
    playouts: Playouts<'static>,
    /// Of the last round, on one thread.
    pace: Duration,
    amaf: Vec<Amaf>,
    touched: Vec<u16>,
    /// In a puzzle without chance, the best line that has been seen, and its first move.
    pub record: Option<(Finish, Id)>,
}

impl Grower {
    pub fn new(playouts: Playouts<'static>) -> Self {
        let amaf = vec![Amaf::default(); MoveKey::SLOTS];
        Self {
            playouts,
            pace: Duration::ZERO,
            amaf,
            touched: Vec::new(),
            record: None,
        }
    }

    /// Gives `each` playouts to so many leaves, or stops sooner if the root is proved.
    pub fn round(
        &mut self,
        tree: &mut Tree,
        game: &mut dyn GameTree,
        workers: &Workers,
        leaves: usize,
        each: usize,
    ) -> Searched<()> {
        let mut chosen = Vec::with_capacity(leaves);
        for _ in 0..leaves {
            if tree.nodes[ROOT].proof.is_some() {
                return Ok(());
            }
            game.budget().spend(4)?;
            let leaf = descend(tree, game, each as u32)?;
            match tree.proof(leaf) {
                Some(finish) => self.count(tree, leaf, &vec![(finish, &[][..]); each]),
                None => chosen.push(leaf),
            }
        }
        let starts: Vec<&[u64]> = chosen
            .iter()
            .flat_map(|&leaf| std::iter::repeat_n(tree.state(leaf), each))
            .collect();
        let late = tree
            .rewards
            .bar
            .filter(|_| !tree.rewards.leads)
            .map(|bar| -bar.least as u32);
        let most = self.playouts.most.min(late.unwrap_or(u32::MAX));
        let shares = self.play(
            game,
            workers,
            Playouts {
                starts: &starts,
                most,
                ..self.playouts
            },
        )?;
        self.playouts.first += starts.len() as u64;

        let mut results: Vec<_> = shares
            .iter()
            .flat_map(|share| {
                share
                    .list
                    .iter()
                    .map(|(number, finish, trail)| (*number, *finish, &share.trails[trail.clone()]))
            })
            .collect();
        results.sort_unstable_by_key(|result| result.0);
        let mut own = Vec::new();
        for (&leaf, results) in chosen.iter().zip(results.chunks(each)) {
            let depth = tree.nodes[leaf].depth;
            own.clear();
            own.extend(results.iter().map(|&(_, finish, trail)| {
                (
                    Finish {
                        moves: finish.moves + depth,
                        ..finish
                    },
                    trail,
                )
            }));
            if own[0].0.moves == depth {
                tree.prove(leaf, own[0].0);
            }
            self.count(tree, leaf, &own);
        }
        Ok(())
    }

    /// The scores of some playouts from the root.
    pub fn sample(
        &mut self,
        tree: &Tree,
        game: &mut dyn GameTree,
        count: usize,
    ) -> Searched<Vec<i64>> {
        let mut finishes = Finishes::default();
        game.play_out(
            Playouts {
                starts: &vec![tree.state(ROOT); count],
                ..self.playouts
            },
            &mut finishes,
        )?;
        self.playouts.first += count as u64;
        finishes.list.sort_unstable_by_key(|result| result.0);
        Ok(finishes.list.iter().map(|result| result.1.lead).collect())
    }

    fn play(
        &mut self,
        game: &mut dyn GameTree,
        workers: &Workers,
        all: Playouts,
    ) -> Searched<Vec<Finishes>> {
        let start = Instant::now();
        let count = all.starts.len().max(1);
        let worth = (self.pace.as_nanos() * count as u128 / SHORT_ROUND.as_nanos()) as usize;
        let shares = if worth > 1 {
            worth.min(workers.count()).min(count)
        } else {
            1
        };
        let made = workers.share(game, shares as u64, |game, n, finishes| {
            let [from, to] = [n, n + 1].map(|n| n as usize * all.starts.len() / shares);
            game.play_out(
                Playouts {
                    starts: &all.starts[from..to],
                    first: all.first + from as u64,
                    ..all
                },
                finishes,
            )
        });
        self.pace = start.elapsed() * shares as u32 / count as u32;
        made
    }

    /// Adds the results of a leaf's playouts to it, and to the nodes above.
    fn count(&mut self, tree: &mut Tree, leaf: Id, results: &[(Finish, &[MoveKey])]) {
        let rewards = tree.rewards;
        let count = results.len() as u32;
        let mut sums = smallvec::SmallVec::<[f32; 4]>::from_elem(0.0, rewards.players.into());
        for (stamp, &(finish, trail)) in (1..).zip(results) {
            let worths: smallvec::SmallVec<[f32; 4]> = (0..rewards.players)
                .map(|player| rewards.worth(finish, player))
                .collect();
            for (sum, worth) in sums.iter_mut().zip(&worths) {
                *sum += worth;
            }
            for &MoveKey { slot, player } in trail {
                let entry = &mut self.amaf[usize::from(slot)];
                let is_first = u16::from(entry.stamp != stamp);
                let sum = entry.sum + f32::from(is_first) * worths[usize::from(player)];
                *entry = Amaf {
                    count: entry.count + is_first,
                    stamp,
                    sum,
                };
            }
            self.touched.extend(trail.iter().map(|mark| mark.slot));
        }
        let mut id = leaf;
        let mut first_move = leaf;
        loop {
            let node = &mut tree.nodes[id];
            let MoveKey { slot, player } = node.mark;
            let parent = node.parent as Id;
            node.visits += count;
            node.pending -= count;
            node.sum += f64::from(sums[usize::from(player)]);
            if id == ROOT {
                break;
            }
            self.amaf[usize::from(slot)] = Amaf {
                count: count as u16,
                stamp: 0,
                sum: sums[usize::from(player)],
            };
            self.touched.push(slot);
            let siblings = tree.children(parent);
            for sibling in &mut tree.nodes[siblings] {
                let entry = self.amaf[usize::from(sibling.mark.slot)];
                sibling.amaf = [
                    sibling.amaf[0] + f32::from(entry.count),
                    sibling.amaf[1] + entry.sum,
                ];
            }
            first_move = id;
            id = parent;
        }
        for slot in self.touched.drain(..) {
            self.amaf[usize::from(slot)] = Amaf::default();
        }
        if tree.is_plain_puzzle() {
            let lines = results.iter().map(|result| (result.0, first_move));
            self.record = lines
                .chain(self.record)
                .max_by_key(|line| rewards.rank(line.0, 0));
        }
    }
}

/// Goes down to a leaf, and notes all the way that playouts are to be made from it.
fn descend(tree: &mut Tree, game: &mut dyn GameTree, playouts: u32) -> Searched<Id> {
    let mut id = ROOT;
    let mut siblings = 0;
    loop {
        let TreeNode {
            visits,
            pending,
            count,
            proof,
            ..
        } = tree.nodes[id];
        tree.nodes[id].pending += playouts;
        if count == 0
            && proof.is_none()
            && visits + pending > siblings / SIBLINGS_PER_VISIT
            && tree.has_room()
        {
            tree.expand(game, id)?;
        }
        siblings = tree.nodes[id].count;
        if siblings == 0 || tree.nodes[id].proof.is_some() {
            return Ok(id);
        }
        id = if tree.is_chance(id) {
            draw(tree, id)
        } else {
            choose(tree, id)
        };
    }
}

fn draw(tree: &mut Tree, id: Id) -> Id {
    let mut left = below(&mut tree.random, 1 << 24) as f32 / (1 << 24) as f32;
    let is_drawn = |&child: &Id| {
        left -= tree.nodes[child].odds;
        left < 0.0
    };
    tree.children(id)
        .find(is_drawn)
        .unwrap_or(tree.children(id).start)
}

/// The child whose worth could be highest, given how little is known of it.
fn choose(tree: &Tree, id: Id) -> Id {
    let parent = &tree.nodes[id];
    let even = tree.rewards.even();
    // The bits of a float are nearly its binary logarithm.
    let logarithm =
        ((parent.visits + parent.pending) as f32 + 1.0).to_bits() as f32 / (1 << 23) as f32 - 127.0;
    let doubt = EXPLORATION * logarithm.sqrt();
    let mut best = (f32::MIN, 0);
    for (n, child) in tree.nodes[tree.children(id)].iter().enumerate() {
        let promise = match child.proof {
            // Nothing is to be learnt of a puzzle's line that is known, nor of a move that loses.
            Some((_, worth)) if worth == 0.0 || tree.is_plain_puzzle() => -1.0,
            Some((_, worth)) => worth,
            None => {
                estimate(child, even) + doubt / ((child.visits + child.pending + 1) as f32).sqrt()
            }
        };
        best = if promise > best.0 { (promise, n) } else { best };
    }
    tree.children(id).start + best.1
}

/// What a move seems to be worth, if `even` is what one usually is.
#[inline]
pub(super) fn estimate(node: &TreeNode, even: f32) -> f32 {
    let [count, sum] = node.amaf;
    let share = ANYTIME_WEIGHT / (count + ANYTIME_WEIGHT + 1.0);
    (node.sum as f32 + share * sum + even)
        / (node.visits as f32 + share * count + PENDING_LOSS * node.pending as f32 + 1.0)
}
