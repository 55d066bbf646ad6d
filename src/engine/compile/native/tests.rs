//! Machine code against the same program run instruction by instruction, on generated graphs.

use proptest::prelude::*;

use crate::engine::compile::graph::{Carried, Graph, LaneOp, NONE, Node, TRUE, int_word};
use crate::engine::compile::{Bits, Isa, MOST_WORDS, Program, Runner, Word, ones};
use crate::lang::ir::Arithmetic;
use crate::model::grid::{Dir, Topology};
use crate::model::position::scramble;

const LANES: usize = 16;
/// The inputs are so many sets, as many ints, and as many bools.
const EACH: usize = 3;

struct Maker {
    graph: Graph,
    seed: u64,
    /// The sets, the ints and the bools that have been made.
    made: [Vec<Node>; 3],
}

impl Maker {
    fn draw(&mut self) -> u64 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        scramble(self.seed)
    }

    fn below(&mut self, count: usize) -> usize {
        (self.draw() % count as u64) as usize
    }

    /// Late ones are likelier, so that chains are long.
    fn pick(&mut self, kind: usize) -> Node {
        let count = self.made[kind].len();
        let among = if self.below(2) == 0 { count } else { 2 };
        let back = self.below(among);
        self.made[kind][count - 1 - back]
    }

    fn dirs(&mut self) -> Vec<Dir> {
        let all = (-1..=1).flat_map(|right| (-1..=1).map(move |up| Dir { right, up }));
        let some: Vec<Dir> = all
            .filter(|&dir| dir != Dir::ZERO && self.below(2) == 0)
            .collect();
        if some.is_empty() {
            vec![Dir { right: 1, up: 0 }]
        } else {
            some
        }
    }

    fn cells(&mut self) -> Word {
        self.graph
            .possible(self.graph.board)
            .map(|word| word & self.draw())
    }

    fn table(&mut self, kind: usize, index: Node) -> Node {
        let length = 1 + (1 << self.below(9)) + self.below(8);
        let (width, is_sparse) = (self.below(64), self.below(2) == 0);
        let entry = |_| match kind {
            0 if is_sparse => {
                let cell = self.below(self.graph.geometry.size() + 2);
                let board = self.graph.possible(self.graph.board);
                std::array::from_fn(|w| u64::from(cell / 64 == w) << (cell % 64) & board[w])
            }
            0 => self.cells(),
            1 => int_word(self.draw() as i64 >> width),
            _ => [(self.draw() % 2).wrapping_neg(); MOST_WORDS],
        };
        let table = (0..length).map(entry).collect();
        self.graph.table(table, index)
    }

    fn grow(&mut self, depth: usize) {
        let [a, b, c] = [0; 3].map(|kind| self.pick(kind));
        let [m, n] = [1; 2].map(|kind| self.pick(kind));
        let holds = self.pick(2);
        let kind = self.below(3);
        let [x, y] = [kind; 2].map(|kind| self.pick(kind));
        let dirs = self.dirs();
        let choice = self.draw() as usize;
        let how = self.below(24);
        let graph = &mut self.graph;
        let strides = graph.strides(dirs.clone());
        let (kind, node) = match how {
            0 => (kind, graph.and(x, y)),
            1 => (kind, graph.or(x, y)),
            2 | 3 => (kind, graph.xor(x, y)),
            4 => (kind, graph.without(x, y)),
            5 | 6 => (kind, graph.select(holds, x, y)),
            7 => (0, graph.select(a, b, c)),
            8 => (2, graph.any(x)),
            9 => (
                0,
                graph.of_set([LaneOp::First, LaneOp::Last][choice % 2], a),
            ),
            10 => (
                1,
                graph.of_set([LaneOp::Count, LaneOp::Index][choice % 2], a),
            ),
            11 | 12 => {
                use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
                (
                    1,
                    graph.apply(
                        LaneOp::Arithmetic(
                            [Add, Subtract, Multiply, Divide, Remainder][choice % 5],
                        ),
                        [m, n, NONE],
                    ),
                )
            }
            13 => (2, graph.apply(LaneOp::Less, [m, n, NONE])),
            14 => (
                0,
                graph.shift(
                    a,
                    Dir {
                        right: dirs[0].right * (1 + choice as i32 % 3),
                        up: dirs[0].up * (choice % 5) as i32,
                    },
                ),
            ),
            15 => (
                0,
                graph.fan(
                    [LaneOp::Spread, LaneOp::Sight][choice % 2],
                    dirs,
                    [a, b, NONE],
                ),
            ),
            16 => (0, graph.flood(strides, a, b)),
            17 => {
                let cell = graph.of_set(LaneOp::First, a);
                let others = graph.without(c, b);
                let flips = graph.apply(LaneOp::Flips(strides), [cell, b, others]);
                let starts = graph.apply(LaneOp::Flippable(strides), [b, others, NONE]);
                let both = graph.xor(flips, starts);
                (0, graph.and(both, graph.board))
            }
            18 => (1, graph.total(&[a, b], c)),
            19 => (0, graph.add_planes(&[a, b, c], &[c, a]).0[choice % 3]),
            20 | 21 => {
                let last = graph.int((1 << (choice % 10)) - 1);
                let index = if choice.is_multiple_of(7) {
                    m
                } else {
                    graph.and(m, last)
                };
                (kind, self.table(kind, index))
            }
            22 if depth < 2 => return self.go_round(depth),
            _ => {
                let cells = self.cells();
                (0, self.graph.constant(cells))
            }
        };
        self.made[kind].push(node);
    }

    /// A loop of up to three rounds, which carries a few values or more than there are registers.
    fn go_round(&mut self, depth: usize) {
        let known = self.made.each_ref().map(Vec::len);
        let [three, one] = [3, 1].map(|n| self.graph.int(n));
        let rounds = self.pick(1);
        let rounds = self.graph.and(rounds, three);
        let count = if self.below(4) == 0 { 30 } else { 4 };
        let kinds: Vec<usize> = (0..1 + self.below(count)).map(|_| self.below(3)).collect();
        let firsts: Vec<Node> = kinds
            .iter()
            .map(|&kind| {
                if self.below(4) == 0 {
                    NONE
                } else {
                    self.pick(kind)
                }
            })
            .collect();
        let starts = self.graph.any(rounds);
        let going = self.graph.carried(true);
        let left = self.graph.carried(false);
        let nodes: Vec<Node> = kinds
            .iter()
            .map(|&kind| self.graph.carried(kind == 2))
            .collect();
        for (&kind, &node) in kinds.iter().zip(&nodes) {
            self.made[kind].push(node);
        }
        for _ in 0..self.below(20) {
            self.grow(depth + 1);
        }
        let fewer = self
            .graph
            .apply(LaneOp::Arithmetic(Arithmetic::Subtract), [left, one, NONE]);
        let more = self.graph.any(fewer);
        let mut carried = vec![
            Carried {
                node: going,
                first: starts,
                next: self.graph.and(going, more),
            },
            Carried {
                node: left,
                first: rounds,
                next: fewer,
            },
        ];
        for ((&kind, node), first) in kinds.iter().zip(nodes).zip(firsts) {
            let next = self.pick(kind);
            carried.push(Carried {
                node,
                first,
                next: self.graph.select(going, next, node),
            });
        }
        let after = self.graph.close_loop(carried);
        for (made, known) in self.made.iter_mut().zip(known) {
            made.truncate(known);
        }
        for (kind, &node) in kinds.into_iter().zip(&after[2..]) {
            self.made[kind].push(node);
        }
    }
}

