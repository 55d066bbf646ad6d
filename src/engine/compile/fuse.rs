//! Makes one instruction of several.
//!
//! A plain instruction costs little to work out, and mostly to fetch and to pass through memory. So
//! a union or an intersection takes in the operands that nothing else reads, as long as no skip or
//! loop lies between them.

use super::graph::{Graph, LaneOp, Node};
use super::program::uses;
use super::schedule::{Operands, Scheduled};

/// All of an instruction's operands are held at once, and more would crowd the first-level cache.
const MOST_OPERANDS: usize = 24;
/// A stretch that costs less than this is run, since skipping it would be no quicker.
const LEAST_SKIPPED: usize = 6;

pub(super) fn fuse(graph: &Graph, steps: Vec<Scheduled>, outputs: &[Node]) -> Vec<Scheduled> {
    let steps = without_short_skips(steps);
    let mut readers = vec![0_u32; graph.nodes.len()];
    for node in uses(graph, &steps).iter().flatten().chain(outputs) {
        readers[node.index()] += 1;
    }
    let mut fuser = Fuser {
        graph,
        readers,
        places: vec![0; graph.nodes.len()],
        steps: Vec::new(),
        stretch: 1,
    };
    for step in steps {
        let step = match step {
            Scheduled::Node(node, op, operands) => {
                fuser.places[node.index()] = fuser.steps.len();
                let (op, operands) = fuser.widened(op, &operands).unwrap_or((op, operands));
                Scheduled::Node(node, op, operands)
            }
            boundary => {
                fuser.stretch = fuser.steps.len();
                boundary
            }
        };
        fuser.steps.push(Some(step));
    }
    fuser.steps.into_iter().flatten().map(shortest).collect()
}

fn without_short_skips(steps: Vec<Scheduled>) -> Vec<Scheduled> {
    // For each skip that is open, its place and the cost before it.
    let mut kept = Vec::new();
    let mut open = Vec::new();
    let mut cost = 0;
    for step in steps {
        match step {
            Scheduled::Node(_, op, _) => cost += op.cost(),
            Scheduled::Enter(_) | Scheduled::Leave(_) => cost += LEAST_SKIPPED,
            Scheduled::Unless(_) => open.push((kept.len(), cost)),
            Scheduled::Join => {
                if let Some((place, _)) = open
                    .pop()
                    .filter(|(_, before)| cost - before < LEAST_SKIPPED)
                {
                    kept.remove(place);
                    continue;
                }
            }
        }
        kept.push(step);
    }
    kept
}

struct Fuser<'g> {
    graph: &'g Graph,
    readers: Vec<u32>,
    /// Of each node's step.
    places: Vec<usize>,
    /// `None` for one that a later step has taken in.
    steps: Vec<Option<Scheduled>>,
    /// Where the last skip or loop began or ended.
    stretch: usize,
}

/// How many operands a term of each kind has. An intersection's kinds are plain and negated.
const UNION_TERMS: [usize; 4] = [1, 2, 2, 3];
const INTERSECTION_TERMS: [usize; 2] = [1, 1];

/// An instruction's operands, by the kind of their term.
type Terms<'o, const N: usize> = [&'o [Node]; N];

fn split<const N: usize>(
    mut operands: &[Node],
    counts: [u8; N],
    sizes: [usize; N],
) -> Terms<'_, N> {
    std::array::from_fn(|kind| {
        operands
            .split_off(..usize::from(counts[kind]) * sizes[kind])
            .unwrap_or_default()
    })
}

fn union_terms(op: LaneOp, operands: &[Node]) -> Option<Terms<'_, 4>> {
    let counts = match op {
        LaneOp::Union(counts) => counts,
        LaneOp::Or if operands[0] != operands[1] => [2, 0, 0, 0],
        LaneOp::And => [0, 1, 0, 0],
        LaneOp::AndNot => [0, 0, 1, 0],
        LaneOp::Meets => [0, 0, 0, 1],
        _ => return None,
    };
    Some(split(operands, counts, UNION_TERMS))
}

