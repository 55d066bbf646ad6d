//! Straight-line code as a graph in which equal nodes are one node, simplified as it is built.

mod proofs;

use foldhash::HashMap;

pub(super) use super::op::{LaneOp, Stride, Table};
use super::program::number;
use super::register::Register;
use super::{Bits, MOST_WORDS, Word, runs};
use crate::model::grid::{CellSet, Dir, Geometry};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(super) struct Node(pub u32);

/// No cells, false, and zero.
pub(super) const NONE: Node = Node(0);
pub(super) const TRUE: Node = Node(1);
/// Something that depends on the anchor in a way that no mask can say. It spreads to whatever is
/// made from it.
pub(super) const UNKNOWN: Node = Node(2);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// It goes round while its first value holds in any lane.
pub(super) struct Loop {
    pub carried: Vec<Carried>,
}

impl Loop {
    pub fn carries(&self, node: Node) -> bool {
        self.carried.iter().any(|carried| carried.node == node)
    }
}

/// A value that changes from round to round.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub node: Node,
    pub first: Node,
    pub next: Node,
}

pub(super) struct Graph {
    pub geometry: Geometry,
    pub nodes: Vec<(LaneOp, [Node; 3])>,
    pub constants: Vec<Word>,
    pub strides: Vec<Vec<Stride>>,
    pub tables: Vec<Table>,
    pub loops: Vec<Loop>,
    pub board: Node,
    /// How many of the inputs are the position.
    pub position: usize,
    /// Whether each node is all bits or none.
    uniform: Vec<bool>,
    /// The bits that each node can ever have.
    bounds: Vec<Word>,
    known: HashMap<(LaneOp, [Node; 3]), Node>,
    known_constants: HashMap<Word, Node>,
    /// An int is not the node of a set with the same bits, or else code for one cell would differ
    /// in shape from that for another.
    known_ints: HashMap<i64, Node>,
    bands: HashMap<Dir, Vec<(Node, Node)>>,
    shifts: HashMap<(Node, Dir), Node>,
    /// Nodes that hold a cell at an offset from that of another node, or none.
    origins: HashMap<Node, (Node, Dir)>,
    /// Nodes that are known to hold one cell, each with a set that it is in.
    members: Vec<(Node, Node)>,
    /// Nodes of which no two share a cell.
    planes: Vec<Node>,
}

pub(super) fn word_of(set: &CellSet) -> Word {
    let mut word = Word::default();
    for index in set.iter() {
        word[index as usize / 64] |= 1 << (index % 64);
    }
    word
}

pub(super) fn size(set: &Word) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

pub(super) fn int_word(n: i64) -> Word {
    std::array::from_fn(|w| if w == 0 { n as u64 } else { 0 })
}

impl Graph {
    pub fn new(geometry: Geometry) -> Self {
        let (nodes, constants, strides, uniform, known, known_constants, bands, members, planes) =
            Default::default();
        let mut graph = Self {
            geometry,
            nodes,
            constants,
            strides,
            tables: Vec::new(),
            known_ints: [(0, NONE)].into_iter().collect(),
            shifts: HashMap::default(),
            origins: HashMap::default(),
            loops: Vec::new(),
            board: NONE,
            position: 0,
            uniform,
            bounds: Vec::new(),
            known,
            known_constants,
            bands,
            members,
            planes,
        };
        graph.constant([0; MOST_WORDS]);
        graph.constant([!0; MOST_WORDS]);
        graph.push(LaneOp::Unknown, [NONE; 3], false);
        graph.board = graph.cells(&CellSet::from_words(geometry, |_| !0));
        graph
    }

    fn push(&mut self, op: LaneOp, operands: [Node; 3], uniform: bool) -> Node {
        let new = Node(self.nodes.len() as u32);
        let node = *self.known.entry((op, operands)).or_insert(new);
        if node == new {
            self.bounds.push(self.bound(op, operands));
            self.nodes.push((op, operands));
            self.uniform.push(uniform);
        }
        node
    }

    /// Some nodes as one, for an operation that takes any number.
    fn list(&mut self, items: &[Node]) -> Node {
        items.iter().rev().fold(NONE, |rest, &item| {
            self.apply(LaneOp::List, [item, rest, NONE])
        })
    }

    pub fn items(&self, list: Node) -> impl Iterator<Item = Node> {
        let parts = |list: Node| Some(self.nodes[list.index()].1).filter(|_| list != NONE);
        std::iter::successors(parts(list), move |&[_, rest, _]| parts(rest)).map(|[item, ..]| item)
    }

