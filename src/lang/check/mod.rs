//! Names, types, phrases and purity: the AST to the typed IR, a statement at a time, before
//! anything runs.
//!
//! A mistake is reported and becomes a value of the error type, which fits anywhere. So checking
//! always goes on, and says each thing once.

mod alter;
mod assign;
mod board;
mod call;
mod collections;
mod command;
mod convert;
mod declare;
mod define;
mod expression;
mod file;
pub(crate) mod index;
mod infer;
mod layers;
mod levels;
mod lint;
mod names;
mod operator;
mod options;
mod pattern;
mod phrases;
mod players;
mod puzzles;
mod recover;
mod scope;
mod statement;
mod steps;
mod stray;
mod summary;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

pub(crate) use options::{Declared, no_such_option};
pub(crate) use phrases::BUILT_IN_PHRASES;
pub(crate) use scope::Scope;

use crate::base::diagnostic::{Code, Problem, Source, Sources, Span};
use crate::base::limits;
use crate::lang::ir::{Declaration, Effects, Expr, ExprKind, Item, Stmt, StmtKind, Var};
use crate::lang::syntax::ast::Name;
use crate::model::value::{Scalar, Type, Value};
use scope::Binding;

/// A checked source. It may be run only if no problem is an error.
#[derive(Default)]
pub(crate) struct Checked {
    pub items: Vec<Item>,
    pub problems: Vec<Problem>,
    /// Warnings that a run does not give.
    pub lints: Vec<Problem>,
    /// Whether it has an `undo`, without which a run need keep no history.
    pub undoes: bool,
    /// Likewise for `repeats`, and the record.
    pub repeats: bool,
    /// Likewise for `knowledge`, and the line of play.
    pub knows: bool,
    pub options: Vec<Declared>,
    /// If one was asked for.
    pub index: Option<index::SymbolIndex>,
    /// What a script would say in place of some parts of a REPL entry.
    pub rewrites: Vec<(Span, String)>,
    /// Whether it declares anything or names a variable at the top level, and whether it calls a
    /// function.
    declares: bool,
    calls: bool,
    /// The top-level variables that it assigns to, by slot, with their types as they were declared.
    assigned: BTreeMap<u32, Type>,
    /// For each statement that may `stop`: its first item, and the scope before it.
    stops: Vec<(usize, Scope)>,
    /// It has been run, and met a `stop`.
    pub stopped: bool,
}

/// What a source is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Script,
    /// A script that is checked for its mistakes, so the blocks of a broken statement are checked
    /// as well.
    Review,
    /// Typed at the REPL: a bare expression prints its value.
    Entry,
    /// One expression, whose value is left in the last top-level variable.
    Expression,
}

impl Role {
    fn takes_value(self) -> bool {
        matches!(self, Self::Entry | Self::Expression)
    }
}

/// Checks a source in `scope`, and adds its declarations to that. `set` gives options their values,
/// as text.
pub(crate) fn check(
    source: Source,
    role: Role,
    index: Option<index::SymbolIndex>,
    set: &[(String, String)],
    scope: &mut Scope,
    sources: &mut Sources,
    read: &mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
) -> Checked {
    let named_cells = stray::NamedCells::after(scope);
    let checker = Checker {
        scope,
        sources,
        program: Checked {
            index,
            ..Checked::default()
        },
        role,
        unit: 0,
        named_cells,
        locals: tables::Locals::default(),
        frame: None,
        loops: 0,
        blocks: 0,
        setting: Surroundings::TOP,
        effects: Effects::NONE,
        uses: Vec::new(),
        conditions: infer::Conditions::default(),
    };
    let mut loader = file::Loader {
        checker,
        read,
        set,
        given: Vec::new(),
        in_test: false,
        using: Vec::new(),
        files_used: 0,
    };
    loader.main_file(source);
    let mut checker = loader.checker;
    checker.settle_conditions();
    checker.judge_cells();
    checker.scope.lookalikes = checker.named_cells.lookalikes;
    checker.program
}