fn intersection_terms(op: LaneOp, operands: &[Node]) -> Option<Terms<'_, 2>> {
    let counts = match op {
        LaneOp::Intersection(counts) => counts,
        LaneOp::And => [2, 0],
        LaneOp::AndNot => [1, 1],
        LaneOp::Not => [0, 1],
        _ => return None,
    };
    Some(split(operands, counts, INTERSECTION_TERMS))
}

impl Fuser<'_> {
    /// An `And` with a constant has a form of its own, which spares a register.
    fn stays_alone(&self, op: LaneOp, operands: &[Node]) -> bool {
        op == LaneOp::And
            && operands[..2]
                .iter()
                .any(|&operand| self.graph.value(operand).is_some())
    }

    fn widened(&mut self, op: LaneOp, operands: &[Node]) -> Option<(LaneOp, Operands)> {
        match op {
            LaneOp::Or => {
                let (counts, operands) =
                    self.gather(union_terms(op, operands)?, union_terms, UNION_TERMS)?;
                Some((LaneOp::Union(counts), operands))
            }
            LaneOp::And | LaneOp::AndNot if !self.stays_alone(op, operands) => {
                let own = intersection_terms(op, operands)?;
                let (counts, operands) =
                    self.gather(own, intersection_terms, INTERSECTION_TERMS)?;
                Some((LaneOp::Intersection(counts), operands))
            }
            _ => None,
        }
    }

    /// Puts their terms in the place of the plain operands that can be taken in, if there are any.
    fn gather<const N: usize>(
        &mut self,
        own: Terms<N>,
        terms_of: fn(LaneOp, &[Node]) -> Option<Terms<'_, N>>,
        sizes: [usize; N],
    ) -> Option<([u8; N], Operands)> {
        let mut kinds: [Operands; N] = std::array::from_fn(|kind| {
            if kind == 0 {
                Operands::new()
            } else {
                own[kind].into()
            }
        });
        let mut is_wider = false;
        for &operand in own[0] {
            let place = self.places[operand.index()];
            let room = MOST_OPERANDS.saturating_sub(kinds.iter().map(Operands::len).sum());
            if let Some(Some(Scheduled::Node(_, op, operands))) =
                self.steps.get(place).filter(|_| place >= self.stretch)
                && self.readers[operand.index()] == 1
                && operands.len() <= room
                && !self.stays_alone(*op, operands)
                && let Some(terms) = terms_of(*op, operands)
            {
                for (kind, terms) in kinds.iter_mut().zip(terms) {
                    kind.extend_from_slice(terms);
                }
                self.steps[place] = None;
                is_wider = true;
            } else {
                kinds[0].push(operand);
            }
        }
        let counts = std::array::from_fn(|kind| (kinds[kind].len() / sizes[kind]) as u8);
        is_wider.then(|| (counts, kinds.into_iter().flatten().collect()))
    }
}

/// Three operands or fewer fit in the instruction itself.
fn shortest(step: Scheduled) -> Scheduled {
    let Scheduled::Node(node, op, operands) = step else {
        return step;
    };
    let op = match op {
        LaneOp::Union([3, 0, 0, 0]) => LaneOp::OrOr,
        LaneOp::Union([1, 1, 0, 0]) => LaneOp::OrAnd,
        LaneOp::Union([1, 0, 1, 0]) => LaneOp::OrAndNot,
        LaneOp::Intersection([3, 0]) => LaneOp::AndAnd,
        LaneOp::Intersection([2, 1]) => LaneOp::AndAndNot,
        LaneOp::Intersection([1, 2]) => LaneOp::AndNotNot,
        LaneOp::Intersection([1, 1]) => LaneOp::AndNot,
        other => other,
    };
    Scheduled::Node(node, op, operands)
}
