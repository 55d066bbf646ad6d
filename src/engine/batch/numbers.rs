//! One number for each move of a batch, whichever engine listed it: its action, or for chance one
//! beyond those.

use std::sync::Arc;

use foldhash::HashMap;
use rand_pcg::Pcg32;

use crate::base::diagnostic::{Code, Problem};
use crate::engine::actions::ActionSpace;
use crate::engine::eval::draw_place;
use crate::engine::tree::below;
use crate::engine::world::World;
use crate::lang::ir::Tier;
use crate::model::grid::Geometry;
use crate::model::value::{Order, Pick};

/// A legal move, as the batch knows it.
#[derive(Clone, Copy, Default)]
pub(super) struct Legal {
    pub number: u32,
    /// What the lanes call it.
    pub code: u32,
    pub weight: u64,
}

pub(super) struct MoveNumbers {
    pub actions: Arc<ActionSpace>,
    order: Order,
    /// The moves of chance that have been met, and the number of each.
    chances: Vec<Pick>,
    chance_numbers: HashMap<Pick, u32>,
    /// The place of each of those in the order of rules and values. It is out of date if there are
    /// fewer.
    ranks: Vec<u32>,
    /// What a draw sorts in: a bit for each rank, and the move that has it.
    ranked: Vec<u64>,
    by_rank: Vec<Legal>,
}

impl MoveNumbers {
    pub fn new(actions: Arc<ActionSpace>, geometry: Geometry) -> Self {
        Self {
            actions,
            order: Order::on(geometry),
            chances: Vec::new(),
            chance_numbers: HashMap::default(),
            ranks: Vec::new(),
            ranked: Vec::new(),
            by_rank: Vec::new(),
        }
    }

    #[inline]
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

    /// One of the moves by its weight, if they are chance's.
    #[inline]
    pub fn draw(&mut self, moves: &mut [Legal], random: &mut Pcg32) -> Option<Legal> {
        if self.is_action(moves.first()?.number) {
            return None;
        }
        self.sort(moves);
        draw_place(moves.iter().map(|one| one.weight.into()), |n| {
            below(random, n)
        })
        .map(|place| moves[place])
    }

    /// By rank.
    fn sort(&mut self, moves: &mut [Legal]) {
        if self.ranks.len() < self.chances.len() {
            self.rank_chances();
        }
        for one in &*moves {
            let rank = self.ranks[(one.number - self.actions.count()) as usize] as usize;
            self.ranked[rank / 64] |= 1 << (rank % 64);
            self.by_rank[rank] = *one;
        }
        let ranks = self.ranked.iter_mut().enumerate().flat_map(|(w, word)| {
            crate::engine::compile::ones(std::mem::take(word)).map(move |bit| w * 64 + bit)
        });
        for (n, rank) in ranks.enumerate() {
            moves[n] = self.by_rank[rank];
        }
    }

    #[cold]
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
        self.by_rank.resize(sorted.len(), Legal::default());
        self.ranked.resize(sorted.len().div_ceil(64), 0);
        for (rank, n) in (0..).zip(sorted) {
            self.ranks[n] = rank;
        }
    }
}
