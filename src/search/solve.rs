//! A shortest way to a goal, by breadth-first search.

use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;

use super::Job;
use super::game::{Children, Game, Halt, Pick, Searched};
use super::order::Order;
use super::store::{Offset, Store};

/// Marks the fact that stands for a header other than the root's.
const HEADER: u64 = 1 << 63;

pub(crate) struct Solution<W> {
    pub way: Option<W>,
    pub visited: u64,
    /// The search stopped at the number of moves allowed, not for want of positions.
    pub cut_off: bool,
}

/// Of the shortest ways, the first in the order of `moves()`.
pub(super) fn shortest(game: &mut dyn Game, job: &mut Job, most: Option<u64>) -> Searched<Solution<Vec<Pick>>> {
    let (mut search, Solution { way: goal, visited, cut_off }) = Breadth::search(game, job, most)?;
    Ok(Solution { way: goal.map(|goal| search.first_way(goal, &mut job.order)).transpose()?, visited, cut_off })
}

pub(super) fn exists(game: &mut dyn Game, job: &mut Job, most: Option<u64>) -> Searched<bool> {
    Ok(Breadth::search(game, job, most)?.1.way.is_some())
}

struct Breadth<'g> {
    game: &'g mut dyn Game,
    store: Store,
    /// Where the positions end that are 0, 1, 2… moves from the root. The goal's layer has no end.
    layer_ends: Vec<Offset>,
    /// Positions from which no shortest way goes on, as far as `way_on` has looked.
    dead_ends: HashSet<Offset>,
    /// The root's.
    header: u64,
    facts: Vec<u64>,
}

impl<'g> Breadth<'g> {
    fn search(game: &'g mut dyn Game, job: &mut Job, most: Option<u64>) -> Searched<(Self, Solution<Offset>)> {
        let (root, (store, layer_ends, dead_ends, facts)) = (game.root(), Default::default());
        let mut search = Self { game, store, layer_ends, dead_ends, header: root[0], facts };
        let found = search.run(&root, most.unwrap_or(u64::MAX), job);
        let visited = search.store.count() as u64;
        job.done.fetch_max(visited, Relaxed);
        job.bytes = Some(search.store.bytes());
        let (way, cut_off) = found?;
        Ok((search, Solution { way, visited, cut_off }))
    }

    /// The goal's offset, and whether positions were left unexpanded.
    fn run(&mut self, root: &[u64], most: u64, job: &Job) -> Searched<(Option<Offset>, bool)> {
        let (mut children, mut state) = (Children::default(), Vec::new());
        if let Some(goal) = self.visit(root, 0)? {
            return Ok((Some(goal), false));
        }
        let (mut offset, mut moves) = (0, 0);
        while offset < self.store.end() && moves < most {
            let layer_end = self.store.end();
            self.layer_ends.push(layer_end);
            while offset < layer_end {
                self.load(offset, &mut state);
                self.game.expand(&state, false, &mut children)?;
                for &child in &children.list {
                    if let Some(goal) = self.visit(children.state(child), offset)? {
                        return Ok((Some(goal), false));
                    }
                }
                job.done.store(self.store.count() as u64, Relaxed);
                offset = self.store.after(offset);
            }
            moves += 1;
        }
        Ok((None, offset < self.store.end()))
    }

    /// Remembers a state, and gives its offset if it is new and meets the goal.
    fn visit(&mut self, state: &[u64], parent: Offset) -> Searched<Option<Offset>> {
        self.list_facts(state);
        match self.store.insert(&mut self.facts, parent, self.game.budget())? {
            Some(offset) if self.game.meets_goal(state)? => Ok(Some(offset)),
            _ => Ok(None),
        }
    }

    #[inline]
    fn list_facts(&mut self, state: &[u64]) {
        self.facts.clear();
        self.facts.extend((state[0] != self.header).then_some(HEADER | state[0]));
        self.game.facts(state, &mut self.facts);
    }

    fn load(&mut self, offset: Offset, state: &mut Vec<u64>) {
        self.store.facts(offset, &mut self.facts);
        let header = self.facts.iter().position(|fact| fact & HEADER != 0).map(|at| self.facts.swap_remove(at));
        state.clear();
        state.push(header.map_or(self.header, |fact| fact & !HEADER));
        self.game.restore(&mut self.facts, state);
    }

    /// The search has found the first way in the game's own order of moves. So at each step of it, a rival need be tried
    /// only if it comes earlier in `moves()` and later in the game's order. Where the two agree, there is none.
    fn first_way(&mut self, goal: Offset, order: &mut Order) -> Searched<Vec<Pick>> {
        let (mut tags, mut way) = (self.tags_back_from(goal)?, Vec::new());
        let (mut state, mut children) = (self.game.root(), Children::default());
        while let Some(tag) = tags.pop() {
            self.game.expand(&state, false, &mut children)?;
            let mut chosen = children.list.iter().position(|child| child.tag == tag).ok_or(Halt::Unsure)?;
            for (n, rival) in
                order.sorted(self.game, &state, &children)?.into_iter().take_while(|(_, child)| child.tag != tag)
            {
                if n > chosen
                    && let Some(rest) = self.way_on(children.state(rival), way.len() + 1)?
                {
                    (chosen, tags) = (n, rest);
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

    /// The tags of the moves to a position, the last first. Records keep none: each is found again as the one that leads
    /// from a parent to its child.
    fn tags_back_from(&mut self, mut offset: Offset) -> Searched<Vec<u32>> {
        let (mut tags, mut children) = (Vec::new(), Children::default());
        let (mut state, mut parent) = (Vec::new(), Vec::new());
        while offset != 0 {
            self.load(offset, &mut state);
            offset = self.store.parent(offset);
            self.load(offset, &mut parent);
            self.game.expand(&parent, false, &mut children)?;
            let child = children.list.iter().find(|&&child| self.game.identity(children.state(child)) == state);
            tags.push(child.ok_or(Halt::Unsure)?.tag);
        }
        Ok(tags)
    }

    /// If a shortest way goes through a state after that many moves: the tags of the rest of the first such, the last first.
    fn way_on(&mut self, state: &[u64], moves: usize) -> Searched<Option<Vec<u32>>> {
        // For each position of the line being followed, its children and how many of them have been tried.
        let (mut line, mut state) = (Vec::<(Offset, Children, usize)>::new(), state.to_vec());
        loop {
            let layer = moves + line.len();
            if layer == self.layer_ends.len() {
                if self.game.meets_goal(&state)? {
                    return Ok(Some(
                        line.iter().rev().map(|(_, children, tried)| children.list[tried - 1].tag).collect(),
                    ));
                }
            } else {
                self.list_facts(&state);
                let in_layer = |offset: &Offset| (self.layer_ends[layer - 1]..self.layer_ends[layer]).contains(offset);
                if let Some(offset) = self.store.find(&mut self.facts).filter(in_layer)
                    && !self.dead_ends.contains(&offset)
                {
                    let mut children = Children::default();
                    self.game.expand(&state, false, &mut children)?;
                    line.push((offset, children, 0));
                }
            }
            while let Some((offset, ..)) = line.pop_if(|(_, children, tried)| *tried == children.list.len()) {
                if self.dead_ends.len() == self.dead_ends.capacity() {
                    self.game.budget().reserve(12 * self.dead_ends.len())?;
                }
                self.dead_ends.insert(offset);
            }
            let Some((_, children, tried)) = line.last_mut() else { return Ok(None) };
            state.clear();
            state.extend_from_slice(children.state(children.list[*tried]));
            *tried += 1;
        }
    }
}
