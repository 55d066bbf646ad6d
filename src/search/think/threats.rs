//! Proves wins in two turns, which a tree of random games overlooks where there are hundreds of
//! moves.

use super::{Effort, Outlook, Task};
use crate::base::platform::Instant;
use crate::engine::tree::{Child, Children, GameTree, Header, Searched};
use crate::lang::ir::Verdict;
use crate::model::position::Outcome;

/// How many positions may be made for each playout, or else what part of the time.
const POSITIONS_PER_PLAYOUT: u64 = 64;
const SHARE_OF_TIME: f64 = 0.08;
const MOST_MOVES: usize = 12;
/// So many of the best moves are tried, before one that takes the place of the threat.
const FIRST_CHOICES: usize = 3;

struct Prover<'p> {
    game: &'p mut dyn GameTree,
    task: Task<'p>,
    start: Instant,
    positions: u64,
    /// Of the effort, what may have been spent by now.
    share: f64,
    stuck_decides: bool,
    /// At each depth, the move that last settled a position.
    killers: [Option<u32>; MOST_MOVES + 1],
    /// Of the longest line that has been won.
    longest: usize,
}

/// Puts a move first if it wins in two turns, and otherwise one after which the other team does
/// not, as far as the effort goes.
pub(super) fn heed(
    game: &mut dyn GameTree,
    task: Task,
    judged: &mut [(u32, Outlook)],
) -> Searched<()> {
    let world = task.world;
    let root = game.root();
    let team = world.team_of(Header::read(&root).turn);
    let mut others = world.teams().filter(|&other| other != team);
    let (Some(other), None, false) = (others.next(), others.next(), world.is_scored()) else {
        return Ok(());
    };
    let mut children = Children::default();
    game.expand(&root, false, &mut children)?;
    let by_tag: foldhash::HashMap<u32, Child> = children
        .list
        .iter()
        .map(|&child| (child.tag, child))
        .collect();
    let stuck_decides = world.decider().is_some()
        || world
            .stuck_verdicts()
            .iter()
            .any(|verdict| matches!(verdict, Verdict::Win | Verdict::Lose));
    let mut prover = Prover {
        game,
        task,
        start: Instant::now(),
        positions: 0,
        share: 0.3,
        stuck_decides,
        killers: Default::default(),
        longest: 0,
    };
    for n in 0..judged.len() {
        let child = by_tag[&judged[n].0];
        if prover.wins(children.state(child), team, 1 + u8::from(child.again), 1)? {
            judged[n].1 = Outlook::Proved(Outcome::Won(team), prover.longest as u32);
            judged[..=n].rotate_right(1);
            return Ok(());
        }
    }
    prover.share = 1.0;
    for n in 0..judged.len() {
        if n >= FIRST_CHOICES
            && let Some(block) = judged[n..]
                .iter()
                .position(|judged| Some(judged.0) == prover.killers[1])
        {
            judged[n..=n + block].rotate_right(1);
        }
        if matches!(judged[n].1, Outlook::Proved(outcome, _) if outcome == Outcome::Won(other)) {
            continue;
        }
        if !prover.wins(children.state(by_tag[&judged[n].0]), other, 2, 1)? {
            judged.rotate_left(n);
            break;
        }
        judged[n].1 = Outlook::Proved(Outcome::Won(other), prover.longest as u32);
    }
    Ok(())
}

impl Prover<'_> {
    fn is_spent(&self) -> bool {
        match self.task.effort {
            Effort::Playouts(playouts) => {
                self.positions as f64 >= self.share * playouts as f64 * POSITIONS_PER_PLAYOUT as f64
            }
            Effort::Time(time) => self.start.elapsed() >= time.mul_f64(self.share * SHARE_OF_TIME),
        }
    }

    fn is_won(&mut self, outcome: Option<Outcome>, team: u8, moves: usize) -> bool {
        let is_won = outcome == Some(Outcome::Won(team));
        self.longest = self.longest.max(if is_won { moves } else { 0 });
        is_won
    }

    /// Whether a team has been shown to win within so many of its turns.
    fn wins(&mut self, state: &[u64], team: u8, turns: u8, moves: usize) -> Searched<bool> {
        let Header { turn, outcome } = Header::read(state);
        if outcome.is_some() || (turns == 0 && !self.stuck_decides) {
            return Ok(self.is_won(outcome, team, moves));
        }
        if self.is_spent() {
            return Ok(false);
        }
        self.positions += 4;
        if turns == 0 || moves == MOST_MOVES {
            let outcome = self.game.outcome(state)?;
            return Ok(self.is_won(outcome, team, moves));
        }
        let mut children = Children::default();
        if let outcome @ Some(_) = self.game.expand(state, false, &mut children)? {
            return Ok(self.is_won(outcome, team, moves));
        }
        self.positions += children.list.len() as u64;
        let chooses = self.task.world.team_of(turn) == team
            && self.game.weights(state, &children)?.is_empty();
        let mut order = children.list.clone();
        for n in 0..order.len() {
            // The best answer to a move is often to make it oneself.
            let hint = match n {
                0 => self.killers[moves],
                1 if !chooses => self.killers[moves + 1],
                _ => None,
            };
            if let Some(at) =
                hint.and_then(|hint| order[n..].iter().position(|child| child.tag == hint))
            {
                order.swap(n, n + at);
            }
            let child = order[n];
            if self.wins(
                children.state(child),
                team,
                turns - u8::from(chooses && !child.again),
                moves + 1,
            )? == chooses
            {
                self.killers[moves] = Some(child.tag);
                return Ok(chooses);
            }
        }
        Ok(!chooses)
    }
}
