//! Runs checked code on bounds. An assignment only ever widens a bound, and a loop goes round until
//! none grows.

use super::{Bound, ListBound};
use crate::engine::eval::Machine;
use crate::engine::world::World;
use crate::lang::ir::{
    Alteration, Arithmetic, Block, Clause, Comprehension, Domain, Expr, ExprKind, If, Iterable,
    Operation, Slot, Stmt, StmtKind, Var, Verb, Write,
};
use crate::model::grid::Geometry;
use crate::model::value::{Type, Value};

/// For one question. Beyond that, anything may be anything.
const MOST_EXPRESSIONS: usize = 400_000;
/// After so many rounds, what still grows is taken to grow without end.
const PATIENT_ROUNDS: usize = 4;

pub(crate) struct BoundsAnalysis<'a> {
    pub(super) world: &'a World,
    /// Works out what does not depend on the position, and holds the top level's constants.
    pub(super) machine: &'a mut Machine,
    pub(super) geometry: Geometry,
    pub(super) turn: u8,
    pub(super) states: Vec<Bound>,
    layers: Vec<Bound>,
    /// Whether any rule assigns to each state.
    is_written: Vec<bool>,
    variables: Vec<(Var, Bound)>,
    /// Where the present function's variables begin.
    frame: usize,
    returned: Bound,
    calls: Vec<u32>,
    expressions: usize,
}

impl<'a> BoundsAnalysis<'a> {
    /// Finds the bounds of the states and the layers, over all play from the machine's position.
    pub fn new(world: &'a World, machine: &'a mut Machine) -> Self {
        let geometry = machine.position.geometry();
        let state = |slot: usize| {
            let values = [
                world.states[slot].initial.clone(),
                world.state(&machine.position, slot),
            ];
            Bound::union(values.map(Bound::exactly), geometry)
        };
        let layer = |slot: usize| {
            Bound::exactly(Value::Layer(machine.position.layer(slot as u16).clone()))
                .limits(geometry)
        };
        let states = (0..world.states.len()).map(state).collect();
        let layers = (0..machine.position.layers().len()).map(layer).collect();
        let mut analysis = Self {
            states,
            layers,
            is_written: vec![false; world.states.len()],
            world,
            machine,
            geometry,
            turn: 0,
            variables: Vec::new(),
            frame: 0,
            returned: Bound::NEVER,
            calls: Vec::new(),
            expressions: 0,
        };
        if !analysis.states.is_empty() || !analysis.layers.is_empty() {
            analysis.until_settled(Self::any_move);
        }
        if analysis.has_run_out() {
            analysis.states.fill(Bound::Any);
            analysis.layers.fill(Bound::Any);
            analysis.is_written.fill(true);
        }
        analysis
    }

    pub fn budget(&mut self) -> &mut crate::base::budget::Budget {
        &mut self.machine.budget
    }

    /// `None` if no rule changes it.
    pub fn state(&self, slot: usize) -> Option<&Bound> {
        self.is_written[slot].then_some(&self.states[slot])
    }

    pub fn layer(&self, slot: u16) -> &Bound {
        &self.layers[usize::from(slot)]
    }

    /// The domain of an `in` slot on a player's turn, with the `chosen` values in the `in` slots
    /// before it.
    pub fn domain_after(
        &mut self,
        earlier: &[Slot],
        chosen: &[Value],
        items: &Iterable,
        turn: u8,
    ) -> ListBound {
        self.turn = turn;
        self.expressions = 0;
        let mut chosen = chosen.iter();
        self.scoped(|this| {
            for slot in earlier {
                let value = if slot.is_single() {
                    None
                } else {
                    chosen.next()
                };
                let value =
                    value.map_or_else(|| this.domain(slot), |value| Bound::exactly(value.clone()));
                this.variables.push((slot.var, value));
            }
            this.iterable(items)
        })
    }

    pub(super) fn has_run_out(&self) -> bool {
        self.expressions > MOST_EXPRESSIONS
    }

