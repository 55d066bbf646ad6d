//! Everything that the checker remembers between statements, and between REPL entries.

use foldhash::HashSet;
use imbl::{OrdMap, OrdSet, Vector};

use super::Checked;
use super::infer::Unknowns;
use super::phrases::BUILT_IN_PHRASES;
use super::tables::Phrases;
use crate::base::diagnostic::{Sources, Span};
use crate::lang::ir::{Effects, Var};
use crate::model::grid::Fence;
use crate::model::grid::{Mark, Piece};
use crate::model::notation::Legend;
use crate::model::value::Type;

/// A map whose copies share their storage.
pub(super) type SharedMap<K, V> =
    imbl::GenericHashMap<K, V, foldhash::fast::RandomState, imbl::shared_ptr::DefaultSharedPtr>;

/// Cheap to copy, however much has been declared.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub(super) names: SharedMap<String, Binding>,
    pub(super) function_names: SharedMap<String, usize>,
    pub(super) functions: Vector<FunctionInfo>,
    /// The top-level variables that any function assigns to, by slot.
    pub(super) assigned_by_functions: OrdMap<u32, Type>,
    pub(super) rules: Phrases,
    pub(super) legend: Legend,
    pub(super) states: Vector<Type>,
    /// The values of the options that are constants, by slot, and the conditions of the endings,
    /// for lints.
    pub(super) option_values: OrdMap<u32, String>,
    pub(super) endings: super::lint::Endings,
    pub(super) players: Option<Origin>,
    /// Each player, and where a `team` names it.
    pub(super) seats: Vec<(Piece, Option<Span>)>,
    /// The first of the states that keep the order of turns, if they have been made.
    pub(super) turn_order: Option<u16>,
    pub(super) payoff: Option<Origin>,
    pub(super) advantage: Option<Origin>,
    pub(super) caption: Option<Origin>,
    pub(super) stuck: Option<Origin>,
    pub(super) score: Option<Origin>,
    /// The first `unknown` or `constraint`, and the first of what cannot go with those.
    pub(super) constraints: Option<Span>,
    pub(super) play: Option<Span>,
    pub(super) levels: Vector<DeclaredLevel>,
    pub(super) needs: Effects,
    pub(super) has_board: bool,
    pub(super) extent: super::stray::Extent,
    /// The script's own names that look something like a cell's.
    pub(super) lookalikes: OrdSet<String>,
    /// The world is the default one, which nothing asked for. The first `board` drops it.
    pub(super) implicit: bool,
    /// A `use` failed, so a name that is not found may well have been declared there.
    pub(super) lost: bool,
    /// Words that a broken declaration may have declared.
    pub(super) assumed_declared: HashSet<String>,
    /// Some code has a `stop`.
    pub(super) may_stop: bool,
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
    Fence(Fence, Span),
    State(usize, Type, Span),
    Layer(u16, Span),
    /// It held pieces or moves of a world that is gone.
    Gone(Span),
}

