//! A shortest way to a goal, by breadth-first search.
//!
//! Threads expand slices of a layer, and drop the children that the store already has. One thread
//! then adds the rest in order, so the store is the same on any number of them.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::Job;
use super::order::MoveOrder;
use super::store::{Offset, Store, hash};
use crate::engine::tree::{Children, GameTree, Halt, Header, Searched};
use crate::model::position::Outcome;
use crate::model::value::Pick;

/// Marks the fact that stands for a header other than the root's.
const HEADER: u64 = 1 << 63;

/// About how many children a slice has, and how many slices each thread gets before their children
/// are added.
const SLICE: usize = 2048;
const SLICES_PER_THREAD: usize = 48;
/// Look-ups that wait for memory together.
const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Aim {
    /// Moves.
    pub most: Option<u64>,
    /// Hopeless positions are left out.
    pub prunes: bool,
    /// The goal is `solved`.
    pub is_solved: bool,
    /// It holds just where an ending has given a win.
    pub is_win: bool,
}

impl Aim {
    pub fn is_met(self, game: &mut dyn GameTree, state: &[u64]) -> Searched<bool> {
        match Header::read(state).outcome {
            outcome if self.is_win => Ok(outcome == Some(Outcome::Won(0))),
            _ if self.is_solved => Ok(game.outcome(state)? == Some(Outcome::Won(0))),
            _ => game.meets_goal(state),
        }
    }

    /// The place of the first of some states that meets it.
    fn first_met(self, game: &mut dyn GameTree, states: &Children) -> Searched<Option<usize>> {
        if !self.is_solved {
            return game.first_goal(states);
        }
        let mut met = states.list.iter().enumerate().filter_map(|(n, &one)| {
            self.is_met(game, states.state(one))
                .map(|is_met| is_met.then_some(n))
                .transpose()
        });
        met.next().transpose()
    }
}

/// The children of a slice that may be new.
#[derive(Default)]
struct NewChildren {
    slice: u64,
    /// How many children it had in all.
    count: usize,
    keys: Vec<u8>,
    children: Vec<NewChild>,
    /// The states of those that have no key yet, since they have a fact that is new.
    states: Vec<Vec<u64>>,
    /// What came after them.
    halt: Option<Halt>,
}

#[derive(Clone)]
struct NewChild {
    parent: Offset,
    key: std::ops::Range<u32>,
    hash: u64,
    is_won: bool,
}

/// Turns states into facts, and back.
#[derive(Default)]
struct Facts {
    /// The root's.
    header: u64,
    list: Vec<u64>,
}

impl Facts {
    #[inline]
    fn of(&mut self, game: &dyn GameTree, state: &[u64]) -> &mut [u64] {
        self.list.clear();
        if state[0] != self.header {
            self.list.push(HEADER | state[0]);
        }
        game.facts(state, &mut self.list);
        &mut self.list
    }

    /// Appends a record's state.
    fn restore(
        &mut self,
        game: &dyn GameTree,
        store: &Store,
        offset: Offset,
        state: &mut Vec<u64>,
    ) {
        store.facts(offset, &mut self.list);
        let header = self
            .list
            .iter()
            .position(|fact| fact & HEADER != 0)
            .map(|at| self.list.swap_remove(at));
        state.push(header.map_or(self.header, |fact| fact & !HEADER));
        game.restore(&mut self.list, state);
    }
}

fn expand(
    game: &mut dyn GameTree,
    store: &Store,
    header: u64,
    parents: &[Offset],
    prunes: bool,
) -> NewChildren {
    let mut facts = Facts {
        header,
        list: Vec::new(),
    };
    let mut states = Children::default();
    let mut children = Children::default();
    let mut ends = Vec::new();
    for &parent in parents {
        facts.restore(game, store, parent, &mut states.words);
        states.finish(0, false, 0);
    }
    let halt = game
        .expand_all(&states, prunes, &mut children, &mut ends)
        .err();
    let mut found = NewChildren {
        count: children.list.len(),
        halt,
        ..NewChildren::default()
    };
    let mut start = 0;
    for (&parent, end) in parents.iter().zip(ends) {
        for &child in &children.list[std::mem::replace(&mut start, end)..end] {
            let state = children.state(child);
            let at = found.keys.len();
            if store
                .encode(facts.of(game, state), &mut found.keys)
                .is_none()
            {
                found.states.push(state.to_vec());
            }
            let key = at as u32..found.keys.len() as u32;
            let is_won = Header::read(state).outcome == Some(Outcome::Won(0));
            found.children.push(NewChild {
                parent,
                key,
                hash: hash(&found.keys[at..]),
                is_won,
            });
        }
    }
    for batch in std::mem::take(&mut found.children).chunks(BATCH) {
        store.prepare(batch.iter().map(|child| child.hash));
        let is_new = |child: &&NewChild| {
            child.key.is_empty()
                || store
                    .find(
                        &found.keys[child.key.start as usize..child.key.end as usize],
                        child.hash,
                    )
                    .is_none()
        };
        found.children.extend(batch.iter().filter(is_new).cloned());
    }
    found
}