    /// The sum of the numbers that a layer's planes hold in some cells.
    pub fn total(&mut self, planes: &[Node], cells: Node) -> Node {
        if let Some(cells) = self.value(cells)
            && let Some(planes) = planes
                .iter()
                .map(|&plane| self.value(plane))
                .collect::<Option<Vec<_>>>()
        {
            let [cells, planes] = [vec![cells], planes].map(|words| {
                words
                    .into_iter()
                    .map(|word| Bits::splat(word))
                    .collect::<Vec<Bits<MOST_WORDS, 1>>>()
            });
            return self.int(super::planes::total(&cells[0], planes.iter()).int(0));
        }
        let planes = self.list(planes);
        self.apply(LaneOp::Total, [cells, planes, NONE])
    }

    /// A layer's planes once others have been added to them, and the cells where that does not fit.
    pub fn add_planes(&mut self, planes: &[Node], added: &[Node]) -> (Vec<Node>, Node) {
        let Some(last) = added.iter().rposition(|&plane| plane != NONE) else {
            return (planes.into(), NONE);
        };
        let lists = [self.list(planes), self.list(&added[..=last]), NONE];
        let sum = self.apply(LaneOp::AddPlanes(planes.len() as u8), lists);
        (
            (0..planes.len() as u8)
                .map(|n| self.apply(LaneOp::Digit(n), [sum, NONE, NONE]))
                .collect(),
            sum,
        )
    }

    /// The further results of a node's instruction.
    pub fn digits_of(&self, node: Node) -> impl Iterator<Item = Node> {
        let count = if let LaneOp::AddPlanes(count) = self.nodes[node.index()].0 {
            count
        } else {
            0
        };
        (0..count).map(move |n| self.known[&(LaneOp::Digit(n), [node, NONE, NONE])])
    }

    /// A node with no simplification.
    pub fn apply(&mut self, op: LaneOp, operands: [Node; 3]) -> Node {
        if operands.contains(&UNKNOWN) {
            return UNKNOWN;
        }
        let bitwise = matches!(
            op,
            LaneOp::Not | LaneOp::And | LaneOp::Or | LaneOp::Xor | LaneOp::Select
        );
        let uniform = matches!(op, LaneOp::Any | LaneOp::Less | LaneOp::Line(..))
            || (bitwise && operands.iter().all(|&node| self.is_uniform(node)));
        self.push(op, operands, uniform)
    }

    pub fn constant(&mut self, word: Word) -> Node {
        if let Some(&node) = self.known_constants.get(&word) {
            return node;
        }
        self.constants.push(word);
        let node = self.push(
            LaneOp::Const(self.constants.len() as u32 - 1),
            [NONE; 3],
            self.nodes.len() < 2,
        );
        self.known_constants.insert(word, node);
        node
    }

    pub fn cells(&mut self, set: &CellSet) -> Node {
        self.constant(word_of(set))
    }

    pub fn int(&mut self, n: i64) -> Node {
        if let Some(&node) = self.known_ints.get(&n) {
            return node;
        }
        self.constants.push(int_word(n));
        let node = self.push(
            LaneOp::Const(self.constants.len() as u32 - 1),
            [NONE; 3],
            false,
        );
        self.known_ints.insert(n, node);
        node
    }

    /// A bool if it is `uniform`, and otherwise cells or an int.
    pub fn input(&mut self, register: usize, uniform: bool) -> Node {
        let words = if uniform {
            MOST_WORDS
        } else {
            self.geometry.words()
        };
        self.input_of(register, uniform, words)
    }

    pub fn int_input(&mut self, register: usize) -> Node {
        self.input_of(register, false, 1)
    }

    /// One whose later words are zero.
    fn input_of(&mut self, register: usize, uniform: bool, words: usize) -> Node {
        let node = self.push(LaneOp::Input(register as u32), [NONE; 3], uniform);
        self.bounds[node.index()][words..].fill(0);
        node
    }

    /// The bits that a node can ever have.
    pub fn possible(&self, node: Node) -> Word {
        self.bounds[node.index()]
    }

    pub fn parameter(&mut self, n: i64) -> Node {
        self.constants.push(int_word(n));
        self.push(
            LaneOp::Parameter(self.constants.len() as u32 - 1),
            [NONE; 3],
            false,
        )
    }

