//! The turns and mirrorings of the board under which a game's rules hold. They are found by trial,
//! and not proved.
//!
//! A candidate must map the board onto itself. Then, in positions from random play, the image of
//! the position must have the images of its moves, of its result and of each player's observation.
//! Which action is the image of which is learnt on the way, so a move may name its column by a
//! number.

mod transform;

use foldhash::{HashMap, HashSet};

use crate::base::diagnostic::Problem;
use crate::engine::actions::ActionSpace;
use crate::engine::batch::{Failure, Stepper};
use crate::engine::compile::Isa;
use crate::engine::eval::{Eval, Evaluator, Stop};
use crate::engine::tensor::Tensor;
use crate::engine::world::World;
use crate::model::position::{MoveKind, Outcome, Position, Status};
use crate::model::value::Pick;
use transform::Transform;

/// How many games are played side by side to find positions, and for how long at most.
pub(crate) const GAMES: usize = 64;
const MOST_MOVES: usize = 1500;
const MOST_STEPS: u64 = 30_000_000;
/// The positions are tried until they have had so many moves between them.
const MOVES_TRIED: usize = 25_000;
const FEWEST_POSITIONS: usize = 30;
const MOST_POSITIONS: usize = 3000;

pub(crate) struct Symmetry {
    pub name: String,
    /// For each entry of the image's observation, and each of its actions, the one that it came
    /// from.
    pub entries: Vec<u32>,
    pub actions: Vec<u32>,
    /// How many it was tried on.
    pub positions: usize,
    pub keeps_start: bool,
}

/// What random play has met.
pub(crate) struct Sample {
    /// In the order in which they are to be tried: first those to the first use of each rule, and
    /// then in turn one to the end of a game, one to a new action and one to anywhere.
    lines: Vec<Vec<Pick>>,
    /// A bit for each action that was ever legal.
    seen: Vec<u64>,
}

pub(crate) fn sample(
    games: &mut Stepper,
    actions: &ActionSpace,
    budget: &crate::base::budget::Budget,
) -> Result<Sample, Problem> {
    let [mut lines, mut ends, mut novel, mut usual] = [const { Vec::new() }; 4];
    let mut seen = vec![0; games.legal(0).len()];
    let mut rules = HashSet::default();
    let mut steps = 0;
    for step in 0..MOST_MOVES {
        for game in 0..games.len() {
            if games
                .legal(game)
                .iter()
                .zip(&seen)
                .all(|(legal, seen)| legal & !seen == 0)
            {
                continue;
            }
            let known = rules.len();
            rules.extend(games.actions(game).map(|action| rule_of(actions, action)));
            seen.iter_mut()
                .zip(games.legal(game))
                .for_each(|(seen, legal)| *seen |= legal);
            if rules.len() > known {
                lines.push(games.picks(game));
            } else if novel.len() < MOST_POSITIONS {
                novel.push(games.picks(game));
            }
        }
        usual.push(games.picks(step % games.len()));
        let mut chosen = Vec::new();
        games.random_actions(Isa::available()[0], &mut chosen);
        if let Err(Failure::Problem(problem)) = games.step(&chosen, budget) {
            return Err(problem);
        }
        for ended in games.finished.iter().take(1) {
            let line = games.picks_of_ended(ended);
            ends.extend([line[..line.len() - 1].into(), line]);
        }
        steps += games.steps();
        if steps > MOST_STEPS {
            break;
        }
    }
    // Those that were found late are the rare ones, and the usual are taken from all through play.
    novel.reverse();
    usual.sort_by_cached_key(|line| crate::engine::view::hash_of(line));
    let mut sorts = [ends, novel, usual].map(Vec::into_iter);
    while sorts.iter().any(|sort| sort.len() > 0) {
        lines.extend(sorts.iter_mut().filter_map(Iterator::next));
    }
    Ok(Sample { lines, seen })
}

fn rule_of(actions: &ActionSpace, action: u32) -> Option<usize> {
    Some(actions.pick(action)??.0)
}

