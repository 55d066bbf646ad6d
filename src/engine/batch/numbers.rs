//! One number for each move of a batch, whichever engine listed it: its action, or for chance one
//! beyond those.

use std::sync::Arc;

use foldhash::HashMap;
use rand_pcg::Pcg32;

use super::Legal;
use crate::base::diagnostic::{Code, Problem};
use crate::engine::actions::ActionSpace;
use crate::engine::lanes::Lanes;
use crate::engine::tree::below;
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::model::grid::Geometry;
use crate::model::value::{Order, Pick};

pub(super) struct MoveNumbers {
    actions: Arc<ActionSpace>,
    order: Order,
    /// The moves of chance that have been met, and the number of each.
    chances: Vec<Pick>,
    chance_numbers: HashMap<Pick, u32>,
    /// The place of each of those in the order of rules and values. It is out of date if there are
    /// fewer.
    ranks: Vec<u32>,
    /// By turn and code.
    known: HashMap<(u8, u32), Legal>,
}

impl MoveNumbers {
    pub fn new(actions: Arc<ActionSpace>, geometry: Geometry) -> Self {
        Self {
            actions,
            order: Order::on(geometry),
            chances: Vec::new(),
            chance_numbers: HashMap::default(),
            ranks: Vec::new(),
            known: HashMap::default(),
        }
    }

    pub fn is_action(&self, number: u32) -> bool {
        number < self.actions.count()
    }

    pub fn pick(&self, number: u32) -> Pick {
        let chance = || self.chances[(number - self.actions.count()) as usize].clone();
        self.actions.pick(number).unwrap_or_else(chance)
    }

    pub fn of_pick(&mut self, world: &World, pick: Pick) -> Result<u32, Problem> {
        if pick
            .as_ref()
            .is_none_or(|(rule, _)| world.rules[*rule].tier != Tier::Chance)
        {
            let unnumbered = || {
                Problem::new(
                    Code::BadValue,
                    "a legal move names a cell beyond the board, and has no number",
                )
            };
            return self.actions.action(&pick).ok_or_else(unnumbered);
        }
        Ok(*self.chance_numbers.entry(pick).or_insert_with_key(|pick| {
            self.chances.push(pick.clone());
            self.actions.count() + self.chances.len() as u32 - 1
        }))
    }

    #[inline]
    pub fn of_code(
        &mut self,
        world: &World,
        lanes: &Lanes,
        turn: u8,
        code: u32,
    ) -> Result<Legal, Problem> {
        if let Some(&legal) = self.known.get(&(turn, code)) {
            return Ok(legal);
        }
        let (pick, weight) = lanes.describe(turn, code);
        let legal = Legal {
            number: self.of_pick(world, pick)?,
            code,
            weight: weight.into(),
        };
        self.known.insert((turn, code), legal);
        Ok(legal)
    }

    /// One of the moves by its weight, if they are chance's.
    pub fn draw(&mut self, moves: &mut [Legal], random: &mut Pcg32) -> Option<Legal> {
        if self.is_action(moves.first()?.number) {
            return None;
        }
        if self.ranks.len() < self.chances.len() {
            self.rank_chances();
        }
        moves.sort_unstable_by_key(|one| self.ranks[(one.number - self.actions.count()) as usize]);
        crate::engine::eval::draw(
            moves.iter().map(|&one| (one, one.weight.into())).collect(),
            |n| below(random, n),
        )
    }

    fn rank_chances(&mut self) {
        let key = |pick: &Pick| {
            let (rule, values) = pick.clone().unwrap_or_default();
            (
                rule,
                values
                    .into_iter()
                    .map(|value| self.order.ranked(value))
                    .collect::<Vec<_>>(),
            )
        };
        let mut sorted: Vec<usize> = (0..self.chances.len()).collect();
        sorted.sort_by_cached_key(|&n| key(&self.chances[n]));
        self.ranks.resize(sorted.len(), 0);
        for (rank, n) in (0..).zip(sorted) {
            self.ranks[n] = rank;
        }
    }
}
