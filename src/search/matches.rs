//! Whole games between players who think.
//!
//! Each game has random numbers of its own, and starts with the same compiled code, so neither the
//! order in which games are played nor the number of threads can change one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand_pcg::rand_core::Rng;

use super::think::{Effort, Thought};
use super::{EngineUsed, Search, SearchSettings, Stats, thread_count, workers};
use crate::base::limits;
use crate::base::platform::Instant;
use crate::engine::eval::{Eval, Evaluator, Sealed};
use crate::engine::tree::{Halt, Tally, stream};
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::model::position::{Outcome, Status};

#[derive(Clone, Copy)]
pub(crate) struct Match<'m> {
    pub games: u64,
    pub seed: u64,
    /// Each player's playouts for a move.
    pub efforts: &'m [u64],
    /// Each game hands the efforts on by one seat, and the wins are counted by effort, not by
    /// player.
    pub rotates: bool,
    /// No game starts after the first, and one that is still going at the second is left out.
    pub deadlines: Option<[Instant; 2]>,
}

/// What happened in some games.
#[derive(Clone, Default)]
pub(crate) struct MatchResults {
    pub tally: Tally,
    /// Of the finished games, in moves.
    pub lengths: Vec<u32>,
    /// How often a player had to move, and the number of legal moves summed over those times.
    pub decisions: u64,
    pub choices: u64,
    /// How often each rule was played, and last how many passes there were.
    pub rules: Vec<u64>,
    /// How many games each ending decided; then how many ended with the mover stuck; and last, by
    /// going out.
    pub endings: Vec<u64>,
    /// The sum of the final scores, if there is one player.
    pub points: i128,
}

impl MatchResults {
    pub fn games(&self) -> u64 {
        self.lengths.len() as u64 + self.tally.unfinished
    }

    fn add(&mut self, other: Self) {
        for (own, more) in [
            (&mut self.rules, other.rules),
            (&mut self.endings, other.endings),
        ] {
            own.resize(own.len().max(more.len()), 0);
            for (own, more) in own.iter_mut().zip(more) {
                *own += more;
            }
        }
        self.tally = std::mem::take(&mut self.tally).plus(other.tally);
        self.lengths.extend(other.lengths);
        self.points += other.points;
        self.decisions += other.decisions;
        self.choices += other.choices;
    }
}

/// After how many moves a game is cut off. Players who think can keep out of each other's way for
/// ever, at great cost.
pub(crate) fn longest_game(world: &World, cells: usize, efforts: &[u64]) -> usize {
    let can_stall =
        world.turns() > 1 && !world.has(Tier::Chance) && efforts.iter().any(|&effort| effort > 0);
    let most = limits::GAME_LENGTH.most;
    if can_stall {
        limits::THINKING_LENGTH.most.max(4 * cells).min(most)
    } else {
        most
    }
}

