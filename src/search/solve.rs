//! A shortest way to a goal, by breadth-first search.

use std::sync::atomic::Ordering::Relaxed;

use super::Job;
use super::game::{Children, Game, Halt, Pick, Searched};
use super::store::{Place, Store};

/// Marks the fact that stands for a header other than the root's.
const HEADER: u64 = 1 << 63;

pub(crate) struct Solution<M> {
    pub way: Option<Vec<M>>,
    pub visited: u64,
    /// The search stopped at the number of moves allowed, not for want of positions.
    pub cut_off: bool,
}

pub(super) fn shortest(game: &mut dyn Game, job: &mut Job, most: Option<u64>) -> Searched<Solution<Pick>> {
    let root = game.root();
    let mut search = Breadth { game, store: Store::default(), header: root[0], facts: Vec::new() };
    let found = search.run(&root, most.unwrap_or(u64::MAX), job);
    let visited = search.store.count() as u64;
    job.done.fetch_max(visited, Relaxed);
    job.bytes = Some(search.store.bytes());
    let (goal, cut_off) = found?;
    Ok(Solution { way: goal.map(|goal| search.way_to(goal)).transpose()?, visited, cut_off })
}

struct Breadth<'g> {
    game: &'g mut dyn Game,
    store: Store,
    /// The root's.
    header: u64,
    facts: Vec<u64>,
}

impl Breadth<'_> {
    /// The goal's place, and whether positions were left unexpanded.
    fn run(&mut self, root: &[u64], most: u64, job: &Job) -> Searched<(Option<Place>, bool)> {
        let (mut children, mut state) = (Children::default(), Vec::new());
        if let Some(goal) = self.visit(root, 0)? {
            return Ok((Some(goal), false));
        }
        let (mut place, mut moves) = (0, 0);
        while place < self.store.end() && moves < most {
            let layer_end = self.store.end();
            while place < layer_end {
                self.load(place, &mut state);
                self.game.expand(&state, false, &mut children)?;
                for &child in &children.list {
                    if let Some(goal) = self.visit(children.state(child), place)? {
                        return Ok((Some(goal), false));
                    }
                }
                job.done.store(self.store.count() as u64, Relaxed);
                place = self.store.after(place);
            }
            moves += 1;
        }
        Ok((None, place < self.store.end()))
    }

    /// Remembers a state, and gives its place if it is new and meets the goal.
    fn visit(&mut self, state: &[u64], parent: Place) -> Searched<Option<Place>> {
        self.facts.clear();
        self.facts.extend((state[0] != self.header).then_some(HEADER | state[0]));
        self.game.facts(state, &mut self.facts);
        match self.store.insert(&mut self.facts, parent, self.game.budget())? {
            Some(place) if self.game.meets_goal(state)? => Ok(Some(place)),
            _ => Ok(None),
        }
    }

    fn load(&mut self, place: Place, state: &mut Vec<u64>) {
        self.store.facts(place, &mut self.facts);
        let header = self.facts.iter().position(|fact| fact & HEADER != 0).map(|at| self.facts.swap_remove(at));
        state.clear();
        state.push(header.map_or(self.header, |fact| fact & !HEADER));
        self.game.restore(&mut self.facts, state);
    }

    /// Records keep no moves: each is found again as the one that leads from a parent to its child.
    fn way_to(&mut self, goal: Place) -> Searched<Vec<Pick>> {
        let (mut way, mut place, mut children) = (Vec::new(), goal, Children::default());
        let (mut state, mut parent) = (Vec::new(), Vec::new());
        while place != 0 {
            self.load(place, &mut state);
            place = self.store.parent(place);
            self.load(place, &mut parent);
            self.game.expand(&parent, false, &mut children)?;
            let child = children.list.iter().find(|&&child| self.game.identity(children.state(child)) == state);
            way.push(self.game.pick(&parent, child.ok_or(Halt::Unsure)?.tag)?);
        }
        way.reverse();
        Ok(way)
    }
}
