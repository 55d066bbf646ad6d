//! The tree: its nodes, how it grows, and what can be proved in it.

use foldhash::HashMap;
use rand_pcg::Pcg32;

use super::rewards::Rewards;
use crate::engine::tree::playout::{Finish, MoveKey};
use crate::engine::tree::{Children, GameTree, Header, PositionKey, Searched, below, key_of};

pub(super) type Id = usize;
pub(super) const ROOT: Id = 0;

/// A position, and the move that leads to it. Its worths are those of the player who makes that
/// move.
#[derive(Clone, Default)]
pub(super) struct TreeNode {
    /// Of the playouts from here that have been counted.
    pub sum: f64,
    pub visits: u32,
    /// Playouts from here that have yet to be made.
    pub pending: u32,
    /// The number and the sum of the parent's playouts that made this move at any time.
    pub amaf: [f32; 2],
    /// Its share of its siblings' weights, if chance chooses among them.
    pub odds: f32,
    /// Its place in [`Tree::proofs`], and its worth.
    pub proof: Option<(u32, f32)>,
    pub mark: MoveKey,
    pub tag: u32,
    pub again: bool,
    pub parent: u32,
    /// Moves from the root.
    pub depth: u32,
    first: u32,
    /// Of its children, which is 0 until it is expanded.
    pub count: u32,
    /// Of those with no proof.
    open: u32,
    state: [u32; 2],
}

pub(super) struct Tree {
    pub nodes: Vec<TreeNode>,
    pub rewards: Rewards,
    pub random: Pcg32,
    /// How lines end under perfect play. Their moves are counted from the root.
    proofs: Vec<Finish>,
    words: Vec<u64>,
    /// The bytes after which it stops growing.
    room: usize,
    /// In a puzzle without chance, the fewest moves by which each position has been reached.
    reached: Option<HashMap<PositionKey, u32>>,
    children: Children,
}

/// What a node may cost outside the tree, as a line of play or in `reached`.
const HIDDEN_BYTES: usize = 100;

impl Tree {
    pub fn new(game: &mut dyn GameTree, rewards: Rewards, random: Pcg32, has_chance: bool) -> Self {
        let words = game.root();
        let (proofs, children) = Default::default();
        let reached = (rewards.players == 1 && !has_chance)
            .then(|| [(key_of(game, &words), 0)].into_iter().collect());
        let nodes = vec![TreeNode {
            state: [0, words.len() as u32],
            ..TreeNode::default()
        }];
        let room = (game.budget().most_memory() / 4).min(u32::MAX.into()) as usize;
        Self {
            nodes,
            rewards,
            random,
            proofs,
            words,
            room,
            reached,
            children,
        }
    }

    pub fn state(&self, id: Id) -> &[u64] {
        let [start, end] = self.nodes[id].state;
        &self.words[start as usize..end as usize]
    }

    pub fn children(&self, id: Id) -> std::ops::Range<Id> {
        let TreeNode { first, count, .. } = self.nodes[id];
        first as Id..(first + count) as Id
    }

    pub fn proof(&self, id: Id) -> Option<Finish> {
        self.nodes[id].proof.map(|(at, _)| self.proofs[at as usize])
    }

    /// Of a node that has been expanded.
    pub fn is_chance(&self, id: Id) -> bool {
        self.nodes[id].count > 0 && self.nodes[self.nodes[id].first as Id].odds > 0.0
    }

    pub fn has_room(&self) -> bool {
        self.nodes.len() * (size_of::<TreeNode>() + HIDDEN_BYTES) + 8 * self.words.len() < self.room
    }

    /// Whether nothing is left to chance or to another player.
    pub fn is_plain_puzzle(&self) -> bool {
        self.reached.is_some()
    }