/// The outputs of each lane that is in use.
fn run<const W: usize>(
    program: &Program,
    isa: Isa,
    inputs: &[Bits<W, LANES>],
    lanes: u64,
) -> Option<Vec<[u64; W]>> {
    let mut runner = Runner::<W, LANES>::new(program);
    let (position, rest) = inputs.split_at(program.position);
    runner.inputs()[position.len()..].copy_from_slice(rest);
    runner.run(isa, position, lanes).then_some(())?;
    let is_native = program
        .native
        .known
        .lock()
        .unwrap()
        .iter()
        .any(|(shape, native)| Some(shape.vector) == isa.vector() && native.is_some());
    assert_eq!(is_native, isa.vector().is_some());
    let outputs = (0..program.output_count()).map(|n| runner.output(n));
    Some(
        outputs
            .flat_map(|output| ones(lanes).map(|lane| output.0.map(|row| row[lane])))
            .collect(),
    )
}

fn agree<const W: usize>(
    width: u32,
    height: u32,
    seed: u64,
    steps: usize,
    lanes: u16,
) -> Result<(), TestCaseError> {
    let mut graph = Graph::new(Topology::rectangle(width, height).into());
    graph.position = 2 * EACH;
    let input = |graph: &mut Graph, n: usize| {
        if n / EACH == 1 {
            graph.int_input(n)
        } else {
            graph.input(n, n / EACH == 2)
        }
    };
    let made = [0, 1, 2].map(|kind| {
        (0..EACH)
            .map(|n| input(&mut graph, kind * EACH + n))
            .collect()
    });
    let mut maker = Maker { graph, seed, made };
    for _ in 0..steps {
        maker.grow(0);
    }
    let outputs: Vec<Node> = (0..1 + maker.below(steps))
        .map(|n| maker.pick(n % 3))
        .collect();
    let program = Program::new(&maker.graph, 3 * EACH, &outputs);
    let mut inputs = vec![Bits::<W, LANES>::ZERO; 3 * EACH];
    for (n, input) in inputs.iter_mut().enumerate() {
        for lane in 0..LANES {
            let word = match n / EACH {
                0 => maker.cells(),
                1 => int_word(maker.draw() as i64 >> maker.below(64)),
                _ => [u64::from(maker.below(8) == 0).wrapping_neg(); MOST_WORDS],
            };
            input.set_lane(lane, &word);
        }
    }
    let results: Vec<_> = Isa::available()
        .into_iter()
        .map(|isa| run(&program, isa, &inputs, lanes.into()))
        .collect();
    prop_assert!(results[0].is_some());
    prop_assert!(
        results.iter().all(|result| *result == results[0]),
        "{:?}",
        program.code
    );
    Ok(())
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn machine_code_gives_what_the_instructions_give(seed: u64, steps in 1..120_usize, lanes in 1..=u16::MAX, size in 0..4) {
        match size {
            0 => agree::<1>(7, 6, seed, steps, lanes)?,
            1 => agree::<1>(8, 8, seed, steps, lanes)?,
            2 => agree::<2>(10, 10, seed, steps, lanes)?,
            _ => agree::<4>(13, 11, seed, steps, lanes)?,
        }
    }
}