    fn any_move(&mut self) {
        self.each_move(|_| {});
    }

    /// Runs each rule and the pass on each player's turn, and `after` after each.
    pub(super) fn each_move(&mut self, mut after: impl FnMut(&mut Self)) {
        let world = self.world;
        for turn in 0..world.turns() {
            self.turn = turn;
            for rule in &world.rules {
                for slot in &rule.slots {
                    let values = self.domain(slot);
                    self.variables.push((slot.var, values));
                }
                self.block(&rule.body);
                self.variables.clear();
                after(self);
            }
            if let Some(pass) = world.pass_body() {
                self.block(&pass.body);
                after(self);
            }
        }
    }

    fn domain(&mut self, slot: &Slot) -> Bound {
        match &slot.domain {
            Domain::Single(value) => self.expr(value),
            Domain::Each(items) => self.iterable(items).items,
        }
    }

    /// All that can be assigned to.
    fn assignable(&mut self) -> impl Iterator<Item = &mut Bound> {
        let variables = self.variables[self.frame..]
            .iter_mut()
            .map(|variable| &mut variable.1);
        variables.chain(&mut self.states).chain(&mut self.layers)
    }

    fn until_settled(&mut self, mut round: impl FnMut(&mut Self)) {
        let geometry = self.geometry;
        for rounds in 1.. {
            let before: Vec<Bound> = self.assignable().map(|bound| bound.clone()).collect();
            round(self);
            let mut has_grown = false;
            for (old, new) in before.iter().zip(self.assignable()) {
                has_grown |= old != new;
                if rounds >= PATIENT_ROUNDS {
                    *new = old.widened(new, geometry);
                }
            }
            if !has_grown || self.has_run_out() {
                break;
            }
        }
    }

    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.variables.len();
        let result = work(self);
        self.variables.truncate(known);
        result
    }

    fn variable(&self, var: Var) -> Bound {
        match self.variables[self.frame..]
            .iter()
            .rfind(|known| known.0 == var)
        {
            Some(known) => known.1.clone(),
            None if var.global => Bound::exactly(self.machine.variable(var, None)),
            None => Bound::Any,
        }
    }

    fn assign(&mut self, var: Var, value: Bound) {
        match self.variables[self.frame..]
            .iter_mut()
            .rfind(|known| known.0 == var)
        {
            Some(known) => known.1 = known.1.join(&value, self.geometry),
            None => self.variables.push((var, value)),
        }
    }

    fn block(&mut self, block: &Block) -> Bound {
        self.scoped(|this| {
            this.statements(&block.statements);
            block
                .value
                .as_ref()
                .map_or(Bound::NEVER, |value| this.expr(value))
        })
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Set(var, value) => {
                let value = self.expr(value);
                self.assign(*var, value);
            }
            StmtKind::SetItem(change) => {
                let path = self.exprs(&change.path);
                if let Some(old) = change.old {
                    let item = path.iter().fold(self.variable(change.var), |list, _| {
                        list.list(self.geometry).items
                    });
                    self.assign(old, item);
                }
                let value = self.expr(&change.value);
                self.change(change.var, &path, &|_| value.clone());
            }
            StmtKind::Modify(change) => {
                let path = self.exprs(&change.path);
                let operand = self.expr(&change.operand);
                let geometry = self.geometry;
                self.change(change.var, &path, &|old| match change.operand.ty {
                    Type::Cells => old.join(&operand, geometry).limits(geometry),
                    _ => super::builtin::concatenated(old, &operand, geometry),
                });
            }
            StmtKind::Block(steps) => self.statements(&steps.statements),
            StmtKind::If(choice) => _ = self.choice(choice),
            StmtKind::Discard(expr) | StmtKind::Weight(expr) => _ = self.expr(expr),
            StmtKind::Require(parts) => _ = self.expr(&parts.0),
            StmtKind::For(parts) => {
                let (var, items, body) = &**parts;
                let item = self.iterable(items).items;
                self.scoped(|this| {
                    this.variables.push((*var, item));
                    this.until_settled(|this| _ = this.block(body));
                });
            }
            StmtKind::While(parts) | StmtKind::Repeat(parts) => self.until_settled(|this| {
                this.expr(&parts.0);
                this.block(&parts.1);
            }),
            StmtKind::Return(Some(value)) => {
                self.returned = self.expr(value).join(&self.returned, self.geometry)
            }
            StmtKind::Command(command) => match &command.verb {
                Verb::Operation(operation) => self.operation(operation),
                Verb::Rule(..) | Verb::Pass | Verb::Play(_) | Verb::Turn(_) | Verb::Setup(..) => {}
            },
            StmtKind::Return(None) | StmtKind::Break | StmtKind::Continue | StmtKind::Again => {}
            StmtKind::Note(..) | StmtKind::Action(_) => {}
        }
    }

    fn operation(&mut self, operation: &Operation) {
        let Operation::Assign(writes) = operation else {
            for operand in operation.operands() {
                self.expr(operand);
            }
            return;
        };
        for write in writes {
            match write {
                Write::State { state, value } | Write::ValueState { state, value } => {
                    let slot = usize::from(*state);
                    self.states[slot] = self.expr(value).join(&self.states[slot], self.geometry);
                    self.is_written[slot] = true;
                }
                Write::Number {
                    layer,
                    cell: at,
                    how,
                    value,
                }
                | Write::Numbers {
                    layer,
                    cells: at,
                    how,
                    value,
                } => {
                    self.expr(at);
                    let mut numbers = self.expr(value);
                    if let Type::List(_) = value.ty {
                        numbers = numbers.list(self.geometry).items;
                    }
                    let old = &mut self.layers[usize::from(*layer)];
                    *old = old.join(
                        &written_numbers(old, *how, &numbers, self.geometry),
                        self.geometry,
                    );
                }
            }
        }
    }

    fn change(&mut self, var: Var, path: &[Bound], new_part: &dyn Fn(&Bound) -> Bound) {
        let new = changed(&self.variable(var), path, new_part, self.geometry);
        self.assign(var, new);
    }

    fn iterable(&mut self, items: &Iterable) -> ListBound {
        match items {
            Iterable::Range(ends) => {
                let ends = self.exprs(&ends[..]);
                super::builtin::range(&ends[0], &ends[1], self.geometry)
            }
            Iterable::Cells(items) | Iterable::List(items) => self.expr(items).list(self.geometry),
        }
    }

    fn choice(&mut self, choice: &If) -> Bound {
        let mut result = Bound::NEVER;
        for (condition, then) in &choice.arms {
            let holds = self.expr(condition);
            if holds.exact() != Some(&Value::Bool(false)) {
                result = result.join(&self.block(then), self.geometry);
            }
            if holds.exact() == Some(&Value::Bool(true)) {
                return result;
            }
        }
        result.join(&self.block(&choice.otherwise), self.geometry)
    }

    fn exprs(&mut self, exprs: &[Expr]) -> Vec<Bound> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> Bound {
        self.expressions += 1;
        if self.has_run_out() {
            return Bound::Any;
        }
        let bound = crate::base::budget::deeper(|| self.evaluate(expr));
        // Whatever takes it will go through its items.
        self.expressions += match bound.exact() {
            Some(Value::List(list)) => list.len() / 4,
            Some(Value::Map(map)) => map.len() / 4,
            Some(Value::Cells(set)) => set.weight(),
            _ => 0,
        };
        bound
    }

    fn evaluate(&mut self, expr: &Expr) -> Bound {
        let geometry = self.geometry;
        match &expr.kind {
            ExprKind::Const(value) => Bound::exactly(value.clone()),
            ExprKind::Var(var) => self.variable(*var),
            ExprKind::State(slot) | ExprKind::ValueState(slot) | ExprKind::Taken(slot) => {
                self.states[*slot].clone()
            }
            ExprKind::Layer(slot) => self.layers[usize::from(*slot)].clone(),
            ExprKind::Not(operand) => match self.expr(operand).exact() {
                Some(Value::Bool(holds)) => Bound::exactly(Value::Bool(!holds)),
                _ => Bound::Any,
            },
            ExprKind::And(operands) | ExprKind::Or(operands) => {
                let operands = self.exprs(&operands[..]);
                let deciding = Bound::exactly(Value::Bool(matches!(expr.kind, ExprKind::Or(_))));
                if operands.contains(&deciding) {
                    deciding
                } else {
                    operands[0].join(&operands[1], geometry)
                }
            }
            ExprKind::Arithmetic(op, operands) => {
                let operands = self.exprs(&operands[..]);
                super::builtin::arithmetic(*op, &operands[0], &operands[1], geometry)
            }
            ExprKind::Compare(comparison, operands) => match &self.exprs(&operands[..])[..] {
                [a, b] if let (Some(a), Some(b)) = (a.exact(), b.exact()) => {
                    Bound::exactly(Value::Bool(comparison.holds(a.as_int(), b.as_int())))
                }
                _ => Bound::Any,
            },
            ExprKind::Builtin(..) | ExprKind::Convert(..) => {
                let Some((builtin, args)) = expr.as_builtin() else {
                    return Bound::Any;
                };
                let bounds = self.exprs(args);
                super::builtin::BuiltinCall {
                    builtin,
                    args,
                    expr,
                }
                .bound(self, &bounds)
            }
            ExprKind::Call(function, args) => {
                let args = self.exprs(args);
                self.call(*function, args)
            }
            ExprKind::List(items) => {
                let items = self.exprs(items);
                match items
                    .iter()
                    .map(|item| item.exact().cloned())
                    .collect::<Option<Vec<_>>>()
                {
                    Some(values) => Bound::exactly(Value::list(values)),
                    None => {
                        let lengths = [items.len() as i64; 2];
                        ListBound {
                            items: Bound::union(items, geometry),
                            lengths,
                            within: None,
                        }
                        .into()
                    }
                }
            }
            ExprKind::Tuple(parts) => Bound::Tuple(self.exprs(parts)),
            ExprKind::Part(tuple, part) => self.expr(tuple).part(*part as usize, geometry),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension).into(),
            ExprKind::If(choice) => self.choice(choice),
            ExprKind::Alter(alter) => {
                let path = self.exprs(&alter.path);
                let operands = self.exprs(&alter.operands);
                let item = std::cell::Cell::new(Bound::Any);
                self.change(alter.var, &path, &|old| {
                    if let Alteration::Pop(_) = alter.how {
                        item.set(old.list(geometry).items);
                    }
                    altered(old, alter.how, &operands, geometry)
                });
                item.into_inner()
            }
            ExprKind::Template(parts) => {
                self.exprs(parts);
                Bound::Any
            }
            ExprKind::Legal(_) | ExprKind::After(_) | ExprKind::Solve(_) => Bound::Any,
        }
    }

    fn comprehension(&mut self, Comprehension { clauses, item }: &Comprehension) -> ListBound {
        let mut result = ListBound::of_any_length(Bound::NEVER);
        self.until_settled(|this| {
            this.scoped(|this| {
                let sources: Vec<ListBound> =
                    clauses.iter().map(|clause| this.clause(clause)).collect();
                result = ListBound::of_any_length(this.expr(item));
                if let ([clause], [source]) = (&clauses[..], &sources[..]) {
                    let is_filter = matches!(item.kind, ExprKind::Var(var) if var == clause.var);
                    let shortest = if clause.condition.is_some() {
                        0
                    } else {
                        source.lengths[0]
                    };
                    result.lengths = [shortest, source.lengths[1]];
                    result.within = source.within.clone().filter(|_| is_filter);
                }
            });
        });
        result
    }

    /// Declares its variables, and gives what it goes through.
    fn clause(&mut self, clause: &Clause) -> ListBound {
        let source = self.iterable(&clause.items);
        self.variables.push((clause.var, source.items.clone()));
        self.statements(&clause.unpacking);
        if let Some(condition) = &clause.condition {
            self.expr(condition);
        }
        source
    }

    /// A function that calls itself is run once more, on any arguments, which covers all the deeper
    /// calls.
    fn call(&mut self, index: u32, mut args: Vec<Bound>) -> Bound {
        match self.calls.iter().filter(|&&caller| caller == index).count() {
            0 => {}
            1 => args.fill(Bound::Any),
            _ => return Bound::Any,
        }
        let function = &self.world.functions[index as usize];
        let outer_frame = std::mem::replace(&mut self.frame, self.variables.len());
        let outer_returned = std::mem::replace(&mut self.returned, Bound::NEVER);
        self.calls.push(index);
        self.variables
            .extend(function.parameters.iter().copied().zip(args));
        let value = self.block(&function.body);
        self.calls.pop();
        self.variables.truncate(self.frame);
        self.frame = outer_frame;
        value.join(
            &std::mem::replace(&mut self.returned, outer_returned),
            self.geometry,
        )
    }
}

