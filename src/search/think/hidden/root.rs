//! Judges the moves at the root over the samples.
//!
//! What a move does at once is counted in many samples, since that is cheap: whether the game ends,
//! and otherwise the `advantage`. Descents and playouts then estimate what the rest of the game
//! adds to that.

use rand_pcg::Pcg32;

use super::replay::if_possible;
use super::sampler::Sample;
use super::tree::{EXPLORATION, InformationTree, Leaf, logarithm};
use super::worth::{Aim, Worths};
use crate::engine::eval::{Candidates, Eval, Evaluator, Stop};
use crate::engine::lanes::Setup;
use crate::engine::tree::playout::{Finishes, Playouts};
use crate::engine::tree::{GameTree, Halt, below};
use crate::model::position::Status;
use crate::model::value::Move;
use crate::search::think::{Judged, Outlook};

/// A move's own descents count for as much as the mean of all moves' once there are so many.
const TRUST: f64 = 6.0;
/// The same, where the `advantage` has said much already.
const TRUST_BESIDE_ADVANTAGE: f64 = 100.0;

/// A move at the root.
#[derive(Default)]
struct Prospect {
    /// The weight of the samples in which it was legal, and of those in which the game then went
    /// on.
    weight: f64,
    going_on: f64,
    /// Its worth in each of them as far as one move tells, by weight.
    at_once: f64,
    tries: u32,
    /// Of the descents that went further, and what they added.
    visits: u32,
    added: f64,
}

/// A descent whose playouts are yet to be made.
struct Waiting {
    chosen: usize,
    leaf: Leaf,
    state: Vec<u64>,
}

pub(super) struct Root<'r, 'a> {
    evaluator: &'r mut Evaluator<'a>,
    mover: u8,
    moves: &'r [Move],
    samples: Vec<Sample>,
    /// The samples do not fit what was seen, so an error in one is no fault of the rules.
    is_makeshift: bool,
    aim: Aim,
    /// If leaves are judged by `advantage`: each player's usual lead at the root, and how much a
    /// move changes it.
    scale: Option<(Worths, f64)>,
    prospects: Vec<Prospect>,
    tree: InformationTree,
    random: Pcg32,
    /// What all its playouts have in common.
    playouts: Playouts<'static>,
    candidates: Candidates,
}

impl<'r, 'a> Root<'r, 'a> {
    pub fn new(
        evaluator: &'r mut Evaluator<'a>,
        moves: &'r [Move],
        (samples, is_makeshift): (Vec<Sample>, bool),
        random: Pcg32,
        playouts: Playouts<'static>,
    ) -> Self {
        Self {
            mover: samples[0].position.turn,
            aim: Aim::of(evaluator.world),
            evaluator,
            moves,
            samples,
            is_makeshift,
            scale: None,
            prospects: moves.iter().map(|_| Prospect::default()).collect(),
            tree: InformationTree::default(),
            random,
            playouts,
            candidates: Candidates::default(),
        }
    }

    /// Runs `work` in a sample, and takes it back.
    fn in_sample<T>(
        &mut self,
        sample: usize,
        work: impl FnOnce(&mut Self) -> Eval<T>,
    ) -> Eval<Option<T>> {
        std::mem::swap(
            &mut self.evaluator.machine.position,
            &mut self.samples[sample].position,
        );
        let before = self.evaluator.machine.position.checkpoint();
        let result = work(self);
        self.evaluator.machine.position.rewind(before);
        std::mem::swap(
            &mut self.evaluator.machine.position,
            &mut self.samples[sample].position,
        );
        match result {
            Err(Stop::Failed(_)) if !self.is_makeshift => result.map(Some),
            result => if_possible(result),
        }
    }

    /// Makes every move in as many samples as `has_time` allows, which is told how many moves have
    /// been made.
    pub fn survey(&mut self, has_time: impl Fn(usize) -> bool) -> Eval<()> {
        let uses_advantage = self.aim == Aim::Win && self.evaluator.world.advantage.is_some();
        if uses_advantage {
            self.calibrate()?;
        }
        for sample in (0..self.samples.len())
            .take_while(|&sample| sample == 0 || has_time(sample * self.moves.len()))
        {
            let weight = self.samples[sample].weight;
            for (chosen, one) in self.moves.iter().enumerate() {
                let Some((worth, goes_on)) = self.in_sample(sample, |this| this.at_once(one))?
                else {
                    continue;
                };
                let prospect = &mut self.prospects[chosen];
                prospect.weight += weight;
                prospect.going_on += if goes_on { weight } else { 0.0 };
                prospect.at_once += weight * worth;
                if !goes_on {
                    self.tree.note(worth);
                }
            }
        }
        Ok(())
    }

