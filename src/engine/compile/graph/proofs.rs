//! What can be proved of a graph's nodes: the bits that they can have, how many, and which hold or
//! exclude others.

use crate::engine::compile::register::Register;
use foldhash::HashMap;

use super::{Graph, LaneOp, NONE, Node, TRUE, UNKNOWN, size};
use crate::engine::compile::{Bits, MOST_WORDS, Word, runs};

impl Graph {
    pub(super) fn bound(&self, op: LaneOp, [a, b, c]: [Node; 3]) -> Word {
        let of = |node: Node| Bits::<MOST_WORDS, 1>::splat(&self.bounds[node.index()]);
        let bound = match op {
            LaneOp::Const(at) => return self.constants[at as usize],
            LaneOp::And => of(a) & of(b),
            LaneOp::Or | LaneOp::Xor => of(a) | of(b),
            LaneOp::Select => of(a) & of(b) | of(c),
            LaneOp::Shift => (of(a) & of(b)).shifted(of(c).int(0)),
            LaneOp::Table(at) => self.tables[at as usize]
                .iter()
                .fold(Bits::ZERO, |all, entry| all | Bits::splat(entry)),
            _ => !Bits::ZERO,
        };
        bound.0.map(|[word]| word)
    }

    /// Whether no word of their bounds has a bit of `stray`.
    pub(super) fn never(&self, a: Node, b: Node, stray: impl Fn(u64, u64) -> u64) -> bool {
        self.bounds[a.index()]
            .iter()
            .zip(&self.bounds[b.index()])
            .fold(0, |all, (&a, &b)| all | stray(a, b))
            == 0
    }

    /// A bound on how many cells a set holds.
    pub fn most_cells(&self, set: Node, effort: &mut u32) -> usize {
        *effort = effort.saturating_sub(1);
        match self.nodes[set.0 as usize] {
            (LaneOp::Const(at), _) => size(&self.constants[at as usize]),
            (LaneOp::First | LaneOp::Last | LaneOp::Cell, _) => 1,
            (LaneOp::Table(at), _) => self.tables[at as usize].iter().map(size).max().unwrap_or(0),
            _ if self.members.iter().any(|member| member.0 == set) => 1,
            _ if *effort == 0 => self.geometry.size(),
            (LaneOp::Shift, [x, ..]) => self.most_cells(x, effort),
            (LaneOp::Spread(strides), [x, ..]) => (self.strides[usize::from(strides)].len()
                * self.most_cells(x, effort))
            .min(self.geometry.size()),
            (LaneOp::Ray(strides) | LaneOp::Sight(strides), [x, ..]) => {
                let reach: usize = self.strides[usize::from(strides)]
                    .iter()
                    .map(|stride| stride.reach as usize)
                    .sum();
                (reach * self.most_cells(x, effort)).min(self.geometry.size())
            }
            (LaneOp::And, [x, y, _]) => self.most_cells(y, effort).min(self.most_cells(x, effort)),
            (LaneOp::Or, [x, y, _]) => self.most_cells(x, effort) + self.most_cells(y, effort),
            (LaneOp::Select, [which, x, y]) if self.is_uniform(which) => {
                self.most_cells(x, effort).max(self.most_cells(y, effort))
            }
            _ if set == UNKNOWN => usize::from(u16::MAX),
            _ => self.geometry.size(),
        }
    }

    /// A closer bound, found by trying each place of a cell that the set is made from.
    pub fn most_cells_given(&self, set: Node, cell: Node) -> usize {
        let most = |index: usize| {
            let mut known = HashMap::from_iter([(cell, Bits::cells(&[index as u64]))]);
            (self.cover(set, &mut known) & self.cover(self.board, &mut known))
                .count()
                .int(0) as usize
        };
        (0..self.geometry.size()).map(most).max().unwrap_or(0)
    }

