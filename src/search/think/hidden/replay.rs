//! Plays a guess at the secret moves against what one player has observed, and measures how badly
//! it fits.
//!
//! Where a guess goes wrong, play is forced back into step and goes on. So a guess with one mistake
//! costs less than one with two, whichever comes first.

use rand_pcg::Pcg32;

use super::clues::{Near, Unseen};
use crate::engine::eval::{self, Eval, Evaluator, Stop};
use crate::engine::tree::below;
use crate::engine::view::{Observation, Standing, View};
use crate::lang::ir::Concealed;
use crate::lang::ir::{Effects, Tier};
use crate::model::grid::Index;
use crate::model::position::Checkpoint;
use crate::model::position::Status;
use crate::model::position::{Change, Field};
use crate::model::value::{Move, Value};

/// The most secret moves that are guessed between two observations.
const MOST_UNSEEN: usize = 1000;
/// So many moves of a menu are tried, and it is listed afresh once in so many draws.
const MENU_TRIES: usize = 8;
const MENU_LIFE: u32 = 64;
/// What it costs if a move that was seen is refused, or the wrong player is to move.
const OUT_OF_STEP: u32 = 2;

/// How much of an observation is compared. Whose turn it is always is.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Care {
    Turn,
    View,
    Moves,
}

/// What is to be drawn afresh, of the secret moves that lead to one observation. Those that are
/// refused always are.
#[derive(Clone, Copy)]
pub(super) enum Redraw<'r> {
    Nothing,
    All,
    One(usize, Preference<'r>),
}

/// Which moves a draw favours.
#[derive(Clone, Copy)]
pub(super) enum Preference<'p> {
    None,
    Near(Near),
    /// By the odds of the cells that they change.
    Touching(&'p dyn Fn(&[Index]) -> u128),
}

pub(super) struct Replay<'r, 'a> {
    pub evaluator: &'r mut Evaluator<'a>,
    pub viewer: u8,
    pub seen: &'r [Observation],
    pub random: Pcg32,
    /// For each observation: it is of a secret move, and the view changed with it.
    pub is_telling: Vec<bool>,
    /// For each observation: its move was seen, but a secret one has been legal before it.
    pub is_open: Vec<bool>,
    /// Whether the step being played asks if another kind of rule comes first, and if each secret
    /// move went unnoticed.
    pub is_thorough: bool,
    /// By the observation and the number of the secret move: the moves that were legal there in
    /// some guess.
    pub menus: foldhash::HashMap<(usize, usize), Vec<Unseen>>,
    /// The cells at which a step did not fit.
    pub blamed: Vec<Index>,
    /// How likely chance was to do what was seen, in the moves that have been drawn since this was
    /// set.
    pub likelihood: f64,
    /// The legal moves have told two lines apart where the views did not.
    pub moves_tell: bool,
}

/// A guess may reach a position that the rules were not written for, so an error only rules it out.
pub(super) fn if_possible<T>(result: Eval<T>) -> Eval<Option<T>> {
    match result {
        Err(Stop::Failed(problem)) if problem.is_cut_short() => Err(problem.into()),
        result => Ok(result.ok()),
    }
}

/// Those where a move has changed pieces, marks or fences that can be hidden; or else numbers that
/// can be.
fn changed_cells(evaluator: &Evaluator, since: Checkpoint) -> Vec<Index> {
    let can_be_hidden = |change: &Change| {
        let what = match change.field {
            Field::Pieces | Field::Buried(_) => Concealed::Pieces,
            Field::Mark(mark) => Concealed::Mark(mark),
            Field::Fence(fence, _) => Concealed::Fence(fence),
            Field::Layer(layer) => Concealed::Layer(layer),
            Field::State(_) => return false,
        };
        evaluator.world.hides.iter().any(|hide| hide.what == what)
    };
    let changes = || {
        evaluator
            .machine
            .position
            .changes(since)
            .filter(can_be_hidden)
    };
    let mut cells: Vec<Index> = changes()
        .filter(|change| !matches!(change.field, Field::Layer(_)))
        .map(|change| change.index)
        .collect();
    if cells.is_empty() {
        cells.extend(changes().map(|change| change.index));
    }
    cells.sort_unstable();
    cells.dedup();
    cells
}