    /// Makes a move. Gives its worth as far as that tells, and whether the game goes on.
    fn at_once(&mut self, one: &Move) -> Eval<(f64, bool)> {
        self.evaluator.make_move(one)?;
        let mover = usize::from(self.mover);
        Ok(match self.evaluator.outcome()? {
            outcome @ Some(_) => (self.aim.worths(self.evaluator, outcome, 1)?[mover], false),
            None => (
                self.by_advantage()?.map_or(0.0, |worths| worths[mover]),
                true,
            ),
        })
    }

    fn leads(&mut self) -> Eval<Worths> {
        let world = self.evaluator.world;
        let advantages = self.evaluator.advantages()?;
        Ok((0..world.turns())
            .map(|player| world.lead(&advantages, player) as f64)
            .collect())
    }

    fn calibrate(&mut self) -> Eval<()> {
        let Some(usual) = self.in_sample(0, Self::leads)? else {
            return Ok(());
        };
        let mover = usize::from(self.mover);
        let mut largest: f64 = 1.0;
        for one in self.moves {
            let leads = self.in_sample(0, |this| {
                this.evaluator.make_move(one)?;
                if this.evaluator.outcome()?.is_some() {
                    Ok(usual.clone())
                } else {
                    this.leads()
                }
            })?;
            largest = leads.map_or(largest, |leads| {
                largest.max((leads[mover] - usual[mover]).abs())
            });
        }
        self.scale = Some((usual, 4.0 * largest));
        Ok(())
    }

    /// Between a loss and a win.
    fn by_advantage(&mut self) -> Eval<Option<Worths>> {
        let Some((usual, unit)) = self.scale.clone() else {
            return Ok(None);
        };
        let worth = |(lead, usual): (&f64, &f64)| {
            0.5 + 0.4 * (lead - usual) / (unit + (lead - usual).abs())
        };
        Ok(Some(self.leads()?.iter().zip(&usual).map(worth).collect()))
    }

    pub fn has_playouts(&self) -> bool {
        self.scale.is_none()
    }

    /// Makes so many descents. In lanes each has `each` playouts, and the lanes are given up if
    /// they are unsure.
    pub fn round(
        &mut self,
        descents: usize,
        each: usize,
        lanes: &mut Option<(&Setup, &mut dyn GameTree)>,
    ) -> Eval<()> {
        let mut waiting = Vec::new();
        for _ in 0..descents {
            let chosen = self.choose();
            let sample = self.draw_sample();
            let setup = lanes.as_ref().map(|lanes| lanes.0);
            waiting.extend(
                self.in_sample(sample, |this| this.descend(chosen, setup))?
                    .flatten(),
            );
        }
        let Some((_, game)) = lanes.as_mut().filter(|_| !waiting.is_empty()) else {
            return Ok(());
        };
        let starts: Vec<&[u64]> = waiting
            .iter()
            .flat_map(|waiting| std::iter::repeat_n(&waiting.state[..], each))
            .collect();
        let mut finishes = Finishes::default();
        let played = game.play_out(
            Playouts {
                starts: &starts,
                ..self.playouts
            },
            &mut finishes,
        );
        match played {
            Ok(()) => self.count_playouts(&waiting, each, &finishes),
            Err(Halt::Failed(problem)) => return Err(problem.into()),
            Err(Halt::Unsure) => {
                waiting
                    .iter()
                    .for_each(|waiting| self.tree.count(&waiting.leaf, None));
                *lanes = None;
            }
        }
        self.playouts.first += starts.len() as u64;
        Ok(())
    }

    fn count_playouts(&mut self, waiting: &[Waiting], each: usize, finishes: &Finishes) {
        let world = self.evaluator.world;
        let players = usize::from(world.turns());
        let mut order: Vec<usize> = (0..finishes.list.len()).collect();
        order.sort_unstable_by_key(|&at| finishes.list[at].0);
        for (Waiting { chosen, leaf, .. }, own) in waiting.iter().zip(order.chunks(each)) {
            let mut mean = Worths::from_elem(0.0, players);
            for &at in own {
                let finish = finishes.list[at].1;
                let payoffs = finishes
                    .payoffs
                    .get(at * players..(at + 1) * players)
                    .unwrap_or_default();
                let worths =
                    self.aim
                        .given(world, finish.outcome, leaf.moves + finish.moves, payoffs);
                for (mean, worth) in mean.iter_mut().zip(worths) {
                    self.tree.note(worth);
                    *mean += worth / each as f64;
                }
            }
            self.count(*chosen, leaf, &mean, 0.0);
        }
    }

