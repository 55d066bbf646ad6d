//! The ways that a game's rules can go, to set against those that its tests took.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::base::diagnostic::{Code, Sources, Span, tidy};
use crate::engine::eval::Branch;
use crate::engine::world::World;
use crate::lang::ir::Spatial;
use crate::lang::ir::{
    Block, Command, Domain, Expr, ExprKind, If, Iterable, Measure, Operation, Rule, Sets, StmtKind,
    Var, Verb, Write,
};
use crate::model::value::Type;

/// One way for one place to go, named so that it is the same in every script that uses the rule.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CoveragePoint {
    pub file: String,
    /// `None` in the library, whose lines move from release to release.
    pub line: Option<usize>,
    offset: usize,
    branch: Branch,
    pub code: String,
}

impl CoveragePoint {
    /// What no test did here.
    pub fn unreached(&self) -> String {
        match self.branch {
            Branch::Made => "this move is never made".into(),
            Branch::Condition(holds) => format!("never {holds}"),
            Branch::Refused(code) => format!("never refused with {}", code.name()),
        }
    }
}

#[derive(Default)]
pub(crate) struct Coverage {
    surveyed: HashSet<(Span, Branch)>,
    /// Each site, and whether it was reached.
    pub sites: BTreeMap<CoveragePoint, bool>,
}

impl Coverage {
    /// Notes every site of the rules and endings, and of the functions that they call.
    pub(super) fn survey(&mut self, world: &World) {
        let mut survey = PointFinder {
            world,
            rule: None,
            found: &mut self.surveyed,
            functions: Vec::new(),
        };
        for rule in &world.rules {
            survey.rule = Some(rule);
            survey.add(rule.header, Branch::Made);
            if world.tiers[..rule.tier as usize]
                .iter()
                .any(|&rules| rules > 0)
            {
                survey.add(rule.header, Branch::Refused(Code::Forced));
            }
            for slot in &rule.slots {
                // A domain of all directions leaves out only what nobody would write.
                if domain_of(slot)
                    .first()
                    .is_none_or(|domain| domain.args_of(Spatial::Around).is_none())
                {
                    survey.add(slot.span, Branch::Refused(Code::NotAllowed));
                }
                for part in domain_of(slot) {
                    survey.expr(part);
                }
            }
            survey.block(&rule.body);
        }
        survey.rule = None;
        if let Some(pass) = &world.pass_body() {
            survey.block(&pass.body);
        }
        for ending in &world.endings {
            // `redefine win when false` is how an ending is removed.
            if ending.condition.expr.as_const().is_none() {
                survey.add(ending.condition.span, Branch::Condition(true));
            }
            survey.expr(&ending.condition.expr);
        }
        if let crate::lang::ir::Stuck::Depends(condition, _) = &world.stuck {
            survey.expr(&condition.expr);
        }
        for condition in world
            .outs
            .iter()
            .filter(|condition| condition.expr.as_const().is_none())
        {
            survey.add(condition.span, Branch::Condition(true));
            survey.expr(&condition.expr);
        }
        if let Some(score) = &world.score {
            survey.expr(&score.expr);
        }
    }

    /// Turns the spans of one run into sites.
    pub fn close(&mut self, taken: &HashSet<(Span, Branch)>, sources: &Sources) {
        for (span, branch) in self.surveyed.drain() {
            let source = sources.get(span.source);
            let file = source
                .path
                .as_deref()
                .map_or(source.name.clone(), |path| tidy(path).display().to_string());
            let site = CoveragePoint {
                file,
                line: (!source.is_library()).then(|| sources.line_number(span)),
                offset: span.range().start,
                branch,
                code: crate::base::wording::clip(sources.text(span), 70),
            };
            *self.sites.entry(site).or_default() |= taken.contains(&(span, branch));
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (site, reached) in other.sites {
            *self.sites.entry(site).or_default() |= reached;
        }
    }
}

struct PointFinder<'s> {
    world: &'s World,
    /// The rule whose own body is being surveyed.
    rule: Option<&'s Rule>,
    found: &'s mut HashSet<(Span, Branch)>,
    functions: Vec<u32>,
}