/// The identity is first.
pub(crate) fn symmetries(
    evaluator: &mut Evaluator,
    tensor: &Tensor,
    actions: &ActionSpace,
    sample: &Sample,
) -> Eval<Vec<Symmetry>> {
    let images = 2 * tensor.geometry.lattice().orthogonal().len();
    let mut candidates: Vec<Candidate> = (0..images)
        .filter_map(|n| Candidate::new(tensor, n))
        .collect();
    let mut positions = 0;
    let mut moves = 0;
    for line in &sample.lines {
        if positions >= MOST_POSITIONS || positions >= FEWEST_POSITIONS && moves >= MOVES_TRIED {
            break;
        }
        // A line ends with a player to move, so chance's positions are those just before that.
        let drawn = line
            .iter()
            .rev()
            .take_while(|pick| actions.action(pick).is_none())
            .count();
        for length in [line.len(), line.len() - drawn]
            .into_iter()
            .take(1 + drawn.min(1))
        {
            let start = evaluator.machine.position.snapshot();
            let position = evaluator.in_position(start, |this| {
                line[..length]
                    .iter()
                    .try_for_each(|pick| this.make_pick(pick).map(drop))?;
                Ok::<_, Stop>(this.machine.position.snapshot())
            })?;
            let ours = Study::of(evaluator, tensor, actions, position.clone())?;
            let mut kept = Vec::new();
            for mut candidate in candidates {
                let image = candidate.transform.position(evaluator.world, &position);
                match Study::of(evaluator, tensor, actions, image) {
                    Ok(theirs) if candidate.fits(evaluator.world, actions, &ours, &theirs) => {
                        kept.push(candidate)
                    }
                    Err(Stop::Failed(problem)) if problem.is_cut_short() => {
                        return Err(problem.into());
                    }
                    _ => {}
                }
            }
            candidates = kept;
            positions += 1;
            moves += ours.moves.len();
        }
    }
    let start = &evaluator.machine.position;
    let finish = |candidate: Candidate| {
        Some(Symmetry {
            name: candidate.transform.name(),
            actions: candidate.sources(actions, &sample.seen)?,
            keeps_start: candidate.transform.position(evaluator.world, start) == *start,
            entries: candidate.entries,
            positions,
        })
    };
    let mut found: Vec<Symmetry> = Vec::new();
    for symmetry in candidates.into_iter().filter_map(finish) {
        if found
            .iter()
            .all(|known| (&known.entries, &known.actions) != (&symmetry.entries, &symmetry.actions))
        {
            found.push(symmetry);
        }
    }
    Ok(found)
}

/// All that the rules say of one position.
struct Study {
    /// Each one's action, or for chance its weight; and the position that it leaves.
    moves: Vec<(Result<u32, u128>, Position)>,
    outcome: Option<Outcome>,
    payoffs: Vec<i64>,
    observations: Vec<Vec<i64>>,
}

impl Study {
    fn of(
        evaluator: &mut Evaluator,
        tensor: &Tensor,
        actions: &ActionSpace,
        mut position: Position,
    ) -> Eval<Self> {
        // An image has no past, so neither may the original.
        position.note(position.turn, MoveKind::Start);
        position.status = Status::Unknown;
        evaluator.in_position(position, |this| {
            let mut moves = Vec::new();
            let outcome = this.each_move(&mut |this, legal| {
                let name = actions
                    .action(&this.name(legal).pick())
                    .ok_or(this.machine.odds());
                this.conclude(legal.again)?;
                moves.push((name, this.machine.position.without_past()));
                Ok(true)
            })?;
            let payoffs = outcome.map_or(Ok(Vec::new()), |outcome| this.payoffs(outcome))?;
            let mut observations = vec![vec![0; tensor.len()]; this.world.turns().into()];
            for (viewer, entries) in (0..).zip(&mut observations) {
                this.observe_planes(tensor, viewer, entries)?;
            }
            Ok(Self {
                moves,
                outcome,
                payoffs,
                observations,
            })
        })
    }
}

struct Candidate {
    transform: Transform,
    entries: Vec<u32>,
    /// For each action that has been legal, those that could be its image.
    images: HashMap<u32, Vec<u32>>,
}