    pub fn table(&mut self, table: Table, index: Node) -> Node {
        if let (LaneOp::Table(inner), [first, ..]) = self.nodes[index.index()] {
            let entry = |at: &Word| table[at[0].min(table.len() as u64 - 1) as usize];
            return self.table(
                self.tables[inner as usize].iter().map(entry).collect(),
                first,
            );
        }
        if table.iter().all(|entry| *entry == table[0]) {
            return self.constant(table[0]);
        }
        let uniform = table
            .iter()
            .all(|entry| [[0; MOST_WORDS], [!0; MOST_WORDS]].contains(entry));
        if index == UNKNOWN {
            return UNKNOWN;
        }
        if uniform && let Some(holds) = self.without_table(&table, index) {
            return holds;
        }
        let table = number(&mut self.tables, &table) as u32;
        self.push(LaneOp::Table(table), [index, NONE, NONE], uniform)
    }

    /// A table is read lane by lane, so one of bools is better said as a test of a cell, or of one
    /// int, if it can be.
    fn without_table(&mut self, table: &[Word], index: Node) -> Option<Node> {
        let usual = *table.last()?;
        let unusual: Vec<u32> = (0..)
            .zip(table)
            .filter(|entry| *entry.1 != usual)
            .map(|entry| entry.0)
            .collect();
        let is_unusual = match (self.nodes[index.index()], &unusual[..]) {
            ((LaneOp::Index, [cell, ..]), _) if table.len() <= self.geometry.size() + 1 => {
                let cells = self.cells(&CellSet::of(self.geometry, unusual));
                let first = if self.most_cells(cell, &mut 8) == 1 {
                    cell
                } else {
                    self.of_set(LaneOp::First, cell)
                };
                let among = self.and(first, cells);
                self.any(among)
            }
            (_, &[only]) => {
                let only = self.int(only.into());
                self.same(index, only)
            }
            _ => return None,
        };
        Some(if usual[0] == 0 {
            is_unusual
        } else {
            self.not(is_unusual)
        })
    }

    /// A new node, to be one of a loop's.
    pub fn carried(&mut self, uniform: bool) -> Node {
        self.push(LaneOp::Carried(self.nodes.len() as u32), [NONE; 3], uniform)
    }

    /// Gives each value as it is once the loop has ended.
    pub fn close_loop(&mut self, mut carried: Vec<Carried>) -> Vec<Node> {
        for one in &mut carried {
            // The values are replaced one by one, so none may be read straight from another.
            if let LaneOp::Carried(_) = self.nodes[one.next.index()].0 {
                one.next = self.apply(LaneOp::Or, [one.next, one.next, NONE]);
            }
        }
        let this = self.push(LaneOp::Loop(self.loops.len() as u32), [NONE; 3], false);
        let after = |one: &Carried| {
            self.push(
                LaneOp::After,
                [this, one.node, NONE],
                self.is_uniform(one.node),
            )
        };
        let after = carried.iter().map(after).collect();
        self.loops.push(Loop { carried });
        after
    }

    /// An input that holds the cells of one kind of piece.
    pub fn plane(&mut self, register: usize) -> Node {
        let node = self.input(register, false);
        self.bounds[node.index()] = self.bounds[self.board.index()];
        self.planes.push(node);
        node
    }

    /// Notes that `cell` holds one cell, which is in `set`.
    pub fn assume_member(&mut self, cell: Node, set: Node) {
        self.members.push((cell, set));
    }

    pub fn value(&self, node: Node) -> Option<&Word> {
        if let LaneOp::Const(at) = self.nodes[node.0 as usize].0 {
            Some(&self.constants[at as usize])
        } else {
            None
        }
    }

    /// How many of the nodes after the first so many are needed to work some out.
    pub fn cost_since(&self, known: usize, wanted: &[Node]) -> usize {
        let mut needed: foldhash::HashSet<Node> = wanted.iter().copied().collect();
        let mut cost = 0;
        for (n, (op, operands)) in self.nodes.iter().enumerate().skip(known).rev() {
            if needed.contains(&Node(n as u32)) {
                cost += op.cost().min(1);
                needed.extend(operands);
            }
        }
        cost
    }

    pub fn is_uniform(&self, node: Node) -> bool {
        self.uniform[node.0 as usize]
    }

    fn folded(&mut self, a: Node, b: Node, op: fn(u64, u64) -> u64) -> Option<Node> {
        let a = self.value(a)?;
        let b = self.value(b)?;
        let word = std::array::from_fn(|w| op(a[w], b[w]));
        Some(self.constant(word))
    }

