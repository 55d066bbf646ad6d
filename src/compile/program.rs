//! A graph laid out as instructions on registers.

use super::Word;
use super::graph::{Graph, NONE, Node, Op, Stride, TRUE};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Instruction {
    pub op: Op,
    pub result: u32,
    pub operands: [u32; 3],
}

/// The registers are the inputs, then the constants, then the rest.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub(super) code: Vec<Instruction>,
    pub(super) strides: Vec<Vec<Stride>>,
    pub(super) inputs: usize,
    pub(super) constants: Vec<Word>,
    /// Which of the constants differ from lane to lane.
    pub(super) parameters: Vec<usize>,
    pub(super) outputs: Vec<u32>,
    pub(super) registers: usize,
}

impl Program {
    pub(super) fn new(graph: &Graph, inputs: usize, outputs: &[Node]) -> Self {
        let steps = schedule(graph, outputs);
        let mut register = vec![u32::MAX; graph.nodes.len()];
        let mut last_use = vec![0; graph.nodes.len()];
        let mut constants = Vec::new();
        for (n, &(node, op, operands)) in steps.iter().enumerate() {
            operands.iter().for_each(|operand| last_use[operand.0 as usize] = n);
            match op {
                Op::Input(input) => register[node.0 as usize] = input,
                Op::Const(at) => {
                    register[node.0 as usize] = (inputs + constants.len()) as u32;
                    constants.push(graph.constants[at as usize]);
                }
                _ => {}
            }
        }
        outputs.iter().for_each(|output| last_use[output.0 as usize] = usize::MAX);

        // A register is used again as soon as its value is dead, which keeps a program inside the first-level cache.
        let fixed = inputs + constants.len();
        let (mut code, mut free, mut registers) = (Vec::new(), Vec::new(), fixed);
        for (n, &(node, op, operands)) in
            steps.iter().enumerate().filter(|(_, step)| !matches!(step.1, Op::Input(_) | Op::Const(_)))
        {
            for operand in operands.map(|operand| operand.0 as usize) {
                if last_use[operand] == n && register[operand] as usize >= fixed {
                    last_use[operand] = 0;
                    free.push(register[operand]);
                }
            }
            register[node.0 as usize] = free.pop().unwrap_or_else(|| {
                registers += 1;
                registers as u32 - 1
            });
            code.push(Instruction {
                op,
                result: register[node.0 as usize],
                operands: operands.map(|operand| register[operand.0 as usize]),
            });
        }
        let outputs = outputs.iter().map(|output| register[output.0 as usize]).collect();
        Self { code, strides: graph.strides.clone(), inputs, constants, parameters: Vec::new(), outputs, registers }
    }

    /// Copies each output to a register that nothing else shares, so that it may be changed between runs.
    pub(super) fn with_own_outputs(mut self) -> Self {
        for output in &mut self.outputs {
            self.code.push(Instruction { op: Op::Or, result: self.registers as u32, operands: [*output; 3] });
            *output = self.registers as u32;
            self.registers += 1;
        }
        self
    }

    /// Whether the last output is anything but the constant zero, which is always the first constant.
    #[inline(always)]
    pub fn can_be_unsure(&self) -> bool {
        self.outputs.last() != Some(&(self.inputs as u32))
    }

    #[inline(always)]
    pub fn parameter_count(&self) -> usize {
        self.parameters.len()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.code.len()
    }

    /// Whether the two differ only in their constants.
    pub(super) fn has_shape_of(&self, other: &Self) -> bool {
        self.code == other.code
            && self.outputs == other.outputs
            && self.strides == other.strides
            && self.constants.len() == other.constants.len()
    }

    /// Makes parameters of the constants on which programs of this shape differ.
    pub(super) fn generalize<'p>(&mut self, others: impl Iterator<Item = &'p Self> + Clone) {
        let differs = |&at: &usize| others.clone().any(|other| other.constants[at] != self.constants[at]);
        self.parameters = (0..self.constants.len()).filter(differs).collect();
        for instruction in self.code.iter_mut().filter(|instruction| instruction.op == Op::Shift) {
            if self.parameters.contains(&(instruction.operands[2] as usize - self.inputs)) {
                instruction.op = Op::ShiftEach;
            }
        }
    }
}

/// The nodes that the outputs need, each after its operands. The order follows the shape of the code and not the order
/// in which it was built, so that rules which differ only in constants are laid out alike.
fn schedule(graph: &Graph, outputs: &[Node]) -> Vec<(Node, Op, [Node; 3])> {
    let shared = |node: Node| match graph.nodes[node.0 as usize] {
        (Op::Any, [set, ..]) => Some(graph.nodes[set.0 as usize]).filter(|set| set.0 == Op::And).map(|set| set.1),
        _ => None,
    };
    let parts = |node: Node| match graph.nodes[node.0 as usize] {
        _ if let Some([a, b, _]) = shared(node) => (Op::Meets, [a, b, TRUE]),
        (Op::And, [x, y, _]) if let Some(([a, b, _], rest)) = shared(x).zip(Some(y)).or(shared(y).zip(Some(x))) => {
            (Op::Meets, [a, b, rest])
        }
        (Op::And, [a, b, unused]) => match (graph.nodes[a.0 as usize], graph.nodes[b.0 as usize]) {
            (_, (Op::Not, [excluded, ..])) => (Op::AndNot, [a, excluded, unused]),
            ((Op::Not, [excluded, ..]), _) => (Op::AndNot, [b, excluded, unused]),
            _ => (Op::And, [a, b, unused]),
        },
        other => other,
    };
    let (mut steps, mut seen) = (Vec::new(), vec![false; graph.nodes.len()]);
    let mut pending: Vec<(Node, bool)> = outputs.iter().rev().map(|&output| (output, false)).collect();
    pending.push((NONE, false));
    while let Some((node, ready)) = pending.pop() {
        let (op, operands) = parts(node);
        if ready {
            steps.push((node, op, operands));
        } else if !std::mem::replace(&mut seen[node.0 as usize], true) {
            pending.push((node, true));
            pending.extend(operands.iter().rev().map(|&operand| (operand, false)));
        }
    }
    steps
}
