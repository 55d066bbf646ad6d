//! Statements, and the expressions that steer control.

use super::digits::LazyDigits;
use super::regions::regions_of;
use super::sets::MOST_LOOPED;
use super::tables::{Callee, PureCall};
use super::{
    CellSym, Exits, Interval, Lowered, Lowering, MOST_CALLS, Sym, decline, no_form, placed,
};
use crate::engine::compile::graph::{LaneOp, NONE, Node, TRUE, UNKNOWN};
use crate::lang::ir::{
    Arithmetic, Block, Builtin, Clause, Comparison, Data, Expr, ExprKind, If, Iterable, Stmt,
    StmtKind, Var,
};
use crate::model::value::{Type, Value};

const NOTHING: Sym = Sym::Const(Value::Nothing);

impl Lowering<'_> {
    pub fn move_body(&mut self, body: &Block) -> Lowered<()> {
        self.weight = 1;
        self.body(body)?;
        self.require(if self.weight == 0 { NONE } else { TRUE });
        Ok(())
    }

    /// The body of a rule or a function, which `return` leaves.
    pub fn body(&mut self, body: &Block) -> Lowered<Sym> {
        let guard = self.progress.guard;
        let outer = std::mem::take(&mut self.exits);
        let value = self.block(body);
        let fell_through = self.progress.guard;
        let returned = std::mem::replace(&mut self.exits, outer).returned;
        let value = value?;
        self.progress.guard = guard;
        match (value, returned) {
            (Some(value), Some(returned)) => self.merge(fell_through, value, returned),
            (value, returned) => Ok(value.or(returned).unwrap_or(NOTHING)),
        }
    }

    /// `None` if it has no value, or control never gets to that.
    pub(super) fn block(&mut self, block: &Block) -> Lowered<Option<Sym>> {
        self.scoped(|this| {
            for statement in &block.statements {
                if this.progress.guard != NONE && !this.declare_as_set(statement, block)? {
                    this.statement(statement).map_err(placed(statement.span))?;
                }
            }
            let value = block
                .value
                .as_ref()
                .filter(|_| this.progress.guard != NONE)
                .map(|value| this.expr(value))
                .transpose()?;
            Ok(value.filter(|_| this.progress.guard != NONE))
        })
    }

    fn statements(&mut self, statements: &[Stmt]) -> Lowered<()> {
        for statement in statements {
            if self.progress.guard != NONE {
                self.statement(statement).map_err(placed(statement.span))?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt) -> Lowered<()> {
        let guard = self.progress.guard;
        match &statement.kind {
            StmtKind::Set(var, value) => {
                let value = self.expr(value)?;
                self.assign(*var, value)?;
            }
            StmtKind::Modify(change) if change.path.is_empty() => {
                let args = [self.variable(change.var), self.expr(&change.operand)?];
                let value = self.apply(
                    change.how.builtin(),
                    &args,
                    change.operand.ty,
                    statement.span,
                )?;
                self.assign(change.var, value)?;
            }
            // Its variables are the enclosing block's.
            StmtKind::Block(steps) => self.statements(&steps.statements)?,
            StmtKind::If(choice) => _ = self.choice(choice)?,
            StmtKind::Discard(expr) => _ = self.expr(expr)?,
            StmtKind::For(parts) => self.for_loop(parts.0, &parts.1, &parts.2)?,
            StmtKind::While(parts) => self.while_loop(&parts.0, &parts.1)?,
            StmtKind::Repeat(parts) => match self.expr(&parts.0)? {
                Sym::Const(Value::Int(count @ 0..=1024)) => self.unroll(
                    (0..count).map(|_| (TRUE, NOTHING)).collect(),
                    &parts.1,
                    |_, _| (),
                )?,
                count => {
                    let negative =
                        self.compare(Comparison::LESS, &count, &Sym::Const(Value::Int(0)));
                    self.may_fail_if(negative);
                    self.range_loop(None, [Sym::Const(Value::Int(1)), count], &parts.1)?
                }
            },
            StmtKind::Break | StmtKind::Continue => {
                let exit = if let StmtKind::Break = statement.kind {
                    &mut self.exits.broke
                } else {
                    &mut self.exits.continued
                };
                *exit = Some(self.graph.or(exit.unwrap_or(NONE), guard));
                self.progress.guard = NONE;
            }
            StmtKind::Return(value) => {
                let value = value
                    .as_ref()
                    .map_or(Ok(NOTHING), |value| self.expr(value))?;
                let earlier = self.exits.returned.take();
                self.exits.returned = Some(earlier.map_or(Ok(value.clone()), |earlier| {
                    self.merge(self.progress.guard, value, earlier)
                })?);
                self.progress.guard = NONE;
            }
            StmtKind::Require(parts) => {
                let holds = self.test(&parts.0)?;
                self.require(holds);
            }
            StmtKind::Note(..) => {}
            StmtKind::Weight(weight) => match self.expr(weight)? {
                Sym::Const(Value::Int(n)) if let (TRUE, Ok(weight)) = (guard, u32::try_from(n)) => {
                    self.weight = weight
                }
                _ => {
                    return decline(
                        "the weight depends on the position",
                        "give each weight a rule or a slot's value of its own",
                    );
                }
            },
            StmtKind::Again => {
                self.progress.again = self.graph.or(self.progress.again, guard);
                self.take_named()?;
            }
            StmtKind::Command(_) if self.mode == super::Mode::Prefiltering => return no_form(),
            StmtKind::Command(command) => self.command(command)?,
            StmtKind::SetItem(change) => self.set_item(change)?,
            StmtKind::Modify(change) => self.modify_item(change)?,
            StmtKind::Action(_) => return no_form(),
        }
        Ok(())
    }

    fn for_loop(&mut self, var: Var, items: &Iterable, body: &Block) -> Lowered<()> {
        let items = match items {
            Iterable::List(list)
                if let Some((builtin, args)) =
                    list.as_builtin().filter(|_| regions_of(list).is_some()) =>
            {
                let args = self.exprs(args)?;
                if args
                    .iter()
                    .any(|arg| !matches!(arg, Sym::Const(Value::Cells(_) | Value::List(_))))
                {
                    return self.regions_loop(var, &args, None, body);
                }
                self.apply(builtin, &args, list.ty, list.span)?
            }
            Iterable::List(list) if let Some(set) = self.as_set(list)? => set,
            Iterable::Range(bounds) => {
                let ends = self.exprs(&bounds[..])?;
                let first = self.number(&ends[0]);
                let last = self.number(&ends[1]);
                let is_fixed = first.low == first.high && last.low == last.high;
                if last.high.saturating_sub(first.low) >= if is_fixed { 1024 } else { 12 } {
                    return self.range_loop(Some(var), [Sym::Int(first), Sym::Int(last)], body);
                }
                self.apply(
                    Data::Range.into(),
                    &ends,
                    Type::List(&Type::Int),
                    bounds[0].span,
                )?
            }
            _ => self.iterable(items)?,
        };
        if let Sym::Cells(set) = &items
            && self.graph.most_cells(set.whole(), &mut 256) > MOST_LOOPED
            && set.points.is_empty()
            && self.graph.value(set.base).is_none()
        {
            // The loop may build a list, which can be done only by unrolling it for every cell.
            let before = (self.progress, self.board.clone(), self.variables.clone());
            if self
                .attempt(|this| this.cells_loop(var, set.base, body))?
                .is_some()
            {
                return Ok(());
            }
            (self.progress, self.board, self.variables) = before;
            if self.mode.is_in_body() {
                return no_form();
            }
        }
        let items = self.items(&items)?;
        self.unroll(items, body, |this, item| this.declare(var, item))
    }

    /// A list, or cells.
    pub fn iterable(&mut self, items: &Iterable) -> Lowered<Sym> {
        match items {
            Iterable::Range(bounds) => {
                let ends = self.exprs(&bounds[..])?;
                let span = bounds[0].span.to(bounds[1].span);
                self.apply(Data::Range.into(), &ends, Type::List(&Type::Int), span)
                    .map_err(placed(span))
            }
            Iterable::Cells(items) | Iterable::List(items) => self.expr(items),
        }
    }

    fn unroll(
        &mut self,
        items: Vec<(Node, Sym)>,
        body: &Block,
        bind: impl Fn(&mut Self, Sym),
    ) -> Lowered<()> {
        let Exits {
            broke, continued, ..
        } = self.exits.clone();
        self.exits.broke = None;
        self.exits.continued = None;
        for (present, item) in items {
            self.spend(1)?;
            let before = self.progress.guard;
            let entered = self.graph.and(before, present);
            self.progress.guard = entered;
            self.scoped(|this| {
                bind(this, item);
                this.block(body)
            })?;
            let ended = self.graph.or(
                self.progress.guard,
                self.exits.continued.take().unwrap_or(NONE),
            );
            let skipped = self.graph.without(before, present);
            self.progress.guard = if ended == entered {
                before
            } else {
                self.graph.or(ended, skipped)
            };
        }
        self.progress.guard = self
            .graph
            .or(self.progress.guard, self.exits.broke.unwrap_or(NONE));
        self.exits.broke = broke;
        self.exits.continued = continued;
        Ok(())
    }

    fn choice(&mut self, choice: &If) -> Lowered<Sym> {
        let before = self.progress.guard;
        let mut results = Vec::new();
        let mut after = NONE;
        let mut left_early = false;
        let arms = choice
            .arms
            .iter()
            .map(|(condition, then)| (Some(condition), then))
            .chain([(None, &choice.otherwise)]);
        for (condition, block) in arms {
            if self.progress.guard == NONE {
                break;
            }
            let holds = condition.map_or(Ok(TRUE), |condition| self.test(condition))?;
            let entered = self.graph.and(self.progress.guard, holds);
            let rest = self.graph.without(self.progress.guard, holds);
            self.progress.guard = entered;
            results.extend(self.block(block)?.map(|value| (holds, value)));
            left_early |= self.progress.guard != entered;
            after = self.graph.or(after, self.progress.guard);
            self.progress.guard = rest;
        }
        self.progress.guard = if left_early { after } else { before };
        let last = results.pop().map_or(NOTHING, |result| result.1);
        results
            .into_iter()
            .rev()
            .try_fold(last, |otherwise, (holds, then)| {
                self.merge(holds, then, otherwise)
            })
    }

    pub fn test(&mut self, expr: &Expr) -> Lowered<Node> {
        let sym = self.expr(expr)?;
        Ok(self.truth(&sym))
    }

    pub fn expr(&mut self, expr: &Expr) -> Lowered<Sym> {
        if self.progress.is_lost && self.mode.is_in_body() {
            return no_form();
        }
        self.spend(1)?;
        let guard = self.progress.guard;
        let sym = crate::base::budget::deeper(|| self.unplaced(expr)).map_err(placed(expr.span))?;
        if self.progress.guard != guard && !matches!(expr.kind, ExprKind::If(_)) {
            return jumps_out().map_err(placed(expr.span));
        }
        Ok(match sym {
            Sym::Bool(node @ (NONE | TRUE)) => Sym::Const(Value::Bool(node == TRUE)),
            Sym::OneOf(options) if options.len() == 1 => Sym::Const(options[0].1.clone()),
            Sym::Int(n) if let Some(word) = self.graph.value(n.node) => {
                Sym::Const(Value::Int(word[0] as i64))
            }
            other => other,
        })
    }

    fn unplaced(&mut self, expr: &Expr) -> Lowered<Sym> {
        if let Some(reduced) = self.reduction(expr)? {
            return Ok(reduced);
        }
        Ok(match &expr.kind {
            ExprKind::Const(value) => Sym::Const(value.clone()),
            ExprKind::Var(var) => self.variable(*var),
            ExprKind::State(slot) | ExprKind::ValueState(slot) | ExprKind::Taken(slot) => {
                self.read_state(*slot)?
            }
            ExprKind::Not(operand) => {
                let holds = self.test(operand)?;
                Sym::Bool(self.graph.not(holds))
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let left = self.test(&operands[0])?;
                let both = matches!(expr.kind, ExprKind::And(_));
                let undecided = if both { left } else { self.graph.not(left) };
                let right = if undecided == NONE {
                    left
                } else {
                    self.operand_under(undecided, |this| this.test(&operands[1]))?
                };
                Sym::Bool(if both {
                    self.graph.and(left, right)
                } else {
                    self.graph.or(left, right)
                })
            }
            ExprKind::Arithmetic(op, operands) => {
                let a = self.expr(&operands[0])?;
                let b = self.expr(&operands[1])?;
                self.arithmetic(*op, &a, &b)?
            }
            ExprKind::Compare(comparison, operands) => {
                let a = self.expr(&operands[0])?;
                let b = self.expr(&operands[1])?;
                Sym::Bool(self.compare(*comparison, &a, &b))
            }
            ExprKind::Builtin(Builtin::Data(Data::Sum), args)
                if let Some(args) = args[0].args_of(Data::Numbers) =>
            {
                let args = self.exprs(args)?;
                match self.total(&args[0], &args[1])? {
                    Some(total) => total,
                    None => {
                        let numbers = self.apply(
                            Data::Numbers.into(),
                            &args,
                            Type::List(&Type::Int),
                            expr.span,
                        )?;
                        self.apply(Data::Sum.into(), &[numbers], expr.ty, expr.span)?
                    }
                }
            }
            ExprKind::Builtin(builtin, args) => {
                let args = self.exprs(args)?;
                self.apply(*builtin, &args, expr.ty, expr.span)?
            }
            ExprKind::Convert(conversion, operand) => {
                let args = self.exprs(std::slice::from_ref(operand))?;
                self.apply(conversion.builtin(), &args, expr.ty, expr.span)?
            }
            ExprKind::Call(function, args) => {
                let types = &args.iter().map(|arg| arg.ty).collect::<Vec<_>>();
                let args = self.exprs(args)?;
                self.call(
                    *function,
                    PureCall {
                        callee: Callee::Function(*function),
                        types,
                        result: expr.ty,
                        span: expr.span,
                    },
                    args,
                )?
            }
            ExprKind::List(items) => list(
                self.exprs(items)?
                    .into_iter()
                    .map(|item| (TRUE, item))
                    .collect(),
            ),
            ExprKind::Comprehension(comprehension) => {
                let mut items = Vec::new();
                self.comprehend(
                    &comprehension.clauses,
                    &comprehension.item,
                    TRUE,
                    &mut items,
                )?;
                list(items)
            }
            ExprKind::If(choice) => self.choice(choice)?,
            ExprKind::Tuple(parts) => {
                let parts = self.exprs(parts)?;
                let constant = |part: &Sym| {
                    if let Sym::Const(value) = part {
                        Some(value.clone())
                    } else {
                        None
                    }
                };
                let values = parts.iter().map(constant).collect::<Option<Vec<_>>>();
                values.map_or(Sym::Tuple(parts), |values| Sym::Const(Value::tuple(values)))
            }
            ExprKind::Part(tuple, part) => {
                let tuple = self.exprs(std::slice::from_ref(tuple))?;
                self.parts(&tuple[0])?.swap_remove(*part as usize)
            }
            ExprKind::Layer(layer) => Sym::Layer(self.board.layers[usize::from(*layer)].clone()),
            ExprKind::Alter(alter) => self.alter(alter)?,
            ExprKind::Template(_) => {
                return decline("it builds text", "keep text for messages and `written`");
            }

            ExprKind::Legal(_) | ExprKind::After(_) | ExprKind::Solve(_) => {
                return super::builtin::asks();
            }
        })
    }

    /// Lowers a part of an expression that is evaluated only where `condition` holds.
    fn operand_under<T>(
        &mut self,
        condition: Node,
        lower: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<T> {
        self.under(condition, |this| {
            let guard = this.progress.guard;
            let lowered = lower(this)?;
            if this.progress.guard == guard {
                Ok(lowered)
            } else {
                jumps_out()
            }
        })
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Lowered<Vec<Sym>> {
        self.operand_under(TRUE, |this| {
            exprs.iter().map(|expr| this.expr(expr)).collect()
        })
    }

    /// A function that does not look at the position is made a table if it loops, or cannot be
    /// lowered.
    fn call(&mut self, function: u32, call: PureCall, args: Vec<Sym>) -> Lowered<Sym> {
        let progress = self.progress;
        let survey = self.survey(function);
        if survey.reads_position || call.result == Type::Nothing {
            return self.inline(function as usize, args);
        }
        let is_constant = |arg: &Sym| matches!(arg, Sym::Const(_));
        let is_unknown = |arg: &Sym| *arg == Sym::Cell(CellSym::Fixed(UNKNOWN));
        if (survey.loops || args.iter().all(is_constant)) && !args.iter().any(is_unknown) {
            if let Some(table) = self.attempt(|this| this.tabulate(call, &args))? {
                return Ok(table);
            }
            self.progress = progress;
        }
        self.inline(function as usize, args.clone())
            .or_else(|declined| {
                self.progress = progress;
                self.tabulate(call, &args).map_err(|_| declined)
            })
    }

    fn inline(&mut self, function: usize, args: Vec<Sym>) -> Lowered<Sym> {
        if self.calls >= MOST_CALLS {
            return decline("it is recursive", "use `flood`, `ray` or a `while`");
        }
        let outer = std::mem::replace(&mut self.frame, self.variables.len());
        self.calls += 1;
        let value = self.scoped(|this| {
            let function = &this.world.functions[function];
            for (&parameter, arg) in function.parameters.iter().zip(args) {
                this.declare(parameter, arg);
            }
            this.body(&function.body)
        });
        self.frame = outer;
        self.calls -= 1;
        value
    }

    pub(super) fn comprehend(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        wanted: Node,
        found: &mut Vec<(Node, Sym)>,
    ) -> Lowered<()> {
        let Some((clause, inner)) = clauses.split_first() else {
            found.push((wanted, self.operand_under(wanted, |this| this.expr(item))?));
            return Ok(());
        };
        let items = self.operand_under(wanted, |this| this.iterable(&clause.items))?;
        for (present, value) in self.items(&items)? {
            self.scoped(|this| {
                this.declare(clause.var, value);
                this.statements(&clause.unpacking)?;
                let present = this.graph.and(wanted, present);
                let kept = clause.condition.as_ref().map_or(Ok(TRUE), |condition| {
                    this.operand_under(present, |this| this.test(condition))
                })?;
                match this.graph.and(present, kept) {
                    NONE => Ok(()),
                    kept => this.comprehend(inner, item, kept, found),
                }
            })?;
        }
        Ok(())
    }

    pub fn arithmetic(&mut self, op: Arithmetic, a: &Sym, b: &Sym) -> Lowered<Sym> {
        let terms @ [
            Interval {
                node: x,
                low: x_low,
                high: x_high,
                ..
            },
            Interval {
                node: y,
                low: y_low,
                high: y_high,
                ..
            },
        ] = [a, b].map(|n| self.number(n));
        let divides = matches!(op, Arithmetic::Divide | Arithmetic::Remainder);
        if let (Sym::Const(_), Sym::Const(_), Some(n)) = (a, b, op.apply(x_low, y_low)) {
            return Ok(Sym::Const(Value::Int(n)));
        }
        if divides && x != UNKNOWN && x_high.abs_diff(x_low) < 512 && y_low == y_high && y_low > 0 {
            let (key, ints) = self.key(&Sym::Int(terms[0]))?;
            let results: Vec<Value> = ints
                .iter()
                .filter_map(|n| op.apply(n.as_int(), y_low))
                .map(Value::Int)
                .collect();
            return self.look_up(key, &results);
        }
        if divides && (y_low..=y_high).contains(&0) {
            let zero = self.graph.same(y, NONE);
            self.may_fail_if(zero);
        }
        let corners = [
            (x_low, y_low),
            (x_low, y_high),
            (x_high, y_low),
            (x_high, y_high),
        ];
        let bounds: Option<Vec<i64>> = match op {
            Arithmetic::Remainder => Some(vec![
                0,
                y_low.saturating_add(1).min(0),
                y_high.saturating_sub(1).max(0),
            ]),
            // No result needs more bits than the widest operand.
            Arithmetic::And | Arithmetic::Or => {
                let spare = [x_low, x_high, y_low, y_high]
                    .map(|n| n.max(!n).leading_zeros())
                    .into_iter()
                    .min();
                let high = i64::MAX >> (spare.unwrap_or(1) - 1);
                Some(vec![if x_low.min(y_low) < 0 { !high } else { 0 }, high])
            }
            Arithmetic::Divide => [
                Some(x_low),
                Some(x_high),
                x_low.checked_neg(),
                x_high.checked_neg(),
            ]
            .into_iter()
            .collect(),
            _ => corners.into_iter().map(|(x, y)| op.apply(x, y)).collect(),
        };
        let Some((&low, &high)) = bounds
            .as_ref()
            .and_then(|bounds| bounds.iter().min().zip(bounds.iter().max()))
        else {
            return decline(
                "this may overflow",
                "bound its operands, as with `min` or `%`",
            );
        };
        let result = Interval::new(
            self.graph.apply(LaneOp::Arithmetic(op), [x, y, NONE]),
            low,
            high,
        );
        Ok(Sym::Int(match op {
            Arithmetic::Add | Arithmetic::Subtract => self.with_recipe(
                result,
                LazyDigits::Sum {
                    terms,
                    subtracts: op == Arithmetic::Subtract,
                },
            ),
            _ => result,
        }))
    }

    pub fn compare(&mut self, comparison: Comparison, a: &Sym, b: &Sym) -> Node {
        let a = self.number(a);
        let b = self.number(b);
        let possible = [
            (a.low < b.high, -1),
            (a.low <= b.high && b.low <= a.high, 0),
            (a.high > b.low, 1),
        ];
        let outcomes = || {
            possible
                .iter()
                .filter(|ordering| ordering.0)
                .map(|ordering| comparison.holds(ordering.1, 0))
        };
        if outcomes().all(|holds| holds) || outcomes().all(|holds| !holds) {
            return if outcomes().all(|holds| holds) {
                TRUE
            } else {
                NONE
            };
        }
        if a.node == UNKNOWN || b.node == UNKNOWN {
            return self.compare_by_digits(comparison, [a, b]);
        }
        let mut less =
            |a: Interval, b: Interval| self.graph.apply(LaneOp::Less, [a.node, b.node, NONE]);
        let (holds, negated) = match comparison {
            Comparison::LESS | Comparison::AT_LEAST => {
                (less(a, b), comparison == Comparison::AT_LEAST)
            }
            Comparison::GREATER | Comparison::AT_MOST => {
                (less(b, a), comparison == Comparison::AT_MOST)
            }
            _ => (
                self.graph.same(a.node, b.node),
                comparison == Comparison::UNEQUAL,
            ),
        };
        if negated {
            self.graph.not(holds)
        } else {
            holds
        }
    }
}

fn jumps_out<T>() -> Lowered<T> {
    decline(
        "it jumps out of the middle of an expression",
        "make the `if` a statement of its own",
    )
}

/// A list, made a constant if it is one.
pub(super) fn list(items: Vec<(Node, Sym)>) -> Sym {
    let constant = |item: &(Node, Sym)| {
        if let (TRUE, Sym::Const(value)) = item {
            Some(value.clone())
        } else {
            None
        }
    };
    items
        .iter()
        .map(constant)
        .collect::<Option<Vec<_>>>()
        .map_or(Sym::List(items), |values| Sym::Const(Value::list(values)))
}
