//! Puts the nodes that a program needs in order, and finds the stretches that can be skipped.
//!
//! Both sides of an `if` are in the graph. But a node that only matters where some condition holds
//! need not be worked out when that holds in no lane. So each node has a *region*: the innermost
//! nest of conditions and loops that holds all its uses. The order follows the shape of the code
//! and not the order in which it was built, so that rules which differ only in constants are laid
//! out alike.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, LaneOp, NONE, Node, TRUE};
use crate::base::budget::deeper;

/// Fewer instructions than this cost less than a branch that is hard to foresee.
const WORTH_SKIPPING: usize = 20;

pub(super) type Operands = SmallVec<[Node; 3]>;

#[derive(Clone)]
pub(super) enum Scheduled {
    Node(Node, LaneOp, Operands),
    /// Up to the matching `Join`, the steps matter only where this holds.
    Unless(Node),
    Join,
    /// Of that loop.
    Enter(usize),
    Leave(usize),
}

pub(super) fn schedule(graph: &Graph, outputs: &[Node]) -> Vec<Scheduled> {
    let all = Plan::new(graph, outputs, vec![true; graph.nodes.len()]);
    let mut costs = vec![0; all.regions.len()];
    for (&region, (op, _)) in all.region_of.iter().zip(&graph.nodes) {
        if let Some(region) = region {
            costs[region] += op.cost();
        }
    }
    for region in (1..costs.len()).rev() {
        costs[all.regions[region].parent] += costs[region];
    }
    let is_worth =
        |inner: &Option<usize>| inner.is_some_and(|inner| costs[inner] >= WORTH_SKIPPING);
    let plan = Plan::new(graph, outputs, all.inner.iter().map(is_worth).collect());

    let seen = vec![false; graph.nodes.len()];
    let looked = vec![0; graph.nodes.len()];
    let mut order = Linear {
        plan: &plan,
        steps: Vec::new(),
        open: Vec::new(),
        seen,
        looked,
    };
    order
        .steps
        .push(Scheduled::Node(NONE, graph.nodes[0].0, Operands::new()));
    order.seen[0] = true;
    for &output in outputs {
        order.visit(output);
    }
    order.go_to(0);
    order.steps
}

#[derive(Clone, Copy)]
struct Scope {
    parent: usize,
    depth: usize,
    /// A condition, or a loop.
    head: Node,
}

struct Plan<'g> {
    graph: &'g Graph,
    /// Whether each node may work out an operand in a region of its own.
    is_lazy: Vec<bool>,
    /// The first is the whole program.
    regions: Vec<Scope>,
    /// `None` for a node that is not needed.
    region_of: Vec<Option<usize>>,
    /// The region that each node opens.
    inner: Vec<Option<usize>>,
}

/// A node's operands: those that it always needs, and those of the region that it opens.
struct Needs {
    always: Operands,
    head: Option<Node>,
    inner: SmallVec<[Node; 1]>,
}

impl<'g> Plan<'g> {
    fn new(graph: &'g Graph, outputs: &[Node], is_lazy: Vec<bool>) -> Self {
        let regions = vec![Scope {
            parent: 0,
            depth: 0,
            head: TRUE,
        }];
        let none = vec![None; graph.nodes.len()];
        let mut plan = Self {
            graph,
            is_lazy,
            regions,
            region_of: none.clone(),
            inner: none,
        };
        let mut known = HashMap::default();
        for &output in outputs {
            plan.use_in(output, 0);
        }
        // A node comes after its operands, so all its uses are known by now.
        for node in (0..graph.nodes.len() as u32).rev().map(Node) {
            let Some(parent) = plan.region_of[node.index()] else {
                continue;
            };
            let Needs {
                always,
                head,
                inner,
            } = plan.needs(node);
            for operand in always {
                plan.use_in(operand, parent);
            }
            if let Some(head) = head {
                let region = *known.entry((parent, head)).or_insert_with(|| {
                    plan.regions.push(Scope {
                        parent,
                        depth: plan.regions[parent].depth + 1,
                        head,
                    });
                    plan.regions.len() - 1
                });
                plan.inner[node.index()] = Some(region);
                for operand in inner {
                    plan.use_in(operand, region);
                }
            }
        }
        plan
    }

    fn use_in(&mut self, node: Node, region: usize) {
        let known = self.region_of[node.index()];
        self.region_of[node.index()] =
            Some(known.map_or(region, |known| self.common(known, region)));
    }