    /// Cells among which a node's are.
    fn cover(
        &self,
        node: Node,
        known: &mut HashMap<Node, Bits<MOST_WORDS, 1>>,
    ) -> Bits<MOST_WORDS, 1> {
        if let Some(&cover) = known.get(&node) {
            return cover;
        }
        let mut of = |node| crate::base::budget::deeper(|| self.cover(node, known));
        let cover = match self.nodes[node.index()] {
            (LaneOp::Const(at), _) => Bits::splat(&self.constants[at as usize]),
            _ if self.is_uniform(node) => !Bits::ZERO,
            (LaneOp::And, [x, y, _]) => of(x) & of(y),
            (LaneOp::Or, [x, y, _]) | (LaneOp::Select, [_, x, y]) => of(x) | of(y),
            (LaneOp::Shift, [x, staying, distance]) => {
                (of(x) & of(staying)).shifted(of(distance).int(0))
            }
            (LaneOp::Ray(strides), [from, through, _]) => runs::rays(
                &self.strides[usize::from(strides)],
                &of(from),
                &of(through),
                false,
            ),
            (LaneOp::Sight(strides), [from, through, _]) => runs::rays(
                &self.strides[usize::from(strides)],
                &of(from),
                &of(through),
                true,
            ),
            (LaneOp::Spread(strides), [from, ..]) => {
                runs::spread(&self.strides[usize::from(strides)], &of(from))
            }
            _ => !Bits::ZERO,
        };
        known.insert(node, cover);
        cover
    }

    /// How many nodes a proof may look at. One that gives up only costs an instruction.
    /// A large graph is thousands of masks with little to prove, and must not make the user wait.
    pub(super) fn effort(&self) -> u32 {
        if self.nodes.len() < 1000 { 96 } else { 2 }
    }

    pub fn is_subset(&self, a: Node, b: Node) -> bool {
        (self.value(b).is_some() && self.never(a, b, |a, b| a & !b))
            || self.inside(a, b, &mut self.effort())
    }

    fn inside(&self, a: Node, b: Node, effort: &mut u32) -> bool {
        if a == NONE || b == TRUE || (a == b && a != UNKNOWN) {
            return true;
        }
        if *effort == 0 {
            return false;
        }
        *effort -= 1;
        let by_whole = match self.nodes[b.0 as usize] {
            (LaneOp::Or, [x, y, _]) => self.inside(a, x, effort) || self.inside(a, y, effort),
            (LaneOp::And, [x, y, _]) => self.inside(a, x, effort) && self.inside(a, y, effort),
            (LaneOp::Not, [x, ..]) => return self.apart(a, x, effort),
            (LaneOp::Const(_), _) => self.never(a, b, |a, b| a & !b),
            _ => false,
        };
        by_whole || self.by_parts(a, effort, &|part, effort| self.inside(part, b, effort))
    }

    pub(super) fn apart(&self, a: Node, b: Node, effort: &mut u32) -> bool {
        if a == NONE
            || b == NONE
            || (a != b && self.planes.contains(&a) && self.planes.contains(&b))
        {
            return true;
        }
        if *effort == 0 {
            return false;
        }
        *effort -= 1;
        match (self.nodes[a.0 as usize], self.nodes[b.0 as usize]) {
            ((LaneOp::Not, [x, ..]), _) => self.inside(b, x, effort),
            (_, (LaneOp::Not, [x, ..])) => self.inside(a, x, effort),
            _ => {
                self.by_parts(a, effort, &|part, effort| self.apart(b, part, effort))
                    || self.by_parts(b, effort, &|part, effort| self.apart(a, part, effort))
            }
        }
    }

    /// Whether something that passes to subsets holds of a node because it holds of what the node
    /// is made from.
    fn by_parts(
        &self,
        node: Node,
        effort: &mut u32,
        holds: &dyn Fn(Node, &mut u32) -> bool,
    ) -> bool {
        match self.nodes[node.0 as usize] {
            (LaneOp::And, [x, y, _]) => holds(y, effort) || holds(x, effort),
            (LaneOp::Or, [x, y, _]) | (LaneOp::Select, [_, x, y]) => {
                holds(x, effort) && holds(y, effort)
            }
            (LaneOp::First | LaneOp::Last, [x, ..])
            | (LaneOp::Ray(_), [_, x, _])
            | (LaneOp::Flips(_), [_, _, x]) => holds(x, effort),
            (LaneOp::Input(_), _) => self
                .members
                .iter()
                .any(|&(cell, set)| cell == node && holds(set, effort)),
            _ => false,
        }
    }
}