impl Binding {
    pub fn span(self) -> Span {
        match self {
            Self::Variable { span, .. }
            | Self::Piece(_, span)
            | Self::Mark(_, span)
            | Self::Fence(_, span)
            | Self::State(_, _, span)
            | Self::Layer(_, span)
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
    pub callees: OrdSet<usize>,
    /// What its callers may not do, and so what a replacement may not.
    pub forbidden: Effects,
    /// A place in another definition that calls it.
    pub caller: Option<Span>,
}

#[derive(Clone)]
pub(super) struct DeclaredLevel {
    pub level: crate::lang::ir::Level,
    pub function: usize,
    pub origin: Origin,
}

impl FunctionInfo {
    pub fn new(name: &str, parameters: Vec<(String, Type)>, result: Type, origin: Origin) -> Self {
        Self {
            name: name.into(),
            parameters,
            result,
            origin,
            effects: Effects::NONE,
            causes: Vec::new(),
            callees: OrdSet::new(),
            forbidden: Effects::NONE,
            caller: None,
        }
    }

    pub fn note(&mut self, effects: Effects, span: Span) {
        if self.effects.with(effects) != self.effects {
            self.effects = self.effects.with(effects);
            self.causes.push((effects, span));
        }
    }

    pub fn signature(&self) -> String {
        let parameters: Vec<String> = self
            .parameters
            .iter()
            .map(|(name, ty)| format!("{name}: {ty}"))
            .collect();
        let result = if self.result == Type::Nothing {
            String::new()
        } else {
            format!(" -> {}", self.result)
        };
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

    /// Whether the world is the default one, and has the sandbox's rules.
    pub fn has_sandbox(&self, sources: &Sources) -> bool {
        self.implicit
            && self
                .rules
                .origins()
                .any(|origin| sources.get(origin.span.source).is_library())
    }

    /// The names of the top level's values and functions.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let values = self
            .names
            .iter()
            .filter(|(_, binding)| !matches!(binding, Binding::Gone(_)))
            .map(|(name, _)| name);
        values.chain(self.function_names.keys()).map(String::as_str)
    }

    /// Whether the name of that layer still means it.
    pub fn names_layer(&self, name: &str, slot: u16) -> bool {
        matches!(self.names.get(name), Some(&Binding::Layer(named, _)) if named == slot)
    }

    pub fn starts_phrase(&self, word: &str) -> bool {
        self.rules.one_starts_with(word)
            || BUILT_IN_PHRASES
                .iter()
                .any(|phrase| phrase.starts_with(word))
    }

    /// Where a top-level name was declared.
    pub fn declaration_of(&self, name: &str) -> Option<Span> {
        let function = || {
            self.function_names
                .get(name)
                .map(|&index| self.functions[index].origin.span)
        };
        self.names
            .get(name)
            .map(|binding| binding.span())
            .or_else(function)
    }

    /// Forgets the world, and whatever would be meaningless without it.
    pub(super) fn fresh_world(&mut self) {
        let mut names = std::mem::take(&mut self.names);
        names.retain(|_, binding| matches!(binding, Binding::Variable { .. } | Binding::Gone(_)));
        for (_, binding) in names.iter_mut() {
            if matches!(*binding, Binding::Variable { ty, .. } if self.resolve(ty).belongs_to_world())
            {
                *binding = Binding::Gone(binding.span());
            }
        }
        let mut old = std::mem::take(self);
        old.function_names
            .retain(|_, &index| !old.functions[index].effects.meets(Effects::WORLD));
        // The rules that called a function are gone, but the functions that do may not be.
        let called: HashSet<usize> = old
            .function_names
            .values()
            .flat_map(|&index| old.functions[index].callees.clone())
            .collect();
        for (_, function) in old
            .functions
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !called.contains(index))
        {
            function.forbidden = Effects::NONE;
            function.caller = None;
        }
        let Self {
            function_names,
            functions,
            assigned_by_functions,
            globals,
            units,
            unknowns,
            may_stop,
            option_values,
            ..
        } = old;
        *self = Self {
            names,
            function_names,
            functions,
            assigned_by_functions,
            globals,
            units,
            unknowns,
            may_stop,
            option_values,
            ..Self::default()
        };
    }

    /// The variables of this scope that a program may assign to, where checking the program made
    /// `after` of this scope.
    pub fn assignable<'s>(
        &'s self,
        program: &'s Checked,
        after: &'s Self,
    ) -> impl Iterator<Item = u32> + 's {
        let slots = program
            .assigned
            .keys()
            .chain(after.assigned_by_functions.keys());
        slots
            .copied()
            .filter(|&slot| (slot as usize) < self.globals)
    }

    /// Forgets what a program would have declared, had it not stopped in that item.
    pub fn stop_at(&mut self, program: &mut Checked, item: usize) {
        program.stopped = true;
        if let Some((_, before)) = program
            .stops
            .drain(..)
            .filter(|stop| stop.0 <= item)
            .max_by_key(|stop| stop.0)
        {
            let Self {
                globals,
                units,
                unknowns,
                has_board,
                ..
            } = std::mem::take(self);
            *self = Self {
                globals,
                units,
                unknowns,
                has_board,
                ..before
            };
        }
    }

    /// Whether nothing will refer to a program once it has run: not to its variables, nor to its
    /// source, which a text remembers. This is the scope as it was before the program was checked.
    pub fn can_forget(&self, program: &Checked) -> bool {
        let by_functions = self
            .assigned_by_functions
            .values()
            .filter(|_| program.calls);
        let remembers = |&ty: &Type| {
            self.resolve(ty)
                .holds(&|part| matches!(part, Type::Text | Type::Move | Type::Unknown(_)))
        };
        !program.declares
            && !program
                .assigned
                .values()
                .chain(by_functions)
                .chain(&self.states)
                .any(remembers)
    }

    pub(super) fn resolve(&self, ty: Type) -> Type {
        self.unknowns.resolve(ty)
    }
}