impl Search<'_, '_> {
    pub fn play(&mut self, terms: Match) -> Eval<MatchResults> {
        let settings = &SearchSettings {
            monitor: None,
            ..self.settings.clone()
        };
        let mut first = Search::new(self.evaluator, settings);
        first.simulate(0, 0)?;
        let path: Option<EngineUsed> = first.stats.map(|stats| stats.path);
        let start = Instant::now();
        let done = Arc::new(AtomicU64::new(0));
        let question = self.asked.unwrap_or("simulate");
        let unit = "games";
        if let Some(monitor) = &self.settings.monitor {
            monitor.begin(question, unit, done.clone());
        }

        let world = self.evaluator.world;
        let machine = &*self.evaluator.machine;
        let threads = thread_count(settings.threads);
        let each = threads / terms.games.clamp(1, threads as u64) as usize;
        let shares = workers::in_threads(
            threads / each,
            terms.games,
            &machine.budget,
            |budget, numbers| {
                let mut played = MatchResults::default();
                let mut machine = machine.fork(budget);
                let top = &mut Sealed;
                let evaluator = &mut Evaluator::new(world, &mut machine, top);
                for number in numbers.take_while(|_| {
                    terms
                        .deadlines
                        .is_none_or(|[last, _]| Instant::now() < last)
                }) {
                    let settings = &SearchSettings {
                        threads: Some(each),
                        cache: Arc::new(settings.cache.copy()),
                        ..settings.clone()
                    };
                    let last = terms.deadlines.map(|[_, last]| last);
                    let play = |search: &mut Search| search.play_one(terms, number);
                    let game = evaluator
                        .speculate(|evaluator| Search::new(evaluator, settings).within(last, play));
                    played.add(
                        game.map_err(|stop| (number, Halt::from(stop)))?
                            .unwrap_or_default(),
                    );
                    done.fetch_add(1, Relaxed);
                }
                Ok(played)
            },
        );
        let done = done.load(Relaxed);
        self.stats = path.map(|path| Stats {
            question,
            unit,
            done,
            time: start.elapsed(),
            path,
            bytes: None,
            remark: None,
        });
        let mut all = MatchResults::default();
        for share in shares.map_err(|halt| halt.explained(question, done, unit))? {
            all.add(share);
        }
        all.lengths.sort_unstable();
        Ok(all)
    }

    /// As [`MatchResults::endings`] counts it. `mover` made the last move.
    fn how_ended(&mut self, mover: Option<u8>) -> Eval<usize> {
        let world = self.evaluator.world;
        let position = &self.evaluator.machine.position;
        let turn = position.turn;
        if world.last_standing(world.out(position)).is_some() {
            return Ok(world.endings.len() + 1);
        }
        let has_ended = matches!(self.evaluator.ending_status()?, Status::Over(_));
        let ending = mover
            .filter(|_| has_ended)
            .map(|mover| self.evaluator.ending_that_holds(mover, turn));
        Ok(ending.transpose()?.flatten().unwrap_or(world.endings.len()))
    }

    fn play_one(&mut self, terms: Match, number: u64) -> Eval<MatchResults> {
        let world = self.evaluator.world;
        let mut random = stream(terms.seed, number);
        let rules = vec![0; world.rules.len() + 1];
        let endings = vec![0; world.endings.len() + 2];
        let mut played = MatchResults {
            rules,
            endings,
            ..MatchResults::default()
        };
        let players = u64::from(world.turns());
        let seat = |player: u8| {
            ((u64::from(player) + if terms.rotates { number } else { 0 }) % players) as usize
        };
        let mut mover = None;
        let cells = self.evaluator.machine.position.geometry().size();
        for moves in 0..=longest_game(world, cells, terms.efforts) as u32 {
            let turn = self.evaluator.machine.position.turn;
            let effort = Effort::Playouts(terms.efforts[seat(turn)]);
            let Thought {
                moves: best,
                choices,
            } = self.pick(effort, random.next_u64(), 1)?;
            let Some(best) = best.first() else {
                played.endings[self.how_ended(mover)?] += 1;
                let outcome = self.evaluator.outcome()?;
                if let Some(outcome) = outcome {
                    played.tally.record_players_of(self.evaluator, outcome)?;
                }
                let outcome = match outcome {
                    Some(Outcome::Won(team)) => {
                        Outcome::Won(world.members(team).map(seat).min().unwrap_or(0) as u8)
                    }
                    outcome => outcome.unwrap_or(Outcome::Drawn),
                };
                played.tally.record(outcome, moves.into());
                let points = if players == 1 {
                    self.evaluator.scores()?.pop().unwrap_or(0)
                } else {
                    0
                };
                return Ok(MatchResults {
                    lengths: vec![moves],
                    points: points.into(),
                    ..played
                });
            };
            self.evaluator.make_pick(&best.one)?;
            played.rules[best.one.as_ref().map_or(world.rules.len(), |pick| pick.0)] += 1;
            played.decisions += u64::from(choices > 0);
            played.choices += choices as u64;
            mover = Some(turn);
        }
        played.tally.unfinished = 1;
        Ok(played)
    }
}