    pub fn not(&mut self, a: Node) -> Node {
        match self.nodes[a.0 as usize] {
            (LaneOp::Not, [inner, ..]) => inner,
            _ => self
                .folded(a, a, |a, _| !a)
                .unwrap_or_else(|| self.apply(LaneOp::Not, [a, NONE, NONE])),
        }
    }

    pub fn and(&mut self, a: Node, b: Node) -> Node {
        match () {
            _ if let Some(&known) = self.known.get(&(LaneOp::And, [a, b, NONE])) => known,
            _ if self.is_subset(a, b) => a,
            _ if self.is_subset(b, a) => b,
            _ if self.never(a, b, |a, b| a & b) || self.apart(a, b, &mut self.effort()) => NONE,
            _ => self
                .folded(a, b, |a, b| a & b)
                .unwrap_or_else(|| self.apply(LaneOp::And, [a, b, NONE])),
        }
    }

    pub fn or(&mut self, a: Node, b: Node) -> Node {
        let negates = |a: Node, b| self.nodes[a.0 as usize] == (LaneOp::Not, [b, NONE, NONE]);
        match () {
            _ if let Some(&known) = self.known.get(&(LaneOp::Or, [a, b, NONE])) => known,
            _ if self.is_subset(a, b) => b,
            _ if self.is_subset(b, a) => a,
            _ if negates(a, b) || negates(b, a) => TRUE,
            _ => self
                .folded(a, b, |a, b| a | b)
                .unwrap_or_else(|| self.apply(LaneOp::Or, [a, b, NONE])),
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
            _ => self
                .folded(a, b, |a, b| a ^ b)
                .unwrap_or_else(|| self.apply(LaneOp::Xor, [a, b, NONE])),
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
            _ => self.apply(LaneOp::Select, [condition, then, otherwise]),
        }
    }

    /// One whole value or the other, which can be said only if the condition is the same for every
    /// anchor.
    pub fn choose(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        if self.is_uniform(condition) || then == otherwise {
            self.select(condition, then, otherwise)
        } else {
            UNKNOWN
        }
    }

    pub fn any(&mut self, set: Node) -> Node {
        match self.nodes[set.0 as usize] {
            _ if self.is_uniform(set) => set,
            (LaneOp::Const(_), _) => TRUE,
            (LaneOp::Table(at), _)
                if !self.tables[at as usize]
                    .iter()
                    .any(|entry| size(entry) == 0) =>
            {
                TRUE
            }
            (LaneOp::First | LaneOp::Last, [inner, ..]) => self.any(inner),
            _ if self.members.iter().any(|member| member.0 == set) => TRUE,
            _ => self.apply(LaneOp::Any, [set, NONE, NONE]),
        }
    }

    /// Whether two ints, or two sets, are the same.
    pub fn same(&mut self, a: Node, b: Node) -> Node {
        let difference = self.xor(a, b);
        let differ = self.any(difference);
        self.not(differ)
    }

    /// `First`, `Last`, `Count` or `Index`.
    pub fn of_set(&mut self, op: LaneOp, set: Node) -> Node {
        let Some(&word) = self.value(set) else {
            return self.apply(op, [set, NONE, NONE]);
        };
        let bits = Bits::<MOST_WORDS, 1>::splat(&word);
        let folded = match op {
            LaneOp::First => bits.first(),
            LaneOp::Last => bits.last(),
            LaneOp::Count => bits.count(),
            _ => bits.index(),
        };
        self.constant(folded.0.map(|[word]| word))
    }

    /// The cells one step on from those of a set.
    pub fn shift(&mut self, set: Node, dir: Dir) -> Node {
        if set == NONE || dir == Dir::ZERO {
            return set;
        }
        if let Some(&known) = self.shifts.get(&(set, dir)) {
            return known;
        }
        if !self.bands.contains_key(&dir) {
            let parts = self.geometry.shifts(dir).into_iter();
            let bands = parts
                .map(|(starts, distance)| (self.cells(&starts), self.int(distance)))
                .collect();
            self.bands.insert(dir, bands);
        }
        let moved = self.bands[&dir]
            .clone()
            .into_iter()
            .fold(NONE, |all, (staying, distance)| {
                let moved = match [set, staying, distance].map(|node| {
                    self.value(node)
                        .map(|word| Bits::<MOST_WORDS, 1>::splat(word))
                }) {
                    [Some(set), Some(staying), Some(distance)] => self.constant(
                        (set & staying)
                            .shifted(distance.int(0))
                            .0
                            .map(|[word]| word),
                    ),
                    _ => self.apply(LaneOp::Shift, [set, staying, distance]),
                };
                self.or(all, moved)
            });
        self.shifts.insert((set, dir), moved);
        moved
    }