fn written_numbers(
    old: &Bound,
    how: Option<Arithmetic>,
    numbers: &Bound,
    geometry: Geometry,
) -> Bound {
    match how {
        Some(op) => super::builtin::arithmetic(op, old, numbers, geometry).limits(geometry),
        None => numbers.limits(geometry),
    }
}

/// A list, a map or a tuple once the part at the end of a path has been changed.
fn changed(
    whole: &Bound,
    path: &[Bound],
    new_part: &dyn Fn(&Bound) -> Bound,
    geometry: Geometry,
) -> Bound {
    let Some((step, rest)) = path.split_first() else {
        return new_part(whole);
    };
    let with_change = |part: &Bound| part.join(&changed(part, rest, new_part, geometry), geometry);
    match (whole.limits(geometry), step.exact()) {
        (Bound::List(list), _) => ListBound {
            items: with_change(&list.items),
            within: None,
            ..*list
        }
        .into(),
        (Bound::Map(entries), _) => {
            let [keys, values] = *entries;
            // A key that is missing is added, and starts from nothing.
            let added = if rest.is_empty() {
                new_part(&Bound::NEVER)
            } else {
                Bound::NEVER
            };
            Bound::Map(Box::new([
                keys.join(step, geometry),
                with_change(&values).join(&added, geometry),
            ]))
        }
        (Bound::Tuple(mut parts), Some(&Value::Int(n))) => {
            parts[n as usize] = with_change(&parts[n as usize]);
            Bound::Tuple(parts)
        }
        _ => {
            new_part(&Bound::Any);
            Bound::Any
        }
    }
}

