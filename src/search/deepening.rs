//! One round of IDA*: every way that the estimate allows within a bound, depth first, in flat
//! memory.
//!
//! The top of one stack is expanded in a batch, whatever the depths in it, so the lanes stay full.

use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use super::graph::{Brood, Step, way};
use super::solve::Aim;
use crate::engine::tree::{Children, GameTree, Header, Pick, PositionKey, Searched, key_of};

const BATCH: usize = 256;
/// Of the table. A larger one saves less than waiting for it costs.
const MOST_SLOTS: usize = 1 << 21;
const LEAST_TRAIL: usize = 1 << 18;

pub(super) enum Round {
    Found(Vec<Pick>),
    Beyond {
        /// The least bound that allows more, if any does.
        next: Option<u64>,
        /// How often a position within the bound was one that had been met, and how often not.
        met_again: u64,
        new: u64,
    },
}

/// A position that is to be expanded.
#[derive(Clone, Copy)]
struct Open {
    key: PositionKey,
    parent: PositionKey,
    depth: u32,
    /// The place of the move to it in the trail.
    step: u32,
}

pub(super) struct Deepening {
    /// Some of the positions of this round, each with its depth in place of the last bits of its
    /// key.
    table: Vec<PositionKey>,
}

const DEPTH: u64 = (1 << 24) - 1;

impl Deepening {
    pub fn new(room: usize) -> Self {
        Self {
            table: vec![
                [0; 2];
                1 << (room / size_of::<PositionKey>())
                    .clamp(1, MOST_SLOTS)
                    .ilog2()
            ],
        }
    }

    fn slot(&self, key: PositionKey) -> usize {
        key[0] as usize & (self.table.len() - 1)
    }

    /// Notes a position, and says whether this is the shortest way to it that is remembered.
    fn is_nearer(&mut self, Open { key, depth, .. }: Open) -> bool {
        let slot = self.slot(key);
        let [first, second] = self.table[slot];
        let is_known = first == key[0]
            && (second ^ key[1]) & !DEPTH == 0
            && second & DEPTH <= u64::from(depth);
        if !is_known && u64::from(depth) <= DEPTH {
            self.table[slot] = [key[0], key[1] & !DEPTH | u64::from(depth)];
        }
        !is_known
    }

    pub fn round(
        &mut self,
        game: &mut dyn GameTree,
        job: &Job,
        aim: Aim,
        bound: u64,
    ) -> Searched<Round> {
        self.table.fill([0; 2]);
        let mut stack = Children {
            words: game.root(),
            list: Vec::new(),
        };
        stack.finish(0, false, 0);
        let key = key_of(game, &stack.words);
        let mut open = vec![Open {
            key,
            parent: key,
            depth: 0,
            step: 0,
        }];
        let mut trail = vec![Step { parent: 0, tag: 0 }];
        let mut longest_trail = LEAST_TRAIL;
        let mut next = None;
        let mut met_again = 0;
        let mut new = 0;
        let (mut states, mut brood, mut onward, mut estimates): (
            Children,
            Brood,
            Vec<Open>,
            Vec<i64>,
        ) = Default::default();

        while !open.is_empty() {
            let kept = open.len().saturating_sub(BATCH);
            move_top(&mut stack, kept, &mut states);
            brood.expand(game, &states, aim.prunes)?;

            onward.clear();
            for n in 0..brood.children.list.len() {
                let child = brood.children.list[n];
                let state = brood.children.state(child);
                let parent = open[kept + brood.parents[n]];
                if aim.is_met(game, state)? {
                    return Ok(Round::Found(way(
                        game,
                        &trail,
                        Step {
                            parent: parent.step,
                            tag: child.tag,
                        },
                    )?));
                }
                let key = key_of(game, state);
                if key != parent.parent && Header::read(state).outcome.is_none() {
                    brood.children.list[onward.len()] = child;
                    onward.push(Open {
                        key,
                        parent: parent.key,
                        depth: parent.depth + 1,
                        step: parent.step,
                    });
                }
            }
            brood.children.list.truncate(onward.len());
            open.truncate(kept);
            estimates.clear();
            game.estimates(&brood.children, &mut estimates)?;
            job.done.fetch_add(onward.len() as u64, Relaxed);

            let length = |n: usize| u64::from(onward[n].depth) + estimates[n].max(1) as u64;
            let within = || (0..onward.len()).filter(|&n| length(n) <= bound);
            next = (0..onward.len())
                .map(length)
                .filter(|&length| length > bound)
                .chain(next)
                .min();
            // They wait for memory together.
            std::hint::black_box(
                within().fold(0, |all, n| all ^ self.table[self.slot(onward[n].key)][0]),
            );
            for n in within() {
                if !self.is_nearer(onward[n]) {
                    met_again += 1;
                    continue;
                }
                new += 1;
                let child = brood.children.list[n];
                open.push(Open {
                    step: trail.len() as u32,
                    ..onward[n]
                });
                trail.push(Step {
                    parent: onward[n].step,
                    tag: child.tag,
                });
                stack.words.extend_from_slice(brood.children.state(child));
                stack.finish(0, false, 0);
            }
            if trail.len() > longest_trail {
                tidy(&mut trail, &mut open);
                longest_trail = LEAST_TRAIL.max(2 * trail.len());
            }
        }
        Ok(Round::Beyond {
            next,
            met_again,
            new,
        })
    }
}

/// Takes all but the first so many states.
fn move_top(stack: &mut Children, kept: usize, top: &mut Children) {
    let start = stack.list[kept].start;
    top.clear();
    top.words.extend(stack.words.drain(start as usize..));
    top.list.extend(stack.list.drain(kept..));
    for one in &mut top.list {
        one.start -= start;
        one.end -= start;
    }
}

/// Drops the steps that lead to no open position.
fn tidy(trail: &mut Vec<Step>, open: &mut [Open]) {
    let mut is_needed = vec![false; trail.len()];
    is_needed[0] = true;
    for one in open.iter() {
        let mut step = one.step as usize;
        while !std::mem::replace(&mut is_needed[step], true) {
            step = trail[step].parent as usize;
        }
    }
    let mut places = vec![0; trail.len()];
    let mut kept = 0;
    for step in (0..trail.len()).filter(|&step| is_needed[step]) {
        places[step] = kept as u32;
        trail[kept] = Step {
            parent: places[trail[step].parent as usize],
            ..trail[step]
        };
        kept += 1;
    }
    trail.truncate(kept);
    for one in open {
        one.step = places[one.step as usize];
    }
}
