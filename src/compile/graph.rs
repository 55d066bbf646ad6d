//! Straight-line code as a graph in which equal nodes are one node, simplified as it is built.

use foldhash::HashMap;

use super::{Bits, MOST_WORDS, Word};
use crate::grid::{Band, CellSet, Dir, Geometry};
use crate::ir::Arithmetic;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) struct Node(pub u32);

/// No cells, false, and zero.
pub(super) const NONE: Node = Node(0);
pub(super) const TRUE: Node = Node(1);
/// Something that depends on the anchor in a way that no mask can say. It spreads to whatever is made from it.
pub(super) const UNKNOWN: Node = Node(2);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub(super) enum Op {
    Unknown,
    /// An index into the graph's constants.
    Const(u32),
    Input(u32),
    Not,
    And,
    /// Made only when a program is laid out.
    AndNot,
    /// Likewise: the third operand if the first two share a cell, and otherwise nothing.
    Meets,
    Or,
    Xor,
    Select,
    Any,
    First,
    Last,
    Count,
    Index,
    Arithmetic(Arithmetic),
    Less,
    /// Operands: a set, the cells that stay on the board, and the distance.
    Shift,
    /// The same, with a distance for each lane. Made only when programs are merged.
    ShiftEach,
    // Whole operations. Each names a list of strides.
    /// From own and opposing pieces, the cells from which something would flip.
    Flippable(u16),
    /// From a cell, own and opposing pieces, what flips.
    Flips(u16),
    Line(u16, u16),
    Flood(u16),
}

/// One step in one direction.
#[derive(Clone, PartialEq, Debug)]
pub(super) struct Stride {
    /// The cells that the step can arrive at.
    pub arrivals: Word,
    pub distance: i64,
    /// The most steps that fit on the board.
    pub reach: u32,
}

pub(super) struct Graph {
    pub geometry: Geometry,
    pub nodes: Vec<(Op, [Node; 3])>,
    pub constants: Vec<Word>,
    pub strides: Vec<Vec<Stride>>,
    pub board: Node,
    /// Whether each node is all bits or none.
    uniform: Vec<bool>,
    known: HashMap<(Op, [Node; 3]), Node>,
    known_constants: HashMap<Word, Node>,
    bands: HashMap<Dir, Vec<(Node, Node)>>,
    /// Nodes that are known to hold one cell, each with a set that it is in.
    members: Vec<(Node, Node)>,
    /// Nodes of which no two share a cell.
    planes: Vec<Node>,
}

pub(super) fn word_of(set: &CellSet) -> Word {
    let mut word = Word::default();
    set.iter().for_each(|index| word[index as usize / 64] |= 1 << (index % 64));
    word
}

pub(super) fn int_word(n: i64) -> Word {
    std::array::from_fn(|w| if w == 0 { n as u64 } else { 0 })
}

impl Graph {
    pub fn new(geometry: Geometry) -> Self {
        let (nodes, constants, strides, uniform, known, known_constants, bands, members, planes) = Default::default();
        let mut graph = Self {
            geometry,
            nodes,
            constants,
            strides,
            board: NONE,
            uniform,
            known,
            known_constants,
            bands,
            members,
            planes,
        };
        graph.constant([0; MOST_WORDS]);
        graph.constant([!0; MOST_WORDS]);
        graph.push(Op::Unknown, [NONE; 3], false);
        graph.board = graph.cells(&CellSet::from_words(geometry, |_| !0));
        graph
    }

    fn push(&mut self, op: Op, operands: [Node; 3], uniform: bool) -> Node {
        *self.known.entry((op, operands)).or_insert_with(|| {
            self.nodes.push((op, operands));
            self.uniform.push(uniform);
            Node(self.nodes.len() as u32 - 1)
        })
    }

    /// A node with no simplification.
    pub fn apply(&mut self, op: Op, operands: [Node; 3]) -> Node {
        if operands.contains(&UNKNOWN) {
            return UNKNOWN;
        }
        let bitwise = matches!(op, Op::Not | Op::And | Op::Or | Op::Xor | Op::Select);
        let uniform = matches!(op, Op::Any | Op::Less | Op::Line(..))
            || (bitwise && operands.iter().all(|&node| self.is_uniform(node)));
        self.push(op, operands, uniform)
    }

    pub fn constant(&mut self, word: Word) -> Node {
        if let Some(&node) = self.known_constants.get(&word) {
            return node;
        }
        self.constants.push(word);
        let node = self.push(Op::Const(self.constants.len() as u32 - 1), [NONE; 3], self.nodes.len() < 2);
        self.known_constants.insert(word, node);
        node
    }

    pub fn cells(&mut self, set: &CellSet) -> Node {
        self.constant(word_of(set))
    }

    pub fn int(&mut self, n: i64) -> Node {
        self.constant(int_word(n))
    }

    pub fn input(&mut self, register: usize, uniform: bool) -> Node {
        self.push(Op::Input(register as u32), [NONE; 3], uniform)
    }

    /// An input that holds the cells of one kind of piece.
    pub fn plane(&mut self, register: usize) -> Node {
        let node = self.input(register, false);
        self.planes.push(node);
        node
    }

