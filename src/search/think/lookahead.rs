//! A good move in a game with an `advantage`: alpha-beta search, one turn deeper each time.
//!
//! The mover's team seeks the greatest lead, and every other player the least. At the last turn a
//! player may either stop or make a move that gains much, so that no position is judged in the
//! middle of an exchange.

use super::{Effort, Outlook, Task};
use crate::base::platform::Instant;
use crate::engine::tree::playout::MoveKey;
use crate::engine::tree::{Children, GameTree, Header, Searched, below, stream};
use crate::lang::ir::Tier;
use crate::model::position::Outcome;
use crate::search::Job;

/// So many positions count as one playout.
const POSITIONS_PER_PLAYOUT: u64 = 100;
/// A win at once. No lead is taken to be more than a quarter of it.
const WIN: i64 = 1 << 50;
const MOST_MOVES: u32 = 100;
/// How many turns may follow the last, if each gains much.
const MOST_EXCHANGES: i32 = 8;
/// A gain is much if it is this part of the largest that has been seen.
const MUCH: i64 = 12;

struct Lookahead<'l, 'j> {
    game: &'l mut dyn GameTree,
    job: &'l Job<'j>,
    task: Task<'l>,
    player: u8,
    start: Instant,
    positions: u64,
    /// The first look always ends.
    may_stop: bool,
    /// Some line has been cut off before the end of the game.
    is_partial: bool,
    follows_exchanges: bool,
    largest_gain: i64,
    /// How often each move has been too good for its parent to allow.
    history: Vec<u32>,
    spare: Vec<(Children, Vec<i64>)>,
}

/// A position, and what it seems to be worth at a glance.
#[derive(Clone, Copy)]
struct Node<'n> {
    state: &'n [u64],
    glance: i64,
    turns: i32,
    moves: u32,
}

/// The tags of the root's moves, the best first.
pub(super) fn judge(
    game: &mut dyn GameTree,
    job: &Job,
    task: Task,
    root: &[u64],
    start: Instant,
) -> Searched<Vec<(u32, Outlook)>> {
    let mut search = Lookahead {
        game,
        job,
        task,
        player: Header::read(root).turn,
        start,
        positions: 0,
        may_stop: false,
        is_partial: true,
        follows_exchanges: task.world.teams().count() > 1 && !task.world.has(Tier::Chance),
        largest_gain: 0,
        history: vec![0; MoveKey::SLOTS],
        spare: Vec::new(),
    };
    let mut children = Children::default();
    let mut glances = Vec::new();
    search.game.expand(root, false, &mut children)?;
    search.glance(&children, 1, &mut glances)?;
    // A glance does not see that the next player is stuck.
    for (&child, glance) in children.list.iter().zip(&mut glances) {
        if let Some(outcome) = search.game.outcome(children.state(child))? {
            *glance = search.ended(outcome, 1);
        }
    }
    // Each child with its value, and how many turns ahead that was found.
    let mut order: Vec<(usize, i64, i32)> = glances
        .iter()
        .enumerate()
        .map(|(n, &glance)| (n, glance, 0))
        .collect();
    let mut random = stream(task.seed, 0);
    for last in 1..order.len() {
        order.swap(last, below(&mut random, last as u32 + 1) as usize);
    }
    order.sort_by_key(|judged| -judged.1);
    for turns in 1..MOST_MOVES as i32 {
        search.is_partial = false;
        let mut done = 0;
        while let Some(&(n, ..)) = order.get(done) {
            let child = children.list[n];
            let node = Node {
                state: children.state(child),
                glance: glances[n],
                turns: turns - i32::from(!child.again),
                moves: 1,
            };
            let to_beat = if done < task.wanted {
                -2 * WIN
            } else {
                order[task.wanted - 1].1
            };
            let Some(value) = search.value(node, [to_beat, 2 * WIN])? else {
                break;
            };
            order[done] = (n, value, turns);
            done += 1;
            order[..done].sort_by_key(|judged| -judged.1);
        }
        search.may_stop = true;
        if done < order.len()
            || !search.is_partial
            || order[0].1.abs() > WIN - i64::from(2 * MOST_MOVES)
        {
            break;
        }
    }
    Ok(order
        .into_iter()
        .map(|(n, value, turns)| (children.list[n].tag, search.outlook(value, turns)))
        .collect())
}

impl Lookahead<'_, '_> {
    fn outlook(&self, value: i64, turns: i32) -> Outlook {
        let team = self.task.world.team_of(self.player);
        match u32::try_from(WIN - value.abs()) {
            Ok(moves @ ..=MOST_MOVES) if value > 0 => Outlook::Proved(Outcome::Won(team), moves),
            Ok(moves @ ..=MOST_MOVES) => Outlook::Proved(Outcome::Lost(team), moves),
            _ if value.abs() > WIN >> 20 && self.task.world.has(Tier::Chance) => {
                Outlook::Likely(0.5 + 0.5 * value as f32 / WIN as f32, 0)
            }
            _ => Outlook::Leads(value, turns as u32),
        }
    }

    fn is_spent(&self) -> bool {
        self.may_stop
            && match self.task.effort {
                Effort::Playouts(playouts) => self.positions / POSITIONS_PER_PLAYOUT >= playouts,
                Effort::Time(time) => self.start.elapsed() >= time,
            }
    }

    fn ended(&self, outcome: Outcome, moves: u32) -> i64 {
        let world = self.task.world;
        let sign = if outcome == Outcome::Drawn && world.turns() == 1 {
            -1
        } else {
            world.plain_payoff(outcome, self.player)
        };
        sign * (WIN - i64::from(moves))
    }