impl Candidate {
    fn new(tensor: &Tensor, n: usize) -> Option<Self> {
        let transform = Transform::new(tensor.geometry, n)?;
        let size = tensor.geometry.size();
        let mut entries = vec![0; tensor.len()];
        for (from, plane) in tensor.planes.iter().enumerate() {
            let to = match plane.heading {
                Some((first, dir)) => tensor
                    .planes
                    .iter()
                    .position(|other| other.heading == Some((first, transform.dir(dir))))?,
                None => from,
            };
            for (cell, &image) in transform.cells.iter().enumerate() {
                entries[to * size + image as usize] = (from * size + cell) as u32;
            }
        }
        Some(Self {
            transform,
            entries,
            images: HashMap::default(),
        })
    }

    fn fits(&mut self, world: &World, actions: &ActionSpace, ours: &Study, theirs: &Study) -> bool {
        let looks_alike = |(ours, theirs): (&Vec<i64>, &Vec<i64>)| {
            self.entries
                .iter()
                .map(|&from| &ours[from as usize])
                .eq(theirs)
        };
        if (ours.outcome, &ours.payoffs, ours.moves.len())
            != (theirs.outcome, &theirs.payoffs, theirs.moves.len())
            || !ours
                .observations
                .iter()
                .zip(&theirs.observations)
                .all(looks_alike)
        {
            return false;
        }
        // For each position that the image leads to: by which actions, and with what weight.
        let mut results: HashMap<&Position, (Vec<u32>, u128)> = HashMap::default();
        for (name, position) in &theirs.moves {
            let result = results.entry(position).or_default();
            match *name {
                Ok(action) => result.0.push(action),
                Err(weight) => result.1 += weight,
            }
        }
        let mut weights: HashMap<&Position, u128> = HashMap::default();
        for (name, position) in &ours.moves {
            let Some((&image, (leading, _))) =
                results.get_key_value(&self.transform.position(world, position))
            else {
                return false;
            };
            match *name {
                Ok(action) => {
                    let is_alike =
                        |other: &u32| rule_of(actions, *other) == rule_of(actions, action);
                    let images = self
                        .images
                        .entry(action)
                        .or_insert_with(|| leading.iter().copied().filter(is_alike).collect());
                    images.retain(|image| leading.contains(image));
                    if images.is_empty() {
                        return false;
                    }
                }
                Err(weight) => *weights.entry(image).or_default() += weight,
            }
        }
        results
            .iter()
            .all(|(position, result)| weights.get(position).copied().unwrap_or(0) == result.1)
    }

    /// For each action, the one whose image it is.
    ///
    /// The plain image of an action has the images of its cells and directions. That is taken
    /// unless play has ruled it out; and then each action of the rule that was ever legal must have
    /// been tried.
    fn sources(&self, actions: &ActionSpace, seen: &[u64]) -> Option<Vec<u32>> {
        const FREE: u32 = u32::MAX;
        let plain = |action: u32| {
            let image = actions.pick(action)?.map(|(rule, values)| {
                (
                    rule,
                    values
                        .iter()
                        .map(|value| self.transform.value(value))
                        .collect(),
                )
            });
            actions.action(&image)
        };
        let is_plain = |action: u32| {
            plain(action).filter(|image| {
                self.images
                    .get(&action)
                    .is_none_or(|images| images.contains(image))
            })
        };
        let odd_rules: HashSet<_> = self
            .images
            .keys()
            .filter(|&&action| is_plain(action).is_none())
            .map(|&action| rule_of(actions, action))
            .collect();
        let mut sources = vec![FREE; actions.count() as usize];
        let mut imageless = Vec::new();
        for action in 0..actions.count() {
            let is_odd = odd_rules.contains(&rule_of(actions, action));
            let was_legal = seen[action as usize / 64] >> (action % 64) & 1 != 0
                || self.images.contains_key(&action);
            let image = match is_plain(action) {
                _ if is_odd && was_legal => *self
                    .images
                    .get(&action)?
                    .iter()
                    .find(|&&image| sources[image as usize] == FREE)?,
                Some(image) if !is_odd => image,
                _ if was_legal => return None,
                _ => {
                    imageless.push(action);
                    continue;
                }
            };
            (std::mem::replace(&mut sources[image as usize], action) == FREE).then_some(())?;
        }
        // These were never legal, so any of those that are left will do.
        for (source, action) in sources
            .iter_mut()
            .filter(|source| **source == FREE)
            .zip(imageless)
        {
            *source = action;
        }
        Some(sources)
    }
}