pub(crate) struct Solution<W> {
    pub way: Option<W>,
    pub visited: u64,
    /// The search stopped at the number of moves allowed, not for want of positions.
    pub cut_off: bool,
}

/// Of the shortest ways, the first in the order of `moves()`.
pub(super) fn shortest(
    game: &mut dyn GameTree,
    job: &mut Job,
    aim: Aim,
) -> Searched<Solution<Vec<Pick>>> {
    let (
        mut search,
        Solution {
            way: goal,
            visited,
            cut_off,
        },
    ) = Breadth::search(game, job, aim)?;
    Ok(Solution {
        way: goal
            .map(|goal| search.first_way(goal, &mut job.order))
            .transpose()?,
        visited,
        cut_off,
    })
}

pub(super) fn exists(game: &mut dyn GameTree, job: &mut Job, aim: Aim) -> Searched<bool> {
    Ok(Breadth::search(game, job, aim)?.1.way.is_some())
}

struct Breadth<'g> {
    game: &'g mut dyn GameTree,
    store: Store,
    /// Where the positions end that are 0, 1, 2… moves from the root. The goal's layer has no end.
    layer_ends: Vec<Offset>,
    /// Positions from which no shortest way goes on, as far as `way_on` has looked.
    dead_ends: HashSet<Offset>,
    facts: Facts,
    aim: Aim,
}

impl<'g> Breadth<'g> {
    fn search(
        game: &'g mut dyn GameTree,
        job: &mut Job,
        aim: Aim,
    ) -> Searched<(Self, Solution<Offset>)> {
        let root = game.root();
        let (store, layer_ends, dead_ends) = Default::default();
        let mut search = Self {
            game,
            store,
            layer_ends,
            dead_ends,
            facts: Facts {
                header: root[0],
                list: Vec::new(),
            },
            aim,
        };
        let found = search.run(&root, job);
        let visited = search.store.count() as u64;
        job.done.fetch_max(visited, Relaxed);
        job.bytes = Some(search.store.bytes());
        let (way, cut_off) = found?;
        Ok((
            search,
            Solution {
                way,
                visited,
                cut_off,
            },
        ))
    }

    /// The goal's offset, and whether positions were left unexpanded.
    fn run(&mut self, root: &[u64], job: &Job) -> Searched<(Option<Offset>, bool)> {
        self.add_state(root, 0)?;
        if self.aim.is_met(self.game, root)? {
            return Ok((Some(0), false));
        } else if self.aim.prunes && self.game.is_hopeless(root)? {
            return Ok((None, false));
        }
        let mut offset = 0;
        let mut per_slice = 1;
        let mut parents = Vec::new();
        while offset < self.store.end()
            && self
                .aim
                .most
                .is_none_or(|most| (self.layer_ends.len() as u64) < most)
        {
            let layer_end = self.store.end();
            self.layer_ends.push(layer_end);
            while offset < layer_end {
                // Starting threads is worth it only once the search has shown itself to be large.
                let is_large = self.store.count() > 8 * SLICE && job.workers.count() > 1;
                let slices = if is_large {
                    SLICES_PER_THREAD * job.workers.count()
                } else {
                    1
                };
                parents.clear();
                while offset < layer_end && parents.len() < slices * per_slice {
                    parents.push(offset);
                    offset = self.store.after(offset);
                }
                let slices = parents.chunks(per_slice).collect::<Vec<_>>();
                let store = &self.store;
                let header = self.facts.header;
                let prunes = self.aim.prunes;
                let found = job.workers.share(
                    self.game,
                    slices.len() as u64,
                    |game, slice, all: &mut Vec<NewChildren>| {
                        all.push(NewChildren {
                            slice,
                            ..expand(game, store, header, slices[slice as usize], prunes)
                        });
                        Ok(())
                    },
                )?;
                let mut found: Vec<NewChildren> = found.into_iter().flatten().collect();
                found.sort_by_key(|found| found.slice);
                let children: usize = found.iter().map(|found| found.count).sum();
                per_slice =
                    (SLICE * parents.len() / children.max(parents.len())).clamp(1, 2 * per_slice);
                for found in found {
                    if let Some(goal) = self.add(found)? {
                        return Ok((Some(goal), false));
                    }
                }
                job.done.store(self.store.count() as u64, Relaxed);
            }
        }
        Ok((None, offset < self.store.end()))
    }

    /// Remembers those that are new, and stops soon after the first that meets the goal.
    fn add(
        &mut self,
        NewChildren {
            keys,
            children,
            states,
            halt,
            ..
        }: NewChildren,
    ) -> Searched<Option<Offset>> {
        let mut states = states.into_iter();
        let mut fresh = Children::default();
        let mut offsets = Vec::new();
        for (
            n,
            NewChild {
                parent,
                key,
                hash,
                is_won,
            },
        ) in children.iter().cloned().enumerate()
        {
            if n % BATCH == 0 {
                self.store
                    .prepare(children[n..].iter().take(BATCH).map(|child| child.hash));
            }
            let added = match key.is_empty().then(|| states.next()).flatten() {
                Some(state) => self.add_state(&state, parent)?,
                None => self.store.insert(
                    &keys[key.start as usize..key.end as usize],
                    hash,
                    parent,
                    self.game.budget(),
                )?,
            };
            if let Some(offset) = added.filter(|_| is_won || !self.aim.is_win) {
                self.facts
                    .restore(self.game, &self.store, offset, &mut fresh.words);
                fresh.finish(0, false, 0);
                offsets.push(offset);
            }
            if offsets.len() == BATCH || n + 1 == children.len() {
                if let Some(at) = self.aim.first_met(self.game, &fresh)? {
                    return Ok(Some(offsets[at]));
                }
                fresh.clear();
                offsets.clear();
            }
        }
        halt.map_or(Ok(None), Err)
    }

