//! Everything that the checker remembers between statements, and between REPL entries.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::command::OPERATION_WORDS;
use super::infer::Unknowns;
use crate::diagnostic::Span;
use crate::grid::{Mark, Piece};
use crate::ir::{Effects, Part, Phrase, Type, Var};
use crate::notation::Legend;

#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub(super) names: HashMap<String, Binding>,
    pub(super) function_names: HashMap<String, usize>,
    pub(super) functions: Vec<FunctionInfo>,
    pub(super) rules: Vec<(Arc<Phrase>, Origin)>,
    pub(super) legend: Legend,
    pub(super) states: usize,
    pub(super) players: Option<Origin>,
    pub(super) stuck: Option<Origin>,
    pub(super) score: Option<Origin>,
    pub(super) has_board: bool,
    /// The world is the default one, which nothing asked for. The first `board` drops it.
    pub(super) implicit: bool,
    /// A `use` failed, so a name that is not found may well have been declared there.
    pub(super) lost: bool,
    /// Words that a broken declaration may have declared.
    pub(super) excused: HashSet<String>,
    pub(super) globals: usize,
    pub(super) units: u32,
    pub(super) unknowns: Unknowns,
}

/// Where something was declared.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub unit: u32,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Variable {
        var: Var,
        ty: Type,
        mutable: bool,
        span: Span,
    },
    Piece(Piece, Span),
    Mark(Mark, Span),
    State(usize, Type, Span),
    /// It held pieces or moves of a world that is gone.
    Gone(Span),
}

impl Binding {
    pub fn span(self) -> Span {
        match self {
            Self::Variable { span, .. }
            | Self::Piece(_, span)
            | Self::Mark(_, span)
            | Self::State(_, _, span)
            | Self::Gone(span) => span,
        }
    }
}

#[derive(Clone)]
pub(super) struct FunctionInfo {
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    pub origin: Origin,
    pub effects: Effects,
    /// The first place of each effect, to show when it is called where that is forbidden.
    pub causes: Vec<(Effects, Span)>,
    pub callees: Vec<usize>,
    /// What its callers may not do, and so what a replacement may not.
    pub forbidden: Effects,
    /// A place in another definition that calls it.
    pub caller: Option<Span>,
}

impl FunctionInfo {
    pub fn note(&mut self, effects: Effects, span: Span) {
        if self.effects.with(effects) != self.effects {
            self.effects = self.effects.with(effects);
            self.causes.push((effects, span));
        }
    }

    pub fn signature(&self) -> String {
        let parameters: Vec<String> = self.parameters.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let result = if self.result == Type::Nothing { String::new() } else { format!(" -> {}", self.result) };
        format!("{}({}){result}", self.name, parameters.join(", "))
    }
}

impl Scope {
    pub fn globals(&self) -> usize {
        self.globals
    }

    pub fn has_implicit_world(&self) -> bool {
        self.implicit
    }

    /// The names of the top level's values and functions.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let values =
            self.names.iter().filter(|(_, binding)| !matches!(binding, Binding::Gone(_))).map(|(name, _)| name);
        values.chain(self.function_names.keys()).map(String::as_str)
    }

    pub fn starts_phrase(&self, word: &str) -> bool {
        let starts = |rule: &(Arc<Phrase>, _)| matches!(&rule.0.parts[0], Part::Word(first) if first == word);
        OPERATION_WORDS.contains(&word) || word == "pass" || self.rules.iter().any(starts)
    }

    /// Where a top-level name was declared.
    pub fn declaration_of(&self, name: &str) -> Option<Span> {
        let function = || self.function_names.get(name).map(|&index| self.functions[index].origin.span);
        self.names.get(name).map(|binding| binding.span()).or_else(function)
    }

    /// Forgets the world, and whatever would be meaningless without it.
    pub(super) fn fresh_world(&mut self) {
        let mut names = std::mem::take(&mut self.names);
        names.retain(|_, binding| matches!(binding, Binding::Variable { .. } | Binding::Gone(_)));
        for binding in names.values_mut() {
            if matches!(*binding, Binding::Variable { ty, .. } if self.resolve(ty).belongs_to_world()) {
                *binding = Binding::Gone(binding.span());
            }
        }
        let mut old = std::mem::take(self);
        old.function_names.retain(|_, &mut index| !old.functions[index].effects.meets(Effects::WORLD));
        // The rules that called a function are gone, but the functions that do may not be.
        let called: HashSet<usize> =
            old.function_names.values().flat_map(|&index| old.functions[index].callees.clone()).collect();
        for (_, function) in old.functions.iter_mut().enumerate().filter(|(index, _)| !called.contains(index)) {
            (function.forbidden, function.caller) = (Effects::NONE, None);
        }
        let Self { function_names, functions, globals, units, unknowns, .. } = old;
        *self = Self { names, function_names, functions, globals, units, unknowns, ..Self::default() };
    }

    pub(super) fn resolve(&self, ty: Type) -> Type {
        self.unknowns.resolve(ty)
    }
}