impl Replay<'_, '_> {
    /// Plays from one observation to the next, and gives the cost. `unseen` is left as the secret
    /// moves that it made.
    pub fn step(
        &mut self,
        at: usize,
        unseen: &mut Vec<Unseen>,
        redraw: Redraw,
        care: Care,
    ) -> Eval<u32> {
        let seen = &self.seen[at];
        let is_made = if_possible(self.make_moves(at, unseen, redraw))?.unwrap_or(false);
        let is_in_step = is_made && self.is_turn_of(seen.view.standing);
        let mut cost = 0;
        if !is_in_step {
            cost += OUT_OF_STEP;
            self.blame(seen.shown.iter());
            let position = &mut self.evaluator.machine.position;
            position.status = Status::Open;
            if let Standing::ToMove(mover) = seen.view.standing {
                position.turn = mover;
            }
        }
        if care >= Care::View {
            cost += if_possible(self.compare(seen, care, cost == 0))?.unwrap_or(OUT_OF_STEP);
        }
        Ok(cost)
    }

    pub fn fits_start(&mut self) -> Eval<bool> {
        Ok(if_possible(self.compare(&self.seen[0], Care::Moves, false))? == Some(0))
    }

    fn is_turn_of(&self, standing: Standing) -> bool {
        let position = &self.evaluator.machine.position;
        !matches!(position.status, Status::Over(_))
            && (standing == Standing::Chance || standing == Standing::ToMove(position.turn))
    }

    fn compare(&mut self, seen: &Observation, care: Care, fits_so_far: bool) -> Eval<u32> {
        let view = self.evaluator.view(self.viewer)?;
        let cost = view.differences(&seen.view, self.evaluator.world, |index| {
            self.blamed.push(index)
        }) + u32::from(view.standing != seen.view.standing);
        if care < Care::Moves || seen.legal.is_empty() {
            return Ok(cost);
        }
        let legal = self.evaluator.sorted_moves()?;
        if legal == seen.legal {
            return Ok(cost);
        }
        self.moves_tell |= fits_so_far && cost == 0;
        let [ours, theirs] =
            [&legal, &seen.legal].map(|moves| moves.iter().collect::<foldhash::HashSet<_>>());
        let differs = |one: &&Move| ours.contains(one) != theirs.contains(one);
        let differing: Vec<&Move> = legal.iter().chain(&seen.legal).filter(differs).collect();
        self.blame(differing.iter().copied());
        Ok(cost + differing.len() as u32)
    }

