//! A graph laid out as instructions on registers.

use std::sync::Arc;

use super::fuse::fuse;
use super::graph::{Graph, LaneOp, Loop, NONE, Node, Stride, Table};
use super::piles::{EditInstruction, PileEdit, PilePlanes};
use super::schedule::{Operands, Scheduled, schedule};
use super::{MOST_WORDS, Word};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Instruction {
    pub op: LaneOp,
    pub result: u32,
    pub operands: [u32; 3],
    /// Where a long instruction's operands are in [`Program::lists`], with its further results
    /// after them.
    pub list: [u32; 2],
}

/// What an input can hold, in a lane that is in use.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Contents {
    Bool,
    Among(Word),
}

/// The registers are the inputs, then the constants, then the rest.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(super) code: Vec<Instruction>,
    pub(super) lists: Vec<u32>,
    pub(super) strides: Vec<Vec<Stride>>,
    /// As [`super::register::Register::entry`] takes them.
    pub(super) tables: Vec<Arc<[u64]>>,
    pub(super) inputs: usize,
    /// How many of them are the position.
    pub(super) position: usize,
    /// Of each input.
    pub(super) contents: Vec<Contents>,
    pub(super) constants: Vec<Word>,
    /// Of a register.
    words: usize,
    pub(super) outputs: Vec<u32>,
    pub(super) registers: usize,
    /// Made after the code, in the inputs that hold the piles.
    pub(super) edits: Vec<EditInstruction>,
    pub(super) piles: PilePlanes,
    #[cfg(all(feature = "native", target_arch = "x86_64"))]
    pub(super) native: super::native::Versions,
}

impl Program {
    pub(super) fn new(graph: &Graph, inputs: usize, outputs: &[Node]) -> Self {
        let steps = fuse(graph, schedule(graph, outputs), outputs);
        let mut register = vec![u32::MAX; graph.nodes.len()];
        let mut constants = Vec::new();
        let mut contents = vec![Contents::Among([!0; MOST_WORDS]); inputs];
        for step in &steps {
            match *step {
                Scheduled::Node(node, LaneOp::Input(input), _) => {
                    register[node.index()] = input;
                    contents[input as usize] = if graph.is_uniform(node) {
                        Contents::Bool
                    } else {
                        Contents::Among(graph.possible(node))
                    };
                }
                Scheduled::Node(node, LaneOp::Const(at) | LaneOp::Parameter(at), _) => {
                    register[node.index()] = (inputs + constants.len()) as u32;
                    constants.push(graph.constants[at as usize]);
                }
                _ => {}
            }
        }
        let fixed = inputs + constants.len();
        let (code, lists, free, jumps) = Default::default();
        let mut writer = Writer {
            graph,
            register,
            code,
            lists,
            free,
            jumps,
            registers: fixed,
        };
        writer.write(&steps, outputs, fixed);
        let Writer {
            register,
            mut code,
            lists,
            registers,
            ..
        } = writer;

        // Strides and tables are numbered as they are used, so that like programs are equal.
        let mut strides = Vec::new();
        let mut tables = Vec::new();
        for instruction in &mut code {
            match &mut instruction.op {
                LaneOp::Flippable(list)
                | LaneOp::Flips(list)
                | LaneOp::Line(list, _)
                | LaneOp::Flood(list)
                | LaneOp::Ray(list)
                | LaneOp::Sight(list)
                | LaneOp::Spread(list) => {
                    *list = number(&mut strides, &graph.strides[usize::from(*list)]) as u16
                }
                LaneOp::Shift => instruction.op = LaneOp::ShiftConst,
                LaneOp::And
                    if let Some(at) = instruction.operands[..2]
                        .iter()
                        .rposition(|&operand| (inputs..fixed).contains(&(operand as usize))) =>
                {
                    instruction.operands.swap(at, 1);
                    instruction.op = LaneOp::AndConst;
                }
                LaneOp::Table(table) => {
                    *table = number(&mut tables, &graph.tables[*table as usize]) as u32
                }
                _ => {}
            }
        }
        let words = graph.geometry.words().next_power_of_two();
        let tables = tables
            .iter()
            .map(|table: &Table| by_words(table, words))
            .collect();
        let outputs = outputs
            .iter()
            .map(|output| register[output.index()])
            .collect();
        Self {
            code,
            lists,
            strides,
            tables,
            inputs,
            position: graph.position,
            contents,
            constants,
            words,
            #[cfg(all(feature = "native", target_arch = "x86_64"))]
            native: Default::default(),
            outputs,
            registers,
            edits: Vec::new(),
            piles: PilePlanes::default(),
        }
    }

