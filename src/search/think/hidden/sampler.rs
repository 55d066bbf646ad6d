//! Draws positions that fit what a player has observed, from nothing but that.
//!
//! 1. Lines are drawn at random, and those that fit are kept, each weighted by how likely chance
//!    was to show what it did. That is exact, and serves while enough of them fit.
//! 2. Otherwise a line is built up an observation at a time. Where it stops fitting, one secret
//!    move after another is changed, and a change is kept if the line then fits about as well.
//! 3. More samples come from changes after which it still fits, and from starting again.

use rand_pcg::Pcg32;

use super::clues::{Clues, Near, Unseen};
use super::replay::{Care, Preference, Redraw, Replay, if_possible};
use crate::base::platform::Instant;
use crate::engine::eval::{Eval, Evaluator};
use crate::engine::tree::below;
use crate::engine::view::Observation;
use crate::lang::ir::Effects;
use crate::model::grid::Index;
use crate::model::position::{Checkpoint, MoveKind, Position};

/// Random lines serve if one in so many fits, for so many of the evaluator's steps.
const TRIES_PER_FIT: usize = 12;
const STEPS_PER_FIT: u64 = 10_000;
/// After so many changes with no gain, the next is kept whatever it costs.
const PATIENCE: u32 = 80;
/// A line that so many changes do not mend is given up. The next has twice as many.
const FIRST_REPAIRS: u32 = 1000;
/// One line gives at least so many samples.
const SAMPLES_PER_LINE: usize = 4;

pub(super) struct Sample {
    pub position: Position,
    pub weight: f64,
}

/// When to stop drawing.
#[derive(Clone, Copy)]
pub(super) enum Allowance {
    /// Once the budget has counted so many.
    Steps(u64),
    Until(Instant),
}

/// For each observation so far, the secret moves that led to it.
type Guess = Vec<Vec<Unseen>>;

/// An observation, and one of its secret moves.
type Site = (usize, usize);

#[derive(Clone, Copy)]
enum Change {
    /// None, but it is played from that observation on.
    Replay(usize),
    Blind(Site),
    Near(Site, Near),
    /// By the clues: to cells that want a move, or only away from those that want none.
    Toward(Site),
    Away(Site),
    Swap([Site; 2]),
}

impl Change {
    /// The first observation whose moves it changes.
    fn start(self) -> usize {
        match self {
            Self::Replay(at) => at,
            Self::Blind(site) | Self::Near(site, _) | Self::Toward(site) | Self::Away(site) => {
                site.0
            }
            Self::Swap([one, other]) => one.0.min(other.0),
        }
    }
}

pub(super) struct Sampler<'s, 'a> {
    clues: Clues,
    /// The observations at which a change must be thorough.
    is_strict: Vec<bool>,
    replay: Replay<'s, 'a>,
    /// The observations that a change is held to, besides the latest. Others are added as they are
    /// found to matter.
    is_checked: Vec<bool>,
    /// After each observation that the position has been played through, and the cost so far.
    reached: Vec<(Checkpoint, u32)>,
    /// Where the present guess does not fit.
    blamed: Vec<(usize, Index)>,
    /// The guess that got furthest.
    furthest: Guess,
    /// Until there is a sample, and from then on. Some samples are always taken from the first
    /// line.
    allowances: [Allowance; 2],
    samples: Vec<Sample>,
}

impl<'s, 'a> Sampler<'s, 'a> {
    /// It takes over the evaluator's position.
    pub fn new(
        evaluator: &'s mut Evaluator<'a>,
        viewer: u8,
        seen: &'s [Observation],
        random: Pcg32,
        allowances: [Allowance; 2],
    ) -> Self {
        let world = evaluator.world;
        let position = &mut evaluator.machine.position;
        *position = seen[0].view.position.clone();
        if world.needs.meets(Effects::REPEATS) {
            position.record = Some(Box::default());
            position.note(
                position.turn.checked_sub(1).unwrap_or(world.turns() - 1),
                MoveKind::Start,
            );
        }
        let reached = vec![(position.checkpoint(), 0)];
        let tells = |pair: &[Observation]| {
            pair[1].shown.is_none() && pair[1].view.differences(&pair[0].view, world, drop) > 0
        };
        let is_telling: Vec<bool> = [false]
            .into_iter()
            .chain(seen.windows(2).map(tells))
            .collect();
        let [is_checked, is_strict, is_open] = [(); 3].map(|()| vec![false; seen.len()]);
        let clues = Clues::new(position.geometry());
        let replay = Replay {
            evaluator,
            viewer,
            seen,
            random,
            is_telling,
            is_open,
            is_thorough: true,
            menus: Default::default(),
            blamed: Vec::new(),
            likelihood: 1.0,
            moves_tell: false,
        };
        Self {
            replay,
            clues,
            is_strict,
            is_checked,
            reached,
            blamed: Vec::new(),
            furthest: Vec::new(),
            allowances,
            samples: Vec::new(),
        }
    }