/// `old` is never for a key that is added.
fn altered(old: &Bound, how: Alteration, operands: &[Bound], geometry: Geometry) -> Bound {
    let start = |empty: Value| {
        if *old == Bound::NEVER {
            Bound::exactly(empty)
        } else {
            old.clone()
        }
    };
    match how {
        Alteration::Set => operands[0].clone(),
        Alteration::Arithmetic(op) => {
            super::builtin::arithmetic(op, &start(Value::Int(0)), &operands[0], geometry)
        }
        Alteration::Append => {
            super::builtin::concatenated(&start(Value::list([])), &operands[0], geometry)
        }
        Alteration::Push => {
            let more = ListBound {
                items: operands[0].clone(),
                lengths: [1, 1],
                within: None,
            };
            super::builtin::concatenated(&start(Value::list([])), &more.into(), geometry)
        }
        Alteration::Pop(_) if *old == Bound::NEVER => Bound::NEVER,
        // It leaves the rest sorted.
        Alteration::Pop(crate::model::value::End::Least) => ListBound {
            within: None,
            ..old.list(geometry).shortened()
        }
        .into(),
        Alteration::Pop(_) => old.list(geometry).shortened().into(),
        Alteration::Remove => old.limits(geometry),
        Alteration::Numbers(_) => Bound::Any,
    }
}