#[test]
fn a_loop_that_never_ends_is_given_up() {
    let mut graph = Graph::new(Topology::rectangle(4, 3).into());
    let start = graph.input(0, true);
    let going = graph.carried(true);
    let after = graph.close_loop(vec![Carried {
        node: going,
        first: start,
        next: going,
    }]);
    let program = Program::new(&graph, 1, &[after[0], TRUE]);
    for isa in Isa::available() {
        assert_eq!(
            run::<1>(&program, isa, &[Bits::of_lanes(1 << 9)], 1 << 9),
            None
        );
        assert_eq!(
            run::<1>(&program, isa, &[Bits::of_lanes(1 << 9)], 1 << 8),
            Some(vec![[0], [!0]])
        );
    }
}

#[test]
fn the_rounds_of_other_lanes_do_not_count() {
    let mut graph = Graph::new(Topology::rectangle(4, 3).into());
    let one = graph.int(1);
    let ends = [0, 1].map(|input| {
        let rounds = graph.int_input(input);
        let starts = graph.any(rounds);
        let (going, left) = (graph.carried(true), graph.carried(false));
        let fewer = graph.apply(LaneOp::Arithmetic(Arithmetic::Subtract), [left, one, NONE]);
        let next = graph.and(going, fewer);
        let goes_on = graph.any(next);
        graph.close_loop(vec![
            Carried {
                node: going,
                first: starts,
                next: goes_on,
            },
            Carried {
                node: left,
                first: rounds,
                next,
            },
        ])[1]
    });
    let program = Program::new(&graph, 2, &ends);
    let long_in = |own: usize| Bits::<1, LANES>::ints(|lane| if lane == own { 10_000 } else { 0 });
    for isa in Isa::available() {
        assert_eq!(
            run(&program, isa, &[long_in(0), long_in(1)], 3),
            Some(vec![[0]; 4])
        );
        assert_eq!(run(&program, isa, &[long_in(0), long_in(0)], 3), None);
    }
}

#[test]
fn each_lane_is_shifted_by_its_own_distance() {
    let mut graph = Graph::new(Topology::rectangle(16, 16).into());
    let operands = [graph.input(0, false), graph.board, graph.int_input(1)];
    let moved = graph.apply(LaneOp::ShiftEach, operands);
    let program = Program::new(&graph, 2, &[moved]);
    let from: [u64; LANES] = std::array::from_fn(|lane| scramble(lane as u64) % 256);
    let to = from.map(|cell| scramble(cell + 99) % 256);
    let inputs = [
        Bits::cells(&from),
        Bits::ints(|lane| to[lane] as i64 - from[lane] as i64),
    ];
    let expected = (0..LANES)
        .map(|lane| Bits::<4, LANES>::cells(&to).0.map(|row| row[lane]))
        .collect();
    let expected = Some(expected);
    for isa in Isa::available() {
        assert_eq!(run(&program, isa, &inputs, 0xffff), expected);
    }
}