struct Checker<'c> {
    scope: &'c mut Scope,
    sources: &'c mut Sources,
    program: Checked,
    role: Role,
    /// The file, test or REPL entry being checked. Within one, nothing may be declared twice.
    unit: u32,
    named_cells: stray::NamedCells,
    locals: tables::Locals,
    frame: Option<Body>,
    /// How many loops and blocks are open.
    loops: usize,
    blocks: usize,
    setting: Surroundings,
    /// Of the expression being checked, so far.
    effects: Effects,
    /// What the statement being checked does to variables and states, each known by where it is
    /// declared.
    uses: Vec<(alter::Use, Span, Span)>,
    conditions: infer::Conditions,
}

/// The `fn`, rule, ending or score being checked.
struct Body {
    size: usize,
    /// `None` where `return` has no meaning.
    result: Option<Type>,
    /// The index of the `fn`, if it is one.
    function: Option<usize>,
    /// The types of the top-level variables that it uses, which may not be known until its end.
    outer_types: Vec<(Type, Span)>,
}

/// Where code stands, for what it may not do there.
#[derive(Clone, Copy)]
struct Surroundings {
    name: &'static str,
    forbidden: Effects,
}

impl Surroundings {
    const TOP: Self = Self {
        name: "the top level",
        forbidden: Effects::ONLY_IN_RULES,
    };
    const ENDING: Self = Self {
        name: "an ending",
        forbidden: Effects::NOT_IN_ENDINGS.with(Effects::CHANGES_POSITION),
    };
    const CHANCE: Self = Self {
        name: "a rule",
        forbidden: Effects::NOT_IN_RULES,
    };
    const RULE: Self = Self {
        forbidden: Effects::NOT_IN_RULES.with(Effects::WEIGHS),
        ..Self::CHANCE
    };

    /// A forced pass cannot be refused, and hands on the turn.
    const PASS: Self = Self {
        name: "a forced pass",
        forbidden: Effects::NOT_IN_RULES
            .with(Effects::OPERATES)
            .with(Effects::REQUIRES)
            .with(Effects::ONLY_IN_RULES),
    };

    /// It may ask who has won.
    const PAYOFF: Self = Self {
        name: "a payoff",
        forbidden: Self::formula("")
            .forbidden
            .without(Effects::ASKS)
            .with(Effects::SEARCHES),
    };

    const CAPTION: Self = Self {
        name: "a caption",
        forbidden: Self::PAYOFF.forbidden.without(Effects::STUCK),
    };

    const fn formula(name: &'static str) -> Self {
        Self {
            name,
            forbidden: Effects::NOT_IN_RULES.with(Effects::CHANGES_POSITION),
        }
    }
}