    fn add_state(&mut self, state: &[u64], parent: Offset) -> Searched<Option<Offset>> {
        self.store.learn(self.facts.of(self.game, state));
        let key = self.key(state).ok_or(Halt::Unsure)?;
        Ok(self
            .store
            .insert(&key, hash(&key), parent, self.game.budget())?)
    }

    fn key(&mut self, state: &[u64]) -> Option<Vec<u8>> {
        let mut key = Vec::new();
        self.store
            .encode(self.facts.of(self.game, state), &mut key)
            .map(|()| key)
    }

    fn load(&mut self, offset: Offset, state: &mut Vec<u64>) {
        state.clear();
        self.facts.restore(self.game, &self.store, offset, state);
    }

    /// The search has found the first way in the game's own order of moves. So at each step of it,
    /// a rival need be tried only if it comes earlier in `moves()` and later in the game's order.
    /// Where the two agree, there is none.
    fn first_way(&mut self, goal: Offset, order: &mut MoveOrder) -> Searched<Vec<Pick>> {
        let mut tags = self.tags_back_from(goal)?;
        let mut way = Vec::new();
        let mut state = self.game.root();
        let mut children = Children::default();
        while let Some(tag) = tags.pop() {
            self.game.expand(&state, false, &mut children)?;
            let mut chosen = children
                .list
                .iter()
                .position(|child| child.tag == tag)
                .ok_or(Halt::Unsure)?;
            for (n, rival) in order
                .sorted(self.game, &state, &children)?
                .into_iter()
                .take_while(|(_, child)| child.tag != tag)
            {
                if n > chosen
                    && let Some(rest) = self.way_on(children.state(rival), way.len() + 1)?
                {
                    chosen = n;
                    tags = rest;
                    break;
                }
            }
            let pick = self.game.pick(&state, children.list[chosen].tag)?;
            order.follow(&pick)?;
            way.push(pick);
            state = children.state(children.list[chosen]).to_vec();
        }
        Ok(way)
    }

    /// The tags of the moves to a position, the last first. Records keep none: each is found again
    /// as the one that leads from a parent to its child.
    fn tags_back_from(&mut self, mut offset: Offset) -> Searched<Vec<u32>> {
        let mut tags = Vec::new();
        let mut children = Children::default();
        let mut state = Vec::new();
        let mut parent = Vec::new();
        while offset != 0 {
            self.load(offset, &mut state);
            offset = self.store.parent(offset);
            self.load(offset, &mut parent);
            self.game.expand(&parent, false, &mut children)?;
            let child = children
                .list
                .iter()
                .find(|&&child| self.game.identity(children.state(child)) == state);
            tags.push(child.ok_or(Halt::Unsure)?.tag);
        }
        Ok(tags)
    }

    /// If a shortest way goes through a state after that many moves: the tags of the rest of the
    /// first such, the last first.
    fn way_on(&mut self, state: &[u64], moves: usize) -> Searched<Option<Vec<u32>>> {
        // For each position of the line being followed, its children and how many of them have been
        // tried.
        let mut line = Vec::<(Offset, Children, usize)>::new();
        let mut state = state.to_vec();
        loop {
            let layer = moves + line.len();
            if layer == self.layer_ends.len() {
                if self.aim.is_met(self.game, &state)? {
                    return Ok(Some(
                        line.iter()
                            .rev()
                            .map(|(_, children, tried)| children.list[tried - 1].tag)
                            .collect(),
                    ));
                }
            } else {
                let found = self
                    .key(&state)
                    .and_then(|key| self.store.find(&key, hash(&key)));
                let in_layer = |offset: &Offset| {
                    (self.layer_ends[layer - 1]..self.layer_ends[layer]).contains(offset)
                };
                if let Some(offset) = found.filter(in_layer)
                    && !self.dead_ends.contains(&offset)
                {
                    let mut children = Children::default();
                    self.game.expand(&state, false, &mut children)?;
                    line.push((offset, children, 0));
                }
            }
            while let Some((offset, ..)) =
                line.pop_if(|(_, children, tried)| *tried == children.list.len())
            {
                if self.dead_ends.len() == self.dead_ends.capacity() {
                    self.game.budget().reserve(12 * self.dead_ends.len())?;
                }
                self.dead_ends.insert(offset);
            }
            let Some((_, children, tried)) = line.last_mut() else {
                return Ok(None);
            };
            state.clear();
            state.extend_from_slice(children.state(children.list[*tried]));
            *tried += 1;
        }
    }
}
