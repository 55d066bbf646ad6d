//! The positions that a search has met, each once, with a way to each.

use hashbrown::HashTable;

use crate::base::diagnostic::{Code, Problem};
use crate::engine::tree::{Children, GameTree, Halt, Pick, Searched};

/// A move, and the place of the step before it. The root's is the first, and means nothing.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub parent: u32,
    pub tag: u32,
}

#[derive(Default)]
pub(super) struct Graph {
    words: Vec<u64>,
    /// Where the words of each position end.
    ends: Vec<usize>,
    pub steps: Vec<Step>,
    index: HashTable<u32>,
}

fn hash(state: &[u64]) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), state)
}

fn state_in<'w>(words: &'w [u64], ends: &[usize], number: u32) -> &'w [u64] {
    let number = number as usize;
    &words[number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]]
}

impl Graph {
    pub fn count(&self) -> usize {
        self.steps.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.count() * 32
    }

    pub fn state(&self, number: u32) -> &[u64] {
        state_in(&self.words, &self.ends, number)
    }

    /// The number of a position, and whether it is new.
    pub fn add(
        &mut self,
        game: &mut dyn GameTree,
        state: &[u64],
        step: Step,
    ) -> Searched<(u32, bool)> {
        let state = game.identity(state);
        let own = hash(state);
        if let Some(&number) = self.index.find(own, |&number| self.state(number) == state) {
            return Ok((number, false));
        }
        let too_many = |_| {
            Problem::new(
                Code::OutOfBudget,
                "out of budget: one search remembers at most 4,294,967,295 positions",
            )
        };
        let number = u32::try_from(self.count()).map_err(too_many)?;
        let budget = game.budget();
        budget.grow(&mut self.words, state.len())?;
        budget.grow(&mut self.ends, 1)?;
        budget.grow(&mut self.steps, 1)?;
        self.words.extend_from_slice(state);
        self.ends.push(self.words.len());
        self.steps.push(step);
        self.index.insert_unique(own, number, |&number| {
            hash(state_in(&self.words, &self.ends, number))
        });
        Ok((number, true))
    }

    /// The states of those positions.
    pub fn gather(&self, numbers: &[u32], states: &mut Children) {
        states.clear();
        for &number in numbers {
            states.words.extend_from_slice(self.state(number));
            states.finish(0, false, 0);
        }
    }
}

/// The children of some states.
#[derive(Default)]
pub(super) struct Brood {
    pub children: Children,
    /// Of each, the place of its parent among those states.
    pub parents: Vec<usize>,
    ends: Vec<usize>,
}

impl Brood {
    pub fn expand(
        &mut self,
        game: &mut dyn GameTree,
        states: &Children,
        prunes: bool,
    ) -> Searched<()> {
        self.children.clear();
        self.parents.clear();
        self.ends.clear();
        game.expand_all(states, prunes, &mut self.children, &mut self.ends)?;
        for (parent, &end) in self.ends.iter().enumerate() {
            self.parents.resize(end, parent);
        }
        Ok(())
    }
}

/// The moves from the root that end in that step.
pub(super) fn way(game: &mut dyn GameTree, steps: &[Step], last: Step) -> Searched<Vec<Pick>> {
    let earlier = |step: &Step| (step.parent != 0).then(|| steps[step.parent as usize]);
    let tags: Vec<u32> = std::iter::successors(Some(last), earlier)
        .map(|step| step.tag)
        .collect();
    let mut state = game.root();
    let mut children = Children::default();
    let mut picks = Vec::new();
    for &tag in tags.iter().rev() {
        picks.push(game.pick(&state, tag)?);
        game.expand(&state, false, &mut children)?;
        let child = children
            .list
            .iter()
            .find(|child| child.tag == tag)
            .ok_or(Halt::Unsure)?;
        state = children.state(*child).to_vec();
    }
    Ok(picks)
}
