//! The graph's simplifications, and the proofs that they rest on, against the same operations done
//! plainly.

use proptest::prelude::*;

use super::graph::{Graph, LaneOp, NONE, Node};
use super::{Isa, Program, Runner};
use crate::model::grid::Dir;
use crate::model::grid::{Outline, Topology};

const LANES: usize = 8;
const BOARD: u64 = (1 << 12) - 1;

/// A node, and what it must be in each lane.
type Known = (Node, [u64; LANES]);

fn lowest(set: u64) -> u64 {
    set & set.wrapping_neg()
}

/// Two planes, a cell of the first, any set and a bool.
fn inputs(graph: &mut Graph, bits: [[u64; 4]; LANES]) -> Vec<Known> {
    let first = bits.map(|[a, ..]| (a & BOARD).max(1));
    let second = std::array::from_fn(|lane| bits[lane][1] & BOARD & !first[lane]);
    let nodes = [
        graph.plane(0),
        graph.plane(1),
        graph.input(2, false),
        graph.input(3, false),
        graph.input(4, true),
    ];
    graph.assume_member(nodes[2], nodes[0]);
    let values = [
        first,
        second,
        first.map(lowest),
        bits.map(|lane| lane[2] & BOARD),
        bits.map(|lane| (lane[3] % 2).wrapping_neg()),
    ];
    nodes.into_iter().zip(values).collect()
}

fn combine(graph: &mut Graph, how: u8, [a, b, c]: [Known; 3]) -> Known {
    let plainly = |op: &dyn Fn(u64, u64, u64) -> u64| {
        std::array::from_fn(|lane| op(a.1[lane], b.1[lane], c.1[lane]))
    };
    let geometry = graph.geometry;
    let board = graph.board;
    // What takes a set takes only cells of the board.
    let set = graph.and(a.0, board);
    match how {
        0 | 1 => (graph.and(a.0, b.0), plainly(&|a, b, _| a & b)),
        2 | 3 => (graph.or(a.0, b.0), plainly(&|a, b, _| a | b)),
        4 | 5 => (graph.without(a.0, b.0), plainly(&|a, b, _| a & !b)),
        6 => (graph.not(a.0), plainly(&|a, _, _| !a)),
        7 => (graph.xor(a.0, b.0), plainly(&|a, b, _| a ^ b)),
        8 => (
            graph.select(a.0, b.0, c.0),
            plainly(&|a, b, c| a & b | !a & c),
        ),
        9 => (
            graph.any(set),
            plainly(&|a, _, _| u64::from(a & BOARD != 0).wrapping_neg()),
        ),
        10 => (
            graph.of_set(LaneOp::First, set),
            plainly(&|a, _, _| lowest(a & BOARD)),
        ),
        _ => {
            let dir = Dir {
                right: i32::from(how % 3) - 1,
                up: i32::from(how % 2),
            };
            let step = |a: u64| {
                (0..12)
                    .filter(move |n| a >> n & 1 != 0)
                    .filter_map(move |n| geometry.step(n, dir))
            };
            (
                graph.shift(set, dir),
                plainly(&|a, _, _| step(a).map(|n| 1 << n).sum()),
            )
        }
    }
}