    /// Up to so many. There may be none.
    pub fn draw(&mut self, wanted: usize) -> Eval<Vec<Sample>> {
        let mut tries = 0;
        let start = self.steps();
        let is_dear =
            |this: &Self| this.steps() - start > STEPS_PER_FIT * (this.samples.len() as u64 + 2);
        while self.wants_more(wanted)
            && tries < TRIES_PER_FIT * (self.samples.len() + 2)
            && !is_dear(self)
        {
            let mut guess = vec![Vec::new()];
            self.replay.likelihood = 1.0;
            let fits = self.first_misfit(&mut guess, 1)?.is_none();
            if fits {
                self.keep_sample(self.replay.likelihood);
            }
            if self.sites(&guess).is_empty() {
                // Nothing was left to guess, so every line would be this one.
                return Ok(std::mem::take(&mut self.samples));
            }
            tries += 1;
        }
        if self.wants_more(wanted) {
            self.samples
                .iter_mut()
                .for_each(|sample| sample.weight = 1.0);
        }
        let mut repairs = FIRST_REPAIRS;
        while self.wants_more(wanted) {
            let start = self.steps();
            match self.build(repairs)? {
                Some(guess) => self.wander(guess, self.steps() - start, wanted)?,
                None => repairs = repairs.saturating_mul(2),
            }
        }
        Ok(std::mem::take(&mut self.samples))
    }

    /// For want of a line that fits: the end of the best guess, changed to look as it should.
    pub fn nearest(&mut self) -> Eval<Sample> {
        let mut guess = std::mem::take(&mut self.furthest);
        guess.resize(self.replay.seen.len(), Vec::new());
        self.rewind(1);
        self.replay.is_thorough = false;
        for (at, unseen) in guess.iter_mut().enumerate().skip(1) {
            self.replay.step(at, unseen, Redraw::Nothing, Care::Turn)?;
        }
        let seen = &self.replay.seen[guess.len() - 1].view;
        let evaluator = &mut *self.replay.evaluator;
        let mut position = evaluator.machine.position.snapshot();
        match if_possible(evaluator.view(self.replay.viewer))? {
            Some(found) => seen.impose(&found, evaluator.world, &mut position),
            None => position = seen.position.clone(),
        }
        Ok(Sample {
            position,
            weight: 1.0,
        })
    }

    fn steps(&self) -> u64 {
        self.replay.evaluator.machine.budget.steps()
    }

    fn is_spent(&self) -> bool {
        match self.allowances[usize::from(!self.samples.is_empty())] {
            Allowance::Steps(most) => self.steps() >= most,
            Allowance::Until(end) => Instant::now() >= end,
        }
    }

    fn wants_more(&self, wanted: usize) -> bool {
        self.samples.len() < wanted && !self.is_spent()
    }

    fn keep_sample(&mut self, weight: f64) {
        let position = self.replay.evaluator.machine.position.snapshot();
        self.samples.push(Sample {
            position,
            weight: weight.max(f64::MIN_POSITIVE),
        });
    }

    fn below(&mut self, count: usize) -> usize {
        below(&mut self.replay.random, count as u32) as usize
    }

    /// Goes back to before an observation, or as near as the position has been played. Says which
    /// is then next.
    fn rewind(&mut self, to: usize) -> usize {
        self.reached.truncate(to);
        self.replay
            .evaluator
            .machine
            .position
            .rewind(self.reached[self.reached.len() - 1].0);
        self.reached.len()
    }

    fn reach(&mut self, cost: u32) {
        self.reached
            .push((self.replay.evaluator.machine.position.checkpoint(), cost));
    }

    fn full_care(&self) -> Care {
        if self.replay.moves_tell {
            Care::Moves
        } else {
            Care::View
        }
    }

