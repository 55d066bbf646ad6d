//! A good move in any game. Unless it has secrets, payoffs or an `advantage`, that is by Monte
//! Carlo tree search.
//!
//! The tree grows in rounds, so that many playouts are made together. Once it has proved a win, or
//! any result of a game that is won by a margin, the effort that is left goes to new trees that ask
//! for a better one.

// Each move grows a tree of its own. Keeping the last move's won no more matches across the
// library.

mod grow;
mod hidden;
mod lookahead;
mod rewards;
#[cfg(test)]
mod tests;
mod threats;
mod tree;

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::Job;
use crate::base::limits;
use crate::base::platform::Instant;
use crate::engine::eval;
use crate::engine::tree::playout::{Finish, Playouts};
use crate::engine::tree::{Children, GameTree, Halt, Header, Searched, below, stream};
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::model::position::Outcome;
use crate::model::value::Pick;
use grow::Grower;
use rewards::{Bar, Rewards};
use tree::{Id, ROOT, Tree};

/// A round has a playout for every so many that have been made, within these bounds.
const GROWTH: u64 = 12;
const ROUND: [u64; 2] = [32, 4096];
/// A leaf gets twice as many playouts at once after each of these totals, when a finer tree would
/// cost more than it gives.
const COARSER: [u64; 3] = [1 << 12, 1 << 14, 1 << 18];
/// A node counts its visits in 32 bits.
const MOST_PLAYOUTS: u64 = u32::MAX as u64 - 2 * ROUND[1];

/// How hard to think.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Effort {
    Playouts(u64),
    Time(Duration),
}

impl std::str::FromStr for Effort {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let time = |unit: &str, seconds: f64| {
            Duration::try_from_secs_f64(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds)
                .ok()
                .map(Self::Time)
        };
        let effort = text
            .parse()
            .ok()
            .map(Self::Playouts)
            .or_else(|| time("ms", 0.001))
            .or_else(|| time("s", 1.0));
        effort.ok_or("give a time such as 2s or 50ms, or a number of playouts")
    }
}

/// What thinking has found.
pub(crate) struct Thought<M> {
    /// The best moves, the best first. None if the game is over.
    pub moves: Vec<Judged<M>>,
    /// How many there were to choose from, or 0 if chance chose.
    pub choices: usize,
}

pub(crate) struct Judged<M> {
    pub one: M,
    pub outlook: Outlook,
}

#[derive(Clone, Copy)]
pub(crate) enum Outlook {
    /// No playout has been made.
    Unknown,
    /// The mean worth of so many playouts, in which a win is 1.
    Likely(f32, u32),
    /// The mean payoff or score of so many.
    Pays(f64, u32),
    /// The lead in `advantage`, looking so many turns ahead.
    Leads(i64, u32),
    /// Under perfect play it ends so, within that many moves.
    Proved(Outcome, u32),
    /// In a puzzle with a score, a line that has been found: its worth, its score and its moves.
    Scores(f32, i64, u32),
    /// In a puzzle without chance, its lines fail or come to positions that other moves reach as
    /// soon.
    NoBetter,
}

#[derive(Clone, Copy)]
pub(super) struct Task<'t> {
    pub world: &'t World,
    pub effort: Effort,
    pub seed: u64,
    /// How many moves to give. With more than one, even an only move is judged.
    pub wanted: usize,
    pub cells: usize,
}

impl Task<'_> {
    /// What all its playouts have in common.
    fn playouts(&self, leads: bool) -> Playouts<'static> {
        let most = limits::PLAYOUT_LENGTH
            .most
            .max(4 * self.cells)
            .min(limits::GAME_LENGTH.most) as u32;
        Playouts {
            starts: &[],
            first: 1,
            seed: self.seed,
            most,
            leads,
        }
    }
}

struct Thinker<'t, 'j> {
    game: &'t mut dyn GameTree,
    job: &'t Job<'j>,
    task: Task<'t>,
    grower: Grower,
    start: Instant,
    spent: u64,
}