    /// The innermost region that holds both.
    fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let deeper = if self.regions[a].depth > self.regions[b].depth {
                &mut a
            } else {
                &mut b
            };
            *deeper = self.regions[*deeper].parent;
        }
        a
    }

    /// A node's condition, and the operand that matters only where that holds.
    fn lazy(&self, node: Node) -> Option<[Node; 2]> {
        match self.graph.nodes[node.index()] {
            _ if !self.is_lazy[node.index()] => None,
            (LaneOp::And | LaneOp::Select, [a, b, _]) if self.graph.is_uniform(a) => Some([a, b]),
            (LaneOp::And, [a, b, _]) if self.graph.is_uniform(b) => Some([b, a]),
            _ => None,
        }
    }

    fn needs(&self, node: Node) -> Needs {
        match (self.graph.nodes[node.index()], self.lazy(node)) {
            ((LaneOp::Loop(this), _), _) => {
                // Backwards, the last values of a layer's digits are read before the first is
                // replaced.
                let carried = self.graph.loops[this as usize].carried.iter().rev();
                let always = carried.clone().map(|carried| carried.first).collect();
                Needs {
                    always,
                    head: Some(node),
                    inner: carried.map(|carried| carried.next).collect(),
                }
            }
            ((LaneOp::After, [this, ..]), _) => Needs {
                always: smallvec![this],
                head: None,
                inner: SmallVec::new(),
            },
            ((_, [.., otherwise]), Some([head, inner])) => Needs {
                always: smallvec![head, otherwise],
                head: Some(head),
                inner: smallvec![inner],
            },
            (_, None) => Needs {
                always: self.instruction(node).1,
                head: None,
                inner: SmallVec::new(),
            },
        }
    }

    fn instruction(&self, node: Node) -> (LaneOp, Operands) {
        let items = |list| self.graph.items(list);
        match self.short_instruction(node) {
            (op @ LaneOp::Total, [cells, planes, _]) => {
                (op, [cells].into_iter().chain(items(planes)).collect())
            }
            (op @ LaneOp::AddPlanes(_), [planes, added, _]) => {
                (op, items(planes).chain(items(added)).collect())
            }
            (op, operands) => (op, operands.into()),
        }
    }

    /// What works a node out, perhaps with an operand's work fused into it.
    fn short_instruction(&self, node: Node) -> (LaneOp, [Node; 3]) {
        let nodes = &self.graph.nodes;
        let shared = |node: Node| match nodes[node.index()] {
            (LaneOp::Any, [set, ..]) => Some(nodes[set.index()])
                .filter(|set| set.0 == LaneOp::And)
                .map(|set| set.1),
            _ => None,
        };
        match nodes[node.index()] {
            plain if self.lazy(node).is_some() => plain,
            (LaneOp::After, [_, carried, _]) => (LaneOp::Or, [carried, carried, NONE]),
            _ if let Some([a, b, _]) = shared(node) => (LaneOp::Meets, [a, b, TRUE]),
            (LaneOp::And, [x, y, _])
                if let Some(([a, b, _], rest)) =
                    shared(x).zip(Some(y)).or(shared(y).zip(Some(x))) =>
            {
                (LaneOp::Meets, [a, b, rest])
            }
            (LaneOp::And, [a, b, unused]) => match (nodes[a.index()], nodes[b.index()]) {
                (_, (LaneOp::Not, [excluded, ..])) => (LaneOp::AndNot, [a, excluded, unused]),
                ((LaneOp::Not, [excluded, ..]), _) => (LaneOp::AndNot, [b, excluded, unused]),
                _ => (LaneOp::And, [a, b, unused]),
            },
            other => other,
        }
    }
}

struct Linear<'p> {
    plan: &'p Plan<'p>,
    steps: Vec<Scheduled>,
    /// The regions that the last step is in, the outermost first.
    open: Vec<usize>,
    seen: Vec<bool>,
    /// For which region each node was last looked through.
    looked: Vec<usize>,
}

impl Linear<'_> {
    fn visit(&mut self, node: Node) {
        if !std::mem::replace(&mut self.seen[node.index()], true) {
            deeper(|| self.place(node));
        }
    }

    fn place(&mut self, node: Node) {
        let Needs { always, inner, .. } = self.plan.needs(node);
        let (op, operands) = self.plan.instruction(node);
        let own = self.plan.region_of[node.index()].unwrap_or(0);
        let opened = self.plan.inner[node.index()].unwrap_or(0);
        for operand in always {
            self.visit(operand);
        }
        for &operand in &inner {
            self.visit_outside(operand, opened);
        }
        if let LaneOp::Loop(this) = op {
            self.go_to(own);
            self.steps.push(Scheduled::Enter(this as usize));
            self.open.push(opened);
            for operand in inner {
                self.visit(operand);
            }
            self.go_to(opened);
            self.open.pop();
            return self.steps.push(Scheduled::Leave(this as usize));
        }
        for operand in inner {
            self.visit(operand);
        }
        match op {
            LaneOp::Carried(_) | LaneOp::Digit(_) => return,
            LaneOp::Input(_) | LaneOp::Const(_) | LaneOp::Parameter(_) => {}
            _ => self.go_to(own),
        }
        self.steps.push(Scheduled::Node(node, op, operands));
    }

    /// Visits what a region needs from outside it, so that the region itself can be one stretch.
    fn visit_outside(&mut self, node: Node, region: usize) {
        if self.seen[node.index()]
            || std::mem::replace(&mut self.looked[node.index()], region) == region
        {
            return;
        }
        if self
            .plan
            .common(self.plan.region_of[node.index()].unwrap_or(0), region)
            != region
        {
            return self.visit(node);
        }
        let Needs { always, inner, .. } = self.plan.needs(node);
        deeper(|| {
            always
                .into_iter()
                .chain(inner)
                .for_each(|operand| self.visit_outside(operand, region))
        });
    }

    /// Closes and opens regions, until that one is the innermost.
    fn go_to(&mut self, region: usize) {
        let common = self
            .plan
            .common(self.open.last().copied().unwrap_or(0), region);
        while self.open.pop_if(|open| *open != common).is_some() {
            self.steps.push(Scheduled::Join);
        }
        let regions = &self.plan.regions;
        let kept = self.open.len();
        self.open.extend(
            std::iter::successors(Some(region), |&at| Some(regions[at].parent))
                .take_while(|&at| at != common),
        );
        self.open[kept..].reverse();
        self.steps.extend(
            self.open[kept..]
                .iter()
                .map(|&at| Scheduled::Unless(regions[at].head)),
        );
    }
}