impl Checker<'_> {
    fn report(&mut self, problem: Problem) {
        let problems = &mut self.program.problems;
        let repeated = problems
            .last()
            .is_some_and(|last| last.span() == problem.span() && last.code() == problem.code());
        if problems.len() < limits::DIAGNOSTICS.most && !repeated {
            problems.push(problem);
        } else if problems.len() == limits::DIAGNOSTICS.most {
            let limit = limits::DIAGNOSTICS
                .exceeded()
                .help("mend those above; the rest of the script was not checked");
            problems.push(problem.span().map_or(limit.clone(), |span| limit.at(span)));
        }
    }

    fn gave_up(&self) -> bool {
        self.program.problems.len() > limits::DIAGNOSTICS.most
    }

    /// Reports a problem, and gives the value that stands in for what was wrong.
    fn fail(&mut self, problem: Problem, span: Span) -> Expr {
        self.report(problem.at(span));
        poison(span)
    }

    /// Notes that the code at `span` has these effects, and reports any that its setting forbids.
    fn effect(&mut self, effects: Effects, span: Span) {
        self.effects = self.effects.with(effects);
        // What a function does to its own variables is no concern of its callers.
        if let Some(function) = self
            .frame
            .as_ref()
            .and_then(|frame| frame.function)
            .filter(|_| effects != Effects::ASSIGNS)
        {
            self.scope.functions[function].note(effects, span);
        }
        self.program.repeats |= effects.meets(Effects::REPEATS);
        self.program.knows |= effects.meets(Effects::KNOWS);
        self.needs(effects, self.setting.forbidden, span);
        if effects.meets(self.setting.forbidden) {
            let problem = self.forbidden(effects, span);
            self.report(problem);
        }
        let uses_board = Effects::READS
            .with(Effects::WRITES)
            .with(Effects::COMMANDS)
            .with(Effects::ASKS);
        if !self.scope.has_board && self.frame.is_none() && effects.meets(uses_board) {
            self.scope.has_board = true;
            if !self.scope.lost {
                self.report(Problem::new(Code::NoBoard, "there is no board yet").at(span));
            }
        }
    }

    /// Tells the world of costly effects, if they are in code whose terms show that the rules or a
    /// search can reach it.
    fn needs(&mut self, effects: Effects, terms: Effects, span: Span) {
        let needs = self.scope.needs.with(effects.among(Effects::COSTLY));
        if needs != self.scope.needs && self.frame.is_some() && terms.meets(Effects::OUTSIDE) {
            self.scope.needs = needs;
            self.emit(Declaration::Needs(needs), span);
        }
    }

    fn forbidden(&self, effects: Effects, span: Span) -> Problem {
        let wordings = [
            (Effects::AGAIN, "use `again`"),
            (Effects::NEXT, "use `next`"),
            (Effects::STOPS, "use `stop`"),
            (Effects::WRITTEN, "use `written`"),
            (Effects::PICKED, "use `picked`"),
            (Effects::WEIGHS, "use `weight`"),
            (Effects::STUCK, "read `stuck`"),
            (
                Effects::OUTSIDE,
                "use input, output or `random`, or assign to a top-level `var`",
            ),
            (Effects::VARIABLES, "read a top-level `var`"),
            (
                Effects::COMMANDS,
                "make a move or another top-level command",
            ),
            (Effects::ASKS, "ask a question, or whether the game is over"),
            (Effects::SEARCHES, "ask a question, other than who has won"),
            (
                Effects::KNOWS,
                "read `knowledge`, which depends on the way to a position",
            ),
            (Effects::WRITES, "change the position"),
            (Effects::OPERATES, "change the board"),
            (Effects::REQUIRES, "use `require`"),
            (Effects::REPEATS, "call `repeats`"),
            (Effects::ASSIGNS, "assign to a variable"),
        ];
        let (effect, wording) = wordings
            .into_iter()
            .find(|wording| effects.meets(wording.0) && self.setting.forbidden.meets(wording.0))
            .unwrap_or(wordings[0]);
        let problem = Problem::new(
            Code::Impure,
            format!("{} cannot {wording}", self.setting.name),
        )
        .at(span);
        match effect {
            Effects::AGAIN => {
                Problem::new(Code::Misplaced, "`again` has meaning only in a rule's body").at(span)
            }
            Effects::NEXT => {
                Problem::new(Code::Misplaced, "`next` has meaning only in a rule's body")
                    .at(span)
                    .help("outside a rule, `turn PLAYER` says who is to move")
            }
            Effects::WRITTEN => Problem::new(
                Code::Misplaced,
                "`written` has meaning only in a rule's body",
            )
            .at(span),
            Effects::PICKED => Problem::new(
                Code::Misplaced,
                "`picked` has meaning only in a rule's body",
            )
            .at(span),
            Effects::WEIGHS => Problem::new(
                Code::Misplaced,
                "`weight` has meaning only in the body of a `chance rule`",
            )
            .at(span),
            Effects::STUCK => problem
                .help("`stuck` runs the rules, so only an ending or the top level can read it"),
            _ if !self.setting.forbidden.meets(Effects::VARIABLES) => {
                problem.help("a question only looks at positions")
            }
            Effects::COMMANDS => problem.help("put what the rules share in a `fn`, and call that"),
            Effects::WRITES | Effects::OPERATES | Effects::REQUIRES => {
                problem.help("only a rule's body may do that")
            }
            _ => problem,
        }
    }

    fn within<T>(&mut self, setting: Surroundings, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.setting, setting);
        let checked = check(self);
        self.setting = outer;
        checked
    }

    /// Runs `check` in a block of its own, whose names end with it.
    fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.locals.count();
        self.blocks += 1;
        let checked = check(self);
        self.blocks -= 1;
        self.locals.truncate(known);
        checked
    }

    /// A variable with no name yet.
    fn new_var(&mut self, ty: Type) -> Var {
        let scalar = Scalar::of(self.scope.resolve(ty));
        let count = self
            .frame
            .as_mut()
            .map_or(&mut self.scope.globals, |frame| &mut frame.size);
        *count += 1;
        Var {
            slot: *count as u32 - 1,
            global: self.frame.is_none(),
            scalar,
        }
    }

    fn bind(&mut self, name: &str, var: Var, ty: Type, mutable: bool, span: Span) {
        let binding = Binding::Variable {
            var,
            ty,
            mutable,
            span,
        };
        self.named_cells.note_name(name, span, self.sources);
        if self.blocks == 0 {
            self.scope.names.insert(name.into(), binding);
            self.program.declares = true;
        } else {
            self.locals.declare(name, binding);
        }
        if self.program.index.is_some() {
            self.lookup_at(name, span);
        }
    }

    /// Notes a use of a variable, and says whether it is one from outside the frame.
    fn note_use(&mut self, var: Var, ty: Type, span: Span) -> bool {
        let frame = self.frame.as_mut().filter(|_| var.global);
        frame
            .map(|frame| frame.outer_types.push((ty, span)))
            .is_some()
    }

    /// Notes an assignment to a variable, so that it can be taken back.
    fn note_assignment(&mut self, var: Var, ty: Type) {
        match self.frame {
            _ if !var.global => None,
            Some(_) => self.scope.assigned_by_functions.insert(var.slot, ty),
            None => self.program.assigned.insert(var.slot, ty),
        };
    }

    /// A node that has the effects gathered so far.
    fn node(&self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr {
            kind,
            ty,
            effects: self.effects,
            span,
        }
    }

    fn emit_items(&mut self, item: Option<Item>) {
        let items = &mut self.program.items;
        // Doubling would cost a script of a million lines as much again as it needs.
        if items.len() == items.capacity() {
            items.reserve_exact((items.len() / 8).max(16));
        }
        items.extend(item);
    }

    fn emit(&mut self, declaration: Declaration, span: Span) {
        self.program.declares = true;
        self.emit_items(Some(Item::Declare(Box::new((declaration, span)))));
    }

    /// Has a value worked out here, and kept in a variable with no name.
    fn keep(&mut self, value: Expr, span: Span) -> Var {
        let var = self.new_var(value.ty);
        self.emit_items(Some(Item::Do(Stmt {
            kind: StmtKind::Set(var, Box::new(value)),
            span,
        })));
        var
    }

    fn names(&self) -> names::Names<'_> {
        let forbidden = self.setting.forbidden;
        names::Names {
            scope: self.scope,
            locals: &self.locals,
            in_rule: forbidden.meets(Effects::COMMANDS) && !forbidden.meets(Effects::WRITES),
        }
    }

    /// Tells the index something, if one was asked for.
    fn with_index(&mut self, note: impl FnOnce(&mut index::SymbolIndex, names::Names)) {
        if let Some(mut index) = self.program.index.take() {
            note(&mut index, self.names());
            self.program.index = Some(index);
        }
    }

    /// Looks up a name that stands at a place, or that has just been declared there.
    fn lookup_at(&mut self, text: &str, span: Span) -> Option<Binding> {
        let binding = self.names().lookup(text)?;
        self.with_index(|index, names| {
            index.mention_value(Name { text, span }, binding, names.scope)
        });
        Some(binding)
    }

    /// Reports a type that does not meet the condition.
    fn meets(&mut self, ty: Type, condition: infer::Condition, span: Span) -> bool {
        let checked = self
            .conditions
            .check(&self.scope.unknowns, ty, condition, span);
        checked.map_err(|problem| self.report(problem)).is_ok()
    }

    fn settle_conditions(&mut self) {
        for problem in self.conditions.settle(&self.scope.unknowns) {
            self.report(problem);
        }
    }

    fn judge_cells(&mut self) {
        for problem in self.named_cells.judge(self.sources) {
            if problem.is_error() {
                self.report(problem)
            } else {
                self.lint(problem)
            }
        }
        self.program.lints.sort_by_key(Problem::span);
    }

    /// A warning that only `lagno check` gives.
    fn lint(&mut self, problem: Problem) {
        let is_library = problem
            .span()
            .is_some_and(|span| self.sources.get(span.source).is_library());
        if self.program.lints.len() < limits::DIAGNOSTICS.most && !is_library {
            self.program.lints.push(problem.warning());
        }
    }
}

fn poison(span: Span) -> Expr {
    Expr::constant(Value::Nothing, Type::Error, span)
}