pub(super) fn think(game: &mut dyn GameTree, job: &mut Job, task: Task) -> Searched<Thought<Pick>> {
    let start = Instant::now();
    let root = game.root();
    let mut children = Children::default();
    if game.expand(&root, false, &mut children)?.is_some() {
        return Ok(Thought {
            moves: Vec::new(),
            choices: 0,
        });
    }
    let mut weights = game.weights(&root, &children)?;
    let count = children.list.len();
    let choices = if weights.is_empty() { count } else { 0 };
    let judged =
        if choices == 0 || task.effort == Effort::Playouts(0) || (choices == 1 && task.wanted == 1)
        {
            let mut random = stream(task.seed, 0);
            weights.resize(count, 1);
            let drawn = eval::draw(children.list.iter().zip(weights).collect(), |n| {
                below(&mut random, n)
            });
            vec![(drawn.ok_or(Halt::Unsure)?.tag, Outlook::Unknown)]
        } else if task.world.advantage.is_some() {
            lookahead::judge(game, job, task, &root, start)?
        } else {
            let grower = Grower::new(task.playouts(Rewards::of(task.world).leads));
            let mut judged = Thinker {
                game,
                job,
                task,
                grower,
                start,
                spent: 0,
            }
            .judge(Header::read(&root).turn)?;
            if !matches!(judged[0].1, Outlook::Proved(..)) {
                threats::heed(game, task, &mut judged)?;
            }
            judged
        };
    let name = |(tag, outlook)| {
        Ok(Judged {
            one: game.pick(&root, tag)?,
            outlook,
        })
    };
    Ok(Thought {
        moves: judged
            .into_iter()
            .take(task.wanted)
            .map(name)
            .collect::<Searched<_>>()?,
        choices,
    })
}

impl Thinker<'_, '_> {
    /// The tags of the root's moves, the best first.
    fn judge(&mut self, player: u8) -> Searched<Vec<(u32, Outlook)>> {
        let rewards = Rewards::of(self.task.world);
        let mut tree = self.search(rewards)?;
        let order = self.ranked(&mut tree)?;
        let mut judged: Vec<_> = order
            .iter()
            .map(|&id| (tree.nodes[id].tag, outlook(&tree, id)))
            .collect();
        let proof = tree
            .proof(order[0])
            .filter(|_| tree.nodes[ROOT].proof.is_some());
        drop(tree);
        if let Some((tag, better)) = proof
            .map(|proof| self.improve(rewards, player, proof))
            .transpose()?
            .flatten()
        {
            judged.retain(|other| other.0 != tag);
            judged.insert(0, (tag, better));
        }
        Ok(judged)
    }

    /// A move that does better than the one whose result has been proved, if one can be found.
    fn improve(
        &mut self,
        rewards: Rewards,
        player: u8,
        proof: Finish,
    ) -> Searched<Option<(u32, Outlook)>> {
        // The merit of a proved win is the least that is to be had. That of a proved loss is the
        // most.
        let is_won = rewards.is_won(proof, player);
        let can_vary = if rewards.leads {
            rewards.players == 2 && proof.lead != 0
        } else {
            is_won
        };
        let mut merit = rewards.merit(proof, player);
        let mut found = None;
        while can_vary && (rewards.leads || merit < -1) && !self.is_spent() {
            let bar = Bar {
                player,
                least: merit + i64::from(is_won),
            };
            let tree = self.search(Rewards {
                bar: Some(bar),
                ..rewards
            })?;
            let Some(proof) = tree.proof(ROOT) else { break };
            merit = rewards.merit(proof, player);
            if merit >= bar.least {
                let id = tree
                    .children(ROOT)
                    .find(|&id| tree.proof(id) == Some(proof));
                found = id.map(|id| (tree.nodes[id].tag, outlook(&tree, id)));
            }
            if (merit >= bar.least) != is_won {
                break;
            }
        }
        Ok(found)
    }