    /// Notes that `cell` holds one cell, which is in `set`.
    pub fn assume_member(&mut self, cell: Node, set: Node) {
        self.members.push((cell, set));
    }

    pub fn value(&self, node: Node) -> Option<&Word> {
        if let Op::Const(at) = self.nodes[node.0 as usize].0 { Some(&self.constants[at as usize]) } else { None }
    }

    pub fn is_uniform(&self, node: Node) -> bool {
        self.uniform[node.0 as usize]
    }

    fn folded(&mut self, a: Node, b: Node, op: fn(u64, u64) -> u64) -> Option<Node> {
        let (a, b) = (self.value(a)?, self.value(b)?);
        let word = std::array::from_fn(|w| op(a[w], b[w]));
        Some(self.constant(word))
    }

    pub fn not(&mut self, a: Node) -> Node {
        match self.nodes[a.0 as usize] {
            (Op::Not, [inner, ..]) => inner,
            _ => self.folded(a, a, |a, _| !a).unwrap_or_else(|| self.apply(Op::Not, [a, NONE, NONE])),
        }
    }

    pub fn and(&mut self, a: Node, b: Node) -> Node {
        match () {
            _ if self.is_subset(a, b) => a,
            _ if self.is_subset(b, a) => b,
            _ if self.apart(a, b, &mut self.effort()) => NONE,
            _ => self.folded(a, b, |a, b| a & b).unwrap_or_else(|| self.apply(Op::And, [a, b, NONE])),
        }
    }

    pub fn or(&mut self, a: Node, b: Node) -> Node {
        let negates = |a: Node, b| self.nodes[a.0 as usize] == (Op::Not, [b, NONE, NONE]);
        match () {
            _ if self.is_subset(a, b) => b,
            _ if self.is_subset(b, a) => a,
            _ if negates(a, b) || negates(b, a) => TRUE,
            _ => self.folded(a, b, |a, b| a | b).unwrap_or_else(|| self.apply(Op::Or, [a, b, NONE])),
        }
    }

    pub fn without(&mut self, a: Node, b: Node) -> Node {
        let others = self.not(b);
        self.and(a, others)
    }

    pub fn xor(&mut self, a: Node, b: Node) -> Node {
        match (a, b) {
            (NONE, other) | (other, NONE) => other,
            (TRUE, other) | (other, TRUE) => self.not(other),
            _ if a == b && a != UNKNOWN => NONE,
            _ => self.folded(a, b, |a, b| a ^ b).unwrap_or_else(|| self.apply(Op::Xor, [a, b, NONE])),
        }
    }

    /// Bit by bit.
    pub fn select(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        match (condition, then, otherwise) {
            (TRUE, ..) => then,
            (NONE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, _, NONE) => self.and(condition, then),
            (_, NONE, _) => self.without(otherwise, condition),
            (_, TRUE, _) => self.or(condition, otherwise),
            _ => self.apply(Op::Select, [condition, then, otherwise]),
        }
    }

    /// One whole value or the other, which can be said only if the condition is the same for every anchor.
    pub fn choose(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        if self.is_uniform(condition) || then == otherwise { self.select(condition, then, otherwise) } else { UNKNOWN }
    }

    pub fn any(&mut self, set: Node) -> Node {
        match self.nodes[set.0 as usize] {
            _ if self.is_uniform(set) => set,
            (Op::Const(_), _) => TRUE,
            (Op::First | Op::Last, [inner, ..]) => self.any(inner),
            _ if self.members.iter().any(|member| member.0 == set) => TRUE,
            _ => self.apply(Op::Any, [set, NONE, NONE]),
        }
    }

    /// Whether two ints, or two sets, are the same.
    pub fn same(&mut self, a: Node, b: Node) -> Node {
        let difference = self.xor(a, b);
        let differ = self.any(difference);
        self.not(differ)
    }

    /// `First`, `Last`, `Count` or `Index`.
    pub fn of_set(&mut self, op: Op, set: Node) -> Node {
        if set == NONE { NONE } else { self.apply(op, [set, NONE, NONE]) }
    }

    /// The cells one step on from those of a set.
    pub fn shift(&mut self, set: Node, dir: Dir) -> Node {
        if set == NONE || dir == Dir::ZERO {
            return set;
        }
        if !self.bands.contains_key(&dir) {
            let geometry = self.geometry;
            let band = |band: Band| {
                (self.cells(&CellSet::rectangle(geometry, band.columns, band.lines)), self.int(band.distance))
            };
            let bands = geometry.bands(dir).map(band).collect();
            self.bands.insert(dir, bands);
        }
        self.bands[&dir].clone().into_iter().fold(NONE, |all, (staying, distance)| {
            let moved = match [set, staying, distance]
                .map(|node| self.value(node).map(|word| Bits::<MOST_WORDS, 1>::splat(word)))
            {
                [Some(set), Some(staying), Some(distance)] => {
                    self.constant((set & staying).shifted(distance.int(0)).0.map(|[word]| word))
                }
                _ => self.apply(Op::Shift, [set, staying, distance]),
            };
            self.or(all, moved)
        })
    }