impl PointFinder<'_> {
    fn add(&mut self, span: Span, branch: Branch) {
        self.found.insert((span, branch));
    }

    fn block(&mut self, block: &Block) {
        // Slots that the rule has just put a piece on.
        let mut filled = Vec::new();
        for statement in &block.statements {
            match &statement.kind {
                StmtKind::Set(_, expr)
                | StmtKind::Discard(expr)
                | StmtKind::Weight(expr)
                | StmtKind::Return(Some(expr)) => self.expr(expr),
                StmtKind::SetItem(assignment) => self.expr(&assignment.value),
                StmtKind::If(choice) => self.choice(choice),
                StmtKind::Block(steps) => self.block(steps),
                StmtKind::Modify(change) => self.expr(&change.operand),
                StmtKind::For(parts) => {
                    for part in parts.1.operands() {
                        self.expr(part);
                    }
                    self.block(&parts.2);
                }
                StmtKind::While(parts) | StmtKind::Repeat(parts) => self.headed(&parts.0, &parts.1),
                StmtKind::Require(parts) => {
                    self.add(statement.span, Branch::Refused(Code::Required));
                    self.expr(&parts.0);
                }
                StmtKind::Command(command) => self.command(command, statement.span, &mut filled),
                StmtKind::Break
                | StmtKind::Continue
                | StmtKind::Return(None)
                | StmtKind::Again
                | StmtKind::Note(..)
                | StmtKind::Action(_) => {}
            }
        }
        if let Some(value) = &block.value {
            self.expr(value);
        }
    }

    fn headed(&mut self, head: &Expr, body: &Block) {
        self.expr(head);
        self.block(body);
    }

    fn choice(&mut self, choice: &If) {
        for (condition, then) in &choice.arms {
            for holds in [true, false] {
                self.add(condition.span, Branch::Condition(holds));
            }
            self.headed(condition, then);
        }
        self.block(&choice.otherwise);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Not(operand) | ExprKind::Convert(_, operand) | ExprKind::Part(operand, _) => {
                self.expr(operand)
            }
            ExprKind::And(pair)
            | ExprKind::Or(pair)
            | ExprKind::Arithmetic(_, pair)
            | ExprKind::Compare(_, pair) => {
                for operand in pair.iter() {
                    self.expr(operand);
                }
            }
            ExprKind::Builtin(_, args)
            | ExprKind::List(args)
            | ExprKind::Tuple(args)
            | ExprKind::Call(_, args) => {
                for arg in args {
                    self.expr(arg);
                }
            }
            ExprKind::Comprehension(list) => {
                for part in list
                    .clauses
                    .iter()
                    .flat_map(|clause| clause.condition.iter().chain(clause.items.operands()))
                    .chain([&list.item])
                {
                    self.expr(part);
                }
            }
            ExprKind::If(choice) => self.choice(choice),
            ExprKind::Alter(alter) => {
                for part in alter.path.iter().chain(&alter.operands) {
                    self.expr(part);
                }
            }
            ExprKind::Const(_)
            | ExprKind::Var(_)
            | ExprKind::State(_)
            | ExprKind::ValueState(_)
            | ExprKind::Taken(_)
            | ExprKind::Layer(_)
            | ExprKind::Template(_) => {}
            // No rule asks a question.
            ExprKind::Legal(_) | ExprKind::After(_) | ExprKind::Solve(_) => {}
        }
        if let ExprKind::Call(function, _) = expr.kind
            && !self.functions.contains(&function)
        {
            self.functions.push(function);
            let rule = self.rule.take();
            crate::base::budget::deeper(|| {
                self.block(&self.world.functions[function as usize].body)
            });
            self.rule = rule;
        }
    }

    /// The ways that an operation can be refused, leaving out those that the rule's own header
    /// plainly rules out.
    fn command(&mut self, command: &Command, span: Span, filled: &mut Vec<Var>) {
        let Verb::Operation(operation) = &command.verb else {
            return;
        };
        let args = operation.operands();
        for arg in &args {
            self.expr(arg);
        }
        let var = |n: usize| {
            if let ExprKind::Var(var) = args[n].kind {
                Some(var)
            } else {
                None
            }
        };
        let domain = |n: usize| {
            domain_of(
                self.rule?
                    .slots
                    .iter()
                    .find(|slot| Some(slot.var) == var(n))?,
            )
            .first()
        };
        let is_pick = |n: usize| {
            args[n]
                .args_of(Measure::First)
                .or(args[n].args_of(Measure::Last))
                .is_some()
        };
        // Operands that are all written out are taken to be on the board.
        let is_written_out = args.iter().all(|arg| arg.as_const().is_some());
        let may_be_off = |n: usize| {
            !is_written_out && args[n].ty.leaf() == Type::Cell && domain(n).is_none() && !is_pick(n)
        };
        let may_be_vacant = |n: usize| {
            !var(n).is_some_and(|var| filled.contains(&var))
                && !domain(n).is_some_and(|domain| within(domain, holds_pieces))
        };

        let is_free = |n: usize| {
            within(domain(n).unwrap_or(args[n]), |set| {
                set.args_of(Sets::Empty).is_some()
            })
        };

        let ways = match **operation {
            Operation::Put { .. } => vec![
                (Code::OffBoard, may_be_off(1)),
                (Code::Occupied, !is_free(1)),
            ],
            Operation::Change { .. } | Operation::Clear { .. } => {
                vec![(Code::OffBoard, may_be_off(0))]
            }
            Operation::Mark { .. } => vec![(Code::OffBoard, may_be_off(1))],
            Operation::Fence { present, .. } => {
                vec![(Code::OffBoard, may_be_off(1)), (Code::Occupied, present)]
            }
            Operation::Stack { .. } => vec![(Code::OffBoard, may_be_off(1))],
            Operation::Carry { .. } => vec![
                (Code::OffBoard, may_be_off(1) || may_be_off(2)),
                (Code::NoPiece, true),
            ],
            Operation::Unstack { .. } => vec![
                (Code::OffBoard, may_be_off(0)),
                (Code::NoPiece, may_be_vacant(0)),
            ],
            Operation::Shift { .. } => {
                vec![
                    (Code::OffBoard, may_be_off(0) || may_be_off(1)),
                    (Code::NoPiece, may_be_vacant(0)),
                ]
            }
            Operation::ShiftAll { along, .. } => {
                vec![
                    (Code::OffBoard, !along || may_be_off(0)),
                    (Code::Blocked, !along),
                ]
            }
            Operation::Flip { .. } => {
                vec![
                    (Code::OffBoard, may_be_off(0)),
                    (Code::NoPiece, may_be_vacant(0)),
                    (Code::NoFlips, true),
                ]
            }
            Operation::Push { .. } => {
                vec![
                    (Code::NoPiece, may_be_vacant(0)),
                    (Code::OffBoard, true),
                    (Code::PushOffBoard, true),
                    (Code::Blocked, true),
                ]
            }
            Operation::Assign(ref writes) => {
                let in_layer = writes
                    .iter()
                    .any(|write| matches!(write, Write::Number { .. } | Write::Numbers { .. }));
                vec![(Code::OffBoard, in_layer && (0..args.len()).any(may_be_off))]
            }
        };
        filled.extend(
            matches!(**operation, Operation::Put { .. })
                .then(|| var(1))
                .flatten(),
        );
        for way in ways.into_iter().filter(|way| way.1) {
            self.add(span, Branch::Refused(way.0));
        }
    }
}

fn domain_of(slot: &crate::lang::ir::Slot) -> &[Expr] {
    match &slot.domain {
        Domain::Single(only) => std::slice::from_ref(only),
        Domain::Each(items) => Iterable::operands(items),
    }
}

/// Whether a set is, or is an intersection with, one that passes the test.
fn within(set: &Expr, test: fn(&Expr) -> bool) -> bool {
    test(set)
        || set
            .args_of(Sets::Intersection)
            .is_some_and(|parts| parts.iter().any(|part| within(part, test)))
}

fn holds_pieces(set: &Expr) -> bool {
    set.args_of(Sets::Mine)
        .or(set.args_of(Sets::Theirs))
        .or(set.args_of(Sets::Ours))
        .is_some()
        || set
            .args_of(Sets::Cells)
            .is_some_and(|inner| inner[0].ty == Type::Piece)
}