    /// Grows a tree until its root is proved or the effort is spent.
    fn search(&mut self, rewards: Rewards) -> Searched<Tree> {
        let random = stream(self.task.seed, u64::MAX - self.spent);
        let mut tree = Tree::new(
            self.game,
            rewards,
            random,
            self.task.world.has(Tier::Chance),
        );
        if rewards.leads && rewards.players == 1 {
            let count = (self.left() / 8).clamp(2, ROUND[0]);
            tree.rewards
                .calibrate(&self.grower.sample(&tree, self.game, count as usize)?);
            self.spent += count;
        }
        tree.look_ahead(self.game, ROOT)?;
        let begun = self.spent;
        self.spent += 1;
        while tree.nodes[ROOT].proof.is_none() && (self.spent == begun + 1 || !self.is_spent()) {
            let made = self.spent - begun;
            let least = if let Effort::Playouts(all) = self.task.effort {
                all / 4
            } else {
                made
            };
            let size = (made / GROWTH)
                .max(least.min(ROUND[0]))
                .min(ROUND[1])
                .min(self.left())
                .max(1);
            let each = size.min(1 << COARSER.iter().filter(|&&total| made >= total).count());
            self.grower.round(
                &mut tree,
                self.game,
                &self.job.workers,
                (size / each) as usize,
                each as usize,
            )?;
            self.spent += size / each * each;
            self.job.done.store(self.spent - 1, Relaxed);
        }
        Ok(tree)
    }

    fn left(&self) -> u64 {
        let all = if let Effort::Playouts(all) = self.task.effort {
            all
        } else {
            u64::MAX
        };
        (all.min(MOST_PLAYOUTS) + 1).saturating_sub(self.spent)
    }

    fn is_spent(&self) -> bool {
        self.left() == 0
            || matches!(self.task.effort, Effort::Time(time) if self.start.elapsed() >= time)
    }

    /// The root's children, the best first. That one does not let the next player win at once,
    /// unless all do.
    fn ranked(&mut self, tree: &mut Tree) -> Searched<Vec<Id>> {
        let mut order: Vec<Id> = tree.children(ROOT).collect();
        let mut checked = None;
        let rewards = tree.rewards;
        let player = tree.nodes[order[0]].mark.player;
        // A solution or a score that has been seen in a puzzle without chance can be had.
        let seen = self
            .grower
            .record
            .filter(|line| rewards.leads || line.0.outcome == Some(Outcome::Won(0)));
        while checked != Some(order[0]) {
            let key = |id: Id| {
                let node = &tree.nodes[id];
                let proof = tree.proof(id);
                let sure = match node.proof {
                    Some((_, worth)) => worth,
                    None => {
                        let estimate = grow::estimate(node, rewards.even());
                        // Above a proved loss and below a proved win.
                        (estimate + 0.5) / 2.0 - 0.25 / (node.visits as f32 + 1.0).sqrt()
                    }
                };
                let sure = if node.proof.is_some() && (0.01..0.99).contains(&sure) {
                    (sure + 0.5) / 2.0
                } else {
                    sure
                };
                let lines = proof
                    .into_iter()
                    .chain(seen.filter(|line| line.1 == id).map(|line| line.0));
                let line = lines.filter(|line| {
                    tree.is_plain_puzzle() && (rewards.leads || rewards.is_enough(*line, 0))
                });
                (
                    line.map(|line| rewards.rank(line, 0)).max(),
                    sure.to_bits(),
                    proof.map(|proof| rewards.rank(proof, player)),
                )
            };
            order.sort_by_cached_key(|&id| std::cmp::Reverse(key(id)));
            checked = Some(order[0]);
            if rewards.players > 1 && tree.nodes[order[0]].proof.is_none() {
                tree.look_ahead(self.game, order[0])?;
                checked = checked.filter(|&id| tree.nodes[id].proof.is_none());
            }
        }
        Ok(order)
    }
}

fn outlook(tree: &Tree, id: Id) -> Outlook {
    match (tree.proof(id), &tree.nodes[id]) {
        (
            Some(
                finish @ Finish {
                    outcome: Some(_),
                    lead,
                    moves,
                },
            ),
            _,
        ) if tree.rewards.players == 1 && tree.rewards.leads => {
            Outlook::Scores(tree.rewards.worth(finish, 0), lead, moves)
        }
        (Some(finish), _) if tree.is_plain_puzzle() && finish.outcome != Some(Outcome::Won(0)) => {
            Outlook::NoBetter
        }
        (
            Some(Finish {
                outcome: Some(outcome),
                moves,
                ..
            }),
            _,
        ) => Outlook::Proved(outcome, moves),
        (_, node) if node.visits == 0 => Outlook::Unknown,
        (_, node) => Outlook::Likely((node.sum / f64::from(node.visits)) as f32, node.visits),
    }
}