    /// Holds a guess to every observation from one on, and lengthens it to the end if it fits.
    fn first_misfit(&mut self, guess: &mut Guess, from: usize) -> Eval<Option<usize>> {
        let last = self.replay.seen.len() - 1;
        self.replay.is_thorough = true;
        for at in self.rewind(from)..=last {
            let is_new = at == guess.len();
            if is_new {
                guess.push(Vec::new());
            }
            let redraw = if is_new { Redraw::All } else { Redraw::Nothing };
            let care = if is_new || at == last {
                Care::Moves
            } else {
                self.full_care()
            };
            self.replay.blamed.clear();
            if self.replay.step(at, &mut guess[at], redraw, care)? > 0 {
                self.is_checked[at] |= at + 1 < guess.len();
                if guess.len() > self.furthest.len() {
                    self.furthest.clone_from(guess);
                }
                return Ok(Some(at));
            }
            self.reach(0);
        }
        // With no move made, nothing has been compared yet.
        Ok((last == 0 && !self.replay.fits_start()?).then_some(0))
    }

    /// `None` if it has been given up.
    fn build(&mut self, repairs: u32) -> Eval<Option<Guess>> {
        let mut guess = vec![Vec::new()];
        let mut from = 1;
        while let Some(misfit) = self.first_misfit(&mut guess, from)? {
            match self.mend(&mut guess, misfit, repairs)? {
                Some(changed) if !self.is_spent() => from = changed,
                _ => return Ok(None),
            }
        }
        Ok(Some(guess))
    }

    /// Changes a guess until it fits the checked observations. Gives the first whose moves may have
    /// changed.
    fn mend(&mut self, guess: &mut Guess, misfit: usize, repairs: u32) -> Eval<Option<usize>> {
        let mut earliest = misfit.max(1);
        self.blamed.clear();
        let mut cost = self
            .try_change(guess, Change::Replay(earliest), u32::MAX)?
            .unwrap_or(u32::MAX);
        if cost == 0 && !std::mem::replace(&mut self.is_strict[misfit], true) {
            cost = self
                .try_change(guess, Change::Replay(earliest), u32::MAX)?
                .unwrap_or(u32::MAX);
        }
        let mut stalled = 0;
        for _ in 0..repairs {
            if cost == 0 {
                return Ok(Some(earliest));
            }
            let sites = self.sites(guess);
            if sites.is_empty() || self.is_spent() {
                break;
            }
            let change = self.change_to_mend(guess, &sites);
            let mut most = if stalled == PATIENCE { u32::MAX } else { cost };
            while self.below(5) == 0 {
                most = most.saturating_add(1);
            }
            stalled = (stalled + 1) % (PATIENCE + 1);
            if let Some(new) = self.try_change(guess, change, most)? {
                stalled = if new < cost { 0 } else { stalled };
                cost = new;
                earliest = earliest.min(change.start());
            }
        }
        Ok(None)
    }

    /// Takes samples along changes after which a guess still fits, for about so many steps.
    fn wander(&mut self, mut guess: Guess, steps: u64, wanted: usize) -> Eval<()> {
        let end = self.steps() + steps;
        self.keep_sample(1.0);
        for taken in 1.. {
            let is_done = if self.samples.len() < SAMPLES_PER_LINE {
                taken > 4 * SAMPLES_PER_LINE
            } else {
                !self.wants_more(wanted)
            };
            if is_done || (taken >= SAMPLES_PER_LINE && self.steps() > end) {
                break;
            }
            let mut changed = guess.clone();
            let mut earliest = guess.len();
            for _ in 0..(2 * self.sites(&guess).len()).clamp(4, 24) {
                let sites = self.sites(&changed);
                if sites.is_empty() {
                    return Ok(());
                }
                let site = self.any_site(&sites);
                let change = if self.below(3) == 0 {
                    Change::Blind(site)
                } else {
                    Change::Away(site)
                };
                if self.try_change(&mut changed, change, 0)?.is_some() {
                    earliest = earliest.min(site.0);
                }
            }
            if let Some(misfit) = self.first_misfit(&mut changed, earliest)? {
                self.is_strict[misfit] |= self.is_checked[misfit] && taken > 1;
                self.rewind(earliest);
            } else {
                self.keep_sample(1.0);
                guess = changed;
            }
        }
        Ok(())
    }