    /// One that ends by editing the piles.
    pub(super) fn with_edits(
        graph: &Graph,
        inputs: usize,
        outputs: &[Node],
        piles: PilePlanes,
        edits: &[(PileEdit, [Node; 3])],
    ) -> Self {
        let wanted: Vec<Node> = outputs
            .iter()
            .copied()
            .chain(edits.iter().flat_map(|edit| edit.1))
            .collect();
        let mut program = Self::new(graph, inputs, &wanted);
        let operands = program.outputs.split_off(outputs.len());
        let edits = edits.iter().zip(operands.as_chunks().0);
        let edits = edits
            .map(|(&(edit, _), &operands)| EditInstruction { edit, operands })
            .collect();
        Self {
            edits,
            piles,
            ..program
        }
    }

    /// Copies each output to a register that nothing else shares, so that it may be changed between
    /// runs.
    pub(super) fn with_own_outputs(mut self) -> Self {
        for output in &mut self.outputs {
            self.code.push(Instruction {
                op: LaneOp::Or,
                result: self.registers as u32,
                operands: [*output; 3],
                list: [0; 2],
            });
            *output = self.registers as u32;
            self.registers += 1;
        }
        self
    }

    /// Whether the last output is anything but the constant zero, which is always the first
    /// constant.
    #[inline(always)]
    pub fn can_be_unsure(&self) -> bool {
        self.outputs.last() != Some(&(self.inputs as u32))
    }

    pub fn reads(&self, input: usize) -> bool {
        self.code
            .iter()
            .flat_map(|instruction| &instruction.operands)
            .chain(self.edits.iter().flat_map(|edit| &edit.operands))
            .chain(&self.lists)
            .chain(&self.outputs)
            .any(|&register| register as usize == input)
    }

    #[inline(always)]
    pub fn output_count(&self) -> usize {
        self.outputs.len()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.code.len()
    }

    /// Gives the instruction that looks in it.
    pub(super) fn add_table(&mut self, entries: &[Word]) -> LaneOp {
        self.tables.push(by_words(entries, self.words));
        LaneOp::Table(self.tables.len() as u32 - 1)
    }
}

fn by_words(table: &[Word], words: usize) -> Arc<[u64]> {
    (0..words)
        .flat_map(|w| table.iter().map(move |entry| entry[w]))
        .collect()
}

/// An item's place in a list, to which it is added if it is new.
pub(super) fn number<T: PartialEq + Clone>(known: &mut Vec<T>, item: &T) -> usize {
    known
        .iter()
        .position(|known| known == item)
        .unwrap_or_else(|| {
            known.push(item.clone());
            known.len() - 1
        })
}

/// Gives out registers. One is used again as soon as its value is dead, which keeps a program in
/// the first-level cache.
struct Writer<'g> {
    graph: &'g Graph,
    /// Each node's.
    register: Vec<u32>,
    code: Vec<Instruction>,
    lists: Vec<u32>,
    free: Vec<u32>,
    /// The skips whose ends are yet to come.
    jumps: Vec<usize>,
    registers: usize,
}