    /// Gives the descent if its playouts are left to the lanes.
    fn descend(&mut self, chosen: usize, setup: Option<&Setup>) -> Eval<Option<Waiting>> {
        let one = &self.moves[chosen];
        let (at_once, true) = self.at_once(one)? else {
            return Ok(None);
        };
        let leaf = self
            .tree
            .descend(self.evaluator, (self.mover, one), &mut self.random)?;
        let position = &self.evaluator.machine.position;
        if let Some(state) = setup
            .filter(|_| leaf.outcome.is_none())
            .and_then(|setup| setup.state_of(position))
        {
            return Ok(Some(Waiting {
                chosen,
                leaf,
                state,
            }));
        }
        let guessed = if leaf.outcome.is_none() {
            self.by_advantage()?
        } else {
            None
        };
        let worths = guessed.map_or_else(|| self.play_out(leaf.moves), Ok)?;
        self.count(chosen, &leaf, &worths, at_once);
        Ok(None)
    }

    fn play_out(&mut self, depth: u32) -> Eval<Worths> {
        for moves in depth..depth + self.playouts.most {
            self.evaluator.machine.budget.spend(1)?;
            let outcome = self
                .evaluator
                .random_move(&mut self.candidates, |n| below(&mut self.random, n))?;
            if outcome.is_some() {
                return self.aim.worths(self.evaluator, outcome, moves);
            }
        }
        let outcome = if let Status::Over(outcome) = self.evaluator.machine.position.status {
            Some(outcome)
        } else {
            None
        };
        self.aim
            .worths(self.evaluator, outcome, depth + self.playouts.most)
    }

    fn count(&mut self, chosen: usize, leaf: &Leaf, worths: &Worths, at_once: f64) {
        self.tree.count(leaf, Some(worths));
        self.prospects[chosen].visits += 1;
        self.prospects[chosen].added += worths[usize::from(self.mover)] - at_once;
    }

    fn draw_sample(&mut self) -> usize {
        let total: f64 = self.samples.iter().map(|sample| sample.weight).sum();
        let mut left = total * f64::from(below(&mut self.random, 1 << 24)) / f64::from(1 << 24);
        let is_drawn = |sample: &Sample| {
            left -= sample.weight;
            left < 0.0
        };
        self.samples.iter().position(is_drawn).unwrap_or(0)
    }

    /// What each move seems to be worth, and how far that may be out, as a share of the range of
    /// worths.
    fn estimates(&self) -> impl Iterator<Item = (f64, f64)> {
        let visits: u32 = self.prospects.iter().map(|prospect| prospect.visits).sum();
        let usual = self
            .prospects
            .iter()
            .map(|prospect| prospect.added)
            .sum::<f64>()
            / f64::from(visits.max(1));
        let trust = if self.has_playouts() {
            TRUST
        } else {
            TRUST_BESIDE_ADVANTAGE
        };
        self.prospects.iter().map(move |prospect| {
            if prospect.weight == 0.0 {
                return (f64::MIN, 0.0);
            }
            let added = (prospect.added + trust * usual) / (f64::from(prospect.visits) + trust);
            let worth = (prospect.at_once + prospect.going_on * added) / prospect.weight;
            (
                worth,
                prospect.going_on / prospect.weight / (f64::from(prospect.tries) + 1.0).sqrt(),
            )
        })
    }

    fn choose(&mut self) -> usize {
        let tries = self.prospects.iter().map(|prospect| prospect.tries).sum();
        let doubt = EXPLORATION * self.tree.range() * logarithm(tries).sqrt();
        let promises = self.estimates().map(|(worth, error)| {
            if error > 0.0 {
                worth + doubt * error
            } else {
                f64::MIN
            }
        });
        let chosen = promises
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |best| best.0);
        self.prospects[chosen].tries += 1;
        chosen
    }

    /// Whether no move leaves anything to be found out.
    pub fn is_settled(&self) -> bool {
        self.prospects
            .iter()
            .all(|prospect| prospect.going_on == 0.0)
    }

    /// The best first.
    pub fn ranked(&self) -> Vec<Judged<Move>> {
        let mut order: Vec<(usize, (f64, f64))> = self.estimates().enumerate().collect();
        let caution = if self.has_playouts() {
            0.1 * self.tree.range()
        } else {
            0.0
        };
        let sure = |(worth, error): (f64, f64)| worth - caution * error;
        order.sort_by(|a, b| sure(b.1).total_cmp(&sure(a.1)));
        let judged = |(chosen, (worth, _)): (usize, (f64, f64))| {
            let Prospect { weight, tries, .. } = self.prospects[chosen];
            let outlook = match self.aim {
                _ if weight == 0.0 => Outlook::Unknown,
                Aim::Win => Outlook::Likely(worth as f32, tries),
                Aim::Payoff | Aim::Score => Outlook::Pays(worth, tries),
            };
            Judged {
                one: self.moves[chosen].clone(),
                outlook,
            }
        };
        order.into_iter().map(judged).collect()
    }
}
