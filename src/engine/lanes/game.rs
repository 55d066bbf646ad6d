//! What the searches ask, answered with lanes.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use super::apply::{group_of, values};
use super::simulate::Purpose;
use super::turn::Outcomes;
use super::{LaneMachine, each};
use crate::base::budget::Budget;
use crate::engine::compile::outcome_code;
use crate::engine::tree::lines::Lines;
use crate::engine::tree::playout::{Finishes, Playouts};
use crate::engine::tree::{
    Child, Children, GameTree, Halt, Header, Searched, Tally, TurnsLeft, first_goal_of_each,
};
use crate::lang::ir::Tier;
use crate::model::position::Outcome;
use crate::model::value::Pick;

impl<const W: usize, const L: usize> GameTree for LaneMachine<'_, W, L> {
    fn root(&mut self) -> Vec<u64> {
        [self.setup.root.word()]
            .into_iter()
            .chain(self.start())
            .collect()
    }

    #[inline]
    fn identity<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[..1 + self.now.len() * W]
    }

    fn expand(
        &mut self,
        state: &[u64],
        replies: bool,
        children: &mut Children,
    ) -> Searched<Option<Outcome>> {
        self.isa.run(
            #[inline(always)]
            |_| self.children(state, replies, children),
        )
    }

    fn expand_all(
        &mut self,
        states: &Children,
        prunes: bool,
        children: &mut Children,
        ends: &mut Vec<usize>,
    ) -> Searched<()> {
        let is_plain = |player: u8| {
            !self.being_stuck_counts(player) && !self.sides[usize::from(player)].has_free
        };
        if self.record.is_some() || !(0..self.world.turns()).all(is_plain) {
            return crate::engine::tree::expand_each(self, states, prunes, children, ends);
        }
        self.isa
            .run(
                #[inline(always)]
                |_| self.all_children(states, prunes, children, ends),
            )
            .inspect_err(|_| ends.clear())
    }

    fn is_hopeless(&mut self, state: &[u64]) -> Searched<bool> {
        self.load(state);
        self.next.clone_from(&self.now);
        Ok(self.hopeless_lanes(1)? != 0)
    }

    fn outcome(&mut self, state: &[u64]) -> Searched<Option<Outcome>> {
        let Header {
            turn,
            outcome: None,
        } = Header::read(state)
        else {
            return Ok(Header::read(state).outcome);
        };
        self.load(state);
        let goes_on = self.has_move(turn, 1)? != 0 || self.passers(turn, 1, Outcomes::Wanted)? != 0;
        Ok((!goes_on).then(|| self.stuck_outcome(turn, 0)))
    }

    fn pick(&mut self, state: &[u64], tag: u32) -> Searched<Pick> {
        let group = &self.side(Header::read(state).turn).groups[group_of(tag)];
        Ok(group
            .rule
            .map(|rule| (rule, values(group, tag, self.compiled.geometry).collect())))
    }

    fn margin(&mut self, state: &[u64]) -> Searched<i64> {
        self.load(state);
        self.score(1, false)?;
        self.lead(0).ok_or(Halt::Unsure)
    }

    fn advantages(&mut self, states: &Children, advantages: &mut Vec<i64>) -> Searched<()> {
        let players = usize::from(self.world.turns());
        let runner = self.advantages.as_mut().ok_or(Halt::Unsure)?;
        for batch in states.list.chunks(L) {
            let mut going = 0;
            for (lane, &one) in batch.iter().enumerate() {
                let state = states.state(one);
                going |= u64::from(Header::read(state).outcome.is_none()) << lane;
                for (register, words) in runner.inputs().iter_mut().zip(state[1..].chunks_exact(W))
                {
                    register.set_lane(lane, words);
                }
            }
            super::run(runner, self.isa, &[], going)?;
            for lane in 0..batch.len() {
                advantages.extend((0..players).map(|player| runner.output(player).int(lane)));
            }
        }
        Ok(())
    }

    fn estimates(&mut self, states: &Children, estimates: &mut Vec<i64>) -> Searched<()> {
        for batch in states.list.chunks(L) {
            let mut greatest = [0; L];
            for runner in &mut self.estimates {
                for (lane, &one) in batch.iter().enumerate() {
                    for (register, words) in runner
                        .inputs()
                        .iter_mut()
                        .zip(states.state(one)[1..].chunks_exact(W))
                    {
                        register.set_lane(lane, words);
                    }
                }
                super::run(runner, self.isa, &[], super::first_lanes(batch.len()))?;
                greatest =
                    std::array::from_fn(|lane| greatest[lane].max(runner.output(0).int(lane)));
            }
            estimates.extend(&greatest[..batch.len()]);
        }
        Ok(())
    }

    fn without_line<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[..1 + (self.now.len() - usize::from(self.record.is_some())) * W]
    }

    fn lines(&self) -> Option<&Lines> {
        self.record.as_ref().map(|_| &self.setup.lines)
    }

    fn meets_goal(&mut self, state: &[u64]) -> Searched<bool> {
        let Header { turn, mut outcome } = Header::read(state);
        if self
            .setup
            .goals
            .get(usize::from(turn))
            .is_some_and(|goal| goal.needs_outcome)
            && !self.world.players.is_empty()
        {
            outcome = self.outcome(state)?;
        }
        let Some(runner) = &mut self.sides[usize::from(turn)].goal else {
            return Ok(false);
        };
        let (position, result) = runner.inputs().split_at_mut(self.now.len());
        for (register, words) in position.iter_mut().zip(state[1..].chunks_exact(W)) {
            register.set_lane(0, words);
        }
        result[0].0[0][0] = outcome_code(outcome);
        super::run(runner, self.isa, &[], 1).map(|()| runner.output(0).int(0) != 0)
    }

    fn first_goal(&mut self, states: &Children) -> Searched<Option<usize>> {
        let is_alike = |a: &Child, b: &Child| states.state(*a)[0] == states.state(*b)[0];
        let mut before = 0;
        for batch in states
            .list
            .chunk_by(is_alike)
            .flat_map(|alike| alike.chunks(L))
        {
            let found = match self.goal_lanes(states, batch) {
                Ok(Some(lanes)) => each(lanes).next(),
                // What is unsure may come after the goal.
                Ok(None) | Err(Halt::Unsure) => first_goal_of_each(self, states, batch)?,
                Err(halt) => return Err(halt),
            };
            if let Some(at) = found {
                return Ok(Some(before + at));
            }
            before += batch.len();
        }
        Ok(None)
    }

    fn facts(&self, state: &[u64], facts: &mut Vec<u64>) {
        for (n, (words, start)) in state[1..]
            .chunks_exact(W)
            .zip(&self.setup.start)
            .enumerate()
        {
            for w in 0..W {
                for bit in each(words[w] ^ start[w]) {
                    facts.push(((n * W + w) * 64 + bit) as u64);
                }
            }
        }
    }

    fn restore(&self, facts: &mut [u64], state: &mut Vec<u64>) {
        let start = state.len();
        for word in &self.setup.start {
            state.extend_from_slice(&word[..W]);
        }
        for &fact in facts.iter() {
            state[start + fact as usize / 64] ^= 1 << (fact % 64);
        }
    }

    fn perft(&mut self, state: &[u64], left: TurnsLeft, ways: &AtomicU64) -> Searched<()> {
        self.isa.run(
            #[inline(always)]
            |_| self.count_ways(state, left, ways),
        )
    }

    fn simulate(&mut self, games: Range<u64>, seed: u64, tally: &mut Tally) -> Searched<()> {
        let Some(outcome) = self.setup.root.outcome else {
            return self.play(games, seed, Purpose::Tally(tally));
        };
        if self.out.is_some() || self.payoffs.is_some() {
            return Err(Halt::Unsure);
        }
        for _ in games {
            tally.record(outcome, 0);
        }
        Ok(self.budget.spend(L)?)
    }

    fn play_out(&mut self, playouts: Playouts, finishes: &mut Finishes) -> Searched<()> {
        let numbers = playouts.first..playouts.first + playouts.starts.len() as u64;
        self.play(
            numbers,
            playouts.seed,
            Purpose::Playouts(playouts, finishes),
        )
    }

    fn weights(&mut self, state: &[u64], children: &Children) -> Searched<Vec<u128>> {
        let groups = &self.side(Header::read(state).turn).groups;
        let weight = |child: &Child| {
            let group = &groups[group_of(child.tag)];
            group
                .rule
                .filter(|&rule| self.world.rules[rule].tier == Tier::Chance)
                .map(|_| group.weight.into())
        };
        Ok(children.list.iter().map_while(weight).collect())
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }
}

impl<const W: usize, const L: usize> LaneMachine<'_, W, L> {
    /// Which of some states with one header meet the goal. `None` if they must be asked one by one.
    fn goal_lanes(&mut self, states: &Children, batch: &[Child]) -> Searched<Option<u64>> {
        let Header { turn, outcome } = Header::read(states.state(batch[0]));
        let lanes = super::first_lanes(batch.len());
        let Some(goal) = self
            .setup
            .goals
            .get(usize::from(turn))
            .filter(|_| self.record.is_none())
        else {
            return Ok(None);
        };
        for (lane, &one) in batch.iter().enumerate() {
            self.load_lane(lane, states.state(one));
        }
        let may_be_stuck =
            goal.needs_outcome && outcome.is_none() && !self.world.players.is_empty();
        if may_be_stuck && self.has_move(turn, lanes)? != lanes {
            return Ok(None);
        }
        let Some(runner) = &mut self.sides[usize::from(turn)].goal else {
            return Ok(None);
        };
        runner.inputs()[self.now.len()] =
            crate::engine::compile::Bits::ints(|_| outcome_code(outcome) as i64);
        super::run(runner, self.isa, &self.now, lanes)
            .map(|()| Some(runner.output(0).lanes() & lanes))
    }
}