impl Writer<'_> {
    fn write(&mut self, steps: &[Scheduled], outputs: &[Node], fixed: usize) {
        let uses = uses(self.graph, steps);
        let mut last_use = vec![0; self.graph.nodes.len()];
        for (n, used) in uses.iter().enumerate() {
            for node in used {
                last_use[node.index()] = n;
            }
        }
        for output in outputs {
            last_use[output.index()] = usize::MAX;
        }
        let graph = self.graph;
        let mut loops = Vec::new();
        // A loop's next value goes straight in the place of the last, if the round has done with
        // that.
        let replaced = |loops: &[&Loop], node: Node, n: usize| {
            let is_done = |old: Node| {
                let round = steps[n + 1..].iter().zip(&uses[n + 1..]);
                let is_end = |step: &Scheduled| matches!(step, Scheduled::Leave(this) if graph.loops[*this].carries(old));
                round
                    .take_while(|later| !is_end(later.0))
                    .all(|later| !later.1.contains(&old))
            };
            loops
                .last()?
                .carried
                .iter()
                .find(|one| one.next == node && is_done(one.node))
                .map(|one| one.node)
        };
        for (n, (step, used)) in steps.iter().zip(&uses).enumerate() {
            match *step {
                Scheduled::Node(
                    _,
                    LaneOp::Input(_) | LaneOp::Const(_) | LaneOp::Parameter(_),
                    _,
                ) => continue,
                Scheduled::Node(node, _, ref operands) => {
                    // These are written while operands are still to be read, so one can share only
                    // with its own plane.
                    for (digit, &plane) in self.graph.digits_of(node).zip(operands) {
                        let old = replaced(&loops, digit, n)
                            .filter(|&old| old == plane && is_once(used, old));
                        self.place(digit, old, &mut last_use);
                    }
                }
                Scheduled::Unless(condition) => self.skip(condition),
                Scheduled::Join => self.join(),
                Scheduled::Enter(this) => {
                    let this = &self.graph.loops[this];
                    for carried in &this.carried {
                        // A first value that nothing else will read gives up its register.
                        let first = carried.first;
                        let is_once = is_once(used, carried.first);
                        let is_spare = last_use[first.index()] == n
                            && self.register[first.index()] as usize >= fixed;
                        if is_once && is_spare {
                            self.register[carried.node.index()] = self.register[first.index()];
                            last_use[first.index()] = 0;
                            continue;
                        }
                        self.register[carried.node.index()] = self.allocate();
                        self.copy(carried.node, carried.first);
                    }
                    self.skip(this.carried[0].node);
                    loops.push(this);
                }
                Scheduled::Leave(_) => {
                    for one in loops.pop().iter().flat_map(|this| &this.carried) {
                        self.copy(one.node, one.next);
                    }
                    let length = self.code.len() + 1 - self.jumps.last().copied().unwrap_or(0);
                    self.emit(LaneOp::Back(length as u32), NONE, &[]);
                    self.join();
                }
            }
            for node in used.iter().map(|node| node.index()) {
                if last_use[node] == n && self.register[node] as usize >= fixed {
                    last_use[node] = 0;
                    self.free.push(self.register[node]);
                }
            }
            if let Scheduled::Node(node, op, ref operands) = *step {
                self.place(node, replaced(&loops, node, n), &mut last_use);
                self.emit(op, node, operands);
            }
        }
    }

    /// Gives a node a register: for good, if it is that of a loop's `old` value.
    fn place(&mut self, node: Node, old: Option<Node>, last_use: &mut [usize]) {
        if old.is_some() {
            last_use[node.index()] = usize::MAX;
        }
        self.register[node.index()] = if let Some(old) = old {
            self.register[old.index()]
        } else {
            self.allocate()
        };
    }

    fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.registers += 1;
            self.registers as u32 - 1
        })
    }

    fn emit(&mut self, op: LaneOp, node: Node, operands: &[Node]) {
        let register = |node: Node| self.register[node.index()];
        let start = self.lists.len() as u32;
        let (short, long) = if op.is_long() {
            (&[][..], operands)
        } else {
            (operands, &[][..])
        };
        self.lists.extend(
            long.iter()
                .copied()
                .chain(self.graph.digits_of(node))
                .map(register),
        );
        let result = register(node);
        let operands = [0, 1, 2].map(|n| register(short.get(n).copied().unwrap_or(NONE)));
        if op != LaneOp::Or || operands[..2] != [result; 2] {
            self.code.push(Instruction {
                op,
                result,
                operands,
                list: [start, self.lists.len() as u32],
            });
        }
    }

    fn copy(&mut self, to: Node, from: Node) {
        self.emit(LaneOp::Or, to, &[from, from]);
    }

    fn skip(&mut self, condition: Node) {
        self.jumps.push(self.code.len());
        self.emit(LaneOp::Skip(0), NONE, &[condition]);
    }

    fn join(&mut self) {
        if let Some(at) = self.jumps.pop() {
            self.code[at].op = LaneOp::Skip((self.code.len() - at - 1) as u32);
        }
    }
}

fn is_once(nodes: &[Node], node: Node) -> bool {
    nodes.iter().filter(|&&other| other == node).count() == 1
}

/// The nodes that must still be held at each step. At the end of a loop that is whatever its next
/// round will read.
pub(super) fn uses(graph: &Graph, steps: &[Scheduled]) -> Vec<Operands> {
    let mut uses = Vec::<Operands>::new();
    let mut made = vec![0; graph.nodes.len()];
    let mut starts = Vec::new();
    for (n, step) in steps.iter().enumerate() {
        let used = match *step {
            Scheduled::Node(node, _, ref operands) => {
                for result in graph.digits_of(node).chain([node]) {
                    made[result.index()] = n;
                }
                operands.clone()
            }
            Scheduled::Unless(condition) => [condition].into_iter().collect(),
            Scheduled::Join => Operands::new(),
            Scheduled::Enter(this) => {
                starts.push(n);
                for carried in &graph.loops[this].carried {
                    made[carried.node.index()] = n;
                }
                graph.loops[this]
                    .carried
                    .iter()
                    .map(|carried| carried.first)
                    .collect()
            }
            Scheduled::Leave(this) => {
                let start = starts.pop().unwrap_or(0);
                let earlier = uses[start + 1..]
                    .iter()
                    .flatten()
                    .copied()
                    .filter(|node| made[node.index()] < start);
                earlier
                    .chain(
                        graph.loops[this]
                            .carried
                            .iter()
                            .flat_map(|one| [one.node, one.next]),
                    )
                    .collect()
            }
        };
        uses.push(used);
    }
    uses
}