fn run(graph: &Graph, inputs: &[Known], outputs: &[Node]) -> Vec<[u64; LANES]> {
    let program = Program::new(graph, inputs.len(), outputs);
    let mut runner = Runner::<1, LANES>::new(&program);
    for (register, known) in runner.inputs().iter_mut().zip(inputs) {
        register.0[0] = known.1;
    }
    assert!(runner.run(Isa::available()[0], &[], !0));
    (0..outputs.len()).map(|n| runner.output(n).0[0]).collect()
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn simplifying_changes_no_value(wrap: bool, bits: [[u64; 4]; LANES], steps in prop::collection::vec((0..14_u8, any::<[u8; 3]>()), 1..24), sparse: bool) {
        let mut graph = Graph::new(Topology::new(Outline::Rectangle, 4, 3, false, wrap).into());
        let mut known = inputs(&mut graph, bits);
        known.extend([(graph.board, [BOARD; LANES]), (NONE, [0; LANES])]);
        for (how, operands) in steps {
            known.push(combine(&mut graph, how, operands.map(|n| known[usize::from(n) % known.len()])));
        }
        // An output is never fused into another instruction.
        let wanted = &known[if sparse { known.len() - 2 } else { 0 }..];
        let outputs = run(&graph, &known[..5], &wanted.iter().map(|known| known.0).collect::<Vec<_>>());
        for (n, &(node, values)) in wanted.iter().enumerate() {
            prop_assert_eq!(outputs[n], values, "value {}", n);
            let most = graph.most_cells(node, &mut 96);
            prop_assert!(values.iter().all(|value| (value & BOARD).count_ones() as usize <= most), "value {}", n);
        }
    }

    #[test]
    fn planes_add_as_the_numbers_that_they_hold(bits: [[u64; LANES]; 9], width in 1..=4_usize) {
        let mut graph = Graph::new(Topology::rectangle(8, 8).into());
        let known: Vec<Known> = (0..9).map(|n| (graph.input(n, false), bits[n])).collect();
        let nodes: Vec<Node> = known.iter().map(|known| known.0).collect();
        let added: Vec<Node> = (0..4).map(|n| if n < width { nodes[4 + n] } else { NONE }).collect();
        let ((sum, overflow), total) = (graph.add_planes(&nodes[..4], &added), graph.total(&nodes[..4], nodes[8]));
        let outputs = run(&graph, &known, &[&sum[..], &[overflow, total]].concat());
        for lane in 0..LANES {
            let number = |planes: &[[u64; LANES]], cell: u32| -> i64 {
                planes.iter().zip([1, 2, 4, -8]).map(|(plane, worth)| (plane[lane] >> cell & 1) as i64 * worth).sum()
            };
            for cell in 0..64 {
                let plain = number(&bits[..4], cell) + number(&bits[4..4 + width], cell);
                let found = (number(&outputs[4..5], cell) == 0).then(|| number(&outputs[..4], cell));
                prop_assert_eq!(found, Some(plain).filter(|sum| (-8..8).contains(sum)));
            }
            let plain: i64 = (0..64).map(|cell| number(&bits[8..], cell) * number(&bits[..4], cell)).sum();
            prop_assert_eq!(outputs[5][lane] as i64, plain);
        }
    }
}

#[test]
fn a_union_of_intersections_is_one_instruction() {
    let mut graph = Graph::new(Topology::rectangle(4, 3).into());
    let sets = [0, 1, 2, 3, 4, 5].map(|n| graph.input(n, false));
    let terms = [
        graph.and(sets[0], sets[1]),
        graph.without(sets[2], sets[3]),
        sets[4],
        sets[5],
    ];
    let all = terms
        .into_iter()
        .fold(NONE, |all, term| graph.or(all, term));
    let program = Program::new(&graph, 6, &[all]);
    assert_eq!(
        program
            .code
            .iter()
            .map(|instruction| instruction.op)
            .collect::<Vec<_>>(),
        [LaneOp::Union([2, 1, 1, 0])]
    );
}

#[test]
fn what_can_be_proved_costs_no_instruction() {
    let mut graph = Graph::new(Topology::rectangle(4, 3).into());
    let [mine, theirs, cell, other, _] = inputs(&mut graph, [[1; 4]; LANES])[..] else {
        unreachable!()
    };
    let both = graph.or(mine.0, theirs.0);
    let some = graph.and(mine.0, other.0);
    assert_eq!(
        (graph.and(cell.0, both), graph.and(cell.0, theirs.0)),
        (cell.0, NONE)
    );
    assert_eq!(
        (graph.without(some, theirs.0), graph.without(some, both)),
        (some, NONE)
    );
}