    /// Names the strides of some directions: one for each, or on a wrapped board up to four.
    pub fn strides(&mut self, dirs: impl IntoIterator<Item = Dir>) -> u16 {
        let geometry = self.geometry;
        let stride = |dir: Dir, band: Band| {
            let steps =
                |length: u16, step: i32| (u32::from(length) - 1).checked_div(step.unsigned_abs()).unwrap_or(u32::MAX);
            let arrivals = word_of(&CellSet::rectangle(geometry, band.columns, band.lines).spread([dir]));
            Stride {
                arrivals,
                distance: band.distance,
                reach: steps(geometry.width, dir.right).min(steps(geometry.height, dir.up)),
            }
        };
        let moving = dirs.into_iter().filter(|&dir| dir != Dir::ZERO);
        let strides: Vec<Stride> =
            moving.flat_map(|dir| geometry.bands(dir).map(move |band| stride(dir, band))).collect();
        let at = self.strides.iter().position(|known| *known == strides).unwrap_or(self.strides.len());
        self.strides.extend((at == self.strides.len()).then_some(strides));
        at as u16
    }

    /// A bound on how many cells a set holds.
    pub fn most_cells(&self, set: Node, effort: &mut u32) -> usize {
        *effort = effort.saturating_sub(1);
        match self.nodes[set.0 as usize] {
            (Op::Const(at), _) => self.constants[at as usize].iter().map(|word| word.count_ones() as usize).sum(),
            (Op::First | Op::Last, _) => 1,
            _ if self.members.iter().any(|member| member.0 == set) => 1,
            _ if *effort == 0 => self.geometry.size(),
            (Op::Shift, [x, ..]) => self.most_cells(x, effort),
            (Op::And, [x, y, _]) => self.most_cells(y, effort).min(self.most_cells(x, effort)),
            (Op::Or, [x, y, _]) => self.most_cells(x, effort) + self.most_cells(y, effort),
            (Op::Select, [which, x, y]) if self.is_uniform(which) => {
                self.most_cells(x, effort).max(self.most_cells(y, effort))
            }
            _ if set == UNKNOWN => usize::from(u16::MAX),
            _ => self.geometry.size(),
        }
    }

    /// How many nodes a proof may look at. One that gives up only costs an instruction.
    /// A large graph is thousands of masks with little to prove, and must not make the user wait.
    fn effort(&self) -> u32 {
        if self.nodes.len() < 1000 { 96 } else { 2 }
    }

    fn is_subset(&self, a: Node, b: Node) -> bool {
        self.inside(a, b, &mut self.effort())
    }

    fn inside(&self, a: Node, b: Node, effort: &mut u32) -> bool {
        if a == NONE || b == TRUE || (a == b && a != UNKNOWN) || (b == self.board && self.planes.contains(&a)) {
            return true;
        }
        if *effort == 0 {
            return false;
        }
        *effort -= 1;
        let by_whole = match self.nodes[b.0 as usize] {
            (Op::Or, [x, y, _]) => self.inside(a, x, effort) || self.inside(a, y, effort),
            (Op::And, [x, y, _]) => self.inside(a, x, effort) && self.inside(a, y, effort),
            (Op::Not, [x, ..]) => return self.apart(a, x, effort),
            (Op::Const(_), _) => {
                self.value(a).zip(self.value(b)).is_some_and(|(a, b)| a.iter().zip(b).all(|(a, b)| a & !b == 0))
            }
            _ => false,
        };
        by_whole || self.by_parts(a, effort, &|part, effort| self.inside(part, b, effort))
    }

    fn apart(&self, a: Node, b: Node, effort: &mut u32) -> bool {
        if a == NONE || b == NONE || (a != b && self.planes.contains(&a) && self.planes.contains(&b)) {
            return true;
        }
        if *effort == 0 {
            return false;
        }
        *effort -= 1;
        match (self.nodes[a.0 as usize], self.nodes[b.0 as usize]) {
            ((Op::Not, [x, ..]), _) => self.inside(b, x, effort),
            (_, (Op::Not, [x, ..])) => self.inside(a, x, effort),
            _ => {
                self.by_parts(a, effort, &|part, effort| self.apart(b, part, effort))
                    || self.by_parts(b, effort, &|part, effort| self.apart(a, part, effort))
            }
        }
    }

    /// Whether something that passes to subsets holds of a node because it holds of what the node is made from.
    fn by_parts(&self, node: Node, effort: &mut u32, holds: &dyn Fn(Node, &mut u32) -> bool) -> bool {
        match self.nodes[node.0 as usize] {
            (Op::And, [x, y, _]) => holds(y, effort) || holds(x, effort),
            (Op::Or, [x, y, _]) | (Op::Select, [_, x, y]) => holds(x, effort) && holds(y, effort),
            (Op::First | Op::Last, [x, ..]) | (Op::Flips(_), [_, _, x]) => holds(x, effort),
            (Op::Input(_), _) => self.members.iter().any(|&(cell, set)| cell == node && holds(set, effort)),
            _ => false,
        }
    }
}