    /// Keeps the change, and gives the cost, unless that would be over `most`.
    fn try_change(&mut self, guess: &mut Guess, change: Change, most: u32) -> Eval<Option<u32>> {
        let from = self.rewind(change.start());
        let mut rest = guess[from..].to_vec();
        if let Change::Swap([one, other]) = change {
            rest[one.0 - from][one.1] = guess[other.0][other.1].clone();
            rest[other.0 - from][other.1] = guess[one.0][one.1].clone();
        }
        let mut cost = self.reached[from - 1].1;
        let mut blamed = Vec::new();
        for at in from..guess.len() {
            cost += self.step(at, &mut rest[at - from], change, guess)?;
            if at + 1 == guess.len() {
                let touches = self
                    .clues
                    .touches(guess[..from].iter().chain(&rest).flatten());
                self.clues.learn(&touches, &self.replay.blamed);
            }
            if cost > most {
                // An earlier move that was refused has been drawn again, and is no part of the
                // guess.
                let is_kept = |at: &usize| *at < change.start() && rest[at - from] == guess[*at];
                self.reached
                    .truncate(from + (from..at).take_while(is_kept).count());
                return Ok(None);
            }
            blamed.extend(self.replay.blamed.iter().map(|&index| (at, index)));
            self.reach(cost);
        }
        guess.splice(from.., rest);
        self.blamed.retain(|blamed| blamed.0 < from);
        self.blamed.extend(blamed);
        Ok(Some(cost))
    }

    /// One observation of a guess that is being changed.
    fn step(
        &mut self,
        at: usize,
        unseen: &mut Vec<Unseen>,
        change: Change,
        guess: &Guess,
    ) -> Eval<u32> {
        let care = if self.is_checked[at] || at + 1 == guess.len() {
            self.full_care()
        } else {
            Care::Turn
        };
        self.replay.is_thorough = self.is_strict[at];
        self.replay.blamed.clear();
        let redraw = match change {
            _ if at != change.start() => Redraw::Nothing,
            Change::Replay(_) | Change::Swap(_) => Redraw::Nothing,
            Change::Blind(site) => Redraw::One(site.1, Preference::None),
            Change::Near(site, near) => Redraw::One(site.1, Preference::Near(near)),
            Change::Toward(site) | Change::Away(site) => {
                let own = guess[at].get(site.1);
                let touches = self.clues.touches(
                    guess
                        .iter()
                        .flatten()
                        .filter(|&other| own.is_none_or(|own| !std::ptr::eq(own, other))),
                );
                let odds = |cells: &[Index]| {
                    self.clues
                        .odds(cells, &touches, matches!(change, Change::Away(_)))
                };
                return self.replay.step(
                    at,
                    unseen,
                    Redraw::One(site.1, Preference::Touching(&odds)),
                    care,
                );
            }
        };
        self.replay.step(at, unseen, redraw, care)
    }

    /// Each secret move, and each place where one more might have been made.
    fn sites(&self, guess: &Guess) -> Vec<Site> {
        let of = |(at, unseen): (usize, &Vec<Unseen>)| {
            (0..unseen.len() + usize::from(self.replay.is_open[at])).map(move |n| (at, n))
        };
        guess.iter().enumerate().flat_map(of).collect()
    }

    /// As often as not a late one, since less has been seen of those.
    fn any_site(&mut self, sites: &[Site]) -> Site {
        let among = if self.below(2) == 0 {
            sites.len()
        } else {
            sites.len().min(2 << self.below(3))
        };
        sites[sites.len() - 1 - self.below(among)]
    }

    fn change_to_mend(&mut self, guess: &Guess, sites: &[Site]) -> Change {
        let near = self.near_blame();
        let geometry = self.replay.evaluator.machine.position.geometry();
        let is_near = |near: Near, unseen: &Unseen| {
            near.is_named_by(&unseen.one)
                || unseen
                    .cells
                    .iter()
                    .any(|&index| geometry.cell(index) == near.0)
        };
        let is_close = |&(at, n): &Site| {
            near.zip(guess[at].get(n))
                .is_some_and(|(near, unseen)| is_near(near, unseen))
        };
        let close: Vec<Site> = sites.iter().copied().filter(is_close).collect();
        let site = if close.is_empty() {
            self.any_site(sites)
        } else {
            close[self.below(close.len())]
        };
        let other = sites[self.below(sites.len())];
        let can_swap =
            other.0 != site.0 && [site, other].iter().all(|&(at, n)| n < guess[at].len());
        match (self.below(8), self.near_blame()) {
            (0, _) if can_swap => Change::Swap([site, other]),
            (1..=3, _) if !self.blamed.is_empty() => Change::Toward(site),
            (_, Some(near)) => Change::Near(site, near),
            (_, None) => Change::Blind(site),
        }
    }

    /// Often somewhere about a cell that does not fit.
    fn near_blame(&mut self) -> Option<Near> {
        let reach = [0, 1, 1, 2]
            .get(self.below(5))
            .copied()
            .filter(|_| !self.blamed.is_empty())?;
        let chosen = self.below(self.blamed.len());
        Some(Near(
            self.replay
                .evaluator
                .machine
                .position
                .geometry()
                .cell(self.blamed[chosen].1),
            reach,
        ))
    }
}