    /// Gives a node its children, or else finds how the game has ended there.
    pub fn expand(&mut self, game: &mut dyn GameTree, id: Id) -> Searched<()> {
        let mut children = std::mem::take(&mut self.children);
        if let outcome @ Some(_) = game.expand(self.state(id), false, &mut children)? {
            return self.end_at(game, id, outcome);
        }
        let player = Header::read(self.state(id)).turn;
        let weights = game.weights(self.state(id), &children)?;
        let first = self.nodes.len();
        let start = self.words.len() as u32;
        let depth = self.nodes[id].depth + 1;
        let total: f32 = weights.iter().map(|&weight| weight as f32).sum();
        game.budget().grow(&mut self.nodes, children.list.len())?;
        game.budget().grow(&mut self.words, children.words.len())?;
        self.words.extend_from_slice(&children.words);
        for (n, child) in children.list.iter().enumerate() {
            self.nodes.push(TreeNode {
                odds: weights.get(n).map_or(0.0, |&weight| weight as f32 / total),
                mark: MoveKey::of(player, child.tag),
                tag: child.tag,
                again: child.again,
                parent: id as u32,
                depth,
                state: [start + child.start, start + child.end],
                ..TreeNode::default()
            });
            // Of children that seem alike the first is chosen, so they are shuffled.
            self.nodes.swap(
                first + n,
                first + below(&mut self.random, n as u32 + 1) as usize,
            );
        }
        let count = children.list.len() as u32;
        let node = &mut self.nodes[id];
        node.first = first as u32;
        node.count = count;
        node.open = count;
        self.children = children;

        // Under a bar on the length of a win, a game that goes on at this depth has failed.
        let is_late = self
            .rewards
            .bar
            .is_some_and(|bar| !self.rewards.leads && i64::from(depth) >= -bar.least);
        for child in self.children(id) {
            match Header::read(self.state(child)).outcome {
                None if is_late => game
                    .outcome(self.state(child))
                    .and_then(|outcome| self.end_at(game, child, outcome))?,
                None if self.is_repeated(game, child) => self.prove(
                    child,
                    Finish {
                        outcome: None,
                        lead: i64::MIN,
                        moves: depth,
                    },
                ),
                None => {}
                outcome => self.end_at(game, child, outcome)?,
            }
        }
        Ok(())
    }

    /// Whether another node stands for the same position, and is no deeper.
    fn is_repeated(&mut self, game: &dyn GameTree, id: Id) -> bool {
        let key = self.is_plain_puzzle().then(|| key_of(game, self.state(id)));
        let depth = self.nodes[id].depth;
        let Some((key, reached)) = key.zip(self.reached.as_mut()) else {
            return false;
        };
        let least = reached.entry(key).or_insert(u32::MAX);
        std::mem::replace(least, depth.min(*least)) <= depth
    }

    /// Finds the children of a node at which the game is over for want of a move, and so on to the
    /// end of the turn.
    pub fn look_ahead(&mut self, game: &mut dyn GameTree, id: Id) -> Searched<()> {
        const MOST_EXPANDED: usize = 200;
        let mut left = vec![id];
        let mut at = 0;
        while let Some(&id) = left.get(at).filter(|_| at < MOST_EXPANDED) {
            at += 1;
            if self.nodes[id].count == 0 && self.nodes[id].proof.is_none() {
                self.expand(game, id)?;
            }
            for child in self.children(id) {
                if self.nodes[child].proof.is_some() || self.is_chance(id) {
                } else if self.nodes[child].again {
                    left.push(child);
                } else if let outcome @ Some(_) = game.outcome(self.state(child))? {
                    self.end_at(game, child, outcome)?;
                }
            }
        }
        Ok(())
    }

    fn end_at(
        &mut self,
        game: &mut dyn GameTree,
        id: Id,
        outcome: Option<crate::model::position::Outcome>,
    ) -> Searched<()> {
        let lead = if self.rewards.leads {
            game.margin(self.state(id))?
        } else {
            0
        };
        self.prove(
            id,
            Finish {
                outcome,
                lead,
                moves: self.nodes[id].depth,
            },
        );
        Ok(())
    }

    /// Notes how the game ends from a node, and what follows for those above it.
    pub fn prove(&mut self, mut id: Id, mut finish: Finish) {
        while self.nodes[id].proof.is_none() {
            let player = self.nodes[id].mark.player;
            let parent = self.nodes[id].parent as Id;
            self.nodes[id].proof =
                Some((self.proofs.len() as u32, self.rewards.worth(finish, player)));
            self.proofs.push(finish);
            if id == ROOT {
                return;
            }
            self.nodes[parent].open -= 1;
            let is_all = self.nodes[parent].open == 0;
            let proofs = || self.children(parent).filter_map(|child| self.proof(child));
            let rank = |finish: &Finish| self.rewards.rank(*finish, player);
            let found = if self.is_chance(parent) {
                let is_alike =
                    |other: Finish| (other.outcome, other.lead) == (finish.outcome, finish.lead);
                (is_all && proofs().all(is_alike))
                    .then(|| proofs().max_by_key(|finish| finish.moves))
            } else {
                (is_all || self.rewards.is_enough(finish, player))
                    .then(|| proofs().max_by_key(rank))
            };
            let Some(found) = found.flatten() else { return };
            id = parent;
            finish = found;
        }
    }
}