    /// What each of some children, so many moves from the root, seems to be worth.
    fn glance(&mut self, children: &Children, moves: u32, glances: &mut Vec<i64>) -> Searched<()> {
        let players = usize::from(self.task.world.turns());
        glances.clear();
        self.game.advantages(children, glances)?;
        for (n, &child) in children.list.iter().enumerate() {
            glances[n] = match Header::read(children.state(child)).outcome {
                Some(outcome) => self.ended(outcome, moves),
                None => self
                    .task
                    .world
                    .lead(&glances[n * players..][..players], self.player)
                    .clamp(-WIN / 4, WIN / 4),
            };
        }
        glances.truncate(children.list.len());
        self.positions += children.list.len() as u64 + 1;
        self.job.done.store(
            self.positions / POSITIONS_PER_PLAYOUT,
            std::sync::atomic::Ordering::Relaxed,
        );
        Ok(())
    }

    /// Exact if it is between the bounds, and otherwise a bound itself. `None` if the effort is
    /// spent.
    fn value(&mut self, node: Node, [least, most]: [i64; 2]) -> Searched<Option<i64>> {
        let Header {
            turn,
            outcome: None,
        } = Header::read(node.state)
        else {
            return Ok(Some(node.glance));
        };
        let is_ours = self.task.world.team_of(turn) == self.task.world.team_of(self.player);
        self.is_partial |= node.turns <= 0 || node.moves == MOST_MOVES;
        let is_content = if is_ours {
            node.glance >= most
        } else {
            node.glance <= least
        };
        let stops = is_content || !self.follows_exchanges || node.turns <= -MOST_EXCHANGES;
        if node.moves == MOST_MOVES || (node.turns <= 0 && stops) {
            return Ok(Some(node.glance));
        }
        if self.is_spent() {
            return Ok(None);
        }
        let (mut children, mut glances) = self.spare.pop().unwrap_or_default();
        let lines = self.game.lines().map(|lines| lines.count());
        let value = match self.game.expand(node.state, false, &mut children)? {
            Some(outcome) => Some(self.ended(outcome, node.moves)),
            None => {
                self.glance(&children, node.moves + 1, &mut glances)?;
                match &self.game.weights(node.state, &children)?[..] {
                    [] => self.best(
                        node,
                        (&children, &glances),
                        if is_ours { 1 } else { -1 },
                        [least, most],
                    )?,
                    weights => self.mean(node, (&children, &glances), weights)?,
                }
            }
        };
        if let Some((known, count)) = self.game.lines().zip(lines) {
            known.truncate(count);
        }
        self.spare.push((children, glances));
        Ok(value)
    }

    /// `sign` is 1 if the mover seeks the greatest value, and -1 for the least.
    fn best(
        &mut self,
        node: Node,
        (children, glances): (&Children, &[i64]),
        sign: i64,
        bounds: [i64; 2],
    ) -> Searched<Option<i64>> {
        let mover = Header::read(node.state).turn;
        let slot = |n: usize| usize::from(MoveKey::of(mover, children.list[n].tag).slot);
        let gain = |n: usize| sign * (glances[n] - node.glance);
        self.largest_gain = (0..glances.len())
            .map(gain)
            .filter(|&gain| gain < WIN / 2)
            .fold(self.largest_gain, i64::max);
        let much = self.largest_gain / MUCH;
        let is_exchange = node.turns <= 0;
        let mut order: Vec<usize> = (0..glances.len())
            .filter(|&n| !is_exchange || gain(n) > much)
            .collect();
        order.sort_by_cached_key(|&n| {
            std::cmp::Reverse((
                if gain(n) > much { gain(n) } else { 0 },
                self.history[slot(n)],
                gain(n),
            ))
        });
        let [mut sure, enough] = if sign > 0 {
            bounds
        } else {
            [-bounds[1], -bounds[0]]
        };
        let mut best = if is_exchange {
            sign * node.glance
        } else {
            -2 * WIN
        };
        for n in order {
            sure = sure.max(best);
            let child = children.list[n];
            let turns = node.turns - i32::from(!child.again);
            let next = Node {
                state: children.state(child),
                glance: glances[n],
                turns,
                moves: node.moves + 1,
            };
            let Some(value) = self.value(
                next,
                if sign > 0 {
                    [sure, enough]
                } else {
                    [-enough, -sure]
                },
            )?
            else {
                return Ok(None);
            };
            best = best.max(sign * value);
            if best >= enough {
                self.history[slot(n)] =
                    self.history[slot(n)].saturating_add(node.turns.max(0).pow(2) as u32);
                break;
            }
        }
        Ok(Some(sign * best))
    }

    /// Of the moves of chance.
    fn mean(
        &mut self,
        node: Node,
        (children, glances): (&Children, &[i64]),
        weights: &[u128],
    ) -> Searched<Option<i64>> {
        let mut sum = 0.0;
        for ((&child, &glance), &weight) in children.list.iter().zip(glances).zip(weights) {
            let next = Node {
                state: children.state(child),
                glance,
                turns: node.turns,
                moves: node.moves + 1,
            };
            let Some(value) = self.value(next, [-2 * WIN, 2 * WIN])? else {
                return Ok(None);
            };
            sum += value as f64 * weight as f64;
        }
        Ok(Some(
            (sum / weights.iter().sum::<u128>() as f64).round() as i64
        ))
    }
}
