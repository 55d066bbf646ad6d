//! What each name in a script stands for, as the checker finds out, for an editor.

use std::sync::Arc;

use foldhash::HashMap;

use super::names::Names;
use super::scope::{Binding, Scope};
use crate::base::diagnostic::{SourceId, Span};
use crate::lang::syntax::ast::Name;
use crate::model::value::{Phrase, Type};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum SymbolKind {
    Constant,
    Variable,
    Piece,
    Mark,
    State,
    Layer,
    Function,
    /// A word of a rule's phrase.
    Rule,
    /// What follows `use`.
    File,
}

#[derive(Clone)]
pub(crate) struct Symbol {
    pub kind: SymbolKind,
    /// The name in its declaration.
    pub declared: Span,
    /// As a declaration would say it: `var n: int`, or a rule's phrase.
    pub detail: String,
}

/// A statement of the main file, at the top level or straight inside a test.
#[derive(Clone, Copy)]
pub(crate) struct IndexedStatement {
    pub span: Span,
    /// For one inside a test, the number of that among these.
    pub test: Option<usize>,
    /// How many items its file or test had before it, and after it.
    pub items: [usize; 2],
    /// Likewise the problems.
    pub problems: [usize; 2],
}

#[derive(Default)]
pub(crate) struct SymbolIndex {
    /// Each name that is declared or used.
    pub mentions: Vec<(Span, Symbol)>,
    /// For a declaration that takes the place of another, the first of them.
    pub first_declared: HashMap<Span, Span>,
    pub statements: Vec<IndexedStatement>,
    /// A place in the main file, and the names and the rules that are known there.
    pub cursor: Option<Span>,
    pub visible: Vec<(String, Symbol)>,
    pub phrases: Vec<(Arc<Phrase>, Span)>,
    /// The words of each rule's header, and the name of each function, by the span of its origin.
    names: HashMap<Span, Vec<Span>>,
}

impl SymbolIndex {
    pub fn new(cursor: Option<Span>) -> Self {
        Self {
            cursor,
            ..Self::default()
        }
    }

    /// One span for all that must be renamed together.
    pub fn identity(&self, declared: Span) -> Span {
        self.first_declared
            .get(&declared)
            .copied()
            .unwrap_or(declared)
    }

    pub(super) fn mention_value(&mut self, name: Name, binding: Binding, scope: &Scope) {
        self.mentions
            .push((name.span, value_symbol(name.text, binding, scope)));
    }

    pub(super) fn mention_function(&mut self, name: Name, scope: &Scope) {
        if let Some(symbol) = self.function_symbol(name.text, scope) {
            self.mentions.push((name.span, symbol));
        }
    }

    pub(super) fn mention_file(&mut self, span: Span, file: SourceId, name: &str) {
        let symbol = Symbol {
            kind: SymbolKind::File,
            declared: Span::new(file, 0..0),
            detail: format!("use {name}"),
        };
        self.mentions.push((span, symbol));
    }

    /// `words` are the places of a phrase's words, in a command or in its own header.
    pub(super) fn mention_rule(
        &mut self,
        phrase: &Phrase,
        words: impl Iterator<Item = Span>,
        scope: &Scope,
    ) {
        let Some((_, origin)) = scope.rules.worded_like(&phrase.parts) else {
            return;
        };
        let symbol = |&declared| Symbol {
            kind: SymbolKind::Rule,
            declared,
            detail: format!("rule {phrase}"),
        };
        self.mentions.extend(
            words.zip(
                self.names
                    .get(&origin.span)
                    .into_iter()
                    .flatten()
                    .map(symbol),
            ),
        );
    }

    /// Notes the names of a function or a rule, and that it `replaces` another.
    pub(super) fn define(&mut self, origin: Span, names: Vec<Span>, replaces: Option<Span>) {
        let earlier = replaces
            .and_then(|earlier| self.names.get(&earlier))
            .cloned()
            .unwrap_or_default();
        for (&name, earlier) in names.iter().zip(earlier) {
            self.first_declared.insert(name, self.identity(earlier));
        }
        self.names.insert(origin, names);
    }

    /// Notes what is in scope, if the code holds the cursor. The innermost code comes last.
    pub(super) fn note_visible(&mut self, code: Span, names: Names) {
        if !self.cursor.is_some_and(|cursor| code.contains(cursor)) {
            return;
        }
        let scope = names.scope;
        self.visible.clear();
        for name in names
            .locals
            .names()
            .chain(scope.names.keys().map(String::as_str))
        {
            if let Some(binding) = names
                .lookup(name)
                .filter(|found| !matches!(found, Binding::Gone(_)))
            {
                self.visible
                    .push((name.into(), value_symbol(name, binding, scope)));
            }
        }
        for name in scope.function_names.keys() {
            if let Some(symbol) = self.function_symbol(name, scope) {
                self.visible.push((name.clone(), symbol));
            }
        }
        // The latest first, and those of used files last.
        self.visible.sort_by_key(|(_, symbol)| {
            (
                symbol.declared.source != code.source,
                std::cmp::Reverse(symbol.declared),
            )
        });
        let rules = scope
            .rules
            .iter()
            .filter_map(|phrase| scope.rules.worded_like(&phrase.parts));
        self.phrases = rules
            .map(|(phrase, origin)| (phrase.clone(), origin.span))
            .collect();
    }

    fn function_symbol(&self, name: &str, scope: &Scope) -> Option<Symbol> {
        let info = &scope.functions[*scope.function_names.get(name)?];
        let declared = *self.names.get(&info.origin.span)?.first()?;
        Some(Symbol {
            kind: SymbolKind::Function,
            declared,
            detail: format!("fn {}", info.signature()),
        })
    }
}

fn value_symbol(name: &str, binding: Binding, scope: &Scope) -> Symbol {
    let typed = |word: &str, ty: Type| match scope.resolve(ty) {
        Type::Error => format!("{word} {name}"),
        ty => format!("{word} {name}: {ty}"),
    };
    let (kind, detail) = match binding {
        Binding::Variable {
            ty, mutable: true, ..
        } => (SymbolKind::Variable, typed("var", ty)),
        Binding::Variable { ty, .. } => (SymbolKind::Constant, typed("let", ty)),
        Binding::Gone(_) => (SymbolKind::Constant, format!("let {name}")),
        Binding::Piece(..) => (SymbolKind::Piece, format!("piece {name}")),
        Binding::Mark(..) => (SymbolKind::Mark, format!("mark {name}")),
        Binding::Fence(..) => (SymbolKind::Mark, format!("fence {name}")),
        Binding::State(_, ty, _) => (SymbolKind::State, typed("state", ty)),
        Binding::Layer(..) => (SymbolKind::Layer, format!("layer {name}")),
    };
    Symbol {
        kind,
        declared: binding.span(),
        detail,
    }
}