    fn blame<'m>(&mut self, moves: impl Iterator<Item = &'m Move>) {
        let geometry = self.evaluator.machine.position.geometry();
        for one in moves {
            let Move::Rule(_, values, _) = one else {
                continue;
            };
            for value in values {
                match value {
                    Value::Cell(cell) => self.blamed.extend(geometry.index(*cell)),
                    Value::Cells(cells) => self.blamed.extend(cells.iter()),
                    _ => {}
                }
            }
        }
    }

    /// Says whether they ended as the observation did: with its move, or with a secret one that
    /// could be noticed.
    fn make_moves(&mut self, at: usize, unseen: &mut Vec<Unseen>, redraw: Redraw) -> Eval<bool> {
        let seen = &self.seen[at];
        let actor = self.seen[at - 1].view.standing;
        let mut kept = std::mem::take(unseen).into_iter();
        let is_fresh = matches!(redraw, Redraw::All);
        let mut before = None;
        for number in 0..MOST_UNSEEN {
            let preference = match redraw {
                Redraw::One(changed, preference) if changed == number => Some(preference),
                _ => None,
            };
            let old = kept.next().filter(|_| preference.is_none());
            if let Some(shown) = seen.shown.as_ref().filter(|_| old.is_none()) {
                let may_hide =
                    actor != Standing::ToMove(self.viewer) && (is_fresh || preference.is_some());
                let is_due = !may_hide || (self.is_open[at] && below(&mut self.random, 2) == 0);
                if is_due && self.make_shown(shown, actor, is_fresh)? {
                    return Ok(true);
                }
            }
            if actor == Standing::ToMove(self.viewer) {
                return Ok(false);
            }
            if self.is_thorough && before.is_none() && (seen.shown.is_none() || self.is_open[at]) {
                before = Some(self.evaluator.view(self.viewer)?);
            }
            let start = self.evaluator.machine.position.checkpoint();
            let one = match old {
                Some(old) if self.make(&old.one)? => Some(old.one),
                _ if let Some(Preference::Touching(odds)) = preference
                    && let Some(one) = self.draw_from_menu((at, number), odds)? =>
                {
                    Some(one)
                }
                _ => self.draw(
                    at,
                    preference.unwrap_or(Preference::None),
                    before.as_ref().filter(|_| preference.is_none()),
                )?,
            };
            let Some(one) = one else {
                return seen
                    .shown
                    .as_ref()
                    .map_or(Ok(false), |shown| self.make_shown(shown, actor, is_fresh));
            };
            unseen.push(Unseen {
                one,
                cells: changed_cells(self.evaluator, start),
            });
            self.is_open[at] = seen.shown.is_some();
            let is_noticed = match &before {
                _ if !self.is_turn_of(actor) => true,
                Some(before) => !self
                    .evaluator
                    .view(self.viewer)?
                    .is_like(before, self.evaluator.world),
                // A view costs more than a move, so the moves are taken to end where they did
                // before, if they can.
                None if kept.len() > 0 || seen.shown.is_some() => false,
                None => {
                    seen.view.standing == actor
                        || self.evaluator.is_chance_due()? != (actor == Standing::Chance)
                }
            };
            if is_noticed {
                return Ok(seen.shown.is_none());
            }
        }
        Ok(false)
    }

    fn make_shown(&mut self, shown: &Move, actor: Standing, is_fresh: bool) -> Eval<bool> {
        if actor == Standing::Chance && is_fresh {
            let chances = self.evaluator.chances()?;
            self.weigh(chances.iter().map(|(one, odds)| (one == shown, *odds)));
        }
        self.make(shown)
    }

    /// By the share of the odds that fits.
    fn weigh(&mut self, options: impl Iterator<Item = (bool, u128)>) {
        let (fitting, all) = options.fold((0, 0), |(fitting, all), (fits, odds)| {
            (fitting + if fits { odds } else { 0 }, all + odds)
        });
        if fitting > 0 {
            self.likelihood *= fitting as f64 / all as f64;
        }
    }

    /// Says whether it was legal.
    fn make(&mut self, one: &Move) -> Eval<bool> {
        let evaluator = &mut *self.evaluator;
        let before = evaluator.machine.position.checkpoint();
        evaluator.machine.budget.spend(1)?;
        let made = match one {
            Move::Rule(phrase, values, _) if !self.is_thorough => evaluator
                .try_rule(&evaluator.world.rules[phrase.rule], values)
                .and_then(|again| evaluator.conclude(again.ok_or(Stop::Refused)?)),
            Move::Pass if self.is_thorough && evaluator.status()? != Status::MustPass => {
                Err(Stop::Refused)
            }
            _ => evaluator.make_move(one),
        };
        let is_made = if_possible(made)?.is_some();
        if !is_made {
            evaluator.machine.position.rewind(before);
        }
        Ok(is_made)
    }

    /// Makes a secret move, if one is legal. Given the view `before` it, a move that shows is one
    /// that fits best.
    fn draw(
        &mut self,
        at: usize,
        preference: Preference,
        before: Option<&View>,
    ) -> Eval<Option<Move>> {
        let world = self.evaluator.world;
        let is_chance = self.seen[at - 1].view.standing == Standing::Chance;
        let before = before.filter(|_| self.is_telling[at]);
        if is_chance && world.needs.meets(Effects::WEIGHS) {
            return self.draw_from_all(at, preference, before);
        }
        let start = self.evaluator.machine.position.checkpoint();
        let drawn = self.draw_any(is_chance, preference)?;
        let Some(before) = before.filter(|_| drawn.is_some()) else {
            return Ok(drawn);
        };
        let view = self.evaluator.view(self.viewer)?;
        if view.is_like(before, world) || (!is_chance && view.is_like(&self.seen[at].view, world)) {
            return Ok(drawn);
        }
        self.evaluator.machine.position.rewind(start);
        self.draw_from_all(at, preference, Some(before))
    }

    fn draw_from_menu(
        &mut self,
        site: (usize, usize),
        odds: &dyn Fn(&[Index]) -> u128,
    ) -> Eval<Option<Move>> {
        let mut menu = self
            .menus
            .remove(&site)
            .filter(|_| below(&mut self.random, MENU_LIFE) > 0)
            .unwrap_or_default();
        if menu.is_empty() {
            let start = self.evaluator.machine.position.checkpoint();
            self.evaluator.each_move(&mut |evaluator, legal| {
                let one = evaluator.name(legal);
                if evaluator.world.is_secret(&one) {
                    menu.push(Unseen {
                        one,
                        cells: changed_cells(evaluator, start),
                    });
                }
                Ok(true)
            })?;
        }
        let mut options: Vec<(usize, u128)> = menu
            .iter()
            .map(|option| odds(&option.cells))
            .enumerate()
            .collect();
        let mut made = None;
        for _ in 0..MENU_TRIES {
            let Some(drawn) = eval::draw(options.clone(), |n| below(&mut self.random, n)) else {
                break;
            };
            if self.make(&menu[drawn].one)? {
                made = Some(menu[drawn].one.clone());
                break;
            }
            options[drawn].1 = 0;
        }
        self.menus.insert(site, menu);
        Ok(made)
    }

    /// Each as likely, of those that are near if any is.
    fn draw_any(&mut self, is_chance: bool, preference: Preference) -> Eval<Option<Move>> {
        let world = self.evaluator.world;
        let tiers: &[Tier] = if is_chance {
            &[Tier::Chance]
        } else {
            &[Tier::Forced, Tier::Ordinary]
        };
        for &tier in tiers {
            let mut moves = Vec::new();
            for rule in world.tier(tier).filter(|rule| rule.is_secret) {
                self.evaluator.candidate_moves(rule, &mut moves)?;
            }
            let (close, far) = moves.into_iter().partition(
                |one| matches!(preference, Preference::Near(near) if near.is_named_by(one)),
            );
            for mut moves in [close, far] as [Vec<Move>; 2] {
                while !moves.is_empty() {
                    let one =
                        moves.swap_remove(below(&mut self.random, moves.len() as u32) as usize);
                    if self.make(&one)? {
                        return Ok(Some(one));
                    }
                }
            }
        }
        Ok(None)
    }

    /// By weight, of the legal secret moves that fit best.
    fn draw_from_all(
        &mut self,
        at: usize,
        preference: Preference,
        before: Option<&View>,
    ) -> Eval<Option<Move>> {
        let viewer = self.viewer;
        let wanted = &self.seen[at].view;
        let mut options = Vec::new();
        self.evaluator.each_move(&mut |evaluator, legal| {
            let one = evaluator.name(legal);
            let odds = evaluator.machine.odds();
            let cost = match before {
                _ if !evaluator.world.is_secret(&one) => u32::MAX,
                None => u32::from(
                    matches!(preference, Preference::Near(near) if !near.is_named_by(&one)),
                ),
                Some(before) => {
                    evaluator.conclude(legal.again)?;
                    let view = evaluator.view(viewer)?;
                    let cost = view.differences(wanted, evaluator.world, drop)
                        + u32::from(view.standing != wanted.standing);
                    if cost > 0 && view.is_like(before, evaluator.world) {
                        0
                    } else {
                        cost
                    }
                }
            };
            options.push((one, odds, cost));
            Ok(true)
        })?;
        if self.seen[at - 1].view.standing == Standing::Chance {
            self.weigh(options.iter().map(|option| (option.2 == 0, option.1)));
        }
        let least = options
            .iter()
            .map(|option| option.2)
            .min()
            .filter(|&least| least < u32::MAX);
        let best = options
            .into_iter()
            .filter(|option| Some(option.2) == least)
            .map(|option| (option.0, option.1));
        match eval::draw(best.collect(), |n| below(&mut self.random, n)) {
            Some(one) if self.make(&one)? => Ok(Some(one)),
            _ => Ok(None),
        }
    }
}
