//! Loops over `regions`, and the regions that an ending need not look at again.
//!
//! While a game goes on, no ending holds. So if one is `any([g for g in regions(…) if …])`, with a
//! condition that looks only at `g`, every region that a move leaves as it was still fails it.

use super::builtin::constant;
use super::spatial::dirs;
use super::tables::Footprint;
use super::{Lowered, Lowering, Set, Sym};
use crate::engine::compile::graph::{LaneOp, Node};
use crate::lang::ir::{Block, Comprehension, Expr, Iterable, Spatial, Var};
use crate::model::grid::shapes;
use crate::model::value::Value;

/// One such `any`, with all that its answer depends on.
#[derive(Clone, PartialEq)]
pub(in crate::engine::compile) struct RegionTest {
    question: Question,
    cells: Node,
}

#[derive(Clone, PartialEq)]
struct Question {
    code: *const Comprehension,
    turn: u8,
    /// The directions, and the variables that it reads.
    given: Vec<Sym>,
}

#[derive(Default)]
pub(in crate::engine::compile) enum RegionTests {
    #[default]
    Unknown,
    /// They are being found, each with a node that stands for its answer.
    Noted(Vec<(RegionTest, Node)>),
    Failed(Vec<RegionTest>),
}

/// The arguments, if it is a call of `regions` on a set.
pub(super) fn regions_of(list: &Expr) -> Option<&[Expr]> {
    list.args_of(Spatial::Regions)
        .or(list.args_of(Spatial::FencedRegions))
}

impl Lowering<'_> {
    /// The part of a set that holds the first of `seeds`. `rest` has the directions, and perhaps a
    /// fence.
    pub(super) fn first_region(&mut self, seeds: Node, cells: Node, rest: &[Sym]) -> Lowered<Node> {
        let fence = rest
            .get(1)
            .map(|fence| constant(fence).map(Value::as_fence))
            .transpose()?;
        let first = self.graph.of_set(LaneOp::First, seeds);
        self.flood(first, &shapes::both_ways(&dirs(&rest[0])?), cells, fence)
    }

    /// `args` are those of `regions`. With `seeds`, it takes only the regions that have one of
    /// them.
    pub(super) fn regions_loop(
        &mut self,
        var: Var,
        args: &[Sym],
        seeds: Option<Node>,
        body: &Block,
    ) -> Lowered<()> {
        let cells = self.set(&args[0])?.whole();
        // The regions are those of the fences as they are now.
        let fences = self.board.marks.clone();
        let head = |this: &mut Self, rest: &mut Sym| {
            let seeds = this.set(rest)?.whole();
            let now = std::mem::replace(&mut this.board.marks, fences.clone());
            let region = this.first_region(seeds, cells, &args[1..]);
            this.board.marks = now;
            let region = region?;
            this.declare(var, Sym::Cells(Set::fixed(region)));
            *rest = Sym::Cells(Set::fixed(this.graph.without(seeds, region)));
            Ok(this.graph.any(seeds))
        };
        self.repeat(Sym::Cells(Set::fixed(seeds.unwrap_or(cells))), &head, body)
    }

    /// Those that fail in the position as it stands, given that no ending holds for that player.
    pub fn failed_region_tests(&mut self, turn: u8) -> Lowered<Vec<RegionTest>> {
        let outer = (
            self.progress,
            self.asked.take(),
            std::mem::replace(&mut self.turn, turn),
        );
        let mut failed = Vec::new();
        for ending in &self.world.endings {
            self.region_tests = RegionTests::Noted(Vec::new());
            let holds = self.attempt(|this| this.formula(&ending.condition.expr))?;
            if let (Some(holds), RegionTests::Noted(tests)) =
                (holds, std::mem::take(&mut self.region_tests))
            {
                let holds = self.truth(&holds);
                let decides = |test: &(RegionTest, Node)| self.graph.is_subset(test.1, holds);
                failed.extend(tests.into_iter().filter(decides).map(|test| test.0));
            }
        }
        (self.progress, self.asked, self.turn) = outer;
        Ok(failed)
    }

    /// `any` of a list that starts with `regions(args)`. `each` lowers it, for the regions with
    /// some seeds.
    pub(super) fn any_region(
        &mut self,
        list: &Comprehension,
        args: &[Sym],
        each: impl FnOnce(&mut Self, Option<Node>) -> Lowered<Sym>,
    ) -> Lowered<Sym> {
        let Some(question) = self.question_of(list, args) else {
            return each(self, None);
        };
        let cells = self.set(&args[0])?.whole();
        let before = match &mut self.region_tests {
            RegionTests::Unknown => None,
            RegionTests::Noted(tests) => {
                let answer = self.graph.carried(true);
                tests.push((RegionTest { question, cells }, answer));
                return Ok(Sym::Bool(answer));
            }
            RegionTests::Failed(tests) => tests
                .iter()
                .find(|test| test.question == question)
                .map(|test| test.cells),
        };
        let Some(before) = before else {
            return each(self, None);
        };
        let mut seeds = self.graph.without(cells, before);
        let lost = self.graph.without(before, cells);
        for dir in shapes::both_ways(&dirs(&args[1])?) {
            let beside = self.graph.shift(lost, self.normal(dir));
            let kept = self.graph.and(beside, cells);
            seeds = self.graph.or(seeds, kept);
        }
        each(self, Some(seeds))
    }

    /// `None` if what it asks of a region depends on more than the region.
    fn question_of(&mut self, list: &Comprehension, args: &[Sym]) -> Option<Question> {
        let [_, dirs] = args else { return None };
        let mut footprint = Footprint::default();
        list.item.walk(&mut footprint);
        for (n, clause) in list.clauses.iter().enumerate() {
            let items = if n == 0 {
                &[]
            } else {
                Iterable::operands(&clause.items)
            };
            for expr in items.iter().chain(&clause.condition) {
                expr.walk(&mut footprint);
            }
        }
        let known = footprint
            .variables
            .iter()
            .filter_map(|&var| Some(self.variables[self.place_of(var)?].1.clone()));
        let given = [dirs.clone()].into_iter().chain(known).collect();
        let footprint = footprint.with_callees(self.world);
        (!footprint.reads_position).then_some(Question {
            code: list,
            turn: self.turn,
            given,
        })
    }
}