    /// The same for a set of at most one cell.
    pub fn step(&mut self, cell: Node, dir: Dir) -> Node {
        let next = self.shift(cell, dir);
        let (origin, offset) = self.origin(cell);
        if let Some(offset) = offset
            .plus(dir)
            .filter(|_| self.geometry.has_even_steps() && next > UNKNOWN && next != origin)
        {
            self.origins.entry(next).or_insert((origin, offset));
        }
        next
    }

    fn origin(&self, cell: Node) -> (Node, Dir) {
        self.origins
            .get(&cell)
            .copied()
            .unwrap_or((cell, Dir::ZERO))
    }

    /// Whether two sets of one cell each hold the same, if that can be told.
    pub fn are_same_cell(&self, a: Node, b: Node) -> Option<bool> {
        let [(a, here), (b, there)] = [a, b].map(|cell| self.origin(cell));
        (a == b && a != UNKNOWN).then_some(here == there)
    }

    /// Names the strides of some directions: one for each, or several on paths and on a wrapped
    /// board.
    pub fn strides(&mut self, dirs: impl IntoIterator<Item = Dir>) -> u16 {
        let geometry = self.geometry;
        let stride = |dir: Dir, (starts, distance): (CellSet, i64)| {
            let steps = |length: u32, step: i32| {
                (length - 1)
                    .checked_div(step.unsigned_abs())
                    .unwrap_or(u32::MAX)
            };
            let reach = steps(geometry.width, dir.right).min(steps(geometry.height, dir.up));

            let [starts, arrivals] = [word_of(&starts), word_of(&starts.spread([dir]))];
            let path = (0..64)
                .step_by(distance.unsigned_abs().max(1) as usize)
                .skip(1)
                .take(reach as usize);
            let path = path.fold(0_u64, |path, n| path | 1 << n);
            Stride {
                arrivals,
                inner: std::array::from_fn(|w| starts[w] & arrivals[w]),
                distance,
                path: if distance > 0 {
                    path
                } else {
                    path.reverse_bits()
                },
                reach,
            }
        };
        let moving = dirs.into_iter().filter(|&dir| dir != Dir::ZERO);
        let strides: Vec<Stride> = moving
            .flat_map(|dir| {
                geometry
                    .shifts(dir)
                    .into_iter()
                    .map(move |part| stride(dir, part))
            })
            .collect();
        number(&mut self.strides, &strides) as u16
    }

    /// `Spread` or `Sight`, along several directions.
    pub fn fan(&mut self, op: fn(u16) -> LaneOp, dirs: Vec<Dir>, operands: [Node; 3]) -> Node {
        let strides = self.strides(dirs);
        self.apply(op(strides), operands)
    }

    pub fn flood(&mut self, strides: u16, from: Node, through: Node) -> Node {
        let [Some(from), Some(through)] = [from, through].map(|set| {
            self.value(set)
                .map(|word| Bits::<MOST_WORDS, 1>::splat(word))
        }) else {
            return self.apply(LaneOp::Flood(strides), [from, through, NONE]);
        };
        self.constant(
            runs::flood(&self.strides[usize::from(strides)], &from, &through)
                .0
                .map(|[word]| word),
        )
    }

    /// A flood in which each direction has its own cells that it may enter.
    pub fn flood_by(&mut self, from: Node, steps: &[(Dir, Node)]) -> Node {
        if from == UNKNOWN || steps.iter().any(|step| step.1 == UNKNOWN) {
            return UNKNOWN;
        }
        let going = self.carried(true);
        let before = self.carried(false);
        let after = steps.iter().fold(before, |reached, &(dir, open)| {
            let ahead = self.shift(reached, dir);
            let entered = self.and(ahead, open);
            self.or(reached, entered)
        });
        let gained = self.xor(after, before);
        let carried = vec![
            Carried {
                node: going,
                first: TRUE,
                next: self.any(gained),
            },
            Carried {
                node: before,
                first: from,
                next: after,
            },
        ];
        self.close_loop(carried)[1]
    }

    /// The cells that are reached from a set along a direction while inside another, on a board
    /// whose steps are even.
    pub fn ray(&mut self, from: Node, dir: Dir, through: Node) -> Node {
        let strides = self.strides([dir]);
        if from == NONE || through == NONE || self.strides[usize::from(strides)].is_empty() {
            return NONE;
        }
        self.apply(LaneOp::Ray(strides), [from, through, NONE])
    }
}
